/* The keys and values of ConfigMaps and Secrets. */
#include <nettle/base64.h>

#include "launch/pod/reading.h"

struct error *data_open(struct pod_reading *reading, const struct yaml *reference,
			const char *name_key, bool is_secret, struct data_source *source)
{
	const char *kind = is_secret ? "Secret" : "ConfigMap",
		   *name = yaml_text(reference, name_key);

	*source = (struct data_source){
		.title = arena_format(reading->arena, "the %s %.253s", kind, name),
		.object = find_object(reading, kind, name),
		.is_secret = is_secret,
		.is_optional = yaml_is(reference, "optional", "true"),
	};
	return source->object ? check_object_fields(reading, source->object) : NULL;
}

/* The mapping of plain values, which outranks that of values in base64. */
static const struct yaml *plain_values(const struct data_source *source)
{
	return yaml_get(source->object->node, source->is_secret ? "stringData" : "data");
}

static const struct yaml *encoded_values(const struct data_source *source, bool for_files)
{
	return source->is_secret ? yaml_get(source->object->node, "data")
	       : for_files	 ? yaml_get(source->object->node, "binaryData")
				 : NULL;
}

static bool decode_base64(struct arena *arena, struct datum *datum)
{
	uint8_t *bytes = arena_alloc(arena, BASE64_DECODE_LENGTH(datum->size) + 1);
	struct base64_decode_ctx decoder;
	size_t size = datum->size;

	base64_decode_init(&decoder);
	bool valid = base64_decode_update(&decoder, &size, bytes, datum->size, datum->bytes) &&
		     base64_decode_final(&decoder);

	datum->bytes = (const char *)bytes;
	datum->size = size;
	return valid;
}

static struct error *read_datum(struct pod_reading *reading, const struct data_source *source,
				const struct yaml *value, bool is_encoded, struct datum *datum)
{
	bool is_string = value->type == YAML_STRING || value->type == YAML_NULL;

	*datum = (struct datum){ value->key, value->text, value->count, value->line };
	if (is_string && (!is_encoded || decode_base64(reading->arena, datum)))
		return count_expanded(reading, VARIABLE_WEIGHT + strlen(datum->key) + datum->size);
	AUTO_FREE char *key = yaml_key_display(value->key);

	return error_input("%s: line %u: the value of %s in %s is not %s", source->object->file,
			   value->line, key, source->title,
			   is_string ? "base64" : "a string: put it in quotes");
}

struct error *data_get(struct pod_reading *reading, const struct data_source *source,
		       const struct yaml *reference, bool for_files, struct datum *datum)
{
	const char *key = yaml_text(reference, "key");
	const struct yaml *plain = yaml_entry(plain_values(source), key);
	const struct yaml *value = plain ?: yaml_entry(encoded_values(source, for_files), key);

	*datum = (struct datum){ 0 };
	if (value)
		return read_datum(reading, source, value, !plain, datum);
	if (source->is_optional)
		return NULL;
	AUTO_FREE char *shown = yaml_key_display(key);

	pod_remark(reading->pod, POD_REFUSED, "add the key, or mark the reference as optional",
		   "The kubelet never starts the container: %s has no key %s (%s).", source->title,
		   shown, where(reading, reference));
	return NULL;
}

struct error *data_list(struct pod_reading *reading, const struct data_source *source,
			bool for_files, struct datum **data, size_t *count)
{
	const struct yaml *plain = plain_values(source);

	*data = NULL;
	*count = 0;
	for_each_item (value, plain)
		TRY(read_datum(reading, source, value, false,
			       ARENA_APPEND(reading->arena, *data, *count)));
	for_each_item (value, encoded_values(source, for_files)) {
		if (!yaml_entry(plain, value->key))
			TRY(read_datum(reading, source, value, true,
				       ARENA_APPEND(reading->arena, *data, *count)));
	}
	return NULL;
}
