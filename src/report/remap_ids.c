/* Remaps IDs by the million, from operands and standard input. */
#include <inttypes.h>

#include "base/alloc.h"
#include "io/file.h"
#include "io/lines.h"
#include "io/pasted.h"
#include "remap/kernels.h"
#include "report/format/unicode.h"
#include "report/remap_report.h"

/* printf() would take ten times as long as all else that is done for an ID. */
static inline char *put_number(char *at, uint64_t value, unsigned radix)
{
	char digits[20], *first = digits + sizeof(digits);

	do
		*--first = "0123456789abcdef"[value % radix];
	while (value /= radix);
	return mempcpy(at, first, (size_t)(digits + sizeof(digits) - first));
}

static void print_any_row(FILE *out, const struct remap_input *input,
			  const struct number_line *number)
{
	struct remapped result = remap_id(&input->remapping, number->value);
	const struct klass *klass;
	const char *where = remap_input_locate(input, number->value, &klass);
	AUTO_FREE char *name = klass ? klass_name(klass) : NULL;
	AUTO_FREE char *shown = unicode_printable(name ?: "");

	fprintf(out, "%.*s\t%s\t%s\t%s\t%s\t%s\n", (int)number->length, number->text,
		result.fault ? "" : label_format("%" PRIu32, result.id).text,
		result.address.set ? label_format("0x%" PRIx64, result.address.value).text : "",
		where ?: "", shown, id_fault_name(result.fault) ?: "");
}

/* `new_ids` has 0 for each ID that does not survive. */
static void rows_of_ids(FILE *out, const struct remap_input *input,
			const struct number_line *numbers, const uint32_t *new_ids, size_t count)
{
	enum { LONGEST_INPUT = 16, LONGEST_ROW = 64 };
	const struct remapping remapping = input->remapping;
	bool has_classes = input->file->path;
	char rows[64 * 1024], *at = rows;

	for (size_t i = 0; i < count; i++) {
		bool plain = new_ids[i] && !has_classes && numbers[i].length <= LONGEST_INPUT;

		if (!plain || at > rows + sizeof(rows) - LONGEST_ROW) {
			fwrite(rows, 1, (size_t)(at - rows), out);
			at = rows;
		}
		if (!plain) {
			print_any_row(out, input, &numbers[i]);
			continue;
		}
		at = mempcpy(at, numbers[i].text, numbers[i].length);
		*at++ = '\t';
		at = put_number(at, new_ids[i], 10);
		at = stpcpy(at, "\t0x");
		at = put_number(at, remap_address(&remapping, numbers[i].value), 16);
		at = stpcpy(at, "\t\t\t\n");
	}
	fwrite(rows, 1, (size_t)(at - rows), out);
}

/* A batch, its IDs and its rows stay in the first two caches. */
enum { BATCH = 1024 };

struct sink {
	struct remap_input *input;
	struct id_series series;
	FILE *rows;
	struct value *results; /* Used without `rows`. */
	struct complaints complaints;
	bool warned_of_digits;
};

static void complain_of_id(const struct sink *sink, const struct number_line *number)
{
	AUTO_FREE char *text = id_fault_text(&sink->input->remapping, number->value);
	struct error *error = error_input("ID %.*s %s", (int)number->length, number->text, text);

	error->kind = ERROR_FINDING;
	if (number->line)
		error = error_at(error, "%s: line %" PRIu64, file_display_name("-"), number->line);
	sink->complaints.take(error, sink->complaints.context);
}

static void put_result(const struct sink *sink, const struct number_line *number)
{
	struct remap_input *input = sink->input;
	struct value *record = value_put_record(sink->results, NULL);
	struct remapped result = remap_id(&input->remapping, number->value);
	const struct klass *klass;
	const char *where = remap_input_locate(input, number->value, &klass);
	AUTO_FREE char *spelled = xstrndup(number->text, number->length);
	AUTO_FREE char *name = klass ? klass_name(klass) : NULL;

	value_put_text(record, "input", spelled);
	value_put_known(record, "id", VALUE_COUNT, !result.fault, result.id);
	value_put_optional(record, "address", VALUE_ADDRESS, result.address);
	value_put_name(record, "where", where);
	value_put_text(record, "class", name);
	value_put_name(record, "fault", id_fault_name(result.fault));
	judge_id(&input->remapping, number->value, spelled, &input->findings);
}

static void warn_of_digits(struct sink *sink, const struct number_line *number)
{
	findings_add(
		&sink->input->findings, FINDING_AMBIGUOUS_NUMBER,
		"%.*s is read as decimal, like all without 0x, but `klassplan decode` reads it "
		"as hex; write %" PRIu64 ", or for hex 0x%" PRIu64,
		(int)number->length, number->text, number->value, number->value);
	sink->warned_of_digits = true;
}

/* `count` is at most BATCH. */
static void take_numbers(struct sink *sink, const struct number_line *numbers, size_t count)
{
	uint32_t ids[BATCH];

	for (size_t i = 0; i < count && !sink->warned_of_digits; i++) {
		if (*numbers[i].text == '0' && numbers[i].text[1] != 'x' &&
		    pasted_is_ambiguous(numbers[i].text, numbers[i].length))
			warn_of_digits(sink, &numbers[i]);
	}
	if (!sink->rows || !count) {
		for (size_t i = 0; i < count; i++)
			put_result(sink, &numbers[i]);
		return;
	}
	/* An ID that is too wide for a kernel is given to it as 0, which fails too. */
	for (size_t i = 0; i < count; i++)
		ids[i] = numbers[i].value <= UINT32_MAX ? (uint32_t)numbers[i].value : 0;
	size_t failures = kernel_fastest()->run(&sink->series, ids, ids, count);

	rows_of_ids(sink->rows, sink->input, numbers, ids, count);
	for (size_t i = 0; failures && i < count; i++) {
		if (!ids[i])
			complain_of_id(sink, &numbers[i]);
	}
}

static struct error *take_word(struct sink *sink, const char *text, uint64_t line)
{
	enum { LONGEST_NUMBER = 64 };
	struct number_line number = { line, .text = text, .length = strlen(text) };

	if (line && number.length > LONGEST_NUMBER)
		return error_input("it is too long for a number");
	TRY(number_parse(text, &number.value));
	take_numbers(sink, &number, 1);
	return NULL;
}

/* Takes over `error`, which may be NULL. It becomes a finding beside the other lines' results. */
static void take_error(const struct sink *sink, struct error *error)
{
	if (error && !sink->rows)
		findings_add(&sink->input->findings, FINDING_UNREADABLE_INPUT, "%s",
			     error->message);
	if (error)
		sink->complaints.take(error, sink->complaints.context);
}

static struct error *take_standard_input(struct sink *sink)
{
	CLEANUP(lines_close) struct lines lines;
	struct number_line numbers[BATCH];

	TRY(lines_open(&lines, "-"));
	/* Whoever feeds the IDs one by one gets each row before the next ID is awaited. */
	lines.flush = sink->rows;
	while (!sink->rows || !ferror(sink->rows)) {
		for (size_t count; (count = lines_take_numbers(&lines, numbers, BATCH));)
			take_numbers(sink, numbers, count);
		TRY(lines_next(&lines));
		if (!lines.text)
			break;
		if (*lines.text == '#')
			continue;
		struct error *cause = take_word(sink, lines.text, lines.number);

		lines.begun |= !cause;
		take_error(sink, cause ? lines_reject(&lines, cause) : NULL);
	}
	return lines_reject_lone_title(&lines);
}

struct value *report_remap_ids(struct remap_input *input, const struct strings *operands,
			       FILE *rows, struct complaints complaints)
{
	struct value *report = report_remapping(input);
	struct sink sink = { input, id_series_of(&input->remapping), rows,
			     value_put_list(report, "results"), complaints };

	for (size_t i = 0; input->has_remapping && i < (operands->count ?: 1); i++) {
		const char *operand = operands->count ? operands->items[i] : "-";

		take_error(&sink, strcmp(operand, "-") ? take_word(&sink, operand, 0)
						       : take_standard_input(&sink));
	}
	report_finish(report, &input->findings, &input->assumptions);
	return report;
}
