/* The text form of a check: the verdict, what is wrong, and then every check in a line. */
#include <string.h>

#include "base/alloc.h"
#include "report/check_report.h"
#include "report/format/text.h"
#include "report/plan_report.h"

static void print_check(FILE *out, const struct value *check)
{
	const char *status = check_status_word(check);
	bool has_finding = value_number(check, "warned") || value_is(check, "result", "fail");
	AUTO_FREE char *lead = xformat("  %-13s%-20s", status, value_text(check, "id"));

	if (has_finding)
		text_paragraph(out, lead, "see [%s] above", value_text(check, "findings.0"));
	else
		text_paragraph(out, lead, "%s", value_text(check, "detail") ?: "");
}

void render_check_text(FILE *out, const struct value *report)
{
	text_paragraph(out, "", "%s", value_text(report, "verdict"));
	if (value_has(report, "limits.heap_advice"))
		text_paragraph(out, "", "%s", value_text(report, "limits.heap_advice"));
	text_findings(out, report);
	fputs("\nChecks\n", out);
	value_for_each (check, value_find(report, "checks"))
		print_check(out, check);
	if (value_number(report, "split_mode.applied") || value_number(report, "split_mode.needed"))
		text_start_layout(out, report);
	text_assumptions(out, report);
}
