/* The formats that scripts read. Each takes any report. */
#pragma once

#include <stdio.h>

#include "report/value.h"

/* One object on one line. */
void render_json(FILE *out, const struct value *report);

/* A member a line, for a file that is to be edited. */
void render_json_indented(FILE *out, const struct value *report);

/* KLASSPLAN_LAYOUT_BASE=0x..., quoted so that a shell can `eval` it. A list also gets a _COUNT. */
void render_env(FILE *out, const struct value *report);

/* For --get: a scalar bare, a list an element a line, and a record as JSON. */
void render_bare(FILE *out, const struct value *value);
