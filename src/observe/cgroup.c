#include "observe/cgroup.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "io/kernel_file.h"

/* A process, as its directory in /proc describes it. */
struct process {
	const char *directory;
	struct strings groups, mounts; /* The lines of cgroup and mountinfo. */
};

/* Whether `name` is in a list such as "cpu,cpuacct", which ends at a colon or with the text. */
static bool list_has(const char *list, const char *name)
{
	for (size_t length;; list += length + 1) {
		length = strcspn(list, ",:");
		if (length == strlen(name) && !strncmp(list, name, length))
			return true;
		if (list[length] != ',')
			return false;
	}
}

/* From the line "ID:CONTROLLERS:PATH" of that controller, which is "" in version 2. */
static const char *group_path(const struct process *process, const char *controller)
{
	for (size_t i = 0; i < process->groups.count; i++) {
		const char *controllers = after_part(process->groups.items[i], ":");

		if (controllers && list_has(controllers, controller))
			return after_part(controllers, ":");
	}
	return NULL;
}

/* "ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS... - TYPE SOURCE OPTIONS" */
static bool mounts_controller(const char *line, const char *controller)
{
	const char *type = after_part(line, " - ") ?: "";

	if (!*controller)
		return after_prefix(type, "cgroup2 ");
	return after_prefix(type, "cgroup ") && list_has(strrchr(type, ' ') + 1, controller);
}

/*
 * CgroupSubsystemFactory::determine_type() and CgroupV1Controller::set_subsystem_path(): where the
 * controller has its files for the process, or NULL; its mount ends at the offset `*mount_ends`. A
 * container mounts only its own part of the tree, the mount's ROOT. Of several mounts,
 * /sys/fs/cgroup's counts.
 */
static char *find_group(const struct process *process, const char *controller, size_t *mount_ends)
{
	const char *path = group_path(process, controller);
	char *directory = NULL;

	for (size_t i = 0; path && i < process->mounts.count; i++) {
		const char *line = process->mounts.items[i];
		AUTO_FREE char *root = NULL, *mount_point = NULL;

		if (!mounts_controller(line, controller) ||
		    sscanf(line, "%*s %*s %*s %ms %ms", &root, &mount_point) != 2 ||
		    (directory && !after_prefix(mount_point, "/sys/fs/cgroup")))
			continue;
		const char *below = strcmp(root, "/") ? after_prefix(path, root) : path;

		if (!below || *below != '/' || !below[1] || strstr(below, "/.."))
			below = "";
		text_replace(&directory,
			     xformat("%s/root%s%s", process->directory, mount_point, below));
		*mount_ends = strlen(directory) - strlen(below);
	}
	return directory;
}

/* Each of these gives 0 for no limit, which the files write as "max" or -1. */
typedef uint64_t limit_reader(const char *directory);

static uint64_t memory_limit_v1(const char *directory)
{
	return kernel_file_number(directory, "memory.stat", "hierarchical_memory_limit ")
		       ?: kernel_file_number(directory, "memory.limit_in_bytes", "");
}

static uint64_t memory_limit_v2(const char *directory)
{
	return kernel_file_number(directory, "memory.max", "");
}

/* CgroupUtil::processor_count(): the quota in periods, rounded up. */
static uint64_t cores_of(uint64_t quota, uint64_t period)
{
	return period ? quota / period + (quota % period > 0) : 0;
}

static uint64_t core_limit_v1(const char *directory)
{
	uint64_t quota = kernel_file_number(directory, "cpu.cfs_quota_us", "");

	return cores_of(quota, quota ? kernel_file_number(directory, "cpu.cfs_period_us", "") : 0);
}

/* cpu.max has both numbers. */
static uint64_t core_limit_v2(const char *directory)
{
	uint64_t quota = kernel_file_number(directory, "cpu.max", "");
	struct label before = label_format("%" PRIu64 " ", quota);

	return cores_of(quota, quota ? kernel_file_number(directory, "cpu.max", before.text) : 0);
}

/* CgroupUtil::adjust_controller(): the lowest limit on the way up. */
static uint64_t lowest_limit(const struct process *process, const char *controller,
			     bool with_parents, limit_reader *v1, limit_reader *v2)
{
	size_t mount_ends = 0;
	AUTO_FREE char *directory = find_group(process, controller, &mount_ends);
	limit_reader *limit_of = directory ? v1 : v2;
	uint64_t lowest = UINT64_MAX;

	if (!directory)
		directory = find_group(process, "", &mount_ends);
	/* hierarchical_memory_limit already holds the parents', and is slow to read. */
	with_parents &= limit_of != memory_limit_v1;
	for (char *end = directory; end;) {
		lowest = min_u64(lowest, limit_of(directory) ?: UINT64_MAX);
		end = with_parents ? strrchr(directory + mount_ends, '/') : NULL;
		if (end)
			*end = '\0';
	}
	return lowest;
}

/* "NAME HIERARCHY COUNT ENABLED", with tabs between them. */
static bool is_enabled(const struct strings *lines, const char *start)
{
	return has_suffix(strings_find(lines, start) ?: "", "\t1");
}

enum listed_controllers cgroup_listed_controllers(const char *proc)
{
	AUTO_STRINGS struct strings lines = kernel_file_lines(proc, "cgroups");

	if (!is_enabled(&lines, "cpu\t") || !is_enabled(&lines, "cpuacct\t") ||
	    !is_enabled(&lines, "memory\t"))
		return CONTROLLERS_NONE;
	return is_enabled(&lines, "cpuset\t") ? CONTROLLERS_ALL : CONTROLLERS_BUT_CPUSET;
}

void cgroup_limit_machine(const char *process, const struct release_traits *jvm,
			  struct machine *machine)
{
	AUTO_STRINGS struct strings groups = kernel_file_lines(process, "cgroup");
	AUTO_STRINGS struct strings mounts = kernel_file_lines(process, "mountinfo");
	const struct process seen = { process, groups, mounts };
	bool with_parents = !jvm || jvm->reads_parent_cgroups;
	uint64_t memory =
		lowest_limit(&seen, "memory", with_parents, memory_limit_v1, memory_limit_v2);
	uint64_t cores = lowest_limit(&seen, "cpu", with_parents, core_limit_v1, core_limit_v2);

	machine->memory = min_u64(machine->memory, memory);
	machine->cores = (unsigned)min_u64(machine->cores, cores);
}
