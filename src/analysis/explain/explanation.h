/* All that can be said of an observed start: what it was, and whether it follows the rules. */
#pragma once

#include "analysis/explain/fit.h"
#include "analysis/finding.h"
#include "analysis/plan/budget_advice.h"
#include "scenario/scenario.h"

/* The reservation, replayed to find the attempt that gave its address. It points into itself. */
struct provenance {
	struct cds_archive archive;
	struct start start;
	const struct attempt *attempt; /* NULL if none can give the address. */
	bool accounted_for; /* The heap and the map explain why no better address came out. */
};

/* How one CPU comes by the address, when the CPU is not known. */
struct candidate {
	const struct cpu *cpu;
	const char *attempt;
	bool accounted_for;
};

enum cause {
	CAUSE_NONE, /* It did not die, as far as the input shows. */
	CAUSE_NATIVE_MEMORY,
	CAUSE_ADDRESS_LIMIT,
	CAUSE_THREAD_CREATION,
	CAUSE_HEAP_RESERVATION,
	CAUSE_JAVA_HEAP,
	CAUSE_METASPACE,
	CAUSE_CLASS_SPACE,
	CAUSE_ARCHIVE_FILE,
	CAUSE_AOT_CODE,
	CAUSE_BAD_OPTION,
	CAUSE_SIGNAL,
	CAUSE_INTERNAL_ERROR,
};

struct space_use {
	struct optional used, committed;
	struct optional limit; /* The class space's reservation, or MaxMetaspaceSize. */
};

struct metaspace_use {
	struct space_use all, class_space;
	const char *sized_by; /* The flag behind the class space's size; NULL if unknown. */
	struct optional classes, loaders;
};

/* Points into itself, so it cannot be moved. */
struct explanation {
	const struct observation *observation;
	struct target target; /* The observation's, and what only one target could have printed. */
	enum tristate consistent;
	struct fit fit;
	struct layout layout; /* As seen; what was not seen is from the rules, if they fit. */

	struct provenance provenance;
	struct candidate candidates[FIT_MAX_CPUS];
	size_t candidate_count;

	enum cause cause;
	char *death; /* The cause as a clause; NULL without one. */
	bool death_involves_layout;
	struct metaspace_use metaspace;

	/* The start as planned under its `ulimit -v`, if that is to blame; else NULL. */
	struct scenario *budget;
	struct inputs budget_inputs;
	struct deployment budget_host;
	struct advice advice;

	char *verdict;
	struct findings findings;
	struct strings assumptions;
};

/* `observation` must outlive the explanation. */
void explanation_init(struct explanation *explanation, const struct observation *observation);
void explanation_deinit(struct explanation *explanation);

/* The steps that have files of their own. */

/* contradictions.c: figures that are stated twice, such as a range and its size. */
void contradictions_within_lines(const struct observation *observation, struct findings *findings);

/* Lines against each other. The model says this better, where it has rules. */
void contradictions_between_lines(const struct observation *observation, struct findings *findings);

/* provenance.c: `layout` is the observed one, as the model recomputed it. */
void provenance_init(struct provenance *provenance, const struct observation *observation,
		     const struct layout *layout);

/* failure_findings.c: sets the cause, and adds a finding for each failure that was seen. */
void judge_death(struct explanation *explanation);
extern const char *const cause_names[]; /* NULL for none. */

/* metaspace_findings.c */
void measure_metaspace(struct explanation *explanation);
void judge_metaspace_room(struct explanation *explanation);

/* complaint_findings.c */
void judge_complaints(struct explanation *explanation);

/* The gravest complaint as a clause, to be freed; NULL if no archive was lost, unless `always`. */
char *summarise_complaints(const struct observation *observation, bool always);

/* Whether `complaint` only sums up another complaint. */
bool complaint_is_repeat(const struct observation *observation,
			 const struct seen_complaint *complaint);
const char *complaint_effect_name(const struct seen_complaint *complaint);

/* crash_findings.c */

/* "protection-zone", "archive", "gap", "class-space", "heap" or "outside". */
const char *explanation_spot(const struct explanation *explanation, uint64_t address);

/* What a register's value could be to the encoding; NULL if nothing. The caller frees it. */
char *explanation_of_register(const struct explanation *explanation,
			      const struct seen_register *seen);
