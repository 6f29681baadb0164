/* Replays the reservation of an observed start, to find the attempt that gave its address. */
#pragma once

#include "input/observation.h"
#include "model/start.h"

/* Points into itself, so it cannot be moved. A zeroed one may be deinitialised. */
struct provenance {
	struct archive archive;
	struct start start;
	const struct attempt *attempt; /* NULL if none can give the address. */
	bool accounted_for; /* The heap and the map explain why no better address came out. */
};

/* `layout` is the observed one, as the model recomputed it. */
void provenance_init(struct provenance *provenance, const struct observation *observation,
		     const struct layout *layout);
void provenance_deinit(struct provenance *provenance);

/* The heap with its no-access prefix; empty if its address is unknown. */
struct range observed_heap_reservation(const struct seen_heap *heap);
