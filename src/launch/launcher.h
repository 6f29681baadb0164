/*
 * How a launch reaches `java`: through variables, wrappers, scripts, or the lines of a Dockerfile.
 * It is read and never run. What cannot be read that way is kept as a gap.
 */
#pragma once

#include "launch/changed_files.h"
#include "launch/environment.h"

#define FIX_GIVE_JAVA "give the java command line that results"
#define FIX_RUN_SCRIPT FIX_GIVE_JAVA ", or have --run-script find it out"
#define FIX_WAIT_FOR_JAVA "use exec, or wait for java"

/* What `ulimit` has set. */
struct process_limit {
	char letter;
	const struct word *value;
};

/* What a process hands on to the next. */
struct process_state {
	struct environment environment;
	const char *directory;	       /* As the sysroot names it; NULL if nothing has set it. */
	struct optional address_limit; /* From `ulimit -v`; UINT64_MAX for unlimited. */
	struct process_limit *limits;
	size_t limit_count;
	const char *user; /* "USER[:GROUP]" of an image, if the launch changes to it; else NULL. */
};

/* Words of a launch that were not understood, so that the JVM may get other options. */
struct launch_gap {
	const char *words;  /* As they may be displayed: "`migrate` (entry.sh, line 12)". */
	const char *reason; /* A clause that follows the words: "runs a command". */
	const char *fix;
	bool fails; /* The launch was understood, and ends here without a JVM. */
};

/* A zeroed one is empty. */
struct launcher {
	struct arena *arena;
	struct words command;	    /* What is run first, after any NAME=value words. */
	struct process_state first; /* As that command finds it. */

	const char *word; /* Such as "java" or a path; NULL if there is none. */
	struct words after;
	bool script_used_path; /* A script that was run took java from PATH, not JAVA_HOME. */
	struct process_state process; /* As `java` finds it. */

	struct launch_gap *gaps;
	size_t gap_count;
	struct strings unset; /* Variables that were expanded without a value or a default. */
	struct strings assumptions;
	/* The first file of a redirection that this host could not open, as displayed; or NULL. */
	const char *unopened;
	struct launch_files files; /* Those that the launch may change before `java` starts. */
	bool starts_nothing;	   /* The launch was followed to its end, and ran only tools. */
};

/*
 * `args` are JVM flags, a command's words, or in one word a line for a shell or Dockerfile. They
 * start out with `environment`, and with the files and the working directory of `sysroot`.
 * The words must outlive the launcher.
 */
void launcher_init(struct launcher *launcher, const struct words *args,
		   const struct environment *environment, const struct sysroot *sysroot);
void launcher_deinit(struct launcher *launcher);

/* Whether the launch has no gap, changes no file, and gives `java` nothing that is unknown. */
bool launcher_is_known(const struct launcher *launcher);

/* environment_text() when `java` starts. */
const char *launcher_variable(const struct launcher *launcher, const char *name);

/* Adds a note, unless `notes` have it already or are too many to read. */
void launcher_note(struct strings *notes, const char *format, ...) PRINTF(2, 3);

/* Only the first of the `words` is displayed, and no value of it. */
void launcher_add_gap(struct launcher *launcher, const char *words, const char *fix,
		      const char *reason, ...) PRINTF(4, 5);
