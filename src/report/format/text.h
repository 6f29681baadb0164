/* Pieces of the text format that several commands share. All strip terminal controls. */
#pragma once

#include <stdio.h>

#include "base/number.h"
#include "report/value.h"

enum { TEXT_COLUMNS = 100 };

/*
 * The stream through which a text report goes to `out`. GitHub's runners take a line that begins
 * with "::" for a command, even after blanks, so such a line gets a backslash first.
 */
FILE *text_open(FILE *out) __attribute__((returns_nonnull));
void text_close(FILE **text);

#define AUTO_TEXT CLEANUP(text_close)

/* Prints `lead`, then the text, wrapped at blanks and indented to hang under its own start. */
void text_paragraph(FILE *out, const char *lead, const char *format, ...) PRINTF(3, 4);

/* template_fill() for a terminal. */
const char *text_fill(const struct value *record, const char *template);

/* Prints that. A line with a tab in it is a paragraph, whose lead is what precedes the tab. */
void text_show(FILE *out, const struct value *record, const char *template);

/* Likewise for each item of a list. If that gives any line, `heading` precedes. */
void text_list(FILE *out, const char *heading, const struct value *list, const char *template);

/* "TITLE: 4G 8G 0x1ff000000", in as few characters as is exact; nothing for an empty list. */
void text_addresses(FILE *out, const char *lead, const char *title, const struct value *list);

/* A line of the JVM's, folded after a comma if it is too wide. */
void text_jvm_line(FILE *out, const char *line);

/* How the report's `decode` reads in words; nothing if there is no encoding. */
void text_decoding(FILE *out, const struct value *report);

/* After a blank line. */
void text_packed_word(FILE *out, const struct value *report);

/* To standard error, for a format that has no place for them. */
void text_findings_aside(const struct value *report);

/* Each begins with a blank line and a heading, and prints nothing for an empty list. */
void text_finding_list(FILE *out, const struct value *findings);
void text_findings(FILE *out, const struct value *report);
void text_assumptions(FILE *out, const struct value *report);

/* --format vminfo: only the JVM's own lines. Findings go to standard error. */
void render_vminfo(FILE *out, const struct value *report);
