/* The text form of the report on a planned start. */
#include <inttypes.h>

#include "report/format/text.h"
#include "report/start_report.h"

static void print_split(FILE *out, const struct value *split)
{
	if (!value_has(split, "needed"))
		return;
	if (value_has(split, "id_offset"))
		text_show(out, split,
			  "Split mode:  \t{needed?|not }needed, and shown here; "
			  "stored IDs grow by {id_offset} ({status})\n");
	else if (value_number(split, "needed"))
		text_show(out, split,
			  "Split mode:  \tneeded{fits?, and would fit}"
			  "{fits=false?, but would not fit} ({status})\n");
	else
		text_show(out, split, "Split mode:  \tnot needed{applied? ({status})}\n");
}

void text_start_layout(FILE *out, const struct value *report)
{
	if (value_real(report, "start_probability") == 0 && !value_number(report, "attempts"))
		return;
	fputc('\n', out);
	if (value_has(report, "heap.line"))
		text_jvm_line(out, value_text(report, "heap.line"));
	else
		text_paragraph(out, "",
			       "Heap address: chosen by the OS, size: %" PRIu64
			       " MB, Compressed Oops mode: %s",
			       value_number(report, "heap.size") / MIB(1),
			       value_text(report, "heap.mode") ?: "off");
	value_for_each (line, value_find(report, "vminfo"))
		text_jvm_line(out, line->text);
	fputc('\n', out);
	text_decoding(out, report);
	print_split(out, value_find(report, "split_mode"));
	text_show(out, value_find(report, "address_budget"),
		  "Budget:      \t{needed_limit} to start, {total_with_growth} with an application"
		  "{measured?| (unmeasured)}{?; about {class_capacity.classes} classes fit}\n");
}

#define INDENT "                      "

static void print_attempt(FILE *out, const struct value *attempt)
{
	text_show(out, attempt,
		  "  {name:-11}{probability:7}  \t"
		  "{method=fixed?exactly {from}}"
		  "{method=os?the OS chooses a multiple of {alignment}}"
		  "{method=list?up to {tries} addresses of a list, in [{from}, {to})}"
		  "{method=probe?random multiples of {alignment} in [{from}, {to})}\n");
	text_show(out, attempt, INDENT "\twhy: {why}\n" INDENT "\tbut: {blocked_by}\n");
	if (value_real(attempt, "probability") < value_real(attempt, "reach_probability"))
		text_addresses(out, INDENT, "its list", value_find(attempt, "tried"));
	if (value_real(attempt, "abort_probability") > 0)
		text_show(out, attempt,
			  INDENT
			  "\tbut: {abort_probability} of all starts crash on a base from here\n");
}

/* Each attempt that the JVM can come to, with its window, odds, purpose and obstruction. */
static void text_attempts(FILE *out, const struct value *report)
{
	AUTO_STRINGS struct strings with_cds = { 0 }, without_cds = { 0 };
	const struct value *last = NULL;

	value_for_each (attempt, value_find(report, "attempts")) {
		bool cds = value_number(attempt, "cds");

		if (value_real(attempt, "reach_probability") == 0) {
			strings_add(cds ? &with_cds : &without_cds, "%s",
				    value_text(attempt, "name"));
			continue;
		}
		if (!last && value_number(attempt, "given_up"))
			text_show(
				out, attempt,
				"\nAttempts to reserve {size} for the archive, which the JVM then "
				"turns down\n");
		else if (!last || value_number(last, "cds") != cds)
			text_show(
				out, attempt,
				"\nAttempts to reserve {size} {cds?with|without} the archive, and "
				"the share of starts that end with each\n");
		print_attempt(out, attempt);
		last = attempt;
	}
	const char *with = strings_joined(&with_cds, ", ");
	const char *without = strings_joined(&without_cds, ", ");

	if (*without && value_number(last, "cds") && *with)
		text_paragraph(out, "  ", "Never reached: %s; %zu more without the archive.", with,
			       without_cds.count);
	else if (*without && value_number(last, "cds"))
		text_paragraph(out, "  ", "Never reached, without the archive: %s.", without);
	else if (*with || *without)
		text_paragraph(out, "  ", "Never reached: %s.", *with ? with : without);
}

static void render(FILE *out, const struct value *report, bool with_budget)
{
	text_show(out, report, "\t{verdict}\n");
	text_findings(out, report);
	text_start_layout(out, report);
	text_attempts(out, report);
	if (with_budget)
		text_budget(out, report);
	text_assumptions(out, report);
}

void render_plan_text(FILE *out, const struct value *report)
{
	render(out, report, value_has(report, "address_budget.limit"));
}

void render_plan_text_with_budget(FILE *out, const struct value *report)
{
	render(out, report, true);
}
