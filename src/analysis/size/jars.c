#include "analysis/size/jars.h"

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/sysroot/path_list.h"
#include "jdk/class_file.h"
#include "jdk/jar.h"
#include "jdk/manifest.h"

enum { FIRST_VERSIONED = 8 }; /* JarFile ignores META-INF/versions/N below this. */

/* Where Spring Boot and web applications keep their own classes; the jars are in lib/ beside. */
static const char *const nested_folders[] = { "BOOT-INF/classes/", "WEB-INF/classes/" };

/* What is known while the entries of one jar go by. */
struct listing {
	struct jars *jars;
	const struct jar_search *search;
	int feature;
	unsigned depth;	     /* How many jars are around this one. */
	size_t held_bytes;   /* Of this jar and those around it that had to be unpacked. */
	size_t outermost;    /* The index of the file that holds it all. */
	size_t index;	     /* Of the jar in `jars`. */
	size_t folder_index; /* Of the one that stands for its nested folder, or 0. */
	bool multi_release;
};

static size_t add_jar(struct jars *jars, struct listed_jar jar)
{
	*APPEND(jars->items, jars->count) = jar;
	return jars->count - 1;
}

static size_t add_nested(const struct listing *outer, const char *entry, size_t length)
{
	const struct listed_jar *jar = &outer->jars->items[outer->index];
	char *path = arena_format(&outer->jars->arena, "%s!/%.*s", jar->path, (int)length, entry);

	return add_jar(outer->jars,
		       (struct listed_jar){ path, .custom = jar->custom, .nested = true });
}

/* `entry` is "a/B.class". Returns NULL for a file that no loader takes for a class. */
static struct jar_class *add_class(struct jars *jars, size_t index, const char *entry)
{
	if (after_prefix(entry, "META-INF/") || !strcmp(entry, "module-info.class"))
		return NULL;
	struct jar_class *class = APPEND(jars->items[index].classes, jars->items[index].count);

	class->name = arena_copy(&jars->arena, entry, strlen(entry) - strlen(".class"));
	text_swap(class->name, '/', '.');
	return class;
}

static void read_class(const struct listing *listing, const void *bytes, size_t size,
		       struct jar_class *class)
{
	struct arena *arena = &listing->jars->arena;
	AUTO_CLASS_FILE struct class_file file;
	bool sound = succeeded(class_file_init(&file, class->name, bytes, size));

	/* A later release may have constants that are not known yet. */
	if (sound || class_file_release(file.major) > listing->feature)
		class->major = file.major;
	class->supertype_count = sound ? file.supertypes.count : 0;
	class->supertypes = arena_alloc(arena, class->supertype_count * sizeof(char *));
	for (size_t i = 0; i < class->supertype_count; i++)
		class->supertypes[i] = arena_text(arena, file.supertypes.items[i]);
}

static struct error *list_class(struct listing *listing, struct jar *jar, const char *entry)
{
	const char *versioned = after_prefix(entry, "META-INF/versions/");
	size_t index = listing->index, size;
	unsigned long release = 0;
	AUTO_FREE char *bytes = NULL;

	if (versioned) {
		char *end;

		release = strtoul(versioned, &end, 10);
		if (*end != '/' || release < FIRST_VERSIONED ||
		    release > (unsigned)listing->feature)
			return NULL;
		entry = end + 1;
	}
	for (size_t i = 0; i < ARRAY_LENGTH(nested_folders); i++) {
		if (!after_prefix(entry, nested_folders[i]))
			continue;
		if (!listing->folder_index)
			listing->folder_index =
				add_nested(listing, entry, strlen(nested_folders[i]) - 1);
		index = listing->folder_index;
		entry += strlen(nested_folders[i]);
	}
	struct jar_class *class = add_class(listing->jars, index, entry);

	if (class)
		class->release = (uint16_t)release;
	if (!class || !listing->search->reads_classes)
		return NULL;
	TRY(jar_read(jar, LIMIT_CLASS_FILE_BYTES, &bytes, &size));
	read_class(listing, bytes, size, class);
	return NULL;
}

static struct error *read_manifest(struct listing *listing, struct jar *jar)
{
	AUTO_FREE char *manifest = NULL;
	size_t size;

	TRY(jar_read(jar, LIMIT_MANIFEST_BYTES, &manifest, &size));
	listing->multi_release = manifest_says(manifest, "Multi-Release");
	return NULL;
}

static struct error *list_entries(struct listing *listing, struct jar *jar);

/* `outer` is at the entry that `listing` stands for. */
static struct error *unpack_nested(struct listing *listing, struct jar *outer)
{
	const char *path = listing->jars->items[listing->index].path;
	size_t room = LIMIT_NESTED_JAR_BYTES - listing->held_bytes, size;
	AUTO_FREE char *bytes = NULL;
	AUTO_JAR struct jar *jar = NULL;

	if (++listing->depth > LIMIT_JAR_DEPTH)
		return error_input("%s: nested deeper than the limit of %d jars", path,
				   LIMIT_JAR_DEPTH);
	TRY(jar_read_head(outer, room + 1, &bytes, &size));
	if (size > room)
		return error_input("%s: over the limit of %s for nested jars", path,
				   size_label(LIMIT_NESTED_JAR_BYTES).text);
	listing->held_bytes += size;
	TRY(jar_create_in_memory(path, bytes, size, &jar));
	return list_entries(listing, jar);
}

/* Of one name, the class that a loader finds comes first. */
static int by_name_and_release(const void *left, const void *right)
{
	const struct jar_class *a = left, *b = right;

	return strcmp(a->name, b->name) ?: b->release - a->release;
}

/* Leaves each class once, and the versioned ones only if they count. */
static void settle_classes(struct listed_jar *jar, bool multi_release)
{
	size_t kept = 0;

	SORT(jar->classes, jar->count, by_name_and_release);
	for (size_t i = 0; i < jar->count && !jar->error; i++) {
		const struct jar_class *class = &jar->classes[i];

		if ((multi_release || !class->release) &&
		    (!kept || strcmp(jar->classes[kept - 1].name, class->name) != 0))
			jar->classes[kept++] = *class;
	}
	jar->count = kept;
}

/* Takes over `error`, which is what listing the jar gave. */
static void finish_listing(const struct listing *listing, struct error *error)
{
	struct listed_jar *items = listing->jars->items;

	items[listing->index].error = error;
	settle_classes(&items[listing->index], listing->multi_release);
	if (listing->folder_index)
		settle_classes(&items[listing->folder_index], listing->multi_release);
}

static struct error *list_nested(const struct listing *outer, struct jar *jar, const char *entry)
{
	struct listing inner = { outer->jars,  outer->search,	  outer->feature,
				 outer->depth, outer->held_bytes, outer->outermost };

	if (outer->jars->count - outer->outermost > LIMIT_NESTED_JARS)
		return error_input("%s: over the limit of %d nested jars",
				   outer->jars->items[outer->outermost].path, LIMIT_NESTED_JARS);
	inner.index = add_nested(outer, entry, strlen(entry));
	finish_listing(&inner, unpack_nested(&inner, jar));
	return NULL;
}

static struct error *list_entries(struct listing *listing, struct jar *jar)
{
	for (const char *entry; (entry = jar_next(jar));) {
		listing->jars->items[listing->index].is_signed |= is_signature_file(entry);
		if (has_suffix(entry, ".class"))
			TRY(list_class(listing, jar, entry));
		else if (!strcasecmp(entry, JAR_MANIFEST))
			TRY(read_manifest(listing, jar));
		else if (is_jar_name(entry))
			TRY(list_nested(listing, jar, entry));
	}
	return NULL;
}

static struct error *list_class_file(const struct listing *listing, const char *path,
				     const char *entry)
{
	AUTO_FREE struct location *location = sysroot_locate(listing->search->sysroot, path);
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	struct jar_class *class = add_class(listing->jars, listing->index, entry);

	if (!class || !listing->search->reads_classes)
		return NULL;
	TRY(location_open(location, &file));
	TRY(file.size ? file_map(&file) : NULL);
	read_class(listing, file.mapped, file.size, class);
	return NULL;
}

/* Goes only into folders whose names could be those of packages, and into each folder once. */
static struct error *list_folder(const struct listing *listing, const char *root)
{
	const struct sysroot *sysroot = listing->search->sysroot;
	AUTO_STRINGS struct strings packages = { 0 };
	AUTO_MAP struct map seen = { 0 };

	strings_add(&packages, "%s", "");
	for (size_t i = 0; i < packages.count; i++) {
		AUTO_FREE char *folder = xformat("%s/%s", root, packages.items[i]);
		char *identity =
			arena_adopt(&listing->jars->arena, sysroot_identity(sysroot, folder));
		AUTO_STRINGS struct strings names = { 0 };

		if (map_find(&seen, identity))
			continue;
		map_add(&seen, identity, identity);
		sysroot_list(sysroot, folder, &names);
		for (size_t j = 0; j < names.count; j++) {
			AUTO_FREE char *entry = xformat("%s%s", packages.items[i], names.items[j]);
			AUTO_FREE char *path = xformat("%s/%s", root, entry);

			if (has_suffix(entry, ".class") && sysroot_find(sysroot, path).is_regular)
				TRY(list_class_file(listing, path, entry));
			else if (!strpbrk(entry, ".-") && sysroot_find(sysroot, path).is_directory)
				strings_add(&packages, "%s/", entry);
		}
	}
	return NULL;
}

/* `recorded` is the entry of the class path table for which `path` stands, or NULL. */
static struct error *list_place(struct listing *listing, const char *path,
				const struct path_entry *recorded)
{
	AUTO_FREE struct location *location = sysroot_locate(listing->search->sysroot, path);
	struct listed_jar *listed = &listing->jars->items[listing->index];
	struct sysroot_file found = location_find(location);
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	AUTO_JAR struct jar *jar = NULL;

	listed->is_folder = found.is_directory && (!recorded || recorded->type == PATH_DIRECTORY);
	if (listed->is_folder)
		return list_folder(listing, path);
	if (found.exists && !found.is_regular)
		return error_input("%s: not a jar, nor any regular file", location->name);
	TRY(location_open(location, &file));
	TRY(jar_create(&file, &jar));
	listed->changed = recorded && file.size != recorded->size;
	return list_entries(listing, jar);
}

/* The jar goes by `jar.path`, and is read from `path`. */
static void list_jar(struct listing listing, struct listed_jar jar, const char *path,
		     const struct path_entry *recorded)
{
	jar.path = arena_text(&listing.jars->arena, jar.path);
	listing.outermost = listing.index = add_jar(listing.jars, jar);
	finish_listing(&listing, list_place(&listing, path, recorded));
}

static void list_others(struct listing listing, const struct strings *paths, bool custom,
			const struct strings *used)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];

		if (!strings_has(used, path))
			list_jar(listing, (struct listed_jar){ path, .custom = custom }, path,
				 NULL);
	}
}

static void index_classes(struct jars *jars)
{
	for (size_t i = 0; i < jars->count; i++) {
		for (size_t j = 0; j < jars->items[i].count; j++) {
			struct jar_class *class = &jars->items[i].classes[j];

			class->jar = &jars->items[i];
			map_add(&jars->classes, class->name, class);
			if (class->jar->custom)
				map_add(&jars->custom_classes, class->name, class);
		}
	}
}

void jars_init(struct jars *jars, const struct class_path *recorded, int feature,
	       const struct jar_search *search)
{
	AUTO_JAR_INDEX struct jar_index of_custom, of_launch;
	AUTO_STRINGS struct strings used = { 0 };
	const struct listing listing = { jars, search, feature };

	*jars = (struct jars){ 0 };
	jar_index_init(&of_custom, LIKE_FILE_NAME, search->custom->items, search->custom->count);
	jar_index_init(&of_launch, LIKE_FILE_NAME, search->launch->items, search->launch->count);
	for (size_t i = 1; i < recorded->count; i++) {
		const struct path_entry *entry = &recorded->entries[i];
		const char *custom = jar_index_find(&of_custom, entry->path);
		const char *path = custom ?: jar_index_find(&of_launch, entry->path) ?: entry->path;

		/* A dump takes no class from a folder, so a folder that has gone hides nothing. */
		if (entry->type == PATH_ABSENT ||
		    (entry->type == PATH_DIRECTORY && !sysroot_find(search->sysroot, path).exists))
			continue;
		strings_add(&used, "%s", path);
		list_jar(listing, (struct listed_jar){ entry->path, (int)i, custom != NULL }, path,
			 entry);
	}
	strings_sort(&used);
	list_others(listing, search->launch, false, &used);
	list_others(listing, search->custom, true, &used);
	index_classes(jars);
}

void jars_deinit(struct jars *jars)
{
	for (size_t i = 0; i < jars->count; i++) {
		free(jars->items[i].classes);
		error_destroy(jars->items[i].error);
	}
	free(jars->items);
	map_deinit(&jars->classes);
	map_deinit(&jars->custom_classes);
	arena_deinit(&jars->arena);
	*jars = (struct jars){ 0 };
}

const struct listed_jar *jars_find_custom(const struct jars *jars, const char *class_name)
{
	const struct jar_class *class = map_find(&jars->custom_classes, class_name);

	return class ? class->jar : NULL;
}

/* A folder stands for its jars; without any, it is a folder of classes if it is called so. */
static void expand_folder(const struct sysroot *sysroot, const char *folder, struct strings *paths)
{
	AUTO_STRINGS struct strings names = { 0 };

	sysroot_list(sysroot, folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (is_jar_name(names.items[i]))
			strings_add(paths, "%s/%s", folder, names.items[i]);
	}
	if (!paths->count && text_matches(folder, "*classes|*classes/"))
		strings_add(paths, "%s", folder);
}

struct error *jars_expand(const struct sysroot *sysroot, const char *list, struct strings *paths)
{
	AUTO_STRINGS struct strings elements = { 0 };

	strings_split(&elements, list, ':');
	for (size_t i = 0; i < elements.count; i++) {
		AUTO_STRINGS struct strings found = { 0 };
		const char *path = elements.items[i];
		AUTO_FREE struct location *place = sysroot_locate(sysroot, path);

		if (sysroot_find(sysroot, path).is_directory)
			expand_folder(sysroot, path, &found);
		else
			sysroot_expand_wildcard(sysroot, path, &found);
		if (!found.count || !sysroot_find(sysroot, *found.items).exists)
			return error_input("--jars: %s: no jar is there", place->name);
		strings_sort(&found);
		strings_add_all(paths, &found);
	}
	return NULL;
}
