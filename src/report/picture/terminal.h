/* The picture of a report, for a terminal. */
#pragma once

#include <stdio.h>

#include "report/value.h"

struct terminal {
	bool unicode; /* LC_CTYPE is UTF-8. Otherwise every byte printed is ASCII. */
	bool colour;
};

void text_picture(FILE *out, const struct value *report, struct terminal terminal);
