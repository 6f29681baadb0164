#include "cli/output.h"

#include <string.h>

#include "base/alloc.h"
#include "base/censor.h"
#include "cli/terminal.h"
#include "report/common.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

char *output_format_names(const struct output *output)
{
	AUTO_STRINGS struct strings names = { 0 };

	for (const struct format *format = output->formats; format->name; format++)
		strings_add(&names, "%s", format->name);
	return strings_join(&names, ", ");
}

struct error *output_find_format(const struct output *output, const char *name,
				 const struct format **format)
{
	for (*format = output->formats; (*format)->name; ++*format) {
		if (!strcmp((*format)->name, name))
			return NULL;
	}
	AUTO_FREE char *names = output_format_names(output);

	return error_usage("'%s' is none of %s", name, names);
}

struct error *output_add_file(struct output *output, const char *text)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "="));
	const char *path = text + strlen(name);

	if (!*path || !*++path)
		return error_usage("'%s' is not FORMAT=FILE", text);
	if (!strcmp(path, "-"))
		return error_usage("standard output gets the format of --format");
	for (size_t i = 0; i < output->file_count; i++) {
		if (!strcmp(output->files[i].path, path))
			return error_usage("%s is named twice", path);
	}
	if (output->file_count == ARRAY_LENGTH(output->files))
		return error_usage("there are more than %zu files", output->file_count);
	output->files[output->file_count].path = path;
	return output_find_format(output, name, &output->files[output->file_count++].format);
}

/* An archive, a jar or an image, which a launch may name in ways that no word shows. */
static bool is_binary(const char *path)
{
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	char head[512];
	size_t size = sizeof(head);

	return succeeded(file_open(&file, path) ?: file_read_at(&file, 0, head, &size)) &&
	       memchr(head, '\0', size);
}

/* `word` may be FILE, @FILE or --option=FILE. */
static bool names_file(const char *word, const struct location *file)
{
	const char *equals = strchr(word, '=');
	AUTO_FREE struct location *named = sysroot_locate(
		&sysroot_host, *word == '-' && equals ? equals + 1 : word + (*word == '@'));

	return location_same_file(named, file);
}

struct error *output_spare_inputs(const struct output *output, const struct strings *words)
{
	for (size_t i = 0; i < output->file_count; i++) {
		AUTO_FREE struct location *file =
			sysroot_locate(&sysroot_host, output->files[i].path);

		if (!location_find(file).is_regular)
			continue;
		bool is_input = is_binary(file->path);

		for (size_t j = 0; j < words->count; j++)
			is_input |= names_file(words->items[j], file);
		if (is_input)
			return error_usage("--output: %s is an input, or no earlier report",
					   file->path);
	}
	return NULL;
}

bool output_has(const struct output *output, const char *format_name)
{
	for (size_t i = 0; i < output->file_count; i++) {
		if (!strcmp(output->files[i].format->name, format_name))
			return true;
	}
	return output_is(output, format_name);
}

bool output_is(const struct output *output, const char *format_name)
{
	return !output->get && !strcmp(output->format->name, format_name);
}

void output_raise(struct output *output, enum status status)
{
	static const enum status worst_first[] = { STATUS_USAGE, STATUS_BAD_INPUT, STATUS_FINDING,
						   STATUS_UNKNOWN, STATUS_OK };
	const enum status *worst = worst_first;

	while (*worst != status && *worst != output->status)
		worst++;
	output->status = *worst;
}

enum status status_of_report(const struct value *report)
{
	static const enum status statuses[] = {
		[VERDICT_PASS] = STATUS_OK,
		[VERDICT_UNKNOWN] = STATUS_UNKNOWN,
		[VERDICT_FAIL] = STATUS_FINDING,
	};

	return statuses[report_verdict(report)];
}

void output_complain(struct output *output, struct error *error)
{
	static const enum status statuses[] = {
		[ERROR_INPUT] = STATUS_BAD_INPUT,
		[ERROR_USAGE] = STATUS_USAGE,
		[ERROR_FINDING] = STATUS_FINDING,
	};

	if (!error)
		return;
	AUTO_FREE char *censored = censor_text(error->message);
	AUTO_FREE char *message = unicode_printable(censored);

	fflush(stdout);
	fprintf(stderr, "klassplan: %s\n", message);
	output_raise(output, statuses[error->kind]);
	error_destroy(error);
}

static void print_one_value(struct output *output, const struct value *report)
{
	const struct value *value = value_find(report, output->get);

	if (value)
		render_bare(stdout, value);
	else
		output_complain(
			output,
			error_usage("--get: the report has no '%s'; --format json shows its keys",
				    output->get));
}

/* Whether output_fail() made the report. */
static bool is_unreadable(const struct value *report)
{
	return !value_find(report, "target") &&
	       value_is(report, "findings.0.id", finding_name(FINDING_UNREADABLE_INPUT));
}

/* Only JSON and the formats that take all reports at once tell of an input that cannot be read. */
static bool suits(const struct format *format, const struct value *report)
{
	return format->all_at_once || !strcmp(format->name, "json") || !is_unreadable(report);
}

/* `value` is a report, or the list of all for a format that takes them at once. */
static void render(const struct output *output, const struct format *format, FILE *file,
		   const struct value *value, bool is_first)
{
	render_function *function =
		output->verbose && format->verbose ? format->verbose : format->render;

	if (strcmp(format->name, "text") != 0) {
		function(file, value);
		return;
	}
	AUTO_TEXT FILE *out = text_open(file);

	if (!is_first)
		fputc('\n', out);
	if (output->inputs && output->inputs->image.platform_count > 1 && !format->all_at_once)
		text_paragraph(out, "Platform ", "%s", value_text(value, "image.platform"));
	if (output->inputs && output->inputs->manifests.count > 1 && !format->all_at_once)
		text_paragraph(out, "Container ", "%s", value_text(value, "container"));
	function(out, value);
	if (output->packed_word)
		text_packed_word(out, value);
	if (output->map)
		text_picture(out, value,
			     file == stdout ? terminal_of_stdout() : (struct terminal){ 0 });
}

static bool waits_for_all(const struct output *output)
{
	return !output->get && (output->format->all_at_once || output->format->single);
}

static void print_at_once(struct output *output, const struct value *report)
{
	if (!suits(output->format, report) || (output->get && is_unreadable(report)))
		return;
	if (output->get)
		print_one_value(output, report);
	else if (output->format->render)
		render(output, output->format, stdout, report, !output->count);
	output->count++;
}

void output_emit(struct output *output, struct value *report)
{
	output_raise(output, status_of_report(report));
	if (output->inputs)
		report_put_deployment(report, output->inputs);
	if (!waits_for_all(output))
		print_at_once(output, report);
	if (waits_for_all(output) || output->file_count) {
		output->held = output->held ?: value_create(VALUE_LIST);
		value_adopt(output->held, report);
	} else {
		value_destroy(report);
	}
	/* A log may have no end. main() says what went wrong. */
	if (ferror(stdout))
		exit(STATUS_BAD_INPUT);
}

bool output_fail(struct output *output, const char *input, struct error *error)
{
	if (!error)
		return false;
	if (error->kind == ERROR_INPUT) {
		AUTO_FINDINGS struct findings findings = { 0 };
		struct value *report = report_create(output->command, input);

		findings_add(&findings, FINDING_UNREADABLE_INPUT, "%s", error->message);
		report_finish(report, &findings, NULL);
		output_emit(output, report);
	}
	output_complain(output, error);
	return true;
}

static struct error *render_held(const struct output *output, const struct format *format,
				 FILE *file)
{
	size_t count = 0, done = 0;

	value_for_each (report, output->held)
		count += suits(format, report);
	if (format->single && count > 1)
		return error_usage("--format %s holds one result, and there are %zu: use json",
				   format->name, count);
	if (format->all_at_once && count)
		render(output, format, file, output->held, true);
	value_for_each (report, output->held) {
		if (!format->all_at_once && suits(format, report))
			render(output, format, file, report, !done++);
	}
	return NULL;
}

/* Without any report the file is emptied, so that no earlier run's verdict stays in it. */
static struct error *write_file(const struct output *output, const struct output_file *target)
{
	/* /dev/stderr or /dev/fd/3 may lead to a log that others write to as well. */
	FILE *file = fopen(target->path, after_prefix(target->path, "/dev/") ? "ae" : "we");

	if (!file)
		return error_errno(target->path);
	struct error *error = render_held(output, target->format, file);
	bool failed = ferror(file);

	return (fclose(file) || failed) && !error ? error_errno(target->path) : error;
}

int output_finish(struct output *output)
{
	if (waits_for_all(output))
		output_complain(output, render_held(output, output->format, stdout));
	fflush(stdout);
	for (size_t i = 0; i < output->file_count; i++)
		output_complain(output, write_file(output, &output->files[i]));
	value_destroy(output->held);
	output->held = NULL;
	return output->status;
}
