#include "analysis/size/sizing.h"

#include "analysis/inspect/inspection.h"
#include "observe/live/klasses.h"

/* Jars of one file name in different directories go by their paths. */
static void tell_namesakes_apart(struct profile *profile)
{
	AUTO_MAP struct map firsts = { 0 }, shared_names = { 0 };
	const struct source *end = profile->sources + profile->source_count;

	for (struct source *source = profile->sources; source < end; source++) {
		map_add(&firsts, source->name, source);
		const struct source *first = map_find(&firsts, source->name);

		if (strcmp(first->path ?: "", source->path ?: "") != 0)
			map_add(&shared_names, source->name, source);
	}
	for (struct source *source = profile->sources; source < end; source++) {
		if (source->path && map_find(&shared_names, source->name))
			source->name = arena_text(&profile->arena, source->path);
	}
}

static void judge_sources(const struct source_finder *finder, struct sizing *sizing)
{
	if (!finder->at.path_index)
		findings_add(&sizing->findings, FINDING_CLASS_PATH_UNKNOWN,
			     "Which jar a class came from cannot be told in this archive.");
	if (finder->unplaced)
		finding_set_fix(findings_add(&sizing->findings, FINDING_CUSTOM_LOADERS,
					     "Custom loaders defined %zu of the classes, and an "
					     "archive does not record where they found them.",
					     finder->unplaced),
				"name their jars with --jars");
	if (finder->modules_by_name)
		strings_add(&sizing->assumptions,
			    "The archive holds no module graph, so the JDK's classes go to modules "
			    "by the names of their packages.");
}

/* Also initialises `finder`, for the caller to use further. */
static struct error *make_profile(struct profile *profile, struct archive_set *archives,
				  const struct sysroot *sysroot, const struct jars *jars,
				  struct source_finder *finder, struct findings *findings)
{
	const struct archive_header *header = &archive_set_highest(archives)->header;

	profile_init(profile, header->file_size, target_label(&header->archive.target).text,
		     archive_kind_name(header->archive.kind));
	source_finder_init(finder, archives, sysroot, jars, profile);
	TRY(attribute_bytes(finder, findings));
	tell_namesakes_apart(profile);
	return NULL;
}

/* Verifies the archive and takes its census. Damage that stops that is the error. */
static struct error *open_archive(struct inspection *inspection, const char *operand,
				  struct base_search search, bool on_host,
				  struct progress *progress)
{
	const struct inspection_request request = { true, true, search, on_host };

	TRY(inspection_init(inspection, operand, &request, progress));
	return inspection->archives.census.count
		       ? NULL
		       : error_input("%s", inspection->findings.items[0].message);
}

/* `fault` says that the file is no archive. */
static struct error *load_saved(struct sizing *sizing, struct file *file, struct error *fault)
{
	AUTO_ERROR struct error *cause = fault;
	const struct cpu *cpu = sizing->archive.target.cpu;

	if (file->fd < 0 || !file->size)
		return error_copy(cause);
	TRY(saved_report_load(file, cpu ? cpu->name : "", &sizing->baseline));
	return sizing->baseline.file_size
		       ? NULL
		       : error_input("%s; nor is it a report of klassplan size --format json",
				     cause->message);
}

/* The baseline is never read from an image, which has the new archive under the same name. */
static struct error *read_baseline(struct sizing *sizing, const struct archive_set *newer,
				   const struct sizing_request *request)
{
	CLEANUP(inspection_deinit) struct inspection inspection;
	CLEANUP(source_finder_deinit) struct source_finder finder = { 0 };
	struct base_search search = request->search;

	search.default_archive = search.default_archive ?: newer->base.path;
	struct error *error =
		open_archive(&inspection, request->baseline, search, search.sysroot.image, NULL);

	if (error && inspection.file->header.stage == HEADER_FOREIGN)
		return load_saved(sizing, &inspection.file->file, error);
	TRY(error);
	findings_copy_all(&sizing->findings, &inspection.findings);
	return make_profile(&sizing->baseline, &inspection.archives, &search.sysroot, &sizing->jars,
			    &finder, &sizing->findings);
}

static struct error *compare(struct sizing *sizing, const struct archive_set *archives,
			     const struct sizing_request *request)
{
	TRY(error_at(read_baseline(sizing, archives, request), "--baseline"));
	if (strcmp(sizing->baseline.target, sizing->profile.target) != 0)
		findings_add(
			&sizing->findings, FINDING_BASELINE_DIFFERS,
			"The baseline is of %s and the archive of %s, so some of the change is "
			"the JVM's.",
			sizing->baseline.target, sizing->profile.target);
	if (strcmp(sizing->baseline.kind, sizing->profile.kind) != 0)
		findings_add(&sizing->findings, FINDING_BASELINE_DIFFERS,
			     "The baseline is of the kind %s and the archive of the kind %s, so "
			     "they do not hold the same things.",
			     sizing->baseline.kind, sizing->profile.kind);
	table_init(&sizing->classes, &sizing->profile, &sizing->baseline, NULL,
		   (enum size_key[2]){ KEY_CLASS });
	return NULL;
}

static struct error *list_running(struct live_jvm *jvm, struct load_log *log)
{
	CLEANUP(live_klasses_deinit) struct live_klasses klasses = { 0 };
	struct range archives = jvm->observation.block.archive.range;

	TRY(live_klasses_init(&klasses, jvm));
	TRY(live_klasses_list(&klasses));
	for (size_t i = 0; i < klasses.loaded_count; i++) {
		struct loaded_klass *klass = &klasses.loaded[i];

		if (*klass->name != '[')
			load_log_add(log, klass->name, range_contains(archives, klass->address));
	}
	return NULL;
}

static struct error *match_loads(struct sizing *sizing, struct source_finder *finder,
				 const struct sizing_request *request)
{
	struct load_log *log = request->loaded ?: &sizing->of_running;

	TRY(load_log_wait(log));
	if (request->running)
		TRY(list_running(request->running, &sizing->of_running));
	sizing->of_running.used_this_archive = request->runs_on_archive;
	strings_add_all(&sizing->assumptions, &log->notes);
	if (sizing->archive.aot_linked == TRI_YES)
		strings_add(&sizing->assumptions,
			    "A run with AOT-linked classes loads them all at once, so its count "
			    "includes classes that it never used.");
	return error_at(hits_init(&sizing->hits, log, finder, &sizing->findings), "%s",
			request->running ? request->running->memory.name : "--loaded");
}

struct error *sizing_init(struct sizing *sizing, struct archive_set *archives,
			  const struct sizing_request *request)
{
	struct archive_file *file = archives->top.path ? &archives->top : &archives->base;
	CLEANUP(source_finder_deinit) struct source_finder finder = { 0 };
	AUTO_STRINGS struct strings custom = { 0 };
	struct sysroot sysroot = request->search.sysroot;
	const struct jar_search search = { &sysroot, &custom,
					   request->launch ?: &(struct strings){ 0 },
					   .reads_classes = request->coverage };

	*sizing = (struct sizing){ file->header.archive };
	sysroot.windows = file->header.archive.target.system->windows_files;
	archive_file_class_path(file);
	TRY(jars_expand(search.sysroot, request->custom_jars ?: "", &custom));
	if (request->coverage || custom.count)
		jars_init(&sizing->jars, &file->class_path, sizing->archive.target.release.feature,
			  &search);
	TRY(make_profile(&sizing->profile, archives, &sysroot, &sizing->jars, &finder,
			 &sizing->findings));
	judge_sources(&finder, sizing);
	if (request->coverage)
		coverage_init(&sizing->coverage, &finder, request->dump_log, &sizing->findings);
	if (request->loaded || request->running)
		TRY(match_loads(sizing, &finder, request));
	forecast_make(&finder, &sizing->forecast, &sizing->assumptions);
	if (request->baseline)
		TRY(compare(sizing, archives, request));
	table_init(&sizing->table, &sizing->profile, request->baseline ? &sizing->baseline : NULL,
		   &sizing->hits, request->keys);
	return NULL;
}

struct error *sizing_init_from_file(struct sizing *sizing, const char *operand,
				    const struct sizing_request *request, struct progress *progress)
{
	CLEANUP(inspection_deinit) struct inspection inspection;

	*sizing = (struct sizing){ 0 };
	TRY(open_archive(&inspection, operand, request->search, false, progress));
	TRY(sizing_init(sizing, &inspection.archives, request));
	findings_copy_all(&sizing->findings, &inspection.findings);
	return NULL;
}

void sizing_deinit(struct sizing *sizing)
{
	table_deinit(&sizing->table);
	table_deinit(&sizing->classes);
	arena_deinit(&sizing->coverage.arena);
	hits_deinit(&sizing->hits);
	load_log_deinit(&sizing->of_running);
	jars_deinit(&sizing->jars);
	profile_deinit(&sizing->profile);
	profile_deinit(&sizing->baseline);
	findings_deinit(&sizing->findings);
	strings_deinit(&sizing->assumptions);
}

void sizing_metadata(const struct sizing *sizing, uint64_t *all, uint64_t *owned)
{
	const struct profile *profile = &sizing->profile;

	*all = *owned = 0;
	for (size_t i = 0; i < profile->owner_count; i++) {
		const struct owner *owner = &profile->owners[i];

		for (size_t j = 0; j < owner->cell_count; j++) {
			const char *region = profile->columns[owner->cells[j].column].region;
			bool metadata = !strcmp(region, "rw") || !strcmp(region, "ro");

			*all += metadata ? owner->cells[j].bytes : 0;
			*owned += owner_is_class(profile, owner) ? owner->cells[j].bytes : 0;
		}
	}
}
