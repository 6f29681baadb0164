/*
 * A container image as it is saved: an OCI layout, or a tar of one, or what `docker save` writes.
 * The saved form may hold several tags, and each tag an image for several platforms.
 */
#pragma once

#include <jansson.h>

#include "base/number.h"
#include "base/word.h"
#include "io/sysroot/image/layers.h"

/* The image of one platform. */
struct image_platform {
	struct label name; /* "linux/arm64/v8" */
	json_t *manifest;  /* An OCI manifest, or an element of Docker's manifest.json. */
	json_t *config;
};

/* How a container of the image is run, unless a pod says otherwise. A zeroed one says nothing. */
struct image_config {
	struct words entrypoint, cmd;
	struct words variables; /* NAME=value; the last one of a name counts. */
	json_t *volumes;	/* An object whose keys are the paths of VOLUME. */
	const char *workdir;
	const char *user; /* "USER[:GROUP]" */
};

/* A zeroed one is closed. */
struct saved_image {
	char *path;
	const char *name;  /* For messages. */
	const char *tag;   /* The full name of the chosen one; NULL if it has none. */
	struct layers tar; /* Its files, unless it is a directory. */
	struct image_platform *platforms;
	size_t platform_count;
	struct strings notes; /* What was passed over. */
};

/*
 * `operand` is PATH[:TAG], and "-" is standard input. With `platform`, "OS/CPU[/VARIANT]", the
 * others are left out. Call saved_image_close() even if this fails.
 */
MUST_USE struct error *saved_image_open(struct saved_image *saved, const char *operand,
					const char *platform, struct progress *progress);
void saved_image_close(struct saved_image *saved);

/* Stacks the layers of one platform. They borrow from `saved`. */
MUST_USE struct error *saved_image_read_layers(struct saved_image *saved,
					       const struct image_platform *platform,
					       struct layers *layers, struct progress *progress);

/* ENTRYPOINT, CMD, ENV, WORKDIR and USER. The result borrows from `platform`. */
MUST_USE struct error *image_read_config(struct arena *arena, const struct image_platform *platform,
					 struct image_config *config);
