/* klassplan check */
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/start_options.h"
#include "report/check_report.h"

enum {
	OPTION_VERIFY = 0x300,
	OPTION_WORKDIR,
	OPTION_MAX_SIZE,
	OPTION_MIN_HEADROOM,
	OPTION_STRICT,
};

static const struct argp_option options[] = {
	{ .doc = "The gate:", .group = 1 },
	{ "verify", OPTION_VERIFY, NULL, 0, "Also check the CRC of every region" },
	{ "workdir", OPTION_WORKDIR, "DIR", 0,
	  "The JVM's working directory, for relative paths; within --root if that is given" },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0, "Fail if the archive maps more than this" },
	{ "min-headroom", OPTION_MIN_HEADROOM, "SIZE|N%", 0,
	  "Fail if less than this is left below the dump limit" },
	{ "strict", OPTION_STRICT, NULL, 0, "Fail on warnings too" },
	{ 0 },
};

static const struct format formats[] = {
	{ "text", render_check_text },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "github", render_check_github, .all_at_once = true },
	{ "junit", render_check_junit, .all_at_once = true },
	{ "markdown", render_check_markdown, .all_at_once = true },
	{ 0 },
};

struct arguments {
	struct request request;
	struct output output;
	struct gate_options gate;
	struct strings operands; /* Borrowed from argv. */
};

static void parse_headroom(struct argp_state *state, const char *text, struct gate_options *gate)
{
	char *end;
	double percent = strtod(text, &end);

	gate->min_headroom = (struct optional){ 0 };
	/* As bytes, it would let every archive through. */
	if (!*end && percent > 0 && percent <= 100)
		argp_error(state, "--min-headroom: %s needs a unit, as in %s%% or %sm", text, text,
			   text);
	if (!has_suffix(text, "%"))
		gate->min_headroom =
			optional_of(command_size(state, "--min-headroom", text, 0, TIB(1024)));
	else if (end > text && !strcmp(end, "%") && percent >= 0 && percent <= 100)
		gate->min_headroom_share = percent / 100;
	else
		command_require(state, "--min-headroom",
				error_usage("'%s' is not between 0%% and 100%%", text));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->request;
		state->child_inputs[1] = &arguments->output;
		return 0;
	case OPTION_VERIFY:
		arguments->gate.verify = true;
		return 0;
	case OPTION_WORKDIR:
		arguments->request.workdir = arg;
		return 0;
	case OPTION_MAX_SIZE:
		arguments->gate.max_size =
			optional_of(command_size(state, "--max-size", arg, 1, TIB(1024)));
		return 0;
	case OPTION_MIN_HEADROOM:
		parse_headroom(state, arg, &arguments->gate);
		return 0;
	case OPTION_STRICT:
		arguments->gate.strict = true;
		return 0;
	case ARGP_KEY_ARGS:
		arguments->operands = (struct strings){ state->argv + state->next,
							(size_t)(state->argc - state->next) };
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[ARCHIVE...] [-- JVM-FLAGS...]\n[ARCHIVE...] [-- java ARGS...]",
	.doc = "Say whether a JVM will load a CDS archive or AOT cache, with every reason why not, "
	       "and whether the archive is within its limits. No JVM is started.\v" STATUS_HELP,
	.children = (const struct argp_child[]){ { &start_argp },
						 { &output_argp, 0, "Output:", 20 },
						 { 0 } },
};

static struct error *check_archive(struct request request, struct gate_options gate_options,
				   struct value **report)
{
	AUTO_SCENARIO struct scenario *scenario = NULL;
	AUTO_GATE struct gate gate = { 0 };
	struct target target = { 0 };
	struct progress_bar bar;

	struct error *error = scenario_create(&request, &scenario);

	if (error && error->kind == ERROR_INPUT && request.archive &&
	    gate_run_damaged(&gate, &scenario->archives, &target)) {
		error_destroy(error);
		*report = report_check_damaged(request.archive, &target, &gate);
		return NULL;
	}
	TRY(error);
	progress_bar_init(&bar, archive_set_highest(&scenario->archives)->path ?: "");
	gate_options.progress = &bar.progress;
	gate_run(&gate, scenario, &gate_options);
	progress_bar_clear(&bar);
	*report = report_check(scenario, &gate);
	return NULL;
}

/* `archive` is NULL for whichever one the run itself would use. */
static void check_one(struct arguments *arguments, const char *archive)
{
	struct request request = arguments->request;
	struct value *report = NULL;

	request.archive = archive;
	struct error *error = check_archive(request, arguments->gate, &report);

	if (error)
		output_fail(&arguments->output, archive ?: request.jdk, error);
	else
		output_emit(&arguments->output, report);
}

int command_check(int argc, char **argv)
{
	struct arguments arguments = { .output = { "check", formats } };

	argp_parse(&argp, start_take_args(argc, argv, &arguments.request), argv, 0, NULL,
		   &arguments);
	if (arguments.request.archive || !arguments.operands.count)
		check_one(&arguments, arguments.request.archive);
	for (size_t i = 0; i < arguments.operands.count; i++)
		check_one(&arguments, arguments.operands.items[i]);
	return output_finish(&arguments.output);
}
