#include "report/format/text.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "report/format/unicode.h"

static void print_wrapped(FILE *out, size_t column, const char *bytes)
{
	AUTO_FREE char *text = unicode_printable(bytes);
	const char *rest = text;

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
}

void text_paragraph(FILE *out, const char *lead, const char *format, ...)
{
	AUTO_FREE char *shown = unicode_printable(lead);
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvformat(format, args);
	va_end(args);
	fputs(shown, out);
	print_wrapped(out, strlen(shown), text);
}

struct label text_size(const struct value *record, const char *path)
{
	return value_has(record, path) ? size_label(value_number(record, path)) : label_format("-");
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

void text_vminfo(FILE *out, const struct value *report)
{
	value_for_each (line, value_find(report, "vminfo"))
		text_jvm_line(out, line->text);
}

void text_decoding(FILE *out, const struct value *report)
{
	if (!value_has(report, "decode.mode"))
		return;
	AUTO_FREE char *code = value_join(report, "decode.instructions", "; ");

	text_paragraph(out, "Decoding:    ", "%s (mode %s)", *code ? code : "no instruction",
		       value_text(report, "decode.mode"));
	if (value_has(report, "decode.packed_word"))
		text_paragraph(out, "Packed word: ", "0x%" PRIx64 " (%s)",
			       value_number(report, "decode.packed_word"),
			       value_text(report, "decode.packed_word_status"));
}

static void print_findings(FILE *out, const char *indent, const struct value *report)
{
	value_for_each (finding, value_find(report, "findings")) {
		AUTO_FREE char *lead = xformat("%s%s: ", indent, value_text(finding, "severity"));
		AUTO_FREE char *fix = xformat("%*s", (int)strlen(lead), "fix: ");

		text_paragraph(out, lead, "%s [%s]", value_text(finding, "message"),
			       value_text(finding, "id"));
		if (value_has(finding, "fix"))
			text_paragraph(out, fix, "%s", value_text(finding, "fix"));
	}
}

void text_findings(FILE *out, const struct value *report)
{
	if (value_number(report, "findings"))
		fputs("\nFindings\n", out);
	print_findings(out, "  ", report);
}

void text_assumptions(FILE *out, const struct value *report)
{
	if (value_number(report, "assumptions"))
		fputs("\nAssumptions\n", out);
	value_for_each (assumption, value_find(report, "assumptions"))
		text_paragraph(out, "  - ", "%s", assumption->text);
}

void render_vminfo(FILE *out, const struct value *report)
{
	value_for_each (line, value_find(report, "vminfo")) {
		AUTO_FREE char *text = value_scalar(line);

		fprintf(out, "%s\n", text);
	}
	print_findings(stderr, "", report);
}
