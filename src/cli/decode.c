/* klassplan decode and klassplan encode, which differ only in what they take a value for. */
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "report/lookup.h"

static const struct format formats[] = {
	{ "text", render_lookup_text }, FORMAT_JSON, FORMAT_ENV, { "tsv" }, { 0 },
};

struct arguments {
	struct klass_resolver_request request;
	const char *encoding, *packed;
	struct optional log_start;
};

/* Whether options say more of a start than where its files are, and what decodes an encoding. */
static bool describes_more_than_files(struct request start, bool encoding_given)
{
	if (encoding_given && start.cpu)
		start.cpu = start.release = NULL;
	start.jdk = start.default_archive = NULL;
	return start_is_described(&start) || start.va_bits.set || start.page_size.set ||
	       start.memory.set || start.cores.set || start.address_limit.set || start.growth > 0;
}

/* A JVM or an archive is taken as it is, unless further options ask for another start of it. */
static struct error *choose_source(struct arguments *arguments, const struct request *start)
{
	struct klass_resolver_request *request = &arguments->request;
	bool given = arguments->encoding || arguments->packed;
	bool plans = describes_more_than_files(*start, given);
	const bool named[] = {
		[RESOLVER_GIVEN] = arguments->encoding,
		[RESOLVER_PACKED] = arguments->packed,
		[RESOLVER_LOG] = request->log,
		[RESOLVER_CORE] = start->core && !plans,
		[RESOLVER_PROCESS] = start->pid.set && !plans,
	};

	for (enum klass_resolver_source source = 0; source < ARRAY_LENGTH(named); source++) {
		if (named[source] && request->source != RESOLVER_START)
			return error_usage("--log, --encoding, --packed, --pid and --core each "
					   "give the encoding: give one of them");
		request->source = named[source] ? source : request->source;
	}
	request->log_start = arguments->log_start.value;
	if (request->log_start && !request->log)
		return error_usage("--start picks a start in --log, which is missing");
	if (plans && request->source != RESOLVER_START)
		return error_usage("with --log, --encoding or --packed no start is planned: only "
				   "--archive, --default-archive, --jdk and --root apply, and to "
				   "the last two --cpu with --release");
	if (request->range.set && !(given && start->cpu))
		return error_usage("--range is for --encoding or --packed together with --cpu");
	if (!plans && start->archive && request->source == RESOLVER_START)
		request->source = RESOLVER_ARCHIVE;
	return NULL;
}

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

static struct error *parse_encoding(struct arguments *arguments)
{
	struct encoding *encoding = &arguments->request.encoding;

	if (arguments->encoding)
		return error_at(encoding_parse(arguments->encoding, encoding), "--encoding");
	return arguments->packed ? error_at(parse_packed(arguments->packed, encoding), "--packed")
				 : NULL;
}

/* Beforehand, so that a mistyped operand gives no half report. */
static struct error *check_operands(struct command *command, const struct lookup_batch *batch,
				    const struct klass_resolver_request *request)
{
	static char dash[] = "-", *standard_input[] = { dash };
	struct strings *operands = &command->operands;

	for (size_t i = 0; i < operands->count; i++) {
		if (strcmp(operands->items[i], dash) != 0)
			TRY(error_at(lookup_batch_check(batch, operands->items[i]), "operand"));
	}
	/* Whether a CPU can decode an encoding is a question that needs no value. */
	if (!operands->count && !(request->encoding.bits && command->request.cpu)) {
		if (isatty(STDIN_FILENO))
			return error_usage("no value is given; '-' reads them from the terminal");
		*operands = (struct strings){ standard_input, 1 };
	}
	if (strings_count(operands, dash) && request->log && !strcmp(request->log, dash))
		return error_usage("standard input is the log, so the values must be operands");
	return NULL;
}

/* tsv shows its findings on standard error, so there a line is not complained of as well. */
static void complain(struct error *error, void *output)
{
	output_raise(output, STATUS_BAD_INPUT);
	if (output_is(output, "tsv"))
		error_destroy(error);
	else
		output_complain(output, error);
}

static void look_up(struct command *command, struct lookup_batch empty,
		    const struct klass_resolver_request *request)
{
	CLEANUP(lookup_batch_deinit) struct lookup_batch batch = empty;
	struct output *output = &command->output;
	bool whole = output->get ||
		     (output_is(output, "text") && !strings_count(&command->operands, "-"));
	const char *input = request->log ?: command->request.core ?: command->request.archive;
	struct lookup_report report;

	if (strings_count(&command->operands, "-") &&
	    output_fail(output, input, inputs_rewind_stdin(&command->inputs)))
		return;
	if (output_fail(output, input, lookup_batch_open(&batch, request)))
		return;
	batch.complaints = (struct complaints){ complain, output };
	lookup_report_begin(&report, whole ? "" : output->format->name, output->command, input,
			    &batch);
	struct error *error =
		lookup_batch_run(&batch, &command->operands, lookup_report_add, &report);

	if (error && output_is(output, "json"))
		findings_add(&batch.findings, FINDING_UNREADABLE_INPUT, "%s", error->message);
	struct value *tree = lookup_report_end(&report, &batch);

	if (report.writer) {
		output_raise(output, status_of_report(tree));
		value_destroy(tree);
	} else {
		output_emit(output, tree);
	}
	output_complain(output, error);
}

static void run(struct command *command, const struct lookup_batch *batch, const char *usage,
		const char *summary)
{
	struct arguments arguments = { 0 };
	struct klass_resolver_request *request = &arguments.request;
	const struct cli_option options[] = {
		{ .help = "The encoding, if not that of --pid, --core, --archive or a described "
			  "start:" },
		{ "log", "FILE", "An hs_err file, VM.info output or a log", .text = &request->log },
		{ "start", "N", "Which start in that log; else the last",
		  .number = &arguments.log_start, .least = 1, UINT32_MAX },
		{ "encoding", "ENCODING", "BASE:SHIFT[:BITS]", .text = &arguments.encoding },
		{ "packed", "WORD", "The packed word that JDK-8314890 proposed",
		  .text = &arguments.packed },
		{ "range", "SIZE", "With --cpu: from that base to the end of the Klass range",
		  .size = &request->range, 1, BIT(48) },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_start_options(command);
	command_parse(command, formats, usage, summary);
	command_require(command,
			parse_encoding(&arguments) ?: choose_source(&arguments, &command->request));
	command_require(command, check_operands(command, batch, request));
	while ((request->start = command_next(command)))
		look_up(command, *batch, request);
}

void command_decode(struct command *command)
{
	struct lookup_batch batch = { 0 };
	const struct cli_option options[] = {
		{ "as", "KIND", "What to take each value for: auto, id, mark, address",
		  .choice = &batch.reading, reading_names, .most = READ_ADDRESS },
		{ 0 },
	};

	command_add_options(command, options);
	run(command, &batch, "[VALUE...] [-- JVM-FLAGS...]",
	    "Say which address and class a narrow Klass ID, or a mark word with compact headers, "
	    "stands for. Without a VALUE, read them from standard input.");
}

void command_encode(struct command *command)
{
	struct lookup_batch batch = { READ_ADDRESS, true };

	run(command, &batch, "[ADDRESS|CLASS...] [-- JVM-FLAGS...]",
	    "Say which narrow Klass ID an address or a class has. Without an operand, read them "
	    "from standard input.");
}
