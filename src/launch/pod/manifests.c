/* One pass over the files, which keeps the chosen containers' pods and what pods may refer to. */
#include "io/file.h"
#include "io/misplaced.h"
#include "launch/pod/reading.h"

struct collector {
	struct manifests *manifests;
	const char *file;
	struct strings all, best; /* The first names of all containers, and of the chosen ones. */
	enum image_fit fit;	  /* That of the chosen containers. */
	/* These two count only while no container is seen to run the saved image. */
	const char *image; /* That of the first chosen container. */
	bool is_ambiguous; /* Another chosen container runs another image. */
};

/* The objects of one kind and name, in one namespace or in all. */
struct namesakes {
	const struct cluster_object *last;
	bool span_namespaces;
};

static void collector_deinit(struct collector *collector)
{
	strings_deinit(&collector->all);
	strings_deinit(&collector->best);
}

void manifests_deinit(struct manifests *manifests)
{
	for (struct workload *workload = manifests->workloads; workload;
	     workload = workload->next) {
		map_deinit(&workload->containers);
		map_deinit(&workload->volumes);
		map_deinit(&workload->writers);
		map_deinit(&workload->claims);
	}
	map_deinit(&manifests->objects);
	arena_deinit(&manifests->arena);
	*manifests = (struct manifests){ 0 };
}

static const char *keep_text(struct collector *collector, const struct yaml *node, const char *path)
{
	return arena_text(&collector->manifests->arena, yaml_text(node, path));
}

static struct namesakes *find_namesakes(const struct manifests *manifests, const char *kind,
					const char *namespace, const char *name)
{
	AUTO_FREE char *key = xformat("%s/%s/%s", kind, namespace, name);

	return map_find(&manifests->objects, key);
}

static struct namesakes *provide_namesakes(struct manifests *manifests, const char *kind,
					   const char *namespace, const char *name)
{
	struct namesakes *namesakes = find_namesakes(manifests, kind, namespace, name);

	if (!namesakes) {
		namesakes = ARENA_NEW(&manifests->arena, struct namesakes);
		map_add(&manifests->objects,
			arena_format(&manifests->arena, "%s/%s/%s", kind, namespace, name),
			namesakes);
	}
	return namesakes;
}

/*
 * Charts often leave the namespace to `kubectl apply -n`. So an object without one serves any pod,
 * and a pod without one takes an object from `default` or from the only namespace that has it.
 */
const struct cluster_object *find_object(const struct pod_reading *reading, const char *kind,
					 const char *name)
{
	const char *namespace = reading->workload->namespace;
	const struct namesakes *found =
		find_namesakes(reading->manifests, kind, namespace, name)
			?: find_namesakes(reading->manifests, kind, *namespace ? "" : "default",
					  name);

	if (!found && !*namespace)
		found = find_namesakes(reading->manifests, kind, "*", name);
	return found && !found->span_namespaces ? found->last : NULL;
}

/* All LimitRanges of a namespace apply, so their names do not count. Of the rest, the last wins. */
static void keep_object(struct collector *collector, const struct yaml *document, const char *kind)
{
	struct manifests *manifests = collector->manifests;
	const char *name = !strcmp(kind, "LimitRange") ? "" : yaml_text(document, "metadata.name");
	const char *namespace = keep_text(collector, document, "metadata.namespace");
	struct namesakes *own = provide_namesakes(manifests, kind, namespace, name);
	struct namesakes *all = provide_namesakes(manifests, kind, "*", name);
	const struct yaml *kept =
		!strcmp(kind, "Namespace") ? yaml_at(document, "metadata.annotations") : document;
	struct cluster_object *object = ARENA_NEW(&manifests->arena, struct cluster_object);

	*object = (struct cluster_object){
		.file = collector->file,
		.namespace = namespace,
		.node = yaml_copy(&manifests->arena, kept, "metadata"),
		.earlier = own->last,
	};
	all->span_namespaces |= all->last && strcmp(all->last->namespace, namespace) != 0;
	own->last = all->last = object;
}

static void index_by_name(struct map *map, const struct yaml *list, const char *path)
{
	for_each_item (item, list)
		map_add(map, yaml_text(item, path), (void *)(uintptr_t)item);
}

static void index_writers(struct arena *arena, struct workload *workload,
			  const struct yaml *container, size_t turn)
{
	for_each_item (mount, yaml_get(container, "volumeMounts")) {
		struct volume_writers *writers =
			map_find(&workload->writers, yaml_text(mount, "name"));

		if (yaml_is(mount, "readOnly", "true"))
			continue;
		if (!writers) {
			writers = ARENA_NEW(arena, struct volume_writers);
			map_add(&workload->writers, yaml_text(mount, "name"), writers);
		}
		struct chosen_container *slot = &writers->first[writers->first[0].node != NULL];

		if (!slot->node && writers->first[0].node != container)
			*slot = (struct chosen_container){ workload, container, turn };
	}
}

/* A raw PodList from the API server gives its items no kind. */
static const char *kind_of(const struct yaml *document)
{
	return yaml_get(document, "kind") ? yaml_text(document, "kind") : "Pod";
}

static struct workload *keep_workload(struct collector *collector, const struct yaml *document,
				      const struct yaml *template)
{
	struct manifests *manifests = collector->manifests;
	struct arena *arena = &manifests->arena;
	struct workload *workload = ARENA_NEW(arena, struct workload);

	*workload = (struct workload){
		.file = collector->file,
		.kind = arena_text(arena, kind_of(document)),
		.name = keep_text(collector, document, "metadata.name"),
		.namespace = keep_text(collector, document, "metadata.namespace"),
		.labels = yaml_copy(arena, yaml_at(template, "metadata.labels"), NULL),
		.annotations = yaml_copy(arena, yaml_at(template, "metadata.annotations"), NULL),
		.spec = yaml_copy(arena, yaml_get(template, "spec"), unread_pod_fields),
		.next = manifests->workloads,
	};
	const struct yaml *inits = yaml_get(workload->spec, "initContainers");
	const struct yaml *containers = yaml_get(workload->spec, "containers");

	index_by_name(&workload->containers, containers, "name");
	index_by_name(&workload->containers, inits, "name");
	index_by_name(&workload->volumes, yaml_get(workload->spec, "volumes"), "name");
	index_by_name(&workload->claims,
		      yaml_copy(arena, yaml_at(document, "spec.volumeClaimTemplates"), NULL),
		      "metadata.name");
	for_each_item (container, inits)
		index_writers(arena, workload, container, (size_t)(container - inits->items));
	for_each_item (container, containers)
		index_writers(arena, workload, container, SIZE_MAX);
	return manifests->workloads = workload;
}

/* Kubernetes takes no longer names. */
static char *full_name(const char *namespace, const char *kind, const char *workload,
		       const struct yaml *container)
{
	return xformat("%.63s%s%.63s/%.253s/%.63s", namespace, *namespace ? "/" : "", kind,
		       workload, yaml_text(container, "name"));
}

char *manifests_name(const struct manifests *manifests, size_t index)
{
	const struct workload *workload = manifests->chosen[index].workload;

	return full_name(manifests->spans_namespaces ? workload->namespace : "", workload->kind,
			 workload->name, manifests->chosen[index].node);
}

const char *manifests_namespace(const struct manifests *manifests, size_t index)
{
	const char *namespace = manifests->chosen[index].workload->namespace;

	return *namespace ? namespace : NULL;
}

static void list_name(struct strings *names, const char *name)
{
	if (names->count <= LIMIT_NAMES_LISTED)
		strings_add(names, "%s", names->count < LIMIT_NAMES_LISTED ? name : "...");
}

/* `name` is the full one. Without an image, an init container is taken only by name. */
static enum image_fit rate_container(const struct pod_choice *choice, const char *name,
				     const struct yaml *container, bool is_init)
{
	AUTO_FREE char *path = xformat("/%s", name), *tail = xformat("/%s", choice->name ?: "");

	if (choice->name ? !has_suffix(path, tail) : is_init && !choice->image)
		return FIT_NONE;
	return image_fit(choice->image ?: "", yaml_text(container, "image"));
}

/* Whether the container is chosen. One that fits the image better displaces the earlier ones. */
static bool admit(struct collector *collector, const char *name, const struct yaml *container,
		  bool is_init)
{
	struct manifests *manifests = collector->manifests;
	enum image_fit fit = rate_container(&manifests->choice, name, container, is_init);

	list_name(&collector->all, name);
	if (!manifests->passed_over && min_u64(fit, collector->fit) == FIT_REPOSITORY &&
	    fit != collector->fit)
		manifests->passed_over = arena_text(
			&manifests->arena, fit == FIT_TAG ? collector->best.items[0] : name);
	if (!fit || fit < collector->fit)
		return false;
	if (fit > collector->fit) {
		strings_deinit(&collector->best);
		manifests->count = 0;
		collector->fit = fit;
	}
	/* Without a name to go by, an init container of some tool's image is no rival. */
	if (fit == FIT_ANY && is_init && !manifests->choice.name &&
	    !yaml_is(container, "image", collector->image ?: ""))
		return false;
	list_name(&collector->best, name);
	if (fit != FIT_ANY)
		return true;
	collector->image = collector->image ?: keep_text(collector, container, "image");
	collector->is_ambiguous |= !yaml_is(container, "image", collector->image);
	return !collector->is_ambiguous;
}

static struct error *choose_containers(struct collector *collector, const struct yaml *document,
				       const struct yaml *template)
{
	struct manifests *manifests = collector->manifests;
	const char *namespace = yaml_text(document, "metadata.namespace");
	const struct workload *workload = NULL;

	for (int is_init = 0; is_init <= 1; is_init++) {
		const char *key = is_init ? "initContainers" : "containers";
		const struct yaml *list = yaml_get(yaml_get(template, "spec"), key);

		if (!list)
			continue;
		if (list->type != YAML_LIST)
			return error_input("%s: line %u: %s is not a list", collector->file,
					   list->line, key);
		for_each_item (container, list) {
			AUTO_FREE char *name =
				full_name(namespace, kind_of(document),
					  yaml_text(document, "metadata.name"), container);
			size_t index = (size_t)(container - list->items);

			if (!admit(collector, name, container, is_init))
				continue;
			workload = workload ?: keep_workload(collector, document, template);
			*ARENA_APPEND(&manifests->arena, manifests->chosen, manifests->count) =
				(struct chosen_container){
					workload, &yaml_get(workload->spec, key)->items[index],
					is_init ? index : SIZE_MAX, collector->fit
				};
		}
	}
	return NULL;
}

/* A custom resource may have the name of a built-in kind, but its API group has a dot. */
static bool is_built_in(const struct yaml *document, const char *kinds)
{
	return text_matches(yaml_text(document, "kind"), kinds) &&
	       !strchr(yaml_text(document, "apiVersion"), '.');
}

/* `kubectl get all` lists a Deployment's earlier revisions, which run nothing. */
static bool is_old_revision(const struct yaml *document)
{
	return yaml_is(document, "kind", "ReplicaSet") && yaml_is(document, "spec.replicas", "0") &&
	       yaml_at(document, "metadata.ownerReferences");
}

/* Any kind that has its pod where Pod, Deployment or CronJob have theirs will do. */
static struct error *take_workload(struct collector *collector, const struct yaml *document)
{
	bool needs_pod = is_built_in(document,
				     "Pod|Deployment|StatefulSet|DaemonSet|Job|CronJob|ReplicaSet");
	const struct yaml *templates[] = { document, yaml_at(document, "spec.template"),
					   yaml_at(document, "spec.jobTemplate.spec.template") };

	for (size_t i = 0; i < ARRAY_LENGTH(templates); i++) {
		const struct yaml *containers = yaml_at(templates[i], "spec.containers");

		if (containers && (containers->type == YAML_LIST || needs_pod))
			return choose_containers(collector, document, templates[i]);
	}
	if (!needs_pod)
		return NULL;
	return error_input("%s: line %u: the %s has no containers: is a key on the way to them "
			   "misspelt, or wrongly indented?",
			   collector->file, document->line, kind_of(document));
}

/* Its kind may be left out. Flux has a custom resource of that name, with a spec. */
static bool is_kustomization(const struct yaml *document)
{
	const struct yaml *resources = yaml_get(document, "resources");

	return yaml_get(document, "kind")
		       ? yaml_is(document, "kind", "Kustomization") && !yaml_get(document, "spec")
		       : resources && resources->type == YAML_LIST;
}

static struct error *take_document(const struct yaml *document, void *context)
{
	struct collector *collector = context;

	if (!yaml_get(document, "kind") && yaml_get(document, "services"))
		return error_at(refuse_compose_file(), "%s", collector->file);
	if (is_kustomization(document))
		return error_input(
			"%s: this is a kustomization: give what kubectl kustomize prints",
			collector->file);
	for_each_item (item, yaml_get(document, "items"))
		TRY(take_document(item, collector));
	/* The values in a file that SOPS has encrypted are not the real ones. */
	if (is_built_in(document, "ConfigMap|Secret|LimitRange|Namespace") &&
	    !yaml_get(document, "sops"))
		keep_object(collector, document, kind_of(document));
	else if (!is_old_revision(document))
		TRY(take_workload(collector, document));
	if (collector->manifests->arena.used <= LIMIT_KEPT_OBJECT_BYTES)
		return NULL;
	return error_input(
		"%s: line %u: over the limit of %s for the ConfigMaps, Secrets and chosen "
		"pods together: give one namespace at a time",
		collector->file, document->line, size_label(LIMIT_KEPT_OBJECT_BYTES).text);
}

static struct error *explain_choice(struct collector *collector)
{
	const struct pod_choice *choice = &collector->manifests->choice;
	const char *names =
		strings_joined(collector->best.count ? &collector->best : &collector->all, ", ");

	if (!collector->all.count)
		return error_input(
			"it has no Pod, Deployment, StatefulSet, DaemonSet, Job or CronJob "
			"with a container");
	if (!collector->best.count && choice->name)
		return error_input("it has no container %s, only %s", choice->name, names);
	if (collector->best.count && (collector->fit > FIT_ANY || !collector->is_ambiguous))
		return NULL;
	if (choice->image && image_is_named(choice->image))
		return error_input("no container runs %s: choose one with --container, of %s",
				   choice->image, names);
	return error_input("it has several containers: choose one with --container, of %s", names);
}

struct error *manifests_read(struct manifests *manifests, const struct strings *paths,
			     struct pod_choice choice)
{
	CLEANUP(collector_deinit) struct collector collector = { manifests };
	AUTO_STRINGS struct strings files = { 0 };

	manifests->choice = choice;
	for (size_t i = 0; i < paths->count; i++) {
		collector.file = file_display_name(paths->items[i]);
		strings_add(&files, "%s", collector.file);
		TRY(yaml_read(paths->items[i], take_document, &collector));
	}
	for (size_t i = 0; i < manifests->count; i++) {
		manifests->main_count += manifests->chosen[i].turn == SIZE_MAX;
		manifests->spans_namespaces |=
			strcmp(manifests->chosen[i].workload->namespace,
			       manifests->chosen[0].workload->namespace) != 0;
	}
	return error_at(explain_choice(&collector), "%s", strings_joined(&files, ", "));
}
