/* An installed JDK or JRE, of any CPU. */
#pragma once

#include "input/binary/libjvm.h"

/* A zeroed one is no JDK. */
struct jdk {
	char *home;
	char *vm_directory; /* Where libjvm.so and the default archives are. */
	struct libjvm libjvm;
};

/*
 * `path` is the JDK's home, its bin/java or its libjvm.so. Takes the JVM of `variant`, or with
 * NULL the first there is. Call jdk_deinit() even if this fails.
 */
MUST_USE struct error *jdk_init(struct jdk *jdk, const char *path, const struct variant *variant);
void jdk_deinit(struct jdk *jdk);

/* Moves the names of -XX flags that this JVM cannot know from `names` to `unknown`. */
MUST_USE struct error *jdk_sift_flags(const struct jdk *jdk, struct strings *names,
				      struct strings *unknown);
