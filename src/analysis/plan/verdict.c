/* The sentence with which a report on a start opens. */
#include <inttypes.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

static const char *contents(const struct shape *shape)
{
	if (shape->split_klass_region)
		return "class space and archive, in the proposed split layout,";
	if (!shape->class_space_size)
		return "the archive";
	return shape->archive_size ? "archive and class space" : "the class space";
}

static char *describe_place(const struct outcome *outcome)
{
	const struct attempt *attempt = outcome->attempt;

	if (outcome->basis != BASIS_EXAMPLE || attempt->choices == 1)
		return xformat("at 0x%" PRIx64, outcome->address);
	if (attempt->method == METHOD_OS)
		return xformat("where the OS chooses, such as 0x%" PRIx64, outcome->address);
	return xformat("at one of %" PRIu64 " random addresses, such as 0x%" PRIx64,
		       attempt->choices, outcome->address);
}

static char *describe_layout(const struct outcome *outcome)
{
	const struct layout *layout = &outcome->layout;
	struct label encoding = label_format("without narrow Klass IDs");

	if (layout->narrow_klass)
		encoding = label_format("with %s and shift %u",
					layout->encoding.base ? "that base" : "base 0",
					layout->encoding.shift);
	if (!outcome->attempt)
		return xformat("it has no archive and no class space, and runs %s", encoding.text);
	AUTO_FREE char *place = describe_place(outcome);
	bool usually = outcome->basis == BASIS_EXAMPLE && attempt_probability(outcome->attempt) < 1;

	return xformat("it %sputs %s %s, %s", usually ? "most often " : "",
		       contents(&layout->shape), place, encoding.text);
}

char *start_verdict(const struct scenario *scenario)
{
	const struct outcome *outcome = &scenario->outcome;
	const struct start *start = &scenario->start;
	double probability = start->probability;
	struct label target = target_label(scenario_target(scenario));

	if (probability == 0 && start->over_limit > 0)
		return xformat("%s does not start under %s: no room is left for the %s.",
			       target.text, limit_label(start).text, start->shortfall.item.name);
	if (start->split.applied && !split_in_effect(&start->split))
		return xformat("The proposed split layout %s the archive on %s.",
			       start->split.fits == TRI_NO ? "cannot hold" : "may not hold",
			       target.text);
	if (probability == 0)
		return xformat("%s does not start.", target.text);
	if (!outcome_starts(outcome) && outcome->basis == BASIS_AT)
		return xformat("%s never starts at 0x%" PRIx64 ".", target.text, outcome->address);
	if (!outcome_starts(outcome))
		return xformat("%s fails in this draw, and starts in %s of all.", target.text,
			       percent_label(probability).text);
	AUTO_FREE char *layout = describe_layout(outcome);

	if (outcome->basis == BASIS_AT || outcome->basis == BASIS_SEED)
		return xformat("%s can start this way: %s.", target.text, layout);
	if (probability < 1 - NEGLIGIBLE_RISK)
		return xformat("%s starts only %s of the time: then %s.", target.text,
			       percent_label(probability).text, layout);
	if (start->archive_limited && !outcome->layout.shape.archive_size)
		return xformat("%s starts, but ulimit -v makes it drop CDS: %s.", target.text,
			       layout);
	return xformat("%s starts: %s.", target.text, layout);
}
