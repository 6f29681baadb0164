#include "analysis/size/coverage.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
	JAVA_6_VERSION = 50, /* The first with stack maps. */
	MAJOR_OF_RELEASE_0 = 44,
};

/* SystemDictionaryShared::check_for_exclusion_impl() leaves out signed classes and old ones. */
const struct absence_text absence_texts[ABSENCE_COUNT] = {
	[ABSENT_SHADOWED] = { "shadowed", "a class of that name was archived from elsewhere" },
	[ABSENT_AS_CUSTOM] = { "custom-loader", "archived only for a custom loader" },
	[ABSENT_SIGNED] = { "signed-jar", "the jar is signed" },
	[ABSENT_NESTED] = { "nested-jar", "nested in a jar, where only a custom loader looks" },
	[ABSENT_OLD_VERSION] = { "old-class-version",
				 "a class file from before Java 6 is left out once it is linked" },
	[ABSENT_NEW_VERSION] = { "new-class-version", "the class file is too new for this JDK" },
	[ABSENT_NO_CLASS_FILE] = { "no-class-file", "the entry is no class file" },
	[ABSENT_NOT_ON_CLASS_PATH] = { "not-on-class-path",
				       "the jar was not on the class path of the dump" },
	[ABSENT_NOT_LOADED] = { "not-loaded", "probably not loaded in training" },
};

/* A custom loader's class has no recorded source, so it is taken to be from any jar of theirs. */
static bool is_from(const struct source_finder *finder, const struct klass *klass,
		    const struct jar_class *class)
{
	const struct listed_jar *jar = class->jar;
	int index = path_index_of(finder, klass);

	if (index != UNREGISTERED_INDEX)
		return index > 0 && index == jar->path_index;
	return jar->custom ? jars_find(finder->jars, class->name) == jar : jar->nested;
}

/* ABSENCE_COUNT if it is not missing. */
static enum absence find_absence(const struct source_finder *finder, const struct jar_class *class)
{
	const struct census *census = &finder->archives->census;
	const struct archive_header *header = &archive_set_highest(finder->archives)->header;
	const struct archive *archive = &header->archive;
	const struct klass *first = census_find(census, class->name, NULL);
	const struct listed_jar *jar = class->jar;

	for (const struct klass *klass = first; klass;
	     klass = census_find(census, class->name, klass)) {
		if (is_from(finder, klass, class))
			return ABSENCE_COUNT;
	}
	if (first)
		return jar->path_index && path_index_of(finder, first) == UNREGISTERED_INDEX
			       ? ABSENT_AS_CUSTOM
			       : ABSENT_SHADOWED;
	if (!jar->path_index && !jar->custom && !jar->nested)
		return ABSENT_NOT_ON_CLASS_PATH;
	if (jar->is_signed)
		return ABSENT_SIGNED;
	if (!class->major)
		return ABSENT_NO_CLASS_FILE;
	if (class->major < JAVA_6_VERSION &&
	    !(header->format->dialect->links_old_classes && archive->kind != ARCHIVE_DYNAMIC &&
	      archive->aot_linked == TRI_YES))
		return ABSENT_OLD_VERSION;
	if (class->major > archive->target.release.feature + MAJOR_OF_RELEASE_0)
		return ABSENT_NEW_VERSION;
	return jar->nested ? ABSENT_NESTED : ABSENT_NOT_LOADED;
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

void coverage_init(struct coverage *coverage, const struct source_finder *finder,
		   struct findings *findings)
{
	const struct jars *jars = finder->jars;
	const struct listed_jar *first_nested = NULL;
	size_t nested_missing = 0, nested_archived = 0;

	*coverage =
		(struct coverage){ xcalloc(jars->count, sizeof(*coverage->items)), jars->count };
	for (size_t i = 0; i < jars->count; i++) {
		struct jar_coverage *item = &coverage->items[i];
		const struct listed_jar *jar = item->jar = &jars->items[i];

		for (size_t j = 0; j < jar->count; j++) {
			enum absence absence = find_absence(finder, &jar->classes[j]);

			if (absence == ABSENCE_COUNT)
				item->archived++;
			else
				strings_add(&item->missing[absence], "%s", jar->classes[j].name);
		}
		judge_jar(item, findings);
		if (!first_nested && item->missing[ABSENT_NESTED].count)
			first_nested = jar;
		nested_missing += item->missing[ABSENT_NESTED].count;
		nested_archived += jar->nested ? item->archived : 0;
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

void coverage_deinit(struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->count; i++) {
		for (size_t j = 0; j < ABSENCE_COUNT; j++)
			strings_deinit(&coverage->items[i].missing[j]);
	}
	free(coverage->items);
	*coverage = (struct coverage){ 0 };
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
