/* Backslash escapes. */
#include "launch/shell/syntax.h"

/* Reads what follows a backslash, and gives its byte; 0 if that is not known. */
static char read_escape(const char **at, enum escapes escapes)
{
	static const char letters[] = "abfnrtv\\", bytes[] = "\a\b\f\n\r\t\v\\";
	unsigned value = 0;

	if (is_one_of(**at, letters))
		return bytes[strchr(letters, *(*at)++) - letters];
	if (escapes == ESCAPES_QUOTES && is_one_of(**at, "'\"e"))
		return *(*at)++ == 'e' ? '\033' : (*at)[-1];
	if (!is_one_of(**at, "01234567ceEuUx'\"?"))
		return '\\';
	if (escapes == ESCAPES_ECHO && *(*at)++ != '0')
		return 0;
	for (int i = 0; i < 3 && is_one_of(**at, "01234567"); i++)
		value = value * 8 + (unsigned)(*(*at)++ - '0');
	return (char)value;
}

const struct word *unescape(struct arena *arena, const struct word *word, enum escapes escapes)
{
	AUTO_WORD_BUILDER struct word_builder plain = { 0 };
	const char *text = word_text(word), *at = text;

	for (;;) {
		size_t length = strcspn(at, "\\"), offset = (size_t)(at - text);

		word_builder_add(&plain, word, offset, length);
		if (!at[length])
			return word_builder_finish(&plain, arena);
		at += length + 1;
		char byte = read_escape(&at, escapes);

		if (!byte || word_place(word, offset + length + 1)->unknown)
			return NULL;
		word_builder_add_text(&plain, &byte, 1, word_place(word, offset + length));
	}
}
