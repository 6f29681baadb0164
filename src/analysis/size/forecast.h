/* At how many classes an archive that keeps its proportions meets each limit. */
#pragma once

#include "analysis/size/sources.h"

enum milestone {
	MILESTONE_HEAP_OBJECT, /* An object outgrows what the archived heap may hold. */
	MILESTONE_DUMP_LIMIT,
	MILESTONE_CLASS_SPACE, /* A class space of the default size no longer fits beside it. */
	MILESTONE_NEEDS_SPLIT,
	MILESTONE_OUTGROWS_SPLIT,
	MILESTONE_COUNT,
};

extern const struct milestone_text {
	const char *key;   /* In a report. */
	const char *event; /* What the archive then does. */
} milestone_texts[MILESTONE_COUNT];

/* The top archive grows, and a base stays as it is. */
struct forecast {
	uint64_t classes; /* Today, with the base's. */
	double bytes_per_class, klass_bytes_per_class;
	struct {
		struct optional classes; /* The fewest that pass it; unset if it does not apply. */
		uint64_t mapped_size;
	} at[MILESTONE_COUNT];
};

/* The census has been taken. Appends what the figures rest on to `assumptions`. */
void forecast_make(const struct source_finder *finder, struct forecast *forecast,
		   struct strings *assumptions);
