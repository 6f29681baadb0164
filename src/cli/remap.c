/* klassplan remap */
#include <string.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "observe/host.h"
#include "report/format/text.h"
#include "report/remap_report.h"

enum { MOST_THREADS = 1024 };
enum { TEXT, TSV };

static const struct format formats[] = {
	[TEXT] = { "text", render_remap_text }, [TSV] = { "tsv" }, FORMAT_JSON, FORMAT_ENV, { 0 },
};

static struct error *parse_encoding(const char *text, void *encoding)
{
	return encoding_parse(text, encoding);
}

static struct error *parse_delta(const char *text, void *context)
{
	struct remap_request *request = context;
	struct optional distance;

	TRY(option_apply(&(struct cli_option){ .size = &distance, .most = INT64_MAX },
			 text + (*text == '-' || *text == '+')));
	request->has_delta = true;
	request->delta = *text == '-' ? -(int64_t)distance.value : (int64_t)distance.value;
	return NULL;
}

/* A stream of unknown length gets the format that needs no memory, unless another was chosen. */
static struct error *check_ids(struct command *command, const struct remap_request *request)
{
	const struct strings *ids = &command->operands;
	bool streams = !ids->count && request->from.bits;
	uint64_t unused;

	for (size_t i = 0; i < ids->count; i++) {
		if (!strcmp(ids->items[i], "-"))
			streams = true;
		else
			TRY(error_at(number_parse(ids->items[i], &unused), "ID"));
	}
	if (streams && !command->output.format_named)
		command->output.format = &formats[TSV];
	return NULL;
}

static struct error *check_request(const struct remap_request *request, struct request start)
{
	bool has_start = start.image || start.pods.count || start_is_described(&start) ||
			 start.pid.set || start.core;

	if (request->from.bits && start.archive)
		return error_usage("--from conflicts with --archive, which has its own encoding");
	if (!request->from.bits && !start.archive && (request->to.bits || !has_start))
		return error_usage("give --from ENCODING and IDs, or --archive FILE");
	if (!request->to.bits && !start.archive && !has_start)
		return error_usage("give --to ENCODING, or describe a start");
	/* These two also say where the base of a dynamic archive is. */
	start.jdk = start.default_archive = NULL;
	if (request->to.bits && (start_is_described(&start) || start.pid.set || start.core))
		return error_usage(
			"--to conflicts with a described start, which has its own encoding");
	return NULL;
}

static unsigned usable_processors(void)
{
	struct machine machine = { .cores = 1 };

	host_describe(&(struct host_query){ .container_support = true }, &machine);
	return (unsigned)clamp_u64(machine.cores, 1, MOST_THREADS);
}

static void complain(struct error *error, void *output)
{
	output_complain(output, error);
}

static struct error *run(struct command *command, const struct remap_request *request,
			 unsigned threads)
{
	CLEANUP(remap_input_deinit) struct remap_input input = { 0 };
	AUTO_ARCHIVE_REMAP struct archive_remap remap = { 0 };
	CLEANUP(progress_bar_clear) struct progress_bar bar;
	struct output *output = &command->output;
	bool whole_archive = !command->operands.count && !request->from.bits;
	FILE *rows = output_is(output, "tsv") ? stdout : NULL;

	if (!whole_archive && (!command->operands.count || strings_count(&command->operands, "-")))
		TRY(inputs_rewind_stdin(&command->inputs));
	progress_bar_init(&bar, command->request.archive ?: "the start's archive");
	TRY(remap_input_init(&input, request, &bar.progress));
	if (whole_archive && input.has_remapping)
		TRY(archive_remap_run(&remap, &input, threads ?: usable_processors(),
				      &bar.progress));
	progress_bar_clear(&bar);
	struct value *report = whole_archive
				       ? report_remap_archive(&input, &remap, rows)
				       : report_remap_ids(&input, &command->operands, rows,
							  (struct complaints){ complain, output });

	if (rows)
		text_findings_aside(report);
	output_emit(output, report);
	return NULL;
}

void command_remap(struct command *command)
{
	struct remap_request request = { 0 };
	struct optional threads = { 0 };
	const struct cli_option options[] = {
		{ .help = "The remapping:" },
		{ "from", "ENCODING",
		  "The old encoding, BASE:SHIFT[:BITS], if it is not an archive's",
		  .parse = parse_encoding, &request.from },
		{ "to", "ENCODING", "The new encoding, if it is not a start's",
		  .parse = parse_encoding, &request.to },
		{ "delta", "N", "How far the Klasses have moved, in bytes; it may be negative",
		  .parse = parse_delta, &request },
		{ "threads", "N", "The most threads for a heap (default: the usable processors)",
		  .number = &threads, .least = 1, MOST_THREADS },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_start_options(command);
	command_parse(command, formats,
		      "--from ENCODING --to ENCODING [ID...]\n"
		      "--archive FILE --to ENCODING [ID...]\n"
		      "--archive FILE [--split on] [--at ADDRESS] [ID...]",
		      "Say what narrow Klass IDs become under another encoding: those given, those "
		      "on standard input, or all that an archive stores. No file is written.");
	command_require(command,
			check_ids(command, &request) ?: check_request(&request, command->request));
	while ((request.start = command_next(command)))
		output_fail(&command->output, command->request.archive,
			    run(command, &request, (unsigned)threads.value));
}
