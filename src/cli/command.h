/* The commands, and what they share: parsing, diagnostics and exit statuses. */
#pragma once

#include <argp.h>

#include "base/error.h"

enum status {
	STATUS_OK = 0,
	STATUS_FINDING = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_USAGE = 64,
};

/* Runs a whole command line, and returns the exit status. Wrong usage and --help exit. */
int command_run(int argc, char **argv);

/* `argv[0]` is "klassplan NAME". Each returns the exit status. */
int command_plan(int argc, char **argv);
int command_check(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_decode(int argc, char **argv);
int command_encode(int argc, char **argv);
int command_remap(int argc, char **argv);
int command_compare(int argc, char **argv);

/* An argp child that takes -h for --help. */
extern const struct argp help_argp;

/* The text after "\v" in a command's argp doc. */
#define STATUS_HELP                                                                              \
	"Exit status: 0 if there is no error finding, 1 if there is one, 2 if a file cannot be " \
	"read or understood, 64 for wrong usage."

/* Prints the error to standard error, and returns the status that it calls for. */
enum status command_complain(const struct error *error);

/* Inside an argp parser: ends the run with status 64 if `error` is set. `option` is "--at". */
void command_require(struct argp_state *state, const char *option, struct error *error);

/* Likewise, for the value of an option, which must lie within [least, most]. */
uint64_t command_number(struct argp_state *state, const char *option, const char *text,
			uint64_t least, uint64_t most);
uint64_t command_size(struct argp_state *state, const char *option, const char *text,
		      uint64_t least, uint64_t most);
