/* Operating systems, and the machine on which a JVM starts. */
#pragma once

#include "cpu/cpu.h"

/* A system on one CPU. */
struct system_port {
	const struct cpu *cpu;
	uint64_t page_size;
	uint64_t archive_alignment; /* 0: the allocation granularity. */
	unsigned va_bits;
	struct range launcher; /* Where bin/java is loaded, if that can be in the way. */
};

struct system {
	const char *name;
	const char *alias; /* HotSpot's name for it, where that differs. */
	/* Its rules were compared with real JVMs. */
	bool measured;
	/* os::vm_allocation_granularity(), where it is above the page size. */
	uint64_t granularity;
	/* os::pd_attempt_reserve_memory_at() takes only multiples of this; 0: of a page. */
	uint64_t attach_alignment;
	/* os::vm_min_address(): no probe goes below it. */
	uint64_t lowest_address;
	bool low_memory_unmappable; /* Below `lowest_address` even the kernel refuses. */
	bool lacks_cds;
	bool lacks_address_limit; /* There is no ulimit -v, or it binds no reservation. */
	/* The default of SharedBaseAddress on 32-bit. */
	uint64_t archive_base_32_bit;
	/*
	 * MetaspaceShared::map_archives(): a build that cannot archive heap objects, as this one
	 * before that release, chooses base and shift with CDS as it does without.
	 */
	int archives_heap_since;
	struct system_port ports[4]; /* Empty: every CPU, with the values in its file. */
};

extern const struct system system_linux;
extern const struct system *const systems[]; /* Ends with NULL. */

#define LARGEST_PAGE KIB(256)

struct machine {
	unsigned va_bits;
	unsigned cores;
	uint64_t page_size;
	uint64_t memory;
	uint64_t lowest_address;
	bool ignores_hints;	       /* mmap never gives the address that it is asked for. */
	struct optional address_limit; /* ulimit -v, in bytes. */
};

/* By name or alias, in any case; NULL if there is none. */
const struct system *system_by_name(const char *name);

/* False if HotSpot does not run on that pair. */
bool system_port(const struct system *system, const struct cpu *cpu, struct system_port *port);

/* The machine assumed when nothing is known of it. The same on every host. */
struct machine machine_default(const struct system *system, const struct cpu *cpu);

/* os::vm_allocation_granularity(): the unit in which address space is reserved. */
uint64_t system_granularity(const struct system *system, const struct machine *machine);

/* MetaspaceShared::core_region_alignment() in the usual build. */
uint64_t system_archive_alignment(const struct system *system, const struct cpu *cpu,
				  const struct machine *machine);

/* How many addresses a process may hold: `ulimit -v`, or all that there are. */
static inline uint64_t machine_address_room(const struct machine *machine)
{
	return min_u64(optional_or(machine->address_limit, UINT64_MAX),
		       machine->va_bits < 64 ? BIT(machine->va_bits) : UINT64_MAX);
}
