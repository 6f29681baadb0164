/* The command after `--`, as far as `java`: with which variables, and in which directory. */
#include "base/alloc.h"
#include "io/sysroot/image/user.h"
#include "launch/start_script.h"
#include "scenario/steps.h"

/* Whether this host's variables count, if the JDK can run here or not. */
static bool inherits_variables(const struct scenario *scenario, bool local)
{
	const struct request *request = scenario->request;

	local &= !scenario->deployment->in_container;
	return request->environment == ENVIRONMENT_ALWAYS ||
	       (request->environment == ENVIRONMENT_IF_LOCAL && (local || request->run_script) &&
		!scenario->running && !scenario->sysroot.root);
}

/* As after `gosu app`. A user that the image's files do not describe changes nothing. */
static void change_user(struct scenario *scenario, const char *name)
{
	struct user *user = ARENA_NEW(&scenario->arena, struct user);
	AUTO_FREE char *home = NULL;
	bool is_found = succeeded(user_look_up(&scenario->sysroot, name, user, &home));
	AUTO_FREE uint32_t *groups = user->groups;

	user->groups = arena_copy(&scenario->arena, groups, user->group_count * sizeof(*groups));
	if (is_found)
		scenario->sysroot.user = user;
}

/* From here on, paths start where `java` does, and its user opens them. */
static void follow_launcher(struct scenario *scenario)
{
	scenario->sysroot.workdir = scenario->launcher.process.directory;
	if (scenario->launcher.process.user)
		change_user(scenario, scenario->launcher.process.user);
}

void followed_launches_deinit(struct followed_launches *launches)
{
	launcher_deinit(&launches->isolated.launcher);
	launcher_deinit(&launches->inheriting.launcher);
	arena_deinit(&launches->arena);
}

/* As with docker run, the words after -- follow the entry point, in place of CMD or `args`. */
static void follow(const struct deployment *deployment, const struct environment *environment,
		   struct followed_launch *launch)
{
	const struct strings *args = &deployment->request.args;
	struct arena *arena = environment->arena;
	struct launcher *whole = &launch->launcher;
	struct words words = { 0 };
	struct words rest = args->count ? words_of(arena, args, NULL) : deployment->cmd;

	words_add_all(arena, &words, &deployment->entrypoint);
	words_add_all(arena, &words, &rest);
	launch->program = words.count > args->count ? words.items[0] : NULL;
	launcher_init(whole, &words, environment, &deployment->sysroot);
	if (!args->count || !launch->program || !whole->gap_count || whole->gaps[0].fails)
		return;
	/* The words replace an entry point that cannot be read, if they start java themselves. */
	CLEANUP(launcher_deinit) struct launcher alone;

	launcher_init(&alone, &rest, environment, &deployment->sysroot);
	if (!alone.word)
		return;
	strings_add(&alone.assumptions,
		    "The entry point, %s, runs the command after -- as it is given.",
		    word_display(launch->program, SIZE_MAX));
	launcher_deinit(whole);
	*launch = (struct followed_launch){ alone };
	alone = (struct launcher){ 0 };
}

static void take_launch(struct scenario *scenario, bool inherits)
{
	const struct deployment *deployment = scenario->deployment;
	struct followed_launches *launches = deployment->launches ?: &scenario->own_launches;
	struct followed_launch *launch = inherits ? &launches->inheriting : &launches->isolated;

	if (!launch->launcher.arena)
		follow(deployment,
		       &(struct environment){ &launches->arena, .inherits = inherits,
					      .initial = &deployment->variables },
		       launch);
	scenario->launcher = launch->launcher;
	scenario->program = launch->program;
	follow_launcher(scenario);
}

void read_command(struct scenario *scenario)
{
	const struct strings *args = &scenario->request->args;
	bool has_command = args->count && *args->items[0] != '-';

	take_launch(
		scenario,
		inherits_variables(scenario, !has_command || !options_name_foreign_jvm(scenario)));
}

/* The JDK was chosen before the script ran, from JAVA_HOME. */
static void compare_java_on_path(struct scenario *scenario)
{
	const char *path = environment_text(&scenario->launcher.first.environment, "PATH");
	AUTO_FREE struct location *other = jdk_on_path(&scenario->sysroot, path ?: getenv("PATH"));
	const struct location *home = scenario->jdk.home;

	if (home && other && !location_same_file(home, other))
		launcher_add_gap(&scenario->from_script, "java", "name the JDK with --jdk",
				 "is taken from PATH, where it is that of %s and not of %s",
				 other->name, home->name);
}

static struct error *run_script(struct scenario *scenario)
{
	const struct target *target = scenario_target(scenario);
	const struct launcher *unread = &scenario->launcher;
	AUTO_FREE struct location *home =
		scenario->jdk.home ? location_resolve(scenario->jdk.home) : NULL;
	const struct script_jdk jdk = { home ? home->path : NULL, target->release.name.text,
					target->cpu->name, target->system->name,
					target->variant->name };

	TRY(launcher_init_from_script(&scenario->from_script, &unread->command, &unread->first,
				      &jdk));
	stat_cache_deinit(&scenario->deployment->inputs->stats);
	if (scenario->from_script.script_used_path && scenario->origin.jdk != ORIGIN_GIVEN)
		compare_java_on_path(scenario);
	scenario->launcher = scenario->from_script;
	follow_launcher(scenario);
	return NULL;
}

struct error *settle_command(struct scenario *scenario)
{
	struct launcher *launcher = &scenario->launcher;

	if (!inherits_variables(scenario, scenario->local)) {
		if (launcher->first.environment.reads->any_inherited)
			take_launch(scenario, false);
		launcher->first.environment.inherits = launcher->process.environment.inherits =
			false;
	}
	/* A launch that was read whole needs no running. */
	if (scenario->request->run_script && !launcher_is_known(launcher) &&
	    launcher->command.count)
		TRY(run_script(scenario));
	strings_add_all(&scenario->notes, &launcher->assumptions);
	return NULL;
}
