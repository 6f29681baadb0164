/* The path resolver, on the same files as a directory and as an image. Values are worked by hand.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/sysroot/image/layers.h"
#include "io/sysroot/mounts.h"
#include "io/sysroot/path_list.h"
#include "io/sysroot/stat_cache.h"
#include "suite.h"

enum { APP = 1000 }; /* A user and a group. */

static const struct {
	const char *path;
	uint32_t mode, owner;
	const char *link;
} files[] = {
	{ "usr", S_IFDIR | 0755 },
	{ "usr/bin", S_IFDIR | 0755 },
	{ "usr/bin/java", S_IFREG | 0755 },
	{ "bin", S_IFLNK | 0777, .link = "usr/bin" },
	{ "app", S_IFDIR | 0755 },
	{ "app/java", S_IFREG | 0644 },
	{ "app/own", S_IFREG | 0600, APP },
	{ "app/up", S_IFLNK | 0777, .link = "../../../usr" },
	{ "app/loop", S_IFLNK | 0777, .link = "/app/loop" },
	{ "app/app.jsa", S_IFLNK | 0777, .link = "/cache/app.jsa" },
	{ "app/gc.log", S_IFLNK | 0777, .link = "../home/gc.log" },
	{ "cache", S_IFDIR | 0755 },
	{ "cache/app.jsa", S_IFREG | 0644 },
	{ "home", S_IFDIR | 0700, APP },
};

static char directory[] = "/tmp/klassplan-test-XXXXXX";
static struct layers image;
static struct mounts mounts;
static struct sysroot roots[2];

static void create_files(void)
{
	ck_assert(mkdtemp(strcpy(directory, "/tmp/klassplan-test-XXXXXX")));
	layers_init(&image);
	for (uint32_t i = 0; i < ARRAY_LENGTH(files); i++) {
		AUTO_FREE char *path = xformat("%s/%s", directory, files[i].path);
		uint32_t mode = files[i].mode, owner = files[i].owner;
		struct inode inode = { mode, owner, owner, 1, i, .link = files[i].link };

		assert_success(layers_apply(&image, files[i].path, &inode, NULL));
		if (files[i].link)
			ck_assert(!symlink(files[i].link, path));
		else
			ck_assert(!(S_ISDIR(mode) ? mkdir(path, mode) : close(creat(path, mode))));
	}
	roots[0] = (struct sysroot){ directory, "/app" };
	roots[1] = (struct sysroot){ "", "/app", .image = &image };
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *where)
{
	(void)status;
	(void)kind;
	(void)where;
	return remove(path);
}

static void remove_files(void)
{
	mounts_deinit(&mounts);
	layers_deinit(&image);
	nftw(directory, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

static const struct {
	const char *path, *real;
	int error;
} lookups[] = {
	{ "/bin/java", "/usr/bin/java" }, { "/bin/..", "/usr" },
	{ "/../..//app/.", "/app" },	  { "up/bin/", "/usr/bin" },
	{ "app.jsa", "/cache/app.jsa" },  { "", .error = ENOENT },
	{ "gc.log", .error = ENOENT },	  { "none/../java", .error = ENOENT },
	{ "java/", .error = ENOTDIR },	  { "app.jsa/..", .error = ENOTDIR },
	{ "loop", .error = ELOOP },
};

START_TEST(a_path_leads_to_the_same_file_in_each_kind_of_root)
{
	for (size_t i = 0; i < ARRAY_LENGTH(roots); i++) {
		AUTO_FREE char *real = sysroot_real_path(&roots[i], lookups[_i].path);

		ck_assert_pstr_eq(real, lookups[_i].real);
		ck_assert_int_eq(sysroot_access(&roots[i], lookups[_i].path, F_OK),
				 lookups[_i].error);
	}
}

START_TEST(links_are_read_and_path_is_searched)
{
	AUTO_FREE char *target = sysroot_read_link(&roots[_i], "/bin/../../app/gc.log");
	AUTO_FREE char *java = sysroot_which(&roots[_i], "java", "/none::/app:/bin", NULL);

	ck_assert_str_eq(target, "../home/gc.log");
	ck_assert_ptr_null(sysroot_read_link(&roots[_i], "java"));
	ck_assert_str_eq(java, "/bin/java");
	ck_assert_ptr_null(sysroot_which(&roots[_i], "./java", "/bin", NULL));
}

START_TEST(a_volume_behind_a_link_is_seen)
{
	const struct volume claims[] = { { "/cache" }, { "/bin" } };

	assert_success(sysroot_mount(&roots[_i], &mounts, claims, ARRAY_LENGTH(claims)));
	ck_assert_int_eq(sysroot_find(&roots[_i], "app.jsa").obstacle, EREMOTE);
	ck_assert_ptr_eq(sysroot_find(&roots[_i], "/usr/bin/java").volume, &claims[1]);
	ck_assert(sysroot_find(&roots[_i], "/cache/../app/java").exists);
}

START_TEST(a_volume_behind_a_link_of_this_host_is_seen)
{
	AUTO_FREE char *usr = xformat("%s/usr", directory),
		       *java = xformat("%s/bin/java", directory);
	struct sysroot host = { 0 };
	struct volume claim = { usr };

	assert_success(sysroot_mount(&host, &mounts, &claim, 1));
	ck_assert_int_eq(sysroot_find(&host, java).obstacle, EREMOTE);
	ck_assert(sysroot_find(&host, temporary_file("x", 1)).is_regular);
}

static void assert_listing(const struct sysroot *sysroot, const char *path, const char *expected)
{
	AUTO_STRINGS struct strings names = { 0 };

	sysroot_list(sysroot, path, &names);
	strings_sort(&names);
	AUTO_FREE char *text = strings_join(&names, " ");

	ck_assert_str_eq(text, expected);
}

START_TEST(each_kind_of_volume_has_its_own_files)
{
	const struct volume_file options = { "jvm/options", "-Xmx1g", 6, 0644 };
	const struct volume_file whole = { "", "x", 1, 0644 };
	const struct volume volumes[] = {
		{ "/usr/data/config/", .kind = VOLUME_FILES, .files = &options, 1 },
		{ "/usr/data", .kind = VOLUME_UNKNOWN },
		{ "/app/java", .kind = VOLUME_FILES, .files = &whole, 1 },
		{ "cache", .kind = VOLUME_EMPTY },
		{ "/usr/bin", .kind = VOLUME_COPY },
	};
	struct sysroot *root = &roots[_i], unmounted = *root;
	CLEANUP(file_close) struct file file = FILE_CLOSED;

	assert_success(sysroot_mount(root, &mounts, volumes, ARRAY_LENGTH(volumes)));
	AUTO_FREE struct location *location = sysroot_locate(root, "up/data/config/jvm/options");

	assert_success(location_open(location, &file) ?: file_map(&file));
	ck_assert_mem_eq(file.mapped, "-Xmx1g", 6);
	ck_assert_int_eq(sysroot_access(root, "/usr/data/config/other", F_OK), ENOENT);
	ck_assert_int_eq(sysroot_access(root, "/usr/data/other", F_OK), EREMOTE);
	ck_assert_uint_eq(sysroot_find(root, "java").size, 1);
	ck_assert_int_eq(sysroot_access(root, "app.jsa", F_OK), ENOENT);
	ck_assert_ptr_eq(sysroot_find(root, "app.jsa").volume, &volumes[3]);
	assert_listing(root, "/cache", "");
	assert_listing(root, "/usr", "bin data");
	assert_listing(root, "/bin", "java");
	assert_listing(&unmounted, "/cache", "app.jsa");
}

static const struct {
	const char *path;
	struct user user;
	bool read_only_root;
	int error;
} writes[] = {
	{ "new", { APP }, .error = EACCES },
	{ "own", { APP } },
	{ "java", { APP }, .error = EACCES },
	{ "gc.log", { APP } },
	{ "gc.log", { APP + 1 }, .error = EACCES },
	{ "gc.log", { 0 } },
	{ "gc.log", { .obeys_modes = true }, .error = EACCES },
	{ "new", { .obeys_modes = true } },
	{ "logs/new", { 0 }, .error = ENOENT },
	{ "/home", { 0 }, .error = EISDIR },
	{ "own", { APP }, true, EROFS },
	{ "app.jsa", { APP }, true },
	{ "/dev/stdout", { APP }, true },
	{ "/claim/new", { APP }, .error = EREMOTE },
	{ "/closed/new", { 0 }, .error = EROFS },
};

START_TEST(writing_takes_the_mode_and_a_writable_mount)
{
	const struct volume volumes[] = {
		{ "/cache", .kind = VOLUME_EMPTY },
		{ "/claim" },
		{ "/closed", .read_only = true },
	};

	assert_success(sysroot_mount(&roots[1], &mounts, volumes, ARRAY_LENGTH(volumes)));
	roots[1].user = &writes[_i].user;
	mounts.read_only_root = writes[_i].read_only_root;
	ck_assert_int_eq(sysroot_may_write(&roots[1], writes[_i].path), writes[_i].error);
}

START_TEST(the_kernel_is_asked_once_until_the_cache_is_emptied)
{
	CLEANUP(stat_cache_deinit) struct stat_cache cache = { 0 };
	AUTO_FREE char *path = xformat("%s/app/java", directory);
	const struct sysroot host = { .stats = &cache };

	ck_assert(sysroot_find(&host, path).is_regular);
	ck_assert(!unlink(path));
	ck_assert(sysroot_find(&host, path).is_regular);
	ck_assert_int_eq(sysroot_access(&host, path, R_OK), 0);
	stat_cache_deinit(&cache);
	ck_assert(!sysroot_find(&host, path).exists);
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("sysroot", &tcase);

	tcase_add_checked_fixture(tcase, create_files, remove_files);
	tcase_add_table_test(tcase, a_path_leads_to_the_same_file_in_each_kind_of_root, lookups);
	tcase_add_table_test(tcase, links_are_read_and_path_is_searched, roots);
	tcase_add_table_test(tcase, a_volume_behind_a_link_is_seen, roots);
	tcase_add_test(tcase, a_volume_behind_a_link_of_this_host_is_seen);
	tcase_add_table_test(tcase, each_kind_of_volume_has_its_own_files, roots);
	tcase_add_table_test(tcase, writing_takes_the_mode_and_a_writable_mount, writes);
	tcase_add_test(tcase, the_kernel_is_asked_once_until_the_cache_is_emptied);
	return suite;
}
