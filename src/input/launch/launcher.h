/* Where `java` stands in a command line, behind whatever starts it. */
#pragma once

#include "base/error.h"
#include "base/strings.h"

/* A zeroed one is empty. */
struct launcher {
	struct strings before; /* VARIABLE=value words, and wrappers with their options. */
	char *word;	       /* Such as "java" or a path; NULL if there are only JVM flags. */
	struct strings after;
};

/* Call launcher_deinit() even if this fails. */
MUST_USE struct error *launcher_init(struct launcher *launcher, const struct strings *args);
void launcher_deinit(struct launcher *launcher);

/* What the words before it assign to an environment variable, or NULL. */
const char *launcher_variable(const struct launcher *launcher, const char *name);
