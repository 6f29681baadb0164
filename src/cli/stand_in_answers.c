/* What start scripts ask of java before they launch it, in the forms that they search. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/stand_in.h"
#include "jdk/binary/libjvm.h"
#include "jdk/class_file.h"

struct identity {
	const struct target *target;
	const char *build;   /* java.runtime.version: "25.0.2+10-LTS" */
	const char *version; /* java.version: "25.0.2" */
	const char *date;
};

static struct identity identify(const struct scenario *scenario, struct arena *arena)
{
	const struct target *target = scenario_target(scenario);
	struct identity identity = { target };
	const char *number = target->release.name.text;
	AUTO_FREE char *date = jdk_release_value(&scenario->jdk, "JAVA_VERSION_DATE");

	identity.build =
		arena_adopt(arena, jdk_release_value(&scenario->jdk, "JAVA_RUNTIME_VERSION")
					   ?: xstrdup(number));
	/* VersionProps: the numbers, and any pre-release word such as "-ea" that follows them. */
	size_t length = strspn(identity.build, "0123456789.");

	if (identity.build[length] == '-')
		length += 1 + strcspn(identity.build + length + 1, "+-");
	identity.version = arena_copy(arena, identity.build, length);
	identity.date = arena_format(arena, "%s%s%s", date ? " " : "", date ?: "",
				     strstr(identity.build, "-LTS") ? " LTS" : "");
	return identity;
}

static struct label vm_name(const struct target *target)
{
	return label_format("OpenJDK %s%s", target_is_64_bit(target) ? "64-Bit " : "",
			    target->variant->vm_name);
}

/* VersionProps.print(). The options with two dashes write to standard output, without quotes. */
static void print_version(const struct scenario *scenario, const struct identity *identity,
			  bool two_dashes)
{
	const struct start *start = &scenario->start;

	fprintf(two_dashes ? stdout : stderr,
		"openjdk %s%s%s%s\nOpenJDK Runtime Environment (build %s)\n%s (build %s, %s "
		"mode%s)\n",
		two_dashes ? "" : "version \"", identity->version, two_dashes ? "" : "\"",
		identity->date, identity->build, vm_name(identity->target).text, identity->build,
		start->launch.flags.interpreted ? "interpreted" : "mixed",
		start->cds.base ? ", sharing" : "");
}

/* LauncherHelper.showSettings(), as far as the JDK's files tell. */
static void print_settings(const struct scenario *scenario, const struct identity *identity)
{
	const struct target *target = identity->target;

	fprintf(stderr,
		"Property settings:\n"
		"    java.class.version = %d.0\n"
		"    java.home = %s\n"
		"    java.runtime.version = %s\n"
		"    java.specification.version = %d\n"
		"    java.version = %s\n"
		"    java.vm.name = %s\n"
		"    java.vm.specification.version = %d\n"
		"    java.vm.version = %s\n"
		"    sun.arch.data.model = %u\n\n",
		class_file_major(target->release.feature),
		scenario->jdk.home ? scenario->jdk.home->path : "", identity->build,
		target->release.feature, identity->version, vm_name(target).text,
		target->release.feature, identity->build, 8 * target->cpu->word_bytes);
}

static void print_modules(const struct scenario *scenario, const struct identity *identity)
{
	AUTO_FREE char *list = jdk_release_value(&scenario->jdk, "MODULES");
	AUTO_STRINGS struct strings modules = { 0 };

	strings_split(&modules, list ?: "", ' ');
	strings_sort(&modules);
	for (size_t i = 0; i < modules.count; i++)
		printf("%s@%s\n", modules.items[i], identity->version);
}

/* The value of a flag that ergonomics set and that the model works out. */
static struct optional ergonomic_value(const struct start *start, const char *name)
{
	const struct flag_rule *rule = flag_rule_by_name(&start->launch.target, name);
	const struct settings *settings = &start->settings;

	if (rule && rule->id == FLAG_MAX_HEAP)
		return optional_of(settings->heap_size);
	if (rule && rule->id == FLAG_COMPRESSED_OOPS)
		return optional_of(settings->compressed_oops);
	return (struct optional){ rule && rule->id == settings->collector->flag, true };
}

static struct label value_label(const struct vmflag *flag, union flag_value value)
{
	if (flag->type == FLAG_TYPE_BOOL)
		return label_format("%s", value.natural ? "true" : "false");
	if (flag->type == FLAG_TYPE_DOUBLE)
		return label_format("%f", value.real);
	if (flag_type_is_signed(flag->type))
		return label_format("%" PRId64,
				    flag->width == 4 ? (int32_t)value.integer : value.integer);
	return label_if(flag_type_is_number(flag->type), "%" PRIu64, value.natural);
}

/* JVMFlag::print_on(). A flag that other ergonomics would change shows its default. */
static void print_flag(const struct scenario *scenario, const struct vmflag *flag)
{
	static const char *const types[] = { "bool",	 "int",	   "uint",   "intx",  "uintx",
					     "uint64_t", "size_t", "double", "ccstr", "ccstrlist" };
	union flag_value value = { view_uint(&scenario->jdk.file->binary.view, flag->value_address,
					     flag->width) };
	struct optional ergonomic = ergonomic_value(&scenario->start, flag->name);
	const char *origin = ergonomic.set ? "ergonomic" : "default";

	for_each_option (option, &scenario->command_line.options) {
		if (!option->flag_name || strcmp(option->flag_name, flag->name) != 0)
			continue;
		origin = "command line";
		value.natural = option->sign == '+';
		if (flag_type_is_number(flag->type))
			flag_value_parse(scenario_target(scenario), flag->type, option->value,
					 &value);
	}
	value.natural = optional_or(ergonomic, value.natural);
	printf("%9s %-40s = %-30s %20s {%s}\n", types[flag->type], flag->name,
	       value_label(flag, value).text, "{product}", origin);
}

/* JVMFlag::printFlags() leaves out what is locked. */
static void print_flags(const struct scenario *scenario)
{
	const struct flags *flags = &scenario->start.launch.flags;
	struct vmflag_table table = libjvm_flag_table(scenario->jdk.file);
	struct vmflag flag;

	puts("[Global flags]");
	for (uint64_t index = 0; index < table.count; index++) {
		if (!vmflag_at(&table, index, &flag) || flag.type > FLAG_TYPE_CCSTRLIST)
			continue;
		enum flag_lock lock = flag_table_lock(flag.kind, false);

		if (lock == LOCK_NONE ||
		    (lock == LOCK_DIAGNOSTIC && flag_on(flags, FLAG_UNLOCK_DIAGNOSTIC)) ||
		    (lock == LOCK_EXPERIMENTAL && flag_on(flags, FLAG_UNLOCK_EXPERIMENTAL)))
			print_flag(scenario, &flag);
	}
}

/* Prints what one option asks for. False if that is not known. */
static bool answer_option(const struct scenario *scenario, const struct identity *identity,
			  const struct jvm_option *option)
{
	const char *word = word_text(option->word);
	bool has_jdk = scenario->jdk.home && !scenario->jdk.library_unread;

	if (text_matches(word, "-version|--version"))
		print_version(scenario, identity, word[1] == '-');
	else if (!strcmp(word, "-fullversion"))
		fprintf(stderr, "openjdk full version \"%s\"\n", identity->build);
	else if (!strcmp(word, "--full-version"))
		printf("openjdk %s\n", identity->build);
	else if (text_matches(word, "-XshowSettings|-XshowSettings:all|-XshowSettings:properties"))
		print_settings(scenario, identity);
	else if (has_jdk && !strcmp(word, "--list-modules"))
		print_modules(scenario, identity);
	else if (has_jdk && text_matches(word, "-XX:+PrintFlagsFinal|-XX:+PrintFlagsInitial"))
		print_flags(scenario);
	else if (option->rule->id == OPTION_FLAG)
		return (has_jdk || option_bears_on_layout(option)) &&
		       !after_prefix(word, "-XX:+Print");
	else
		return option->rule->id != OPTION_VERSION && option->rule->id != OPTION_QUERY &&
		       !after_prefix(word, "-XshowSettings");
	return true;
}

bool stand_in_answer(const struct scenario *scenario, int *status)
{
	const struct jvm_options *options = &scenario->command_line.options;
	const struct message *refusal = messages_fatal(&scenario->start.messages);
	AUTO_ARENA struct arena arena = { 0 };
	struct identity identity = identify(scenario, &arena);
	bool answered = true;

	*status = scenario->start.probability == 0 || scenario->command_line.unread.count;
	if (*status) {
		fprintf(stderr, "%s\nError: Could not create the Java Virtual Machine.\n",
			refusal ? refusal->text : "Error occurred during initialization of VM");
		return true;
	}
	for_each_option (option, options)
		answered &= answer_option(scenario, &identity, option);
	return answered;
}
