/* What a JVM says against its CDS archive or AOT cache, when it loads one and when it dumps one. */
#include <ctype.h>

#include "observe/log/log.h"

enum {
	TAGGED = 1,  /* Other programs say this too, so it needs the log tag of CDS or AOT. */
	SUMMARY = 2, /* It follows a line that says more, if the log level shows that one. */
	LATE = 4,    /* It may come after the block. */
};

enum { UNKNOWN_LINES_KEPT = 20 };

/* The first row whose words are in the message counts. */
static const struct complaint_form {
	const char *words;
	enum cds_test topic;
	enum complaint_effect effect;
	unsigned traits;
} forms[] = {
	/* Lines that only announce or repeat another. */
	{ "An error has occurred while processing", TEST_UNTOLD, EFFECT_UNKNOWN, SUMMARY | LATE },
	{ "unrecoverable error", TEST_NONE, .traits = TAGGED },
	{ "java.lang.ClassNotFoundException", TEST_NONE, .traits = TAGGED },
	{ "Disabling full module graph", TEST_NONE, .traits = TAGGED },
	{ "Disabling optimized module handling", TEST_NONE, .traits = TAGGED },
	{ "] {0x", TEST_NONE, .traits = TAGGED }, /* HeapShared's path to an object. */

	/* AOTLinkedClassBulkLoader::exit_on_exception() logs the exception, and then exits. */
	{ "SecurityException: sealing violation", TEST_SEALED_PACKAGE, EFFECT_REJECTED,
	  TAGGED | LATE },
	{ "exception when loading aot-linked", TEST_LINKED_LOAD, EFFECT_REJECTED, LATE | SUMMARY },

	/* ClassListParser::parse() and SystemDictionaryShared::warn_excluded(). Any words follow.
	 */
	{ "Preload Warning: ", TEST_SKIPPED_CLASS, EFFECT_CLASS_SKIPPED, LATE },
	{ "Skipping ", TEST_SKIPPED_CLASS, EFFECT_CLASS_SKIPPED, TAGGED | LATE },
	{ "Pre JDK 6 class not supported", TEST_SKIPPED_CLASS, EFFECT_CLASS_SKIPPED, LATE },
	{ "cannot be archived because", TEST_SKIPPED_CLASS, EFFECT_CLASS_SKIPPED, TAGGED | LATE },

	/* FileMapInfo::validate_aot_class_linking() and Modules::ArchivedProperty::runtime_check()
	 */
	{ "heap objects cannot be loaded", TEST_HEAP_OBJECTS, EFFECT_REJECTED, TAGGED | LATE },
	{ "cannot be used because the file", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "has aot-linked classes. It cannot", TEST_LINKED_CLASSES, EFFECT_REJECTED },
	{ "Mismatched values for property", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH, LATE },
	{ "Mismatched modules: ", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH, LATE },
	{ "Mismatched --add-modules", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH, LATE },
	{ "specified during runtime but", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH, LATE },
	{ "specified during dump time but", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH, LATE },
	/* JDK 17 says no more than this of the options that turn CDS off. */
	{ "property: jdk.module.limitmods", TEST_CDS_ENABLED, EFFECT_REJECTED },
	{ "property: jdk.module.patch", TEST_CDS_ENABLED, EFFECT_REJECTED },
	{ "property: jdk.module.upgrade.path", TEST_CDS_ENABLED, EFFECT_REJECTED },
	{ "disabled due to incompatible property", TEST_LINKED_CLASSES, EFFECT_NO_MODULE_GRAPH },
	{ "extra module path(s) are specified", TEST_MODULE_PATH, EFFECT_NO_MODULE_GRAPH },
	{ "module path contains sub-directories", TEST_MODULE_PATH_FILES, EFFECT_NO_MODULE_GRAPH,
	  LATE },
	{ "JVMTI class retransformation is not", TEST_LINKED_CLASSES, EFFECT_REJECTED, LATE },

	/* FileMapInfo::open_for_read() and FileHeaderHelper::initialize() */
	{ "Specified shared archive not found", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Specified shared archive file not", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Specified AOT cache not found", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Specified AOTConfiguration file not", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Failed to open shared archive", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Failed to open AOT", TEST_PRESENCE, EFFECT_REJECTED },
	{ "Base archive name is damaged", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "Dynamic archive cannot be used", TEST_BASE, EFFECT_REJECTED },
	{ "Not a base shared archive", TEST_KIND, EFFECT_REJECTED },
	{ "Not a top shared archive", TEST_KIND, EFFECT_REJECTED },
	{ "bad magic number: 0xf00bab", TEST_KIND, EFFECT_REJECTED },
	{ "bad magic number: 0xcafea07c", TEST_KIND, EFFECT_REJECTED },
	{ "bad magic number: 0xa2ab0bf0", TEST_PLATFORM, EFFECT_REJECTED },
	{ "bad magic number: 0x00000000", TEST_BLANK_HEADER, EFFECT_REJECTED },
	{ "bad magic number: 0x", TEST_NO_ARCHIVE, EFFECT_REJECTED },
	{ "bad magic number: 0", TEST_BLANK_HEADER, EFFECT_REJECTED },
	{ "actual: 0x00000000", TEST_BLANK_HEADER, EFFECT_REJECTED, TAGGED },
	{ "has a bad magic number", TEST_KIND, EFFECT_REJECTED, SUMMARY },
	/* FileMapInfo::get_base_archive_name_from_header() is silent if it cannot open the file. */
	{ "Not a valid shared archive", TEST_NO_HEADER, EFFECT_REJECTED, TAGGED | SUMMARY },
	{ "archive: invalid archive", TEST_NO_HEADER, EFFECT_REJECTED, SUMMARY },
	{ "Not a valid ", TEST_KIND, EFFECT_REJECTED, TAGGED | SUMMARY },
	{ "does not match the required version", TEST_FORMAT, EFFECT_REJECTED, TAGGED },
	{ "Cannot handle shared archive file", TEST_FORMAT, EFFECT_REJECTED },
	{ ". Must be at least 0x", TEST_FORMAT, EFFECT_REJECTED },
	{ "has the wrong version", TEST_FORMAT, EFFECT_REJECTED, TAGGED },
	{ "has an incorrect header size", TEST_FORMAT, EFFECT_REJECTED },
	/* FileMapInfo::init_from_file() and FileMapRegion::check_region_crc() */
	{ "different version or build of HotSpot", TEST_BUILD, EFFECT_REJECTED },
	{ "JVM version identifier is corrupted", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "Header checksum verification failed", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "archive file has been truncated", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "has been truncated", TEST_INTEGRITY, EFFECT_REJECTED, TAGGED },
	{ "header larger than archive file", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "base_archive_name offset/size", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "must have zero _base_archive_name", TEST_INTEGRITY, EFFECT_REJECTED },
	{ "Unable to read ", TEST_INTEGRITY, EFFECT_REJECTED, TAGGED },
	{ "Failed to read file header", TEST_INTEGRITY, EFFECT_REJECTED, TAGGED },
	{ "Checksum verification failed", TEST_REGION_CRCS, EFFECT_REJECTED, TAGGED },
	{ "relocation bitmap CRC error", TEST_REGION_CRCS, EFFECT_REJECTED },

	/* FileMapHeader::validate() */
	{ "ObjectAlignmentInBytes of ", TEST_OBJECT_ALIGNMENT, EFFECT_REJECTED },
	{ "CompactStrings setting (", TEST_COMPACT_STRINGS, EFFECT_REJECTED },
	{ "UseCompactObjectHeaders setting (", TEST_COMPACT_HEADERS, EFFECT_REJECTED },
	{ "saved state of UseCompressedOops", TEST_COMPRESSED_OOPS, EFFECT_REJECTED },
	{ "BytecodeVerificationLocal setting (", TEST_VERIFICATION, EFFECT_REJECTED },
	{ "less restrictive verification setting", TEST_VERIFICATION, EFFECT_REJECTED },
	{ "with --enable-preview. It is", TEST_PREVIEW, EFFECT_REJECTED },
	{ "created without UseSecondarySupersTable", TEST_SECONDARY_SUPERS, EFFECT_REJECTED },
	{ "JIT compiler setting (", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "equal the current TypeProfile", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "BciProfileWidth setting (", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "ProfileExceptionHandlers setting (", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "ProfileTraps setting (", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "SpecTrapLimitExtraEntries setting (", TEST_PROFILE_FLAGS, EFFECT_REJECTED },
	{ "AllowArchivingWithJavaAgent is different", TEST_AGENTS, EFFECT_REJECTED },
	{ "created with AllowArchivingWithJavaAgent", TEST_AGENTS, EFFECT_NONE, LATE },
	{ "java.system.class.loader property is", TEST_CLASS_LOADER, EFFECT_NO_APP_CLASSES },
	/* ClassLoaderExt::append_boot_classpath(), FileMapInfo::open_as_input() */
	{ "Sharing is only supported for boot", TEST_BOOT_APPEND, EFFECT_NO_APP_CLASSES, LATE },
	{ "because early JVMTI ClassFileLoadHook", TEST_AGENT_HOOK, EFFECT_REJECTED },
	/* CDSConfig::has_unsupported_runtime_module_options() and Arguments::no_shared_spaces() */
	{ "CDS is disabled when ", TEST_CDS_ENABLED, EFFECT_REJECTED },
	{ "AOT cache is disabled when the", TEST_CDS_ENABLED, EFFECT_REJECTED },
	/* These two are said of a missing file as well. */
	{ "is incompatible with other specified", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ "Class data sharing is inconsistent", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ ": CDS Disabled", TEST_CDS_ENABLED, EFFECT_REJECTED },

	/* AOTClassLocation::check() and AOTClassLocationConfig::validate() */
	{ "is not the one used while building", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ " has changed.", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "Timestamp mismatch", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "File size mismatch", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "Required classpath entry does not", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ " does not exist", TEST_BASE, EFFECT_REJECTED, TAGGED },
	{ "classes are disabled because the file", TEST_CLASS_PATH, EFFECT_NO_APP_CLASSES },
	{ "directory is not empty", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "' must be a ", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "' must not exist", TEST_CLASS_PATH, EFFECT_REJECTED, TAGGED },
	{ "module path has fewer elements", TEST_MODULE_PATH, EFFECT_REJECTED },
	{ "classpath has fewer elements", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "boot classpath is longer than", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "The name of app classpath", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "The name of boot classpath", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "APP classpath mismatch", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "BOOT classpath mismatch", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "APP classpath is shorter", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "specified in the runtime -cp exists", TEST_CLASS_PATH, EFFECT_REJECTED },
	{ "and/or module path are not compatible", TEST_CLASS_PATH, EFFECT_REJECTED, SUMMARY },
	{ "shared class paths mismatch", TEST_CLASS_PATH, EFFECT_REJECTED, SUMMARY },

	/* FileMapInfo::map_or_load_heap_region() and map_heap_region_impl() */
	{ "disabled because archived full module", TEST_LINKED_CLASSES, EFFECT_NO_HEAP_OBJECTS,
	  LATE },
	{ "CDS heap data is ", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "CDS heap data cannot be used", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "Cannot use CDS heap data", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "CDS heap cannot be used", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "Archived objects are disabled", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "Unable to allocate region", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, TAGGED | LATE },
	{ "java heap region for archive", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "required address in java heap", TEST_HEAP_OBJECTS, EFFECT_NO_HEAP_OBJECTS, LATE },
	{ "mapped heap region", TEST_REGION_CRCS, EFFECT_NO_HEAP_OBJECTS, TAGGED | LATE },
	/* AOTCodeCache::Config::verify() */
	{ "cpu features are incompatible", TEST_CODE_PROCESSOR, EFFECT_NO_CODE, LATE | SUMMARY },
	{ "cpu features that are required", TEST_CODE_FEWER_FEATURES, EFFECT_NO_CODE, LATE },
	{ "cpu features that are additional", TEST_CODE_MORE_FEATURES, EFFECT_NO_CODE, LATE },
	{ "is different from the expected name", TEST_CODE_BLOB_NAME, EFFECT_NO_CODE,
	  TAGGED | LATE },
	{ "AOT Code Cache disabled: ", TEST_AOT_CODE, EFFECT_NO_CODE, LATE },
	{ "Consider adding -XX:+AOTCompatible", TEST_AOT_CODE, EFFECT_NO_CODE, LATE },
	{ "AOTStubCaching is disabled", TEST_AOT_CODE, EFFECT_NO_CODE, LATE },
	{ "Unable to use AOT Code Cache", TEST_UNTOLD, EFFECT_NO_CODE, LATE | SUMMARY },
	{ "Failed to link AdapterHandlerEntry", TEST_UNTOLD, EFFECT_NO_CODE, LATE | SUMMARY },
	/* MetaspaceShared::map_archive() and FileMapInfo::read_region() */
	{ "Unable to map CDS archive -- ", TEST_REGION_ALIGNMENT, EFFECT_REJECTED },
	{ "Failed to commit ", TEST_RESERVATION, EFFECT_REJECTED, TAGGED },
	{ "failed to map relocation bitmap", TEST_RESERVATION, EFFECT_REJECTED },

	/* CDSConfig::prepare_for_dumping(), MetaspaceShared::writing_error() and their callers */
	{ "when base CDS archive is not loaded", TEST_DUMP_BASE, EFFECT_NOT_DUMPED, LATE },
	{ "Dynamic archiving is disabled", TEST_DUMP_BASE, EFFECT_NOT_DUMPED, LATE },
	{ "AutoCreateSharedArchive is ignored", TEST_DUMP_BASE, EFFECT_NOT_DUMPED },
	{ "reduce the number of shared classes", TEST_DUMP_LIMIT, EFFECT_NOT_DUMPED, LATE },
	{ "non-empty directory '", TEST_DUMP_DIRECTORY, EFFECT_NOT_DUMPED, TAGGED | LATE },
	{ "non-empty directory in paths", TEST_DUMP_DIRECTORY, EFFECT_NOT_DUMPED, LATE },
	{ "Unable to create shared archive", TEST_DUMP_FILE, EFFECT_NOT_DUMPED, LATE },
	{ "Unable to create AOT cache", TEST_DUMP_FILE, EFFECT_NOT_DUMPED, LATE },
	{ "Unable to write to shared archive", TEST_DUMP_FILE, EFFECT_NOT_DUMPED, LATE },
	{ "Unable to write to AOT cache", TEST_DUMP_FILE, EFFECT_NOT_DUMPED, LATE },
	{ "Unable to seek to position", TEST_DUMP_FILE, EFFECT_NOT_DUMPED,
	  TAGGED | LATE | SUMMARY },
	{ "Unable to close the shared archive", TEST_DUMP_FILE, EFFECT_NOT_DUMPED, LATE },
	{ "Cannot archive the sub-graph referenced", TEST_DUMP_OBJECT, EFFECT_NOT_DUMPED, LATE },
	{ "Cannot archive, object (", TEST_DUMP_OBJECT, EFFECT_NOT_DUMPED, LATE },
	{ "archivedBootLayer not available", TEST_DUMP_BOOT_LAYER, EFFECT_NO_LINKED_CLASSES, LATE },
	{ "AOTClassLinking is not supported", TEST_DUMP_OPTION, EFFECT_NONE, LATE },
	{ "linking was enabled in training run but", TEST_DUMP_OPTION, EFFECT_NONE, LATE },
	{ "archiving without streaming not supported", TEST_DUMP_OPTION, EFFECT_NONE, LATE },
	{ ". Revert", TEST_DUMP_OPTION, EFFECT_NONE, TAGGED | LATE },
	{ "no class to be included in the dynamic", TEST_DUMP, EFFECT_NOT_DUMPED, LATE },
	{ "Please run with a larger Java heap", TEST_DUMP, EFFECT_NOT_DUMPED, LATE },
	{ "Must enable AllowArchivingWithJavaAgent", TEST_DUMP, EFFECT_NOT_DUMPED, LATE },
	{ "JVMTI agents are not allowed when dumping", TEST_DUMP, EFFECT_NOT_DUMPED, LATE },
	{ "occurred while writing the", TEST_DUMP, EFFECT_NOT_DUMPED, TAGGED | LATE | SUMMARY },
	{ "Encountered error while dumping", TEST_DUMP, EFFECT_NOT_DUMPED, LATE | SUMMARY },
	{ "Unexpected exception, use", TEST_DUMP, EFFECT_NOT_DUMPED, TAGGED | LATE | SUMMARY },
	{ "Dynamic dump has failed", TEST_DUMP, EFFECT_NOT_DUMPED, LATE | SUMMARY },
	{ "ArchiveClassesAtExit has failed", TEST_DUMP, EFFECT_NOT_DUMPED, LATE | SUMMARY },
	{ "Child process failed", TEST_DUMP, EFFECT_NOT_DUMPED, TAGGED | LATE | SUMMARY },

	/* MetaspaceShared::initialize_runtime_shared_and_meta_spaces() and map_archives() */
	{ "The top archive failed to load", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ "dynamic archive failed", TEST_UNTOLD, EFFECT_REJECTED, TAGGED | SUMMARY },
	{ "initialize dynamic archive", TEST_UNTOLD, EFFECT_REJECTED, TAGGED | SUMMARY },
	{ "Opening of static archive", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ "static archive failed", TEST_UNTOLD, EFFECT_REJECTED, TAGGED | SUMMARY },
	{ "Unable to map shared spaces", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ "Unable to use shared archive", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
	{ "Unable to use AOT cache", TEST_UNTOLD, EFFECT_REJECTED, SUMMARY },
};

static const struct complaint_form unknown = { "", TEST_UNKNOWN, EFFECT_UNKNOWN, LATE };

/* -Xlog pads the level to the widest that it has printed. JDK 17 has a prefix for its reasons. */
static const char *const tags[] = {
	"[warning][cds", "[error][cds",	  "[error  ][cds",     "[info][cds",	"[info ][cds",
	"[info   ][cds", "[warning][aot", "[error][aot",       "[error  ][aot", "[info][aot",
	"[info ][aot",	 "[info   ][aot", "UseSharedSpaces: ",
};

static const struct complaint_form *classify(const char *message, bool tagged)
{
	/* An exception's message may be the application's, and have any of the common words. */
	bool is_exception = after_prefix(message, "java.");

	for (size_t i = 0; i < ARRAY_LENGTH(forms); i++) {
		bool applies = !(forms[i].traits & TAGGED) ||
			       (tagged && (!is_exception || strstr(forms[i].words, "Exception")));

		if (applies && strstr(message, forms[i].words))
			return &forms[i];
	}
	return NULL;
}

/* The JDK's lib/modules is the first entry of every recorded class path. */
static bool names_modules_file(const char *message)
{
	const char *rest =
		after_part(message, "lib/modules") ?: after_part(message, "lib\\modules");

	return rest && strchr(" ',", *rest);
}

static bool is_from_next_start(const struct log *log, const struct complaint_form *form,
			       const char *message)
{
	const char *last_words = log->start.failures[FAILURE_ARCHIVE].text;

	if (log->start.gave_up || log->exited)
		return !last_words || !has_suffix(last_words, message);
	return log->block_kinds && !(form->traits & LATE);
}

/* A dump logs at level error what it does not go on from, and then that it has failed. */
static void blame_last_error(struct observation *start)
{
	struct seen_complaint *last =
		start->complaint_count ? &start->complaints[start->complaint_count - 1] : NULL;

	if (last && last->is_error && last->effect != EFFECT_REJECTED && !last->is_summary)
		last->effect = EFFECT_NOT_DUMPED;
}

/*
 * A dump may skip thousands of classes, so the lines of one form are soon only counted. Of unknown
 * lines the last is kept as well, since a cause tends to follow its circumstances.
 */
static struct seen_complaint *
place_complaint(struct observation *start, const struct complaint_form *form, const char *message)
{
	size_t alike = 0, most = form == &unknown ? UNKNOWN_LINES_KEPT : LIMIT_COMPLAINTS_ALIKE;

	for (size_t i = 0; i < start->complaint_count; i++) {
		struct seen_complaint *other = &start->complaints[i];

		if (other->words != form->words)
			continue;
		if (!strcmp(other->text, message))
			return NULL;
		if (++alike == most) {
			other->more++;
			return form == &unknown ? other : NULL;
		}
	}
	return APPEND(start->complaints, start->complaint_count);
}

static void add_complaint(struct log *log, const struct complaint_form *form, const char *message,
			  bool is_error)
{
	struct observation *start = &log->start;
	bool is_modules = form->topic == TEST_CLASS_PATH && names_modules_file(message);

	if (is_from_next_start(log, form, message))
		log_next_start(log);
	if (strstr(message, "Unable to map shared spaces") && !start->sharing)
		start->sharing = TRI_NO;
	if (form->effect == EFFECT_NOT_DUMPED && form->traits & SUMMARY)
		blame_last_error(start);
	struct seen_complaint *complaint = place_complaint(start, form, message);

	if (!complaint)
		return;
	log_claim(log);
	free(complaint->text);
	free(complaint->display);
	*complaint = (struct seen_complaint){
		.topic = is_modules ? TEST_MODULES_FILE : form->topic,
		.effect = form->effect,
		.is_summary = form->traits & SUMMARY,
		.words = form->words,
		.is_error = is_error,
		.text = xstrdup(message),
		.display = log_display(message, form == &unknown ? LINE_UNKNOWN : LINE_KNOWN),
		.line = keyword_scanner_line(&log->file->scanner),
		.more = complaint->more,
	};
}

static void read_complaint(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);
	const char *decorations_end = *text == '[' ? strstr(line, "] ") : NULL;
	bool tagged = decorations_end || after_prefix(text, "UseSharedSpaces: ");
	bool is_warning = decorations_end && !after_prefix(text, "[info");
	AUTO_FREE char *message =
		log_pattern_message(decorations_end ? text + (decorations_end + 2 - line) : text);
	const struct complaint_form *form = classify(message, tagged);

	if (!form && is_warning)
		form = &unknown;
	/* At level info, a dump tells of each class that it does not even try. */
	if (!form || form->topic == TEST_NONE ||
	    (tagged && !is_warning && form->topic == TEST_SKIPPED_CLASS))
		return;
	/* Without a tag, what stands before the JVM's sentence may be the application's. */
	bool starts_at_key =
		!tagged && isupper((unsigned char)*text) && !strstr(line, " setting (");

	add_complaint(log, form, starts_at_key ? line : message, after_prefix(text, "[error"));
	if (form == forms && !tagged) {
		/* fail_exit() in JDK 17's filemap.cpp gives its reason on the next line. */
		AUTO_FREE char *reason = log_pattern_next_message(text);

		form = classify(reason, true);
		if (form && form->topic != TEST_NONE)
			add_complaint(log, form, reason, true);
	}
	/* The line may hold another of the keys. */
	keyword_scanner_skip(&log->file->scanner, strlen(line) - 1);
}

void log_add_complaint_keys(struct keyword_scanner *scanner)
{
	for (size_t i = 0; i < ARRAY_LENGTH(tags); i++)
		keyword_scanner_add(scanner, tags[i], strlen(tags[i]), read_complaint);
	for (size_t i = 0; i < ARRAY_LENGTH(forms); i++) {
		if (!(forms[i].traits & TAGGED))
			keyword_scanner_add(scanner, forms[i].words, strlen(forms[i].words),
					    read_complaint);
	}
}
