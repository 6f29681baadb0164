#include "base/strings.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/buffer.h"

void strings_deinit(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	free(list->joined);
	*list = (struct strings){ 0 };
}

void strings_add(struct strings *list, const char *format, ...)
{
	char *item = FORMATTED(format);

	*APPEND(list->items, list->count) = item;
}

void strings_add_once(struct strings *list, const char *text)
{
	if (!strings_count(list, text))
		strings_add(list, "%s", text);
}

void strings_add_all(struct strings *list, const struct strings *more)
{
	for (size_t i = 0; i < more->count; i++)
		strings_add(list, "%s", more->items[i]);
}

const char *strings_find(const struct strings *list, const char *prefix)
{
	for (size_t i = 0; i < list->count; i++) {
		if (after_prefix(list->items[i], prefix))
			return list->items[i];
	}
	return NULL;
}

size_t strings_count(const struct strings *list, const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++)
		count += !strcmp(list->items[i], text);
	return count;
}

static int compare_items(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

void strings_sort(struct strings *list)
{
	SORT(list->items, list->count, compare_items);
}

void strings_sort_unique(struct strings *list)
{
	size_t kept = 0;

	strings_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && !strcmp(list->items[kept - 1], list->items[i]))
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
}

bool strings_has(const struct strings *sorted, const char *text)
{
	return sorted->count &&
	       bsearch(&text, sorted->items, sorted->count, sizeof(text), compare_items);
}

void strings_split(struct strings *list, const char *text, char separator)
{
	while (*text) {
		const char *end = strchrnul(text, separator);

		if (end > text)
			strings_add(list, "%.*s", (int)(end - text), text);
		text = *end ? end + 1 : end;
	}
}

char *strings_join(const struct strings *list, const char *separator)
{
	size_t size = 1;

	for (size_t i = 0; i < list->count; i++)
		size += strlen(separator) + strlen(list->items[i]);
	char *text = xcalloc(size, 1), *end = text;

	for (size_t i = 0; i < list->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
	return text;
}

const char *strings_joined(struct strings *list, const char *separator)
{
	text_replace(&list->joined, strings_join(list, separator));
	return list->joined;
}

const char *after_part(const char *text, const char *part)
{
	const char *found = strstr(text, part);

	return found ? found + strlen(part) : NULL;
}

bool is_digits(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

static bool matches_pattern(const char *text, const char *pattern, size_t length)
{
	size_t open_start = *pattern == '*', plain = strcspn(pattern + open_start, "*?[\\|");
	size_t rest = length - open_start - plain;
	const char *part = pattern + open_start;

	if (rest > 1 || (rest && part[plain] != '*')) {
		AUTO_FREE char *copy = xstrndup(pattern, length);

		return !fnmatch(copy, text, 0);
	}
	if (!open_start)
		return !strncmp(text, part, plain) && (rest || !text[plain]);
	size_t all = strlen(text);

	if (rest)
		return memmem(text, all, part, plain);
	return all >= plain && !memcmp(text + all - plain, part, plain);
}

bool text_matches(const char *text, const char *patterns)
{
	for (const char *end;; patterns = end + 1) {
		end = strchrnul(patterns, '|');
		/* Most lists are of plain words, and the first letter rules most of those out. */
		bool may_match = *patterns == *text || !isalnum((unsigned char)*patterns);

		if (may_match && matches_pattern(text, patterns, (size_t)(end - patterns)))
			return true;
		if (!*end)
			return false;
	}
}

const void *find_named(const void *rows, size_t count, size_t size, const char *name)
{
	for (const char *row = rows; count--; row += size) {
		const char *own = *(const char *const *)row;

		if (own && !strcmp(own, name))
			return row;
	}
	return NULL;
}

char *text_swap(char *text, char from, char to)
{
	for (char *at = text; (at = strchr(at, from));)
		*at = to;
	return text;
}

bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

bool is_near_miss(const char *typed, const char *meant)
{
	while (*typed && tolower((unsigned char)*typed) == tolower((unsigned char)*meant))
		typed++, meant++;
	if (!*typed || !*meant)
		return strlen(typed) + strlen(meant) <= 1;
	if (typed[0] == meant[1] && typed[1] == meant[0] && !strcasecmp(typed + 2, meant + 2))
		return true;
	return !strcasecmp(typed + 1, meant + 1) || !strcasecmp(typed + 1, meant) ||
	       !strcasecmp(typed, meant + 1);
}

char *decode_uri_path(const char *uri)
{
	char *path = xstrndup(uri, strcspn(uri, "?")), *out = path;

	for (const char *in = path; *in; in++) {
		bool escaped = *in == '%' && isxdigit((unsigned char)in[1]) &&
			       isxdigit((unsigned char)in[2]);

		*out++ = (char)(escaped ? strtol((char[]){ in[1], in[2], '\0' }, NULL, 16) : *in);
		in += escaped ? 2 : 0;
	}
	*out = '\0';
	return path;
}

char *shell_quote(const char *text, const char *plain_marks)
{
	AUTO_BUFFER struct buffer word = { 0 };
	bool plain = true;

	for (const char *c = text; *c; c++) {
		plain &= isalnum((unsigned char)*c) || strchr(plain_marks, *c);
		buffer_add(&word, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
	}
	return plain ? xstrdup(text) : xformat("'%s'", buffer_text(&word));
}
