/* The common programs: what they do to the files that they name, and the answers of the pure ones.
 */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "launch/shell/evaluator.h"

static int answer(struct shell *shell, const struct word *line)
{
	shell_write_line(shell, line);
	return 0;
}

static int tool_dirname(struct shell *shell, struct words words)
{
	bool wants_folder = is_text(word_text(program_name(words.items[0])), "dirname");
	struct letters options;

	if (!options_take(&words, "", &options) || !words.count || words.count > 2u - wants_folder)
		return STATUS_NOT_READ;
	AUTO_FREE char *path = xstrdup(text_at(words, 0));
	char *part = wants_folder ? dirname(path) : *path ? basename(path) : path;
	const char *suffix = text_at(words, 1);

	if (*suffix && has_suffix(part, suffix) && !is_text(part, suffix))
		part[strlen(part) - strlen(suffix)] = '\0';
	return answer(shell, word_derive(words.items[0], is_text(part, "//") ? "/" : part));
}

/* readlink and realpath. A path that does not exist is not followed. */
static int tool_readlink(struct shell *shell, struct words words)
{
	bool resolves = is_text(word_text(program_name(words.items[0])), "realpath");
	struct sysroot sysroot = files_sysroot(shell);
	struct sysroot_file file;
	struct letters options;

	if (!options_take(&words, "fem", &options) || words.count != 1 ||
	    !files_find(shell, words.items[0], &file))
		return STATUS_NOT_READ;
	resolves |= options.given['f'] || options.given['e'] || options.given['m'];
	AUTO_FREE char *path = resolves ? sysroot_real_path(&sysroot, text_at(words, 0))
					: sysroot_read_link(&sysroot, text_at(words, 0));

	if (path)
		return answer(shell, word_derive(files_absolute(shell, words.items[0]), path));
	return resolves ? STATUS_NOT_READ : 1;
}

/* The first operand of ls that is sure to be missing, or NULL. */
static const struct word *missing_operand(struct shell *shell, struct words words)
{
	struct sysroot sysroot = files_sysroot(shell);
	struct sysroot_file file;
	struct letters options;

	if (!files_are_targets(shell) || !options_take(&words, "1AFRadhlrt", &options))
		return NULL;
	for (size_t i = 0; i < words.count && *text_at(words, i) != '-'; i++) {
		if (!files_find(shell, words.items[i], &file) || file.exists)
			continue;
		AUTO_FREE char *target = sysroot_read_link(&sysroot, text_at(words, i));

		if (!target)
			return words.items[i];
	}
	return NULL;
}

/* Start scripts find a link's target after the arrow of `ls -ld`, and their jar by `ls app-*.jar`.
 */
static int tool_ls(struct shell *shell, struct words words)
{
	const struct word *missing = missing_operand(shell, words);
	const struct word *last = words.items[words.count - 1];
	struct sysroot sysroot = files_sysroot(shell);
	struct sysroot_file file;

	if (missing) {
		if (words.count > 2u + (*text_at(words, 1) == '-'))
			shell_write_unknown(shell, "ls");
		return shell_fail(shell, STATUS_NOT_ZERO,
				  shell_remark(shell, missing, "add the file, or correct its path",
					       "is missing, so ls fails"));
	}
	if (words.count == 2u + word_is_among(text_at(words, 1), "-1 -t") &&
	    *word_text(last) != '-' && files_find(shell, last, &file) && file.is_regular)
		return answer(shell, last);
	if (words.count != 3 || !is_text(text_at(words, 1), "-ld") ||
	    !files_find(shell, words.items[2], &file))
		return STATUS_NOT_READ;
	AUTO_FREE char *target = sysroot_read_link(&sysroot, text_at(words, 2));

	if (!target)
		return STATUS_NOT_READ;
	launcher_note(&shell->launcher->assumptions,
		      "A script takes only a link's target from the output of ls -ld.");
	return answer(shell, word_derive(words.items[2],
					 arena_format(shell->arena,
						      "lrwxrwxrwx 1 0 0 1 Jan 1 1970 %s -> %s",
						      text_at(words, 2), target)));
}

/* find FOLDER [-maxdepth N] [-type f] -name PATTERN, with which scripts look for their jar. */
static int tool_find_file(struct shell *shell, struct words words)
{
	const struct word *pattern = NULL;
	struct words found = { 0 };
	int64_t depth = LIMIT_SHELL_DEPTH;
	bool only_regular = false;

	for (size_t i = 2; i < words.count; i += 2) {
		const char *test = text_at(words, i), *operand = text_at(words, i + 1);

		if (is_text(test, "-name") && *operand && !pattern)
			pattern = words.items[i + 1];
		else if (is_text(test, "-type") && is_text(operand, "f"))
			only_regular = true;
		else if (!is_text(test, "-maxdepth") || !integer_parse(operand, &depth) ||
			 depth < 0)
			return STATUS_NOT_READ;
	}
	if (!pattern || strchr(word_text(pattern), '^') || !files_are_targets(shell) ||
	    !files_walk(shell, words.items[1], pattern, depth, only_regular, &found))
		return STATUS_NOT_READ;
	if (found.count > 1) {
		shell_doubt(shell, "the order in which find lists files");
		return STATUS_NOT_READ;
	}
	return found.count ? answer(shell, found.items[0]) : 0;
}

int tool_pwd(struct shell *shell, struct words words)
{
	const struct word *directory = shell->now.process.directory ?: shell->first_directory;
	struct words resolving = { 0 };

	if (!is_text(text_at(words, 1), "-P") || !word_is_known(directory))
		return answer(shell, directory);
	words_add(shell->arena, &resolving, shell_word(shell, "realpath"));
	words_add(shell->arena, &resolving, directory);
	return tool_readlink(shell, resolving) ? answer(shell, shell_unknown(shell, SHAPE_TEXT))
					       : 0;
}

static int tool_uname(struct shell *shell, struct words words)
{
	const char *machine = shell->sysroot->machine;

	if (is_text(word_text(program_name(words.items[0])), "arch") ||
	    (words.count == 2 && is_text(text_at(words, 1), "-m")))
		return machine ? answer(shell, shell_word(shell, "%s", machine)) : STATUS_NOT_READ;
	if (words.count == 1 || (words.count == 2 && is_text(text_at(words, 1), "-s")))
		return answer(shell, shell_word(shell, "Linux"));
	if (words.count > 2 || !is_text(text_at(words, 1), "-a"))
		return STATUS_NOT_READ;
	shell_doubt(shell, "the output of uname");
	shell_write(shell, 1, shell_word(shell, "Linux "));
	return answer(shell, shell_unknown(shell, SHAPE_TEXT));
}

static int tool_id(struct shell *shell, struct words words)
{
	bool is_whoami = is_text(word_text(program_name(words.items[0])), "whoami");
	struct letters options;

	if (!options_take(&words, "ugn", &options) || words.count > 1 ||
	    !(is_whoami || options.given['u']))
		return STATUS_NOT_READ;
	const struct word *user = words.count ? words.items[0] : user_id(shell);
	bool wants_name = is_whoami || options.given['n'];

	if (wants_name || words.count)
		user = user_field(shell, user, wants_name ? PASSWD_NAME : PASSWD_UID);
	return user ? answer(shell, user) : STATUS_NOT_READ;
}

static int tool_which(struct shell *shell, struct words words)
{
	return *text_at(words, 1) == '-' || words.count == 1
		       ? STATUS_NOT_READ
		       : command_describe(shell, words_after(words, 1), WORDING_PROGRAM);
}

static int tool_printenv(struct shell *shell, struct words words)
{
	const struct variable *variable = variable_get(shell, text_at(words, 1));

	if (words.count != 2 || variable->unsure)
		return STATUS_NOT_READ;
	return variable->values.count && variable->attributes == ATTRIBUTE_EXPORTED
		       ? answer(shell, variable->values.items[0])
		       : 1;
}

int tool_true(struct shell *shell, struct words words)
{
	(void)shell;
	return is_text(word_text(program_name(words.items[0])), "false");
}

/* TEXT : REGEX, and sums of whole numbers. */
static int tool_expr(struct shell *shell, struct words words)
{
	const struct word *value;
	struct regex_match match;
	int64_t number;

	if (words.count == 4 && is_text(text_at(words, 2), ":")) {
		const struct word *pattern = words.items[3];
		enum tristate found = regex_search(
			shell, *word_text(pattern) == '^' ? pattern : word_prefix("^", pattern), 0,
			words.items[1], 0, &match);

		if (found == TRI_UNKNOWN)
			return STATUS_NOT_READ;
		value = match.count > 1
				? word_slice(words.items[1], match.start[1], match.length[1])
				: word_derive(words.items[1],
					      arena_format(shell->arena, "%zu", match.length[0]));
	} else {
		for (size_t i = 1; i <= words.count - words.count % 2; i++) {
			const char *text = text_at(words, i);

			if (i % 2 ? !integer_parse(text, &number) || (*text == '0' && text[1]) ||
					    number != (int32_t)number
				  : i < words.count && !word_is_among(text, "+ - *") &&
					    (!word_is_among(text, "/ %") ||
					     is_text(text_at(words, i + 1), "0")))
				return STATUS_NOT_READ;
		}
		if (words.count % 2)
			return STATUS_NOT_READ;
		value = arithmetic_evaluate(shell, shell_concat(shell, words_after(words, 1), " "));
	}
	answer(shell, value);
	return !word_length(value) || (integer_parse(word_text(value), &number) && !number);
}

/* Only an image has all of the target's files, and only until some other program has run. */
static bool sees_all_files(const struct shell *shell)
{
	return shell->sysroot->image && !shell->last_program;
}

/* Whether the deepest folder that exists above `path` is sure to refuse it. */
static bool refuses_folder(struct shell *shell, const struct word *path, bool makes_parents)
{
	struct sysroot_file file;

	path = files_absolute(shell, path);
	for (size_t missing = 0; files_find(shell, path, &file) && !file.obstacle; missing++) {
		if (file.exists)
			return missing && ((missing > 1 && !makes_parents) ||
					   files_permit(shell, path, W_OK) == TRI_NO);
		const char *text = word_text(path);

		if (is_text(text, "/"))
			break;
		path = word_slice(path, 0, (size_t)(strrchr(text, '/') - text) ?: 1);
	}
	return false;
}

/* Only a sure failure is worked out, as that of a user who is not root in /var/log. */
static int tool_mkdir(struct shell *shell, struct words words)
{
	const struct place *doubt = shell->doubt;
	const struct word *refused = NULL;
	struct words others = { 0 };
	struct letters options;

	if (!sees_all_files(shell) || !options_take(&words, "pm:", &options))
		return STATUS_NOT_READ;
	for (size_t i = 0; i < words.count; i++) {
		/* An earlier operand may be the parent of this one. */
		if (*text_at(words, i) != '-' &&
		    refuses_folder(shell, words.items[i], options.given['p'] || words.count > 1))
			refused = refused ?: words.items[i];
		else
			words_add(shell->arena, &others, words.items[i]);
	}
	shell->doubt = doubt;
	if (!refused)
		return STATUS_NOT_READ;
	for (size_t i = 0; i < others.count; i++)
		files_note(shell, others.items[i], FILE_MADE, "mkdir");
	return shell_fail(
		shell, 1,
		shell_remark(
			shell, refused,
			"make it in the image for the container's user, or mount a volume there",
			"is a folder that mkdir cannot make"));
}

/* Likewise cp of one file, which is missing. */
static int tool_copy(struct shell *shell, struct words words)
{
	const struct place *doubt = shell->doubt;
	struct sysroot_file file;
	struct letters options;
	bool fails = sees_all_files(shell) && options_take(&words, "fpv", &options) &&
		     words.count == 2 && files_find(shell, words.items[0], &file) && !file.exists &&
		     !file.obstacle;

	shell->doubt = doubt;
	return fails ? shell_fail(shell, 1,
				  shell_remark(shell, words.items[0],
					       "add the file, or give the manifest that mounts it "
					       "with --pod",
					       "does not exist"))
		     : STATUS_NOT_READ;
}

static const struct tool tools[] = {
	{ "dirname basename", tool_dirname },
	{ "readlink realpath", tool_readlink },
	{ "uname", tool_uname },
	{ "arch", tool_uname, .gives_token = true },
	{ "id whoami", tool_id, .gives_token = true },
	{ "which", tool_which },
	{ "printenv", tool_printenv },
	{ "expr", tool_expr },
	{ "true false", tool_true },
	{ "pwd", tool_pwd },
	{ "[ test", builtin_test },
	{ "cat", tool_cat },
	{ "tr", tool_tr },
	{ "cut", tool_cut },
	{ "head tail", tool_head },
	{ "grep egrep", tool_grep },
	{ "sed", tool_sed },
	{ "awk", tool_awk },
	{ "xargs", tool_xargs },
	{ "ls", tool_ls },
	{ "find", tool_find_file },
	{ "hostname nproc date mktemp uuidgen getconf", .gives_token = true },
	{ "echo printf sleep env stat wc sort uniq du df free ps tty getent nc ping jq base64 "
	  "md5sum sha1sum sha256sum cmp diff seq envsubst logger tput locale groups" },
	{ "mkdir", tool_mkdir, .use = FILE_MADE },
	{ "chmod chown chgrp", .use = FILE_PERMITTED },
	{ "cp", tool_copy, .use = FILE_CHANGED },
	{ "rm rmdir mv ln install touch tee tar unzip gunzip rsync curl wget git dd",
	  .use = FILE_CHANGED },
};

const struct tool *tool_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(tools); i++) {
		if (word_is_among(name, tools[i].names))
			return &tools[i];
	}
	return NULL;
}
