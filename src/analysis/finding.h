/*
 * Findings: what a report has to say about a start, an archive or a log, and what to do about it.
 * The catalogue gives each finding its harm, the harm gives its severity, and the severities give
 * the verdict. To add a finding, add a row to catalogue.def and call findings_add(). The message of
 * a doubt (HARM_UNKNOWN) names the missing fact, and its fix the option that gives that fact.
 */
#pragma once

#include "base/arena.h"

/* What happens because of a finding, the least grave first. */
enum harm {
	HARM_NONE,	 /* Worth knowing, or costs only a little start-up time. */
	HARM_UNINTENDED, /* The same, but probably not meant. Its warning passes --strict. */
	HARM_RISK,	 /* Works as it is, but may break, or may not give what it is for. */
	HARM_UNKNOWN,	 /* A doubt: the answer hangs on a fact that klassplan could not get. */
	HARM_TOO_LARGE,	 /* The archive exceeds what HotSpot can dump or place. */
	HARM_FAULT,	 /* A limit is exceeded, or the input or the answer is wrong. */
	HARM_APP_CLASSES_LOST, /* The archive is mapped, but the application comes from its jars. */
	HARM_STALE_CODE,       /* The JVM runs archived classes that differ from the jars. */
	HARM_NO_PROGRAM,       /* The JVM starts, but does not get to the program. */
	HARM_NOT_WRITTEN,      /* The run does not leave the file that it is asked to write. */
	HARM_BAD_LAUNCH,       /* java refuses the launch over a fault that a plan can pass over. */
	HARM_NO_START,	       /* The JVM exits or crashes while it starts. */
	HARM_CDS_OFF,	       /* An option turns CDS off, perhaps on purpose. */
	HARM_ARCHIVE_UNUSED,   /* The JVM runs without the archive. */
	HARM_CUT_SHORT,	       /* The same, since a part of the file is missing. */
	HARM_NO_JVM,	       /* The container does not get as far as a JVM. */
};

enum severity {
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_DOUBT, /* Only in a gate. Shown as a warning, and makes the verdict UNKNOWN. */
	SEVERITY_ERROR,
};

/* The worst last. */
enum verdict {
	VERDICT_PASS,
	VERDICT_UNKNOWN,
	VERDICT_FAIL,
};

enum finding_id {
#define FINDING(constant, name, harm) constant,
#include "analysis/catalogue.def"
#undef FINDING
	FINDING_COUNT,
};

enum __attribute__((packed)) ruling {
	RULING_NONE,
	RULING_ERROR,	/* --error */
	RULING_ALLOWED, /* --allow: an error becomes a warning; a doubt or a warning, a note. */
};

/* What a severity depends on besides the harm. All zero for a report that only describes. */
struct criteria {
	bool is_gate;	  /* The question is whether the archive serves, as in `check`. */
	bool has_mapped;  /* The subject is a running JVM that has mapped its archives. */
	bool only_writes; /* What the run writes does not depend on the archives that it loads. */
	bool strict;	  /* Warnings count as errors. */
	enum ruling rulings[FINDING_COUNT];
};

/* The layer of an image that last changed or removed the file that a finding is about. */
struct finding_layer {
	unsigned number;	   /* From 1; 0 if there is none. */
	const char *digest, *step; /* Borrowed from the image. `step` may be NULL. */
	bool removed;
	const char *path;
};

struct finding {
	enum finding_id id;
	enum severity severity; /* Set by findings_add() alone. */
	const char *excuse;	/* Why the severity is lower than usual, as a sentence; or NULL. */
	bool let_through;	/* Only --allow keeps the finding from deciding the verdict. */
	const char *message;
	const char *fix; /* NULL if there is nothing to do. */
	struct finding_layer layer;
	struct arena *arena; /* That of its list. */
};

/* A zeroed list is empty. Set `criteria` before the first addition. */
struct findings {
	struct criteria criteria;
	struct finding *items;
	size_t count;
	struct arena arena;
};

#define AUTO_FINDINGS CLEANUP(findings_deinit)

void findings_deinit(struct findings *findings);

/* The result is valid until the next addition. */
struct finding *findings_add(struct findings *findings, enum finding_id id, const char *format, ...)
	PRINTF(3, 4) __attribute__((returns_nonnull));

/* Likewise, with a fix that is a plain text or NULL. */
struct finding *findings_add_with_fix(struct findings *findings, enum finding_id id,
				      const char *fix, const char *format, ...) PRINTF(4, 5)
	__attribute__((returns_nonnull));

/* Adds the message and fix of a finding from another list, under this list's criteria. */
void findings_copy(struct findings *findings, const struct finding *original);
void findings_copy_all(struct findings *findings, const struct findings *originals);

void findings_remove(struct findings *findings, size_t index);
void finding_set_fix(struct finding *finding, const char *format, ...) PRINTF(2, 3);

/* Adds to the end of the finding's message. */
void finding_append(struct finding *finding, const char *format, ...) PRINTF(2, 3);

bool findings_has(const struct findings *findings, enum finding_id id);
enum harm findings_gravest_harm(const struct findings *findings);
enum verdict findings_verdict(const struct findings *findings);

enum harm finding_harm(enum finding_id id);
const char *finding_name(enum finding_id id);
extern const char *const severity_names[];

/* "pass", "unknown" or "fail" */
extern const char *const verdict_names[];
