/* How well the rules for a target are established. The recordings of real JVMs decide that. */
#pragma once

#include "model/target.h"

enum evidence {
	EVIDENCE_MEASURED,
	EVIDENCE_SOURCE,
	EVIDENCE_EXTRAPOLATED,
};

/* With a `page_size` of 0, any will do. */
enum evidence target_evidence(const struct target *target, uint64_t page_size);

const char *evidence_name(enum evidence evidence);
