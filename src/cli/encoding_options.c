#include "cli/encoding_options.h"

enum {
	OPTION_ENCODING = 0x400,
	OPTION_PACKED,
	OPTION_LOG,
	OPTION_START,
};

static const struct argp_option options[] = {
	{ .doc = "The encoding, if not that of --pid, --core, --archive or a described start:",
	  .group = 10 },
	{ "log", OPTION_LOG, "FILE", 0, "An hs_err file, VM.info output or a log" },
	{ "start", OPTION_START, "N", 0, "Which start in that log; else the last" },
	{ "encoding", OPTION_ENCODING, "ENCODING", 0, "BASE:SHIFT[:BITS]" },
	{ "packed", OPTION_PACKED, "WORD", 0, "The packed word that JDK-8314890 proposed" },
	{ 0 },
};

static struct error *parse_packed(const char *text, struct encoding *encoding)
{
	uint64_t word;

	TRY(number_parse(text, &word));
	if (!encoding_unpack(word, encoding))
		return error_usage("bit 8 of %s is clear, so class pointers are not compressed",
				   text);
	if (encoding->shift > 31)
		return error_usage("the low byte of %s is %u, which is no shift", text,
				   encoding->shift);
	encoding->bits = narrow_klass_bits(encoding->shift > narrow_klass_max_shift(false));
	return NULL;
}

static void choose_source(struct argp_state *state, enum klass_resolver_source source)
{
	struct klass_resolver_request *request = state->input;

	if (request->source != RESOLVER_START && request->source != source)
		argp_error(state, "--log, --encoding, --packed, --pid and --core each give the "
				  "encoding: give one of them");
	request->source = source;
}

/* Whether options say more of a start than where its files are. */
static bool describes_more_than_files(struct request start)
{
	start.jdk = start.default_archive = NULL;
	return start_is_described(&start) || start.va_bits.set || start.page_size.set ||
	       start.memory.set || start.cores.set || start.address_limit.set || start.growth > 0;
}

/* A JVM or an archive is taken as it is, unless further options ask for another start of it. */
static void settle_source(struct argp_state *state, const struct klass_resolver_request *request)
{
	const struct request *start = &request->start;

	if (request->log_start && !request->log)
		argp_error(state, "--start picks a start in --log, which is missing");
	if (describes_more_than_files(*start)) {
		if (request->source != RESOLVER_START)
			argp_error(state,
				   "with --log, --encoding or --packed no start is planned: only "
				   "--archive, --default-archive, --jdk and --root apply");
		return;
	}
	if (start->pid.set)
		choose_source(state, RESOLVER_PROCESS);
	if (start->core)
		choose_source(state, RESOLVER_CORE);
	if (start->archive && request->source == RESOLVER_START)
		choose_source(state, RESOLVER_ARCHIVE);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct klass_resolver_request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->start;
		return 0;
	case OPTION_ENCODING:
		choose_source(state, RESOLVER_GIVEN);
		command_require(state, "--encoding", encoding_parse(arg, &request->encoding));
		return 0;
	case OPTION_PACKED:
		choose_source(state, RESOLVER_PACKED);
		command_require(state, "--packed", parse_packed(arg, &request->encoding));
		return 0;
	case OPTION_LOG:
		choose_source(state, RESOLVER_LOG);
		request->log = arg;
		return 0;
	case OPTION_START:
		request->log_start = command_number(state, "--start", arg, 1, UINT32_MAX);
		return 0;
	case ARGP_KEY_END:
		settle_source(state, request);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp encoding_argp = {
	options,
	parse_option,
	.children = (const struct argp_child[]){ { &start_argp }, { 0 } },
};
