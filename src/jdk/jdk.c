#include "jdk/jdk.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "io/lines.h"
#include "io/sysroot/path_list.h"
#include "jdk/archive/header.h"

/* Where each system keeps a JVM: PARENT/VARIANT/LIBRARY. */
static const struct jdk_layout {
	const char *parent, *library;
	bool is_mach_o; /* That format is not read. */
} layouts[] = {
	{ "lib", "libjvm.so" },
	{ "bin", "jvm.dll" },
	{ "lib", "libjvm.dylib", .is_mach_o = true },
};

static struct sysroot_file find_in(const struct location *directory, const char *name)
{
	AUTO_FREE struct location *file = location_join(directory, name);

	return location_find(file);
}

static const struct jdk_layout *find_library(struct jdk *jdk, const struct variant *wanted)
{
	for (const struct variant *const *variant = variants; *variant; variant++) {
		for (size_t i = 0; (!wanted || wanted == *variant) && i < ARRAY_LENGTH(layouts);
		     i++) {
			struct label path = label_format("%s/%s/%s", layouts[i].parent,
							 (*variant)->name, layouts[i].library);
			struct sysroot_file library = find_in(jdk->home, path.text);

			if (library.exists || library.obstacle) {
				jdk->library = location_join(jdk->home, path.text);
				return &layouts[i];
			}
		}
	}
	return NULL;
}

static struct location *home_of(const struct location *directory)
{
	static const char in_bundle[] = "Contents/Home";

	return find_in(directory, in_bundle).is_directory ? location_join(directory, in_bundle)
							  : location_copy(directory);
}

static struct error *locate(struct jdk *jdk, const struct location *location,
			    const struct variant *variant, const struct jdk_layout **layout)
{
	struct sysroot_file file = location_find(location);

	errno = file.obstacle ?: ENOENT;
	if (!file.exists)
		return error_errno(location->name);
	for (size_t i = 0; !file.is_directory && i < ARRAY_LENGTH(layouts); i++) {
		if (!has_suffix(location->path, layouts[i].library))
			continue;
		*layout = &layouts[i];
		jdk->library = location_copy(location);
		jdk->vm_directory = location_parent(location);
		jdk->home = location_join(jdk->vm_directory, "../..");
		return NULL;
	}
	jdk->home = file.is_directory ? home_of(location) : jdk_of_launcher(location);
	if (!jdk->home)
		return error_input("%s: not a JDK's directory, bin/java or libjvm.so",
				   location->name);
	*layout = find_library(jdk, variant);
	if (!*layout)
		return error_input("%s: %s: there is no lib/%s/libjvm.so, nor its like for Windows "
				   "or macOS",
				   jdk->home->name,
				   variant ? "no JDK with that variant"
					   : "not the home of a JDK 9 or later",
				   (variant ?: &variant_server)->name);
	jdk->vm_directory = location_parent(jdk->library);
	return NULL;
}

/* The file `release` has lines such as OS_ARCH="aarch64". Leaves `*value` NULL if it lacks one. */
static struct error *read_release_value(const struct location *release, const char *name,
					char **value)
{
	CLEANUP(lines_close) struct lines lines;
	AUTO_FREE char *start = xformat("%s=\"", name);

	TRY(lines_open_at(&lines, release));
	do
		TRY(lines_next(&lines));
	while (lines.text && !after_prefix(lines.text, start));
	if (lines.text)
		*value = xstrndup(lines.text + strlen(start),
				  strcspn(lines.text + strlen(start), "\""));
	return NULL;
}

char *jdk_release_value(const struct jdk *jdk, const char *name)
{
	AUTO_FREE struct location *release = jdk->home ? location_join(jdk->home, "release") : NULL;
	char *value = NULL;

	if (release)
		error_destroy(read_release_value(release, name, &value));
	return value;
}

static struct error *read_release_file(const struct location *home, struct target *target)
{
	AUTO_FREE struct location *location = location_join(home, "release");
	AUTO_FREE char *version = NULL, *cpu = NULL;

	TRY(read_release_value(location, "JAVA_VERSION", &version));
	TRY(read_release_value(location, "OS_ARCH", &cpu));
	if (version)
		TRY(error_at(release_parse(version, &target->release), "%s", location->name));
	target->cpu = cpu ? cpu_by_name(cpu) : NULL;
	if (!target->release.feature || !target->cpu)
		return error_input("%s: it names no %s; give --release, --cpu and --os for --jdk",
				   location->name,
				   target->cpu ? "JAVA_VERSION" : "OS_ARCH that has rules");
	return NULL;
}

/* The build's default archive has the ident that its library would give. */
static struct error *describe_macos_jdk(struct jdk *jdk)
{
	struct target *target = &jdk->libjvm.target;
	AUTO_FREE struct location *location = location_join(jdk->vm_directory, "classes.jsa");
	CLEANUP(file_close) struct file file;
	struct archive_header header;

	jdk->library_unread = true;
	target->system = system_by_name("macos");
	target->variant = variant_by_name(basename(jdk->vm_directory->path)) ?: &variant_server;
	if (succeeded(location_open(location, &file)) &&
	    succeeded(archive_header_read(&file, &header)) &&
	    header.archive.target.system == target->system)
		memcpy(jdk->libjvm.ident, header.archive.ident, sizeof(jdk->libjvm.ident));
	return read_release_file(jdk->home, target);
}

struct library {
	struct libjvm_file file;
	struct libjvm libjvm;
};

static struct error *read_library(const struct location *location, void *value)
{
	struct library *library = value;

	TRY(binary_open(&library->file.binary, location, NULL));
	return libjvm_read(&library->file, &library->libjvm);
}

static void release_library(void *library)
{
	binary_close(&((struct library *)library)->file.binary);
}

struct error *jdk_init_at(struct jdk *jdk, const struct location *location,
			  const struct variant *variant, struct input_cache *cache)
{
	static const struct input_kind kind = { sizeof(struct library), read_library,
						release_library };
	const struct jdk_layout *layout = layouts;
	struct error *error;

	*jdk = (struct jdk){ 0 };
	TRY(locate(jdk, location, variant, &layout));
	if (layout->is_mach_o)
		return describe_macos_jdk(jdk);
	struct library *library = input_cache_get(cache ?: &jdk->own, &kind, jdk->library, &error);

	jdk->file = &library->file;
	jdk->libjvm = library->libjvm;
	return error;
}

struct error *jdk_init(struct jdk *jdk, const struct sysroot *sysroot, const char *operand,
		       const struct variant *variant)
{
	AUTO_FREE struct location *location = sysroot_locate_operand(sysroot, operand);

	return jdk_init_at(jdk, location, variant, NULL);
}

void jdk_deinit(struct jdk *jdk)
{
	input_cache_deinit(&jdk->own);
	free(jdk->library);
	free(jdk->home);
	free(jdk->vm_directory);
	*jdk = (struct jdk){ 0 };
}

struct location *jdk_of_launcher(const struct location *launcher)
{
	AUTO_FREE struct location *real = location_resolve(launcher);

	if (!real ||
	    !(has_suffix(real->path, "/bin/java") || has_suffix(real->path, "/bin/java.exe")))
		return NULL;
	AUTO_FREE struct location *bin = location_parent(real);

	return location_parent(bin);
}

struct location *jdk_on_path(const struct sysroot *sysroot, const char *search_path)
{
	AUTO_FREE char *path = sysroot_which(sysroot, "java", search_path ?: "", NULL);
	AUTO_FREE struct location *launcher = path ? sysroot_locate(sysroot, path) : NULL;

	return launcher ? jdk_of_launcher(launcher) : NULL;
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
	if (count && jdk->file)
		flag_table_declare(jdk->file, &jdk->libjvm.target, options);
	if (options_last(options, OPTION_LOG) && jdk->file && jdk->file->binary.elf)
		log_tags_read(&jdk->file->binary, &options->log_tags);
	return NULL;
}
