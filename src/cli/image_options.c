/* --image and --pod. A command is run once for each platform of the image. */
#include "cli/command.h"
#include "scenario/scenario.h"

void command_add_image_options(struct command *command)
{
	struct deployment *deployment = &command->deployment;
	const struct cli_option image[] = {
		{ .help = "A container:" },
		{ "image", "PATH[:TAG]", "An OCI layout, a tar of one, or what docker save writes",
		  .text = &deployment->image },
		{ "platform", "OS/CPU", "Only this platform of the image, such as linux/arm64",
		  .text = &deployment->platform },
		{ 0 },
	};
	const struct cli_option pod[] = {
		{ "pod", "FILE", "A Kubernetes manifest: its command, variables, user and limits",
		  .text = &deployment->pod_path },
		{ "container", "NAME", "Which container of the manifest",
		  .text = &deployment->container_name },
		{ 0 },
	};

	command_add_options(command, image);
	if (command->request)
		command_add_options(command, pod);
}

static bool enter(struct command *command, struct request *request)
{
	struct deployment *deployment = &command->deployment;
	struct error *error = deployment_enter(deployment, command->request, request);

	if (error && error->kind == ERROR_USAGE)
		command_require(command, error);
	command->output.deployment = deployment;
	return !output_fail(&command->output, deployment->image ?: deployment->pod_path, error);
}

bool command_enter_container(struct command *command)
{
	return enter(command, command->request);
}

bool command_enter_image(struct command *command, struct sysroot *sysroot, bool wants_archive)
{
	struct request request = { .sysroot = *sysroot };
	AUTO_SCENARIO struct scenario *scenario = NULL;

	if (!enter(command, &request))
		return false;
	*sysroot = request.sysroot;
	if (!wants_archive || !sysroot->image || command->operands.count)
		return true;
	struct error *error = scenario_create(&request, &scenario);
	const char *path = archive_set_highest(&scenario->archives)->path;

	if (!error && (!path || !scenario->launcher.word))
		error = error_input("%s: its command does not show which archive it uses: name one",
				    command->deployment.saved.name);
	if (output_fail(&command->output, command->deployment.image, error))
		return false;
	strings_add(&command->found, "%s", path);
	command->operands = (struct strings){ &command->found.items[command->found.count - 1], 1 };
	return true;
}
