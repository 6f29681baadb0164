/* The checks of --image and --pod: what the container's user may read, and what a cluster adds. */
#include <errno.h>
#include <string.h>

#include "analysis/check/context.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

enum { MOST_FILES_NAMED = 10 }; /* A wrong umask can make hundreds unreadable. */

/* One cause gives one finding: a closed directory is named once, and not for each file in it. */
static bool is_reported(const struct findings *findings, const char *path)
{
	for (size_t i = 0; path && i < findings->count; i++) {
		if (!strcmp(findings->items[i].layer.path ?: "", path))
			return true;
	}
	return false;
}

static void require_access(struct check_context *context, const struct sysroot *sysroot,
			   const char *path, const char *role)
{
	if (sysroot_find(sysroot, path).obstacle != EACCES ||
	    context->findings->count - context->check.first_finding >= MOST_FILES_NAMED)
		return;
	CLEANUP(sysroot_change_deinit)
	struct sysroot_change change = sysroot_last_change(sysroot, path);

	if (!is_reported(context->findings, change.path))
		finding_blame(findings_add(context->findings, FINDING_FILE_UNREADABLE,
					   "The JVM cannot read %s, %s.", path, role),
			      sysroot, path);
}

/* The directory of a wildcard or of modules is listed. One of classes is only entered. */
static void require_path_access(struct check_context *context, enum path_group group)
{
	const struct strings *elements = &context->line->paths[group];
	bool of_modules = group == PATH_MODULE;
	const char *role = of_modules ? "on its module path" : "on its class path";

	for (size_t i = 0; i < elements->count; i++) {
		const char *path = elements->items[i];

		if (!strcmp(basename(path), "*"))
			path = check_text(context, "%.*s.", (int)strlen(path) - 1, path);
		else if (!of_modules && sysroot_find(context->sysroot, path).is_directory)
			path = check_text(context, "%s/META-INF", path);
		require_access(context, context->sysroot, path, role);
	}
}

void check_file_access(struct check_context *context)
{
	static const char *const jdk_files[] = { "lib/modules", "lib/jvm.cfg", "lib/libjli.so",
						 "lib/libjava.so", "lib/libjimage.so" };
	const struct scenario *scenario = context->scenario;
	const struct sysroot *sysroot = context->sysroot;
	const struct run_facts *run = context->run;

	if (!sysroot->image)
		return;
	for (size_t i = 0; scenario->jdk.home && i <= ARRAY_LENGTH(jdk_files); i++) {
		AUTO_FREE struct location *file =
			i ? location_join(scenario->jdk.home, jdk_files[i - 1])
			  : location_join(scenario->jdk.vm_directory, "libjvm.so");

		require_access(context, &file->sysroot, file->path, "a part of the JDK");
	}
	require_path_access(context, PATH_APP);
	require_path_access(context, PATH_MODULE);
	for (size_t group = 0; group < PATH_GROUP_COUNT; group++) {
		for (size_t i = 0; i < run->paths[group].count; i++) {
			if (!sysroot_find(sysroot, run->paths[group].items[i]).is_directory)
				require_access(context, sysroot, run->paths[group].items[i],
					       "which it loads classes from");
		}
	}
	/* These include the jars that manifests name. */
	for (size_t i = 0; i < run->file_count; i++) {
		if (!run->files[i].is_directory)
			require_access(context, sysroot, run->files[i].path,
				       "which it loads classes from");
	}
	check_pass(context, "user %u is denied no other file that the JVM needs",
		   sysroot->user->uid);
}

static bool has_pod(const struct check_context *context)
{
	return context->scenario->deployment->pod.name;
}

/* judge_launch() names each value, since a script can have unknown ones too. */
void check_pod_values(struct check_context *context)
{
	if (!has_pod(context))
		return;
	if (context->line->unknown.count)
		check_skip(context, "the launch depends on a value that is not known");
	check_pass(context, "no value that only the cluster knows bears on the JVM's options");
}

static void add_if_covered(const struct sysroot *sysroot, const char *path, struct strings *hidden)
{
	struct sysroot_file file = sysroot_find(sysroot, path);

	if (file.obstacle != EREMOTE || hidden->count == MOST_FILES_NAMED)
		return;
	AUTO_FREE char *entry = xformat("%s is in the %s", path, file.volume->name);

	if (!strings_find(hidden, entry))
		strings_add(hidden, "%s", entry);
}

/* A wildcard or a directory of modules in a volume lists nothing, so paths are taken as given. */
static void list_covered(const struct check_context *context, struct strings *hidden)
{
	const struct command_line *line = context->line;
	const struct run_facts *run = context->run;
	AUTO_STRINGS struct strings paths = { 0 };

	if (line->class_path && strcmp(line->class_path, ".") != 0)
		strings_add_all(&paths, &line->paths[PATH_APP]);
	strings_add(&paths, "%s", context->scenario->hidden_archive ?: "");
	strings_add_all(&paths, &line->hidden);
	strings_add_all(&paths, &line->paths[PATH_MODULE]);
	strings_add_all(&paths, &run->paths[PATH_BOOT]);
	for (size_t i = 0; i < run->agent_count; i++)
		strings_add(&paths, "%s", run->agents[i].file ?: "");
	for (size_t i = 0; i < run->file_count; i++)
		strings_add(&paths, "%s", run->files[i].path);
	for (size_t i = 0; i < paths.count; i++) {
		if (*paths.items[i])
			add_if_covered(context->sysroot, paths.items[i], hidden);
	}
}

void check_pod_volumes(struct check_context *context)
{
	AUTO_STRINGS struct strings hidden = { 0 };

	if (!has_pod(context))
		return;
	list_covered(context, &hidden);
	check_pass(context, "no volume covers an archive, a jar, an agent or a file of options");
	if (!hidden.count)
		return;
	finding_set_fix(
		findings_add(context->findings, FINDING_VOLUME_HIDES_FILE,
			     "The launch needs what a volume holds, which is not known: %s.",
			     strings_joined(&hidden, "; ")),
		"give a ConfigMap or a Secret with another --pod; else %s",
		context->scenario->hidden_archive
			? "name a copy of the volume's archive as an operand"
			: "check without that volume, on an image that has what it will hold");
}

static bool maps_as_much_with(const struct scenario *scenario, uint64_t memory)
{
	struct start_input input = scenario->input;
	CLEANUP(start_deinit) struct start start;

	input.launch.machine.memory = memory;
	start_init(&start, &input);
	return start.probability > 0 && start.cds.base &&
	       (start.cds.top || !scenario->start.cds.top);
}

static bool may_ignore_limit(const struct scenario *scenario)
{
	return !scenario->request->memory.set && libjvm_needed_controllers(scenario->jdk.file);
}

/* Without a limit, Arguments::set_heap_size() takes its share of the whole node. */
void check_node_size(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	uint64_t good = scenario->input.launch.machine.memory / MIB(1), bad = TIB(16) / MIB(1);
	bool has_limit = scenario->origin.memory == ORIGIN_GIVEN;

	if (!scenario->deployment->in_container || (has_limit && !may_ignore_limit(scenario)) ||
	    !scenario_maps_all(scenario) || context->start->probability == 0)
		return;
	check_pass(context, "without a memory limit, the archive loads on nodes of up to 16T");
	if (maps_as_much_with(scenario, MIB(bad)))
		return;
	uint64_t too_large = FIRST_WHERE(i, good + 1, bad, !maps_as_much_with(scenario, MIB(i)));
	struct label size = size_label(MIB(too_large - 1));

	if (has_limit) {
		check_add(context, FINDING_LIMIT_MAY_BE_IGNORED,
			  "set -Xmx, or take a JDK with that fix, such as 21.0.10 or 25; if the "
			  "JVM does see the limit, give it with --memory",
			  "The nodes' kernel is not known. On Linux 6.12 and later this JVM may "
			  "ignore the pod's memory limit, since it lacks JDK-8349988; the archive "
			  "then stops loading on a node with more than %s of RAM.",
			  size.text);
		return;
	}
	/* An image alone says nothing of the limit that it will be run with. */
	struct finding *finding = findings_add(
		context->findings,
		has_pod(context) ? FINDING_NO_MEMORY_LIMIT : FINDING_NO_MEMORY_LIMIT_YET,
		"The JVM sees no memory limit, so the heap grows with the node. The archive "
		"stops loading on a node with more than %s of RAM.",
		size.text);

	finding_set_fix(finding, "%s, or set -Xmx; --memory tries a size",
			flag_on(&scenario->input.launch.flags, FLAG_CONTAINER_SUPPORT)
				? "set resources.limits.memory"
				: "remove -XX:-UseContainerSupport");
	check_pass(context, "without a memory limit, the archive loads on nodes of up to %s",
		   size.text);
}
