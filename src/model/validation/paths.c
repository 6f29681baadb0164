/*
 * The recorded boot class path, class path and module path against the run's. The JVM's rules were
 * rewritten for JDK 25 (JDK-8280682), so there are two sets of them.
 */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "model/options/option.h"
#include "model/validation/validation.h"

enum { MOST_FILES_NAMED = 10 };

/* A wrong directory or a careless copy does one of the first three to every jar. */
enum change { CHANGE_MISSING, CHANGE_OUT_OF_REACH, CHANGE_OF_TIME, CHANGE_OTHER, CHANGE_COUNT };

/* Files that have changed in the same way, and so most likely from one cause. */
struct changed_files {
	const struct path_entry *entry; /* Of the first. */
	const struct file_state *file;
	struct strings others;
};

struct comparison {
	struct validator *validator;
	const struct class_path *recorded;
	const struct run_facts *run;
	const struct path_traits *rules;
	const struct strings *boot, *app; /* The run's. */

	enum cds_test test;
	const char *at_stake; /* What needs the module path, once that is compared. */
	enum loss loss;	      /* What a difference comes to. */
	struct changed_files changed[CHANGE_COUNT];
	size_t others_told; /* Those of CHANGE_OTHER get a mismatch each, at first. */
};

#define differ(comparison, ...) \
	mismatch_add((comparison)->validator, (comparison)->test, (comparison)->loss, __VA_ARGS__)

/* Files. */

static struct label time_label(uint64_t seconds, uint32_t ticks)
{
	struct label label = label_format("%" PRIu64, seconds);
	time_t time = (time_t)seconds;
	struct tm parts;

	if (!gmtime_r(&time, &parts))
		return label;
	strftime(label.text, sizeof(label.text), "%F %T", &parts);
	return ticks ? label_format("%s.%07" PRIu32 " UTC", label.text, ticks)
		     : label_format("%s UTC", label.text);
}

/*
 * SharedClassPathEntry::validate(), and from 25 AOTClassLocation::check(). Returns a clause on how
 * the file differs from the recorded one, or NULL.
 */
static char *find_difference(const struct comparison *comparison, const struct path_entry *entry,
			     const struct file_state *file)
{
	if (entry->type == PATH_ABSENT)
		return file->exists ? xstrdup("as absent, but it now exists") : NULL;
	if (!file->exists && file->obstacle)
		return xformat("in its path, but it cannot be reached (%s)",
			       strerror(file->obstacle));
	if (!file->exists)
		return xstrdup("in its path, but it is missing");
	if (file->is_directory != (entry->type == PATH_DIRECTORY))
		return xformat("as a %s, but it no longer is one", path_type_name(entry->type));
	if (file->is_directory)
		return file->is_empty ? NULL
				      : xstrdup("as an empty directory, but it is not empty");
	/* SharedClassPathEntry::has_timestamp(): a time of 0 stood for none. */
	bool same_time = (entry->mtime == file->mtime && entry->mtime_ticks == file->mtime_ticks) ||
			 (!entry->mtime && !comparison->rules->uses_class_locations);

	if (entry->size == file->size && same_time)
		return NULL;
	if (entry->size == file->size)
		return xformat("with mtime %s, but it now has %s",
			       time_label(entry->mtime, entry->mtime_ticks).text,
			       time_label(file->mtime, file->mtime_ticks).text);
	if (same_time)
		return xformat("at %" PRIu64 " bytes, but it now has %" PRIu64, entry->size,
			       file->size);
	return xformat("at %" PRIu64 " bytes and mtime %s, but it now has %" PRIu64 " and %s",
		       entry->size, time_label(entry->mtime, entry->mtime_ticks).text, file->size,
		       time_label(file->mtime, file->mtime_ticks).text);
}

/* "a, b and 12 more". The caller frees it. */
static char *name_some(const struct strings *paths)
{
	struct strings named = { paths->items, min_u64(paths->count, MOST_FILES_NAMED) };
	AUTO_FREE char *list = strings_join(&named, ", ");

	return named.count < paths->count
		       ? xformat("%s and %zu more", list, paths->count - named.count)
		       : xstrdup(list);
}

static void tell_change(struct comparison *comparison, enum change change)
{
	struct changed_files *changed = &comparison->changed[change];
	struct validator *validator = comparison->validator;
	AUTO_FREE char *difference = find_difference(comparison, changed->entry, changed->file);
	AUTO_FREE char *others = name_some(&changed->others);

	differ(comparison, "recorded %s %s%s%s", changed->file->path, difference,
	       *others ? ". Likewise " : "", others);
	struct mismatch *mismatch = &validator->found->items[validator->found->count - 1];

	mismatch->path = changed->file->path;
	if (change == CHANGE_OF_TIME && mismatch->loss == LOSS_UNNOTICED)
		mismatch->loss = LOSS_UNNOTICED_TIME;
	if (change == CHANGE_OF_TIME && *others)
		mismatch_remedy(validator, "if they are the same jars, copy them with their times, "
					   "as cp -p does; else dump the archive again");
	else if (change == CHANGE_OF_TIME)
		mismatch_remedy(
			validator,
			"if it is the same jar, set its time with touch -d '%s', or copy "
			"it with its times; else dump the archive again",
			time_label(changed->entry->mtime, changed->entry->mtime_ticks).text);
	else if (change == CHANGE_OUT_OF_REACH)
		mismatch_remedy(validator, "mend the links and permissions on the way to it");
	else if (change == CHANGE_MISSING)
		mismatch_remedy(validator,
				"put %s there; or say where to look, with --root and --workdir",
				*others ? "them" : "it");
	else
		mismatch_remedy(validator, "restore it, or dump the archive again");
	strings_deinit(&changed->others);
	changed->entry = NULL;
}

static void compare_file(struct comparison *comparison, const struct path_entry *entry,
			 const char *path)
{
	const struct file_state *file = run_file(comparison->run, path);
	AUTO_FREE char *difference =
		comparison->run->knows_files ? find_difference(comparison, entry, file) : NULL;
	bool same_size =
		entry->type == PATH_FILE && !file->is_directory && entry->size == file->size;
	enum change change = file->exists     ? (same_size ? CHANGE_OF_TIME : CHANGE_OTHER)
			     : file->obstacle ? CHANGE_OUT_OF_REACH
					      : CHANGE_MISSING;
	struct changed_files *changed = &comparison->changed[change];

	if (!difference)
		return;
	if (changed->entry)
		strings_add(&changed->others, "%s", path);
	else
		*changed = (struct changed_files){ entry, file };
	if (change == CHANGE_OTHER && ++comparison->others_told < MOST_FILES_NAMED)
		tell_change(comparison, change);
}

static void finish_files(struct comparison *comparison)
{
	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		if (comparison->changed[change].entry)
			tell_change(comparison, change);
	}
}

/* Order. */

/* To AOTClassLocationConfig::file_exists(), an empty file is none. */
static bool exists(const struct comparison *comparison, const char *path)
{
	const struct file_state *file = run_file(comparison->run, path);

	return file->exists && (file->size || !comparison->rules->uses_class_locations);
}

/*
 * FileMapInfo::create_path_array(). A path that is the `expected` one by name stays even if nothing
 * is there, since compare_file() tells of that.
 */
static void keep_existing(const struct comparison *comparison, const struct strings *paths,
			  const struct strings *expected, struct strings *kept)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];
		const struct file_state *file = run_file(comparison->run, path);
		bool is_next = kept->count < expected->count &&
			       !strcmp(expected->items[kept->count], path);

		if (comparison->recorded->skips_non_jars
			    ? file->is_jar || (is_next && !file->is_directory)
			    : is_next || exists(comparison, path))
			strings_add(kept, "%s", path);
	}
}

static bool lists(const struct strings *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++) {
		if (!strcmp(paths->items[i], path))
			return true;
	}
	return false;
}

/* The agent whose manifest puts `path` on the boot class path, or NULL. */
static const struct agent *agent_adding(const struct run_facts *run, const char *path)
{
	for (size_t i = 0; i < run->agent_count; i++) {
		if (lists(&run->agents[i].boot, path))
			return &run->agents[i];
	}
	return NULL;
}

/* JLI_WildcardExpandClasspath() lists the jars in whatever order the file system has them. */
static void tell_added_jars(struct comparison *comparison, bool out_of_order)
{
	AUTO_FREE char *added = name_some(&comparison->run->added_jars);

	mismatch_add(comparison->validator, TEST_CLASS_PATH,
		     out_of_order ? comparison->loss : LOSS_ARCHIVE_ELSEWHERE,
		     "was dumped without %s, which a wildcard now lists%s", added,
		     out_of_order ? " before a recorded jar"
				  : ". The archive is lost wherever the file system lists it "
				    "before a recorded jar");
	comparison->validator->found->items[comparison->validator->found->count - 1].path =
		comparison->run->added_jars.items[0];
	mismatch_remedy(comparison->validator,
			"dump the archive again, or put new jars in a directory of their own at "
			"the end of the class path");
}

/* FileMapInfo::check_paths(). `exact`: the run may not even add to the end. */
static void compare_order(struct comparison *comparison, enum path_group group,
			  const struct strings *expected, const struct strings *actual, bool exact)
{
	static const struct {
		const char *title, *remedy;
	} groups[] = {
		[PATH_BOOT] = { "boot class path", "run with -Xbootclasspath/a:" },
		[PATH_APP] = { "class path", "begin the class path with " },
		[PATH_MODULE] = { "module path, sorted by name", "run with --module-path " },
	};
	size_t at = 0;

	while (at < expected->count && at < actual->count &&
	       run_same_file(comparison->run, expected->items[at], actual->items[at]))
		at++;
	const char *found = at < actual->count ? actual->items[at] : "nothing there";
	bool fits = at == expected->count && (!exact || at == actual->count);
	const struct agent *agent =
		group == PATH_BOOT ? agent_adding(comparison->run, found) : NULL;
	const struct strings *added = &comparison->run->added_jars;

	if (group == PATH_APP &&
	    (fits ? added->count && comparison->loss == LOSS_ARCHIVE : lists(added, found))) {
		tell_added_jars(comparison, !fits);
		return;
	}
	/* A class path that merely ends early puts no other class in the place of an archived one.
	 */
	if (fits || (comparison->loss == LOSS_UNNOTICED && at == actual->count))
		return;
	AUTO_FREE char *list = strings_join(expected, (char[]){ comparison->run->separator, '\0' });
	AUTO_FREE char *lead =
		comparison->at_stake ? xformat("has %s and ", comparison->at_stake) : NULL;
	struct validator *validator = comparison->validator;

	differ(comparison, "%swas dumped with %s as entry %zu of the %s, but this run has %s%s%s",
	       lead ?: "", at < expected->count ? expected->items[at] : "nothing", at + 1,
	       groups[group].title, found, agent ? ", from the Boot-Class-Path of " : "",
	       agent ? agent->file : "");
	if (agent)
		mismatch_remedy(validator,
				"remove the agent, or add -Xbootclasspath/a:%s to the dump", found);
	else if (*list)
		mismatch_remedy(validator, "%s%s, or dump with this run's", groups[group].remedy,
				list);
	else
		mismatch_remedy(validator, "remove %s, or dump with it",
				group == PATH_BOOT ? "-Xbootclasspath/a" : "--module-path");
	mismatch_blame(validator, agent ? agent->option
				  : group == PATH_APP
					  ? comparison->run->class_path_option
					  : options_last(validator->launch->flags.options,
							 group == PATH_BOOT ? OPTION_BOOT_APPEND
									    : OPTION_MODULE_PATH));
}

/* The rules up to 24. */

/* FileMapInfo::validate_app_class_paths() tries again without the directory that each has in
 * common. */
static bool is_copy(const struct comparison *comparison, const struct strings *expected,
		    const struct strings *actual)
{
	AUTO_STRINGS struct strings all = { 0 };

	if (!comparison->rules->allows_other_directory || actual->count < expected->count)
		return false;
	for (size_t i = 0; i < comparison->recorded->count; i++) {
		const struct path_entry *entry = &comparison->recorded->entries[i];

		if (entry->group == PATH_APP && entry->type != PATH_ABSENT)
			strings_add(&all, "%s", entry->path);
	}
	size_t old = paths_common_prefix(comparison->run, &all, all.count),
	       new = paths_common_prefix(comparison->run, actual, expected->count);

	for (size_t i = 0; i < expected->count; i++) {
		if (strcmp(expected->items[i] + min_u64(old, strlen(expected->items[i])),
			   actual->items[i] + new) != 0)
			return false;
	}
	return true;
}

static void compare_old_order(struct comparison *comparison)
{
	AUTO_STRINGS struct strings boot = { 0 }, app = { 0 }, run_boot = { 0 }, run_app = { 0 };
	const struct class_path *recorded = comparison->recorded;

	class_path_list(recorded, PATH_BOOT, SIZE_MAX, &boot);
	class_path_list(recorded, PATH_APP, recorded->last_used, &app);
	keep_existing(comparison, comparison->boot, &boot, &run_boot);
	keep_existing(comparison, comparison->app, &app, &run_app);
	/* FileMapInfo::validate_boot_class_paths() overlooks one that is left out altogether. */
	if (comparison->boot->count)
		compare_order(comparison, PATH_BOOT, &boot,
			      boot.count || comparison->rules->ignores_absent_boot
				      ? &run_boot
				      : comparison->boot,
			      recorded->has_app_classes);
	if (!is_copy(comparison, &app, &run_app))
		compare_order(comparison, PATH_APP, &app, &run_app, false);
}

/* FileMapInfo::validate_non_existent_class_paths(): such a jar could now hide archived classes. */
static void compare_absent_file(struct comparison *comparison, const struct path_entry *entry)
{
	if (comparison->validator->archive->aot_linked == TRI_YES) {
		compare_file(comparison, entry, entry->path);
	} else if (exists(comparison, entry->path)) {
		mismatch_add(comparison->validator, TEST_CLASS_PATH, LOSS_APP_CLASSES,
			     "recorded %s as absent, but it now exists: the JVM takes only the "
			     "JDK's own classes from the archive",
			     entry->path);
		mismatch_remedy(comparison->validator, "remove it, or dump the archive again");
	}
}

/* FileMapInfo::validate_shared_path_table() */
static void compare_by_old_rules(struct comparison *comparison)
{
	const struct class_path *recorded = comparison->recorded;

	for (size_t i = 1; i < recorded->count; i++) {
		const struct path_entry *entry = &recorded->entries[i];

		if (entry->type == PATH_ABSENT)
			compare_absent_file(comparison, entry);
		else if (i <= recorded->last_used && entry->group != PATH_MODULE)
			compare_file(comparison, entry, entry->path);
	}
	finish_files(comparison);
	if (recorded->last_used)
		compare_old_order(comparison);
}

/* The rules from 25. */

/* AOTClassLocationConfig::need_lcp_match_helper() */
static bool has_entry_in_place(const struct comparison *comparison, enum path_group group,
			       const struct strings *run)
{
	size_t position = 0;

	for (size_t i = 0; i < comparison->recorded->count && position < run->count; i++) {
		const struct path_entry *entry = &comparison->recorded->entries[i];

		if (entry->group != group)
			continue;
		if (entry->type != PATH_ABSENT &&
		    run_same_file(comparison->run, entry->path, run->items[position]))
			return true;
		position++;
	}
	return false;
}

/* AOTClassLocationConfig::check_classpaths(). If no entry is where it was, all have moved together.
 */
static void compare_group(struct comparison *comparison, enum path_group group,
			  const struct strings *run, bool exact)
{
	AUTO_STRINGS struct strings moved = { 0 }, expected = { 0 }, actual = { 0 };

	if (!has_entry_in_place(comparison, PATH_BOOT, comparison->boot) &&
	    !has_entry_in_place(comparison, PATH_APP, comparison->app))
		class_path_list_moved(comparison->recorded, comparison->run, &moved);
	for (size_t i = 0; i < comparison->recorded->count; i++) {
		const struct path_entry *entry = &comparison->recorded->entries[i];
		const char *path = moved.count ? moved.items[i] : entry->path;

		if (entry->group != group)
			continue;
		compare_file(comparison, entry, path);
		if (!entry->from_manifest && entry->type != PATH_ABSENT &&
		    (exists(comparison, path) ||
		     (!run_file(comparison->run, path)->exists && lists(run, path))))
			strings_add(&expected, "%s", path);
	}
	finish_files(comparison);
	keep_existing(comparison, run, &expected, &actual);
	compare_order(comparison, group, &expected, &actual, exact);
}

/* AOTClassLocationConfig::validate() and need_to_check_app_classpath() */
static void compare_by_new_rules(struct comparison *comparison)
{
	const struct class_path *recorded = comparison->recorded;
	bool has_app = class_path_count(recorded, PATH_APP);
	bool app_used = has_app && recorded->has_app_classes &&
			recorded->last_used > class_path_count(recorded, PATH_BOOT);
	/* Early updates of 25 forget, in making an AOT cache, that classes came from the class
	 * path. */
	bool overlooked = has_app && !comparison->rules->aot_keeps_last_used &&
			  !recorded->last_used && comparison->validator->aot_cache;

	if (recorded->count == 1)
		return;
	compare_group(comparison, PATH_BOOT, comparison->boot,
		      app_used || class_path_count(recorded, PATH_MODULE));
	comparison->loss = app_used ? LOSS_ARCHIVE : LOSS_UNNOTICED;
	if (app_used || overlooked)
		compare_group(comparison, PATH_APP, comparison->app, false);
}

/* The module path. */

static char *identity(const struct run_facts *run, const char *path)
{
	const struct file_state *file = run_file(run, path);

	return xformat("%" PRIx64 ":%" PRIx64, file->device, file->inode);
}

/* SystemDictionary::is_shared_class_visible(): a class is used only if its module has the same jar.
 */
static void find_lacking_modules(struct comparison *comparison, const struct strings *dumped)
{
	const struct strings *modules = &comparison->run->paths[PATH_MODULE];
	AUTO_STRINGS struct strings identities = { 0 };

	for (size_t i = 0; i < modules->count; i++)
		*APPEND(identities.items, identities.count) =
			identity(comparison->run, modules->items[i]);
	strings_sort(&identities);
	for (size_t i = 0; i < dumped->count; i++) {
		AUTO_FREE char *wanted = identity(comparison->run, dumped->items[i]);

		if (strings_has(&identities, wanted))
			continue;
		mismatch_add(comparison->validator, TEST_MODULE_PATH, LOSS_APP_CLASSES,
			     "was dumped with %s on the module path, which this run lacks: its "
			     "archived classes cannot be used",
			     dumped->items[i]);
		mismatch_remedy(comparison->validator,
				"run with the module path of the dump, or dump with this run's");
	}
}

/* AOTClassLocationConfig::check_module_paths(). Linked classes need the very module graph of the
 * dump. */
static void compare_module_path(struct comparison *comparison)
{
	const struct class_path *recorded = comparison->recorded;
	const struct strings *modules = &comparison->run->paths[PATH_MODULE];
	const char *named =
		options_value(comparison->validator->launch->flags.options, OPTION_MODULE_PATH);
	AUTO_STRINGS struct strings dumped = { 0 };

	comparison->test = TEST_MODULE_PATH;
	comparison->loss = LOSS_ARCHIVE;
	for (size_t i = 0; i < recorded->count; i++) {
		if (recorded->entries[i].group == PATH_MODULE &&
		    (comparison->rules->uses_class_locations || i <= recorded->last_used))
			compare_file(comparison, &recorded->entries[i], recorded->entries[i].path);
	}
	finish_files(comparison);
	if (!comparison->run->knows_files || (!named && !comparison->run->knows_command))
		return;
	class_path_list(recorded, PATH_MODULE, SIZE_MAX, &dumped);
	struct graph_need need = module_graph_need(comparison->validator, TEST_MODULE_PATH);

	/* A run from the recorded class path alone has no use for the classes of any module. */
	if (comparison->validator->archive->aot_linked != TRI_YES &&
	    (named || !class_path_count(recorded, PATH_APP)))
		find_lacking_modules(comparison, &dumped);
	if (!need.what || mismatches_have(comparison->validator->found, TEST_MODULE_PATH))
		return;
	comparison->test = need.test;
	comparison->loss = need.loss;
	comparison->at_stake = need.what;
	if (dumped.count || modules->count) {
		compare_order(comparison, PATH_MODULE, &dumped, modules, true);
	} else if (named && (!comparison->rules->uses_class_locations || recorded->count == 1)) {
		/* From 25, a module path without jars goes unnoticed beside any other recorded
		 * path. */
		differ(comparison, "has %s and no module path, but this run has %s", need.what,
		       named);
		mismatch_remedy(comparison->validator, "remove --module-path, or dump with it");
		mismatch_blame(comparison->validator,
			       options_last(comparison->validator->launch->flags.options,
					    OPTION_MODULE_PATH));
	}
}

/*
 * AOTClassLocationConfig::validate(), on the modules image. It is the first entry to either set of
 * rules, and only its size counts.
 */
static void compare_modules_file(struct validator *validator)
{
	const struct run_facts *run = validator->files->run;
	uint64_t dumped = validator->archive->class_path->entries[0].size;

	if (!run->modules_file_size.set || run->modules_file_size.value == dumped ||
	    mismatches_blame_dumper(validator->found))
		return;
	mismatch_reject(validator, TEST_MODULES_FILE,
			"was dumped with a modules file of %" PRIu64
			" bytes, but the JDK's lib/modules has %" PRIu64,
			dumped, run->modules_file_size.value);
	mismatch_remedy(validator,
			"dump the archive with the runtime that runs it, after any jlink");
}

/*
 * AOTClassLocationConfig::validate(), and before JDK 25 FileMapInfo::validate_shared_path_table().
 */
void validate_paths(struct validator *validator)
{
	const struct run_facts *run = validator->files->run;
	struct comparison comparison = {
		.validator = validator,
		.recorded = validator->archive->class_path,
		.run = run,
		.boot = &run->paths[PATH_BOOT],
		.app = &run->paths[PATH_APP],
		.rules = &target_traits(&validator->archive->target)->paths,
		.test = TEST_CLASS_PATH,
		.loss = LOSS_ARCHIVE,
	};

	compare_modules_file(validator);
	if (comparison.rules->uses_class_locations)
		compare_by_new_rules(&comparison);
	else
		compare_by_old_rules(&comparison);
	compare_module_path(&comparison);
}
