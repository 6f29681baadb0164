/*
 * The report of `decode` and `encode`. Its results may be any number, so it is written in three
 * parts: a head, each result in turn, and a tail with the findings.
 */
#pragma once

#include <stdio.h>

#include "analysis/lookup/batch.h"
#include "report/common.h"

struct lookup_report {
	/* WRITER_NONE if the format needs the whole report. */
	enum { WRITER_NONE, WRITER_TEXT, WRITER_JSON, WRITER_TSV } writer;
	FILE *text;
	struct value *tree, *results;
	bool has_results;
	size_t findings_in_head; /* Text has those on the encoding before the rows. */
};

/* For the `format` text, json or tsv, the parts go to standard output as they come. */
void lookup_report_begin(struct lookup_report *report, const char *format, const char *command,
			 const char *input, const struct lookup_batch *batch);

/* A lookup_visitor, whose context is the report. */
bool lookup_report_add(const struct klass_lookup *lookup, void *context);

/* Returns the whole report, or with a `writer` only its findings. The caller frees it. */
struct value *lookup_report_end(struct lookup_report *report, const struct lookup_batch *batch);

/* Of a whole report, whose findings can then precede the results. */
void render_lookup_text(FILE *out, const struct value *report);
