/* The operations of each kind of root, as the resolver asks for them. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/sysroot/image/layers.h"
#include "io/sysroot/mounts.h"
#include "io/sysroot/resolver.h"
#include "io/sysroot/stat_cache.h"

static int host_look(struct lookup *lookup, const char *name)
{
	/* The root itself may be a link, as /proc/PID/root is. */
	return stat_cache_stat(lookup->sysroot->stats, lookup_local_path(lookup),
			       *name ? AT_SYMLINK_NOFOLLOW : 0, &lookup_entry(lookup)->status);
}

static char *host_read_link(const struct lookup *lookup)
{
	char target[PATH_MAX];
	ssize_t length = readlink(lookup_local_path(lookup), target, sizeof(target));

	if (length < 0)
		errno_unless_host_failed(lookup_local_path(lookup));
	return length < 0 ? NULL : xstrndup(target, (size_t)length);
}

static void host_list(const struct lookup *lookup, struct strings *names)
{
	DIR *stream = opendir(lookup_local_path(lookup));

	for (const struct dirent *entry; stream && (errno = 0, entry = readdir(stream));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			strings_add(names, "%s", entry->d_name);
	}
	errno_unless_host_failed(lookup_local_path(lookup));
	if (stream)
		closedir(stream);
}

static struct error *host_open(const struct lookup *lookup, const char *name, int *fd)
{
	(void)name;
	return file_open_stream(lookup_local_path(lookup), fd);
}

const struct file_system host_files = { host_look, host_read_link, host_list, host_open };

/* A node that a layer removed is described too, for the resolver to walk through. */
static int describe_node(struct entry *entry, struct node *node)
{
	entry->node = node;
	if (!node)
		return ENOENT;
	const struct inode *inode = &node->inode;
	bool from_entry = inode->layer && !S_ISDIR(inode->mode);

	entry->status = (struct stat){
		.st_mode = node->is_whiteout ? S_IFCHR : inode->mode,
		.st_uid = inode->uid,
		.st_gid = inode->gid,
		.st_size = (off_t)(S_ISDIR(inode->mode) ? KIB(4) : inode->bytes.size),
		.st_mtime = (time_t)inode->mtime,
		/* No device of ours has such a number. Hard links share their layer's entry. */
		.st_dev = UINT64_MAX - (from_entry ? inode->layer : 0),
		.st_ino = from_entry ? inode->entry : (uintptr_t)node,
	};
	return node->removed ? ENOENT : 0;
}

static int image_look(struct lookup *lookup, const char *name)
{
	struct entry *entry = lookup_entry(lookup);
	const struct layers *image = lookup->sysroot->image;
	struct node *node = *name ? node_child(entry[-1].node, name) : image->tree.root;

	if (*name && node && image->only_layer && node->touched != image->only_layer)
		node = NULL;
	return describe_node(entry, node);
}

static char *node_read_link(const struct lookup *lookup)
{
	return xstrdup(lookup_entry(lookup)->node->inode.link);
}

static void image_list(const struct lookup *lookup, struct strings *names)
{
	node_list(lookup_entry(lookup)->node, names);
}

static struct error *image_open(const struct lookup *lookup, const char *name, int *fd)
{
	return error_at(layers_open(lookup->sysroot->image, lookup_entry(lookup)->node, fd), "%s",
			name);
}

static const struct file_system image_files = { image_look, node_read_link, image_list,
						image_open };

static int mounted_look(struct lookup *lookup, const char *name)
{
	(void)name;
	return describe_node(lookup_entry(lookup), lookup_entry(lookup)->overlay);
}

static struct error *mounted_open(const struct lookup *lookup, const char *name, int *fd)
{
	const struct entry *entry = lookup_entry(lookup);
	const struct volume_file *file = &entry->volume->files[entry->node->inode.entry];

	*fd = memfd_create("volume", MFD_CLOEXEC);
	return *fd < 0 ? error_errno(name) : file_write_at(*fd, name, file->bytes, file->size, 0);
}

const struct file_system mounted_files = { mounted_look, node_read_link, image_list, mounted_open };

const struct file_system *file_system_of(const struct sysroot *sysroot)
{
	return sysroot->image ? &image_files : &host_files;
}
