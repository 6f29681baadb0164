/* Reads JVM options as HotSpot does, and refuses in its words what it refuses. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/options/option.h"

struct parser {
	struct flags *flags;
	const struct target *target;
	struct messages *messages;
	const struct jvm_option *option; /* The one under way. */
	bool lenient; /* IgnoreUnrecognizedVMOptions, which counts wherever it stands. */
};

#define say(parser, kind, remedy, ...) \
	messages_add_about((parser)->messages, (parser)->option, kind, remedy, __VA_ARGS__)
#define refuse(parser, remedy, ...) say(parser, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

static const char remove_flag[] = "remove the flag";
static const char not_in_this_jvm[] = "remove the flag: this JVM does not have it";
static const char fix_value[] = "give the flag a value that the JVM allows";

/* JVMFlag::is_unlocked() and JVMFlag::get_locked_message() */
static bool is_unlocked(struct parser *parser, const struct flag_rule *rule)
{
	bool diagnostic = rule->lock == LOCK_DIAGNOSTIC;

	if (rule->lock == LOCK_NONE)
		return true;
	if (rule->lock == LOCK_DEVELOP) {
		if (!parser->lenient)
			refuse(parser, remove_flag,
			       "Error: VM option '%s' is develop and is available only in debug "
			       "version of VM.",
			       rule->name);
		return false;
	}
	if (flag_on(parser->flags, diagnostic ? FLAG_UNLOCK_DIAGNOSTIC : FLAG_UNLOCK_EXPERIMENTAL))
		return true;
	refuse(parser,
	       diagnostic ? "put -XX:+UnlockDiagnosticVMOptions before it"
			  : "put -XX:+UnlockExperimentalVMOptions before it",
	       "Error: VM option '%s' is %s and must be enabled via -XX:+Unlock%sVMOptions.",
	       rule->name, diagnostic ? "diagnostic" : "experimental",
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

/* Whether `bytes` fits the target's size_t. */
static bool parse_size(const struct parser *parser, const char *text, uint64_t *bytes)
{
	return size_parse_jvm(text, bytes) &&
	       (target_is_64_bit(parser->target) || *bytes <= UINT32_MAX);
}

static bool parse_value(const struct parser *parser, const struct flag_rule *rule, const char *text,
			struct flag *flag)
{
	char *end;

	switch (rule->type) {
	case FLAG_TYPE_NUMBER:
		if (rule->id == FLAG_PROCESSORS && *text == '-')
			return true; /* Any negative count means "ask the system". */
		if (rule->id == FLAG_MAX_RAM)
			return size_parse_jvm(text, &flag->number);
		return parse_size(parser, text, &flag->number);
	case FLAG_TYPE_REAL:
		flag->real = strtod(text, &end);
		return (isdigit((unsigned char)*text) || *text == '-') && !*end;
	default:
		flag->text = *text ? text : NULL;
		return true;
	}
}

/* JVMFlagAccess::set_impl(): its words for a value out of range, or NULL. */
static char *range_complaint(const struct flag_rule *rule, const struct flag *flag)
{
	uint64_t number = flag->number;

	if (rule->type == FLAG_TYPE_REAL && (flag->real < 0 || flag->real > (double)rule->most))
		return xformat("double %s=%f is outside the allowed range [ %f ... %f ]",
			       rule->name, flag->real, 0.0, (double)rule->most);
	if (rule->type == FLAG_TYPE_NUMBER && rule->most &&
	    (number < rule->least || number > rule->most))
		return xformat("%s %s=%" PRIu64 " is outside the allowed range [ %" PRIu64
			       " ... %" PRIu64 " ]",
			       rule->type_name, rule->name, number, rule->least, rule->most);
	if (rule->id == FLAG_OBJECT_ALIGNMENT && !is_power_of_two(number))
		return xformat("%s (%" PRIu64 ") must be power of 2", rule->name, number);
	if (rule->id == FLAG_CARD_SIZE && !is_power_of_two(number))
		return xformat("%s ( %" PRIu64 " ) must be a power of 2", rule->name, number);
	return NULL;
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

/* A flag that the model lacks is taken to be valid, unless the JDK lacks it or it is a slip. */
static void judge_other_flag(struct parser *parser, const char *text)
{
	const struct jvm_option *option = parser->option;
	bool slip = option->declared == TRI_UNKNOWN && option->origin.source != SOURCE_JVM &&
		    flag_resembling(parser->target, option->flag_name, is_near_miss);

	if (flag_is_modelled(option->flag_name))
		refuse(parser, not_in_this_jvm, "Unrecognized VM option '%s'", text);
	else if (slip || option->declared == TRI_NO)
		say(parser, MESSAGE_UNKNOWN_FLAG, NULL, "Unrecognized VM option '%s'", text);
}

/* Arguments::process_argument() */
static void apply_flag(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	const char *text = option->text + strlen("-XX:") + (option->sign != '\0');
	const char *rest = text + strlen(option->flag_name);
	const struct flag_rule *rule = flag_rule_by_name(parser->target, option->flag_name);
	struct flag flag = { .given = true, .option = option, .number = option->sign == '+' };

	/* Name:=value is for text alone, which it replaces where Name=value would add to it. */
	if (!rule || (*rest == ':' && (rest[1] != '=' || rule->type != FLAG_TYPE_TEXT))) {
		if (!parser->lenient)
			judge_other_flag(parser, text);
		return;
	}
	if (!is_alive(parser, rule) || !is_unlocked(parser, rule))
		return;
	if (rule->type == FLAG_TYPE_BOOL && !option->sign) {
		refuse(parser, "write it as -XX:+Name or -XX:-Name",
		       "Missing +/- setting for VM option '%s'", text);
	} else if (rule->type != FLAG_TYPE_BOOL && option->sign) {
		refuse(parser, "write it as -XX:Name=value",
		       "Unexpected +/- setting in VM option '%s'", text);
	} else if (option->sign ? *rest
				: !*rest || !parse_value(parser, rule, option->value, &flag)) {
		refuse(parser, fix_value, "Improperly specified VM option '%s'", text);
	} else {
		AUTO_FREE char *complaint = range_complaint(rule, &flag);

		if (complaint)
			refuse(parser, fix_value, "%s; Improperly specified VM option '%s'",
			       complaint, text);
		else
			set_flag(parser->flags, rule->id, flag);
	}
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

	if (!parse_size(parser, option->value, &bytes) ||
	    (stack ? bytes > GIB(1) : !bytes && id != FLAG_INITIAL_HEAP)) {
		refuse(parser, fix_value, "%s: %s", option->rule->says, option->text);
		return;
	}
	give(parser, id, stack ? align_up(bytes, KIB(1)) / KIB(1) : bytes);
	if (id == FLAG_INITIAL_HEAP)
		give(parser, FLAG_MIN_HEAP, bytes);
}

/* Arguments::is_bad_option(). A JVM that runs has taken its options, and its host may add words. */
static void refuse_option(struct parser *parser)
{
	const struct jvm_option *option = parser->option;
	const struct option_rule *rule = option->rule;

	if (parser->lenient)
		return;
	if (rule->id != OPTION_UNKNOWN)
		refuse(parser, rule->id == OPTION_BAD_VALUE ? fix_value : not_in_this_jvm, "%s: %s",
		       rule->says ?: "Unrecognized option", option->text);
	else if (option->origin.source != SOURCE_JVM)
		say(parser, MESSAGE_UNKNOWN_FLAG, NULL, "Unrecognized option: %s", option->text);
}

/* Arguments::parse_each_vm_init_arg() */
static void apply_option(struct parser *parser)
{
	const struct option_rule *rule = parser->option->rule;
	struct flags *flags = parser->flags;
	int feature = parser->target->release.feature;
	bool exists = feature >= rule->since && (!rule->until || feature <= rule->until);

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
	case OPTION_PREVIEW:
		flags->preview = true;
		break;
	default:
		if (rule->bans == BANS_CDS)
			flags->module_option = parser->option->text;
	}
}

void flags_parse(struct flags *flags, const struct target *target,
		 const struct jvm_options *options, struct messages *messages)
{
	struct parser parser = { .flags = flags, .target = target, .messages = messages };

	flags->options = options;
	parser.lenient = options_switch(options, "IgnoreUnrecognizedVMOptions") == TRI_YES;
	for_each_option (option, options) {
		parser.option = option;
		apply_option(&parser);
	}
}
