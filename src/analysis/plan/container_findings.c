/* Why a container does not get as far as a JVM, and which layer made a file what it is. */
#include <errno.h>
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "base/censor.h"
#include "io/json.h"
#include "io/sysroot/path_list.h"

enum { MOST_STEP_BYTES = 100 };

/* What Docker's classic builder puts before a step: the first for any but RUN. */
static const char classic_mark[] = "/bin/sh -c #(nop) ", classic_run[] = "/bin/sh -c ";

/* The Dockerfile's instruction that a line of the history stands for, or NULL. */
static const char *instruction_of(struct arena *arena, const char *step)
{
	if (text_matches(step, "RUN *|COPY *|ADD *|WORKDIR *"))
		return arena_copy(arena, step, strcspn(step, " "));
	/* "|2 A=1 B=2 /bin/sh -c make" is a RUN with two build arguments. */
	return *step == '|' || after_prefix(step, classic_run) ? "RUN" : NULL;
}

/* A step may hold build arguments, so only its instruction shows without --show-values. */
static const char *display_step(struct arena *arena, const char *step)
{
	const char *text = after_prefix(step, classic_mark) ?: step;
	AUTO_FREE char *shown = text_display(step, 0);

	return strcmp(shown, step) ? instruction_of(arena, text + strspn(text, " "))
				   : arena_text(arena, shown);
}

void finding_blame(struct finding *finding, const struct sysroot *sysroot, const char *path)
{
	CLEANUP(sysroot_change_deinit)
	struct sysroot_change change = sysroot_last_change(sysroot, path);

	if (!change.layer)
		return;
	const char *step = change.step ? display_step(finding->arena, change.step) : NULL;
	struct sysroot_file file = sysroot_find(sysroot, path);

	if (file.obstacle == EACCES) {
		finding_append(
			finding, " %s has %s, and the container runs as user %u of group %u.",
			change.path, change.permissions, sysroot->user->uid, sysroot->user->gid);
		finding_set_fix(finding, "let that user %s it, as with COPY --chmod or --chown",
				file.exists ? "read" : "enter");
	} else if (change.removed) {
		finding_set_fix(finding,
				"keep the file in that step, or dump the archive after it");
	}
	finding_append(finding, " %s was %s in layer %u", change.path,
		       change.removed ? "removed" : "last changed", change.layer);
	if (step)
		finding_append(finding, " (%.*s%s)", MOST_STEP_BYTES, step,
			       strlen(step) > MOST_STEP_BYTES ? "..." : "");
	finding_append(finding, ".");
	if (change.hides_link) {
		finding_append(finding,
			       " It is a directory there, and hides a link of a lower layer.");
		finding_set_fix(finding, "copy the files to where that link leads");
	}
	if (change.implied_by && file.obstacle == EACCES)
		finding_append(finding,
			       " Layer %u has no entry for that directory, so containerd keeps its "
			       "mode; Docker's overlay2 would make it 0755.",
			       change.implied_by);
	if (change.step && !step)
		step = "...";
	if (change.layer >= finding->layer.number)
		finding->layer =
			(struct finding_layer){ change.layer, change.digest, step, change.removed,
						arena_text(finding->arena, change.path) };
}

void finding_blame_file(struct finding *finding, const struct location *file)
{
	if (file)
		finding_blame(finding, &file->sysroot, file->path);
}

/* Where two files do not suit each other, either may be the one that changed. */
void blame_mismatch(struct finding *finding, const struct scenario *scenario,
		    const struct mismatch *mismatch)
{
	const struct archive_set *archives = &scenario->archives;
	const struct location *base = archives->base.location;
	const struct location *own =
		mismatch->archive == &archives->top.header.archive ? archives->top.location : base;
	enum cds_test test = mismatch->test;
	bool of_jvm = test == TEST_PLATFORM || test == TEST_FORMAT || test == TEST_BUILD;
	AUTO_FREE struct location *modules =
		scenario->jdk.home ? location_join(scenario->jdk.home, "lib/modules") : NULL;

	if (mismatch->path)
		finding_blame(finding, &scenario->sysroot, mismatch->path);
	if (of_jvm)
		finding_blame_file(finding, scenario->jdk.library);
	if (test == TEST_MODULES_FILE)
		finding_blame_file(finding, modules);
	if (test == TEST_BASE && base != own)
		finding_blame_file(finding, base);
	if (of_jvm || test == TEST_KIND || test == TEST_BASE || test == TEST_MODULES_FILE)
		finding_blame_file(finding, own);
}

/* As execvp() looks for it. Adds a finding if the container's user can run nothing of that name. */
static bool lacks_program(const struct sysroot *sysroot, const char *name,
			  const struct environment *environment, struct findings *findings)
{
	const struct word *path = environment_get(environment, "PATH");

	if (path && !word_is_known(path) && !strchr(name, '/')) {
		const struct place *place = word_place(path, word_known_length(path));

		findings_add_with_fix(
			findings, FINDING_VALUE_NOT_KNOWN, place->fix ?: FIX_GIVE_JAVA,
			"Which %s runs depends on %s, which is not known.", name, place->unknown);
		return true;
	}
	const char *search_path = environment_text(environment, "PATH") ?: USUAL_PATH;
	AUTO_STRINGS struct strings paths = { 0 };
	AUTO_FREE char *found = sysroot_which(sysroot, name, search_path, &paths);

	if (found)
		return false;
	/* The exec form may hold what was meant for a shell: a whole line, or an assignment. */
	AUTO_FREE char *shown = text_display(name, strcspn(name, "= \t\n") + 1);
	const char *fix = strchr(name, ' ') ? "in the exec form, make each word a string of its own"
					    : "correct the command, PATH or the file's mode";
	struct finding *finding = findings_add_with_fix(findings, FINDING_COMMAND_NOT_FOUND, fix,
							"%s is not ", shown);

	if (strchr(name, '/'))
		finding_append(finding, "in the image, or user %u may not run it.",
			       sysroot->user->uid);
	else
		finding_append(finding, "on the image's PATH, %s, for user %u to run.", search_path,
			       sysroot->user->uid);
	for (size_t i = 0; i < paths.count && !finding->layer.number; i++)
		finding_blame(finding, sysroot, paths.items[i]);
	return true;
}

/* A 64-bit kernel may run the 32-bit programs of its family, so only equal widths are compared. */
static struct finding *find_foreign_cpu(const struct scenario *scenario, struct findings *findings)
{
	const struct image_platform *platform = scenario->deployment->inputs->platform;
	const struct cpu *declared = cpu_by_name(json_text(platform->config, "architecture"));
	const struct cpu *cpu = scenario_target(scenario)->cpu;

	if (!declared || declared == cpu || declared->word_bytes != cpu->word_bytes)
		return NULL;
	return findings_add_with_fix(
		findings, FINDING_COMMAND_NOT_FOUND,
		"build each platform with a JDK of its own, and dump with that",
		"The image is for %s, but its JDK is for %s.", platform->name.text, cpu->name);
}

/* The kernel cannot start a glibc program on Alpine, unless a package such as gcompat is added. */
static struct finding *find_foreign_libc(const struct scenario *scenario, struct findings *findings)
{
	AUTO_STRINGS struct strings names = { 0 }, glibc = { 0 };

	sysroot_list(&scenario->sysroot, "/lib", &names);
	if (scenario_target(scenario)->musl || !strings_find(&names, "ld-musl-"))
		return NULL;
	sysroot_search(&scenario->sysroot, "libc.so.6", &glibc);
	if (glibc.count)
		return NULL;
	return findings_add_with_fix(
		findings, FINDING_COMMAND_NOT_FOUND,
		"take a JDK for Alpine, and dump with that; or a base image with glibc",
		"The image has musl as its C library, but its JDK needs glibc.");
}

static bool has_foreign_jdk(const struct scenario *scenario, struct findings *findings)
{
	if (!scenario->jdk.home || scenario->request->jdk)
		return false;
	struct finding *finding =
		find_foreign_cpu(scenario, findings) ?: find_foreign_libc(scenario, findings);

	if (finding)
		finding_blame_file(finding, scenario->jdk.library);
	return finding;
}

/* Adds the findings of a manifest, and says whether Kubernetes would refuse the container. */
static bool judge_pod(const struct scenario *scenario, struct findings *findings)
{
	static const enum finding_id ids[] = {
		[POD_STRAY_KEY] = FINDING_STRAY_KEY,
		[POD_OTHER_IMAGE] = FINDING_OTHER_IMAGE,
		[POD_REFUSED] = FINDING_POD_REFUSED,
	};
	const struct pod_container *pod = &scenario->deployment->pod;
	bool names_own_archive = scenario->start.cds.config.path || scenario->request->archive;

	for (size_t i = 0; i < pod->remark_count; i++) {
		const struct pod_remark *remark = &pod->remarks[i];

		/* An agent that appends to the boot class path costs only the application's
		 * classes. */
		if (remark->kind == POD_INJECTED_AGENT && names_own_archive)
			findings_add_with_fix(
				findings, FINDING_AGENT_INJECTED,
				"look at a running pod with check --pid or -Xlog:class+load, and "
				"then accept the agent with --allow agent-injected",
				"%s It is not known which of the application's classes still come "
				"from the archive.",
				remark->message);
		else if (remark->kind != POD_INJECTED_AGENT && remark->kind != POD_ASSUMPTION)
			findings_add_with_fix(findings, ids[remark->kind], remark->fix, "%s",
					      remark->message);
	}
	return findings_has(findings, FINDING_POD_REFUSED);
}

bool judge_container(const struct scenario *scenario, struct findings *findings)
{
	const struct deployment *deployment = scenario->deployment;
	const struct launcher *launcher = &scenario->launcher;
	const struct sysroot *sysroot = &scenario->sysroot;
	const struct request *request = scenario->request;
	/* A bare `java` is as good as any JVM that options name. */
	bool stands_in = request->jdk || request->release || request->cpu;

	if (!deployment->in_container)
		return false;
	if (judge_pod(scenario, findings))
		return true;
	if (!request->args.count &&
	    (sysroot->image ? !scenario->program
			    : !deployment->entrypoint.count && !launcher->word)) {
		finding_set_fix(
			findings_add(findings, FINDING_COMMAND_NOT_FOUND, "%s",
				     sysroot->image ? "The image has no ENTRYPOINT or CMD."
						    : "The pod leaves the command to its image."),
			"give %sthe java command after --", sysroot->image ? "" : "--image, or ");
		return true;
	}
	if (!sysroot->image)
		return false;
	if (has_foreign_jdk(scenario, findings))
		return true;
	/* The runtime looks for the first word before anything has changed directory or PATH. */
	if (scenario->program && word_is_known(scenario->program) &&
	    strcmp(word_text(scenario->program), launcher->word ?: "") != 0 &&
	    lacks_program(&deployment->sysroot, censor_pass(scenario->program),
			  &launcher->first.environment, findings))
		return true;
	return launcher->word && !stands_in &&
	       lacks_program(sysroot, launcher->word, &launcher->process.environment, findings);
}
