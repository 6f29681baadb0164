/* What a container finds at each of its volumeMounts when it starts. */
#include "launch/pod/reading.h"

/* A volume whose files are being gathered. */
struct filling {
	struct volume *volume;
	struct volume_file *files;
	const char *sub_path; /* Only this file or directory is mounted; "" for the whole. */
	uint32_t default_mode;
	uint32_t added_mode; /* SetVolumeOwnership(): with fsGroup, that group may read. */
};

static uint32_t number_at(const struct yaml *mapping, const char *path, uint32_t fallback)
{
	return (uint32_t)optional_or(yaml_number(yaml_at(mapping, path)), fallback);
}

static void add_file(struct pod_reading *reading, struct filling *filling, const char *path,
		     const struct datum *datum, uint32_t mode)
{
	const char *rest = after_prefix(path, filling->sub_path);

	if (!rest || (*filling->sub_path && *rest && *rest++ != '/'))
		return;
	*ARENA_APPEND(reading->arena, filling->files, filling->volume->file_count) =
		(struct volume_file){ rest, datum->bytes, datum->size, mode | filling->added_mode };
	filling->volume->files = filling->files;
}

/* MakePayload() of the kubelet's configmap and secret plugins. */
static struct error *add_files(struct pod_reading *reading, struct filling *filling,
			       const struct yaml *reference, const char *name_key, bool is_secret)
{
	const struct yaml *items = yaml_get(reference, "items");
	struct data_source source;
	struct datum *data = NULL;
	size_t count = 0;

	TRY(data_open(reading, reference, name_key, is_secret, &source));
	filling->volume->secret |= is_secret;
	if (!source.object) {
		filling->volume->kind = VOLUME_UNKNOWN;
		filling->volume->name =
			arena_format(reading->arena, "%s (%s, which no --pod holds)",
				     filling->volume->name, source.title);
		return NULL;
	}
	for_each_item (item, items) {
		struct datum datum;

		TRY(data_get(reading, &source, item, true, &datum));
		if (datum.bytes)
			add_file(reading, filling, yaml_text(item, "path"), &datum,
				 number_at(item, "mode", filling->default_mode));
	}
	TRY(yaml_first(items) ? NULL : data_list(reading, &source, true, &data, &count));
	for (size_t i = 0; i < count; i++)
		add_file(reading, filling, data[i].key, &data[i], filling->default_mode);
	return NULL;
}

static struct error *fill_volume(struct pod_reading *reading, const struct yaml *source,
				 const char *sub_path, struct volume *volume)
{
	struct filling filling = {
		.volume = volume,
		.sub_path = sub_path,
		.default_mode = number_at(source, "defaultMode", 0644),
		.added_mode =
			yaml_at(reading->workload->spec, "securityContext.fsGroup") ? 0440 : 0,
	};
	bool is_secret = !strcmp(source->key, "secret");

	volume->kind = VOLUME_FILES;
	volume->read_only = true;
	if (strcmp(source->key, "projected") != 0)
		return add_files(reading, &filling, source, is_secret ? "secretName" : "name",
				 is_secret);
	for_each_item (projection, yaml_get(source, "sources")) {
		const struct yaml *secret = yaml_get(projection, "secret");
		const struct yaml *reference = secret ?: yaml_get(projection, "configMap");

		if (!reference || volume->kind == VOLUME_UNKNOWN)
			volume->kind = VOLUME_UNKNOWN;
		else
			TRY(add_files(reading, &filling, reference, "name", secret));
	}
	return NULL;
}

/* Another container that may have written to the volume by the time this one starts, or NULL. */
static const struct yaml *earlier_writer(const struct pod_reading *reading, const char *name)
{
	const struct volume_writers *writers = map_find(&reading->workload->writers, name);

	for (size_t i = 0; writers && i < ARRAY_LENGTH(writers->first); i++) {
		const struct chosen_container *writer = &writers->first[i];

		if (writer->node && writer->node != reading->own &&
		    writer->turn <= reading->chosen->turn)
			return writer->node;
	}
	return NULL;
}

/* The entry that gives a volume's kind. SetDefaults_Volume() makes an emptyDir the default. */
static const struct yaml *source_of(const struct yaml *declaration)
{
	static const struct yaml empty = { .key = "emptyDir" };

	for_each_item (item, declaration) {
		if (item->type != YAML_NULL && strcmp(item->key, "name") != 0)
			return item;
	}
	return &empty;
}

static struct error *read_volume(struct pod_reading *reading, const struct yaml *mount,
				 const struct word *sub_path, struct volume *volume)
{
	const char *name = yaml_text(mount, "name");
	bool is_claim = map_find(&reading->workload->claims, name);
	const struct yaml *declaration =
		is_claim ? NULL : map_find(&reading->workload->volumes, name);

	volume->name = arena_format(reading->arena, "%s %.253s", is_claim ? "claim" : "volume",
				    *name ? name : volume->path);
	if (!declaration && !is_claim && *name)
		pod_remark(reading->pod, POD_STRAY_KEY,
			   "correct the name, or add the volume under volumes",
			   "The pod declares no volume %.63s (%s).", name, where(reading, mount));
	if (!declaration)
		return NULL;
	TRY(check_volume_fields(reading, declaration));
	const struct yaml *source = source_of(declaration), *writer = earlier_writer(reading, name);
	AUTO_FREE char *kind = yaml_key_display(source->key);

	volume->name = arena_format(reading->arena, "%s %.63s", kind, name);
	volume->read_only |= yaml_is(source, "readOnly", "true");
	if (!strcmp(kind, "emptyDir") && writer)
		volume->name =
			arena_format(reading->arena, "%s (which the container %.63s may fill)",
				     volume->name, yaml_text(writer, "name"));
	else if (!strcmp(kind, "emptyDir"))
		volume->kind = VOLUME_EMPTY;
	else if (word_is_known(sub_path) && text_matches(kind, "configMap|secret|projected"))
		return fill_volume(reading, source, word_text(sub_path), volume);
	return NULL;
}

/* "./conf/" and "conf" are one subPath. */
static const struct word *clean_sub_path(const struct word *path)
{
	const char *text = word_text(path);
	size_t start = after_prefix(text, "./") ? 2 : !strcmp(text, "."), end = word_length(path);

	while (end > start && text[end - 1] == '/')
		end--;
	return word_slice(path, start, end - start);
}

struct error *read_volumes(struct pod_reading *reading)
{
	struct pod_container *pod = reading->pod;

	for_each_item (mount, yaml_get(reading->own, "volumeMounts")) {
		const char *path = yaml_text(mount, "mountPath");
		const struct word *sub_path =
			word_of(pod->arena, yaml_text(mount, "subPath"), NULL);
		struct volume *volume = ARENA_APPEND(pod->arena, pod->volumes, pod->volume_count);

		if (!*path)
			return workload_error(reading, mount,
					      "an entry of volumeMounts has no mountPath");
		if (yaml_get(mount, "subPathExpr"))
			TRY(expand_references(reading, yaml_get(mount, "subPathExpr"), &sub_path));
		*volume = (struct volume){
			.path = *path == '/' ? path : arena_format(pod->arena, "/%s", path),
			.kind = VOLUME_UNKNOWN,
			.read_only = yaml_is(mount, "readOnly", "true"),
			.gid = number_at(reading->workload->spec, "securityContext.fsGroup", 0),
		};
		TRY(read_volume(reading, mount, clean_sub_path(sub_path), volume));
	}
	return NULL;
}
