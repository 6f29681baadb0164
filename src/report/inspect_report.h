/* The report of `inspect`, and its rows. */
#pragma once

#include <stdio.h>

#include "analysis/inspect/inspection.h"
#include "report/value.h"

/* `most` limits the lists of the largest classes and packages. */
struct value *report_inspection(const char *operand, const struct inspection *inspection,
				size_t most) __attribute__((returns_nonnull));

/* --format tsv: the names of the columns, and a row for each of the archive's own Klasses. */
void klass_rows_heading(FILE *out);
void klass_rows_print(FILE *out, const struct inspection *inspection);

void render_inspect_text(FILE *out, const struct value *report);
