#include "launch/command_line.h"

#include <errno.h>

#include "base/alloc.h"
#include "base/censor.h"
#include "io/lines.h"
#include "io/sysroot/mounts.h"
#include "io/sysroot/path_list.h"
#include "launch/main_class.h"
#include "launch/option_files.h"

#define LAUNCHER_VARIABLE "JDK_JAVA_OPTIONS"

#define refuse(parser, remedy, ...) \
	messages_add(&(parser)->line->refusals, MESSAGE_BAD_FLAG, remedy, __VA_ARGS__)

struct parser {
	struct command_line *line;
	const struct sysroot *sysroot;
	const struct launcher *launcher;
	const struct launch_jdk *jdk;
	const char *awaiting; /* The option whose value comes next. */
	bool jar;	      /* The first word that is no option names a jar. */
	bool literal_at;      /* --disable-@files */
	bool has_class_path;  /* The launcher has seen a class path. */
	bool in_variable;   /* The words are from JDK_JAVA_OPTIONS, or from a file that it names. */
	bool opens_argfile; /* The word is the first of an @file. */
	const char *options_file; /* The -XX:VMOptionsFile of this variable or command line. */
	const char *last_word;	  /* The -version or the like at which the launcher stopped. */
	struct words unseen;	  /* The words after that. */
};

static void forget_paths(struct command_line *line)
{
	for (size_t group = 0; group < PATH_GROUP_COUNT; group++)
		strings_deinit(&line->paths[group]);
}

void command_line_deinit(struct command_line *line)
{
	forget_paths(line);
	options_deinit(&line->options);
	strings_deinit(&line->variables);
	strings_deinit(&line->unread);
	strings_deinit(&line->unread_paths);
	strings_deinit(&line->hidden);
	strings_deinit(&line->stray);
	strings_deinit(&line->ignored);
	messages_deinit(&line->refusals);
	arena_destroy(line->arena);
	*line = (struct command_line){ 0 };
}

/* `name` is what the JVM calls the source of `text`. */
static struct words split(struct parser *parser, const struct word *text, const char *name)
{
	struct words words = { 0 };

	if (!words_split(parser->line->arena, text, &words) && word_is_known(text))
		refuse(parser, "close the quote", "Unmatched quote in %s", name);
	return words;
}

static void add_unknown(struct command_line *line, const struct word *word)
{
	words_add(line->arena, &line->unknown, word_copy(line->arena, word));
}

/* A NULL path is one that is not known. */
static void set_class_path(struct command_line *line, const char *path)
{
	line->class_path = arena_text(line->arena, path);
	line->class_path_unknown = !path;
}

/* A word that names a file which the launch may change first is not known, from `offset` on. */
static const struct word *unless_changed(struct parser *parser, const struct word *word,
					 size_t offset, size_t length)
{
	struct arena *arena = parser->line->arena;
	const struct place *doubt = launch_files_doubt(&parser->launcher->files, parser->sysroot,
						       word_text(word_slice(word, offset, length)));

	return doubt ? word_prefix(arena_copy(arena, word_text(word), offset),
				   word_unknown(arena, doubt))
		     : word;
}

/* Likewise for an option that names files which the JVM reads. False if none may change. */
static bool names_changed_file(struct parser *parser, const struct word *word)
{
	const char *text = word_text(word);
	enum option_id id = option_rule_of(text)->id;
	size_t name =
		strcspn(text, id == OPTION_BOOT_APPEND || id == OPTION_JAVA_AGENT ? ":" : "=") + 1;

	if (id != OPTION_CLASS_PATH && id != OPTION_BOOT_APPEND && id != OPTION_MODULE_PATH &&
	    id != OPTION_JAVA_AGENT && id != OPTION_OPTIONS_FILE && id != OPTION_FLAGS_FILE &&
	    !text_matches(text, "-XX:SharedArchiveFile=*|-XX:AOTCache=*"))
		return false;
	const struct word *seen =
		name < word_length(word)
			? unless_changed(parser, word, name, strcspn(text + name, "="))
			: word;

	if (seen == word)
		return false;
	add_unknown(parser->line, seen);
	if (id == OPTION_CLASS_PATH)
		set_class_path(parser->line, NULL);
	return true;
}

/* A value that is not known may have blanks, and so further options, wherever it stands. */
static struct words split_variable(struct parser *parser, const char *name, const char *jvm_name)
{
	struct command_line *line = parser->line;
	const struct word *value = environment_get(&parser->launcher->process.environment, name);
	struct words known = { 0 };

	if (!value || !word_length(value))
		return known;
	struct words words = split(parser, value, jvm_name);

	for (size_t i = 0; i < words.count; i++) {
		if (word_is_known(words.items[i]) || (word_shape(words.items[i]) <= SHAPE_TOKEN &&
						      option_is_settled(words.items[i])))
			words_add(line->arena, &known, words.items[i]);
		else
			add_unknown(line, words.items[i]);
	}
	if (known.count)
		strings_add(&line->variables, "%s=%s", name, options_display(line->arena, &words));
	return known;
}

/* Takes over `error`. */
static void note_unread(struct command_line *line, const char *path, struct error *error)
{
	if (error->number == EREMOTE) {
		strings_add(&line->hidden, "%s", path);
	} else {
		strings_add(&line->unread, "%s", error->message);
		strings_add(&line->unread_paths, "%s", path);
	}
	error_destroy(error);
}

/*
 * Passes over what an editor or a paste leaves at the top of a file, so that a plan shows what was
 * meant. The launcher and the JVM take it for options, but a comment may swallow the mark.
 */
static const char *past_stray_text(struct parser *parser, const char *text, const char *name,
				   bool comment_swallows)
{
	const char *rest = after_prefix(text, UTF8_BOM);

	if (rest && !(comment_swallows && *rest == '#'))
		strings_add(&parser->line->stray, "%s begins with a byte order mark", name);
	for (text = rest ?: text;; text += strcspn(text, LINE_ENDS)) {
		text += strspn(text, " \t" LINE_ENDS);
		AUTO_FREE char *first = xstrndup(text, strcspn(text, LINE_ENDS));

		/* A comment, or a flag of a -XX:Flags file, may look like a prompt. */
		if (strchr("#+", *first) || first[strcspn(first, "= ")] != ' ' ||
		    !line_is_prompt(first))
			return text;
		strings_add(&parser->line->stray, "%s begins with a shell prompt", name);
	}
}

/* The place of a file's words. Messages name the file by the option's origin. */
static const struct place *place_of_file(const struct location *file)
{
	static const struct place in_secret = { .secret = true };
	const struct volume *volume = location_find(file).volume;

	return volume && volume->secret ? &in_secret : NULL;
}

/* An argument file in the root may also be named as it is from here, and "-" is our input. */
static struct error *read_argfile(struct parser *parser, const char *path, struct words *words)
{
	AUTO_FREE struct location *theirs = sysroot_locate(parser->sysroot, path);
	AUTO_FREE struct location *ours = sysroot_locate_operand(parser->sysroot, path);
	bool is_ours = !strcmp(path, "-") || (ours->sysroot.root && !location_find(theirs).exists);
	const struct location *file = is_ours ? ours : theirs;
	AUTO_STRINGS struct strings texts = { 0 }, lost = { 0 };
	const char *text;
	struct error *error = words_read_file(parser->line->cache, file, &text);

	/* What a container lacks is a fault of its own, and not of our input. */
	if (error && (!error->number || (!parser->sysroot->image && error->number != EREMOTE)))
		return error;
	if (error) {
		note_unread(parser->line, path, error);
		return NULL;
	}
	words_split_argfile(
		past_stray_text(parser, text, file->name, !parser->jdk->comment_ends_word),
		parser->jdk->comment_ends_word, &texts, &lost);
	*words = words_of(parser->line->arena, &texts, place_of_file(file));
	for (size_t i = 0; i < lost.count && !place_of_file(file); i++)
		strings_add(&parser->line->ignored, "In %s, %s", file->name, lost.items[i]);
	return NULL;
}

/* The words of a file that a JVM flag names. If it cannot be read, the start is planned without. */
static struct words read_flag_file(struct parser *parser, struct option_origin origin)
{
	AUTO_FREE struct location *file = sysroot_locate(parser->sysroot, origin.name);
	AUTO_STRINGS struct strings texts = { 0 };
	const char *text;
	struct error *error = words_read_file(parser->line->cache, file, &text);

	if (error) {
		note_unread(parser->line, origin.name, error);
		return (struct words){ 0 };
	}
	text = past_stray_text(parser, text, file->name, false);
	if (origin.source != SOURCE_FLAGS_FILE)
		return split(parser, word_of(parser->line->arena, text, place_of_file(file)),
			     origin.name);
	words_split_flags_file(text, &texts);
	return words_of(parser->line->arena, &texts, place_of_file(file));
}

static void set_program(struct command_line *line, const struct word *word)
{
	line->program_word = word_copy(line->arena, word);
	line->program = word_is_known(word) ? censor_pass(line->program_word) : NULL;
}

static void add_option(struct parser *parser, const struct word *word, struct option_origin origin)
{
	struct command_line *line = parser->line;
	const struct jvm_option *option = options_add(&line->options, word, origin);

	if (option->rule->id == OPTION_CLASS_PATH) {
		set_class_path(line, option->value);
		line->expands_wildcards = option->rule->launcher;
		parser->has_class_path |= origin.source < SOURCE_VARIABLE;
	}
	if (option->rule->id == OPTION_MAIN_MODULE)
		set_program(line, option_value_word(option));
}

/* Arguments::match_special_option_and_act() and Arguments::insert_vm_options_file() */
static void add_jvm_option(struct parser *parser, const struct word *word,
			   struct option_origin origin)
{
	if (names_changed_file(parser, word))
		return;
	if (option_rule_of(word_text(word))->id != OPTION_OPTIONS_FILE) {
		add_option(parser, word, origin);
		return;
	}
	if (parser->options_file) {
		refuse(parser, "join the two files, or name one as an @argfile",
		       origin.source == SOURCE_OPTIONS_FILE
			       ? "A VM options file may not refer to a VM options file.%.0s"
			       : "The option '%s' is already specified in the options container",
		       parser->options_file);
		return;
	}
	parser->options_file = option_display(word);
	word = word_slice(word, strcspn(word_text(word), "=") + 1, SIZE_MAX);
	origin = (struct option_origin){ SOURCE_OPTIONS_FILE, censor_pass(word) };
	struct words words = read_flag_file(parser, origin);

	for (size_t i = 0; i < words.count; i++)
		add_jvm_option(parser, words.items[i], origin);
}

/*
 * Arguments::parse_options_environment_variable(), and the same for jlink's options. Each such
 * list may name one file of options.
 */
static void take_jvm_words(struct parser *parser, struct words words, struct option_origin origin)
{
	for (size_t i = 0; i < words.count; i++)
		add_jvm_option(parser, words.items[i], origin);
	parser->options_file = NULL;
}

static void take_jvm_variable(struct parser *parser, const char *name)
{
	take_jvm_words(parser, split_variable(parser, name, name),
		       (struct option_origin){ SOURCE_VARIABLE, name });
}

static void take_program(struct parser *parser, const struct word *word,
			 struct option_origin origin)
{
	struct command_line *line = parser->line;

	if (parser->in_variable)
		refuse(parser, "move it to the command line",
		       "Error: Cannot specify main class in environment "
		       "variable " LAUNCHER_VARIABLE);
	set_program(line, word);
	/* The launcher's own default outranks a -Djava.class.path that only the JVM reads. */
	if (parser->jar || (line->class_path && !parser->has_class_path))
		set_class_path(line, parser->jar ? line->program : ".");
	line->names_jar = parser->jar;
	line->expands_wildcards &= !parser->jar;
	if (parser->jar)
		return;
	line->names_class =
		!has_suffix(line->program, ".java") && !options_last(&line->options, OPTION_SOURCE);
	if (!line->names_class) /* The launcher adds this option for a source file. */
		options_add_text(&line->options, "--add-modules=ALL-DEFAULT", origin);
	else if (!main_class_may_be_shown(word_text(word), parser->opens_argfile))
		line->program_word = word_withhold(line->program_word);
}

/* GetOpt() in libjli: a word with a dash is never a value. `value` is NULL at the end. */
static void take_value(struct parser *parser, const struct word *value, struct option_origin origin)
{
	const char *name = parser->awaiting, *text = value ? word_text(value) : NULL;
	const struct option_rule *rule = option_rule_of(name);

	parser->awaiting = NULL;
	if (!text || *text == '-' || (!*text && rule->id != OPTION_CLASS_PATH))
		refuse(parser, "give it a value; an unset variable may have left none",
		       "Error: %s requires %s", name, rule->says ?: "modules to be specified");
	else
		add_jvm_option(parser, option_join(name, value), origin);
}

/* The start is planned without the word, unless what is unknown is a value without any bearing. */
static void take_unknown(struct parser *parser, const struct word *word,
			 struct option_origin origin)
{
	struct command_line *line = parser->line;

	if (parser->awaiting)
		word = option_join(parser->awaiting, word);
	parser->awaiting = NULL;
	if (option_is_settled(word)) {
		add_option(parser, word, origin);
		return;
	}
	enum option_id id = option_rule_of(word_text(word))->id;
	bool names_jar = parser->jar && *word_text(word) != '-';

	add_unknown(line, word);
	if (names_jar || id == OPTION_MAIN_MODULE)
		set_program(line, word);
	if (names_jar || id == OPTION_CLASS_PATH)
		set_class_path(line, NULL);
}

/* isTerminalOpt() in libjli's args.c */
static void check_variable_may_have(struct parser *parser, const char *word, enum option_id id,
				    struct option_origin origin)
{
	bool in_file = origin.source == SOURCE_ARGFILE;

	if (id == OPTION_JAR || id == OPTION_MAIN_MODULE || id == OPTION_DRY_RUN ||
	    id == OPTION_VERSION)
		refuse(parser, "move it to the command line",
		       "Error: Option %s%s%s is not allowed in environment "
		       "variable " LAUNCHER_VARIABLE,
		       word, in_file ? " in @" : "", in_file ? origin.name : "");
}

/* An unset "$OPTS", or a line continuation where there is no shell to take it away. */
static void pass_over(struct parser *parser, const char *word, struct option_origin origin)
{
	if (origin.name)
		strings_add(&parser->line->stray, "%s has %s where the main class belongs",
			    origin.name, *word ? "a backslash" : "an empty word");
	else if (!*word && parser->launcher->word)
		strings_add(&parser->line->stray,
			    "The command line has an empty word where the main class belongs");
}

/* ParseArguments() in libjli */
static void take_launcher_word(struct parser *parser, const struct word *word,
			       struct option_origin origin)
{
	struct command_line *line = parser->line;
	const char *text = word_text(word);
	enum option_id id = option_rule_of(text)->id;

	if (parser->in_variable)
		check_variable_may_have(parser, option_display(word), id, origin);
	if (line->program_word) {
		words_add(line->arena, &line->arguments, word_copy(line->arena, word));
	} else if (parser->last_word) {
		words_add(line->arena, &parser->unseen, word);
	} else if (!word_is_known(word)) {
		take_unknown(parser, word, origin);
	} else if (parser->awaiting) {
		take_value(parser, word, origin);
	} else if (!*text || !strcmp(text, "\\")) {
		pass_over(parser, text, origin);
	} else if (*text != '-') {
		take_program(parser, word, origin);
	} else if (id == OPTION_JAR) {
		if (options_last(&line->options, OPTION_SOURCE))
			refuse(parser, "run either a jar or a source file",
			       "Error: Option -jar is not allowed with --source");
		parser->jar = true;
	} else if (option_takes_next_word(text)) {
		parser->awaiting = text;
	} else {
		parser->literal_at |= id == OPTION_NO_ARGFILES;
		parser->last_word = id == OPTION_VERSION ? option_display(word) : NULL;
		add_jvm_option(parser, word, origin);
	}
}

/* JLI_PreprocessArg(). What follows the program's name is its own, and is not even expanded. */
static struct error *take_launcher_words(struct parser *parser, struct words words,
					 struct option_origin origin)
{
	for (size_t i = 0; i < words.count; i++) {
		const struct word *word = words.items[i];
		const char *text = word_text(word);
		struct words expanded = { 0 };

		if (!parser->line->program_word && !parser->awaiting &&
		    (*text == '@' || (parser->jar && *text != '-')))
			word = unless_changed(parser, word, *text == '@', SIZE_MAX);
		if (*text != '@' || !text[1] || parser->literal_at || parser->line->program_word ||
		    !word_is_known(word))
			take_launcher_word(parser, word, origin);
		else if (text[1] == '@')
			take_launcher_word(parser, word_slice(word, 1, SIZE_MAX), origin);
		else
			TRY(read_argfile(parser, censor_pass(word) + 1, &expanded));
		for (size_t j = 0; j < expanded.count; j++) {
			parser->opens_argfile = !j;
			take_launcher_word(parser, expanded.items[j],
					   (struct option_origin){ SOURCE_ARGFILE, text + 1 });
		}
		parser->opens_argfile = false;
	}
	return NULL;
}

/* JLI_Launch(): $CLASSPATH, then JDK_JAVA_OPTIONS, then the command line. */
static struct error *run_launcher(struct parser *parser)
{
	struct command_line *line = parser->line;
	const struct word *class_path =
		environment_get(&parser->launcher->process.environment, "CLASSPATH");
	struct words prepended = split_variable(parser, LAUNCHER_VARIABLE,
						"environment variable " LAUNCHER_VARIABLE);

	parser->has_class_path = line->expands_wildcards = class_path;
	if (class_path && word_is_known(class_path))
		set_class_path(line, censor_pass(class_path));
	parser->in_variable = true;
	TRY(take_launcher_words(
		parser, prepended,
		(struct option_origin){ SOURCE_LAUNCHER_VARIABLE, LAUNCHER_VARIABLE }));
	parser->in_variable = false;
	TRY(take_launcher_words(parser, parser->launcher->after, (struct option_origin){ 0 }));
	if (parser->awaiting)
		take_value(parser, NULL, (struct option_origin){ 0 });
	if (class_path && !word_is_known(class_path) && !line->class_path &&
	    !line->class_path_unknown) {
		add_unknown(line, word_prefix("--class-path=", class_path));
		set_class_path(line, NULL);
	}
	if (parser->jar && !line->program_word && !parser->last_word)
		refuse(parser, "name the jar after it",
		       "Error: -jar requires jar file specification");
	if (parser->unseen.count)
		strings_add(&line->ignored,
			    "The launcher stops reading at %s, so the JVM never sees %s",
			    parser->last_word, options_display(line->arena, &parser->unseen));
	parser->options_file = NULL;
	return NULL;
}

/* Arguments::process_settings_file(): options without their "-XX:", which count first. */
static void prepend_flags_file(struct parser *parser)
{
	struct command_line *line = parser->line;
	struct option_origin origin = { SOURCE_FLAGS_FILE,
					options_value(&line->options, OPTION_FLAGS_FILE) };

	if (!origin.name)
		return;
	struct words words = read_flag_file(parser, origin);
	CLEANUP(options_deinit) struct jvm_options later = line->options;

	line->options = (struct jvm_options){ 0 };
	for (size_t i = 0; i < words.count; i++) {
		const struct word *word = words.items[i];
		const char *text = word_text(word);

		/* A word that is not written as a flag is from a wrong file, or part of a value. */
		if (!strchr("+-", *text) && !strchr(text, '=') && !flag_is_modelled(text))
			word = word_withhold(word);
		add_option(parser, word_prefix("-XX:", word), origin);
	}
	options_add_all(&line->options, &later);
}

static void split_paths(struct command_line *line, char separator)
{
	const char *modules = options_value(&line->options, OPTION_MODULE_PATH);

	forget_paths(line);
	for_each_option (option, &line->options) {
		if (option->rule->id == OPTION_BOOT_APPEND)
			strings_split(&line->paths[PATH_BOOT], option->value, separator);
	}
	strings_split(&line->paths[PATH_APP], line->class_path ?: "", separator);
	strings_split(&line->paths[PATH_MODULE], modules ?: "", separator);
}

/* The order is that of Arguments::parse(). */
struct error *command_line_parse(const struct launcher *launcher, const struct sysroot *sysroot,
				 const struct launch_jdk *jdk, struct command_line *line)
{
	struct parser parser = { line, sysroot, launcher, jdk };

	line->arena = arena_create();
	line->launcher = arena_text(line->arena, launcher->word);
	const struct word *added = word_of(line->arena, jdk->added_options ?: "", NULL);

	take_jvm_words(&parser, split(&parser, added, "vm options resource"),
		       (struct option_origin){ SOURCE_JIMAGE, jdk->home });
	take_jvm_variable(&parser, "JAVA_TOOL_OPTIONS");
	TRY(run_launcher(&parser));
	take_jvm_variable(&parser, "_JAVA_OPTIONS");
	prepend_flags_file(&parser);
	split_paths(line, sysroot_separator(sysroot));
	return NULL;
}

struct error *command_line_extend(struct command_line *line, const struct words *args,
				  const struct sysroot *sysroot, const struct launch_jdk *jdk)
{
	CLEANUP(command_line_deinit) struct command_line more = { line->cache };
	CLEANUP(launcher_deinit) struct launcher launcher;

	launcher_init(&launcher, args, &(struct environment){ 0 }, sysroot);
	TRY(command_line_parse(&launcher, sysroot, &(struct launch_jdk){ jdk->comment_ends_word },
			       &more));
	options_add_all(&line->options, &more.options);
	if ((more.class_path || more.class_path_unknown) && !line->names_jar) {
		set_class_path(line, more.class_path);
		line->expands_wildcards = more.expands_wildcards;
	}
	split_paths(line, sysroot_separator(sysroot));
	strings_add_all(&line->variables, &more.variables);
	strings_add_all(&line->hidden, &more.hidden);
	strings_add_all(&line->unread, &more.unread);
	strings_add_all(&line->unread_paths, &more.unread_paths);
	strings_add_all(&line->stray, &more.stray);
	strings_add_all(&line->ignored, &more.ignored);
	messages_add_all(&line->refusals, &more.refusals);
	if (line->program_word || !more.program_word)
		return NULL;
	set_program(line, more.program_word);
	line->names_class = more.names_class;
	line->names_jar = more.names_jar;
	for (size_t i = 0; i < more.arguments.count; i++)
		words_add(line->arena, &line->arguments,
			  word_copy(line->arena, more.arguments.items[i]));
	return NULL;
}

void command_line_add_variable(struct command_line *line, const struct launcher *launcher,
			       const struct sysroot *sysroot, const char *name)
{
	take_jvm_variable(&(struct parser){ line, sysroot, launcher }, name);
	split_paths(line, sysroot_separator(sysroot));
}

/* CheckJvmType() in libjli. Most builds take -client for -server. */
bool command_line_picks_zero(const struct launcher *launcher)
{
	const struct words *words = &launcher->after;

	for (size_t i = 0; i < words->count && strchr("-@", *word_text(words->items[i])); i++) {
		if (option_rule_of(word_text(words->items[i]))->id == OPTION_ZERO_VM)
			return true;
		i += option_takes_next_word(word_text(words->items[i]));
	}
	return false;
}
