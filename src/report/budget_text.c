#include "report/budget_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "report/format/text.h"

void text_budget_line(FILE *out, const struct value *report)
{
	const struct value *budget = value_find(report, "address_budget");
	struct label classes = label_format("; about %" PRIu64 " classes fit",
					    value_number(budget, "class_capacity.classes"));

	text_paragraph(out, "Budget:      ", "%s to start, %s with arenas and threads%s%s",
		       text_size(budget, "total").text, text_size(budget, "total_with_growth").text,
		       value_number(budget, "measured") ? "" : " (unmeasured)",
		       value_has(budget, "class_capacity") ? classes.text : "");
}

/* All in one unit, so that the column can be added up. */
static void print_row(FILE *out, char mark, const char *name, uint64_t size, const char *rule)
{
	struct label lead =
		label_format("%c %-19s %9.1fM  ", mark, name, (double)size / (double)MIB(1));

	text_paragraph(out, lead.text, "%s", rule);
}

static void print_items(FILE *out, const struct value *items, const char *denied)
{
	value_for_each (item, items)
		print_row(out, denied && value_is(item, "name", denied) ? '!' : ' ',
			  value_text(item, "name"), value_number(item, "size"),
			  value_text(item, "rule"));
}

/* Folded as a shell needs it, so that it can be pasted. The flags are our own text. */
static void print_command(FILE *out, const struct value *advice)
{
	size_t column = strlen("    java");

	if (value_has(advice, "environment"))
		fprintf(out, "    export %s\n", value_text(advice, "environment"));
	fputs("    java", out);
	value_for_each (flag, value_find(advice, "flags")) {
		size_t width = 1 + strlen(flag->text);

		if (column + width + strlen(" \\") > TEXT_COLUMNS) {
			fputs(" \\\n        ", out);
			column = strlen("    java");
		}
		fprintf(out, " %s", flag->text);
		column += width;
	}
	fputc('\n', out);
}

static void print_advice(FILE *out, const struct value *advice)
{
	if (!value_number(advice, "fits") || !value_number(advice, "flags"))
		return;
	fputc('\n', out);
	text_paragraph(out, "", "Flags that fit, to follow the present ones: %s to start, and %s",
		       text_size(advice, "total").text,
		       value_number(advice, "leaves_room") ? "room for the growth"
							   : "little room for an application");
	print_command(out, advice);
	if (value_number(advice, "heap_with_one_arena") > value_number(advice, "heap"))
		text_paragraph(out, "  ", "With only one malloc arena, the heap could be %s.",
			       text_size(advice, "heap_with_one_arena").text);
}

void text_budget(FILE *out, const struct value *report)
{
	const struct value *budget = value_find(report, "address_budget");
	const char *denied = value_text(budget, "failure.item");

	fprintf(out, "\nAddress budget, in the order of reserving%s\n",
		value_number(budget, "measured") ? "" : " (not measured for this target)");
	print_items(out, value_find(budget, "items"), denied);
	print_row(out, '=', "total", value_number(budget, "total"),
		  "the least ulimit -v for this heap, with one malloc arena");
	print_items(out, value_find(budget, "growth"), NULL);
	print_row(out, '=', "with growth", value_number(budget, "total_with_growth"),
		  "a limit that leaves room for those");
	if (value_has(budget, "limit"))
		print_row(out, ' ', "limit", value_number(budget, "limit"),
			  denied ? "ulimit -v; it denies the item marked with !" : "ulimit -v");
	if (value_number(budget, "least_limit") != value_number(budget, "total"))
		text_paragraph(out, "  ",
			       "Without -Xmx the heap follows the limit, and the least that will "
			       "do is %s.",
			       text_size(budget, "least_limit").text);
	if (value_has(budget, "class_capacity"))
		text_paragraph(out, "  ", "The class space holds about %" PRIu64 " classes: %s.",
			       value_number(budget, "class_capacity.classes"),
			       value_text(budget, "class_capacity.method"));
	print_advice(out, value_find(budget, "advice"));
}
