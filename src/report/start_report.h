/* The report on a planned start, which plan, check and compare share, and its text form. */
#pragma once

#include <stdio.h>

#include "analysis/plan/start_findings.h"
#include "report/common.h"

/* Appends an attempt to `list` and returns its record. What blocks it is said if `reached`. */
struct value *report_put_attempt(struct value *list, const struct start *start,
				 const struct attempt *attempt, bool reached);

/* Everything from `target` to `split_mode`: no budget, no verdict and no findings. */
void report_put_start(struct value *report, const struct scenario *scenario);

/* The same keys, null or empty, for a start that could not be planned. */
void report_put_no_start(struct value *report, const struct target *target);

/* A whole report as `plan` gives it, under the name of `command`. */
struct value *report_plan(const char *command, const struct plan *plan)
	__attribute__((returns_nonnull));

/*
 * For a picture: `address_space`, `mappings`, and `alternatives`, which are the normal and the
 * split layout where split mode is applied, or is needed and fits.
 */
void report_put_map(struct value *report, const struct scenario *scenario);

/* budget_report.c: `address_budget`, and in text every item with its rule. */
void report_put_budget(struct value *report, const struct scenario *scenario,
		       const struct advice *advice);
void text_budget(FILE *out, const struct value *report);

/* start_text.c: the heap, the VM.info block, the decoding, the split verdict and the budget. */
void text_start_layout(FILE *out, const struct value *report);

/* The first has the itemised address budget only if a limit is in force. */
void render_plan_text(FILE *out, const struct value *report);
void render_plan_text_with_budget(FILE *out, const struct value *report);
