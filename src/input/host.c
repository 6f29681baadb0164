#include "input/host.h"

#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

const struct cpu *host_cpu(void)
{
	struct utsname system;

	return uname(&system) ? NULL : cpu_by_name(system.machine);
}

/* The numbers that a one-line kernel file begins with. A word such as "max" leaves them 0. */
static void read_numbers(const char *path, uint64_t numbers[2])
{
	FILE *file = fopen(path, "re");
	char line[64], *end;

	numbers[0] = numbers[1] = 0;
	if (!file)
		return;
	if (fgets(line, sizeof(line), file) && isdigit((unsigned char)*line)) {
		numbers[0] = strtoull(line, &end, 10);
		numbers[1] = strtoull(end, NULL, 10);
	}
	fclose(file);
}

static uint64_t read_number(const char *path)
{
	uint64_t numbers[2];

	read_numbers(path, numbers);
	return numbers[0];
}

/* A container sees its own control group at the root, in version 2 or else version 1. */
static void apply_container_limits(struct machine *machine)
{
	uint64_t memory = read_number("/sys/fs/cgroup/memory.max")
				  ?: read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes");
	uint64_t quota[2];

	if (memory)
		machine->memory = min_u64(machine->memory, memory);
	read_numbers("/sys/fs/cgroup/cpu.max", quota);
	if (!quota[0]) {
		quota[0] = read_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
		quota[1] = quota[0] ? read_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us") : 0;
	}
	if (quota[1])
		machine->cores =
			(unsigned)min_u64(machine->cores, (quota[0] + quota[1] - 1) / quota[1]);
}

void host_describe(struct machine *machine)
{
	struct rlimit limit;
	cpu_set_t usable;

	machine->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	machine->memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * machine->page_size;
	/* The first thread's stack is at the top of the address space. */
	machine->va_bits = log2_ceil((uintptr_t)__builtin_frame_address(0));
	machine->lowest_address =
		max_u64(machine->lowest_address, read_number("/proc/sys/vm/mmap_min_addr"));
	if (!sched_getaffinity(0, sizeof(usable), &usable))
		machine->cores = (unsigned)CPU_COUNT(&usable);
	if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
		machine->address_limit = optional_of(limit.rlim_cur);
	apply_container_limits(machine);
}
