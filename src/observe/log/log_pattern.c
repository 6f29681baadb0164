#include "observe/log/log_pattern.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>

#include "base/alloc.h"
#include "base/strings.h"
#include "io/lines.h"
#include "observe/log/keyword_scanner.h"

enum {
	NUMBER_MOST = 20, /* Characters in a number of 64 bits. */
	PID_MOST = 7,
	MESSAGE_MOST = 1024,
};

static const char filler[] = " \t\r\n\\";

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

bool log_pattern_match(const char *text, const char *form, struct log_pattern *pattern)
{
	const char *cursor = text;
	size_t clean = 0, sure_clean = 0;
	unsigned count = 0;

	*pattern = (struct log_pattern){ 0 };
	while (*form) {
		size_t blanks = strspn(form, " ");
		bool is_number = form[blanks] == '%';

		cursor = after_filler(cursor);
		size_t length = is_number ? scan_number(cursor, form[blanks + 1] == 'p',
							&pattern->figures[count++])
					  : scan_character(cursor, form[blanks]);

		if (!length)
			break;
		assert(clean + blanks + NUMBER_MOST < sizeof(pattern->clean));
		memcpy(pattern->clean + clean, form, blanks + 1);
		if (is_number)
			memcpy(pattern->clean + clean + blanks, cursor, length);
		clean += blanks + (is_number ? length : 1);
		cursor += length;
		form += blanks + (is_number ? 2 : 1);
		if (!is_number || !*form) {
			sure_clean = clean;
			pattern->count = count;
			pattern->length = (size_t)(cursor - text);
		}
	}
	pattern->clean[sure_clean] = '\0';
	memset(pattern->figures + pattern->count, 0,
	       (count - pattern->count) * sizeof(*pattern->figures));
	return !*form;
}

struct optional log_pattern_figure(const char *line, const char *words, const char *form)
{
	const char *rest = after_part(line, words);
	struct log_pattern pattern;

	if (!rest || !log_pattern_match(rest, form, &pattern))
		return (struct optional){ 0 };
	return optional_of(pattern.figures[0]);
}

static bool follows_quoted_end(const char *text)
{
	return text[-1] == 'n' && text[-2] == '\\';
}

/* Stops at a real line end, and also at a quoted one if `quoted`. It goes no lower than `floor`. */
static const char *line_start(const char *text, const char *floor, bool quoted)
{
	while (text > floor + 1 && text[-1] && text[-1] != '\n' && text[-1] != '\r' &&
	       !(quoted && follows_quoted_end(text)))
		text--;
	return text;
}

const char *log_pattern_line_start(const char *text)
{
	return line_start(text, text - SCANNER_BEHIND + 1, true);
}

bool log_pattern_is_quoted(const char *text)
{
	return follows_quoted_end(log_pattern_line_start(text));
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

static char *copy_line(const char *text, bool quoted)
{
	char *line = xstrndup(text, MESSAGE_MOST);
	const char *next;
	size_t length = log_pattern_line_length(line, quoted, &next);

	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	return line;
}

char *log_pattern_rest(const char *text)
{
	return copy_line(text, log_pattern_is_quoted(text));
}

uint64_t log_pattern_pid(const char *start, const char *text)
{
	for (; (start = memchr(start, '[', (size_t)(text - start))); start++) {
		size_t digits = strspn(start + 1, "0123456789");

		if (digits && digits <= PID_MOST &&
		    start[1 + digits + strspn(start + 1 + digits, " ")] == ']')
			return strtoull(start + 1, NULL, 10);
	}
	return 0;
}

/* The message begins after the last of these in the line, or else with the line. */
static const char *after_decorations(const char *start, const char *limit)
{
	static const char *const ends[] = { "] ", "]: ", " | ",
					    "VM warning: ", "UseSharedSpaces: " };

	for (const char *cursor = start; cursor < limit; cursor++) {
		for (size_t i = 0; i < ARRAY_LENGTH(ends); i++) {
			if (*cursor == *ends[i] && after_prefix(cursor, ends[i]))
				start = cursor + strlen(ends[i]);
		}
	}
	return start + (*start == '/' && start[1] != '/' ? 0 : strspn(start, quote_marks));
}

char *log_pattern_message(const char *text)
{
	/* Outside a quoted text, "\n" may well be part of a Windows path. */
	const char *start = line_start(text, text - SCANNER_BEHIND + 1, false);
	bool quoted =
		log_pattern_is_quoted(text) && !memmem(start, (size_t)(text - start), ":\\", 2);

	return copy_line(after_decorations(quoted ? log_pattern_line_start(text) : start, text + 1),
			 quoted);
}

/* Passes in `line` as many words as stand before `text` in its own line, if both begin alike. */
static const char *after_like_prefix(const char *text, const char *line)
{
	const char *own = log_pattern_line_start(text), *rest = line;

	if (*own != *line && !(isdigit((unsigned char)*own) && isdigit((unsigned char)*line)))
		return line;
	for (; rest && (own = memchr(own, ' ', (size_t)(text - own))); own++)
		rest = after_part(rest, " ");
	return rest ?: "";
}

/* A neighbouring line has a prefix like that of the line of `text`, or -Xlog's, or none. */
static char *neighbour_message(const char *text, const char *start, bool quoted)
{
	AUTO_FREE char *line = copy_line(start, quoted);
	const char *message = after_like_prefix(text, line);

	message += strspn(message, " \t>#");
	if (*message == '[')
		message = after_part(message, "] ") ?: message;
	return xstrdup(message);
}

char *log_pattern_next_message(const char *text)
{
	AUTO_FREE char *ahead = xstrndup(text, MESSAGE_MOST);
	bool quoted = log_pattern_is_quoted(text);
	const char *next;

	log_pattern_line_length(ahead, quoted, &next);
	if (!next)
		return xstrdup("");
	/* Passes blank lines, but keeps the indentation. */
	const char *start = line_start(next + strspn(next, " \t" LINE_ENDS), next - 1, false);

	return neighbour_message(text, text + (start - ahead), quoted);
}

char *log_pattern_previous_message(const char *text)
{
	const char *floor = text - SCANNER_BEHIND + 1, *start = log_pattern_line_start(text);
	AUTO_FREE char *own = log_pattern_rest(text);
	bool quoted = follows_quoted_end(start);

	/* Passes blank lines, and the first copy of a doubled line. */
	while (start > floor + 3 && start[-1]) {
		start = line_start(start - (quoted ? 2 : 1), floor, quoted);
		char *message = neighbour_message(text, start, quoted);

		if (*message && strcmp(message, own) != 0)
			return message;
		free(message);
	}
	return xstrdup("");
}
