/*
 * What a JVM's log says of single classes: which ones a run loaded, and which ones a dump left out.
 * Any decorators will do. Other lines may hold secrets, so nothing of them is kept.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/strings.h"

/* The loads of one name. Each loader and each run may load it again. */
struct class_load {
	struct class_load *next;
	/* "/app/a.jar", "app.jar!/lib/b.jar", "jrt:/java.base", or NULL if no line gives one. */
	const char *place;
	uint64_t count;
	uint64_t served; /* How many of the loads the JVM took from an archive. */
	uint32_t index;	 /* In the list. */
	bool hidden;	 /* A lambda or the like. Its name lacks its number and address. */
	bool generated;	 /* A line says that it was made at run time. */
	char name[];	 /* As Class.getName() gives it. */
};

/* A zeroed one is empty. */
struct load_log {
	struct strings paths; /* The files of -Xlog:class+load. */
	struct background reading;
	struct error *error;

	/* Of a log with paths, these are complete after load_log_wait(). */
	struct class_load *first, *last;
	uint32_t count;
	uint64_t runs;		/* How often java.lang.Object was loaded. */
	bool used_this_archive; /* The run is known to have mapped the archive in question. */
	struct strings notes;	/* What was taken for granted, for `assumptions`. */
	struct map by_name[2];	/* Of ordinary classes, and of hidden ones. */
	struct map places;	/* By the source as it is logged. */
	struct logged_place *last_place;
	struct arena arena;
};

#define AUTO_LOAD_LOG CLEANUP(load_log_deinit)

/*
 * Starts to read the paths on a thread of its own, so that the archive can be read meanwhile. If
 * they lack the start of the run, it also reads the files that the JVM rotated out of the first.
 */
void load_log_start(struct load_log *log);

/* Fails if a file could not be read, or if no line names a class. */
MUST_USE struct error *load_log_wait(struct load_log *log);
void load_log_deinit(struct load_log *log);

/* Counts one load of the class `name`, which this cuts short if the class is hidden. */
struct class_load *load_log_add(struct load_log *log, char *name, bool served);

/* Of two reasons for one class, the earlier one in this list is the cause of the other. */
enum exclusion {
	EXCLUSION_SIGNED,
	EXCLUSION_JFR_EVENT,
	EXCLUSION_OLD_VERSION,
	EXCLUSION_SUPERTYPE,
	EXCLUSION_FAILED_VERIFICATION,
	EXCLUSION_IN_ERROR_STATE,
	EXCLUSION_REDEFINED,
	EXCLUSION_GENERATED,
	EXCLUSION_DUMP_ONLY,
	EXCLUSION_UNSUPPORTED_LOCATION,
	EXCLUSION_NOT_LINKED,
	EXCLUSION_NOT_FOUND,
	EXCLUSION_OTHER, /* The words are not known, so the line may be none of the JVM's. */
};

struct class_skip {
	struct class_skip *next;
	enum exclusion reason;
	const char *supertype; /* With EXCLUSION_SUPERTYPE. */
	char name[];
};

/* A zeroed one is empty. Hidden classes are not in it, since no name tells them apart. */
struct dump_log {
	struct class_skip *first, *last;
	struct map by_name;
	struct arena arena;
};

#define AUTO_DUMP_LOG CLEANUP(dump_log_deinit)

/* Reads the output of a training run or a dump. */
MUST_USE struct error *dump_log_read(struct dump_log *log, const struct strings *paths);
void dump_log_deinit(struct dump_log *log);
