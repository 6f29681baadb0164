/*
 * Applies the entries of a layer to the tree: "Applying Changesets" of the OCI image specification,
 * as containerd's applyNaive() does it for overlayfs. Each layer is unpacked into an empty
 * directory of its own, so the path of an entry leads through no link of a lower layer.
 */
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/sysroot/image/layers.h"
#include "io/sysroot/resolver.h"

static const char whiteout_prefix[] = ".wh.", opaque_mark[] = ".wh..wh..opq";

__attribute__((returns_nonnull)) static struct error *too_long(void)
{
	return error_input("its path is over the limit of %d bytes", LIMIT_PATH_BYTES);
}

static struct lookup look_in_layer(const struct sysroot *sysroot, uint32_t layer, const char *path,
				   unsigned flags)
{
	sysroot->image->only_layer = layer;
	struct lookup lookup = lookup_path(sysroot, path, flags);

	sysroot->image->only_layer = 0;
	return lookup;
}

static struct error *make_directories(struct layers *layers, const char *path, uint32_t layer,
				      struct node **directory)
{
	struct sysroot sysroot = { "", .image = layers };
	AUTO_LOOKUP struct lookup lookup =
		look_in_layer(&sysroot, layer, *path ? path : "/", LOOKUP_DIRECTORIES);

	if (lookup.error == ELOOP)
		return error_input("its path leads through a loop of links");
	if (lookup.error == ENOTDIR)
		return error_input("its path leads through a file or a whiteout of the same layer, "
				   "and no runtime unpacks that");
	if (lookup.error)
		return too_long();
	*directory = tree_make_directories(&layers->tree, lookup_real_path(&lookup), layer);
	return NULL;
}

/* Cuts the last name off `path`, which is then its directory. "" if it has none of its own. */
static char *cut_name(char *path)
{
	size_t end = strlen(path);

	while (end && path[end - 1] == '/')
		path[--end] = '\0';
	char *start = basename(path);

	if (text_matches(start, ".|.."))
		return xstrdup("");
	char *name = xstrdup(start);

	*start = '\0';
	return name;
}

/*
 * OverlayConvertWhiteout(): a whiteout is a device file, which mknod() cannot put over another file
 * of the layer. A later entry may replace it, so it takes effect only at the end of the layer.
 */
static struct error *white_out(struct layers *layers, struct node *directory, const char *name,
			       uint32_t layer)
{
	struct node *node = node_child(directory, name);

	if (node && !node->removed && node->touched == layer)
		return error_input(
			"it removes what the same layer wrote, and no runtime unpacks that");
	if (!node || node->removed)
		node = tree_write(&layers->tree, directory, name, &(struct inode){ S_IFCHR },
				  layer);
	if (!node)
		return too_long();
	node->touched = layer;
	node->is_whiteout = true;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	*APPEND(layers->whiteouts, layers->whiteout_count) = node;
	return NULL;
}

void layers_end_layer(struct layers *layers)
{
	while (layers->whiteout_count) {
		struct node *node = layers->whiteouts[--layers->whiteout_count];

		if (!node->is_whiteout)
			continue;
		node_sweep(node, node->touched, false);
		node->removed = node->touched;
		node->is_whiteout = false;
	}
}

static struct error *follow_hard_link(struct layers *layers, const char *target,
				      struct inode *inode)
{
	struct sysroot sysroot = { "", .image = layers };
	AUTO_LOOKUP struct lookup lookup =
		look_in_layer(&sysroot, inode->layer, target, LOOKUP_NO_FOLLOW);

	if (lookup.error || S_ISDIR(lookup_entry(&lookup)->status.st_mode) ||
	    lookup_entry(&lookup)->node->is_whiteout)
		return error_input("a hard link to %.200s, which is no file of the same layer, and "
				   "no runtime unpacks that",
				   target);
	*inode = lookup_entry(&lookup)->node->inode;
	return NULL;
}

struct error *layers_check_size(uint64_t entries, uint64_t name_bytes)
{
	if (entries > LIMIT_IMAGE_ENTRIES)
		return error_input("over the limit of %d entries", LIMIT_IMAGE_ENTRIES);
	if (name_bytes > LIMIT_IMAGE_NAME_BYTES)
		return error_input("over the limit of %s of names",
				   size_label(LIMIT_IMAGE_NAME_BYTES).text);
	return NULL;
}

static struct error *apply(struct layers *layers, const char *path, struct inode inode,
			   const char *hard_link)
{
	AUTO_FREE char *above = xstrdup(path), *name = cut_name(above);
	struct tree *tree = &layers->tree;
	struct node *directory = tree->root;

	if (strlen(path) > LIMIT_PATH_BYTES ||
	    (inode.link && strlen(inode.link) > LIMIT_PATH_BYTES))
		return too_long();
	TRY(make_directories(layers, above, inode.layer, &directory));
	/* The root of an overlay has the mode of the container's own layer, and is never opaque. */
	if (directory == tree->root && (!*name || !strcmp(name, opaque_mark)))
		return NULL;
	if (!strcmp(name, opaque_mark)) {
		node_sweep(directory, inode.layer, true);
		return NULL;
	}
	if (after_prefix(name, whiteout_prefix))
		return white_out(layers, directory, after_prefix(name, whiteout_prefix),
				 inode.layer);
	inode.link = arena_text(&tree->arena, inode.link);
	if (hard_link)
		TRY(follow_hard_link(layers, hard_link, &inode));
	if (*name)
		return tree_write(tree, directory, name, &inode, inode.layer) ? NULL : too_long();
	if (!S_ISDIR(inode.mode))
		return error_input("it has the name of a directory, but is none");
	directory->inode = inode;
	directory->written = inode.layer;
	return NULL;
}

struct error *layers_apply(struct layers *layers, const char *path, const struct inode *inode,
			   const char *hard_link)
{
	TRY(apply(layers, path, *inode, hard_link));
	/* The directories that a path implies count too. */
	return layers_check_size(layers->tree.node_count - 1, layers->tree.name_bytes);
}

struct node *layers_find(struct layers *layers, const char *path, bool follows_link)
{
	struct sysroot sysroot = { "", .image = layers };
	AUTO_LOOKUP struct lookup lookup =
		lookup_path(&sysroot, path, follows_link ? 0 : LOOKUP_NO_FOLLOW);

	errno = lookup.error;
	return lookup.error ? NULL : lookup_entry(&lookup)->node;
}
