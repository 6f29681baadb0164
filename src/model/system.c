#include "model/system.h"

#include <strings.h>

const struct system system_linux = {
	.name = "linux",
	.measured = true,
	.lowest_address = MIB(16),
	.archive_base_32_bit = GIB(2),
};

static const struct system macos = {
	.name = "macos",
	.alias = "bsd",
	.lowest_address = GIB(4), /* The executable's __PAGEZERO. */
	.low_memory_unmappable = true,
	.lacks_address_limit = true,
	.ports = { { .cpu = &cpu_aarch64, .page_size = KIB(16), .va_bits = 47 },
		   { .cpu = &cpu_x86_64,
		     .page_size = KIB(4),
		     .archive_alignment = KIB(16),
		     .va_bits = 47 } },
};

static const struct system windows = {
	.name = "windows",
	.granularity = KIB(64),
	.lacks_address_limit = true,
	.lowest_address = MIB(16),
	.archives_heap_since = 24, /* JDK-8338011 */
	.ports = { { .cpu = &cpu_x86_64, .page_size = KIB(4), .va_bits = 47 },
		   { .cpu = &cpu_aarch64, .page_size = KIB(4), .va_bits = 47 },
		   { .cpu = &cpu_x86, .page_size = KIB(4), .va_bits = 31 } },
};

static const struct system aix = {
	.name = "aix",
	.attach_alignment = MIB(256), /* 64K pages come in System V segments. */
	.lowest_address = MIB(16),
	.lacks_cds = true,
	.ports = { { .cpu = &cpu_ppc64, .page_size = KIB(64), .va_bits = 60 } },
};

const struct system *const systems[] = { &system_linux, &macos, &windows, &aix, NULL };

const struct system *system_by_name(const char *name)
{
	for (const struct system *const *system = systems; *system; system++) {
		if (!strcasecmp(name, (*system)->name) ||
		    ((*system)->alias && !strcasecmp(name, (*system)->alias)))
			return *system;
	}
	return NULL;
}

bool system_port(const struct system *system, const struct cpu *cpu, struct system_port *port)
{
	*port = (struct system_port){ cpu, KIB(4), cpu->archive_alignment, cpu->va_bits,
				      cpu->launcher };
	for (const struct system_port *row = system->ports; row->cpu; row++) {
		if (row->cpu == cpu) {
			*port = *row;
			return true;
		}
	}
	return !system->ports[0].cpu;
}

struct machine machine_default(const struct system *system, const struct cpu *cpu)
{
	struct system_port port;

	system_port(system, cpu, &port);
	return (struct machine){
		.va_bits = port.va_bits,
		.cores = 4,
		.page_size = port.page_size,
		.memory = GIB(16),
		.lowest_address = system->lowest_address,
	};
}

uint64_t system_granularity(const struct system *system, const struct machine *machine)
{
	return max_u64(system->granularity, machine->page_size);
}

uint64_t system_archive_alignment(const struct system *system, const struct cpu *cpu,
				  const struct machine *machine)
{
	struct system_port port;

	system_port(system, cpu, &port);
	return max_u64(port.archive_alignment, system_granularity(system, machine));
}
