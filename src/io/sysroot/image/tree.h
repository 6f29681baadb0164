/*
 * The file system that the layers of an image add up to, as names and attributes in memory. It
 * remembers which layer wrote or removed each name. Layers count from 1.
 */
#pragma once

#include "base/arena.h"
#include "base/strings.h"
#include "io/file.h"

/* Whom a process runs as. A zeroed one is root. */
struct user {
	uint32_t uid, gid;
	uint32_t *groups; /* The supplementary ones. */
	size_t group_count;
	bool obeys_modes; /* For root: it lacks CAP_DAC_OVERRIDE. */
};

extern const struct user user_root;

/* What all hard links to a file share. */
struct inode {
	uint32_t mode, uid, gid;
	uint32_t layer, entry; /* Which entry of which layer, or which file of a volume, it is. */
	bool is_elf;	       /* Known only of a file in a compressed layer. */
	uint64_t mtime;
	struct extent bytes; /* Its `fd` is -1 until they are at hand. */
	const char *link;    /* The target of a symbolic link. */
};

struct node {
	struct inode inode;
	uint32_t written; /* The last layer to write it. */
	uint32_t removed; /* The layer that removed it since; else 0. */
	uint32_t touched; /* The last layer to write below it. */
	uint32_t swept;	  /* The last layer to hide what was there. */
	uint16_t path_bytes;
	bool listed;		     /* It is among the siblings. */
	bool is_whiteout;	     /* The layer that is being applied will remove it. */
	bool hides_link;	     /* It is a directory in the place of a lower layer's link. */
	const struct volume *volume; /* In the tree of `struct mounts`: the one mounted here. */
	struct node *parent;	     /* The root is its own. */
	struct node *first,
		*sibling; /* A list that has at least every child that is not removed. */
	void *by_name;	  /* Every child that it ever had, for tsearch(). */
	char name[];
};

struct tree {
	struct node *root;
	struct node **nodes;
	size_t node_count;
	struct arena arena; /* For the nodes and their links. */
	uint64_t name_bytes;
};

void tree_init(struct tree *tree);
void tree_deinit(struct tree *tree);

/* The node that has or once had that name in `directory`, or NULL. */
struct node *node_child(const struct node *directory, const char *name);

/* Creates or replaces `name`. Returns NULL if the path would be longer than Linux takes. */
struct node *tree_write(struct tree *tree, struct node *directory, const char *name,
			const struct inode *inode, uint32_t layer);

/*
 * mkdir -p, for a path without links, "." or "..". A directory that is there keeps its mode, as in
 * containerd's mkparent(). Returns NULL if the path is too long.
 */
struct node *tree_make_directories(struct tree *tree, const char *path, uint32_t layer);

/*
 * Removes what is below `directory`. With `lower_only`, what `layer` itself has put there stays:
 * a whiteout hides only the layers beneath, wherever it stands in its own.
 */
void node_sweep(struct node *directory, uint32_t layer, bool lower_only);

/* Its path without links. The caller frees it. */
char *node_path(const struct node *node);

/* Appends the names in a directory. */
void node_list(const struct node *directory, struct strings *names);
