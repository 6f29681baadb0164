#include "model/system.h"

#include <strings.h>

const struct system system_linux = {
	.name = "linux",
	.lowest_address = MIB(16),
	.archive_base_32_bit = GIB(2),
};

static const struct system macos = {
	.name = "macos",
	.alias = "bsd",
	.lowest_address = GIB(4), /* The executable's __PAGEZERO. */
	.low_memory_unmappable = true,
	.lacks_large_pages = true,
	.lacks_address_limit = true,
	.ports = { { .cpu = &cpu_aarch64, .page_size = KIB(16), .va_bits = 47 },
		   { .cpu = &cpu_x86_64,
		     .page_size = KIB(4),
		     .archive_alignment = KIB(16),
		     .va_bits = 47 } },
};

static const struct system windows = {
	.name = "windows",
	.measured_under = "Wine",
	.windows_files = true,
	.granularity = KIB(64),
	.lacks_address_limit = true,
	.lowest_address = MIB(16),
	.archives_heap_since = 24, /* JDK-8338011 */
	.ports = { { .cpu = &cpu_x86_64,
		     .page_size = KIB(4),
		     .va_bits = 47,
		     .least_java_stack = KIB(88),
		     .least_stack_since = 21 },
		   { .cpu = &cpu_aarch64, .page_size = KIB(4), .va_bits = 47 },
		   { .cpu = &cpu_x86, .page_size = KIB(4), .va_bits = 31 } },
};

static const struct system aix = {
	.name = "aix",
	.attach_alignment = MIB(256), /* 64K pages come in System V segments. */
	.lowest_address = MIB(16),
	.lacks_cds = true,
	.lacks_large_pages = true,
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
	*port = (struct system_port){
		.cpu = cpu,
		.page_size = KIB(4),
		.archive_alignment = cpu->archive_alignment,
		.va_bits = cpu->va_bits,
		.launcher = cpu->launcher,
	};
	for (const struct system_port *row = system->ports; row->cpu; row++) {
		if (row->cpu == cpu) {
			*port = *row;
			return true;
		}
	}
	return !system->ports[0].cpu;
}

struct huge_pages huge_pages_default(const struct cpu *cpu, uint64_t page_size)
{
	struct huge_page_sizes row = { .usual = page_size * (page_size / sizeof(uint64_t)) };

	for (size_t i = 0; i < ARRAY_LENGTH(cpu->huge_pages); i++) {
		if (cpu->huge_pages[i].page_size == page_size)
			row = cpu->huge_pages[i];
	}
	return (struct huge_pages){
		.sizes = row.usual | row.others,
		.pools = row.usual,
		.default_size = row.usual,
		.transparent = row.usual,
	};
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
		.huge_pages = huge_pages_default(cpu, port.page_size),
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
