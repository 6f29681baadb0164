/* Why an archive lacks a class: from the class file, its supertypes and the log of the dump. */
#pragma once

#include "analysis/size/sources.h"
#include "observe/log/class_log.h"

enum absence {
	/* The jars or the archive show these. */
	ABSENT_SHADOWED,
	ABSENT_AS_CUSTOM,
	ABSENT_SIGNED,
	ABSENT_NESTED,
	ABSENT_OLD_VERSION,
	ABSENT_NEW_VERSION,
	ABSENT_NO_CLASS_FILE,
	ABSENT_NOT_ON_CLASS_PATH,
	ABSENT_IN_FOLDER,
	ABSENT_JFR_EVENT,
	ABSENT_EXCLUDED_SUPERTYPE,
	ABSENT_MISSING_SUPERTYPE,
	/* Only the log of the dump shows these. */
	ABSENT_FAILED_VERIFICATION,
	ABSENT_IN_ERROR_STATE,
	ABSENT_REDEFINED,
	ABSENT_GENERATED,
	ABSENT_DUMP_ONLY,
	ABSENT_UNSUPPORTED_LOCATION,
	ABSENT_NOT_LINKED,
	ABSENT_NOT_FOUND,
	ABSENT_SKIPPED,

	ABSENT_NOT_LOADED, /* Nothing else explains it. */
	ABSENCE_COUNT,
};

struct absence_text {
	const char *id;	    /* "signed-jar" */
	const char *cause;  /* A clause: "the jar is signed". */
	const char *of_jar; /* If a jar is to blame, what follows its name: "is signed". */
};

extern const struct absence_text absence_texts[ABSENCE_COUNT];

struct blame {
	enum absence reason;	      /* The class's own. */
	enum absence root;	      /* That of the class or supertype where the trouble starts, */
	const struct listed_jar *jar; /* and the jar of that one, or NULL. */
};

/* Set the first four members, of which `log` may be NULL, and zero the rest. */
struct blamer {
	const struct source_finder *finder;
	const struct dump_log *log;
	struct arena *arena;
	bool knows_class_path; /* Every jar on it was read. */
	struct map supertypes; /* The blame of each class that has been asked for as one. */
};

/* Why the archive lacks `name`, whose class file is `class`; that is NULL if no jar has one. */
struct blame blame_class(struct blamer *blamer, const char *name, const struct jar_class *class);
