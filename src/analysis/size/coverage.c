#include "analysis/size/coverage.h"

#include "analysis/size/jdk_modules.h"
#include "base/alloc.h"

/* What coverage_init() works with. */
struct survey {
	struct coverage *coverage;
	struct blamer blamer;
	struct root_cause **causes; /* By the index of the jar, or the count of jars, and reason. */
};

/* A custom loader's class has no recorded source, so it is taken to be from any jar of theirs. */
static bool is_from(const struct source_finder *finder, const struct klass *klass,
		    const struct jar_class *class)
{
	const struct listed_jar *jar = class->jar;
	int index = path_index_of(finder, klass);

	if (index != UNREGISTERED_INDEX)
		return index > 0 && index == jar->path_index;
	return jar->custom ? jars_find_custom(finder->jars, class->name) == jar : jar->nested;
}

/* The reason is ABSENCE_COUNT if the class is not missing. */
static struct blame find_absence(struct blamer *blamer, const struct jar_class *class)
{
	const struct source_finder *finder = blamer->finder;
	const struct census *census = &finder->archives->census;
	const struct klass *first = census_find(census, class->name, NULL);

	if (!first)
		return blame_class(blamer, class->name, class);
	for (const struct klass *klass = first; klass;
	     klass = census_find(census, class->name, klass)) {
		if (is_from(finder, klass, class))
			return (struct blame){ ABSENCE_COUNT };
	}
	bool as_custom =
		class->jar->path_index && path_index_of(finder, first) == UNREGISTERED_INDEX;
	enum absence reason = as_custom ? ABSENT_AS_CUSTOM : ABSENT_SHADOWED;

	return (struct blame){ reason, reason };
}

static void add_name(struct coverage *coverage, struct strings *names, char *name)
{
	*ARENA_APPEND(&coverage->arena, names->items, names->count) = name;
}

static void add_to_cause(struct survey *survey, char *name, struct blame blame)
{
	struct coverage *coverage = survey->coverage;
	const struct jars *jars = survey->blamer.finder->jars;
	const struct absence_text *texts = &absence_texts[blame.root];
	const struct listed_jar *jar = texts->of_jar ? blame.jar : NULL;
	size_t row = jar ? (size_t)(jar - jars->items) : jars->count;
	struct root_cause **cause = &survey->causes[row * ABSENCE_COUNT + blame.root];

	if (blame.root == ABSENT_NOT_LOADED)
		return;
	if (!*cause) {
		*cause = ARENA_NEW(&coverage->arena, struct root_cause);
		**cause = (struct root_cause){
			blame.root,
			jar,
			jar ? arena_format(&coverage->arena, "%s %s", jar_short_name(jar->path),
					   texts->of_jar)
			    : texts->cause,
		};
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
		*ARENA_APPEND(&coverage->arena, coverage->causes, coverage->cause_count) = *cause;
	}
	add_name(coverage, &(*cause)->classes, name);
	(*cause)->logged += survey->blamer.log && map_find(&survey->blamer.log->by_name, name);
}

static void survey_jar(struct survey *survey, struct jar_coverage *item)
{
	for (size_t i = 0; i < item->jar->count; i++) {
		const struct jar_class *class = &item->jar->classes[i];
		struct blame blame = find_absence(&survey->blamer, class);

		if (blame.reason == ABSENCE_COUNT) {
			item->archived++;
			continue;
		}
		add_name(survey->coverage, &item->missing[blame.reason], class->name);
		add_to_cause(survey, class->name, blame);
	}
}

/* Adds the classes that the log names and that no jar has, such as the JDK's and proxies. */
static void survey_log(struct survey *survey, struct findings *findings)
{
	const struct source_finder *finder = survey->blamer.finder;
	int feature = finder->archives->base.header.archive.target.release.feature;
	size_t named = 0, in_jars = 0, strangers = 0;

	for (struct class_skip *skip = survey->blamer.log->first; skip; skip = skip->next) {
		bool in_jar = map_find(&finder->jars->classes, skip->name);

		in_jars += in_jar;
		named += in_jar || skip->reason != EXCLUSION_OTHER;
		if (in_jar || skip->reason == EXCLUSION_OTHER ||
		    census_find(&finder->archives->census, skip->name, NULL))
			continue;
		add_to_cause(survey, skip->name, blame_class(&survey->blamer, skip->name, NULL));
		strangers += skip->reason != EXCLUSION_GENERATED &&
			     skip->reason != EXCLUSION_UNSUPPORTED_LOCATION &&
			     !jdk_module_of(skip->name, feature);
	}
	if (!named)
		finding_set_fix(findings_add(findings, FINDING_LOG_DOES_NOT_FIT,
					     "No line of --dump-log names a class that the JVM "
					     "skipped: it skipped none, or this is another log."),
				"train with -Xlog:cds, and from JDK 25 also -Xlog:aot");
	else if (strangers && !in_jars)
		finding_set_fix(findings_add(findings, FINDING_LOG_DOES_NOT_FIT,
					     "--dump-log names %zu classes that are not the JDK's, "
					     "and no jar has any of them: the log is of another "
					     "application, or a custom loader defined them.",
					     strangers),
				"give the log of this archive's dump, or the jars with --jars");
}

static int by_count(const void *left, const void *right)
{
	const struct root_cause *a = *(struct root_cause *const *)left;
	const struct root_cause *b = *(struct root_cause *const *)right;
	/* What the log names was loaded in training, and so is a real loss. */
	int order = compare_u64(b->logged, a->logged)
			    ?: compare_u64(b->classes.count, a->classes.count);

	return order ?: strcmp(a->text, b->text) ?: (a->jar > b->jar) - (a->jar < b->jar);
}

static void judge_jar(const struct jar_coverage *coverage, struct findings *findings)
{
	const struct listed_jar *jar = coverage->jar;

	if (jar->error) {
		struct finding *finding =
			findings_add(findings, FINDING_JAR_UNREADABLE,
				     "%s, so its share is not known.", jar->error->message);

		if (jar->error->number)
			finding_set_fix(finding,
					"say where the jars are with --root, --workdir or --jars");
	}
	if (jar->changed)
		findings_add(findings, FINDING_JAR_CHANGED,
			     "%s has changed since the dump; its classes are those of today.",
			     jar->path);
	if (coverage->missing[ABSENT_SIGNED].count)
		finding_set_fix(findings_add(findings, FINDING_SIGNED_JAR,
					     "%s is signed, and the JVM archives no signed class.",
					     jar->path),
				"remove the signature files from META-INF, if nothing checks them");
}

static void judge_nested_jars(const struct coverage *coverage, struct findings *findings)
{
	const struct listed_jar *first_nested = NULL;
	size_t nested_missing = 0, nested_archived = 0;

	for (size_t i = 0; i < coverage->count; i++) {
		const struct jar_coverage *item = &coverage->items[i];

		if (!first_nested && item->missing[ABSENT_NESTED].count)
			first_nested = item->jar;
		nested_missing += item->missing[ABSENT_NESTED].count;
		nested_archived += item->jar->nested ? item->archived : 0;
	}
	if (first_nested)
		finding_set_fix(
			findings_add(
				findings, FINDING_NESTED_JARS,
				"The archive lacks %zu classes, and holds %zu, that are nested in "
				"a fat jar, as in %s. Only a custom loader finds them there; a "
				"class list leaves its classes out, and none is AOT-linked.",
				nested_missing, nested_archived, first_nested->path),
			"unpack the jar and train on its parts; for Spring Boot, java "
			"-Djarmode=tools -jar app.jar extract");
}

void coverage_init(struct coverage *coverage, const struct source_finder *finder,
		   const struct dump_log *log, struct findings *findings)
{
	const struct jars *jars = finder->jars;
	AUTO_FREE struct root_cause **causes =
		xcalloc((jars->count + 1) * ABSENCE_COUNT, sizeof(struct root_cause *));
	struct survey survey = { coverage,
				 { finder, log, &coverage->arena, .knows_class_path = true },
				 causes };

	*coverage = (struct coverage){ .count = jars->count };
	coverage->items = arena_alloc(&coverage->arena, jars->count * sizeof(*coverage->items));
	for (size_t i = 0; i < jars->count; i++)
		survey.blamer.knows_class_path &= !jars->items[i].error;
	for (size_t i = 0; i < jars->count; i++) {
		coverage->items[i].jar = &jars->items[i];
		survey_jar(&survey, &coverage->items[i]);
		judge_jar(&coverage->items[i], findings);
	}
	judge_nested_jars(coverage, findings);
	if (log)
		survey_log(&survey, findings);
	map_deinit(&survey.blamer.supertypes);
	for (size_t i = 0; i < coverage->cause_count; i++)
		strings_sort(&coverage->causes[i]->classes);
	SORT(coverage->causes, coverage->cause_count, by_count);
}

enum absence coverage_main_absence(const struct jar_coverage *coverage)
{
	enum absence most = ABSENT_NOT_LOADED;

	for (enum absence absence = 0; absence < ABSENCE_COUNT; absence++) {
		if (coverage->missing[absence].count > coverage->missing[most].count)
			most = absence;
	}
	return most;
}
