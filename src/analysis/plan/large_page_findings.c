/* What large pages do to the heap, which the JVM does not say. */
#include "analysis/plan/start_findings.h"

static void judge_unavailable(const struct launch *launch, struct findings *findings)
{
	const struct system *system = launch->target.system;

	if (system->lacks_large_pages && flag_on(&launch->flags, FLAG_LARGE_PAGES))
		findings_add(findings, FINDING_NO_LARGE_PAGES,
			     "-XX:+UseLargePages has no effect on %s.", system->name);
	else if (large_pages_want_transparent(&launch->flags))
		findings_add_with_fix(
			findings, FINDING_NO_LARGE_PAGES,
			"write madvise to /sys/kernel/mm/transparent_hugepage/enabled, or remove "
			"the flag",
			"-XX:+UseTransparentHugePages has no effect: the kernel's mode for them is "
			"never.");
	else if (large_pages_want_pool(&launch->target, &launch->flags) &&
		 !flag_on(&launch->flags, FLAG_AGGRESSIVE_HEAP))
		findings_add_with_fix(findings, FINDING_NO_LARGE_PAGES,
				      system == &system_linux
					      ? "fill a pool with vm.nr_hugepages; or name the "
						"size that has one with -XX:LargePageSizeInBytes"
					      : "give the user the right to lock pages in memory",
				      "The JVM uses no large pages: no pool of the size that it "
				      "asks for, or of a smaller one, has a free page.");
}

void judge_large_pages(const struct start *start, struct findings *findings)
{
	const struct settings *with = &start->settings;
	struct label page = size_label(with->large_pages.largest);
	struct launch launch = start->launch;
	struct settings without;

	if (!with->large_pages.size)
		judge_unavailable(&launch, findings);
	if (!with->large_pages.largest)
		return;
	launch.machine.huge_pages = (struct huge_pages){ .thp = THP_NEVER };
	ergonomics_apply(&launch, &without, NULL);
	if (without.compressed_oops && !with->compressed_oops)
		finding_set_fix(
			findings_add(findings, FINDING_LARGE_PAGES_COST_OOPS,
				     "Pages of %s turn compressed oops off: one of them must fit "
				     "below the heap, within the reach of an oop.",
				     page.text),
			"give -Xmx%s or less", size_flag_label(with->compressed_oops_max).text);
	else if (with->heap_size > without.heap_size)
		findings_add(findings, FINDING_LARGE_PAGES_GROW_HEAP,
			     "Pages of %s round the heap up from %s to %s.", page.text,
			     size_label(without.heap_size).text, size_label(with->heap_size).text);
}
