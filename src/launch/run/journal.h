/*
 * How the stand-in for java tells a run of --run-script of its calls. The journal holds a script's
 * variables, so it lives in memory: the copy of the JDK has only a link to its descriptor.
 */
#pragma once

#include "base/strings.h"
#include "io/file.h"

/* The JDK for which the stand-in answers. */
struct script_jdk {
	const char *home; /* NULL if only the other members name the JVM. */
	const char *release, *cpu, *os, *variant;
};

enum call_kind {
	CALL_LAUNCH = 'L',
	CALL_ANSWERED = 'A',   /* A question, such as -version. */
	CALL_UNANSWERED = 'U', /* A question to which only a running JVM has the answer. */
};

struct call {
	enum call_kind kind;
	const char *java; /* The path by which it was called. */
	const char *directory;
	const char *limits; /* From ulimits_of_this_process(). */
	struct strings arguments, variables;
};

/* For the run. */

struct journal {
	struct file file;
	struct strings pieces;
	size_t next;
};

/* Links the journal into the copy of `jdk` at `folder`. Needs journal_deinit() even if it fails. */
MUST_USE struct error *journal_init(struct journal *journal, const char *folder,
				    const struct script_jdk *jdk);
void journal_deinit(struct journal *journal);

/* Takes what was written since the last time, with `real` in the place of the `folder`. */
MUST_USE struct error *journal_load(struct journal *journal, const char *folder, const char *real);

/* False after the last whole record. The call borrows from the journal. */
bool journal_next(struct journal *journal, struct call *call);

/* For the stand-in, whose JDK is at `home`. */

bool journal_is_kept(const char *home);

/* The result borrows from `pieces`. */
MUST_USE struct error *journal_read_jdk(const char *home, struct strings *pieces,
					struct script_jdk *jdk);

/* Records this process, which was called as `java` with these `arguments`. */
MUST_USE struct error *journal_add(const char *home, enum call_kind kind, const char *java,
				   const struct strings *arguments);
