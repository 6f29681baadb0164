/*
 * 32-bit x86 has no class space and no policy, like arm32. JEP 503 removed the port in JDK 25,
 * before 32-bit JVMs had narrow Klass IDs; only Zero still runs there.
 */
#include <elf.h>

#include "cpu/cpu.h"

const struct cpu cpu_x86 = {
	.name = "x86",
	.aliases = { "x86", "i386", "i586", "i686" },
	.elf_machine = EM_386,
	.relative_relocation = R_386_RELATIVE,
	.pe_machine = 0x14c,
	.word_bytes = 4,
	.packs_u64 = true,
	.until = 24,
	.collectors = PORTS_SHENANDOAH,
	.defaults = { .stacks = { .java = KIB(320), .vm = KIB(512), .compiler = KIB(512) },
		      .least_java_stack = KIB(72),
		      .code_cache = MIB(48),
		      .initial_code_cache = KIB(2304) },
	.va_bits = 32,
	.mmap_top = 0xf7000000,
};
