/* What `ulimit -v` does to a start: ends it, costs it the archive, or leaves it little room. */
#include <inttypes.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

static char *describe_need(const struct shortfall *shortfall, uint64_t limit)
{
	uint64_t need = add_saturated(shortfall->item.size, shortfall->item.slack);
	uint64_t left = limit - shortfall->reserved;

	if (shortfall->item.reserve_failure == RESERVE_FAILURE_LOADER)
		return xstrdup("the limit is far too low (ulimit counts in K, --address-limit in "
			       "bytes)");
	if (need <= left)
		return xstrdup("ZGC may take only half of the limit for it");
	if (shortfall->arenas)
		return xformat("it needs %s, and %s is left, since glibc has taken %s for the "
			       "malloc arenas of threads",
			       size_label(need).text, size_label(left).text,
			       size_label(shortfall->arenas).text);
	return xformat("it needs %s, and %s is left", size_label(need).text, size_label(left).text);
}

static struct finding *report_end(const struct start *start, uint64_t limit,
				  struct findings *findings)
{
	struct budget_input budget_input = start_budget_input(start);
	AUTO_FREE char *need = describe_need(&start->shortfall, limit);
	AUTO_FREE char *words = shortfall_text(start);

	return findings_add(
		findings, FINDING_OVER_ADDRESS_LIMIT,
		"These flags need a limit of %s. Under %s the JVM %sis "
		"denied its %s%s: %s. It %s%s",
		need_label(budget_needed_limit(&budget_input)).text, limit_label(start).text,
		start->archive_limited && start->cds_dropped > 0 ? "silently drops CDS, and then "
								 : "",
		start->shortfall.item.name, how_often(start->over_limit).text, need,
		words ? "exits: " : "dies without a message.", words ?: "");
}

static struct finding *report_tightness(const struct start *start, uint64_t limit,
					struct findings *findings)
{
	struct budget_input budget_input = start_budget_input(start);
	struct growth growth = budget_growth(&budget_input);
	struct optional spare = budget_spare(&budget_input, limit);

	if (!spare.set || spare.value >= growth.total)
		return NULL;
	if (!growth.arenas)
		return findings_add(findings, FINDING_ADDRESS_LIMIT_TIGHT,
				    "Under ulimit -v %s the JVM starts with %s to spare, but an "
				    "application's threads and native memory may take %s.",
				    size_label(limit).text, size_label(spare.value).text,
				    size_label(growth.total).text);
	return findings_add(
		findings, FINDING_ADDRESS_LIMIT_TIGHT,
		"Under ulimit -v %s the JVM starts, but has only %s for more. As threads start, "
		"glibc takes up to %s of that for malloc arenas, and an application may add %s.",
		size_label(limit).text, size_label(spare.value).text,
		size_label(growth.arenas).text, size_label(growth.total - growth.arenas).text);
}

/* The gravest finding on the limit; NULL if the limit is ample. */
static struct finding *report_limit(const struct scenario *scenario, uint64_t limit,
				    struct findings *findings)
{
	const struct start *start = &scenario->start;
	const struct outcome *outcome = &scenario->outcome;
	bool one_start = outcome->basis == BASIS_AT || outcome->basis == BASIS_SEED;

	if (one_start ? start->over_limit > 0 && !outcome_starts(outcome)
		      : start->over_limit > NEGLIGIBLE_RISK)
		return report_end(start, limit, findings);
	if (start->archive_limited && start->cds_dropped > NEGLIGIBLE_RISK)
		return findings_add(findings, FINDING_NO_ROOM_FOR_ARCHIVE,
				    "Under %s the archive finds no room%s, and the JVM "
				    "silently goes on without CDS.",
				    limit_label(start).text, how_often(start->cds_dropped).text);
	return start->probability > 0 ? report_tightness(start, limit, findings) : NULL;
}

void judge_address_limit(const struct scenario *scenario, struct findings *findings)
{
	const struct start *start = &scenario->start;
	uint64_t limit = machine_address_room(&start->launch.machine);
	struct finding *finding =
		is_limited(start) ? report_limit(scenario, limit, findings) : NULL;

	if (!finding)
		return;
	CLEANUP(advice_deinit) struct advice advice;

	advice_init(&advice, scenario);
	AUTO_FREE char *flags = advice_text(&advice);
	uint64_t floor = align_up(advice.total, MIB(1));

	if (!advice.fits)
		finding_set_fix(
			finding,
			"raise the limit: no flags fit it. The floor is %s (ulimit -v %" PRIu64
			"), with %s",
			need_label(floor).text, floor / KIB(1), flags);
	else if (advice.flags.count || advice.needs_one_arena)
		finding_set_fix(finding, "%s", flags);
	else
		finding_set_fix(finding, "raise the limit");
}
