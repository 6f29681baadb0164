/* --format, --get and --output: sends out a command's reports, and keeps its exit status. */
#pragma once

#include "base/error.h"
#include "base/strings.h"
#include "report/format/machine_formats.h"

enum status {
	STATUS_OK = 0,
	STATUS_FINDING = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_UNKNOWN = 3,
	STATUS_USAGE = 64,
};

typedef void render_function(FILE *out, const struct value *report);

struct format {
	const char *name; /* NULL ends a table. */
	/* Called with each report in turn. NULL if the command streams this format by itself. */
	render_function *render;
	render_function *verbose; /* Takes its place under --verbose. May be NULL. */
	bool all_at_once; /* `render` is called once, at the end, with the list of reports. */
	bool single;	  /* It can hold only one result. */
};

/* The rows that every command's table has. */
#define FORMAT_JSON                 \
	{                           \
		"json", render_json \
	}
#define FORMAT_ENV                                \
	{                                         \
		"env", render_env, .single = true \
	}

struct output_file {
	const struct format *format;
	const char *path;
};

struct output {
	const char *command;
	const struct format *formats; /* The first is the default. */
	const struct format *format;  /* The chosen one, after parsing. */
	bool format_named;
	struct output_file files[16];
	size_t file_count;
	const char *get;
	bool verbose;
	bool packed_word, map;	     /* These follow each text report. */
	const struct inputs *inputs; /* For the platform and container of a report. May be NULL. */
	struct value *held;
	size_t count;
	enum status status;
};

/* "text, json, env". The caller frees it. */
char *output_format_names(const struct output *output);
MUST_USE struct error *output_find_format(const struct output *output, const char *name,
					  const struct format **format);

/* `text` is FORMAT=FILE, and is borrowed. The file is written by output_finish(). */
MUST_USE struct error *output_add_file(struct output *output, const char *text);

/* Fails if one of those files is named by one of the command line's `words`, or is binary. */
MUST_USE struct error *output_spare_inputs(const struct output *output,
					   const struct strings *words);

/* Whether standard output gets that format; and whether that or any file does. */
bool output_is(const struct output *output, const char *format_name);
bool output_has(const struct output *output, const char *format_name);

/* Takes over `report`, and raises the status to that of its verdict. */
void output_emit(struct output *output, struct value *report);

/* Takes over `error`, which may be NULL: prints it and raises the status. */
void output_complain(struct output *output, struct error *error);

/*
 * Likewise, and gives JSON and the formats that take all reports at once a report for `input` with
 * the finding "unreadable-input". Returns whether there was an error.
 */
bool output_fail(struct output *output, const char *input, struct error *error);

/* The worst status wins: 64, then 2, then 1, then 3. */
void output_raise(struct output *output, enum status status);
enum status status_of_report(const struct value *report);

/* Renders what was held back, and returns the exit status. */
int output_finish(struct output *output);
