/* The address budget in the report on a start; klassplan-budget(7) lists its keys. */
#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/text.h"
#include "report/start_report.h"

/* Returns the record, which still lacks its `rule`. */
static struct value *put_item(struct value *list, const char *name, uint64_t size)
{
	struct value *record = value_put_record(list, NULL);

	value_put_text(record, "name", name);
	value_put_size(record, "size", size);
	return record;
}

static void put_growth(struct value *record, const struct growth *growth)
{
	struct value *list = value_put_list(record, "growth");

	value_put_format(put_item(list, "malloc arenas", growth->arenas), "rule",
			 "%" PRIu64
			 " more, one a thread, and room to align one; none with " ONE_ARENA,
			 growth->arena_count);
	value_put_text(put_item(list, "later JVM threads", growth->jvm_threads), "rule",
		       "stacks of GC workers and compilers that start on demand");
	value_put_format(put_item(list, "application threads", growth->application_threads), "rule",
			 "an allowance of %d threads; each takes a stack of %s (-Xss)",
			 APPLICATION_THREADS, size_label(growth->thread_stack).text);
	value_put_text(put_item(list, "native memory", growth->native), "rule",
		       "an allowance for the C heap and more metaspace");
}

static void put_failure(struct value *parent, const struct start *start)
{
	const struct shortfall *shortfall = &start->shortfall;
	struct value *record = value_put_record_if(parent, "failure", start->over_limit > 0);
	AUTO_FREE char *words = start->over_limit > 0 ? shortfall_text(start) : NULL;

	value_put_name(record, "item", shortfall->item.name);
	value_put_size(record, "size", shortfall->item.size);
	value_put_size(record, "reserved_before", shortfall->reserved);
	value_put_size(record, "arenas", shortfall->arenas);
	value_put_real(record, "probability", start->over_limit);
	value_put_text(record, "message", words);
}

static void put_advice(struct value *parent, const struct advice *advice)
{
	struct value *record = value_put_record_if(parent, "advice", advice->applies);
	AUTO_FREE char *options = strings_join(&advice->flags, " ");

	value_put_bool(record, "fits", advice->fits);
	value_put_bool(record, "leaves_room", advice->leaves_room);
	value_put_strings(record, "flags", &advice->flags);
	value_put_text(record, "options", options);
	value_put_text(record, "environment", advice->needs_one_arena ? ONE_ARENA : NULL);
	value_put_size(record, "total", advice->total);
	value_put_size(record, "heap", advice->heap_size);
	value_put_size(record, "heap_with_one_arena", advice->one_arena_heap);
}

/* To two digits, since the average says no more. */
static uint64_t roughly(uint64_t count)
{
	uint64_t unit = 1;

	while (count / unit >= 100)
		unit *= 10;
	return count / unit * unit;
}

static void put_capacity(struct value *parent, const struct budget_input *budget_input)
{
	uint64_t each = budget_bytes_per_class(budget_input->settings);
	struct value *record =
		value_put_record_if(parent, "class_capacity", budget_input->class_space_size);

	value_put_count(record, "classes", roughly(budget_input->class_space_size / each));
	value_put_size(record, "bytes_per_class", each);
	value_put_format(record, "method",
			 "%s over %" PRIu64 " bytes, the mean of the JDK's own classes%s; archived "
			 "classes take none of it",
			 size_label(budget_input->class_space_size).text, each,
			 budget_input->settings->compact_headers ? " with compact headers" : "");
}

void report_put_budget(struct value *report, const struct scenario *scenario,
		       const struct advice *advice)
{
	const struct start *start = &scenario->start;
	struct budget_input budget_input = start_budget_input(start);
	struct growth growth = budget_growth(&budget_input);
	struct value *record = value_put_record(report, "address_budget");
	struct value *items = value_put_list(record, "items");
	struct budget budget;

	budget_floor(&budget_input, &budget);
	for (size_t i = 0; i < budget.count; i++)
		value_put_text(put_item(items, budget.items[i].name, budget.items[i].size), "rule",
			       budget.items[i].rule);
	value_put_size(record, "total", budget.total);
	value_put_size(record, "least_limit", budget_least_limit(&budget_input));
	value_put_size(record, "needed_limit", budget_needed_limit(&budget_input));
	put_growth(record, &growth);
	value_put_size(record, "total_with_growth", budget_floor_with_growth(&budget_input));
	value_put_bool(record, "measured", budget_is_measured(&start->launch.target));
	value_put_optional(record, "limit", VALUE_SIZE, start->launch.machine.address_limit);
	value_put_bool(record, "drops_cds", start->archive_limited && start->cds_dropped > 0);
	put_failure(record, start);
	put_advice(record, advice);
	put_capacity(record, &budget_input);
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

	text_show(out, advice, "    export {environment}\n");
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
	if (!value_number(advice, "fits") ||
	    (!value_number(advice, "flags") && !value_has(advice, "environment")))
		return;
	text_show(out, advice,
		  "\n\tFlags that fit, to follow the present ones: {total} to start, and "
		  "{leaves_room?room for the growth|little room for an application}\n");
	print_command(out, advice);
	if (value_number(advice, "heap_with_one_arena") > value_number(advice, "heap"))
		text_show(out, advice,
			  "  \tWith only one malloc arena, the heap could be "
			  "{heap_with_one_arena}.\n");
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
	if (value_number(budget, "needed_limit") != value_number(budget, "total"))
		text_show(out, budget,
			  "  \tWith its malloc arenas, and any default heap grown with the limit, "
			  "the JVM always starts from {needed_limit} on.\n");
	text_show(out, value_find(budget, "class_capacity"),
		  "  \tThe class space holds about {classes} classes: {method}.\n");
	print_advice(out, value_find(budget, "advice"));
}
