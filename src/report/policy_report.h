/* The reports of `policy`: a target's attempts, and who is affected by a change of them. */
#pragma once

#include <stdio.h>

#include "analysis/policy/change.h"
#include "report/value.h"
#include "scenario/scenario.h"

/* As JSON, this one is a file for policy_read(). */
struct value *report_policy(const struct scenario *scenario) __attribute__((returns_nonnull));

/* `allowed` is as for sweep_judge(). */
struct value *report_policy_change(const struct policy_change *change, uint64_t allowed);

/* policy_text.c. It takes either report. */
void render_policy_text(FILE *out, const struct value *report);
