/* $((...)): C's operators on 64-bit integers, by precedence climbing. */
#include "launch/shell/evaluator.h"

struct arithmetic {
	struct shell *shell;
	const char *at;
	const struct word *source; /* The result is as secret as this. */
	const struct place *doubt; /* Set once anything unknown was read. */
	bool idle;		   /* In an operand that &&, || or ?: passes over. */
	bool is_wrong;
};

/* A longer sign comes before one that it begins with. */
static const struct binary {
	const char *sign;
	int rank;
} binaries[] = {
	{ "||", 1 }, { "&&", 2 },  { "==", 6 }, { "!=", 6 }, { "<<", 8 }, { ">>", 8 }, { "<=", 7 },
	{ ">=", 7 }, { "**", 11 }, { "|", 3 },	{ "^", 4 },  { "&", 5 },  { "<", 7 },  { ">", 7 },
	{ "+", 9 },  { "-", 9 },   { "*", 10 }, { "/", 10 }, { "%", 10 },
};

static int64_t read_expression(struct arithmetic *reader);

bool integer_parse(const char *text, int64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoll(text, &end, 10);
	return end != text && !errno && !end[strspn(end, " \t")];
}

static const char *next(struct arithmetic *reader)
{
	return reader->at += strspn(reader->at, " \t\n");
}

static bool take(struct arithmetic *reader, const char *sign)
{
	next(reader);
	return skip_prefix(&reader->at, sign);
}

static int64_t wrong(struct arithmetic *reader)
{
	reader->is_wrong = true;
	reader->at = "";
	return 0;
}

static const struct binary *binary_at(const char *text)
{
	for (size_t i = 0; i < ARRAY_LENGTH(binaries); i++) {
		if (after_prefix(text, binaries[i].sign))
			return &binaries[i];
	}
	return NULL;
}

static int64_t apply(struct arithmetic *reader, const char *sign, int64_t left, int64_t right)
{
	uint64_t a = (uint64_t)left, b = (uint64_t)right, power = 1;

	switch (*sign) {
	case '|':
		return sign[1] ? left || right : left | right;
	case '&':
		return sign[1] ? left && right : left & right;
	case '^':
		return left ^ right;
	case '=':
	case '!':
		return (left == right) == (*sign == '=');
	case '<':
		return sign[1] == '<' ? (int64_t)(a << b % 64)
		       : sign[1]      ? left <= right
				      : left < right;
	case '>':
		return sign[1] == '>' ? left >> b % 64 : sign[1] ? left >= right : left > right;
	case '+':
		return (int64_t)(a + b);
	case '-':
		return (int64_t)(a - b);
	case '*':
		if (sign[1] && (right < 0 || !shell_has(reader->shell, FEATURE_EXTENDED)))
			return wrong(reader);
		for (; sign[1] && b; b /= 2, a *= a)
			power *= b % 2 ? a : 1;
		return (int64_t)(sign[1] ? power : a * b);
	default:
		if (!right || (right == -1 && left == INT64_MIN))
			return reader->idle || reader->doubt ? 0 : wrong(reader);
		return *sign == '/' ? left / right : left % right;
	}
}

static int64_t read_number(struct arithmetic *reader)
{
	char *end;

	errno = 0;
	int64_t number = strtoll(reader->at, &end, 0);

	if (*end == '#' && number > 1 && number <= 36 && shell_has(reader->shell, FEATURE_EXTENDED))
		number = strtoll(end + 1, &end, (int)number);
	if (errno || end == reader->at)
		return wrong(reader);
	reader->at = end;
	return number;
}

/* To bash a variable's value is an expression; dash takes only a number. */
static int64_t value_of(struct arithmetic *reader, const char *name)
{
	struct shell *shell = reader->shell;
	struct part part = { PART_PARAMETER, true, word_of(shell->arena, name, NULL) };

	if (reader->idle)
		return 0;
	if (!variable_value(shell, name) && !shell_has(shell, FEATURE_BASH))
		return 0;
	const struct word *value = expand_text(shell, &(struct parts){ &part, 1 });
	struct arithmetic inner = { shell, word_text(value), value, reader->doubt };
	int64_t number = 0;

	if (!shell_knows(shell, value)) {
		reader->doubt = shell->doubt;
		return 0;
	}
	if (*next(&inner))
		number = integer_parse(inner.at, &number) || shell_has(shell, FEATURE_EXTENDED)
				 ? read_expression(&inner)
				 : read_number(&inner);
	reader->doubt = inner.doubt;
	reader->source = word_is_secret(inner.source) ? inner.source : reader->source;
	return inner.is_wrong || *next(&inner) ? wrong(reader) : number;
}

static const struct word *result(struct arithmetic *reader, int64_t number)
{
	struct shell *shell = reader->shell;

	shell->doubt = reader->doubt ?: shell->doubt;
	return reader->doubt ? shell_unknown(shell, SHAPE_TOKEN)
			     : shell_number(shell, reader->source, number);
}

static int64_t store(struct arithmetic *reader, const char *name, int64_t number)
{
	if (reader->idle || reader->is_wrong)
		return number;
	return variable_set(reader->shell, name, result(reader, number)) ? number : wrong(reader);
}

static const char *take_name(struct arithmetic *reader)
{
	size_t length = variable_name_length(next(reader));
	const char *name = length ? arena_copy(reader->shell->arena, reader->at, length) : NULL;

	reader->at += length;
	return name;
}

/* ++ or --, as 1 or -1; else 0. To dash they are two signs. */
static int take_step(struct arithmetic *reader, bool before_name)
{
	const char *at = next(reader);

	if (!is_one_of(*at, "+-") || at[1] != *at ||
	    (before_name && !variable_name_length(at + 2 + strspn(at + 2, " "))) ||
	    !shell_has(reader->shell, FEATURE_EXTENDED))
		return 0;
	reader->at += 2;
	return *at == '+' ? 1 : -1;
}

static int64_t read_operand(struct arithmetic *reader)
{
	if (!shell_descend(reader->shell))
		return wrong(reader);
	int step = take_step(reader, true);
	const char *name = take_name(reader);
	char sign = *reader->at;
	int64_t number;

	if (name) {
		number = value_of(reader, name);
		if (step)
			number = store(reader, name, apply(reader, "+", number, step));
		else if ((step = take_step(reader, false)))
			store(reader, name, apply(reader, "+", number, step));
	} else if (take(reader, "(")) {
		number = read_expression(reader);
		number = take(reader, ")") ? number : wrong(reader);
	} else if (is_one_of(sign, "+-!~")) {
		reader->at++;
		number = read_operand(reader);
		number = sign == '!'   ? !number
			 : sign == '~' ? ~number
				       : apply(reader, (char[]){ sign, 0 }, 0, number);
	} else {
		number = read_number(reader);
	}
	reader->shell->depth--;
	return number;
}

static int64_t read_binary(struct arithmetic *reader, int least)
{
	int64_t left = read_operand(reader);
	const struct binary *binary;

	while ((binary = binary_at(next(reader))) && binary->rank >= least) {
		bool idle = reader->idle, is_power = is_text(binary->sign, "**");

		reader->at += strlen(binary->sign);
		reader->idle |= !reader->doubt && binary->rank == (left ? 1 : 2);
		if (!shell_descend(reader->shell))
			return wrong(reader);
		int64_t right = read_binary(reader, binary->rank + !is_power);

		reader->shell->depth--;
		reader->idle = idle;
		left = apply(reader, binary->sign, left, right);
	}
	return left;
}

static int64_t read_assignment(struct arithmetic *reader);

static int64_t read_choice(struct arithmetic *reader)
{
	int64_t condition = read_binary(reader, 1), choices[2];
	bool idle = reader->idle, is_known = !reader->doubt;

	if (!take(reader, "?"))
		return condition;
	for (int i = 0; i < 2; i++) {
		reader->idle = idle || (is_known && (i ? condition : !condition));
		choices[i] = !i || take(reader, ":") ? read_assignment(reader) : wrong(reader);
	}
	reader->idle = idle;
	return choices[!condition];
}

static int64_t read_assignment(struct arithmetic *reader)
{
	const char *start = reader->at, *name = take_name(reader);
	const struct binary *binary = binary_at(next(reader));
	int64_t number;

	if (!shell_descend(reader->shell))
		return wrong(reader);
	if (name && !binary && take(reader, "=")) {
		number = store(reader, name, read_assignment(reader));
	} else if (name && binary && reader->at[strlen(binary->sign)] == '=') {
		reader->at += strlen(binary->sign) + 1;
		number = value_of(reader, name);
		number = store(reader, name,
			       apply(reader, binary->sign, number, read_assignment(reader)));
	} else {
		reader->at = start;
		number = read_choice(reader);
	}
	reader->shell->depth--;
	return number;
}

static int64_t read_expression(struct arithmetic *reader)
{
	int64_t number = read_assignment(reader);

	while (take(reader, ",") && shell_has(reader->shell, FEATURE_EXTENDED))
		number = read_assignment(reader);
	return number;
}

const struct word *arithmetic_evaluate(struct shell *shell, const struct word *expression)
{
	struct arithmetic reader = { shell, word_text(expression), expression };
	AUTO_FREE char *text = xstrdup(reader.at);

	/* What is unknown is taken to be a number, and makes the result unknown. */
	for (size_t i = 0; !word_is_known(expression) && text[i]; i++) {
		if (word_place(expression, i)->unknown) {
			reader.doubt = word_place(expression, i);
			text[i] = '1';
		}
	}
	reader.at = text;
	bool is_empty = !*next(&reader) && shell_has(shell, FEATURE_EXTENDED);
	int64_t number = is_empty ? 0 : read_expression(&reader);

	if (!reader.is_wrong && !*next(&reader))
		return result(&reader, number);
	if (reader.doubt || shell_has(shell, FEATURE_EXTENDED))
		shell_gap(shell, NULL, "has arithmetic that is wrong, or is not followed");
	else
		shell_abort(shell, NULL, FIX_CORRECT_SCRIPT, "has an error in its arithmetic");
	return shell_doubted(shell, SHAPE_TOKEN, "arithmetic that is not followed");
}

int arithmetic_test(struct shell *shell, const struct word *expression)
{
	const struct word *value = arithmetic_evaluate(shell, expression);

	return shell_knows(shell, value) ? is_text(word_text(value), "0") : STATUS_UNKNOWN;
}
