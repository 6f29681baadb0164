/* What a libjvm.so says of itself: which JVM it is, and the defaults it was built with. */
#pragma once

#include "input/binary/elf_file.h"
#include "model/archive.h"

struct libjvm {
	struct target target;
	char ident[IDENT_BYTES];	      /* As an archive of this JVM stores it. */
	struct optional defaults[FLAG_COUNT]; /* Of flags that are bools or numbers. */
};

/* The defaults are read only for a release that has rules. */
MUST_USE struct error *libjvm_read(struct elf_file *elf, struct libjvm *libjvm);

/* False if the JVM cannot know a -XX flag of this name, not even as an alias or an obsolete one. */
bool libjvm_names_flag(struct elf_file *elf, const struct target *target, const char *name);

/* Replaces the release's usual defaults by this build's. */
void libjvm_apply_defaults(const struct libjvm *libjvm, struct flags *flags);
