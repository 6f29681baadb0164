/* Text from inputs, made safe for XML, CSV, and Markdown as GitHub and GitLab render it. */
#pragma once

#include <stdio.h>

#include "report/format/template.h"

/*
 * The text then shows as itself in a table cell or within a line: it can start no markup, link,
 * mention or HTML, and cannot end the cell. The caller frees the results of these three.
 */
char *markdown_escape(const char *text);

/* Likewise for an element or a quoted attribute. */
char *xml_escape(const char *text);

/* Quoted as in RFC 4180. An apostrophe keeps a spreadsheet from taking the text for a formula. */
char *csv_quote(const char *text);

/* Prints the text as `escape` makes it. NULL is taken for the empty text. */
void print_escaped(FILE *out, escape_function *escape, const char *text);

/* As text_show() and text_list(). */
void markdown_show(FILE *out, const struct value *record, const char *template);
void markdown_list(FILE *out, const char *heading, const struct value *list, const char *template);
