#include "input/launch/command_line.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/launch/words.h"

struct parser {
	struct command_line *line;
	const struct sysroot *sysroot;
	const struct launcher *launcher;
	char *awaiting;	 /* The option whose value comes next. */
	bool jar;	 /* The first word that is no option names one. */
	bool literal_at; /* --disable-@files */
};

static void parser_deinit(struct parser *parser)
{
	free(parser->awaiting);
}

void command_line_deinit(struct command_line *line)
{
	free(line->launcher);
	free(line->class_path);
	options_deinit(&line->options);
	strings_deinit(&line->variables);
	strings_deinit(&line->unread);
	strings_deinit(&line->unread_paths);
	strings_deinit(&line->hidden);
	strings_deinit(&line->program);
	*line = (struct command_line){ 0 };
}

static struct error *split_variable(struct parser *parser, const char *name, struct strings *words)
{
	const char *value = launcher_variable(parser->launcher, name);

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

/* Takes over `error`. */
static void note_unread(struct command_line *line, const char *path, struct error *error)
{
	if (error && error->number == EREMOTE) {
		strings_add(&line->hidden, "%s", path);
	} else if (error) {
		strings_add(&line->unread, "%s", error->message);
		strings_add(&line->unread_paths, "%s", path);
	}
	error_destroy(error);
}

/* An argument file in the root may also be named as it is from here, and "-" is our input. */
static struct error *read_argfile(const struct parser *parser, const char *path,
				  struct strings *words)
{
	AUTO_FREE struct location *theirs = sysroot_locate(parser->sysroot, path);
	AUTO_FREE struct location *ours = sysroot_locate_operand(parser->sysroot, path);
	bool is_ours = !strcmp(path, "-") || (ours->sysroot.root && !location_find(theirs).exists);
	struct error *error = words_read_file(is_ours ? ours : theirs, COMMENTS_DROPPED, words);

	/* What a container lacks is a fault of its own, and not of our input. */
	if (!error || !error->number || (!parser->sysroot->image && error->number != EREMOTE))
		return error;
	note_unread(parser->line, path, error);
	return NULL;
}

/* The words of a file that a JVM flag names. If it cannot be read, the start is planned without. */
static void read_flag_file(struct parser *parser, const char *path, enum comments comments,
			   struct strings *words)
{
	AUTO_FREE struct location *file = sysroot_locate(parser->sysroot, path);

	note_unread(parser->line, path, words_read_file(file, comments, words));
}

static void add_option(struct command_line *line, const char *word, struct option_origin origin)
{
	const struct jvm_option *option = options_add(&line->options, word, origin);

	if (option->rule->id == OPTION_CLASS_PATH)
		set_class_path(line, option->value);
	if (option->rule->id == OPTION_MAIN_MODULE)
		strings_add(&line->program, "%s", option->value);
}

/* Arguments::expand_vm_options_as_needed() */
static void add_jvm_option(struct parser *parser, const char *word, struct option_origin origin)
{
	AUTO_STRINGS struct strings words = { 0 };

	if (option_rule_of(word)->id != OPTION_OPTIONS_FILE) {
		add_option(parser->line, word, origin);
		return;
	}
	origin = (struct option_origin){ SOURCE_OPTIONS_FILE, strchr(word, '=') + 1 };
	read_flag_file(parser, origin.name, COMMENTS_MARKED, &words); /* The JVM knows of none. */
	for (size_t i = 0; i < words.count; i++)
		add_option(parser->line, words.items[i], origin);
}

static void take_program(struct parser *parser, const char *word, struct option_origin origin)
{
	struct command_line *line = parser->line;

	strings_add(&line->program, "%s", word);
	if (parser->jar)
		set_class_path(line, word);
	else if (has_suffix(word, ".java") || options_last(&line->options, OPTION_SOURCE))
		add_option(line, "--add-modules=ALL-DEFAULT", origin); /* The launcher adds it. */
	else
		line->names_class = true;
}

/* ParseArguments() in libjli */
static void take_launcher_word(struct parser *parser, const char *word, struct option_origin origin)
{
	enum option_id id = option_rule_of(word)->id;

	if (parser->line->program.count) {
		strings_add(&parser->line->program, "%s", word);
	} else if (parser->awaiting) {
		AUTO_FREE char *option = option_join(parser->awaiting, word);

		free(parser->awaiting);
		parser->awaiting = NULL;
		add_option(parser->line, option, origin);
	} else if (!*word || !strcmp(word, "\\")) {
		return; /* An unset "$OPTS", or a line continuation that was pasted along. */
	} else if (*word != '-') {
		take_program(parser, word, origin);
	} else if (id == OPTION_JAR) {
		parser->jar = true;
	} else if (option_takes_next_word(word)) {
		parser->awaiting = xstrdup(word);
	} else {
		parser->literal_at |= id == OPTION_NO_ARGFILES;
		add_jvm_option(parser, word, origin);
	}
}

/* JLI_PreprocessArg(). What follows the program's name is its own, and is not even expanded. */
static struct error *take_launcher_words(struct parser *parser, const struct strings *words,
					 struct option_origin origin)
{
	for (size_t i = 0; i < words->count; i++) {
		AUTO_STRINGS struct strings expanded = { 0 };
		const char *word = words->items[i];

		if (*word != '@' || parser->literal_at || parser->line->program.count)
			take_launcher_word(parser, word, origin);
		else if (word[1] == '@')
			take_launcher_word(parser, word + 1, origin);
		else
			TRY(read_argfile(parser, word + 1, &expanded));
		for (size_t j = 0; j < expanded.count; j++)
			take_launcher_word(parser, expanded.items[j],
					   (struct option_origin){ SOURCE_ARGFILE, word + 1 });
	}
	return NULL;
}

/* Arguments::parse_options_environment_variable() */
static struct error *take_jvm_variable(struct parser *parser, const char *name)
{
	AUTO_STRINGS struct strings words = { 0 };

	TRY(split_variable(parser, name, &words));
	for (size_t i = 0; i < words.count; i++)
		add_jvm_option(parser, words.items[i],
			       (struct option_origin){ SOURCE_VARIABLE, name });
	return NULL;
}

/* Arguments::process_settings_file(): options without their "-XX:", which count before all others.
 */
static void prepend_flags_file(struct parser *parser)
{
	struct command_line *line = parser->line;
	AUTO_STRINGS struct strings words = { 0 };
	const char *path = options_value(&line->options, OPTION_FLAGS_FILE);

	if (!path)
		return;
	read_flag_file(parser, path, COMMENTS_DROPPED, &words);
	CLEANUP(options_deinit) struct jvm_options later = line->options;

	line->options = (struct jvm_options){ 0 };
	for (size_t i = 0; i < words.count; i++) {
		AUTO_FREE char *option = xformat("-XX:%s", words.items[i]);

		add_option(line, option, (struct option_origin){ SOURCE_FLAGS_FILE, path });
	}
	options_add_all(&line->options, &later);
}

struct error *command_line_parse(const struct launcher *launcher, const struct sysroot *sysroot,
				 struct command_line *line)
{
	CLEANUP(parser_deinit) struct parser parser = { line, sysroot, launcher };
	struct option_origin before = { SOURCE_VARIABLE, "JDK_JAVA_OPTIONS" };
	AUTO_STRINGS struct strings prepended = { 0 };

	if (launcher->word)
		line->launcher = xstrdup(launcher->word);
	if (launcher_variable(launcher, "CLASSPATH"))
		set_class_path(line, launcher_variable(launcher, "CLASSPATH"));

	TRY(take_jvm_variable(&parser, "JAVA_TOOL_OPTIONS"));
	TRY(split_variable(&parser, before.name, &prepended));
	TRY(take_launcher_words(&parser, &prepended, before));
	TRY(take_launcher_words(&parser, &launcher->after, (struct option_origin){ 0 }));
	TRY(take_jvm_variable(&parser, "_JAVA_OPTIONS"));
	prepend_flags_file(&parser);
	return NULL;
}

struct error *command_line_extend(struct command_line *line, const struct strings *args,
				  const struct sysroot *sysroot)
{
	CLEANUP(command_line_deinit) struct command_line more = { 0 };
	CLEANUP(launcher_deinit) struct launcher launcher;

	launcher_init(&launcher, args, &(struct environment){ 0 }, sysroot);
	TRY(command_line_parse(&launcher, sysroot, &more));
	options_add_all(&line->options, &more.options);
	strings_add_all(&line->variables, &more.variables);
	strings_add_all(&line->unread, &more.unread);
	strings_add_all(&line->unread_paths, &more.unread_paths);
	if (!line->program.count)
		strings_add_all(&line->program, &more.program);
	return NULL;
}

/* CheckJvmType() in libjli. Most builds take -client for -server. */
bool command_line_picks_zero(const struct launcher *launcher)
{
	const struct strings *words = &launcher->after;

	for (size_t i = 0; i < words->count && strchr("-@", *words->items[i]); i++) {
		if (option_rule_of(words->items[i])->id == OPTION_ZERO_VM)
			return true;
		i += option_takes_next_word(words->items[i]);
	}
	return false;
}
