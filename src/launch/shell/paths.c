/* How the paths through a script split, meet again, and leave a subshell. */
#include "launch/shell/evaluator.h"

enum { FORKS_SEARCHED = 256 }; /* The cause of a join serves only messages. */

/* Each join_*() gives its first operand if that already covers the second. */
struct join {
	struct shell *shell;
	const struct place *cause;
	struct process one, other; /* Whose variables are being joined. */
};

/* The fork at which the two paths parted. */
static const struct fork *common_fork(const struct fork *one, const struct fork *other)
{
	for (int i = 0; one && other && one != other && i < FORKS_SEARCHED; i++) {
		if (one->depth > other->depth)
			one = one->parent;
		else
			other = other->parent;
	}
	return !one || (other && other->depth < one->depth) ? other : one;
}

static const struct word *unknown_by(struct join *join, enum text_shape shape)
{
	join->shell->doubt = join->cause;
	return shell_unknown(join->shell, shape);
}

static bool covers(const struct word *one, const struct word *other)
{
	return is_text(word_text(one), word_text(other)) &&
	       word_known_length(one) == word_known_length(other) &&
	       word_shape(one) >= word_shape(other) && word_is_secret(one) >= word_is_secret(other);
}

/* The words that both begin with stay known. NULL stands for an unset value. */
static const struct word *join_word(struct join *join, const struct word *one,
				    const struct word *other)
{
	if (one == other || (one && other && covers(one, other)))
		return one;
	if (one && other && covers(other, one))
		return other;
	size_t kept = 0, known = 0;
	enum text_shape shape = SHAPE_TEXT;

	if (one && other && !word_is_secret(other))
		known = min_u64(word_known_length(one), word_known_length(other));
	for (size_t i = 0; i < known && word_text(one)[i] == word_text(other)[i]; i++)
		kept = is_one_of(word_text(one)[i], " \n") ? i + 1 : kept;
	shell_spend(join->shell, known / 64);
	if ((one && word_shape(one) == SHAPE_WORDS) || (other && word_shape(other) == SHAPE_WORDS))
		shape = SHAPE_WORDS;
	const struct word *joined = shell_pair(join->shell, word_slice(one ?: other, 0, kept), "",
					       unknown_by(join, shape));

	return one && covers(one, joined) ? one : joined;
}

/* From where the lists stop being alike, one word stands for the rest. */
static struct words join_words(struct join *join, struct words one, struct words other)
{
	if (one.items == other.items && one.count == other.count)
		return one;
	struct words joined = { 0 };
	bool same = true, alike = one.count == other.count;
	size_t i = 0;

	shell_spend(join->shell, one.count);
	for (; i < one.count && i < other.count; i++) {
		const struct word *a = one.items[i], *b = other.items[i];

		if (!a != !b || (!alike && a && (!covers(a, b) || word_shape(a) == SHAPE_WORDS)))
			break;
		words_add(join->shell->arena, &joined, join_word(join, a, b));
		same &= joined.items[i] == a;
	}
	if (i < one.count || i < other.count) {
		words_add(join->shell->arena, &joined, unknown_by(join, SHAPE_WORDS));
		same &= i + 1 == one.count && one.items[i] && covers(one.items[i], joined.items[i]);
	}
	return same ? one : joined;
}

static const struct variable *join_variable(struct join *join, const struct variable *one,
					    const struct variable *other)
{
	if (one == other)
		return one;
	struct variable joined = *one;

	joined.attributes |= other->attributes;
	joined.unsure |= other->unsure | (one->attributes ^ other->attributes);
	joined.function = one->function ?: other->function;
	if (!one->values.count != !other->values.count || one->function != other->function)
		joined.unsure |= ATTRIBUTE_SET;
	if (joined.attributes & ATTRIBUTE_ARRAY || one->values.count == other->values.count)
		joined.values = join_words(join, one->values, other->values);
	else if (!one->values.count || word_length(one->values.items[0]) > 1 ||
		 word_shape(one->values.items[0]) < SHAPE_TEXT)
		joined.values = shell_list(join->shell, unknown_by(join, SHAPE_TEXT));
	if (join_words(join, one->keys, other->keys).items != one->keys.items &&
	    counted_words(one->values)) {
		joined.keys = (struct words){ 0 };
		joined.values = shell_list(join->shell, unknown_by(join, SHAPE_WORDS));
	}
	/* A variable that is local on only one path hides itself on the other. */
	joined.scope = (unsigned)max_u64(one->scope, other->scope);
	if (joined.scope)
		joined.hidden = join_variable(join, one->scope == joined.scope ? one->hidden : one,
					      other->scope == joined.scope ? other->hidden : other);
	bool same = joined.values.items == one->values.items && joined.hidden == one->hidden &&
		    joined.attributes == one->attributes && joined.unsure == one->unsure;

	return same ? one : KEEP(join->shell, &joined);
}

static const struct table *join_table(struct join *join, const struct table *one,
				      const struct table *other, bool inherits)
{
	static const struct table no_table;
	static const struct variable no_variable;

	if (one == other || !shell_spend(join->shell, 1))
		return one;
	const struct table *a = one ?: &no_table, *b = other ?: &no_table;
	struct table joined = { a->name ?: b->name, a->variable };

	if (a->variable != b->variable) {
		const struct variable *absent =
			inherits ? variable_in(join->shell, a->variable ? &join->other : &join->one,
					       joined.name)
				 : &no_variable;
		const struct variable *both =
			join_variable(join, a->variable ?: absent, b->variable ?: absent);

		joined.variable = !a->variable && both == absent ? NULL : both;
	}
	for (size_t i = 0; i < ARRAY_LENGTH(joined.children); i++)
		joined.children[i] = join_table(join, a->children[i], b->children[i], inherits);
	bool same = joined.variable == a->variable && joined.children[0] == a->children[0] &&
		    joined.children[1] == a->children[1];

	return same ? one : KEEP(join->shell, &joined);
}

/* True if `into` had to change. */
static bool join_process(struct join *join, struct process *into, const struct process *other)
{
	struct process one = *into;

	join->one = one;
	join->other = *other;
	into->variables = join_table(join, one.variables, other->variables, true);
	into->functions = join_table(join, one.functions, other->functions, false);
	into->settings = join_table(join, one.settings, other->settings, false);
	into->parameters = join_words(join, one.parameters, other->parameters);
	into->directory = join_word(join, one.directory, other->directory);
	into->unsure_options |= other->unsure_options | (one.options ^ other->options);
	/* A write to a descriptor that only one path captures is not followed. */
	into->captured_outside |= other->captured_outside | (one.captured ^ other->captured);
	return into->variables != one.variables || into->functions != one.functions ||
	       into->settings != one.settings || into->parameters.items != one.parameters.items ||
	       into->directory != one.directory || into->unsure_options != one.unsure_options;
}

static const struct java_start *join_start(struct join *join, const struct java_start *one,
					   const struct java_start *other)
{
	if (one == other || !one || !other || one->only_asks != other->only_asks)
		return !one || (other && one->only_asks && !other->only_asks) ? other : one;
	struct java_start joined = *one;
	bool changed = join_process(join, &joined.process, &other->process);

	joined.words = join_words(join, one->words, other->words);
	joined.gap = one->gap ?: other->gap;
	joined.file_count = max_u64(one->file_count, other->file_count);
	joined.before = one->before ?: other->before;
	if (!joined.gap && one->process.bare != other->process.bare)
		joined.gap = shell_remark(join->shell, one->words.items[0], FIX_RUN_SCRIPT,
					  "loses its variables on only some branches");
	changed |= joined.words.items != one->words.items || joined.gap != one->gap ||
		   joined.before != one->before || joined.file_count != one->file_count;
	return changed ? KEEP(join->shell, &joined) : one;
}

static const struct output *join_output(struct join *join, const struct output *one,
					const struct output *other)
{
	if (one == other)
		return one;
	const struct word *text = output_text(join->shell, one);
	struct output joined = { join_word(join, text, output_text(join->shell, other)) };

	return joined.text == text ? one : KEEP(join->shell, &joined);
}

static enum started join_started(enum started one, enum started other)
{
	return one == other || other == STARTED_EXCUSED ? one
	       : one == STARTED_EXCUSED			? other
							: STARTED_MAYBE;
}

bool state_join(struct shell *shell, struct state *into, const struct state *other)
{
	struct state one = *into;

	if (!one.live || !other->live) {
		*into = other->live ? *other : one;
		return other->live;
	}
	into->fork = common_fork(one.fork, other->fork);
	struct join join = { shell, into->fork ? into->fork->cause : shell->doubt };
	bool changed = join_process(&join, &into->process, &other->process);
	bool both_fail = one.status && one.status != STATUS_UNKNOWN && other->status &&
			 other->status != STATUS_UNKNOWN;

	if (one.status != other->status)
		into->status = both_fail ? STATUS_NOT_ZERO : STATUS_UNKNOWN;
	if (one.input.text != other->input.text || one.input.offset != other->input.offset)
		into->input = (struct input){ 0 };
	into->output = join_output(&join, one.output, other->output);
	into->started = join_started(one.started, other->started);
	into->detached &= other->detached;
	into->start = join_start(&join, one.start, other->start);
	into->gap = one.gap ?: other->gap;
	into->failure = one.failure ?: other->failure;
	return changed || into->status != one.status || into->input.text != one.input.text ||
	       into->output != one.output || into->started != one.started ||
	       into->start != one.start || into->gap != one.gap;
}

void outcome_join(struct shell *shell, struct outcome *into, struct outcome other)
{
	state_join(shell, &into->ok, &other.ok);
	state_join(shell, &into->failed, &other.failed);
}

struct outcome shell_finish(struct shell *shell, int status)
{
	struct state now = shell->now;
	size_t depth = now.fork ? now.fork->depth + 1 : 0;
	struct outcome outcome = { 0 };

	shell->now.live = false;
	if (status == STATUS_UNKNOWN)
		now.fork = KEEP(shell, &(struct fork){ shell->doubt, now.fork, depth });
	if (status == STATUS_UNKNOWN || !status) {
		outcome.ok = now;
		outcome.ok.status = 0;
	}
	if (status) {
		outcome.failed = now;
		outcome.failed.status = status == STATUS_UNKNOWN ? STATUS_NOT_ZERO : status;
	}
	return outcome;
}

struct outcome shell_finish_as_before(struct shell *shell, int status)
{
	if (shell->now.fork)
		shell->doubt = shell->now.fork->cause;
	return shell_finish(shell, status);
}

bool shell_resume(struct shell *shell, struct outcome outcome)
{
	shell->now = outcome.ok;
	state_join(shell, &shell->now, &outcome.failed);
	shell->now.live &= !shell->spent;
	return shell->now.live;
}

/* A process that ends keeps only what its parent can see: output, status and java. */
static void end_process(struct shell *shell, struct state *state)
{
	if (state->process.options & SET_TRAPS_EXIT && state->process.captured) {
		const struct word *text = shell_doubted(shell, SHAPE_TEXT, "the output of a trap");

		state->output = KEEP(shell, &(struct output){ text, state->output });
	}
	state->process = (struct process){ 0 };
}

void shell_exit(struct shell *shell, int status)
{
	shell->presumes_success |=
		status && shell->now.live && shell->now.fork && !shell->now.start;
	if (status && shell->now.started == STARTED_NO)
		shell->now.started = STARTED_EXCUSED;
	shell->departures += !status && shell->now.live;
	end_process(shell, &shell->now);
	outcome_join(shell, shell->context.exits, shell_finish(shell, status));
}

void subshell_begin(struct shell *shell, struct subshell *subshell, bool captures)
{
	struct process *process = &shell->now.process;

	*subshell = (struct subshell){ shell->now, shell->context, .place = shell->place,
				       .captures = captures };
	shell->context.exits = &subshell->exits;
	shell->context.returns = shell->context.returns ? &subshell->exits : NULL;
	shell->context.loop = NULL;
	process->options &= ~(unsigned)(SET_TRAPS_EXIT | SET_TRAPS_ERRORS);
	if (captures) {
		process->captured_outside = (process->captured_outside | process->captured) & ~2u;
		process->captured = BIT(1);
		shell->now.output = NULL;
	}
}

/* A subshell that was not followed, and started no java, is like any other program. */
static void contain_gap(struct shell *shell, const struct subshell *subshell,
			struct outcome *outcome)
{
	const struct remark *gap = (outcome->ok.live ? outcome->ok.gap : NULL)
					   ?: (outcome->failed.live ? outcome->failed.gap : NULL);
	const struct process *process = &subshell->before.process;

	if (!gap || subshell->before.gap || process->captured_outside || process->captured & ~2u ||
	    !shell_resume(shell, *outcome) || shell->now.start != subshell->before.start)
		return;
	shell->last_program = gap;
	shell->place = gap->place;
	shell_doubt(shell, "a command that %s", gap->clause);
	shell->now.gap = NULL;
	shell->now.input = (struct input){ 0 };
	shell->now.process.captured = subshell->captures ? BIT(1) : process->captured;
	shell->now.output = subshell->captures ? NULL : subshell->before.output;
	shell_write(shell, 1, shell_unknown(shell, SHAPE_TEXT));
	*outcome = shell_finish(shell, STATUS_UNKNOWN);
}

struct outcome subshell_end(struct shell *shell, struct subshell *subshell, struct outcome outcome,
			    const struct word **output)
{
	end_process(shell, &outcome.ok);
	end_process(shell, &outcome.failed);
	outcome_join(shell, &outcome, subshell->exits);
	contain_gap(shell, subshell, &outcome);
	shell->context = subshell->context;
	shell->place = subshell->place;
	if (subshell->captures)
		*output =
			output_text(shell, shell_resume(shell, outcome) ? shell->now.output : NULL);
	shell->now.live = false;
	outcome.ok.process = outcome.failed.process = subshell->before.process;
	if (subshell->captures)
		outcome.ok.output = outcome.failed.output = subshell->before.output;
	return outcome;
}
