/* The rules of ld.so(8) and of musl's ldso/dynlink.c. In doubt, a library counts as found. */
#include "jdk/binary/libraries.h"

#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "jdk/binary/binary.h"

enum { MOST_LIBRARIES = 100, MOST_ENTRIES = 1000, MOST_CACHE_BYTES = 16 << 20 };

struct library {
	const char *path;
	const char **versions; /* Those of its symbols, such as GLIBC_2.34. */
	size_t version_count;
};

#define keep(libraries, ...) arena_format(&(libraries)->arena, __VA_ARGS__)

static bool fail(struct libraries *libraries, const char *path, const char *fault)
{
	libraries->path = arena_text(&libraries->arena, path);
	libraries->fault = fault;
	libraries->is_hidden |= sysroot_find(libraries->sysroot, path).obstacle == EREMOTE;
	return false;
}

static bool is_musl(const struct libraries *libraries)
{
	return after_prefix(basename(libraries->loader), "ld-musl-");
}

/* Appends the paths in a file of the loader, each of which ends in a NUL, colon or newline. */
static void read_paths(const struct sysroot *sysroot, const char *name, struct strings *paths)
{
	AUTO_FREE struct location *location = sysroot_locate(sysroot, name);
	CLEANUP(file_close) struct file file = FILE_CLOSED;

	if (!location_find(location).is_regular || !succeeded(location_open(location, &file)))
		return;
	size_t size = (size_t)min_u64(file.size, MOST_CACHE_BYTES);
	AUTO_FREE char *text = xcalloc(size + 1, 1);

	error_destroy(file_read_at(&file, 0, text, &size));
	for (char *at = text; (at = memchr(at, '/', size - (size_t)(at - text)));
	     at += strcspn(at, ":\n"))
		strings_add(paths, "%.*s", (int)strcspn(at, ":\n"), at);
}

/* Distributions build different folders into glibc's loader, so all usual ones count. */
static void find_system_folders(struct libraries *libraries)
{
	static const char *const usual[] = { "/lib", "/usr/lib", "/lib64", "/usr/lib64" };
	const char *name = basename(libraries->loader);
	AUTO_FREE char *real = sysroot_real_path(libraries->sysroot, libraries->loader);

	if (is_musl(libraries)) {
		read_paths(libraries->sysroot,
			   keep(libraries, "/etc/%.*s.path", (int)strcspn(name, "."), name),
			   &libraries->folders);
		if (!libraries->folders.count)
			strings_split(&libraries->folders, "/lib:/usr/local/lib:/usr/lib", ':');
		return;
	}
	read_paths(libraries->sysroot, "/etc/ld.so.cache", &libraries->cached);
	for (size_t i = 0; i < ARRAY_LENGTH(usual); i++) {
		AUTO_STRINGS struct strings names = { 0 };

		sysroot_list(libraries->sysroot, usual[i], &names);
		for (size_t j = 0; j < names.count; j++) {
			if (strstr(names.items[j], "-linux-gnu"))
				strings_add(&libraries->folders, "%s/%s", usual[i], names.items[j]);
		}
		strings_add(&libraries->folders, "%s", usual[i]);
	}
	if (real)
		strings_add(&libraries->folders, "%.*s", (int)(basename(real) - real), real);
}

/* The strings of the dynamic entries with this tag, or with `strings` NULL the first's value. */
static uint64_t read_entries(struct binary *elf, uint64_t tag, struct strings *strings)
{
	uint64_t word = elf->reader.word_bytes, entry = elf->dynamic.segment, found;

	for (int i = 0; i < MOST_ENTRIES && (found = view_word(&elf->view, entry));
	     i++, entry += 2 * word) {
		uint64_t value = view_word(&elf->view, entry + word);

		if (found == tag && !strings)
			return value;
		if (found == tag)
			strings_add(strings, "%s",
				    elf->view.string(&elf->view, elf->dynamic.names + value) ?: "");
	}
	return 0;
}

static const char *name_at(struct binary *elf, uint64_t address)
{
	return elf->view.string(&elf->view, elf->dynamic.names + view_uint(&elf->view, address, 4))
		       ?: "";
}

/* Follows a chain of the entries for symbol versions, which are alike in both ELF classes. */
static uint64_t follow(struct binary *elf, uint64_t entry, size_t member)
{
	uint64_t distance = view_uint(&elf->view, entry + member, 4);

	return distance ? entry + distance : 0;
}

static void read_versions(struct libraries *libraries, struct binary *elf, struct library *library)
{
	for (uint64_t at = read_entries(elf, DT_VERDEF, NULL);
	     at && library->version_count < MOST_ENTRIES;
	     at = follow(elf, at, offsetof(Elf64_Verdef, vd_next)))
		*ARENA_APPEND(&libraries->arena, library->versions, library->version_count) =
			arena_text(&libraries->arena,
				   name_at(elf, follow(elf, at, offsetof(Elf64_Verdef, vd_aux))));
}

/* A library without any versions suits all. */
static bool has_version(const struct library *library, const char *version)
{
	for (size_t i = 0; i < library->version_count; i++) {
		if (!strcmp(library->versions[i], version))
			return true;
	}
	return !library->version_count;
}

/* _dl_check_map_versions(). musl does not look at versions. */
static bool check_versions(struct libraries *libraries, struct binary *elf, const char *path)
{
	int steps = is_musl(libraries) ? MOST_ENTRIES : 0;

	for (uint64_t need = read_entries(elf, DT_VERNEED, NULL); need && steps++ < MOST_ENTRIES;
	     need = follow(elf, need, offsetof(Elf64_Verneed, vn_next))) {
		const struct library *library = map_find(
			&libraries->loaded, name_at(elf, need + offsetof(Elf64_Verneed, vn_file)));

		for (uint64_t at = follow(elf, need, offsetof(Elf64_Verneed, vn_aux));
		     library && at && steps++ < MOST_ENTRIES;
		     at = follow(elf, at, offsetof(Elf64_Vernaux, vna_next))) {
			const char *version = name_at(elf, at + offsetof(Elf64_Vernaux, vna_name));
			uint64_t flags =
				view_uint(&elf->view, at + offsetof(Elf64_Vernaux, vna_flags), 2);

			if (!(flags & VER_FLG_WEAK) && !has_version(library, version))
				return fail(libraries, library->path,
					    keep(libraries,
						 "%s is too old: %s needs its version %s",
						 library->path, basename(path), version));
		}
	}
	return true;
}

/* Appends the folders of a list such as DT_RPATH, in which $ORIGIN is that of the file `path`. */
static void add_folders(const struct libraries *libraries, const char *list, const char *path,
			struct strings *folders)
{
	AUTO_FREE char *real = sysroot_real_path(libraries->sysroot, path);
	AUTO_STRINGS struct strings parts = { 0 };

	strings_split(&parts, list, ':');
	for (size_t i = 0; real && i < parts.count; i++) {
		const char *rest = after_prefix(parts.items[i], "$ORIGIN")
					   ?: after_prefix(parts.items[i], "${ORIGIN}");

		strings_add(folders, "%.*s%s", rest ? (int)(basename(real) - real - 1) : 0, real,
			    rest ?: parts.items[i]);
	}
}

static bool load(struct libraries *libraries, const char *path, const struct strings *inherited);

/* The loader passes over a file that it cannot read, or that is for another CPU. */
static bool suits(struct libraries *libraries, const char *path, const struct cpu *cpu)
{
	AUTO_FREE struct location *location = sysroot_locate(libraries->sysroot, path);
	struct sysroot_file file = location_find(location);

	libraries->is_hidden |= file.obstacle == EREMOTE;
	if (!file.is_regular || file.obstacle)
		return false;
	CLEANUP(binary_close) struct binary elf;

	error_destroy(binary_open(&elf, location, libraries->cache));
	return elf.view.cpu == cpu || !elf.elf || elf_kind(elf.elf) != ELF_K_ELF;
}

/* musl's loader is also its C library, under each of the usual names. */
static bool is_part_of_musl(const char *name)
{
	return text_matches(name, "libc.*|libpthread.*|librt.*|libm.*|libdl.*|libutil.*|libxnet.*");
}

static bool load_needed(struct libraries *libraries, const char *name, const char *user,
			const struct cpu *cpu, const struct strings *own_folders)
{
	AUTO_STRINGS struct strings paths = { 0 };
	AUTO_FREE char *ending = xformat("/%s", name);

	if (map_find(&libraries->loaded, name) || strchr(name, '/') ||
	    (is_musl(libraries) && is_part_of_musl(name)))
		return true;
	for (size_t i = 0; i < own_folders->count; i++)
		strings_add(&paths, "%s%s", own_folders->items[i], ending);
	for (size_t i = 0; i < libraries->cached.count; i++) {
		if (has_suffix(libraries->cached.items[i], ending))
			strings_add(&paths, "%s", libraries->cached.items[i]);
	}
	for (size_t i = 0; i < libraries->folders.count; i++)
		strings_add(&paths, "%s%s", libraries->folders.items[i], ending);
	libraries->is_hidden = false;
	for (size_t i = 0; i < paths.count; i++) {
		if (suits(libraries, paths.items[i], cpu)) {
			libraries->is_hidden = false;
			return load(libraries, paths.items[i], own_folders);
		}
	}
	return fail(libraries, user,
		    keep(libraries, "the library %s, which %s needs, is not found", name,
			 basename(user)));
}

static bool load_interpreter(struct libraries *libraries, struct binary *elf, const char *path)
{
	const char *loader = elf->view.string(&elf->view, elf->interpreter);

	if (!loader)
		return false;
	libraries->loader = arena_text(&libraries->arena, loader);
	if (!sysroot_find(libraries->sysroot, loader).is_program)
		return fail(
			libraries, loader,
			keep(libraries,
			     "the dynamic loader %s, which %s needs, is missing or cannot be run",
			     loader, path));
	find_system_folders(libraries);
	map_add(&libraries->loaded, basename(libraries->loader),
		ARENA_NEW(&libraries->arena, struct library));
	return true;
}

static bool load(struct libraries *libraries, const char *path, const struct strings *inherited)
{
	AUTO_FREE struct location *location = sysroot_locate(libraries->sysroot, path);
	CLEANUP(binary_close) struct binary elf;
	AUTO_ERROR struct error *error = binary_open(&elf, location, libraries->cache);
	AUTO_STRINGS struct strings lists = { 0 }, folders = { 0 }, needed = { 0 };
	struct library *library = ARENA_NEW(&libraries->arena, struct library);
	bool is_program = !libraries->loader;

	if (error)
		return !is_program &&
		       fail(libraries, path, arena_text(&libraries->arena, error->message));
	if (is_program && !load_interpreter(libraries, &elf, path))
		return false;
	library->path = arena_text(&libraries->arena, path);
	map_add(&libraries->loaded, basename(library->path), library);
	read_versions(libraries, &elf, library);
	read_entries(&elf, DT_RPATH, &lists);
	strings_add(&lists, "%s", libraries->library_path ?: "");
	read_entries(&elf, DT_RUNPATH, &lists);
	for (size_t i = 0; i < lists.count; i++)
		add_folders(libraries, lists.items[i], path, &folders);
	strings_add_all(&folders, inherited);
	read_entries(&elf, DT_NEEDED, &needed);
	for (size_t i = 0; i < needed.count && libraries->loaded.count < MOST_LIBRARIES; i++) {
		if (!load_needed(libraries, needed.items[i], path, elf.view.cpu, &folders))
			return false;
	}
	if (is_program)
		strings_add_all(&libraries->program_folders, &folders);
	return check_versions(libraries, &elf, path);
}

bool libraries_load(struct libraries *libraries, const char *path)
{
	return map_find(&libraries->loaded, basename(path)) ||
	       load(libraries, path, &libraries->program_folders);
}

void libraries_deinit(struct libraries *libraries)
{
	strings_deinit(&libraries->folders);
	strings_deinit(&libraries->program_folders);
	strings_deinit(&libraries->cached);
	map_deinit(&libraries->loaded);
	arena_deinit(&libraries->arena);
}
