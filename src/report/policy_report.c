#include "report/policy_report.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "report/common.h"
#include "report/format/text.h"

enum { GROUPS_SHOWN = 12 };

static void put_window(struct value *record, const struct strategy *strategy)
{
	if (strategy->window != WINDOW_GIVEN) {
		value_put_name(record, "window", window_names[strategy->window]);
	} else if (strategy->method == METHOD_PROBE) {
		struct value *window = value_put_record(record, "window");

		value_put_address(window, "from", strategy->from);
		value_put_address(window, "to", strategy->to);
	} else {
		value_put_nonzero(record, "window", VALUE_ADDRESS, strategy->from);
	}
}

static void put_list(struct value *record, const struct address_list *list)
{
	struct value *addresses = value_put_list(record, "addresses");

	for (unsigned i = 0; i < list->count; i++)
		value_put_address(addresses, NULL, list_entry(list, i));
	value_put_name(record, "start", list->fixed_start ? "first" : "random");
	bool in_order = list->tries == list->count;

	for (unsigned nth = 0; nth < list->tries; nth++)
		in_order &= list_offset(list, nth) == nth;
	/* The plain order is null, so that it still holds if the user adds addresses. */
	struct value *order = value_put(record, "order", in_order ? VALUE_NULL : VALUE_LIST);

	for (unsigned nth = 0; !in_order && nth < list->tries; nth++)
		value_put_count(order, NULL, list_offset(list, nth));
}

static void put_attempt(struct value *list, const struct policy_row *row)
{
	const struct strategy *strategy = row->strategy;
	struct value *record = value_put_record(list, NULL);

	value_put_text(record, "name", strategy->name);
	struct value *passes = value_put_list(record, "passes");

	for (enum pass pass = WITH_CDS; pass <= WITHOUT_CDS; pass++) {
		if (row->passes & pass)
			value_put_name(passes, NULL, pass_names[pass]);
	}
	value_put_name(record, "method", method_names[strategy->method]);
	put_window(record, strategy);
	value_put_nonzero(record, "alignment", VALUE_ADDRESS, strategy->alignment);
	value_put_text(record, "why", row->why);
	if (strategy->list)
		put_list(record, strategy->list);
}

struct value *report_policy(const struct policy_change *change)
{
	const struct scenario *scenario = change->scenario;
	const struct target *target = scenario_target(scenario);
	AUTO_POLICY struct policy *policy = policy_of(target);
	struct value *report = report_create("policy", scenario->request->policy);

	if (target_is_64_bit(target))
		value_put_format(report, "verdict",
				 "%s has %zu attempt%s at reserving its Klass range.",
				 target_label(target).text, policy->count, plural(policy->count));
	else
		value_put_format(report, "verdict",
				 "%s has no class space, and so follows no policy.",
				 target_label(target).text);
	report_put_target(report, target, 0);
	struct value *attempts = value_put_list(report, "attempts");

	for (size_t i = 0; i < policy->count; i++)
		put_attempt(attempts, &policy->rows[i]);
	report_finish(report, &change->findings, &change->assumptions);
	return report;
}

static void put_prospect(struct value *group, const char *key, const struct prospect *prospect)
{
	struct value *record = value_put_record(group, key);
	enum value_type of_starts = prospect->starts > 0 ? VALUE_REAL : VALUE_NULL;

	value_put_text(record, "attempt", prospect->attempt);
	value_put_name(record, "decode_mode", prospect->mode);
	value_put_real(record, "start_probability", prospect->starts);
	value_put_real(record, "abort_probability", prospect->crashes);
	value_put(record, "archive_probability", of_starts)->real = prospect->archive;
	value_put(record, "instructions", of_starts)->real = prospect->instructions;
	value_put(record, "random_bits", of_starts)->real = prospect->random_bits;
}

/* The values of each axis that occur; all of them if `occurs` is NULL. */
static void put_axes(struct value *record, const struct sweep *sweep, bool *const *occurs)
{
	static const char *const keys[AXIS_COUNT] = {
		[AXIS_MAP] = "maps",	    [AXIS_KERNEL] = "kernels",	     [AXIS_CDS] = "cds",
		[AXIS_HEADERS] = "headers", [AXIS_COLLECTOR] = "collectors", [AXIS_HEAP] = "heaps",
	};

	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++) {
		struct value *list = value_put_list(record, keys[axis]);

		for (size_t i = 0; i < sweep->labels[axis].count; i++) {
			if (!occurs || occurs[axis][i])
				value_put_text(list, NULL, sweep->labels[axis].items[i]);
		}
	}
}

static void put_group(struct value *list, const struct sweep *sweep,
		      const struct sweep_group *group)
{
	static const char *const names[ASPECT_COUNT] = {
		[ASPECT_START] = "start",
		[ASPECT_ARCHIVE] = "archive",
		[ASPECT_DECODING] = "decoding",
		[ASPECT_RANDOMNESS] = "randomness",
	};
	AUTO_FREE char *conditions = sweep_conditions(sweep, group->occurs);
	AUTO_STRINGS struct strings words = { 0 };
	struct value *record = value_put_record(list, NULL);
	struct value *worse = value_put_list(record, "worse");
	struct value *better = value_put_list(record, "better");

	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
		if (group->changes[aspect])
			value_put_name(group->changes[aspect] == CHANGE_WORSE ? worse : better,
				       NULL, names[aspect]);
	}
	value_put_count(record, "rows", group->rows);
	value_put_text(record, "conditions", conditions);
	put_axes(value_put_record(record, "where"), sweep, group->occurs);
	sweep_row_options(sweep, group->example, &words);
	value_put_strings(record, "example", &words);
	value_put_text(record, "cause", group->cause);
	put_prospect(record, "before", &group->before);
	put_prospect(record, "after", &group->after);
}

struct value *report_policy_change(const struct policy_change *change)
{
	const struct scenario *scenario = change->scenario;
	const struct sweep *sweep = &change->sweep;
	const struct policy *before = sweep->request.before, *after = sweep->request.after;
	struct target jdk = *scenario_target(scenario);
	struct value *report = report_create("policy", scenario->request->policy);

	jdk.policy = NULL;
	value_put_format(report, "verdict",
			 "From the policy of %s to that of %s, on %s: of %" PRIu64 " rows, %" PRIu64
			 " change, and %" PRIu64 " for the worse.",
			 before->name, after->name, target_label(&jdk).text, sweep->rows,
			 sweep->changed, sweep->worse);
	report_put_target(report, scenario_target(scenario), 0);
	value_put_text(report, "from", before->name);
	value_put_text(report, "to", after->name);
	value_put_count(report, "rows", sweep->rows);
	value_put_count(report, "changed_rows", sweep->changed);
	value_put_count(report, "worse_rows", sweep->worse);
	put_axes(value_put_record(report, "swept"), sweep, NULL);
	struct value *groups = value_put_list(report, "groups");

	for (size_t i = 0; i < sweep->group_count; i++)
		put_group(groups, sweep, &sweep->groups[i]);
	report_finish(report, &change->findings, &change->assumptions);
	return report;
}

static const char *describe_window(const struct value *attempt)
{
	struct label multiple =
		size_label(value_number(attempt, "alignment") ?: METASPACE_ALIGNMENT);

	if (value_is(attempt, "method", "os"))
		return arena_format(attempt->arena, "the OS chooses a multiple of %s",
				    multiple.text);
	if (value_number(attempt, "addresses"))
		return text_fill(attempt,
				 "{order?{order:d}|{addresses:d}} tries among {addresses:d} "
				 "addresses, from {start=random?a random|the first} entry on");
	if (value_find(attempt, "window")->type == VALUE_ADDRESS)
		return text_fill(attempt, "exactly {window}");
	if (value_is(attempt, "method", "fixed"))
		return "the end of a low heap, else HeapBaseMinAddress";
	const char *window = value_has(attempt, "window.from") ? "in [{window.from}, {window.to})"
			     : value_is(attempt, "window", "unscaled")
				     ? "below 4G; with compact headers below 4M"
				     : "from 4G to 32G; with compact headers from 4M to 4G";

	return arena_format(attempt->arena, "random multiples of %s %s", multiple.text,
			    text_fill(attempt, window));
}

static void print_attempt(FILE *out, const struct value *attempt)
{
	const char *lead = text_fill(
		attempt,
		"  {name:-11} {passes.1:-11?always|{passes.0=with-cds?with|without} CDS}  ");
	AUTO_FREE char *indent = xformat("%*s", (int)strlen(lead), "");

	text_paragraph(out, lead, "%s", describe_window(attempt));
	text_paragraph(out, indent, "why: %s", value_text(attempt, "why"));
	text_addresses(out, indent, "addresses", value_find(attempt, "addresses"));
}

#define PROSPECT                                                              \
	"{attempt:-12|-} {start_probability:7} {abort_probability:8} "        \
	"{archive_probability:8|-}  {decode_mode:-9|-} {instructions:12f|-} " \
	"{random_bits:12f|-}\n"

static void print_group(FILE *out, const struct value *group, size_t number)
{
	fputc('\n', out);
	text_paragraph(out, label_format("%3zu. ", number).text, "%s",
		       text_fill(group, "{?Worse: {worse*, }. }{?Better: {better*, }. }"
					"{worse?|{better?|Other instructions. }}"
					"{rows} row{rows=1?|s}: {conditions}"));
	text_show(out, group, "     such as \t{example* |}\n");
	text_show(out, value_find(group, "before"), "     before  " PROSPECT);
	text_show(out, value_find(group, "after"), "     after   " PROSPECT);
	text_show(out, group, "     \t{cause}\n");
}

static void print_groups(FILE *out, const struct value *report)
{
	const struct value *groups = value_find(report, "groups");
	size_t number = 0;

	if (groups->number)
		fprintf(out, "\nChanges, worst first\n%13s%-12s %7s %8s %8s  %-9s %12s %12s\n", "",
			"attempt", "starts", "crashes", "archive", "decoding", "instructions",
			"random bits");
	value_for_each (group, groups) {
		if (++number <= GROUPS_SHOWN)
			print_group(out, group, number);
	}
	if (number > GROUPS_SHOWN)
		fprintf(out, "\n  and %zu more groups; --format json lists them all\n",
			number - GROUPS_SHOWN);
	fputs("\nRows are all combinations of these\n", out);
	value_for_each (axis, value_find(report, "swept"))
		text_paragraph(out, label_format("  %-12s", axis->key).text, "%s",
			       text_fill(axis, "{*, }"));
}

void render_policy_text(FILE *out, const struct value *report)
{
	text_show(out, report, "\t{verdict}\n");
	text_findings(out, report);
	text_show(out, report,
		  "{attempts?\nAttempts, in order: first for archive and class space, and if all "
		  "fail, without CDS\n}");
	value_for_each (attempt, value_find(report, "attempts"))
		print_attempt(out, attempt);
	if (value_has(report, "groups"))
		print_groups(out, report);
	text_assumptions(out, report);
}
