/* Programs that run the command which follows their own options and operands, and whom as. */
#include "io/sysroot/image/tree.h"
#include "launch/shell/evaluator.h"

static const struct wrapper {
	const char *name;
	const char *valued; /* The short options that take a value. */
	const char *unread; /* The options after which the command runs otherwise, or not at all. */
	const char *user;   /* The options that name the user; "" if the first operand does. */
	unsigned operands;
	bool takes_variables; /* NAME=value words come before the command. */
	bool drops_variables;
	bool changes_cores;
} wrappers[] = {
	{ "env", "uCS", .takes_variables = true },
	{ "sudo", "ugCDpRT", "-i -D -R -l --login --chdir --chroot --list --preserve-env=",
	  .user = "-u --user", .takes_variables = true, .drops_variables = true },
	{ "gosu", "", .user = "", .operands = 1 },
	{ "su-exec", "", .user = "", .operands = 1 },
	{ "setpriv", "", "--reset-env", .user = "--reuid" },
	{ "runuser", "ugG", "-c -l -s --command --login --shell", .user = "-u --user" },
	{ "chroot", "", .user = "--userspec", .operands = 1 },
	{ "taskset", "", .operands = 1, .changes_cores = true },
	{ "numactl", "CimNp", .changes_cores = true },
	{ "timeout", "ks", .operands = 1 },
	{ "chrt", "", .operands = 1 },
	{ "exec", "a", "-c" },
	{ "command", "", "-v -V" },
	{ "busybox", "" },
	{ "nice", "n" },
	{ "ionice", "cn" },
	{ "nohup", "" },
	{ "setsid", "" },
	{ "stdbuf", "eio" },
	{ "time", "fo" },
	{ "tini", "ep" },
	{ "tini-static", "ep" },
	{ "dumb-init", "r" },
	{ "catatonit", "" },
	{ "ddprof", "AEHPSTUVadelnosu", "-g -p -h -v --" },
};

const struct wrapper *wrapper_find(const char *name)
{
	return FIND_NAMED(wrappers, name);
}

const struct word *user_field(struct shell *shell, const struct word *user, enum passwd_field field)
{
	const struct word *text = files_read(shell, shell_word(shell, "/etc/passwd"), FILE_TEXT);
	struct words lines = text ? lines_of(shell, text) : (struct words){ 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const struct word *line = lines.items[i];

		if (is_text(word_text(user),
			    word_text(fields_of(line, ":", PASSWD_NAME, PASSWD_NAME))) ||
		    is_text(word_text(user),
			    word_text(fields_of(line, ":", PASSWD_UID, PASSWD_UID))))
			return fields_of(line, ":", field, field);
	}
	if (shell_knows(shell, user))
		shell_doubt(shell, "a user that /etc/passwd lacks");
	return NULL;
}

const struct word *user_id(struct shell *shell)
{
	const struct sysroot *sysroot = shell->sysroot;
	const struct word *changed = setting_get(shell, "uid");

	if (changed)
		return changed;
	if (sysroot->image)
		return shell_word(shell, "%u", sysroot->user ? sysroot->user->uid : 0);
	if (sysroot->root || sysroot->mounts) {
		return shell_doubted(shell, SHAPE_TOKEN, "the user that runs the launch");
	}
	shell_assume(shell, "The launch is run by the user that runs klassplan.");
	return shell_word(shell, "%u", geteuid());
}

/* `user` is "app", "1000" or "app:staff". */
static void change_user(struct shell *shell, const struct wrapper *wrapper, const struct word *user)
{
	int64_t number;

	/* gosu and su-exec take the groups from the image's files, as a runtime does for USER. */
	setting_put(shell, "user", text_matches(wrapper->name, "gosu|su-exec") ? user : NULL);
	user = word_slice(user, 0, strcspn(word_text(user), ":"));
	const struct word *id = integer_parse(word_text(user), &number)
					? user
					: user_field(shell, user, PASSWD_UID);

	/* A user that the script has just added has an unknown id, but not 0. */
	if (!id && word_is_known(user) && !is_text(word_text(user), "root"))
		id = word_prefix("1", shell_unknown(shell, SHAPE_TOKEN));
	setting_put(shell, "uid", id ?: shell_unknown(shell, SHAPE_TOKEN));
	if (!text_matches(wrapper->name, "setpriv|chroot")) {
		const struct word *home = user_field(shell, user, PASSWD_HOME);

		variable_export(shell, "HOME", home ?: shell_unknown(shell, SHAPE_TOKEN));
	}
}

/* Whether `option` is one of the blank-separated `options`, or a cluster of letters with one. */
static bool has_option(const struct wrapper *wrapper, const char *option, const char *options)
{
	AUTO_STRINGS struct strings each = { 0 };
	/* What follows a letter that takes a value is that value. */
	size_t letters =
		option[1] == '-' ? 0 : strnlen(option, strcspn(option, wrapper->valued) + 1);

	strings_split(&each, options ?: "", ' ');
	for (size_t i = 0; i < each.count; i++) {
		const char *name = each.items[i];

		if (name[1] == '-' ? after_prefix(option, name) : memchr(option, name[1], letters))
			return true;
	}
	return false;
}

/* The options of `env`, which alone among the wrappers' change what the command finds. */
static bool apply_env_option(struct shell *shell, const struct wrapper *env, const char *option,
			     const struct word *value)
{
	if (text_matches(option, "-i|-|--ignore-environment"))
		variables_drop(shell);
	else if (value && has_option(env, option, "-u --unset"))
		variable_export(shell, word_text(value), NULL);
	else if (value && has_option(env, option, "-C --chdir"))
		return !directory_change(shell, value, false);
	else
		return false;
	return true;
}

/* Takes an option's value off the words, if it has one. */
static const struct word *take_value(const struct wrapper *wrapper, const struct word *option,
				     struct words *words)
{
	const char *text = word_text(option);
	size_t at = after_prefix(text, "--") ? strcspn(text, "=") : strcspn(text, wrapper->valued);
	bool follows =
		text[at] ? text[at] != '=' && !text[at + 1]
			 : text_matches(text,
					"--reuid|--regid|--user|--userspec|--groups|--inh-caps");

	if (follows && words->count)
		return words_shift(words);
	return text[at] ? word_from(option, at + 1) : NULL;
}

struct words wrapper_unwrap(struct shell *shell, const struct wrapper *wrapper, struct words words)
{
	const struct word *name = words_shift(&words), *user = NULL;
	bool drops = wrapper->drops_variables, is_read = true, keeps_directory = false;

	while (*text_at(words, 0) == '-') {
		const struct word *option = words_shift(&words);
		const char *text = word_text(option);

		if (is_text(text, "--"))
			break;
		const struct word *value = take_value(wrapper, option, &words);

		is_read &= is_text(wrapper->name, "env")
				   ? apply_env_option(shell, wrapper, text, value)
				   : !has_option(wrapper, text, wrapper->unread);
		drops &= !has_option(wrapper, text, "-E --preserve-env");
		keeps_directory |= is_text(text, "--skip-chdir");
		user = has_option(wrapper, text, wrapper->user) ? value : user;
	}
	if (wrapper->user && !*wrapper->user && words.count)
		user = words.items[0];
	if (is_text(wrapper->name, "chroot"))
		is_read &= is_text(text_at(words, 0), "/") &&
			   (keeps_directory || !directory_change(shell, words.items[0], false));
	if (!is_read || (is_text(wrapper->name, "runuser") && !user))
		shell_gap(shell, name, "has an option that is not followed");
	if (drops)
		variables_drop(shell);
	if (user || wrapper->drops_variables)
		change_user(shell, wrapper, user ?: shell_word(shell, "0"));
	if (wrapper->changes_cores)
		shell_assume(shell, "%s leaves the JVM as many processors (--cores).",
			     wrapper->name);
	while (wrapper->takes_variables && strchr(text_at(words, 0), '=')) {
		const struct word *entry = words_shift(&words);
		size_t length = strcspn(word_text(entry), "=");

		if ((word_known_length(entry) < length || word_shape(entry) == SHAPE_WORDS) &&
		    !shell_knows(shell, entry))
			shell_gap_for_doubt(shell, name);
		variable_export(shell, word_text(word_slice(entry, 0, length)),
				word_from(entry, length + 1));
	}
	words = words_after(words, wrapper->operands);
	return words_after(words, is_text(text_at(words, 0), "--"));
}
