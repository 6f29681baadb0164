/*
 * The options of the java launcher and of the JVM. A word is looked up in one table, once, and
 * everything else asks the result. To add an option, give it a row in option_table.c.
 */
#pragma once

#include "base/word.h"
#include "model/options/flags.h"

/* What an option does. Spellings of the same thing share an id. */
enum option_id {
	OPTION_UNKNOWN,
	OPTION_NO_EFFECT, /* On the layout, CDS or whether the JVM starts. */
	OPTION_NO_LONGER, /* Known only so that the JVM can say why it refuses it. */
	OPTION_BAD_VALUE, /* A known option, with a value that no row before it has. */
	/* flags_parse() applies these. */
	OPTION_FLAG, /* -XX:+Name and -XX:Name=value */
	OPTION_SIZE,
	OPTION_VERIFICATION,
	OPTION_SHARE,
	OPTION_EXECUTION_MODE,
	OPTION_PREVIEW,
	OPTION_LOG,    /* -Xlog */
	OPTION_GC_LOG, /* -Xloggc: */
	/* These steer the reading of the command line. */
	OPTION_OPTIONS_FILE,
	OPTION_FLAGS_FILE,
	OPTION_NO_ARGFILES,
	OPTION_ZERO_VM,
	OPTION_JAR,
	OPTION_SOURCE,
	OPTION_DRY_RUN,
	OPTION_QUERY,	/* It prints what it asks for, and no program is run. */
	OPTION_VERSION, /* Or a request for help. The launcher reads no further. */
	/* An archive is held against these. */
	OPTION_CLASS_PATH,
	OPTION_BOOT_APPEND,
	OPTION_MODULE_PATH,
	OPTION_MAIN_MODULE,
	OPTION_MAIN_MODULE_PROPERTY, /* What the launcher makes of -m. */
	OPTION_ADD_MODULES,
	OPTION_ADD_EXPORTS,
	OPTION_ADD_OPENS,
	OPTION_ADD_READS,
	OPTION_NATIVE_ACCESS,
	OPTION_JAVA_AGENT,
	OPTION_NATIVE_AGENT,
	OPTION_AGENT_PATH,
	OPTION_SYSTEM_LOADER,
	OPTION_ASSERTIONS,
	OPTION_SYSTEM_ASSERTIONS,
	OPTION_FLIGHT_RECORDER,
	OPTION_HEAP_FREE_RATIO,
	OPTION_MODULE_SYSTEM, /* Any other option of it. */
	OPTION_PROPERTY,      /* Any other -D. */
};

/* What may follow a spelling. */
enum option_form {
	FORM_BARE,     /* Nothing: -Xint */
	FORM_JOINED,   /* Its value: -Xmx1g */
	FORM_OPTIONAL, /* Nothing, or a value after ':' or '=': -Xlog, -Xlog:gc */
	FORM_NEXT,     /* A value after '=', or as the next word: --add-modules x */
};

/* How much of an option a report may repeat. The rest may be a password. */
enum option_disclosure {
	SHOWS_NAME,
	SHOWS_FILE,  /* An agent's, without the arguments that follow it. */
	SHOWS_VALUE, /* It bears on the layout or the archive: a size, a path or a module. */
};

enum option_ban {
	BANS_NOTHING,
	BANS_CDS,
	BANS_LINKED_CLASSES, /* And so any archive that has them. */
};

struct option_rule {
	const char *spellings; /* With blanks between them. */
	enum option_form form;
	enum option_id id;
	enum option_disclosure shows; /* Of a -XX flag, the value shows if flags.c has a row. */
	int since, until;	      /* Releases, inclusive; 0 leaves that end open. */
	bool launcher; /* The JVM does not know it, so only what the launcher reads may have it. */

	enum flag_id flag;  /* The one that an OPTION_SIZE sets. */
	unsigned number;    /* What a bare option stands for: on or off, or a share_mode. */
	const char *says;   /* The JVM's words in refusing it; with FORM_NEXT, what it lacks. */
	const char *module; /* It implies --add-modules with this one. */
	enum option_ban bans;
	const char *values; /* The only ones that it takes, as in "allow|deny". */
	int fatal_since;    /* From this release the JVM refuses it. */
	bool unchecked;	    /* The JVM may refuse its value, for reasons that are not modelled. */
};

/* Ends with a row without spellings. The first row that fits a word counts. */
extern const struct option_rule option_table[];

enum option_source {
	/* The launcher reads these. */
	SOURCE_COMMAND_LINE,
	SOURCE_LAUNCHER_VARIABLE, /* JDK_JAVA_OPTIONS */
	SOURCE_ARGFILE,
	SOURCE_ARCHIVE, /* No flags were given, and the archive needs this one. */
	SOURCE_JVM,	/* A JVM reports that it was started with it. */
	/* The JVM reads these by itself. */
	SOURCE_VARIABLE,
	SOURCE_OPTIONS_FILE, /* -XX:VMOptionsFile */
	SOURCE_FLAGS_FILE,   /* -XX:Flags */
	SOURCE_JIMAGE,	     /* jlink --add-options */
};

struct option_origin {
	enum option_source source;
	const char *name; /* Of the variable or the file; else NULL. */
};

struct jvm_option {
	const struct option_rule *rule; /* Never NULL. */
	const struct word *word;	/* "--add-modules x" becomes "--add-modules=x". */
	const char *display;		/* The word, as far as a report may repeat it. */
	const char *value;		/* For deciding: the word's end, so "" if there is none. */
	struct option_origin origin;

	/* Of an option that starts with -XX: */
	const char *flag_name;
	char sign;			     /* '+', '-' or 0. */
	struct flag_declaration declaration; /* The JDK's, if one was asked. */

	/* Of one that adds modules, if the JDK was asked. */
	bool modules_found;
	char *absent_module; /* It is not there, and there is no module path that could have it. */
};

/* In the order in which they count, so the last one wins. A zeroed list is empty. */
struct jvm_options {
	struct jvm_option *items;
	size_t count;
	struct arena *arena;
	struct strings log_tags; /* Those that the JDK has, sorted, if it was asked. */
};

#define for_each_option(option, options)                         \
	for (const struct jvm_option *option = (options)->items; \
	     option && option < (options)->items + (options)->count; option++)

/* The row of a word, which is that of OPTION_UNKNOWN if no release has such an option. */
const struct option_rule *option_rule_of(const char *word);

/* Whether `word` is complete only with the one after it. */
bool option_takes_next_word(const char *word);

/* Those two as one: "-p" and "mods" give "--module-path=mods". */
const struct word *option_join(const char *word, const struct word *next);

/* "-Xmx1g", but "-Dproxy.password=...": what a report may repeat of a word that is an option. */
const char *option_display(const struct word *word);

/* Whether a word that is not wholly known lacks only a value on which nothing depends. */
bool option_is_settled(const struct word *word);

/* option_display() of several, with blanks between them. An option's value may be the next word. */
const char *options_display(struct arena *arena, const struct words *words);

/* Copies both arguments. The result lasts until the list next grows. */
const struct jvm_option *options_add(struct jvm_options *options, const struct word *word,
				     struct option_origin origin);
const struct jvm_option *options_add_text(struct jvm_options *options, const char *text,
					  struct option_origin origin);
void options_add_all(struct jvm_options *options, const struct jvm_options *more);
void options_deinit(struct jvm_options *options);

/* The last option with that id, or its value; NULL if there is none. */
const struct jvm_option *options_last(const struct jvm_options *options, enum option_id id);
const char *options_value(const struct jvm_options *options, enum option_id id);

/* The value of the last -D that sets this property; NULL if none does. */
const struct word *options_property(const struct jvm_options *options, const char *name);

bool option_is_flag(const struct jvm_option *option, enum flag_id id);

/* The last option that sets a -XX flag, or NULL; its sign; its value, if that is a number. */
const struct jvm_option *options_flag(const struct jvm_options *options, enum flag_id id);
enum tristate options_switch(const struct jvm_options *options, enum flag_id id);
struct optional options_number(const struct jvm_options *options, enum flag_id id);

/* "--add-opens", "-Dcom.sun.management" or "UseG1GC": its display without any value. */
const char *option_name(const struct jvm_option *option);

const struct word *option_value_word(const struct jvm_option *option);

/* The display of a flag as the JVM quotes it: without "-XX:" and its sign. */
const char *option_flag_display(const struct jvm_option *option);

/* Whether it sets one of `struct flags` in some release. */
bool option_bears_on_layout(const struct jvm_option *option);

/* Whether the start needs the modules that it names or implies. */
bool option_adds_modules(const struct jvm_option *option);

/* Whether a JDK's flag table knows more of it than the model does. */
bool option_wants_declaration(const struct target *target, const struct jvm_option *option);

/* "JAVA_TOOL_OPTIONS", "@jvm.args", "entry.sh, line 12", "the command line". The caller frees it.
 */
char *option_origin_text(const struct jvm_option *option);
