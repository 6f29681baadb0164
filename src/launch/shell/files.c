/* The target's files as a script finds them: the sysroot's, but for what it may have changed. */
#include "io/sysroot/image/tree.h"
#include "io/sysroot/mounts.h"
#include "launch/shell/evaluator.h"

enum { STEPS_PER_LOOKUP = 32 };

const struct sysroot *files_sysroot(struct shell *shell)
{
	const struct word *directory = shell->now.process.directory;

	shell->sysroot->workdir = directory ? word_text(directory) : NULL;
	return shell->sysroot;
}

bool files_are_targets(const struct shell *shell)
{
	return shell->sysroot->root || shell->context.script;
}

bool files_are_accounted_for(const struct shell *shell)
{
	return !shell->last_program && shell->now.started != STARTED_YES &&
	       shell->now.started != STARTED_MAYBE;
}

const struct word *files_absolute(struct shell *shell, const struct word *path)
{
	if (*word_text(path) != '/')
		path = shell_pair(shell, files_directory(shell), "/", path);
	if (!word_is_known(path))
		return path;
	struct words names = shell_list(shell, word_slice(path, 0, 0));

	for (const char *text = word_text(path), *at = text; *(at += strspn(at, "/"));) {
		const struct word *name = word_slice(path, (size_t)(at - text), strcspn(at, "/"));

		at += word_length(name);
		if (is_text(word_text(name), ".."))
			names.count -= names.count > 1;
		else if (!is_text(word_text(name), "."))
			words_add(shell->arena, &names, name);
	}
	return names.count > 1 ? shell_concat(shell, names, "/") : shell_word(shell, "/");
}

static const struct launch_file *change_of(struct shell *shell, const struct word *path,
					   unsigned uses)
{
	return launch_files_find(&shell->launcher->files, files_sysroot(shell), word_text(path),
				 uses, uses);
}

bool files_made(struct shell *shell, const struct word *path)
{
	return launch_files_find(&shell->launcher->files, files_sysroot(shell), word_text(path),
				 FILE_MADE, 0) &&
	       !sysroot_find(files_sysroot(shell), word_text(path)).exists;
}

/* The kernel makes these files for the running container. */
static bool is_kernels(const char *path)
{
	return text_matches(path, "/proc/*|/sys/*|/dev/*") && !is_text(path, "/dev/null");
}

/* Every runtime supplies these files, and Kubernetes those of a pod's service account. */
static bool is_runtimes(struct shell *shell, const char *path)
{
	return text_matches(path, "/etc/hosts|/etc/hostname|/etc/resolv.conf") ||
	       (text_matches(path, "/var/run/secrets*|/run/secrets/kubernetes.io*") &&
		variable_value(shell, "KUBERNETES_SERVICE_HOST"));
}

static bool can_look(struct shell *shell, const struct word *path)
{
	const struct word *directory = shell->now.process.directory;

	if (!shell_spend(shell, STEPS_PER_LOOKUP + word_length(path)) || !shell_knows(shell, path))
		return false;
	if (word_length(path) > LIMIT_PATH_BYTES ||
	    (directory && word_length(directory) > LIMIT_PATH_BYTES))
		return shell_doubt(shell, "a longer path than Linux takes");
	if (*word_text(path) == '/')
		return true;
	/* Without a working directory, a relative path under --root would be this host's. */
	return directory ? shell_knows(shell, directory)
			 : !shell->context.program || shell_knows(shell, shell->first_directory);
}

bool files_find(struct shell *shell, const struct word *path, struct sysroot_file *file)
{
	*file = (struct sysroot_file){ .exists = true };
	if (is_text(word_text(path), "/dev/null") || map_find(&shell->texts, word_text(path)))
		return true;
	if (!can_look(shell, path))
		return false;
	const struct launch_file *change = change_of(shell, path, FILE_NAMED | FILE_CHANGED);

	if (!change && files_made(shell, path))
		change = change_of(shell, path, FILE_MADE);
	*file = sysroot_find(files_sysroot(shell), word_text(path));
	if (change) {
		shell->doubt = change->doubt;
		return false;
	}
	const char *absolute = word_text(files_absolute(shell, path));

	if (is_kernels(absolute))
		return shell_doubt(shell, "a file of the running system in /proc, /sys or /dev");
	if (shell->sysroot->image && !file->volume && is_runtimes(shell, absolute))
		return shell_doubt(shell, "a file that the container runtime supplies");
	if (file->obstacle == EREMOTE)
		return shell_doubt(shell, "a file in a volume");
	if (shell->sysroot->mounts && !shell->sysroot->root && !file->volume)
		return shell_doubt(shell, "a file of the pod's image");
	return true;
}

bool files_lack(struct shell *shell, const struct word *path)
{
	struct sysroot_file file;

	return files_find(shell, path, &file) && !file.exists;
}

const struct word *files_real_path(struct shell *shell, const struct word *path)
{
	struct sysroot_file file;
	AUTO_FREE char *real = files_find(shell, path, &file)
				       ? sysroot_real_path(files_sysroot(shell), word_text(path))
				       : NULL;

	return real ? word_derive(files_absolute(shell, path), real) : NULL;
}

const struct word *files_link_target(struct shell *shell, const struct word *path)
{
	AUTO_FREE char *target = sysroot_read_link(files_sysroot(shell), word_text(path));

	return target ? word_derive(files_absolute(shell, path), target) : NULL;
}

/* Then neither the file's owner nor the launch's user matters. Only an image has true modes. */
static bool anybody_reads(struct shell *shell, const struct word *path)
{
	static const struct user stranger = { UINT32_MAX, UINT32_MAX };
	struct sysroot sysroot = *files_sysroot(shell);

	sysroot.user = &stranger;
	return sysroot.image && !shell->takes_rights &&
	       !sysroot_access(&sysroot, word_text(path), R_OK);
}

enum tristate files_permit(struct shell *shell, const struct word *path, int access)
{
	const struct launch_file *change = change_of(shell, path, FILE_PERMITTED);

	if (is_text(word_text(path), "/dev/null"))
		return tristate_of(access != X_OK);
	if (access == R_OK && anybody_reads(shell, path))
		return TRI_YES;
	if (change)
		shell->doubt = change->doubt;
	else if (access != X_OK && setting_get(shell, "uid"))
		shell_doubt(shell, "the rights of the user that the launch changes to");
	else
		return tristate_of(!sysroot_access(files_sysroot(shell), word_text(path), access));
	return TRI_UNKNOWN;
}

/* Sets `*size` to what was read. */
static bool read_start(struct shell *shell, const struct word *path, char *bytes, size_t *size)
{
	AUTO_FREE struct location *location = sysroot_locate(files_sysroot(shell), word_text(path));
	CLEANUP(file_close) struct file file = FILE_CLOSED;

	if (succeeded(location_open(location, &file)) &&
	    succeeded(file_read_at(&file, 0, bytes, size)))
		return true;
	return shell_doubt(shell, "a file that cannot be read");
}

/* Each line gets a place of its own. */
static const struct word *with_places(struct shell *shell, const char *text, const char *name,
				      bool secret)
{
	AUTO_WORD_BUILDER struct word_builder whole = { 0 };

	for (unsigned line = 1; *text; line++) {
		size_t length = strcspn(text, "\n");
		const struct place *place = KEEP(shell, &(struct place){ name, line, secret });

		length += text[length] == '\n';
		word_builder_add_text(&whole, text, length, place);
		text += length;
	}
	return word_builder_finish(&whole, shell->arena);
}

const struct word *files_read(struct shell *shell, const struct word *path, enum file_part part)
{
	const struct output *output = map_find(&shell->texts, word_text(path));
	struct sysroot_file file;

	if (output || is_text(word_text(path), "/dev/null"))
		return output ? output->text : word_slice(path, 0, 0);
	if (!files_find(shell, path, &file))
		return NULL;
	if (part == FILE_FIRST_BYTES && file.seen_as_elf)
		return word_derive(path, "\177ELF");
	size_t size = min_u64(file.size, part == FILE_FIRST_BYTES ? 256 : LIMIT_SHELL_BYTES);

	if (!file.is_regular || (part == FILE_TEXT && size < file.size)) {
		shell_doubt(shell, file.is_regular ? "a file that is longer than is read"
						   : "a file that cannot be read");
		return NULL;
	}
	AUTO_FREE char *bytes = xcalloc(size + 1, 1);
	const struct word *name =
		word_from(path, (size_t)(basename(word_text(path)) - word_text(path)));

	if (!shell_spend(shell, size / 64) || !read_start(shell, path, bytes, &size))
		return NULL;
	for (size_t i = 0; part == FILE_BINARY && i < size; i++)
		bytes[i] = (char)(bytes[i] && bytes[i] != '\n' ? bytes[i] : ' ');
	if (part == FILE_TEXT && strlen(bytes) < size) {
		shell_doubt(shell, "a file that is no text");
		return NULL;
	}
	return with_places(shell, bytes, word_display(name, SIZE_MAX),
			   file.volume && file.volume->secret);
}

void files_note(struct shell *shell, const struct word *path, enum file_use use, const char *by)
{
	if (!word_length(path) || !can_look(shell, path))
		return;
	shell->changes_rights |= use == FILE_PERMITTED;
	shell_doubt(shell, "a file that %s may change", by);
	launch_files_add(&shell->launcher->files, shell->arena, files_sysroot(shell),
			 word_text(path), use, shell->doubt);
}

/* bash sorts by its locale, where case and punctuation count last. */
static bool sorts_alike(const char *one, const char *other)
{
	while (*one && *one == *other)
		one++, other++;
	if (!isascii(*one) || !isascii(*other) || (*one && !isalnum(*one) && !isalnum(*other)) ||
	    tolower(*one) >= tolower(*other))
		return false;
	for (;; one++, other++) {
		while (*one && !isalnum((unsigned char)*one))
			one++;
		while (*other && !isalnum((unsigned char)*other))
			other++;
		if (!*one || tolower((unsigned char)*one) != tolower((unsigned char)*other))
			return tolower((unsigned char)*one) < tolower((unsigned char)*other);
	}
}

static bool is_order_known(struct shell *shell, const struct strings *sorted)
{
	static const char *const names[] = { "LC_ALL", "LC_COLLATE", "LANG" };
	const char *locale = "";

	if (sorted->count < 2 || dialect_has(shell->context.dialect, FEATURE_BASH) == TRI_NO)
		return true;
	for (size_t i = 0; i < ARRAY_LENGTH(names) && !*locale; i++)
		locale = word_text(variable_value(shell, names[i]) ?: shell_word(shell, "%s", ""));
	if (!*locale || text_matches(locale, "C|POSIX|C.UTF-8|C.utf8"))
		return true;
	for (size_t i = 1; i < sorted->count; i++) {
		if (!sorts_alike(sorted->items[i - 1], sorted->items[i])) {
			shell_doubt(shell,
				    "the order in which the locale sorts a wildcard's files");
			return false;
		}
	}
	return true;
}

static size_t literal_length(const char *pattern)
{
	const char *at = pattern;

	while (*at && !is_one_of(*at, "*?["))
		at += *at == '\\' && at[1] ? 2 : 1;
	return (size_t)(at - pattern);
}

/* Also lists the files that the script may have made in the folder. */
static void list_folder(struct shell *shell, const struct word *folder, struct strings *names)
{
	const struct launch_files *changes = &shell->launcher->files;

	sysroot_list(files_sysroot(shell), word_text(folder), names);
	launch_files_list(changes, files_sysroot(shell), word_text(folder), names);
	shell_spend(shell, changes->count);
}

/* Appends the paths that begin with `found` and go on as `pattern` does. False with a doubt. */
static bool match_paths(struct shell *shell, const char *found, const char *pattern,
			struct strings *paths)
{
	size_t plain = literal_length(pattern);
	const char *slash = pattern[plain] ? memrchr(pattern, '/', plain) : NULL;
	const char *part = !pattern[plain] ? pattern + plain : slash ? slash + 1 : pattern;
	AUTO_BUFFER struct buffer path = { 0 };
	AUTO_STRINGS struct strings names = { 0 };
	struct sysroot_file file;

	buffer_format(&path, "%s", found);
	for (const char *at = pattern; at < part; at++)
		buffer_add(&path, at += *at == '\\' && at[1], 1);
	const struct word *folder = shell_word(shell, "%s%s", buffer_text(&path), *part ? "." : "");
	const struct word *wanted = shell_word(shell, "%.*s", (int)strcspn(part, "/"), part);

	if (!files_find(shell, folder, &file))
		return false;
	if (!*part && file.exists)
		strings_add(paths, "%s", word_text(folder));
	if (!*part || !file.is_directory)
		return true;
	bool takes_dots = after_prefix(part, ".") || after_prefix(part, "\\.");

	list_folder(shell, folder, &names);
	if (takes_dots && pattern_matches(shell, wanted, shell_word(shell, "..")) != TRI_NO)
		return shell_doubt(shell, "a wildcard that takes . and .. in some shells");
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *next = xformat("%s%s", buffer_text(&path), names.items[i]);

		if (*names.items[i] == '.' && !takes_dots && !shell_option(shell, SET_DOTGLOB))
			continue;
		enum tristate matches =
			pattern_matches(shell, wanted, shell_word(shell, "%s", names.items[i]));

		if (matches == TRI_UNKNOWN ||
		    (matches == TRI_YES &&
		     !match_paths(shell, next, part + word_length(wanted), paths)))
			return false;
	}
	return true;
}

bool files_glob(struct shell *shell, const struct word *pattern, struct words *paths)
{
	AUTO_STRINGS struct strings found = { 0 };
	const char *text = word_text(pattern);
	bool is_known = shell_knows(shell, pattern) && match_paths(shell, "", text, &found);

	/* No file is named like -Xlog:gc* or a.jar:lib/a.jar, wherever the shell is. */
	if (!is_known && word_shape(pattern) <= SHAPE_TOKEN &&
	    memchr(text, ':', literal_length(text)))
		return false;
	strings_sort(&found);
	if (!is_known || !is_order_known(shell, &found)) {
		words_add(shell->arena, paths, shell_unknown(shell, SHAPE_WORDS));
		return true;
	}
	for (size_t i = 0; i < found.count; i++)
		words_add(shell->arena, paths, word_derive(pattern, found.items[i]));
	return found.count;
}

bool files_walk(struct shell *shell, const struct word *path, const struct word *pattern,
		int64_t depth, bool only_regular, struct words *paths)
{
	const struct word *target = files_link_target(shell, path);
	AUTO_STRINGS struct strings names = { 0 };
	struct sysroot_file file;

	/* A walk that is too long must leave steps for the rest of the script. */
	if (shell->steps > LIMIT_SHELL_STEPS / 2 || !files_find(shell, path, &file) ||
	    (!target && !file.exists))
		return false;
	size_t length = word_length(path);

	while (length > 1 && word_text(path)[length - 1] == '/')
		length--;
	enum tristate fits =
		pattern_matches(shell, pattern, program_name(word_slice(path, 0, length)));

	if (fits == TRI_YES && (!only_regular || (file.is_regular && !target)))
		words_add(shell->arena, paths, path);
	if (fits == TRI_UNKNOWN || !file.is_directory || target || !depth)
		return fits != TRI_UNKNOWN;
	if (files_permit(shell, path, R_OK) == TRI_NO)
		return false;
	list_folder(shell, path, &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *slash = has_suffix(word_text(path), "/") ? "" : "/";
		AUTO_FREE char *below = xformat("%s%s%s", word_text(path), slash, names.items[i]);

		if (!files_walk(shell, word_derive(path, below), pattern, depth - 1, only_regular,
				paths))
			return false;
	}
	return true;
}
