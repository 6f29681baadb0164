/*
 * The plain uses of text filters, through which start scripts pass their options. Each gives
 * STATUS_NOT_READ for any other use, and its output is then unknown.
 */
#include <fnmatch.h>
#include <regex.h>

#include "launch/shell/evaluator.h"

/* The text of the one file, or of standard input. NULL if it cannot be had, or is missing. */
static const struct word *input_of(struct shell *shell, struct words files)
{
	if (files.count != 1)
		return files.count ? NULL : shell_read_rest(shell);
	if (files_are_targets(shell) && files_are_accounted_for(shell) &&
	    *text_at(files, 0) != '-' && files_lack(shell, files.items[0]))
		shell_fail(shell, 1, files.items[0], "add the file, or correct its path",
			   "is missing, so the command that reads it fails");
	return files_read(shell, files.items[0], FILE_TEXT);
}

/* Keeps a last line without an end as it is. */
static int write_lines(struct shell *shell, struct words lines, bool ends_last)
{
	shell_write(shell, 1, shell_concat(shell, lines, "\n"));
	if (lines.count && ends_last)
		shell_write(shell, 1, shell_word(shell, "\n"));
	return 0;
}

int tool_cat(struct shell *shell, struct words words)
{
	int status = 0;

	for (size_t i = 1; i < words.count || i == 1; i++) {
		if (*text_at(words, i) == '-')
			return STATUS_NOT_READ;
		if (i < words.count && files_are_targets(shell) &&
		    files_lack(shell, words.items[i])) {
			status = shell_fail(shell, 1, words.items[i],
					    "add the file, or correct its path",
					    "is missing, so cat fails");
			continue;
		}
		const struct word *text =
			input_of(shell, (struct words){ words.items + i, i < words.count });

		if (!text)
			return STATUS_NOT_READ;
		shell_write(shell, 1, text);
	}
	return status;
}

/* Spells out the ranges and classes of one of tr's sets. */
static bool read_set(struct shell *shell, const struct word *word, struct buffer *set)
{
	const struct word *plain = unescape(shell->arena, word, ESCAPES_FORMAT);

	for (const char *at = plain ? word_text(plain) : ""; *at && set->length < 1024; at++) {
		size_t name = after_prefix(at, "[:") ? variable_name_length(at + 2) : 0;
		bool is_range = at[1] == '-' && at[2] >= *at;
		const char *class = arena_format(shell->arena, "[%.*s]", (int)name + 4, at);

		if (!isascii(*at) || (*at == '[' && !name && strpbrk(at, "*=")) ||
		    (name && !after_prefix(at + 2 + name, ":]")))
			return false;
		for (int c = 1; c < 128; c++) {
			if (name ? !fnmatch(class, (char[]){ (char)c, 0 }, 0)
				 : c >= *at && c <= at[2 * is_range])
				buffer_add(set, &(char){ (char)c }, 1);
		}
		at += name ? name + 3 : 2u * is_range;
	}
	return set->length && set->length < 1024;
}

int tool_tr(struct shell *shell, struct words words)
{
	AUTO_BUFFER struct buffer from = { 0 }, to = { 0 };
	AUTO_WORD_BUILDER struct word_builder result = { 0 };
	struct letters options;
	const struct word *input;

	if (!options_take(&words, "ds", &options) || !words.count ||
	    (options.given['d'] ? words.count > 1 || options.given['s']
				: words.count > 2 || words.count + !!options.given['s'] < 2) ||
	    !read_set(shell, words.items[0], &from) ||
	    !read_set(shell, words.items[words.count - 1], &to) ||
	    !(input = shell_read_rest(shell)))
		return STATUS_NOT_READ;
	for (size_t i = 0; i < word_length(input) && shell_spend(shell, !(i % 4)); i++) {
		const char *found = strrchr(from.bytes, word_text(input)[i]);
		char c = found ? to.bytes[min_u64((size_t)(found - from.bytes), to.length - 1)]
			       : word_text(input)[i];
		bool repeats = result.text.length && result.text.bytes[result.text.length - 1] == c;

		if (options.given['d'] ? !found
				       : !(options.given['s'] && repeats && strchr(to.bytes, c)))
			word_builder_add_text(&result, &c, 1, word_place(input, i));
	}
	shell_write(shell, 1, word_builder_finish(&result, shell->arena));
	return 0;
}

const struct word *fields_of(const struct word *line, const char *separator, size_t first,
			     size_t last)
{
	size_t start = word_length(line), end = 0, at = 0;

	for (size_t number = 1; number <= last && at <= word_length(line); number++, at = end + 1) {
		start = number == first ? at : start;
		end = at + strcspn(word_text(line) + at, separator);
	}
	return word_slice(line, start, end > start ? end - start : 0);
}

/* -d C -f N, N- or N-M */
int tool_cut(struct shell *shell, struct words words)
{
	struct letters options;
	const struct word *input;
	char *rest;

	if (!options_take(&words, "d:f:", &options) || !options.given['f'])
		return STATUS_NOT_READ;
	const char *separator = options.given['d'] ? word_text(options.given['d']) : "\t";
	size_t first = strtoul(word_text(options.given['f']), &rest, 10), last = first;

	if (*rest == '-')
		last = *++rest ? strtoul(rest, &rest, 10) : SIZE_MAX;
	if (*rest || !first || last < first || first > INT32_MAX || strlen(separator) != 1 ||
	    !(input = input_of(shell, words)))
		return STATUS_NOT_READ;
	struct words lines = lines_of(shell, input);

	for (size_t i = 0; i < lines.count; i++) {
		if (strchr(text_at(lines, i), *separator))
			lines.items[i] = fields_of(lines.items[i], separator, first, last);
	}
	return write_lines(shell, lines, true);
}

/* [-F C] '{ print $N }', or '$1=$1', which leaves one blank between words and drops empty lines. */
int tool_awk(struct shell *shell, struct words words)
{
	const struct word *input, *form = shell_word(shell, "^ *[{] *print +[$]([1-9]);? *[}] *$");
	bool squeezes = is_text(text_at(words, 1), "$1=$1");
	struct regex_match match = { 0 };
	struct letters options;
	struct words kept = { 0 };

	if (!options_take(&words, "F:", &options) || !words.count ||
	    (!squeezes &&
	     regex_search(shell, form, REG_EXTENDED, words.items[0], 0, &match) != TRI_YES))
		return STATUS_NOT_READ;
	const char *separator = options.given['F'] ? word_text(options.given['F']) : " ";
	size_t number = (size_t)(text_at(words, 0)[match.start[1]] - '0');
	bool by_blanks = *separator == ' ';

	/* An operand such as n=1 is an assignment. */
	if (strlen(separator) != 1 || strchr(text_at(words, 1), '=') ||
	    !(input = input_of(shell, words_after(words, 1))))
		return STATUS_NOT_READ;
	struct words lines = lines_of(shell, input);

	for (size_t i = 0; i < lines.count; i++) {
		struct words fields =
			split_line(shell, lines.items[i], by_blanks ? " \t" : separator, 0);

		if (!squeezes)
			words_add(shell->arena, &kept,
				  word_at(fields, number - 1) ?: word_slice(input, 0, 0));
		else if (fields.count &&
			 strspn(text_at(fields, 0), "+-.0") == word_length(fields.items[0]))
			return STATUS_NOT_READ; /* awk may take the first word for the number 0. */
		else if (fields.count)
			words_add(shell->arena, &kept, shell_concat(shell, fields, " "));
	}
	return write_lines(shell, kept, true);
}

/* head and tail, with -n N or -N. */
int tool_head(struct shell *shell, struct words words)
{
	bool is_head = is_called(words, "head");
	bool is_apart = is_text(text_at(words, 1), "-n");
	const char *number = text_at(words, 1 + is_apart);
	const struct word *input;
	int64_t count;

	if (!(is_apart || skip_prefix(&number, "-n") || skip_prefix(&number, "-")) ||
	    !isdigit((unsigned char)*number) || !integer_parse(number, &count) ||
	    !(input = input_of(shell, words_after(words, 2 + is_apart))))
		return STATUS_NOT_READ;
	struct words lines = lines_of(shell, input);
	size_t dropped = lines.count - min_u64((uint64_t)count, lines.count);

	if (is_head)
		lines.count -= dropped;
	else
		lines = words_after(lines, dropped);
	return write_lines(shell, lines,
			   (is_head && dropped) || has_suffix(word_text(input), "\n"));
}

int tool_grep(struct shell *shell, struct words words)
{
	bool is_extended = is_called(words, "egrep");
	struct letters options;
	struct regex_match match;
	struct words kept = { 0 };

	if (!options_take(&words, "qvicsEe:", &options) || (!options.given['e'] && !words.count))
		return STATUS_NOT_READ;
	const struct word *pattern = options.given['e'] ?: words_shift(&words);
	int flags = (is_extended || options.given['E'] ? REG_EXTENDED : 0) |
		    (options.given['i'] ? REG_ICASE : 0);
	const struct word *input = *text_at(words, 0) == '-' ? NULL : input_of(shell, words);

	if (!input || strchr(word_text(pattern), '\n'))
		return STATUS_NOT_READ;
	struct words lines = lines_of(shell, input);

	for (size_t i = 0; i < lines.count; i++) {
		enum tristate found =
			regex_search(shell, pattern, flags, lines.items[i], 0, &match);

		if (found == TRI_UNKNOWN)
			return STATUS_NOT_READ;
		if ((found == TRI_YES) == !options.given['v'])
			words_add(shell->arena, &kept, lines.items[i]);
	}
	if (options.given['c'] && !options.given['q'])
		shell_write_line(shell, shell_number(shell, input, (int64_t)kept.count));
	else if (!options.given['q'])
		write_lines(shell, kept, true);
	return !kept.count;
}

/* One s/PATTERN/REPLACEMENT/g of sed, for all lines, the first or the last. */
struct substitution {
	const struct word *pattern, *replacement;
	int flags;
	bool everywhere;
};

/* Takes text up to a delimiter off `*script`. NULL without one, or at an unknown escape. */
static const struct word *take_delimited(const struct word **script, char delimiter,
					 const char *escapes)
{
	const char *text = word_text(*script);
	size_t length = 0;

	for (; text[length] && text[length] != delimiter; length++) {
		if (text[length] != '\\')
			continue;
		char c = text[++length];

		if (!c ||
		    (c == delimiter ? c != '/' : isalnum((unsigned char)c) && !strchr(escapes, c)))
			return NULL;
	}
	const struct word *part = word_slice(*script, 0, length);

	*script = word_from(*script, length + 1);
	return text[length] ? part : NULL;
}

static void add_replacement(struct word_builder *result, const struct word *replacement,
			    const struct word *line, const struct regex_match *match)
{
	const char *text = word_text(replacement);

	for (size_t i = 0; text[i]; i++) {
		bool is_escaped = text[i] == '\\';

		i += is_escaped;
		size_t group = is_escaped ? (size_t)(text[i] - '0') : text[i] == '&' ? 0 : SIZE_MAX;

		if (group < REGEX_GROUPS)
			word_builder_add(result, line, match->start[group], match->length[group]);
		else
			word_builder_add(result, replacement, i, 1);
	}
}

/* NULL if it is not known. */
static const struct word *substitute(struct shell *shell, const struct substitution *command,
				     const struct word *line)
{
	AUTO_WORD_BUILDER struct word_builder result = { 0 };
	struct regex_match match;
	size_t done = 0;

	do {
		enum tristate found =
			regex_search(shell, command->pattern, command->flags, line, done, &match);

		if (found == TRI_NO)
			break;
		if (found == TRI_UNKNOWN || (command->everywhere && !match.length[0]) ||
		    !shell_spend(shell,
				 word_length(command->replacement) * (1 + match.length[0] / 8)))
			return NULL;
		word_builder_add(&result, line, done, match.start[0] - done);
		add_replacement(&result, command->replacement, line, &match);
		done = match.start[0] + match.length[0];
	} while (command->everywhere && done < word_length(line));
	word_builder_add(&result, line, done, SIZE_MAX);
	return word_builder_finish(&result, shell->arena);
}

static bool run_sed_script(struct shell *shell, const struct word *script, int flags,
			   struct words lines)
{
	for (const char *text; *(text = word_text(script) + strspn(word_text(script), " ;\n"));) {
		struct substitution command = { .flags = flags };
		size_t first = *text == '$' ? lines.count - 1 : 0,
		       end = *text == '1' ? 1 : lines.count;

		text += is_one_of(*text, "1$");
		script = word_from(script, (size_t)(text - word_text(script)) + 2);
		if (*text != 's' ||
		    !(command.pattern = take_delimited(&script, text[1], "sSwWb")) ||
		    !(command.replacement = take_delimited(&script, text[1], "123456789")) ||
		    !word_length(command.pattern) || !shell_spend(shell, word_length(script) + 1))
			return false;
		command.everywhere = *word_text(script) == 'g';
		script = word_from(script, command.everywhere);
		if (!strchr(" ;\n", *word_text(script)))
			return false;
		for (size_t i = first; i < end && i < lines.count; i++) {
			if (!(lines.items[i] = substitute(shell, &command, lines.items[i])))
				return false;
		}
	}
	return true;
}

int tool_sed(struct shell *shell, struct words words)
{
	struct words scripts = { 0 };
	bool in_place = false;
	int flags = 0;

	for (words_shift(&words); *text_at(words, 0) == '-';) {
		const char *option = word_text(words_shift(&words));

		if (text_matches(option, "-E|-r"))
			flags = REG_EXTENDED;
		else if (is_text(option, "-i"))
			in_place = true;
		else if (is_text(option, "-e") && words.count)
			words_add(shell->arena, &scripts, words_shift(&words));
		else
			return STATUS_NOT_READ;
	}
	if (!scripts.count)
		scripts = shell_list(shell, words_shift(&words));
	const struct word *input = scripts.count ? input_of(shell, words) : NULL;
	struct words lines = input ? lines_of(shell, input) : (struct words){ 0 };

	if (!input || in_place ||
	    !run_sed_script(shell, shell_concat(shell, scripts, "\n"), flags, lines))
		return STATUS_NOT_READ;
	return write_lines(shell, lines, has_suffix(word_text(input), "\n"));
}

/* Without a command, as a way to take quotes off words: on one line, or with -n1 on one each. */
int tool_xargs(struct shell *shell, struct words words)
{
	AUTO_WORD_BUILDER struct word_builder word = { 0 };
	struct letters options;
	struct words found = { 0 };
	const struct word *input;

	if (!options_take(&words, "n:", &options) || words.count ||
	    (options.given['n'] && !is_text(word_text(options.given['n']), "1")) ||
	    !(input = shell_read_rest(shell)))
		return STATUS_NOT_READ;
	const char *text = word_text(input);

	for (size_t at = 0; text[at += strspn(text + at, " \t\n")];) {
		while (text[at] && !is_one_of(text[at], " \t\n")) {
			bool is_quoted = is_one_of(text[at], "'\"");
			size_t length =
				is_quoted ? strcspn(text + at + 1, (char[]){ text[at], '\n', 0 })
					  : 1;

			at += is_quoted || text[at] == '\\';
			if (!text[at] || (is_quoted && text[at + length] != text[at - 1]))
				return STATUS_NOT_READ;
			word_builder_add(&word, input, at, length);
			at += length + is_quoted;
		}
		words_add(shell->arena, &found, word_builder_finish(&word, shell->arena));
		const char *last = text_at(found, found.count - 1);

		/* echo would take it for an option of its own. */
		if ((*last == '-' && last[1] && !last[1 + strspn(last + 1, "neE")]) ||
		    text_matches(last, "--help|--version"))
			return STATUS_NOT_READ;
	}
	shell_write_line(shell, shell_concat(shell, found, options.given['n'] ? "\n" : " "));
	return 0;
}
