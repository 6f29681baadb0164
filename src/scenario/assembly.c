/* The JVM that a training run with -XX:AOTCacheOutput starts, to make the cache from its record. */
#include <string.h>

#include "base/alloc.h"
#include "scenario/steps.h"

bool is_assembly_option(const struct jvm_option *option)
{
	return !strcmp(option->origin.name ?: "", ASSEMBLY_VARIABLE);
}

struct error *plan_assembly(struct scenario *scenario)
{
	if (!scenario->start.cds.dump.child_output || scenario->running)
		return NULL;
	struct assembly *assembly = scenario->assembly = xcalloc(1, sizeof(*assembly));
	struct command_line *line = &assembly->line;
	struct start_input input = scenario->input;
	struct launch *launch = &input.launch;

	*line = (struct command_line){ scenario->command_line.cache, arena_create() };
	/* exec_jvm_with_java_tool_options(): the child gets the parent's options, and these. */
	options_add_all(&line->options, &scenario->command_line.options);
	options_add_text(&line->options, "-XX:AOTConfiguration=recorded",
			 (struct option_origin){ SOURCE_JVM });
	options_add_text(&line->options, "-XX:AOTMode=create",
			 (struct option_origin){ SOURCE_JVM });
	command_line_add_variable(line, &scenario->launcher, &scenario->sysroot, ASSEMBLY_VARIABLE);
	TRY(apply_options(scenario, line, launch, &assembly->flag_messages));
	archive_synthesize(&scenario->start.launch, &scenario->start.settings,
			   archive_typical_size(&launch->target), &assembly->configuration);
	assembly->configuration.kind = ARCHIVE_AOT_CONFIGURATION;
	assembly->configuration.verified_jdk_classes =
		flag_on(&scenario->start.launch.flags, FLAG_VERIFY_LOCAL);
	input.flag_messages = &assembly->flag_messages;
	input.files = (struct cds_files){ &assembly->configuration, .run = &scenario->run };
	start_init(&assembly->start, &input);
	return NULL;
}

void assembly_destroy(struct assembly *assembly)
{
	if (!assembly)
		return;
	start_deinit(&assembly->start);
	messages_deinit(&assembly->flag_messages);
	command_line_deinit(&assembly->line);
	free(assembly);
}
