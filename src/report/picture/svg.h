/* The picture of a report as one self-contained SVG image, which follows a light or dark theme. */
#pragma once

#include <stdio.h>

#include "report/value.h"

void render_svg(FILE *out, const struct value *report);
