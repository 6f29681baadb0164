/* Reads JVM options as HotSpot does, and refuses in its words what it refuses. */
#include <string.h>

#include "base/alloc.h"
#include "model/options/constraints.h"
#include "model/options/log_option.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct parser {
	struct flags *flags;
	const struct target *target;
	struct messages *messages;
	const struct jvm_option *option; /* The one under way. */
	bool jvmci_product;		 /* EnableJVMCIProduct has come. */
	bool lenient; /* IgnoreUnrecognizedVMOptions, which counts wherever it stands. */
};

#define say(parser, kind, remedy, ...) \
	messages_add_about((parser)->messages, (parser)->option, kind, remedy, __VA_ARGS__)
#define refuse(parser, remedy, ...) say(parser, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

static const char remove_flag[] = "remove the flag";
static const char not_in_this_jvm[] = "remove the flag: this JVM does not have it";
static const char fix_value[] = "give the flag a value that the JVM allows";

/* JVMFlag::is_unlocked() and JVMFlag::get_locked_message() */
static bool is_unlocked(struct parser *parser, enum flag_lock lock)
{
	const char *name = parser->option->flag_name;
	bool diagnostic = lock == LOCK_DIAGNOSTIC;

	/* JVMCIGlobals::enable_jvmci_product_mode() */
	if (lock == LOCK_NONE ||
	    (parser->jvmci_product && lock == LOCK_EXPERIMENTAL &&
	     (strstr(name, "JVMCI") || !strcmp(name, flag_name(FLAG_GRAAL_JIT)))))
		return true;
	if (lock >= LOCK_DEVELOP) {
		if (!parser->lenient)
			refuse(parser, remove_flag,
			       "Error: VM option '%s' is %s and is available only in debug version "
			       "of VM.",
			       name, lock == LOCK_DEVELOP ? "develop" : "notproduct");
		return false;
	}
	if (flag_on(parser->flags, diagnostic ? FLAG_UNLOCK_DIAGNOSTIC : FLAG_UNLOCK_EXPERIMENTAL))
		return true;
	refuse(parser,
	       diagnostic ? "put -XX:+UnlockDiagnosticVMOptions before it"
			  : "put -XX:+UnlockExperimentalVMOptions before it",
	       "Error: VM option '%s' is %s and must be enabled via -XX:+Unlock%sVMOptions.", name,
	       diagnostic ? "diagnostic" : "experimental",
	       diagnostic ? "Diagnostic" : "Experimental");
	return false;
}

/* Arguments::handle_aliases_and_deprecation(). False once the JVM ignores the flag. */
static bool is_alive(struct parser *parser, const struct flag_rule *rule)
{
	if (!flag_is_honoured(parser->target, rule->id)) {
		say(parser, MESSAGE_WARNING, remove_flag,
		    "Ignoring option %s; support was removed in %d.0", rule->name, rule->obsolete);
		return false;
	}
	if (rule->deprecated && parser->target->release.feature >= rule->deprecated)
		say(parser, MESSAGE_WARNING, remove_flag,
		    "Option %s was deprecated in version %d.0 and will likely be removed "
		    "in a future release.",
		    rule->name, rule->deprecated);
	return true;
}

/* Fills in what no JDK has said of a flag that the model has. */
static struct flag_declaration with_rule(struct flag_declaration declaration,
					 const struct flag_rule *rule)
{
	if (declaration.presence != FLAG_DECLARED)
		declaration = (struct flag_declaration){ FLAG_DECLARED, rule->type, rule->lock };
	if (declaration.has_range == TRI_YES || !rule->most)
		return declaration;
	declaration.has_range = TRI_YES;
	declaration.least.natural = rule->least;
	declaration.most.natural = rule->most;
	if (rule->type == FLAG_TYPE_DOUBLE) {
		declaration.least.real = (double)rule->least;
		declaration.most.real = (double)rule->most;
	}
	return declaration;
}

/*
 * Arguments::parse_argument(), with the complaints of Arguments::process_argument(). Fills in the
 * value of `flag`.
 */
static bool read_value(struct parser *parser, const struct flag_declaration *declaration,
		       bool has_value, struct flag *flag)
{
	const struct jvm_option *option = parser->option;
	enum flag_type type = declaration->type;
	const char *text = option_flag_display(option);
	union flag_value value = { 0 };

	if (type == FLAG_TYPE_BOOL && !option->sign) {
		refuse(parser, "write it as -XX:+Name or -XX:-Name",
		       "Missing +/- setting for VM option '%s'", text);
		return false;
	}
	if (type != FLAG_TYPE_BOOL && option->sign) {
		refuse(parser, "write it as -XX:Name=value",
		       "Unexpected +/- setting in VM option '%s'", text);
		return false;
	}
	if (has_value == (type == FLAG_TYPE_BOOL) ||
	    (flag_type_is_number(type) &&
	     !flag_value_parse(parser->target, type, option->value, &value))) {
		refuse(parser, fix_value, "Improperly specified VM option '%s'", text);
		return false;
	}
	AUTO_FREE char *complaint = flag_value_out_of_range(declaration, option->flag_name, value);

	if (complaint)
		refuse(parser, fix_value, "%s; Improperly specified VM option '%s'", complaint,
		       text);
	else if (type == FLAG_TYPE_DOUBLE)
		flag->real = value.real;
	else if (type >= FLAG_TYPE_CCSTR)
		flag->text = *option->value ? option->value : NULL;
	else if (type == FLAG_TYPE_BOOL)
		flag->number = option->sign == '+';
	else /* A negative count leaves the choice to the JVM, as 0 does. */
		flag->number = flag_type_is_signed(type) && value.integer < 0 ? 0 : value.natural;
	return !complaint;
}

/* In JDK 17, -Xshare is only a way of setting two flags. */
static void set_flag(struct flags *flags, enum flag_id id, struct flag flag)
{
	flags->of[id] = flag;
	if (id == FLAG_USE_SHARING && flag.number == (flags->share == SHARE_OFF))
		flags->share = flag.number ? SHARE_AUTO : SHARE_OFF;
	if (id == FLAG_REQUIRE_SHARING && flags->share == (flag.number ? SHARE_AUTO : SHARE_ON))
		flags->share = flag.number ? SHARE_ON : SHARE_AUTO;
}

/*
 * Arguments::find_jvm_flag(). Without a JDK to ask, a name is refused only if it is a slip or is
 * known to be gone.
 */
static bool is_absent(const struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	enum flag_presence presence = option->declaration.presence;
	const char *name = option->flag_name;

	if (presence == FLAG_ABSENT || presence == FLAG_DECLARED)
		return presence == FLAG_ABSENT;
	if (option->origin.source == SOURCE_JVM)
		return false;
	return !*name || name[strspn(name, NAME_LETTERS)] || flag_was_removed(name) ||
	       (presence == FLAG_UNASKED && flag_resembling(parser->target, name, is_near_miss));
}

/* Arguments::process_argument() */
static void apply_flag(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	const char *text = option_flag_display(option);
	const char *rest = word_text(option->word) + strlen("-XX:") + (option->sign != '\0') +
			   strlen(option->flag_name);
	const struct flag_rule *rule = flag_rule_by_name(parser->target, option->flag_name);
	struct flag_declaration declaration = option->declaration;
	struct flag flag = { .given = true, .option = option };

	if (rule)
		declaration = with_rule(declaration, rule);
	bool known = declaration.presence == FLAG_DECLARED;
	/* Name:=value is for text alone, which it replaces where Name=value would add to it. */
	bool malformed =
		*rest == ':' && (rest[1] != '=' || (known && declaration.type < FLAG_TYPE_CCSTR));

	if (malformed || !known) {
		if (!parser->lenient && flag_is_modelled(option->flag_name))
			refuse(parser, malformed ? "write it as -XX:Name=value" : not_in_this_jvm,
			       "Unrecognized VM option '%s'", text);
		else if (!parser->lenient && (malformed || is_absent(parser)))
			say(parser, MESSAGE_UNKNOWN_FLAG, NULL, "Unrecognized VM option '%s'",
			    text);
	} else if ((!rule || is_alive(parser, rule)) && is_unlocked(parser, declaration.lock) &&
		   read_value(parser, &declaration, *rest, &flag) && rule &&
		   constraints_check_at_parse(parser->target, rule->id, &flag, parser->messages)) {
		set_flag(parser->flags, rule->id, flag);
	}
	parser->jvmci_product |=
		option->sign == '+' && (option_is_flag(option, FLAG_JVMCI_PRODUCT) ||
					option_is_flag(option, FLAG_GRAAL_JIT));
}

static void give(struct parser *parser, enum flag_id id, uint64_t number)
{
	flags_give(parser->flags, id, number);
	parser->flags->of[id].option = parser->option;
}

/* Arguments::parse_memory_size() and Arguments::parse_xss(). Only -Xms and -Xss may be 0. */
static void apply_size(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	enum flag_id id = option->rule->flag;
	bool stack = id == FLAG_JAVA_STACK_KB;
	uint64_t bytes;

	if (!size_parse_jvm(option->value, &bytes) ||
	    (!target_is_64_bit(parser->target) && bytes > UINT32_MAX) ||
	    (stack ? bytes > GIB(1) : !bytes && id != FLAG_INITIAL_HEAP)) {
		refuse(parser, fix_value, "%s: %s", option->rule->says, option->display);
		return;
	}
	struct flag_declaration declaration =
		with_rule(option->declaration, flag_rule_by_id(parser->target, id));
	AUTO_FREE char *complaint =
		stack ? NULL
		      : flag_value_out_of_range(&declaration,
						flag_rule_by_id(parser->target, id)->name,
						(union flag_value){ bytes });

	if (complaint)
		refuse(parser, fix_value, "%s", complaint);
	give(parser, id, stack ? align_up(bytes, KIB(1)) / KIB(1) : bytes);
	if (id == FLAG_INITIAL_HEAP)
		give(parser, FLAG_MIN_HEAP, bytes);
}

/* A JVM that runs has taken its options. */
static void check_log_option(struct parser *parser)
{
	AUTO_LOG_OPTION struct log_option log;

	log_option_init(&log, parser->option, parser->target, &parser->flags->options->log_tags);
	if (log.refusal && parser->option->origin.source != SOURCE_JVM)
		refuse(parser, "correct it; java -Xlog:help lists the tags and the syntax",
		       "Invalid -Xlog option '%s': %s", parser->option->display, log.refusal);
}

/* Arguments::is_bad_option(). A JVM that runs has taken its options, and its host may add words. */
static void refuse_option(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	const struct option_rule *rule = option->rule;

	if (parser->lenient)
		return;
	/* Of words without a dash, as those of a comment are, the first says enough. */
	if (rule->id != OPTION_UNKNOWN)
		refuse(parser, rule->id == OPTION_BAD_VALUE ? fix_value : not_in_this_jvm, "%s: %s",
		       (rule->values ? NULL : rule->says) ?: "Unrecognized option",
		       option->display);
	else if (option->origin.source != SOURCE_JVM &&
		 (*word_text(option->word) == '-' || !messages_fatal(parser->messages)))
		say(parser, MESSAGE_UNKNOWN_FLAG, NULL, "Unrecognized option: %s", option->display);
}

/* ModuleBootstrap.decode() wants MODULE=VALUE, and for exports and opens MODULE/PACKAGE=VALUE. */
static void check_module_option(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	enum option_id id = option->rule->id;
	const char *value = option->value, *equals = strchr(value, '=');
	bool has_package = strcspn(value, "/") < strcspn(value, "=");

	if ((id == OPTION_ADD_EXPORTS || id == OPTION_ADD_OPENS || id == OPTION_ADD_READS) &&
	    (!equals || equals == value || !equals[1] || (id != OPTION_ADD_READS && !has_package)))
		refuse(parser,
		       id == OPTION_ADD_READS ? "write it as MODULE=OTHER"
					      : "write it as MODULE/PACKAGE=OTHER",
		       "Unable to parse %s", option_name(option));
	if (option->absent_module)
		refuse(parser, "add the module to the runtime, or remove the option",
		       "Module %s not found", option->absent_module);
}

/* Arguments::parse_each_vm_init_arg() */
static void apply_option(struct parser *parser)
{
	const struct option_rule *rule = parser->option->rule;
	struct flags *flags = parser->flags;
	int feature = parser->target->release.feature;
	bool exists = feature >= rule->since && (!rule->until || feature <= rule->until);

	if (rule->id == OPTION_NO_LONGER || (rule->fatal_since && feature >= rule->fatal_since))
		refuse(parser, remove_flag, "%s", rule->says);
	if (exists && rule->values && !text_matches(parser->option->value, rule->values))
		refuse(parser, fix_value, "%s", rule->says);
	switch (exists ? rule->id : OPTION_UNKNOWN) {
	case OPTION_UNKNOWN:
	case OPTION_BAD_VALUE:
		refuse_option(parser);
		break;
	case OPTION_FLAG:
		apply_flag(parser);
		break;
	case OPTION_SIZE:
		apply_size(parser);
		break;
	case OPTION_VERIFICATION:
		give(parser, FLAG_VERIFY_LOCAL, rule->number);
		break;
	case OPTION_SHARE:
		/* Dumping is a switch of its own, which no later mode turns off. */
		flags->share = flags->share == SHARE_DUMP ? SHARE_DUMP : rule->number;
		flags->share_given = true;
		break;
	case OPTION_EXECUTION_MODE:
		flags->interpreted = rule->number;
		break;
	case OPTION_LOG:
	case OPTION_GC_LOG:
		check_log_option(parser);
		break;
	case OPTION_PREVIEW:
		flags->preview = true;
		break;
	default:
		if (rule->bans == BANS_CDS)
			flags->module_option = parser->option->display;
	}
}

void flags_parse(struct flags *flags, const struct target *target,
		 const struct jvm_options *options, struct messages *messages)
{
	struct parser parser = { .flags = flags, .target = target, .messages = messages };

	flags->options = options;
	parser.lenient = options_switch(options, FLAG_IGNORE_UNRECOGNIZED) == TRI_YES;
	for_each_option (option, options) {
		parser.option = option;
		apply_option(&parser);
	}
	/* The module system comes up only once the JVM has read all its options. */
	for_each_option (option, options) {
		parser.option = option;
		check_module_option(&parser);
	}
}
