/* The report of `klassplan check`, and its forms for people and for CI systems. */
#pragma once

#include <stdio.h>

#include "analysis/check/gate.h"
#include "report/value.h"

/* If an archive is too damaged to plan a start, the keys are the same, and some are null. */
/* The address budget takes a search, so without `every_key` it is left out unless text shows it. */
struct value *report_check(const struct scenario *scenario, const struct gate *gate, bool every_key)
	__attribute__((returns_nonnull));

/* The verbose form adds the notes and the table of all checks. */
void render_check_text(FILE *out, const struct value *report);
void render_check_text_verbose(FILE *out, const struct value *report);

/* format/check_*.c. Each takes the list of all reports, those for inputs that failed included. */
void render_check_github(FILE *out, const struct value *reports);
void render_check_gitlab(FILE *out, const struct value *reports);
void render_check_sarif(FILE *out, const struct value *reports);
void render_check_junit(FILE *out, const struct value *reports);
void render_check_markdown(FILE *out, const struct value *reports);
void render_check_markdown_verbose(FILE *out, const struct value *reports);
