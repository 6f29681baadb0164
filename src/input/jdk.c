#include "input/jdk.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "input/host.h"
#include "input/limits.h"

/* Files that show why a directory has no libjvm.so that can be used. */
static const struct {
	const char *file, *reason;
} foreign_signs[] = {
	{ "lib/server/libjvm.dylib", "a macOS JDK" },
	{ "Contents/Home", "a macOS JDK" },
	{ "bin/server/jvm.dll", "a Windows JDK" },
};

static bool has_file(const char *directory, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s", directory, name);

	return file_exists(path);
}

static struct error *no_libjvm(const char *home, const struct variant *variant)
{
	for (size_t i = 0; i < ARRAY_LENGTH(foreign_signs); i++) {
		if (has_file(home, foreign_signs[i].file))
			return error_input(
				"%s: %s, whose JVM is not an ELF file; name it with --release, "
				"--cpu, --os and --default-archive",
				home, foreign_signs[i].reason);
	}
	return error_input("%s: %s: there is no lib/%s/libjvm.so", home,
			   variant ? "no JDK with that variant"
				   : "not the home of a JDK 9 or later",
			   (variant ?: &variant_server)->name);
}

static struct error *find_vm_directory(struct jdk *jdk, const struct variant *wanted)
{
	for (const struct variant *const *variant = variants; *variant; variant++) {
		if (wanted && wanted != *variant)
			continue;
		jdk->vm_directory = xformat("%s/lib/%s", jdk->home, (*variant)->name);
		if (has_file(jdk->vm_directory, "libjvm.so"))
			return NULL;
		free(jdk->vm_directory);
		jdk->vm_directory = NULL;
	}
	return no_libjvm(jdk->home, wanted);
}

static struct error *locate(struct jdk *jdk, const char *path, const struct variant *variant)
{
	struct stat status;

	if (stat(path, &status))
		return error_errno(path);
	if (!S_ISDIR(status.st_mode) && has_suffix(path, "libjvm.so")) {
		AUTO_FREE char *copy = xstrdup(path);

		jdk->vm_directory = xstrdup(dirname(copy));
		jdk->home = xformat("%s/../..", jdk->vm_directory);
		return NULL;
	}
	jdk->home = S_ISDIR(status.st_mode) ? xstrdup(path) : host_home_of_launcher(path);
	if (!jdk->home)
		return error_input("%s: not a JDK's directory, bin/java or libjvm.so", path);
	return find_vm_directory(jdk, variant);
}

struct error *jdk_init(struct jdk *jdk, const char *path, const struct variant *variant)
{
	*jdk = (struct jdk){ 0 };
	TRY(locate(jdk, path, variant));

	AUTO_FREE char *library = xformat("%s/libjvm.so", jdk->vm_directory);
	CLEANUP(elf_file_close) struct elf_file elf;

	TRY(elf_file_open(&elf, library));
	return libjvm_read(&elf, &jdk->libjvm);
}

void jdk_deinit(struct jdk *jdk)
{
	free(jdk->home);
	free(jdk->vm_directory);
	*jdk = (struct jdk){ 0 };
}

struct error *jdk_declare_flags(const struct jdk *jdk, struct jvm_options *options)
{
	AUTO_FREE char *library = xformat("%s/libjvm.so", jdk->vm_directory);
	CLEANUP(elf_file_close) struct elf_file elf = { .file = FILE_CLOSED };
	size_t count = 0;

	for (size_t i = 0; i < options->count; i++) {
		struct jvm_option *option = &options->items[i];

		if (option->rule->id != OPTION_FLAG || option_bears_on_layout(option))
			continue;
		if (!count++)
			TRY(elf_file_open(&elf, library));
		if (count > LIMIT_TABLE_ENTRIES)
			return error_input(
				"the command line is over the limit of %d -XX flags to look up",
				LIMIT_TABLE_ENTRIES);
		option->declared = tristate_of(
			libjvm_names_flag(&elf, &jdk->libjvm.target, option->flag_name));
	}
	return NULL;
}
