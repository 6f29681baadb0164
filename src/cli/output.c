#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "report/common.h"

enum { OPTION_GET = 0x100 };

static const struct argp_option options[] = {
	{ "format", 'f', "NAME", 0, "The output format" },
	{ "get", OPTION_GET, "KEY", 0, "Print one value bare, such as layout.base" },
	{ 0 },
};

/* "text, json, env" */
static void list_formats(const struct output *output, char *list, size_t size)
{
	size_t length = 0;

	for (const struct format *format = output->formats; format->name && length < size; format++)
		length += (size_t)snprintf(list + length, size - length, "%s%s", length ? ", " : "",
					   format->name);
}

static void choose_format(struct argp_state *state, struct output *output, const char *name)
{
	char list[128];

	for (output->format = output->formats; output->format->name; output->format++) {
		if (!strcmp(output->format->name, name))
			return;
	}
	list_formats(output, list, sizeof(list));
	command_require(state, "--format", error_usage("'%s' is none of %s", name, list));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct output *output = state->input;

	switch (key) {
	case 'f':
		choose_format(state, output, arg);
		return 0;
	case OPTION_GET:
		output->get = arg;
		return 0;
	case ARGP_KEY_END:
		if (output->get && output->format)
			argp_error(state, "--get prints one bare value, so it takes no --format");
		output->format = output->format ?: output->formats;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Completes the help for --format with this command's formats. */
static char *filter_help(int key, const char *text, void *input)
{
	char list[128], *help;

	if (key != 'f' || !input)
		return text ? strdup(text) : NULL;
	list_formats(input, list, sizeof(list));
	return asprintf(&help, "%s: %s", text, list) < 0 ? NULL : help;
}

static const struct argp_child children[] = { { &help_argp }, { 0 } };

const struct argp output_argp = { options, parse_option, .children = children,
				  .help_filter = filter_help };

bool output_is(const struct output *output, const char *format_name)
{
	return !output->get && !strcmp(output->format->name, format_name);
}

void output_raise(struct output *output, enum status status)
{
	if (status > output->status)
		output->status = status;
}

static void complain(struct output *output, struct error *error)
{
	output_raise(output, command_complain(error));
	error_destroy(error);
}

static void print_one_value(struct output *output, const struct value *report)
{
	const struct value *value = value_find(report, output->get);

	if (value)
		render_bare(stdout, value);
	else
		complain(output,
			 error_usage("--get: the report has no '%s'; --format json shows its keys",
				     output->get));
}

void output_emit(struct output *output, struct value *report)
{
	const struct format *format = output->format;

	output_raise(output, report_has_error(report) ? STATUS_FINDING : STATUS_OK);
	output->count++;
	if (output->get) {
		print_one_value(output, report);
	} else if (format->all_at_once || format->single) {
		output->held = output->held ?: value_create(VALUE_LIST);
		value_put(output->held, NULL, report);
		return;
	} else if (format->render) {
		if (output->count > 1 && output_is(output, "text"))
			putchar('\n');
		format->render(stdout, report);
		if (output->map && output_is(output, "text"))
			text_picture(stdout, report, terminal_of_stdout());
	}
	value_destroy(report);
	/* A log may have no end. main() says what went wrong. */
	if (ferror(stdout))
		exit(STATUS_BAD_INPUT);
}

void output_fail(struct output *output, const char *input, struct error *error)
{
	if (error->kind == ERROR_INPUT &&
	    (output_is(output, "json") || (!output->get && output->format->all_at_once))) {
		AUTO_FINDINGS struct findings findings = { 0 };
		struct value *report = report_create(output->command, input);

		findings_add(&findings, FINDING_UNREADABLE_INPUT, "%s", error->message);
		report_finish(report, &findings, NULL);
		output_emit(output, report);
	}
	complain(output, error);
}

int output_finish(struct output *output)
{
	AUTO_VALUE struct value *held = output->held;
	const struct format *format = output->format;

	output->held = NULL;
	if (held && format->single && held->number > 1)
		complain(output,
			 error_usage("--format %s holds one result, and there are %zu: use json",
				     format->name, output->count));
	else if (held)
		format->render(stdout, format->single ? held->first : held);
	return output->status;
}
