/* The half of `klassplan remap` that takes IDs. */
#pragma once

#include "cli/output.h"
#include "remap/remap_input.h"

/* Each operand is a number, or "-" for those on standard input, which no operand also means. */
void remap_ids(struct remap_input *input, const struct strings *operands, struct output *output);

/* Takes over `report` and ends it. With tsv, only its findings are shown, on standard error. */
void remap_emit(const struct remap_input *input, struct value *report, struct output *output);
