/* klassplan decode and klassplan encode, which differ only in what they take a value for. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/encoding_options.h"
#include "cli/output.h"
#include "input/lines.h"
#include "input/pasted.h"
#include "report/lookup.h"

enum { OPTION_AS = 0x300 };

/* Each result names its fault, so only the first of them are also put into words. */
enum { WORDED_FAULTS = 10 };

static const struct format formats[] = { { "text" }, FORMAT_JSON, FORMAT_ENV, { "tsv" }, { 0 } };

struct arguments {
	struct klass_resolver_request request;
	struct output output;
	enum reading reading;
	bool takes_classes;
	struct strings operands; /* Borrowed. */
};

struct run {
	struct arguments *arguments;
	struct klass_resolver resolver;
	const struct lookup_writer *writer; /* NULL: the results are held for one whole report. */
	struct value *results;
	uint64_t count;
	struct findings findings;
	uint64_t *faults; /* For each finding, how many values have one of its kind. */
	size_t fault_count;
};

static void run_deinit(struct run *run)
{
	free(run->faults);
	findings_deinit(&run->findings);
	klass_resolver_deinit(&run->resolver);
}

static void note_fault(struct run *run, const struct finding *fault)
{
	while (run->fault_count <= fault->id)
		*APPEND(run->faults, run->fault_count) = 0;
	if (run->faults[fault->id]++ >= WORDED_FAULTS)
		return;
	struct finding *copy = findings_add(&run->findings, fault->id, "%s", fault->message);

	if (fault->fix)
		finding_set_fix(copy, "%s", fault->fix);
}

static void count_unworded_faults(struct run *run)
{
	for (enum finding_id id = 0; id < run->fault_count; id++) {
		if (run->faults[id] > WORDED_FAULTS)
			findings_add(&run->findings, id, "likewise for %" PRIu64 " more",
				     run->faults[id] - WORDED_FAULTS);
	}
}

static void emit(struct run *run, const struct klass_lookup *lookup)
{
	struct value *result = lookup_result(lookup);

	if (lookup->findings.count)
		note_fault(run, lookup->findings.items);
	if (run->writer) {
		run->writer->result(stdout, result, !run->count);
		value_destroy(result);
	} else {
		value_put(run->results, NULL, result);
	}
	run->count++;
}

static struct error *look_up(struct run *run, const char *input, uint64_t value,
			     enum reading reading)
{
	CLEANUP(klass_lookup_deinit) struct klass_lookup lookup;

	TRY(klass_lookup_init(&lookup, &run->resolver, input, value, reading));
	emit(run, &lookup);
	return NULL;
}

static struct error *look_up_class(struct run *run, const char *input, const char *name)
{
	AUTO_FREE uint64_t *addresses = NULL;
	size_t count;

	TRY(klass_resolver_find(&run->resolver, name, &addresses, &count));
	for (size_t i = 0; i < count; i++)
		TRY(look_up(run, input, addresses[i], READ_CLASS));
	if (!count) {
		CLEANUP(klass_lookup_deinit) struct klass_lookup lookup;

		klass_lookup_init_missing(&lookup, &run->resolver, input);
		emit(run, &lookup);
	}
	return NULL;
}

/* One operand or line: its numbers, or else a class. */
struct values {
	struct pasted pasted;
	char *class_name;
};

static void values_deinit(struct values *values)
{
	pasted_deinit(&values->pasted);
	free(values->class_name);
}

/* The error is a usage error. */
static struct error *values_init(struct values *values, const struct arguments *arguments,
				 const char *text)
{
	*values = (struct values){ 0 };
	pasted_scan(text, &values->pasted);
	if (!values->pasted.count && arguments->takes_classes)
		values->class_name = pasted_class_name(text);
	if (values->pasted.count || values->class_name)
		return NULL;
	return error_usage("'%.60s' is not a number of at most 64 bits%s", text,
			   arguments->takes_classes ? ", nor the name of a class" : "");
}

static struct error *take_values(struct run *run, const char *text, const struct values *values)
{
	for (size_t i = 0; i < values->pasted.count; i++)
		TRY(look_up(run, values->pasted.numbers[i].text, values->pasted.numbers[i].value,
			    run->arguments->reading));
	return values->class_name ? look_up_class(run, text, values->class_name) : NULL;
}

static struct error *take_operand(struct run *run, const char *text)
{
	CLEANUP(values_deinit) struct values values;

	TRY(values_init(&values, run->arguments, text));
	return take_values(run, text, &values);
}

/* A line that is not understood costs the status, and not the lines after it. */
static void reject_line(struct run *run, const struct error *error)
{
	note_fault(run, &(struct finding){ FINDING_UNREADABLE_INPUT, .message = error->message });
	output_raise(&run->arguments->output, STATUS_BAD_INPUT);
	if (run->faults[FINDING_UNREADABLE_INPUT] <= WORDED_FAULTS &&
	    !output_is(&run->arguments->output, "tsv"))
		command_complain(error);
}

/* Words above the first value are passed over, unless no value follows. */
struct title {
	struct error *error; /* Of its first line. */
	bool ended;
};

static void title_deinit(struct title *title)
{
	error_destroy(title->error);
}

static struct error *take_line(struct run *run, const struct lines *lines, struct title *title)
{
	CLEANUP(values_deinit) struct values values;
	AUTO_ERROR struct error *cause = values_init(&values, run->arguments, lines->text);

	title->ended |= !cause;
	if (!cause)
		return take_values(run, lines->text, &values);
	if (pasted_is_noise(lines->text))
		return NULL;
	if (!title->ended && line_is_title(lines->text, lines->number)) {
		title->error = title->error ?: lines_fail(lines, "%s", cause->message);
		return NULL;
	}
	AUTO_ERROR struct error *error = lines_fail(lines, "%s", cause->message);

	title->ended = true;
	reject_line(run, error);
	return NULL;
}

static struct error *take_standard_input(struct run *run)
{
	CLEANUP(title_deinit) struct title title = { 0 };
	CLEANUP(lines_close) struct lines lines;

	TRY(lines_open(&lines, "-"));
	while (!ferror(stdout)) {
		TRY(lines_next(&lines));
		if (!lines.text)
			break;
		TRY(take_line(run, &lines, &title));
	}
	if (title.error && !title.ended)
		reject_line(run, title.error);
	return NULL;
}

static struct error *take_all(struct run *run)
{
	const struct strings *operands = &run->arguments->operands;

	for (size_t i = 0; i < operands->count; i++)
		TRY(strcmp(operands->items[i], "-") ? take_operand(run, operands->items[i])
						    : take_standard_input(run));
	return operands->count ? NULL : take_standard_input(run);
}

static void report(struct run *run, const char *input)
{
	struct output *output = &run->arguments->output;
	struct value *head = lookup_head(output->command, input, &run->resolver);

	if (run->writer)
		run->writer->head(stdout, head);
	else
		run->results = value_put_list(head, "results");
	klass_resolver_findings(&run->resolver, &run->findings);
	AUTO_ERROR struct error *error = run->resolver.has_encoding ? take_all(run) : NULL;

	count_unworded_faults(run);
	if (error && output_is(output, "json"))
		findings_add(&run->findings, FINDING_UNREADABLE_INPUT, "%s", error->message);
	if (run->writer) {
		AUTO_VALUE struct value *tail = value_create(VALUE_RECORD);

		report_finish(tail, &run->findings, &run->resolver.assumptions);
		run->writer->tail(stdout, tail);
		output_raise(output, report_has_error(tail) ? STATUS_FINDING : STATUS_OK);
		value_destroy(head);
	} else {
		report_finish(head, &run->findings, &run->resolver.assumptions);
		output_emit(output, head);
	}
	if (error)
		output_raise(output, command_complain(error));
}

static enum reading parse_reading(struct argp_state *state, const char *text)
{
	for (enum reading reading = READ_BY_SIZE; reading <= READ_ADDRESS; reading++) {
		if (!strcmp(text, reading_name(reading)))
			return reading;
	}
	command_require(state, "--as",
			error_usage("'%s' is none of auto, id, mark and address", text));
	return READ_BY_SIZE;
}

/* So that a mistyped operand gives no half report. */
static struct error *check_operand(const struct arguments *arguments, const char *text)
{
	CLEANUP(values_deinit) struct values values;

	return values_init(&values, arguments, text);
}

static void check_operands(struct argp_state *state, const struct arguments *arguments)
{
	const char *log = arguments->request.log;
	bool streams = !arguments->operands.count;

	for (size_t i = 0; i < arguments->operands.count; i++) {
		const char *operand = arguments->operands.items[i];

		if (!strcmp(operand, "-"))
			streams = true;
		else
			command_require(state, "operand", check_operand(arguments, operand));
	}
	if (!arguments->operands.count && isatty(STDIN_FILENO))
		argp_error(state, "no value is given; '-' reads them from the terminal");
	if (streams && log && !strcmp(log, "-"))
		argp_error(state, "standard input is the log, so the values must be operands");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->request;
		state->child_inputs[1] = &arguments->output;
		return 0;
	case OPTION_AS:
		arguments->reading = parse_reading(state, arg);
		return 0;
	case ARGP_KEY_ARGS:
		arguments->operands = (struct strings){ state->argv + state->next,
							(size_t)(state->argc - state->next) };
		return 0;
	case ARGP_KEY_END:
		check_operands(state, arguments);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child children[] = {
	{ &encoding_argp },
	{ &output_argp, 0, "Output:", 20 },
	{ 0 },
};

static int run_command(const struct argp *argp, struct arguments *arguments, int argc, char **argv)
{
	const struct klass_resolver_request *request = &arguments->request;
	CLEANUP(run_deinit) struct run run = { arguments };

	argp_parse(argp, start_take_args(argc, argv, &arguments->request.start), argv, 0, NULL,
		   arguments);
	for (const struct lookup_writer *writer = lookup_writers; writer->format; writer++) {
		if (output_is(&arguments->output, writer->format))
			run.writer = writer;
	}
	const char *input = request->log ?: request->start.core ?: request->start.archive;
	struct error *error = klass_resolver_init(&run.resolver, request);

	if (!error && arguments->reading == READ_MARK && run.resolver.has_encoding &&
	    run.resolver.encoding.bits != narrow_klass_bits(true))
		error = error_usage(
			"--as mark: only with compact headers is the ID in the mark word, "
			"and %s has IDs of %u bits",
			run.resolver.origin, run.resolver.encoding.bits);
	if (error)
		output_fail(&arguments->output, input, error);
	else
		report(&run, input);
	return output_finish(&arguments->output);
}

int command_decode(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "as", OPTION_AS, "KIND", 0,
		  "What to take each value for: auto, id, mark, address" },
		{ 0 },
	};
	static const struct argp argp = {
		options,
		parse_option,
		"[VALUE...] [-- JVM-FLAGS...]",
		"Say which address and class a narrow Klass ID, or a mark word with compact "
		"headers, "
		"stands for. Without a VALUE, read them from standard input.\v" STATUS_HELP,
		children,
	};

	return run_command(&argp, &(struct arguments){ .output = { "decode", formats } }, argc,
			   argv);
}

int command_encode(int argc, char **argv)
{
	static const struct argp argp = {
		NULL,
		parse_option,
		"[ADDRESS|CLASS...] [-- JVM-FLAGS...]",
		"Say which narrow Klass ID an address or a class has. Without an operand, read "
		"them "
		"from standard input.\v" STATUS_HELP,
		children,
	};
	struct arguments arguments = { .output = { "encode", formats },
				       .reading = READ_ADDRESS,
				       .takes_classes = true };

	return run_command(&argp, &arguments, argc, argv);
}
