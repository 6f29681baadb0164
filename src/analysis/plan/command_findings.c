/* What is amiss in the words of a launch, before the JVM ever sees them. */
#include <ctype.h>
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "io/limits.h"
#include "io/sysroot/mounts.h"

enum { QUOTED_BYTES = 200 };

static char *quote(const char *words)
{
	return xformat("`%.*s%s`", QUOTED_BYTES, words, strlen(words) > QUOTED_BYTES ? " ..." : "");
}

/* The text comes from the image, and the command will be pasted into a shell. */
static const char *shell_word(struct arena *arena, const char *text)
{
	return arena_adopt(arena, shell_quote(text, "_-+./:@"));
}

/* The fix for a part of a launch that cannot be read: `fix` on this host, and for an image the
 * command that puts klassplan in the place of java. */
static const char *stand_in_advice(const struct scenario *scenario, struct findings *findings,
				   const char *fix)
{
	const struct inputs *inputs = scenario->deployment->inputs;
	const struct location *home = scenario->jdk.home;
	const char *tag = inputs->image.tag;
	struct arena *arena = &findings->arena;
	AUTO_FREE struct location *named =
		home && home->sysroot.image ? location_join(home, "bin/java") : NULL;
	AUTO_FREE struct location *java = named ? location_resolve(named) : NULL;
	bool refuses_run_script = scenario->sysroot.root || scenario->request->pods.count;

	if (!java || (fix && !strcmp(fix, FIX_WAIT_FOR_JAVA)))
		return refuses_run_script && !strcmp(fix, FIX_RUN_SCRIPT) ? FIX_GIVE_JAVA : fix;
	return arena_format(
		arena,
		"give the java command that results after --, or let a static "
		"klassplan stand in for "
		"java%s: docker run --rm -v \"$(command -v klassplan)\":%s:ro -e "
		"KLASSPLAN='check%s' %s",
		scenario->request->pods.count ? ", adding the pod's variables and limits" : "",
		shell_word(arena, java->path), findings->criteria.strict ? " --strict" : "",
		tag && *tag != '-' ? shell_word(arena, tag) : "IMAGE");
}

/* The first gap may be the cause of the others, so they share its finding. */
static void report_gaps(const struct scenario *scenario, struct findings *findings)
{
	const struct launcher *launcher = &scenario->launcher;
	AUTO_STRINGS struct strings later = { 0 };
	const struct launch_gap *first = &launcher->gaps[0];

	if (first->fails) {
		findings_add_with_fix(findings, FINDING_LAUNCH_FAILS, first->fix,
				      "The launch fails: %s %s.", first->words, first->reason);
		return;
	}
	for (size_t i = 1; i < launcher->gap_count; i++)
		strings_add(&later, "%s", launcher->gaps[i].words);
	findings_add_with_fix(findings, FINDING_LAUNCH_NOT_READ,
			      stand_in_advice(scenario, findings, first->fix),
			      "The launch was not read whole: %s %s.%s%s%s", first->words,
			      first->reason, later.count ? " Also not read: " : "",
			      strings_joined(&later, ", "), later.count ? "." : "");
}

/* Words that one fix would settle, such as all from one ConfigMap, share a finding. */
void judge_unknown_words(const struct scenario *scenario, struct findings *findings)
{
	const struct words *words = &scenario->command_line.unknown;
	const struct place *last = NULL;
	struct finding *finding = NULL;

	for (size_t i = 0; i < min_u64(words->count, LIMIT_NAMES_LISTED); i++) {
		const struct word *word = words->items[i];
		const struct place *place = word_place(word, word_known_length(word));
		AUTO_FREE char *where =
			place->line ? xformat(" (%s, line %u)", place->name, place->line)
				    : xstrdup("");

		if (!last || strcmp(last->fix ?: "", place->fix ?: "") != 0) {
			const char *fix = place->fix ?: FIX_GIVE_JAVA;

			if (!strcmp(fix, FIX_RUN_SCRIPT))
				fix = stand_in_advice(scenario, findings, fix);
			finding = findings_add_with_fix(
				findings, FINDING_VALUE_NOT_KNOWN, fix,
				"%s depends on %s%s, which is not known.",
				word_known_length(word) ? option_display(word) : "The launch",
				place->unknown, where);
		} else if (strcmp(last->unknown, place->unknown) != 0) {
			finding_append(finding, " Nor is %s.", place->unknown);
		}
		last = place;
	}
}

/* Java's identifiers, and the dots or slashes between them. Any letter beyond ASCII may follow. */
static bool may_name_class(const char *word)
{
	if (text_matches(word, "*.jar|*.war|*.jsa|*.aot|*.class"))
		return false;
	for (const char *at = word; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("_$./", *at) && isascii(*at))
			return false;
	}
	/* Likelier than a class: a path, a variable, a second command, or a typographic dash. */
	return !strchr("0123456789./$", *word) && strcmp(word, "java") != 0 &&
	       !after_prefix(word, "\xe2\x80");
}

/* An option of the JVM's that no application has, also with its dash lost or typographic. */
static bool is_jvm_option(const char *word)
{
	const char *name = word;

	while (*name && !isalnum((unsigned char)*name))
		name++;
	AUTO_FREE char *dashed = xformat("-%s", name);

	switch (option_rule_of(*name == 'X' ? dashed : word)->id) {
	case OPTION_FLAG:
	case OPTION_OPTIONS_FILE:
	case OPTION_SHARE:
	case OPTION_BOOT_APPEND:
	case OPTION_JAVA_AGENT:
	case OPTION_NATIVE_AGENT:
	case OPTION_AGENT_PATH:
	case OPTION_ADD_MODULES:
	case OPTION_ADD_OPENS:
	case OPTION_ADD_EXPORTS:
	case OPTION_PREVIEW:
		return true;
	case OPTION_SIZE:
		return *name == 'X';
	default:
		return false;
	}
}

/* The first word that is no option ends the JVM's options, whatever it is. */
static void review_program(const struct command_line *line, struct findings *findings)
{
	AUTO_STRINGS struct strings flags = { 0 };
	AUTO_FREE char *name = word_withholds(line->program_word)
				       ? xstrdup("A word that only --show-values repeats")
				       : quote(word_display(line->program_word, SIZE_MAX));

	if (line->names_class && (!may_name_class(line->program) || is_jvm_option(line->program))) {
		findings_add_with_fix(findings, FINDING_NO_CLASS_NAME,
				      *line->program == '$'
					      ? "only a shell expands variables: use sh -c, or "
						"write the value out"
					      : "correct or remove it; a jar follows -jar, and an "
						"archive -XX:SharedArchiveFile= or -XX:AOTCache=",
				      "%s is no option, so java takes it for the main class, and "
				      "all that follows for the program's arguments.",
				      name);
		return;
	}
	for (size_t i = 0; i < line->arguments.count; i++) {
		if (is_jvm_option(word_text(line->arguments.items[i])))
			strings_add(&flags, "%s", option_display(line->arguments.items[i]));
	}
	if (flags.count)
		findings_add_with_fix(
			findings, FINDING_FLAG_AFTER_PROGRAM,
			"put the JVM's options before the main class, -jar or -m",
			"What follows %s goes to the program, and not to the JVM: %s.",
			word_withholds(line->program_word)
				? "the main class"
				: word_display(line->program_word, SIZE_MAX),
			strings_joined(&flags, " "));
}

void judge_command(const struct scenario *scenario, struct findings *findings)
{
	const struct launcher *launcher = &scenario->launcher;
	const struct mounts *mounts = scenario->sysroot.mounts;
	AUTO_FREE char *unset = strings_join(&launcher->unset, ", $");

	if (judge_container(scenario, findings))
		return;
	if (launcher->gap_count)
		report_gaps(scenario, findings);
	else if (launcher->word && scenario->origin.jdk == ORIGIN_HOST &&
		 (scenario->jdk.home ||
		  (scenario->sysroot.image && scenario->origin.release != ORIGIN_GIVEN)))
		findings_add_with_fix(findings, FINDING_LAUNCH_NOT_READ, "name the JDK with --jdk",
				      "`%s` is missing, %sor a script and not a JDK's own "
				      "launcher, so it is not known which JVM runs.",
				      launcher->word,
				      mounts && mounts->count ? "in a volume, " : "");
	/* An image and its manifest give every variable, so one that they lack is simply unset. */
	if (launcher->unset.count && !scenario->sysroot.image)
		findings_add_with_fix(findings, FINDING_UNSET_VARIABLE,
				      "put NAME=value before the command, or NAME= if it is empty",
				      "Not set, and so taken to be empty: $%s.", unset);
	/* A JVM that runs has found its program, and gaps may have left any word in its place. */
	if (scenario->command_line.program && !scenario->running && !launcher->gap_count)
		review_program(&scenario->command_line, findings);
}
