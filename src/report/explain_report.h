/* The report on an observed start. */
#pragma once

#include <stdio.h>

#include "analysis/explain/explanation.h"
#include "report/value.h"

/* `input` names what the observation was read from. */
struct value *report_explain(const char *input, const struct explanation *explanation)
	__attribute__((returns_nonnull));

void render_explain_text(FILE *out, const struct value *report);
