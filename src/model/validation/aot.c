/* The tests of what an archive holds beyond plain classes: heap objects, linked classes and code.
 */
#include <string.h>

#include "base/alloc.h"
#include "model/options/option.h"
#include "model/validation/validation.h"

static const struct jvm_options *options_of(const struct validator *validator)
{
	return validator->launch->flags.options;
}

/* ArchiveHeapLoader::can_use(). If the collector cannot, the JVM still maps the classes. */
static bool can_load_heap(const struct validator *validator)
{
	const struct settings *settings = validator->settings;
	const struct archive *base = validator->files->base;
	int since = settings->compressed_oops ? settings->collector->loads_heap_since
					      : settings->collector->loads_wide_heap_since;

	return !base || base->synthetic || base->streamed_heap ||
	       (since && validator->launch->target.release.feature >= since);
}

static void validate_heap_objects(struct validator *validator)
{
	const struct settings *settings = validator->settings;
	const struct archive *archive = validator->archive;

	if (!archive->has_heap || archive->compressed_oops != settings->compressed_oops ||
	    can_load_heap(validator))
		return;
	mismatch_add(validator, TEST_HEAP_OBJECTS, LOSS_HEAP_OBJECTS,
		     "holds heap objects, which %s cannot load in JDK %d%s: the JVM makes them "
		     "anew, and starts more slowly",
		     settings->collector->name, validator->launch->target.release.feature,
		     settings->compressed_oops || settings->collector->lacks_compressed_oops
			     ? ""
			     : " without compressed oops");
	mismatch_remedy(validator, "%srun with -XX:+UseG1GC",
			archive->could_stream_heap ? "dump with -XX:+AOTStreamableObjects, or "
						   : "");
}

static const struct {
	enum option_id id;
	const char *name;
} module_options[] = {
	[MODULE_MAIN] = { OPTION_MAIN_MODULE, "--module" },
	[MODULE_ADD_EXPORTS] = { OPTION_ADD_EXPORTS, "--add-exports" },
	[MODULE_ADD_MODULES] = { OPTION_ADD_MODULES, "--add-modules" },
	[MODULE_NATIVE_ACCESS] = { OPTION_NATIVE_ACCESS, "--enable-native-access" },
	[MODULE_ADD_OPENS] = { OPTION_ADD_OPENS, "--add-opens" },
	[MODULE_ADD_READS] = { OPTION_ADD_READS, "--add-reads" },
};

/*
 * Modules::ArchivedProperty::get_flattened_value(): sorted, without repeats, and "" for none.
 * `causes` gets a remark for each option that adds a module by itself.
 */
static char *flattened_value(const struct jvm_options *options, enum option_id id,
			     struct strings *causes)
{
	AUTO_STRINGS struct strings words = { 0 }, unique = { 0 };

	for_each_option (option, options) {
		if (option->rule->id == id && id == OPTION_MAIN_MODULE)
			return xstrndup(option->value, strcspn(option->value, "/"));
		if (option->rule->id == id)
			strings_split(&words, option->value, ',');
		if (id == OPTION_ADD_MODULES && option->rule->module) {
			strings_add(&words, "%s", option->rule->module);
			strings_add(causes, " (%s adds %s)", option->text, option->rule->module);
		}
	}
	strings_sort(&words);
	for (size_t i = 0; i < words.count; i++) {
		if (!i || strcmp(words.items[i], words.items[i - 1]) != 0)
			strings_add(&unique, "%s", words.items[i]);
	}
	return strings_join(&unique, ",");
}

/* Modules::ArchivedProperty::runtime_check() */
static void validate_module_options(struct validator *validator,
				    const struct module_options *dumped)
{
	const struct run_facts *run = validator->files->run;

	for (enum module_option option = 0; option < MODULE_OPTION_COUNT; option++) {
		AUTO_STRINGS struct strings causes = { 0 };
		AUTO_FREE char *value =
			flattened_value(options_of(validator), module_options[option].id, &causes);
		AUTO_FREE char *cause = strings_join(&causes, "");
		const char *dump = dumped->values[option] ?: "",
			   *name = module_options[option].name;

		if (!strcmp(value, dump))
			continue;
		if (option == MODULE_MAIN ? !run->knows_command : !run->knows_module_options) {
			mismatch_add(validator, TEST_LINKED_CLASSES, LOSS_UNKNOWN,
				     "for %s, give the java command line after --", name);
			continue;
		}
		mismatch_reject(
			validator, TEST_LINKED_CLASSES,
			"has AOT-linked classes and was dumped with %s %s, but this run has %s%s",
			name, *dump ? dump : "unset", *value ? value : "it unset", cause);
		mismatch_remedy(validator,
				"give the same %s to the training run, the dump and this run",
				name);
	}
}

/*
 * FileMapInfo::validate_aot_class_linking(). Linked classes need the archived module graph, which
 * is among the heap objects of the base.
 */
static void validate_linked_classes(struct validator *validator)
{
	const struct archive *base = validator->files->base;

	for_each_option (option, options_of(validator)) {
		if (option->rule->bans != BANS_LINKED_CLASSES)
			continue;
		mismatch_reject(validator, TEST_LINKED_CLASSES,
				"has AOT-linked classes, which cannot be used with %s",
				option->text);
		mismatch_remedy(validator, "remove that option, or dump with -XX:-AOTClassLinking");
	}
	if (!can_load_heap(validator)) {
		mismatch_reject(validator, TEST_LINKED_CLASSES,
				"has AOT-linked classes, which need the archived heap objects that "
				"%s cannot load",
				validator->settings->collector->name);
		mismatch_remedy(validator, "dump with the collector of this run");
	}
	if (base && base->module_options && validator->files->run->knows_flags)
		validate_module_options(validator, base->module_options);
}

void validate_aot_contents(struct validator *validator)
{
	if (validator->archive->aot_linked == TRI_YES)
		validate_linked_classes(validator);
	if (validator->files->run->knows_flags)
		validate_heap_objects(validator);
}

static void lose_code(struct validator *validator, const char *dumped, const char *running)
{
	mismatch_add(
		validator, TEST_AOT_CODE, LOSS_AOT_CODE,
		"holds AOT code for %s, but this run has %s. The classes are used without the code",
		dumped, running);
}

static struct label oops_label(unsigned shift, bool based)
{
	return label_format("oops with shift %u and %s", shift, based ? "a base" : "no base");
}

static void validate_code_oops(struct validator *validator, unsigned shift, bool based)
{
	const struct archive *archive = validator->archive;
	const struct settings *settings = validator->settings;

	/* Code made with -XX:+AOTCompatibleOopCompression has the JVM arrange the heap to suit. */
	if (!settings->compressed_oops || !archive->compressed_oops || archive->suits_any_heap ||
	    (shift == archive->code.oop_shift && based == archive->code.oop_base))
		return;
	AUTO_FREE char *running = xformat("%s for its heap of %s", oops_label(shift, based).text,
					  size_label(settings->heap_size).text);

	lose_code(validator, oops_label(archive->code.oop_shift, archive->code.oop_base).text,
		  running);
	mismatch_remedy(validator, "dump with -Xmx%s, or run with the dump's -Xmx%s",
			size_flag_label(settings->heap_size).text,
			size_flag_label(archive->max_heap_size).text);
}

static void validate_code_assertions(struct validator *validator, enum tristate dumped,
				     enum option_id id, const char *on, const char *off)
{
	const struct jvm_option *last = options_last(options_of(validator), id);
	bool enabled = last && last->rule->number;

	if (dumped == TRI_UNKNOWN || dumped == tristate_of(enabled))
		return;
	lose_code(validator, enabled ? off : on, enabled ? on : off);
	mismatch_remedy(validator, "dump and run with the same assertions");
}

/* AOTCodeCache::Config::verify() */
void validate_aot_code(struct validator *validator, unsigned oop_shift, bool oop_base)
{
	const struct archive *base = validator->archive = validator->files->base;
	const struct collector *collector = validator->settings->collector;

	if (!archive_runs_code(base, validator->launch, validator->aot_cache) ||
	    !base->code.collector || !validator->files->run->knows_flags)
		return;
	if (base->code.collector != collector) {
		lose_code(validator, base->code.collector->name, collector->name);
		mismatch_remedy(validator, "name the same collector for the dump and the run");
	}
	validate_code_oops(validator, oop_shift, oop_base);
	validate_code_assertions(validator, base->code.assertions, OPTION_ASSERTIONS, "-ea", "-da");
	validate_code_assertions(validator, base->code.system_assertions, OPTION_SYSTEM_ASSERTIONS,
				 "-esa", "-dsa");
}
