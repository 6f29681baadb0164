/* The reports of `policy`: a target's attempts, and who is affected by a change of them. */
#pragma once

#include <stdio.h>

#include "analysis/policy/change.h"
#include "report/value.h"

/* As JSON, this one is a file for policy_get(). */
struct value *report_policy(const struct policy_change *change) __attribute__((returns_nonnull));

struct value *report_policy_change(const struct policy_change *change);

/* It takes either report. */
void render_policy_text(FILE *out, const struct value *report);
