/* Loads classes as a started JVM would, and adds the finding that stops it. For program.c. */
#pragma once

#include "analysis/check/context.h"
#include "jdk/class_search.h"
#include "jdk/module_path.h"

#define FIX_PATH "correct the path or the working directory"
#define FIX_REBUILD "build it again, and see that it is copied whole"

struct program {
	struct check_context *context;
	int release;
	struct class_search search;
	struct module_path modules;
	struct map loaded;   /* The names of the classes that were looked at. */
	bool has_own_loader; /* -Djava.system.class.loader has been loaded. */
};

void program_deinit(struct program *program);

/* The check ends at its first finding, or at a file that is out of sight. */
bool program_is_stopped(const struct program *program);

/* Earlier checks tell of most files that a volume covers, or that an image's user may not read. */
void program_stop_at_unseen(struct check_context *context, const char *path);

/*
 * Something is not there. That is a fault where the run is known to be; elsewhere it may only be
 * out of sight. `path` is the file to blame, or NULL.
 */
void program_stop_at_absent(struct program *program, const char *path, const char *what,
			    const char *fix);

/* Another check tells of the words that are not known. */
void program_stop_at_unknown(struct check_context *context);

bool program_jdk_has_module(struct program *program, const char *name);

/* verify_class_version() in classFileParser.cpp. `what` begins a sentence. */
void program_check_version(struct check_context *context, const char *what, uint16_t major,
			   uint16_t minor);

enum class_role {
	ROLE_MAIN,
	ROLE_INTERFACE,
	ROLE_LATE, /* It is loaded only if the program uses some part of the JDK. */
	ROLE_OTHER,
};

/*
 * Loads a class and its supertypes, and returns the best main method among them. `what` is as "the
 * main class a.B".
 */
enum main_method program_load_class(struct program *program, const char *name, const char *what,
				    enum class_role role);

/* LauncherHelper.loadMainClass() and validateMainMethod(). `shown` is what a report may repeat. */
void program_load_main_class(struct program *program, const char *written, const char *shown);

/* InstrumentationImpl.loadClassAndStartAgent(). The JVM aborts if it fails. */
void program_start_agent(struct program *program, const struct agent *agent);
