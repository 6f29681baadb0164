/* Which of the classes in a jar an archive holds, and why it lacks the others. */
#pragma once

#include "analysis/finding.h"
#include "analysis/size/sources.h"

/* But for the last, the jar or the archive shows each. */
enum absence {
	ABSENT_SHADOWED,
	ABSENT_AS_CUSTOM,
	ABSENT_SIGNED,
	ABSENT_NESTED,
	ABSENT_OLD_VERSION,
	ABSENT_NEW_VERSION,
	ABSENT_NO_CLASS_FILE,
	ABSENT_NOT_ON_CLASS_PATH,
	ABSENT_NOT_LOADED,
	ABSENCE_COUNT,
};

struct absence_text {
	const char *id;	   /* "signed-jar" */
	const char *cause; /* A clause: "the jar is signed". */
};

extern const struct absence_text absence_texts[ABSENCE_COUNT];

struct jar_coverage {
	const struct listed_jar *jar;
	size_t archived;
	struct strings missing[ABSENCE_COUNT]; /* The names of classes, in order. */
};

/* A zeroed one is empty. It borrows the jars. */
struct coverage {
	struct jar_coverage *items; /* One for each jar, in their order. */
	size_t count;
};

/* The classes of a base archive count too. Adds findings on jars that cannot be archived or read.
 */
void coverage_init(struct coverage *coverage, const struct source_finder *finder,
		   struct findings *findings);
void coverage_deinit(struct coverage *coverage);

/* The reason for which most of its classes are missing. */
enum absence coverage_main_absence(const struct jar_coverage *coverage);
