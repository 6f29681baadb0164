/*
 * What has been read from files, so that each is opened once however many scenarios ask for it.
 * That saves time, and it is the only way in which a pipe can serve a second scenario.
 */
#pragma once

#include "io/sysroot/sysroot.h"

/* How one kind of input is read. */
struct input_kind {
	size_t size; /* Of the value, which `read` gets zeroed and which never moves. */
	/* The value may borrow the name of `location`. Without `read`, the caller fills it. */
	struct error *(*read)(const struct location *location, void *value);
	void (*release)(void *value); /* May be NULL. Called even if `read` failed. */
};

/* A zeroed one is empty. */
struct input_cache {
	struct cached_input *newest;
};

/*
 * The value, which lasts until the cache is trimmed. A failure is remembered too: `*error` then
 * gets a copy of it, and the value is as `read` left it. Without `read`, `error` may be NULL.
 */
void *input_cache_get(struct input_cache *cache, const struct input_kind *kind,
		      const struct location *location, struct error **error)
	__attribute__((returns_nonnull));

/* Likewise for a file of this host, such as one that an option names. */
void *input_cache_get_ours(struct input_cache *cache, const struct input_kind *kind,
			   const char *path, struct error **error) __attribute__((returns_nonnull));

/* As location_open(), with a descriptor of the caller's own. `cache` may be NULL. */
MUST_USE struct error *input_cache_open(struct input_cache *cache, const struct location *location,
					struct file *file);

/*
 * Between scenarios: forgets the files of volumes, those of `closed_image` if that is not NULL, and
 * the oldest regular files, whose descriptors would otherwise run out. Pipes are kept.
 */
void input_cache_trim(struct input_cache *cache, const struct layers *closed_image);
void input_cache_deinit(struct input_cache *cache);
