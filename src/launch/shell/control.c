/* Compound commands: lists, pipes, branches, loops and functions. */
#include <assert.h>

#include "launch/shell/evaluator.h"

static struct outcome run_tested(struct shell *shell, const struct syntax_node *node, bool tested)
{
	bool before = shell->context.tested;

	shell->context.tested |= tested;
	struct outcome outcome = run_node(shell, node);

	shell->context.tested = before;
	return outcome;
}

/* The paths of `state`, with the status that they have. */
static struct outcome outcome_of(struct shell *shell, struct state state)
{
	shell->now = state;
	return shell_finish_as_before(shell, state.status);
}

static struct outcome run_list(struct shell *shell, const struct syntax_node *list)
{
	struct outcome outcome =
		list->body ? (struct outcome){ shell->now } : shell_finish(shell, 0);

	for (const struct syntax_node *node = list->body; node; node = node->next) {
		struct outcome skipped = { 0 };

		if (node->joint == JOINT_SEQUENCE) {
			shell_resume(shell, outcome);
		} else if (node->joint == JOINT_AND) {
			shell->now = outcome.ok;
			skipped.failed = outcome.failed;
			if (skipped.failed.started == STARTED_NO)
				skipped.failed.started = STARTED_EXCUSED;
		} else {
			shell->now = outcome.failed;
			skipped.ok = outcome.ok;
		}
		outcome =
			run_tested(shell, node, node->next && node->next->joint != JOINT_SEQUENCE);
		outcome_join(shell, &outcome, skipped);
	}
	return outcome;
}

static struct outcome run_not(struct shell *shell, const struct syntax_node *node)
{
	struct outcome outcome = run_tested(shell, node->body, true);

	outcome.ok.status = 1;
	outcome.failed.status = 0;
	return (struct outcome){ outcome.failed, outcome.ok };
}

struct outcome run_subshell(struct shell *shell, const struct syntax_node *body,
			    const struct word **output)
{
	struct subshell subshell;

	subshell_begin(shell, &subshell, output);
	return subshell_end(shell, &subshell, run_node(shell, body), output);
}

static struct outcome run_pipeline(struct shell *shell, const struct syntax_node *pipeline)
{
	bool any_counts = shell_option(shell, SET_PIPEFAIL);
	const struct syntax_node *node = pipeline->body;
	struct input input = { 0 };
	int earlier = 0;

	assert(node);
	for (; node->next; node = node->next) {
		const struct word *output;

		if (!shell_resume(shell, run_subshell(shell, node, &output)))
			return (struct outcome){ 0 };
		input = node == pipeline->body ? shell->now.input : input;
		shell->now.input = (struct input){ output };
		if (any_counts && shell->now.status)
			earlier = earlier && earlier != STATUS_UNKNOWN ? STATUS_NOT_ZERO
								       : shell->now.status;
	}
	struct outcome outcome = run_subshell(shell, node, NULL);

	outcome.ok.input = outcome.failed.input = input;
	outcome.ok.status = earlier;
	struct outcome whole = outcome_of(shell, outcome.ok);

	state_join(shell, &whole.failed, &outcome.failed);
	return whole;
}

static struct outcome run_background(struct shell *shell, const struct syntax_node *node)
{
	struct state before = shell->now;

	shell->now.input = (struct input){ shell_word(shell, "%s", "") };
	if (!shell_resume(shell, run_subshell(shell, node->body, NULL)))
		shell->now = before; /* The job never ends. */
	shell->now.input = before.input;
	shell->now.detached |= shell->now.start != before.start;
	if (shell->now.output != before.output)
		shell_write_unknown(shell, "a job in the background");
	return shell_finish(shell, 0);
}

static struct outcome run_if(struct shell *shell, const struct syntax_node *node)
{
	struct outcome all = { 0 };

	for (; node && node->kind == NODE_IF && shell->now.live; node = node->otherwise) {
		struct outcome test = run_tested(shell, node->condition, true);

		shell->now = test.ok;
		outcome_join(shell, &all, run_node(shell, node->body));
		shell->now = test.failed;
	}
	outcome_join(shell, &all, node ? run_node(shell, node) : shell_finish(shell, 0));
	return all;
}

static enum tristate clause_matches(struct shell *shell, const struct syntax_node *clause,
				    const struct word *text)
{
	enum tristate any = TRI_NO;

	for (const struct syntax_word *word = clause->words; word && any != TRI_YES;
	     word = word->next) {
		enum tristate matches = pattern_matches(
			shell, expand_escaped(shell, &word->parts, PATTERN_SPECIAL), text);

		any = matches == TRI_NO ? any : matches;
	}
	return any;
}

static struct outcome run_case(struct shell *shell, const struct syntax_node *node)
{
	const struct word *text = expand_text(shell, &node->words->parts);
	struct outcome all = { 0 }, falling = { 0 };
	bool may_have_failed = false;

	/* In the word of a case, bash leaves a mark behind for the quotes of ${NAME:-""}. */
	for (size_t i = 0; i < node->words->parts.count; i++) {
		const struct part *part = &node->words->parts.items[i];

		if (!part->quoted && part->operand.count &&
		    !word_length(part->operand.items->text) &&
		    part->operation <= OPERATION_ALTERNATE && word_length(text) &&
		    shell_has(shell, FEATURE_BASH))
			shell_gap(shell, part->text, "has empty quotes that bash may keep");
	}
	for (const struct syntax_node *clause = node->body; clause; clause = clause->next) {
		int status = shell->now.status;
		enum tristate matches =
			shell->now.live ? clause_matches(shell, clause, text) : TRI_NO;
		struct outcome test = shell_finish(shell, status_of(matches));

		test.ok.status = test.failed.status = status;
		state_join(shell, &falling.ok, &test.ok);
		shell_resume(shell, falling);
		struct outcome body = run_node(shell, clause->body);

		falling = (struct outcome){ 0 };
		if (!clause->next || clause->joint == JOINT_SEQUENCE) {
			outcome_join(shell, &all, body);
		} else if (clause->joint == JOINT_FALL_THROUGH) {
			falling = body;
		} else if (shell_resume(shell, body)) {
			may_have_failed = body.failed.live;
			state_join(shell, &test.failed, &shell->now);
		}
		shell->now = test.failed;
	}
	shell_doubt(shell, "the status of a case with ;;&");
	outcome_join(shell, &all, shell_finish(shell, may_have_failed ? STATUS_UNKNOWN : 0));
	return all;
}

/* One round of a loop. The paths that come round again are shell->now. */
static void run_round(struct shell *shell, const struct syntax_node *body)
{
	struct loop *loop = shell->context.loop;

	shell_resume(shell, run_node(shell, body));
	state_join(shell, &shell->now, &loop->continued);
	loop->continued.live = false;
}

/*
 * Rounds are followed one by one while it is known that another comes. After that, the state at the
 * head of the loop is joined with each round's until it stops changing.
 */
static void repeat_while(struct shell *shell, const struct syntax_node *node, struct loop *loop)
{
	size_t departures = shell->departures;

	for (size_t round = 1; shell->now.live; round++) {
		struct state head = shell->now;
		struct outcome test = run_tested(shell, node->condition, true);

		test.failed.status = round == 1 ? 0 : head.status;
		state_join(shell, &loop->broken, &test.failed);
		shell->now = test.ok;
		run_round(shell, node->body);
		if (node->otherwise && shell->now.live) {
			int status = shell->now.status;

			shell_resume(shell, run_node(shell, node->otherwise));
			shell->now.status = status;
		}
		bool widens = loop->broken.live || departures != shell->departures ||
			      shell->now.started == STARTED_YES || round > LIMIT_SHELL_ROUNDS;

		if (!shell->now.live || !(widens || is_power_of_two(round)))
			continue;
		shell_doubt(shell, "the number of rounds of a loop");
		if (!state_join(shell, &head, &shell->now) && round > 1) {
			head.process = (struct process){ 0 };
			head.live &= !loop->broken.live;
			state_join(shell, &shell->endless, &head);
			shell->now.live = false;
		} else if (widens) {
			shell->now = head;
		}
	}
}

static void repeat_for(struct shell *shell, const struct syntax_node *node, struct words values)
{
	shell->now.status = values.count ? shell->now.status : 0;
	for (size_t i = 0; i < values.count && shell->now.live; i++) {
		bool any_number = word_shape(values.items[i]) == SHAPE_WORDS;
		const struct word *value = values.items[i];

		if (any_number && !shell_knows(shell, value)) {
			value = shell_unknown(shell, SHAPE_TEXT);
			shell_resume(shell, shell_finish(shell, STATUS_UNKNOWN));
		}
		for (bool again = true; again;) {
			struct state head = shell->now;

			if (!variable_set(shell, word_text(node->name), value))
				shell_gap(shell, node->name, "is read-only");
			run_round(shell, node->body);
			again = any_number && state_join(shell, &head, &shell->now);
			shell->now = any_number ? head : shell->now;
		}
	}
}

static struct outcome run_loop(struct shell *shell, const struct syntax_node *node)
{
	struct loop loop = { .outer = shell->context.loop };
	struct words values = { 0 };

	for (const struct syntax_word *word = node->words; word; word = word->next)
		expand_fields(shell, &word->parts, &values);
	shell->context.loop = &loop;
	if (node->kind == NODE_WHILE)
		repeat_while(shell, node, &loop);
	else
		repeat_for(shell, node, values);
	shell->context.loop = loop.outer;
	state_join(shell, &loop.broken, &shell->now);
	return outcome_of(shell, loop.broken);
}

static struct outcome run_kind(struct shell *shell, const struct syntax_node *node)
{
	switch (node->kind) {
	case NODE_SIMPLE:
		return run_simple(shell, node);
	case NODE_LIST:
		return run_list(shell, node);
	case NODE_PIPELINE:
		return run_pipeline(shell, node);
	case NODE_NOT:
		return run_not(shell, node);
	case NODE_BACKGROUND:
		return run_background(shell, node);
	case NODE_SUBSHELL:
		return run_subshell(shell, node->body, NULL);
	case NODE_IF:
		return run_if(shell, node);
	case NODE_WHILE:
	case NODE_FOR:
		return run_loop(shell, node);
	case NODE_CASE:
		return run_case(shell, node);
	case NODE_FUNCTION:
		function_put(shell, word_text(node->name),
			     (struct variable){ .function = node->body });
		return shell_finish(shell, 0);
	case NODE_ARITHMETIC:
		return shell_finish(
			shell, arithmetic_test(shell, expand_text(shell, &node->words->parts)));
	case NODE_CONDITIONAL:
		return run_tested(shell, node->body, true);
	case NODE_TEST:
		return shell_finish(shell, conditional_test(shell, node->words));
	default:
		shell_gap(shell, NULL, "has a kind of command that is not followed");
		return shell_finish(shell, 0);
	}
}

/* `set -e`. A command that may as well succeed is taken to. */
static void exit_on_error(struct shell *shell, struct outcome *outcome)
{
	const struct process *process = &outcome->failed.process;

	if (!outcome->failed.live || shell->context.tested ||
	    !((process->options | process->unsure_options) & (SET_ERREXIT | SET_TRAPS_ERRORS)))
		return;
	shell->now = outcome->failed;
	outcome->failed.live = false;
	if (outcome->ok.live) {
		shell->presumes_success |= !shell->now.start;
		shell->now.live = false;
	} else if (shell_option(shell, SET_ERREXIT)) {
		if (!shell->now.failure)
			shell->now.failure = shell_remark(shell, NULL, FIX_CORRECT_SCRIPT,
							  "has a command that fails under set -e");
		shell_exit(shell, shell->now.status);
	} else {
		shell_gap(shell, NULL, "has a command that fails, and a trap for that");
		*outcome = shell_finish(shell, shell->now.status);
	}
}

struct outcome run_node(struct shell *shell, const struct syntax_node *node)
{
	assert(node);
	if (!shell_descend(shell))
		return (struct outcome){ 0 };
	const struct redirection *redirections =
		node->kind == NODE_SIMPLE ? NULL : node->redirections;
	struct state before = shell->now;

	shell->place = node->place;
	bool opened = redirections_apply(shell, redirections);
	struct outcome outcome =
		opened ? run_kind(shell, node) : shell_finish(shell, STATUS_NOT_ZERO);

	redirections_undo(redirections, &before, &outcome);
	shell->place = node->place;
	if (!opened || node->kind == NODE_SIMPLE || node->kind == NODE_PIPELINE ||
	    node->kind == NODE_SUBSHELL || node->kind == NODE_ARITHMETIC ||
	    node->kind == NODE_CONDITIONAL)
		exit_on_error(shell, &outcome);
	shell->depth--;
	return outcome;
}

struct outcome run_text(struct shell *shell, const struct word *text)
{
	struct parser parser = parser_of(shell->arena, shell->context.dialect, text);
	struct state first = shell->now;
	struct outcome outcome = shell_finish(shell, 0);
	const struct syntax_node *line;

	shell->now = first;
	/* An unknown word without blanks is taken to have no quotes or operators either. */
	for (size_t i = word_known_length(text); i < word_length(text) && !shell->now.gap; i++) {
		const struct place *place = word_place(text, i);

		if (place->unknown && place->shape > SHAPE_TOKEN) {
			shell->doubt = place;
			shell_gap_for_doubt(shell, NULL);
		}
	}
	outcome.ok.gap = shell->now.gap;
	shell_spend(shell, word_length(text) / 16);
	while (shell->now.live && (line = parse_line(&parser))) {
		outcome = run_node(shell, line);
		shell_resume(shell, outcome);
	}
	if (!parser.problem)
		return outcome;
	shell->place = parser.problem_place;
	if (!parser.is_syntax_error || shell->now.gap) {
		shell_gap(shell, NULL, parser.problem);
		return shell_finish(shell, 0);
	}
	struct remark *error =
		shell_remark(shell, NULL, FIX_CORRECT_SCRIPT, "has a syntax error for %s: it %s",
			     shell->context.dialect->name, parser.problem);

	error->is_syntax_error = true;
	/* bash only leaves the text, which for a script's own comes to the same. */
	if (dialect_has(shell->context.dialect, FEATURE_POSIX) == TRI_NO)
		return shell_finish(shell, shell_fail_for(shell, 2, error));
	shell_abort_for(shell, error);
	return (struct outcome){ 0 };
}

static void drop_locals(struct shell *shell, struct state *state, struct words locals)
{
	for (size_t i = 0; state->live && i < locals.count; i++) {
		const struct name *name = shell_name(shell, text_at(locals, i));
		const struct variable *variable = table_get(state->process.variables, name);

		if (variable && variable->scope > shell->context.scope)
			table_put(shell, &state->process.variables, name, variable->hidden);
	}
}

/* Runs a function's `body`, or else `text`, as what `return` leaves. `parameters` may be NULL. */
static struct outcome run_called(struct shell *shell, struct context context,
				 const struct syntax_node *body, const struct word *text,
				 const struct words *parameters)
{
	struct context caller = shell->context;
	struct words before = shell->now.process.parameters;
	struct outcome returns = { 0 };
	size_t departures = shell->departures;

	shell->context = context;
	shell->context.returns = &returns;
	if (parameters)
		shell->now.process.parameters = *parameters;
	struct outcome outcome = body ? run_node(shell, body) : run_text(shell, text);

	outcome_join(shell, &outcome, returns);
	if (parameters)
		outcome.ok.process.parameters = outcome.failed.process.parameters = before;
	shell->context = caller;
	shell->departures = departures;
	return outcome;
}

struct outcome run_function(struct shell *shell, const struct syntax_node *body, struct words words)
{
	struct context context = shell->context;
	struct words locals = { 0 };

	context.function = words_shift(&words);
	context.locals = &locals;
	context.loop = NULL;
	context.scope++;
	struct outcome outcome = run_called(shell, context, body, NULL, &words);

	drop_locals(shell, &outcome.ok, locals);
	drop_locals(shell, &outcome.failed, locals);
	return outcome;
}

struct outcome run_sourced(struct shell *shell, const struct word *path, const struct word *text,
			   struct words parameters)
{
	struct context context = shell->context;

	context.script = path;
	context.has_header = after_prefix(word_text(text), "#!");
	return run_called(shell, context, NULL, text, parameters.count ? &parameters : NULL);
}

const struct word *run_substitution(struct shell *shell, const struct syntax_node *list)
{
	bool is_dash = dialect_has(shell->context.dialect, FEATURE_EXTENDED) != TRI_YES;
	int status = shell->now.status;
	size_t departures = shell->departures;
	struct words unset = shell->unset;
	struct subshell subshell;
	const struct word *output;

	subshell_begin(shell, &subshell, true);
	/* dash starts afresh here, ash never keeps -e, and bash keeps it only if asked. */
	shell->context.tested &= !is_dash;
	if (!is_dash && !shell_option(shell, SET_INHERIT_ERREXIT))
		shell->now.process.options &= ~(unsigned)SET_ERREXIT;
	const struct syntax_node *only = list->body && !list->body->next ? list->body : NULL;

	/* $(<file) */
	if (only && only->kind == NODE_SIMPLE && !only->words && !only->assignments &&
	    only->redirections->kind == REDIRECT_READ && shell_has(shell, FEATURE_BASH)) {
		struct syntax_node *cat = KEEP(shell, only);

		cat->words = syntax_word_of(shell->arena, shell_word(shell, "cat"));
		list = cat;
	}
	shell_resume(shell, subshell_end(shell, &subshell, run_node(shell, list), &output));
	shell->substitution_status = shell->now.status;
	shell->now.status = is_dash ? status : shell->now.status;
	shell->departures = departures;
	shell->unset = unset;
	size_t length = word_length(output);

	while (length && word_text(output)[length - 1] == '\n')
		length--;
	return word_slice(output, 0, length);
}
