/* What there is to say about a planned start. */
#pragma once

#include "analysis/finding.h"
#include "scenario/scenario.h"

/* A start that fails less often than this counts as safe. */
#define NEGLIGIBLE_RISK 1e-6

/* The release, and what the JVM says of its flags. */
void judge_launch(const struct scenario *scenario, struct findings *findings);

/* Why an archive is not used (archive_findings.c). */
void judge_archives(const struct scenario *scenario, struct findings *findings);

/* Its parts. `sequel` is a sentence to follow the message, with a blank before it, or "". */
void judge_unreadable(const struct scenario *scenario, const struct archive_file *file,
		      const char *sequel, struct findings *findings);
struct finding *judge_mismatch(const struct mismatch *mismatch, const char *sequel,
			       struct findings *findings);

/* The archive's size against the release's limits and the Klass range (size_findings.c). */
void judge_archive_size(const struct scenario *scenario, struct findings *findings);

/* What `ulimit -v` denies, and the flags that fit it (budget_findings.c). */
void judge_address_limit(const struct scenario *scenario, struct findings *findings);

/*
 * How the reservation can fail: over all starts, or in the one that --at or --seed picks. Includes
 * judge_address_limit().
 */
void judge_reservation(const struct scenario *scenario, struct findings *findings);

/* All of the above. */
void judge_start(const struct scenario *scenario, struct findings *findings);

/* " in 12% of starts", or nothing for what is certain. */
struct label how_often(double probability);

/* The outcome in one sentence. The caller frees it. */
char *start_verdict(const struct scenario *scenario);
