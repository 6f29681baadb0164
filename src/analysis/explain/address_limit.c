/* From a death under `ulimit -v` to the address budget, and to flags that fit it. */
#include "analysis/explain/cause.h"

/* The flags that are shown. Those that name files are left out, since the files are not here. */
static void describe_launch(struct explanation *explanation, struct strings *args)
{
	const struct observation *observation = explanation->observation;
	struct optional arenas = observation->figures[FIGURE_ARENA_MAX];
	struct optional heap = observation->failures[FAILURE_HEAP].number;
	struct optional class_space = observation->failures[FAILURE_CLASS_SPACE].number;

	if (arenas.set)
		strings_add(args, "MALLOC_ARENA_MAX=%" PRIu64, arenas.value);
	strings_add(args, "java");
	/* An old release's flags need not exist in the one whose budget stands in for it. */
	if (explanation->target.release.feature < release_oldest())
		strings_add(args, "-XX:+IgnoreUnrecognizedVMOptions");
	for_each_option (option, &observation->options) {
		if (option_bears_on_layout(option) &&
		    (!option->flag_name || !*option->value ||
		     size_parse_jvm(option->value, &(uint64_t){ 0 })))
			strings_add(args, "%s", option->display);
	}
	if (observation->all_options)
		return;
	size_t shown = args->count;

	if (observation->failures[FAILURE_Z_HEAP].seen) {
		strings_add(args, "-XX:+UseZGC");
		heap = observation->failures[FAILURE_Z_HEAP].number;
	} else if (observation->failures[FAILURE_GC_TABLE].number.set) {
		strings_add(args, "-XX:+UseParallelGC");
	}
	if (heap.set || observation->heap.size.set)
		strings_add(args, "-Xmx%s",
			    size_flag_label(optional_or(heap, observation->heap.size.value)).text);
	if (class_space.set)
		strings_add(args, "-XX:CompressedClassSpaceSize=%s",
			    size_flag_label(class_space.value).text);
	AUTO_FREE char *flags =
		strings_join(&(struct strings){ args->items + shown, args->count - shown }, " ");

	strings_add(&explanation->assumptions,
		    "The flags are not shown. The budget is for %s%sthe defaults.", flags,
		    *flags ? " and otherwise " : "");
}

static void plan_under_limit(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct target *target = &explanation->target;
	struct request *request = &explanation->budget_host.request;
	struct optional container = observation->figures[FIGURE_CONTAINER_LIMIT];
	bool has_rules = target->release.feature >= release_oldest();
	const char *oldest = arena_format(&explanation->findings.arena, "%d", release_oldest());

	*request = (struct request){
		.release = has_rules ? target->release.name.text : oldest,
		.cpu = (target->cpu ?: cpus[0])->name,
		.os = system_linux.name,
		.variant = target->variant ? target->variant->name : NULL,
		.memory = container.set ? container : observation->figures[FIGURE_RAM],
		.cores = observation->figures[FIGURE_CORES],
		.address_limit = observation->address_limit,
		.environment = ENVIRONMENT_NEVER,
		.has_args = true,
	};
	describe_launch(explanation, &request->args);
	explanation->budget_host.inputs = &explanation->budget_inputs;
	AUTO_ERROR struct error *error =
		scenario_create(&explanation->budget_host, &explanation->budget);

	if (error) {
		strings_add(&explanation->assumptions, "There is no budget: %s.", error->message);
		return;
	}
	const struct machine *machine = &explanation->budget->start.launch.machine;

	advice_init(&explanation->advice, explanation->budget);
	strings_add(&explanation->assumptions,
		    "The budget is that of %s, with %s of RAM and %u cores%s.",
		    target_label(scenario_target(explanation->budget)).text, SIZE(machine->memory),
		    machine->cores,
		    has_rules && target->cpu && request->memory.set
			    ? ""
			    : "; `klassplan plan --address-limit` takes others");
}

static void advise(const struct explanation *explanation, struct finding *finding)
{
	CLEANUP(advice_deinit) struct advice advice;
	struct budget_input input = start_budget_input(&explanation->budget->start);

	advice_init(&advice, explanation->budget);
	/* The advice lists only changes, but the real heap may not have been the default. */
	if (!explanation->observation->all_options && !strings_find(&advice.flags, "-Xmx"))
		strings_add(&advice.flags, "-Xmx%s", size_flag_label(advice.heap_size).text);
	AUTO_FREE char *flags = advice_text(&advice);

	finding_append(finding,
		       ". These flags need a limit of %s to start, and about %s with "
		       "an application's threads and native memory",
		       need_label(budget_needed_limit(&input)).text,
		       need_label(budget_floor_with_growth(&input)).text);
	if (!advice.fits)
		finding_set_fix(finding, "raise `ulimit -v`: no flags fit it");
	else if (advice.flags.count || advice.needs_one_arena)
		finding_set_fix(finding, "%s", flags);
}

/* Plans the start on the first call. */
static bool has_budget(struct explanation *explanation)
{
	if (!explanation->budget_host.request.has_args)
		plan_under_limit(explanation);
	return explanation->budget && explanation->budget->start.refused == 0;
}

bool acquit_address_limit(struct explanation *explanation, struct finding *finding)
{
	if (!has_budget(explanation))
		return false;
	struct budget_input input = start_budget_input(&explanation->budget->start);
	uint64_t limit = explanation->observation->address_limit.value;
	uint64_t need = budget_floor_with_growth(&input);

	if (need > limit)
		return false;
	finding_append(finding,
		       ". `ulimit -v` allows %s and these flags need about %s, so it is the cause "
		       "only if other flags, or a leak of threads or native memory, took the rest",
		       SIZE(limit), need_label(need).text);
	return true;
}

struct diagnosis blame_address_limit(struct explanation *explanation, struct finding *finding,
				     const char *denied)
{
	finding_set_fix(finding,
			"raise `ulimit -v`; or leave more room under it with a lower -Xmx, "
			"fewer threads and " ONE_ARENA);
	if (has_budget(explanation))
		advise(explanation, finding);
	return diagnose(
		CAUSE_ADDRESS_LIMIT,
		"ran out of address space: `ulimit -v` allows %s, which left no room for %s",
		SIZE(explanation->observation->address_limit.value), denied);
}
