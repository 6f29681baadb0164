#include "model/options/cds_flags.h"

#include <string.h>

#include "model/options/option.h"

#define refuse(flag, remedy, ...) \
	messages_add_about(messages, (flag)->option, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

static const enum flag_id aot_flags[] = { FLAG_AOT_CACHE, FLAG_AOT_CACHE_OUTPUT,
					  FLAG_AOT_CONFIGURATION, FLAG_AOT_MODE };

/* CDSConfig::check_aot_flags() */
enum aot_mode cds_aot_mode(const struct flags *flags)
{
	static const char *const names[] = {
		[AOT_MODE_ON] = "on|required",
		[AOT_MODE_OFF] = "off",
		[AOT_MODE_RECORD] = "record",
		[AOT_MODE_CREATE] = "create",
	};

	for (enum aot_mode mode = AOT_MODE_ON; mode < ARRAY_LENGTH(names); mode++) {
		if (text_matches(flags->of[FLAG_AOT_MODE].text ?: "auto", names[mode]))
			return mode;
	}
	return flags->of[FLAG_AOT_CACHE_OUTPUT].given ? AOT_MODE_RECORD : AOT_MODE_AUTO;
}

/* CDSConfig::old_cds_flags_used() */
bool cds_has_classic_flags(const struct flags *flags)
{
	return flags->share_given || flags->of[FLAG_SHARED_ARCHIVE].given ||
	       flags->of[FLAG_CLASS_LIST].given || flags->of[FLAG_DUMP_CLASS_LIST].given;
}

/* CDSConfig::check_aotmode_record() and its kin. The words changed when AOTCacheOutput came. */
static void check_aot_mode(const struct launch *launch, struct messages *messages)
{
	const struct flag *of = launch->flags.of, *given = &of[FLAG_AOT_MODE];
	const struct flag *cache = &of[FLAG_AOT_CACHE],
			  *configuration = &of[FLAG_AOT_CONFIGURATION];
	bool has_output = of[FLAG_AOT_CACHE_OUTPUT].given;
	bool knows_output = flag_is_honoured(&launch->target, FLAG_AOT_CACHE_OUTPUT);
	enum aot_mode mode = cds_aot_mode(&launch->flags);
	static const char add_configuration[] = "add -XX:AOTConfiguration=FILE";

	if (cache->given && has_output)
		refuse(&of[FLAG_AOT_CACHE_OUTPUT],
		       "remove -XX:AOTCacheOutput, which is for training",
		       "Only one of AOTCache or AOTCacheOutput can be specified");
	if (mode <= AOT_MODE_ON && configuration->given)
		refuse(configuration, "remove -XX:AOTConfiguration, which is for training",
		       "AOTConfiguration can only be used with %s",
		       knows_output ? "when AOTMode is record or create"
				    : "-XX:AOTMode=record or -XX:AOTMode=create");
	if (mode >= AOT_MODE_RECORD && !configuration->given && !knows_output)
		refuse(given, add_configuration,
		       "-XX:AOTMode=%s cannot be used without setting AOTConfiguration",
		       given->text);
	if (mode == AOT_MODE_RECORD && !configuration->given && !has_output)
		refuse(given, add_configuration,
		       "At least one of AOTCacheOutput and AOTConfiguration must be specified when "
		       "using -XX:AOTMode=record");
	if (mode == AOT_MODE_RECORD && cache->given)
		refuse(given, "train with -XX:AOTCacheOutput, or run with -XX:AOTMode=on",
		       "AOTCache must not be specified when using -XX:AOTMode=record");
	if (mode == AOT_MODE_CREATE && !configuration->given)
		refuse(given, add_configuration,
		       "AOTConfiguration must be specified when using -XX:AOTMode=create");
	if (mode == AOT_MODE_CREATE && !cache->given && !has_output)
		refuse(given, "add -XX:AOTCache=FILE",
		       "AOTCache%s must be specified when using -XX:AOTMode=create",
		       knows_output ? " or AOTCacheOutput" : "");
}

/* CDSConfig::check_vm_args_consistency() */
static void check_dynamic_dump(const struct flags *flags, struct messages *messages)
{
	const struct flag *at_exit = &flags->of[FLAG_DUMP_AT_EXIT];
	const struct flag *auto_create = &flags->of[FLAG_AUTO_CREATE_ARCHIVE];
	static const char remedy[] = "keep to one way of dumping";

	if (at_exit->text && options_switch(flags->options, FLAG_RECORD_DYNAMIC_DUMP) == TRI_YES)
		refuse(at_exit, remedy,
		       "-XX:+RecordDynamicDumpInfo cannot be used with -XX:ArchiveClassesAtExit.");
	if (auto_create->number && !flags->of[FLAG_SHARED_ARCHIVE].text)
		refuse(auto_create, "add -XX:SharedArchiveFile=FILE",
		       "-XX:+AutoCreateSharedArchive requires -XX:SharedArchiveFile");
	if (auto_create->number && at_exit->text)
		refuse(at_exit, remedy,
		       "-XX:+AutoCreateSharedArchive does not work with ArchiveClassesAtExit");
	if (at_exit->text && flags->share == SHARE_DUMP)
		refuse(at_exit, remedy,
		       "-XX:ArchiveClassesAtExit cannot be used with -Xshare:dump");
}

/* CDSConfig::check_aot_flags(): the AOT flags of JEP 483 and the older ones exclude each other. */
void cds_flags_check(const struct launch *launch, struct messages *messages)
{
	const struct flags *flags = &launch->flags;

	for (size_t i = 0; cds_has_classic_flags(flags) && i < ARRAY_LENGTH(aot_flags); i++) {
		if (flags->of[aot_flags[i]].given)
			refuse(&flags->of[aot_flags[i]],
			       "keep to the AOT flags; -XX:AOTMode=on stands for -Xshare:on",
			       "Option %s cannot be used at the same time with -Xshare:on, "
			       "-Xshare:auto, -Xshare:off, -Xshare:dump, DumpLoadedClassList, "
			       "SharedClassListFile, or SharedArchiveFile",
			       flag_rule_by_id(&launch->target, aot_flags[i])->name);
	}
	check_aot_mode(launch, messages);
	check_dynamic_dump(flags, messages);
}

/* CDSConfig::check_flag_single_path() and CDSConfig::ergo_init_classic_archive_paths() */
void cds_flags_check_paths(const struct launch *launch, char separator, bool overwrites_base,
			   struct messages *messages)
{
	const struct flag *of = launch->flags.of, *archive = &of[FLAG_SHARED_ARCHIVE];
	const char *list = archive->option ? archive->option->value : "";
	const char *first = strchr(list, separator);
	static const char remedy[] = "name one archive, or the base and the top";

	if (of[FLAG_AOT_CACHE].option && strchr(of[FLAG_AOT_CACHE].option->value, separator) &&
	    flag_is_honoured(&launch->target, FLAG_AOT_CACHE_OUTPUT))
		refuse(&of[FLAG_AOT_CACHE], "name one cache",
		       "Option AOTCache must specify a single file name");
	if (first && strchr(first + 1, separator))
		refuse(archive, remedy,
		       "Cannot have more than 2 archive files specified in the "
		       "-XX:SharedArchiveFile option");
	if (first && (first == list || !first[1]))
		refuse(archive, remedy, "%s archive was not specified: %s",
		       first == list ? "Base" : "Top", list);
	if (overwrites_base)
		refuse(&of[FLAG_DUMP_AT_EXIT], "dump to another file", "%s",
		       archive->text ? "Cannot have the same archive file specified for "
				       "-XX:SharedArchiveFile and -XX:ArchiveClassesAtExit"
				     : "Cannot specify the default CDS archive for "
				       "-XX:ArchiveClassesAtExit");
}
