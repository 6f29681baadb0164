#include "model/options/log_option.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

#define LEVELS "off|trace|debug|info|warning|error"
#define DECORATORS                                                                            \
	"time|t|utctime|utc|uptime|u|timemillis|tm|uptimemillis|um|timenanos|tn|uptimenanos|" \
	"un|hostname|hn|pid|p|tid|ti|level|l|tags|tg"

enum { SELECTIONS, OUTPUT, DECORATORS_PART, OUTPUT_OPTIONS, PART_COUNT };
enum { MOST_TAGS = 5, MOST_FILES = 1000 }; /* LogTag::MaxTags, MaxRotationFileCount */

static char *lower_case(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

/* The word may be anything that a user typed, so the refusal has only what was likely meant. */
static char *refuse_word(const char *what, const char *typed, const struct strings *choices)
{
	for (size_t i = 0; i < choices->count; i++) {
		if (is_near_miss(typed, choices->items[i]))
			return xformat("Invalid %s. Did you mean '%s'?", what, choices->items[i]);
	}
	return xformat("Invalid %s.", what);
}

static char *check_word(const char *what, char *typed, const char *list)
{
	AUTO_STRINGS struct strings choices = { 0 };

	if (text_matches(lower_case(typed), list))
		return NULL;
	strings_split(&choices, list, '|');
	return refuse_word(what, typed, &choices);
}

/* LogSelection::parse(): TAG[+TAG...][*][=LEVEL] */
static char *check_selection(char *level, const struct strings *known)
{
	char *tags = strsep(&level, "="), *seen[MOST_TAGS];
	char *refusal = level ? check_word("level in log selection", level, LEVELS) : NULL;

	if (refusal || !strcmp(tags, "all"))
		return refusal;
	if (has_suffix(tags, "*"))
		tags[strlen(tags) - 1] = '\0';
	for (size_t count = 0; tags; count++) {
		char *tag = lower_case(strsep(&tags, "+"));

		if (known->count ? !strings_has(known, tag) : !*tag)
			return refuse_word("tag in log selection", tag, known);
		if (count == MOST_TAGS)
			return xformat(
				"Too many tags in log selection (can only have up to %d tags).",
				MOST_TAGS);
		for (size_t i = 0; i < count; i++) {
			if (!strcmp(seen[i], tag))
				return xstrdup("Log selection contains duplicates of a tag.");
		}
		seen[count] = tag;
	}
	return NULL;
}

/* LogOutput::parse_options() and LogFileOutput::set_option() */
static char *check_output_option(struct log_option *log, char *value,
				 const struct release_traits *traits)
{
	const char *name = strsep(&value, "=");
	uint64_t number;

	if (value && traits->logs_fold_lines && !strcmp(name, "foldmultilines"))
		return text_matches(value, "true|false")
			       ? NULL
			       : xstrdup("Invalid option: foldmultilines must be 'true' or "
					 "'false'.");
	if (value && log->file && !strcmp(name, "filesize"))
		return size_parse_jvm(value, &number)
			       ? NULL
			       : xstrdup("Invalid option: filesize must be a size.");
	if (!value || !log->file || strcmp(name, "filecount") != 0)
		return xstrdup("Invalid option for log output.");
	number = strtoull(value, NULL, 10);
	log->rotates = number;
	if (!*value || value[strspn(value, "0123456789")] || number > MOST_FILES)
		return xformat("Invalid option: filecount must be in range [0, %d]", MOST_FILES);
	return NULL;
}

/* LogConfiguration::normalize_output_name(). #0 and #1 are the standard streams. */
static char *take_output(struct log_option *log, const char *output)
{
	const char *name = after_prefix(output, "file=") ?: output;
	bool quoted = *name == '"';

	if (!*output || text_matches(output, "stdout|stderr") || *output == '#')
		return NULL;
	if (name == output && !quoted && strchr(name, '='))
		return xstrdup("Unsupported log output type.");
	if (strchr(name, '"') && (!quoted || !has_suffix(name + 1, "\"")))
		return xstrdup("Output name can not be partially quoted.");
	log->file = quoted ? xstrndup(name + 1, strlen(name) - 2) : xstrdup(name);
	log->rotates = true;
	return NULL;
}

/* Cuts `text` at each colon outside quotes, but for that of a Windows drive. */
static bool split_parts(char *text, bool windows, char *parts[PART_COUNT])
{
	for (size_t i = 0; i < PART_COUNT; i++) {
		parts[i] = text;
		for (; *text && (*text != ':' ||
				 (windows && i == OUTPUT && text[1] && strchr("\\/", text[1])));
		     text++) {
			if (*text == '"' && !(text = strchr(text + 1, '"')))
				return false;
		}
		if (*text)
			*text++ = '\0';
	}
	return true;
}

static char *parse(struct log_option *log, char *text, const struct target *target,
		   const struct strings *tags)
{
	const struct release_traits *traits = target_traits(target);
	char *parts[PART_COUNT], *refusal = NULL;

	if (!split_parts(text, target->system->windows_files, parts))
		return xstrdup("Missing terminating quote in -Xlog option.");
	for (char *rest = *parts[SELECTIONS] ? parts[SELECTIONS] : NULL; rest && !refusal;)
		refusal = check_selection(strsep(&rest, ","), tags);
	char *decorators = lower_case(parts[DECORATORS_PART]);

	for (char *rest = *decorators && strcmp(decorators, "none") != 0 ? decorators : NULL;
	     rest && !refusal;)
		refusal = check_word("decorator", strsep(&rest, ","), DECORATORS);
	refusal = refusal ?: take_output(log, parts[OUTPUT]);
	/* Before there was any option for a standard stream, those given for one were ignored. */
	bool has_options = *parts[OUTPUT_OPTIONS] && (log->file || traits->logs_fold_lines);

	for (char *rest = has_options ? parts[OUTPUT_OPTIONS] : NULL; rest && !refusal;)
		refusal = check_output_option(log, strsep(&rest, ","), traits);
	return refusal;
}

void log_option_init(struct log_option *log, const struct jvm_option *option,
		     const struct target *target, const struct strings *tags)
{
	AUTO_FREE char *text = xstrdup(option->value);

	*log = (struct log_option){ 0 };
	log->refusal = option->rule->id == OPTION_GC_LOG ? take_output(log, text)
							 : parse(log, text, target, tags);
}

void log_option_deinit(struct log_option *log)
{
	free(log->file);
	free(log->refusal);
}
