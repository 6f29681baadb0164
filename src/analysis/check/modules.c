/* The recorded module path against the run's, and the JDK's own modules file. */
#include <inttypes.h>

#include "analysis/check/match.h"
#include "base/alloc.h"

/* Appends those of `paths` that lead to none of the files that `others` lead to. */
static void list_unmatched(const struct sysroot *sysroot, const struct strings *paths,
			   const struct strings *others, struct strings *unmatched)
{
	AUTO_STRINGS struct strings identities = { 0 };

	for (size_t i = 0; i < others->count; i++)
		*APPEND(identities.items, identities.count) =
			sysroot_identity(sysroot, others->items[i]);
	strings_sort(&identities);
	for (size_t i = 0; i < paths->count; i++) {
		AUTO_FREE char *identity = sysroot_identity(sysroot, paths->items[i]);

		if (!strings_has(&identities, identity))
			strings_add(unmatched, "%s", paths->items[i]);
	}
}

/* Linked classes need the very module graph of the dump. Others are passed over one by one. */
static void match_modules(struct match *match, const char *module_path)
{
	AUTO_STRINGS struct strings elements = { 0 }, run = { 0 }, dumped = { 0 };
	AUTO_STRINGS struct strings lacking = { 0 }, added = { 0 };
	bool linked = match->checked->header->archive.aot_linked == TRI_YES;
	static const char fix[] = "run with the module path of the dump, or dump with this run's";

	path_list_split(module_path ?: "", sysroot_separator(&match->sysroot), &elements);
	for (size_t i = 0; i < elements.count; i++)
		sysroot_expand_modules(&match->sysroot, elements.items[i], &run);
	match_list_named(match, PATH_MODULE, SIZE_MAX, &dumped);
	match->objection = linked ? FINDING_ARCHIVE_REJECTED : FINDING_APP_CLASSES_UNUSED;
	list_unmatched(&match->sysroot, &dumped, &run, &lacking);
	if (linked)
		list_unmatched(&match->sysroot, &run, &dumped, &added);
	for (size_t i = 0; i < lacking.count; i++)
		finding_set_fix(
			match_add_finding(match,
					  "was dumped with %s on the module path, which this run "
					  "lacks: its %s classes cannot be used",
					  lacking.items[i], linked ? "AOT-linked" : "archived"),
			fix);
	for (size_t i = 0; i < added.count; i++)
		finding_set_fix(
			match_add_finding(match,
					  "has AOT-linked classes and was dumped without %s, which "
					  "is on this run's module path",
					  added.items[i]),
			fix);
	/* From 25, a module path without jars goes unnoticed beside any other recorded path. */
	if (linked && module_path && !run.count && !dumped.count &&
	    (!match->rules->rewritten || match->recorded->count == 1))
		finding_set_fix(
			match_add_finding(
				match,
				"has AOT-linked classes and no module path, but this run has %s",
				module_path),
			fix);
}

void check_module_path(struct check_context *context)
{
	const char *module_path = options_value(context->run, OPTION_MODULE_PATH);

	for_each_archive (checked, context) {
		CLEANUP(match_deinit) struct match match = { 0 };
		const struct class_path *recorded = &checked->layer->class_path;
		size_t count = count_path_group(recorded, PATH_MODULE);

		if ((!count && !module_path && !checked->layer->class_path_error) ||
		    !match_init(&match, context, checked))
			continue;
		for (size_t i = 0; i < recorded->count; i++) {
			if (recorded->entries[i].group == PATH_MODULE &&
			    (match.rules->rewritten || i <= recorded->last_used))
				match_file(&match, &recorded->entries[i],
					   recorded->entries[i].path);
		}
		match_finish_files(&match);
		if (match.blind)
			check_skip(context, "the modules are not here: give --root");
		else if (!context->knows_command && !module_path)
			check_skip(context,
				   "the jars were checked; give the java command line after --");
		else
			match_modules(&match, module_path);
		check_pass(context, "it suits the %zu recorded jar%s", count,
			   count == 1 ? "" : "s");
	}
}

void check_modules_file(struct check_context *context)
{
	const struct location *home = context->scenario->jdk.home;
	struct sysroot_file file = jdk_modules_file(&context->scenario->jdk);

	for_each_archive (checked, context) {
		if (!home)
			check_skip(context, "name the JVM with --jdk");
		else if (!file.exists)
			check_skip(context, "there is no %s/lib/modules", home->name);
		else if (checked->layer->class_path_error)
			check_skip(context,
				   "its size is recorded with the class path, which was not read");
		else if (checked->layer->class_path.entries[0].size != file.size)
			finding_set_fix(
				check_reject(context, checked,
					     "was dumped with a modules file of %" PRIu64
					     " bytes, but %s/lib/modules has %" PRIu64,
					     checked->layer->class_path.entries[0].size, home->name,
					     file.size),
				"dump the archive with the runtime that runs it, after any jlink");
		check_pass(context, "%" PRIu64 " bytes, as at the dump", file.size);
	}
}
