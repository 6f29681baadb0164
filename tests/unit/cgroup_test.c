/* The limits of control groups, in trees like those that tests/jvm/test_cgroups.py makes in a
 * guest. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "observe/cgroup.h"
#include "suite.h"

#define V2 "mountinfo=30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw"
#define V1(root)                                                                          \
	"mountinfo=31 1 0:27 " root " /sys/fs/cgroup/memory rw - cgroup none rw,memory\n" \
	"32 1 0:28 " root " /sys/fs/cgroup/cpuset rw - cgroup none rw,cpuset\n"           \
	"33 1 0:29 " root " /sys/fs/cgroup/cpu rw - cgroup none rw,cpu,cpuacct\n"         \
	"34 1 0:30 / /sys/fs/cgroup/unified rw - cgroup2 none rw"
#define IN_V1(path) "cgroup=4:cpuset:/\n3:cpu,cpuacct:" path "\n2:memory:" path "\n0::/"
#define AT "root/sys/fs/cgroup"

/* The machine has 16G and 8 cores. Each pair is what JDK 23 and JDK 24 see. */
static const struct {
	const char *files[8]; /* "PATH=CONTENTS" */
	unsigned megabytes[2], cores[2];
} cases[] = {
	{ { "cgroup=0::/" }, { 16384, 16384 }, { 8, 8 } },
	{ { V2, "cgroup=0::/", AT "/memory.max=536870912", AT "/cpu.max=150000 100000" },
	  { 512, 512 },
	  { 2, 2 } },
	{ { V2, "cgroup=0::/a:b/c", AT "/a:b/c/memory.max=max", AT "/a:b/c/cpu.max=max 100000",
	    AT "/a:b/memory.max=1073741824", AT "/a:b/cpu.max=30000 10000" },
	  { 16384, 1024 },
	  { 8, 3 } },
	{ { V2, "cgroup=0::/a/b", AT "/a/b/memory.max=268435456", AT "/a/memory.max=1073741824",
	    AT "/a/b/cpu.max=6400000 100000" },
	  { 256, 256 },
	  { 8, 8 } },
	{ { V2, "cgroup=0::/../outside", AT "/memory.max=536870912" }, { 512, 512 }, { 8, 8 } },
	{ { V1("/"), IN_V1("/a/b"), AT "/memory/a/b/memory.limit_in_bytes=9223372036854771712",
	    AT "/memory/a/b/memory.stat=rss 0\nhierarchical_memory_limit 536870912",
	    AT "/cpu/a/b/cpu.cfs_quota_us=-1", AT "/cpu/a/cpu.cfs_quota_us=100000",
	    AT "/cpu/a/cpu.cfs_period_us=100000" },
	  { 512, 512 },
	  { 8, 1 } },
	{ { V1("/docker/1f"), IN_V1("/docker/1f"), AT "/memory/memory.limit_in_bytes=2147483648",
	    AT "/cpu/cpu.cfs_quota_us=400000", AT "/cpu/cpu.cfs_period_us=100000" },
	  { 2048, 2048 },
	  { 4, 4 } },
};

static void write_file(const char *directory, const char *entry)
{
	AUTO_FREE char *path = xformat("%s/%.*s", directory, (int)strcspn(entry, "="), entry);

	for (char *slash = path + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "we");

	ck_assert_ptr_nonnull(file);
	fprintf(file, "%s\n", strchr(entry, '=') + 1);
	fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

START_TEST(limits_are_those_of_the_own_group_or_of_all_above_it)
{
	char process[] = "/tmp/klassplan-XXXXXX";
	struct machine seen[2] = { { .memory = GIB(16), .cores = 8 },
				   { .memory = GIB(16), .cores = 8 } };

	ck_assert_ptr_nonnull(mkdtemp(process));
	for (const char *const *entry = cases[_i].files; *entry; entry++)
		write_file(process, *entry);
	for (size_t i = 0; i < ARRAY_LENGTH(seen); i++) {
		struct release release;

		assert_success(release_parse(i ? "24" : "23", &release));
		cgroup_limit_machine(process, release.traits, &seen[i]);
	}
	nftw(process, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	for (size_t i = 0; i < ARRAY_LENGTH(seen); i++) {
		ck_assert_uint_eq(seen[i].memory, MIB(cases[_i].megabytes[i]));
		ck_assert_uint_eq(seen[i].cores, cases[_i].cores[i]);
	}
}

/* With a list mounted over /proc/cgroups, 23.0.2 insists on cpuset, and 24.0.2 only on memory. */
START_TEST(an_older_jvm_needs_four_controllers_listed)
{
	static const char *const lists[] = {
		"cgroups=cpuset\t0\t1\t1\ncpu\t0\t1\t1\ncpuacct\t0\t1\t1\nmemory\t0\t1\t1",
		"cgroups=cpu\t0\t1\t1\ncpuacct\t0\t1\t1\nmemory\t0\t1\t1",
		"cgroups=cpuset\t0\t1\t1\ncpu\t0\t1\t1\ncpuacct\t0\t1\t1\nmemory\t0\t1\t0",
	};
	char proc[] = "/tmp/klassplan-XXXXXX";

	ck_assert_ptr_nonnull(mkdtemp(proc));
	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		write_file(proc, lists[i]);
		ck_assert_int_eq(cgroup_listed_controllers(proc) == CONTROLLERS_ALL, !i);
		ck_assert_int_eq(cgroup_listed_controllers(proc) != CONTROLLERS_NONE, i < 2);
	}
	nftw(proc, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* 21.0.13 follows the parents in a guest, and libjvm.so of 21.0.10 has that code. */
START_TEST(jdk_21_follows_the_parents_from_update_10)
{
	struct release release;

	assert_success(release_parse("21.0.10", &release));
	ck_assert(release.traits->reads_parent_cgroups);
	assert_success(release_parse("21.0.8", &release));
	ck_assert(!release.traits->reads_parent_cgroups);
}

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("cgroup", &tcase);

	tcase_add_table_test(tcase, limits_are_those_of_the_own_group_or_of_all_above_it, cases);
	tcase_add_test(tcase, an_older_jvm_needs_four_controllers_listed);
	tcase_add_test(tcase, jdk_21_follows_the_parents_from_update_10);
	return suite;
}
