/* The checks that the headers decide: is it whole, from this JVM, and for these flags? */
#include <inttypes.h>
#include <string.h>

#include "analysis/check/context.h"
#include "analysis/inspect/damage.h"
#include "analysis/plan/mismatch.h"
#include "analysis/plan/start_findings.h"

static const char *on_or_off(bool value)
{
	return value ? "on" : "off";
}

/* The archive that the run names, or else its default one; NULL if none could be read. */
static const struct archive *highest(const struct check_context *context)
{
	return context->archive_count
		       ? &context->archives[context->archive_count - 1].header->archive
		       : NULL;
}

/* Returns whether there is an archive to speak of. */
static bool reject_all(struct check_context *context, enum mismatch_kind kind)
{
	for_each_archive (checked, context)
		check_reject_mismatch(context, checked, kind);
	return context->archive_count;
}

static void judge_unread(struct check_context *context, const struct archive_file *layer)
{
	struct verification verification = { .header = archive_verify_header(&layer->header) };
	struct findings *findings = &context->gate->findings;

	if (!layer->error || (layer->path && judge_damage(layer->path, &layer->header, layer->error,
							  &verification, findings)))
		return;
	finding_set_fix(
		findings_add(findings, FINDING_ARCHIVE_UNREADABLE, "%s.", layer->error->message),
		"%s",
		layer == &context->scenario->archives.base &&
				context->scenario->origin.base == ORIGIN_DEFAULT
			? "create it with java -Xshare:dump and this run's flags"
		: location_find(layer->location).obstacle
			? "mend the links and permissions on the way to it"
		: location_find(layer->location).exists
			? "name an archive, or dump this one again"
			: "put the file there, or name the unpacked image with --root");
}

/* A base that cannot be read is left to check_base(). */
void check_integrity(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;

	judge_unread(context, scenario->archives.top.path ? &scenario->archives.top
							  : &scenario->archives.base);
	for_each_archive (checked, context) {
		struct verification verification = { .header = archive_verify_header(
							     checked->header) };

		judge_damage(checked->name, checked->header, NULL, &verification,
			     &context->gate->findings);
		check_pass(context, "the header's CRC fits, and no region is cut short");
	}
	if (!context->archive_count)
		check_skip(context, "no archive was read, so only sizes can be checked");
}

void check_region_crcs(struct check_context *context)
{
	bool by_jvm = options_switch(context->run, "VerifySharedSpaces") == TRI_YES;

	for_each_archive (checked, context) {
		struct verification verification;

		if (!context->options->verify && !by_jvm) {
			check_skip(context, "--verify reads the whole file for them");
			return;
		}
		AUTO_ERROR struct error *error =
			archive_verify(&checked->layer->file, checked->header,
				       context->options->progress, &verification);

		verification.header.intact = TRI_UNKNOWN; /* check_integrity() has told of it. */
		if (error)
			findings_add(&context->gate->findings, FINDING_ARCHIVE_UNREADABLE, "%s.",
				     error->message);
		else if (judge_damage(checked->name, checked->header, NULL, &verification,
				      &context->gate->findings))
			checked->refused = by_jvm;
		check_pass(context, "every region has the CRC that it was dumped with");
	}
}

void check_cds_enabled(struct check_context *context)
{
	const char *reason = context->scenario->start.cds.config.off_because;
	bool records = context->scenario->start.launch.flags.of[FLAG_DUMP_AT_EXIT].given ||
		       options_switch(context->run, "RecordDynamicDumpInfo") == TRI_YES;

	if (reason)
		finding_set_fix(findings_add(&context->gate->findings, FINDING_CDS_OFF,
					     "CDS is off, so no archive is used: %s.", reason),
				*reason == '-' ? "remove that option"
					       : "check a run that is to use the archive");
	for_each_archive (checked, context) {
		if (records && checked->layer == &context->scenario->archives.top)
			finding_set_fix(
				check_reject(
					context, checked,
					"is a dynamic archive, and the JVM does not start when it "
					"is to record another one on top"),
				"remove -XX:ArchiveClassesAtExit or -XX:+RecordDynamicDumpInfo");
	}
	if (check_needs_flags(context))
		check_pass(context, "no option turns CDS off");
}

void check_kind(struct check_context *context)
{
	if (!reject_all(context, MISMATCH_KIND))
		return;
	struct checked_archive *top = &context->archives[context->archive_count - 1];

	if (top->layer == &context->scenario->archives.top &&
	    context->scenario->start.cds.config.aot_cache)
		finding_set_fix(
			check_reject(context, top, "is a dynamic archive, and no AOT cache"),
			"name it with -XX:SharedArchiveFile, and give no AOT flags");
	check_pass(context, "%s", archive_kind_name(highest(context)->kind));
}

/* Where nothing else names the JVM, the archive does, and cannot be held against itself. */
static bool knows_jvm(const struct check_context *context)
{
	return context->scenario->jdk.home || context->scenario->running;
}

void check_platform(struct check_context *context)
{
	const struct target *target = scenario_target(context->scenario);

	if (!reject_all(context, MISMATCH_PLATFORM))
		return;
	if (!knows_jvm(context) && !context->scenario->request.cpu)
		check_skip(context, "name the JVM with --jdk, or its CPU with --cpu");
	check_pass(context, "%s", platform_label(target).text);
}

void check_format(struct check_context *context)
{
	if (!reject_all(context, MISMATCH_FORMAT))
		return;
	if (!knows_jvm(context) && !context->scenario->request.release)
		check_skip(context, "name the JVM with --jdk, or its release with --release");
	check_pass(context, "version %" PRIu32 ", as JDK %d writes it",
		   context->archives[0].header->version, highest(context)->target.release.feature);
}

void check_build(struct check_context *context)
{
	const char *ident = context->scenario->input.files.ident;

	for_each_archive (checked, context) {
		if (checked->mismatches & (BIT(MISMATCH_PLATFORM) | BIT(MISMATCH_FORMAT)))
			check_skip(context, "it is of another platform or release altogether");
		else if (!ident)
			check_skip(context, "name the JVM with --jdk");
	}
	if (reject_all(context, MISMATCH_BUILD))
		check_pass(context, "the build string is the JVM's own");
}

void check_base(struct check_context *context)
{
	const struct archive_file *base = &context->scenario->archives.base;

	if (!context->scenario->archives.top.path)
		return;
	judge_unread(context, base);
	reject_all(context, MISMATCH_BASE);
	if (context->scenario->synthetic.synthetic)
		check_skip(context,
			   "it is the JDK's default archive: give --jdk or --default-archive");
	else if (!context->scenario->input.files.top)
		check_skip(context, "the dynamic archive was not read");
	else if (base->path)
		check_pass(context, "%s has the CRCs that were recorded", base->path);
}

void check_region_alignment(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	const struct launch *launch = &scenario->start.launch;

	if (!reject_all(context, MISMATCH_REGION_ALIGNMENT))
		return;
	if (!scenario->local && !scenario->running && !scenario->request.page_size.set)
		check_skip(context, "regions are aligned to %s; give the machine's --page-size",
			   size_label(highest(context)->alignment).text);
	check_pass(context, "%s, with pages of %s", size_label(highest(context)->alignment).text,
		   size_label(launch->machine.page_size).text);
}

/* A setting that must be the same at the dump and in the run. */
static void check_setting(struct check_context *context, enum mismatch_kind kind, const char *value)
{
	if (reject_all(context, kind) && check_needs_flags(context))
		check_pass(context, "%s", value);
}

void check_compact_headers(struct check_context *context)
{
	check_setting(context, MISMATCH_COMPACT_HEADERS,
		      on_or_off(context->scenario->start.settings.compact_headers));
}

void check_compressed_oops(struct check_context *context)
{
	const struct settings *settings = &context->scenario->start.settings;

	check_setting(context, MISMATCH_COMPRESSED_OOPS,
		      label_format("%s, with a %s heap of %s", on_or_off(settings->compressed_oops),
				   settings->collector->name, size_label(settings->heap_size).text)
			      .text);
}

void check_class_pointers(struct check_context *context)
{
	bool compressed = context->scenario->start.settings.compressed_class_pointers;

	check_setting(context, MISMATCH_CLASS_POINTERS,
		      compressed ? "compressed" : "not compressed");
}

void check_object_alignment(struct check_context *context)
{
	check_setting(
		context, MISMATCH_OBJECT_ALIGNMENT,
		label_format("%u bytes", context->scenario->start.settings.object_alignment).text);
}

void check_compact_strings(struct check_context *context)
{
	const struct flags *flags = &context->scenario->start.launch.flags;

	check_setting(context, MISMATCH_COMPACT_STRINGS,
		      on_or_off(flag_on(flags, FLAG_COMPACT_STRINGS)));
}

void check_verification(struct check_context *context)
{
	check_setting(context, MISMATCH_VERIFICATION, "the run verifies no more than the dump did");
}
