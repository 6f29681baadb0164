/* What a libjvm.so says of itself: which JVM it is, and the defaults it was built with. */
#pragma once

#include "input/binary/elf_file.h"
#include "input/binary/vmstructs.h"
#include "model/archive.h"

struct libjvm {
	struct target target;
	char ident[IDENT_BYTES];	      /* Cut to fit. */
	struct optional defaults[FLAG_COUNT]; /* Of flags that are bools or numbers. */
};

/* The defaults are read only for a release that has rules. */
MUST_USE struct error *libjvm_read(struct elf_file *elf, struct libjvm *libjvm);

struct vmflag_table libjvm_flag_table(struct elf_file *elf);

/* Replaces the release's usual defaults by this build's. */
void libjvm_apply_defaults(const struct libjvm *libjvm, struct flags *flags);
