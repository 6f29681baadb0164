#include "jdk/archive/archive_set.h"

#include <string.h>

#include "base/alloc.h"
#include "io/sysroot/path_list.h"
#include "jdk/archive/aot_code.h"
#include "jdk/archive/verify.h"

void archive_file_open(struct archive_file *file, struct location *location,
		       struct input_cache *cache)
{
	file->location = location;
	file->path = location->name;
	file->error = input_cache_open(cache, location, &file->file)
		?: archive_header_read(&file->file, &file->header)
		?: archive_check_extent(&file->header, file->file.name);
}

void archive_file_close(struct archive_file *file)
{
	if (file->path)
		file_close(&file->file);
	class_path_deinit(&file->class_path);
	for (size_t i = 0; i < MODULE_OPTION_COUNT; i++)
		free(file->module_options.values[i]);
	error_destroy(file->class_path_error);
	error_destroy(file->module_options_error);
	error_destroy(file->error);
	free(file->location);
	*file = (struct archive_file){ 0 };
}

const struct cds_archive *archive_file_archive(const struct archive_file *file)
{
	return file->path && !file->error ? &file->header.archive : NULL;
}

const struct class_path *archive_file_class_path(struct archive_file *file)
{
	if (!file->class_path.count && !file->class_path_error)
		file->class_path_error =
			class_path_read(&file->file, &file->header, &file->class_path);
	if (!file->class_path_error)
		return &file->class_path;
	class_path_deinit(&file->class_path);
	return NULL;
}

/* CDSConfig::ergo_init_classic_archive_paths(): a lone file is the top if its header says so. */
static void open_names(struct archive_set *set, const struct sysroot *sysroot, const char *names,
		       const char *colon,
		       struct location *(*locate)(const struct sysroot *, const char *))
{
	AUTO_FREE char *first = xstrndup(names, colon ? (size_t)(colon - names) : strlen(names));

	if (*first || !colon || !colon[1])
		archive_file_open(&set->base, locate(sysroot, first), set->cache);
	if (colon && colon[1]) {
		archive_file_open(&set->top, locate(sysroot, colon + 1), set->cache);
	} else if (!colon && set->base.header.stage == HEADER_SOUND &&
		   set->base.header.archive.kind == ARCHIVE_DYNAMIC) {
		set->top = set->base;
		set->base = (struct archive_file){ 0 };
	}
}

void archive_set_open(struct archive_set *set, const struct sysroot *sysroot, const char *names)
{
	open_names(set, sysroot, names, strchr(names, sysroot_separator(sysroot)), sysroot_locate);
}

void archive_set_open_operand(struct archive_set *set, const struct sysroot *sysroot,
			      const char *operand)
{
	open_names(set, sysroot, operand, file_exists(operand) ? NULL : strpbrk(operand, ":;"),
		   sysroot_locate_operand);
}

void archive_set_deinit(struct archive_set *set)
{
	census_deinit(&set->census);
	archive_file_close(&set->top);
	archive_file_close(&set->base);
}

static void read_tables(struct archive_file *file, bool verify)
{
	struct cds_archive *archive = &file->header.archive;
	struct verification crcs;

	if (!archive_file_archive(file))
		return;
	archive->class_path = archive_file_class_path(file);
	aot_code_read(&file->file, &file->header);
	if (!verify || !succeeded(archive_verify(&file->file, &file->header, NULL, &crcs)))
		return;
	archive->damaged = crcs.header.intact == TRI_NO;
	for (unsigned i = 0; i < MAX_REGIONS; i++)
		archive->damaged |= crcs.regions[i].intact == TRI_NO;
}

void archive_set_read_tables(struct archive_set *set, bool verify)
{
	struct archive_file *base = &set->base;

	read_tables(base, verify);
	read_tables(&set->top, verify);
	if (!archive_file_archive(base) || !base->header.format->at.early_data)
		return;
	base->module_options_error =
		module_options_read(&base->file, &base->header, &base->module_options);
	base->header.archive.module_options =
		base->module_options_error ? NULL : &base->module_options;
}

static struct error *require_header(const struct archive_file *file)
{
	return file->header.stage == HEADER_SOUND ? NULL : error_copy(file->error);
}

struct error *archive_set_require_header(const struct archive_set *set)
{
	return require_header(archive_set_highest(set));
}

/* DynamicArchive::validate() */
static bool base_fits(const struct archive_set *set)
{
	const struct archive_header *top = &set->top.header, *base = &set->base.header;

	return top->stage == HEADER_SOUND && base->stage == HEADER_SOUND &&
	       base->format == top->format && base->archive.kind == ARCHIVE_STATIC &&
	       archive_was_dumped_on(&top->archive, &base->archive) &&
	       top->archive.mapped_start >= base->archive.mapped_size;
}

/* Takes over `location`. It may come from an input, and so name a pipe or a device. */
static bool try_base(struct archive_set *set, struct location *location)
{
	set->base.location = location;
	if (location_find(location).is_regular)
		archive_file_open(&set->base, location, set->cache);
	if (!base_fits(set))
		archive_file_close(&set->base);
	return set->base.path;
}

/* Default archives differ in name by release and flags, so all of them are candidates. */
static bool try_default_archives(struct archive_set *set, const struct location *directory)
{
	AUTO_STRINGS struct strings names = { 0 };

	sysroot_list(&directory->sysroot, directory->path, &names);
	strings_sort(&names);
	for (size_t i = 0; i < names.count && !set->base.path; i++) {
		if (after_prefix(names.items[i], "classes") && has_suffix(names.items[i], ".jsa"))
			try_base(set, location_join(directory, names.items[i]));
	}
	return set->base.path;
}

static bool try_jdks_of_image(struct archive_set *set, const struct sysroot *sysroot)
{
	AUTO_STRINGS struct strings libraries = { 0 };

	sysroot_search(sysroot, "libjvm.so", &libraries);
	for (size_t i = 0; i < libraries.count && !set->base.path; i++) {
		AUTO_FREE struct location *library = sysroot_locate(sysroot, libraries.items[i]);
		AUTO_FREE struct location *directory = location_parent(library);

		try_default_archives(set, directory);
	}
	return set->base.path;
}

static bool try_candidates(struct archive_set *set, const struct base_search *search)
{
	const char *name = archive_base_name(&set->top.header), *given = search->default_archive;
	AUTO_FREE struct location *beside = location_parent(set->top.location);
	struct sysroot sysroot = search->sysroot;

	sysroot.windows = set->top.header.archive.target.system &&
			  set->top.header.archive.target.system->windows_files;
	AUTO_FREE struct location *named = name ? sysroot_locate(&sysroot, name) : NULL;

	return (named && try_base(set, location_copy(named))) ||
	       (named && try_base(set, location_join(beside, basename(named->path)))) ||
	       (given && try_base(set, sysroot_locate_operand(&search->sysroot, given))) ||
	       try_jdks_of_image(set, &search->sysroot) ||
	       (search->vm_directory && try_default_archives(set, search->vm_directory)) ||
	       try_default_archives(set, beside);
}

static struct error *no_base(const struct archive_file *top)
{
	const char *name = archive_base_name(&top->header);

	if (name)
		return error_input("%s: its base archive %s is missing or has changed; name the "
				   "one that it was dumped on as BASE:FILE",
				   top->file.name, name);
	return error_input("%s: its base is the default archive of the %s that dumped it, which "
			   "was not found; name that JDK with --jdk, or the archive as BASE:FILE",
			   top->file.name, target_label(&top->header.archive.target).text);
}

struct error *archive_set_find_base(struct archive_set *set, const struct base_search *search)
{
	if (!set->top.path || base_fits(set))
		return NULL;
	if (set->top.header.archive.kind != ARCHIVE_DYNAMIC)
		return error_input("%s: not a dynamic archive, so it takes no base",
				   set->top.file.name);
	if (set->base.path)
		return require_header(&set->base)
			       ?: error_input("%s: not the base that %s was dumped on: their CRCs "
					      "differ",
					      set->base.file.name, set->top.file.name);
	return try_candidates(set, search) ? NULL : no_base(&set->top);
}

static struct error *map_files(struct archive_set *set)
{
	if (base_fits(set))
		TRY(error_copy(set->top.error) ?: file_map(&set->top.file));
	return error_copy(set->base.error) ?: file_map(&set->base.file);
}

struct error *archive_set_search(struct archive_set *set, klass_test *test, const void *context,
				 bool *found)
{
	TRY(map_files(set));
	*found = !set->census.count && census_glimpse(set, test, context);
	if (!*found)
		TRY(archive_set_take_census(set, NULL));
	for (size_t i = 0; i < set->census.count && !*found; i++)
		*found = test(&set->census.klasses[i], context);
	return NULL;
}

struct error *archive_set_take_census(struct archive_set *set, struct progress *progress)
{
	if (set->census.count)
		return NULL;
	TRY(map_files(set));
	struct error *error = census_init(&set->census, set, progress);

	if (error)
		census_deinit(&set->census);
	return error;
}

struct reader archive_region_reader(const struct archive_file *file, unsigned region)
{
	const struct region *entry = &file->header.regions[region];
	struct reader reader = archive_header_reader(&file->header, file->file.name);

	/* The offset of an absent region means nothing, and was not checked. */
	reader.origin = entry->used ? entry->file_offset : 0;
	reader.bytes = file->file.mapped + reader.origin;
	reader.size = entry->used;
	return reader;
}

struct reader archive_set_at(const struct archive_set *set, uint64_t offset)
{
	bool in_top = set->top.file.mapped && offset >= set->top.header.archive.mapped_start;
	const struct archive_file *file = in_top ? &set->top : &set->base;
	const struct region *regions = file->header.regions;
	unsigned region = offset >= regions[REGION_RO].mapping_offset ? REGION_RO : REGION_RW;
	struct reader reader = archive_region_reader(file, region);
	/* An offset below the region wraps around, and so skips all of it too. */
	uint64_t skipped = min_u64(offset - regions[region].mapping_offset, reader.size);

	reader.bytes += skipped;
	reader.origin += skipped;
	reader.size -= skipped;
	return reader;
}
