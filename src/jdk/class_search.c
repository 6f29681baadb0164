#include "jdk/class_search.h"

#include <errno.h>

#include "base/alloc.h"
#include "io/limits.h"

enum { OLDEST_VERSIONED_RELEASE = 8 }; /* JarFile.BASE_VERSION_FEATURE */

struct error *class_source_open(struct class_source *source, const struct sysroot *sysroot,
				const char *path, int release)
{
	*source = (struct class_source){ sysroot_locate(sysroot, *path ? path : "."),
					 .file = FILE_CLOSED, .release = release };
	source->found = location_find(source->location);
	if (source->found.is_directory)
		return NULL;
	if (source->found.exists && !source->found.is_regular)
		return error_input("%s: not a regular file", source->location->name);
	TRY(location_open(source->location, &source->file));
	TRY(jar_create(&source->file, &source->jar));
	return jar_manifest(source->jar, &source->manifest);
}

void class_source_close(struct class_source *source)
{
	free(source->manifest);
	jar_destroy(source->jar);
	if (source->location)
		file_close(&source->file);
	free(source->location);
}

static struct error *read_from_folder(const struct location *folder, const char *name, char **bytes,
				      size_t *size)
{
	AUTO_FREE struct location *location = location_join(folder, name);
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	struct sysroot_file found = location_find(location);

	if (!found.is_regular && found.obstacle != EACCES && found.obstacle != EREMOTE)
		return NULL;
	TRY(location_open(location, &file));
	if (file.size > LIMIT_CLASS_FILE_BYTES)
		return error_input("%s: over the limit for a class file", location->name);
	*size = (size_t)file.size;
	*bytes = xcalloc(*size + 1, 1);
	return file_read_at(&file, 0, *bytes, size);
}

/* JarFile.getVersionedEntry() */
static bool find_versioned(const struct class_source *source, const char *file)
{
	if (!manifest_says(source->manifest, "Multi-Release"))
		return false;
	for (int release = source->release; release >= OLDEST_VERSIONED_RELEASE; release--) {
		AUTO_FREE char *name = xformat("META-INF/versions/%d/%s", release, file);

		if (jar_find(source->jar, name))
			return true;
	}
	return false;
}

struct error *class_source_load(struct class_source *source, const char *file, const char *label,
				struct class_file *class)
{
	struct error *error = NULL;
	char *bytes = NULL;
	size_t size = 0;

	if (!source->jar)
		error = read_from_folder(source->location, file, &bytes, &size);
	else if (find_versioned(source, file) || jar_find(source->jar, file))
		error = jar_read(source->jar, LIMIT_CLASS_FILE_BYTES, &bytes, &size);
	if (bytes && !error)
		error = class_file_init(class, label, bytes, size);
	class->own_bytes = bytes;
	return error;
}

void class_search_init(struct class_search *search, const struct sysroot *sysroot, int release)
{
	*search = (struct class_search){ sysroot, release, .end = &search->first };
}

void class_search_deinit(struct class_search *search)
{
	map_deinit(&search->known);
	arena_deinit(&search->arena);
}

/* Puts an entry at `place`, unless the path is known. Returns the place behind it. */
static struct search_entry **insert(struct class_search *search, struct search_entry **place,
				    const char *path, bool follows_manifest)
{
	if (map_find(&search->known, path) || search->known.count >= LIMIT_PATH_ENTRIES)
		return place;
	struct search_entry *entry = ARENA_NEW(&search->arena, struct search_entry);

	*entry =
		(struct search_entry){ arena_text(&search->arena, path), follows_manifest, *place };
	map_add(&search->known, entry->path, entry);
	*place = entry;
	if (!entry->next)
		search->end = &entry->next;
	return &entry->next;
}

void class_search_add(struct class_search *search, const char *path, bool follows_manifest)
{
	insert(search, search->end, path, follows_manifest);
}

/*
 * URLClassPath.JarLoader.parseClassPath(): URLs from the jar's real place. Only one that ends in a
 * slash, as "." comes to, is a folder.
 */
static void follow_manifest(struct class_search *search, struct search_entry *entry,
			    const struct class_source *source)
{
	AUTO_FREE char *list = manifest_attribute(source->manifest, "Class-Path");
	AUTO_FREE struct location *real = list ? location_resolve(source->location) : NULL;
	AUTO_FREE struct location *beside = real ? location_parent(real) : NULL;
	AUTO_STRINGS struct strings urls = { 0 };
	struct search_entry **place = &entry->next;

	entry->follows_manifest = false;
	strings_split(&urls, beside ? list : "", ' ');
	for (size_t i = 0; i < urls.count; i++) {
		AUTO_FREE char *path =
			decode_uri_path(after_prefix(urls.items[i], "file:") ?: urls.items[i]);
		AUTO_FREE struct location *joined = location_join(beside, path);
		const char *name = *path == '/' ? path : joined->path;
		struct sysroot_file file = sysroot_find(search->sysroot, name);
		AUTO_FREE char *resolved = sysroot_real_path(search->sysroot, name);

		if (file.obstacle ||
		    (file.is_directory ? has_suffix(path, "/") || has_suffix(path, ".")
				       : file.exists))
			place = insert(search, place, resolved ?: name, true);
	}
}

/* The JVM passes over what it cannot open, without a word. */
static void pass_over(struct class_search *search, const char *path, const struct error *error)
{
	const char **first = error->number == ENOENT || error->number == ENOTDIR ? &search->missing
			     : error->number == EACCES				 ? &search->denied
			     : error->number == EREMOTE				 ? &search->hidden
										 : &search->damage;

	if (!*first)
		*first = arena_text(&search->arena,
				    first == &search->damage ? error->message : path);
}

char *class_file_name(const char *name)
{
	AUTO_FREE char *path = text_swap(xstrdup(name), '.', '/');

	return xformat("%s.class", path);
}

struct error *class_search_find(struct class_search *search, const char *name,
				struct found_class *found, struct class_file *class)
{
	AUTO_FREE char *file = class_file_name(name);

	*found = (struct found_class){ 0 };
	for (struct search_entry *entry = search->first; entry; entry = entry->next) {
		AUTO_CLASS_SOURCE struct class_source source;
		AUTO_ERROR struct error *error =
			class_source_open(&source, search->sysroot, entry->path, search->release);

		if (!error && source.jar && entry->follows_manifest)
			follow_manifest(search, entry, &source);
		error = error ?: class_source_load(&source, file, entry->path, class);
		if (class->own_bytes) {
			found->path = entry->path;
			found->bad_manifest_line = manifest_bad_line(source.manifest ?: "");
			return error_copy(error);
		}
		if (error)
			pass_over(search, entry->path, error);
	}
	return NULL;
}

void class_search_complete(struct class_search *search)
{
	for (struct search_entry *entry = search->first; entry; entry = entry->next) {
		AUTO_CLASS_SOURCE struct class_source source;

		if (succeeded(class_source_open(&source, search->sysroot, entry->path,
						search->release)) &&
		    source.jar && entry->follows_manifest)
			follow_manifest(search, entry, &source);
	}
}
