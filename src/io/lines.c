#include "io/lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"

enum {
	BLOCK_BYTES = 64 * 1024,
	SAFE_DECIMAL_DIGITS = 19, /* So many cannot overflow 64 bits. */
	SAFE_HEX_DIGITS = 16,
};

struct error *lines_open(struct lines *lines, const char *path)
{
	*lines = (struct lines){ .name = file_display_name(path), .buffer = xstrdup("") };
	lines->next = lines->filled = lines->buffer;
	return file_open_stream(path, &lines->fd);
}

struct error *lines_open_at(struct lines *lines, const struct location *location)
{
	*lines = (struct lines){ .name = file_display_name(location->name), .buffer = xstrdup("") };
	lines->next = lines->filled = lines->buffer;
	return location_open_stream(location, &lines->fd);
}

void lines_close(struct lines *lines)
{
	if (lines->buffer && lines->fd >= 0)
		close(lines->fd);
	free(lines->buffer);
	error_destroy(lines->title);
	*lines = (struct lines){ 0 };
}

static struct error *read_more(struct lines *lines)
{
	size_t kept = (size_t)(lines->filled - lines->next);

	if (lines->next > lines->buffer)
		memmove(lines->buffer, lines->next, kept);
	if (lines->capacity <= kept + BLOCK_BYTES) {
		lines->capacity = 2 * (kept + BLOCK_BYTES);
		lines->buffer = allocated(realloc(lines->buffer, lines->capacity));
	}
	if (lines->flush)
		fflush(lines->flush);
	ssize_t count = read(lines->fd, lines->buffer + kept, BLOCK_BYTES);

	lines->exhausted = count <= 0;
	lines->next = lines->buffer;
	lines->filled = lines->buffer + kept + (lines->exhausted ? 0 : count);
	*lines->filled = '\0';
	return count < 0 ? error_errno(lines->name) : NULL;
}

/* Moves past the LF of a CR LF, as soon as it has been read. */
static void pass_line_feed(struct lines *lines)
{
	if (lines->after_return && lines->next < lines->filled) {
		lines->next += *lines->next == '\n';
		lines->after_return = false;
	}
}

/* Reads until the line at `next` is whole. Not getline(), which would swallow a binary file. */
static struct error *find_line_end(struct lines *lines, size_t *length)
{
	for (*length = 0;;) {
		pass_line_feed(lines);
		*length += strcspn(lines->next + *length, LINE_ENDS);
		bool ended = lines->next + *length < lines->filled;

		if (*length > LIMIT_LINE_BYTES)
			return lines_fail(lines, "over the limit of %s for a line",
					  size_label(LIMIT_LINE_BYTES).text);
		if (ended && !lines->next[*length])
			return lines_fail(lines, "a NUL byte: this is not UTF-8 or ASCII text");
		if (ended || lines->exhausted)
			return NULL;
		TRY(read_more(lines));
	}
}

/* Cuts the blanks off the end of `text`, and returns where it starts after a BOM and blanks. */
static char *line_trim(char *text)
{
	for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		text[--length] = '\0';
	text += after_prefix(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
	return text + strspn(text, " \t\f\v");
}

struct error *lines_next(struct lines *lines)
{
	do {
		size_t length;

		lines->number++;
		lines->text = NULL;
		TRY(find_line_end(lines, &length));
		char *start = lines->next, *end = start + length;

		if (start == lines->filled)
			return NULL;
		lines->after_return = *end == '\r';
		lines->next = end + (end < lines->filled);
		*end = '\0';
		lines->text = line_trim(start);
	} while (!*lines->text);
	return NULL;
}

/* Converts the digits at `text` and returns their end, or `text` if there are none or too many. */
static char *scan_plain(char *text, uint64_t *result)
{
	uint64_t value = 0;
	char *at = text;
	unsigned digit;

	if (at[0] == '0' && at[1] == 'x') {
		/* Bit 6 is set in letters of either case, whose low four bits count from 1. */
		for (at += 2; isxdigit((unsigned char)*at); at++)
			value = value << 4 | (unsigned)((*at & 15) + 9 * (*at >> 6));
		*result = value;
		return at > text + 2 && at <= text + 2 + SAFE_HEX_DIGITS ? at : text;
	}
	for (; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
		value = value * 10 + digit;
	*result = value;
	return at <= text + SAFE_DECIMAL_DIGITS ? at : text;
}

size_t lines_take_numbers(struct lines *lines, struct number_line *numbers, size_t limit)
{
	size_t count = 0;

	for (uint64_t value; count < limit; count++) {
		pass_line_feed(lines);
		char *start = lines->next, *end = scan_plain(start, &value);

		if (end == start || (*end != '\n' && *end != '\r'))
			break;
		numbers[count] = (struct number_line){ ++lines->number, value, start,
						       (size_t)(end - start) };
		lines->after_return = *end == '\r';
		lines->next = end + 1;
	}
	lines->begun |= count != 0;
	return count;
}

struct error *lines_reject(struct lines *lines, struct error *cause)
{
	AUTO_ERROR struct error *owned = cause;

	lines->begun = !lines_at_title(lines);
	if (lines->begun)
		return lines_fail(lines, "%s", owned->message);
	lines->title = lines->title ?: lines_fail(lines, "%s", owned->message);
	return NULL;
}

struct error *lines_reject_lone_title(struct lines *lines)
{
	return lines->title && !lines->begun ? error_input("%s", lines->title->message) : NULL;
}

struct error *lines_fail(const struct lines *lines, const char *format, ...)
{
	AUTO_FREE char *cause = FORMATTED(format);

	return error_input("%s: line %" PRIu64 ": %s", lines->name, lines->number, cause);
}

bool line_is_prompt(const char *text)
{
	if (text_matches(text, "❯*|➜*|λ*"))
		return true;
	if (strchr("-@\"'", *text))
		return false;
	/* "$ ", "bash-5.2# ", "me@host ~ % ", "PS C:\> ", but not "Main # a comment". */
	for (const char *mark = strpbrk(text, "$#%>"); mark; mark = strpbrk(mark + 1, "$#%>")) {
		size_t before = (size_t)(mark - text);

		if (!mark[1] || mark[1] == ' ')
			return !before || mark[-1] != ' ' || strcspn(text, "@:~/]") < before;
	}
	return false;
}

bool lines_at_title(const struct lines *lines)
{
	const char *text = lines->text;

	return !lines->begun && lines->number <= LIMIT_TITLE_LINES &&
	       strcspn(text, "0123456789") >= strcspn(text, " \t") &&
	       text[strspn(text, "abcdefABCDEF")];
}
