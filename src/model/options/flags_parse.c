/* Reads JVM options as HotSpot does, and refuses in its words what it refuses. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/options/flags.h"

struct parser {
	struct flags *flags;
	const struct target *target;
	struct messages *messages;
	bool lenient; /* IgnoreUnrecognizedVMOptions, which counts wherever it stands. */
};

#define refuse(parser, remedy, ...) \
	messages_add((parser)->messages, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

static const char remove_flag[] = "remove the flag";
static const char fix_value[] = "give the flag a value that the JVM allows";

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

/* Warns of a flag on its way out. False once the JVM ignores it. */
static bool is_alive(struct parser *parser, const struct flag_rule *rule)
{
	if (!flag_is_honoured(parser->target, rule->id)) {
		messages_add(parser->messages, MESSAGE_WARNING, remove_flag,
			     "Ignoring option %s; support was removed in %d.0", rule->name,
			     rule->obsolete);
		return false;
	}
	if (rule->deprecated && parser->target->release.feature >= rule->deprecated)
		messages_add(parser->messages, MESSAGE_WARNING, remove_flag,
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

/* What the JVM says of a value that it can read but does not allow; NULL if it is fine. */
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

/* `option` is what follows "-XX:". */
static void parse_xx(struct parser *parser, const char *option)
{
	char sign = *option == '+' || *option == '-' ? *option++ : '\0';
	AUTO_FREE char *name = xstrndup(option, strcspn(option, "="));
	const char *value = strchr(option, '=');
	const struct flag_rule *rule = flag_rule_by_name(parser->target, name);
	struct flag flag = { .given = true, .number = sign == '+' };

	if (!rule) {
		if (flag_is_modelled(name) && !parser->lenient)
			refuse(parser, "remove the flag: this JVM does not have it",
			       "Unrecognized VM option '%s'", option);
		return;
	}
	if (!is_alive(parser, rule) || !is_unlocked(parser, rule))
		return;
	if (rule->type == FLAG_TYPE_BOOL && !sign) {
		refuse(parser, "write it as -XX:+Name or -XX:-Name",
		       "Missing +/- setting for VM option '%s'", option);
	} else if (rule->type != FLAG_TYPE_BOOL && sign) {
		refuse(parser, "write it as -XX:Name=value",
		       "Unexpected +/- setting in VM option '%s'", option);
	} else if (sign ? value != NULL : !value || !parse_value(parser, rule, value + 1, &flag)) {
		refuse(parser, fix_value, "Improperly specified VM option '%s'", option);
	} else {
		AUTO_FREE char *complaint = range_complaint(rule, &flag);

		if (complaint)
			refuse(parser, fix_value, "%s; Improperly specified VM option '%s'",
			       complaint, option);
		else
			set_flag(parser->flags, rule->id, flag);
	}
}

/* `what` is the JVM's name for a size that may not be 0. */
static void give_size(struct parser *parser, enum flag_id id, const char *what, const char *word,
		      const char *value)
{
	uint64_t bytes;

	if (parse_size(parser, value, &bytes) && bytes)
		flags_give(parser->flags, id, bytes);
	else
		refuse(parser, fix_value, "Invalid %s size: %s", what, word);
}

static void parse_max_heap(struct parser *parser, const char *word, const char *value)
{
	give_size(parser, FLAG_MAX_HEAP, "maximum heap", word, value);
}

static void parse_initial_heap(struct parser *parser, const char *word, const char *value)
{
	uint64_t bytes;

	if (!parse_size(parser, value, &bytes)) {
		refuse(parser, fix_value, "Invalid initial heap size: %s", word);
		return;
	}
	flags_give(parser->flags, FLAG_INITIAL_HEAP, bytes);
	flags_give(parser->flags, FLAG_MIN_HEAP, bytes);
}

static void parse_young(struct parser *parser, const char *word, const char *value)
{
	give_size(parser, FLAG_YOUNG_SIZE, "initial young generation", word, value);
}

static void parse_stack(struct parser *parser, const char *word, const char *value)
{
	uint64_t bytes;

	if (size_parse_jvm(value, &bytes) && bytes <= GIB(1))
		flags_give(parser->flags, FLAG_JAVA_STACK_KB, align_up(bytes, KIB(1)) / KIB(1));
	else
		refuse(parser, fix_value, "Invalid thread stack size: %s", word);
}

static void parse_preview(struct parser *parser, const char *word, const char *value)
{
	(void)word;
	parser->flags->preview |= !*value;
}

static void parse_execution_mode(struct parser *parser, const char *word, const char *value)
{
	if (!*value)
		parser->flags->interpreted = !strcmp(word, "-Xint");
}

static void parse_share(struct parser *parser, const char *word, const char *value)
{
	static const char *const modes[] = {
		[SHARE_AUTO] = "auto",
		[SHARE_ON] = "on",
		[SHARE_OFF] = "off",
		[SHARE_DUMP] = "dump",
	};

	for (enum share_mode mode = 0; mode < ARRAY_LENGTH(modes); mode++) {
		if (strcmp(value, modes[mode]) != 0)
			continue;
		/* Dumping is a switch of its own, which no later mode turns off. */
		if (parser->flags->share != SHARE_DUMP)
			parser->flags->share = mode;
		parser->flags->share_given = true;
		return;
	}
	if (!parser->lenient)
		refuse(parser, "use -Xshare:auto, on, off or dump", "Unrecognized option: %s",
		       word);
}

static void parse_verify(struct parser *parser, const char *word, const char *value)
{
	bool all = !*value || !strcmp(value, ":all");
	bool none = !strcmp(value, ":none") && !target_traits(parser->target)->always_verifies;

	if (all || none || !strcmp(value, ":remote"))
		flags_give(parser->flags, FLAG_VERIFY_LOCAL, all);
	else if (!parser->lenient)
		refuse(parser, remove_flag, "Unrecognized verification option: %s", word);
}

/* The launcher turns it into -Xverify:none, for as long as there is that. */
static void parse_no_verify(struct parser *parser, const char *word, const char *value)
{
	if (!*value && !target_traits(parser->target)->always_verifies)
		flags_give(parser->flags, FLAG_VERIFY_LOCAL, false);
	else if (!parser->lenient)
		refuse(parser, remove_flag, "Unrecognized option: %s", word);
}

static void parse_future(struct parser *parser, const char *word, const char *value)
{
	if (!*value && target_traits(parser->target)->knows_xfuture)
		flags_give(parser->flags, FLAG_VERIFY_LOCAL, true);
	else if (!parser->lenient)
		refuse(parser, remove_flag, "Unrecognized option: %s", word);
}

static void parse_module_option(struct parser *parser, const char *word, const char *value)
{
	(void)value;
	parser->flags->module_option = word;
}

/* Options outside the -XX:Name=value scheme. The first prefix that fits is taken. */
static const struct {
	const char *prefix;
	void (*parse)(struct parser *parser, const char *word, const char *value);
} special_options[] = {
	{ "-Xmx", parse_max_heap },
	{ "-XX:MaxHeapSize=", parse_max_heap },
	{ "-Xms", parse_initial_heap },
	{ "-Xmn", parse_young },
	{ "--enable-preview", parse_preview },
	{ "-Xss", parse_stack },
	{ "-Xint", parse_execution_mode },
	{ "-Xmixed", parse_execution_mode },
	{ "-Xcomp", parse_execution_mode },
	{ "-Xshare:", parse_share },
	{ "-Xverify", parse_verify },
	{ "-noverify", parse_no_verify },
	{ "-Xfuture", parse_future },
	{ "--limit-modules", parse_module_option },
	{ "--upgrade-module-path", parse_module_option },
	{ "--patch-module", parse_module_option },
};

static void parse_word(struct parser *parser, const char *word)
{
	const char *rest;

	for (size_t i = 0; i < ARRAY_LENGTH(special_options); i++) {
		rest = after_prefix(word, special_options[i].prefix);
		if (rest) {
			special_options[i].parse(parser, word, rest);
			return;
		}
	}
	rest = after_prefix(word, "-XX:");
	if (rest)
		parse_xx(parser, rest);
}

void flags_parse(struct flags *flags, const struct target *target, const struct strings *words,
		 struct messages *messages)
{
	struct parser parser = { .flags = flags, .target = target, .messages = messages };

	for (size_t i = 0; i < words->count; i++) {
		if (after_prefix(words->items[i], "-XX:") &&
		    has_suffix(words->items[i], "IgnoreUnrecognizedVMOptions"))
			parser.lenient = words->items[i][strlen("-XX:")] == '+';
	}
	for (size_t i = 0; i < words->count; i++)
		parse_word(&parser, words->items[i]);
}
