/*
 * Reads a jar as java.util.zip.ZipFile does: by its central directory, and without testing CRCs.
 * Listing a jar touches nothing but that directory.
 */
#pragma once

#include "io/file.h"
#include "jdk/manifest.h"

#define JAR_MANIFEST "META-INF/MANIFEST.MF" /* In any case. */

struct jar;

#define AUTO_JAR CLEANUP(jar_destroy_indirect)

/*
 * Both borrow their input, which must outlive the jar; the first maps `file`. Call jar_destroy()
 * even if they fail.
 */
MUST_USE struct error *jar_create(struct file *file, struct jar **jar);
MUST_USE struct error *jar_create_in_memory(const char *name, const void *bytes, size_t size,
					    struct jar **jar);
void jar_destroy(struct jar *jar);
void jar_destroy_indirect(struct jar **jar);

/* Moves to the next entry. Its name lasts until the next move, and is NULL after the last. */
const char *jar_next(struct jar *jar);

/* Moves to the last entry of this name, if there is one. jar_next() goes on where it was. */
bool jar_find(struct jar *jar, const char *name);

/*
 * The bytes of the current entry, and then a NUL. Fails for an entry of more than `limit` bytes.
 * The caller frees `*bytes`, even if this fails.
 */
MUST_USE struct error *jar_read(struct jar *jar, size_t limit, char **bytes, size_t *size);

/* Likewise, but stops after `most` bytes. */
MUST_USE struct error *jar_read_head(struct jar *jar, size_t most, char **bytes, size_t *size);

/* The text of the manifest, which is empty if there is none. The caller frees it. */
MUST_USE struct error *jar_manifest(struct jar *jar, char **manifest);

/*
 * `java -jar` and -javaagent first read a jar with libjli, which is stricter than ZipFile. Returns
 * a clause on what libjli refuses in the jar with this `manifest`, or NULL.
 */
const char *jar_launcher_fault(struct jar *jar, const char *manifest);
