/* What a libjvm.so or jvm.dll says of itself: which JVM it is, and the defaults it was built with.
 */
#pragma once

#include "jdk/binary/elf_file.h"
#include "jdk/binary/pe_file.h"
#include "jdk/binary/vmstructs.h"
#include "model/archive.h"

/* A JVM that lacks JDK-8349988 ignores all limits unless /proc/cgroups lists its controllers. */
enum listed_controllers {
	CONTROLLERS_NONE,
	CONTROLLERS_BUT_CPUSET, /* Some later updates call cpuset optional. */
	CONTROLLERS_ALL,
};

/* The library in either format. It points into itself, so it must not be copied. */
struct libjvm_file {
	struct view *view;
	const struct reader *reader; /* The whole file. */
	struct range constants;	     /* File offsets of its strings. */
	uint64_t vmstructs;	     /* The address of that table, or 0. */
	struct optional controllers; /* Once libjvm_needed_controllers() has looked. */
	struct elf_file elf;
	struct pe_file pe;
};

#define LIBJVM_FILE_CLOSED ((struct libjvm_file){ .elf.file.fd = -1, .pe.file.fd = -1 })

/* Call libjvm_file_close() even if this fails. `location` must outlive the file. */
MUST_USE struct error *libjvm_file_open(struct libjvm_file *file, const struct location *location);
void libjvm_file_close(struct libjvm_file *file);

struct libjvm {
	struct target target;
	char ident[IDENT_BYTES];	      /* Cut to fit; empty if unknown. */
	struct optional defaults[FLAG_COUNT]; /* Of flags that are bools or numbers. */
	struct optional malloc_arenas; /* The default of GlibcMallocArenas, if it has that flag. */
};

/* The defaults are read only for a release that has rules. */
MUST_USE struct error *libjvm_read(struct libjvm_file *file, struct libjvm *libjvm);

/* Searches all of the library's strings the first time. `file` is NULL if no JDK is at hand. */
enum listed_controllers libjvm_needed_controllers(struct libjvm_file *file);

struct vmflag_table libjvm_flag_table(struct libjvm_file *file);

/* Replaces the release's usual defaults by this build's. */
void libjvm_apply_defaults(const struct libjvm *libjvm, struct flags *flags);
