/* klassplan compare */
#include <string.h>

#include "base/alloc.h"
#include "cli/matrix.h"
#include "cli/output.h"
#include "input/launch/words.h"
#include "report/comparison.h"
#include "report/start_report.h"

enum { OPTION_FLAGS = 0x300, MAX_ROWS = 10000 };

static const struct format formats[] = {
	{ "text", render_comparison_text, .all_at_once = true },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "csv", render_comparison_csv, .all_at_once = true },
	{ "markdown", render_comparison_markdown, .all_at_once = true },
	{ 0 },
};

struct arguments {
	struct matrix matrix;
	struct output output;
};

static error_t parse_listed_option(int key, char *arg, struct argp_state *state)
{
	return matrix_add_option(state->input, state, key, arg) ? 0 : ARGP_ERR_UNKNOWN;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	AUTO_STRINGS struct strings words = { 0 };
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->matrix;
		state->child_inputs[1] = &arguments->output;
		return 0;
	case OPTION_FLAGS:
		command_require(state, "--flags", words_split(arg, "its value", &words));
		matrix_add_flags(&arguments->matrix, &words);
		return 0;
	case ARGP_KEY_ARG:
		command_require(
			state, "unexpected operand",
			error_usage("'%s'; separate the values of a list with commas", arg));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* What follows a single "--" is common to all rows. With several, each begins a set of flags. */
static void split_flag_sets(struct matrix *matrix)
{
	struct strings all = matrix->common.args, set = { all.items };

	for (size_t i = 0; i <= all.count && set.count < all.count; i++) {
		if (i < all.count && strcmp(all.items[i], "--") != 0) {
			set.count++;
			continue;
		}
		matrix_add_flags(matrix, &set);
		matrix->common.args = (struct strings){ 0 };
		set = (struct strings){ set.items + set.count + (i < all.count) };
	}
}

static void parse_arguments(int argc, char **argv, struct arguments *arguments)
{
	static const struct argp_option options[] = {
		{ "flags", OPTION_FLAGS, "'FLAGS'", 0,
		  "A set of JVM flags, on top of those after --; repeat it for more rows" },
		{ 0 },
	};
	const struct argp lists = { start_argp.options, parse_listed_option,
				    .children = start_argp.children,
				    .help_filter = start_filter_help };
	const struct argp argp = {
		options,
		parse_option,
		"[-- JVM-FLAGS...]",
		"Plan one configuration across CPUs, releases, JDKs or sets of flags, a row each. "
		"A list with commas, or a repeated option, adds rows.\v" STATUS_HELP,
		(const struct argp_child[]){
			{ &lists }, { &output_argp, 0, "Output:", 20 }, { 0 } },
	};

	argp_parse(&argp, start_take_args(argc, argv, &arguments->matrix.common), argv, 0, NULL,
		   arguments);
	split_flag_sets(&arguments->matrix);
}

/* A row that cannot be planned says why, and takes nothing from the others. */
static struct value *report_failed_row(struct output *output, const struct request *request,
				       const struct error *error)
{
	AUTO_FINDINGS struct findings findings = { 0 };
	struct value *report = report_create("compare", request->archive ?: request->jdk);

	if (error->kind == ERROR_INPUT)
		output_raise(output, command_complain(error));
	findings_add(&findings,
		     error->kind == ERROR_INPUT ? FINDING_UNREADABLE_INPUT : FINDING_NO_SUCH_TARGET,
		     "%s", error->message);
	value_put_null(report, "verdict");
	report_put_no_start(report, &(struct target){ 0 });
	report_finish(report, &findings, NULL);
	return report;
}

static struct value *report_row(struct arguments *arguments, uint64_t index)
{
	CLEANUP(matrix_row_deinit) struct matrix_row row;
	AUTO_SCENARIO struct scenario *scenario = NULL;

	matrix_row_init(&row, &arguments->matrix, index);
	AUTO_ERROR struct error *error = scenario_create(&row.request, &scenario);
	struct value *report = error ? report_failed_row(&arguments->output, &row.request, error)
				     : report_plan("compare", scenario);

	value_put_text(report, "row",
		       row.label
			       ?: error ? "-"
					: target_label(scenario_target(scenario)).text);
	return report;
}

int command_compare(int argc, char **argv)
{
	struct arguments arguments = { .output = { "compare", formats } };
	struct output *output = &arguments.output;

	parse_arguments(argc, argv, &arguments);
	uint64_t count = matrix_rows(&arguments.matrix);

	if (count > MAX_ROWS) {
		output_fail(output, NULL,
			    error_usage("the lists multiply to more than %d rows", MAX_ROWS));
		count = 0;
	}
	AUTO_FREE struct value **rows = xcalloc(count, sizeof(struct value *));
	const struct value *first = NULL; /* The first row that could be planned. */
	bool any_exists = false;

	for (uint64_t i = 0; i < count; i++) {
		rows[i] = report_row(&arguments, i);
		first = first ?: value_has(rows[i], "start_probability") ? rows[i] : NULL;
		any_exists |=
			!value_is(rows[i], "findings.0.id", finding_name(FINDING_NO_SUCH_TARGET));
		comparison_mark(rows[i], first);
	}
	for (uint64_t i = 0; i < count; i++) {
		if (any_exists) {
			output_emit(output, rows[i]);
			continue;
		}
		output_fail(output, NULL,
			    error_usage("%s", value_text(rows[i], "findings.0.message")));
		value_destroy(rows[i]);
	}
	matrix_deinit(&arguments.matrix);
	return output_finish(output);
}
