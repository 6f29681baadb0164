/*
 * The parts of the evaluator, for this folder only. It follows a script's tree and runs nothing.
 * Each run_*() starts from shell->now and uses it up: the paths go on in the outcome.
 */
#pragma once

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "io/limits.h"
#include "launch/launcher.h"
#include "launch/shell/state.h"

#define FIX_CORRECT_SCRIPT \
	"correct the script, or give it the variables (--setenv) and files that it needs"
#define FIX_SET_VARIABLE \
	"give the variable a value, with --setenv or as NAME=value before the command"

struct loop {
	struct state broken, continued;
	struct loop *outer;
};

/* Where in the scripts the evaluator is. That is the same on all paths. */
struct context {
	const struct dialect *dialect;
	const struct word *program;	 /* The path of the shell itself. */
	const struct word *name;	 /* $0 */
	const struct word *script;	 /* The file that is being read, or NULL. */
	const struct word *function;	 /* The name of the running function, or NULL. */
	struct outcome *exits, *returns; /* Where paths gather that leave early. */
	struct loop *loop;
	struct words *locals; /* The names that the function has made local. */
	unsigned scope;
	bool has_header; /* The script begins with "#!". */
	bool redirects;	 /* A redirection is being expanded. */
	bool by_command; /* `command` runs the builtin, which is therefore not special. */
	bool tested;	 /* A failure here is looked at, so `set -e` lets it pass. */
};

struct shell {
	struct launcher *launcher;
	struct arena *arena;
	struct sysroot *sysroot;	    /* A copy, for files_sysroot(). */
	const struct word *first_directory; /* Where a state without a directory is. */
	struct state now;
	struct context context;
	const struct place *place; /* Of the command that runs. */
	const struct place *doubt; /* Describes the last thing that turned out to be unknown. */

	struct map names;
	struct map texts;	  /* The output of each <(...), by its path. */
	struct words known_names; /* Those of `names`, by their numbers. */
	struct words unset;	  /* Names that this command expanded without a value. */
	int substitution_status;  /* Of this command's last $(...). */
	size_t departures;	  /* How often a path has returned, or exited without failing. */
	struct state endless;	  /* The paths that never leave a loop. */
	const struct remark *last_program; /* An unknown one, which may have started java. */
	const struct remark *last_failure; /* Why a script could not be run. */
	const struct place *java_place;	   /* Of the last java command. */
	bool presumes_success;	 /* A path that hangs on an unknown result has only exited. */
	bool changes_rights;	 /* chmod or chown has run. */
	bool takes_rights;	 /* So has a chmod that may keep somebody from reading. */
	struct strings presumed; /* Programs that are taken to leave the launch alone. */

	uint64_t steps;
	unsigned depth;
	const struct remark *spent; /* The limit that was passed. All paths have then ended. */
};

static inline const struct word *word_at(struct words words, size_t index)
{
	return index < words.count ? words.items[index] : NULL;
}

static inline const char *text_at(struct words words, size_t index)
{
	return index < words.count ? word_text(words.items[index]) : "";
}

static inline struct words words_after(struct words words, size_t count)
{
	return words_from(&words, count);
}

/* Takes the first of the words off them. */
static inline const struct word *words_shift(struct words *words)
{
	const struct word *first = word_at(*words, 0);

	*words = words_from(words, 1);
	return first;
}

static inline const struct word *word_from(const struct word *word, size_t offset)
{
	return word_slice(word, offset, SIZE_MAX);
}

static inline bool is_ascii(const char *text)
{
	while (*text && isascii(*text))
		text++;
	return !*text;
}

static inline bool is_variable_name(const char *text)
{
	return !text[variable_name_length(text)];
}

/* A word that should be a name may be a whole line, or NAME=secret. */
static inline const char *display_name(const struct word *word)
{
	return word_display(word, strcspn(word_text(word), " \t\n=") + 1);
}

/* A copy, in the shell's arena, of what the pointer points to. */
#define KEEP(shell, ...) arena_copy((shell)->arena, __VA_ARGS__, sizeof(*(__VA_ARGS__)))

static inline bool is_text(const char *text, const char *other)
{
	return !strcmp(text, other);
}

/* shell.c: limits, doubts and remarks. */

/* Each is false once a limit is passed. After shell_descend() the caller lowers `depth` again. */
bool shell_spend(struct shell *shell, uint64_t steps);
bool shell_descend(struct shell *shell);

/* If the answer hangs on which shell it is, or on a branch, the path gets a gap. */
bool shell_has(struct shell *shell, enum feature feature);
bool shell_option(struct shell *shell, enum shell_option option);

/* Text that the shell makes up at the present command. */
const struct word *shell_word(struct shell *shell, const char *format, ...) PRINTF(2, 3);
const struct word *shell_number(struct shell *shell, const struct word *source, int64_t number);
const struct word *shell_concat(struct shell *shell, struct words words, const char *separator);

/* Without `second`, just `first`. */
const struct word *shell_pair(struct shell *shell, const struct word *first, const char *separator,
			      const struct word *second);

/* A list of that one word; of none if it is NULL. */
struct words shell_list(struct shell *shell, const struct word *word);

/* Adds to the report's assumptions. */
#define shell_assume(shell, ...) launcher_note(&(shell)->launcher->assumptions, __VA_ARGS__)

/* Each describes a new doubt. They give false, STATUS_UNKNOWN, and a word that stands for it. */
bool shell_doubt(struct shell *shell, const char *format, ...) PRINTF(2, 3);
#define shell_undecided(shell, ...) (shell_doubt(shell, __VA_ARGS__), STATUS_UNKNOWN)
#define shell_doubted(shell, shape, ...) \
	(shell_doubt(shell, __VA_ARGS__), shell_unknown(shell, shape))

/* If false, shell->doubt is what is unknown. shell_counts() asks only for the number of words. */
bool shell_knows(struct shell *shell, const struct word *word);
bool shell_knows_all(struct shell *shell, struct words words);
bool shell_counts(struct shell *shell, struct words words);
bool shell_knows_characters(struct shell *shell, const struct word *word);

/* Stands for a value that hangs on shell->doubt, or for any number of them. */
const struct word *shell_unknown(struct shell *shell, enum text_shape shape);
struct words shell_unknown_list(struct shell *shell);

/* The index of the first word that may stand for any number of words, or else the count. */
size_t counted_words(struct words words);

/* `subject` is a program, a file or a variable's name, or NULL. */
struct remark *shell_remark(struct shell *shell, const struct word *subject, const char *fix,
			    const char *clause, ...) PRINTF(4, 5);

/* The path goes on, but only as a guess. */
void shell_gap(struct shell *shell, const struct word *subject, const char *clause);
void shell_gap_for_file(struct shell *shell, const struct word *path, const char *clause);
void shell_gap_for_doubt(struct shell *shell, const struct word *subject);

/* Keeps why the command fails, in case the launch ends by that, and returns `status`. */
int shell_fail_for(struct shell *shell, int status, const struct remark *why);
#define shell_fail(shell, status, ...) \
	shell_fail_for(shell, status, shell_remark(shell, __VA_ARGS__))

/* Ends a command that names a script which cannot be run. */
struct outcome shell_refuse_for(struct shell *shell, int status, const struct remark *why);
#define shell_refuse(shell, status, ...) \
	shell_refuse_for(shell, status, shell_remark(shell, __VA_ARGS__))

/* An error that ends the shell. */
void shell_abort_for(struct shell *shell, const struct remark *why);
#define shell_abort(shell, ...) shell_abort_for(shell, shell_remark(shell, __VA_ARGS__))

/* Where the output of a builtin goes. */
void shell_write(struct shell *shell, unsigned fd, const struct word *text);
void shell_write_unknown(struct shell *shell, const char *command);
int shell_write_line(struct shell *shell, const struct word *text); /* Gives the status 0. */
const struct word *output_text(struct shell *shell, const struct output *output);

/* What is left of standard input, or NULL with a doubt. */
const struct word *shell_read_rest(struct shell *shell);

/* variables.c */

struct name *shell_name(struct shell *shell, const char *text);
const struct variable *table_get(const struct table *table, const struct name *name);
void table_put(struct shell *shell, const struct table **table, const struct name *name,
	       const struct variable *variable);

/* An unset variable is one without values, and not NULL. */
const struct variable *variable_in(struct shell *shell, const struct process *process,
				   const struct name *name);
const struct variable *variable_get(struct shell *shell, const char *name);
void variable_put(struct shell *shell, const char *name, struct variable variable);

/* NULL if the variable is unset. */
const struct word *variable_value(struct shell *shell, const char *name);

/* Adds and removes attributes. */
void variable_mark(struct shell *shell, const char *name, unsigned add, unsigned remove);

/* Its `function` is NULL if there is none. */
struct variable function_get(struct shell *shell, const char *name);
void function_put(struct shell *shell, const char *name, struct variable function);

struct assignment {
	const struct word *name, *subscript;
	struct words values, keys; /* A list has a key, or NULL, for each value. */
	bool appends, is_list;
};

/* Each is false if the variable is read-only. */
bool variable_assign(struct shell *shell, const struct assignment *assignment);
bool variable_set(struct shell *shell, const char *name, const struct word *value);

/* As a program does for its child. A NULL value unsets the variable. */
void variable_export(struct shell *shell, const char *name, const struct word *value);

/* The index of an element, which may be past the end. False, with a doubt, if it is not known. */
bool variable_index(struct shell *shell, const struct variable *variable,
		    const struct word *subscript, size_t *index);

/* The names of the variables that are set and begin with `prefix`, in order. May be unknown. */
struct words variables_named(struct shell *shell, const char *prefix);

/* As `env -i` does. */
void variables_drop(struct shell *shell);

/* Leaves what a new program inherits. */
void variables_keep_exported(struct shell *shell, bool with_functions);
struct environment variables_environment(struct shell *shell);

const struct word *setting_get(struct shell *shell, const char *key);
void setting_put(struct shell *shell, const char *key, const struct word *value);

/* paths.c: how paths split and meet. */

/* True if `into` had to change. */
bool state_join(struct shell *shell, struct state *into, const struct state *other);
void outcome_join(struct shell *shell, struct outcome *into, struct outcome other);

/* Ends the command. An unknown status splits the path, because of shell->doubt. */
struct outcome shell_finish(struct shell *shell, int status);

/* Likewise with the status of an earlier command, whose doubt is that of the path's last split. */
struct outcome shell_finish_as_before(struct shell *shell, int status);

/* Makes all paths of the outcome shell->now. False if there is none. */
bool shell_resume(struct shell *shell, struct outcome outcome);
void shell_exit(struct shell *shell, int status);

static inline int status_of(enum tristate truth)
{
	return truth == TRI_UNKNOWN ? STATUS_UNKNOWN : truth == TRI_NO;
}

struct subshell {
	struct state before;
	struct context context;
	struct outcome exits;
	const struct place *place;
	bool captures;
};

void subshell_begin(struct shell *shell, struct subshell *subshell, bool captures);

/* `output` is set if the subshell captures. */
struct outcome subshell_end(struct shell *shell, struct subshell *subshell, struct outcome outcome,
			    const struct word **output);

/* control.c */

struct outcome run_node(struct shell *shell, const struct syntax_node *node);

/* With `output`, it captures what the body writes. */
struct outcome run_subshell(struct shell *shell, const struct syntax_node *body,
			    const struct word **output);

/* Parses and runs a line at a time. */
struct outcome run_text(struct shell *shell, const struct word *text);

/* `body` runs as a function or a sourced file does, which `return` leaves. */
struct outcome run_function(struct shell *shell, const struct syntax_node *body,
			    struct words words);
struct outcome run_sourced(struct shell *shell, const struct word *path, const struct word *text,
			   struct words parameters);

/* $(...) */
const struct word *run_substitution(struct shell *shell, const struct syntax_node *list);

/* command.c */

struct outcome run_simple(struct shell *shell, const struct syntax_node *node);

/* A function if `with_functions`, or else a builtin, or else a program. */
struct outcome run_words(struct shell *shell, struct words words, bool with_functions);

/* False if a file cannot be opened. redirections_undo() is needed either way. */
bool redirections_apply(struct shell *shell, const struct redirection *list);
void redirections_undo(const struct redirection *list, const struct state *before,
		       struct outcome *outcome);

/* expand.c and parameters.c */

enum piece_kind {
	PIECE_QUOTED,
	PIECE_LITERAL,	/* Its wildcards count. */
	PIECE_EXPANDED, /* And it is split into fields. */
	PIECE_BREAK,	/* Between two words of $@. */
};

/* A word after its expansions, before it is split. */
struct expansion {
	struct piece {
		enum piece_kind kind;
		const struct word *text;
	} * pieces;
	size_t count;
	bool splits, assigns;
};

void expansion_add(struct expansion *expansion, enum piece_kind kind, const struct word *text);
void expand_parts(struct shell *shell, const struct parts *parts, enum piece_kind unquoted,
		  struct expansion *expansion);
void expand_parameter(struct shell *shell, const struct part *part, struct expansion *expansion);

void expand_fields(struct shell *shell, const struct parts *parts, struct words *fields);
const struct word *expand_text(struct shell *shell, const struct parts *parts);
struct assignment expand_assignment(struct shell *shell, const struct syntax_word *word);

/* With a backslash before each quoted character that is among `special`. */
const struct word *expand_escaped(struct shell *shell, const struct parts *parts,
				  const char *special);
#define PATTERN_SPECIAL "\\*?[]!^-"

/* The characters of $IFS, or NULL with a doubt. */
const char *shell_separators(struct shell *shell);

/* patterns.c. Each sets shell->doubt where its answer is unknown. */

enum tristate pattern_matches(struct shell *shell, const struct word *spelling,
			      const struct word *text);

/* What ${NAME#pattern}, ${NAME%pattern} and ${NAME/pattern/replacement} give. */
const struct word *pattern_trim(struct shell *shell, const struct part *part,
				const struct word *spelling, const struct word *text);
const struct word *pattern_replace(struct shell *shell, const struct part *part,
				   const struct word *spelling, const struct word *text,
				   const struct word *replacement);

enum { REGEX_GROUPS = 10 };

struct regex_match {
	size_t count; /* Of groups, with the whole match as the first. */
	size_t start[REGEX_GROUPS], length[REGEX_GROUPS];
};

/* `flags` are those of regcomp(). The search begins at the offset `from`. */
enum tristate regex_search(struct shell *shell, const struct word *pattern, int flags,
			   const struct word *text, size_t from, struct regex_match *match);

/* arithmetic.c: the number as text, or an unknown word. */
const struct word *arithmetic_evaluate(struct shell *shell, const struct word *expression);

/* The status of (( )) and `let`. */
int arithmetic_test(struct shell *shell, const struct word *expression);

/* A decimal number with an optional sign, and blanks around it. */
bool integer_parse(const char *text, int64_t *number);

/* files.c: the target's files, as far as the script has left them alone. */

/* The sysroot, with the shell's working directory. */
const struct sysroot *files_sysroot(struct shell *shell);

/* The working directory. May be unknown. */
static inline const struct word *files_directory(const struct shell *shell)
{
	return shell->now.process.directory ?: shell->first_directory;
}

/* Whether the files are the target's, so that a missing one is a fault of the launch. */
bool files_are_targets(const struct shell *shell);

/* Whether no program has run, java included, that may have made files without naming them. */
bool files_are_accounted_for(const struct shell *shell);

/* `path` from the working directory, without "." and "..". May be unknown. */
const struct word *files_absolute(struct shell *shell, const struct word *path);

/* False, with a doubt, if it is not known what is at `path`. */
bool files_find(struct shell *shell, const struct word *path, struct sysroot_file *file);

/* Whether `path` is sure to be missing. */
bool files_lack(struct shell *shell, const struct word *path);

/* NULL if `path` is missing or not known; and if it is no link. */
const struct word *files_real_path(struct shell *shell, const struct word *path);
const struct word *files_link_target(struct shell *shell, const struct word *path);

/* Whether the script made this directory, which the sysroot lacks. */
bool files_made(struct shell *shell, const struct word *path);

/* access(), for a file that files_find() has found. */
enum tristate files_permit(struct shell *shell, const struct word *path, int access);

/* The text of a regular file, with its lines as places. NULL with a doubt if it cannot be had. */
enum file_part { FILE_TEXT, FILE_FIRST_BYTES, FILE_BINARY /* With blanks for zero bytes. */ };
const struct word *files_read(struct shell *shell, const struct word *path, enum file_part part);

void files_note(struct shell *shell, const struct word *path, enum file_use use, const char *by);

/* Appends the paths that match; false if there is none. */
bool files_glob(struct shell *shell, const struct word *pattern, struct words *paths);

/* As find does: appends `path`, and what is below it, if its name fits. False with a doubt. */
bool files_walk(struct shell *shell, const struct word *path, const struct word *pattern,
		int64_t depth, bool only_regular, struct words *paths);

/* Commands that are worked out here. Each gets all its words, and gives a status. */
enum { STATUS_NOT_READ = -3 };
typedef int command_function(struct shell *shell, struct words words);

/* builtins.c */

struct builtin {
	const char *names;
	command_function *run; /* NULL for one that is not followed. */
	/* In place of `run`, for one that runs other commands or leaves the path. */
	struct outcome (*steer)(struct shell *shell, struct words words);
	bool special; /* In POSIX's sense. */
	enum feature needs;
};

const struct builtin *builtin_find(struct shell *shell, const char *name);

/* An error in a special builtin ends a POSIX shell. */
int builtin_misused(struct shell *shell, const struct word *name, const char *clause);

enum wording { WORDING_NAME, WORDING_PROGRAM, WORDING_PROSE };
int command_describe(struct shell *shell, struct words names, enum wording wording);

/*
 * Takes the options after the first word off `*words`. `letters` are as for getopt(). `given` has
 * a word for each ASCII letter and digit that was met: its value, if it takes one. False at any
 * other.
 */
struct letters {
	const struct word *given[128];
};
bool options_take(struct words *words, const char *letters, struct letters *options);

/* declarations.c */
command_function builtin_declare, builtin_unset, builtin_shift, builtin_getopts;

/* settings.c */

command_function builtin_set, builtin_shopt, builtin_cd, builtin_push, builtin_ulimit, builtin_trap;

/* As `cd` does. */
int directory_change(struct shell *shell, const struct word *path, bool physical);

/* The options of `set` or of a new shell. Gives how many words they are, or 0 at a wrong one. */
size_t settings_read(struct shell *shell, struct words words, struct letters *invocation);

/* tests.c */
command_function builtin_test;
int conditional_test(struct shell *shell, const struct syntax_word *words);

/* text.c */
command_function builtin_echo, builtin_printf, builtin_read, builtin_mapfile;

/* As `read` does. The last of `most` fields takes the rest; 0 sets no such limit. */
struct words split_line(struct shell *shell, const struct word *line, const char *separators,
			size_t most);

/* The lines, without their newlines. */
struct words lines_of(struct shell *shell, const struct word *text);

/* The fields from `first` to `last`, counted from 1, as cut takes them. */
const struct word *fields_of(const struct word *line, const char *separator, size_t first,
			     size_t last);

/* tools.c and filters.c: programs whose output follows from their input. */
struct tool {
	const char *names;
	/* NULL leaves output and status unknown; so does STATUS_NOT_READ without a failure. */
	command_function *run;
	enum file_use use;	   /* Of the files that it names; 0 if it only reads them. */
	const char *plain_options; /* The options that prevent no failure. */
	const char *changes_with;  /* The options that make its use FILE_CHANGED. */
	/* The words that make it put files into the working directory, or keep it from that. */
	const char *fills_with, *fills_unless;
	bool needs_operand;
	bool gives_token; /* Its output is one word. */
	bool is_quiet;	  /* It writes only errors. */
};

const struct tool *tool_find(const char *name);
command_function tool_true, tool_pwd, tool_cat, tool_tr, tool_cut, tool_head, tool_grep, tool_sed,
	tool_awk, tool_xargs;

/* programs.c */

/* Who starts a program decides what becomes of a script without "#!". */
enum starter { STARTER_SHELL, STARTER_WRAPPER, STARTER_RUNTIME };

/* In the present process, which the caller ends or throws away. */
struct outcome run_program(struct shell *shell, struct words words, enum starter starter);

/* Where PATH leads. TRI_YES sets `*path`. A program is missing only where all files are known. */
enum tristate path_search(struct shell *shell, const struct word *name, int access,
			  const struct word **path);
enum tristate program_find(struct shell *shell, const struct word *name, const struct word **path);

/* Whether the last part of the first word's path is `name`. */
bool is_called(struct words words, const char *name);

/* The last part of a path. */
const struct word *program_name(const struct word *path);

/* interpreter.c: `words` are those of sh, dash, ash or bash. */
struct outcome run_shell(struct shell *shell, struct words words);
bool names_shell(const char *name);

/* wrappers.c */

const struct wrapper *wrapper_find(const char *name);

/* The command that the wrapper runs; none if it runs none, or if that is not followed. */
struct words wrapper_unwrap(struct shell *shell, const struct wrapper *wrapper, struct words words);

/* A field of the line of /etc/passwd that has this name or number. NULL with a doubt. */
enum passwd_field { PASSWD_NAME = 1, PASSWD_UID = 3, PASSWD_HOME = 6 };
const struct word *user_field(struct shell *shell, const struct word *user,
			      enum passwd_field field);

/* The number of the user that the process runs as. May be unknown. */
const struct word *user_id(struct shell *shell);
