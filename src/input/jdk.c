#include "input/jdk.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/binary/flag_table.h"
#include "input/limits.h"

/* Files that show why a directory has no libjvm.so that can be used. */
static const struct {
	const char *file, *reason;
} foreign_signs[] = {
	{ "lib/server/libjvm.dylib", "a macOS JDK" },
	{ "Contents/Home", "a macOS JDK" },
	{ "bin/server/jvm.dll", "a Windows JDK" },
};

static struct sysroot_file find_in(const struct location *directory, const char *name)
{
	AUTO_FREE struct location *file = location_join(directory, name);

	return location_find(file);
}

static struct error *no_libjvm(const struct location *home, const struct variant *variant)
{
	for (size_t i = 0; i < ARRAY_LENGTH(foreign_signs); i++) {
		if (find_in(home, foreign_signs[i].file).exists)
			return error_input(
				"%s: %s, whose JVM is not an ELF file; name it with --release, "
				"--cpu, --os and --default-archive",
				home->name, foreign_signs[i].reason);
	}
	return error_input("%s: %s: there is no lib/%s/libjvm.so", home->name,
			   variant ? "no JDK with that variant"
				   : "not the home of a JDK 9 or later",
			   (variant ?: &variant_server)->name);
}

static struct error *find_vm_directory(struct jdk *jdk, const struct variant *wanted)
{
	for (const struct variant *const *variant = variants; *variant; variant++) {
		if (wanted && wanted != *variant)
			continue;
		jdk->vm_directory =
			location_join(jdk->home, label_format("lib/%s", (*variant)->name).text);
		struct sysroot_file library = find_in(jdk->vm_directory, "libjvm.so");

		if (library.exists || library.obstacle)
			return NULL;
		free(jdk->vm_directory);
		jdk->vm_directory = NULL;
	}
	return no_libjvm(jdk->home, wanted);
}

static struct error *locate(struct jdk *jdk, const struct location *location,
			    const struct variant *variant)
{
	struct sysroot_file file = location_find(location);

	errno = file.obstacle ?: ENOENT;
	if (!file.exists)
		return error_errno(location->name);
	if (!file.is_directory && has_suffix(location->path, "libjvm.so")) {
		jdk->vm_directory = location_parent(location);
		jdk->home = location_join(jdk->vm_directory, "../..");
		return NULL;
	}
	jdk->home = file.is_directory ? location_copy(location) : jdk_of_launcher(location);
	if (!jdk->home)
		return error_input("%s: not a JDK's directory, bin/java or libjvm.so",
				   location->name);
	return find_vm_directory(jdk, variant);
}

struct error *jdk_init_at(struct jdk *jdk, const struct location *location,
			  const struct variant *variant)
{
	*jdk = (struct jdk){ 0 };
	TRY(locate(jdk, location, variant));
	jdk->library = location_join(jdk->vm_directory, "libjvm.so");
	TRY(elf_file_open(&jdk->elf, jdk->library));
	return libjvm_read(&jdk->elf, &jdk->libjvm);
}

struct error *jdk_init(struct jdk *jdk, const struct sysroot *sysroot, const char *operand,
		       const struct variant *variant)
{
	AUTO_FREE struct location *location = sysroot_locate_operand(sysroot, operand);

	return jdk_init_at(jdk, location, variant);
}

void jdk_deinit(struct jdk *jdk)
{
	if (jdk->library)
		elf_file_close(&jdk->elf);
	free(jdk->library);
	free(jdk->home);
	free(jdk->vm_directory);
	*jdk = (struct jdk){ 0 };
}

struct location *jdk_of_launcher(const struct location *launcher)
{
	AUTO_FREE struct location *real = location_resolve(launcher);

	if (!real || !has_suffix(real->path, "/bin/java"))
		return NULL;
	AUTO_FREE struct location *bin = location_parent(real);

	return location_parent(bin);
}

struct location *jdk_on_path(const struct sysroot *sysroot, const char *search_path)
{
	AUTO_FREE char *copy = xstrdup(search_path ?: "");

	for (char *rest = copy; rest;) {
		AUTO_FREE char *path = xformat("%s/java", strsep(&rest, ":"));
		AUTO_FREE struct location *launcher = sysroot_locate(sysroot, path);

		if (location_find(launcher).is_program)
			return jdk_of_launcher(launcher);
	}
	return NULL;
}

struct location *jdk_of_host(void)
{
	const char *home = getenv("JAVA_HOME");

	return home && *home ? sysroot_locate(&sysroot_host, home)
			     : jdk_on_path(&sysroot_host, getenv("PATH"));
}

struct location *jdk_of_image(const struct sysroot *sysroot)
{
	AUTO_STRINGS struct strings libraries = { 0 };

	sysroot_search(sysroot, "libjvm.so", &libraries);
	for (size_t i = 0; i < libraries.count; i++) {
		AUTO_FREE char *path = xformat("%s/../..", dirname(libraries.items[i]));
		AUTO_FREE struct location *home = sysroot_locate(sysroot, path);

		if (find_in(home, "lib/server/libjvm.so").exists)
			return location_resolve(home);
	}
	return NULL;
}

struct sysroot_file jdk_modules_file(const struct jdk *jdk)
{
	return jdk->home ? find_in(jdk->home, "lib/modules") : (struct sysroot_file){ 0 };
}

struct error *jdk_declare_flags(struct jdk *jdk, struct jvm_options *options)
{
	size_t count = 0;

	for_each_option (option, options)
		count += option_wants_declaration(&jdk->libjvm.target, option);
	if (count > LIMIT_TABLE_ENTRIES)
		return error_input("the command line is over the limit of %d -XX flags to look up",
				   LIMIT_TABLE_ENTRIES);
	if (count)
		flag_table_declare(&jdk->elf, &jdk->libjvm.target, options);
	return NULL;
}
