#include "input/launch/command_line.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/file.h"
#include "input/launch/launcher.h"
#include "input/launch/words.h"

struct parser {
	struct command_line *line;
	const struct sysroot *sysroot;
	const struct launcher *launcher;
	bool use_environment;
	const char *awaiting; /* The option whose value comes next. */
	bool jar, module;     /* What the first word that is no option names. */
	bool literal_at;      /* --disable-@files */
};

void command_line_deinit(struct command_line *line)
{
	free(line->launcher);
	free(line->class_path);
	strings_deinit(&line->options);
	strings_deinit(&line->variables);
	strings_deinit(&line->unread);
	strings_deinit(&line->program);
	*line = (struct command_line){ 0 };
}

static const char *variable(const struct parser *parser, const char *name)
{
	const char *inherited = parser->use_environment ? getenv(name) : NULL;

	return launcher_variable(parser->launcher, name) ?: inherited;
}

static struct error *split_variable(struct parser *parser, const char *name, struct strings *words)
{
	const char *value = variable(parser, name);

	if (!value || !*value)
		return NULL;
	strings_add(&parser->line->variables, "%s=%s", name, value);
	return words_split(value, name, words);
}

static void set_class_path(struct command_line *line, const char *path)
{
	free(line->class_path);
	line->class_path = xstrdup(path);
}

static struct error *read_options_file(const struct parser *parser, const char *path,
				       enum comments comments, struct strings *words)
{
	AUTO_FREE char *there = sysroot_local_path(parser->sysroot, path);

	return words_read_file(file_exists(there) ? there : path, comments, words);
}

/* The words of a file that a JVM flag names. If it cannot be read, the start is planned without. */
static void read_flag_file(struct parser *parser, const char *path, enum comments comments,
			   struct strings *words)
{
	AUTO_ERROR struct error *error = read_options_file(parser, path, comments, words);

	if (error)
		strings_add(&parser->line->unread, "%s", error->message);
}

static void add_option(struct command_line *line, const char *word)
{
	const char *path =
		after_prefix(word, "--class-path=") ?: after_prefix(word, "-Djava.class.path=");

	if (path)
		set_class_path(line, path);
	strings_add(&line->options, "%s", word);
}

static void add_jvm_option(struct parser *parser, const char *word)
{
	struct command_line *line = parser->line;
	AUTO_STRINGS struct strings words = { 0 };
	const char *path = after_prefix(word, "-XX:VMOptionsFile=");

	if (!path) {
		add_option(line, word);
		return;
	}
	read_flag_file(parser, path, COMMENTS_MARKED, &words); /* The JVM knows of none here. */
	for (size_t i = 0; i < words.count; i++)
		add_option(line, words.items[i]);
}

/* The launcher still turns Java 1.1's -mx64m into -Xmx64m. */
static bool is_old_size_option(const char *word)
{
	return after_prefix(word, "-mx") || after_prefix(word, "-ms") || after_prefix(word, "-ss");
}

static void take_program(struct parser *parser, const char *word)
{
	struct command_line *line = parser->line;

	strings_add(&line->program, "%s", word);
	if (parser->jar)
		set_class_path(line, word);
	else if (parser->module || *word == '-')
		strings_add(&line->options, "--module=%s", after_prefix(word, "--module=") ?: word);
	else if (has_suffix(word, ".java") || command_line_value(line, "--source="))
		add_option(line, "--add-modules=ALL-DEFAULT"); /* The launcher adds it. */
}

static void take_launcher_word(struct parser *parser, const char *word)
{
	struct command_line *line = parser->line;

	if (line->program.count) {
		strings_add(&line->program, "%s", word);
	} else if (parser->awaiting) {
		AUTO_FREE char *option = xformat("%s=%s", parser->awaiting, word);

		parser->awaiting = NULL;
		add_option(line, option);
	} else if (!*word || !strcmp(word, "\\")) {
		return; /* An unset "$OPTS", or a line continuation that was pasted along. */
	} else if (*word != '-' || after_prefix(word, "--module=")) {
		take_program(parser, word);
	} else if (!strcmp(word, "-jar")) {
		parser->jar = true;
	} else if (!strcmp(word, "-m") || !strcmp(word, "--module")) {
		parser->module = true;
	} else if (is_old_size_option(word)) {
		strings_add(&line->options, "-X%s", word + 1);
	} else {
		parser->literal_at |= !strcmp(word, "--disable-@files");
		parser->awaiting = launcher_joined_option(word);
		if (!parser->awaiting)
			add_jvm_option(parser, word);
	}
}

/* Whatever follows the program's name is its own, and is not even expanded. */
static struct error *take_launcher_words(struct parser *parser, const struct strings *words)
{
	for (size_t i = 0; i < words->count; i++) {
		AUTO_STRINGS struct strings expanded = { 0 };
		const char *word = words->items[i];

		if (*word != '@' || parser->literal_at || parser->line->program.count)
			strings_add(&expanded, "%s", word);
		else if (word[1] == '@')
			strings_add(&expanded, "%s", word + 1);
		else
			TRY(read_options_file(parser, word + 1, COMMENTS_DROPPED, &expanded));
		for (size_t j = 0; j < expanded.count; j++)
			take_launcher_word(parser, expanded.items[j]);
	}
	return NULL;
}

static struct error *take_jvm_variable(struct parser *parser, const char *name)
{
	AUTO_STRINGS struct strings words = { 0 };

	TRY(split_variable(parser, name, &words));
	for (size_t i = 0; i < words.count; i++)
		add_jvm_option(parser, words.items[i]);
	return NULL;
}

/* A -XX:Flags file has options without their "-XX:", and counts before all others. */
static void prepend_flags_file(struct parser *parser)
{
	struct command_line *line = parser->line;
	AUTO_STRINGS struct strings words = { 0 };
	const char *path = command_line_value(line, "-XX:Flags=");

	if (!path)
		return;
	read_flag_file(parser, path, COMMENTS_DROPPED, &words);
	AUTO_STRINGS struct strings later = line->options;

	line->options = (struct strings){ 0 };
	for (size_t i = 0; i < words.count; i++)
		strings_add(&line->options, "-XX:%s", words.items[i]);
	strings_add_all(&line->options, &later);
}

struct error *command_line_parse(const struct strings *args, const struct sysroot *sysroot,
				 bool use_environment, struct command_line *line)
{
	CLEANUP(launcher_deinit) struct launcher launcher;
	struct parser parser = { line, sysroot, &launcher, use_environment };
	AUTO_STRINGS struct strings prepended = { 0 };

	TRY(launcher_init(&launcher, args));
	if (launcher.word)
		line->launcher = xstrdup(launcher.word);
	if (variable(&parser, "CLASSPATH"))
		set_class_path(line, variable(&parser, "CLASSPATH"));

	TRY(take_jvm_variable(&parser, "JAVA_TOOL_OPTIONS"));
	TRY(split_variable(&parser, "JDK_JAVA_OPTIONS", &prepended));
	TRY(take_launcher_words(&parser, &prepended));
	TRY(take_launcher_words(&parser, &launcher.after));
	TRY(take_jvm_variable(&parser, "_JAVA_OPTIONS"));
	prepend_flags_file(&parser);
	return NULL;
}

struct error *command_line_extend(struct command_line *line, const struct strings *args,
				  const struct sysroot *sysroot)
{
	CLEANUP(command_line_deinit) struct command_line more = { 0 };

	TRY(command_line_parse(args, sysroot, false, &more));
	strings_add_all(&line->options, &more.options);
	strings_add_all(&line->variables, &more.variables);
	strings_add_all(&line->unread, &more.unread);
	if (!line->program.count)
		strings_add_all(&line->program, &more.program);
	return NULL;
}

const char *command_line_value(const struct command_line *line, const char *prefix)
{
	const char *value = NULL;

	for (size_t i = 0; i < line->options.count; i++)
		value = after_prefix(line->options.items[i], prefix) ?: value;
	return value;
}
