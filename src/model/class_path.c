#include "model/class_path.h"

#include <stdlib.h>
#include <string.h>

size_t class_path_count(const struct class_path *recorded, enum path_group group)
{
	size_t count = 0;

	for (size_t i = 0; i < recorded->count; i++)
		count += recorded->entries[i].group == group;
	return count;
}

void class_path_list(const struct class_path *recorded, enum path_group group, size_t last,
		     struct strings *paths)
{
	for (size_t i = 0; i < recorded->count && i <= last; i++) {
		const struct path_entry *entry = &recorded->entries[i];

		if (entry->group == group && !entry->from_manifest)
			strings_add(paths, "%s", entry->path);
	}
}

/* AOTClassLocationConfig::find_lcp() */
size_t paths_common_prefix(const struct run_facts *run, const struct strings *paths, size_t count)
{
	if (!count)
		return 0;
	const char *first = paths->items[0];
	size_t length = strlen(first);

	for (size_t i = 1; i < count; i++) {
		size_t same = 0;

		while (same < length && first[same] == paths->items[i][same])
			same++;
		length = same;
	}
	while (length && first[length - 1] != run->file_separator)
		length--;
	return length;
}

/* AOTClassLocationConfig::substitute() */
void class_path_list_moved(const struct class_path *recorded, const struct run_facts *run,
			   struct strings *paths)
{
	AUTO_STRINGS struct strings old = { 0 }, new = { 0 };

	for (enum path_group group = PATH_BOOT; group <= PATH_APP; group++) {
		class_path_list(recorded, group, SIZE_MAX, &old);
		strings_add_all(&new, &run->paths[group]);
	}
	size_t removed = paths_common_prefix(run, &old, old.count);
	size_t added = removed ? paths_common_prefix(run, &new, new.count) : 0;

	for (size_t i = 0; i < recorded->count; i++) {
		const char *path = recorded->entries[i].path;

		strings_add(paths, "%.*s%s", (int)added, added ? new.items[0] : "",
			    path + min_u64(removed, strlen(path)));
	}
}

void run_list_files(const struct run_facts *run, const struct class_path *recorded,
		    struct strings *paths)
{
	AUTO_STRINGS struct strings moved = { 0 };

	for (size_t i = 1; i < recorded->count; i++) {
		if (run->knows_files || recorded->entries[i].type == PATH_ABSENT)
			strings_add(paths, "%s", recorded->entries[i].path);
	}
	if (!run->knows_files || !recorded->count)
		return;
	class_path_list_moved(recorded, run, &moved);
	for (size_t i = 1; i < moved.count; i++)
		strings_add(paths, "%s", moved.items[i]);
	for (enum path_group group = PATH_BOOT; group < PATH_GROUP_COUNT; group++)
		strings_add_all(paths, &run->paths[group]);
}

static int compare_with_file(const void *path, const void *file)
{
	return strcmp(path, ((const struct file_state *)file)->path);
}

const struct file_state *run_file(const struct run_facts *run, const char *path)
{
	static const struct file_state unseen = { .exists = true, .size = 1 };

	if (!run->file_count)
		return &unseen;
	return bsearch(path, run->files, run->file_count, sizeof(*run->files), compare_with_file)
		       ?: &unseen;
}

bool run_same_file(const struct run_facts *run, const char *one, const char *other)
{
	const struct file_state *a = run_file(run, one), *b = run_file(run, other);

	return !strcmp(one, other) || (run->knows_files && a->exists && b->exists &&
				       a->device == b->device && a->inode == b->inode);
}

void run_facts_deinit(struct run_facts *run)
{
	for (enum path_group group = 0; group < PATH_GROUP_COUNT; group++)
		strings_deinit(&run->paths[group]);
	for (size_t i = 0; i < run->file_count; i++)
		free(run->files[i].path);
	free(run->files);
	strings_deinit(&run->added_jars);
	for (size_t i = 0; i < run->agent_count; i++)
		agent_deinit(&run->agents[i]);
	free(run->agents);
}

void class_path_deinit(struct class_path *class_path)
{
	for (size_t i = 0; i < class_path->count; i++)
		free(class_path->entries[i].path);
	free(class_path->entries);
	*class_path = (struct class_path){ 0 };
}

const char *path_group_name(enum path_group group)
{
	static const char *const names[] = {
		[PATH_MODULES_FILE] = "modules-file",
		[PATH_BOOT] = "boot",
		[PATH_APP] = "app",
		[PATH_MODULE] = "module",
	};

	return names[group];
}

const char *path_type_name(enum path_type type)
{
	static const char *const names[] = {
		[PATH_FILE] = "file",
		[PATH_DIRECTORY] = "directory",
		[PATH_ABSENT] = "absent",
	};

	return names[type];
}
