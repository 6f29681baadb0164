/* Why a JVM died: the judges of its failures, and what they share. For this folder only. */
#pragma once

#include <inttypes.h>

#include "analysis/explain/explanation.h"
#include "base/alloc.h"

#define DEFAULT_CLASS_SPACE GIB(1)

#define SIZE(bytes) size_label(bytes).text

/* What one failure amounts to. */
struct diagnosis {
	enum cause cause;
	char *clause; /* To follow the JVM's name: "ran out of ...". */
};

#define diagnose(cause, ...) ((struct diagnosis){ cause, xformat(__VA_ARGS__) })

/* Adds the finding for a failure that was seen, with the figures and a fix. */
typedef struct diagnosis failure_judge(struct explanation *explanation,
				       const struct seen_failure *failure);

/* shortage.c */
failure_judge judge_native_memory, judge_thread;

/* memory_findings.c */
failure_judge judge_direct_memory, judge_full_heap;
void answer_heap_hint(struct explanation *explanation);

/*
 * address_limit.c, for a JVM that is_under_ulimit(): plans its start under that limit, adds what
 * the flags need to `finding`, and makes flags that fit the finding's fix.
 */
struct diagnosis blame_address_limit(struct explanation *explanation, struct finding *finding,
				     const char *denied);

/* Whether by the budget that limit leaves room for an application. If so, `finding` says that. */
bool acquit_address_limit(struct explanation *explanation, struct finding *finding);

/* metaspace_findings.c */
failure_judge judge_full_class_space, judge_full_metaspace;

/* complaint_findings.c */
failure_judge judge_required_archive;

/* crash_findings.c: the signal or the internal error. */
struct diagnosis judge_crash(struct explanation *explanation);

/* code_findings.c: no cause, unless the crash is an illegal instruction in cached code. */
struct diagnosis judge_cached_code(struct explanation *explanation);

static inline bool failure_says(const struct seen_failure *failure, const char *words)
{
	return failure->text && strstr(failure->text, words);
}

/* " of 1G", or "". */
static inline struct label of_size(struct optional size)
{
	return label_if(size.set, " of %s", SIZE(size.value));
}

static inline bool runs_on(const struct explanation *explanation, const char *system)
{
	return explanation->target.system == system_by_name(system);
}

static inline bool runs_on_windows(const struct explanation *explanation)
{
	return runs_on(explanation, "windows") ||
	       explanation->observation->figures[FIGURE_WINDOWS_ERROR].set ||
	       explanation->observation->figures[FIGURE_COMMIT_FREE].set;
}

/* True also if the input shows neither its system nor its limits. */
static inline bool may_have_address_limit(const struct explanation *explanation)
{
	const struct system *system = explanation->target.system;
	const struct observation *observation = explanation->observation;

	if (observation->shows_rlimits && !observation->address_limit.set)
		return false;
	return !runs_on_windows(explanation) && !(system && system->lacks_address_limit);
}

static inline bool is_under_ulimit(const struct explanation *explanation)
{
	return explanation->observation->address_limit.set && may_have_address_limit(explanation);
}

static inline bool is_32_bit(const struct explanation *explanation)
{
	return explanation->target.cpu ? !target_is_64_bit(&explanation->target)
				       : explanation->observation->named_32_bit;
}
