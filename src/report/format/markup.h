/* Text from inputs, made safe for XML, and for Markdown as GitHub and GitLab render it. */
#pragma once

#include <stdio.h>

/*
 * Prints `text` so that it shows as itself in a table cell or within a line: it can start no
 * markup, link, mention or HTML, and cannot end the cell. NULL prints nothing.
 */
void markdown_cell(FILE *out, const char *text);

/* Prints `text` so that it stays text, in an element or in a quoted attribute. NULL prints nothing.
 */
void xml_print_text(FILE *out, const char *text);
