#include "launch/option_files.h"

#include <ctype.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/lines.h"
#include "model/options/option.h"

#define ARGFILE_BLANKS " \t\f" LINE_ENDS
#define JVM_BLANKS ARGFILE_BLANKS "\v"

enum {
	BLOCK_BYTES = 64 * 1024,
	FLAGS_FILE_WORD_BYTES = 1023, /* The JVM stops reading at a word that is so long. */
};

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static void add_word(struct strings *words, const char *word, size_t length)
{
	*APPEND(words->items, words->count) = xstrndup(word, length);
}

/* Arguments::parse_options_buffer(), and expand() in libjli's args.c */
bool words_split(struct arena *arena, const struct word *whole, struct words *words)
{
	AUTO_WORD_BUILDER struct word_builder word = { 0 };
	const char *start = word_text(whole), *text = start;

	while (*(text += strspn(text, JVM_BLANKS))) {
		while (*text && !strchr(JVM_BLANKS, *text)) {
			bool quoted = is_quote(*text);
			const char *end = quoted ? strchr(text + 1, *text)
						 : text + strcspn(text, JVM_BLANKS "\"'");

			if (!end)
				return false;
			text += quoted;
			word_builder_add(&word, whole, (size_t)(text - start),
					 (size_t)(end - text));
			text = end + quoted;
		}
		words_add(arena, words, word_builder_finish(&word, arena));
	}
	return true;
}

static void lose_word(struct strings *lost, char *word, size_t length, const char *reason)
{
	AUTO_ARENA struct arena arena = { 0 };

	word[length] = '\0';
	strings_add(lost, "%s %s", option_display(word_of(&arena, word, NULL)), reason);
}

static char unescape(char c)
{
	static const char letters[] = "nrtf", controls[] = "\n\r\t\f";
	const char *letter = strchr(letters, c);

	return (char)(letter ? controls[letter - letters] : c);
}

/*
 * Copies what follows the quote at `text`, and returns where that ends. The end of the line closes
 * it too, unless a backslash continues it on the next one. NULL if nothing follows that backslash.
 */
static const char *take_quoted(const char *text, char *word, size_t *length)
{
	char quote = *text++;

	while (*text != quote && !strchr(LINE_ENDS, *text)) {
		if (*text != '\\')
			word[(*length)++] = *text++;
		else if (!strchr(LINE_ENDS, *++text))
			word[(*length)++] = unescape(*text++);
		else if (!*(text += strspn(text, ARGFILE_BLANKS)))
			return NULL;
	}
	return text + (*text == quote);
}

/*
 * nextToken() in libjli's args.c. A comment takes with it whatever touches its #, back to the last
 * quote. What came before that is kept, and begins the next word.
 */
void words_split_argfile(const char *text, bool comment_ends_word, struct strings *words,
			 struct strings *lost)
{
	AUTO_FREE char *word = allocated(malloc(strlen(text) + 1));
	size_t length = 0;

	while (*(text += strspn(text, ARGFILE_BLANKS))) {
		size_t plain;

		for (;;) {
			plain = strcspn(text, ARGFILE_BLANKS "#\"'");
			memcpy(word + length, text, plain);
			length += plain;
			text += plain;
			if (!is_quote(*text))
				break;
			text = take_quoted(text, word, &length);
			if (!text) {
				lose_word(lost, word, length,
					  "is continued past the end of the file, so the launcher "
					  "drops it");
				return;
			}
		}
		if (*text == '#' && !(comment_ends_word && plain)) {
			if (length)
				lose_word(lost, word, length,
					  "touches the # of a comment, so the launcher drops it or "
					  "joins it to the next word");
			length -= plain;
			text += strcspn(text, LINE_ENDS);
			continue;
		}
		if (length || *text)
			add_word(words, word, length);
		length = 0;
	}
}

/* Arguments::process_settings_file(): a # begins a comment only where a word could begin. */
void words_split_flags_file(const char *text, struct strings *words)
{
	char word[FLAGS_FILE_WORD_BYTES];
	size_t length = 0;

	while (length < sizeof(word) && *(text += strspn(text, JVM_BLANKS))) {
		char quote = '\0';

		if (*text == '#') {
			text += strcspn(text, "\n");
			continue;
		}
		for (length = 0; *text && *text != '\n' && length < sizeof(word) &&
				 (quote || !isspace((unsigned char)*text));
		     text++) {
			if (length && (quote ? *text == quote : is_quote(*text)))
				quote ^= *text;
			else
				word[length++] = *text;
		}
		add_word(words, word, length);
	}
}

static struct error *read_file(const struct location *location, void *value)
{
	CLEANUP(file_close) struct file file = FILE_CLOSED;
	const char *name = location->name;
	struct buffer *text = value;
	char block[BLOCK_BYTES];
	ssize_t count;

	TRY(location_open_stream(location, &file.fd));
	while ((count = read(file.fd, block, sizeof(block))) > 0) {
		buffer_add(text, block, (size_t)count);
		if (text_matches(text->bytes, "\xff\xfe*|\xfe\xff*"))
			return error_input(
				"%s: it begins with the byte order mark of UTF-16, which "
				"java cannot read: save it as UTF-8 without one",
				name);
		if (memchr(block, '\0', (size_t)count))
			return error_input("%s: a NUL byte: this is not UTF-8 or ASCII text", name);
		if (text->length > LIMIT_ARGFILE_BYTES)
			return error_input("%s: over the limit of %s for a file of this kind", name,
					   size_label(LIMIT_ARGFILE_BYTES).text);
	}
	return count < 0 ? error_errno(name) : NULL;
}

static void release_text(void *text)
{
	buffer_deinit(text);
}

struct error *words_read_file(struct input_cache *cache, const struct location *file,
			      const char **text)
{
	static const struct input_kind kind = { sizeof(struct buffer), read_file, release_text };
	struct error *error;

	*text = buffer_text(input_cache_get(cache, &kind, file, &error));
	return error;
}
