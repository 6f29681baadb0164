#include "io/sysroot/resolver.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "io/sysroot/mounts.h"
#include "io/sysroot/stat_cache.h"

bool lookup_is_rooted(const struct sysroot *sysroot, const char *path)
{
	return file_system_of(sysroot) != &host_files ||
	       (sysroot->root && (sysroot_is_absolute(sysroot, path) || sysroot->workdir));
}

void lookup_deinit(struct lookup *lookup)
{
	buffer_deinit(&lookup->local);
	free(lookup->entries);
}

/* Linux's generic_permission(). A container's root has CAP_DAC_OVERRIDE, unless that is dropped. */
static bool mode_permits(const struct stat *status, const struct user *user, int access)
{
	bool in_group = user->gid == status->st_gid;

	if (!user->uid && !user->obeys_modes)
		return !(access & X_OK) || S_ISDIR(status->st_mode) || status->st_mode & 0111;
	for (size_t i = 0; i < user->group_count; i++)
		in_group |= user->groups[i] == status->st_gid;
	unsigned shift = user->uid == status->st_uid ? 6 : in_group ? 3 : 0;

	return !(access & ~(int)(status->st_mode >> shift));
}

static bool is_read_only(const struct lookup *lookup)
{
	const struct entry *entry = lookup_entry(lookup);
	const struct mounts *mounts = lookup->sysroot->mounts;

	return entry->volume ? entry->volume->read_only : mounts && mounts->read_only_root;
}

int lookup_access(const struct lookup *lookup, int wanted)
{
	const struct entry *entry = lookup_entry(lookup);

	if (wanted & W_OK && (!lookup->error || lookup->error == EREMOTE) && is_read_only(lookup))
		return EROFS;
	if (lookup->error)
		return lookup->error;
	if (entry->node)
		return mode_permits(&entry->status, lookup->sysroot->user ?: &user_root, wanted)
			       ? 0
			       : EACCES;
	/* Whoever unpacked a root changed its owners, and may have mounted it noexec. */
	if (lookup->root_length && wanted & X_OK && !(entry->status.st_mode & 0111))
		return EACCES;
	if (lookup->root_length)
		wanted &= R_OK;
	return stat_cache_access(lookup->sysroot->stats, lookup_local_path(lookup), wanted);
}

static struct node *overlay_child(const struct entry *directory, const char *name)
{
	struct node *node = directory->overlay ? node_child(directory->overlay, name) : NULL;

	return node && !node->removed ? node : NULL;
}

void lookup_list(const struct lookup *lookup, struct strings *names)
{
	const struct entry *directory = lookup_entry(lookup);
	AUTO_STRINGS struct strings own = { 0 };

	if (!S_ISDIR(directory->status.st_mode) || lookup_access(lookup, R_OK))
		return;
	directory->file_system->list(lookup, &own);
	for (size_t i = 0; i < own.count; i++) {
		if (!overlay_child(directory, own.items[i]))
			strings_add(names, "%s", own.items[i]);
	}
	if (directory->overlay)
		node_list(directory->overlay, names);
}

static bool is_in_unknown_volume(const struct entry *entry)
{
	return entry->volume && entry->volume->kind == VOLUME_UNKNOWN;
}

/* The runtime's files show where a volume hides the root's, or the root has no directory. */
static int look(struct lookup *lookup, const char *name)
{
	struct entry *entry = lookup_entry(lookup);
	int error = ENOENT;

	if (entry->overlay && entry->overlay->volume)
		entry->volume = entry->overlay->volume;
	if (!entry->volume || entry->volume->kind == VOLUME_COPY)
		error = entry->file_system->look(lookup, name);
	if (entry->overlay && (error || !S_ISDIR(entry->status.st_mode))) {
		entry->file_system = &mounted_files;
		return mounted_files.look(lookup, name);
	}
	return is_in_unknown_volume(entry) ? EREMOTE : error;
}

static void go_up_to(struct lookup *lookup, size_t depth)
{
	lookup->depth = depth ?: 1;
	lookup->local.length = lookup_entry(lookup)->path_length;
	lookup->local.bytes[lookup->local.length] = '\0';
}

static int go_down(struct lookup *lookup, const char *name)
{
	struct entry parent = *lookup_entry(lookup);

	buffer_add(&lookup->local, "/", 1);
	buffer_add(&lookup->local, name, strlen(name));
	*APPEND(lookup->entries, lookup->depth) = (struct entry){
		.file_system = parent.file_system,
		.overlay = overlay_child(&parent, name),
		.volume = parent.volume,
		.path_length = lookup->local.length,
	};
	if (lookup->local.length - lookup->root_length > LIMIT_PATH_BYTES)
		return ENAMETOOLONG;
	int error = look(lookup, name);
	struct entry *entry = lookup_entry(lookup);
	/* A volume may cover a file, where an entry of a layer may not. */
	bool covers = lookup->sysroot->mounts && !S_ISDIR(entry->status.st_mode) &&
		      !S_ISLNK(entry->status.st_mode);

	if (!(lookup->flags & LOOKUP_DIRECTORIES) || (!error && !covers))
		return error;
	entry->file_system = &mounted_files;
	entry->status.st_mode = S_IFDIR | 0755;
	entry->node = NULL;
	return 0;
}

/* Replaces the link by its target, which goes before the `rest` of the `path`. */
static int follow_link(struct lookup *lookup, char **path, char **rest)
{
	AUTO_FREE char *target = lookup_entry(lookup)->file_system->read_link(lookup);

	if (!target)
		return errno;
	*rest = xformat("%s%s%s", target, *rest ? "/" : "", *rest ?: "");
	text_replace(path, *rest);
	go_up_to(lookup, *target == '/' ? 1 : lookup->depth - 1);
	return 0;
}

static int fail(struct lookup *lookup, int error, const struct node *obstacle)
{
	lookup->obstacle = obstacle;
	return error;
}

/* The walk goes on through what a layer removed, to tell that from what was never there. */
static int walk(struct lookup *lookup, const char *full)
{
	AUTO_FREE char *path = xstrdup(full);
	const struct node *removed = NULL, *last_link = NULL;
	unsigned links = 0;

	for (char *rest = path, *name; (name = strsep(&rest, "/"));) {
		const struct node *directory = lookup_entry(lookup)->node;

		if (!strcmp(name, ".."))
			go_up_to(lookup, lookup->depth - 1);
		if (!*name || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		if (!removed && directory && lookup_access(lookup, X_OK))
			return fail(lookup, EACCES, directory);
		if (directory && directory->hides_link)
			last_link = directory;
		int error = go_down(lookup, name);
		const struct node *node = lookup_entry(lookup)->node;
		mode_t mode = lookup_entry(lookup)->status.st_mode;

		if (error == ENOENT && node)
			removed = node;
		else if (error)
			return fail(lookup, removed ? ENOENT : error, last_link);
		if (S_ISLNK(mode) && (rest || !(lookup->flags & LOOKUP_NO_FOLLOW))) {
			last_link = rest ? last_link : node;
			error = ++links > LIMIT_LINKS ? ELOOP : follow_link(lookup, &path, &rest);
		} else {
			error = rest && !S_ISDIR(mode) ? ENOTDIR : 0;
		}
		if (error)
			return fail(lookup, removed ? ENOENT : error, removed ?: node);
	}
	if (removed)
		return fail(lookup, ENOENT, removed);
	return is_in_unknown_volume(lookup_entry(lookup)) ? EREMOTE : 0;
}

static struct lookup walk_from_root(const struct sysroot *sysroot, const char *path, unsigned flags)
{
	struct lookup lookup = { sysroot, flags, .root_length = strlen(sysroot->root ?: "") };

	buffer_add(&lookup.local, sysroot->root, lookup.root_length);
	*APPEND(lookup.entries, lookup.depth) = (struct entry){
		.file_system = file_system_of(sysroot),
		.overlay = sysroot->mounts ? sysroot->mounts->tree.root : NULL,
		.path_length = lookup.root_length,
	};
	lookup.error = look(&lookup, "") ?: *path ? walk(&lookup, path) : ENOENT;
	return lookup;
}

/* The kernel is faster, and it alone can follow a link such as /dev/fd/63. */
static struct lookup ask_kernel(const struct sysroot *sysroot, const char *path, unsigned flags)
{
	struct lookup lookup = { sysroot, flags };
	struct entry *entry = APPEND(lookup.entries, lookup.depth);

	buffer_add(&lookup.local, path, strlen(path));
	entry->file_system = &host_files;
	lookup.error =
		stat_cache_stat(sysroot->stats, path,
				flags & LOOKUP_NO_FOLLOW ? AT_SYMLINK_NOFOLLOW : 0, &entry->status);
	return lookup;
}

struct lookup lookup_path(const struct sysroot *sysroot, const char *path, unsigned flags)
{
	AUTO_FREE char *full = *path ? sysroot_join_workdir(sysroot, path) : xstrdup("");

	if (lookup_is_rooted(sysroot, path))
		return walk_from_root(sysroot, full, flags);
	if (sysroot->mounts && *full == '/') {
		struct lookup lookup = walk_from_root(sysroot, full, flags);

		if (!lookup.error || lookup_entry(&lookup)->volume)
			return lookup;
		lookup_deinit(&lookup);
	}
	return ask_kernel(sysroot, full, flags);
}
