/* What `plan` adds to the report on a start: its text form, and what a picture needs. */
#pragma once

#include <stdio.h>

#include "report/value.h"
#include "scenario/scenario.h"

/* The heap, the VM.info block, the decoding, the split verdict and the budget in a line. */
void text_start_layout(FILE *out, const struct value *report);

/* The first has the itemised address budget only if a limit is in force. */
void render_plan_text(FILE *out, const struct value *report);
void render_plan_text_with_budget(FILE *out, const struct value *report);

/*
 * `address_space`, `mappings`, and `alternatives`: the normal and the split layout, where split
 * mode is applied or needed and fits.
 */
void report_put_map(struct value *report, const struct scenario *scenario);
