/* Checks as Markdown, for a job's summary or a comment on a merge request. */
#include "base/alloc.h"
#include "report/check_report.h"
#include "report/format/check_ci.h"
#include "report/format/markup.h"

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
	AUTO_FREE char *subject = ci_subject(report);

	markdown_line(out, "### klassplan check: ", subject);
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
	if (!ci_was_unreadable(report))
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
