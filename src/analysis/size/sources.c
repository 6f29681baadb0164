#include "analysis/size/sources.h"

#include "analysis/size/jdk_modules.h"
#include "base/alloc.h"
#include "base/buffer.h"
#include "jdk/archive/symbol.h"

enum {
	NO_INDEX = -1,	  /* What Klass::Klass() sets, and an array keeps. */
	ENTRY_WORDS = 10, /* No PackageEntry or ModuleEntry has its fields further in. */
};

struct known_jar {
	const char *path, *loader;
};

static int index_at(const struct archive_set *archives, const struct klass *klass, unsigned at)
{
	struct reader fields = archive_set_at(archives, klass->offset);

	return (int16_t)reader_u16(&fields, at);
}

/* Object is from entry 0, the modules file. An array has no entry, and a class a valid one. */
static bool is_path_index(const struct source_finder *finder, const struct census *census,
			  const struct klass *object, unsigned at)
{
	bool has_arrays = false;

	if (index_at(finder->archives, object, at))
		return false;
	for (size_t i = 0; i < census->count; i++) {
		const struct klass *klass = &census->klasses[i];
		int index = index_at(finder->archives, klass, at);
		bool array = kind_is_array(klass->kind);

		if (index != NO_INDEX &&
		    (array || (index != UNREGISTERED_INDEX &&
			       (size_t)index >= max_u64(finder->class_path->count, 1))))
			return false;
		has_arrays |= array;
	}
	return has_arrays;
}

/* Where the pointer in the field at `at` leads. */
static struct reader follow(const struct archive_set *archives, struct reader object, unsigned at)
{
	return archive_set_at(archives, reader_word(&object, at) -
						archives->base.header.archive.requested_base);
}

/* NULL if the class has no PackageEntry, or the module no name. */
static const char *module_symbol(const struct archive_set *archives, const struct klass *klass,
				 struct source_fields at, uint16_t *length)
{
	struct reader package =
		follow(archives, archive_set_at(archives, klass->offset), at.package);
	struct reader symbol = follow(archives, follow(archives, package, at.module), at.name);

	return at.package ? symbol_read(&symbol, length) : NULL;
}

/* Finds the three pointers that lead from Object to the name "java.base". */
static void find_module_fields(struct source_finder *finder, const struct klass *object,
			       unsigned limit)
{
	static const char java_base[] = "java.base";
	unsigned word = finder->archives->base.header.format->word_bytes;
	struct source_fields at = finder->at;
	uint16_t length;

	for (at.package = word; at.package < limit; at.package += word) {
		for (unsigned i = 0; i < ENTRY_WORDS * ENTRY_WORDS; i++) {
			at.module = i / ENTRY_WORDS * word;
			at.name = i % ENTRY_WORDS * word;
			const char *name = module_symbol(finder->archives, object, at, &length);

			if (name && length == strlen(java_base) &&
			    !memcmp(name, java_base, length)) {
				finder->at = at;
				return;
			}
		}
	}
}

void source_finder_init(struct source_finder *finder, const struct archive_set *archives,
			const struct sysroot *sysroot, const struct jars *jars,
			struct profile *profile)
{
	const struct census *census = &archives->census;
	const struct klass *object = census_find(census, "java/lang/Object", NULL);

	*finder = (struct source_finder){ archives, &archive_set_highest(archives)->class_path,
					  sysroot, jars, profile };
	finder->of_entries =
		arena_alloc(&finder->arena, finder->class_path->count * sizeof(uint32_t));
	if (!object)
		return;
	for (unsigned at = 2; at < census->layout.fixed_size && !finder->at.path_index; at += 2) {
		if (is_path_index(finder, census, object, at))
			finder->at.path_index = at;
	}
	find_module_fields(finder, object, census->layout.fixed_size);
}

void source_finder_deinit(struct source_finder *finder)
{
	jar_index_deinit(&finder->known_jars);
	map_deinit(&finder->jars_by_path);
	map_deinit(&finder->sources);
	map_deinit(&finder->places);
	map_deinit(&finder->packages);
	arena_deinit(&finder->arena);
}

int path_index_of(const struct source_finder *finder, const struct klass *klass)
{
	return finder->at.path_index ? index_at(finder->archives, klass, finder->at.path_index)
				     : NO_INDEX;
}

static uint32_t remember(struct source_finder *finder, struct map *map, const char *key,
			 uint32_t source)
{
	map_add(map, arena_text(&finder->arena, key),
		arena_copy(&finder->arena, &source, sizeof(source)));
	return source;
}

static uint32_t source_for(struct source_finder *finder, const char *name, const char *path,
			   const char *loader)
{
	AUTO_BUFFER struct buffer key = { 0 };

	buffer_add(&key, loader, strlen(loader));
	buffer_add(&key, " ", 1);
	buffer_add(&key, path ?: name, strlen(path ?: name));
	const uint32_t *known = map_find(&finder->sources, key.bytes);

	return known ? *known
		     : remember(finder, &finder->sources, key.bytes,
				profile_add_source(finder->profile, name, path, loader));
}

static uint32_t source_for_jar(struct source_finder *finder, const char *path, const char *loader)
{
	return source_for(finder, jar_short_name(path), path, loader);
}

static uint32_t source_for_module(struct source_finder *finder, const char *name)
{
	AUTO_FREE char *path = xformat("jrt:/%s", name);

	return source_for(finder, name, path, jdk_module_loader(name));
}

/* jdk_module_of(), asked once for each package. */
static const char *module_by_name(struct source_finder *finder, const char *class_name)
{
	const struct release *release = &finder->archives->base.header.archive.target.release;
	const char *dot = strrchr(class_name, '.') ?: class_name;
	AUTO_FREE char *package = xstrndup(class_name, (size_t)(dot - class_name));
	char *module = map_find(&finder->packages, package);

	if (!module) {
		module = arena_text(&finder->arena,
				    jdk_module_of(class_name, release->feature) ?: "");
		map_add(&finder->packages, arena_text(&finder->arena, package), module);
	}
	return *module ? module : NULL;
}

static uint32_t source_in_modules_file(struct source_finder *finder, const struct klass *klass,
				       const char *class_name)
{
	uint16_t length;
	const char *symbol = module_symbol(finder->archives, klass, finder->at, &length);
	const char *by_name = symbol ? NULL : module_by_name(finder, class_name);

	if (!symbol && !by_name)
		return source_for(finder, "[other modules]", "jrt:/", "app");
	AUTO_FREE char *name = symbol ? xstrndup(symbol, length) : xstrdup(by_name);

	finder->modules_by_name |= !finder->at.package;
	return source_for_module(finder, name);
}

static const char *loader_of(const struct path_entry *entry)
{
	return entry->group == PATH_BOOT ? "boot" : "app";
}

uint32_t source_of(struct source_finder *finder, const struct klass *klass, const char *name)
{
	int index = path_index_of(finder, klass);

	/* Only an array of primitives, or the heap's filler, has no class to go with. */
	if (kind_is_array(klass->kind))
		return source_for_module(finder, "java.base");
	if (!index)
		return source_in_modules_file(finder, klass, name);
	if (index > 0) {
		const struct path_entry *entry = &finder->class_path->entries[index];

		if (!finder->of_entries[index])
			finder->of_entries[index] =
				source_for_jar(finder, entry->path, loader_of(entry));
		return finder->of_entries[index];
	}
	if (index != UNREGISTERED_INDEX)
		return source_for(finder, "[unknown]", NULL, "unknown");
	const struct listed_jar *jar = jars_find_custom(finder->jars, name);

	finder->unplaced += !jar;
	return jar ? source_for_jar(finder, jar->path, "custom")
		   : source_for(finder, "[custom loaders]", NULL, "custom");
}

static void know_jar(struct source_finder *finder, struct known_jar jar, char ***paths,
		     size_t *count)
{
	struct arena *arena = &finder->arena;
	AUTO_FREE char *real = sysroot_real_path(finder->sysroot, jar.path);
	const char *spellings[] = { jar.path, real ?: jar.path };

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		char *path = *ARENA_APPEND(arena, *paths, *count) = arena_text(arena, spellings[i]);

		map_add(&finder->jars_by_path, path, arena_copy(arena, &jar, sizeof(jar)));
	}
}

static void index_known_jars(struct source_finder *finder)
{
	char **paths = NULL;
	size_t count = 0;

	for (size_t i = 1; i < finder->class_path->count; i++) {
		const struct path_entry *entry = &finder->class_path->entries[i];

		know_jar(finder, (struct known_jar){ entry->path, loader_of(entry) }, &paths,
			 &count);
	}
	for (size_t i = 0; i < finder->jars->count; i++) {
		const struct listed_jar *jar = &finder->jars->items[i];

		if (jar->custom || jar->nested)
			know_jar(finder, (struct known_jar){ jar->path, "custom" }, &paths, &count);
	}
	jar_index_init(&finder->known_jars, LIKE_FILE_NAME, paths, count);
}

/* The run may have had its jars in another folder, so the file name decides. */
static uint32_t source_of_logged_jar(struct source_finder *finder, const char *path)
{
	if (!finder->known_jars.by_end)
		index_known_jars(finder);
	const char *like = jar_index_find(&finder->known_jars, path);
	AUTO_FREE char *real = like ? NULL : sysroot_real_path(finder->sysroot, path);

	like = real ? jar_index_find(&finder->known_jars, real) : like;
	const struct known_jar *jar = like ? map_find(&finder->jars_by_path, like) : NULL;

	return jar ? source_for_jar(finder, jar->path, jar->loader)
		   : source_for_jar(finder, path, "unknown");
}

uint32_t source_at_place(struct source_finder *finder, const char *place)
{
	const uint32_t *known = map_find(&finder->places, place);
	const char *module = after_prefix(place, "jrt:/");

	return known ? *known
		     : remember(finder, &finder->places, place,
				module ? source_for_module(finder, module)
				       : source_of_logged_jar(finder, place));
}

uint32_t source_by_name(struct source_finder *finder, const char *name, bool generated)
{
	const struct jar_class *class = map_find(&finder->jars->classes, name);
	const char *module = class ? NULL : module_by_name(finder, name);

	if (class)
		return source_at_place(finder, class->jar->path);
	if (module)
		return source_for_module(finder, module);
	return source_for(finder, generated ? "[generated]" : "[unknown]", NULL, "unknown");
}

/* java.lang.reflect.Proxy makes its classes in the first two. */
bool source_is_jdk_name(struct source_finder *finder, const char *name)
{
	return text_matches(name, "jdk.proxy*|com.sun.proxy.*") || module_by_name(finder, name);
}
