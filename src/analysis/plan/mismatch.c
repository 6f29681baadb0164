#include "analysis/plan/mismatch.h"

#include <stdlib.h>

#include "base/alloc.h"

static const char redump[] = "dump the archive again with the JDK that runs it";

/* The run's JVM may lack the flag, or have it locked. */
static struct mismatch_text describe_switch(const struct start *start, const char *what,
					    enum flag_id id, bool dumped)
{
	const struct flag_rule *rule = flag_rule_by_id(&start->launch.target, id);
	char *message = xformat("was dumped with %s %s, but this run has them %s", what,
				dumped ? "on" : "off", dumped ? "off" : "on");

	if (!flag_is_honoured(&start->launch.target, id))
		return (struct mismatch_text){ message, xstrdup(redump) };
	const char *unlock =
		rule->lock == LOCK_EXPERIMENTAL ? "-XX:+UnlockExperimentalVMOptions " : "";

	return (struct mismatch_text){
		message,
		xformat("run with %s-XX:%c%s, or dump with %s-XX:%c%s", unlock, dumped ? '+' : '-',
			rule->name, unlock, dumped ? '-' : '+', rule->name),
	};
}

static struct mismatch_text describe_oops(const struct start *start, const struct archive *archive)
{
	const struct settings *settings = &start->settings;
	const struct flag *flag = &start->launch.flags.of[FLAG_COMPRESSED_OOPS];
	static const char lead[] = "was dumped with compressed oops on, but this run has them off";

	if (!archive->compressed_oops || (flag->given && !flag->number))
		return describe_switch(start, "compressed oops", FLAG_COMPRESSED_OOPS,
				       archive->compressed_oops);
	if (settings->collector->lacks_compressed_oops)
		return (struct mismatch_text){
			xformat("%s, as %s always does", lead, settings->collector->name),
			xstrdup("dump with -XX:-UseCompressedOops, or run with another collector"),
		};
	/* The limit for the archive's object alignment, which the run has to take on as well. */
	uint64_t most =
		subtract_saturated(GIB(4) * archive->object_alignment,
				   settings_oop_reach(settings) - settings->compressed_oops_max);

	return (struct mismatch_text){
		xformat("%s for its heap of %s", lead, size_label(settings->heap_size).text),
		xformat("run with -Xmx%s or less, or dump with -XX:-UseCompressedOops",
			size_flag_label(most).text),
	};
}

struct label platform_label(const struct target *target)
{
	return label_format("%s-%s (%u-bit, %s-endian)", target->system->name, target->cpu->name,
			    8 * target->cpu->word_bytes,
			    target->cpu->big_endian ? "big" : "little");
}

static struct mismatch_text describe_alignment(const struct launch *launch,
					       const struct archive *archive)
{
	struct label page = size_label(system_granularity(launch->target.system, &launch->machine));

	return (struct mismatch_text){
		xformat("has regions aligned to %s, but this machine maps in units of %s",
			size_label(archive->alignment).text, page.text),
		xformat("dump the archive on a machine with %s pages", page.text),
	};
}

static struct mismatch_text describe_build(const struct scenario *scenario,
					   const struct archive *archive, enum mismatch_kind kind)
{
	struct label dumper = target_label(&archive->target),
		     runner = target_label(scenario_target(scenario));
	bool by_ident = kind == MISMATCH_BUILD && scenario->input.files.ident;

	return (struct mismatch_text){
		xformat("was dumped by %s, but this is %s", by_ident ? archive->ident : dumper.text,
			by_ident ? scenario->input.files.ident : runner.text),
		xstrdup(redump),
	};
}

static struct mismatch_text describe(const struct scenario *scenario,
				     const struct archive_file *layer, enum mismatch_kind kind)
{
	const struct cds_files *files = &scenario->input.files;
	const struct archive *archive = layer == &scenario->archives.top ? files->top : files->base;
	const struct start *start = &scenario->start;

	switch (kind) {
	case MISMATCH_KIND:
		return (struct mismatch_text){
			xformat("is of kind %s, where the JVM expects a %s archive",
				archive_kind_name(archive->kind),
				layer == &scenario->archives.top ? "dynamic" : "static"),
			xstrdup(archive->kind == ARCHIVE_AOT_CONFIGURATION
					? "make a cache from it with -XX:AOTMode=create"
					: "name the layers as STATIC:DYNAMIC"),
		};
	case MISMATCH_REGION_ALIGNMENT:
		return describe_alignment(&start->launch, archive);
	case MISMATCH_PLATFORM:
		return (struct mismatch_text){
			xformat("was dumped on %s, but this is %s",
				platform_label(&archive->target).text,
				platform_label(&start->launch.target).text),
			xstrdup("dump the archive on the platform that runs it, or under "
				"emulation"),
		};
	case MISMATCH_OBJECT_ALIGNMENT:
		return (struct mismatch_text){
			xformat("was dumped with an object alignment of %u, but this run has %u",
				archive->object_alignment, start->settings.object_alignment),
			xformat("run with -XX:ObjectAlignmentInBytes=%u, or dump with %u",
				archive->object_alignment, start->settings.object_alignment),
		};
	case MISMATCH_COMPACT_STRINGS:
		return describe_switch(start, "compact strings", FLAG_COMPACT_STRINGS,
				       archive->compact_strings);
	case MISMATCH_COMPRESSED_OOPS:
		return describe_oops(start, archive);
	case MISMATCH_CLASS_POINTERS:
		return describe_switch(start, "compressed class pointers", FLAG_CLASS_POINTERS,
				       archive->compressed_class_pointers);
	case MISMATCH_COMPACT_HEADERS:
		return describe_switch(start, "compact headers", FLAG_COMPACT_HEADERS,
				       archive->compact_headers);
	case MISMATCH_VERIFICATION:
		return (struct mismatch_text){
			xstrdup("was dumped without verifying the JDK's own classes, but this run "
				"verifies them"),
			xstrdup("remove -Xverify:all or -XX:+BytecodeVerificationLocal, or dump "
				"with it"),
		};
	case MISMATCH_LINKED_HEAP:
		return (struct mismatch_text){
			xformat("has AOT-linked classes, which need the archived heap objects that "
				"%s cannot load",
				start->settings.collector->name),
			xstrdup("dump with the collector of this run"),
		};
	case MISMATCH_BASE:
		return (struct mismatch_text){
			xformat("was dumped on a base with CRC %08x, but %s has %08x",
				archive->base_crcs.header, scenario->archives.base.path,
				scenario->archives.base.header.archive.crcs.header),
			xstrdup("dump the dynamic archive again on this base, with this run's "
				"flags"),
		};
	default:
		return describe_build(scenario, archive, kind);
	}
}

void mismatch_describe(const struct scenario *scenario, const struct archive_file *layer,
		       enum mismatch_kind kind, struct mismatch_text *text)
{
	*text = describe(scenario, layer, kind);
}

void mismatch_text_deinit(struct mismatch_text *text)
{
	free(text->message);
	free(text->fix);
}
