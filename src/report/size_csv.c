/* `size` for spreadsheets: one table, in which each column of figures adds up. */
#include <inttypes.h>

#include "report/format/markup.h"
#include "report/format/text.h"
#include "report/size_report.h"

static void print_heading(FILE *out, const struct value *report)
{
	fputs(text_fill(report,
			"{by*,},size,classes{baseline?,baseline_size,baseline_classes,change}"
			"{loaded?,loaded_classes,loaded_archived}"),
	      out);
	if (value_has(report, "coverage")) {
		fputs(",jar_path,jar_classes,jar_archived", out);
		for (enum absence absence = 0; absence < ABSENCE_COUNT; absence++)
			fprintf(out, ",%s", absence_texts[absence].id);
	}
	fputc('\n', out);
}

static uint64_t count_missing(const struct value *jar, enum absence absence)
{
	value_for_each (group, value_find(jar, "missing")) {
		if (value_is(group, "reason", absence_texts[absence].id))
			return value_number(group, "classes");
	}
	return 0;
}

/* The counts stay empty without a `jar`, and for one that could not be read. */
static void print_coverage(FILE *out, const struct value *jar)
{
	bool known = jar && value_has(jar, "classes");

	fputs(jar ? template_fill(csv_quote, jar, ",{path},{classes|},{archived|}") : ",,,", out);
	for (enum absence absence = 0; absence < ABSENCE_COUNT; absence++) {
		fputc(',', out);
		if (known)
			fprintf(out, "%" PRIu64, count_missing(jar, absence));
	}
}

/* A line without a `row` is there for its `jar` alone. */
static void print_line(FILE *out, const struct value *report, const char *name,
		       const char *inner_name, const struct value *row, const struct value *jar)
{
	print_escaped(out, csv_quote, name);
	if (value_has(report, "by.1")) {
		fputc(',', out);
		print_escaped(out, csv_quote, inner_name);
	}
	fputs(row ? text_fill(row, ",{size:d},{classes}") : ",0,0", out);
	if (value_has(report, "baseline"))
		fputs(row ? text_fill(row, ",{baseline_size:d},{baseline_classes},{change:d}")
			  : ",0,0,0",
		      out);
	if (value_has(report, "loaded"))
		fputs(row ? text_fill(row, ",{loaded.classes|},{loaded.archived|}") : ",0,0", out);
	if (value_has(report, "coverage"))
		print_coverage(out, jar);
	fputc('\n', out);
}

/* By jar alone, a jar's coverage goes on the line of its row. Findings go to standard error. */
void render_size_csv(FILE *out, const struct value *report)
{
	AUTO_MAP struct map jars = { 0 }, printed = { 0 }; /* By path. */
	bool nested = value_has(report, "by.1");

	print_heading(out, report);
	for (struct value *jar = value_find(report, "coverage")->first; jar; jar = jar->next)
		map_add(&jars, value_text(jar, "path"), jar);
	value_for_each (outer, value_find(report, "rows")) {
		const char *name = value_text(outer, "name");
		const char *path = value_text(outer, "path") ?: "";
		struct value *jar = map_find(&printed, path) ? NULL : map_find(&jars, path);

		value_for_each (row, value_find(outer, "rows"))
			print_line(out, report, name, value_text(row, "name"), row, NULL);
		if (!nested)
			print_line(out, report, name, "", outer, jar);
		if (!nested && jar)
			map_add(&printed, path, jar);
	}
	value_for_each (jar, value_find(report, "coverage")) {
		const char *name = value_text(jar, "name");

		if (map_find(&printed, value_text(jar, "path")) != jar)
			print_line(out, report, value_is(report, "by.0", "jar") ? name : "",
				   value_is(report, "by.1", "jar") ? name : "", NULL, jar);
	}
	text_findings_aside(report);
}
