/* `remap --format tsv`: rows that are streamed, with no report behind them. */
#pragma once

#include <stdio.h>

#include "input/number_lines.h"
#include "remap/archive.h"

/*
 * A row for each ID, and no heading: input, id, address, where, class and fault. `new_ids` is from
 * a kernel, and none of the numbers has an error.
 */
void rows_of_ids(FILE *out, const struct remap_input *input, const struct number_line *numbers,
		 const uint32_t *new_ids, size_t count);

/* After archive_remap_run(), the names of the columns and a row for each object. */
void rows_of_objects(FILE *out, const struct archive_remap *remap);
