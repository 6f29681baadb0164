/*
 * The fields of Kubernetes' types, as far as klassplan reads them. A value of another type makes
 * kubectl refuse the file. A key that a type lacks is refused by kubectl, but dropped by Helm.
 */
#include "launch/pod/reading.h"

enum field_type {
	TYPE_ANY,
	TYPE_STRING,
	TYPE_BOOLEAN,
	TYPE_ID, /* Of a user or a group. */
	TYPE_MODE,
	TYPE_QUANTITY,
	TYPE_MAPPING,
};

/* The last row of a table has no name, and lists the fields that are not read. */
struct field {
	const char *name;
	enum field_type type;
	enum yaml_type many; /* YAML_LIST or YAML_MAPPING for several values of that type. */
	const struct field *fields;
	const char *unread; /* Their names, as in "a|b". */
};

static const struct field key_reference[] = {
	{ "name", TYPE_STRING },
	{ "key", TYPE_STRING },
	{ "optional", TYPE_BOOLEAN },
	{ 0 },
};

static const struct field object_reference[] = {
	{ "name", TYPE_STRING },
	{ "optional", TYPE_BOOLEAN },
	{ 0 },
};

static const struct field field_reference[] = {
	{ "fieldPath", TYPE_STRING },
	{ .unread = "apiVersion" },
};

static const struct field resource_reference[] = {
	{ "containerName", TYPE_STRING },
	{ "resource", TYPE_STRING },
	{ "divisor", TYPE_QUANTITY },
	{ 0 },
};

static const struct field value_source[] = {
	{ "configMapKeyRef", TYPE_MAPPING, .fields = key_reference },
	{ "secretKeyRef", TYPE_MAPPING, .fields = key_reference },
	{ "fieldRef", TYPE_MAPPING, .fields = field_reference },
	{ "resourceFieldRef", TYPE_MAPPING, .fields = resource_reference },
	{ .unread = "fileKeyRef" },
};

static const struct field variable[] = {
	{ "name", TYPE_STRING },
	{ "value", TYPE_STRING },
	{ "valueFrom", TYPE_MAPPING, .fields = value_source },
	{ 0 },
};

static const struct field variable_source[] = {
	{ "prefix", TYPE_STRING },
	{ "configMapRef", TYPE_MAPPING, .fields = object_reference },
	{ "secretRef", TYPE_MAPPING, .fields = object_reference },
	{ 0 },
};

static const struct field resources[] = {
	{ "limits", TYPE_QUANTITY, YAML_MAPPING },
	{ "requests", TYPE_QUANTITY, YAML_MAPPING },
	{ .unread = "claims" },
};

static const struct field volume_mount[] = {
	{ "name", TYPE_STRING },      { "mountPath", TYPE_STRING },
	{ "subPath", TYPE_STRING },   { "subPathExpr", TYPE_STRING },
	{ "readOnly", TYPE_BOOLEAN }, { .unread = "mountPropagation|recursiveReadOnly" },
};

static const struct field capabilities[] = {
	{ "add", TYPE_STRING, YAML_LIST },
	{ "drop", TYPE_STRING, YAML_LIST },
	{ 0 },
};

static const struct field container_security[] = {
	{ "runAsUser", TYPE_ID },
	{ "runAsGroup", TYPE_ID },
	{ "runAsNonRoot", TYPE_BOOLEAN },
	{ "privileged", TYPE_BOOLEAN },
	{ "readOnlyRootFilesystem", TYPE_BOOLEAN },
	{ "capabilities", TYPE_MAPPING, .fields = capabilities },
	{ .unread = "allowPrivilegeEscalation|appArmorProfile|procMount|seLinuxOptions|"
		    "seccompProfile|windowsOptions" },
};

static const struct field container[] = {
	{ "name", TYPE_STRING },
	{ "image", TYPE_STRING },
	{ "command", TYPE_STRING, YAML_LIST },
	{ "args", TYPE_STRING, YAML_LIST },
	{ "workingDir", TYPE_STRING },
	{ "env", TYPE_MAPPING, YAML_LIST, variable },
	{ "envFrom", TYPE_MAPPING, YAML_LIST, variable_source },
	{ "resources", TYPE_MAPPING, .fields = resources },
	{ "volumeMounts", TYPE_MAPPING, YAML_LIST, volume_mount },
	{ "securityContext", TYPE_MAPPING, .fields = container_security },
	{ .unread = "imagePullPolicy|lifecycle|livenessProbe|ports|readinessProbe|resizePolicy|"
		    "restartPolicy|restartPolicyRules|startupProbe|stdin|stdinOnce|"
		    "terminationMessagePath|terminationMessagePolicy|tty|volumeDevices" },
};

static const struct field pod_security[] = {
	{ "runAsUser", TYPE_ID },
	{ "runAsGroup", TYPE_ID },
	{ "runAsNonRoot", TYPE_BOOLEAN },
	{ "fsGroup", TYPE_ID },
	{ "supplementalGroups", TYPE_ID, YAML_LIST },
	{ "supplementalGroupsPolicy", TYPE_STRING },
	{ .unread = "appArmorProfile|fsGroupChangePolicy|seLinuxChangePolicy|seLinuxOptions|"
		    "seccompProfile|sysctls|windowsOptions" },
};

const char unread_pod_fields[] =
	"activeDeadlineSeconds|affinity|automountServiceAccountToken|dnsConfig|dnsPolicy|"
	"enableServiceLinks|ephemeralContainers|hostAliases|hostIPC|hostNetwork|hostPID|"
	"hostUsers|hostname|hostnameOverride|imagePullSecrets|nodeName|nodeSelector|os|"
	"overhead|preemptionPolicy|priority|priorityClassName|readinessGates|"
	"resourceClaims|restartPolicy|runtimeClassName|schedulerName|schedulingGates|"
	"serviceAccount|setHostnameAsFQDN|shareProcessNamespace|subdomain|"
	"terminationGracePeriodSeconds|tolerations|topologySpreadConstraints";

/* Its containers and volumes are checked only where they are used. */
static const struct field pod_spec[] = {
	{ "containers" },
	{ "initContainers" },
	{ "volumes", TYPE_ANY, YAML_LIST },
	{ "resources", TYPE_MAPPING, .fields = resources },
	{ "securityContext", TYPE_MAPPING, .fields = pod_security },
	{ "serviceAccountName", TYPE_STRING },
	{ .unread = unread_pod_fields },
};

static const struct field key_to_path[] = {
	{ "key", TYPE_STRING },
	{ "path", TYPE_STRING },
	{ "mode", TYPE_MODE },
	{ 0 },
};

static const struct field object_volume[] = {
	{ "name", TYPE_STRING },
	{ "optional", TYPE_BOOLEAN },
	{ "defaultMode", TYPE_MODE },
	{ "items", TYPE_MAPPING, YAML_LIST, key_to_path },
	{ 0 },
};

static const struct field secret_volume[] = {
	{ "secretName", TYPE_STRING },
	{ "optional", TYPE_BOOLEAN },
	{ "defaultMode", TYPE_MODE },
	{ "items", TYPE_MAPPING, YAML_LIST, key_to_path },
	{ 0 },
};

static const struct field projection[] = {
	{ "configMap", TYPE_MAPPING, .fields = object_volume },
	{ "secret", TYPE_MAPPING, .fields = object_volume },
	{ .unread = "clusterTrustBundle|downwardAPI|podCertificate|serviceAccountToken" },
};

static const struct field projected_volume[] = {
	{ "defaultMode", TYPE_MODE },
	{ "sources", TYPE_MAPPING, YAML_LIST, projection },
	{ 0 },
};

static const struct field volume[] = {
	{ "name", TYPE_STRING },
	{ "emptyDir", TYPE_ANY, YAML_MAPPING },
	{ "configMap", TYPE_MAPPING, .fields = object_volume },
	{ "secret", TYPE_MAPPING, .fields = secret_volume },
	{ "projected", TYPE_MAPPING, .fields = projected_volume },
	{ .unread = "awsElasticBlockStore|azureDisk|azureFile|cephfs|cinder|csi|downwardAPI|"
		    "ephemeral|fc|flexVolume|flocker|gcePersistentDisk|gitRepo|glusterfs|hostPath|"
		    "image|iscsi|nfs|persistentVolumeClaim|photonPersistentDisk|portworxVolume|"
		    "quobyte|rbd|scaleIO|storageos|vsphereVolume" },
};

/* The values under `data` are checked where they are used. */
static const struct field config_map[] = {
	{ "data", TYPE_ANY, YAML_MAPPING },
	{ "binaryData", TYPE_ANY, YAML_MAPPING },
	{ .unread = "apiVersion|immutable|kind" },
};

static const struct field secret[] = {
	{ "data", TYPE_ANY, YAML_MAPPING },
	{ "stringData", TYPE_ANY, YAML_MAPPING },
	{ .unread = "apiVersion|immutable|kind|type" },
};

static const struct field range_item[] = {
	{ "type", TYPE_STRING },
	{ "default", TYPE_QUANTITY, YAML_MAPPING },
	{ "defaultRequest", TYPE_QUANTITY, YAML_MAPPING },
	{ "max", TYPE_QUANTITY, YAML_MAPPING },
	{ "min", TYPE_QUANTITY, YAML_MAPPING },
	{ .unread = "maxLimitRequestRatio" },
};

static const struct field range_spec[] = {
	{ "limits", TYPE_MAPPING, YAML_LIST, range_item },
	{ 0 },
};

static const struct field limit_range[] = {
	{ "spec", TYPE_MAPPING, .fields = range_spec },
	{ .unread = "apiVersion|kind" },
};

/* The field of that name, or else the one that ends the list. */
static const struct field *find_field(const struct field *fields, const char *key)
{
	while (fields->name && strcmp(fields->name, key) != 0)
		fields++;
	return fields;
}

/* Whether the key would have an effect at another level of indentation. */
static bool belongs_elsewhere(const char *key)
{
	static const struct field *const types[] = {
		pod_spec,      pod_security,	container, container_security, capabilities,
		resources,     variable_source, variable,  value_source,       volume_mount,
		object_volume, secret_volume,	volume,	   config_map,	       secret,
	};
	bool found = text_matches(key, "memory|cpu");

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
		found |= find_field(types[i], key)->name != NULL;
	return found;
}

/* A walk through one part of a file. */
struct walk {
	struct pod_reading *reading;
	const char *file;
	struct buffer path; /* "resources.limits", for messages. */
};

/* A key that resembles no known field may be of a newer Kubernetes, and is only noted. */
static void remark_on_stray(struct walk *walk, const struct yaml *item, const struct field *fields)
{
	struct pod_container *pod = walk->reading->pod;

	while (fields->name && !is_near_miss(item->key, fields->name))
		fields++;
	if (!fields->name && !belongs_elsewhere(item->key)) {
		pod_assume(pod,
			   "The key %s (%s, line %u) has no effect: Kubernetes 1.34 has no such "
			   "field.",
			   buffer_text(&walk->path), walk->file, item->line);
		return;
	}
	pod_remark(
		pod, POD_STRAY_KEY,
		fields->name ? arena_format(pod->arena, "write %s", fields->name)
			     : "correct its indentation, or move it to where it belongs",
		"The key %s (%s, line %u) has no effect, since Kubernetes has no such field there.",
		buffer_text(&walk->path), walk->file, item->line);
}

static bool is_number_up_to(const struct yaml *value, uint64_t most)
{
	return value->type == YAML_NUMBER && is_digits(value->text) &&
	       yaml_number(value).value <= most;
}

/* NULL if the value has that type, and else what it should be. In JSON, null suits any type. */
static const char *lacking_type(const struct yaml *value, enum field_type type)
{
	double amount;

	switch (value->type == YAML_NULL ? TYPE_ANY : type) {
	case TYPE_STRING:
		if (value->type == YAML_STRING)
			return strlen(value->text) < value->count ? "free of NUL bytes" : NULL;
		return value->text ? "a string: put it in quotes" : "a string";
	case TYPE_BOOLEAN:
		return value->type == YAML_BOOLEAN ? NULL : "true or false";
	case TYPE_ID:
		return is_number_up_to(value, INT32_MAX) ? NULL : "the number of a user or group";
	case TYPE_MODE:
		return is_number_up_to(value, 0777) ? NULL : "a mode from 0 to 0777";
	case TYPE_QUANTITY:
		return value->text && quantity_parse(value->text, &amount)
			       ? NULL
			       : "a quantity such as 2, 500m or 512Mi";
	case TYPE_MAPPING:
		return value->type == YAML_MAPPING ? NULL : "a mapping";
	default:
		return NULL;
	}
}

static struct error *wrong_type(const struct walk *walk, const struct yaml *value, const char *type)
{
	return error_input("%s: line %u: %s is not %s", walk->file, value->line,
			   buffer_text(&walk->path), type);
}

/* Makes the path that of `item`, where its first `length` bytes are that of `parent`. */
static void step_to(struct walk *walk, size_t length, const struct yaml *parent,
		    const struct yaml *item)
{
	AUTO_FREE char *key = parent->type == YAML_MAPPING ? yaml_key_display(item->key) : NULL;

	walk->path.length = length;
	if (key)
		buffer_format(&walk->path, "%s%s", length ? "." : "", key);
	else
		buffer_format(&walk->path, "[%td]", item - parent->items);
}

static struct error *check_field(struct walk *walk, const struct yaml *value,
				 const struct field *field);

static struct error *check_value(struct walk *walk, const struct yaml *value, enum field_type type,
				 const struct field *fields)
{
	const char *lacking = lacking_type(value, type);
	size_t length = walk->path.length, strays = 0;

	if (lacking)
		return wrong_type(walk, value, lacking);
	for_each_item (item, fields ? value : NULL) {
		const struct field *field = find_field(fields, item->key);

		if (field->unread && text_matches(item->key, field->unread))
			continue;
		step_to(walk, length, value, item);
		if (field->name) {
			TRY(check_field(walk, item, field));
			continue;
		}
		if (++strays > LIMIT_NAMES_LISTED)
			return error_input("%s: line %u: over the limit of %d unknown keys in one "
					   "mapping",
					   walk->file, value->line, LIMIT_NAMES_LISTED);
		remark_on_stray(walk, item, fields);
	}
	return NULL;
}

static struct error *check_field(struct walk *walk, const struct yaml *value,
				 const struct field *field)
{
	size_t length = walk->path.length;

	if (!field->many || value->type == YAML_NULL)
		return check_value(walk, value, field->type, field->fields);
	if (value->type != field->many)
		return wrong_type(walk, value, field->many == YAML_LIST ? "a list" : "a mapping");
	for_each_item (item, field->type == TYPE_ANY ? NULL : value) {
		step_to(walk, length, value, item);
		TRY(check_value(walk, item, field->type, field->fields));
	}
	return NULL;
}

static struct error *check_fields(struct pod_reading *reading, const char *file, const char *path,
				  const struct yaml *mapping, const struct field *fields)
{
	struct walk walk = { reading, file };

	buffer_format(&walk.path, "%s", path);
	struct error *error = check_value(&walk, mapping, TYPE_MAPPING, fields);

	buffer_deinit(&walk.path);
	return error;
}

struct error *check_container_fields(struct pod_reading *reading)
{
	const struct workload *workload = reading->workload;

	if (reading->own->type != YAML_MAPPING)
		return workload_error(reading, reading->own, "a container is not a mapping");
	return check_fields(reading, workload->file, "spec", workload->spec, pod_spec)
		       ?: check_fields(reading, workload->file, "", reading->own, container);
}

struct error *check_volume_fields(struct pod_reading *reading, const struct yaml *node)
{
	return check_fields(reading, reading->workload->file, "volumes[]", node, volume);
}

struct error *check_object_fields(struct pod_reading *reading, const struct cluster_object *object)
{
	const char *kind = yaml_text(object->node, "kind");

	return check_fields(reading, object->file, kind, object->node,
			    !strcmp(kind, "Secret")	 ? secret
			    : !strcmp(kind, "ConfigMap") ? config_map
							 : limit_range);
}
