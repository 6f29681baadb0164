#include "report/start_report.h"

#include "base/alloc.h"
#include "report/format/vminfo.h"

static void put_heap(struct value *report, const struct start *start)
{
	const struct heap *heap = &start->heap;
	const struct large_pages *pages = &start->settings.large_pages;
	struct value *record = value_put_record(report, "heap");
	AUTO_FREE char *line = vminfo_heap_line(heap, &start->settings);

	value_put_optional(record, "start", VALUE_ADDRESS, heap->address);
	value_put_known(record, "end", VALUE_ADDRESS, heap->address.set,
			heap_reservation(heap).end);
	value_put_size(record, "size", heap->size);
	value_put_name(record, "collector", start->settings.collector->name);
	value_put_bool(record, "compressed_oops", start->settings.compressed_oops);
	value_put_name(record, "mode", oop_mode_name(heap->mode));
	value_put_text(record, "line", line);
	value_put_size(record, "alignment", start->settings.heap_alignment);
	value_put_nonzero(record, "large_page_size", VALUE_SIZE, pages->size);
	value_put_name(record, "large_pages",
		       !pages->size	    ? NULL
		       : pages->transparent ? "transparent"
					    : "explicit");
}

static void put_cds(struct value *report, const struct scenario *scenario)
{
	const struct cds *cds = &scenario->start.cds;
	struct value *record = value_put_record(report, "cds");

	value_put_bool(record, "mapped",
		       outcome_starts(&scenario->outcome) &&
			       scenario->outcome.layout.shape.archive_size);
	value_put_text(record, "base", cds->base ? scenario->archives.base.path : NULL);
	value_put_text(record, "top", cds->top ? scenario->archives.top.path : NULL);
	value_put_known(record, "size", VALUE_SIZE, cds->base, cds_mapped_size(cds));
}

struct value *report_put_attempt(struct value *list, const struct start *start,
				 const struct attempt *attempt, bool reached)
{
	struct value *record = value_put_record(list, NULL);
	bool bounded = attempt->method != METHOD_OS;
	AUTO_FREE char *obstruction = reached ? attempt_obstruction(start, attempt) : NULL;

	value_put_text(record, "name", attempt->name);
	value_put_bool(record, "cds", attempt_has_cds(attempt));
	value_put_bool(record, "given_up", attempt->shape == &start->given_up.shape);
	value_put_name(record, "method", method_names[attempt->method]);
	value_put_known(record, "from", VALUE_ADDRESS, bounded, attempt->window.start);
	value_put_known(record, "to", VALUE_ADDRESS, bounded, attempt->window.end);
	value_put_size(record, "size", attempt->size);
	value_put_size(record, "alignment", attempt->alignment);
	value_put_real(record, "probability", attempt_probability(attempt));
	value_put_real(record, "reach_probability", attempt->reach);
	value_put_real(record, "abort_probability", attempt->reach * attempt->abort);
	value_put_known(record, "addresses", VALUE_COUNT, attempt->reach > 0, attempt->choices);
	value_put_count(record, "tries", attempt_tries(attempt));
	struct value *tried = value_put_list(record, "tried");
	size_t count = 0;
	AUTO_FREE uint64_t *addresses =
		attempt->list && obstruction ? attempt_list_addresses(attempt, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		value_put_address(tried, NULL, addresses[i]);
	value_put_range(record, "largest_hole", attempt_largest_hole(start, attempt));
	value_put_text(record, "why", attempt->why);
	value_put_text(record, "blocked_by", obstruction);
	return record;
}

static void put_split(struct value *report, const struct scenario *scenario)
{
	const struct split *split = &scenario->start.split;
	struct value *record = value_put_record(report, "split_mode");
	bool in_effect = split_in_effect(split);

	value_put_tristate(record, "needed", split->needed);
	value_put_tristate(record, "fits", split->fits);
	value_put_bool(record, "proposal_applies", split->proposal_applies);
	value_put_bool(record, "applied", split->applied);
	value_put_known(record, "id_offset", VALUE_COUNT, in_effect, split_id_offset(split));
	value_put_optional(record, "klass_region", VALUE_SIZE, scenario->input.split.klass_region);
	value_put_size(record, "class_space_wanted", split->wanted);
	value_put_text(record, "status",
		       "proposed in JDK-8377137; no shipping JDK loads the split layout");
}

static void put_klass_room(struct value *report, const struct klass_room *room)
{
	struct value *record = value_put_record(report, "klass_bits");
	const struct real_klasses *real = &room->real;

	value_put_count(record, "bits", room->bits);
	value_put_count(record, "max_shift", narrow_klass_max_shift(true));
	value_put_size(record, "reach", room->reach);
	value_put_size(record, "class_space", room->class_space);
	value_put_count(record, "most_classes", room->class_space / COMPACT_KLASS_SLOT);
	value_put_size(record, "split_above", room->split_above);
	value_put_nonzero(record, "real_classes", VALUE_COUNT, real->count);
	value_put_known(record, "real_bytes", VALUE_SIZE, real->count,
			real->archived_bytes + real->loaded_bytes);
	value_put_tristate(record, "fit", room->fit);
	value_put_tristate(record, "fit_if_split", room->fit_if_split);
	value_put_text(record, "status", "a preview; no JDK ships IDs of this width");
}

void report_put_start(struct value *report, const struct scenario *scenario)
{
	const struct start *start = &scenario->start;
	const struct outcome *outcome = &scenario->outcome;

	report_put_target(report, scenario_target(scenario), start->launch.machine.page_size);
	value_put_real(report, "start_probability", start->probability);
	value_put_bool(report, "compact_headers", start->settings.compact_headers);
	put_heap(report, start);
	put_cds(report, scenario);
	report_put_layout(report, outcome->reserved ? &outcome->layout : NULL,
			  basis_name(outcome->basis),
			  outcome->attempt ? outcome->attempt->name : NULL);
	struct value *attempts = value_put_list(report, "attempts");

	for (size_t i = 0; i < start->given_up.count; i++)
		report_put_attempt(attempts, start, &start->given_up.attempts[i], false);
	for (size_t i = 0; i < start->attempt_count; i++)
		report_put_attempt(attempts, start, &start->attempts[i],
				   start->attempts[i].reach > 0);
	put_split(report, scenario);
	if (scenario->klass_room.bits)
		put_klass_room(report, &scenario->klass_room);
}

void report_put_no_start(struct value *report, const struct target *target)
{
	static const char *const unknown[] = { "start_probability", "compact_headers", "heap",
					       "split_mode", "address_budget" };

	report_put_target(report, target, 0);
	value_put_bool(value_put_record(report, "cds"), "mapped", false);
	report_put_layout(report, NULL, NULL, NULL);
	value_put_list(report, "attempts");
	for (size_t i = 0; i < ARRAY_LENGTH(unknown); i++)
		value_put_null(report, unknown[i]);
}

struct value *report_plan(const char *command, const struct plan *plan)
{
	const struct scenario *scenario = plan->scenario;
	struct value *report = report_create(
		command, scenario->request->archive
				 ?: (scenario->jdk.home ? scenario->jdk.home->name : NULL));

	value_put_text(report, "verdict", plan->verdict);
	report_put_start(report, scenario);
	report_put_budget(report, scenario, &plan->advice);
	report_finish(report, &plan->findings, &scenario->assumptions);
	return report;
}

static void put_alternative(struct value *list, const char *title, const struct shape *shape)
{
	struct value *record = value_put_record(list, NULL);
	struct layout layout;

	/* Only offsets from the base are drawn, so any base will do that every CPU can decode. */
	layout_compute(shape, GIB(32), &layout);
	layout.klass_range = range_intersect(layout.klass_range, layout.encoding_range);
	value_put_text(record, "title", title);
	report_put_layout(record, &layout, basis_name(BASIS_EXAMPLE), NULL);
}

static void put_alternatives(struct value *report, const struct start *start)
{
	struct value *list = value_put_list(report, "alternatives");
	struct shape normal, proposed;

	if (!split_alternatives(start, &normal, &proposed))
		return;
	put_alternative(list,
			start->split.needed == TRI_YES ? "Normal layout: does not fit"
						       : "Normal layout",
			&normal);
	put_alternative(list, "Split layout (proposed)", &proposed);
}

void report_put_map(struct value *report, const struct scenario *scenario)
{
	const struct space *space = &scenario->start.space;
	struct range heap = heap_reservation(&scenario->start.heap);

	value_put_range(report, "address_space", (struct range){ 0, space->end });
	struct value *list = value_put_list(report, "mappings");

	for (size_t i = 0; i < space->count; i++) {
		struct range range = space->mappings[i].range;
		const char *name = space->mappings[i].name;

		/* The heap has a key of its own, which leaves only its prefix, if it has one. */
		if (range_overlaps(range, heap)) {
			range.end = scenario->start.heap.address.value;
			name = "heap's null guard";
		}
		if (!range_is_empty(range))
			value_put_text(value_put_range(list, NULL, range), "name", name);
	}
	put_alternatives(report, &scenario->start);
}
