#include "io/pasted.h"

#include <ctype.h>
#include <errno.h>

#include "base/alloc.h"
#include "io/lines.h"

enum { VALUE_REACH = 256 }; /* A value, with any cast, ends so near to its "=". */

static const char separators[] = " \t,;\"'()[]{}";

struct word {
	const char *start;
	size_t length;
};

void pasted_deinit(struct pasted *pasted)
{
	for (size_t i = 0; i < pasted->count; i++)
		free(pasted->numbers[i].text);
	free(pasted->numbers);
	*pasted = (struct pasted){ 0 };
}

/* Its length is 0 at the end of the line. */
static struct word word_at(const char *text)
{
	text += strspn(text, separators);
	return (struct word){ text, strcspn(text, separators) };
}

static struct word word_after(struct word word)
{
	return word_at(word.start + word.length);
}

/* Without WinDbg's backquote, Java's underscores and C's suffixes. False if it is too long. */
static bool strip(struct word word, char *digits, size_t size)
{
	size_t length = 0;

	while (word.length && strchr("uUlL", word.start[word.length - 1]))
		word.length--;
	for (size_t i = 0; i < word.length && length < size; i++) {
		if (word.start[i] != '`' && (word.start[i] != '_' || !i))
			digits[length++] = word.start[i];
	}
	if (length == size)
		return false;
	digits[length] = '\0';
	return true;
}

/* In a memory dump, a word of full width is hex even if nothing else shows it. */
static bool parse_number(struct word word, bool in_dump, uint64_t *value)
{
	char digits[32], *end;

	if (!strip(word, digits, sizeof(digits)))
		return false;
	size_t length = strlen(digits);
	bool full = length == 8 || length == 16;
	bool decimal = is_digits(digits);

	errno = 0;
	if (*digits == '-' && isdigit((unsigned char)digits[1])) {
		/* Java has no unsigned types, so half of all IDs and mark words print like this. */
		long long number = strtoll(digits, &end, 10);

		*value = number >= INT32_MIN ? (uint32_t)number : (uint64_t)number;
	} else if (isdigit((unsigned char)*digits) || (full && isxdigit((unsigned char)*digits))) {
		bool padded = full && (*digits == '0' || (in_dump && length == 16));

		*value = strtoull(digits, &end, decimal && !padded ? 10 : 16);
	} else {
		return false;
	}
	return !errno && !*end;
}

bool pasted_is_ambiguous(const char *digits, size_t length)
{
	return (length == 8 || length == 16) && *digits == '0' &&
	       strspn(digits, "0123456789") == length && strspn(digits, "0") < length - 1;
}

/* `name` may be empty. */
static bool add_number(struct pasted *pasted, struct word name, struct word word, bool in_dump)
{
	uint64_t value;

	if (!parse_number(word, in_dump, &value))
		return false;
	*APPEND(pasted->numbers, pasted->count) = (struct pasted_number){
		xformat("%.*s%s%.*s", (int)name.length, name.start, name.length ? "=" : "",
			(int)word.length, word.start),
		value,
		!name.length && !in_dump && pasted_is_ambiguous(word.start, word.length),
	};
	return true;
}

/* "R8 =0x10, R9 =0x20", "x0 = 0x10", "$1 = (Klass *) 0x10" */
static void scan_assignments(const char *line, struct pasted *pasted)
{
	for (const char *sign = strchr(line, '='); sign; sign = strchr(sign + 1, '=')) {
		AUTO_FREE char *after = xstrndup(sign + 1, VALUE_REACH);
		const char *end = sign, *value = after + strspn(after, " \t");

		while (end > line && isblank((unsigned char)end[-1]))
			end--;
		const char *start = end;

		while (start > line && !strchr(separators, start[-1]) && start[-1] != '=')
			start--;
		if (*value == '(' && strchr(value, ')'))
			value = strchr(value, ')');
		add_number(pasted, (struct word){ start, (size_t)(end - start) }, word_at(value),
			   false);
	}
}

/* Past the "0x7f00:" or "0x7f00 <symbol+8>:" that a line of a memory dump starts with, or NULL. */
static const char *after_dump_address(struct word first)
{
	const char *colon = strchr(first.start, ':');
	const char *symbol_end = strstr(first.start, ">:");
	uint64_t address;

	if (symbol_end && *word_after(first).start == '<' && parse_number(first, true, &address))
		return symbol_end + 2;
	if (!colon || colon != first.start + first.length - 1)
		return NULL;
	first.length--;
	return parse_number(first, true, &address) ? colon + 1 : NULL;
}

/* Past the marks by which mail and tickets quote a line. */
static const char *unquoted(const char *line)
{
	return line + strspn(line, "> \t");
}

static bool is_remark(const char *line)
{
	return text_matches(line, "#*|```*|(gdb)*|(lldb)*|$ *");
}

void pasted_scan(const char *line, struct pasted *pasted)
{
	line = unquoted(line);
	if (is_remark(line))
		return;
	const struct word nameless = { "" };
	struct word word = word_at(line);
	const char *dump = after_dump_address(word);
	uint64_t value;

	if (dump || parse_number(word, false, &value)) {
		for (word = dump ? word_at(dump) : word; add_number(pasted, nameless, word, dump);)
			word = word_after(word);
		/* What follows may be a remark, but a mistyped number must not pass for one. */
		if (isdigit((unsigned char)*word.start))
			pasted_deinit(pasted);
	} else if (strchr(line, '=')) {
		scan_assignments(line, pasted);
	} else if (word.length && (isalpha((unsigned char)*word.start) || *word.start == '$')) {
		struct word name = { word.start,
				     word.length - (word.start[word.length - 1] == ':') };

		/* Debuggers print a register in hex; "Report 2026" is a title. */
		if (name.length < word.length || *word_after(word).start == '0')
			add_number(pasted, name, word_after(word), false);
	}
}

bool pasted_is_noise(const char *line)
{
	line = unquoted(line);
	return !*line || is_remark(line) || has_suffix(line, ":") || line_is_prompt(line);
}

static char *array_name(const char *element, size_t dimensions)
{
	static const struct primitive {
		const char *name, *code;
	} primitives[] = {
		{ "boolean", "Z" }, { "byte", "B" }, { "char", "C" },  { "short", "S" },
		{ "int", "I" },	    { "long", "J" }, { "float", "F" }, { "double", "D" },
	};
	const struct primitive *primitive = FIND_NAMED(primitives, element);
	AUTO_FREE char *brackets = memset(xcalloc(dimensions + 1, 1), '[', dimensions);

	return primitive ? xformat("%s%s", brackets, primitive->code)
			 : xformat("%sL%s;", brackets, element);
}

char *pasted_class_name(const char *text)
{
	size_t dimensions = 0;

	text = unquoted(text);
	text = after_prefix(text, "class ") ?: after_prefix(text, "interface ") ?: text;
	text += strspn(text, "\"'");
	size_t length = strcspn(text, "\"'");
	bool descriptor = length > 2 && *text == 'L' && text[length - 1] == ';';
	AUTO_FREE char *name = descriptor ? xstrndup(text + 1, length - 2) : xstrndup(text, length);

	for (length = strlen(name); length >= 2 && !strcmp(name + length - 2, "[]"); dimensions++)
		name[length -= 2] = '\0';
	if (!*name || isdigit((unsigned char)*name) || strpbrk(name, " \t=:#`"))
		return NULL;
	return dimensions ? array_name(name, dimensions) : xstrdup(name);
}
