/* --format and --get: sends a command's reports to standard output, and keeps its exit status. */
#pragma once

#include "cli/command.h"
#include "report/format/machine_formats.h"

struct format {
	const char *name; /* NULL ends a table. */
	/* Called with each report in turn. NULL if the command streams this format by itself. */
	void (*render)(FILE *out, const struct value *report);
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

/* Set `command` and `formats`, whose first row is the default, and zero the rest. */
struct output {
	const char *command;
	const struct format *formats;
	const struct format *format; /* The chosen one, after parsing. */
	const char *get;
	bool map; /* A picture follows each text report. */
	struct value *held;
	size_t count;
	enum status status;
};

/* An argp child whose input is a `struct output`. */
extern const struct argp output_argp;

bool output_is(const struct output *output, const char *format_name);

/* Takes over `report`, and raises the status to 1 if it has an error finding. */
void output_emit(struct output *output, struct value *report);

/*
 * Takes over `error`: prints it, raises the status, and gives JSON and the formats that take all
 * reports at once a report for `input` with the finding "unreadable-input".
 */
void output_fail(struct output *output, const char *input, struct error *error);

void output_raise(struct output *output, enum status status);

/* Renders what was held back, and returns the exit status. */
int output_finish(struct output *output);
