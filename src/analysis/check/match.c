#include "analysis/check/match.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"

enum { MOST_FILES_NAMED = 10 }; /* One careless copy changes every jar. */

static bool finds_any(const struct sysroot *sysroot, const struct class_path *recorded,
		      bool relative_only)
{
	for (size_t i = 1; i < recorded->count; i++) {
		const char *path = recorded->entries[i].path;

		if ((!relative_only || *path != '/') && sysroot_find(sysroot, path).exists)
			return true;
	}
	return false;
}

static bool finds_directory_of(const struct sysroot *sysroot, const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);

	return sysroot_find(sysroot, dirname(copy)).exists;
}

/* A missing jar is a fault where the run is known to be; elsewhere it is only out of sight. */
static bool is_out_of_sight(const struct match *match)
{
	const struct check_context *context = match->context;

	if (match->sysroot.root || match->sysroot.workdir || match->recorded->count < 2 ||
	    finds_any(&match->sysroot, match->recorded, false))
		return false;
	return !context->knows_command ||
	       (!context->scenario->local &&
		!finds_directory_of(&match->sysroot, match->recorded->entries[1].path));
}

bool match_init(struct match *match, struct check_context *context, struct checked_archive *checked)
{
	*match = (struct match){
		.context = context,
		.checked = checked,
		.recorded = &checked->layer->class_path,
		.sysroot = context->scenario->sysroot,
		.objection = FINDING_ARCHIVE_REJECTED,
	};
	if (checked->layer->class_path_error) {
		check_skip(context, "%s; --verify tells if the file is damaged",
			   checked->layer->class_path_error->message);
		return false;
	}
	match->rules = &target_traits(&checked->header->archive.target)->paths;
	/* Without WORKDIR, a container starts in its root. */
	if (match->sysroot.root && !match->sysroot.workdir &&
	    finds_any(&(struct sysroot){ match->sysroot.root, "/" }, match->recorded, true))
		match->sysroot.workdir = "/";
	match->blind = is_out_of_sight(match);
	for (size_t i = 0; i < match->recorded->count; i++) {
		if (match->recorded->entries[i].type == PATH_ABSENT)
			strings_add(&match->absent, "%s", match->recorded->entries[i].path);
	}
	strings_sort(&match->absent);
	return true;
}

void match_deinit(struct match *match)
{
	strings_deinit(&match->absent);
	strings_deinit(&match->boot);
	strings_deinit(&match->app);
	free_indirect(&match->new_prefix);
}

static struct label time_label(uint64_t seconds)
{
	struct label label = label_format("%" PRIu64, seconds);
	time_t time = (time_t)seconds;
	struct tm parts;

	if (gmtime_r(&time, &parts))
		strftime(label.text, sizeof(label.text), "%F %T UTC", &parts);
	return label;
}

static char *describe_change(const struct path_entry *entry, const struct sysroot_file *file)
{
	if (entry->size == file->size)
		return xformat("with mtime %s, but it now has %s", time_label(entry->mtime).text,
			       time_label(file->mtime).text);
	if (entry->mtime == file->mtime)
		return xformat("at %" PRIu64 " bytes, but it now has %" PRIu64, entry->size,
			       file->size);
	return xformat("at %" PRIu64 " bytes and mtime %s, but it now has %" PRIu64 " and %s",
		       entry->size, time_label(entry->mtime).text, file->size,
		       time_label(file->mtime).text);
}

static bool is_empty_directory(const struct sysroot *sysroot, const char *path)
{
	AUTO_STRINGS struct strings names = { 0 };

	sysroot_list(sysroot, path, &names);
	return !names.count;
}

/* A clause on how the file at `path` differs from the recorded one, or NULL. */
static char *find_difference(const struct match *match, const struct path_entry *entry,
			     const char *path, const struct sysroot_file *file)
{
	if (entry->type == PATH_ABSENT)
		return file->exists ? xstrdup("as absent, but it now exists") : NULL;
	if (!file->exists && file->obstacle)
		return xformat("in its path, but it cannot be reached (%s)",
			       strerror(file->obstacle));
	if (!file->exists)
		return xstrdup("in its path, but it is missing");
	if (file->is_directory != (entry->type == PATH_DIRECTORY))
		return xformat("as a %s, but it no longer is one", path_type_name(entry->type));
	if (file->is_directory)
		return is_empty_directory(&match->sysroot, path)
			       ? NULL
			       : xstrdup("as an empty directory, but it is not empty");
	if (entry->size != file->size || entry->mtime != file->mtime)
		return describe_change(entry, file);
	return NULL;
}

void match_file(struct match *match, const struct path_entry *entry, const char *path)
{
	struct sysroot_file file = sysroot_find(&match->sysroot, path);
	AUTO_FREE char *difference =
		match->blind ? NULL : find_difference(match, entry, path, &file);

	if (!difference || ++match->files_differing > MOST_FILES_NAMED)
		return;
	struct finding *finding = match_add_finding(match, "recorded %s %s", path, difference);

	if (entry->type == PATH_FILE && file.exists && entry->size == file.size)
		finding_set_fix(finding,
				"if it is the same jar, set its time with touch -d '%s', or copy "
				"it with its times; else dump the archive again",
				time_label(entry->mtime).text);
	else if (!file.exists && file.obstacle)
		finding_set_fix(finding, "mend the links and permissions on the way to it");
	else if (!file.exists)
		finding_set_fix(finding,
				"put it there; or say where to look, with --root and --workdir");
	else
		finding_set_fix(finding, "restore it, or dump the archive again");
}

void match_finish_files(struct match *match)
{
	if (match->files_differing > MOST_FILES_NAMED)
		match_add_finding(match, "recorded %zu more files that have changed or are missing",
				  match->files_differing - MOST_FILES_NAMED);
	match->files_differing = 0;
}

void match_list_named(const struct match *match, enum path_group group, size_t last,
		      struct strings *paths)
{
	for (size_t i = 0; i < match->recorded->count && i <= last; i++) {
		const struct path_entry *entry = &match->recorded->entries[i];

		if (entry->group == group && !entry->from_manifest)
			strings_add(paths, "%s", entry->path);
	}
}

size_t count_path_group(const struct class_path *recorded, enum path_group group)
{
	size_t count = 0;

	for (size_t i = 0; i < recorded->count; i++)
		count += recorded->entries[i].group == group;
	return count;
}
