/* klassplan compare: a start for every combination of the values of the options. */
#include <string.h>

#include "cli/command.h"
#include "launch/option_files.h"
#include "model/options/option.h"
#include "report/comparison.h"

enum { MOST_ROWS = 10000 };

static const struct format formats[] = {
	{ "text", render_comparison_text, .all_at_once = true },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "csv", render_comparison_csv, .all_at_once = true },
	{ "markdown", render_comparison_markdown, .all_at_once = true },
	{ 0 },
};

/* An option with all of its values. */
struct axis {
	struct matrix *matrix;
	struct cli_option option; /* Has no name on the axis of JVM flags. */
	struct strings values;
};

struct matrix {
	struct request *request; /* What the options of the axes write to. */
	struct strings label;	 /* The values that vary, in the latest row. */
	struct axis axes[COMMAND_MOST_OPTIONS], flags;
	struct axis *named[COMMAND_MOST_OPTIONS]; /* In that order; the last varies fastest. */
	size_t named_count;
	struct arena arena;
	struct words *flag_sets; /* The words of each value of `flags`. */
	size_t flag_set_count;
};

static void matrix_deinit(struct matrix *matrix)
{
	for (size_t i = 0; i < matrix->named_count; i++)
		strings_deinit(&matrix->named[i]->values);
	arena_deinit(&matrix->arena);
	strings_deinit(&matrix->label);
}

static const char *add_value(struct axis *axis, const char *text)
{
	if (!axis->values.count)
		axis->matrix->named[axis->matrix->named_count++] = axis;
	strings_add(&axis->values, "%s", text);
	return axis->values.items[axis->values.count - 1];
}

static struct error *parse_list(const char *text, void *context)
{
	AUTO_STRINGS struct strings values = { 0 };
	struct axis *axis = context;

	option_split_list(text, &values);
	for (size_t i = 0; i < values.count; i++)
		TRY(option_apply(&axis->option, add_value(axis, values.items[i])));
	return NULL;
}

static struct words *add_flag_set(struct matrix *matrix)
{
	add_value(&matrix->flags, "no flags");
	matrix->request->has_args = true;
	return ARENA_APPEND(&matrix->arena, matrix->flag_sets, matrix->flag_set_count);
}

static struct error *parse_flags(const char *text, void *context)
{
	struct matrix *matrix = context;

	if (!words_split(&matrix->arena, word_of(&matrix->arena, text, NULL), add_flag_set(matrix)))
		return error_usage("Unmatched quote in its value");
	return NULL;
}

/* What follows a single "--" is common to all rows. With several, each begins a set of flags. */
static void split_flag_sets(struct matrix *matrix)
{
	struct strings *args = &matrix->request->args;

	if (!strings_count(args, "--"))
		return;
	struct words *set = add_flag_set(matrix);

	for (size_t i = 0; i < args->count; i++) {
		if (!strcmp(args->items[i], "--"))
			set = add_flag_set(matrix);
		else
			words_add(&matrix->arena, set,
				  word_of(&matrix->arena, args->items[i], NULL));
	}
	*args = (struct strings){ 0 };
}

static void parse(struct command *command, struct matrix *matrix)
{
	const struct cli_option options[] = {
		{ "flags", "'FLAGS'",
		  "A set of JVM flags, on top of those after --; repeat it for more rows",
		  .parse = parse_flags, matrix },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_start_options(command);
	/* Each option of a start that takes a value takes a list here. */
	for (size_t i = ARRAY_LENGTH(options) - 1; i < command->option_count; i++) {
		matrix->axes[i] = (struct axis){ matrix, command->options[i] };
		if (command->options[i].arg) {
			command->options[i].parse = parse_list;
			command->options[i].context = &matrix->axes[i];
		}
	}
	command_parse(command, formats, "[-- JVM-FLAGS...]",
		      "Plan one configuration across CPUs, releases, JDKs or sets of flags, a row "
		      "each. A list with commas, or a repeated option, adds rows.");
	if (command->operands.count)
		command_refuse(
			command,
			"unexpected operand: '%s'; separate the values of a list with commas",
			*command->operands.items);
	split_flag_sets(matrix);
}

/* A name, a path or a release speaks for itself, and a bare number or size does not. */
static void add_label(struct strings *label, const struct cli_option *option, const char *value)
{
	bool plain = !option->name || text_matches(option->arg, "NAME|V|DIR|\\[BASE:]FILE");

	strings_add(label, "%s%s%s", plain ? "" : option->name, plain ? "" : "=", value);
}

/* The options can only write to the command's request, which is therefore put back afterwards. */
static struct request request_of_row(struct command *command, size_t index)
{
	struct matrix *matrix = command->context;
	struct request parsed = command->request;
	size_t count = command->row_count;

	strings_deinit(&matrix->label);
	for (size_t i = 0; i < matrix->named_count; i++) {
		const struct axis *axis = matrix->named[i];

		count /= axis->values.count;
		size_t nth = index / count % axis->values.count;
		const char *value = axis->values.items[nth];

		if (axis->option.name) {
			error_destroy(option_apply(&axis->option, value));
		} else {
			const struct words *set = &matrix->flag_sets[nth];

			matrix->request->extra_flags = *set;
			value = set->count ? options_display(&matrix->arena, set) : value;
		}
		if (axis->values.count > 1)
			add_label(&matrix->label, &axis->option, value);
	}
	struct request row = command->request;

	command->request = parsed;
	return row;
}

void command_compare(struct command *command)
{
	CLEANUP(matrix_deinit) struct matrix matrix = { &command->request, .flags = { &matrix } };
	CLEANUP(comparison_deinit) struct comparison comparison = { 0 };
	struct output *output = &command->output;
	uint64_t count = 1;
	bool any_exists = false; /* Some row names a target that exists. */

	parse(command, &matrix);
	for (size_t i = 0; i < matrix.named_count; i++)
		count = multiply_saturated(count, matrix.named[i]->values.count);
	if (count > MOST_ROWS) {
		output_complain(output,
				error_usage("the lists multiply to more than %d rows", MOST_ROWS));
		return;
	}
	command->row_count = count;
	command->request_of_row = request_of_row;
	command->context = &matrix;
	for_each_deployment (deployment, command) {
		AUTO_SCENARIO struct scenario *scenario = NULL;
		AUTO_ERROR struct error *error = scenario_create(deployment, &scenario);
		CLEANUP(plan_deinit) struct plan plan = { scenario };

		if (!error)
			plan_init(&plan, scenario);
		/* Each platform and container is compared with its own first row. */
		comparison.first = command->row ? comparison.first : NULL;
		comparison_add(&comparison, &plan, error, &matrix.label);
		if (error && error->kind == ERROR_USAGE)
			continue;
		any_exists = true;
		output_complain(output, error_copy(error));
	}
	for (size_t i = 0; i < comparison.count; i++) {
		if (any_exists) {
			output_emit(output, comparison.rows[i]);
			comparison.rows[i] = NULL;
		} else {
			output_complain(output,
					error_usage("%s", value_text(comparison.rows[i],
								     "findings.0.message")));
		}
	}
}
