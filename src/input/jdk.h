/* An installed JDK or JRE, of any CPU. */
#pragma once

#include "input/binary/libjvm.h"
#include "model/options/option.h"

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

/* Sets `declared` in each -XX flag that the model lacks. */
MUST_USE struct error *jdk_declare_flags(const struct jdk *jdk, struct jvm_options *options);
