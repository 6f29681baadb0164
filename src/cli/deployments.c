/* The one loop over the platforms of --image, the containers of --pod, and rows or archives. */
#include "cli/command.h"
#include "cli/terminal.h"
#include "scenario/scenario.h"

static const char *name_input(const struct request *request)
{
	const struct strings *files = request->pods.count ? &request->pods : &request->env_files;

	return request->image ?: files->count ? files->items[0] : NULL;
}

static struct error *enter_row(struct command *command)
{
	const struct request *request = &command->request;
	struct request row =
		command->row_count ? command->request_of_row(command, command->row) : *request;
	struct progress_bar bar;

	if (command->row && deployment_take_row(&command->deployment, &row))
		return NULL;
	deployment_deinit(&command->deployment);
	progress_bar_init(&bar, file_display_name(request->image ?: ""));
	struct error *error =
		command->row ? NULL : inputs_advance(&command->inputs, request, &bar.progress);

	progress_bar_clear(&bar);
	return error
		       ?: deployment_init(&command->deployment, &row, &command->inputs,
					  command->describes_start);
}

const struct deployment *command_next(struct command *command)
{
	const struct request *request = &command->request;
	struct inputs *inputs = &command->inputs;
	struct error *error;

	do {
		bool has_row = command->deployment.inputs && ++command->row < command->row_count;

		input_cache_trim(&inputs->files, NULL);
		command->output.inputs = has_row || inputs_have_more(inputs) ? inputs : NULL;
		if (!command->output.inputs) {
			deployment_deinit(&command->deployment);
			return NULL;
		}
		command->row = has_row ? command->row : 0;
		error = enter_row(command);
		if (error && error->kind == ERROR_USAGE)
			command_require(command, error);
		if (error)
			command->row = command->row_count; /* The other rows of this container would
							      fail too. */
	} while (output_fail(&command->output, name_input(request), error));
	return &command->deployment;
}

static struct error *list_archives(const struct command *command, struct strings *archives)
{
	AUTO_SCENARIO struct scenario *scenario = NULL;

	strings_add_all(archives, &command->operands);
	if (archives->count)
		return NULL;
	TRY(scenario_create(&command->deployment, &scenario));
	const char *path = archive_set_highest(&scenario->archives)->path;

	if (!path || !scenario->launcher.word)
		return error_input("%s: its command does not show which archive it uses: name one",
				   command->inputs.image.name);
	strings_add(archives, "%s", path);
	return NULL;
}

void command_visit_archives(struct command *command, struct base_search *search,
			    void (*visit)(struct output *output, const char *archive,
					  void *context),
			    void *context)
{
	struct output *output = &command->output;

	if (!command->operands.count && !command->request.image)
		command_refuse(command, "name an archive");
	for_each_deployment (deployment, command) {
		CLEANUP(jdk_deinit) struct jdk jdk = { 0 };
		AUTO_STRINGS struct strings archives = { 0 };

		if (output_fail(output, command->request.image,
				list_archives(command, &archives)) ||
		    output_fail(output, *archives.items,
				deployment_find_bases(deployment, &jdk, search)))
			continue;
		for (size_t i = 0; i < archives.count; i++)
			visit(output, archives.items[i], context);
	}
}
