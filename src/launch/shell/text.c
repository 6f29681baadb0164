/* The builtins that write and read text: echo, printf, read and mapfile. */
#include "launch/shell/evaluator.h"

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=/.:@%"

static const struct word *unescaped(struct shell *shell, const struct word *text,
				    enum escapes escapes)
{
	return unescape(shell->arena, text, escapes)
		       ?: shell_doubted(shell, SHAPE_TEXT,
					"a backslash that shells take differently");
}

/* dash always reads backslashes, and knows only -n. */
int builtin_echo(struct shell *shell, struct words words)
{
	const struct process *process = &shell->now.process;

	if (!((process->captured | process->captured_outside) & BIT(1)))
		return 0;
	bool ends_line = true, escapes = false, has_options = false;

	for (words_shift(&words); *text_at(words, 0) == '-'; words_shift(&words)) {
		const char *letters = word_text(words.items[0]) + 1;

		if (!*letters || letters[strspn(letters, "neE")] ||
		    ((has_options || !is_text(letters, "n")) &&
		     !shell_has(shell, FEATURE_EXTENDED)))
			break;
		for (has_options = true; *letters; letters++) {
			ends_line &= *letters != 'n';
			escapes = *letters == 'n' ? escapes : *letters == 'e';
		}
	}
	const struct word *text = shell_concat(shell, words, " ");

	/* In text, what stood for several words is one stretch again. */
	if (word_shape(text) == SHAPE_WORDS && !shell_knows(shell, text))
		text = shell_unknown(shell, SHAPE_TEXT);
	if (strchr(word_text(text), '\\') && (escapes || !shell_has(shell, FEATURE_EXTENDED)))
		text = unescaped(shell, text, ESCAPES_ECHO);
	shell_write(shell, 1, text);
	if (ends_line)
		shell_write(shell, 1, shell_word(shell, "\n"));
	return 0;
}

/* What one directive gives: %s, %b, %d, or %q of a plain word. Widths are not followed. */
static const struct word *convert(struct shell *shell, char letter, const struct word *value)
{
	const char *text = word_text(value);
	int64_t number;

	if (letter == 's' || (letter == 'q' && *text && !text[strspn(text, PLAIN_CHARACTERS)]))
		return value;
	if (letter == 'b')
		return unescaped(shell, value, ESCAPES_ECHO);
	if (letter == 'd' && integer_parse(text, &number) &&
	    is_text(text, word_text(shell_word(shell, "%lld", (long long)number))))
		return value;
	if (shell_knows(shell, value))
		shell_doubt(shell, "a format of printf that is not followed");
	return NULL;
}

/* NULL with a doubt. */
static const struct word *format(struct shell *shell, const struct word *pattern,
				 struct words values)
{
	const char *text = word_text(pattern);
	struct words parts = { 0 };
	size_t used = 0;

	do {
		for (size_t at = 0; text[at] && shell_spend(shell, 1);) {
			size_t length = strcspn(text + at, "%");
			const struct word *part = word_slice(pattern, at, length ?: 1);

			if (length)
				part = unescaped(shell, part, ESCAPES_FORMAT);
			else if (text[at + 1] != '%')
				part = convert(shell, text[at + 1],
					       word_at(values, used++)
						       ?: word_slice(pattern, 0, 0));
			if (!part)
				return NULL;
			words_add(shell->arena, &parts, part);
			at += length ?: 2;
		}
	} while (used && used < values.count && !shell->spent);
	return shell_concat(shell, parts, "");
}

/* A NULL value hangs on shell->doubt. False for an element, or for a read-only variable. */
static bool assign(struct shell *shell, const struct word *name, const struct word *value)
{
	return is_variable_name(word_text(name)) &&
	       variable_set(shell, word_text(name), value ?: shell_unknown(shell, SHAPE_TEXT));
}

int builtin_printf(struct shell *shell, struct words words)
{
	bool assigns = after_prefix(text_at(words, 1), "-v") && shell_has(shell, FEATURE_BASH);
	struct letters options;
	const struct word *text = NULL;

	if (!options_take(&words, assigns ? "v:" : "", &options) || !words.count)
		return shell_fail_for(shell, STATUS_NOT_ZERO, NULL);
	if (shell_knows(shell, words.items[0]) && shell_counts(shell, words))
		text = format(shell, words.items[0], words_after(words, 1));
	if (!options.given['v'])
		shell_write(shell, 1, text ?: shell_unknown(shell, SHAPE_TEXT));
	else if (!assign(shell, options.given['v'], text))
		return STATUS_NOT_READ;
	return text ? 0 : STATUS_UNKNOWN;
}

/* The next line, without its end; or NULL with a doubt, after which all input is unknown. */
static const struct word *take_line(struct shell *shell, char end, bool *is_whole)
{
	struct input *input = &shell->now.input;

	if (!input->text)
		return shell_read_rest(shell);
	const char *text = word_text(input->text) + input->offset;
	size_t length = (size_t)(strchrnul(text, end) - text);
	const struct word *line = word_slice(input->text, input->offset, length);

	*is_whole = text[length];
	input->offset += length + *is_whole;
	if (shell_knows(shell, line))
		return line;
	*input = (struct input){ shell_unknown(shell, SHAPE_TEXT) };
	return NULL;
}

struct words split_line(struct shell *shell, const struct word *line, const char *separators,
			size_t most)
{
	AUTO_BUFFER struct buffer blank_set = { 0 };
	const char *text = word_text(line);
	struct words fields = { 0 };

	for (const char *at = " \t\n"; *at; at++)
		buffer_add(&blank_set, at, is_one_of(*at, separators));
	const char *blanks = buffer_text(&blank_set);

	for (size_t at = strspn(text, blanks), next; text[at] && shell_spend(shell, 1); at = next) {
		size_t end = at + strcspn(text + at, separators);

		next = end + strspn(text + end, blanks);
		if (is_one_of(text[next], separators))
			next += 1 + strspn(text + next + 1, blanks);
		if (fields.count + 1 == most && text[next]) {
			for (next = end = word_length(line); is_one_of(text[end - 1], blanks);)
				end--;
		}
		words_add(shell->arena, &fields, word_slice(line, at, end - at));
	}
	return fields;
}

static bool assign_list(struct shell *shell, const struct word *name, struct words values)
{
	struct words keys = { arena_alloc(shell->arena, values.count * sizeof(void *)),
			      values.count };

	return variable_assign(shell, &(struct assignment){ name, .values = values, .keys = keys,
							    .is_list = true });
}

int builtin_read(struct shell *shell, struct words words)
{
	struct letters options;
	bool has_more = dialect_has(shell->context.dialect, FEATURE_BASH) == TRI_YES,
	     is_whole = false;

	if (!options_take(&words, has_more ? "rsp:a:d:t:u:n:N:" : "rp:", &options) ||
	    !shell_knows_all(shell, words))
		return STATUS_NOT_READ;
	const struct word *array = options.given['a'], *line = NULL;
	const char *separators = shell_separators(shell);
	bool has_names = words.count || array;

	if (options.given['u'] || options.given['n'] || options.given['N'] || options.given['t'])
		shell->now.input = (struct input){ 0 };
	if (separators)
		line = take_line(shell, options.given['d'] ? *word_text(options.given['d']) : '\n',
				 &is_whole);
	if (line && !options.given['r'] && strchr(word_text(line), '\\')) {
		shell_doubt(shell, "a line with backslashes, read without -r");
		shell->now.input = (struct input){ shell_unknown(shell, SHAPE_TEXT) };
		line = NULL;
	}
	if (!has_names && !has_more)
		return shell_fail_for(shell, STATUS_NOT_ZERO, NULL);
	if (!has_names)
		words = shell_list(shell, shell_word(shell, "REPLY"));
	struct words fields =
		line ? split_line(shell, line, has_names ? separators : "", array ? 0 : words.count)
		     : shell_unknown_list(shell);

	if (array && !assign_list(shell, array, fields))
		return STATUS_NOT_READ;
	for (size_t i = 0; !array && i < words.count; i++) {
		if (!assign(shell, words.items[i],
			    line ? word_at(fields, i) ?: word_slice(line, 0, 0) : NULL))
			return STATUS_NOT_READ;
	}
	return line ? !is_whole : STATUS_UNKNOWN;
}

int builtin_mapfile(struct shell *shell, struct words words)
{
	struct letters options;

	if (!options_take(&words, "t", &options) || !options.given['t'] || words.count != 1)
		return STATUS_NOT_READ;
	const struct word *text = shell_read_rest(shell);
	struct words lines = text ? lines_of(shell, text) : shell_unknown_list(shell);

	return assign_list(shell, words.items[0], lines) ? 0 : STATUS_NOT_READ;
}

struct words lines_of(struct shell *shell, const struct word *text)
{
	struct words lines = { 0 };

	for (size_t at = 0, length; at < word_length(text) && shell_spend(shell, 1);
	     at += length + 1) {
		length = strcspn(word_text(text) + at, "\n");
		words_add(shell->arena, &lines, word_slice(text, at, length));
	}
	return lines;
}
