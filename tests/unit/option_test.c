/* The option table, and what flags_parse() makes of it. Verdicts are those of JDK 17 to 27. */
#include "model/options/option.h"

#include <string.h>

#include "base/alloc.h"
#include "suite.h"

struct parsed {
	struct jvm_options options;
	struct flags flags;
	struct messages messages;
};

static void parsed_init(struct parsed *parsed, int feature, const char *words)
{
	struct target target = { .cpu = &cpu_x86_64, &system_linux, &variant_server };
	AUTO_FREE char *copy = xstrdup(words);

	*parsed = (struct parsed){ 0 };
	assert_success(release_parse(label_format("%d", feature).text, &target.release));
	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		options_add_text(&parsed->options, word, (struct option_origin){ 0 });
	flags_init(&parsed->flags, &target);
	flags_parse(&parsed->flags, &target, &parsed->options, &parsed->messages);
}

static void parsed_deinit(struct parsed *parsed)
{
	messages_deinit(&parsed->messages);
	options_deinit(&parsed->options);
}

static bool same_outcome(const struct parsed *one, const struct parsed *other)
{
	const struct flags *a = &one->flags, *b = &other->flags;

	for (enum flag_id id = 0; id < FLAG_COUNT; id++) {
		if (a->of[id].given != b->of[id].given || a->of[id].number != b->of[id].number)
			return false;
	}
	return a->share == b->share && a->share_given == b->share_given &&
	       a->interpreted == b->interpreted && a->preview == b->preview &&
	       !a->module_option == !b->module_option &&
	       one->messages.count == other->messages.count;
}

static bool changes(int feature, const char *before, const char *word)
{
	AUTO_FREE char *both = xformat("%s %s", before, word);
	CLEANUP(parsed_deinit) struct parsed without, with;

	parsed_init(&without, feature, before);
	parsed_init(&with, feature, both);
	return !same_outcome(&without, &with);
}

static char *sample_of(const struct option_rule *rule, const char *spelling)
{
	if (rule->values)
		return xformat("%s%.*s", spelling, (int)strcspn(rule->values, "|"), rule->values);
	if (rule->form == FORM_NEXT) {
		AUTO_ARENA struct arena arena = { 0 };

		return xstrdup(word_text(option_join(spelling, word_of(&arena, "a/b=c", NULL))));
	}
	if (rule->form != FORM_JOINED)
		return xstrdup(spelling);
	return xformat("%s%s", spelling, rule->id == OPTION_FLAG ? "NewSize=64m" : "64m");
}

/* That something asks for each of the other ids is a test in tests/cli/test_options.py. */
START_TEST(each_spelling_is_applied_or_declared_to_have_no_effect)
{
	for (const struct option_rule *rule = option_table; rule->spellings; rule++) {
		AUTO_FREE char *copy = xstrdup(rule->spellings);
		int feature = rule->until ?: rule->fatal_since ?: rule->since ?: 25;
		bool applied = (rule->id > OPTION_NO_EFFECT && rule->id <= OPTION_PREVIEW) ||
			       rule->bans == BANS_CDS || rule->fatal_since;

		for (char *rest = copy, *spelling; (spelling = strsep(&rest, " "));) {
			AUTO_FREE char *word = sample_of(rule, spelling);

			ck_assert_msg(option_rule_of(word) == rule, "an earlier row hides %s",
				      word);
			ck_assert_msg(applied == (changes(feature, "-Xint", word) ||
						  changes(feature, "-Xmixed", word)),
				      "%s is %s", word, applied ? "ignored" : "not without effect");
		}
	}
}
END_TEST

static const struct {
	const char *words, *same_as;
} synonyms[] = {
	{ "-verify", "-Xverify:all" },
	{ "-verify -verifyremote", "-Xverify:remote" },
	{ "-Xmaxjitcodesize64m", "-XX:ReservedCodeCacheSize=64m" },
	{ "-mx1g -ms8m -ss1025", "-Xmx1g -Xms8m -XX:ThreadStackSize=2" },
	{ "-Xshare:dump -Xshare:off", "-Xshare:dump" },
};

START_TEST(other_spellings_set_the_same_flags)
{
	CLEANUP(parsed_deinit) struct parsed one, other;

	parsed_init(&one, 25, synonyms[_i].words);
	parsed_init(&other, 25, synonyms[_i].same_as);
	ck_assert(same_outcome(&one, &other));
	ck_assert_uint_eq(one.messages.count, 0);
}
END_TEST

START_TEST(a_flag_knows_the_option_that_set_it)
{
	CLEANUP(parsed_deinit) struct parsed parsed;

	parsed_init(&parsed, 25, "-Xmx1g -XX:MaxHeapSize=2g -XX:SharedArchiveFile:=a.jsa");
	ck_assert_str_eq(parsed.flags.of[FLAG_MAX_HEAP].option->display, "-XX:MaxHeapSize=2g");
	ck_assert_str_eq(parsed.flags.of[FLAG_SHARED_ARCHIVE].text, "a.jsa");
	ck_assert_ptr_null(parsed.flags.of[FLAG_INITIAL_HEAP].option);
}
END_TEST

static const struct {
	int feature;
	const char *words;
	const char *refusal; /* NULL: the JVM starts. */
} verdicts[] = {
	{ 25, "-XX:MaxHeapSize:=1g", "Unrecognized VM option 'MaxHeapSize:=1g'" },
	{ 25, "-XX:MaxHeapSize:=1g -XX:+IgnoreUnrecognizedVMOptions" },
	{ 25, "-Xmaxjitcodesize=64m", "Invalid maximum code cache size: -Xmaxjitcodesize=64m" },
	{ 25, "-XX:#+UseZGC" },
	{ 25, "-Xrs:1", "Unrecognized option: -Xrs:1" },
	{ 25, "-cp=a", "Unrecognized option: -cp=a" },
	{ 25, "-Xverify:some", "Unrecognized verification option: -Xverify:some" },
	{ 25, "-Xbootclasspath/p:a -XX:+IgnoreUnrecognizedVMOptions",
	  "-Xbootclasspath/p is no longer a supported option." },
	{ 25, "-Djava.ext.dirs=" },
	{ 25, "--finalization=never", "Invalid finalization value" },
	{ 25, "--add-opens=java.base/java.lang", "Unable to parse --add-opens" },
	{ 23, "-Djava.security.manager=allow" },
	{ 24, "-Djava.security.manager=disallow" },
	{ 24, "-Djava.security.manager=allow",
	  "A command line option has attempted to allow or enable the Security Manager." },
	{ 17, "-XX:+UseConcMarkSweepGC", "Unrecognized VM option 'UseConcMarkSweepGC'" },
	{ 17, "-XX:MaxPermSize=1g", "Unrecognized VM option 'MaxPermSize=1g'" },
	{ 17, "-XX:MaxRAMPercentage=.5", "Improperly specified VM option 'MaxRAMPercentage=.5'" },
	{ 17, "-XX:MaxRAMPercentage=1e1", "Improperly specified VM option 'MaxRAMPercentage=1e1'" },
	{ 17, "-XX:MaxRAMPercentage=75 -XX:ActiveProcessorCount=4294967296" },
	{ 21, "-XX:MaxRAMPercentage=.5 -XX:ActiveProcessorCount=-1" },
	{ 21, "-XX:ActiveProcessorCount=4294967296",
	  "Improperly specified VM option 'ActiveProcessorCount=4294967296'" },
	{ 25, "-XX:TieredStopAtLevel=-1",
	  "intx TieredStopAtLevel=-1 is outside the allowed range [ 0 ... 4 ]; Improperly "
	  "specified VM option 'TieredStopAtLevel=-1'" },
	{ 26, "-XX:AOTMode=required",
	  "Unrecognized value required for AOTMode. Must be one of the following: off, record, "
	  "create, auto, on; Improperly specified VM option 'AOTMode=required'" },
	{ 27, "-XX:AOTMode=required" },
	{ 26, "-noclassgc -verifyremote" },
	{ 27, "-noclassgc", "Unrecognized option: -noclassgc" },
	{ 27, "-verifyremote", "Unrecognized option: -verifyremote" },
	{ 22, "-Xnoagent" },
	{ 23, "-Xnoagent", "Unrecognized option: -Xnoagent" },
	{ 23, "-Xfuture" },
	{ 24, "-Xfuture", "Unrecognized option: -Xfuture" },
	{ 26, "-Xverify:none -noverify" },
	{ 27, "-Xverify:none", "Unrecognized verification option: -Xverify:none" },
	{ 27, "-noverify", "Unrecognized option: -noverify" },
};

START_TEST(options_are_refused_in_the_words_of_the_jvm)
{
	CLEANUP(parsed_deinit) struct parsed parsed;

	words_show_values(true);
	parsed_init(&parsed, verdicts[_i].feature, verdicts[_i].words);
	const struct message *fatal = messages_fatal(&parsed.messages);

	ck_assert_pstr_eq(fatal ? fatal->text : NULL, verdicts[_i].refusal);
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("option", &tcase);

	tcase_add_test(tcase, each_spelling_is_applied_or_declared_to_have_no_effect);
	tcase_add_table_test(tcase, other_spellings_set_the_same_flags, synonyms);
	tcase_add_test(tcase, a_flag_knows_the_option_that_set_it);
	tcase_add_table_test(tcase, options_are_refused_in_the_words_of_the_jvm, verdicts);
	return suite;
}
