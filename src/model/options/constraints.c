#include "model/options/constraints.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "model/budget/budget.h"
#include "model/options/parameters.h"

#define refuse(option, remedy, ...) \
	messages_add_about(messages, option, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

enum { MOST_USUAL_GC_THREADS = 64 };

static const char fix_value[] = "give the flag a value that the JVM allows";

/*
 * Flags that services often set, with values that every release takes under every collector, but
 * for the constraints in this file. The JVM's own ranges are wider, and a stripped libjvm.so hides
 * them.
 */
static const struct usual_values {
	const char *names;
	uint64_t least, most;
} usual_values[] = {
	{ "MinHeapFreeRatio|MaxHeapFreeRatio|MaxMetaspaceFreeRatio|G1NewSizePercent|"
	  "G1MaxNewSizePercent|InitiatingHeapOccupancyPercent|G1HeapWastePercent|"
	  "G1MixedGCLiveThresholdPercent|G1RSetUpdatingPauseTimePercent|"
	  "G1OldCSetRegionThresholdPercent|"
	  "AdaptiveSizePolicyWeight|TargetSurvivorRatio|GCTimeRatio|GCTimeLimit|GCHeapFreeLimit",
	  0, 100 },
	{ "MinMetaspaceFreeRatio", 0, 99 },
	{ "G1ReservePercent", 0, 50 },
	{ "NewRatio|SurvivorRatio|G1MixedGCCountTarget|MaxInlineLevel", 1, 32 },
	{ "MaxTenuringThreshold", 0, 15 },
	{ "TypeProfileLevel", 0, 2 }, /* Each of its three digits is 0, 1 or 2. */
	{ "TypeProfileLevel", 110, 112 },
	{ "TypeProfileLevel", 220, 222 },
	{ "TypeProfileWidth", 1, 8 },
	{ "StringDeduplicationAgeThreshold|G1ConcRefinementThreads", 1, 15 },
	{ "HeapDumpGzipLevel", 0, 9 },
	{ "ZCollectionInterval|ZAllocationSpikeTolerance|PerMethodRecompilationCutoff|"
	  "PerBytecodeRecompilationCutoff",
	  1, 100000 },
	{ "UseAVX", 0, 3 },
	{ "UseSSE", 2, 4 },
	{ "UseSVE", 0, 0 },
	{ "MaxVectorSize", 8, 64 },
	{ "MaxGCPauseMillis|CompileThreshold|MaxInlineSize|FreqInlineSize|InlineSmallCode", 1,
	  100000 },
	{ "AutoBoxCacheMax", 0, 100000 },
	{ "StringTableSize", 128, 2000000 },
	{ "SoftRefLRUPolicyMSPerMB|MaxJavaStackTraceDepth|G1PeriodicGCInterval|ZUncommitDelay|"
	  "ShenandoahUncommitDelay|ShenandoahGuaranteedGCInterval|TrimNativeHeapInterval|"
	  "GuaranteedSafepointInterval|SafepointTimeoutDelay",
	  0, 100000000 },
	{ "MaxNewSize", MIB(8), TIB(1) },
	{ "MaxDirectMemorySize|MetaspaceSize|SoftMaxHeapSize", 0, TIB(1) },
};

/* Texts that the JVM takes as they come, and locked switches that do no harm either way. */
static const char settled_flags[] =
	"NativeMemoryTracking|HeapDumpPath|ErrorFile|OnError|OnOutOfMemoryError|LogFile|"
	"DebugNonSafepoints|PrintNMTStatistics|LogVMOutput|DisplayVMOutput|ShowHiddenFrames|"
	"TrustFinalNonStaticFields|AllowArchivingWithJavaAgent|UseSecondarySupersTable|"
	"AOTAdapterCaching|AOTStubCaching|AOTReplayTraining|AbortVMOnAOTCodeFailure";

/* Switches that need no unlocking, and yet depend on the build, the processor or other flags. */
static const char delicate_switches[] =
	"DTraceAllocProbes|DTraceMethodProbes|DTraceMonitorProbes|ExtendedDTraceProbes|"
	"UseRTMLocking|DumpSharedSpaces|SegmentedCodeCache";

/* AOTModeConstraintFunc() and AOTCacheConstraintFunc() in jvmFlagConstraintsRuntime.cpp */
static char *aot_complaint(const struct target *target, enum flag_id id, const struct flag *flag)
{
	bool knows_required = target_traits(target)->knows_aot_mode_required;

	if (!flag->text && flag_is_honoured(target, FLAG_AOT_CACHE_OUTPUT))
		return xformat("%s cannot be empty", flag->option->flag_name);
	if (id != FLAG_AOT_MODE || text_matches(flag->option->value, "off|record|create|auto|on") ||
	    (knows_required && !strcmp(flag->option->value, "required")))
		return NULL;
	return xformat("Unrecognized value %s for AOTMode. Must be one of the following: off, "
		       "record, create, auto, on%s",
		       word_display(option_value_word(flag->option), SIZE_MAX),
		       knows_required ? ", required" : "");
}

static char *parse_complaint(const struct target *target, enum flag_id id, const struct flag *flag)
{
	if (id >= FLAG_AOT_CACHE && id <= FLAG_AOT_MODE)
		return aot_complaint(target, id, flag);
	/* ObjectAlignmentInBytesConstraintFunc() and GCCardSizeInBytesConstraintFunc() */
	if (id == FLAG_OBJECT_ALIGNMENT && !is_power_of_two(flag->number))
		return xformat("ObjectAlignmentInBytes (%" PRIu64 ") must be power of 2",
			       flag->number);
	bool needs_power =
		id == FLAG_CARD_SIZE ||
		(id == FLAG_LARGE_PAGE_SIZE && target_traits(target)->constrains_large_page_size);

	if (needs_power && !is_power_of_two(flag->number))
		return xformat("%s ( %" PRIu64 " ) must be a power of 2", flag->option->flag_name,
			       flag->number);
	return NULL;
}

bool constraints_check_at_parse(const struct target *target, enum flag_id id,
				const struct flag *flag, struct messages *messages)
{
	AUTO_FREE char *complaint = parse_complaint(target, id, flag);

	if (complaint)
		refuse(flag->option, fix_value, "%s; Improperly specified VM option '%s'",
		       complaint, option_flag_display(flag->option));
	return !complaint;
}

/* Two flags, of which the first may not exceed the second, with their defaults. */
static void check_order(const struct jvm_options *options, enum flag_id low_id, uint64_t low,
			enum flag_id high_id, uint64_t high, struct messages *messages)
{
	low = optional_or(options_number(options, low_id), low);
	high = optional_or(options_number(options, high_id), high);
	if (low > high)
		refuse(options_flag(options, low_id) ?: options_flag(options, high_id),
		       "give both flags, the minimum no larger than the maximum",
		       "%s (%" PRIu64 ") must be less than or equal to %s (%" PRIu64 ")",
		       flag_name(low_id), low, flag_name(high_id), high);
}

/* MinHeapFreeRatioConstraintFunc(), MinMetaspaceFreeRatioConstraintFunc() and
 * G1NewSizePercentConstraintFunc() */
static void check_percentages(const struct launch *launch, const struct collector *collector,
			      struct messages *messages)
{
	const struct jvm_options *options = launch->flags.options;
	bool any_ratio = collector == &collector_parallel ||
			 (collector == &collector_g1 &&
			  target_traits(&launch->target)->g1_allows_any_free_ratio);

	if (!options_last(options, OPTION_HEAP_FREE_RATIO))
		check_order(options, FLAG_MIN_HEAP_FREE, any_ratio ? 0 : 40, FLAG_MAX_HEAP_FREE,
			    any_ratio ? 100 : 70, messages);
	check_order(options, FLAG_MIN_METASPACE_FREE, 40, FLAG_MAX_METASPACE_FREE, 70, messages);
	if (collector == &collector_g1)
		check_order(options, FLAG_G1_NEW_PERCENT, 5, FLAG_G1_MAX_NEW_PERCENT, 60, messages);
}

void constraints_check_after_ergo(const struct launch *launch, const struct settings *settings,
				  struct messages *messages)
{
	const struct jvm_options *options = launch->flags.options;
	const struct jvm_option *tracking = options_flag(options, FLAG_NATIVE_TRACKING);
	const struct flag *mode = &launch->flags.of[FLAG_COMPILATION_MODE];
	const struct flag *compilers = &launch->flags.of[FLAG_COMPILER_COUNT];

	/* CompilationModeFlag::initialize() */
	if (mode->text &&
	    !text_matches(mode->text,
			  "default|normal|quick-only|high-only|high-only-quick-internal"))
		refuse(mode->option, "use quick-only or high-only",
		       "Unsupported compilation mode '%s'", mode->text);
	/* NMTUtil::parse_tracking_level() */
	if (tracking && !text_matches(tracking->value, "off|summary|detail"))
		refuse(tracking, fix_value,
		       "Syntax error, expecting -XX:NativeMemoryTracking=[off|summary|detail]");
	/* CICompilerCountConstraintFunc() */
	if (compilers->option && compilers->number < budget_compiler_kinds(launch))
		refuse(compilers->option,
		       "raise it, or keep to one compiler with -XX:TieredStopAtLevel=1",
		       "CICompilerCount (%" PRIu64 ") must be at least %u", compilers->number,
		       budget_compiler_kinds(launch));
	/* SoftMaxHeapSizeConstraintFunc() */
	if (options_number(options, FLAG_SOFT_MAX_HEAP).value > settings->heap_size)
		refuse(options_flag(options, FLAG_SOFT_MAX_HEAP), "lower it, or raise -Xmx",
		       "SoftMaxHeapSize must be less than or equal to the maximum heap size");
	check_percentages(launch, settings->collector, messages);
}

/* Why an option that was not refused may still end the start. */
enum doubt {
	DOUBT_NONE,
	DOUBT_NO_TABLE,
	DOUBT_ONLY_NAMED,
	DOUBT_VALUE,
	DOUBT_COUNT,
};

static bool has_usual_value(const struct jvm_option *option)
{
	uint64_t value;

	for (size_t i = 0; i < ARRAY_LENGTH(usual_values); i++) {
		if (text_matches(option->flag_name, usual_values[i].names) &&
		    size_parse_jvm(option->value, &value) && value >= usual_values[i].least &&
		    value <= usual_values[i].most)
			return true;
	}
	if (!strcmp(option->flag_name, "CompileCommand"))
		return compile_command_is_usual(option);
	return text_matches(option->flag_name, settled_flags);
}

/*
 * ConcGCThreadsConstraintFunc() and ShenandoahArguments::initialize() hold ConcGCThreads against
 * ParallelGCThreads. For G1, the default of that depends on the cores.
 */
static uint64_t most_concurrent_threads(const struct launch *launch)
{
	const struct flags *flags = &launch->flags;
	const struct collector *collector =
		collector_select(&launch->target, &launch->machine, flags, NULL);
	bool may_be_g1 = collector == &collector_g1 || !flags->of[collector->flag].given;
	uint64_t workers = flags->of[FLAG_GC_THREADS].number;
	uint64_t cores = flags->of[FLAG_PROCESSORS].number ?: launch->machine.cores;

	if (may_be_g1 && target_traits(&launch->target)->g1_limits_concurrent_threads)
		return workers ?: budget_usual_workers(cores);
	return collector == &collector_shenandoah && workers ? workers : MOST_USUAL_GC_THREADS;
}

static bool doubts_modelled(const struct launch *launch, enum flag_id id)
{
	const struct flag *flag = &launch->flags.of[id];

	if (id == FLAG_SHENANDOAH_MODE)
		return strcmp(flag->text ?: "", "satb") != 0;
	if (id == FLAG_CONCURRENT_GC_THREADS)
		return flag->number > most_concurrent_threads(launch);
	return id == FLAG_JVMCI && flag->number;
}

static bool has_property(const struct jvm_options *options, const char *start)
{
	bool found = false;

	for_each_option (option, options)
		found |= after_prefix(word_text(option->word), start) != NULL;
	return found;
}

/* ConnectorBootstrap.startRemoteConnectorServer(): with a port, it wants a file of passwords. */
static bool management_reads_files(const struct jvm_options *options)
{
	return has_property(options, "-Dcom.sun.management.config.file") ||
	       (has_property(options, "-Dcom.sun.management.jmxremote.port") &&
		!has_property(options, "-Dcom.sun.management.jmxremote.authenticate=false"));
}

/* The agent cannot be loaded twice, nor listen on a port that JMX takes. */
static bool debugger_has_rival(const struct jvm_options *options, const struct jvm_option *debugger)
{
	for_each_option (option, options) {
		const char *word = word_text(option->word);
		const char *port = option->rule->module ? after_part(word, ".port=") : NULL;

		if (option != debugger && text_matches(word, "-agent*jdwp*|-Xrunjdwp*"))
			return true;
		if (port && strstr(debugger->value, port))
			return true;
	}
	return false;
}

static bool doubts_other(const struct launch *launch, const struct jvm_option *option)
{
	const struct jvm_options *options = launch->flags.options;

	/* The gate's check of the program looks on the module path. */
	if (option_adds_modules(option) && !option->modules_found &&
	    (option->rule->module || !options_last(options, OPTION_MODULE_PATH)))
		return true;
	if (option->rule->id == OPTION_LOG)
		return !options->log_tags.count;
	if (!option->rule->unchecked)
		return false;
	if (option->rule->id == OPTION_PROPERTY && option->rule->module)
		return management_reads_files(options);
	/* The gate looks for the agent's libraries, in a JDK for Linux. */
	if (debugger_option_is_usual(option) && launch->target.system == &system_linux)
		return debugger_has_rival(options, option);
	return option->rule->id != OPTION_FLIGHT_RECORDER || !recorder_option_is_usual(option);
}

static enum doubt doubt_of(const struct launch *launch, const struct jvm_option *option)
{
	const struct flag_declaration *declaration = &option->declaration;
	const char *name = option->flag_name;

	if (option->rule->id != OPTION_FLAG)
		return doubts_other(launch, option) ? DOUBT_VALUE : DOUBT_NONE;
	const struct flag_rule *rule = flag_rule_by_name(&launch->target, name);

	if (rule)
		return doubts_modelled(launch, rule->id) ? DOUBT_VALUE : DOUBT_NONE;
	if (declaration->presence == FLAG_ABSENT || flag_is_modelled(name))
		return DOUBT_NONE; /* It is refused, or ignored. */
	if (declaration->presence != FLAG_DECLARED)
		return declaration->presence == FLAG_UNASKED ? DOUBT_NO_TABLE : DOUBT_ONLY_NAMED;
	bool is_plain_switch = declaration->type == FLAG_TYPE_BOOL &&
			       (declaration->lock == LOCK_NONE ||
				(option->sign == '-' && strstr(name, "Intrinsic"))) &&
			       !text_matches(name, delicate_switches);

	return is_plain_switch || has_usual_value(option) ? DOUBT_NONE : DOUBT_VALUE;
}

char *constraints_not_checked(const struct launch *launch, const struct messages *messages)
{
	static const char *const leads[] = {
		[DOUBT_NO_TABLE] = "there is no JDK's flag table to judge",
		[DOUBT_ONLY_NAMED] = "the JVM has only the name, and may ignore or refuse",
		[DOUBT_VALUE] = "the JVM may yet refuse the value of",
	};
	AUTO_STRINGS struct strings clauses = { 0 };

	for (enum doubt doubt = DOUBT_NO_TABLE; doubt < DOUBT_COUNT; doubt++) {
		AUTO_STRINGS struct strings names = { 0 };

		for_each_option (option, launch->flags.options) {
			if (doubt_of(launch, option) != doubt || messages_mention(messages, option))
				continue;
			strings_add(&names, "%s", option_name(option));
		}
		AUTO_FREE char *list = strings_join(&names, ", ");

		if (names.count)
			strings_add(&clauses, "%s %s", leads[doubt], list);
	}
	return clauses.count ? strings_join(&clauses, "; ") : NULL;
}
