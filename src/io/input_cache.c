#include "io/input_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { MOST_REGULAR_FILES = 128 };

struct cached_input {
	struct cached_input *older;
	const struct input_kind *kind;
	struct location *location;
	struct sysroot_file file; /* One name can lead to another file in the next container. */
	struct error *error;
	void *value;
};

static bool is_same_file(const struct sysroot_file *one, const struct sysroot_file *other)
{
	return one->device == other->device && one->inode == other->inode &&
	       one->obstacle == other->obstacle;
}

void *input_cache_get(struct input_cache *cache, const struct input_kind *kind,
		      const struct location *location, struct error **error)
{
	struct sysroot_file file = location_find(location);
	struct cached_input **link = &cache->newest, *input;

	while ((input = *link) && !(input->kind == kind && is_same_file(&input->file, &file) &&
				    !strcmp(input->location->name, location->name)))
		link = &input->older;
	if (input) {
		*link = input->older;
	} else {
		input = xcalloc(1, sizeof(*input));
		*input = (struct cached_input){ NULL, kind, location_copy(location), file,
						.value = xcalloc(1, kind->size) };
		input->error = kind->read ? kind->read(input->location, input->value) : NULL;
	}
	input->older = cache->newest;
	cache->newest = input;
	if (error)
		*error = error_copy(input->error);
	return input->value;
}

void *input_cache_get_ours(struct input_cache *cache, const struct input_kind *kind,
			   const char *path, struct error **error)
{
	AUTO_FREE struct location *file = sysroot_locate(&sysroot_host, path);

	return input_cache_get(cache, kind, file, error);
}

static struct error *open_file(const struct location *location, void *file)
{
	return location_open(location, file);
}

static void close_file(void *file)
{
	file_close(file);
}

struct error *input_cache_open(struct input_cache *cache, const struct location *location,
			       struct file *file)
{
	static const struct input_kind kind = { sizeof(struct file), open_file, close_file };
	struct error *error;

	if (!cache)
		return location_open(location, file);
	const struct file *kept = input_cache_get(cache, &kind, location, &error);

	*file = (struct file){ file_display_name(location->name), -1, kept->size };
	TRY(error);
	file->fd = fcntl(kept->fd, F_DUPFD_CLOEXEC, 0);
	return file->fd < 0 ? error_errno(file->name) : NULL;
}

static void forget(struct cached_input **link)
{
	struct cached_input *input = *link;

	*link = input->older;
	if (input->kind->release)
		input->kind->release(input->value);
	error_destroy(input->error);
	free(input->value);
	free(input->location);
	free(input);
}

void input_cache_trim(struct input_cache *cache, const struct layers *closed_image)
{
	size_t regular = 0;

	for (struct cached_input **link = &cache->newest, *input; (input = *link);) {
		if (input->file.volume ||
		    (closed_image && input->location->sysroot.image == closed_image) ||
		    (input->file.is_regular && ++regular > MOST_REGULAR_FILES))
			forget(link);
		else
			link = &input->older;
	}
}

void input_cache_deinit(struct input_cache *cache)
{
	while (cache->newest)
		forget(&cache->newest);
}
