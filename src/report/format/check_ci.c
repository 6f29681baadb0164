/* Checks in the forms that CI systems take. Each has its own way to keep text from being markup. */
#include <string.h>

#include "base/alloc.h"
#include "report/check_report.h"
#include "report/format/markup.h"
#include "report/format/unicode.h"

static const char *input_name(const struct value *report)
{
	return value_text(report, "input") ?: "planned archive";
}

/* An input that could not be read has a finding, and nothing else. */
static bool was_unreadable(const struct value *report)
{
	return !value_has(report, "checks");
}

static size_t count_results(const struct value *report, enum check_result result)
{
	size_t count = 0;

	value_for_each (check, value_find(report, "checks"))
		count += value_is(check, "result", check_result_name(result));
	return count;
}

/* GitHub's workflow commands. */

static void github_text(FILE *out, const char *text, bool is_property)
{
	AUTO_FREE char *printable = unicode_printable(text);

	for (const char *c = printable; *c; c++) {
		if (*c == '%' || (is_property && (*c == ':' || *c == ',')))
			fprintf(out, "%%%02X", (unsigned)*c);
		else
			fputc(*c, out);
	}
}

/* Leaves the line open. Every line is a command, since one that is not could hold another. */
static void github_command(FILE *out, const struct value *report, const char *level,
			   const char *title, const char *message)
{
	fprintf(out, "::%s ", level);
	if (value_has(report, "input")) {
		fputs("file=", out);
		github_text(out, input_name(report), true);
		fputc(',', out);
	}
	fprintf(out, "title=klassplan %s::", title);
	github_text(out, message, false);
}

static void github_summary(FILE *out, const struct value *report)
{
	github_command(out, report, "notice", "check", value_text(report, "verdict"));
	if (value_has(report, "limits.heap_advice")) {
		fputs("%0A", out);
		github_text(out, value_text(report, "limits.heap_advice"), false);
	}
	value_for_each (check, value_find(report, "checks")) {
		if (!value_is(check, "result", check_result_name(CHECK_NOT_CHECKED)))
			continue;
		fprintf(out, "%%0Anot-checked %s: ", value_text(check, "id"));
		github_text(out, value_text(check, "detail"), false);
	}
	fputc('\n', out);
}

void render_check_github(FILE *out, const struct value *reports)
{
	value_for_each (report, reports) {
		value_for_each (finding, value_find(report, "findings")) {
			const char *level = value_text(finding, "severity");

			github_command(out, report, strcmp(level, "note") ? level : "notice",
				       value_text(finding, "id"), value_text(finding, "message"));
			if (value_has(finding, "fix")) {
				fputs("%0AFix: ", out);
				github_text(out, value_text(finding, "fix"), false);
			}
			fputc('\n', out);
		}
		if (!was_unreadable(report))
			github_summary(out, report);
	}
}

/* JUnit's XML. */

static void xml_attribute(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	xml_print_text(out, value);
	fputc('"', out);
}

/* `element` is "failure", "error", "skipped" or "system-out". */
static void junit_case(FILE *out, const struct value *report, const char *name, const char *element,
		       const char *type, const char *message, const char *fix)
{
	fputs("    <testcase", out);
	xml_attribute(out, "classname", input_name(report));
	xml_attribute(out, "name", name);
	fprintf(out, ">\n      <%s", element);
	if (type)
		xml_attribute(out, "type", type);
	if (strcmp(element, "system-out") != 0)
		xml_attribute(out, "message", message);
	fputc('>', out);
	xml_print_text(out, message);
	if (fix) {
		fputs("\nFix: ", out);
		xml_print_text(out, fix);
	}
	fprintf(out, "</%s>\n    </testcase>\n", element);
}

struct tally {
	size_t tests, failures, errors, skipped;
};

static void tally_add(struct tally *tally, const struct value *report)
{
	tally->errors += was_unreadable(report);
	tally->tests += was_unreadable(report) + value_number(report, "checks");
	tally->failures += count_results(report, CHECK_FAIL);
	tally->skipped += count_results(report, CHECK_NOT_CHECKED);
}

static void junit_open(FILE *out, const char *tag, const char *name, const struct tally *tally)
{
	fputs(tag, out);
	xml_attribute(out, "name", name);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		tally->tests, tally->failures, tally->errors, tally->skipped);
}

/* Notes fail nothing, so no test case carries them. */
static void junit_remarks(FILE *out, const struct value *report)
{
	fputs("    <system-out>", out);
	xml_print_text(out, value_text(report, "verdict"));
	fputc('\n', out);
	xml_print_text(out, value_text(report, "limits.heap_advice"));
	value_for_each (finding, value_find(report, "findings")) {
		if (!value_is(finding, "severity", "note"))
			continue;
		fputs("\nNote: ", out);
		xml_print_text(out, value_text(finding, "message"));
	}
	value_for_each (assumption, value_find(report, "assumptions")) {
		fputs("\nAssumed: ", out);
		xml_print_text(out, assumption->text);
	}
	fputs("</system-out>\n", out);
}

static void junit_suite(FILE *out, const struct value *report)
{
	struct tally tally = { 0 };

	tally_add(&tally, report);
	junit_open(out, "  <testsuite", input_name(report), &tally);
	value_for_each (check, value_find(report, "checks")) {
		bool failed = value_is(check, "result", check_result_name(CHECK_FAIL));
		bool passed = value_is(check, "result", check_result_name(CHECK_PASS));

		junit_case(out, report, value_text(check, "id"),
			   failed   ? "failure"
			   : passed ? "system-out"
				    : "skipped",
			   failed ? value_text(check, "findings.0") : NULL,
			   value_text(check, "detail"), value_text(check, "fix"));
	}
	if (was_unreadable(report))
		junit_case(out, report, "readable", "error", value_text(report, "findings.0.id"),
			   value_text(report, "findings.0.message"), NULL);
	else
		junit_remarks(out, report);
	fputs("  </testsuite>\n", out);
}

void render_check_junit(FILE *out, const struct value *reports)
{
	struct tally tally = { 0 };

	value_for_each (report, reports)
		tally_add(&tally, report);
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	junit_open(out, "<testsuites", "klassplan check", &tally);
	value_for_each (report, reports)
		junit_suite(out, report);
	fputs("</testsuites>\n", out);
}

/* Markdown, for a job's summary or a comment on a merge request. */

static void markdown_row(FILE *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fputs("| ", out);
		markdown_cell(out, cells[i]);
		fputc(' ', out);
	}
	fputs("|\n", out);
}

static void markdown_line(FILE *out, const char *lead, const char *text)
{
	if (!text)
		return;
	fputs(lead, out);
	markdown_cell(out, text);
	fputc('\n', out);
}

static void markdown_report(FILE *out, const struct value *report)
{
	markdown_line(out, "### klassplan check: ", input_name(report));
	markdown_line(out, "\n", value_text(report, "verdict") ?: "FAIL: it cannot be read.");
	markdown_line(out, "", value_text(report, "limits.heap_advice"));
	if (value_number(report, "findings"))
		fputs("\n| Severity | Finding | Message | Fix |\n|---|---|---|---|\n", out);
	value_for_each (finding, value_find(report, "findings")) {
		const char *cells[] = { value_text(finding, "severity"), value_text(finding, "id"),
					value_text(finding, "message"),
					value_text(finding, "fix") };

		markdown_row(out, cells, ARRAY_LENGTH(cells));
	}
	if (!was_unreadable(report))
		fputs("\n| Check | Result | Detail |\n|---|---|---|\n", out);
	value_for_each (check, value_find(report, "checks")) {
		const char *cells[] = { value_text(check, "id"), value_text(check, "result"),
					value_text(check, "detail") };

		markdown_row(out, cells, ARRAY_LENGTH(cells));
	}
	if (value_number(report, "assumptions"))
		fputc('\n', out);
	value_for_each (assumption, value_find(report, "assumptions"))
		markdown_line(out, "- Assumed: ", assumption->text);
}

void render_check_markdown(FILE *out, const struct value *reports)
{
	value_for_each (report, reports) {
		markdown_report(out, report);
		if (report->next)
			fputc('\n', out);
	}
}
