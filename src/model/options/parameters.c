#include "model/options/parameters.h"

#include <regex.h>
#include <string.h>

#include "base/alloc.h"

enum { MOST_COMMAND_BYTES = 256 }; /* MethodMatcher reads no longer name. */

/* JfrStartFlightRecordingDCmd and DCmdStart.execute(): no name is a number, and no delay is 0. */
static const char of_recording[] =
	"^((disk|dumponexit|path-to-gc-roots)=(true|false)|settings=(default|profile)(\\.jfc)?|"
	"name=[a-zA-Z][^\"' ]*|filename=[^\"' ]+|(delay|duration|maxage)=[1-9][0-9]{0,4}[smhd]|"
	"maxsize=[0-9]{1,9}[kKmMgG]?|maxage=0)$";

/* JfrOptionSet::configure() */
static const char of_recorder[] =
	"^(stackdepth=[1-9][0-9]{0,3}|repository=[^\"' ]+|maxchunksize=[1-9][0-9]{0,2}[mM]|"
	"memorysize=[1-9][0-9][mM])$";

/* parseOptions() in libjdwp's debugInit.c. Only root may listen on a port below 1024. */
static const char of_debugger[] = "^(transport=dt_socket|server=y|suspend=n|quiet=[yn]|"
				  "address=((\\*|localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0):)?"
				  "(0|10[3-9][0-9]|1[1-9][0-9]{2}|[2-9][0-9]{3}|[1-5][0-9]{4}))$";

/*
 * CompilerOracle::parse_from_line() and MethodMatcher::canonicalize(): a.B::c, a/B.c or a/B,c. A
 * star may only begin or end a name.
 */
static const char of_compile_command[] = "^(quiet|(exclude|compileonly|inline|dontinline),"
					 "(\\*?([A-Za-z0-9_$]+\\.)*[A-Za-z0-9_$]*\\*?::|\\*?([A-Za-"
					 "z0-9_$]+/)*[A-Za-z0-9_$]*\\*?[.,])"
					 "(<init>|<clinit>|\\*|\\*?[A-Za-z0-9_$]+\\*?))$";

static bool fits(const char *text, const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	bool matches = !regexec(&compiled, text, 0, NULL, 0);

	regfree(&compiled);
	return matches;
}

/* Whether each of NAME=value,... fits the pattern, and no name comes twice. */
static bool parameters_fit(const char *list, const char *pattern)
{
	AUTO_STRINGS struct strings parameters = { 0 }, names = { 0 };

	strings_split(&parameters, list, ',');
	for (size_t i = 0; i < parameters.count; i++) {
		char *parameter = parameters.items[i];

		if (!fits(parameter, pattern))
			return false;
		parameter[strcspn(parameter, "=")] = '\0';
		if (strings_count(&names, parameter))
			return false;
		strings_add(&names, "%s", parameter);
	}
	return true;
}

bool recorder_option_is_usual(const struct jvm_option *option)
{
	bool starts = after_prefix(word_text(option->word), "-XX:Start");

	return parameters_fit(option->value, starts ? of_recording : of_recorder);
}

bool debugger_option_is_usual(const struct jvm_option *option)
{
	const char *word = word_text(option->word);
	const char *list =
		after_prefix(word, "-agentlib:jdwp=") ?: after_prefix(word, "-Xrunjdwp:");

	return list && !text_matches(list, ",*|*,,*") && parameters_fit(list, of_debugger) &&
	       strstr(list, "transport=") && strstr(list, "server=") && strstr(list, "suspend=");
}

bool compile_command_is_usual(const struct jvm_option *option)
{
	return strlen(option->value) < MOST_COMMAND_BYTES &&
	       !text_matches(option->value, "*,[.,:]*|*\\*\\**") &&
	       fits(option->value, of_compile_command);
}

char *option_parameter(const struct jvm_option *option, const char *name)
{
	AUTO_STRINGS struct strings parameters = { 0 };

	strings_split(&parameters, option->value, ',');
	for (size_t i = 0; i < parameters.count; i++) {
		const char *rest = after_prefix(parameters.items[i], name);

		if (rest && *rest == '=')
			return xstrdup(rest + 1);
	}
	return NULL;
}
