#include "io/sysroot/image/tree.h"

#include <search.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "io/limits.h"

const struct user user_root = { 0 };

static int compare_names(const void *one, const void *other)
{
	return strcmp(one, other);
}

struct node *node_child(const struct node *directory, const char *name)
{
	char **found = tfind(name, &directory->by_name, compare_names);

	return found ? (struct node *)(*found - offsetof(struct node, name)) : NULL;
}

/* A directory that no entry describes is root's, and open to all. */
static struct inode implied_directory(uint32_t layer)
{
	return (struct inode){ .mode = S_IFDIR | 0755, .layer = layer, .bytes.fd = -1 };
}

static struct node *node_create(struct tree *tree, struct node *parent, const char *name)
{
	size_t length = strlen(name);
	struct node *node = arena_alloc(&tree->arena, sizeof(*node) + length + 1);

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	*APPEND(tree->nodes, tree->node_count) = node;
	tree->name_bytes += length;
	memcpy(node->name, name, length + 1);
	node->parent = parent ?: node;
	if (parent) {
		node->path_bytes = (uint16_t)(parent->path_bytes + 1 + length);
		allocated(tsearch(node->name, &parent->by_name, compare_names));
	}
	return node;
}

void tree_init(struct tree *tree)
{
	*tree = (struct tree){ 0 };
	tree->root = node_create(tree, NULL, "");
	tree->root->inode = implied_directory(0);
}

static void keep_name(void *name)
{
	(void)name;
}

void tree_deinit(struct tree *tree)
{
	for (size_t i = 0; i < tree->node_count; i++)
		tdestroy(tree->nodes[i]->by_name, keep_name);
	free(tree->nodes);
	arena_deinit(&tree->arena);
	*tree = (struct tree){ 0 };
}

void node_sweep(struct node *directory, uint32_t layer, bool lower_only)
{
	if (lower_only && directory->swept == layer)
		return;
	directory->swept = layer;
	for (struct node **link = &directory->first, *child; (child = *link);) {
		bool stays = !child->removed && lower_only && child->touched == layer;

		node_sweep(child, layer, stays);
		if (stays) {
			link = &child->sibling;
			continue;
		}
		child->removed = child->removed ?: layer;
		child->listed = false;
		*link = child->sibling;
	}
}

static void touch(struct node *node, uint32_t layer)
{
	for (; node->touched != layer; node = node->parent)
		node->touched = layer;
}

struct node *tree_write(struct tree *tree, struct node *directory, const char *name,
			const struct inode *inode, uint32_t layer)
{
	if (directory->path_bytes + 1 + strlen(name) > LIMIT_PATH_BYTES)
		return NULL;
	struct node *node = node_child(directory, name) ?: node_create(tree, directory, name);

	if (!S_ISDIR(inode->mode))
		node_sweep(node, layer, false);
	if (!node->listed) {
		node->sibling = directory->first;
		directory->first = node;
	}
	node->hides_link = S_ISDIR(inode->mode) && !node->removed &&
			   (node->hides_link || S_ISLNK(node->inode.mode));
	node->inode = *inode;
	node->listed = true;
	node->is_whiteout = false;
	node->removed = 0;
	node->written = layer;
	touch(node, layer);
	return node;
}

struct node *tree_make_directories(struct tree *tree, const char *path, uint32_t layer)
{
	AUTO_FREE char *names = xstrdup(path);
	struct inode implied = implied_directory(layer);
	struct node *directory = tree->root;

	for (char *rest = names, *name; directory && (name = strsep(&rest, "/"));) {
		struct node *node = *name ? node_child(directory, name) : directory;

		if (!node || node->removed || !S_ISDIR(node->inode.mode))
			node = tree_write(tree, directory, name, &implied, layer);
		directory = node;
	}
	if (directory)
		touch(directory, layer);
	return directory;
}

char *node_path(const struct node *node)
{
	char *path = xcalloc(node->path_bytes + 2U, 1);

	for (*path = '/'; node->parent != node; node = node->parent) {
		char *start = path + node->parent->path_bytes;

		*start = '/';
		memcpy(start + 1, node->name, node->path_bytes - node->parent->path_bytes - 1U);
	}
	return path;
}

void node_list(const struct node *directory, struct strings *names)
{
	for (const struct node *child = directory->first; child; child = child->sibling) {
		if (!child->removed)
			strings_add(names, "%s", child->name);
	}
}
