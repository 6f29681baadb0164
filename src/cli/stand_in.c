#include "cli/stand_in.h"

#include <libgen.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "io/limits.h"
#include "launch/option_files.h"
#include "launch/run/journal.h"

#define COMMAND_VARIABLE "KLASSPLAN"

/* As it was given to exec(); argv[0] may be anything. */
static const char *path_of_call(void)
{
	return (const char *)getauxval(AT_EXECFN) ?: ""; /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_named_java(const char *path)
{
	return path && text_matches(path, "java|*/java");
}

/* A link of another name, such as a jlink launcher's, may lead to the java that it replaces. */
bool stand_in_was_called(void)
{
	const char *path = path_of_call();
	AUTO_FREE char *real = has_suffix(path, "klassplan") ? NULL : realpath(path, NULL);

	return is_named_java(path) || is_named_java(real);
}

/*
 * GetJDKInstallRoot() in libjli: the folder above the launcher's. A last link that leads to
 * klassplan under its own name is not followed.
 */
static char *find_home(const char *java)
{
	char *path = xstrdup(java), *target;

	for (int links = 0;
	     links < LIMIT_LINKS && (target = sysroot_read_link(&sysroot_host, path)); links++) {
		AUTO_FREE char *link = target, *folder = xstrdup(path);

		if (is_named_java(path) && !is_named_java(link))
			break;
		text_replace(&path, *link == '/' ? xstrdup(link)
						 : xformat("%s/%s", dirname(folder), link));
	}
	AUTO_FREE char *above = xformat("%s/..", dirname(path));

	free(path);
	return realpath(above, NULL) ?: xstrdup(above);
}

static bool may_be_question(const struct strings *command)
{
	for (size_t i = 1; i < command->count; i++) {
		enum option_id id = option_rule_of(command->items[i])->id;

		if (id == OPTION_VERSION || id == OPTION_QUERY)
			return true;
	}
	return false;
}

/* Answers the call if it is a question, which `java -jar app.jar --version` is not. */
static struct error *answer(const struct script_jdk *jdk, const struct strings *command,
			    enum call_kind *kind, int *status)
{
	const struct request request = {
		.jdk = jdk->home,
		.release = jdk->home ? NULL : jdk->release,
		.cpu = jdk->cpu,
		.os = jdk->os,
		.variant = jdk->variant,
		.environment = ENVIRONMENT_ALWAYS,
		.has_args = true,
		.args = *command,
	};
	CLEANUP(inputs_deinit) struct inputs inputs = { 0 };
	CLEANUP(deployment_deinit) struct deployment here = { request, &inputs };
	AUTO_SCENARIO struct scenario *scenario = NULL;

	*kind = CALL_LAUNCH;
	if (!may_be_question(command))
		return NULL;
	*kind = CALL_UNANSWERED;
	TRY(scenario_create(&here, &scenario));
	if (scenario->command_line.program_word)
		*kind = CALL_LAUNCH;
	else if (stand_in_answer(scenario, status))
		*kind = CALL_ANSWERED;
	return NULL;
}

/* klassplan $KLASSPLAN --jdk HOME --workdir . -- java ARGS */
static int judge_launch(const char *home, const struct strings *command, struct output *output)
{
	const char *text = getenv(COMMAND_VARIABLE);
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_STRINGS struct strings args = { 0 };
	AUTO_FREE char *directory = getcwd(NULL, 0);
	struct words words = { 0 };

	if (!words_split(&arena, word_of(&arena, text ?: "", NULL), &words)) {
		output_complain(output,
				error_usage("$" COMMAND_VARIABLE ": a quote is not closed"));
		return output->status;
	}
	strings_add(&args, "klassplan");
	strings_add(&args, "%s", words.count ? word_text(words.items[0]) : "check");
	strings_add(&args, "--jdk=%s", home);
	strings_add(&args, "--workdir=%s", directory ?: ".");
	for (size_t i = 1; i < words.count; i++)
		strings_add(&args, "%s", word_text(words.items[i]));
	strings_add(&args, "--");
	strings_add_all(&args, command);
	/* The command rearranges and replaces its words. */
	char **argv = arena_alloc(&arena, (args.count + 1) * sizeof(*argv));

	return command_run((int)args.count, memcpy(argv, args.items, args.count * sizeof(*argv)));
}

int stand_in_run(int argc, char **argv)
{
	const struct strings arguments = { argv + 1, argc ? (size_t)argc - 1 : 0 };
	AUTO_STRINGS struct strings command = { 0 }, jdk_pieces = { 0 };
	AUTO_FREE char *home = find_home(path_of_call());
	bool in_script_run = journal_is_kept(home);
	struct script_jdk jdk = { home };
	struct error *error = in_script_run ? journal_read_jdk(home, &jdk_pieces, &jdk) : NULL;
	struct output output = { 0 };
	enum call_kind kind = CALL_UNANSWERED;
	int status = 0;

	strings_add(&command, "%s/bin/java", home);
	strings_add_all(&command, &arguments);
	output_complain(&output, error ?: answer(&jdk, &command, &kind, &status));
	if (in_script_run)
		output_complain(&output, journal_add(home, kind, path_of_call(), &arguments));
	else if (kind == CALL_LAUNCH)
		return judge_launch(home, &command, &output);
	else if (kind == CALL_UNANSWERED && !output.status)
		output_complain(&output, error_input("it stands in for java here, and only a "
						     "running JVM could answer this call"));
	return output.status ? (int)output.status : status;
}
