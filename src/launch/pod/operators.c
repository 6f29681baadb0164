/* Annotations that make an admission webhook add to a pod what its manifest does not show. */
#include "launch/pod/reading.h"

#define OTEL "instrumentation.opentelemetry.io/"
#define VAULT "vault.hashicorp.com/"
#define DATADOG "admission.datadoghq.com/"

static const struct yaml *annotation_in(const struct yaml *annotations, const char *key)
{
	const struct yaml *value = yaml_get(annotations, key);

	return value && value->text && *value->text ? value : NULL;
}

/* annotationValue() of the OpenTelemetry operator: the pod's outranks its namespace's. */
static const struct yaml *otel_annotation(const struct pod_reading *reading, const char *key)
{
	const char *name = reading->workload->namespace;
	const struct cluster_object *namespace = find_object(reading, "Namespace", name);

	return annotation_in(reading->workload->annotations, key)
		       ?: annotation_in(namespace ? namespace->node : NULL, key);
}

/* Without a list of names, the operator takes the pod's first container. */
static const struct yaml *otel_injection(const struct pod_reading *reading)
{
	const struct yaml *inject = otel_annotation(reading, OTEL "inject-java");
	const struct yaml *names = otel_annotation(reading, OTEL "java-container-names")
					   ?: otel_annotation(reading, OTEL "container-names");
	const struct yaml *first = yaml_first(yaml_get(reading->workload->spec, "containers"));
	AUTO_FREE char *own = xformat(",%s,", yaml_text(reading->own, "name"));
	AUTO_FREE char *list = xformat(",%s,", names ? names->text : yaml_text(first, "name"));

	return inject && strcasecmp(inject->text, "false") != 0 && strstr(list, own) ? inject
										     : NULL;
}

/* A library is asked for by version or by image, for all containers or for one by its name. */
static const struct yaml *datadog_injection(const struct pod_reading *reading)
{
	static const char *const keys[] = { "java-lib.version", "java-lib.custom-image",
					    "all-lib.version" };
	const struct yaml *annotations = reading->workload->annotations, *found = NULL;
	const struct yaml *enabled = yaml_get(reading->workload->labels, DATADOG "enabled");

	if (reading->pod->is_init || (enabled && !strcmp(enabled->text ?: "", "false")))
		return NULL;
	for (size_t i = 0; !found && i < ARRAY_LENGTH(keys); i++) {
		AUTO_FREE char *for_all = xformat(DATADOG "%s", keys[i]);
		AUTO_FREE char *for_one =
			xformat(DATADOG "%s.%s", yaml_text(reading->own, "name"), keys[i]);

		found = annotation_in(annotations, for_all) ?: annotation_in(annotations, for_one);
	}
	return found;
}

/* HashiCorp's injector mounts the secrets that an entry script then reads. */
static void add_vault_volume(struct pod_reading *reading)
{
	const struct yaml *annotations = reading->workload->annotations;
	const struct yaml *inject = annotation_in(annotations, VAULT "agent-inject");
	const struct yaml *path = annotation_in(annotations, VAULT "secret-volume-path");
	struct pod_container *pod = reading->pod;

	if (inject && strcasecmp(inject->text, "false") != 0)
		*ARENA_APPEND(pod->arena, pod->volumes, pod->volume_count) =
			(struct volume){ path ? path->text : "/vault/secrets",
					 "volume of Vault's agent", VOLUME_UNKNOWN };
}

void read_injections(struct pod_reading *reading)
{
	const struct yaml *otel = otel_injection(reading), *datadog = datadog_injection(reading);

	add_vault_volume(reading);
	if (otel || datadog)
		pod_remark(
			reading->pod, POD_INJECTED_AGENT, NULL,
			"The annotation %s makes %s add its Java agent, which appends to the boot "
			"class path.",
			(otel ?: datadog)->key,
			otel ? "the OpenTelemetry operator" : "Datadog's admission controller");
}
