#include "observe/host.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/kernel_file.h"
#include "io/sysroot/sysroot.h"
#include "observe/cgroup.h"

const struct cpu *host_cpu(void)
{
	struct utsname system;

	return uname(&system) ? NULL : cpu_by_name(system.machine);
}

/* ExplicitHugePageSupport::scan_os(). A pool that may be overcommitted has a page to give too. */
static void read_pools(struct huge_pages *pages)
{
	static const char pools[] = "/sys/kernel/mm/hugepages";
	AUTO_STRINGS struct strings names = { 0 };

	pages->default_size = KIB(kernel_file_number("/proc", "meminfo", "Hugepagesize:"));
	pages->sizes = pages->pools = 0;
	sysroot_list(&sysroot_host, pools, &names);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *pool = xformat("%s/%s", pools, names.items[i]);
		uint64_t size =
			KIB(strtoull(after_prefix(names.items[i], "hugepages-") ?: "", NULL, 10));

		pages->sizes |= size;
		if (kernel_file_number(pool, "free_hugepages", "") >
			    kernel_file_number(pool, "resv_hugepages", "") ||
		    kernel_file_number(pool, "nr_overcommit_hugepages", ""))
			pages->pools |= size;
	}
}

/* THPSupport::scan_os(): the file lists the modes, with brackets around the one that holds. */
static void read_transparent(struct huge_pages *pages)
{
	static const char directory[] = "/sys/kernel/mm/transparent_hugepage";
	AUTO_STRINGS struct strings lines = kernel_file_lines(directory, "enabled");
	const char *modes = lines.count ? lines.items[0] : "";

	pages->thp = strstr(modes, "[always]")	  ? THP_ALWAYS
		     : strstr(modes, "[madvise]") ? THP_MADVISE
						  : THP_NEVER;
	pages->transparent =
		kernel_file_number(directory, "hpage_pmd_size", "") ?: pages->transparent;
}

static bool sees_limits(struct libjvm_file *library)
{
	enum listed_controllers listed = cgroup_listed_controllers("/proc");

	return listed == CONTROLLERS_ALL || listed >= libjvm_needed_controllers(library);
}

void host_describe(const struct host_query *query, struct machine *machine)
{
	struct label process =
		query->pid ? label_format("/proc/%d", query->pid) : label_format("/proc/self");
	struct rlimit limit;
	cpu_set_t usable;

	machine->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	machine->memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * machine->page_size;
	/* The first thread's stack is at the top of the address space. */
	machine->va_bits = log2_ceil((uintptr_t)__builtin_frame_address(0));
	machine->lowest_address = max_u64(machine->lowest_address,
					  kernel_file_number("/proc/sys/vm", "mmap_min_addr", ""));
	if (!sched_getaffinity(query->pid, sizeof(usable), &usable))
		machine->cores = (unsigned)CPU_COUNT(&usable);
	if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
		machine->address_limit = optional_of(limit.rlim_cur);
	if (query->container_support && sees_limits(query->library))
		cgroup_limit_machine(process.text, query->jvm, machine);
}

void host_describe_huge_pages(struct huge_pages *pages)
{
	read_pools(pages);
	read_transparent(pages);
}
