/*
 * `size` for people. A view holds the lines to show, cut to --top and with their figures in words.
 * Text and Markdown are two sets of templates for it.
 */
#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/markup.h"
#include "report/format/text.h"
#include "report/size_report.h"

enum {
	BAR_COLUMNS = 20,
	INNER_ROWS_DIVISOR = 4, /* Within a row, a quarter as many are shown. */
};

/* How many rows --top allows at the depth 0, and within a row at the depth 1. */
static uint64_t rows_shown(const struct value *report, unsigned depth)
{
	uint64_t top = value_number(report, "top");

	return depth ? (top + INNER_ROWS_DIVISOR - 1) / INNER_ROWS_DIVISOR : top;
}

static struct label share_label(uint64_t part, uint64_t whole)
{
	return label_format("%.1f%%", whole ? 100 * (double)part / (double)whole : 0);
}

static struct label growth_label(uint64_t now, uint64_t before)
{
	if (!now || !before)
		return label_format(now ? "new" : "gone");
	return label_format("%+.1f%%", ((double)now / (double)before - 1) * 100);
}

/* "a.B, a.C and 7 more". The text lasts as long as the report. */
static const char *first_names(const struct value *list, uint64_t most)
{
	AUTO_STRINGS struct strings names = { 0 };

	for (const struct value *name = list->first; name && names.count < most; name = name->next)
		strings_add(&names, "%s", name->text);
	struct label more =
		label_if(most && most < list->number, " and %" PRIu64 " more", list->number - most);

	return arena_format(list->arena, "%s%s", strings_joined(&names, ", "), more.text);
}

/* Of a cause or of a jar's missing classes: the count, the reason and a few names. */
static void put_group(struct value *list, const struct value *report, const struct value *group)
{
	const struct value *classes = value_find(group, "classes");
	struct value *line = value_put_record(list, NULL);
	uint64_t count = value_number(group, "logged") ?: classes->number;

	value_put_count(line, "count", count);
	value_put_count(line, "unlogged", classes->number - count);
	value_put_text(line, "cause", value_text(group, "cause"));
	value_put_text(line, "names",
		       first_names(classes, value_number(report, "top") / INNER_ROWS_DIVISOR));
}

static void put_causes(struct value *view, const struct value *report)
{
	struct value *lines = value_put_list(view, "causes");

	value_for_each (cause, value_find(report, "root_causes")) {
		if (lines->number < rows_shown(report, 0))
			put_group(lines, report, cause);
	}
	value_put_nonzero(view, "more_causes", VALUE_COUNT,
			  value_number(report, "root_causes") - lines->number);
}

static void put_jars(struct value *lines, const struct value *report)
{
	value_for_each (jar, value_find(report, "coverage")) {
		struct value *line = value_put_record(lines, NULL);
		struct value *missing = value_put_list(line, "missing");
		uint64_t classes = value_number(jar, "classes");

		value_put_text(line, "name", value_text(jar, "name"));
		value_put_text(line, "archived",
			       text_fill(jar, "{?{archived} of {classes}|unknown}"));
		value_put_text(line, "share",
			       classes ? share_label(value_number(jar, "archived"), classes).text
				       : "-");
		value_for_each (group, value_find(jar, "missing"))
			put_group(missing, report, group);
	}
}

static struct value *put_line(struct value *lines, const char *name, unsigned depth)
{
	struct value *line = value_put_record(lines, NULL);

	value_put_text(line, "name", name);
	value_put_bool(line, "inner", depth);
	return line;
}

static struct label rest_label(uint64_t hidden, uint64_t shown)
{
	return label_format("[%" PRIu64 " %s]", hidden, shown ? "more" : "in all");
}

/* Of a row, or of those that are not shown. */
struct loads {
	uint64_t classes, archived;
	const struct value *row;
};

static struct loads loads_of(const struct value *row, const char *path)
{
	const struct value *counts = value_find(row, path);

	return (struct loads){ value_number(counts, "classes"), value_number(counts, "archived"),
			       row };
}

static void put_loads(struct value *line, struct loads loads)
{
	value_put_count(line, "classes", loads.classes);
	value_put_count(line, "archived", loads.archived);
	value_put_count(line, "missed", loads.classes - loads.archived);
	value_put_text(line, "rate",
		       loads.classes ? share_label(loads.archived, loads.classes).text : "-");
}

static int by_misses(const void *left, const void *right)
{
	const struct loads *a = left, *b = right;
	int order = compare_u64(b->classes - b->archived, a->classes - a->archived)
			    ?: compare_u64(b->classes, a->classes);

	return order ?: strcmp(value_text(a->row, "name"), value_text(b->row, "name"));
}

/* The rows that miss most come first, and only those show their inner rows. */
static void put_load_rows(struct value *lines, const struct value *report,
			  const struct value *parent, unsigned depth)
{
	AUTO_FREE struct loads *rows = NULL;
	struct loads rest = { 0 };
	size_t count = 0, shown = 0;

	value_for_each (row, value_find(parent, "rows")) {
		if (value_number(row, "loaded.classes"))
			*APPEND(rows, count) = loads_of(row, "loaded");
	}
	SORT(rows, count, by_misses);
	for (size_t i = 0; i < count; i++) {
		bool misses = rows[i].archived < rows[i].classes;

		if (i >= rows_shown(report, depth) || (depth && !misses)) {
			rest.classes += rows[i].classes;
			rest.archived += rows[i].archived;
			continue;
		}
		put_loads(put_line(lines, value_text(rows[i].row, "name"), depth), rows[i]);
		shown++;
		if (misses)
			put_load_rows(lines, report, rows[i].row, depth + 1);
	}
	if (shown < count)
		put_loads(put_line(lines, rest_label(count - shown, shown).text, depth), rest);
}

/* Of a row, or of those that are not shown. Without a baseline, the changes are the totals. */
struct sums {
	uint64_t size;
	int64_t change, class_change;
};

static struct sums add_row(struct sums sums, const struct value *row)
{
	uint64_t size = value_number(row, "size"), classes = value_number(row, "classes");

	sums.size += size;
	sums.change += (int64_t)(size - value_number(row, "baseline_size"));
	sums.class_change += (int64_t)(classes - value_number(row, "baseline_classes"));
	return sums;
}

static void put_sums(struct value *line, const struct value *report, struct sums sums)
{
	bool compared = value_has(report, "baseline");
	int64_t full = (int64_t)value_number(report, compared ? "rows.0.change" : "rows.0.size");
	double filled = (double)llabs(sums.change) / (double)llabs(full ?: 1) * BAR_COLUMNS + 0.5;
	char bar[BAR_COLUMNS + 1] = "", sign = sums.change > 0 ? '+' : '-';
	struct label percent = compared ? growth_label(sums.size, sums.size - (uint64_t)sums.change)
					: share_label(sums.size, value_number(report, "file_size"));

	memset(bar, compared ? sign : '#', filled < BAR_COLUMNS ? (size_t)filled : BAR_COLUMNS);
	value_put_size(line, "size", sums.size);
	value_put_known(line, "change", VALUE_CHANGE, compared, (uint64_t)sums.change);
	value_put_text(line, "percent", percent.text);
	value_put_text(line, "bar", bar);
	if (sums.class_change)
		value_put_format(line, "classes", compared ? "%+" PRId64 : "%" PRId64,
				 sums.class_change);
}

/* The first rows, and the rest as one. */
static void put_rows(struct value *lines, const struct value *report, const struct value *parent,
		     unsigned depth)
{
	uint64_t most = rows_shown(report, depth), shown = 0, hidden = 0;
	bool compared = value_has(report, "baseline");
	struct sums rest = { 0 };

	value_for_each (row, value_find(parent, "rows")) {
		const char *name = value_text(row, "name");
		/* A row whose size is the same may still have changed within. */
		bool changed = value_number(row, "change") || value_number(row, "rows.0.change");

		/* A row without bytes is there only for its loaded classes. */
		if (!value_number(row, "size") && !value_number(row, "baseline_size"))
			continue;
		if (shown == most || (compared && !changed)) {
			rest = add_row(rest, row);
			hidden++;
			continue;
		}
		struct value *line = put_line(lines, name, depth);

		put_sums(line, report, add_row((struct sums){ 0 }, row));
		value_put_text(line, "was", value_text(row, "baseline_name"));
		shown++;
		if (value_number(row, "rows") > 1 || !value_is(row, "rows.0.name", name))
			put_rows(lines, report, row, depth + 1);
	}
	if (!hidden)
		return;
	/* A class has bytes of many kinds, so there the counts of classes do not add up. */
	if (text_matches(value_text(report, depth ? "by.1" : "by.0"), "kind|region"))
		rest.class_change = 0;
	put_sums(put_line(lines, rest_label(hidden, shown).text, depth), report, rest);
}

static void put_summary(struct value *view, const struct value *report)
{
	const char *now = text_fill(report, "{file_size} with {classes} classes");
	uint64_t size = value_number(report, "file_size");
	uint64_t before = value_number(report, "baseline.file_size");
	struct label owned = share_label(value_number(report, "owned_size"),
					 value_number(report, "metadata_size"));

	if (before)
		value_put_format(view, "summary", "%s, %s (%s) from %s", now,
				 change_label((int64_t)(size - before)).text,
				 growth_label(size, before).text,
				 text_fill(report, "{baseline.file_size} with {baseline.classes}"));
	else
		value_put_format(view, "summary", "%s, which own %s of its %s of metadata", now,
				 owned.text, text_fill(report, "{metadata_size}"));
}

static void put_class_list(struct value *lists, const char *title, const struct value *names,
			   uint64_t most)
{
	if (!names->number)
		return;
	struct value *line = put_line(lists, title, 0);

	value_put_count(line, "count", names->number);
	value_put_text(line, "names", first_names(names, most));
}

/* `most_names` is for the new and the vanished classes. */
static struct value *view_of(const struct value *report, uint64_t most_names)
{
	struct value *view = value_create(VALUE_RECORD);
	struct value *loads = value_put_list(view, "loads"), *lists = value_put_list(view, "lists");

	value_put_text(view, "input", value_text(report, "input"));
	put_summary(view, report);
	put_causes(view, report);
	if (value_has(report, "loaded")) {
		put_loads(put_line(loads, "[all]", 0), loads_of(report, "loaded"));
		put_loads(put_line(loads, "[application]", 0),
			  loads_of(report, "loaded.application"));
		put_load_rows(loads, report, report, 0);
	}
	put_rows(value_put_list(view, "rows"), report, report, 0);
	put_class_list(lists, "New", value_find(report, "baseline.new_classes"), most_names);
	put_class_list(lists, "Vanished", value_find(report, "baseline.vanished_classes"),
		       most_names);
	put_jars(value_put_list(view, "jars"), report);
	return view;
}

#define KEYS "By {by* and }"
#define CAUSE                                                                                 \
	"{count} class{count=1?|es}{unlogged? (and {unlogged} that training did not load)}, " \
	"because {cause}"

static void print_forecast(FILE *out, const struct value *forecast)
{
	text_show(out, forecast,
		  "{dump_limit?\nForecast, at {bytes_per_class} a class, "
		  "of which {klass_bytes_per_class} in a Klass region\n}");
	for (enum milestone i = 0; i < MILESTONE_COUNT; i++) {
		const struct value *point = value_find(forecast, milestone_texts[i].key);

		if (value_has(point, "classes"))
			fprintf(out, "%s  %s\n",
				text_fill(point, "{classes:9} classes {mapped_size:8}"),
				milestone_texts[i].event);
	}
}

void render_size_text(FILE *out, const struct value *report)
{
	AUTO_VALUE struct value *view = view_of(report, value_number(report, "top") / 2);

	text_show(out, view, "\t{input}: {summary}\n");
	text_show(out, report, "{root_causes?\nLeft out of the archive\n}");
	text_list(out, "", value_find(view, "causes"), "  \t" CAUSE "\n{names?      \t{names}\n}");
	text_show(out, view, "  [{more_causes} more causes]\n");
	text_findings(out, report);
	text_list(out, text_fill(report, "\n   Loaded Archived   Missed Hit rate  " KEYS "\n"),
		  value_find(view, "loads"),
		  "{classes:9} {archived:8} {missed:8} {rate:8}  {inner?  }{name}\n");
	text_show(out, report,
		  "\n{baseline?   Change              Size|     Size    Share}"
		  "                       Classes  " KEYS "\n");
	text_list(
		out, "", value_find(view, "rows"),
		"{?{change:9} {percent:8} {size:8}|{size:9} {percent:8}}  {bar:-20} {classes:7|}  "
		"{inner?  }{name}{was? (was {was})}\n");
	text_list(out, "", value_find(view, "lists"), "\n{name} classes: {count}\n  \t{names}\n");
	if (value_has(report, "coverage"))
		fputs("\n          Archived   Share  Jar, and the classes that are missing\n", out);
	value_for_each (jar, value_find(view, "jars")) {
		text_show(out, jar, "{archived:18} {share:7}  {name}\n");
		text_list(out, "", value_find(jar, "missing"),
			  "                              \t{count}, {cause}{names?: {names}}\n");
	}
	print_forecast(out, value_find(report, "forecast"));
	text_assumptions(out, report);
}

#define NAME "| {inner?&emsp;}{name}{was? (was {was})} | "

/* Short enough for a comment on a pull request: lists are cut, and folded. */
void render_size_markdown(FILE *out, const struct value *report)
{
	AUTO_VALUE struct value *view = view_of(report, value_number(report, "top"));
	bool compared = value_has(report, "baseline");

	markdown_show(out, view, "### {input}\n\n{summary}.\n\n");
	if (value_number(report, "root_causes")) {
		fputs("Left out of the archive:\n\n", out);
		markdown_list(out, "", value_find(view, "causes"),
			      "- " CAUSE "{names?. {names}}\n");
		markdown_show(out, view, "- \\[{more_causes} more causes\\]\n\n");
	}
	markdown_list(out, "", value_find(report, "findings"),
		      "**{severity}**: {message}{? Fix: {fix}}\n\n");
	if (value_has(report, "loaded")) {
		markdown_show(out, report,
			      "| " KEYS " | Loaded | Archived | Missed | Hit rate |\n"
			      "|---|--:|--:|--:|--:|\n");
		markdown_list(out, "", value_find(view, "loads"),
			      NAME "{classes} | {archived} | {missed} | {rate} |\n");
		fputc('\n', out);
	}
	markdown_show(out, report, "| " KEYS " | ");
	fputs(compared ? "Change | % | Size | Classes |\n|---|--:|--:|--:|--:|\n"
		       : "Size | Share | Classes |\n|---|--:|--:|--:|\n",
	      out);
	markdown_list(out, "", value_find(view, "rows"),
		      compared ? NAME "{change} | {percent} | {size} | {classes|} |\n"
			       : NAME "{size} | {percent} | {classes|} |\n");
	markdown_list(out, "", value_find(view, "lists"),
		      "\n<details><summary>{name} classes: {count}</summary>\n\n"
		      "The largest: {names}\n\n</details>\n");
	if (value_has(report, "coverage"))
		fputs("\n| Jar | Archived | Share | Missing |\n|---|--:|--:|---|\n", out);
	value_for_each (jar, value_find(view, "jars")) {
		markdown_show(out, jar, "| {name} | {archived} | {share} | ");
		value_for_each (group, value_find(jar, "missing"))
			markdown_show(out, group,
				      group->next ? "{count}, {cause}; " : "{count}, {cause}");
		fputs(" |\n", out);
	}
}
