/* From a `java` command line, or bare JVM flags, to the options that the JVM sees, in order. */
#pragma once

#include "base/error.h"
#include "base/strings.h"
#include "input/sysroot/sysroot.h"

/* A zeroed one is empty. */
struct command_line {
	char *launcher;		  /* The `java` word, if there was one. */
	struct strings options;	  /* Each one word: "--add-modules x" becomes "--add-modules=x". */
	struct strings variables; /* The option variables that added to them. */
	struct strings unread;	  /* A message for each options file that a flag names in vain. */
	char *class_path;	  /* From -cp, -jar or $CLASSPATH; NULL if none is given. */
	struct strings program;	  /* The main class, jar or module, if any, and its arguments. */
};

void command_line_deinit(struct command_line *line);

/*
 * `args` may begin as launcher.h describes. With `use_environment`, the option variables that they
 * do not set are taken from this process. Files of options are read at `site` if they are there,
 * and else under their names here.
 */
MUST_USE struct error *command_line_parse(const struct strings *args, const struct sysroot *sysroot,
					  bool use_environment, struct command_line *line);

/* Appends the options of a second command line. */
MUST_USE struct error *command_line_extend(struct command_line *line, const struct strings *args,
					   const struct sysroot *sysroot);

/* What follows `prefix` in the last option that has it, or NULL. */
const char *command_line_value(const struct command_line *line, const char *prefix);
