/* Finds the processor that runs the JVM: that of --processor, or else this host's. */
#include <string.h>

#include "base/alloc.h"
#include "jdk/binary/libraries.h"
#include "observe/cpuinfo.h"
#include "scenario/steps.h"

static struct error *read_cpuinfo(const struct location *location, void *processor)
{
	return cpuinfo_read(location, processor);
}

static struct error *get_cpuinfo(struct scenario *scenario, const char *path,
				 struct processor *processor)
{
	static const struct input_kind kind = { sizeof(*processor), read_cpuinfo };
	struct error *error = NULL;

	*processor = *(struct processor *)input_cache_get_ours(&scenario->deployment->inputs->files,
							       &kind, path, &error);
	processor->name = file_display_name(path);
	return error;
}

static struct error *take_named(struct scenario *scenario, struct processor *processor)
{
	const char *name = scenario->request->processor;

	if (processor_by_level(name, processor))
		return NULL;
	if (strchr(name, '/') || !strcmp(name, "-") || file_exists(name))
		return error_at(get_cpuinfo(scenario, name, processor), "--processor");
	AUTO_FREE char *levels = names_of_levels();

	return error_usage("--processor: '%s' is no file, and none of %s", name, levels);
}

/* A JDK that needs a newer C library than this host's is run elsewhere, or under emulation. */
static bool jdk_loads_here(const struct scenario *scenario)
{
	CLEANUP(libraries_deinit) struct libraries libraries = { &sysroot_host };

	if (!scenario->jdk.home)
		return true;
	AUTO_FREE struct location *java = location_join(scenario->jdk.home, "bin/java");

	return libraries_load(&libraries, java->path) || !libraries.fault;
}

static void assume_maker(struct scenario *scenario, struct processor *processor)
{
	*processor = (struct processor){ processor->isa, "its processor", .is_maker = true };
	strings_add(&scenario->notes, "The JDK cannot run on this host. It runs on the kind of "
				      "processor that made the AOT code (--processor).");
}

struct error *describe_processor(struct scenario *scenario)
{
	const struct request *request = scenario->request;
	const struct cds_archive *base = archive_file_archive(&scenario->archives.base);
	const struct cpu *cpu = scenario_target(scenario)->cpu;
	struct processor *processor = arena_alloc(&scenario->arena, sizeof(*processor));

	if (request->processor) {
		TRY(take_named(scenario, processor));
		/* An image may have several platforms, of which the processor runs one. */
		if (processor->isa != cpu->isa && !request->image)
			return error_usage("--processor: %s cannot run a JVM for %s",
					   processor->name, cpu->name);
		if (processor->isa != cpu->isa)
			strings_add(&scenario->notes, "--processor is for another CPU than %s.",
				    cpu->name);
	} else if (base && base->code.size && scenario->local && !request->sysroot.root &&
		   succeeded(get_cpuinfo(scenario, "/proc/cpuinfo", processor))) {
		processor->name = "this host";
		if (base->code.is_compared && base->code.needs_known && !jdk_loads_here(scenario))
			assume_maker(scenario, processor);
	} else {
		return NULL;
	}
	if (processor->isa == cpu->isa)
		scenario->input.launch.machine.processor = processor;
	return NULL;
}
