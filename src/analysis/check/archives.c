/* The checks of an archive: what each compared, or which fact it lacked. */
#include <inttypes.h>

#include "analysis/check/context.h"
#include "analysis/inspect/damage.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

/* The header of the archive that the run names, or else of its default one. There is one. */
static const struct archive_header *highest(const struct check_context *context)
{
	return &context->files[context->file_count - 1]->header;
}

/* The static layer, which alone has a heap, a module graph and code; NULL if it was not read. */
static const struct cds_archive *base_of(const struct check_context *context)
{
	return archive_file_archive(&context->archives->base);
}

bool check_needs_flags(struct check_context *context)
{
	if (!context->run->knows_flags)
		check_skip(context, "give the run's flags after --");
	return context->run->knows_flags;
}

static void lacks_jdk(struct check_context *context, const char *advice)
{
	check_skip(context, "%s", advice);
	check_doubt(context, FINDING_JVM_NOT_KNOWN,
		    "name its JDK with --jdk, or its image with --image",
		    "The JVM of this launch is not at hand, and an archive suits only the build "
		    "that dumped it.");
}

static void lacks_table(struct check_context *context, const char *reason)
{
	check_skip(context, "%s", reason);
	check_doubt(context, FINDING_ARCHIVE_NOT_UNDERSTOOD,
		    "dump it again; if its JVM loads it, --allow archive-not-understood",
		    "A part of the archive that the JVM tests is not understood: %s.", reason);
}

/* As check_needs_flags(), for the class path that an archive records. */
static bool needs_class_path(struct check_context *context, const struct archive_file *file)
{
	if (file->class_path_error)
		lacks_table(context, file->class_path_error->message);
	return !file->class_path_error;
}

/* The files. */

bool check_damage(const struct archive_file *file, struct findings *findings)
{
	struct verification verification = { .header = archive_verify_header(&file->header) };

	return file->path && judge_damage(file, &verification, findings);
}

static void check_readable(struct check_context *context, const struct archive_file *file)
{
	if (check_damage(file, context->findings))
		finding_blame_file(&context->findings->items[context->findings->count - 1],
				   file->location);
	else if (file->error && !check_has_all_options(context) && !context->archives->top.path &&
		 context->scenario->origin.base == ORIGIN_DEFAULT)
		check_add(context, FINDING_OPTION_NOT_SEEN,
			  "give those options, or create the JDK's own with java -Xshare:dump",
			  "%s. Only an option that is not known could name another archive.",
			  file->error->message);
	else
		judge_unreadable(context->scenario, file, "", context->findings);
}

/* A base that cannot be read is left to check_base(). */
void check_integrity(struct check_context *context)
{
	if (dump_needs_no_archive(context) && !context->highest->path)
		return;
	if (context->archives->top.path && base_of(context))
		check_readable(context, &context->archives->base);
	check_readable(context, context->highest);
	if (!context->file_count)
		check_skip(context, "no archive was read, so only sizes can be checked");
	check_pass(context, "the header's CRC fits, and no region is cut short");
}

/* Many containers may share one archive. */
static struct error *verify_once(const struct check_context *context,
				 const struct archive_file *file, struct verification *result)
{
	static const struct input_kind kind = { sizeof(struct verification) };
	struct verification *known = input_cache_get(&context->scenario->deployment->inputs->files,
						     &kind, file->location, NULL);

	*result = *known;
	if (known->regions[0].intact == TRI_UNKNOWN)
		TRY(archive_verify(&file->file, &file->header, context->options->progress, result));
	*known = *result;
	return NULL;
}

void check_region_crcs(struct check_context *context)
{
	unsigned crcs =
		cds_verifies_regions(&context->start->launch) ? CRCS_ALL : context->options->crcs;

	for_each_archive (file, context) {
		struct verification verification;

		if (crcs != CRCS_ALL && is_default_archive(context->scenario, file))
			continue;
		if (crcs == CRCS_NONE) {
			check_skip(context, "--no-verify was given");
			return;
		}
		AUTO_ERROR struct error *error = verify_once(context, file, &verification);

		verification.header.intact = TRI_UNKNOWN; /* check_integrity() has told of it. */
		if (error)
			findings_add(context->findings, FINDING_ARCHIVE_UNREADABLE, "%s.",
				     error->message);
		else
			judge_damage(file, &verification, context->findings);
		check_pass(context, "every region has the CRC that it was dumped with");
	}
}

void check_base(struct check_context *context)
{
	const struct archive_set *archives = context->archives;
	const struct cds_archive *base = archive_file_archive(&archives->base);

	if (!archives->top.path)
		return;
	if (archives->base.error)
		check_readable(context, &archives->base);
	if (context->scenario->synthetic.synthetic)
		lacks_jdk(context,
			  "it is the JDK's default archive: give --jdk or --default-archive");
	else if (archives->top.error)
		check_skip(context, "the dynamic archive was not read");
	else if (base && archive_was_dumped_on(&archives->top.header.archive, base))
		check_pass(context, "%s has the CRCs that were recorded", archives->base.path);
	else if (base && !mismatches_have(&context->start->cds.mismatches, TEST_BASE))
		check_skip(context, "the JVM does not get as far as comparing their CRCs");
}

/* The header. */

void check_cds_enabled(struct check_context *context)
{
	if (dump_needs_no_archive(context))
		return;
	if (context->start->cds.config.off_because)
		judge_cds_off(context->start, context->findings);
	if (check_needs_flags(context))
		check_pass(context, "no option turns CDS off");
}

/* Where nothing else names the JVM, the archive does, and cannot be held against itself. */
void check_dumper(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	const struct mismatches *mismatches = &context->start->cds.mismatches;
	bool knows_jvm = scenario->jdk.home || scenario->running;

	if (!context->file_count)
		return;
	switch (context->test) {
	case TEST_KIND:
		check_pass(context, "%s", archive_kind_name(highest(context)->archive.kind));
		break;
	case TEST_PLATFORM:
		if (!knows_jvm && scenario->origin.cpu != ORIGIN_GIVEN)
			lacks_jdk(context, "name the JVM with --jdk, or its CPU with --cpu");
		check_pass(context, "%s", platform_label(context->target).text);
		break;
	case TEST_FORMAT:
		if (!knows_jvm && scenario->origin.release != ORIGIN_GIVEN)
			lacks_jdk(context,
				  "name the JVM with --jdk, or its release with --release");
		check_pass(context, "version %" PRIu32 ", as JDK %d writes it",
			   highest(context)->version,
			   highest(context)->archive.target.release.feature);
		break;
	default:
		if (mismatches_have(mismatches, TEST_PLATFORM) ||
		    mismatches_have(mismatches, TEST_FORMAT))
			check_skip(context, "it is of another platform or release altogether");
		else if (!scenario->input.files.ident)
			lacks_jdk(context, "name the JVM with --jdk");
		check_pass(context, "the build string is the JVM's own");
	}
}

/* The page size of a usual kernel for this CPU with which the JVM wants another alignment; or 0. */
static uint64_t unsuitable_page_size(const struct launch *launch, uint64_t alignment)
{
	const struct target *target = &launch->target;
	struct machine machine = launch->machine;

	for (size_t i = 0;
	     i < ARRAY_LENGTH(target->cpu->kernels) && target->system == &system_linux; i++) {
		machine.page_size = target->cpu->kernels[i].page_size;
		if (machine.page_size && alignment != machine.page_size &&
		    alignment != system_archive_alignment(target->system, target->cpu, &machine))
			return machine.page_size;
	}
	return 0;
}

void check_region_alignment(struct check_context *context)
{
	const struct launch *launch = &context->start->launch;
	enum origin origin = context->scenario->origin.page_size;

	if (!context->file_count)
		return;
	uint64_t alignment = highest(context)->archive.alignment;
	uint64_t other = unsuitable_page_size(launch, alignment);
	bool assumed = origin == ORIGIN_DEFAULT || origin == ORIGIN_INFERRED;

	/* A whole launch is taken to run on a usual kernel. Flags alone imply no machine. */
	if (assumed && (other || !context->is_launch))
		check_skip(context, "regions are aligned to %s; give the machine's --page-size",
			   size_label(alignment).text);
	if (assumed && other)
		check_doubt(context, FINDING_PAGE_SIZE_NOT_KNOWN, "give the machine's --page-size",
			    "The archive's regions are aligned to %s, so it does not load on a "
			    "kernel with pages of %s.",
			    size_label(alignment).text, size_label(other).text);
	check_pass(context, "%s, with pages of %s", size_label(alignment).text,
		   size_label(launch->machine.page_size).text);
}

static const char *on_or_off(bool value)
{
	return value ? "on" : "off";
}

/* A setting that must be the same at the dump and in the run. */
void check_setting(struct check_context *context)
{
	const struct settings *settings = &context->start->settings;
	const struct label values[] = {
		[TEST_COMPACT_HEADERS] = label_format("%s", on_or_off(settings->compact_headers)),
		[TEST_COMPRESSED_OOPS] = label_format(
			"%s, with a %s heap of %s", on_or_off(settings->compressed_oops),
			settings->collector->name, size_label(settings->heap_size).text),
		[TEST_CLASS_POINTERS] = label_format(
			"%scompressed", settings->compressed_class_pointers ? "" : "not "),
		[TEST_OBJECT_ALIGNMENT] = label_format("%u bytes", settings->object_alignment),
		[TEST_COMPACT_STRINGS] = label_format(
			"%s",
			on_or_off(flag_on(&context->start->launch.flags, FLAG_COMPACT_STRINGS))),
		[TEST_VERIFICATION] = { "the run verifies no more than the dump did" },
	};

	if (context->file_count && check_needs_flags(context))
		check_pass(context, "%s", values[context->test].text);
}

/* The paths. */

/* A lone libjvm.so may name a JVM. In an otherwise whole JDK, a missing lib/modules is a fault. */
static void lacks_modules_file(struct check_context *context)
{
	const struct location *home = context->scenario->jdk.home;

	if (!home) {
		lacks_jdk(context, "name the JVM with --jdk");
		return;
	}
	AUTO_FREE struct location *reader = location_join(home, "lib/libjimage.so");
	AUTO_FREE struct location *modules = location_join(home, "lib/modules");

	check_skip(context, "the JDK has no lib/modules");
	if (!location_find(reader).exists ||
	    findings_has(context->findings, FINDING_JDK_INCOMPLETE))
		return;
	struct finding *finding = check_add(
		context, FINDING_JDK_INCOMPLETE,
		"copy the whole JDK, or make a smaller one with jlink",
		"%s is missing, so the JVM finds none of the JDK's classes.", modules->name);

	finding_blame_file(finding, modules);
}

void check_modules_file(struct check_context *context)
{
	struct optional size = context->run->modules_file_size;

	for_each_archive (file, context) {
		if (mismatches_blame_dumper(&context->start->cds.mismatches))
			check_skip(context, "the archive is from another JVM altogether");
		else if (!size.set)
			lacks_modules_file(context);
		else if (needs_class_path(context, file))
			check_pass(context, "%" PRIu64 " bytes, as at the dump", size.value);
	}
}

/* Within a root only a volume can hide the jars, and check_pod_volumes() reports that. */
static void lacks_jars(struct check_context *context)
{
	bool has_root = context->sysroot->root;

	check_skip(context, "the jars are not here, for their sizes and times%s",
		   has_root ? "" : ": give --root or --image");
	if (!has_root)
		check_doubt(context, FINDING_JARS_NOT_SEEN,
			    "say where they are with --image, --root or --workdir",
			    "The jars that the archive records are not here, so their sizes and "
			    "times are not known.");
}

void check_class_path(struct check_context *context)
{
	const struct run_facts *run = context->run;

	for_each_archive (file, context) {
		size_t count = class_path_count(&file->class_path, PATH_BOOT) +
			       class_path_count(&file->class_path, PATH_APP);

		if (!needs_class_path(context, file) || !count)
			check_pass(context, "none is recorded");
		else if (!run->knows_files)
			lacks_jars(context);
		else if (!run->knows_command)
			check_skip(context, "the jars were checked; for their order, give the java "
					    "command line after --");
		else if (!run->knows_order)
			check_skip(context, "the jars were checked, but a wildcard lists them in "
					    "the order of the file system there");
		else
			check_pass(context, "order, sizes and times suit the %zu recorded entr%s",
				   count, count == 1 ? "y" : "ies");
	}
}

void check_module_path(struct check_context *context)
{
	bool named = options_last(&context->line->options, OPTION_MODULE_PATH);

	for_each_archive (file, context) {
		size_t count = class_path_count(&file->class_path, PATH_MODULE);

		if (!needs_class_path(context, file) || (!count && !named))
			continue;
		if (!context->run->knows_files)
			lacks_jars(context);
		else if (!context->run->knows_command && !named)
			check_skip(context,
				   "the jars were checked; give the java command line after --");
		check_pass(context, "it suits the %zu recorded jar%s", count, plural(count));
	}
}

/* What an archive holds beyond plain classes. */

void check_heap_objects(struct check_context *context)
{
	const struct settings *settings = &context->start->settings;
	const struct cds_archive *base = base_of(context);

	if (!base && context->file_count)
		check_skip(context, "they are in the base archive, which was not read");
	if (!base || !base->heap_bytes || !check_needs_flags(context))
		return;
	if (base->compressed_oops != settings->compressed_oops)
		check_skip(context, "they are for the other kind of oops altogether");
	check_pass(context, "%s can load them", settings->collector->name);
}

void check_linked_classes(struct check_context *context)
{
	const struct error *unread = context->archives->base.module_options_error;

	for_each_archive (file, context) {
		if (file->header.archive.aot_linked == TRI_UNKNOWN)
			lacks_table(context,
				    "it is not known where this release marks AOT-linked classes");
		if (file->header.archive.aot_linked != TRI_YES || !check_needs_flags(context))
			continue;
		if (!base_of(context))
			check_skip(
				context,
				"the module options are in the base archive, which was not read");
		else if (unread)
			lacks_table(context, unread->message);
		check_pass(context,
			   "the module options are those of the dump, and none forbids them");
	}
}

void check_profile_flags(struct check_context *context)
{
	if (archive_replays_profiles(base_of(context), &context->start->launch,
				     context->start->cds.config.aot_cache) &&
	    check_needs_flags(context))
		check_pass(context, "they are those of the training run");
}
