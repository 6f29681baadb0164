/* The common programs: what they do to files, and the answers of those that only compute. */
#include <libgen.h>

#include "launch/shell/evaluator.h"

static int tool_dirname(struct shell *shell, struct words words)
{
	bool wants_folder = is_called(words, "dirname");
	struct letters options;

	if (!options_take(&words, "", &options) || !words.count || words.count > 2u - wants_folder)
		return STATUS_NOT_READ;
	AUTO_FREE char *path = xstrdup(text_at(words, 0));
	char *part = wants_folder ? dirname(path) : *path ? basename(path) : path;
	const char *suffix = text_at(words, 1);

	if (*suffix && has_suffix(part, suffix) && !is_text(part, suffix))
		part[strlen(part) - strlen(suffix)] = '\0';
	return shell_write_line(shell,
				word_derive(words.items[0], is_text(part, "//") ? "/" : part));
}

/* readlink and realpath. A path that does not exist is not followed. */
static int tool_readlink(struct shell *shell, struct words words)
{
	bool resolves = is_called(words, "realpath");
	struct sysroot_file file;
	struct letters options;

	if (!options_take(&words, "fem", &options) || words.count != 1 ||
	    !files_find(shell, words.items[0], &file))
		return STATUS_NOT_READ;
	resolves |= options.given['f'] || options.given['e'] || options.given['m'];
	const struct word *path = resolves ? files_real_path(shell, words.items[0])
					   : files_link_target(shell, words.items[0]);

	if (path)
		return shell_write_line(shell, path);
	return resolves ? STATUS_NOT_READ : 1;
}

/* Whether nothing is at `path`, not even a link that leads nowhere. */
static bool is_absent(struct shell *shell, const struct word *path)
{
	struct sysroot_file file;

	return files_find(shell, path, &file) && !file.exists && !file.obstacle &&
	       !files_link_target(shell, path);
}

/* Takes off the options, unless some are not among `letters` or come after an operand. */
static bool take_plain_options(struct words *words, const char *letters, struct letters *options)
{
	bool is_plain = options_take(words, letters, options);

	for (size_t i = 0; i < words->count; i++)
		is_plain &= *text_at(*words, i) != '-';
	return is_plain && words->count;
}

/* Scripts find a link's target after the arrow of `ls -ld`, and their jar by `ls app-*.jar`. */
static int tool_ls(struct shell *shell, struct words words)
{
	const struct word *last = words.items[words.count - 1];
	struct words paths = words;
	struct sysroot_file file;
	struct letters options;
	bool may_fail = files_are_targets(shell) && files_are_accounted_for(shell) &&
			take_plain_options(&paths, "1AFRadhlrt", &options);

	for (size_t i = 0; may_fail && i < paths.count; i++) {
		if (!is_absent(shell, paths.items[i]))
			continue;
		if (paths.count > 1)
			shell_write_unknown(shell, "ls");
		return shell_fail(shell, STATUS_NOT_ZERO, paths.items[i],
				  "add the file, or correct its path", "is missing, so ls fails");
	}
	if (words.count == 2u + text_matches(text_at(words, 1), "-1|-t") &&
	    *word_text(last) != '-' && files_find(shell, last, &file) && file.is_regular)
		return shell_write_line(shell, last);
	bool asks_link = words.count == 3 && is_text(text_at(words, 1), "-ld") &&
			 files_find(shell, last, &file);
	const struct word *target = asks_link ? files_link_target(shell, last) : NULL;

	if (!target)
		return STATUS_NOT_READ;
	shell_assume(shell, "A script takes only a link's target from the output of ls -ld.");
	shell_write(shell, 1, word_prefix("lrwxrwxrwx 1 0 0 1 Jan 1 1970 ", last));
	return shell_write_line(shell, word_prefix(" -> ", word_derive(last, word_text(target))));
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
	return found.count ? shell_write_line(shell, found.items[0]) : 0;
}

int tool_pwd(struct shell *shell, struct words words)
{
	const struct word *directory = files_directory(shell);

	if (is_text(text_at(words, 1), "-P") && word_is_known(directory))
		directory = files_real_path(shell, directory) ?: shell_unknown(shell, SHAPE_TEXT);
	return shell_write_line(shell, directory);
}

static int tool_uname(struct shell *shell, struct words words)
{
	const char *machine = shell->sysroot->machine;

	if (is_called(words, "arch") || (words.count == 2 && is_text(text_at(words, 1), "-m")))
		return machine ? shell_write_line(shell, shell_word(shell, "%s", machine))
			       : STATUS_NOT_READ;
	if (words.count == 1 || (words.count == 2 && is_text(text_at(words, 1), "-s")))
		return shell_write_line(shell, shell_word(shell, "Linux"));
	if (words.count > 2 || !is_text(text_at(words, 1), "-a"))
		return STATUS_NOT_READ;
	shell_write(shell, 1, shell_word(shell, "Linux "));
	return shell_write_line(shell, shell_doubted(shell, SHAPE_TEXT, "the output of uname"));
}

static int tool_id(struct shell *shell, struct words words)
{
	bool is_whoami = is_called(words, "whoami");
	struct letters options;

	if (!options_take(&words, "ugn", &options) || words.count > 1 ||
	    !(is_whoami || options.given['u']))
		return STATUS_NOT_READ;
	const struct word *user = words.count ? words.items[0] : user_id(shell);
	bool wants_name = is_whoami || options.given['n'];

	if (wants_name || words.count)
		user = user_field(shell, user, wants_name ? PASSWD_NAME : PASSWD_UID);
	return user ? shell_write_line(shell, user) : STATUS_NOT_READ;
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
		       ? shell_write_line(shell, variable->values.items[0])
		       : 1;
}

int tool_true(struct shell *shell, struct words words)
{
	(void)shell;
	return is_called(words, "false");
}

/* Small whole numbers, with one of + - * / % between each two. */
static bool is_plain_sum(struct words terms)
{
	int64_t number;

	for (size_t i = 0; i < terms.count; i += 2) {
		const char *text = text_at(terms, i), *sign = i ? text_at(terms, i - 1) : "+";

		if (!integer_parse(text, &number) || (*text == '0' && text[1]) ||
		    number != (int32_t)number || !is_one_of(*sign, number ? "+-*/%" : "+-*") ||
		    sign[1])
			return false;
	}
	return terms.count % 2;
}

/* TEXT : REGEX, and sums. */
static int tool_expr(struct shell *shell, struct words words)
{
	const struct word *value;
	struct regex_match match;
	int64_t number;

	words_shift(&words);
	if (words.count == 3 && is_text(text_at(words, 1), ":")) {
		const struct word *text = words.items[0], *pattern = words.items[2];

		pattern = *word_text(pattern) == '^' ? pattern : word_prefix("^", pattern);
		if (regex_search(shell, pattern, 0, text, 0, &match) == TRI_UNKNOWN)
			return STATUS_NOT_READ;
		value = match.count > 1 ? word_slice(text, match.start[1], match.length[1])
					: shell_number(shell, text, (int64_t)match.length[0]);
	} else if (is_plain_sum(words)) {
		value = arithmetic_evaluate(shell, shell_concat(shell, words, " "));
	} else {
		return STATUS_NOT_READ;
	}
	shell_write_line(shell, value);
	return !word_length(value) || (integer_parse(word_text(value), &number) && !number);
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

/*
 * Of a tool that changes files, only a sure failure is worked out: an operand is missing, or a user
 * who is not root makes a folder in /var/log. That needs all of the target's files, which only an
 * image has, and only until some other program has run.
 */
static int tool_change(struct shell *shell, struct words words)
{
	const char *name = word_display(program_name(words.items[0]), SIZE_MAX);
	const struct tool *tool = tool_find(word_text(program_name(words.items[0])));
	const struct place *doubt = shell->doubt;
	const struct word *refused = NULL;
	struct words others = { 0 };
	struct letters options;

	if (!shell->sysroot->image || !files_are_accounted_for(shell) ||
	    !take_plain_options(&words, tool->plain_options, &options))
		return STATUS_NOT_READ;
	const struct word *target = text_matches(name, "cp|mv") ? words.items[--words.count] : NULL;
	/* An earlier operand of mkdir may be the parent of a later one. */
	bool makes_parents = options.given['p'] || words.count > 1;

	for (size_t i = tool->use == FILE_PERMITTED; i < words.count; i++) {
		if (tool->use == FILE_MADE ? refuses_folder(shell, words.items[i], makes_parents)
					   : is_absent(shell, words.items[i]))
			refused = refused ?: words.items[i];
		else
			words_add(shell->arena, &others, words.items[i]);
	}
	shell->doubt = doubt;
	if (!refused)
		return STATUS_NOT_READ;
	if (target && others.count)
		words_add(shell->arena, &others, target);
	for (size_t i = 0; i < others.count; i++)
		files_note(shell, others.items[i], tool->use, name);
	if (tool->use != FILE_MADE)
		return shell_fail(shell, 1, refused,
				  "add the file, or give the manifest that mounts it with --pod",
				  "does not exist");
	return shell_fail(shell, 1, refused,
			  "make it in the image for the container's user, or mount a volume there",
			  "is a folder that mkdir cannot make");
}

static const struct tool tools[] = {
	{ "dirname|basename", tool_dirname },
	{ "readlink|realpath", tool_readlink },
	{ "uname", tool_uname },
	{ "arch", tool_uname, .gives_token = true },
	{ "id|whoami", tool_id, .gives_token = true },
	{ "which", tool_which },
	{ "printenv", tool_printenv },
	{ "expr", tool_expr },
	{ "true|false", tool_true },
	{ "pwd", tool_pwd },
	{ "test", builtin_test },
	{ "cat", tool_cat },
	{ "tr", tool_tr },
	{ "cut", tool_cut },
	{ "head|tail", tool_head },
	{ "grep|egrep", tool_grep },
	{ "sed", tool_sed, .changes_with = "-*i*" },
	{ "awk", tool_awk },
	{ "xargs", tool_xargs },
	{ "ls", tool_ls },
	{ "find", tool_find_file, .changes_with = "-delete|-exec|-execdir" },
	{ "sort", .changes_with = "-o*|-[nru]o*|--output*" },
	{ "hostname|nproc|date|mktemp|uuidgen|getconf", .gives_token = true },
	{ "sleep", .needs_operand = true },
	{ "echo|printf|env|stat|wc|uniq|du|df|free|ps|tty|getent|nc|ping|jq|base64|"
	  "md5sum|sha1sum|sha256sum|cmp|diff|seq|envsubst|logger|tput|locale|groups" },
	{ "mkdir", tool_change, FILE_MADE, "pm:", .needs_operand = true, .is_quiet = true },
	{ "chmod|chown|chgrp", tool_change, FILE_PERMITTED, "R", .is_quiet = true },
	{ "cp|mv", tool_change, FILE_CHANGED, "Rafprv", .is_quiet = true },
	{ "rm", tool_change, FILE_CHANGED, "Rrv", .is_quiet = true },
	{ "rmdir|ln|install|touch|rsync", .use = FILE_CHANGED, .is_quiet = true },
	{ "tee|dd", .use = FILE_CHANGED },
	{ "tar", .use = FILE_CHANGED, .fills_with = "*", .fills_unless = "-C*|--directory*" },
	{ "unzip|gunzip", .use = FILE_CHANGED, .fills_with = "*", .fills_unless = "-d*" },
	{ "wget", .use = FILE_CHANGED, .fills_with = "*", .fills_unless = "-*O*|-P*|--spider" },
	{ "curl", .use = FILE_CHANGED, .fills_with = "-O*|-*O|-[fkLsS]*O*|--remote-name*" },
	{ "git", .use = FILE_CHANGED, .fills_with = "clone|init|pull|checkout" },
};

const struct tool *tool_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(tools); i++) {
		if (text_matches(is_text(name, "[") ? "test" : name, tools[i].names))
			return &tools[i];
	}
	return NULL;
}
