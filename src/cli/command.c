#include "cli/command.h"

#include <argp.h>
#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/word.h"
#include "io/file.h"
#include "report/format/unicode.h"

/* argp's key for a row is this plus its index. */
enum { HELP_ALL_KEY = 0x100, FIRST_KEY };

/* The first letters of -Xmx, -Dname, -jar, -cp and -server, for whoever forgets the "--". */
static const char stray_letters[] = "XDjcs";

void command_add_options(struct command *command, const struct cli_option *options)
{
	for (; options->help; options++) {
		assert(command->option_count < COMMAND_MOST_OPTIONS);
		command->options[command->option_count++] = *options;
	}
}

void command_add_shared_options(struct command *command, const struct cli_option *options)
{
	size_t first = command->option_count;

	command_add_options(command, options);
	while (first < command->option_count)
		command->options[first++].shared = true;
}

void command_require(const struct command *command, struct error *error)
{
	if (!error)
		return;
	char *message = unicode_printable(error->message);

	fprintf(stderr, "%s: %s\n", command->argv[0], message);
	argp_help(&(struct argp){ 0 }, stderr, ARGP_HELP_SEE, command->argv[0]);
	free(message);
	error_destroy(error);
	exit(STATUS_USAGE);
}

static struct error *apply_amount(const struct cli_option *option, const char *text)
{
	uint64_t value, least = option->least, most = option->most;

	TRY(option->size ? size_parse(text, &value) : number_parse(text, &value));
	*(option->size ?: option->number) = optional_of(value);
	if (value >= least && value <= most)
		return NULL;
	if (option->size)
		return error_usage("%s is not between %s and %s", text, size_label(least).text,
				   size_label(most).text);
	return error_usage("%s is not between %" PRIu64 " and %" PRIu64, text, least, most);
}

struct error *option_choose(const char *text, const char *const *names, size_t count,
			    unsigned *choice)
{
	AUTO_STRINGS struct strings known = { 0 };

	for (*choice = 0; *choice < count; ++*choice) {
		if (!strcmp(text, names[*choice]))
			return NULL;
		strings_add(&known, "%s", names[*choice]);
	}
	return error_usage("'%s' is none of %s", text, strings_joined(&known, ", "));
}

struct error *option_apply(const struct cli_option *option, const char *text)
{
	if (option->parse)
		return option->parse(text, option->context);
	unsigned choice = (unsigned)option->least;

	if (option->names)
		TRY(option_choose(text, option->names, option->most + 1, &choice));
	else if (option->number || option->size)
		return apply_amount(option, text);
	if (option->choice)
		*option->choice = choice;
	else if (option->number)
		*option->number = optional_of(choice);
	else if (option->text)
		*option->text = text;
	else if (option->list)
		strings_add(option->list, "%s", text);
	else
		*option->flag = true;
	return NULL;
}

void option_split_list(const char *text, struct strings *values)
{
	const char *separator = strchr(text, ',') && !file_exists(text) ? "," : "";

	do {
		text += *separator ? strspn(text, " ") : 0;
		size_t length = strcspn(text, separator);

		strings_add(values, "%.*s", (int)length, text);
		text += length;
	} while (*text++);
}

static const struct cli_option *option_of(const struct command *command, int key)
{
	size_t index = (size_t)key - FIRST_KEY;

	return index < command->option_count ? &command->options[index] : NULL;
}

static error_t parse_key(int key, char *arg, struct argp_state *state)
{
	struct command *command = state->input;
	const struct cli_option *option = option_of(command, key);
	struct error *error = NULL;

	if (option)
		error = error_at(option_apply(option, arg), "--%s", option->name);
	else if (key == 'f')
		error = error_at(output_find_format(&command->output, arg, &command->output.format),
				 "--format");
	else if (key == 'h' || key == HELP_ALL_KEY)
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	else if (key == ARGP_KEY_ARG) /* Gathered in the part of argv that has been read. */
		command->operands.items[command->operands.count++] = arg;
	else if (key < FIRST_KEY && strchr(stray_letters, key))
		error = error_usage(
			"unknown option: '-%c%s'; JVM flags and a java command line go after --",
			key, arg ?: "");
	else
		return ARGP_ERR_UNKNOWN;
	command_require(command, error);
	return 0;
}

static bool is_featured(const struct command *command, const struct cli_option *option)
{
	return !option->shared || !command->featured ||
	       (option->name && text_matches(option->name, command->featured));
}

/* The end of --help names the options that it leaves out. */
static char *end_of_help(const struct command *command, const char *text)
{
	AUTO_STRINGS struct strings rare = { 0 };

	for (size_t i = 0; i < command->option_count; i++) {
		if (command->options[i].name && !is_featured(command, &command->options[i]))
			strings_add(&rare, "--%s", command->options[i].name);
	}
	return rare.count ? xformat("Rarely needed here; see --help-all: %s\n\n%s",
				    strings_joined(&rare, " "), text)
			  : xstrdup(text);
}

static char *filter_help(int key, const char *text, void *input)
{
	const struct command *command = input;
	const struct cli_option *option = command ? option_of(command, key) : NULL;
	AUTO_FREE char *values = option && option->values ? option->values() : NULL;

	if (command && key == ARGP_KEY_HELP_POST_DOC)
		return end_of_help(command, text);
	if (command && key == 'f')
		values = output_format_names(&command->output);
	return values ? xformat("%s: %s", text, values) : text ? xstrdup(text) : NULL;
}

/* Moves what follows "--" into the request, and returns the count of arguments before it. */
static int take_jvm_args(struct command *command)
{
	for (int i = 1; command->describes_start && i < command->argc; i++) {
		if (strcmp(command->argv[i], "--") != 0)
			continue;
		command->request.has_args = true;
		command->request.args =
			(struct strings){ command->argv + i + 1, (size_t)(command->argc - i - 1) };
		return i;
	}
	return command->argc;
}

static struct error *parse_output(const char *text, void *output)
{
	return output_add_file(output, text);
}

/* A command that streams rows keeps no report that could be written a second time. */
static bool streams_rows(const struct format *format)
{
	while (format->name && format->render)
		format++;
	return format->name;
}

/* argp sorts by group: a command's own options, the shared ones, and from `output` on the rest. */
static struct argp_option *put_rows(const struct command *command, size_t output,
				    struct argp_option *rows)
{
	size_t heading = 0;

	for (size_t i = 0; i < command->option_count; i++) {
		const struct cli_option *option = &command->options[i];
		size_t rank = i >= output ? 2 : option->shared;

		heading = option->name ? heading : i;
		rows[i] = (struct argp_option){
			option->name,
			option->name ? FIRST_KEY + (int)i : 0,
			option->arg,
			is_featured(command, option) ? 0 : OPTION_HIDDEN,
			.group = (int)(rank * COMMAND_MOST_OPTIONS + heading + 1),
		};
		if (!rows[i].flags) {
			rows[i].doc = option->help;
			rows[heading].doc = command->options[heading].help;
		}
	}
	return rows + command->option_count;
}

void command_parse(struct command *command, const struct format *formats, const char *usage,
		   const char *summary)
{
	struct output *output = &command->output;
	struct argp_option rows[COMMAND_MOST_OPTIONS + 3 + sizeof(stray_letters)] = { 0 };
	AUTO_FREE char *doc = xformat("%s\v" STATUS_HELP, summary);
	bool show_values = false;
	const struct cli_option last[] = {
		{ .help = "Output:" },
		{ "get", "KEY", "Print one value bare, such as layout.base", .text = &output->get },
		{ "show-values", NULL, "Repeat every value, though one may be a password",
		  .flag = &show_values },
		{ 0 },
	};
	const struct cli_option to_files[] = {
		{ "output", "FORMAT=FILE", "Write the report to FILE too; may be repeated",
		  .parse = parse_output, output },
		{ 0 },
	};
	AUTO_STRINGS struct strings words = { 0 };

	/* Parsing rearranges `argv`. */
	strings_add_all(&words, &(struct strings){ command->argv + 1, (size_t)command->argc - 1 });
	if (command->describes_start)
		command_add_image_options(command);
	size_t first_of_output = command->option_count;

	command_add_options(command, last);
	if (!streams_rows(formats))
		command_add_options(command, to_files);
	if (strings_count(&words, "--help-all"))
		command->featured = NULL;
	struct argp_option *row = put_rows(command, first_of_output, rows);

	*row++ = (struct argp_option){ "format", 'f', "NAME", .doc = "The output format" };
	*row++ = (struct argp_option){ "help-all", HELP_ALL_KEY, .doc = "Describe every option",
				       .group = -1 };
	*row++ = (struct argp_option){ .key = 'h', .flags = OPTION_HIDDEN };
	for (const char *letter = stray_letters; command->describes_start && *letter; letter++)
		*row++ = (struct argp_option){ NULL, *letter, "",
					       OPTION_HIDDEN | OPTION_ARG_OPTIONAL };
	output->formats = formats;
	command->operands.items = command->argv + 1;
	/* In order, so that options may follow an operand under POSIXLY_CORRECT too. */
	argp_parse(&(struct argp){ rows, parse_key, usage, doc, .help_filter = filter_help },
		   take_jvm_args(command), command->argv, ARGP_IN_ORDER, NULL, command);
	output->format_named = output->format;
	if (output->get && output->format_named)
		command_refuse(command, "--get prints one bare value, so it takes no --format");
	command_require(command, output_spare_inputs(output, &words));
	output->format = output->format ?: formats;
	words_show_values(show_values);
}
