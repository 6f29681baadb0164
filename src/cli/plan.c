/* klassplan plan */
#include "cli/output.h"
#include "cli/start_options.h"
#include "report/format/text.h"
#include "report/map_report.h"
#include "report/picture/svg.h"
#include "report/plan_text.h"
#include "report/start_report.h"

enum { OPTION_MAP = 0x300, OPTION_BUDGET };

static const struct argp_option options[] = {
	{ .doc = "More in the report:", .group = 19 },
	{ "map", OPTION_MAP, NULL, 0, "Draw the address space" },
	{ "budget", OPTION_BUDGET, NULL, 0, "Itemise the address space that the JVM reserves" },
	{ 0 },
};

static const struct format formats[] = {
	{ "text", render_plan_text },	       FORMAT_JSON, FORMAT_ENV, { "vminfo", render_vminfo },
	{ "svg", render_svg, .single = true }, { 0 },
};

static const struct format itemised_text = { "text", render_plan_text_with_budget };

struct arguments {
	struct request request;
	struct output output;
	bool budget;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->request;
		state->child_inputs[1] = &arguments->output;
		return 0;
	case OPTION_MAP:
		arguments->output.map = true;
		return 0;
	case OPTION_BUDGET:
		arguments->budget = true;
		return 0;
	case ARGP_KEY_ARG:
		command_require(
			state, "unexpected operand",
			error_usage("'%s'; JVM flags go after --, and an archive after --archive",
				    arg));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[-- JVM-FLAGS...]\n[-- java ARGS...]",
	.doc = "Say where a JVM puts its heap, archive and class space, how likely each outcome "
	       "is, and which narrow Klass encoding follows. No JVM is started.\v" STATUS_HELP,
	.children = (const struct argp_child[]){ { &start_argp },
						 { &output_argp, 0, "Output:", 20 },
						 { 0 } },
};

static struct value *build_report(const struct arguments *arguments,
				  const struct scenario *scenario)
{
	struct value *report = report_plan("plan", scenario);

	if (arguments->output.map || output_is(&arguments->output, "svg"))
		report_put_map(report, scenario);
	return report;
}

int command_plan(int argc, char **argv)
{
	struct arguments arguments = { .output = { "plan", formats } };
	AUTO_SCENARIO struct scenario *scenario = NULL;

	argp_parse(&argp, start_take_args(argc, argv, &arguments.request), argv, 0, NULL,
		   &arguments);
	if (arguments.budget && output_is(&arguments.output, "text"))
		arguments.output.format = &itemised_text;
	struct error *error = scenario_create(&arguments.request, &scenario);

	if (error)
		output_fail(&arguments.output, arguments.request.archive ?: arguments.request.jdk,
			    error);
	else
		output_emit(&arguments.output, build_report(&arguments, scenario));
	return output_finish(&arguments.output);
}
