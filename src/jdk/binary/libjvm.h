/* What a libjvm.so or jvm.dll says of itself: which JVM it is, its flags and their defaults. */
#pragma once

#include "jdk/binary/binary.h"
#include "jdk/binary/vmstructs.h"
#include "model/archive.h"
#include "model/options/option.h"

/* A JVM that lacks JDK-8349988 ignores all limits unless /proc/cgroups lists its controllers. */
enum listed_controllers {
	CONTROLLERS_NONE,
	CONTROLLERS_BUT_CPUSET, /* Some later updates call cpuset optional. */
	CONTROLLERS_ALL,
};

struct libjvm_file {
	struct binary binary;
	struct optional controllers; /* Once libjvm_needed_controllers() has looked. */
};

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

/*
 * flag_table.c: fills in the type, lock and range of each option that wants a declaration. A table
 * that is not understood leaves them all unasked.
 */
void flag_table_declare(struct libjvm_file *file, const struct target *target,
			struct jvm_options *options);

/* The lock of a vmflag of this kind. `has_not_product`: there are two kinds for debug builds. */
enum flag_lock flag_table_lock(unsigned kind, bool has_not_product);

/* log_tags.c: appends the tags that an ELF library takes in -Xlog, sorted, if it finds them. */
void log_tags_read(struct binary *elf, struct strings *tags);
