/* The address budget as a part of the report on a planned start, and its text form. */
#pragma once

#include <stdio.h>

#include "analysis/plan/budget_advice.h"
#include "report/value.h"

/* `address_budget`; klassplan-budget(7) lists its keys. */
void report_put_budget(struct value *report, const struct scenario *scenario,
		       const struct advice *advice);

/* Every item with its rule. Begins with a blank line and a heading. */
void text_budget(FILE *out, const struct value *report);
