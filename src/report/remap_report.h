/* The reports of `remap`: on IDs, and on an archive. */
#pragma once

#include "remap/archive.h"
#include "report/common.h"

/* A report with the target, both encodings and the delta. */
struct value *report_remapping(const struct remap_input *input) __attribute__((returns_nonnull));

/* Adds one ID to the list `results`. `spelled` is how the user wrote it. */
void report_put_id(struct value *results, const struct remap_input *input, uint64_t id,
		   const char *spelled);

/* With a zeroed `remap`, the same keys are there and null. */
void report_put_archive_remap(struct value *report, const struct archive_remap *remap);
