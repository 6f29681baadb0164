#include "scenario/deployment.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "io/json.h"
#include "io/sysroot/image/user.h"
#include "launch/environment.h"

/* On this host, the pod's directory is seldom there; that must not make its jars missing. */
static void choose_workdir(struct deployment *deployment)
{
	const struct pod_container *pod = &deployment->pod;
	struct sysroot *sysroot = &deployment->sysroot;

	if (sysroot->workdir || !pod->workdir)
		return;
	if (deployment->request.image || sysroot->root ||
	    sysroot_find(&sysroot_host, pod->workdir).is_directory)
		sysroot->workdir = pod->workdir;
	else
		strings_add(&deployment->notes,
			    "The current directory stands for %s (--image, --root).", pod->workdir);
}

static void set_variable(struct deployment *deployment, const char *name, const char *value)
{
	struct arena *arena = &deployment->arena;

	variable_table_put(&deployment->variables,
			   word_of(arena, arena_format(arena, "%s=%s", name, value), NULL));
}

/*
 * What the runtime sets in every container, and FromServices() of the kubelet in every pod. Only
 * they know the values, and any of this form leads to the same start. HOME goes with the user.
 */
static void set_runtime_variables(struct deployment *deployment)
{
	static const char *const of_pod[][2] = {
		{ "KUBERNETES_SERVICE_HOST", "10.96.0.1" },
		{ "KUBERNETES_SERVICE_PORT", "443" },
		{ "KUBERNETES_SERVICE_PORT_HTTPS", "443" },
		{ "KUBERNETES_PORT", "tcp://10.96.0.1:443" },
		{ "KUBERNETES_PORT_443_TCP", "tcp://10.96.0.1:443" },
		{ "KUBERNETES_PORT_443_TCP_ADDR", "10.96.0.1" },
		{ "KUBERNETES_PORT_443_TCP_PORT", "443" },
		{ "KUBERNETES_PORT_443_TCP_PROTO", "tcp" },
	};

	set_variable(deployment, "HOSTNAME", "container");
	for (size_t i = 0; deployment->pod.name && i < ARRAY_LENGTH(of_pod); i++)
		set_variable(deployment, of_pod[i][0], of_pod[i][1]);
}

/* verifyRunAsNonRoot() of the kubelet, which does not look a name up. */
static bool require_non_root(struct pod_container *pod, const char *user)
{
	bool is_number = !*user || is_digits(user);

	if (!pod->security.non_root || (is_number && user[strspn(user, "0")]))
		return true;
	pod_remark(pod, POD_REFUSED, "set runAsUser, or give the image a USER such as 1000",
		   "The kubelet never starts the container: runAsNonRoot is set, and %s.",
		   is_number ? "the user is root" : "the image's USER is a name, not a number");
	return false;
}

/*
 * The kubelet passes on only the user of "USER user:group", and runAsUser replaces that. The groups
 * are then that user's own in the image, or else 0.
 */
static struct error *choose_user(struct deployment *deployment)
{
	const struct pod_security *security = &deployment->pod.security;
	const char *of_image = deployment->inputs->config.user;
	AUTO_FREE char *name =
		security->uid.set
			? xformat("%" PRIu64, security->uid.value)
			: xstrndup(of_image, strcspn(of_image, deployment->pod.name ? ":" : ""));
	struct user *user = &deployment->user;
	AUTO_FREE char *home = NULL;

	/* The kubelet refuses such a name before the runtime could miss it. */
	if (!require_non_root(&deployment->pod, name))
		return NULL;
	TRY(user_look_up(&deployment->sysroot, name, user, &home));
	if (!variable_table_names(&deployment->variables, "HOME"))
		set_variable(deployment, "HOME", home ?: "/");
	user->gid = (uint32_t)optional_or(security->gid, user->gid);
	user->obeys_modes = security->obeys_modes;
	if (security->only_these_groups)
		user->group_count = 0;
	for (size_t i = 0; i < security->group_count; i++)
		user_add_group(user, security->groups[i]);
	return NULL;
}

static struct error *enter_image(struct deployment *deployment, bool checks_access)
{
	struct inputs *inputs = deployment->inputs;
	struct sysroot *sysroot = &deployment->sysroot;
	const struct cpu *cpu = cpu_by_name(json_text(inputs->platform->config, "architecture"));

	set_variable(deployment, "PATH", USUAL_PATH);
	set_runtime_variables(deployment);
	variable_table_put_all(&deployment->variables, &inputs->config.variables);
	*sysroot = (struct sysroot){ "", sysroot->workdir ?: inputs->config.workdir,
				     .image = &inputs->layers, .user = &user_root };
	/* The kernel's name for a 32-bit CPU depends on the node. */
	sysroot->machine = cpu && cpu->word_bytes == 8 ? cpu->name : NULL;
	if (checks_access)
		TRY(choose_user(deployment));
	sysroot->user = &deployment->user;
	strings_add_all(&deployment->notes, &inputs->image.notes);
	return NULL;
}

/* As in Kubernetes, `command` replaces both ENTRYPOINT and CMD, and `args` only CMD. */
static void choose_command(struct deployment *deployment)
{
	const struct image_config *image = &deployment->inputs->config;
	const struct pod_container *pod = &deployment->pod;

	deployment->entrypoint = pod->command;
	deployment->cmd = pod->args;
	if (pod->command.count)
		return;
	/* ENTRYPOINT [""] is how a Dockerfile clears that of its base. */
	if (image->entrypoint.count != 1 || word_length(image->entrypoint.items[0]))
		deployment->entrypoint = image->entrypoint;
	if (!pod->args.count)
		deployment->cmd = image->cmd;
}

static struct error *enter_pod(struct deployment *deployment)
{
	const struct inputs *inputs = deployment->inputs;
	struct pod_container *pod = &deployment->pod;

	TRY(pod_container_read(&inputs->manifests, inputs->container, &inputs->given, pod));
	for (size_t i = 0; i < pod->remark_count; i++) {
		if (pod->remarks[i].kind == POD_ASSUMPTION)
			strings_add(&deployment->notes, "%s", pod->remarks[i].message);
	}
	choose_workdir(deployment);
	/* Without an image, the user is not known unless the pod names it. */
	if (!inputs->platform && pod->security.uid.set && !pod->security.uid.value)
		require_non_root(pod, "0");
	deployment->mounts.read_only_root = pod->security.read_only_root;
	return NULL;
}

/* An image's VOLUME makes a difference if the other files are read-only, or lack its folder. */
static struct error *mount_volumes(struct deployment *deployment)
{
	const struct pod_container *pod = &deployment->pod;
	struct volume *volumes = NULL;
	size_t count = 0;
	const char *path;
	json_t *unused;

	json_object_foreach (deployment->inputs->config.volumes, path, unused) {
		if (pod->security.read_only_root ||
		    !sysroot_find(&deployment->sysroot, path).exists)
			*ARENA_APPEND(&deployment->arena, volumes, count) =
				(struct volume){ path, "image's VOLUME", VOLUME_COPY };
	}
	for (size_t i = 0; i < pod->volume_count; i++)
		*ARENA_APPEND(&deployment->arena, volumes, count) = pod->volumes[i];
	return sysroot_mount(&deployment->sysroot, &deployment->mounts, volumes, count);
}

struct error *deployment_init(struct deployment *deployment, const struct request *request,
			      struct inputs *inputs, bool checks_access)
{
	const struct pod_container *pod = &deployment->pod;

	*deployment = (struct deployment){ *request, inputs, .sysroot = request->sysroot,
					   .variables.arena = &deployment->arena };
	deployment->launches = ARENA_NEW(&deployment->arena, struct followed_launches);
	deployment->sysroot.stats = &inputs->stats;
	if (request->pods.count)
		TRY(enter_pod(deployment));
	if (inputs->platform)
		TRY(error_at(enter_image(deployment, checks_access), "%s, for %s",
			     inputs->image.name, inputs->platform->name.text));
	variable_table_put_all(&deployment->variables, &pod->variables.entries);
	variable_table_put_all(&deployment->variables, &inputs->given.entries);
	if (!inputs->platform && !pod->name)
		return NULL;
	deployment->in_container = !request->pid.set && !request->core;
	if (deployment->in_container)
		choose_command(deployment);
	return mount_volumes(deployment);
}

bool deployment_take_row(struct deployment *deployment, const struct request *row)
{
	const struct request *last = &deployment->request;

	if (row->sysroot.root != last->sysroot.root ||
	    row->sysroot.workdir != last->sysroot.workdir)
		return false;
	deployment->request = *row;
	return true;
}

void deployment_deinit(struct deployment *deployment)
{
	if (deployment->launches)
		followed_launches_deinit(deployment->launches);
	mounts_deinit(&deployment->mounts);
	pod_container_deinit(&deployment->pod);
	variable_table_deinit(&deployment->variables);
	free(deployment->user.groups);
	arena_deinit(&deployment->arena);
	strings_deinit(&deployment->notes);
	*deployment = (struct deployment){ 0 };
}

static const char *default_archive_file(const struct request *request)
{
	return strcmp(request->default_archive ?: "none", "none") ? request->default_archive : NULL;
}

struct error *deployment_check_default_archive(const struct deployment *deployment,
					       const struct sysroot *sysroot)
{
	const char *path = default_archive_file(&deployment->request);
	CLEANUP(archive_file_close) struct archive_file file = { 0 };

	if (path)
		archive_file_open(&file, sysroot_locate_operand(sysroot, path),
				  &deployment->inputs->files);
	return error_copy(file.error);
}

struct error *deployment_find_bases(const struct deployment *deployment, struct jdk *jdk,
				    struct base_search *search)
{
	const struct request *request = &deployment->request;
	const struct sysroot *sysroot = &deployment->sysroot;
	AUTO_FREE struct location *home =
		request->jdk && !jdk->home ? sysroot_locate_operand(sysroot, request->jdk) : NULL;

	*search = (struct base_search){ *sysroot, .cache = &deployment->inputs->files };
	if (sysroot->root && !sysroot->image && !file_exists(sysroot->root))
		return error_errno(sysroot->root);
	search->default_archive = default_archive_file(request);
	TRY(home ? jdk_init_at(jdk, home, NULL, search->cache) : NULL);
	search->vm_directory = jdk->vm_directory;
	return deployment_check_default_archive(deployment, sysroot);
}
