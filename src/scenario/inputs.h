/* What a request names, each read once, and the walk over its platforms and containers. */
#pragma once

#include "io/input_cache.h"
#include "io/stream.h"
#include "io/sysroot/stat_cache.h"
#include "launch/image.h"
#include "launch/pod/pod.h"
#include "observe/observation.h"
#include "scenario/request.h"

/* A zeroed one has read nothing. */
struct inputs {
	struct input_cache files;
	struct stat_cache stats;
	struct saved_image image;
	struct manifests manifests;
	struct arena arena;
	struct variable_table given; /* By --env-file and --setenv. */
	size_t visits; /* How many pairs of a platform and a container have been visited. */

	/* Where the walk is. Only one platform is in memory at a time. */
	const struct image_platform *platform; /* NULL without --image. */
	struct image_config config;
	struct layers layers;
	size_t container; /* Among those that `manifests` have chosen. */
};

/* Whether there is a platform or container that has not been visited. Without any, there is one. */
bool inputs_have_more(const struct inputs *inputs);

/* Whether there is more than one in all. */
bool inputs_serve_several(const struct inputs *inputs);

/* Goes to the next container, or else the next platform. After a failure the walk can go on. */
MUST_USE struct error *inputs_advance(struct inputs *inputs, const struct request *request,
				      struct progress *progress);
void inputs_deinit(struct inputs *inputs);

/* Before values are read from standard input, so that each platform and container gets them all. */
MUST_USE struct error *inputs_rewind_stdin(struct inputs *inputs);

/*
 * logs.c: stream_open() and observation_read_log(). The stream stays closed if the log was read for
 * an earlier platform. `visit` must not change the observation.
 */
MUST_USE struct error *inputs_open_log(struct inputs *inputs, const char *path,
				       struct stream *stream);
MUST_USE struct error *inputs_visit_log(struct inputs *inputs, const char *path,
					struct stream *stream, observation_visitor *visit,
					void *context);
