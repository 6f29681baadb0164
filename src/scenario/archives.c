/* Finds the archives that a start opens, the way the JVM does. */
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "io/sysroot/path_list.h"
#include "scenario/steps.h"

/* A file that an option names must be readable, unlike one that a JVM flag names. */
struct error *read_named_archive(struct scenario *scenario)
{
	struct archive_set *archives = &scenario->archives;

	if (scenario->request->archive)
		archive_set_open_operand(archives, &scenario->sysroot, scenario->request->archive);
	return error_copy(archives->base.error ?: archives->top.error);
}

const struct cds_archive *named_archive(const struct scenario *scenario)
{
	return scenario->request->archive
		       ? &archive_set_highest(&scenario->archives)->header.archive
		       : NULL;
}

/* A JDK's own archives are dumped with default flags, but for oops and headers. */
static void synthesize_default(struct scenario *scenario, const struct settings *settings)
{
	struct launch launch = scenario->input.launch;
	const struct cds_archive *top = archive_file_archive(&scenario->archives.top);
	struct cds_archive *archive = &scenario->synthetic;

	launch.flags.of[FLAG_SHARED_BASE].given = false;
	archive_synthesize(&launch, settings, archive_typical_size(&launch.target), archive);
	/* A dynamic archive begins where its base ends, and shares its address. */
	if (top) {
		archive->alignment = top->alignment;
		archive->mapped_size = top->mapped_start;
		archive->requested_base = top->requested_base;
	}
	archive->object_alignment = 8;
	archive->compact_strings = target_has_compact_strings(&launch.target);
	archive->compressed_class_pointers = target_is_64_bit(&launch.target);
}

static struct error *load_default(struct scenario *scenario, const struct settings *settings)
{
	const char *named = scenario->request->default_archive;
	struct label name = archive_default_name(scenario_target(scenario), settings);
	struct archive_file *base = &scenario->archives.base;

	scenario->origin.base = ORIGIN_DEFAULT;
	if (named && !strcmp(named, "none")) {
		base->error = error_input("the JVM has no default archive (%s)", name.text);
	} else if (named) {
		archive_file_open(base, sysroot_locate_operand(&scenario->sysroot, named),
				  scenario->archives.cache);
		return error_copy(base->error);
	} else if (scenario->jdk.home) {
		archive_file_open(base, location_join(scenario->jdk.vm_directory, name.text),
				  scenario->archives.cache);
	} else {
		synthesize_default(scenario, settings);
	}
	return NULL;
}

/* FileMapInfo::get_base_archive_name_from_header() */
static struct error *load_base(struct scenario *scenario, const struct settings *settings)
{
	const struct archive_header *top = &scenario->archives.top.header;
	const char *name = top->stage == HEADER_SOUND ? archive_base_name(top) : NULL;

	if (!name)
		return load_default(scenario, settings);
	scenario->origin.base = ORIGIN_INFERRED;
	archive_file_open(&scenario->archives.base, sysroot_locate(&scenario->sysroot, name),
			  scenario->archives.cache);
	return NULL;
}

/* With AutoCreateSharedArchive, a file that is not there yet is dumped at exit. */
static void forgive_missing_file(struct scenario *scenario)
{
	struct archive_file *named = &scenario->archives.base;

	if (!flag_on(&scenario->input.launch.flags, FLAG_AUTO_CREATE_ARCHIVE) || !named->error ||
	    location_find(named->location).exists)
		return;
	scenario->input.files.auto_creates = true;
	strings_add(&scenario->notes, "%s is yet to be created, so this is the first run.",
		    named->path);
	archive_file_close(named);
}

/* Where no flag says which it is, an archive with linked classes is most likely an AOT cache. */
static bool is_aot_cache(const struct scenario *scenario)
{
	const struct flags *flags = &scenario->input.launch.flags;

	if (flags->of[FLAG_AOT_CACHE].given || flags->of[FLAG_AOT_MODE].given)
		return true;
	return !cds_has_classic_flags(flags) && !scenario->archives.top.path &&
	       flag_is_honoured(scenario_target(scenario), FLAG_AOT_CACHE) &&
	       scenario->archives.base.header.archive.aot_linked == TRI_YES;
}

/* Whether a flag's "FILE" or "BASE:TOP" leads to the files that the request names. */
static bool names_same_files(const struct scenario *scenario, const char *names)
{
	const struct archive_set *archives = &scenario->archives;
	AUTO_STRINGS struct strings paths = { 0 };
	bool same = true;

	strings_split(&paths, names, sysroot_separator(&scenario->sysroot));
	for (size_t i = 0; i < paths.count; i++) {
		const struct archive_file *file =
			i + 1 < paths.count ? &archives->base : archive_set_highest(archives);
		AUTO_FREE struct location *location =
			sysroot_locate(&scenario->sysroot, paths.items[i]);

		same &= file->location && location_same_file(location, file->location);
	}
	return same;
}

/* --archive and --archive-size stand for the flag that names an archive. */
static void name_archive_by_flag(struct scenario *scenario)
{
	const struct request *request = scenario->request;
	struct flags *flags = &scenario->input.launch.flags;
	struct flag *flag =
		&flags->of[is_aot_cache(scenario) ? FLAG_AOT_CACHE : FLAG_SHARED_ARCHIVE];
	const char *name = request->archive ?: "the planned archive";

	scenario->launch_archive = flag->text ? flag->option : NULL;
	if (!request->archive && !request->archive_size.set)
		return;
	if (flag->text && request->archive)
		scenario->replaces_launch_archive = !names_same_files(scenario, flag->text);
	else if (flag->text)
		strings_add(&scenario->notes, "The flags name %s, and the JVM finds %s there.",
			    flag->text, name);
	*flag = (struct flag){ .given = true, .text = name };
}

static bool is_in_volume(const struct archive_file *file)
{
	return file->error && file->error->number == EREMOTE;
}

/* What a pod's volume holds is not known, so the start is planned with an archive that suits it. */
static void stand_in_for_hidden(struct scenario *scenario, const struct cds_config *config,
				const struct settings *settings)
{
	struct archive_set *archives = &scenario->archives;
	const struct launch *launch = &scenario->input.launch;

	if (!is_in_volume(&archives->base) && !is_in_volume(&archives->top))
		return;
	scenario->hidden_archive = config->path;
	archive_set_deinit(archives);
	archive_synthesize(launch, settings, archive_typical_size(&launch->target),
			   &scenario->synthetic);
	strings_add(&scenario->notes, "A volume of the pod holds %s, and it suits the run.",
		    config->path);
}

/* A missing base counts only if klassplan sees the files of the machine where the JVM runs. */
static const char *find_missing_base(const struct scenario *scenario)
{
	const struct archive_header *top = &scenario->archives.top.header;
	const char *name = top->stage == HEADER_SOUND ? archive_base_name(top) : NULL;

	if (!name || (scenario->request->archive && !scenario->launch_archive))
		return NULL;
	struct sysroot_file file = sysroot_find(&scenario->sysroot, name);

	return file.exists || file.obstacle == EREMOTE ||
			       !(scenario->local || scenario->sysroot.root)
		       ? NULL
		       : name;
}

static struct error *load_configured(struct scenario *scenario, const struct cds_config *config,
				     const struct settings *settings)
{
	const struct request *request = scenario->request;
	struct cds_files *files = &scenario->input.files;

	if (request->archive_size.set) {
		archive_synthesize(&scenario->input.launch, settings, request->archive_size.value,
				   &scenario->synthetic);
		return NULL;
	}
	if (config->path && !request->archive) {
		archive_set_open(&scenario->archives, &scenario->sysroot, config->path);
		stand_in_for_hidden(scenario, config, settings);
		if (scenario->hidden_archive)
			return NULL;
		forgive_missing_file(scenario);
		files->named_unreadable = scenario->archives.base.error &&
					  scenario->archives.base.header.stage != HEADER_SOUND &&
					  !scenario->archives.top.path;
		files->top_unreadable = scenario->archives.top.error;
	}
	files->names_both = scenario->archives.base.path && scenario->archives.top.path;
	files->missing_base = files->names_both ? find_missing_base(scenario) : NULL;
	return scenario->archives.base.path ? NULL : load_base(scenario, settings);
}

/* An archive that is aligned more widely than usual was dumped on a machine with larger pages. */
static void infer_page_size(struct scenario *scenario)
{
	struct launch *launch = &scenario->input.launch;
	const struct cds_archive *archive = scenario->input.files.base;

	if (archive && scenario->origin.page_size == ORIGIN_DEFAULT &&
	    archive->target.cpu == launch->target.cpu && archive->alignment <= LARGEST_PAGE &&
	    archive->alignment > system_archive_alignment(launch->target.system, launch->target.cpu,
							  &launch->machine)) {
		launch->machine.page_size = archive->alignment;
		scenario->origin.page_size = ORIGIN_INFERRED;
	}
}

struct error *find_archives(struct scenario *scenario)
{
	const struct launch *launch = &scenario->input.launch;
	struct cds_files *files = &scenario->input.files;
	struct settings settings;
	struct cds_config config;
	struct dump dump = dump_of(launch);

	scenario->origin.base = ORIGIN_GIVEN;
	name_archive_by_flag(scenario);
	ergonomics_apply(launch, &settings, NULL);
	cds_config_init(launch, &config, NULL);
	if (!config.off_because)
		TRY(load_configured(scenario, &config, &settings));
	else if (dump.kind == DUMP_CACHE && dump.input && !scenario->request->archive)
		archive_set_open(&scenario->archives, &scenario->sysroot, dump.input);
	if (scenario->origin.base != ORIGIN_DEFAULT)
		TRY(deployment_check_default_archive(scenario->deployment, &scenario->sysroot));
	AUTO_FREE struct location *dumped = sysroot_locate(&scenario->sysroot, dump.output ?: "");

	files->dump_overwrites_base = dump.kind == DUMP_DYNAMIC &&
				      scenario->archives.base.location &&
				      location_same_file(dumped, scenario->archives.base.location);
	archive_set_read_tables(&scenario->archives, cds_verifies_regions(launch));
	files->base = scenario->synthetic.synthetic
			      ? &scenario->synthetic
			      : archive_file_archive(&scenario->archives.base);
	files->top = archive_file_archive(&scenario->archives.top);
	infer_page_size(scenario);
	size_archive(scenario);
	files->ident = *scenario->jdk.libjvm.ident ? scenario->jdk.libjvm.ident : NULL;
	return NULL;
}
