/* klassplan remap */
#include "cli/progress.h"
#include "cli/remap_ids.h"
#include "cli/start_options.h"
#include "input/host.h"
#include "remap/judge.h"
#include "report/remap_report.h"
#include "report/remap_rows.h"
#include "report/remap_text.h"

enum { OPTION_FROM = 0x300, OPTION_TO, OPTION_DELTA, OPTION_THREADS };
enum { MOST_THREADS = 1024 };

static const struct argp_option options[] = {
	{ .doc = "The remapping:", .group = 1 },
	{ "from", OPTION_FROM, "ENCODING", 0,
	  "The old encoding, BASE:SHIFT[:BITS], if it is not an archive's" },
	{ "to", OPTION_TO, "ENCODING", 0, "The new encoding, if it is not a start's" },
	{ "delta", OPTION_DELTA, "N", 0,
	  "How far the Klasses have moved, in bytes; it may be negative" },
	{ "threads", OPTION_THREADS, "N", 0,
	  "The most threads for a heap (default: the usable processors)" },
	{ 0 },
};

enum { TEXT, TSV };

static const struct format formats[] = {
	[TEXT] = { "text", render_remap_text }, [TSV] = { "tsv" }, FORMAT_JSON, FORMAT_ENV, { 0 },
};

struct arguments {
	struct remap_request request;
	struct strings ids; /* Borrowed from argv. */
	unsigned threads;
	struct output output;
};

static int64_t parse_delta(struct argp_state *state, const char *text)
{
	bool has_sign = *text == '-' || *text == '+';
	int64_t distance = (int64_t)command_size(state, "--delta", text + has_sign, 0, INT64_MAX);

	return *text == '-' ? -distance : distance;
}

/* A stream of unknown length gets the format that needs no memory, unless another was chosen. */
static void expect_standard_input(struct output *output)
{
	if (!output->format && !output->get)
		output->format = &formats[TSV];
}

static void take_operands(struct argp_state *state, struct arguments *arguments)
{
	arguments->ids =
		(struct strings){ state->argv + state->next, (size_t)(state->argc - state->next) };
	for (size_t i = 0; i < arguments->ids.count; i++) {
		if (!strcmp(arguments->ids.items[i], "-"))
			expect_standard_input(&arguments->output);
		else
			command_number(state, "ID", arguments->ids.items[i], 0, UINT64_MAX);
	}
}

static void check_request(struct argp_state *state, const struct remap_request *request)
{
	struct request start = request->start;
	bool has_start = start_is_described(&start) || start.pid.set || start.core;

	if (request->from.bits && start.archive)
		argp_error(state, "--from conflicts with --archive, which has its own encoding");
	if (!request->from.bits && !start.archive && (request->to.bits || !has_start))
		argp_error(state, "give --from ENCODING and IDs, or --archive FILE");
	if (!request->to.bits && !start.archive && !has_start)
		argp_error(state, "give --to ENCODING, or describe a start");
	/* These two also say where the base of a dynamic archive is. */
	start.jdk = start.default_archive = NULL;
	if (request->to.bits && (start_is_described(&start) || start.pid.set || start.core))
		argp_error(state,
			   "--to conflicts with a described start, which has its own encoding");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct remap_request *request = &arguments->request;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->start;
		state->child_inputs[1] = &arguments->output;
		return 0;
	case OPTION_FROM:
		command_require(state, "--from", encoding_parse(arg, &request->from));
		return 0;
	case OPTION_TO:
		command_require(state, "--to", encoding_parse(arg, &request->to));
		return 0;
	case OPTION_DELTA:
		request->has_delta = true;
		request->delta = parse_delta(state, arg);
		return 0;
	case OPTION_THREADS:
		arguments->threads =
			(unsigned)command_number(state, "--threads", arg, 1, MOST_THREADS);
		return 0;
	case ARGP_KEY_ARGS:
		take_operands(state, arguments);
		return 0;
	case ARGP_KEY_NO_ARGS:
		if (request->from.bits)
			expect_standard_input(&arguments->output);
		return 0;
	case ARGP_KEY_END:
		check_request(state, request);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "--from ENCODING --to ENCODING [ID...]\n"
		    "--archive FILE --to ENCODING [ID...]\n"
		    "--archive FILE [--split on] [--at ADDRESS] [ID...]",
	.doc = "Say what narrow Klass IDs become under another encoding: those given, those on "
	       "standard input, or all that an archive stores. No file is written.\v" STATUS_HELP,
	.children = (const struct argp_child[]){ { &start_argp },
						 { &output_argp, 0, "Output:", 20 },
						 { 0 } },
};

static unsigned usable_processors(void)
{
	struct machine machine = { .cores = 1 };

	host_describe(&machine);
	return (unsigned)clamp_u64(machine.cores, 1, MOST_THREADS);
}

static struct error *remap_archive(struct remap_input *input, struct arguments *arguments,
				   struct progress_bar *bar)
{
	AUTO_ARCHIVE_REMAP struct archive_remap remap = { 0 };

	if (input->has_remapping) {
		TRY(archive_remap_init(&remap, input));
		TRY(archive_remap_run(&remap, arguments->threads ?: usable_processors(),
				      &bar->progress));
		progress_bar_clear(bar);
		judge_archive_remap(&remap, &input->findings, &input->assumptions);
		if (output_is(&arguments->output, "tsv"))
			rows_of_objects(stdout, &remap);
	}
	struct value *report = report_remapping(input);

	value_put_list(report, "results");
	report_put_archive_remap(report, &remap);
	remap_emit(input, report, &arguments->output);
	return NULL;
}

static struct error *run(struct arguments *arguments)
{
	CLEANUP(remap_input_deinit) struct remap_input input = { 0 };
	CLEANUP(progress_bar_clear) struct progress_bar bar;

	progress_bar_init(&bar, arguments->request.start.archive ?: "the start's archive");
	TRY(remap_input_init(&input, &arguments->request, &bar.progress));
	if (!arguments->ids.count && !arguments->request.from.bits)
		return remap_archive(&input, arguments, &bar);
	progress_bar_clear(&bar);
	remap_ids(&input, &arguments->ids, &arguments->output);
	return NULL;
}

int command_remap(int argc, char **argv)
{
	struct arguments arguments = { .output = { "remap", formats } };

	argp_parse(&argp, start_take_args(argc, argv, &arguments.request.start), argv, 0, NULL,
		   &arguments);
	struct error *error = run(&arguments);

	if (error)
		output_fail(&arguments.output, arguments.request.start.archive, error);
	return output_finish(&arguments.output);
}
