#include "io/sysroot/sysroot.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/sysroot/image/layers.h"
#include "io/sysroot/resolver.h"
#include "io/sysroot/windows_path.h"

const struct sysroot sysroot_host = { 0 };

bool sysroot_is_absolute(const struct sysroot *sysroot, const char *path)
{
	return *path == '/' || (sysroot->windows && (*path == '\\' || windows_path_drive(path)));
}

char *sysroot_join_workdir(const struct sysroot *sysroot, const char *path)
{
	if (sysroot->windows)
		return windows_path_resolve(sysroot, path);
	return *path != '/' && sysroot->workdir
		       ? xformat("%s%s%s", sysroot->workdir,
				 has_suffix(sysroot->workdir, "/") ? "" : "/", path)
		       : xstrdup(path);
}

struct sysroot_file sysroot_find(const struct sysroot *sysroot, const char *path)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, path, 0);
	const struct entry *entry = lookup_entry(&lookup);
	const struct stat *status = &entry->status;

	if (lookup.error == ENOENT || lookup.error == ENOTDIR)
		return (struct sysroot_file){ .volume = entry->volume };
	if (lookup.error)
		return (struct sysroot_file){ .obstacle = lookup.error, .volume = entry->volume };
	return (struct sysroot_file){
		.exists = true,
		.is_directory = S_ISDIR(status->st_mode),
		.is_regular = S_ISREG(status->st_mode),
		.is_program = S_ISREG(status->st_mode) && status->st_mode & 0111 &&
			      !lookup_access(&lookup, X_OK),
		.seen_as_elf = entry->node && entry->node->inode.is_elf,
		.obstacle = lookup_access(&lookup, R_OK),
		.volume = entry->volume,
		.size = (uint64_t)status->st_size,
		.mtime = (uint64_t)status->st_mtime,
		.mtime_ticks = sysroot->windows ? (uint32_t)status->st_mtim.tv_nsec / 100 : 0,
		.device = status->st_dev,
		.inode = status->st_ino,
	};
}

int sysroot_access(const struct sysroot *sysroot, const char *path, int access)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, path, 0);

	return lookup_access(&lookup, access);
}

int sysroot_may_write(const struct sysroot *sysroot, const char *path)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, path, 0);

	if (!lookup.error && S_ISDIR(lookup_entry(&lookup)->status.st_mode))
		return EISDIR;
	if (lookup.error != ENOENT || !*path || has_suffix(path, "/"))
		return lookup_access(&lookup, W_OK);
	AUTO_FREE char *target = sysroot_read_link(sysroot, path);
	AUTO_FREE char *file = sysroot->windows ? windows_path_to_posix(path) : xstrdup(path);
	const char *directory = dirname(file);

	if (!target)
		return sysroot_access(sysroot, directory, W_OK | X_OK);
	/* open() creates the target of a link that leads nowhere. */
	AUTO_FREE char *beside = xformat("%s/%s", directory, target);

	return sysroot_may_write(sysroot, *target == '/' ? target : beside);
}

char *sysroot_read_link(const struct sysroot *sysroot, const char *path)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, path, LOOKUP_NO_FOLLOW);
	const struct entry *entry = lookup_entry(&lookup);

	if (lookup.error || !S_ISLNK(entry->status.st_mode))
		return NULL;
	return entry->file_system->read_link(&lookup);
}

char *sysroot_real_path(const struct sysroot *sysroot, const char *path)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, path, 0);

	if (lookup.error)
		return NULL;
	if (lookup_is_rooted(sysroot, path) || lookup_entry(&lookup)->node)
		return xstrdup(lookup_real_path(&lookup));
	return file_real_path(lookup_real_path(&lookup));
}

void sysroot_list(const struct sysroot *sysroot, const char *directory, struct strings *names)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(sysroot, directory, 0);

	lookup_list(&lookup, names);
}

void sysroot_search(const struct sysroot *sysroot, const char *name, struct strings *paths)
{
	for (size_t i = 0; sysroot->image && i < sysroot->image->tree.node_count; i++) {
		const struct node *node = sysroot->image->tree.nodes[i];

		if (!node->removed && !strcmp(node->name, name))
			*APPEND(paths->items, paths->count) = node_path(node);
	}
}

struct sysroot_change sysroot_last_change(const struct sysroot *sysroot, const char *path)
{
	if (!sysroot->image || sysroot_find(sysroot, path).volume)
		return (struct sysroot_change){ 0 };
	/* A working directory that the runtime makes again must not hide who removed it. */
	struct sysroot unmounted = *sysroot;

	unmounted.mounts = NULL;
	AUTO_LOOKUP struct lookup lookup = lookup_path(&unmounted, path, 0);
	const struct node *node = lookup.error ? lookup.obstacle : lookup_entry(&lookup)->node;
	unsigned number = node ? node->removed ?: node->written : 0;

	if (!number)
		return (struct sysroot_change){ 0 };
	const struct layer *layer = &sysroot->image->items[number - 1];

	return (struct sysroot_change){
		number,
		layer->digest,
		layer->step,
		node->removed,
		node->hides_link && !node->removed,
		node->touched > number ? node->touched : 0,
		node_path(node),
		xformat("mode %04o and owner %u:%u", node->inode.mode & ALLPERMS, node->inode.uid,
			node->inode.gid),
	};
}

void sysroot_change_deinit(struct sysroot_change *change)
{
	free(change->path);
	free(change->permissions);
}

static struct location *location_create(const struct sysroot *sysroot, const char *path,
					const char *name)
{
	struct location *location = xcalloc(1, sizeof(*location) + strlen(path) + strlen(name) + 2);
	char *end = stpcpy(location->path, path) + 1;

	location->sysroot = *sysroot;
	location->name = memcpy(end, name, strlen(name) + 1);
	return location;
}

struct location *sysroot_locate(const struct sysroot *sysroot, const char *path)
{
	AUTO_FREE char *full = sysroot_join_workdir(sysroot, path);
	AUTO_FREE char *name =
		lookup_is_rooted(sysroot, path)
			? xformat("%s%s%s", sysroot->root, *full == '/' ? "" : "/", full)
			: xstrdup(full);
	AUTO_FREE char *posix = sysroot->windows ? windows_path_to_posix(path) : NULL;

	return location_create(sysroot, posix ?: path, name);
}

struct location *sysroot_locate_operand(const struct sysroot *sysroot, const char *path)
{
	if (sysroot->image && strcmp(path, "-") != 0 &&
	    (sysroot_find(sysroot, path).exists || !file_exists(path)))
		return sysroot_locate(sysroot, path);
	AUTO_FREE char *root = sysroot->root ? file_real_path(sysroot->root) : NULL;

	for (const char *slash = path; root && *slash && (slash = strchr(slash + 1, '/'));) {
		AUTO_FREE char *head = xstrndup(path, (size_t)(slash - path));
		AUTO_FREE char *real = file_real_path(head);

		if (real && !strcmp(real, root) && !after_prefix(slash, "/../"))
			return location_create(sysroot, slash, path);
	}
	return location_create(&(struct sysroot){ .stats = sysroot->stats }, path, path);
}

struct location *location_copy(const struct location *location)
{
	return location_create(&location->sysroot, location->path, location->name);
}

struct location *location_join(const struct location *directory, const char *relative)
{
	AUTO_FREE char *path = xformat("%s/%s", directory->path, relative);
	AUTO_FREE char *name = xformat("%s/%s", directory->name, relative);

	return location_create(&directory->sysroot, path, name);
}

struct location *location_parent(const struct location *location)
{
	AUTO_FREE char *path = xstrdup(location->path), *name = xstrdup(location->name);

	return location_create(&location->sysroot, dirname(path), dirname(name));
}

struct location *location_resolve(const struct location *location)
{
	const struct sysroot *sysroot = &location->sysroot;
	AUTO_FREE char *real = sysroot_real_path(sysroot, location->path);

	if (!real)
		return NULL;
	if (!lookup_is_rooted(sysroot, location->path))
		return location_create(sysroot->root ? &sysroot_host : sysroot, real, real);
	AUTO_FREE char *local = xformat("%s%s", sysroot->root, real);
	AUTO_FREE char *name = sysroot->image ? NULL : file_real_path(local);

	return location_create(sysroot, real, name ?: local);
}

struct sysroot_file location_find(const struct location *location)
{
	return sysroot_find(&location->sysroot, location->path);
}

bool location_same_file(const struct location *one, const struct location *other)
{
	struct sysroot_file a = location_find(one), b = location_find(other);

	return a.exists && b.exists ? a.device == b.device && a.inode == b.inode
				    : !strcmp(one->name, other->name);
}

static struct error *cannot_open(const struct location *location, int number)
{
	errno = number;
	struct error *error =
		number == EREMOTE ? error_input("%s: it is in a volume of the pod", location->name)
				  : error_errno(location->name);

	error->number = number;
	return error;
}

struct error *location_open_stream(const struct location *location, int *fd)
{
	AUTO_LOOKUP struct lookup lookup = lookup_path(&location->sysroot, location->path, 0);
	const struct entry *entry = lookup_entry(&lookup);
	int error = strcmp(buffer_text(&lookup.local), "-") ? lookup_access(&lookup, R_OK) : 0;

	*fd = -1;
	if (!error && entry->node && !S_ISREG(entry->status.st_mode))
		error = S_ISDIR(entry->status.st_mode) ? EISDIR : ENXIO;
	if (error)
		return cannot_open(location, error);
	return entry->file_system->open(&lookup, location->name, fd);
}

struct error *location_open(const struct location *location, struct file *file)
{
	*file = (struct file){ .name = file_display_name(location->name) };
	return location_open_stream(location, &file->fd) ?: file_prepare(file);
}
