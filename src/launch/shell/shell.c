/* What every part of the evaluator needs: its limits, its doubts, and the streams of builtins. */
#include "launch/shell/evaluator.h"

static void give_up(struct shell *shell, const char *clause)
{
	shell->spent = shell->spent ?: shell_remark(shell, NULL, FIX_RUN_SCRIPT, "%s", clause);
	shell->now.live = false;
}

bool shell_spend(struct shell *shell, uint64_t steps)
{
	shell->steps += steps;
	if (shell->spent || shell->steps > LIMIT_SHELL_STEPS)
		give_up(shell, "takes more steps than are followed");
	else if (shell->arena->used > LIMIT_SHELL_MEMORY)
		give_up(shell, "expands further than is followed");
	return !shell->spent;
}

bool shell_descend(struct shell *shell)
{
	if (shell->depth >= LIMIT_SHELL_CALLS)
		give_up(shell, "nests more deeply than is followed");
	if (!shell_spend(shell, 1) || !shell->now.live)
		return false;
	shell->depth++;
	return true;
}

bool shell_has(struct shell *shell, enum feature feature)
{
	enum tristate has = dialect_has(shell->context.dialect, feature);

	if (has == TRI_UNKNOWN)
		shell_gap(shell, NULL, WHICH_SHELL);
	return has == TRI_YES;
}

bool shell_option(struct shell *shell, enum shell_option option)
{
	if (shell->now.process.unsure_options & option)
		shell_gap(shell, NULL, "depends on a shell option that only some branches set");
	return shell->now.process.options & option;
}

const struct word *shell_word(struct shell *shell, const char *format, ...)
{
	AUTO_FREE char *text = FORMATTED(format);

	return word_of(shell->arena, text, shell->place);
}

const struct word *shell_number(struct shell *shell, const struct word *source, int64_t number)
{
	return word_derive(source, arena_format(shell->arena, "%lld", (long long)number));
}

const struct word *shell_concat(struct shell *shell, struct words words, const char *separator)
{
	AUTO_WORD_BUILDER struct word_builder whole = { 0 };

	if (words.count == 1)
		return words.items[0];
	for (size_t i = 0; i < words.count && shell_spend(shell, 1); i++) {
		word_builder_add_text(&whole, separator, i ? strlen(separator) : 0, shell->place);
		word_builder_add(&whole, words.items[i], 0, SIZE_MAX);
		if (whole.text.length > LIMIT_SHELL_VALUE_BYTES)
			give_up(shell, "makes a longer value than is followed");
	}
	return word_builder_finish(&whole, shell->arena);
}

const struct word *shell_pair(struct shell *shell, const struct word *first, const char *separator,
			      const struct word *second)
{
	const struct word *both[] = { first, second };

	return shell_concat(shell, (struct words){ both, second ? 2 : 1 }, separator);
}

struct words shell_list(struct shell *shell, const struct word *word)
{
	struct words list = { 0 };

	if (word)
		words_add(shell->arena, &list, word);
	return list;
}

bool shell_doubt(struct shell *shell, const char *format, ...)
{
	struct place place = { shell->place->name, shell->place->line, .fix = FIX_RUN_SCRIPT,
			       .unknown = arena_adopt(shell->arena, FORMATTED(format)) };

	shell->doubt = KEEP(shell, &place);
	return false;
}

bool shell_knows(struct shell *shell, const struct word *word)
{
	if (word_is_known(word))
		return true;
	shell->doubt = word_place(word, word_known_length(word));
	return false;
}

bool shell_knows_all(struct shell *shell, struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		if (!shell_knows(shell, words.items[i]))
			return false;
	}
	return true;
}

const struct word *shell_unknown(struct shell *shell, enum text_shape shape)
{
	struct place *place = KEEP(shell, shell->doubt);

	place->shape = shape;
	return word_unknown(shell->arena, place);
}

bool shell_counts(struct shell *shell, struct words words)
{
	size_t counted = counted_words(words);

	shell_spend(shell, words.count / 16);
	return counted == words.count || shell_knows(shell, words.items[counted]);
}

/* bash counts characters as its locale does. */
bool shell_knows_characters(struct shell *shell, const struct word *word)
{
	return is_ascii(word_text(word)) ||
	       shell_doubt(shell, "the characters of a text that is not ASCII");
}

struct words shell_unknown_list(struct shell *shell)
{
	return shell_list(shell, shell_unknown(shell, SHAPE_WORDS));
}

size_t counted_words(struct words words)
{
	size_t i = 0;

	while (i < words.count && (!words.items[i] || word_shape(words.items[i]) != SHAPE_WORDS))
		i++;
	return i;
}

struct remark *shell_remark(struct shell *shell, const struct word *subject, const char *fix,
			    const char *clause, ...)
{
	struct remark remark = { subject ? display_name(subject) : NULL, shell->place,
				 arena_adopt(shell->arena, FORMATTED(clause)), fix };

	return KEEP(shell, &remark);
}

void shell_gap(struct shell *shell, const struct word *subject, const char *clause)
{
	if (!shell->now.gap)
		shell->now.gap = shell_remark(shell, subject, FIX_RUN_SCRIPT, "%s", clause);
}

void shell_gap_for_file(struct shell *shell, const struct word *path, const char *clause)
{
	const char *fix = "name the target's files with --root or --image";

	shell->now.gap = shell->now.gap ?: shell_remark(shell, path, fix, "%s", clause);
}

void shell_gap_for_doubt(struct shell *shell, const struct word *subject)
{
	const struct place *doubt = shell->doubt;

	if (!shell->now.gap)
		shell->now.gap = shell_remark(shell, subject, doubt->fix ?: FIX_RUN_SCRIPT,
					      "depends on %s (%s)", doubt->unknown,
					      place_display(shell->arena, doubt));
}

int shell_fail_for(struct shell *shell, int status, const struct remark *why)
{
	shell->now.failure = why;
	if (shell->now.process.captured & BIT(2))
		shell_write(shell, 2,
			    shell_doubted(shell, SHAPE_TEXT, "the text of an error message"));
	return status;
}

struct outcome shell_refuse_for(struct shell *shell, int status, const struct remark *why)
{
	shell->last_failure = why;
	return shell_finish(shell, shell_fail_for(shell, status, why));
}

void shell_abort_for(struct shell *shell, const struct remark *why)
{
	/* Shells differ on whether an error in a redirection ends them. */
	if (shell->context.redirects)
		shell->now.gap = shell->now.gap ?: why;
	else
		shell_exit(shell, shell_fail_for(shell, STATUS_NOT_ZERO, why));
}

void shell_write(struct shell *shell, unsigned fd, const struct word *text)
{
	const struct process *process = &shell->now.process;

	if (process->captured_outside & BIT(fd))
		shell_gap(shell, NULL, "writes past the $(...) or pipe that it is in");
	if (process->captured & BIT(fd))
		shell->now.output = KEEP(shell, &(struct output){ text, shell->now.output });
}

void shell_write_unknown(struct shell *shell, const char *command)
{
	shell_write(shell, 1, shell_doubted(shell, SHAPE_TEXT, "the output of %s", command));
}

int shell_write_line(struct shell *shell, const struct word *text)
{
	shell_write(shell, 1, text);
	shell_write(shell, 1, shell_word(shell, "\n"));
	return 0;
}

const struct word *output_text(struct shell *shell, const struct output *output)
{
	struct words texts = { 0 };

	for (const struct output *each = output; each; each = each->before)
		words_add(shell->arena, &texts, NULL);
	for (size_t i = texts.count; output; output = output->before)
		texts.items[--i] = output->text;
	return shell_concat(shell, texts, "");
}

const struct word *shell_read_rest(struct shell *shell)
{
	struct input *input = &shell->now.input;
	size_t offset = input->offset;

	if (!input->text) {
		shell_doubt(shell, "standard input");
		return NULL;
	}
	input->offset = word_length(input->text);
	const struct word *rest = word_from(input->text, offset);

	return shell_spend(shell, word_length(rest) / 16) && shell_knows(shell, rest) ? rest : NULL;
}
