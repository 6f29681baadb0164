/* Text inside XML. */
#pragma once

#include <stdio.h>

/* Prints `text` so that it stays text, in an element or in a quoted attribute. NULL prints nothing.
 */
void xml_print_text(FILE *out, const char *text);
