#include "scenario/inputs.h"

#include <unistd.h>

#include "base/alloc.h"
#include "launch/env_file.h"

static struct error *check_options(const struct request *request)
{
	if (request->platform && !request->image)
		return error_usage(
			"--platform chooses among the images of --image, which is missing");
	if (request->container && !request->pods.count)
		return error_usage("--container chooses among those of --pod, which is missing");
	if (request->image && request->sysroot.root)
		return error_usage("--image and --root each name the files: give one of them");
	if (request->pods.count && (request->pid.set || request->core))
		return error_usage(
			"--pod and a running JVM each name the launch: give one of them");
	if ((request->variables.count || request->env_files.count) &&
	    (request->pid.set || request->core))
		return error_usage(
			"a running JVM has its own variables: leave out --setenv and --env-file");
	if (!strcmp(request->image ?: "", "-") + strings_count(&request->pods, "-") +
		    strings_count(&request->env_files, "-") >
	    1)
		return error_usage(
			"only one of --image, --pod and --env-file can be standard input");
	return NULL;
}

static struct error *open_inputs(struct inputs *inputs, const struct request *request,
				 struct progress *progress)
{
	TRY(check_options(request));
	inputs->given.arena = &inputs->arena;
	TRY(given_variables_read(&request->env_files, &request->variables, &inputs->given));
	if (request->image)
		TRY(saved_image_open(&inputs->image, request->image, request->platform, progress));
	if (!request->pods.count)
		return NULL;
	struct pod_choice choice = { request->container,
				     request->image ? inputs->image.tag ?: "" : NULL };

	return manifests_read(&inputs->manifests, &request->pods, choice);
}

static void leave_platform(struct inputs *inputs)
{
	input_cache_trim(&inputs->files, &inputs->layers);
	layers_deinit(&inputs->layers);
}

static struct error *enter_platform(struct inputs *inputs, const struct image_platform *platform,
				    struct progress *progress)
{
	leave_platform(inputs);
	inputs->platform = platform;
	layers_init(&inputs->layers);
	TRY(image_read_config(&inputs->layers.arena, platform, &inputs->config));
	return saved_image_read_layers(&inputs->image, platform, &inputs->layers, progress);
}

bool inputs_have_more(const struct inputs *inputs)
{
	return inputs->visits <
	       (inputs->image.platform_count ?: 1) * (inputs->manifests.count ?: 1);
}

bool inputs_serve_several(const struct inputs *inputs)
{
	return inputs->image.platform_count > 1 || inputs->manifests.count > 1;
}

struct error *inputs_rewind_stdin(struct inputs *inputs)
{
	if (!inputs_serve_several(inputs) || isatty(STDIN_FILENO))
		return NULL;
	AUTO_FREE struct location *dash = sysroot_locate(&sysroot_host, "-");
	CLEANUP(file_close) struct file kept;

	TRY(input_cache_open(&inputs->files, dash, &kept));
	return dup2(kept.fd, STDIN_FILENO) < 0 || lseek(STDIN_FILENO, 0, SEEK_SET)
		       ? error_errno(kept.name)
		       : NULL;
}

struct error *inputs_advance(struct inputs *inputs, const struct request *request,
			     struct progress *progress)
{
	struct error *error = inputs->visits ? NULL : open_inputs(inputs, request, progress);
	size_t visit = inputs->visits++, containers = inputs->manifests.count ?: 1;

	if (error) {
		inputs->visits = SIZE_MAX;
		return error;
	}
	inputs->container = visit % containers;
	if (!request->image || visit % containers)
		return NULL;
	error = enter_platform(inputs, &inputs->image.platforms[visit / containers], progress);
	if (error)
		inputs->visits = visit + containers;
	return error_at(error, "%s, for %s", inputs->image.name, inputs->platform->name.text);
}

void inputs_deinit(struct inputs *inputs)
{
	leave_platform(inputs);
	input_cache_deinit(&inputs->files);
	stat_cache_deinit(&inputs->stats);
	manifests_deinit(&inputs->manifests);
	variable_table_deinit(&inputs->given);
	arena_deinit(&inputs->arena);
	saved_image_close(&inputs->image);
}
