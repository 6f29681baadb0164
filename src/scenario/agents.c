/* A launch's agents: whether each one's file is sound, and what it adds to the boot class path. */
#include <errno.h>

#include "base/alloc.h"
#include "jdk/class_search.h"
#include "scenario/steps.h"

/* libinstrument's appendBootClassPath(). Relative entries lie beside the jar's real path. */
static void list_boot_entries(const struct location *jar, const char *manifest,
			      struct strings *paths)
{
	AUTO_FREE char *list = manifest_agent_attribute(manifest, "Boot-Class-Path");
	AUTO_FREE struct location *real = location_resolve(jar);
	AUTO_FREE struct location *beside = location_parent(real ?: jar);
	AUTO_STRINGS struct strings entries = { 0 };

	strings_split(&entries, list ?: "", ' ');
	for (size_t i = 0; i < entries.count; i++) {
		AUTO_FREE char *path = decode_uri_path(entries.items[i]);
		AUTO_FREE struct location *joined = location_join(beside, path);

		strings_add(paths, "%s", *path == '/' ? path : joined->path);
	}
}

/* Agent_OnLoad() of libinstrument */
static void read_java_agent(const struct sysroot *sysroot, struct agent *agent)
{
	AUTO_CLASS_SOURCE struct class_source source;

	if (!succeeded(class_source_open(&source, sysroot, agent->file, 0)) || !source.jar ||
	    jar_launcher_fault(source.jar, source.manifest)) {
		agent->fault = AGENT_NO_MANIFEST;
		return;
	}
	agent->premain = manifest_agent_attribute(source.manifest, "Premain-Class");
	agent->fault = agent->premain && *agent->premain ? AGENT_SOUND : AGENT_NO_PREMAIN;
	list_boot_entries(source.location, source.manifest, &agent->boot);
}

/*
 * A missing agent is a fault only if klassplan sees the JVM's files. A command line is taken to be
 * from another machine if neither the agent's directory nor the application is here.
 */
static bool is_in_sight(const struct scenario *scenario, const struct location *file)
{
	AUTO_FREE struct location *directory = location_parent(file);
	struct sysroot_file found = location_find(file);

	/* The JVM's user, unless that is known, may be able to read what this user cannot. */
	if (found.obstacle == EREMOTE ||
	    (found.obstacle == EACCES && !file->sysroot.image && !scenario->request->in_place))
		return false;
	if (found.obstacle || found.exists)
		return true;
	if (file->sysroot.root || file->sysroot.workdir)
		return true;
	return scenario->local &&
	       (location_find(directory).exists || scenario->run.sees_application);
}

void find_agents(struct scenario *scenario, const struct sysroot *sysroot)
{
	struct run_facts *run = &scenario->run;

	for_each_option (option, &scenario->command_line.options) {
		struct agent agent;

		if (!agent_init(&agent, option))
			continue;
		AUTO_FREE struct location *file = sysroot_locate(sysroot, agent.file ?: "");

		if (!agent.file || !is_in_sight(scenario, file))
			agent.fault = AGENT_NOT_SEEN;
		else if (agent.kind == AGENT_JAVA)
			read_java_agent(sysroot, &agent);
		else if (!location_find(file).is_regular)
			agent.fault = AGENT_NO_LIBRARY;
		*APPEND(run->agents, run->agent_count) = agent;
	}
}
