#include "input/launch/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/limits.h"
#include "input/lines.h"

struct splitter {
	struct strings *words;
	bool in_file; /* Comments and escapes count. */
	char *word;
	size_t length;
	char quote; /* The open quote, or 0. */
};

static void splitter_deinit(struct splitter *splitter)
{
	free(splitter->word);
}

static void end_word(struct splitter *splitter)
{
	if (splitter->length)
		strings_add(splitter->words, "%.*s", (int)splitter->length, splitter->word);
	else if (splitter->word)
		strings_add(splitter->words, "%s", ""); /* It was only a pair of quotes. */
	free(splitter->word);
	*splitter = (struct splitter){ splitter->words, splitter->in_file };
}

static char unescape(char c)
{
	static const char letters[] = "nrtf", controls[] = "\n\r\t\f";
	const char *letter = strchr(letters, c);

	return (char)(letter ? controls[letter - letters] : c);
}

/* Takes one line. Returns whether a backslash inside quotes continues it on the next. */
static bool split_line(struct splitter *splitter, const char *text)
{
	for (; *text; text++) {
		if (splitter->quote && splitter->in_file && *text == '\\') {
			if (!*++text)
				return true;
			*APPEND(splitter->word, splitter->length) = unescape(*text);
		} else if (splitter->quote == *text) {
			splitter->quote = '\0';
		} else if (!splitter->quote && (*text == '"' || *text == '\'')) {
			splitter->quote = *text;
			splitter->word = splitter->word ?: xcalloc(1, 1);
		} else if (!splitter->quote && splitter->in_file && *text == '#') {
			break;
		} else if (!splitter->quote && isspace((unsigned char)*text)) {
			end_word(splitter);
		} else {
			*APPEND(splitter->word, splitter->length) = *text;
		}
	}
	return false;
}

struct error *words_split(const char *text, const char *name, struct strings *words)
{
	CLEANUP(splitter_deinit) struct splitter splitter = { .words = words };

	split_line(&splitter, text);
	if (splitter.quote)
		return error_usage("Unmatched quote in %s", name);
	end_word(&splitter);
	return NULL;
}

struct error *words_read_file(const struct location *file, enum comments comments,
			      struct strings *words)
{
	CLEANUP(splitter_deinit) struct splitter splitter = { .words = words, .in_file = true };
	CLEANUP(lines_close) struct lines lines;
	size_t before = words->count;

	TRY(lines_open_at(&lines, file));
	lines.most_bytes = LIMIT_ARGFILE_BYTES;
	for (;;) {
		TRY(lines_next(&lines));
		if (!lines.text)
			break;
		if (comments == COMMENTS_MARKED && *lines.text == '#') {
			strings_add(words, "%.*s", (int)strspn(lines.text, "#"), lines.text);
			comments = COMMENTS_DROPPED;
		}
		if (words->count == before && !splitter.word && line_is_prompt(lines.text))
			continue;
		/* The end of a line closes a quote, as it does for the launcher. */
		if (!split_line(&splitter, lines.text))
			end_word(&splitter);
	}
	end_word(&splitter);
	return NULL;
}
