/* One chosen container: its name, its user, and the steps that work out the rest. */
#include "launch/pod/reading.h"

void pod_container_deinit(struct pod_container *pod)
{
	variable_table_deinit(&pod->variables);
	arena_destroy(pod->arena);
	*pod = (struct pod_container){ 0 };
}

/* An object may be referred to many times, so equal remarks count once. Each kind has a limit. */
void pod_remark(struct pod_container *pod, enum pod_remark_kind kind, const char *fix,
		const char *format, ...)
{
	AUTO_FREE char *message = FORMATTED(format);
	size_t alike = 0;

	for (size_t i = 0; i < pod->remark_count; i++) {
		alike += pod->remarks[i].kind == kind;
		if (alike == LIMIT_NAMES_LISTED || !strcmp(pod->remarks[i].message, message))
			return;
	}
	*ARENA_APPEND(pod->arena, pod->remarks, pod->remark_count) =
		(struct pod_remark){ kind, arena_text(pod->arena, message), fix };
}

struct error *workload_error(const struct pod_reading *reading, const struct yaml *node,
			     const char *format, ...)
{
	AUTO_FREE char *cause = FORMATTED(format);

	return error_input("%s: line %u: %s", reading->workload->file, node->line, cause);
}

const char *where(const struct pod_reading *reading, const struct yaml *node)
{
	return place_display(reading->arena,
			     &(struct place){ reading->workload->file, node->line });
}

struct error *count_expanded(struct pod_reading *reading, uint64_t bytes)
{
	if ((reading->expanded_bytes += bytes) <= LIMIT_EXPANDED_BYTES)
		return NULL;
	return workload_error(reading, reading->own,
			      "over the limit of %s of expanded variables and files",
			      size_label(LIMIT_EXPANDED_BYTES).text);
}

/* DetermineEffectiveSecurityContext(): the container's outranks the pod's. */
static const struct yaml *security_field(const struct pod_reading *reading, const char *key)
{
	return yaml_get(yaml_get(reading->own, "securityContext"), key)
		       ?: yaml_get(yaml_get(reading->workload->spec, "securityContext"), key);
}

static bool names_capability(const struct yaml *list, const char *name)
{
	for_each_item (item, list) {
		if (!strcasecmp(after_prefix(item->text, "CAP_") ?: item->text, name))
			return true;
	}
	return false;
}

/* containerd's WithCapabilities(): ALL is dropped first, then names are added, then dropped. */
static bool obeys_modes(const struct yaml *context)
{
	const struct yaml *add = yaml_at(context, "capabilities.add");
	const struct yaml *drop = yaml_at(context, "capabilities.drop");

	if (yaml_is(context, "privileged", "true") || names_capability(add, "DAC_READ_SEARCH"))
		return false;
	return names_capability(drop, "DAC_OVERRIDE") ||
	       (names_capability(drop, "ALL") && !names_capability(add, "DAC_OVERRIDE"));
}

static void read_security(struct pod_reading *reading)
{
	const struct yaml *of_pod = yaml_get(reading->workload->spec, "securityContext");
	const struct yaml *own = yaml_get(reading->own, "securityContext");
	const struct yaml *non_root = security_field(reading, "runAsNonRoot");
	const struct yaml *fs_group = yaml_get(of_pod, "fsGroup");
	struct pod_security *security = &reading->pod->security;

	*security = (struct pod_security){
		.uid = yaml_number(security_field(reading, "runAsUser")),
		.gid = yaml_number(security_field(reading, "runAsGroup")),
		.only_these_groups = yaml_is(of_pod, "supplementalGroupsPolicy", "Strict"),
		.non_root = non_root && !strcmp(non_root->text, "true"),
		.obeys_modes = obeys_modes(own),
		.read_only_root = yaml_is(own, "readOnlyRootFilesystem", "true"),
	};
	for_each_item (group, yaml_get(of_pod, "supplementalGroups"))
		*ARENA_APPEND(reading->arena, security->groups, security->group_count) =
			(uint32_t)yaml_number(group).value;
	if (fs_group)
		*ARENA_APPEND(reading->arena, security->groups, security->group_count) =
			(uint32_t)yaml_number(fs_group).value;
}

/* runc's validateProcessSpec() */
static void read_working_directory(struct pod_reading *reading)
{
	const char *path = yaml_text(reading->own, "workingDir");

	if (*path == '/')
		reading->pod->workdir = path;
	else if (*path)
		pod_remark(
			reading->pod, POD_REFUSED, "give an absolute path",
			"The runtime never starts the container: its workingDir (%s) is relative.",
			where(reading, yaml_get(reading->own, "workingDir")));
}

static void remark_on_image(struct pod_reading *reading)
{
	const struct manifests *manifests = reading->manifests;
	const struct yaml *image = yaml_get(reading->own, "image");
	const char *saved = manifests->choice.image;
	struct pod_container *pod = reading->pod;
	enum image_fit fit = reading->chosen->fit;

	if (manifests->passed_over)
		pod_assume(pod, "Containers of other tags than %s are not judged, such as %s.",
			   saved, manifests->passed_over);
	if (!saved || !image || fit == FIT_TAG)
		return;
	if (fit == FIT_ANY && image_is_named(saved) && !manifests->choice.name)
		pod_remark(pod, POD_OTHER_IMAGE,
			   "give the image that it runs; if only the names differ, say so with "
			   "--container",
			   "%s runs another image (%s) than %s.", pod->name, where(reading, image),
			   saved);
	else
		pod_assume(pod, "The image that %s runs (%s) is the saved one%s%s.", pod->name,
			   where(reading, image), *saved ? ", " : "", saved);
}

struct error *pod_container_read(const struct manifests *manifests, size_t index,
				 const struct variable_table *given, struct pod_container *pod)
{
	const struct chosen_container *chosen = &manifests->chosen[index];
	struct arena *arena = arena_create();
	struct pod_reading reading = { manifests, chosen, chosen->workload, chosen->node, pod,
				       arena,	  given };

	*pod = (struct pod_container){
		.arena = arena,
		.name = arena_adopt(arena, manifests_name(manifests, index)),
		.is_init = chosen->turn != SIZE_MAX,
		.variables = { arena },
	};
	TRY(check_container_fields(&reading) ?: read_limits(&reading));
	TRY(read_variables(&reading) ?: read_volumes(&reading));
	pod->is_helper =
		(pod->command.count || pod->args.count) &&
		(manifests->main_count > !pod->is_init || (pod->is_init && manifests->choice.name));
	read_security(&reading);
	read_working_directory(&reading);
	remark_on_image(&reading);
	read_injections(&reading);
	return NULL;
}
