#include "report/format/text.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "report/common.h"
#include "report/format/template.h"
#include "report/format/unicode.h"

struct guard {
	FILE *out;
	enum { LINE_START, AFTER_COLON, WITHIN_LINE } place; /* A first colon is held back. */
};

static ssize_t guard_write(void *cookie, const char *bytes, size_t size)
{
	struct guard *guard = cookie;

	for (const char *c = bytes; c < bytes + size; c++) {
		if (guard->place == AFTER_COLON) {
			fputs(*c == ':' ? "\\:" : ":", guard->out);
			guard->place = WITHIN_LINE;
		}
		if (*c == '\n')
			guard->place = LINE_START;
		else if (guard->place == LINE_START && *c != ' ')
			guard->place = *c == ':' ? AFTER_COLON : WITHIN_LINE;
		if (guard->place != AFTER_COLON)
			putc_unlocked(*c, guard->out);
	}
	return (ssize_t)size;
}

static int guard_close(void *cookie)
{
	free(cookie);
	return 0;
}

FILE *text_open(FILE *out)
{
	struct guard *guard = xcalloc(1, sizeof(*guard));
	FILE *text = allocated(fopencookie(
		guard, "w", (cookie_io_functions_t){ .write = guard_write, .close = guard_close }));

	guard->out = out;
	setlinebuf(text);
	return text;
}

void text_close(FILE **text)
{
	if (*text)
		fclose(*text);
}

static void print_wrapped(FILE *out, size_t column, const char *bytes)
{
	AUTO_FREE char *text = unicode_printable(bytes);
	const char *rest = text;
	char *command = strstr(text, ": docker run ");

	/* A command to paste gets a line of its own, however long. */
	if (command)
		command[1] = '\0';
	while (column + strlen(rest) > TEXT_COLUMNS && column < TEXT_COLUMNS) {
		/* A word that is too long for any line stays whole, so that it can be pasted. */
		const char *blank =
			memrchr(rest, ' ', TEXT_COLUMNS - column + 1) ?: strchr(rest, ' ');

		if (!blank)
			break;
		fprintf(out, "%.*s\n%*s", (int)(blank - rest), rest, (int)column, "");
		rest = blank + 1;
	}
	fprintf(out, "%s\n", rest);
	if (command)
		fprintf(out, "%*s%s\n", (int)column, "", command + strlen(": "));
}

void text_paragraph(FILE *out, const char *lead, const char *format, ...)
{
	AUTO_FREE char *shown = unicode_printable(lead);
	AUTO_FREE char *text = FORMATTED(format);

	fputs(shown, out);
	print_wrapped(out, strlen(shown), text);
}

const char *text_fill(const struct value *record, const char *template)
{
	return template_fill(unicode_printable, record, template);
}

static void print_lines(FILE *out, const char *lines)
{
	for (const char *end; *lines; lines = *end ? end + 1 : end) {
		end = strchrnul(lines, '\n');
		AUTO_FREE char *line = xstrndup(lines, (size_t)(end - lines));
		char *text = line, *lead = strsep(&text, "\t");

		if (text)
			text_paragraph(out, lead, "%s", text);
		else
			fprintf(out, "%s\n", line);
	}
}

void text_show(FILE *out, const struct value *record, const char *template)
{
	print_lines(out, text_fill(record, template));
}

void text_list(FILE *out, const char *heading, const struct value *list, const char *template)
{
	const char *lines = template_fill_each(unicode_printable, list, template);

	fputs(*lines ? heading : "", out);
	print_lines(out, lines);
}

void text_addresses(FILE *out, const char *lead, const char *title, const struct value *list)
{
	AUTO_STRINGS struct strings words = { 0 };

	value_for_each (address, list) {
		if (is_aligned(address->number, GIB(1)))
			strings_add(&words, "%" PRIu64 "G", address->number / GIB(1));
		else
			strings_add(&words, "0x%" PRIx64, address->number);
	}
	if (words.count)
		text_paragraph(out, lead, "%s: %s", title, strings_joined(&words, " "));
}

void text_jvm_line(FILE *out, const char *line)
{
	AUTO_FREE char *text = unicode_printable(line);
	const char *comma = strlen(text) > TEXT_COLUMNS ? memrchr(text, ',', TEXT_COLUMNS) : NULL;

	if (!comma) {
		text_paragraph(out, "", "%s", text);
		return;
	}
	fprintf(out, "%.*s,\n", (int)(comma - text), text);
	text_paragraph(out, "    ", "%s", comma + 1 + strspn(comma + 1, " "));
}

void text_decoding(FILE *out, const struct value *report)
{
	text_show(out, report,
		  "Decoding:    \t{decode.instructions*; |no instruction} (mode {decode.mode})\n");
}

void text_packed_word(FILE *out, const struct value *report)
{
	text_show(out, report,
		  "\nPacked word: \t{decode.packed_word|none} ({decode.packed_word_status})\n");
}

static void print_findings(FILE *out, const char *indent, const struct value *findings)
{
	value_for_each (finding, findings) {
		struct label lead = label_format("%s%s: ", indent, finding_grade(finding));
		struct label fix = label_format("%*s", (int)strlen(lead.text), "fix: ");

		text_paragraph(out, lead.text, "%s", text_fill(finding, "{message} [{id}]"));
		if (value_has(finding, "fix"))
			text_paragraph(out, fix.text, "%s", value_text(finding, "fix"));
	}
}

void text_finding_list(FILE *out, const struct value *findings)
{
	text_show(out, findings, "{?\nFindings\n}");
	print_findings(out, "  ", findings);
}

void text_findings(FILE *out, const struct value *report)
{
	text_finding_list(out, value_find(report, "findings"));
}

void text_findings_aside(const struct value *report)
{
	AUTO_TEXT FILE *out = text_open(stderr);

	fflush(stdout);
	print_findings(out, "", value_find(report, "findings"));
}

void text_assumptions(FILE *out, const struct value *report)
{
	text_list(out, "\nAssumptions\n", value_find(report, "assumptions"), "  - \t{}\n");
}

void render_vminfo(FILE *out, const struct value *report)
{
	text_list(out, "", value_find(report, "vminfo"), "{}\n");
	text_findings_aside(report);
}
