/* Which of the classes in a jar an archive holds, and why it lacks the others. */
#pragma once

#include "analysis/finding.h"
#include "analysis/size/absence.h"

struct jar_coverage {
	const struct listed_jar *jar;
	size_t archived;
	struct strings missing[ABSENCE_COUNT]; /* The names of classes, in order. */
};

/* The classes that are missing for one reason at the root, which may be in a supertype. */
struct root_cause {
	enum absence reason;
	const struct listed_jar *jar; /* The one to mend, or NULL if the cause is not one jar's. */
	const char *text;	      /* A clause: "javax.inject.jar is too old". */
	struct strings classes;	      /* In order. Those that only the dump's log names too. */
	size_t logged;		      /* How many of them the dump's log names. */
};

/* A zeroed one is empty. It borrows the jars and all names, and the rest is in its arena. */
struct coverage {
	struct jar_coverage *items; /* One for each jar, in their order. */
	size_t count;
	struct root_cause **causes; /* The largest first. ABSENT_NOT_LOADED is not among them. */
	size_t cause_count;
	struct arena arena;
};

/*
 * The classes of a base archive count too. `log` is NULL without one. Adds findings on jars that
 * cannot be archived or read.
 */
void coverage_init(struct coverage *coverage, const struct source_finder *finder,
		   const struct dump_log *log, struct findings *findings);

/* The reason for which most of the jar's classes are missing. */
enum absence coverage_main_absence(const struct jar_coverage *coverage);
