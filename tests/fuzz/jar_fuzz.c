/* A jar as the program, as an agent and as a module: its directory, manifest and classes. */
#include <stdlib.h>

#include "base/alloc.h"
#include "harness.h"
#include "jdk/class_file.h"
#include "jdk/jar.h"

static void read_manifest(struct jar *jar)
{
	AUTO_FREE char *manifest = NULL;

	if (!succeeded(jar_manifest(jar, &manifest)))
		return;
	jar_launcher_fault(jar, manifest);
	manifest_bad_line(manifest);
	manifest_seals(manifest);
	free(manifest_attribute(manifest, "Main-Class"));
	free(manifest_agent_attribute(manifest, "Premain-Class"));
}

static void read_jar(const uint8_t *bytes, size_t size)
{
	AUTO_JAR struct jar *jar = NULL;

	if (!succeeded(jar_create_in_memory("a.jar", bytes, size, &jar)))
		return;
	for (const char *name; (name = jar_next(jar));) {
		AUTO_FREE char *entry = NULL;
		AUTO_CLASS_FILE struct class_file file = { 0 };

		error_destroy(jar_read(jar, 1 << 16, &entry, &size)
				      ?: class_file_init(&file, name, entry, size));
	}
	read_manifest(jar);
}

const struct fuzz_target fuzz_target = { .call_with_bytes = read_jar };
