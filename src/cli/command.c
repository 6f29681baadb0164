#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/number.h"
#include "report/format/unicode.h"

static error_t parse_help(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	if (key != 'h')
		return ARGP_ERR_UNKNOWN;
	argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	return 0;
}

static const struct argp_option help_options[] = { { .key = 'h', .flags = OPTION_HIDDEN }, { 0 } };

const struct argp help_argp = { help_options, parse_help };

enum status command_complain(const struct error *error)
{
	AUTO_FREE char *message = unicode_printable(error->message);

	fflush(stdout);
	fprintf(stderr, "klassplan: %s\n", message);
	return error->kind == ERROR_USAGE ? STATUS_USAGE : STATUS_BAD_INPUT;
}

void command_require(struct argp_state *state, const char *option, struct error *error)
{
	char message[512];

	if (!error)
		return;
	/* argp_error() exits, so nothing may be left to free. */
	{
		AUTO_ERROR struct error *owned = error;
		AUTO_FREE char *cause = unicode_printable(owned->message);

		snprintf(message, sizeof(message), "%s: %s", option, cause);
	}
	argp_error(state, "%s", message);
}

uint64_t command_number(struct argp_state *state, const char *option, const char *text,
			uint64_t least, uint64_t most)
{
	uint64_t number = 0;

	command_require(state, option, number_parse(text, &number));
	if (number < least || number > most)
		argp_error(state, "%s: %s is not between %" PRIu64 " and %" PRIu64, option, text,
			   least, most);
	return number;
}

uint64_t command_size(struct argp_state *state, const char *option, const char *text,
		      uint64_t least, uint64_t most)
{
	uint64_t bytes = 0;

	command_require(state, option, size_parse(text, &bytes));
	if (bytes < least || bytes > most)
		argp_error(state, "%s: %s is not between %s and %s", option, text,
			   size_label(least).text, size_label(most).text);
	return bytes;
}
