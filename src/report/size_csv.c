/* `size` for spreadsheets: one table, in which each column of figures adds up. */
#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/markup.h"
#include "report/format/text.h"
#include "report/size_report.h"

/* A column is there if the report has its `part`. */
static const struct {
	const char *title, *path, *part;
} figures[] = {
	{ "size", "size", "rows" },
	{ "classes", "classes", "rows" },
	{ "baseline_size", "baseline_size", "baseline" },
	{ "baseline_classes", "baseline_classes", "baseline" },
	{ "change", "change", "baseline" },
	{ "loaded_classes", "loaded.classes", "loaded" },
	{ "loaded_archived", "loaded.archived", "loaded" },
};

static void print_heading(FILE *out, const struct value *report)
{
	fputs(text_fill(report, "{by*,}"), out);
	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
		if (value_has(report, figures[i].part))
			fprintf(out, ",%s", figures[i].title);
	}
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
static void print_line(FILE *out, const struct value *report, const char *const names[2],
		       const struct value *row, const struct value *jar)
{
	print_escaped(out, csv_quote, names[0]);
	if (value_has(report, "by.1")) {
		fputc(',', out);
		print_escaped(out, csv_quote, names[1]);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
		if (!value_has(report, figures[i].part))
			continue;
		fputc(',', out);
		if (!row || value_has(row, figures[i].path))
			fprintf(out, "%" PRId64,
				row ? (int64_t)value_number(row, figures[i].path) : 0);
	}
	if (value_has(report, "coverage"))
		print_coverage(out, jar);
	fputc('\n', out);
}

struct unprinted {
	const struct value *jar; /* NULL once it is printed. */
};

/* By jar alone, a jar's coverage goes on the line of its row. Findings go to standard error. */
void render_size_csv(FILE *out, const struct value *report)
{
	AUTO_FREE struct unprinted *jars = xcalloc(value_number(report, "coverage"), sizeof(*jars));
	AUTO_MAP struct map by_path = { 0 };
	size_t count = 0;

	print_heading(out, report);
	value_for_each (jar, value_find(report, "coverage")) {
		jars[count].jar = jar;
		map_add(&by_path, value_text(jar, "path"), &jars[count++]);
	}
	value_for_each (outer, value_find(report, "rows")) {
		const char *name = value_text(outer, "name");
		struct unprinted *own = map_find(&by_path, value_text(outer, "path") ?: "");

		value_for_each (row, value_find(outer, "rows"))
			print_line(out, report, (const char *[]){ name, value_text(row, "name") },
				   row, NULL);
		if (value_has(report, "by.1"))
			continue;
		print_line(out, report, (const char *[]){ name, "" }, outer, own ? own->jar : NULL);
		if (own)
			own->jar = NULL;
	}
	for (size_t i = 0; i < count; i++) {
		const char *name = jars[i].jar ? value_text(jars[i].jar, "name") : NULL;
		const char *names[] = { value_is(report, "by.0", "jar") ? name : "",
					value_is(report, "by.1", "jar") ? name : "" };

		if (name)
			print_line(out, report, names, NULL, jars[i].jar);
	}
	text_findings_aside(report);
}
