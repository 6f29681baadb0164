/* Findings: what a report has to say about a start, an archive or a log, and what to do about it.
 */
#pragma once

#include "base/util.h"

enum severity {
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_ERROR, /* Makes the exit status 1. */
};

enum finding_id {
#define FINDING(constant, name, severity) constant,
#include "analysis/catalogue.def"
#undef FINDING
	FINDING_COUNT,
};

/* The layer of an image that last changed or removed the file that a finding is about. */
struct finding_layer {
	unsigned number;	   /* From 1; 0 if there is none. */
	const char *digest, *step; /* Borrowed from the image. `step` may be NULL. */
	bool removed;
	char *path;
};

struct finding {
	enum finding_id id;
	enum severity severity; /* The catalogue's, unless a command is stricter. */
	char *message;
	char *fix; /* NULL if there is nothing to do. */
	struct finding_layer layer;
};

/* A zeroed list is empty. */
struct findings {
	struct finding *items;
	size_t count;
};

#define AUTO_FINDINGS CLEANUP(findings_deinit)

void findings_deinit(struct findings *findings);

/* The result is valid until the next addition. */
struct finding *findings_add(struct findings *findings, enum finding_id id, const char *format, ...)
	PRINTF(3, 4) __attribute__((returns_nonnull));
void findings_remove(struct findings *findings, size_t index);
void finding_set_fix(struct finding *finding, const char *format, ...) PRINTF(2, 3);

bool findings_has(const struct findings *findings, enum finding_id id);

/* Adds to the end of its message. */
void finding_append(struct finding *finding, const char *format, ...) PRINTF(2, 3);

const char *finding_name(enum finding_id id);
const char *severity_name(enum severity severity);
