/* Finds the archives that a start opens, the way the JVM does. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "scenario/steps.h"

/* Takes over `path`. */
static void load(struct layer *layer, char *path)
{
	layer->path = path;
	layer->error = archive_header_load(path, &layer->header);
	layer->present = !layer->error;
}

/* A file that an option names must be readable, unlike one that a JVM flag names. */
static struct error *take_error(struct layer *layer)
{
	struct error *error = layer->error;

	layer->error = NULL;
	return error;
}

/* A path as the JVM would see it, seen from here. */
static char *under_root(const struct scenario *scenario, const char *path)
{
	return sysroot_local_path(
		&(struct sysroot){ scenario->request.root, scenario->request.workdir }, path);
}

/* "FILE" is the base unless its header says that it is dynamic; "BASE:TOP" names both. */
static void load_layers(struct scenario *scenario, const char *paths, bool from_flag)
{
	const char *colon = !from_flag && file_exists(paths) ? NULL : strchr(paths, ':');
	AUTO_FREE char *first = xstrndup(paths, colon ? (size_t)(colon - paths) : strlen(paths));

	if (*first || !colon)
		load(&scenario->base, from_flag ? under_root(scenario, first) : xstrdup(first));
	if (colon && colon[1]) {
		load(&scenario->top,
		     from_flag ? under_root(scenario, colon + 1) : xstrdup(colon + 1));
	} else if (!colon && scenario->base.header.stage == HEADER_SOUND &&
		   scenario->base.header.archive.kind == ARCHIVE_DYNAMIC) {
		scenario->top = scenario->base;
		scenario->base = (struct layer){ 0 };
	}
}

struct error *read_named_archive(struct scenario *scenario)
{
	if (!scenario->request.archive)
		return NULL;
	load_layers(scenario, scenario->request.archive, false);
	TRY(take_error(&scenario->base));
	return take_error(&scenario->top);
}

const struct layer *named_layer(const struct scenario *scenario)
{
	if (!scenario->request.archive)
		return NULL;
	return scenario->top.present	? &scenario->top
	       : scenario->base.present ? &scenario->base
					: NULL;
}

static void synthesize(struct layer *layer, const struct launch *launch,
		       const struct settings *settings, uint64_t size)
{
	layer->present = true;
	archive_synthesize(launch, settings, size, &layer->header.archive);
}

/* A JDK's own archives are dumped with default flags, but for oops and headers. */
static void synthesize_default(struct scenario *scenario, const struct settings *settings)
{
	const struct launch *launch = &scenario->input.launch;
	struct archive *archive = &scenario->base.header.archive;
	const struct archive *top = &scenario->top.header.archive;

	/* A dynamic archive begins where its base ends, and shares its address. */
	synthesize(&scenario->base, launch, settings,
		   scenario->top.present ? top->mapped_start
					 : archive_typical_size(&launch->target));
	if (scenario->top.present) {
		archive->alignment = top->alignment;
		archive->mapped_size = top->mapped_start;
		archive->requested_base = top->requested_base;
	}
	archive->object_alignment = 8;
	archive->compact_strings = true;
	archive->compressed_class_pointers = target_is_64_bit(&launch->target);
}

static struct error *load_default(struct scenario *scenario, const struct settings *settings)
{
	const char *named = scenario->request.default_archive;
	struct label name = archive_default_name(scenario_target(scenario), settings);

	scenario->base.is_default = true;
	if (named && !strcmp(named, "none")) {
		scenario->base.error =
			error_input("the JVM has no default archive (%s)", name.text);
	} else if (named) {
		load(&scenario->base, xstrdup(named));
		return take_error(&scenario->base);
	} else if (scenario->jdk.home) {
		load(&scenario->base, xformat("%s/%s", scenario->jdk.vm_directory, name.text));
	} else {
		synthesize_default(scenario, settings);
	}
	return NULL;
}

static struct error *load_base(struct scenario *scenario, const struct settings *settings)
{
	const char *name = scenario->top.header.stage == HEADER_SOUND
				   ? archive_base_name(&scenario->top.header)
				   : NULL;

	if (!name)
		return load_default(scenario, settings);
	load(&scenario->base, under_root(scenario, name));
	return NULL;
}

/* With AutoCreateSharedArchive, a file that is not there yet is dumped at exit. */
static void forgive_missing_file(struct scenario *scenario)
{
	struct layer *layer = &scenario->base;

	if (!flag_on(&scenario->input.launch.flags, FLAG_AUTO_CREATE_ARCHIVE) || !layer->error)
		return;
	strings_add(&scenario->assumptions, "%s is yet to be created, so this is the first run.",
		    layer->path);
	error_destroy(layer->error);
	free(layer->path);
	*layer = (struct layer){ 0 };
}

/* --archive and --archive-size stand for the flag that names an archive. */
static void name_archive_by_flag(struct scenario *scenario)
{
	const struct request *request = &scenario->request;
	struct flags *flags = &scenario->input.launch.flags;
	bool aot = flags->of[FLAG_AOT_CACHE].given || flags->of[FLAG_AOT_MODE].given;
	struct flag *flag = &flags->of[aot ? FLAG_AOT_CACHE : FLAG_SHARED_ARCHIVE];
	const char *name = request->archive ?: "the planned archive";

	if (!request->archive && !request->archive_size.set)
		return;
	AUTO_FREE char *flagged = flag->text ? under_root(scenario, flag->text) : NULL;

	if (flagged && !sysroot_same_file(&(struct sysroot){ 0 }, flagged, name))
		strings_add(&scenario->assumptions,
			    "The flags name %s, and the JVM finds %s there.", flag->text, name);
	*flag = (struct flag){ .given = true, .text = name };
}

static struct error *load_configured(struct scenario *scenario, const struct cds_config *config,
				     const struct settings *settings)
{
	const struct request *request = &scenario->request;
	struct cds_files *files = &scenario->input.files;

	if (request->archive_size.set) {
		synthesize(&scenario->base, &scenario->input.launch, settings,
			   request->archive_size.value);
		return NULL;
	}
	if (config->path && !request->archive) {
		load_layers(scenario, config->path, true);
		forgive_missing_file(scenario);
		files->named_unreadable = scenario->base.error &&
					  scenario->base.header.stage != HEADER_SOUND &&
					  !scenario->top.path;
		files->top_unreadable = scenario->top.error;
	}
	return scenario->base.path ? NULL : load_base(scenario, settings);
}

/* An archive that is aligned more widely than usual was dumped on a machine with larger pages. */
static void infer_page_size(struct scenario *scenario)
{
	struct launch *launch = &scenario->input.launch;
	const struct archive *archive = &scenario->base.header.archive;

	if (scenario->base.present && !scenario->local && !scenario->running &&
	    !scenario->request.page_size.set && archive->target.cpu == launch->target.cpu &&
	    archive->alignment <= LARGEST_PAGE &&
	    archive->alignment > system_archive_alignment(launch->target.system, launch->target.cpu,
							  &launch->machine))
		launch->machine.page_size = archive->alignment;
}

struct error *find_archives(struct scenario *scenario)
{
	/* The start itself will come to the same messages. */
	CLEANUP(messages_deinit) struct messages unheard = { 0 };
	const struct launch *launch = &scenario->input.launch;
	const char *default_archive = scenario->request.default_archive;
	struct cds_files *files = &scenario->input.files;
	struct settings settings;
	struct cds_config config;

	name_archive_by_flag(scenario);
	ergonomics_apply(launch, &settings, &unheard);
	cds_config_init(launch, &config, &unheard);
	if (!config.off_because)
		TRY(load_configured(scenario, &config, &settings));
	if (!scenario->base.is_default && default_archive && strcmp(default_archive, "none") != 0 &&
	    strcmp(default_archive, "-") != 0) {
		struct archive_header
			unused; /* A mistyped option is an error even where it has no effect. */

		TRY(archive_header_load(default_archive, &unused));
	}
	infer_page_size(scenario);
	size_archive(scenario);
	files->base = scenario->base.present ? &scenario->base.header.archive : NULL;
	files->top = scenario->top.present ? &scenario->top.header.archive : NULL;
	files->ident = scenario->jdk.home ? scenario->jdk.libjvm.ident : NULL;
	return NULL;
}
