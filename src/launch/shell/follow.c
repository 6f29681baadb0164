/* The whole of an evaluation: from the launch's first command to what all its paths come to. */
#include "launch/shell/follow.h"

#include "base/censor.h"
#include "launch/shell/evaluator.h"
#include "launch/shell/lexer.h"
#include "launch/ulimits.h"

#define LIMIT_LETTERS "cdflmnpstuv"

static void shell_init(struct shell *shell, struct launcher *launcher,
		       const struct sysroot *sysroot)
{
	static const struct place typed;
	static const struct place no_directory = { .unknown = "the working directory",
						   .fix = "give it with --workdir" };
	static const struct dialect none = { "sh", FEATURE_POSIX };
	const char *directory = launcher->first.directory;
	AUTO_FREE char *here = sysroot->root && !directory ? NULL : sysroot_real_path(sysroot, ".");

	*shell = (struct shell){ launcher,
				 launcher->arena,
				 arena_copy(launcher->arena, sysroot, sizeof(*sysroot)),
				 .now = { true },
				 .context = { &none },
				 .place = &typed };
	shell->context.name = shell_word(shell, "sh");
	shell->context.exits = ARENA_NEW(shell->arena, struct outcome);
	shell->doubt = &no_directory;
	shell->first_directory =
		here ? shell_word(shell, "%s", here) : shell_unknown(shell, SHAPE_TOKEN);
	if (directory)
		shell->now.process.directory = shell_word(shell, "%s", directory);
	if (directory && *directory != '/')
		shell->now.process.directory = shell->first_directory;
}

static void shell_deinit(struct shell *shell)
{
	map_deinit(&shell->names);
	map_deinit(&shell->texts);
	strings_deinit(&shell->presumed);
}

/* "`migrate` (entry.sh, line 12)", or "the script (entry.sh, line 12)". */
static const char *subject_of(struct arena *arena, const struct remark *remark)
{
	const char *place = remark->place->name ? place_display(arena, remark->place) : NULL;

	if (!remark->subject)
		return place ? arena_format(arena, "the script (%s)", place) : "the command";
	return place ? arena_format(arena, "`%.200s` (%s)", remark->subject, place)
		     : arena_format(arena, "`%.200s`", remark->subject);
}

static struct launch_gap *tell_gap(struct shell *shell, const struct remark *gap)
{
	struct launcher *launcher = shell->launcher;

	*ARENA_APPEND(launcher->arena, launcher->gaps, launcher->gap_count) =
		(struct launch_gap){ subject_of(launcher->arena, gap), gap->clause, gap->fix };
	return &launcher->gaps[launcher->gap_count - 1];
}

static void tell_user(struct shell *shell)
{
	const struct word *user = setting_get(shell, "user");
	const struct word *id = setting_get(shell, "uid");

	if (shell->sysroot->image && user && word_is_known(user) && !word_is_secret(user) &&
	    word_is_known(id) && !shell->changes_rights)
		shell->launcher->process.user = word_text(user);
	else if (id)
		shell_assume(shell, "The user that the launch changes to can read the same files.");
}

static void tell_start(struct shell *shell, const struct java_start *start)
{
	struct launcher *launcher = shell->launcher;
	const struct word *java = start->words.items[0], *directory = start->process.directory;

	const struct word *name = shell_word(shell, "java");

	shell->now.process = start->process;
	const struct word *path = variable_value(shell, "PATH");

	shell->now.gap = start->gap;
	shell->place = start->place;
	if (!shell_knows(shell, java) || (directory && !shell_knows(shell, directory)) ||
	    (path && !strchr(word_text(java), '/') && !word_known_length(path) &&
	     !shell_knows(shell, path)))
		shell_gap_for_doubt(shell, name);
	launcher->word = word_is_known(java) ? censor_pass(java) : "java";
	launcher->after = words_after(start->words, 1);
	launcher->files.known_count = start->file_count;
	launcher->process.environment = variables_environment(shell);
	/* The shell looks for `java` on its PATH, exported or not. */
	if (path && table_get(start->process.variables, shell_name(shell, "PATH")))
		environment_put(&launcher->process.environment, word_prefix("PATH=", path));
	if (directory && word_is_known(directory))
		launcher->process.directory = censor_pass(directory);
	for (const char *letter = LIMIT_LETTERS; *letter; letter++) {
		const struct word *limit = setting_get(shell, (char[]){ *letter, 0 });

		if (limit && !ulimits_set(shell->arena, &launcher->process, *letter, limit))
			shell_gap(shell, shell_word(shell, "ulimit"),
				  "sets a limit that is not known");
	}
	tell_user(shell);
	if (shell->now.gap)
		tell_gap(shell, shell->now.gap);
	if (start->before)
		tell_gap(shell,
			 shell_remark(
				 shell, name, "give each java command on its own",
				 "is started more than once, and only the last start is judged"));
}

/* Paths on which java does not start matter only if they end well. */
static void tell_other_ends(struct shell *shell, const struct state *ok, const struct state *all)
{
	const struct fork *fork = all->fork;

	/* A loop that is not followed exactly may well end. */
	shell->now.gap = shell->endless.live && shell->endless.started != STARTED_YES
				 ? shell->endless.gap
				 : NULL;
	if (ok->live && !all->start->only_asks && fork &&
	    (ok->started == STARTED_NO || ok->started == STARTED_MAYBE)) {
		shell->doubt = fork->cause;
		shell_gap_for_doubt(shell, shell_word(shell, "java"));
	} else if (ok->live && ok->detached && shell->sysroot->image) {
		shell->now.gap = shell_remark(
			shell, shell_word(shell, "java"), FIX_WAIT_FOR_JAVA,
			"runs in the background, and the container ends with the script");
	}
	if (shell->now.gap && !shell->launcher->gap_count)
		tell_gap(shell, shell->now.gap);
}

static void conclude(struct shell *shell, const struct outcome *outcome)
{
	const struct remark *failure = outcome->ok.live ? NULL : outcome->failed.failure;
	struct state all = outcome->ok;

	state_join(shell, &all, &outcome->failed);
	state_join(shell, &all, &shell->endless);
	/* A script that only asked for the version, and then gave up, has not started. */
	bool has_start = all.live && all.start && !(all.start->only_asks && failure);

	if (shell->spent) {
		tell_gap(shell, shell->spent);
	} else if (has_start) {
		tell_start(shell, all.start);
		tell_other_ends(shell, &outcome->ok, &all);
		if (failure && failure->is_syntax_error && !shell->launcher->gap_count)
			tell_gap(shell, failure)->fails = true;
		else if (all.start->only_asks && shell->last_program && !shell->launcher->gap_count)
			tell_gap(shell, shell->last_program);
	} else if (all.live && all.gap) {
		tell_gap(shell, all.gap);
	} else if (shell->endless.live) {
		tell_gap(shell, shell_remark(shell, NULL, FIX_RUN_SCRIPT,
					     "has a loop that is not seen to end"));
	} else if (outcome->ok.live && (shell->last_program || !shell->last_failure)) {
		shell->launcher->starts_nothing = !shell->last_program;
		tell_gap(shell, shell->last_program
					?: shell_remark(shell, shell->launcher->command.items[0],
							FIX_GIVE_JAVA, "starts no java"));
	} else {
		failure = failure ?: shell->last_failure ?: shell_remark(shell, NULL, FIX_CORRECT_SCRIPT, "ends with an error before it starts java");
		tell_gap(shell, failure)->fails = true;
	}
}

void shell_follow(struct launcher *launcher, const struct sysroot *sysroot)
{
	CLEANUP(shell_deinit) struct shell shell;

	shell_init(&shell, launcher, sysroot);
	struct outcome outcome = run_program(&shell, launcher->command,
					     sysroot->image ? STARTER_RUNTIME : STARTER_WRAPPER);

	conclude(&shell, &outcome);
	AUTO_FREE char *programs = strings_join(&shell.presumed, ", ");

	if (launcher->word && shell.presumes_success)
		launcher_note(&launcher->assumptions,
			      "No test whose result is not known ends the script with an error.");
	if (launcher->word && shell.presumed.count)
		launcher_note(&launcher->assumptions,
			      "The programs that run before java succeed, and change only files "
			      "that they name: %s.",
			      programs);
}

bool shell_expand_assignments(struct launcher *launcher, const struct word *text,
			      struct words *entries)
{
	CLEANUP(shell_deinit) struct shell shell;

	shell_init(&shell, launcher, &sysroot_host);
	struct parser parser = parser_of(shell.arena, shell.context.dialect, text);

	for (const struct syntax_word *word;
	     lex_blanks(&parser), (word = lex_assignment(&parser));) {
		/* Docker substitutes no commands. */
		for (size_t i = 0; i < word->parts.count; i++) {
			if (word->parts.items[i].kind > PART_PARAMETER)
				return false;
		}
		if (parser.problem)
			return false;
		words_add(shell.arena, entries,
			  word_prefix(arena_format(shell.arena, "%s=", word_text(word->name)),
				      expand_text(&shell, &word->parts)));
	}
	for (size_t i = 0; i < shell.unset.count; i++)
		launcher_note(&launcher->unset, "%s", word_display(shell.unset.items[i], SIZE_MAX));
	return !*parser.at && !parser.problem && shell.now.live && !shell.now.gap;
}
