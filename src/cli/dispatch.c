/* Picks the command that the first operand names. */
#include <argp.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/strings.h"
#include "cli/command.h"

static const struct subcommand {
	const char *name;
	void (*run)(struct command *command);
	const char *summary;
	const char *featured; /* As in `struct command`. */
} commands[] = {
	{ "check", command_check, "Will this launch use its archive, or write one?",
	  "jdk|release|cpu|pid|run-script|root|workdir|image|platform|pod|container|setenv|"
	  "env-file|memory|cores|processor|grow|min-class-space" },
	{ "size", command_size, "Where do its bytes go, what grew, and what is missing?" },
	{ "inspect", command_inspect, "What is in this archive?" },
	{ "explain", command_explain, "Why did this JVM die or drop its archive?" },
	{ "plan", command_plan, "Where will heap, archive and class space land?" },
	{ "compare", command_compare, "What changes across CPUs, releases and flags?",
	  "jdk|release|cpu|os|archive|archive-size|split|klass-bits|memory|va-bits|page-size|"
	  "address-limit" },
	{ "decode", command_decode, "Which address and class is this narrow Klass ID?",
	  "jdk|release|cpu|pid|core|archive|at|klass-bits" },
	{ "encode", command_encode, "Which ID has this address or class?",
	  "jdk|release|cpu|pid|core|archive|at|klass-bits" },
	{ "remap", command_remap, "What do IDs become under another encoding?",
	  "jdk|archive|split|at|klass-bits" },
	{ "policy", command_policy, "Which attempts are made, and whom would a change hurt?",
	  "jdk|release|cpu|os|policy|maps|va-bits|page-size|klass-bits" },
};

struct choice {
	const struct subcommand *command;
	int index; /* Of its name in argv. */
	bool help; /* "help" came before it. */
};

static struct error *unknown_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(commands); i++) {
		if (is_near_miss(name, commands[i].name))
			return error_usage("unknown command: '%s'; did you mean %s?", name,
					   commands[i].name);
	}
	return error_usage("unknown command: '%s'", name);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct choice *choice = state->input;

	if (key == ARGP_KEY_END && !choice->command)
		argp_state_help(state, stderr,
				ARGP_HELP_STD_HELP ^ ARGP_HELP_EXIT_OK ^ ARGP_HELP_EXIT_ERR);
	if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	if (!strcmp(arg, "help")) {
		choice->help = true;
		if (state->next == state->argc)
			argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		return 0;
	}
	choice->command = FIND_NAMED(commands, arg);
	choice->index = state->next - 1;
	if (!choice->command)
		command_require(&(struct command){ .argv = &state->name }, unknown_command(arg));
	state->next = state->argc; /* The rest is the command's. */
	return 0;
}

int command_run(int argc, char **argv)
{
	struct argp_option help[1 + ARRAY_LENGTH(commands) + 1] = {
		{ .key = 'h', .flags = OPTION_HIDDEN },
	};
	struct choice choice = { 0 };
	const struct argp argp = {
		help,
		parse_option,
		"COMMAND [OPTION...]",
		"Say whether a JVM will use its CDS archive or AOT cache, and where it puts its "
		"heap and classes, for any CPU and JDK release, without starting one.\v"
		"See 'klassplan COMMAND --help' and klassplan(1).\n\n" STATUS_HELP,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
		help[1 + i] = (struct argp_option){
			commands[i].name,    0,		NULL, OPTION_DOC | OPTION_NO_USAGE,
			commands[i].summary, (int)i + 1
		};
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &choice);

	struct label name = label_format("klassplan %s", choice.command->name);
	char *asks_for_help[] = { name.text, (char[]){ "--help" }, NULL };
	struct command command = {
		.argc = choice.help ? 2 : argc - choice.index,
		.argv = choice.help ? asks_for_help : argv + choice.index,
		.featured = choice.command->featured,
		.output.command = choice.command->name,
	};

	command.argv[0] = name.text;
	choice.command->run(&command);
	int status = output_finish(&command.output);

	inputs_deinit(&command.inputs);
	strings_deinit(&command.request.pods);
	strings_deinit(&command.request.variables);
	strings_deinit(&command.request.env_files);
	return status;
}
