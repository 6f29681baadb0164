/* What there is to say about a planned start. `check` takes the parts one by one. */
#pragma once

#include "analysis/finding.h"
#include "analysis/plan/budget_advice.h"

/* A start that fails less often than this counts as safe. */
#define NEGLIGIBLE_RISK 1e-6

/* The answer of `plan`, and of a row of `compare`. A zeroed one is empty. */
struct plan {
	const struct scenario *scenario;
	struct findings findings;
	struct advice advice;
	char *verdict;
};

void plan_init(struct plan *plan, const struct scenario *scenario);
void plan_deinit(struct plan *plan);

/* All the findings of a plan. */
void judge_start(const struct scenario *scenario, struct findings *findings);

/* Adds a finding if the release's rules are extrapolated. */
void judge_release(const struct release *release, struct findings *findings);

/* The release, and what the JVM says of its flags. */
void judge_launch(const struct scenario *scenario, struct findings *findings);

/* How the reservation or `ulimit -v` can end any start, or the one that --at or --seed picks. */
void judge_reservation(const struct scenario *scenario, struct findings *findings);

/* " in 12% of starts", or nothing for what is certain. */
struct label how_often(double probability);

/* archive_findings.c: why an archive is not used. `sequel` is a blank and a sentence, or "". */
void judge_archives(const struct scenario *scenario, struct findings *findings);
void judge_cds_off(const struct start *start, struct findings *findings);
void judge_operand(const struct scenario *scenario, struct findings *findings);
void judge_unreadable(const struct scenario *scenario, const struct archive_file *file,
		      const char *sequel, struct findings *findings);
struct finding *judge_mismatch(const struct scenario *scenario, const struct mismatch *mismatch,
			       enum finding_id id, const char *sequel, struct findings *findings);

/* size_findings.c: the mapped `size` against the release's limits and the Klass range. */
void judge_archive_size(const struct scenario *scenario, struct findings *findings);
void judge_dump_limit(const struct start *start, uint64_t size, struct findings *findings);

/* A class space that is trimmed, or that reaches beyond the Klass range. */
void judge_class_space(const struct start *start, struct findings *findings);

/* Whether split mode is needed and, if it was asked for, whether it fits. */
void judge_split(const struct split *split, uint64_t size, struct findings *findings);

/* What --klass-bits previews. It follows judge_split(). */
void judge_klass_room(const struct klass_room *room, bool compact_headers,
		      struct findings *findings);

/* The start in both layouts. False unless split mode fits, and is applied or needed. */
bool split_alternatives(const struct start *start, struct shape *normal, struct shape *proposed);

/* budget_findings.c: what `ulimit -v` denies, and the flags that fit it. */
void judge_address_limit(const struct scenario *scenario, struct findings *findings);

/* obstruction.c: what lowers the odds of an attempt, or NULL. The caller frees it. */
char *attempt_obstruction(const struct start *start, const struct attempt *attempt);

/* Why no attempt of this start gives `address`. The caller frees it. */
char *address_obstruction(const struct start *start, uint64_t address);

/* The largest vacant stretch where the attempt looks; empty if there is none. */
struct range attempt_largest_hole(const struct start *start, const struct attempt *attempt);

/* "the largest hole is 512M, at [...), and 1040M is needed". The caller frees it. */
char *hole_description(struct range hole, uint64_t size, uint64_t alignment);

/* verdict.c: the outcome in one sentence. The caller frees it. */
char *start_verdict(const struct scenario *scenario);

/* command_findings.c: the words before and after the JVM's options. */
void judge_command(const struct scenario *scenario, struct findings *findings);

/* The words of a launch that are not known. */
void judge_unknown_words(const struct scenario *scenario, struct findings *findings);

/* large_page_findings.c: what large pages do to the heap. */
void judge_large_pages(const struct start *start, struct findings *findings);

/* container_findings.c */

/* If `path` is in an image, says in the finding which layer last changed or removed it. */
void finding_blame(struct finding *finding, const struct sysroot *sysroot, const char *path);
void finding_blame_file(struct finding *finding, const struct location *file);
void blame_mismatch(struct finding *finding, const struct scenario *scenario,
		    const struct mismatch *mismatch);

/* Adds a finding if the container would not get to run its command, and says whether it did. */
bool judge_container(const struct scenario *scenario, struct findings *findings);
