#include "launch/start_script.h"

#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "launch/run/jdk_copy.h"
#include "launch/run/keeper.h"
#include "launch/ulimits.h"

#define FIX_FIND_JAVA \
	"the script must take java from PATH or JAVA_HOME; else give the java command line"

/* The members are released from the last to the first, so a signal waits for the rest. */
struct script_run {
	struct held_signals signals;
	struct jdk_copy copy;
	struct journal journal;
	struct arena arena;
};

static void script_run_deinit(struct script_run *run)
{
	arena_deinit(&run->arena);
	journal_deinit(&run->journal);
	jdk_copy_deinit(&run->copy);
	signals_release(&run->signals);
}

/* A list that ends with NULL, as exec() takes it. */
static char **argv_of(struct arena *arena, const struct words *words)
{
	char **argv = arena_alloc(arena, (words->count + 1) * sizeof(*argv));

	for (size_t i = 0; i < words->count; i++)
		argv[i] = arena_text(arena, word_text(words->items[i]));
	return argv;
}

/* `entry` is "NAME=value", or "NAME" to unset it. */
static void put_variable(struct strings *variables, const char *entry)
{
	size_t length = strcspn(entry, "="), kept = 0;

	for (size_t i = 0; i < variables->count; i++) {
		if (!strncmp(variables->items[i], entry, length) &&
		    variables->items[i][length] == '=')
			free(variables->items[i]);
		else
			variables->items[kept++] = variables->items[i];
	}
	variables->count = kept;
	if (entry[length])
		strings_add(variables, "%s", entry);
}

/* The script's variables, with PATH and JAVA_HOME leading to the stand-in. */
static char **script_variables(struct script_run *run, const struct environment *environment)
{
	const char *folder = run->copy.path;
	const char *path = environment_text(environment, "PATH") ?: getenv("PATH") ?: USUAL_PATH;
	AUTO_STRINGS struct strings variables = { 0 };

	for (char **entry = environ; environment->inherits && *entry; entry++)
		strings_add(&variables, "%s", *entry);
	for (size_t i = 0; environment->initial && i < environment->initial->entries.count; i++)
		put_variable(&variables, word_text(environment->initial->entries.items[i]));
	for (size_t i = 0; i < environment->entries.count; i++)
		put_variable(&variables, word_text(environment->entries.items[i]));
	put_variable(&variables,
		     arena_format(&run->arena, "PATH=%s" JDK_COPY_ON_PATH ":%s", folder, path));
	put_variable(&variables, arena_format(&run->arena, "JAVA_HOME=%s", folder));
	/* Scripts prefer these to JAVA_HOME. */
	put_variable(&variables, "JRE_HOME");
	put_variable(&variables, "JAVACMD");
	struct words words = words_of(&run->arena, &variables, NULL);

	return argv_of(&run->arena, &words);
}

/* A shell passes over a `java` that it cannot run, and takes the next on PATH. */
static struct error *prove_stand_in(struct script_run *run, struct kept_command command)
{
	struct kept_outcome outcome;
	struct call call;

	command.argv = (char *[]){ arena_format(&run->arena, "%s" JDK_COPY_ON_PATH "/java",
						run->copy.path),
				   (char[]){ "-fullversion" }, NULL };
	command.directory = NULL;
	TRY(keeper_run(&command, &run->signals, &outcome));
	TRY(journal_load(&run->journal, run->copy.path, ""));
	if (journal_next(&run->journal, &call))
		return NULL;
	return error_input("--run-script: the stand-in for java does not run from %s (%s), so the "
			   "script was not started; set TMPDIR to another folder",
			   run->copy.path,
			   outcome.exec_error ? strerror(outcome.exec_error)
					      : label_format("status %d", outcome.status).text);
}

static void take_call(struct launcher *launcher, const struct call *call)
{
	launcher->word = "java";
	launcher->script_used_path = has_suffix(call->java, JDK_COPY_ON_PATH "/java");
	launcher->after = words_of(launcher->arena, &call->arguments, NULL);
	launcher->process.environment.entries = words_of(launcher->arena, &call->variables, NULL);
	launcher->process.directory = arena_text(launcher->arena, call->directory);
	ulimits_apply(call->limits, launcher->arena, &launcher->process);
}

/*
 * Takes the last call that runs a program, or else the last of all. Returns whether the script made
 * a launch. `java OPTIONS -version` may be all that a script is meant to start; but after a bare
 * -version it has most likely gone on to a `java` of its own, and after a failure it has not got
 * far.
 */
static bool take_calls(struct launcher *launcher, struct journal *journal, const char *script,
		       int status)
{
	struct call call, launch = { 0 };
	size_t programs = 0, questions = 0;
	bool unanswered = false;

	while (journal_next(journal, &call)) {
		if (call.kind == CALL_LAUNCH || !programs)
			launch = call;
		*(call.kind == CALL_LAUNCH ? &programs : &questions) += 1;
		unanswered |= call.kind == CALL_UNANSWERED;
	}
	if (launch.directory)
		take_call(launcher, &launch);
	if (programs > 1)
		launcher_add_gap(launcher, script, FIX_GIVE_JAVA,
				 "runs %zu Java programs; the last is judged, but it may depend on "
				 "what the others would have done",
				 programs);
	else if (programs && unanswered)
		launcher_add_gap(launcher, script, "name the JDK with --jdk, or " FIX_GIVE_JAVA,
				 "asks java a question that the stand-in cannot answer");
	else if (programs && questions)
		strings_add(&launcher->assumptions,
			    "The script does the same when the real java answers its questions.");
	return programs || (!status && launch.arguments.count > 1);
}

/* A script may print anything, so its last line is withheld like any value. */
static const char *last_line_clause(struct arena *arena, char *output)
{
	char *end = output + strlen(output);

	while (end > output && end[-1] == '\n')
		*--end = '\0';
	const char *newline = strrchr(output, '\n');
	AUTO_FREE char *shown = text_display(newline ? newline + 1 : output, 0);

	if (!*output)
		return "";
	return strcmp(shown, "...") ? arena_format(arena, "; its last line was: %s", shown)
				    : "; --show-values shows its last line";
}

static void take_outcome(struct launcher *launcher, struct journal *journal, const char *script,
			 struct kept_outcome *outcome)
{
	bool launched = take_calls(launcher, journal, script, outcome->status);
	const char *last_line = last_line_clause(launcher->arena, outcome->last_output);

	if (outcome->exec_error)
		launcher_add_gap(launcher, script, "correct its name, or its first line",
				 "cannot be run: %s", strerror(outcome->exec_error));
	else if (*outcome->jvm)
		launcher_add_gap(launcher, script, FIX_FIND_JAVA,
				 "was stopped as it loaded a real JVM, %s", outcome->jvm);
	/* What a script leaves in the background beside its launch may well run for ever. */
	else if (outcome->timed_out && !(launched && outcome->ended))
		launcher_add_gap(launcher, script, FIX_FIND_JAVA, "was stopped after %d seconds%s",
				 LIMIT_SCRIPT_SECONDS, last_line);
	else if (!launched)
		launcher_add_gap(launcher, script, FIX_FIND_JAVA,
				 "ended with status %d before it started a Java program%s",
				 outcome->status, last_line);
}

struct error *launcher_init_from_script(struct launcher *launcher, const struct words *command,
					const struct process_state *process,
					const struct script_jdk *jdk)
{
	CLEANUP(script_run_deinit) struct script_run run = { .journal.file = FILE_CLOSED };
	struct kept_outcome outcome;

	*launcher = (struct launcher){ arena_create() };
	launcher->process.environment.arena = launcher->arena;
	signals_hold(&run.signals);
	TRY(jdk_copy_init(&run.copy, jdk->home));
	TRY(journal_init(&run.journal, run.copy.path, jdk));
	const struct kept_command script = {
		.argv = argv_of(&run.arena, command),
		.environment = script_variables(&run, &process->environment),
		.directory = process->directory,
		.scratch_folder = run.copy.path,
	};

	TRY(prove_stand_in(&run, script));
	TRY(keeper_run(&script, &run.signals, &outcome));
	TRY(journal_load(&run.journal, run.copy.path, jdk->home ?: "$JAVA_HOME"));
	take_outcome(launcher, &run.journal, word_text(command->items[0]), &outcome);
	return NULL;
}
