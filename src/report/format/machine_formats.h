/* The formats that scripts read. Each takes any report. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "report/value.h"

/* In ASCII, and safe for the log of a job. Takes over `json`. `spacing` is a flag of jansson. */
void print_json(FILE *out, json_t *json, size_t spacing);

/* The members of a record or the items of a list, between two texts such as "{" and "}". */
void print_json_within(FILE *out, const char *open, const struct value *parent, const char *close);

/* One object on one line. */
void render_json(FILE *out, const struct value *report);

/* A member a line, for a file that is to be edited. */
void render_json_indented(FILE *out, const struct value *report);

/* KLASSPLAN_LAYOUT_BASE=0x..., quoted so that a shell can `eval` it. A list also gets a _COUNT. */
void render_env(FILE *out, const struct value *report);

/* For --get: a scalar bare, a list an element a line, and a record as JSON. */
void render_bare(FILE *out, const struct value *value);
