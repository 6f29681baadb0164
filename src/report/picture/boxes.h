/* What a picture shows as occupying the address space. */
#pragma once

#include "report/picture/picture.h"

struct box {
	enum part part;
	struct range range;
	uint64_t size;	  /* As stated, which for an archive includes the zone drawn beside it. */
	char name[256];	  /* Of an obstacle's first named mapping, without its directory. */
	uint64_t members; /* How many mappings an obstacle stands for. */
};

/* A zeroed list is empty. The boxes are disjoint, and in no order. */
struct boxes {
	struct box *items;
	size_t count;
};

void boxes_deinit(struct boxes *boxes);

/* The heap, and the parts of `layout`. */
void boxes_add_jvm(struct boxes *boxes, const struct value *report);

/*
 * Those parts of `mappings` that are not boxes yet. A process has hundreds, so neighbours are
 * merged, except across the widest gaps and across any of the `landmarks`.
 */
void boxes_add_obstacles(struct boxes *boxes, const struct value *mappings,
			 const uint64_t *landmarks, size_t landmark_count);

const struct box *boxes_at(const struct boxes *boxes, uint64_t address);

/* Printable, and cut to `columns` even if every character beyond ASCII takes two. */
struct label box_name(const struct box *box, unsigned columns);
