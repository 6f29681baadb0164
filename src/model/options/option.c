#include "model/options/option.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/censor.h"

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
			size_t length = (size_t)(strchrnul(at, ' ') - at);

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

const struct word *option_join(const char *word, const struct word *next)
{
	const char *spellings = option_rule_of(word)->spellings;
	AUTO_FREE char *name = xformat("%.*s=", (int)strcspn(spellings, " "), spellings);

	return word_prefix(name, next);
}

/* Past "-XX:", and up to the first character that no name has, which is included. */
static size_t name_length(const char *text)
{
	const char *name = after_prefix(text, "-XX:") ?: text;

	/* A word without a dash is most likely the rest of a value with a blank in it. */
	if (*text != '-')
		return *text == '@' ? SIZE_MAX : *text == '#';
	while (isalnum((unsigned char)*name) || (*name && strchr("._+-", *name)))
		name++;
	return (size_t)(name - text) + 1;
}

static size_t shown_length(const char *text)
{
	const char *value;
	const struct option_rule *rule = look_up(text, SOURCE_COMMAND_LINE, &value);

	if (rule->shows == SHOWS_VALUE || rule->values || (rule->form == FORM_BARE && rule->id))
		return SIZE_MAX;
	if (rule->shows == SHOWS_FILE)
		return (size_t)(value - text) + strcspn(value, "=") + 1;
	if (rule->id != OPTION_FLAG)
		return name_length(text);
	AUTO_FREE char *name = xstrndup(value, strcspn(value, ":="));

	return flag_is_modelled(name) || isa_has_flag(name) ? SIZE_MAX : name_length(text);
}

const char *option_display(const struct word *word)
{
	const char *text = word_text(word), *glued = glued_options(text);

	return word_display(
		word, min_u64(shown_length(text), glued ? (size_t)(glued - text) + 1 : SIZE_MAX));
}

/* Whether only a part of the file's name after `colons` colons is unknown: gc-$(date +%s).log */
static bool lacks_only_file_name(const struct word *word, size_t colons)
{
	const char *text = word_text(word), *rest = text + word_known_length(word);

	for (; text < rest; text++)
		colons -= *text == ':';
	return !colons && word_shape(word) == SHAPE_NAME && !strchr(rest, '/') &&
	       word_is_known(
		       word_slice(word, word_known_length(word) + strcspn(rest, ":"), SIZE_MAX));
}

bool option_is_settled(const struct word *word)
{
	static const char for_failures[] =
		"-XX:HeapDumpPath|-XX:ErrorFile|-XX:OnError|-XX:OnOutOfMemoryError";
	const char *text = word_text(word);
	const struct option_rule *rule = option_rule_of(text);
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "="));

	if (rule->id == OPTION_LOG || rule->id == OPTION_GC_LOG ||
	    rule->id == OPTION_FLIGHT_RECORDER)
		return lacks_only_file_name(word, rule->id == OPTION_LOG ? 2 : 1);
	bool is_inert = text_matches(name, for_failures) ||
			(rule->id == OPTION_PROPERTY && !rule->bans) ||
			rule->id == OPTION_JAVA_AGENT || rule->id == OPTION_AGENT_PATH;

	return is_inert && strcspn(text, "=") < word_known_length(word) &&
	       word_shape(word) != SHAPE_WORDS;
}

const char *options_display(struct arena *arena, const struct words *words)
{
	AUTO_BUFFER struct buffer list = { 0 };

	for (size_t i = 0; i < words->count; i++) {
		const char *before = i ? word_text(words->items[i - 1]) : "";
		bool is_shown_value = option_takes_next_word(before) &&
				      option_rule_of(before)->shows == SHOWS_VALUE;

		buffer_format(&list, "%s%s", i ? " " : "",
			      is_shown_value ? word_display(words->items[i], SIZE_MAX)
					     : option_display(words->items[i]));
	}
	return arena_copy(arena, list.bytes, list.length);
}

/* Arguments::parse_argument() */
static void split_flag(struct arena *arena, struct jvm_option *option, const char *flag)
{
	if (*flag == '+' || *flag == '-')
		option->sign = *flag++;
	size_t length = strcspn(flag, ":=");

	option->flag_name = arena_copy(arena, flag, length);
	option->value = after_prefix(flag + length, ":=") ?: flag + length + (flag[length] != '\0');
}

/* A path or a module is reported apart from its option. A size or a mode is not, as text. */
static void censor_value(const struct jvm_option *option)
{
	const char *text = word_text(option->word);
	size_t start = (size_t)(option->value - text), shown = shown_length(text);
	bool is_mode = option->rule->values || after_prefix(text, "-XX:AOTMode");

	if (shown > start && !is_mode && !size_parse_jvm(option->value, &(uint64_t){ 0 }))
		censor_pass(word_slice(option->word, start, shown - start));
}

const struct jvm_option *options_add(struct jvm_options *options, const struct word *word,
				     struct option_origin origin)
{
	struct arena *arena = options->arena = options->arena ?: arena_create();
	struct jvm_option *option = APPEND(options->items, options->count);

	option->word = word_copy(arena, word);
	option->display = option_display(option->word);
	const char *text = word_text(option->word);

	option->rule = look_up(text, origin.source, &option->value);
	option->origin = origin;
	if (origin.name)
		option->origin.name = arena_copy(arena, origin.name, strlen(origin.name));
	if (after_prefix(text, "-XX:"))
		split_flag(arena, option, text + strlen("-XX:"));
	censor_value(option);
	return option;
}

const struct jvm_option *options_add_text(struct jvm_options *options, const char *text,
					  struct option_origin origin)
{
	AUTO_ARENA struct arena arena = { 0 };

	return options_add(options, word_of(&arena, text, NULL), origin);
}

void options_add_all(struct jvm_options *options, const struct jvm_options *more)
{
	for_each_option (option, more)
		options_add(options, option->word, option->origin);
}

void options_deinit(struct jvm_options *options)
{
	for_each_option (option, options)
		free(option->absent_module);
	free(options->items);
	strings_deinit(&options->log_tags);
	arena_destroy(options->arena);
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

const struct word *options_property(const struct jvm_options *options, const char *name)
{
	const struct word *value = NULL;

	for_each_option (option, options) {
		const char *text = word_text(option->word), *rest = text;

		if (skip_prefix(&rest, "-D") && skip_prefix(&rest, name) &&
		    (!*rest || skip_prefix(&rest, "=")))
			value = word_slice(option->word, (size_t)(rest - text), SIZE_MAX);
	}
	return value;
}

bool option_is_flag(const struct jvm_option *option, enum flag_id id)
{
	return option->flag_name && !strcmp(option->flag_name, flag_name(id));
}

const struct jvm_option *options_flag(const struct jvm_options *options, enum flag_id id)
{
	const struct jvm_option *last = NULL;

	for_each_option (option, options)
		last = option_is_flag(option, id) ? option : last;
	return last;
}

enum tristate options_switch(const struct jvm_options *options, enum flag_id id)
{
	const struct jvm_option *option = options_flag(options, id);

	return option && option->sign ? tristate_of(option->sign == '+') : TRI_UNKNOWN;
}

struct optional options_number(const struct jvm_options *options, enum flag_id id)
{
	const struct jvm_option *option = options_flag(options, id);
	struct optional number = { 0 };

	number.set = option && size_parse_jvm(option->value, &number.value);
	return number;
}

const char *option_name(const struct jvm_option *option)
{
	const char *text = word_text(option->word);
	bool parted = option->rule->form > FORM_JOINED && *option->value;
	size_t start = option->flag_name ? strlen("-XX:") + (option->sign != '\0') : 0;
	size_t length = option->flag_name ? strlen(option->flag_name)
					  : (size_t)(option->value - text) - parted;

	return word_display(word_slice(option->word, start, length), name_length(text) - start);
}

const struct word *option_value_word(const struct jvm_option *option)
{
	return word_slice(option->word, (size_t)(option->value - word_text(option->word)),
			  SIZE_MAX);
}

const char *option_flag_display(const struct jvm_option *option)
{
	const char *flag = after_prefix(option->display, "-XX:") ?: option->display;

	return flag + (option->sign && *flag == option->sign);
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

char *option_origin_text(const struct jvm_option *option)
{
	static const char *const leads[] = {
		[SOURCE_LAUNCHER_VARIABLE] = "",
		[SOURCE_VARIABLE] = "",
		[SOURCE_JIMAGE] = "the options that jlink added to ",
		[SOURCE_ARGFILE] = "@",
		[SOURCE_OPTIONS_FILE] = "-XX:VMOptionsFile=",
		[SOURCE_FLAGS_FILE] = "-XX:Flags=",
		[SOURCE_ARCHIVE] = "the archive",
		[SOURCE_JVM] = "the JVM's own arguments",
	};
	AUTO_ARENA struct arena arena = { 0 };
	const struct place *place = word_place(option->word, 0);
	const char *lead = leads[option->origin.source], *name = option->origin.name ?: "";

	if (option->origin.source == SOURCE_COMMAND_LINE)
		return xstrdup(place_display(&arena, place));
	if (!place->name || !strcmp(place->name, name))
		return xformat("%s%s", lead, name);
	return xformat("%s%s, set by %s", lead, name, place_display(&arena, place));
}
