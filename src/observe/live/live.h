/* What a running JVM, or its core dump, says of itself through VMStructs. */
#pragma once

#include "jdk/binary/vmstructs.h"
#include "observe/live/memory.h"
#include "observe/observation.h"

/* Which JVM is meant. */
struct live_source {
	struct optional pid;
	const char *core; /* If there is no `pid`. */
	const char *jdk;  /* For a core: a copy of the JDK that ran. NULL: where the core says. */
	struct sysroot sysroot; /* For a core: where the JVM's files are. */
	struct stream *stream; /* `core`, if the caller has opened it to look at its first bytes. */
};

/* Points into itself, so it cannot be moved. */
struct live_jvm {
	struct memory memory;
	struct vmstructs structs; /* Its table is 0 if the memory may not be read. */
	/*
	 * Its `options` are those that the JVM was given, from any source, and none that it chose.
	 * Its map is in `memory`.
	 */
	struct observation observation;
	/* The effective values of flags that are bools or numbers, from JDK 17 on. */
	struct optional flags[FLAG_COUNT];
};

/*
 * Where a process's memory may not be read, this succeeds with what its map and command line show,
 * and the observation's notes say why. What `source` points to must outlive the JVM.
 */
MUST_USE struct error *live_jvm_create(const struct live_source *source, struct live_jvm **jvm);
void live_jvm_destroy(struct live_jvm *jvm);

/* The word in a static field; 0 if this JVM has no such field. */
static inline uint64_t live_static_word(const struct live_jvm *jvm, const char *type,
					const char *field)
{
	return view_word(jvm->structs.view, vmstructs_static(&jvm->structs, type, field));
}

/* usage.c: sets the observation's figures. What cannot be read is left out, with a note. */
void live_read_usage(struct live_jvm *jvm);

/* Fills a zeroed `observation`, for callers that read no more than that. */
MUST_USE struct error *live_observe(const struct live_source *source,
				    struct observation *observation);

/* Whether `stream` is for the reader of cores and not of text: any ELF file. */
bool live_is_core(const struct stream *stream);
