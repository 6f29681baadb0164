/* How much the gate can see of the place where the JVM runs. */
#include "analysis/check/context.h"

bool check_knows_launch(const struct check_context *context)
{
	const struct command_line *line = context->line;

	return !context->scenario->running && !context->scenario->launcher.gap_count &&
	       !line->unread.count && !line->hidden.count && !line->stray.count &&
	       !line->class_path_unknown && !messages_fatal(&line->refusals) &&
	       !findings_has(context->findings, FINDING_NO_CLASS_NAME) &&
	       findings_gravest_harm(context->findings) != HARM_NO_JVM;
}

/* A command line from another machine shows itself in that none of the application is here. */
bool check_sees_files(const struct check_context *context)
{
	const struct sysroot *sysroot = context->sysroot;

	if (sysroot->root || context->scenario->deployment->in_container)
		return sysroot->root;
	return sysroot->workdir || context->run->sees_application;
}

const struct launch_file *check_script_use(const struct check_context *context, const char *path)
{
	unsigned uses = FILE_NAMED | FILE_CHANGED | FILE_PERMITTED;

	return launch_files_find(&context->scenario->launcher.files, context->sysroot, path,
				 uses | FILE_MADE, uses);
}
