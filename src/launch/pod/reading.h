/* What the files of this folder share while they work out one container. */
#pragma once

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/yaml.h"
#include "launch/pod/pod.h"

/* A ConfigMap, a Secret, a LimitRange or a Namespace. */
struct cluster_object {
	const char *file, *namespace;
	const struct yaml *node;	      /* Of a Namespace, only the annotations. */
	const struct cluster_object *earlier; /* The one before it with the same name. */
};

/* An object that has a pod's template, or a Pod itself. */
struct workload {
	const char *file, *kind, *name;
	const char *namespace;				/* "" if the manifest leaves it open. */
	const struct yaml *labels, *annotations, *spec; /* The pod's. */
	struct map containers, volumes;			/* Their nodes, by name. */
	struct map writers; /* For each volume, the first two containers that may write to it. */
	struct map claims;  /* The names of a StatefulSet's volumeClaimTemplates. */
	struct workload *next;
};

/* How surely a container runs the saved image. */
enum image_fit { FIT_NONE, FIT_ANY, FIT_REPOSITORY, FIT_TAG };

struct chosen_container {
	const struct workload *workload;
	const struct yaml *node;
	size_t turn; /* Init containers start one by one; the others together, at SIZE_MAX. */
	enum image_fit fit;
};

struct volume_writers {
	struct chosen_container first[2];
};

struct pod_reading {
	const struct manifests *manifests;
	const struct chosen_container *chosen;
	const struct workload *workload;
	const struct yaml *own; /* The container. */
	struct pod_container *pod;
	struct arena *arena; /* The container's. */
	const struct variable_table *given;
	uint64_t expanded_bytes; /* Of its variables, words and files so far. */
};

/* manifests.c: the object as a pod in the workload's namespace finds it, or NULL. */
const struct cluster_object *find_object(const struct pod_reading *reading, const char *kind,
					 const char *name);

/* image_name.c: FIT_ANY if the names do not show that the two are one image. */
enum image_fit image_fit(const char *saved, const char *reference);

/* "latest" alone, as an OCI layout may have it, does not say which image it is a tag of. */
bool image_is_named(const char *saved);

/* pod.c: "deployment.yaml, line 12", for a node of the workload. */
const char *where(const struct pod_reading *reading, const struct yaml *node);
MUST_USE struct error *workload_error(const struct pod_reading *reading, const struct yaml *node,
				      const char *format, ...) PRINTF(3, 4);
MUST_USE struct error *count_expanded(struct pod_reading *reading, uint64_t bytes);

/* fields.c: each fails for a value of the wrong type, and remarks on keys that have no effect. */
MUST_USE struct error *check_container_fields(struct pod_reading *reading);
MUST_USE struct error *check_volume_fields(struct pod_reading *reading, const struct yaml *volume);
MUST_USE struct error *check_object_fields(struct pod_reading *reading,
					   const struct cluster_object *object);

/* The fields of a pod that Kubernetes has and klassplan does not read, for text_matches(). */
extern const char unread_pod_fields[];

/* resources.c: in bytes or CPUs. */
bool quantity_parse(const char *text, double *amount);
MUST_USE struct error *read_limits(struct pod_reading *reading);

/* The value of a resourceFieldRef, unless it depends on the node. */
struct optional resource_field_value(const struct pod_reading *reading, const struct yaml *field);

/* data.c: a reference to a ConfigMap or a Secret. */
struct data_source {
	const char *title;		     /* "the ConfigMap settings" */
	const struct cluster_object *object; /* NULL if no file has it. */
	bool is_secret, is_optional;
};

struct datum {
	const char *key, *bytes;
	size_t size;
	unsigned line;
};

/* `reference` has the object's name under `name_key`, and perhaps `optional`. */
MUST_USE struct error *data_open(struct pod_reading *reading, const struct yaml *reference,
				 const char *name_key, bool is_secret, struct data_source *source);

/* The `key` of `reference`. If it is missing, `bytes` is NULL, and the pod may be refused. */
MUST_USE struct error *data_get(struct pod_reading *reading, const struct data_source *source,
				const struct yaml *reference, bool for_files, struct datum *datum);

/* All its keys, in the container's arena. Only files get those of a ConfigMap's binaryData. */
MUST_USE struct error *data_list(struct pod_reading *reading, const struct data_source *source,
				 bool for_files, struct datum **data, size_t *count);

/* variables.c: envFrom, env, command and args. */
MUST_USE struct error *read_variables(struct pod_reading *reading);
MUST_USE struct error *expand_references(struct pod_reading *reading, const struct yaml *scalar,
					 const struct word **word);

/* volumes.c */
MUST_USE struct error *read_volumes(struct pod_reading *reading);

/* operators.c */
void read_injections(struct pod_reading *reading);
