#include "observe/log/log_display.h"

#include <ctype.h>

#include "base/alloc.h"
#include "model/options/option.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static bool consists_of(const char *word, const char *characters)
{
	return !word[strspn(word, characters)];
}

/* "java.lang.Error", "jdk.module.main" or "java/lang/Object" */
static bool is_name_in_jdk(const char *word)
{
	return text_matches(word, "java.*|java/*|javax.*|jdk.*|sun.*") &&
	       consists_of(word, LETTERS "./$");
}

/* The module system and the class loader word these themselves, from names and paths. */
static bool has_known_message(const char *exception)
{
	return text_matches(
		exception, "java.lang.module.*|*LayerInstantiationException|*NoClassDefFoundError");
}

/* "12", "-1", "0x7f00" or "512KB" */
static bool is_number(const char *word)
{
	char *unit;

	strtoull(word, &unit, after_prefix(word, "0x") ? 16 : 10);
	return unit > word && strlen(unit) <= 2 && consists_of(unit, "kKmMgGB");
}

static bool is_path(const char *word)
{
	return (strpbrk(word, "/\\") ||
		text_matches(word, "*.jar|*.jsa|*.aot|*.aotconf|*.so|*.zip")) &&
	       !strpbrk(word, "=@") && !strstr(word, "://");
}

static bool is_processor_feature(const char *word)
{
	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		for (size_t i = 0; (*cpu)->isa && i < ISA_FEATURES_MOST; i++) {
			if (!strcmp(word, (*cpu)->isa->features[i].name ?: ""))
				return true;
		}
	}
	return false;
}

/* Such as "aot-linked", "CompressedOops::shift", "G1", "UseSHA256Intrinsics" and module names. */
static bool is_hotspot_word(const char *word)
{
	if (consists_of(word, LETTERS "-_:.,'()=+"))
		return !strchr(word, '=') || !word[1];
	if (after_prefix(word, "Use"))
		return consists_of(word, LETTERS DIGITS);
	return text_matches(word, "G1|C1|C2|ZGC.") || is_processor_feature(word);
}

/* The JVM quotes a flag without its "-XX:". */
static size_t shown_of_option(const char *word)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *option = *word == '-' ? word : arena_format(&arena, "-XX:%s", word);
	const char *display = option_display(word_of(&arena, option, NULL));
	size_t shown = 0;

	while (option[shown] && option[shown] == display[shown])
		shown++;
	return subtract_saturated(shown, strlen(option) - strlen(word));
}

static bool is_option(const char *word, bool is_quoted)
{
	if (*word == '-')
		return word[1] && !isdigit((unsigned char)word[1]);
	return isupper((unsigned char)word[*word == '+']) && (is_quoted || strchr(word, '='));
}

/* The words of a line, each without the quotes, brackets and punctuation around it. */
struct line_word {
	size_t start, end;
	size_t next; /* Where the next one begins, with what opens it. */
	bool is_quoted, has_colon;
};

static struct line_word word_at(const char *line, size_t at)
{
	size_t limit = at + strcspn(line + at, " \t");
	struct line_word word = { at + strspn(line + at, "([{<'\""), limit,
				  limit + strspn(line + limit, " \t") };

	while (word.end > word.start && strchr(")]}>'\".,;:?!", line[word.end - 1]))
		word.end--;
	word.is_quoted = word.start > at && line[word.start - 1] == '\'';
	word.has_colon = line[limit - 1] == ':';
	return word;
}

static bool is_harmless(const char *word, enum line_origin origin)
{
	return consists_of(word, LETTERS) || is_name_in_jdk(word) ||
	       (origin == LINE_KNOWN &&
		(is_hotspot_word(word) || is_number(word) || is_path(word)));
}

static size_t shown_length(const char *line, enum line_origin origin)
{
	bool in_values = false; /* After a colon in an unknown line, only options are shown. */

	for (size_t at = strspn(line, " \t"); line[at];) {
		struct line_word place = word_at(line, at);
		AUTO_FREE char *word = xstrndup(line + place.start, place.end - place.start);
		bool is_exception = is_name_in_jdk(word) && place.has_colon &&
				    text_matches(word, "*Exception|*Error");

		if (is_option(word, place.is_quoted && strstr(line, "VM option '"))) {
			if (shown_of_option(word) < strlen(word))
				return place.start + shown_of_option(word);
		} else if (in_values || !is_harmless(word, origin)) {
			return at;
		}
		if (is_exception && !has_known_message(word))
			return place.next;
		if (is_exception)
			origin = LINE_KNOWN;
		in_values |= origin == LINE_UNKNOWN && place.has_colon && at;
		at = place.next;
	}
	return SIZE_MAX;
}

char *log_display(const char *line, enum line_origin origin)
{
	return text_display(line, origin == LINE_FOREIGN ? 0 : shown_length(line, origin));
}
