/*
 * The shell's patterns, and regular expressions. A pattern is held against a text in one pass that
 * keeps all positions at once, so every prefix is tried in the time that fnmatch() takes for one.
 */
#include <fnmatch.h>
#include <regex.h>

#include "launch/shell/evaluator.h"

enum { NO_MATCH = -1, REGEX_BYTES = 512, REGEX_COPIES = 64 };

struct item {
	char kind; /* '*', '?', '[', or 0 for the byte itself. */
	char byte;
	const char *set;
};

struct pattern {
	struct shell *shell;
	struct item *items;
	size_t count;
	bool backwards;
	bool counts_characters; /* It has ? or [...], which in some locales take several bytes. */
};

/* The length of the bracket expression that `text` begins with; 0 if it is not closed. */
static size_t set_length(const char *text)
{
	const char *at = text + 1 + is_one_of(text[1], "!^");

	for (at += *at == ']'; *at && *at != ']'; at++) {
		size_t name = after_prefix(at, "[:") ? variable_name_length(at + 2) : 0;

		if (name && after_prefix(at + 2 + name, ":]"))
			at += name + 3;
		else
			at += *at == '\\' && at[1];
	}
	return *at ? (size_t)(at + 1 - text) : 0;
}

static struct pattern compile(struct shell *shell, const struct word *word, bool backwards)
{
	struct pattern pattern = { shell, .backwards = backwards };

	for (const char *at = word_text(word); *at && shell_spend(shell, 1); at++) {
		struct item *item = ARENA_APPEND(shell->arena, pattern.items, pattern.count);
		size_t length =
			*at == '[' && shell_spend(shell, strlen(at) / 64) ? set_length(at) : 0;

		if (length) {
			bool has_caret = at[1] == '^' && !shell_has(shell, FEATURE_EXTENDED);

			/* To dash, ^ is a member of the set like any other. */
			*item = (struct item){ '[', .set = arena_format(shell->arena, "[%s%.*s",
									has_caret ? "\\" : "",
									(int)length - 1, at + 1) };
			at += length - 1;
		} else if (*at == '*' || *at == '?') {
			item->kind = *at;
		} else {
			at += *at == '\\' && at[1];
			item->byte = *at;
		}
		pattern.counts_characters |= is_one_of(item->kind, "?[");
	}
	return pattern;
}

static const struct item *item_at(const struct pattern *pattern, size_t index)
{
	return &pattern->items[pattern->backwards ? pattern->count - 1 - index : index];
}

static bool takes(const struct item *item, char byte)
{
	return item->kind == '[' ? !fnmatch(item->set, (char[]){ byte, 0 }, 0)
				 : item->kind || item->byte == byte;
}

/* Moves the positions in `at` over one byte. False if none is left. */
static bool advance(const struct pattern *pattern, bool *at, char byte, const struct place *unknown,
		    bool hopeful)
{
	bool any = false, moved = false, earlier = false;

	for (size_t i = 0; i <= pattern->count; i++) {
		const struct item *item = i < pattern->count ? item_at(pattern, i) : NULL;
		bool was = at[i], is_star = item && item->kind == '*';

		/* Unknown text may be whatever the pattern wants, but only * is sure to take it. */
		earlier |= was && unknown && hopeful;
		at[i] = moved || earlier || (was && is_star);
		any |= at[i];
		if (is_star)
			moved = at[i];
		else if (unknown) /* A token has a first byte for a ? that a * follows. */
			moved = was && item && item->kind == '?' && unknown->shape <= SHAPE_TOKEN &&
				i + 1 < pattern->count && item_at(pattern, i + 1)->kind == '*';
		else
			moved = was && item && takes(item, byte);
	}
	return any;
}

/* The length of the shortest or longest match that begins `from` bytes into the text. */
static ptrdiff_t scan(const struct pattern *pattern, const struct word *text, size_t from,
		      bool longest, bool hopeful)
{
	AUTO_FREE bool *at = xcalloc(pattern->count + 1, sizeof(bool));
	size_t total = word_length(text);
	ptrdiff_t found = NO_MATCH;

	for (size_t i = 0; i <= pattern->count; i++)
		at[i] = !i || (at[i - 1] && item_at(pattern, i - 1)->kind == '*');
	for (size_t done = from;; done++) {
		if (at[pattern->count])
			found = (ptrdiff_t)(done - from);
		if (done == total || (found != NO_MATCH && !longest) ||
		    !shell_spend(pattern->shell, pattern->count / 16 + !((done - from) % 4)))
			return found;
		size_t offset = pattern->backwards ? total - 1 - done : done;
		const struct place *place = word_place(text, offset);

		if (!advance(pattern, at, word_text(text)[offset], place->unknown ? place : NULL,
			     hopeful))
			return found;
	}
}

static bool is_decided(const struct pattern *pattern, const struct word *text)
{
	return !pattern->counts_characters || shell_knows_characters(pattern->shell, text);
}

enum tristate pattern_matches(struct shell *shell, const struct word *spelling,
			      const struct word *text)
{
	struct pattern pattern = compile(shell, spelling, false);
	ptrdiff_t whole = (ptrdiff_t)word_length(text);

	if (!shell_knows(shell, spelling) || !is_decided(&pattern, text))
		return TRI_UNKNOWN;
	if (scan(&pattern, text, 0, true, false) == whole)
		return TRI_YES;
	if (shell_knows(shell, text) || (!pattern.count && word_shape(text) <= SHAPE_TOKEN))
		return TRI_NO;
	return scan(&pattern, text, 0, true, true) == whole ? TRI_UNKNOWN : TRI_NO;
}

static const struct word *unknown_like(struct shell *shell, const struct word *text)
{
	return shell_unknown(shell, word_shape(text) == SHAPE_WORDS ? SHAPE_WORDS : SHAPE_TEXT);
}

const struct word *pattern_trim(struct shell *shell, const struct part *part,
				const struct word *spelling, const struct word *text)
{
	struct pattern pattern = compile(shell, spelling, part->operation == OPERATION_SUFFIX);
	ptrdiff_t length = scan(&pattern, text, 0, part->doubled, false);
	size_t cut = length == NO_MATCH ? 0 : (size_t)length;

	if (!shell_knows(shell, spelling) || !is_decided(&pattern, text) ||
	    (!shell_knows(shell, text) && length != scan(&pattern, text, 0, part->doubled, true)))
		return unknown_like(shell, text);
	const struct word *gone =
		word_slice(text, pattern.backwards ? word_length(text) - cut : 0, cut);

	if (!shell_knows(shell, gone))
		return unknown_like(shell, text);
	return word_slice(text, pattern.backwards ? 0 : cut, word_length(text) - cut);
}

const struct word *pattern_replace(struct shell *shell, const struct part *part,
				   const struct word *spelling, const struct word *text,
				   const struct word *replacement)
{
	struct pattern pattern = compile(shell, spelling, part->anchor == '%');
	size_t total = word_length(text), done = 0;
	struct words parts = { 0 };

	if (!shell_knows(shell, spelling) || !shell_knows(shell, text) ||
	    !is_decided(&pattern, text))
		return unknown_like(shell, text);
	if (strpbrk(word_text(replacement), "&\\") ||
	    (part->anchor && !shell_has(shell, FEATURE_BASH))) {
		shell_doubt(shell, "a replacement that differs between releases of the shell");
		return unknown_like(shell, text);
	}
	for (size_t at = 0; (at < total || !at) && (pattern.count || part->anchor);) {
		ptrdiff_t length = scan(&pattern, text, at, true, false);
		size_t start = pattern.backwards ? total - (size_t)length : at;

		if (length != NO_MATCH) {
			words_add(shell->arena, &parts, word_slice(text, done, start - done));
			words_add(shell->arena, &parts, replacement);
			done = start + (size_t)length;
		}
		if (part->anchor || (length != NO_MATCH && !part->doubled) || shell->spent)
			break;
		at += length > 0 ? (size_t)length : 1;
	}
	words_add(shell->arena, &parts, word_from(text, done));
	return shell_concat(shell, parts, "");
}

/* regcomp() copies what is repeated, and a back-reference makes regexec() try every way. */
static bool is_tame(const char *pattern)
{
	uint64_t copies = 1;

	for (const char *at = pattern; *at && copies <= REGEX_COPIES; at++) {
		if (*at == '\\' && isdigit((unsigned char)at[1]))
			return false;
		if (*at == '{') {
			size_t first = strspn(at + 1, "0123456789");
			uint64_t most =
				at[1 + first] == ',' ? strtoul(at + 2 + first, NULL, 10) : 0;

			copies *= clamp_u64(max_u64(most, strtoul(at + 1, NULL, 10)), 2, 1000);
		}
		/* Only what repeats a repetition, or a group that may hold one, multiplies. */
		if (is_one_of(*at, "+*?") && at > pattern && is_one_of(at[-1], ")+*?}"))
			copies *= 2;
	}
	return copies <= REGEX_COPIES && strlen(pattern) <= REGEX_BYTES && is_ascii(pattern);
}

enum tristate regex_search(struct shell *shell, const struct word *pattern, int flags,
			   const struct word *text, size_t from, struct regex_match *match)
{
	uint64_t rest = word_length(text) - from;
	regmatch_t groups[REGEX_GROUPS];
	regex_t regex;

	if (!shell_knows(shell, pattern) || !shell_knows(shell, text))
		return TRI_UNKNOWN;
	if (!shell_spend(shell, 8 * word_length(pattern) + rest + rest * rest / 1024) ||
	    !is_tame(word_text(pattern)) || !is_ascii(word_text(text)) ||
	    regcomp(&regex, word_text(pattern), flags)) {
		shell_doubt(shell, "a regular expression that is not followed");
		return TRI_UNKNOWN;
	}
	bool found = !regexec(&regex, word_text(text) + from, REGEX_GROUPS, groups,
			      from ? REG_NOTBOL : 0);

	*match = (struct regex_match){ min_u64(regex.re_nsub + 1, REGEX_GROUPS) };
	for (size_t i = 0; found && i < match->count; i++) {
		match->start[i] = groups[i].rm_so < 0 ? 0 : from + (size_t)groups[i].rm_so;
		match->length[i] = (size_t)(groups[i].rm_eo - groups[i].rm_so);
	}
	regfree(&regex);
	return tristate_of(found);
}
