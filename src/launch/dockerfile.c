#include "launch/dockerfile.h"

#include <ctype.h>

#include "base/alloc.h"
#include "io/json.h"
#include "launch/shell/follow.h"

#define BLANKS " \t\r\n"

struct docker_command {
	struct strings entrypoint, cmd;
	bool ignores_cmd; /* The entry point is in the shell form. */
};

/* What follows the instruction if `line` is that one; else NULL. */
static const char *operand_of(const char *line, const char *instruction)
{
	const char *rest = after_prefix(line + strspn(line, BLANKS), instruction);

	return rest && strchr(BLANKS "[", *rest) ? rest + strspn(rest, BLANKS) : NULL;
}

static bool is_instruction(const char *line)
{
	return operand_of(line, "ENTRYPOINT") || operand_of(line, "CMD") ||
	       operand_of(line, "ENV") || operand_of(line, "WORKDIR");
}

bool is_dockerfile(const struct words *args)
{
	const char *first = args->count ? word_text(args->items[0]) : "";

	first += strspn(first, BLANKS);
	return is_instruction(first) || (*first == '[' && first[1] != ' ') ||
	       after_prefix(first, "[ \"") || strstr(first, "\nENTRYPOINT") ||
	       strstr(first, "\nCMD");
}

/* The exec form, a JSON list of strings. Docker takes whatever is not quite that for a shell's. */
static bool read_exec_form(const char *text, struct strings *words)
{
	json_auto_t *list = json_loads(text, 0, NULL);

	for_each_element (word, list) {
		if (!json_is_string(word))
			return false;
		strings_add(words, "%s", json_string_value(word));
	}
	return json_is_array(list);
}

/* Returns whether it is in the shell form. */
static bool read_command(struct launcher *launcher, const char *text, struct strings *words)
{
	strings_deinit(words);
	if (read_exec_form(text, words))
		return false;
	strings_deinit(words);
	if (*text == '[' && text[1] != ' ')
		launcher_add_gap(
			launcher, text,
			"write a JSON list with double quotes, and put it in single quotes here",
			"is no JSON list of strings, so Docker gives it to a shell");
	strings_add(words, "/bin/sh");
	strings_add(words, "-c");
	strings_add(words, "%s", text);
	return true;
}

/* Docker expands variables in these lines much as a shell does in assignments. */
static void read_settings(struct launcher *launcher, const char *line, const char *assignments,
			  struct words *values)
{
	const struct word *text = word_of(launcher->arena, assignments, NULL);
	struct words entries = { 0 };

	if (!shell_expand_assignments(launcher, text, &entries))
		launcher_add_gap(launcher, line, "put each value in double quotes",
				 "is not read whole");
	words_add_all(launcher->arena, values, &entries);
}

static void read_env(struct launcher *launcher, const char *line, const char *text)
{
	int name = (int)strcspn(text, BLANKS);
	/* In the old form, "ENV NAME value", the value is the rest of the line. */
	const char *value = text + name + strspn(text + name, BLANKS);
	const char *quote = *value == '"' ? "" : "\"";
	AUTO_FREE char *joined = xformat("%.*s=%s%s%s", name, text, quote, value, quote);

	read_settings(launcher, line, is_assignment(text) ? text : joined,
		      &launcher->first.environment.entries);
}

static void read_workdir(struct launcher *launcher, const char *line, const char *text)
{
	struct words values = { 0 };
	AUTO_FREE char *assignment = xformat("_=%s", text);

	read_settings(launcher, line, assignment, &values);
	if (!values.count)
		return;
	const char *path = word_text(values.items[0]) + strlen("_=");
	const char *before = launcher->first.directory;

	launcher->first.directory = before && *path != '/'
					    ? arena_format(launcher->arena, "%s/%s", before, path)
					    : path;
}

static void read_line(struct launcher *launcher, const char *line, struct docker_command *container)
{
	const char *text;

	if ((text = operand_of(line, "ENTRYPOINT")) || *(text = line) == '[')
		container->ignores_cmd = read_command(launcher, text, &container->entrypoint);
	else if ((text = operand_of(line, "CMD")))
		read_command(launcher, text, &container->cmd);
	else if ((text = operand_of(line, "ENV")))
		read_env(launcher, line, text);
	else if ((text = operand_of(line, "WORKDIR")))
		read_workdir(launcher, line, text);
	else if (!operand_of(line, "EXPOSE") && !operand_of(line, "LABEL"))
		launcher_add_gap(launcher, line, "build the image, and give it with --image",
				 "is a line of a Dockerfile that is not read");
}

/* Appends the instructions in `text`, without comments, and with continued lines joined. */
static void join_lines(const char *text, struct strings *lines)
{
	AUTO_BUFFER struct buffer joined = { 0 };

	while (*text) {
		size_t length = strcspn(text, "\n"), kept = length;
		const char *line = text;

		text += length + (text[length] == '\n');
		while (kept && isspace((unsigned char)line[kept - 1]))
			kept--;
		if (!kept || line[strspn(line, BLANKS)] == '#')
			continue;
		bool continues = line[kept - 1] == '\\';

		buffer_add(&joined, line, kept - continues);
		if (!continues) {
			strings_add(lines, "%s", joined.bytes + strspn(joined.bytes, BLANKS));
			joined.length = 0;
		}
	}
	if (joined.length)
		strings_add(lines, "%s", joined.bytes + strspn(joined.bytes, BLANKS));
}

/* Pasted without quotes, a line comes in words, and a list as `[java,` `-jar,` `app.jar]`. */
static void read_loose_words(const struct strings *args, struct strings *words)
{
	size_t first = is_instruction(args->items[0]);
	bool list = *args->items[first] == '[';

	for (size_t i = first; i < args->count; i++) {
		const char *word = args->items[i] + (list && i == first);
		int length = (int)strlen(word);

		length -= list && has_suffix(word, i + 1 < args->count ? "," : "]");
		if (length || !list)
			strings_add(words, "%.*s", length, word);
	}
}

static void read_words(struct launcher *launcher, const struct strings *args, struct strings *words)
{
	AUTO_STRINGS struct strings lines = { 0 };
	struct docker_command container = { 0 };
	bool loose = args->count > 1 && !strpbrk(args->items[0], BLANKS);
	/* Only the operand was quoted. */
	bool halves = loose && args->count == 2 && is_instruction(args->items[0]) &&
		      strpbrk(args->items[1], "\"" BLANKS);
	AUTO_FREE char *text = strings_join(args, halves ? " " : "\n");

	if (loose && !halves) {
		read_loose_words(args, words);
		return;
	}
	join_lines(text, &lines);
	for (size_t i = 0; i < lines.count; i++)
		read_line(launcher, lines.items[i], &container);
	strings_add_all(words, &container.entrypoint);
	if (!container.ignores_cmd)
		strings_add_all(words, &container.cmd);
	strings_deinit(&container.entrypoint);
	strings_deinit(&container.cmd);
}

void dockerfile_read(struct launcher *launcher, const struct words *args)
{
	AUTO_STRINGS struct strings texts = { 0 }, words = { 0 };

	for (size_t i = 0; i < args->count; i++)
		strings_add(&texts, "%s", word_text(args->items[i]));
	read_words(launcher, &texts, &words);
	launcher->command = words_of(launcher->arena, &words, NULL);
}
