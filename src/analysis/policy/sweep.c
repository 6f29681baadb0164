#include "analysis/policy/sweep.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

/* Each heap takes another part of the low addresses, or leaves them all. */
static const uint64_t usual_heaps[] = {
	MIB(32), MIB(256), GIB(1),  GIB(2),  GIB(3),  GIB(4),  GIB(8),
	GIB(16), GIB(26),  GIB(28), GIB(30), GIB(31), GIB(32), GIB(128),
};

/* Epsilon places its heap as Serial does. */
static const struct collector *const usual_collectors[] = {
	&collector_g1, &collector_serial, &collector_parallel, &collector_z, &collector_shenandoah,
};

static const struct {
	double least; /* A smaller difference does not count. */
	enum finding_id finding;
	const char *effect;
} aspects[ASPECT_COUNT] = {
	[ASPECT_START] = { NEGLIGIBLE_RISK, FINDING_STARTS_LESS_OFTEN, "fails more often" },
	[ASPECT_ARCHIVE] = { NEGLIGIBLE_RISK, FINDING_MAPS_ARCHIVE_LESS_OFTEN,
			     "maps its archive less often" },
	[ASPECT_DECODING] = { 0.25, FINDING_LONGER_DECODING, "needs longer code to decode an ID" },
	[ASPECT_RANDOMNESS] = { 0.5, FINDING_LESS_RANDOM_BASE, "has a less random base" },
};

static void add_kernel(struct sweep *sweep, struct kernel_config kernel)
{
	const struct sweep_request *request = &sweep->request;
	const struct machine *machine = &request->input->launch.machine;
	struct strings *labels = &sweep->labels[AXIS_KERNEL];

	kernel.va_bits = request->keeps_va_bits ? machine->va_bits : kernel.va_bits;
	kernel.page_size = request->keeps_page_size ? machine->page_size : kernel.page_size;
	for (size_t i = 0; i < labels->count; i++) {
		if (sweep->kernels[i].va_bits == kernel.va_bits &&
		    sweep->kernels[i].page_size == kernel.page_size)
			return;
	}
	sweep->kernels[labels->count] = kernel;
	strings_add(labels, "%u bits/%s pages", kernel.va_bits, size_label(kernel.page_size).text);
}

static void add_collectors(struct sweep *sweep, const struct collector *chosen)
{
	const struct launch *launch = &sweep->request.input->launch;
	struct strings *labels = &sweep->labels[AXIS_COLLECTOR];
	bool given = launch->flags.of[chosen->flag].given;

	for (size_t i = 0; i < (given ? 1 : ARRAY_LENGTH(usual_collectors)); i++) {
		const struct collector *collector = given ? chosen : usual_collectors[i];

		if (!given && collector->port & ~launch->target.cpu->collectors)
			continue;
		sweep->collectors[labels->count] = collector;
		strings_add(labels, "%s", collector->name);
	}
}

/* `first`, and unless it is `settled` the opposite too. */
static void add_switch(struct strings *labels, bool values[2], bool first, bool settled,
		       const char *subject)
{
	for (size_t i = 0; i < (settled ? 1 : 2); i++) {
		values[i] = i ? !first : first;
		strings_add(labels, "%s %s", values[i] ? "with" : "without", subject);
	}
}

static void choose_axes(struct sweep *sweep)
{
	struct sweep_request *request = &sweep->request;
	const struct launch *launch = &request->input->launch;
	const struct target *target = &launch->target;
	const struct flags *flags = &launch->flags;
	struct settings settings;
	struct cds_config config;

	ergonomics_apply(launch, &settings, NULL);
	cds_config_init(launch, &config, NULL);
	if (!request->heap_count) {
		bool given = flags->of[FLAG_MAX_HEAP].given;

		request->heaps = given ? &flags->of[FLAG_MAX_HEAP].number : usual_heaps;
		request->heap_count = given ? 1 : ARRAY_LENGTH(usual_heaps);
	}
	for (size_t i = 0; i < request->heap_count; i++)
		strings_add(&sweep->labels[AXIS_HEAP], "%s", size_label(request->heaps[i]).text);
	add_collectors(sweep, settings.collector);
	add_switch(&sweep->labels[AXIS_CDS], sweep->cds, !config.off_because,
		   config.off_because || config.required || config.aot_cache || flags->share_given,
		   "CDS");
	add_switch(&sweep->labels[AXIS_HEADERS], sweep->compact_headers, settings.compact_headers,
		   flags->of[FLAG_COMPACT_HEADERS].given ||
			   !flag_is_honoured(target, FLAG_COMPACT_HEADERS),
		   "compact headers");
	add_kernel(sweep,
		   (struct kernel_config){ launch->machine.page_size, launch->machine.va_bits });
	for (const struct kernel_config *kernel = target->cpu->kernels;
	     target->system == &system_linux && kernel->page_size; kernel++)
		add_kernel(sweep, *kernel);
	for (size_t i = 0; i < request->map_count; i++)
		strings_add(&sweep->labels[AXIS_MAP], "%s", request->maps[i].name ?: "no map");
}

/* The archive is one that suits the row, and is as large as the request's. */
static void make_row(const struct sweep *sweep, const size_t row[AXIS_COUNT],
		     struct start_input *input, struct cds_archive *archive)
{
	const struct sweep_request *request = &sweep->request;
	const struct cds_archive *own = request->input->files.top ?: request->input->files.base;
	struct launch *launch = &input->launch;
	struct settings settings;

	*input = *request->input;
	input->obstacles = request->maps[row[AXIS_MAP]].obstacles;
	launch->machine.va_bits = sweep->kernels[row[AXIS_KERNEL]].va_bits;
	launch->machine.page_size = sweep->kernels[row[AXIS_KERNEL]].page_size;
	flags_give(&launch->flags, FLAG_MAX_HEAP, request->heaps[row[AXIS_HEAP]]);
	flags_give(&launch->flags, sweep->collectors[row[AXIS_COLLECTOR]]->flag, true);
	if (row[AXIS_HEADERS])
		flags_give(&launch->flags, FLAG_COMPACT_HEADERS, sweep->compact_headers[1]);
	if (row[AXIS_CDS])
		launch->flags.share = SHARE_OFF;
	ergonomics_apply(launch, &settings, NULL);
	archive_synthesize(launch, &settings,
			   own ? own->mapped_size : archive_typical_size(&launch->target), archive);
	archive->requested_base = own ? own->requested_base : archive->requested_base;
	input->files = (struct cds_files){ .base = sweep->cds[row[AXIS_CDS]] ? archive : NULL };
}

void sweep_row_options(const struct sweep *sweep, const size_t row[AXIS_COUNT],
		       struct strings *words)
{
	const struct sweep_request *request = &sweep->request;
	const struct target *target = &request->input->launch.target;
	const struct kernel_config *kernel = &sweep->kernels[row[AXIS_KERNEL]];
	const struct flag_rule *headers = flag_rule_by_id(target, FLAG_COMPACT_HEADERS);

	if (row[AXIS_KERNEL]) {
		strings_add(words, "--va-bits=%u", kernel->va_bits);
		strings_add(words, "--page-size=%s", size_flag_label(kernel->page_size).text);
	}
	if (request->maps[row[AXIS_MAP]].name)
		strings_add(words, "--maps=%s", request->maps[row[AXIS_MAP]].name);
	strings_add(words, "--");
	strings_add(words, "-Xmx%s", size_flag_label(request->heaps[row[AXIS_HEAP]]).text);
	if (row[AXIS_HEADERS] && headers->lock == LOCK_EXPERIMENTAL)
		strings_add(words, "-XX:+UnlockExperimentalVMOptions");
	strings_add(words, "-XX:+%s",
		    flag_rule_by_id(target, sweep->collectors[row[AXIS_COLLECTOR]]->flag)->name);
	if (row[AXIS_HEADERS])
		strings_add(words, "-XX:%c%s", sweep->compact_headers[1] ? '+' : '-',
			    headers->name);
	if (row[AXIS_CDS])
		strings_add(words, "-Xshare:off");
}

static double surprise(double chance)
{
	return chance > 0 ? -chance * log2_real(chance) : 0;
}

/* False if the JVM gives up before any attempt. */
static bool assess(struct start_input *input, const struct policy *policy,
		   struct prospect *prospect)
{
	CLEANUP(start_deinit) struct start start;
	const struct attempt *likeliest = NULL;
	double zero_base = 0, information = 0;

	input->launch.target.policy = policy;
	start_init(&start, input);
	*prospect = (struct prospect){ .starts = start.probability, .crashes = start.aborts };
	for (const struct attempt *attempt = start.attempts;
	     attempt < start.attempts + start.attempt_count; attempt++) {
		if (attempt_probability(attempt) > (likeliest ? attempt_probability(likeliest) : 0))
			likeliest = attempt;
		if (attempt->reach == 0 || start_shortfall(&start, attempt).item.name)
			continue;
		prospect->archive += attempt_has_cds(attempt) * attempt_start_probability(attempt);
		prospect->instructions += attempt->reach * attempt->decode_cost;
		zero_base += attempt->reach * attempt->zero_base;
		information += attempt->reach * attempt->information +
			       surprise(attempt->reach) *
				       (attempt->success - attempt->abort - attempt->zero_base);
	}
	if (start.probability > 0) {
		prospect->archive /= start.probability;
		prospect->instructions /= start.probability;
		/* All starts with base 0 are one outcome, wherever their class space is. */
		double bits = (information + surprise(zero_base) - surprise(start.probability)) /
			      start.probability;

		prospect->random_bits = bits > 0.001 ? bits : 0;
	}
	if (likeliest) {
		struct layout layout;

		layout_compute(likeliest->shape, likeliest->example, &layout);
		prospect->attempt = likeliest->name;
		prospect->mode = layout.decoder.mode;
	}
	return start.refused == 0;
}

/* How much better `after` is. Where starts are lost, those that remain are not compared. */
static double gain(const struct prospect *before, const struct prospect *after, enum aspect aspect)
{
	if (aspect == ASPECT_START)
		return after->starts - before->starts;
	if (before->starts == 0 || after->starts < before->starts - NEGLIGIBLE_RISK ||
	    after->starts == 0)
		return 0;
	if (aspect == ASPECT_ARCHIVE)
		return after->archive - before->archive;
	return aspect == ASPECT_DECODING ? before->instructions - after->instructions
					 : after->random_bits - before->random_bits;
}

/* Orders the groups: by the gravest aspect that gets worse, and then by the gravest that gains. */
static unsigned rank_of(const struct sweep_group *group)
{
	unsigned rank = 0;

	for (; rank < 2 * ASPECT_COUNT; rank++) {
		if (group->changes[rank % ASPECT_COUNT] ==
		    (rank < ASPECT_COUNT ? CHANGE_WORSE : CHANGE_BETTER))
			break;
	}
	return rank;
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static bool look_alike(const struct prospect *a, const struct prospect *b)
{
	return same_text(a->attempt, b->attempt) && same_text(a->mode, b->mode) &&
	       (a->crashes > NEGLIGIBLE_RISK) == (b->crashes > NEGLIGIBLE_RISK);
}

static void occurs_init(struct arena *arena, const struct sweep *sweep, bool *occurs[AXIS_COUNT])
{
	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++)
		occurs[axis] = arena_alloc(arena, sweep->labels[axis].count * sizeof(bool));
}

static struct sweep_group *group_of(struct sweep *sweep, const struct sweep_group *row)
{
	for (struct sweep_group *group = sweep->groups;
	     group && group < sweep->groups + sweep->group_count; group++) {
		if (!memcmp(group->changes, row->changes, sizeof(row->changes)) &&
		    look_alike(&group->before, &row->before) &&
		    look_alike(&group->after, &row->after))
			return group;
	}
	struct sweep_group *group = ARENA_APPEND(&sweep->arena, sweep->groups, sweep->group_count);

	*group = *row;
	occurs_init(&sweep->arena, sweep, group->occurs);
	return group;
}

static void compare_row(struct sweep *sweep, uint64_t index)
{
	struct sweep_group row = { 0 };
	struct start_input input;
	struct cds_archive archive;

	for (size_t axis = AXIS_COUNT; axis--; index /= sweep->labels[axis].count)
		row.example[axis] = index % sweep->labels[axis].count;
	make_row(sweep, row.example, &input, &archive);
	if (!assess(&input, sweep->request.before, &row.before))
		return;
	assess(&input, sweep->request.after, &row.after);
	sweep->rows++;
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
		double difference = gain(&row.before, &row.after, aspect);

		if (__builtin_fabs(difference) > aspects[aspect].least)
			row.changes[aspect] = difference > 0 ? CHANGE_BETTER : CHANGE_WORSE;
	}
	unsigned rank = rank_of(&row);

	if (rank < 2 * ASPECT_COUNT)
		row.amount = __builtin_fabs(gain(&row.before, &row.after, rank % ASPECT_COUNT));
	else if (same_text(row.before.mode, row.after.mode) || row.before.starts == 0)
		return;
	struct sweep_group *group = group_of(sweep, &row);

	sweep->changed++;
	sweep->worse += rank < ASPECT_COUNT;
	group->rows++;
	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++)
		group->occurs[axis][row.example[axis]] = true;
	/* By a margin, so that among equals the example is the first and most usual. */
	if (row.amount > group->amount * 1.01) {
		memcpy(group->example, row.example, sizeof(row.example));
		group->before = row.before;
		group->after = row.after;
		group->amount = row.amount;
	}
}

/* What keeps the attempt that `other` ends with from succeeding under `policy`; NULL if nothing. */
static char *why_not(struct start_input *input, const struct policy *policy,
		     const struct prospect *other)
{
	CLEANUP(start_deinit) struct start start;

	input->launch.target.policy = policy;
	start_init(&start, input);
	for (size_t i = 0; i < start.attempt_count; i++) {
		const struct attempt *attempt = &start.attempts[i];

		if (!same_text(attempt->name, other->attempt) || attempt->reach == 0)
			continue;
		AUTO_FREE char *obstruction = attempt_obstruction(&start, attempt);

		if (obstruction)
			return xformat("%s tries %s in [0x%" PRIx64 ", 0x%" PRIx64 "), but %s",
				       policy->name, attempt->name, attempt->window.start,
				       attempt->window.end, obstruction);
	}
	return NULL;
}

static const char *find_cause(struct sweep *sweep, const struct sweep_group *group)
{
	struct start_input input;
	struct cds_archive archive;

	make_row(sweep, group->example, &input, &archive);
	char *cause = why_not(&input, sweep->request.after, &group->before)
			      ?: why_not(&input, sweep->request.before, &group->after);

	return cause ? arena_adopt(&sweep->arena, cause) : NULL;
}

static int worst_first(const void *one, const void *other)
{
	const struct sweep_group *a = one, *b = other;
	int order = compare_u64(rank_of(a), rank_of(b));

	order = order ?: (a->amount < b->amount) - (a->amount > b->amount);
	order = order ?: compare_u64(b->rows, a->rows);
	for (size_t axis = 0; !order && axis < AXIS_COUNT; axis++)
		order = compare_u64(a->example[axis], b->example[axis]);
	return order;
}

struct error *sweep_run(struct sweep *sweep, const struct sweep_request *request)
{
	uint64_t count = 1;

	*sweep = (struct sweep){ *request };
	choose_axes(sweep);
	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++)
		count = multiply_saturated(count, sweep->labels[axis].count);
	if (count > SWEEP_MOST_ROWS)
		return error_usage("--heap and --maps multiply to more than %d rows",
				   SWEEP_MOST_ROWS);
	for (uint64_t index = 0; index < count; index++)
		compare_row(sweep, index);
	for (size_t i = 0; i < sweep->group_count; i++)
		sweep->groups[i].cause = find_cause(sweep, &sweep->groups[i]);
	SORT(sweep->groups, sweep->group_count, worst_first);
	return NULL;
}

void sweep_deinit(struct sweep *sweep)
{
	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++)
		strings_deinit(&sweep->labels[axis]);
	arena_deinit(&sweep->arena);
}

/* The values that occur, unless all do. Three or more heaps in a row are named by their ends. */
static char *describe_axis(const struct sweep *sweep, enum sweep_axis axis, const bool *occurs)
{
	AUTO_STRINGS struct strings parts = { 0 };
	const struct strings *labels = &sweep->labels[axis];
	size_t absent = 0;

	for (size_t i = 0; i < labels->count; i++)
		absent += !occurs[i];
	if (!absent)
		return NULL;
	if (axis != AXIS_HEAP && 2 * absent + 1 < labels->count) {
		for (size_t i = 0; i < labels->count; i++) {
			if (!occurs[i])
				strings_add(&parts, "%s%s", parts.count ? "" : "not ",
					    labels->items[i]);
		}
		return strings_join(&parts, " or ");
	}
	for (size_t first = 0, last; first < labels->count; first = last + 1) {
		for (last = first; axis == AXIS_HEAP && occurs[last] && last + 1 < labels->count &&
				   occurs[last + 1];)
			last++;
		if (last > first + 1)
			strings_add(&parts, "%s to %s", labels->items[first], labels->items[last]);
		else if (occurs[last = first])
			strings_add(&parts, "%s", labels->items[first]);
	}
	return strings_join(&parts, ", ");
}

char *sweep_conditions(const struct sweep *sweep, bool *const occurs[AXIS_COUNT])
{
	AUTO_STRINGS struct strings conditions = { 0 };

	for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++) {
		AUTO_FREE char *values = describe_axis(sweep, axis, occurs[axis]);

		if (values)
			strings_add(&conditions, "%s%s", axis == AXIS_HEAP ? "heap " : "", values);
	}
	return conditions.count ? strings_join(&conditions, "; ") : xstrdup("all kinds");
}

enum finding_id aspect_finding(enum aspect aspect)
{
	return aspects[aspect].finding;
}

static struct label figure_of(const struct prospect *prospect, enum aspect aspect)
{
	if (aspect <= ASPECT_ARCHIVE)
		return percent_label(aspect == ASPECT_START ? prospect->starts : prospect->archive);
	if (aspect == ASPECT_DECODING)
		return label_format("%.1f instructions", prospect->instructions);
	return label_format("%.1f bits", prospect->random_bits);
}

static void judge_aspect(const struct sweep *sweep, enum aspect aspect, struct findings *findings)
{
	static const char *const verbs[ASPECT_COUNT] = { "starts", "maps it", "takes", "has" };
	const struct sweep_group *worst = NULL;
	AUTO_ARENA struct arena arena = { 0 };
	bool *occurs[AXIS_COUNT];
	uint64_t rows = 0;

	occurs_init(&arena, sweep, occurs);
	for (size_t i = 0; i < sweep->group_count; i++) {
		const struct sweep_group *group = &sweep->groups[i];

		if (group->changes[aspect] != CHANGE_WORSE)
			continue;
		rows += group->rows;
		if (!worst || gain(&group->before, &group->after, aspect) <
				      gain(&worst->before, &worst->after, aspect))
			worst = group;
		for (enum sweep_axis axis = 0; axis < AXIS_COUNT; axis++) {
			for (size_t value = 0; value < sweep->labels[axis].count; value++)
				occurs[axis][value] |= group->occurs[axis][value];
		}
	}
	if (!worst)
		return;
	AUTO_FREE char *conditions = sweep_conditions(sweep, occurs);
	bool crashes = aspect == ASPECT_START &&
		       worst->after.crashes > worst->before.crashes + NEGLIGIBLE_RISK;

	findings_add(findings, aspects[aspect].finding,
		     "The JVM %s in %" PRIu64 " of %" PRIu64
		     " rows: %s. In one it %s %s%s, where it was %s.",
		     crashes ? "crashes on a base that it cannot decode" : aspects[aspect].effect,
		     rows, sweep->rows, conditions, verbs[aspect],
		     figure_of(&worst->after, aspect).text,
		     aspect <= ASPECT_ARCHIVE ? " of the time" : "",
		     figure_of(&worst->before, aspect).text);
}

void sweep_judge(const struct sweep *sweep, uint64_t allowed, struct findings *findings)
{
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
		if (allowed & BIT(aspect))
			findings->criteria.rulings[aspects[aspect].finding] = RULING_ALLOWED;
		judge_aspect(sweep, aspect, findings);
	}
	if (!sweep->rows)
		findings_add(
			findings, FINDING_NOTHING_COMPARED,
			"The JVM gives up before its first attempt in every row, so nothing is "
			"compared. `klassplan plan` with the same options says why.");
}
