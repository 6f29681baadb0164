/* What an archive holds beyond plain classes: heap objects, linked classes and profiles. */
#include "input/archive/aot.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/check/context.h"
#include "base/alloc.h"

void check_agents(struct check_context *context)
{
	static const char flag[] = "AllowArchivingWithJavaAgent";
	bool native = options_last(context->run, OPTION_NATIVE_AGENT);

	for_each_archive (checked, context) {
		if (checked->header->allows_agents && check_needs_flags(context) &&
		    options_switch(context->run, flag) != TRI_YES)
			finding_set_fix(
				check_reject(context, checked,
					     "was dumped with -XX:+%s, but this run lacks it",
					     flag),
				"dump without it, or run with -XX:+UnlockDiagnosticVMOptions "
				"-XX:+%s",
				flag);
		if (native)
			check_skip(context,
				   "a native agent turns CDS off if it asks for early class hooks");
		if (checked->header->allows_agents || native ||
		    options_last(context->run, OPTION_JAVA_AGENT) ||
		    options_last(context->run, OPTION_JDWP_AGENT))
			check_pass(context, "none keeps the JVM from mapping the archive");
	}
}

void check_class_loader(struct check_context *context)
{
	const char *loader = options_value(context->run, OPTION_SYSTEM_LOADER);

	for_each_archive (checked, context) {
		if (loader && checked->layer->class_path.has_app_classes &&
		    checked->header->archive.aot_linked != TRI_YES)
			finding_set_fix(
				check_add_finding(
					context, checked, FINDING_APP_CLASSES_UNUSED,
					"gives only the JDK's own classes to a run whose system "
					"class loader is %s",
					loader),
				"remove -Djava.system.class.loader");
	}
}

/* Heap objects. */

static bool has_heap(const struct archive_header *header)
{
	for (unsigned i = 0; i < header->region_count; i++) {
		if (header->regions[i].is_heap && header->regions[i].used)
			return true;
	}
	return false;
}

static bool can_use_heap(const struct check_context *context, const struct checked_archive *base)
{
	const struct start *start = &context->scenario->start;

	return archive_heap_is_usable(&start->launch.target, &start->settings,
				      &base->header->archive);
}

void check_heap_objects(struct check_context *context)
{
	const struct settings *settings = &context->scenario->start.settings;
	struct checked_archive *base = check_base_layer(context);

	if (!base && context->archive_count)
		check_skip(context, "they are in the base archive, which was not read");
	if (!base || !has_heap(base->header) || !check_needs_flags(context))
		return;
	if (base->mismatches & BIT(MISMATCH_COMPRESSED_OOPS))
		check_skip(context, "they are for the other kind of oops altogether");
	else if (!can_use_heap(context, base))
		finding_set_fix(
			check_add_finding(
				context, base, FINDING_HEAP_OBJECTS_UNUSABLE,
				"holds heap objects, which %s cannot load in JDK %d%s: the JVM "
				"makes them anew, and starts more slowly",
				settings->collector->name,
				scenario_target(context->scenario)->release.feature,
				settings->compressed_oops ||
						settings->collector->lacks_compressed_oops
					? ""
					: " without compressed oops"),
			base->header->format->at.streamed_heap
				? "dump with -XX:+AOTStreamableObjects, or run with -XX:+UseG1GC"
				: "run with -XX:+UseG1GC");
	check_pass(context, "%s can load them", settings->collector->name);
}

/* AOT-linked classes. */

static const char *const module_option_names[] = {
	[MODULE_MAIN] = "--module",
	[MODULE_ADD_EXPORTS] = "--add-exports",
	[MODULE_ADD_MODULES] = "--add-modules",
	[MODULE_NATIVE_ACCESS] = "--enable-native-access",
	[MODULE_ADD_OPENS] = "--add-opens",
	[MODULE_ADD_READS] = "--add-reads",
};

/* The option as the JVM would record it for this run: sorted, without repeats, and "" for none. */
static char *run_value(const struct check_context *context, enum module_option option,
		       struct strings *causes)
{
	static const enum option_id ids[] = {
		[MODULE_MAIN] = OPTION_MAIN_MODULE,
		[MODULE_ADD_EXPORTS] = OPTION_ADD_EXPORTS,
		[MODULE_ADD_MODULES] = OPTION_ADD_MODULES,
		[MODULE_NATIVE_ACCESS] = OPTION_NATIVE_ACCESS,
		[MODULE_ADD_OPENS] = OPTION_ADD_OPENS,
		[MODULE_ADD_READS] = OPTION_ADD_READS,
	};
	enum option_id id = ids[option];
	AUTO_STRINGS struct strings words = { 0 }, unique = { 0 };

	for_each_option (given, context->run) {
		if (given->rule->id == id && id == OPTION_MAIN_MODULE)
			return xstrndup(given->value, strcspn(given->value, "/"));
		if (given->rule->id == id)
			path_list_split(given->value, ',', &words);
		if (!given->rule->module || id != OPTION_ADD_MODULES)
			continue;
		strings_add(&words, "%s", given->rule->module);
		strings_add(causes, " (%.*s adds %s)", option_name_length(given), given->text,
			    given->rule->module);
	}
	strings_sort(&words);
	for (size_t i = 0; i < words.count; i++) {
		if (!i || strcmp(words.items[i], words.items[i - 1]) != 0)
			strings_add(&unique, "%s", words.items[i]);
	}
	return strings_join(&unique, ",");
}

static void match_module_options(struct check_context *context, struct checked_archive *linked,
				 const struct checked_archive *base)
{
	CLEANUP(module_options_deinit) struct module_options dumped;
	AUTO_ERROR struct error *error =
		module_options_read(&base->layer->file, base->header, &dumped);

	if (error) {
		check_skip(context, "%s", error->message);
		return;
	}
	for (enum module_option option = 0; option < MODULE_OPTION_COUNT; option++) {
		AUTO_STRINGS struct strings causes = { 0 };
		AUTO_FREE char *run = run_value(context, option, &causes);
		AUTO_FREE char *cause = strings_join(&causes, "");
		const char *dump = dumped.values[option] ?: "";

		if (!strcmp(run, dump))
			continue;
		/* Bare flags name no main module, and a running JVM shows only its -XX flags. */
		if (!context->knows_command &&
		    (option == MODULE_MAIN || context->scenario->running))
			check_skip(context, "for %s, give the java command line after --",
				   module_option_names[option]);
		else
			finding_set_fix(
				check_reject(
					context, linked,
					"has AOT-linked classes and was dumped with %s %s, but "
					"this run has %s%s",
					module_option_names[option], *dump ? dump : "unset",
					*run ? run : "it unset", cause),
				"give the same %s to the training run, the dump and this run",
				module_option_names[option]);
	}
}

static void find_forbidding_options(struct check_context *context, struct checked_archive *linked)
{
	for_each_option (option, context->run) {
		if (option->rule->bans == BANS_LINKED_CLASSES)
			finding_set_fix(
				check_reject(
					context, linked,
					"has AOT-linked classes, which cannot be used with %.*s",
					option_name_length(option), option->text),
				"remove that option, or dump with -XX:-AOTClassLinking");
	}
}

void check_linked_classes(struct check_context *context)
{
	const struct checked_archive *base = check_base_layer(context);

	for_each_archive (checked, context) {
		if (checked->header->archive.aot_linked == TRI_UNKNOWN)
			check_skip(context, "it is not known where this release marks them");
		if (checked->header->archive.aot_linked != TRI_YES || !check_needs_flags(context))
			continue;
		find_forbidding_options(context, checked);
		if (!base) {
			check_skip(
				context,
				"the module options are in the base archive, which was not read");
			continue;
		}
		check_reject_mismatch(context, checked, MISMATCH_LINKED_HEAP);
		match_module_options(context, checked, base);
		check_pass(context,
			   "the module options are those of the dump, and none forbids them");
	}
}

/* Profiles. */

void check_profile_flags(struct check_context *context)
{
	const struct target *target = scenario_target(context->scenario);
	bool graal = options_switch(context->run, "UseJVMCICompiler") == TRI_YES;
	const struct {
		const char *name;
		uint64_t usual;
	} flags[] = {
		[PROFILE_LEVEL] = { "TypeProfileLevel",
				    target_is_64_bit(target) &&
						    target->variant == &variant_server && !graal
					    ? 111
					    : 0 },
		[PROFILE_ARGS_LIMIT] = { "TypeProfileArgsLimit", 2 },
		[PROFILE_PARMS_LIMIT] = { "TypeProfileParmsLimit", 2 },
		[PROFILE_WIDTH] = { "TypeProfileWidth", graal ? 8 : 2 },
	};
	struct checked_archive *base = check_base_layer(context);

	if (!base || !check_runs_aot_cache(context) ||
	    options_switch(context->run, "AOTReplayTraining") == TRI_NO)
		return;
	for (enum profile_flag flag = 0; flag < PROFILE_FLAG_COUNT; flag++) {
		struct optional dumped = aot_profile_flag(base->header, flag);
		const struct jvm_option *given = options_flag(context->run, flags[flag].name);
		uint64_t value = flags[flag].usual;

		if (!dumped.set || !check_needs_flags(context))
			return;
		if (given && !size_parse_jvm(given->value, &value))
			check_skip(context, "%s is no number", given->text);
		else if (value != dumped.value)
			finding_set_fix(check_reject(context, base,
						     "holds profiles made with -XX:%s=%" PRIu64
						     ", but this run has %" PRIu64,
						     flags[flag].name, dumped.value, value),
					"run with -XX:%s=%" PRIu64
					", or train and dump with %" PRIu64,
					flags[flag].name, dumped.value, value);
	}
	check_pass(context, "they are those of the training run");
}
