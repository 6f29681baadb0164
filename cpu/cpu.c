#include "cpu/cpu.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

const struct cpu *const cpus[] = {
#define CPU(descriptor) &descriptor,
#include "cpu/cpus.def"
#undef CPU
	NULL,
};

static bool is_called(const struct cpu *cpu, const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(cpu->aliases) && cpu->aliases[i]; i++) {
		if (!strcasecmp(name, cpu->aliases[i]))
			return true;
	}
	return !strcasecmp(name, cpu->name);
}

const struct cpu *cpu_by_name(const char *name)
{
	const struct cpu *const *cpu = cpus;

	while (*cpu && !is_called(*cpu, name))
		cpu++;
	return *cpu;
}

const struct cpu *cpu_by_elf(unsigned machine, unsigned word_bytes, bool big_endian)
{
	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		if ((*cpu)->elf_machine == machine && (*cpu)->word_bytes == word_bytes &&
		    (*cpu)->big_endian == big_endian)
			return *cpu;
	}
	return NULL;
}

const struct cpu *cpu_by_pe(unsigned machine)
{
	const struct cpu *const *cpu = cpus;

	while (*cpu && (!machine || (*cpu)->pe_machine != machine))
		cpu++;
	return *cpu;
}

void decoder_emit(struct decoder *decoder, const char *format, ...)
{
	va_list args;

	assert(decoder->count < ARRAY_LENGTH(decoder->instructions));
	struct label *instruction = &decoder->instructions[decoder->count++];

	if (decoder->counts_only)
		return;
	va_start(args, format);
	vsnprintf(instruction->text, sizeof(instruction->text), format, args);
	va_end(args);
}
