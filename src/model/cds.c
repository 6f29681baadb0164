#include "model/cds.h"

#include <string.h>

#include "model/options/option.h"

#define UNABLE "Unable to use shared archive."
#define UNRECOVERABLE \
	UNABLE " Unrecoverable archive loading error (run with -Xlog:aot,cds for details): "

static bool aot_mode_is(const struct flags *flags, const char *mode)
{
	return !strcmp(flags->of[FLAG_AOT_MODE].text ?: "auto", mode);
}

/* CDSConfig::old_cds_flags_used() */
bool cds_has_classic_flags(const struct flags *flags)
{
	return flags->share_given || flags->of[FLAG_SHARED_ARCHIVE].given ||
	       flags->of[FLAG_CLASS_LIST].given || flags->of[FLAG_DUMP_CLASS_LIST].given;
}

/* CDSConfig::check_aot_flags(): the AOT flags of JEP 483 and the older CDS flags exclude each
 * other. */
static void check_aot_flags(const struct launch *launch, struct messages *messages)
{
	static const enum flag_id aot_flags[] = { FLAG_AOT_CACHE, FLAG_AOT_CONFIGURATION,
						  FLAG_AOT_MODE };
	const struct flags *flags = &launch->flags;
	bool classic = cds_has_classic_flags(flags);

	for (size_t i = 0; classic && i < ARRAY_LENGTH(aot_flags); i++) {
		if (flags->of[aot_flags[i]].given)
			messages_add(
				messages, MESSAGE_BAD_FLAG,
				"keep to the AOT flags; -XX:AOTMode=on stands for -Xshare:on",
				"Option %s cannot be used at the same time with -Xshare:on, "
				"-Xshare:auto, -Xshare:off, -Xshare:dump, DumpLoadedClassList, "
				"SharedClassListFile, or SharedArchiveFile",
				flag_rule_by_id(&launch->target, aot_flags[i])->name);
	}
	if (!aot_mode_is(flags, "off") && !aot_mode_is(flags, "record") &&
	    !aot_mode_is(flags, "create") && !aot_mode_is(flags, "auto") &&
	    !aot_mode_is(flags, "on"))
		messages_add(messages, MESSAGE_BAD_FLAG, "use -XX:AOTMode=auto or on",
			     "Unrecognized value %s for AOTMode. Must be one of the following: "
			     "off, record, create, auto, on",
			     flags->of[FLAG_AOT_MODE].text);
	if (aot_mode_is(flags, "record") && !flags->of[FLAG_AOT_CONFIGURATION].given &&
	    !flags->of[FLAG_AOT_CACHE_OUTPUT].given)
		messages_add(messages, MESSAGE_BAD_FLAG, "add -XX:AOTConfiguration=FILE", "%s",
			     flag_is_honoured(&launch->target, FLAG_AOT_CACHE_OUTPUT)
				     ? "At least one of AOTCacheOutput and AOTConfiguration must "
				       "be specified when using -XX:AOTMode=record"
				     : "-XX:AOTMode=record cannot be used without setting "
				       "AOTConfiguration");
}

static const char *reason_for_no_cds(const struct launch *launch, const struct cds_config *config)
{
	const struct flags *flags = &launch->flags;
	bool recording = aot_mode_is(flags, "record") ||
			 (aot_mode_is(flags, "auto") && flags->of[FLAG_AOT_CACHE_OUTPUT].given);

	if (launch->target.system->lacks_cds)
		return "this system's JVM is built without it";
	if (config->dumping)
		return "the JVM is dumping an archive";
	if (flags->share == SHARE_OFF)
		return "-Xshare:off";
	if (aot_mode_is(flags, "off"))
		return "-XX:AOTMode=off";
	if (recording)
		return "the JVM is recording an AOT configuration";
	return flags->module_option;
}

/* CDSConfig::check_vm_args_consistency() */
void cds_config_init(const struct launch *launch, struct cds_config *config,
		     struct messages *messages)
{
	const struct flags *flags = &launch->flags;

	check_aot_flags(launch, messages);
	*config = (struct cds_config){
		.path = flags->of[FLAG_AOT_CACHE].text ?: flags->of[FLAG_SHARED_ARCHIVE].text,
		.required = flags->share == SHARE_ON || aot_mode_is(flags, "on"),
		.aot_cache = flags->of[FLAG_AOT_CACHE].text,
		.dumping = flags->share == SHARE_DUMP || aot_mode_is(flags, "create"),
	};
	config->off_because = reason_for_no_cds(launch, config);
}

const char *cds_failure_text(const struct target *target, const struct cds_config *config)
{
	if (!target_traits(target)->explains_cds_failure)
		return UNABLE;
	return config->aot_cache ? "Unable to use AOT cache."
				 : UNRECOVERABLE "Unable to map shared spaces";
}

/* CDSConfig::ergo_init_classic_archive_paths() */
static void refuse_third_layer(const struct launch *launch, const struct cds_files *files,
			       struct messages *messages)
{
	if (files->names_both)
		messages_add(messages, MESSAGE_NO_ARCHIVE, "record on the base archive alone",
			     "Cannot have more than 1 archive file specified in "
			     "-XX:SharedArchiveFile during CDS dumping");
	messages_add(messages, MESSAGE_NO_ARCHIVE, "record on the base archive alone",
		     "-XX:%s is unsupported when a dynamic CDS archive is specified in "
		     "-XX:SharedArchiveFile",
		     launch->flags.of[FLAG_DUMP_AT_EXIT].text ? "ArchiveClassesAtExit"
							      : "+RecordDynamicDumpInfo");
}

/* MetaspaceShared::initialize_runtime_shared_and_meta_spaces() */
void cds_decide(const struct launch *launch, const struct settings *settings,
		const struct cds_files *files, struct cds *cds, struct messages *messages)
{
	const struct release_traits *traits = target_traits(&launch->target);
	bool any_heap = flag_on(&launch->flags, FLAG_AOT_ANY_HEAP);

	validate_archives(&(struct validator){ launch, settings, files, cds->config.aot_cache,
					       &cds->mismatches });
	const struct mismatch *first = mismatches_rejecting(&cds->mismatches, files->base);

	cds->expected = cds->config.dumping;
	cds->wants_based_heap = any_heap && aot_mode_is(&launch->flags, "create");
	if (cds->config.off_because)
		return;
	cds->expected = !(files->named_unreadable && traits->checks_archive_early);

	cds->base = first ? NULL : files->base;
	cds->top = cds->base && !mismatches_rejecting(&cds->mismatches, files->top) ? files->top
										    : NULL;
	cds->unmapped = first && first->test >= TEST_REGION_CRCS ? files->base : NULL;
	cds->wants_based_heap =
		cds->config.aot_cache && (any_heap || (cds->base && cds->base->suits_any_heap));

	if (mismatches_have(&cds->mismatches, TEST_LAYERING))
		refuse_third_layer(launch, files, messages);
	if (cds->config.required && !cds->expected &&
	    !(cds->config.aot_cache && traits->explains_cds_failure))
		messages_add(messages, MESSAGE_NO_ARCHIVE, NULL,
			     "Unable to use shared archive: invalid archive");
}

/* MetaspaceShared::unrecoverable_loading_error() */
void cds_insist(const struct launch *launch, const struct cds_files *files, const struct cds *cds,
		struct messages *messages)
{
	const struct release_traits *traits = target_traits(&launch->target);
	bool required = cds->config.required && !cds->config.off_because;

	if (required && !cds->base)
		messages_add(messages, MESSAGE_NO_ARCHIVE, NULL, "%s",
			     cds_failure_text(&launch->target, &cds->config));
	if (required && ((files->top && !cds->top) || files->top_unreadable))
		messages_add(messages, MESSAGE_NO_ARCHIVE, NULL, "%s",
			     traits->explains_cds_failure ? UNRECOVERABLE
				     "Failed to initialize dynamic archive"
							  : UNABLE);
	if (!cds->base && launch->flags.of[FLAG_DUMP_AT_EXIT].text && traits->exit_dump_needs_cds)
		messages_add(messages, MESSAGE_NO_ARCHIVE,
			     "remove -XX:ArchiveClassesAtExit, or turn CDS on",
			     "DynamicDumpSharedSpaces is unsupported when base CDS archive is not "
			     "loaded");
}

/* report_load_failure() in aotCodeCache.cpp */
bool cds_exits_over_code(const struct launch *launch, bool required)
{
	enum tristate abort = options_switch(launch->flags.options, "AbortVMOnAOTCodeFailure");

	if (abort != TRI_UNKNOWN)
		return abort == TRI_YES;
	return required && target_traits(&launch->target)->exits_over_aot_code;
}

void cds_load_code(const struct launch *launch, const struct settings *settings,
		   const struct cds_files *files, unsigned oop_shift, bool oop_base,
		   struct cds *cds, struct messages *messages)
{
	validate_aot_code(&(struct validator){ launch, settings, files, cds->config.aot_cache,
					       &cds->mismatches },
			  oop_shift, oop_base);
	if (cds->base && mismatches_have(&cds->mismatches, TEST_AOT_CODE) &&
	    cds_exits_over_code(launch, cds->config.required))
		messages_add(messages, MESSAGE_NO_ARCHIVE, NULL, "Unable to use AOT Code Cache.");
}

uint64_t cds_mapped_size(const struct cds *cds)
{
	const struct archive *highest = cds->top ?: cds->base;

	return highest ? highest->mapped_size : 0;
}
