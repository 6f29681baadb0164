#include "input/archive/mapped.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strings.h"

/* Takes over `path`. */
static struct error *archive_file_open(struct archive_file *file, char *path)
{
	file->path = path;
	TRY(file_open(&file->file, path));
	return archive_header_read(&file->file, &file->header);
}

static void archive_file_close(struct archive_file *file)
{
	if (file->file.name)
		file_close(&file->file);
	free(file->path);
	*file = (struct archive_file){ 0 };
}

struct error *mapped_archive_open(struct mapped_archive *archive, const char *operand)
{
	const char *colon = file_exists(operand) ? NULL : strchr(operand, ':');

	*archive = (struct mapped_archive){ 0 };
	if (colon && colon != operand)
		archive->base.path = xstrndup(operand, (size_t)(colon - operand));
	return archive_file_open(&archive->top, xstrdup(colon ? colon + 1 : operand));
}

static bool base_fits(const struct mapped_archive *archive)
{
	const struct archive *top = &archive->top.header.archive;
	const struct archive_header *base = &archive->base.header;

	return base->format == archive->top.header.format && base->archive.kind == ARCHIVE_STATIC &&
	       !memcmp(&top->base_crcs, &base->archive.crcs, sizeof(top->base_crcs)) &&
	       top->mapped_start >= base->archive.mapped_size;
}

static struct error *open_given_base(struct mapped_archive *archive)
{
	const char *top = archive->top.file.name;

	if (archive->top.header.archive.kind != ARCHIVE_DYNAMIC)
		return error_input("%s: not a dynamic archive, so it takes no base", top);
	TRY(archive_file_open(&archive->base, archive->base.path));
	if (!base_fits(archive))
		return error_input("%s: not the base that %s was dumped on: their CRCs differ",
				   archive->base.file.name, top);
	return NULL;
}

/* Default archives differ in name by release and flags, so all of them are candidates. */
static void add_default_archives(struct strings *paths, const char *directory)
{
	struct dirent **entries = NULL;
	int count = scandir(directory, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (after_prefix(name, "classes") && has_suffix(name, ".jsa"))
			strings_add(paths, "%s/%s", directory, name);
		free(entries[i]);
	}
	free(entries);
}

static void list_candidates(const struct archive_file *top, const struct base_search *search,
			    struct strings *paths)
{
	const char *name = archive_base_name(&top->header);
	const char *slash = strrchr(top->path, '/');
	AUTO_FREE char *directory =
		slash ? xstrndup(top->path, (size_t)(slash - top->path) ?: 1) : xstrdup(".");

	if (name) {
		strings_add(paths, "%s%s", *name == '/' ? search->root ?: "" : "", name);
		strings_add(paths, "%s/%s", directory, basename(name));
	}
	if (search->default_archive)
		strings_add(paths, "%s", search->default_archive);
	if (search->vm_directory)
		add_default_archives(paths, search->vm_directory);
	add_default_archives(paths, directory);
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

struct error *mapped_archive_find_base(struct mapped_archive *archive,
				       const struct base_search *search)
{
	AUTO_STRINGS struct strings paths = { 0 };

	if (archive->base.path) {
		struct error *error = open_given_base(archive);

		if (error)
			archive_file_close(&archive->base);
		return error;
	}
	if (archive->top.header.archive.kind != ARCHIVE_DYNAMIC)
		return NULL;
	list_candidates(&archive->top, search ?: &(struct base_search){ 0 }, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		if (file_is_regular(paths.items[i]) &&
		    succeeded(archive_file_open(&archive->base, xstrdup(paths.items[i]))) &&
		    base_fits(archive))
			return NULL;
		archive_file_close(&archive->base);
	}
	return no_base(&archive->top);
}

static struct error *archive_file_map(struct archive_file *file)
{
	TRY(archive_check_extent(&file->header, file->file.name));
	return file_map(&file->file);
}

struct error *mapped_archive_map(struct mapped_archive *archive)
{
	TRY(archive_file_map(&archive->top));
	return archive->base.path ? archive_file_map(&archive->base) : NULL;
}

struct error *mapped_archive_init(struct mapped_archive *archive, const char *operand,
				  const struct base_search *search)
{
	TRY(mapped_archive_open(archive, operand));
	TRY(mapped_archive_find_base(archive, search));
	return mapped_archive_map(archive);
}

void mapped_archive_deinit(struct mapped_archive *archive)
{
	archive_file_close(&archive->top);
	archive_file_close(&archive->base);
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

struct reader mapped_archive_at(const struct mapped_archive *archive, uint64_t offset)
{
	const struct archive_file *file = offset >= archive->top.header.archive.mapped_start
						  ? &archive->top
						  : mapped_archive_bottom(archive);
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
