#include "cli/remap_ids.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "remap/judge.h"
#include "remap/kernels.h"
#include "report/format/text.h"
#include "report/remap_report.h"
#include "report/remap_rows.h"

/* A batch, its IDs and its rows stay in the first two caches. */
enum { BATCH = 1024 };

struct sink {
	struct remap_input *input;
	struct output *output;
	struct value *results; /* NULL if rows are streamed. */
	struct id_series series;
};

static void complain_of_id(const struct sink *sink, const struct number_line *number)
{
	AUTO_FREE char *text = id_fault_text(&sink->input->remapping, number->value);
	AUTO_ERROR struct error *error =
		error_input("ID %.*s %s", (int)number->length, number->text, text);

	if (number->line)
		error = error_at(error, "%s: line %" PRIu64, file_display_name("-"), number->line);
	command_complain(error);
	output_raise(sink->output, STATUS_FINDING);
}

static void stream(const struct sink *sink, const struct number_line *numbers, size_t count)
{
	uint32_t ids[BATCH];

	/* What is too wide for a lane fails as surely in the shape of the null ID. */
	for (size_t i = 0; i < count; i++)
		ids[i] = numbers[i].value <= UINT32_MAX ? (uint32_t)numbers[i].value : 0;
	size_t failures = kernel_fastest()->run(&sink->series, ids, ids, count);

	rows_of_ids(stdout, sink->input, numbers, ids, count);
	for (size_t i = 0; failures && i < count; i++) {
		if (!ids[i])
			complain_of_id(sink, &numbers[i]);
	}
}

/* There are at most BATCH numbers, and none has an error. */
static void take_numbers(const struct sink *sink, const struct number_line *numbers, size_t count)
{
	if (!sink->results) {
		stream(sink, numbers, count);
		return;
	}
	for (const struct number_line *number = numbers; number < numbers + count; number++) {
		AUTO_FREE char *input = xstrndup(number->text, number->length);

		report_put_id(sink->results, sink->input, number->value, input);
		judge_id(&sink->input->remapping, number->value, input, &sink->input->findings);
	}
}

/* Takes over `error`. The other lines still get their report, so it becomes a finding there. */
static void take_error(const struct sink *sink, struct error *error)
{
	if (sink->results)
		findings_add(&sink->input->findings, FINDING_UNREADABLE_INPUT, "%s",
			     error->message);
	output_raise(sink->output, command_complain(error));
	error_destroy(error);
}

static void take_batch(const struct sink *sink, const struct number_line *numbers, size_t count)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		if (!numbers[i].error)
			continue;
		take_numbers(sink, &numbers[first], i - first);
		take_error(sink, numbers[i].error);
		first = i + 1;
	}
	take_numbers(sink, numbers + first, count - first);
}

static void take_standard_input(const struct sink *sink)
{
	struct number_lines lines;
	struct number_line numbers[BATCH];

	number_lines_init(&lines, file_display_name("-"), STDIN_FILENO);
	/* Whoever feeds the IDs one by one gets each row before the next ID is awaited. */
	while (!lines.exhausted && !fflush(stdout) && !ferror(stdout)) {
		struct error *error = number_lines_refill(&lines);

		if (error) {
			take_error(sink, error);
			break;
		}
		for (size_t count; (count = number_lines_take(&lines, numbers, BATCH));)
			take_batch(sink, numbers, count);
	}
	/* With nothing under it, it was no title. */
	if (lines.title && !lines.begun)
		take_error(sink, lines.title);
	else
		error_destroy(lines.title);
}

static void take_operand(const struct sink *sink, const char *operand)
{
	struct number_line number = { .text = operand, .length = strlen(operand) };

	if (!strcmp(operand, "-")) {
		take_standard_input(sink);
		return;
	}
	number.error = number_parse(operand, &number.value);
	take_batch(sink, &number, 1);
}

void remap_ids(struct remap_input *input, const struct strings *operands, struct output *output)
{
	struct value *report = report_remapping(input);
	struct sink sink = { input, output, value_put_list(report, "results") };

	if (input->has_remapping) {
		sink.series = id_series_of(&input->remapping);
		if (output_is(output, "tsv"))
			sink.results = NULL;
		if (!operands->count)
			take_standard_input(&sink);
		for (size_t i = 0; i < operands->count; i++)
			take_operand(&sink, operands->items[i]);
	}
	remap_emit(input, report, output);
}

void remap_emit(const struct remap_input *input, struct value *report, struct output *output)
{
	report_finish(report, &input->findings, &input->assumptions);
	if (output_is(output, "tsv")) {
		fflush(stdout);
		text_findings(stderr, report);
	}
	output_emit(output, report);
}
