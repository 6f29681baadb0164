#include "model/options/option.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* The value in `word` if it starts with that spelling and has that form; otherwise NULL. */
static const char *match(const char *word, const char *spelling, size_t length,
			 enum option_form form)
{
	if (strncmp(word, spelling, length) != 0)
		return NULL;
	const char *rest = word + length;

	if (!*rest || form == FORM_JOINED)
		return rest;
	if (form == FORM_OPTIONAL)
		return strchr(":=", *rest) ? rest + 1 : NULL;
	return form == FORM_NEXT && *rest == '=' && word[1] == '-' ? rest + 1 : NULL;
}

/* It is the launcher that joins an option to the next word. A -XX:Flags file has plain flags alone.
 */
static bool is_known_in(enum option_source source, const struct option_rule *rule, const char *word)
{
	if (source == SOURCE_FLAGS_FILE)
		return rule->id == OPTION_FLAG || rule->id == OPTION_FLIGHT_RECORDER;
	return source < SOURCE_VARIABLE ||
	       (!rule->launcher && (rule->form != FORM_NEXT || strchr(word, '=')));
}

static const struct option_rule *look_up(const char *word, enum option_source source,
					 const char **value)
{
	const struct option_rule *rule = option_table;

	for (; rule->spellings; rule++) {
		for (const char *at = rule->spellings; *at; at += *at == ' ') {
			size_t length = strcspn(at, " ");

			*value = match(word, at, length, rule->form);
			if (*value && is_known_in(source, rule, word))
				return rule;
			at += length;
		}
	}
	*value = word + strlen(word);
	return rule;
}

const struct option_rule *option_rule_of(const char *word)
{
	return look_up(word, SOURCE_COMMAND_LINE, &(const char *){ NULL });
}

bool option_takes_next_word(const char *word)
{
	return !strchr(word, '=') && option_rule_of(word)->form == FORM_NEXT;
}

char *option_join(const char *word, const char *next)
{
	const char *spellings = option_rule_of(word)->spellings;

	return xformat("%.*s=%s", (int)strcspn(spellings, " "), spellings, next);
}

/* Arguments::parse_argument() */
static void split_flag(struct jvm_option *option, const char *flag)
{
	if (*flag == '+' || *flag == '-')
		option->sign = *flag++;
	size_t length = strcspn(flag, ":=");

	option->flag_name = xstrndup(flag, length);
	option->value = after_prefix(flag + length, ":=") ?: flag + length + (flag[length] != '\0');
}

const struct jvm_option *options_add(struct jvm_options *options, const char *word,
				     struct option_origin origin)
{
	struct jvm_option *option = APPEND(options->items, options->count);

	/* The origin's name is kept behind the text. */
	option->text = xformat("%s%c%s", word, '\0', origin.name ?: "");
	option->rule = look_up(option->text, origin.source, &option->value);
	option->origin = origin;
	option->origin.name = origin.name ? option->text + strlen(word) + 1 : NULL;
	if (after_prefix(word, "-XX:"))
		split_flag(option, option->text + strlen("-XX:"));
	return option;
}

void options_add_all(struct jvm_options *options, const struct jvm_options *more)
{
	for_each_option (option, more)
		options_add(options, option->text, option->origin);
}

void options_deinit(struct jvm_options *options)
{
	for_each_option (option, options) {
		free(option->text);
		free(option->flag_name);
		free(option->absent_module);
	}
	free(options->items);
	*options = (struct jvm_options){ 0 };
}

const struct jvm_option *options_last(const struct jvm_options *options, enum option_id id)
{
	const struct jvm_option *last = NULL;

	for_each_option (option, options)
		last = option->rule->id == id ? option : last;
	return last;
}

const char *options_value(const struct jvm_options *options, enum option_id id)
{
	const struct jvm_option *option = options_last(options, id);

	return option ? option->value : NULL;
}

const struct jvm_option *options_flag(const struct jvm_options *options, const char *name)
{
	const struct jvm_option *last = NULL;

	for_each_option (option, options)
		last = option->flag_name && !strcmp(option->flag_name, name) ? option : last;
	return last;
}

enum tristate options_switch(const struct jvm_options *options, const char *name)
{
	const struct jvm_option *option = options_flag(options, name);

	return option && option->sign ? tristate_of(option->sign == '+') : TRI_UNKNOWN;
}

struct optional options_number(const struct jvm_options *options, const char *name)
{
	const struct jvm_option *option = options_flag(options, name);
	struct optional number = { 0 };

	number.set = option && size_parse_jvm(option->value, &number.value);
	return number;
}

int option_name_length(const struct jvm_option *option)
{
	bool parted = option->rule->form > FORM_JOINED && *option->value;

	return (int)(option->value - option->text) - parted;
}

bool option_bears_on_layout(const struct jvm_option *option)
{
	enum option_id id = option->rule->id;

	return id == OPTION_FLAG ? flag_is_modelled(option->flag_name)
				 : id > OPTION_FLAG && id <= OPTION_PREVIEW;
}

/* JVMCI adds its module only if there is one. */
bool option_adds_modules(const struct jvm_option *option)
{
	return option->rule->id == OPTION_ADD_MODULES ||
	       (option->rule->module && option->rule->id != OPTION_FLAG);
}

/* The lock of EnableJVMCI varies with the vendor, and the ranges of numbers with the port. */
bool option_wants_declaration(const struct target *target, const struct jvm_option *option)
{
	if (option->rule->id != OPTION_FLAG)
		return false;
	const struct flag_rule *rule = flag_rule_by_name(target, option->flag_name);

	return rule ? rule->id == FLAG_JVMCI || flag_type_is_number(rule->type)
		    : !flag_is_modelled(option->flag_name);
}

bool word_is_among(const char *word, const char *list)
{
	for (size_t length; *list; list += length + (list[length] == ' ')) {
		length = strcspn(list, " ");
		if (match(word, list, length, FORM_BARE))
			return true;
	}
	return false;
}

char *option_origin_text(const struct jvm_option *option)
{
	static const char *const leads[] = {
		[SOURCE_COMMAND_LINE] = "the command line",
		[SOURCE_LAUNCHER_VARIABLE] = "",
		[SOURCE_VARIABLE] = "",
		[SOURCE_JIMAGE] = "the options that jlink added to ",
		[SOURCE_ARGFILE] = "@",
		[SOURCE_OPTIONS_FILE] = "-XX:VMOptionsFile=",
		[SOURCE_FLAGS_FILE] = "-XX:Flags=",
		[SOURCE_ARCHIVE] = "the archive",
		[SOURCE_JVM] = "the JVM's own arguments",
	};

	return xformat("%s%s", leads[option->origin.source], option->origin.name ?: "");
}
