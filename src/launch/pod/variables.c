/* A container's variables and words: makeEnvironmentVariables() of the kubelet. */
#include <inttypes.h>

#include "launch/pod/reading.h"

/* Stands for any address that the cluster assigns. */
#define SOME_ADDRESS "10.96.0.1"

static struct place *place_of(struct pod_reading *reading, const struct yaml *node)
{
	struct place place = { reading->workload->file, node->line };

	return arena_copy(reading->arena, &place, sizeof(place));
}

static const struct word *unknown_value(struct pod_reading *reading, const struct yaml *node,
					const char *fact, const char *fix)
{
	struct place *place = place_of(reading, node);

	place->unknown = fact;
	place->fix = fix;
	return word_unknown(reading->arena, place);
}

/* `name` is NULL for all the variables of an envFrom. */
static const struct word *unknown_datum(struct pod_reading *reading, const struct yaml *node,
					const char *name, const struct data_source *source)
{
	struct arena *arena = reading->arena;

	return unknown_value(
		reading, node,
		name ? arena_format(arena, "$%s from %s", name, source->title) : source->title,
		arena_format(arena, "give %s with another --pod, or the variable with --setenv",
			     source->title));
}

static const struct word *unknown_to_all(struct pod_reading *reading, const struct yaml *node,
					 const char *name, const char *source)
{
	return unknown_value(reading, node,
			     arena_format(reading->arena, "$%s from %s", name, source),
			     "give the variable with --setenv");
}

static const struct word *datum_word(struct pod_reading *reading, const struct data_source *source,
				     const struct datum *datum)
{
	struct place *place = ARENA_NEW(reading->arena, struct place);

	*place = (struct place){ source->object->file, datum->line, source->is_secret };
	if (strlen(datum->bytes) < datum->size)
		pod_remark(
			reading->pod, POD_REFUSED, "mount binary data as a file",
			"The runtime never starts the container: a variable from %s (%s, line %u) "
			"holds a NUL byte.",
			source->title, place->name, place->line);
	return word_of(reading->arena, datum->bytes, place);
}

/* The entry's place is the value's, but the name is neither secret nor unknown. */
static struct error *set_variable(struct pod_reading *reading, const char *name,
				  const struct word *value)
{
	AUTO_FREE char *head = xformat("%s=", name);

	variable_table_put(&reading->pod->variables, word_prefix(head, value));
	return count_expanded(reading, VARIABLE_WEIGHT + strlen(name));
}

static struct error *read_variable_source(struct pod_reading *reading, const struct yaml *entry)
{
	const struct yaml *secret = yaml_get(entry, "secretRef");
	const struct yaml *reference = secret ?: yaml_get(entry, "configMapRef");
	const char *prefix = yaml_text(entry, "prefix");
	struct data_source source;
	struct datum *data;
	size_t count;

	if (!reference)
		return workload_error(reading, entry,
				      "an entry of envFrom needs configMapRef or secretRef");
	TRY(data_open(reading, reference, "name", secret, &source));
	if (!source.object) {
		pod_assume(reading->pod,
			   "No ConfigMap or Secret that is not given sets " VARIABLES_OF_IMAGE ".");
		return set_variable(reading, arena_format(reading->arena, "%s*", prefix),
				    unknown_datum(reading, entry, NULL, &source));
	}
	TRY(data_list(reading, &source, false, &data, &count));
	for (size_t i = 0; i < count; i++)
		TRY(set_variable(reading, arena_format(reading->arena, "%s%s", prefix, data[i].key),
				 datum_word(reading, &source, &data[i])));
	return NULL;
}

static const struct word *stand_in(struct pod_reading *reading, const struct yaml *node,
				   const char *text)
{
	pod_assume(reading->pod,
		   "The names and addresses that the cluster gives the pod and its services "
		   "do not bear on the start.");
	return word_of(reading->arena, text, place_of(reading, node));
}

/* The value that "metadata.labels['app']" names, if the path begins with `head`. */
static const struct yaml *find_subscript(const char *path, const char *head,
					 const struct yaml *mapping)
{
	const char *rest = after_prefix(path, head);
	AUTO_FREE char *key = rest ? xstrndup(rest, strcspn(rest, "'")) : NULL;

	return key ? yaml_get(mapping, key) : NULL;
}

/* The downward API. Names, addresses and labels have no blanks, so they cannot add an option. */
static const struct word *field_value(struct pod_reading *reading, const char *name,
				      const struct yaml *field)
{
	const struct workload *workload = reading->workload;
	const char *path = yaml_text(field, "fieldPath");
	const struct yaml *value =
		find_subscript(path, "metadata.labels['", workload->labels)
			?: find_subscript(path, "metadata.annotations['", workload->annotations);

	if (value && value->text)
		return word_of(reading->arena, value->text, place_of(reading, value));
	if (after_prefix(path, "metadata.annotations"))
		return unknown_to_all(reading, field, name, "an annotation that the cluster adds");
	if (after_prefix(path, "status."))
		return stand_in(reading, field, SOME_ADDRESS);
	if (!strcmp(path, "metadata.namespace"))
		return stand_in(reading, field,
				*workload->namespace ? workload->namespace : "default");
	if (!strcmp(path, "metadata.name"))
		return stand_in(reading, field,
				arena_format(reading->arena, "%s%s", workload->name,
					     !strcmp(workload->kind, "Pod") ? "" : "-0"));
	return stand_in(reading, field, "0");
}

/* Leaves `value` NULL if the variable is not set. */
static struct error *read_value_source(struct pod_reading *reading, const char *name,
				       const struct yaml *from, const struct word **value)
{
	const struct yaml *secret = yaml_get(from, "secretKeyRef");
	const struct yaml *reference = secret ?: yaml_get(from, "configMapKeyRef");
	const struct yaml *resource = yaml_get(from, "resourceFieldRef");
	struct data_source source;
	struct datum datum;

	if (reference) {
		TRY(data_open(reading, reference, "name", secret, &source));
		TRY(source.object ? data_get(reading, &source, reference, false, &datum) : NULL);
		*value = !source.object ? unknown_datum(reading, from, name, &source)
			 : datum.bytes	? datum_word(reading, &source, &datum)
					: NULL;
	} else if (resource) {
		struct optional amount = resource_field_value(reading, resource);

		*value = amount.set ? word_of(reading->arena,
					      label_format("%" PRIu64, amount.value).text,
					      place_of(reading, from))
				    : unknown_to_all(reading, from, name, "the size of the node");
	} else if (yaml_get(from, "fieldRef")) {
		*value = field_value(reading, name, yaml_get(from, "fieldRef"));
	} else {
		*value = unknown_to_all(reading, from, name, "the cluster");
	}
	return NULL;
}

/* FromServices(): the kubelet adds variables for the API server, and for each Service nearby. */
static const char *service_variable(const char *name)
{
	if (text_matches(name, "*_SERVICE_HOST|KUBERNETES_PORT*_ADDR"))
		return SOME_ADDRESS;
	if (text_matches(name, "*_SERVICE_PORT*|KUBERNETES_PORT*_PORT"))
		return "443";
	if (!after_prefix(name, "KUBERNETES_PORT"))
		return NULL;
	return has_suffix(name, "_PROTO") ? "tcp" : "tcp://" SOME_ADDRESS ":443";
}

/* In a line for a shell, $(nproc) and $(cat FILE) are commands that no ConfigMap would set. */
static bool looks_like_variable(const char *name)
{
	return text_matches(name, "*[A-Z]*") && !text_matches(name, "*[!A-Za-z0-9_.-]*");
}

static const struct word *look_up(struct pod_reading *reading, const struct yaml *node,
				  const char *name)
{
	const struct word *value = variable_table_get(reading->given, name);

	if (value || variable_table_names(&reading->pod->variables, name))
		return value ?: variable_table_get(&reading->pod->variables, name);
	if (!looks_like_variable(name))
		return NULL;
	return service_variable(name) ? stand_in(reading, node, service_variable(name))
				      : variable_table_get(&reading->pod->variables, name);
}

/*
 * expansion.Expand(): "$(NAME)" is a variable of the pod that stands above, and stays as it is if
 * there is none. "$$" is "$". The image's variables do not count.
 */
struct error *expand_references(struct pod_reading *reading, const struct yaml *scalar,
				const struct word **word)
{
	AUTO_WORD_BUILDER struct word_builder builder = { 0 };
	const struct place *place = place_of(reading, scalar);
	const char *text = scalar->text, *last = strrchr(text, ')');

	while (*text) {
		const char *end =
			after_prefix(text, "$(") && last && text < last ? strchr(text, ')') : NULL;
		AUTO_FREE char *name = end ? xstrndup(text + 2, (size_t)(end - text - 2)) : NULL;
		const struct word *value = name ? look_up(reading, scalar, name) : NULL;
		size_t length = end ? (size_t)(end + 1 - text) : strcspn(text, "$") ?: 1;

		TRY(count_expanded(reading, value ? word_length(value) : length));
		if (value)
			word_builder_add(&builder, value, 0, SIZE_MAX);
		else
			word_builder_add_text(&builder, text, length, place);
		text += after_prefix(text, "$$") ? 2 : length;
	}
	*word = word_builder_finish(&builder, reading->arena);
	return NULL;
}

static struct error *read_variable(struct pod_reading *reading, const struct yaml *entry)
{
	const char *name = yaml_text(entry, "name");
	const struct yaml *from = yaml_get(entry, "valueFrom");
	const struct word *value = NULL;

	if (!*name || strchr(name, '='))
		return workload_error(reading, entry, "an entry of env needs a name, without =");
	if (from && *yaml_text(entry, "value"))
		return workload_error(reading, entry,
				      "an entry of env has both value and valueFrom");
	TRY(from ? read_value_source(reading, name, from, &value)
		 : expand_references(reading,
				     yaml_get(entry, "value") ?: &(struct yaml){ .text = "" },
				     &value));
	return value ? set_variable(reading, name, value) : NULL;
}

static struct error *read_words(struct pod_reading *reading, const char *key, struct words *words)
{
	for_each_item (scalar, yaml_get(reading->own, key)) {
		const struct word *word;

		TRY(expand_references(reading, scalar, &word));
		words_add(reading->arena, words, word);
	}
	return NULL;
}

struct error *read_variables(struct pod_reading *reading)
{
	for_each_item (entry, yaml_get(reading->own, "envFrom"))
		TRY(read_variable_source(reading, entry));
	for_each_item (entry, yaml_get(reading->own, "env"))
		TRY(read_variable(reading, entry));
	return read_words(reading, "command", &reading->pod->command)
		       ?: read_words(reading, "args", &reading->pod->args);
}
