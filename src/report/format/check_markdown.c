/* Checks as Markdown, for a job's summary or a comment on a merge request. */
#include "report/format/check_ci.h"
#include "report/format/markup.h"

static void print_report(FILE *out, const struct value *report, const struct value *checks)
{
	fputs("### klassplan check: ", out);
	print_escaped(out, markdown_escape, ci_subject(report));
	markdown_show(out, report,
		      "\n\n{verdict|There is no verdict, since it cannot be read.}\n"
		      "{limits.heap_advice}\n");
	markdown_list(out, "\n| Severity | Finding | Message | Fix |\n|---|---|---|---|\n",
		      value_find(report, "findings"),
		      "| {doubt?unknown|{severity}} | {id} | {message} | {fix|} |\n");
	markdown_list(out, "\n| Check | Result | Detail |\n|---|---|---|\n", checks,
		      "| {id} | {result} | {detail|} |\n");
	markdown_list(out, "\n", value_find(report, "assumptions"), "- Assumed: {}\n");
	if (report->next)
		fputc('\n', out);
}

void render_check_markdown(FILE *out, const struct value *reports)
{
	value_for_each (report, reports)
		print_report(out, report, value_select(report, "checks", ci_was_not_checked));
}

void render_check_markdown_verbose(FILE *out, const struct value *reports)
{
	value_for_each (report, reports)
		print_report(out, report, value_find(report, "checks"));
}
