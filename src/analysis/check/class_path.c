/*
 * The recorded boot class path and class path against the run's. The JVM's rules were rewritten for
 * JDK 25, so there are two sets of them.
 */
#include <string.h>

#include "analysis/check/match.h"
#include "base/alloc.h"

static const char *group_title(enum path_group group)
{
	return group == PATH_BOOT ? "boot class path" : "class path";
}

static bool exists(const struct match *match, const char *path)
{
	if (match->blind)
		return !strings_has(&match->absent, path);
	struct sysroot_file file = sysroot_find(&match->sysroot, path);

	return file.exists && (file.size || !match->rules->rewritten);
}

static void keep_existing(const struct match *match, const struct strings *paths,
			  struct strings *existing)
{
	for (size_t i = 0; i < paths->count; i++) {
		if (exists(match, paths->items[i]))
			strings_add(existing, "%s", paths->items[i]);
	}
}

/* The length of the directory that the first `count` paths are all within. */
static size_t common_prefix(const struct strings *paths, size_t count)
{
	if (!count)
		return 0;
	const char *first = paths->items[0];
	size_t length = strlen(first);

	for (size_t i = 1; i < count; i++) {
		size_t same = 0;

		while (same < length && first[same] == paths->items[i][same])
			same++;
		length = same;
	}
	while (length && first[length - 1] != '/')
		length--;
	return length;
}

/* The index of the first expected path that the run does not have in its place; else the count. */
static size_t first_misplaced(const struct match *match, const struct strings *expected,
			      const struct strings *actual)
{
	size_t i = 0;

	while (i < expected->count && i < actual->count &&
	       sysroot_same_file(&match->sysroot, expected->items[i], actual->items[i]))
		i++;
	return i;
}

/* `exact`: the run may not even add to the end. */
static void match_order(struct match *match, enum path_group group, const struct strings *expected,
			const struct strings *actual, bool exact)
{
	size_t at = first_misplaced(match, expected, actual);

	if (at == expected->count && (!exact || at == actual->count))
		return;
	AUTO_FREE char *list =
		strings_join(expected, (char[]){ sysroot_separator(&match->sysroot), '\0' });
	struct finding *finding = match_add_finding(
		match, "was dumped with %s as entry %zu of the %s, but this run has %s",
		at < expected->count ? expected->items[at] : "nothing", at + 1, group_title(group),
		at < actual->count ? actual->items[at] : "nothing there");

	if (group == PATH_APP)
		finding_set_fix(finding, "begin the class path with %s, or dump with this run's",
				list);
	else if (*list)
		finding_set_fix(finding, "run with -Xbootclasspath/a:%s, or dump with this run's",
				list);
	else
		finding_set_fix(finding, "remove -Xbootclasspath/a, or dump with it");
}

/* The rules up to 24. */

static bool is_copy(const struct match *match, const struct strings *expected,
		    const struct strings *actual)
{
	AUTO_STRINGS struct strings all = { 0 };

	if (!match->rules->allows_copy || actual->count < expected->count)
		return false;
	for (size_t i = 0; i < match->recorded->count; i++) {
		const struct path_entry *entry = &match->recorded->entries[i];

		if (entry->group == PATH_APP && entry->type != PATH_ABSENT)
			strings_add(&all, "%s", entry->path);
	}
	size_t old = common_prefix(&all, all.count), new = common_prefix(actual, expected->count);

	for (size_t i = 0; i < expected->count; i++) {
		if (strcmp(expected->items[i] + min_u64(old, strlen(expected->items[i])),
			   actual->items[i] + new) != 0)
			return false;
	}
	return true;
}

static void match_old_order(struct match *match)
{
	AUTO_STRINGS struct strings boot = { 0 }, app = { 0 }, run_boot = { 0 }, run_app = { 0 };

	match_list_named(match, PATH_BOOT, SIZE_MAX, &boot);
	match_list_named(match, PATH_APP, match->recorded->last_used, &app);
	keep_existing(match, &match->boot, &run_boot);
	keep_existing(match, &match->app, &run_app);
	/* These releases overlook a boot class path that is left out altogether. */
	if (match->boot.count)
		match_order(match, PATH_BOOT, &boot,
			    boot.count || match->rules->ignores_absent_boot ? &run_boot
									    : &match->boot,
			    match->recorded->has_app_classes);
	if (!is_copy(match, &app, &run_app))
		match_order(match, PATH_APP, &app, &run_app, false);
}

/* A jar that a manifest named in vain could now hide archived classes. */
static void match_absent_file(struct match *match, const struct path_entry *entry)
{
	if (match->checked->header->archive.aot_linked == TRI_YES)
		match_file(match, entry, entry->path);
	else if (!match->blind && exists(match, entry->path))
		finding_set_fix(check_add_finding(
					match->context, match->checked, FINDING_APP_CLASSES_UNUSED,
					"recorded %s as absent, but it now exists: the JVM takes "
					"only the JDK's own classes from the archive",
					entry->path),
				"remove it, or dump the archive again");
}

static void match_by_old_rules(struct match *match)
{
	const struct class_path *recorded = match->recorded;

	for (size_t i = 1; i < recorded->count; i++) {
		const struct path_entry *entry = &recorded->entries[i];

		if (entry->type == PATH_ABSENT)
			match_absent_file(match, entry);
		else if (i <= recorded->last_used && entry->group != PATH_MODULE)
			match_file(match, entry, entry->path);
	}
	match_finish_files(match);
	if (recorded->last_used)
		match_old_order(match);
}

/* The rules from 25. */

static bool has_entry_in_place(const struct match *match, enum path_group group,
			       const struct strings *run)
{
	size_t position = 0;

	for (size_t i = 0; i < match->recorded->count && position < run->count; i++) {
		const struct path_entry *entry = &match->recorded->entries[i];

		if (entry->group != group)
			continue;
		if (entry->type != PATH_ABSENT &&
		    sysroot_same_file(&match->sysroot, entry->path, run->items[position]))
			return true;
		position++;
	}
	return false;
}

/* If no entry is where it was, the JVM takes it that all have moved together. */
static void follow_move(struct match *match)
{
	AUTO_STRINGS struct strings old = { 0 }, new = { 0 };

	if (has_entry_in_place(match, PATH_BOOT, &match->boot) ||
	    has_entry_in_place(match, PATH_APP, &match->app))
		return;
	match_list_named(match, PATH_BOOT, SIZE_MAX, &old);
	match_list_named(match, PATH_APP, SIZE_MAX, &old);
	strings_add_all(&new, &match->boot);
	strings_add_all(&new, &match->app);
	match->old_prefix = common_prefix(&old, old.count);
	if (match->old_prefix)
		match->new_prefix =
			xstrndup(new.count ? new.items[0] : "", common_prefix(&new, new.count));
}

static void match_group(struct match *match, enum path_group group, const struct strings *run,
			bool exact)
{
	AUTO_STRINGS struct strings expected = { 0 }, actual = { 0 };

	for (size_t i = 0; i < match->recorded->count; i++) {
		const struct path_entry *entry = &match->recorded->entries[i];
		AUTO_FREE char *path =
			xformat("%s%s", match->new_prefix ?: "",
				entry->path + min_u64(match->old_prefix, strlen(entry->path)));

		if (entry->group != group)
			continue;
		match_file(match, entry, path);
		if (!entry->from_manifest && entry->type != PATH_ABSENT && exists(match, path))
			strings_add(&expected, "%s", path);
	}
	match_finish_files(match);
	keep_existing(match, run, &actual);
	match_order(match, group, &expected, &actual, exact);
}

/* Early updates of 25 forget, in making an AOT cache, that classes came from the class path. */
static bool is_overlooked(const struct match *match)
{
	return match->rules->may_overlook && !match->recorded->last_used &&
	       count_path_group(match->recorded, PATH_APP) && check_runs_aot_cache(match->context);
}

static void match_overlooked(struct match *match)
{
	struct findings *findings = &match->context->gate->findings;
	size_t first = findings->count;

	match->objection = FINDING_STALE_CLASSES;
	match_group(match, PATH_APP, &match->app, false);
	for (size_t i = first; i < findings->count; i++) {
		AUTO_FREE char *message = findings->items[i].message;

		findings->items[i].message = xformat(
			"%s This JVM does not notice, and runs the archived classes.", message);
	}
}

static void match_by_new_rules(struct match *match)
{
	const struct class_path *recorded = match->recorded;
	bool app_used = count_path_group(recorded, PATH_APP) && recorded->has_app_classes &&
			recorded->last_used > count_path_group(recorded, PATH_BOOT);

	if (recorded->count == 1)
		return;
	follow_move(match);
	match_group(match, PATH_BOOT, &match->boot,
		    app_used || count_path_group(recorded, PATH_MODULE));
	if (app_used)
		match_group(match, PATH_APP, &match->app, false);
	else if (is_overlooked(match))
		match_overlooked(match);
}

/* Returns whether a wildcard was among them. */
static bool read_run_paths(struct match *match)
{
	const struct command_line *line = &match->context->scenario->command_line;
	AUTO_STRINGS struct strings elements = { 0 };
	bool wildcard = false;

	for_each_option (option, &line->options) {
		if (option->rule->id == OPTION_BOOT_APPEND)
			path_list_split(option->value, sysroot_separator(&match->sysroot),
					&match->boot);
	}
	if (line->class_path && (strcmp(line->class_path, ".") != 0 || !match->rules->rewritten))
		path_list_split(line->class_path, sysroot_separator(&match->sysroot), &elements);
	for (size_t i = 0; i < elements.count; i++)
		wildcard |=
			sysroot_expand_wildcard(&match->sysroot, elements.items[i], &match->app);
	return wildcard;
}

static void learn_run(struct match *match)
{
	struct check_context *context = match->context;
	bool listed_elsewhere = read_run_paths(match) && (match->blind || match->sysroot.root);
	size_t named = count_path_group(match->recorded, PATH_BOOT) +
		       count_path_group(match->recorded, PATH_APP);

	if (named && match->blind)
		check_skip(context,
			   "the jars are not here, for their sizes and times: give --root");
	if (context->knows_command && !listed_elsewhere)
		return;
	if (named && listed_elsewhere)
		check_skip(context,
			   "the jars were checked, but a wildcard lists them in the order of "
			   "the file system there");
	else if (named)
		check_skip(context, "the jars were checked; for their order, give the java command "
				    "line after --");
	strings_deinit(&match->app);
	match_list_named(match, PATH_APP, SIZE_MAX, &match->app);
	if (!match->boot.count && !context->knows_command)
		match_list_named(match, PATH_BOOT, SIZE_MAX, &match->boot);
}

void check_class_path(struct check_context *context)
{
	for_each_archive (checked, context) {
		CLEANUP(match_deinit) struct match match;

		if (!match_init(&match, context, checked))
			continue;
		size_t count = count_path_group(match.recorded, PATH_BOOT) +
			       count_path_group(match.recorded, PATH_APP);

		learn_run(&match);
		if (match.rules->rewritten)
			match_by_new_rules(&match);
		else
			match_by_old_rules(&match);
		if (count)
			check_pass(context, "order, sizes and times suit the %zu recorded entr%s",
				   count, count == 1 ? "y" : "ies");
		else
			check_pass(context, "none is recorded");
	}
}
