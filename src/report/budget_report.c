#include "report/budget_report.h"

#include <inttypes.h>

#include "analysis/plan/budget_advice.h"
#include "base/alloc.h"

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

	if (start->over_limit == 0) {
		value_put_null(parent, "failure");
		return;
	}
	struct value *record = value_put_record(parent, "failure");
	AUTO_FREE char *words = shortfall_text(start);

	value_put_text(record, "item", shortfall->item.name);
	value_put_size(record, "size", shortfall->item.size);
	value_put_size(record, "reserved_before", shortfall->reserved);
	value_put_real(record, "probability", start->over_limit);
	value_put_text(record, "message", words);
}

static void put_advice(struct value *parent, const struct scenario *scenario)
{
	if (!scenario->start.launch.machine.address_limit.set || scenario->start.refused > 0) {
		value_put_null(parent, "advice");
		return;
	}
	struct value *record = value_put_record(parent, "advice");
	CLEANUP(advice_deinit) struct advice advice;

	advice_init(&advice, scenario);
	AUTO_FREE char *options = strings_join(&advice.flags, " ");

	value_put_bool(record, "fits", advice.fits);
	value_put_bool(record, "leaves_room", advice.leaves_room);
	value_put_strings(record, "flags", &advice.flags);
	value_put_text(record, "options", options);
	value_put_text(record, "environment", advice.needs_one_arena ? ONE_ARENA : NULL);
	value_put_size(record, "total", advice.total);
	value_put_size(record, "heap", advice.heap_size);
	value_put_size(record, "heap_with_one_arena", advice.one_arena_heap);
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

	if (!budget_input->class_space_size) {
		value_put_null(parent, "class_capacity");
		return;
	}
	struct value *record = value_put_record(parent, "class_capacity");

	value_put_count(record, "classes", roughly(budget_input->class_space_size / each));
	value_put_size(record, "bytes_per_class", each);
	value_put_format(record, "method",
			 "%s over %" PRIu64 " bytes, the mean of the JDK's own classes%s; archived "
			 "classes take none of it",
			 size_label(budget_input->class_space_size).text, each,
			 budget_input->settings->compact_headers ? " with compact headers" : "");
}

void report_put_budget(struct value *report, const struct scenario *scenario)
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
	put_growth(record, &growth);
	value_put_size(record, "total_with_growth", budget_floor_with_growth(&budget_input));
	value_put_bool(record, "measured", budget_is_measured(&start->launch.target));
	value_put_optional(record, "limit", VALUE_SIZE, start->launch.machine.address_limit);
	value_put_bool(record, "drops_cds", start->archive_limited && start->cds_dropped > 0);
	put_failure(record, start);
	put_advice(record, scenario);
	put_capacity(record, &budget_input);
}
