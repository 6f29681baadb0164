#include "launch/image.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/parallel.h"
#include "cpu/cpu.h"
#include "io/json.h"
#include "io/limits.h"
#include "io/sysroot/image/digest.h"
#include "io/sysroot/sysroot.h"

enum media {
	MEDIA_UNKNOWN,
	MEDIA_INDEX,
	MEDIA_MANIFEST,
	MEDIA_CONFIG,
	MEDIA_LAYER,
};

static const struct media_type {
	const char *name; /* After "application/vnd.". */
	enum media media;
} media_types[] = {
	{ "oci.image.index.v1+json", MEDIA_INDEX },
	{ "docker.distribution.manifest.list.v2+json", MEDIA_INDEX },
	{ "oci.image.manifest.v1+json", MEDIA_MANIFEST },
	{ "docker.distribution.manifest.v2+json", MEDIA_MANIFEST },
	{ "oci.image.config.v1+json", MEDIA_CONFIG },
	{ "docker.container.image.v1+json", MEDIA_CONFIG },
	{ "oci.image.layer.v1.tar", MEDIA_LAYER },
	{ "oci.image.layer.v1.tar+gzip", MEDIA_LAYER },
	{ "oci.image.layer.v1.tar+zstd", MEDIA_LAYER },
	{ "oci.image.layer.nondistributable.v1.tar", MEDIA_LAYER },
	{ "oci.image.layer.nondistributable.v1.tar+gzip", MEDIA_LAYER },
	{ "oci.image.layer.nondistributable.v1.tar+zstd", MEDIA_LAYER },
	{ "docker.image.rootfs.diff.tar", MEDIA_LAYER },
	{ "docker.image.rootfs.diff.tar.gzip", MEDIA_LAYER },
	{ "docker.image.rootfs.diff.tar.zstd", MEDIA_LAYER },
	{ "docker.image.rootfs.foreign.diff.tar.gzip", MEDIA_LAYER },
};

static enum media media_by_name(const char *type)
{
	const struct media_type *row =
		FIND_NAMED(media_types, after_prefix(type, "application/vnd.") ?: "");

	return row ? row->media : MEDIA_UNKNOWN;
}

static enum media media_of(const json_t *descriptor)
{
	return media_by_name(json_text(descriptor, "mediaType"));
}

static struct error *unknown_media(const json_t *descriptor)
{
	return error_input("%.19s has the unknown media type '%s'", json_text(descriptor, "digest"),
			   json_text(descriptor, "mediaType"));
}

/* `owner` closes any file that is opened. A missing member gives ENOENT. */
static struct error *open_member(struct saved_image *saved, const char *name, struct store *owner,
				 struct extent *bytes)
{
	AUTO_FREE char *path = xformat("%s/%s", saved->path, name);

	if (saved->tar.count) {
		const struct node *node = layers_find(&saved->tar, name, true);

		if (!node)
			return error_errno(name);
		if (!S_ISREG(node->inode.mode))
			return error_input("%s: not a regular file", name);
		*bytes = node->inode.bytes;
		return NULL;
	}
	if (strstr(path + strlen(saved->path), "/../"))
		return error_input("%s: it leads out of the image", name);
	struct sysroot_file file = sysroot_find(&sysroot_host, path);

	errno = file.obstacle ?: ENOENT;
	if (!file.exists)
		return error_errno(name);
	if (!file.is_regular)
		return error_input("%s: not a regular file", name);
	*bytes = (struct extent){ .size = file.size };
	struct error *error = file_open_stream(path, &bytes->fd);

	store_adopt(owner, bytes->fd);
	return error;
}

static bool has_member(struct saved_image *saved, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s", saved->path, name);

	return (saved->tar.count ? layers_find(&saved->tar, name, true) != NULL
				 : file_exists(path)) ||
	       errno != ENOENT;
}

/* "blobs/sha256/..." */
static char *blob_name(const json_t *descriptor)
{
	const char *digest = json_text(descriptor, "digest");

	return digest_is_valid(digest) ? xformat("blobs/%.6s/%s", digest, digest + 7) : NULL;
}

static struct error *open_blob(struct saved_image *saved, const json_t *descriptor,
			       struct store *owner, struct extent *bytes)
{
	AUTO_FREE char *name = blob_name(descriptor);
	uint64_t size = (uint64_t)json_integer_value(json_object_get(descriptor, "size"));

	if (!name)
		return error_input("'%s' is not a SHA-256 or SHA-512 digest",
				   json_text(descriptor, "digest"));
	if (!has_member(saved, name))
		return error_input("the blob %s is missing", name);
	TRY(open_member(saved, name, owner, bytes));
	if (bytes->size != size)
		return error_input("%s is %s: it has %" PRIu64 " bytes, and should have %" PRIu64,
				   name, bytes->size < size ? "cut short" : "corrupt", bytes->size,
				   size);
	return NULL;
}

static struct error *parse_json(const struct extent *bytes, const char *expected, json_t **json)
{
	if (bytes->size > LIMIT_IMAGE_JSON_BYTES)
		return error_input("over the limit of %s", size_label(LIMIT_IMAGE_JSON_BYTES).text);
	AUTO_FREE char *text = xcalloc(bytes->size + 1, 1);
	ssize_t count = bytes->size ? pread(bytes->fd, text, bytes->size, (off_t)bytes->offset) : 0;
	struct digest digest;
	json_error_t fault;

	if (count < 0)
		return error_errno("it cannot be read");
	digest_init(&digest, expected);
	digest_update(&digest, text, (size_t)count);
	TRY(digest_check(&digest));
	*json = json_loadb(text, (size_t)count, 0, &fault);
	if (*json)
		return NULL;
	AUTO_FREE char *cause = json_fault_display(&fault);

	return error_input("line %d: not JSON: %s", fault.line, cause);
}

static struct error *read_member(struct saved_image *saved, const char *name, json_t **json)
{
	CLEANUP(store_deinit) struct store owner = { 0 };
	struct extent bytes = { 0 };

	TRY(open_member(saved, name, &owner, &bytes));
	return error_at(parse_json(&bytes, NULL, json), "%s", name);
}

static struct error *read_blob(struct saved_image *saved, const json_t *descriptor, json_t **json)
{
	CLEANUP(store_deinit) struct store owner = { 0 };
	AUTO_FREE char *name = blob_name(descriptor);
	struct extent bytes = { 0 };

	TRY(open_blob(saved, descriptor, &owner, &bytes));
	return error_at(parse_json(&bytes, json_text(descriptor, "digest"), json), "%s", name);
}

/* Of a configuration, or of the `platform` of a descriptor. */
static struct label platform_name(const json_t *json)
{
	const char *variant = json_text(json, "variant");

	return label_format("%s/%s%s%s", json_text(json, "os"), json_text(json, "architecture"),
			    *variant ? "/" : "", variant);
}

/* "linux/arm64" covers "linux/arm64/v8", and the reverse. Either name of a CPU will do. */
static bool platform_is_wanted(const json_t *json, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(wanted);
	char *variant = copy;
	const char *os = strchr(copy, '/') ? strsep(&variant, "/") : "linux";
	const char *cpu = strsep(&variant, "/"), *own = json_text(json, "architecture");

	return !strcmp(os, json_text(json, "os")) &&
	       (!strcmp(cpu, own) || (cpu_by_name(cpu) && cpu_by_name(cpu) == cpu_by_name(own))) &&
	       (!variant || !*json_text(json, "variant") ||
		!strcmp(variant, json_text(json, "variant")));
}

/* The search through an index for the images to judge. */
struct search {
	struct saved_image *saved;
	const char *platform;	/* NULL for all. */
	bool may_be_partial;	/* `docker save` wrote it. */
	struct strings *others; /* The platforms that were not wanted. */
	size_t descriptors;
};

static bool search_wants(struct search *search, const json_t *platform)
{
	if (!search->platform || platform_is_wanted(platform, search->platform))
		return true;
	strings_add(search->others, "%s", platform_name(platform).text);
	return false;
}

static struct error *add_platform(struct search *search, json_t *manifest, json_t *config)
{
	struct saved_image *saved = search->saved;

	for (size_t i = 0; i < saved->platform_count; i++) {
		if (json_equal(manifest, saved->platforms[i].manifest))
			return NULL;
	}
	if (saved->platform_count == LIMIT_PLATFORMS)
		return error_input("over the limit of %d platforms", LIMIT_PLATFORMS);
	if (search_wants(search, config))
		*APPEND(saved->platforms, saved->platform_count) =
			(struct image_platform){ platform_name(config), json_incref(manifest),
						 json_incref(config) };
	return NULL;
}

static const char *annotation(const json_t *json, const char *key)
{
	const char *text = json_text(json_object_get(json, "annotations"), key);

	return *text ? text : NULL;
}

/*
 * Provenance, SBOMs and signatures lie beside the images, in the same form. go-containerregistry
 * gives an image too an artifactType: the media type of its configuration.
 */
static bool is_attestation(const json_t *json)
{
	const char *artifact = json_text(json, "artifactType");

	return (*artifact && media_by_name(artifact) != MEDIA_CONFIG) ||
	       json_object_get(json, "subject") || annotation(json, "vnd.docker.reference.type") ||
	       annotation(json, "io.containerd.manifest.subject") ||
	       !strcmp(json_text(json_object_get(json, "platform"), "os"), "unknown");
}

/* containerd's WithSkipMissing: `docker save` lists a platform whose blobs were never pulled. */
static bool was_left_out(struct search *search, const json_t *platform, const json_t *descriptor)
{
	AUTO_FREE char *name = blob_name(descriptor);

	if (!search->may_be_partial || !platform || !name || has_member(search->saved, name))
		return false;
	strings_add(&search->saved->notes, "The image lists %s, but was saved without it.",
		    platform_name(platform).text);
	return true;
}

static struct error *visit(struct search *search, const json_t *descriptor)
{
	const json_t *platform = json_object_get(descriptor, "platform");
	AUTO_FREE char *name = blob_name(descriptor);
	enum media media = media_of(descriptor);
	json_auto_t *json = NULL, *config = NULL;

	if (++search->descriptors > LIMIT_MANIFESTS)
		return error_input("over the limit of %d manifests", LIMIT_MANIFESTS);
	if (is_attestation(descriptor) || (platform && !search_wants(search, platform)))
		return NULL;
	if (media != MEDIA_INDEX && media != MEDIA_MANIFEST)
		return unknown_media(descriptor);
	if (was_left_out(search, platform, descriptor))
		return NULL;
	TRY(read_blob(search->saved, descriptor, &json));
	if (was_left_out(search, platform, json_object_get(json, "config")))
		return NULL;
	for_each_element (layer, json_object_get(json, "layers")) {
		if (was_left_out(search, platform, layer))
			return NULL;
	}
	for_each_element (child, json_object_get(json, "manifests"))
		TRY(visit(search, child));
	if (media == MEDIA_INDEX || is_attestation(json))
		return NULL;
	if (media_of(json_object_get(json, "config")) != MEDIA_CONFIG)
		return error_at(unknown_media(json_object_get(json, "config")), "%s", name);
	TRY(read_blob(search->saved, json_object_get(json, "config"), &config));
	return add_platform(search, json, config);
}

#define FULL_NAME "io.containerd.image.name"
#define REFERENCE_NAME "org.opencontainers.image.ref.name"

/* The fullest name of an element of index.json or manifest.json, or NULL. */
static const char *first_tag(const json_t *entry)
{
	const json_t *of_docker = json_array_get(json_object_get(entry, "RepoTags"), 0);

	return annotation(entry, FULL_NAME) ?: annotation(entry, REFERENCE_NAME) ?: json_string_value(of_docker);
}

static const char *identity(const json_t *entry)
{
	return json_text(entry, json_object_get(entry, "Config") ? "Config" : "digest");
}

/* 2 for the very name, 1 for "1" or "app:1" beside "docker.io/library/app:1", else 0. */
static uint64_t name_fit(const char *name, const char *wanted)
{
	if (!name || !has_suffix(name, wanted))
		return 0;
	size_t before = strlen(name) - strlen(wanted);

	return before ? strchr("/:", name[before - 1]) != NULL : 2;
}

static uint64_t tag_fit(const json_t *entry, const char *wanted)
{
	uint64_t fit = max_u64(name_fit(annotation(entry, FULL_NAME), wanted),
			       name_fit(annotation(entry, REFERENCE_NAME), wanted));

	for_each_element (tag, json_object_get(entry, "RepoTags"))
		fit = max_u64(fit, name_fit(json_string_value(tag), wanted));
	return strcmp(identity(entry), wanted) ? fit : 2;
}

/* The entries of one image may stand side by side, each for a platform. */
static bool are_one_image(const json_t *one, const json_t *other)
{
	return !strcmp(identity(one), identity(other)) ||
	       (json_object_get(one, "platform") && json_object_get(other, "platform") &&
		!strcmp(first_tag(one) ?: "", first_tag(other) ?: ""));
}

/* Appends to `chosen` the entries that `tag`, which may be NULL, names. */
static struct error *choose_tag(const json_t *entries, const char *tag, json_t *chosen)
{
	AUTO_STRINGS struct strings names = { 0 };
	bool several = false;
	uint64_t best = 1;

	if (json_array_size(entries) > LIMIT_MANIFESTS)
		return error_input("over the limit of %d manifests", LIMIT_MANIFESTS);
	for_each_element (entry, entries) {
		uint64_t fit = tag ? tag_fit(entry, tag) : 1;

		if (is_attestation(entry))
			continue;
		strings_add(&names, "%s", first_tag(entry) ?: identity(entry));
		if (fit > best)
			json_array_clear(chosen);
		if (fit >= best)
			json_array_append(chosen, entry);
		best = max_u64(best, fit);
	}
	for_each_element (entry, chosen)
		several |= !are_one_image(json_array_get(chosen, 0), entry);
	const char *list = strings_joined(&names, ", ");

	if (several)
		return error_input("it holds several images: choose one as PATH:TAG, of %s", list);
	if (!json_array_size(chosen) && names.count)
		return error_input("it has no tag %s, only %s", tag, list);
	return NULL;
}

static struct error *find_platforms(struct saved_image *saved, const char *tag, const char *wanted)
{
	AUTO_STRINGS struct strings others = { 0 };
	struct search search = { saved, wanted, has_member(saved, "manifest.json"), &others };
	json_auto_t *index = NULL, *docker = NULL, *chosen = allocated(json_array());

	if (has_member(saved, "index.json"))
		TRY(read_member(saved, "index.json", &index));
	else if (!search.may_be_partial)
		return error_input(
			"not an OCI layout or what docker save writes: it has no "
			"index.json or manifest.json (for an unpacked image, use --root)");
	if (search.may_be_partial && !json_array_size(json_object_get(index, "manifests")))
		TRY(read_member(saved, "manifest.json", &docker));
	TRY(choose_tag(docker ?: json_object_get(index, "manifests"), tag, chosen));
	saved->tag = arena_text(&saved->tar.arena, first_tag(json_array_get(chosen, 0)));
	for_each_element (entry, chosen) {
		json_auto_t *config = NULL;

		TRY(docker ? read_member(saved, json_text(entry, "Config"), &config)
			   : visit(&search, entry));
		if (docker)
			TRY(add_platform(&search, entry, config));
	}
	if (!saved->platform_count && others.count)
		return error_input("it has no image for %s, only for %s", wanted,
				   strings_joined(&others, ", "));
	if (!saved->platform_count && saved->notes.count)
		return error_input("a manifest or a blob is missing. %s", saved->notes.items[0]);
	return saved->platform_count ? NULL : error_input("it holds no image");
}

/* Both a path and a tag may hold colons: the path is the shortest part that names a file. */
static size_t path_length(const char *operand)
{
	for (const char *colon = operand; !file_exists(operand) && (colon = strchr(colon, ':'));
	     colon++) {
		AUTO_FREE char *path = xstrndup(operand, (size_t)(colon - operand));

		if (!strcmp(path, "-") || file_exists(path))
			return strlen(path);
	}
	return strlen(operand);
}

static struct error *open_tar(struct saved_image *saved, struct progress *progress)
{
	struct extent whole = { .size = EXTENT_STREAM };
	struct error *error = file_open_stream(saved->path, &whole.fd);
	struct stat status;

	layers_init(&saved->tar);
	store_adopt(&saved->tar.store, whole.fd);
	if (error && error->number == ENOENT) {
		error_destroy(error);
		return error_input(
			"%s: No such file or directory; no engine or registry is asked, so "
			"write the image to a file with docker save or skopeo copy",
			saved->name);
	}
	TRY(error);
	if (fstat(whole.fd, &status))
		return error_errno(saved->name);
	if (S_ISDIR(status.st_mode))
		return NULL;
	if (S_ISREG(status.st_mode))
		whole.size = (uint64_t)status.st_size;
	saved->tar.keeps_all = true;
	*APPEND(saved->tar.items, saved->tar.count) = (struct layer){ saved->name, whole };
	return layers_read(&saved->tar, 1, progress);
}

struct error *saved_image_open(struct saved_image *saved, const char *operand, const char *platform,
			       struct progress *progress)
{
	size_t length = path_length(operand);
	const char *tag = operand[length] && operand[length + 1] ? operand + length + 1 : NULL;

	*saved = (struct saved_image){ .path = xstrndup(operand, length) };
	saved->name = file_display_name(saved->path);
	TRY(open_tar(saved, progress));
	return error_at(find_platforms(saved, tag, platform), "%s", saved->name);
}

void saved_image_close(struct saved_image *saved)
{
	for (size_t i = 0; i < saved->platform_count; i++) {
		json_decref(saved->platforms[i].manifest);
		json_decref(saved->platforms[i].config);
	}
	free(saved->platforms);
	strings_deinit(&saved->notes);
	layers_deinit(&saved->tar);
	free(saved->path);
	*saved = (struct saved_image){ 0 };
}

/* The steps of the history that made a layer, in their order. */
static void list_steps(const json_t *config, struct strings *steps)
{
	for_each_element (step, json_object_get(config, "history")) {
		const char *text = json_text(step, "created_by");

		if (!json_is_true(json_object_get(step, "empty_layer")))
			strings_add(steps, "%s", *text ? text : json_text(step, "comment"));
	}
}

/* `entry` is a descriptor, or in Docker's manifest.json a path. */
static struct error *open_layer(struct saved_image *saved, const json_t *entry, const char *diff_id,
				struct store *owner, struct layer *layer)
{
	layer->of_tar = json_is_string(entry);
	if (layer->of_tar && !digest_is_valid(diff_id))
		return error_input("the configuration has no diff_id for it");
	if (!layer->of_tar && media_of(entry) != MEDIA_LAYER)
		return unknown_media(entry);
	TRY(layer->of_tar ? open_member(saved, json_string_value(entry), owner, &layer->blob)
			  : open_blob(saved, entry, owner, &layer->blob));
	layer->digest = layer->of_tar ? diff_id : json_text(entry, "digest");
	return NULL;
}

struct error *saved_image_read_layers(struct saved_image *saved,
				      const struct image_platform *platform, struct layers *layers,
				      struct progress *progress)
{
	const json_t *entries = json_object_get(platform->manifest, "layers")
					?: json_object_get(platform->manifest, "Layers");
	const json_t *diff_ids =
		json_object_get(json_object_get(platform->config, "rootfs"), "diff_ids");
	AUTO_STRINGS struct strings steps = { 0 };
	size_t count = json_array_size(entries);

	if (strcmp(json_text(platform->config, "os"), "linux") != 0)
		return error_input("only images for Linux are read: choose one with --platform");
	if (count > LIMIT_LAYERS)
		return error_input("over the limit of %d layers", LIMIT_LAYERS);
	list_steps(platform->config, &steps);
	for (size_t i = 0; i < count; i++) {
		const json_t *entry = json_array_get(entries, i);
		const char *diff_id = json_string_value(json_array_get(diff_ids, i)) ?: "";
		struct layer layer = { 0 };

		TRY(error_at(open_layer(saved, entry, diff_id, &layers->store, &layer), "layer %zu",
			     i + 1));
		layer.name = arena_format(&layers->arena, "layer %zu (%s)", i + 1,
					  json_string_value(entry) ?: layer.digest);
		/* A history with a gap could put a step beside the wrong layer. */
		if (steps.count == count && *steps.items[i])
			layer.step = arena_text(&layers->arena, steps.items[i]);
		*APPEND(layers->items, layers->count) = layer;
	}
	/* Without a TMPDIR, the tar and the layers share one limit on memory. */
	layers->store.kept_bytes = saved->tar.store.in_memory ? saved->tar.store.kept_bytes : 0;
	return layers_read(layers, parallel_cores(), progress);
}

static struct error *read_words(struct arena *arena, const json_t *config, const char *key,
				struct words *words)
{
	const json_t *list = json_object_get(config, key);

	if (list && !json_is_null(list) && !json_is_array(list))
		return error_input("its configuration: %s is not a list", key);
	for_each_element (text, list) {
		if (!json_is_string(text))
			return error_input("its configuration: %s[%zu] is not a string", key,
					   text_index);
		words_add(arena, words, word_of(arena, json_string_value(text), NULL));
	}
	return NULL;
}

struct error *image_read_config(struct arena *arena, const struct image_platform *platform,
				struct image_config *config)
{
	const json_t *json = json_object_get(platform->config, "config");
	const char *workdir = json_text(json, "WorkingDir");

	*config = (struct image_config){
		.volumes = json_object_get(json, "Volumes"),
		.workdir = *workdir ? workdir : "/",
		.user = json_text(json, "User"),
	};
	TRY(read_words(arena, json, "Entrypoint", &config->entrypoint));
	TRY(read_words(arena, json, "Cmd", &config->cmd));
	return read_words(arena, json, "Env", &config->variables);
}
