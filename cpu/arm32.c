/*
 * A 32-bit JVM has no class space, and so no policy: the archive goes to its requested address or
 * wherever the kernel likes. From JDK 26 a Klass pointer counts as a narrow ID with base 0 and
 * shift 0 (JDK-8363998), which takes no instruction to decode.
 */
#include <elf.h>

#include "cpu/cpu.h"

const struct cpu cpu_arm32 = {
	.name = "arm32",
	.aliases = { "arm", "armhf", "armv7l", "aarch32" },
	.elf_machine = EM_ARM,
	.relative_relocation = R_ARM_RELATIVE,
	.word_bytes = 4,
	.defaults = { .stacks = { .java = KIB(320), .vm = KIB(512), .compiler = KIB(512) },
		      .least_java_stack = KIB(64),
		      .code_cache = MIB(32),
		      .initial_code_cache = KIB(1536),
		      .untiered = true,
		      .wide_strings = true },
	.va_bits = 32,
	.mmap_top = 0xb7000000,
};
