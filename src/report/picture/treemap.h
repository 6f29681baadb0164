/* --format svg for `size`: a rectangle for each row, whose area is its share of the file. */
#pragma once

#include <stdio.h>

#include "report/value.h"

void render_treemap(FILE *out, const struct value *report);
