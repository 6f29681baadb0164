#include "scenario/scenario.h"

#include "base/alloc.h"
#include "scenario/policy_file.h"
#include "scenario/steps.h"

static struct error *check_request(const struct request *request)
{
	if (request->at.set && request->seed.set)
		return error_usage("--at and --seed each pick the start: give one of them");
	if (request->archive && request->archive_size.set)
		return error_usage("--archive-size is for an archive that does not exist yet: it "
				   "conflicts with %s",
				   request->archive);
	if (request->archive_size.set &&
	    request->split.klass_region.value > request->archive_size.value)
		return error_usage(
			"--klass-region is a part of --archive-size and cannot be larger");
	if (request->pid.set && request->core)
		return error_usage("--pid and --core each name the JVM: give one of them");
	if (request->run_script && (request->sysroot.root || request->image ||
				    request->pods.count || !request->args.count))
		return error_usage("--run-script runs the command after --, and only on this host: "
				   "never for a root, an image or a pod");
	if (request->free_jvm && !request->maps)
		return error_usage("--free-jvm says how to read --maps, which is missing");
	return NULL;
}

/* A mistyped directory must not pass for an image that lacks every file. */
static struct error *find_directories(const struct deployment *deployment)
{
	const struct sysroot *sysroot = &deployment->sysroot;
	const char *root = sysroot->root, *workdir = sysroot->workdir;

	if (sysroot->image || (deployment->in_container && !root))
		return NULL;
	if (root && !sysroot_find(&sysroot_host, root).is_directory)
		return error_input("--root: %s is not a directory", root);
	if (workdir && !sysroot_find(sysroot, ".").is_directory)
		return error_input("--workdir: %s is not a directory%s%s", workdir,
				   root ? " under " : "", root ?: "");
	return NULL;
}

static void plan_start(struct scenario *scenario)
{
	const struct request *request = scenario->request;

	start_init(&scenario->start, &scenario->input);
	if (request->at.set)
		outcome_at(&scenario->start, request->at.value, &scenario->outcome);
	else if (request->seed.set)
		outcome_draw(&scenario->start, request->seed.value, &scenario->outcome);
	else
		outcome_likeliest(&scenario->start, &scenario->outcome);
}

bool scenario_maps_all(const struct scenario *scenario)
{
	const struct cds *cds = &scenario->start.cds;

	return cds->base && (cds->top || !scenario->archives.top.path);
}

static struct error *build(struct scenario *scenario)
{
	const struct request *request = scenario->request;

	TRY(check_request(request));
	TRY(find_directories(scenario->deployment));
	TRY(read_running_jvm(scenario));
	TRY(read_named_archive(scenario));
	read_command(scenario);
	TRY(choose_jvm(scenario));
	TRY(settle_command(scenario));
	scenario->sysroot.windows = scenario_target(scenario)->system->windows_files;
	TRY(policy_get(&scenario->deployment->inputs->files, request->policy, &scenario->policy));
	scenario->input.launch.target.policy = scenario->policy;
	scenario->input.launch.target.klass_bits = request->klass_bits;
	TRY(describe_launch(scenario));
	TRY(find_archives(scenario));
	TRY(describe_processor(scenario));
	describe_run(scenario);
	TRY(gather_obstacles(scenario));
	plan_start(scenario);
	TRY(plan_assembly(scenario));
	measure_klass_room(scenario);
	list_assumptions(scenario);
	return NULL;
}

struct error *scenario_create(const struct deployment *deployment, struct scenario **result)
{
	struct scenario *scenario = *result = xcalloc(1, sizeof(*scenario));

	scenario->deployment = deployment;
	scenario->request = &deployment->request;
	scenario->sysroot = deployment->sysroot;
	scenario->archives.cache = &deployment->inputs->files;
	scenario->input.flag_messages = &scenario->flag_messages;
	scenario->input.files.run = &scenario->run;
	scenario->input.obstacles = &scenario->obstacles;
	scenario->input.split = deployment->request.split;
	return build(scenario);
}

void scenario_destroy(struct scenario *scenario)
{
	if (!scenario)
		return;
	assembly_destroy(scenario->assembly);
	start_deinit(&scenario->start);
	strings_deinit(&scenario->assumptions);
	space_deinit(&scenario->obstacles);
	strings_deinit(&scenario->notes);
	run_facts_deinit(&scenario->run);
	archive_set_deinit(&scenario->archives);
	free(scenario->launcher_home);
	launcher_deinit(&scenario->from_script);
	followed_launches_deinit(&scenario->own_launches);
	messages_deinit(&scenario->flag_messages);
	command_line_deinit(&scenario->command_line);
	jdk_deinit(&scenario->jdk);
	arena_deinit(&scenario->arena);
	free(scenario);
}

void scenario_destroy_indirect(struct scenario **scenario)
{
	scenario_destroy(*scenario);
}
