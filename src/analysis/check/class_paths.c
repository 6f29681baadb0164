/*
 * What the JVM's own test of the class path does not settle: the order under a wildcard, jars that
 * have moved, and agents that add to the boot class path as they run.
 */
#include <string.h>

#include "analysis/check/context.h"
#include "base/alloc.h"
#include "io/limits.h"
#include "jdk/class_search.h"
#include "model/options/parameters.h"

#define APPEND_METHOD "appendToBootstrapClassLoaderSearch"
#define FIX_MOVED "dump with the jars where they run, or with the same relative paths"

/* JLI_WildcardExpandClasspath() takes the jars as readdir() gives them. */
static void judge_wildcard(struct check_context *context, const struct class_path *recorded)
{
	const struct run_facts *run = context->run;
	bool checks_all = target_traits(context->target)->paths.uses_class_locations;
	AUTO_STRINGS struct strings compared = { 0 };

	class_path_list(recorded, PATH_APP, checks_all ? SIZE_MAX : recorded->last_used, &compared);
	if (run->unordered.wildcard && run->unordered.position < compared.count)
		check_add(context, FINDING_WILDCARD_ORDER,
			  "name each jar, as in an @argfile or a manifest's Class-Path, at the "
			  "dump and in the run",
			  "The archive loads only if %s lists its jars in the order of the dump, "
			  "and that order is up to the file system of each node.",
			  run->unordered.wildcard);
}

/*
 * CDSProtectionDomain::get_shared_jar_url(): an archived class has the dump's jar as its code
 * source. Sealing fails if that jar is gone, or once a class comes from the new place.
 */
static bool breaks_seal(struct check_context *context, const char *recorded, const char *path)
{
	AUTO_CLASS_SOURCE struct class_source source;
	bool has_archived = false, has_moved = !run_file(context->run, recorded)->exists;

	if (!succeeded(class_source_open(&source, context->sysroot, path, 0)) || !source.jar ||
	    !manifest_seals(source.manifest))
		return false;
	if (!succeeded(check_take_census(context)))
		return true;
	for (const char *name; (name = jar_next(source.jar));) {
		/* The unnamed package is never sealed. */
		if (!has_suffix(name, ".class") || !strchr(name, '/') || strchr(name, '-'))
			continue;
		AUTO_FREE char *class = xstrndup(name, strlen(name) - strlen(".class"));

		if (census_find(&context->archives->census, class, NULL))
			has_archived = true;
		else
			has_moved = true;
	}
	return has_archived && has_moved;
}

/* The JVM accepts jars that have moved together, but keeps their old place (JDK-8376576). */
static void judge_moved_jars(struct check_context *context, const struct class_path *recorded)
{
	const struct run_facts *run = context->run;
	AUTO_STRINGS struct strings dumped = { 0 }, moved = { 0 };
	size_t first = 0;

	class_path_list(recorded, PATH_APP, SIZE_MAX, &dumped);
	for (size_t i = 0; dumped.count && i < run->paths[PATH_APP].count; i++) {
		if (run_same_file(run, dumped.items[0], run->paths[PATH_APP].items[i]))
			return;
	}
	class_path_list_moved(recorded, run, &moved);
	for (size_t i = 1; i < recorded->count; i++) {
		const struct path_entry *entry = &recorded->entries[i];

		if (entry->group != PATH_APP || entry->type != PATH_FILE ||
		    run_same_file(run, entry->path, moved.items[i]))
			continue;
		first = first ?: i;
		if (!breaks_seal(context, entry->path, moved.items[i]))
			continue;
		check_add(context, FINDING_SEALED_JAR_MOVED, FIX_MOVED,
			  "%s seals a package, and was %s at the dump. Its archived classes keep "
			  "that place as their code source, so the JVM throws a SecurityException.",
			  moved.items[i], entry->path);
		return;
	}
	if (first)
		check_add(context, FINDING_JARS_MOVED, FIX_MOVED,
			  "The jars have moved since the dump, as %s to %s. Archived classes keep "
			  "the old place as their code source, or have none, which misleads code "
			  "that looks for its own jar.",
			  recorded->entries[first].path, moved.items[first]);
}

void check_jar_places(struct check_context *context)
{
	const struct class_path *recorded = &context->highest->class_path;

	if (!scenario_maps_all(context->scenario) || !recorded->has_app_classes ||
	    !class_path_count(recorded, PATH_APP) || !context->run->knows_files ||
	    !context->run->knows_order || context->scenario->running)
		return;
	judge_wildcard(context, recorded);
	judge_moved_jars(context, recorded);
}

/* By a call, or by reflection. Agents give their classes other endings, to hide them. */
static char *find_caller(struct jar *jar)
{
	for (const char *name; (name = jar_next(jar));) {
		AUTO_FREE char *head = NULL, *bytes = NULL;
		AUTO_CLASS_FILE struct class_file file = { 0 };
		size_t size;

		if (!has_suffix(name, ".class") &&
		    (!succeeded(jar_read_head(jar, 4, &head, &size)) ||
		     strcmp(head, "\xca\xfe\xba\xbe") != 0))
			continue;
		if (succeeded(jar_read(jar, LIMIT_CLASS_FILE_BYTES, &bytes, &size)) &&
		    memmem(bytes, size, APPEND_METHOD, strlen(APPEND_METHOD)) &&
		    succeeded(class_file_init(&file, name, bytes, size)) &&
		    (class_file_refers_to_method(&file, APPEND_METHOD) ||
		     class_file_refers_to_method(&file, "getMethod") ||
		     class_file_refers_to_method(&file, "getDeclaredMethod") ||
		     class_file_refers_to_method(&file, "findVirtual")))
			return xstrdup(file.name);
	}
	return NULL;
}

/* A class that makes the call, in the agent's jar or those that its manifest names; or NULL. */
static char *find_boot_append(const struct sysroot *sysroot, const struct agent *agent)
{
	AUTO_CLASS_SEARCH struct class_search search;
	char *caller = NULL;

	class_search_init(&search, sysroot, 0);
	class_search_add(&search, agent->file, true);
	for (size_t i = 0; i < agent->boot.count; i++)
		class_search_add(&search, agent->boot.items[i], false);
	class_search_complete(&search);
	for (const struct search_entry *entry = search.first; entry && !caller;
	     entry = entry->next) {
		AUTO_CLASS_SOURCE struct class_source source;

		if (succeeded(class_source_open(&source, sysroot, entry->path, 0)) && source.jar)
			caller = find_caller(source.jar);
	}
	return caller;
}

static bool append_loses_classes(const struct check_context *context)
{
	const struct archive_file *highest = context->highest;
	const struct cds_archive *archive = archive_file_archive(highest);

	return archive && scenario_maps_all(context->scenario) && highest->class_path.count > 1 &&
	       highest->class_path.has_app_classes && archive_is_lost_by_boot_append(archive);
}

/* A runtime that jlink made without the module jdk.jdwp.agent lacks these libraries. */
static void judge_debugger(struct check_context *context, const struct location *home)
{
	AUTO_FREE struct location *agent = location_join(home, "lib/libjdwp.so");
	AUTO_FREE struct location *transport = location_join(home, "lib/libdt_socket.so");
	const struct location *needed = location_find(agent).exists ? transport : agent;

	if (!location_find(needed).exists)
		check_add(context, FINDING_JDK_INCOMPLETE,
			  "remove the agent, or give jlink the module jdk.jdwp.agent",
			  "%s is missing, so the JVM exits over the debugger's agent.",
			  needed->name);
}

static void judge_agent(struct check_context *context, const struct agent *agent)
{
	const char *shown = agent->option->display;
	AUTO_FREE char *caller = NULL;

	if (debugger_option_is_usual(agent->option) && context->run->modules_file_size.set &&
	    context->target->system == &system_linux)
		judge_debugger(context, context->scenario->jdk.home);
	else if (agent->kind == AGENT_NATIVE && scenario_maps_all(context->scenario))
		check_add(context, FINDING_AGENT_NOT_KNOWN,
			  "see that the archive is used with it (check --pid), and then give "
			  "--allow agent-not-known",
			  "%s turns CDS off if it asks for early class hooks, which only its code "
			  "could tell.",
			  shown);
	else if (agent->kind != AGENT_JAVA)
		return;
	else if (agent->fault == AGENT_NOT_SEEN && context->run->knows_command &&
		 context->file_count)
		check_add(context, FINDING_AGENT_NOT_KNOWN,
			  "check where the jar is, with --root or --image",
			  "The jar of %s cannot be read from here. If it adds to the boot class "
			  "path, the archive or the application's classes are lost.",
			  shown);
	else if (agent->fault == AGENT_SOUND && append_loses_classes(context) &&
		 (caller = find_boot_append(context->sysroot, agent)))
		check_add(context, FINDING_AGENT_APPENDS,
			  "remove the agent; or see that it does not get there (check --pid), and "
			  "give --allow agent-may-append",
			  "In %s, %s calls " APPEND_METHOD
			  ". Once that has run, only the JDK's own classes come from the archive.",
			  agent->file, caller);
}

void check_agents(struct check_context *context)
{
	for (size_t i = 0; i < context->run->agent_count; i++)
		judge_agent(context, &context->run->agents[i]);
	for_each_archive (file, context) {
		if (file->header.archive.allows_agents ? check_needs_flags(context)
						       : context->run->agent_count > 0)
			check_pass(context, "none keeps the JVM from using the archive");
	}
}
