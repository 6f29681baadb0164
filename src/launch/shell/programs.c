/* The commands that the shell does not run itself: java, scripts, and any other program. */
#include "jdk/jdk.h"
#include "launch/option_files.h"
#include "launch/shell/evaluator.h"
#include "launch/shell/follow.h"
#include "model/options/option.h"

enum { NOT_RUNNABLE = 126, NOT_FOUND = 127, PROGRAMS_NAMED = 8 };

static const char *last_part(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && !is_one_of(name[-1], "/\\"))
		name--;
	return name;
}

const struct word *program_name(const struct word *path)
{
	return word_from(path, (size_t)(last_part(word_text(path)) - word_text(path)));
}

bool is_called(struct words words, const char *name)
{
	return is_text(last_part(text_at(words, 0)), name);
}

bool names_java(const char *path)
{
	return text_matches(last_part(path), "java|javaw|java.exe|javaw.exe") &&
	       !is_one_of(*path, "-@") && !is_assignment(path);
}

static enum tristate is_usable(struct shell *shell, const struct word *path, int access)
{
	struct sysroot_file file;

	if (!files_find(shell, path, &file))
		return TRI_UNKNOWN;
	/* After a chmod, the file is taken to be usable. */
	return tristate_of(file.is_regular && files_permit(shell, path, access) != TRI_NO);
}

enum tristate path_search(struct shell *shell, const struct word *name, int access,
			  const struct word **path)
{
	const struct word *search = variable_value(shell, "PATH") ?: shell_word(shell, USUAL_PATH);

	*path = name;
	if (strchr(word_text(name), '/'))
		return is_usable(shell, name, access);
	for (size_t at = 0, length; at <= word_length(search); at += length + 1) {
		length = strcspn(word_text(search) + at, ":");
		const struct word *folder =
			length ? word_slice(search, at, length) : shell_word(shell, ".");
		const struct word *file = shell_pair(shell, folder, "/", name);
		enum tristate found = is_usable(shell, file, access);

		*path = found == TRI_YES ? file : name;
		if (found != TRI_NO)
			return found;
	}
	return TRI_NO;
}

enum tristate program_find(struct shell *shell, const struct word *name, const struct word **path)
{
	enum tristate found = path_search(shell, name, X_OK, path);

	if (found != TRI_NO || shell->sysroot->image || shell->context.script)
		return found;
	shell_doubt(shell, "whether the target has a program that is not here");
	return TRI_UNKNOWN;
}

/* Whether the launcher stops at -version or the like, before any program. */
static bool only_asks(struct words words)
{
	for (size_t i = 1; i < words.count && is_one_of(*text_at(words, i), "-@\x1a"); i++) {
		if (option_rule_of(text_at(words, i))->id == OPTION_VERSION)
			return true;
		i += option_takes_next_word(text_at(words, i));
	}
	return false;
}

/* Ends a program whose output and status are unknown. `cause` says why, or is NULL. */
static struct outcome finish_unknown(struct shell *shell, const char *name, enum text_shape shape,
				     const struct place *cause)
{
	const struct process *process = &shell->now.process;

	shell->doubt = cause ?: shell->doubt;
	if ((process->captured | process->captured_outside) & (BIT(1) | BIT(2))) {
		if (!cause)
			shell_doubt(shell, "the output of %s", name);
		shell_write(shell, 1, shell_unknown(shell, shape));
		if (shape > SHAPE_TOKEN)
			shell_write(shell, 2, shell_unknown(shell, shape));
	}
	if (!cause)
		shell_doubt(shell, "the status of %s", name);
	return shell_finish(shell, STATUS_UNKNOWN);
}

static struct outcome start_java(struct shell *shell, struct words words)
{
	struct state *now = &shell->now;
	const struct java_start *last = now->start && !now->start->only_asks ? now->start : NULL;
	struct java_start start = { words,	     now->process, shell->place,
				    now->gap,	     last,	   shell->launcher->files.count,
				    only_asks(words) };

	/* A loop that starts java again and again has one launch. */
	if (last && last->place == start.place &&
	    is_text(word_text(shell_concat(shell, last->words, " ")),
		    word_text(shell_concat(shell, words, " "))))
		start.before = last->before;
	/* A question whose answer the script reads is never the launch. */
	bool is_probe = start.only_asks && (last || now->process.captured);

	if (!is_probe)
		now->start = KEEP(shell, &start);
	if (!start.only_asks) {
		now->started = STARTED_YES;
		now->detached = false;
	}
	shell->java_place = is_probe ? shell->java_place : shell->place;
	now->input = (struct input){ 0 };
	return finish_unknown(shell, start.only_asks ? "java -version" : "java", SHAPE_TEXT, NULL);
}

/* cp, mv, ln and install change only what they put into a folder. False for any other use. */
static bool note_copies(struct shell *shell, const char *name, struct words words)
{
	struct letters options;
	struct sysroot_file file;

	if (!text_matches(name, "cp|mv|ln|install") ||
	    !options_take(&words, "afprRsvum:", &options) || words.count < 2 ||
	    !shell_knows_all(shell, words))
		return false;
	const struct word *target = words.items[--words.count];
	bool is_folder = files_find(shell, target, &file) && file.is_directory;

	for (size_t i = 0; i < words.count; i++) {
		const struct word *inside = is_folder ? program_name(words.items[i]) : NULL;

		files_note(shell, shell_pair(shell, target, "/", inside), FILE_CHANGED, name);
		if (*name == 'm')
			files_note(shell, words.items[i], FILE_CHANGED, name);
	}
	return true;
}

/* Whether a word after the first fits the patterns, which may be NULL. */
static bool has_word(struct words words, const char *patterns)
{
	for (size_t i = 1; patterns && i < words.count; i++) {
		if (text_matches(text_at(words, i), patterns))
			return true;
	}
	return false;
}

/* The path in "--output=/a" or in "-o/a"; else NULL. */
static const struct word *path_in_option(const struct word *word)
{
	const char *text = word_text(word), *sign = strchr(text, '=');
	size_t end = *text == '-';

	if (sign)
		return word_from(word, (size_t)(sign + 1 - text));
	while (end && isalpha((unsigned char)text[end]))
		end++;
	return end && text[end] == '/' && is_one_of(text[end - 1], "CdoOP") ? word_from(word, end)
									    : NULL;
}

/* The suffix of the backups that `sed -i.bak` keeps; else NULL. */
static const struct word *backup_suffix(struct words sed)
{
	for (size_t i = 1; i < sed.count; i++) {
		const char *text = text_at(sed, i);
		const char *suffix = after_prefix(text, "-i") ?: after_prefix(text, "--in-place=");

		if (suffix && *suffix)
			return word_from(sed.items[i], (size_t)(suffix - text));
	}
	return NULL;
}

/* Some tools make a file whose name only follows from an operand. */
static void note_derived_files(struct shell *shell, const char *name, struct words words)
{
	const struct word *suffix = is_text(name, "sed") ? backup_suffix(words) : NULL;
	bool makes_folders = is_text(name, "install") && has_word(words, "-d*|-D*");
	struct letters options;

	for (size_t i = 1; i < words.count; i++) {
		const struct word *word = words.items[i];

		if (*word_text(word) == '-')
			continue;
		if (suffix)
			files_note(shell, shell_pair(shell, word, "", suffix), FILE_CHANGED, name);
		else if (makes_folders)
			files_note(shell, word, FILE_MADE, name);
		else if (is_text(name, "gunzip") && has_suffix(word_text(word), ".gz"))
			files_note(shell, word_slice(word, 0, word_length(word) - strlen(".gz")),
				   FILE_CHANGED, name);
	}
	if (is_text(name, "ln") && options_take(&words, "fnsv", &options) && words.count == 1)
		files_note(shell, program_name(words.items[0]), FILE_CHANGED, name);
}

static void note_files(struct shell *shell, const char *name, enum file_use use, struct words words)
{
	AUTO_FREE char *shown = xformat("%s (%s)", name, place_display(shell->arena, shell->place));
	struct strings *presumed = &shell->presumed;
	struct sysroot_file file;

	if (shell->now.started != STARTED_YES && presumed->count < PROGRAMS_NAMED)
		launcher_note(presumed, "%s", shown);
	if (note_copies(shell, name, words))
		return;
	note_derived_files(shell, name, words);
	for (size_t i = 1; i < words.count; i++) {
		const struct word *inner_path = path_in_option(words.items[i]);

		/* Of a home folder that exists, these programs change only the owner. */
		if (text_matches(name, "adduser|useradd") &&
		    files_find(shell, words.items[i], &file) && file.is_directory)
			files_note(shell, words.items[i], FILE_PERMITTED, name);
		else if (*text_at(words, i) != '-')
			files_note(shell, words.items[i], use, name);
		if (inner_path)
			files_note(shell, inner_path, use, name);
	}
}

/* Whether this format of `date` gives only digits and the like: "+%F_%H-%M", but not "+%T". */
static bool is_stamp_format(const char *format)
{
	if (*format++ != '+' || !*format)
		return false;
	for (; *format; format++) {
		if (*format == '%' ? !is_one_of(*++format, "YymdjHMSNsF")
				   : !isalnum((unsigned char)*format) && !is_one_of(*format, "._-"))
			return false;
	}
	return true;
}

static enum text_shape token_shape(struct shell *shell, const char *name, struct words words)
{
	if (strchr(word_text(shell_concat(shell, words, "")), ' ') ||
	    (words.count == 1 ? text_matches(name, "date|id")
			      : text_matches(text_at(words, 1), "-I|-A|-G|-R|-a")))
		return SHAPE_TEXT;
	const char *last = text_at(words, words.count - 1);
	bool is_name = is_text(name, "date")
			       ? is_stamp_format(last)
			       : text_matches(name, "hostname|uuidgen") &&
					 (words.count == 1 || text_matches(last, "-s|-f"));

	return is_name ? SHAPE_NAME : SHAPE_TOKEN;
}

/*
 * A program may do anything with its arguments. If `java` is among them, that is the best guess.
 * A program that `is_binary` may be the application itself, as a jpackage launcher is.
 */
static struct outcome run_unknown(struct shell *shell, struct words words, bool is_binary)
{
	const char *name = display_name(program_name(words.items[0]));

	if (text_matches(name, "*.jsa|*.aot"))
		shell->last_program =
			shell_remark(shell, words.items[0],
				     "put the archive before --, or name it in a JVM flag",
				     "is an archive, and not java");
	else
		shell->last_program = shell_remark(shell, words.items[0],
						   is_binary ? FIX_GIVE_JAVA : FIX_RUN_SCRIPT,
						   "is a program that is not followed");
	for (size_t i = 1; i + 1 < words.count; i++) {
		if (names_java(text_at(words, i))) {
			shell->now.gap = shell->now.gap ?: shell->last_program;
			return start_java(shell, words_after(words, i));
		}
	}
	note_files(shell, name, FILE_NAMED, words);
	if (shell->now.started == STARTED_EXCUSED)
		shell->now.started = STARTED_NO;
	shell->now.detached = false;
	shell->now.input = (struct input){ 0 };
	return finish_unknown(shell, name, SHAPE_TEXT, NULL);
}

/* A common program whose result was not worked out. */
static struct outcome run_roughly(struct shell *shell, const struct tool *tool, struct words words,
				  const struct place *cause)
{
	const char *name = display_name(program_name(words.items[0]));
	enum file_use use = has_word(words, tool->changes_with) ? FILE_CHANGED : tool->use;
	struct process *process = &shell->now.process;

	if (is_text(name, "xargs") && words.count > 1)
		use = FILE_NAMED;
	if (use)
		note_files(shell, name, use, words);
	if (has_word(words, tool->fills_with) && !has_word(words, tool->fills_unless))
		files_note(shell, shell_word(shell, "."), FILE_FILLED, name);
	shell->now.detached = false;
	if (!tool->use && !tool->gives_token && !is_text(name, "sleep"))
		shell->now.input = (struct input){ 0 };
	if (tool->is_quiet && !(process->captured & BIT(2)))
		process->captured = process->captured_outside = 0;
	return finish_unknown(shell, name,
			      tool->gives_token ? token_shape(shell, name, words) : SHAPE_TEXT,
			      cause);
}

/* The mode of a chmod is its first word after -R. "a+r-w" and "u+x,o=" take rights away. */
static bool only_grants(struct words chmod)
{
	const char *mode = text_at(chmod, 1 + is_text(text_at(chmod, 1), "-R"));

	return text_matches(mode, "755|775|777|0755|0775|0777") ||
	       (strchr(mode, '+') && !mode[strspn(mode, "ugoa+rwxX,")]);
}

static struct outcome run_tool(struct shell *shell, const struct tool *tool, struct words words)
{
	const struct output *output = shell->now.output;
	int status = STATUS_NOT_READ;

	shell->doubt = shell->place;
	shell->now.failure = NULL;
	shell->takes_rights |=
		is_text(last_part(text_at(words, 0)), "chmod") && !only_grants(words);
	/* As in `sleep $DELAY`, if DELAY is not set. */
	if (tool->needs_operand && !has_word(words, "[!-]*|--?*"))
		shell_fail(shell, 1, words.items[0], FIX_SET_VARIABLE,
			   "has no operand, and so fails");
	else if (tool->run && shell_knows_all(shell, words))
		status = tool->run(shell, words);
	if (status != STATUS_NOT_READ || shell->now.failure)
		return shell_finish(shell, status == STATUS_NOT_READ ? STATUS_NOT_ZERO : status);
	shell->now.output = output;
	/* If the tool only lacked a fact, that fact is what the user needs to hear of. */
	return run_roughly(shell, tool, words, shell->doubt != shell->place ? shell->doubt : NULL);
}

/* `command`, the path of a script, and the arguments that `words` have for the script. */
static struct words with_script(struct shell *shell, struct words command, const struct word *path,
				struct words words)
{
	words_add(shell->arena, &command, path);
	words_shift(&words);
	words_add_all(shell->arena, &command, &words);
	return command;
}

/* As the kernel does: the words of the "#!" line, and then the script's path. */
static struct outcome run_by_interpreter(struct shell *shell, const struct word *head,
					 const struct word *path, struct words words)
{
	const char *text = word_text(head);
	size_t start = 2 + strspn(text + 2, " \t"), end = start + strcspn(text + start, " \t\n");
	size_t from = end + strspn(text + end, " \t"), to = from + strcspn(text + from, "\n");
	const struct word *interpreter = word_slice(head, start, end - start);
	struct words command = shell_list(shell, interpreter);
	bool is_env = has_suffix(word_text(interpreter), "/env");

	while (to > from && is_one_of(text[to - 1], " \t"))
		to--;
	if (text[to - 1] == '\r')
		return shell_refuse(shell, NOT_FOUND, path, "save the script with LF line ends",
				    "has CRLF line ends, so its interpreter is not found or "
				    "refuses it");
	if (to > from && is_env && after_prefix(text + from, "-S "))
		words_split(shell->arena, word_slice(head, from + 3, to - from - 3), &command);
	else if (to > from)
		words_add(shell->arena, &command, word_slice(head, from, to - from));
	for (size_t i = 0; i <= is_env && i < command.count; i++) {
		if (path_search(shell, command.items[i], X_OK, &interpreter) != TRI_NO)
			continue;
		const char *shown =
			word_display(interpreter, strcspn(word_text(interpreter), " =") + 1);

		return shell_refuse(shell, NOT_FOUND, path,
				    "install the interpreter, or name one that is there",
				    "needs the interpreter %s, which is missing", shown);
	}
	return run_program(shell, with_script(shell, command, path, words), STARTER_WRAPPER);
}

static struct outcome run_by_content(struct shell *shell, const struct word *path,
				     struct words words, enum starter starter)
{
	const struct word *head = files_read(shell, path, FILE_FIRST_BYTES);
	bool is_binary = head && after_prefix(word_text(head), "\177ELF");

	if (head && after_prefix(word_text(head), "#!"))
		return run_by_interpreter(shell, head, path, words);
	if (!head || is_binary || !files_read(shell, path, FILE_TEXT))
		return run_unknown(shell, words, is_binary);
	if (starter == STARTER_RUNTIME)
		return shell_refuse(shell, NOT_RUNNABLE, path,
				    "make #!/bin/sh its very first bytes",
				    "does not begin with #!, so the runtime cannot start it");
	/* bash runs such a file itself, and everything else gives it to sh. */
	bool by_bash = starter == STARTER_SHELL &&
		       dialect_has(shell->context.dialect, FEATURE_BASH) == TRI_YES;
	const struct word *program =
		by_bash ? shell->context.program : shell_word(shell, "/bin/sh");

	return run_shell(shell, with_script(shell, shell_list(shell, program), path, words));
}

static struct outcome run_missing(struct shell *shell, struct words words)
{
	const struct word *name = words.items[0], *path;

	/* A file without "#!" may be no script at all, and its first word a password. */
	if (shell->context.script && !shell->context.has_header && !strchr(word_text(name), '/')) {
		name = word_withhold(name);
		words = with_script(shell, (struct words){ 0 }, name, words);
	}
	if (path_search(shell, name, F_OK, &path) == TRI_YES && strchr(word_text(name), '/'))
		return shell_refuse(shell, NOT_RUNNABLE, name, "give it the run bit: chmod +x",
				    "may not be run");
	/* Only an image is sure to have all of the target's programs. */
	if (!shell->sysroot->image && !(shell->context.script && strchr(word_text(name), '/')) &&
	    !is_text(word_text(name), "[[") && !strchr(word_text(name), '\r'))
		return run_unknown(shell, words, false);
	return shell_finish(shell, shell_fail(shell, NOT_FOUND, name,
					      "correct the command or PATH, or install the program",
					      "is not found"));
}

/* An image may put a script of its own ahead of the JDK's launcher. */
static bool is_script_named_java(struct shell *shell, const struct word **path)
{
	if (!shell->sysroot->root || path_search(shell, *path, X_OK, path) != TRI_YES)
		return false;
	AUTO_FREE struct location *file = sysroot_locate(files_sysroot(shell), word_text(*path));
	AUTO_FREE struct location *home = jdk_of_launcher(file);
	AUTO_FREE struct location *list = home ? location_join(home, "lib/jvm.cfg") : NULL;

	if (list && location_find(list).exists)
		return false;
	const struct word *head = files_read(shell, *path, FILE_FIRST_BYTES);

	return head && after_prefix(word_text(head), "#!");
}

static struct outcome run_found(struct shell *shell, struct words words, enum starter starter)
{
	const char *name = last_part(text_at(words, 0));
	const struct wrapper *wrapper = wrapper_find(name);
	const struct tool *tool = tool_find(name);
	const struct word *path = words.items[0];
	/* A common name with a path outside the system's folders is somebody's own script. */
	bool is_common = (wrapper || tool || names_shell(name)) && *word_text(path) != '.';

	if (names_java(text_at(words, 0)))
		return is_script_named_java(shell, &path)
			       ? run_by_content(shell, path, words, starter)
			       : start_java(shell, words);
	enum tristate found = is_common && !shell->sysroot->image
				      ? TRI_UNKNOWN
				      : path_search(shell, words.items[0], X_OK, &path);

	if (found == TRI_NO)
		return run_missing(shell, words);
	if (!is_common)
		return found == TRI_YES ? run_by_content(shell, path, words, starter)
					: run_unknown(shell, words, false);
	if (names_shell(name))
		return run_shell(shell, words);
	struct words command =
		wrapper ? wrapper_unwrap(shell, wrapper, words) : (struct words){ 0 };

	if (command.count)
		return run_program(shell, command, STARTER_WRAPPER);
	return run_tool(shell, tool ?: tool_find("env"), words);
}

struct outcome run_program(struct shell *shell, struct words words, enum starter starter)
{
	if (!shell_descend(shell))
		return (struct outcome){ 0 };
	if (!word_known_length(words.items[0]) && !shell_knows(shell, words.items[0]) &&
	    !strchr(text_at(words, 0), '/'))
		shell_gap_for_doubt(shell, NULL);
	struct outcome outcome = run_found(shell, words, starter);

	shell->depth--;
	return outcome;
}
