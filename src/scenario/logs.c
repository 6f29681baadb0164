/* A log serves every platform and container, and may come from a pipe, so its starts are kept. */
#include "base/alloc.h"
#include "scenario/inputs.h"

struct kept_log {
	bool is_read;
	struct observation *starts;
	size_t count;
	struct error *error;
};

static void release_log(void *value)
{
	struct kept_log *log = value;

	for (size_t i = 0; i < log->count; i++)
		observation_deinit(&log->starts[i]);
	free(log->starts);
	error_destroy(log->error);
}

/* NULL if there is only one deployment, for which a log of any length takes no memory. */
static struct kept_log *kept_log(struct inputs *inputs, const char *path)
{
	static const struct input_kind kind = { sizeof(struct kept_log), NULL, release_log };

	return inputs_serve_several(inputs)
		       ? input_cache_get_ours(&inputs->files, &kind, path, NULL)
		       : NULL;
}

static void keep_start(struct observation *start, void *context)
{
	struct kept_log *log = context;

	*APPEND(log->starts, log->count) = *start;
	*start = (struct observation){ 0 };
}

struct error *inputs_open_log(struct inputs *inputs, const char *path, struct stream *stream)
{
	const struct kept_log *log = kept_log(inputs, path);

	*stream = (struct stream){ 0 };
	return log && log->is_read ? NULL : stream_open(stream, path);
}

struct error *inputs_visit_log(struct inputs *inputs, const char *path, struct stream *stream,
			       observation_visitor *visit, void *context)
{
	struct kept_log *log = kept_log(inputs, path);

	if (!log)
		return observation_read_log(stream, visit, context);
	if (!log->is_read)
		log->error = observation_read_log(stream, keep_start, log);
	log->is_read = true;
	for (size_t i = 0; i < log->count; i++)
		visit(&log->starts[i], context);
	return error_copy(log->error);
}
