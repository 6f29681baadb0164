#include "analysis/size/absence.h"

#include "analysis/size/jdk_modules.h"
#include "jdk/archive/contents.h"
#include "jdk/class_file.h"

enum {
	JAVA_6_VERSION = 50,	  /* The first with stack maps. */
	DEEPEST_HIERARCHY = 1000, /* No JVM loads a deeper one on its default stack. */
};

const struct absence_text absence_texts[ABSENCE_COUNT] = {
	[ABSENT_SHADOWED] = { "shadowed", "a class of that name was archived from elsewhere" },
	[ABSENT_AS_CUSTOM] = { "custom-loader", "they are archived only for a custom loader" },
	[ABSENT_SIGNED] = { "signed-jar", "the jar is signed", "is signed" },
	[ABSENT_NESTED] = { "nested-jar", "the jar is nested, where only a custom loader looks" },
	[ABSENT_OLD_VERSION] = { "old-class-version", "they or a supertype are from before Java 6",
				 "is too old: it has class files from before Java 6" },
	[ABSENT_NEW_VERSION] = { "new-class-version", "the class file is too new for this JDK",
				 "has class files that are too new for this JDK" },
	[ABSENT_NO_CLASS_FILE] = { "no-class-file", "the entry is no class file",
				   "has entries that are no class files" },
	[ABSENT_NOT_ON_CLASS_PATH] = { "not-on-class-path",
				       "the jar was not on the class path of the dump",
				       "was not on the class path of the dump" },
	[ABSENT_IN_FOLDER] = { "in-folder", "the JVM archives no class from a folder",
			       "is a folder instead of a jar" },
	[ABSENT_JFR_EVENT] = { "jfr-event", "the JVM archives no JFR event" },
	[ABSENT_EXCLUDED_SUPERTYPE] = { "excluded-supertype", "a supertype is left out" },
	[ABSENT_MISSING_SUPERTYPE] = { "missing-supertype", "a supertype is in none of the jars",
				       "needs supertypes that are in none of the jars" },
	[ABSENT_FAILED_VERIFICATION] = { "failed-verification",
					 "verification failed, often over a missing dependency" },
	[ABSENT_IN_ERROR_STATE] = { "in-error-state", "a static initializer threw in training" },
	[ABSENT_REDEFINED] = { "redefined", "an agent redefined them" },
	[ABSENT_GENERATED] = { "generated", "they are generated at run time" },
	[ABSENT_DUMP_ONLY] = { "dump-only", "only the dump itself uses them" },
	[ABSENT_UNSUPPORTED_LOCATION] = { "unsupported-location",
					  "they did not come from a jar file" },
	[ABSENT_NOT_LINKED] = { "not-linked", "training loaded them, but did not link them" },
	[ABSENT_NOT_FOUND] = { "not-found", "the dump did not find them on its class path" },
	[ABSENT_SKIPPED] = { "skipped", "the dump skipped them; its log says why" },
	[ABSENT_NOT_LOADED] = { "not-loaded", "probably not loaded in training" },
};

static const enum absence logged_absences[] = {
	[EXCLUSION_SIGNED] = ABSENT_SIGNED,
	[EXCLUSION_JFR_EVENT] = ABSENT_JFR_EVENT,
	[EXCLUSION_OLD_VERSION] = ABSENT_OLD_VERSION,
	[EXCLUSION_SUPERTYPE] = ABSENT_EXCLUDED_SUPERTYPE,
	[EXCLUSION_FAILED_VERIFICATION] = ABSENT_FAILED_VERIFICATION,
	[EXCLUSION_IN_ERROR_STATE] = ABSENT_IN_ERROR_STATE,
	[EXCLUSION_REDEFINED] = ABSENT_REDEFINED,
	[EXCLUSION_GENERATED] = ABSENT_GENERATED,
	[EXCLUSION_DUMP_ONLY] = ABSENT_DUMP_ONLY,
	[EXCLUSION_UNSUPPORTED_LOCATION] = ABSENT_UNSUPPORTED_LOCATION,
	[EXCLUSION_NOT_LINKED] = ABSENT_NOT_LINKED,
	[EXCLUSION_NOT_FOUND] = ABSENT_NOT_FOUND,
	[EXCLUSION_OTHER] = ABSENT_SKIPPED,
};

static const struct blame no_blame = { ABSENT_NOT_LOADED, ABSENT_NOT_LOADED };

static struct blame own_blame(enum absence reason, const struct jar_class *class)
{
	return (struct blame){ reason, reason, class ? class->jar : NULL };
}

/*
 * InstanceKlass::can_be_verified_at_dumptime(): an old class that has been linked is left out. A
 * training run links it, and so do some static dumps.
 */
static bool keeps_old_classes(const struct archive_file *file)
{
	const struct archive_header *header = &file->header;
	const struct cds_archive *archive = &header->archive;

	if (archive->kind == ARCHIVE_DYNAMIC)
		return false;
	if (archive->aot_linked == TRI_YES)
		return header->format->dialect->links_old_classes;
	return !archive_file_is_aot_cache(file) &&
	       !header->format->dialect->static_dump_drops_old_classes;
}

/* SystemDictionaryShared::check_for_exclusion_impl(), for what needs no supertype. */
static enum absence judge_class_file(const struct blamer *blamer, const struct jar_class *class)
{
	const struct archive_file *file = archive_set_highest(blamer->finder->archives);
	const struct listed_jar *jar = class->jar;

	if (jar->is_folder && !jar->custom)
		return ABSENT_IN_FOLDER;
	if (!jar->path_index && !jar->custom && !jar->nested)
		return ABSENT_NOT_ON_CLASS_PATH;
	if (jar->is_signed)
		return ABSENT_SIGNED;
	if (!class->major)
		return ABSENT_NO_CLASS_FILE;
	if (class->major < JAVA_6_VERSION && !keeps_old_classes(file))
		return ABSENT_OLD_VERSION;
	if (class_file_release(class->major) > file->header.archive.target.release.feature)
		return ABSENT_NEW_VERSION;
	return ABSENT_NOT_LOADED;
}

static struct blame blame_at(struct blamer *blamer, const char *name, const struct jar_class *class,
			     unsigned depth);

/* What a subclass of `name` would be blamed with. */
static struct blame blame_supertype(struct blamer *blamer, const char *name, unsigned depth)
{
	const struct source_finder *finder = blamer->finder;
	struct blame *known = map_find(&blamer->supertypes, name);

	if (known || depth > DEEPEST_HIERARCHY)
		return known ? *known : no_blame;
	if (text_matches(name, "jdk.jfr.Event|jdk.internal.event.Event"))
		return own_blame(ABSENT_JFR_EVENT, NULL);
	known = ARENA_NEW(blamer->arena, struct blame);
	*known = no_blame; /* In case it is its own supertype. */
	map_add(&blamer->supertypes, name, known);

	const struct jar_class *class = map_find(&finder->jars->classes, name);
	struct blame blame = blame_at(blamer, name, class, depth + 1);
	bool archived = census_find(&finder->archives->census, name, NULL);

	/* The JVM gives a subclass the same reason, even if it archived the old supertype. */
	if (blame.root == ABSENT_OLD_VERSION || blame.root == ABSENT_JFR_EVENT)
		*known = (struct blame){ blame.root, blame.root, blame.jar };
	else if (!archived && blame.reason != ABSENT_NOT_LOADED)
		*known = (struct blame){ ABSENT_EXCLUDED_SUPERTYPE, blame.root, blame.jar };
	else if (!archived && !class && blamer->knows_class_path &&
		 !jdk_module_of(name, finder->archives->base.header.archive.target.release.feature))
		*known = own_blame(ABSENT_MISSING_SUPERTYPE, NULL);
	return *known;
}

static struct blame blame_files(struct blamer *blamer, const struct jar_class *class,
				unsigned depth)
{
	struct blame blame = own_blame(judge_class_file(blamer, class), class);

	for (size_t i = 0; i < class->supertype_count && blame.reason == ABSENT_NOT_LOADED; i++) {
		struct blame inherited = blame_supertype(blamer, class->supertypes[i], depth);

		/* A custom loader may look in jars that were not named. */
		if (inherited.reason != ABSENT_MISSING_SUPERTYPE)
			blame = inherited;
		else if (class->jar->path_index)
			blame = own_blame(ABSENT_MISSING_SUPERTYPE, class);
	}
	return blame;
}

/* The log has the last word on the reason, and the class files show where that reason starts. */
static struct blame blame_at(struct blamer *blamer, const char *name, const struct jar_class *class,
			     unsigned depth)
{
	const struct class_skip *skip = blamer->log ? map_find(&blamer->log->by_name, name) : NULL;
	struct blame shown = class ? blame_files(blamer, class, depth) : no_blame;

	if (!skip)
		return shown;
	enum absence logged = logged_absences[skip->reason];
	bool is_vague = logged == ABSENT_SKIPPED || logged == ABSENT_NOT_LINKED ||
			logged == ABSENT_NOT_FOUND || logged == ABSENT_UNSUPPORTED_LOCATION;

	if (logged == ABSENT_EXCLUDED_SUPERTYPE) {
		struct blame above = blame_supertype(blamer, skip->supertype, depth);

		if (above.root != ABSENT_NOT_LOADED && above.root != ABSENT_MISSING_SUPERTYPE)
			return (struct blame){ logged, above.root, above.jar };
	}
	if (shown.reason == logged || (is_vague && shown.reason != ABSENT_NOT_LOADED))
		return (struct blame){ logged, shown.root, shown.jar };
	/* The class may be old through a supertype in a jar that was not named. */
	return own_blame(logged, logged == ABSENT_OLD_VERSION ? NULL : class);
}

struct blame blame_class(struct blamer *blamer, const char *name, const struct jar_class *class)
{
	struct blame blame = blame_at(blamer, name, class, 0);

	return blame.reason == ABSENT_NOT_LOADED && class && class->jar->nested
		       ? own_blame(ABSENT_NESTED, class)
		       : blame;
}
