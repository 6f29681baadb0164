/*
 * Text with the values of a report filled in. In a template, a path in braces stands for that value
 * of a record as people read it: a size is "13.6M", an address "0x800000000", a real "53.3%".
 *
 *   {heap.size}       A line is left out if a value in it is null, absent or an empty list.
 *   {name|unknown}    What follows the bar stands in for such a value.
 *   {flags*, }        The items of a list, with what follows the star between them.
 *   {mapped?A|B}      A, unless the value is also false, a count of 0 or an empty text, or A has a
 *                     value that is null. Else B, which may be left out with its bar.
 *   {mode=os?A|B}     Likewise, but A only if the value is that text or number.
 *   {size:9}          Right-aligned in 9 columns, or with -9 left-aligned. A letter may follow: d
 *                     for decimal or the length of a list, x for hex, f for a real as it is.
 *
 * The empty path is the record itself. A and B are templates too.
 */
#pragma once

#include "report/value.h"

/* Makes a text from an input safe for one format. The caller frees the result. */
typedef char *escape_function(const char *text);

/* The result lasts as long as the report. */
const char *template_fill(escape_function *escape, const struct value *record,
			  const char *template);

/* Likewise for each item of `list` in turn. `list` may be NULL. */
const char *template_fill_each(escape_function *escape, const struct value *list,
			       const char *template);
