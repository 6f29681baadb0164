/*
 * Tar files, plain or compressed, stacked into one tree. Threads inflate and hash the layers side
 * by side, and their entries are then applied in order. Bytes that cannot be read in place go to
 * the store.
 */
#pragma once

#include "base/progress.h"
#include "io/sysroot/image/store.h"
#include "io/sysroot/image/tree.h"

struct layer {
	const char *name; /* For messages: "layer 3 (blobs/sha256/...)". */
	struct extent blob;
	const char *digest; /* "sha256:..." or "sha512:..."; NULL if there is none to check. */
	bool of_tar;	    /* The digest is a diff_id, which is taken after decompression. */
	const char *step;   /* The build step that made it; NULL if the history does not say. */
};

struct layers {
	struct tree tree;
	struct layer *items; /* The lowest first. */
	size_t count;
	struct arena arena; /* For their texts, and what else lasts as long. */
	bool keeps_all;	    /* Every file will be asked for, so none is passed over. */
	struct store store;

	/* While a layer is being applied. */
	struct node **whiteouts;
	size_t whiteout_count;
	uint32_t only_layer; /* If set, a lookup sees only what this layer wrote. */
};

void layers_init(struct layers *layers);
void layers_deinit(struct layers *layers);

/* Checks the digests of the `items`, and applies them to the tree. `progress` may be NULL. */
MUST_USE struct error *layers_read(struct layers *layers, unsigned threads,
				   struct progress *progress);

/*
 * Applies one entry of the layer `inode->layer`: a file, a whiteout, or a second name for
 * `hard_link` if that is not NULL.
 */
MUST_USE struct error *layers_apply(struct layers *layers, const char *path,
				    const struct inode *inode, const char *hard_link);

/* Call this after the last entry of each layer. */
void layers_end_layer(struct layers *layers);

/* Fails if an image with so many entries and bytes of names is over a limit. */
MUST_USE struct error *layers_check_size(uint64_t entries, uint64_t name_bytes);

/* The file at `path`, as root finds it; or NULL, with errno set. */
struct node *layers_find(struct layers *layers, const char *path, bool follows_link);

/* A new descriptor of a file that holds the bytes of `node`. That may take a second pass. */
MUST_USE struct error *layers_open(struct layers *layers, struct node *node, int *fd);
