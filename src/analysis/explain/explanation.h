/* Everything that can be said of an observed start: what it was, and whether it is as it should be.
 */
#pragma once

#include "analysis/explain/fit.h"
#include "analysis/finding.h"
#include "model/start.h"

/* The reservation, replayed to find the attempt that gave its address. It points into itself. */
struct provenance {
	struct archive archive;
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

/* failure_findings.c: what the message of a failed start means, and the flags to try. */
void judge_failures(struct explanation *explanation);

/* What the start died of, as a clause; NULL if no failure was seen. */
const char *failure_summary(const struct observation *observation);

/* crash_findings.c */
void judge_crash(struct explanation *explanation);

/* "protection-zone", "archive", "gap", "class-space", "heap" or "outside". */
const char *explanation_place(const struct explanation *explanation, uint64_t address);

/* What a register's value is, or could be, to the encoding; NULL if nothing. The caller frees it.
 */
char *explanation_of_register(const struct explanation *explanation,
			      const struct seen_register *seen);
