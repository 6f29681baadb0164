/* A new shell: which one it is, what it begins with, and the text that it runs. */
#include "launch/shell/evaluator.h"

enum { BASH = FEATURE_EXTENDED | FEATURE_BASH | FEATURE_PIPEFAIL | FEATURE_DOLLAR_QUOTES };

static const struct dialect dash = { "dash", FEATURE_POSIX, .unsure = FEATURE_PIPEFAIL };
static const struct dialect ash = { "BusyBox's ash", (BASH & ~FEATURE_BASH) | FEATURE_POSIX };
static const struct dialect bash = { "bash", BASH };
static const struct dialect bash_as_sh = { "bash as sh", BASH | FEATURE_POSIX };
static const struct dialect any_sh = { "sh", FEATURE_POSIX, .unsure = BASH };

bool names_shell(const char *name)
{
	return text_matches(name, "sh|bash|dash|ash");
}

/* For `sh`, the target of that link tells the dialect. */
static const struct dialect *dialect_of(struct shell *shell, const struct word *program)
{
	const char *name = word_text(program_name(program));

	if (!is_text(name, "sh"))
		return *name == 'b' ? &bash : *name == 'd' ? &dash : &ash;
	if (program_find(shell, program, &program) != TRI_YES)
		return &any_sh;
	AUTO_FREE char *real = sysroot_real_path(files_sysroot(shell), word_text(program));

	if (!real || !text_matches(real, "*/dash|*/bash|*/busybox"))
		return &any_sh;
	return has_suffix(real, "/dash") ? &dash : has_suffix(real, "/bash") ? &bash_as_sh : &ash;
}

static void set_first_variables(struct shell *shell)
{
	struct process *process = &shell->now.process;
	bool is_bash = dialect_has(shell->context.dialect, FEATURE_BASH) == TRI_YES;

	variables_keep_exported(shell, is_bash);
	variable_put(shell, "IFS", (struct variable){ 0 });
	variable_set(shell, "IFS", shell_word(shell, " \t\n"));
	variable_set(shell, "OPTIND", shell_word(shell, "1"));
	variable_export(shell, "PWD", files_directory(shell));
	if (process->bare && !variable_value(shell, "PATH"))
		variable_set(shell, "PATH", shell_word(shell, USUAL_PATH));
	if (shell->context.dialect == &bash_as_sh)
		process->options |= SET_INHERIT_ERREXIT;
}

/* A line that is pasted may have the line ends of Windows. A container gets what is written. */
static const struct word *typed_text(struct shell *shell, const struct word *text)
{
	if (shell->sysroot->image || shell->depth > 1 || !strchr(word_text(text), '\r'))
		return text;
	struct part all = { .doubled = true };

	return pattern_replace(shell, &all, shell_word(shell, "\r"), text, word_slice(text, 0, 0));
}

/* The file that bash runs first. */
static void run_prologue(struct shell *shell)
{
	const struct word *words[] = { shell_word(shell, "."), variable_value(shell, "BASH_ENV") };
	struct sysroot_file file;

	if (!words[1] || !word_length(words[1]))
		return;
	if (!files_are_targets(shell) || !files_find(shell, words[1], &file) ||
	    strchr(word_text(words[1]), '$'))
		shell_gap(shell, words[1],
			  "is a script that bash runs first, as BASH_ENV names it");
	else if (file.exists)
		shell_resume(shell, run_words(shell, (struct words){ words, 2 }, false));
}

static struct outcome run_script(struct shell *shell, const struct word *path)
{
	struct sysroot_file file;
	bool is_missing = files_find(shell, path, &file) && !file.is_regular;

	if (is_missing && files_are_targets(shell))
		return shell_refuse(shell, STATUS_NOT_ZERO, path,
				    "add the script, or correct its path",
				    "is missing, so the shell cannot run it");
	if (!is_missing && file.obstacle == EACCES && shell->sysroot->image)
		return shell_refuse(shell, STATUS_NOT_ZERO, path, "let the user read the script",
				    "is a script that the user may not read");
	const struct word *text = is_missing ? NULL : files_read(shell, path, FILE_TEXT);

	shell->context.name = shell->context.script = path;
	shell->context.has_header = text && after_prefix(word_text(text), "#!");
	if (text)
		return run_text(shell, text);
	if (is_missing)
		shell_gap_for_file(shell, path, "is no script here");
	shell_gap_for_doubt(shell, path);
	return shell_finish(shell, 0);
}

static struct outcome run_invocation(struct shell *shell, struct words words)
{
	struct letters options = { 0 };
	size_t first = settings_read(shell, words, &options);

	if (!first)
		return shell_finish(shell,
				    shell_fail(shell, 2, words.items[0], "run the script with bash",
					       "is given an option that %s lacks",
					       shell->context.dialect->name));
	if (options.given['p'] && shell->context.dialect == &bash)
		shell->context.dialect = &bash_as_sh;
	if (options.given['l'] || options.given['i'])
		shell_assume(shell,
			     "The shell's profile and rc files set nothing that the launch uses.");
	bool reads_input = !options.given['c'] && (options.given['s'] || first == words.count);

	words = words_after(words, first);
	const struct word *source = reads_input ? NULL : words_shift(&words);
	const struct word *name = options.given['c'] ? words_shift(&words) : NULL;

	shell->now.process.parameters = words;
	set_first_variables(shell);
	if (shell->context.dialect == &bash)
		run_prologue(shell);
	shell->context.name = name ?: shell->context.name;
	if (source)
		return options.given['c'] ? run_text(shell, typed_text(shell, source))
					  : run_script(shell, source);
	const struct word *text = shell_read_rest(shell);

	if (!text)
		shell_gap_for_doubt(shell, shell->context.program);
	return text ? run_text(shell, text) : shell_finish(shell, 0);
}

struct outcome run_shell(struct shell *shell, struct words words)
{
	const struct dialect *dialect = dialect_of(shell, words.items[0]);
	const struct word *script = shell->context.script;
	struct subshell child;

	subshell_begin(shell, &child, false);
	shell->context = (struct context){ dialect, words.items[0], words.items[0], script,
					   .exits = shell->context.exits };
	shell->now.process.options = shell->now.process.unsure_options = 0;
	shell->now.status = 0;
	return subshell_end(shell, &child, run_invocation(shell, words), NULL);
}
