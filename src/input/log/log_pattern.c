#include "input/log/log_pattern.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strings.h"
#include "input/lines.h"
#include "input/log/keyword_scanner.h"

enum { NUMBER_MOST = 20 }; /* Characters in a number of 64 bits. */

/* The two odd bytes are a no-break space, which web pages put into runs of blanks. */
static const char filler[] = " \t\r\n\\\xc2\xa0";

/* What a mail or a comment puts before each line, also before the rest of a wrapped one. */
static const char quote_marks[] = " \t>*#/|";

static const char *after_filler(const char *text)
{
	size_t length = strspn(text, filler);

	if (memchr(text, '\n', length) || memchr(text, '\r', length))
		length += strspn(text + length, quote_marks);
	return text + length;
}

/* Returns the length of `wanted` in the text, or 0. Chinese editors widen every comma. */
static size_t scan_character(const char *text, char wanted)
{
	static const char wide_comma[] = "\xef\xbc\x8c";

	return wanted == ',' && after_prefix(text, wide_comma) ? strlen(wide_comma)
							       : *text == wanted;
}

/* Returns the length of the number, or 0. The JVM prints a shift that is not yet set as -1. */
static size_t scan_number(const char *text, bool hex, uint64_t *number)
{
	const char *digits = hex ? after_prefix(text, "0x") : text + (*text == '-');
	char *end;

	if (!digits || !(hex ? isxdigit((unsigned char)*digits) : isdigit((unsigned char)*digits)))
		return 0;
	errno = 0;
	*number = strtoull(text, &end, hex ? 16 : 10);
	return errno || end - text > NUMBER_MOST ? 0 : (size_t)(end - text);
}

static void append_clean(struct log_pattern *pattern, const char *text, size_t length)
{
	size_t used = strlen(pattern->clean);

	snprintf(pattern->clean + used, sizeof(pattern->clean) - used, "%.*s", (int)length, text);
}

bool log_pattern_match(const char *text, const char *form, struct log_pattern *pattern)
{
	struct log_pattern sure = { 0 };

	*pattern = sure;
	while (*form) {
		size_t blanks = strspn(form, " "), length;
		const char *cursor = text + pattern->length;
		bool is_number = form[blanks] == '%';

		append_clean(pattern, form, blanks);
		form += blanks;
		cursor = after_filler(cursor);
		if (is_number)
			length = scan_number(cursor, form[1] == 'p',
					     &pattern->figures[pattern->count++]);
		else
			length = scan_character(cursor, *form);
		if (!length) {
			*pattern = sure;
			return false;
		}
		append_clean(pattern, is_number ? cursor : form, is_number ? length : 1);
		pattern->length = (size_t)(cursor + length - text);
		form += is_number ? 2 : 1;
		if (!is_number)
			sure = *pattern;
	}
	return true;
}

bool log_pattern_is_quoted(const char *text)
{
	for (const char *before = text - 1; before > text - SCANNER_BEHIND; before--) {
		if (*before == '\n' || *before == '\r')
			break;
		if (*before == 'n' && before[-1] == '\\')
			return true;
	}
	return false;
}

static const char *after_line_end(const char *text)
{
	text += strcspn(text, LINE_ENDS);
	return *text ? after_prefix(text, LINE_ENDS) ?: text + 1 : NULL;
}

/* A log collector makes each line a string in a JSON object, whose other members are no text. */
static bool ends_json_string(const char *text)
{
	return after_prefix(text, "\"}") || after_prefix(text, "\",\"") ||
	       after_prefix(text, "\", \"");
}

size_t log_pattern_line_length(const char *text, bool quoted, const char **next)
{
	static const char stops[] = LINE_ENDS "\\\"";
	const char *end = text + strcspn(text, stops);

	for (; (*end == '\\' || *end == '"') && !ends_json_string(end);
	     end += strcspn(end, stops)) {
		*next = after_prefix(end, "\\r\\n") ?: after_prefix(end, "\\n");
		if (*next && **next == '"')
			break;
		/* Outside a quoted text, "\n" may well be part of a Windows path. */
		if (*next && quoted)
			return (size_t)(end - text);
		end += *end == '\\' && (end[1] == '\\' || end[1] == '"') ? 2 : 1;
	}
	*next = after_line_end(end);
	return (size_t)(end - text);
}

char *log_pattern_line(const char *text)
{
	AUTO_FREE char *key = xstrndup(text, SCANNER_KEY_LEAST);
	const char *again = strstr(text + 1, key), *next;
	char *line = again ? xstrndup(text, (size_t)(again - text)) : xstrdup(text);

	line[log_pattern_line_length(line, log_pattern_is_quoted(text), &next)] = '\0';
	return line;
}
