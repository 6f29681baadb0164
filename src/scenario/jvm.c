/* Which JVM the user means. */
#include <string.h>

#include "base/alloc.h"
#include "io/sysroot/image/tree.h"
#include "observe/host.h"
#include "scenario/steps.h"

static struct error *unknown_name(const char *option, const char *name, char *(*list)(void))
{
	AUTO_FREE char *names = list();

	return error_usage("%s: '%s' is none of %s", option, name, names);
}

/* The members of `target` that options name; the others stay zero. */
static struct error *parse_names(const struct request *request, struct target *target)
{
	*target = (struct target){
		.cpu = request->cpu ? cpu_by_name(request->cpu) : NULL,
		.system = request->os ? system_by_name(request->os) : NULL,
		.variant = request->variant ? variant_by_name(request->variant) : NULL,
	};
	if (request->cpu && !target->cpu)
		return unknown_name("--cpu", request->cpu, names_of_cpus);
	if (request->os && !target->system)
		return unknown_name("--os", request->os, names_of_systems);
	if (request->variant && !target->variant)
		return unknown_name("--variant", request->variant, names_of_variants);
	if (request->release)
		TRY(error_at(release_parse(request->release, &target->release), "--release"));
	return NULL;
}

static bool release_covers(const struct release *named, const struct release *actual)
{
	return named->feature == actual->feature &&
	       (!named->exact || named->update == actual->update);
}

/* Whether the release, CPU and system that options name, if any, are those of `actual`. */
static bool target_covers(const struct target *named, const struct target *actual)
{
	return (!named->release.feature || release_covers(&named->release, &actual->release)) &&
	       (!named->cpu || named->cpu == actual->cpu) &&
	       (!named->system || named->system == actual->system);
}

/* Fills the gaps in `target`. A bare feature release is narrowed to the other's update. */
static void complete_target(struct target *target, const struct target *other)
{
	if (!target->release.feature ||
	    (!target->release.exact && release_covers(&target->release, &other->release)))
		target->release = other->release;
	target->cpu = target->cpu ?: other->cpu;
	target->system = target->system ?: other->system;
	target->variant = target->variant ?: other->variant;
}

static const struct variant *variant_by_option(const struct scenario *scenario)
{
	return command_line_picks_zero(&scenario->launcher) ? variant_by_name("zero") : NULL;
}

static struct error *open_jdk(struct scenario *scenario, const struct location *location,
			      const struct variant *variant)
{
	return jdk_init_at(&scenario->jdk, location, variant ?: variant_by_option(scenario),
			   &scenario->deployment->inputs->files);
}

static bool runs_here(const struct target *target)
{
	return target->cpu == host_cpu() && target->system == &system_linux;
}

bool options_name_foreign_jvm(const struct scenario *scenario)
{
	const struct request *request = scenario->request;
	CLEANUP(jdk_deinit) struct jdk jdk = { 0 };
	struct target named;

	error_destroy(parse_names(request, &named));
	if (request->jdk && !scenario->sysroot.root) {
		AUTO_FREE struct location *home =
			sysroot_locate_operand(&scenario->sysroot, request->jdk);

		if (succeeded(jdk_init_at(&jdk, home, named.variant, scenario->archives.cache)))
			named = jdk.libjvm.target;
	}
	complete_target(&named, &(struct target){ .cpu = host_cpu(), .system = &system_linux });
	return !runs_here(&named);
}

/* Makes the JDK that is open the target. */
static struct error *adopt_jdk(struct scenario *scenario, struct target *target)
{
	const char *path = scenario->jdk.home->name;
	const struct target *actual = &scenario->jdk.libjvm.target;

	if (!target_covers(target, actual))
		return error_usage("%s is %s, which conflicts with --release, --cpu or --os", path,
				   target_label(actual).text);
	*target = *actual;
	scenario->local = runs_here(actual) && !scenario->request->core &&
			  !scenario->deployment->in_container;
	return error_at(target_validate(target), "%s", path);
}

static bool names_target(const struct request *request)
{
	return request->release || request->cpu || request->os;
}

/* The JDK of the command line's `java`, or NULL. Start scripts look in JAVA_HOME first. */
static struct location *launcher_jdk(const struct scenario *scenario)
{
	const struct request *request = scenario->request;
	const struct launcher *launcher = &scenario->launcher;
	const struct cds_archive *archive = named_archive(scenario);
	/* Finding the JDK makes no variable a part of the launch's words. */
	struct environment unrecorded = launcher->process.environment;

	unrecorded.reads = NULL;
	const char *path = environment_text(&unrecorded, "PATH");
	const char *home = environment_text(&unrecorded, "JAVA_HOME");

	if (launcher->word && strchr(launcher->word, '/')) {
		AUTO_FREE struct location *file =
			sysroot_locate(&scenario->sysroot, launcher->word);

		return jdk_of_launcher(file);
	}
	if (scenario->sysroot.image && !launcher->word && home &&
	    sysroot_find(&scenario->sysroot, home).is_directory)
		return sysroot_locate(&scenario->sysroot, home);
	if ((request->variant || names_target(request)) && !scenario->sysroot.image)
		return NULL;
	if (scenario->sysroot.root)
		return jdk_on_path(&scenario->sysroot, path ?: USUAL_PATH);
	if (archive && !runs_here(&archive->target))
		return NULL;
	if (request->run_script && !launcher->word && home && *home)
		return sysroot_locate(&scenario->sysroot, home);
	return launcher->word || request->run_script
		       ? jdk_on_path(&scenario->sysroot, path ?: getenv("PATH"))
		       : NULL;
}

/*
 * Opens the launcher's JDK if it is the target that options name. If it is another, the target
 * still has its release, unless an option names one.
 */
static bool open_if_target(struct scenario *scenario, struct target *target)
{
	const struct target *actual = &scenario->jdk.libjvm.target;

	if (succeeded(open_jdk(scenario, scenario->launcher_home, target->variant))) {
		if (target_covers(target, actual))
			return true;
		complete_target(target, &(struct target){ .release = actual->release });
	}
	jdk_deinit(&scenario->jdk);
	return false;
}

static void assume_target(struct scenario *scenario, struct target *target)
{
	struct target usual = {
		.cpu = target->system ? target->system->ports[0].cpu : NULL,
		.system = &system_linux,
		.variant = &variant_server,
	};

	if (!target->release.feature)
		scenario->origin.release = ORIGIN_DEFAULT;
	if (!target->cpu)
		scenario->origin.cpu = ORIGIN_DEFAULT;
	usual.cpu = usual.cpu ?: host_cpu() ?: cpus[0];
	usual.variant = variant_by_option(scenario) ?: usual.variant;
	error_destroy(release_parse(label_format("%d", release_newest_lts()).text, &usual.release));
	complete_target(target, &usual);
}

/* A restart loads whatever JDK is now at the path of the running JVM's, if any. */
static struct error *choose_running_target(struct scenario *scenario, struct target *target)
{
	const struct memory *memory = &scenario->running->memory;
	const struct target *actual = &scenario->running->observation.target;
	bool same = target_covers(target, actual) &&
		    (!target->variant || target->variant == actual->variant);

	complete_target(target, actual);
	if (!target->release.feature || !target->cpu || !target->system || !target->variant)
		return error_input("%s: its release or platform is not known: name it with --jdk",
				   memory->name);
	if (!same)
		return target_validate(target);
	scenario->origin.jdk = ORIGIN_RUNNING;
	if (succeeded(open_jdk(scenario, memory->library, NULL))) {
		*target = (struct target){ 0 };
		return adopt_jdk(scenario, target);
	}
	jdk_deinit(&scenario->jdk);
	return error_at(target_validate(target), "%s", memory->name);
}

static struct error *open_named_jdk(struct scenario *scenario, const struct location *location,
				    struct target *target)
{
	const char *path = location->name;
	struct release release;

	if (!location_find(location).exists && succeeded(release_parse(path, &release)))
		return error_input(
			"--jdk: there is no directory %s; for that release, give --release %s",
			path, path);
	TRY(open_jdk(scenario, location, target->variant));
	return adopt_jdk(scenario, target);
}

/* Without --jdk, the JDK is the command line's own, or else the image's or this host's. */
static struct location *implied_jdk(const struct scenario *scenario)
{
	if (scenario->launcher_home)
		return location_copy(scenario->launcher_home);
	if (scenario->sysroot.image)
		return jdk_of_image(&scenario->sysroot);
	return scenario->request->variant || named_archive(scenario) ? NULL : jdk_of_host();
}

static struct error *choose_target(struct scenario *scenario, struct target *target)
{
	const struct request *request = scenario->request;
	const struct cds_archive *archive = named_archive(scenario);
	const struct location *own = scenario->launcher_home;
	struct origins *origin = &scenario->origin;

	TRY(parse_names(request, target));
	origin->release = request->release ? ORIGIN_GIVEN : ORIGIN_INFERRED;
	origin->cpu = request->cpu ? ORIGIN_GIVEN : ORIGIN_INFERRED;
	origin->jdk = request->jdk ? ORIGIN_GIVEN : own ? ORIGIN_INFERRED : ORIGIN_HOST;
	if (request->jdk) {
		AUTO_FREE struct location *named =
			sysroot_locate_operand(&scenario->sysroot, request->jdk);

		return open_named_jdk(scenario, named, target);
	}
	if (scenario->running)
		return choose_running_target(scenario, target);
	if (own && names_target(request) && open_if_target(scenario, target))
		return adopt_jdk(scenario, target);
	AUTO_FREE struct location *implied = names_target(request) ? NULL : implied_jdk(scenario);

	if (implied)
		return error_at(open_named_jdk(scenario, implied, target),
				"without --jdk or --release, the JDK is the one found here");
	if (archive)
		complete_target(target, &archive->target);
	assume_target(scenario, target);
	return target_validate(target);
}

struct error *choose_jvm(struct scenario *scenario)
{
	const struct user *user = scenario->sysroot.user;

	/* What an image's user may not read of the JDK is a finding, so it is read all the same. */
	scenario->sysroot.user = &user_root;
	scenario->launcher_home = launcher_jdk(scenario);
	struct error *error = choose_target(scenario, &scenario->input.launch.target);

	scenario->sysroot.user = user;
	if (!error && scenario->jdk.home)
		scenario->jdk.home->sysroot.user = scenario->jdk.vm_directory->sysroot.user = user;
	return error;
}
