/* test, [ and [[ ]]. */
#include <regex.h>

#include "launch/shell/evaluator.h"

#define UNARY "-n|-z|-e|-f|-d|-s|-r|-w|-x|-L|-h|-t|-b|-c|-p|-S|-g|-u|-k|-O|-G"
#define COMPARISONS "-eq|-ne|-lt|-le|-gt|-ge"
#define BINARY "=|==|!=|<|>|-nt|-ot|-ef|" COMPARISONS

/* Statuses combine as truths do. A wrong test, whose status is 2, is wrong as a whole. */
enum { HOLDS, FAILS, WRONG };

static int negate(int status)
{
	return status == HOLDS ? FAILS : status == FAILS ? HOLDS : status;
}

static int combine(int one, int other, int decisive)
{
	return one == WRONG || other == WRONG	      ? WRONG
	       : one == decisive || other == decisive ? decisive
	       : one == STATUS_UNKNOWN		      ? one
						      : other;
}

static int is_filled(struct shell *shell, const struct word *word)
{
	return word_is_known(word)
		       ? !word_length(word)
		       : status_of(pattern_matches(shell, shell_word(shell, "?*"), word));
}

static int test_file(struct shell *shell, char letter, const struct word *path)
{
	struct sysroot_file file;

	if (!word_length(path))
		return FAILS;
	if (!files_find(shell, path, &file))
		return STATUS_UNKNOWN;
	if (!shell->sysroot->root)
		shell_assume(shell, "The shell's tests see the files of this host (--root).");
	if (letter == 'L' || letter == 'h')
		return !files_link_target(shell, path);
	if (!file.exists || letter == 'e')
		return !file.exists;
	if (letter == 'r' || letter == 'w')
		return status_of(files_permit(shell, path, letter == 'r' ? R_OK : W_OK));
	if (letter == 'x')
		return status_of(files_permit(shell, path, X_OK));
	if (letter == 'f' || letter == 'd')
		return !(letter == 'f' ? file.is_regular : file.is_directory);
	if (letter == 's' && file.is_regular)
		return !file.size;
	if (is_one_of(letter, "bcpS") && (file.is_regular || file.is_directory))
		return FAILS;
	return shell_undecided(shell, "test -%c", letter);
}

static bool is_unary(struct shell *shell, const char *sign)
{
	return text_matches(sign, UNARY) ||
	       (text_matches(sign, "-v|-a|-o") && shell_has(shell, FEATURE_BASH));
}

static int test_unary(struct shell *shell, const char *sign, const struct word *operand)
{
	const char *text = word_text(operand);

	if (sign[1] == 'n' || sign[1] == 'z')
		return sign[1] == 'n' ? is_filled(shell, operand)
				      : negate(is_filled(shell, operand));
	if (sign[1] == 'v' && is_variable_name(text) &&
	    !(variable_get(shell, text)->unsure & ATTRIBUTE_SET))
		return !variable_value(shell, text);
	if (!is_one_of(sign[1], "tvo"))
		return test_file(shell, sign[1] == 'a' ? 'e' : sign[1], operand);
	return shell_undecided(shell, "test %s", sign);
}

static int test_equal(struct shell *shell, const struct word *one, const struct word *other)
{
	if (!word_is_known(other) && word_is_known(one))
		return test_equal(shell, other, one);
	if (shell_knows(shell, one))
		return !is_text(word_text(one), word_text(other));
	struct part quoted = { PART_TEXT, true, other };

	return status_of(pattern_matches(
		shell, expand_escaped(shell, &(struct parts){ &quoted, 1 }, PATTERN_SPECIAL), one));
}

static int test_binary(struct shell *shell, const struct word *one, const char *sign,
		       const struct word *other)
{
	int64_t left, right;

	if (is_text(sign, "==") && !shell_has(shell, FEATURE_EXTENDED))
		return WRONG;
	if (*sign == '=' || *sign == '!')
		return *sign == '=' ? test_equal(shell, one, other)
				    : negate(test_equal(shell, one, other));
	if (!shell_knows(shell, one) || !shell_knows(shell, other))
		return STATUS_UNKNOWN;
	if (!text_matches(sign, COMPARISONS))
		return shell_undecided(shell, "test %s", sign);
	if (!integer_parse(word_text(one), &left) || !integer_parse(word_text(other), &right))
		return WRONG;
	return !text_matches(sign, left < right	  ? "-lt|-le|-ne"
				   : left > right ? "-gt|-ge|-ne"
						  : "-eq|-le|-ge");
}

static int read_tests(struct shell *shell, struct words *words, const char *joint);

static int read_primary(struct shell *shell, struct words *words)
{
	struct words all = *words;
	const char *first = text_at(all, 0);
	bool is_binary = all.count >= 3 && text_matches(text_at(all, 1), BINARY);
	size_t used = is_binary ? 3 : all.count >= 2 && is_unary(shell, first) ? 2 : 1;

	*words = words_after(all, used);
	if (!all.count)
		return WRONG;
	if (used > 1)
		return is_binary ? test_binary(shell, all.items[0], text_at(all, 1), all.items[2])
				 : test_unary(shell, first, all.items[1]);
	if (all.count == 1 || !text_matches(first, "!|("))
		return is_filled(shell, all.items[0]);
	if (!shell_descend(shell))
		return WRONG;
	int status =
		*first == '!' ? negate(read_primary(shell, words)) : read_tests(shell, words, "-o");

	shell->depth--;
	if (*first == '(' && !is_text(text_at(*words, 0), ")"))
		return WRONG;
	*words = words_after(*words, *first == '(');
	return status;
}

/* -a binds more tightly than -o. */
static int read_tests(struct shell *shell, struct words *words, const char *joint)
{
	bool is_or = joint[1] == 'o';

	for (int status = is_or ? FAILS : HOLDS;; *words = words_after(*words, 1)) {
		status = combine(
			status, is_or ? read_tests(shell, words, "-a") : read_primary(shell, words),
			is_or ? HOLDS : FAILS);
		if (!is_text(text_at(*words, 0), joint))
			return status;
	}
}

/* POSIX decides up to four words by their number. */
static int test_words(struct shell *shell, struct words words)
{
	const char *second = text_at(words, 1);
	bool is_binary = words.count == 3 && text_matches(second, BINARY "|-a|-o");

	if (words.count < 2)
		return words.count ? is_filled(shell, words.items[0]) : FAILS;
	if (words.count <= 4 && !is_binary && is_text(text_at(words, 0), "!"))
		return negate(test_words(shell, words_after(words, 1)));
	if (is_binary && text_matches(second, "-a|-o"))
		return combine(is_filled(shell, words.items[0]), is_filled(shell, words.items[2]),
			       second[1] == 'o' ? HOLDS : FAILS);
	int status = read_tests(shell, &words, "-o");

	return words.count ? WRONG : status;
}

int builtin_test(struct shell *shell, struct words words)
{
	bool has_bracket = *text_at(words, 0) == '[';

	if (!shell_counts(shell, words))
		return STATUS_UNKNOWN;
	if (has_bracket && !is_text(word_text(words.items[--words.count]), "]"))
		return shell_fail_for(shell, WRONG, NULL);
	int status = test_words(shell, words_after(words, 1));

	if (status != WRONG)
		return status;
	if (!shell_knows_all(shell, words))
		return STATUS_UNKNOWN;
	/* Shells repair a longer test, from which an operand has gone, each in its own way. */
	shell_doubt(shell, "a test that is not well-formed");
	return words.count > 4 ? STATUS_UNKNOWN : shell_fail_for(shell, WRONG, NULL);
}

static int test_regex(struct shell *shell, const struct word *text, const struct parts *parts)
{
	struct variable groups = { .attributes = ATTRIBUTE_ARRAY | ATTRIBUTE_ASSIGNED_ARRAY };
	struct regex_match match;
	enum tristate found = regex_search(shell, expand_escaped(shell, parts, "\\.[*^$(){}+?|"),
					   REG_EXTENDED, text, 0, &match);

	for (size_t i = 0; found == TRI_YES && i < match.count; i++)
		words_add(shell->arena, &groups.values,
			  word_slice(text, match.start[i], match.length[i]));
	if (found == TRI_UNKNOWN)
		groups.values = shell_unknown_list(shell);
	variable_put(shell, "BASH_REMATCH", groups);
	return status_of(found);
}

int conditional_test(struct shell *shell, const struct syntax_word *words)
{
	const struct syntax_word *second = words->next, *third = second ? second->next : NULL;
	const char *sign = parts_plain_text(third ? &second->parts : &words->parts);
	const struct word *operand =
		expand_text(shell, second && !third ? &second->parts : &words->parts);

	if (!second)
		return is_filled(shell, operand);
	if (!third && is_unary(shell, sign))
		return test_unary(shell, sign, operand);
	if (third && is_text(sign, "=~"))
		return test_regex(shell, operand, &third->parts);
	if (third && text_matches(sign, "=|==|!=")) {
		int status = status_of(pattern_matches(
			shell, expand_escaped(shell, &third->parts, PATTERN_SPECIAL), operand));

		return *sign == '!' ? negate(status) : status;
	}
	if (!third || !text_matches(sign, BINARY)) {
		shell_gap(shell, NULL, "has a test in [[ ]] that is not followed");
		return HOLDS;
	}
	const struct word *other = expand_text(shell, &third->parts);

	if (text_matches(sign, COMPARISONS) && shell_has(shell, FEATURE_BASH)) {
		operand = arithmetic_evaluate(shell, operand);
		other = arithmetic_evaluate(shell, other);
	}
	return test_binary(shell, operand, sign, other);
}
