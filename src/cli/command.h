/*
 * What the commands share: options as rows of a table, and where the reports go. A command adds its
 * options, parses, calls what does the work, and emits reports. To add one, write it as plan.c is
 * written, declare it here and name it in dispatch.c.
 */
#pragma once

#include "cli/output.h"
#include "scenario/deployment.h"

/* A row has one destination. Without a name it is a heading in --help, and without help the end. */
struct cli_option {
	const char *name; /* Without its dashes. */
	const char *arg;  /* NULL if it takes no value. */
	const char *help;

	bool *flag;
	const char **text;
	struct strings *list;		/* The option may be repeated. */
	struct optional *number, *size; /* From `least` to `most`; a number may have `names`. */
	uint64_t least, most;
	unsigned *choice; /* An index into `names`, up to `most`; without names, `least`. */
	const char *const *names;
	struct error *(*parse)(const char *text, void *context);
	void *context;

	/* The values that --help lists after a colon. The shell completions read them there. */
	char *(*values)(void);
	bool shared; /* It describes a start or an image, as in other commands. */
};

enum { COMMAND_MOST_OPTIONS = 96 };

struct command {
	int argc;
	char **argv; /* `argv[0]` is "klassplan NAME". */
	struct cli_option options[COMMAND_MOST_OPTIONS];
	size_t option_count;
	const char *featured;	 /* The shared options that --help describes; NULL for all. */
	struct request request;	 /* Only parsing writes to it. */
	bool describes_start;	 /* Then the request takes what follows "--". */
	struct strings operands; /* Borrowed from `argv`. */
	struct output output;

	/* Set by a command that has several scenarios in each container: archives, or rows. */
	size_t row_count;
	struct request (*request_of_row)(struct command *command, size_t row);
	void *context;

	/* The state of command_next(). */
	struct inputs inputs;
	struct deployment deployment;
	size_t row; /* That of `deployment`. */
};

/* Runs a whole command line, and returns the exit status. Wrong usage and --help exit. */
int command_run(int argc, char **argv);

void command_plan(struct command *command);
void command_check(struct command *command);
void command_inspect(struct command *command);
void command_size(struct command *command);
void command_explain(struct command *command);
void command_decode(struct command *command);
void command_encode(struct command *command);
void command_remap(struct command *command);
void command_compare(struct command *command);
void command_policy(struct command *command);

/* Copies the rows. --help shows their groups in the order added. */
void command_add_options(struct command *command, const struct cli_option *options);

/* Likewise for options that several commands have. --help shows them after a command's own. */
void command_add_shared_options(struct command *command, const struct cli_option *options);

/* The options that describe a start, which mean the same in every command. */
void command_add_start_options(struct command *command);

/* --image and --platform. A command that describes a start has them anyway, and --pod too. */
void command_add_image_options(struct command *command);

/*
 * The one loop of every command, after parsing: the deployment for each platform of --image, each
 * container of --pod and each row in turn, and then NULL. An unreadable deployment is reported and
 * passed over. A deployment, and all that was read for it, lasts until the next call.
 */
const struct deployment *command_next(struct command *command);

#define for_each_deployment(name, command) \
	for (const struct deployment *name; (name = command_next(command));)

/*
 * That loop for a command that reads archives: visits each operand; or if there are none, the
 * archive that the command of the image uses. `search` is set for each visit.
 */
void command_visit_archives(struct command *command, struct base_search *search,
			    void (*visit)(struct output *output, const char *archive,
					  void *context),
			    void *context);

/* Whether an option, or a "--", describes a start. */
bool start_is_described(const struct request *request);

/* Adds --format and --get, and applies every option. `usage` has a line for each form. */
void command_parse(struct command *command, const struct format *formats, const char *usage,
		   const char *summary);

/* If `error` is set, prints it with a pointer to --help, and ends the run with status 64. */
void command_require(const struct command *command, struct error *error);

#define command_refuse(command, ...) command_require(command, error_usage(__VA_ARGS__))

/* Stores `text` in the option's destination. The error does not name the option. */
MUST_USE struct error *option_apply(const struct cli_option *option, const char *text);

/* Finds `text` among `count` names. The error lists them. */
MUST_USE struct error *option_choose(const char *text, const char *const *names, size_t count,
				     unsigned *choice);

/* Adds the values of a list with commas. The name of a file that exists is one value. */
void option_split_list(const char *text, struct strings *values);

/* Whether mmap gives the address that it is asked for, by `enum hints`. */
extern const char *const hints_names[HINTS_IGNORED + 1];

/* How --help ends. */
#define STATUS_HELP                                                                              \
	"Exit status: 0 if there is no error finding, 1 if there is one, 2 if a file cannot be " \
	"read or understood, 3 if the verdict of check is UNKNOWN, 64 for wrong usage."
