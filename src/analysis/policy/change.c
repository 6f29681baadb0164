#include "analysis/policy/change.h"

#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "scenario/policy_file.h"

/* A map is read as `plan` reads it, so that --free-jvm applies. */
static struct error *read_maps(struct policy_change *change, const struct deployment *deployment,
			       const struct strings *paths)
{
	AUTO_STRINGS struct strings unheard = { 0 };

	change->spaces = xcalloc(paths->count, sizeof(*change->spaces));
	change->space_count = paths->count;
	change->maps = xcalloc(1 + paths->count, sizeof(*change->maps));
	change->maps[0].obstacles = &change->scenario->obstacles;
	for (size_t i = 0; i < paths->count; i++) {
		TRY(read_map_file(deployment, paths->items[i], &change->spaces[i], &unheard));
		change->maps[1 + i] = (struct sweep_map){ paths->items[i], &change->spaces[i] };
	}
	return NULL;
}

/* "24" and "21.0.10" are releases, and "24.json" is a file. */
static bool names_release(const char *text)
{
	return *text >= '0' && *text <= '9' && !text[strspn(text, "0123456789.+")];
}

static void assume_for_sweep(const struct scenario *scenario, const struct sweep *sweep,
			     struct strings *assumptions)
{
	const struct policy *other = sweep->request.before;

	strings_add_all(assumptions, &scenario->notes);
	if (other->cpu && other->cpu != scenario_target(scenario)->cpu)
		strings_add(assumptions, "%s was written for %s.", other->name, other->cpu->name);
	strings_add(assumptions,
		    "Only the attempts differ between the two; every other rule is that of JDK %s.",
		    scenario_target(scenario)->release.name.text);
	strings_add(assumptions, "Each row with CDS has an archive that suits its flags.");
	strings_add(assumptions, "Where the OS chooses, it is as likely to give one free address "
				 "near its usual top as another.");
	if (sweep->labels[AXIS_KERNEL].count > 1)
		strings_add(assumptions, "The kernels are the usual ones for this CPU (--va-bits, "
					 "--page-size).");
}

struct error *policy_change_init(struct policy_change *change, const struct deployment *deployment,
				 const struct change_request *request)
{
	bool is_release = names_release(request->against ?: "");
	const struct request *start = &deployment->request;
	struct request *plain = &change->plain.request;
	const struct policy *before = NULL;

	*change = (struct policy_change){ *deployment };
	if (!strcmp(request->against ?: "", "-") && !strcmp(start->policy ?: "", "-"))
		return error_usage("standard input can be only one of --policy and --against");
	plain->free_jvm = start->free_jvm && !request->maps.count;
	plain->policy = start->policy ?: is_release ? NULL : request->against;
	TRY(scenario_create(&change->plain, &change->scenario));
	const struct scenario *scenario = change->scenario;
	struct target other = *scenario_target(scenario);

	judge_launch(scenario, &change->findings);
	scenario_assume_jvm(scenario, &change->assumptions);
	if (!request->against)
		return NULL;
	if (request->heap_count && scenario->input.launch.flags.of[FLAG_MAX_HEAP].given)
		return error_usage("--heap and -Xmx each give the heap: give one of them");
	other.policy = NULL;
	if (!scenario->policy)
		change->own = policy_of(&other);
	if (is_release) {
		TRY(error_at(release_parse(request->against, &other.release)
				     ?: target_validate(&other),
			     "--against"));
		if (other.release.feature != scenario_target(scenario)->release.feature)
			judge_release(&other.release, &change->findings);
	} else if (start->policy) {
		TRY(policy_get(&deployment->inputs->files, request->against, &before));
	}
	change->before = before ? NULL : policy_of(&other);
	TRY(read_maps(change, deployment, &request->maps));
	const struct sweep_request sweep = {
		.input = &scenario->input,
		.before = before ?: change->before,
		.after = scenario->policy ?: change->own,
		.keeps_va_bits = start->va_bits.set,
		.keeps_page_size = start->page_size.set,
		.heaps = request->heaps,
		.heap_count = request->heap_count,
		.maps = change->maps,
		.map_count = 1 + request->maps.count,
	};

	TRY(sweep_run(&change->sweep, &sweep));
	sweep_judge(&change->sweep, request->allowed, &change->findings);
	assume_for_sweep(scenario, &change->sweep, &change->assumptions);
	return NULL;
}

void policy_change_deinit(struct policy_change *change)
{
	sweep_deinit(&change->sweep);
	findings_deinit(&change->findings);
	strings_deinit(&change->assumptions);
	for (size_t i = 0; i < change->space_count; i++)
		space_deinit(&change->spaces[i]);
	free(change->spaces);
	free(change->maps);
	policy_destroy(change->own);
	policy_destroy(change->before);
	scenario_destroy(change->scenario);
}
