/* From a `java` command line, or bare JVM flags, to the options that the JVM sees, in order. */
#pragma once

#include "base/error.h"
#include "base/strings.h"
#include "io/input_cache.h"
#include "launch/launcher.h"
#include "model/class_path.h"
#include "model/options/option.h"

/* A zeroed one is empty. */
struct command_line {
	struct input_cache *cache; /* Set it before parsing, for the files of options. */
	struct arena *arena;
	const char *launcher; /* The `java` word, if there was one. */
	struct jvm_options options;
	struct strings variables; /* "NAME=options", as displayed, for each that added some. */
	struct words unknown;	  /* Words that may bear on the start, and are not wholly known. */
	struct strings unread;	  /* A message for each options file that a flag names in vain. */
	struct strings unread_paths; /* The path of each such file. */
	struct strings hidden;	     /* The options files that a volume of the pod covers. */
	struct strings stray;	     /* A message for each text that we skip and java does not. */
	struct strings ignored;	     /* A message wherever java silently drops options. */
	struct messages refusals;    /* What ends the start before any option is applied. */
	const char *class_path;	     /* From -cp, -jar or $CLASSPATH; NULL if none is given. */
	bool class_path_unknown;
	bool expands_wildcards; /* The launcher does, but not in -jar or -Djava.class.path. */
	/* -Xbootclasspath/a, the class path and the module path; wildcards are not expanded. */
	struct strings paths[PATH_GROUP_COUNT];
	const char *program; /* The main class, jar or module; NULL if none is given or known. */
	const struct word *program_word; /* The same, also if it is not known. */
	struct words arguments;		 /* The program's. */
	bool names_class;		 /* The program is to be a class, */
	bool names_jar;			 /* or a jar. */
};

/* What the JDK itself brings to a launch. */
struct launch_jdk {
	bool comment_ends_word;	   /* The trait comment_ends_argfile_word. */
	const char *added_options; /* By jlink; NULL if there are none. */
	const char *home;	   /* Needed only with added options. */
};

void command_line_deinit(struct command_line *line);

/* Files of options are read in `sysroot`. The line keeps nothing of `launcher`. */
MUST_USE struct error *command_line_parse(const struct launcher *launcher,
					  const struct sysroot *sysroot,
					  const struct launch_jdk *jdk, struct command_line *line);

/* Appends the options of a second command line. */
MUST_USE struct error *command_line_extend(struct command_line *line, const struct words *args,
					   const struct sysroot *sysroot,
					   const struct launch_jdk *jdk);

/* Arguments::parse() reads it after all else, and only if the JVM is to create an AOT cache. */
#define ASSEMBLY_VARIABLE "JDK_AOT_VM_OPTIONS"

/* Appends the options of a variable that the JVM reads. */
void command_line_add_variable(struct command_line *line, const struct launcher *launcher,
			       const struct sysroot *sysroot, const char *name);

/* Whether -zero picks that JVM. It is asked before the JDK is known, so no file is looked into. */
bool command_line_picks_zero(const struct launcher *launcher);
