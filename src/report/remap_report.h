/* The reports of `remap`. With `rows`, tsv is streamed there, and the report lacks the results. */
#pragma once

#include <stdio.h>

#include "remap/archive.h"
#include "report/common.h"

/* How both reports begin: the target, both encodings and the delta. */
struct value *report_remapping(const struct remap_input *input) __attribute__((returns_nonnull));

/* The rows are the objects, under a heading. With a zeroed `remap`, the keys are there and null. */
struct value *report_remap_archive(const struct remap_input *input,
				   const struct archive_remap *remap, FILE *rows);

/*
 * remap_ids.c. Each operand is a number, or "-" for those on standard input, which no operand also
 * means. The rows have no heading: input, id, address, where, class and fault.
 */
struct value *report_remap_ids(struct remap_input *input, const struct strings *operands,
			       FILE *rows, struct complaints complaints);

void render_remap_text(FILE *out, const struct value *report);
