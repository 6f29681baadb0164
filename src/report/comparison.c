#include "report/comparison.h"

#include "base/alloc.h"
#include "report/format/markup.h"
#include "report/format/text.h"
#include "report/start_report.h"

enum { LEAST_LABEL_COLUMNS = 12 };

static const struct column {
	const char *heading, *csv_heading, *key;
	const char *template; /* For people; NULL for the mnemonics of the instructions. */
} columns[] = {
	{ "starts", "start_probability", "start_probability", "{}" },
	{ "attempt", "attempt", "layout.attempt", "{}" },
	{ "base", "base", "layout.base", "{}" },
	{ "shift", "shift", "layout.shift", "{}" },
	{ "decode", "decode", "decode.instructions" },
	{ "classes", "class_space", "layout.class_space.size", "{}" },
	{ "split", "split_needed", "split_mode.needed", "{?needed|no}" },
};

enum { COLUMNS = ARRAY_LENGTH(columns) };

static const char legend[] =
	"A random base is one example. Classes is the size of the class space. Split mode "
	"(JDK-8377137) is a proposal that no JDK ships.";

/* Operands repeat the base and the shift, which have columns of their own. */
static const char *mnemonics(const struct value *report)
{
	AUTO_STRINGS struct strings names = { 0 };

	if (!value_has(report, "decode.mode"))
		return "";
	value_for_each (instruction, value_find(report, "decode.instructions"))
		strings_add(&names, "%.*s", (int)strcspn(instruction->text, " "),
			    instruction->text);
	return names.count ? arena_adopt(report->arena, strings_join(&names, " ")) : "none";
}

/* For programs: numbers in full. */
static const char *exact_cell(const struct value *report, const struct column *column)
{
	return column->template ? value_scalar(report, column->key) : mnemonics(report);
}

/* For people. */
static const char *cell(const struct value *report, const struct column *column)
{
	const char *exact = exact_cell(report, column);

	if (!*exact)
		return "-";
	return column->template ? text_fill(value_find(report, column->key), column->template)
				: exact;
}

static bool is_planned(const struct value *report)
{
	return value_has(report, "start_probability");
}

/* Adds `differs`: the keys of the columns in which `report` is unlike `first`. */
static void mark_differences(struct value *report, const struct value *first)
{
	struct value *differs = value_put_list(report, "differs");

	for (size_t i = 0; is_planned(report) && is_planned(first) && i < COLUMNS; i++) {
		if (strcmp(exact_cell(report, &columns[i]), exact_cell(first, &columns[i])) != 0)
			value_put_name(differs, NULL, columns[i].key);
	}
}

void comparison_deinit(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->count; i++)
		value_destroy(comparison->rows[i]);
	free(comparison->rows);
}

static struct value *report_failed_row(const struct request *request, const struct error *error)
{
	AUTO_FINDINGS struct findings findings = { 0 };
	struct value *report = report_create("compare", request->archive ?: request->jdk);

	findings_add(&findings,
		     error->kind == ERROR_INPUT ? FINDING_UNREADABLE_INPUT : FINDING_NO_SUCH_TARGET,
		     "%s", error->message);
	value_put_null(report, "verdict");
	report_put_no_start(report, &(struct target){ 0 });
	report_finish(report, &findings, NULL);
	return report;
}

void comparison_add(struct comparison *comparison, const struct plan *plan,
		    const struct error *error, const struct strings *label)
{
	const struct scenario *scenario = plan->scenario;
	AUTO_FREE char *words = strings_join(label, " ");
	struct value *row =
		error ? report_failed_row(scenario->request, error) : report_plan("compare", plan);
	struct label target = error ? label_format("-") : target_label(scenario_target(scenario));

	value_put_text(row, "row", label->count ? words : target.text);
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	*APPEND(comparison->rows, comparison->count) = row;
	comparison->first = comparison->first ?: error ? NULL : row;
	mark_differences(row, comparison->first);
	report_put_deployment(row, scenario->deployment->inputs);
}

/* The gravest finding, unless it is only a note. */
static const char *remark(const struct value *report)
{
	if (!value_is(report, "findings.0.severity", "note"))
		return value_text(report, "findings.0.message");
	return value_has(report, "split_mode.id_offset") ? "This row has the proposed split layout."
							 : NULL;
}

static bool all_assume(const struct value *reports, const char *text)
{
	value_for_each (report, reports) {
		if (is_planned(report) && !value_lists(report, "assumptions", text))
			return false;
	}
	return true;
}

/* The assumptions that all rows share. Of the rest, only the unmeasured targets are named. */
static struct value *gather_assumptions(const struct value *reports)
{
	struct value *lines = value_create(VALUE_LIST);
	AUTO_STRINGS struct strings unmeasured = { 0 };
	const struct value *first = reports->first;
	bool more = false;

	while (first && !is_planned(first))
		first = first->next;
	value_for_each (assumption, value_find(first, "assumptions")) {
		if (all_assume(reports, assumption->text))
			value_put_text(lines, NULL, assumption->text);
	}
	value_for_each (report, reports) {
		const struct value *target = value_find(report, "target");

		more |= value_number(report, "assumptions") > lines->number;
		if (value_is(target, "evidence", "source"))
			strings_add(&unmeasured, "%s",
				    text_fill(target, "{release} on {os}-{cpu}"));
	}
	strings_sort_unique(&unmeasured);
	if (more && unmeasured.count)
		value_put_format(lines, NULL, "The rules are not measured for JDK %s.",
				 strings_joined(&unmeasured, ", "));
	if (more)
		value_put_text(lines, NULL,
			       "Single rows have further assumptions (--format json).");
	return lines;
}

static void print_text_findings(FILE *out, const struct value *reports)
{
	bool any = false;

	value_for_each (report, reports) {
		if (!is_planned(report) || !remark(report))
			continue;
		fputs(any ? "" : "Findings\n", out);
		text_show(out, report, "  \t{row}: {findings.0.severity|note}:\n");
		text_paragraph(out, "    ", "%s", remark(report));
		any = true;
	}
	fputs(any ? "\n" : "", out);
}

/* `widths[0]` is that of the widest label that fits into the room that the other columns leave. */
static void measure(const struct value *reports, int widths[1 + COLUMNS])
{
	size_t used = strlen("*");

	for (size_t i = 0; i < COLUMNS; i++) {
		size_t width = strlen(columns[i].heading);

		value_for_each (report, reports)
			width = max_u64(width, strlen(cell(report, &columns[i])));
		widths[1 + i] = (int)width;
		used += strlen("* ") + width;
	}
	size_t room = max_u64(subtract_saturated(TEXT_COLUMNS, used), LEAST_LABEL_COLUMNS);

	value_for_each (report, reports) {
		size_t width = strlen(value_scalar(report, "row"));

		widths[0] = (int)max_u64((uint64_t)widths[0], width <= room ? width : 0);
	}
}

void render_comparison_text(FILE *out, const struct value *reports)
{
	AUTO_VALUE struct value *assumptions = gather_assumptions(reports);
	int widths[1 + COLUMNS] = { strlen("  ") };

	measure(reports, widths);
	print_text_findings(out, reports);
	fprintf(out, "%*s", widths[0], "");
	for (size_t i = 0; i < COLUMNS; i++)
		fprintf(out, "  %*s", widths[1 + i], columns[i].heading);
	fputc('\n', out);
	value_for_each (report, reports) {
		const char *label = value_scalar(report, "row");
		bool marked = false, fits = strlen(label) <= (size_t)widths[0];
		AUTO_FREE char *lead = xformat("%-*s  ", widths[0], fits ? label : "");

		/* A longer label has a line to itself. */
		if (!fits)
			fprintf(out, "%s\n", label);
		if (!is_planned(report)) {
			text_paragraph(out, lead, "%s", remark(report));
			continue;
		}
		fprintf(out, "%.*s", widths[0], lead);
		for (size_t i = 0; i < COLUMNS; i++) {
			fprintf(out, "%c %*s", marked ? '*' : ' ', widths[1 + i],
				cell(report, &columns[i]));
			marked = value_lists(report, "differs", columns[i].key);
		}
		fputs(marked ? "*\n" : "\n", out);
	}
	fputc('\n', out);
	text_paragraph(out, "", "* differs from the first row. %s", legend);
	text_list(out, "\nAssumptions\n", assumptions, "  - \t{}\n");
}

/* A policy file may give an attempt any name. Only a cell that needs quotes gets them. */
static void print_csv_cell(FILE *out, const char *text)
{
	fputc(',', out);
	if (text_matches(text, "*,*|*\"*|[ =+@-]*"))
		print_escaped(out, csv_quote, text);
	else
		fputs(text, out);
}

void render_comparison_csv(FILE *out, const struct value *reports)
{
	fputs("row,release,cpu,os,variant", out);
	for (size_t i = 0; i < COLUMNS; i++)
		fprintf(out, ",%s", columns[i].csv_heading);
	fputs(",differs,finding\n", out);
	value_for_each (report, reports) {
		AUTO_STRINGS struct strings differs = { 0 };

		print_escaped(out, csv_quote, value_text(report, "row"));
		fputs(text_fill(report,
				",{target.release|},{target.cpu|},{target.os|},{target.variant|}"),
		      out);
		for (size_t i = 0; i < COLUMNS; i++) {
			print_csv_cell(out, exact_cell(report, &columns[i]));
			if (value_lists(report, "differs", columns[i].key))
				strings_add(&differs, "%s", columns[i].csv_heading);
		}
		fprintf(out, ",%s,", strings_joined(&differs, " "));
		print_escaped(out, csv_quote, remark(report));
		fputc('\n', out);
	}
}

void render_comparison_markdown(FILE *out, const struct value *reports)
{
	AUTO_VALUE struct value *assumptions = gather_assumptions(reports);

	fputs("| row |", out);
	for (size_t i = 0; i < COLUMNS; i++)
		fprintf(out, " %s |", columns[i].heading);
	fputs(" finding |\n|---|", out);
	for (size_t i = 0; i < COLUMNS; i++)
		fputs("--:|", out);
	fputs("---|\n", out);
	value_for_each (report, reports) {
		markdown_show(out, report, "| {row|} | ");
		for (size_t i = 0; i < COLUMNS; i++) {
			AUTO_FREE char *text = markdown_escape(cell(report, &columns[i]));
			bool differs = value_lists(report, "differs", columns[i].key);

			fprintf(out, differs ? "**%s** | " : "%s | ", text);
		}
		print_escaped(out, markdown_escape, remark(report));
		fputs(" |\n", out);
	}
	fprintf(out, "\n**Bold** differs from the first row. %s\n", legend);
	markdown_list(out, "\n", assumptions, "- Assumed: {}\n");
}
