#include <string.h>

#include "analysis/cds_tests.h"
#include "analysis/check/context.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

void check_launch(struct check_context *context)
{
	judge_command(context->scenario, context->findings);
	judge_operand(context->scenario, context->findings);
	if (context->scenario->launcher.command.count && !context->scenario->launcher.gap_count)
		check_pass(context, "every word up to the JVM's options is understood");
}

static const struct step {
	const char *id;
	void (*make)(struct check_context *context);
} steps[] = {
#define CHECK(id, function) { id, function },
#include "analysis/check/checks.def"
#undef CHECK
};

void check_by_model_alone(struct check_context *context)
{
	(void)context;
}

void check_conclude(struct check_context *context, enum check_result result, const char *format,
		    ...)
{
	struct check *check = &context->check;

	if (check->result != CHECK_PASS)
		return;
	check->detail = arena_adopt(&context->gate->arena, FORMATTED(format));
	check->result = result;
}

void check_doubt(struct check_context *context, enum finding_id id, const char *fix,
		 const char *format, ...)
{
	AUTO_FREE char *message = FORMATTED(format);

	if (context->is_launch && !findings_has(context->findings, id))
		check_add(context, id, fix, "%s", message);
}

bool check_has_all_options(const struct check_context *context)
{
	return !context->scenario->launcher.gap_count && !context->line->unknown.count &&
	       !context->line->hidden.count;
}

/* The run has a default where the dump had a flag, which may be among the options not seen. */
static bool hangs_on_unseen_option(const struct check_context *context,
				   const struct mismatch *mismatch)
{
	enum cds_test test = mismatch->test;
	bool of_flags = (test >= TEST_COMPACT_HEADERS && test <= TEST_PROFILE_FLAGS) ||
			test == TEST_LINKED_CLASSES;

	return of_flags && mismatch->loss == LOSS_ARCHIVE && !mismatch->option &&
	       !check_has_all_options(context);
}

static void word_mismatch(struct check_context *context, const struct mismatch *mismatch)
{
	static const enum finding_id ids[] = {
		[LOSS_ARCHIVE] = FINDING_ARCHIVE_REJECTED,
		[LOSS_APP_CLASSES] = FINDING_APP_CLASSES_UNUSED,
		[LOSS_HEAP_OBJECTS] = FINDING_HEAP_OBJECTS_UNUSABLE,
		[LOSS_AOT_CODE] = FINDING_AOT_CODE_UNUSABLE,
		[LOSS_LINKING] = FINDING_POOR_DUMP,
		[LOSS_CRASH] = FINDING_AOT_CODE_CRASHES,
		[LOSS_ARCHIVE_ELSEWHERE] = FINDING_JAR_ADDED,
		[LOSS_UNNOTICED] = FINDING_STALE_CLASSES,
		[LOSS_UNNOTICED_TIME] = FINDING_CLASSES_MAY_BE_STALE,
	};
	static const char *const sequels[ARRAY_LENGTH(ids)] = {
		[LOSS_LINKING] = " So the cache will have no AOT-linked classes.",
		[LOSS_UNNOTICED] = " This JVM does not notice, and runs the archived classes.",
		[LOSS_UNNOTICED_TIME] = " This JVM does not notice, and may run stale classes.",
	};

	if (mismatch->loss == LOSS_UNKNOWN) {
		check_skip(context, "%s", mismatch->clause);
		check_doubt(context, FINDING_JVM_NOT_KNOWN, "name the whole JDK with --jdk",
			    "It is not known whether %s suits the JVM: %s.",
			    mismatch->archive->name, mismatch->clause);
	} else if (hangs_on_unseen_option(context, mismatch)) {
		judge_mismatch(context->scenario, mismatch, FINDING_OPTION_NOT_SEEN,
			       " Only an option that is not known could mend that.",
			       context->findings);
	} else if (mismatch->loss == LOSS_AOT_CODE &&
		   cds_exits_over_code(&context->start->launch,
				       context->start->cds.config.required)) {
		struct finding *finding = judge_mismatch(
			context->scenario, mismatch, FINDING_AOT_CODE_STOPS_JVM,
			" With -XX:AOTMode=on the JVM exits instead.", context->findings);

		finding_set_fix(finding, "%s; -XX:AOTMode=auto does without the code",
				finding->fix);
	} else {
		judge_mismatch(context->scenario, mismatch, ids[mismatch->loss],
			       sequels[mismatch->loss] ?: "", context->findings);
	}
}

bool check_follows_earlier(struct check_context *context, const char *sequel)
{
	for (size_t i = 0; i < context->check.first_finding; i++) {
		struct finding *finding = &context->findings->items[i];
		enum harm harm = finding_harm(finding->id);

		if (harm != HARM_CDS_OFF && harm != HARM_ARCHIVE_UNUSED && harm != HARM_CUT_SHORT &&
		    finding->id != FINDING_AOT_CODE_STOPS_JVM)
			continue;
		finding_append(finding, " %s", sequel);
		context->check.cause = optional_of(i);
		if (finding->severity == SEVERITY_ERROR)
			context->check.result = CHECK_FAIL;
		return true;
	}
	return false;
}

bool gate_has_check(const char *id)
{
	return FIND_NAMED(steps, id);
}

static bool tells_of(const struct step *step, enum cds_test test)
{
	return !strcmp(cds_tests[test].check ?: "", step->id);
}

static void run_step(struct check_context *context, const struct step *step)
{
	struct gate *gate = context->gate;
	struct check *check = &context->check;

	*check = (struct check){ .id = step->id, .first_finding = gate->findings.count };
	context->test = TEST_NONE;
	while (context->test < TEST_COUNT && !tells_of(step, context->test))
		context->test++;
	step->make(context);
	for_each_mismatch (mismatch, &context->start->cds.mismatches) {
		if (tells_of(step, mismatch->test))
			word_mismatch(context, mismatch);
	}
	check->finding_count = gate->findings.count - check->first_finding;
	for (size_t i = check->first_finding; i < gate->findings.count; i++) {
		struct finding *finding = &gate->findings.items[i];

		if (finding->excuse)
			finding_append(finding, " %s", finding->excuse);
		if (finding->severity == SEVERITY_ERROR)
			check->result = CHECK_FAIL;
		else if (finding_harm(finding->id) == HARM_UNKNOWN && check->result == CHECK_PASS)
			*check = (struct check){ check->id, CHECK_NOT_CHECKED, finding->message,
						 check->first_finding, check->finding_count };
	}
	if (check->detail || check->finding_count || check->cause.set)
		*ARENA_APPEND(&gate->arena, gate->checks, gate->check_count) = *check;
}

static const char *archive_name(const struct check_context *context)
{
	if (context->request->archive_size.set)
		return "the planned archive";
	if (context->highest->path)
		return file_display_name(context->highest->path);
	return context->start->cds.config.path ?: "a default archive";
}

/* The gravest harm in a few words, whether or not the team lets it through. */
static const char *summarise(const struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	const struct gate *gate = context->gate;
	const struct split *split = &context->start->split;
	const char *jvm = check_text(context, "%s", target_label(context->target).text);
	const char *name = archive_name(context);
	enum harm harm = findings_gravest_harm(&gate->findings);
	bool fails = findings_verdict(&gate->findings) == VERDICT_FAIL;

	if (!fails && findings_has(&gate->findings, FINDING_LAUNCH_NOT_READ))
		return "the launch was not read whole, so it is not known what the JVM loads";
	if (harm == HARM_NO_JVM)
		return "the container does not get as far as a JVM";
	if (findings_has(&gate->findings, FINDING_LAUNCH_FAILS))
		return "the command or script that is to start java fails";
	if (!fails && scenario->hidden_archive)
		return check_text(context, "%s was not checked, since a volume covers it",
				  scenario->hidden_archive);
	if (gate->process_maps == TRI_NO)
		return check_text(context, "%s runs without %s", scenario->running->memory.name,
				  name);
	if (gate->process_maps == TRI_YES)
		return check_text(context, "%s has mapped %s%s", scenario->running->memory.name,
				  name,
				  harm >= HARM_BAD_LAUNCH ? ", though a restart would not"
				  : fails		  ? ", but does not pass the gate"
							  : "");
	if (findings_has(&gate->findings, FINDING_ARCHIVE_NOT_USED))
		return "the launch does not use its image's archive";
	if (harm >= HARM_CDS_OFF || (!gate->usable && harm != HARM_UNKNOWN))
		return check_text(context, "%s will not use %s", jvm, name);
	if (split->applied && !split_in_effect(split))
		return check_text(context, "the proposed split layout %s %s on %s",
				  split->fits == TRI_NO ? "cannot hold" : "may not hold", name,
				  jvm);
	if (harm >= HARM_BAD_LAUNCH)
		return check_text(context, "%s does not start with these flags and %s", jvm, name);
	if (harm == HARM_NO_PROGRAM)
		return check_text(context, "%s does not get to the program", jvm);
	if (harm == HARM_STALE_CODE)
		return check_text(context,
				  "%s would load %s, and run classes that may be out of date", jvm,
				  name);
	if (harm == HARM_APP_CLASSES_LOST)
		return check_text(context,
				  "%s would load %s, but not the application's classes from it",
				  jvm, name);
	if (split_in_effect(split))
		return check_text(context, "%s would, if it had the proposed split mode, load %s",
				  jvm, name);
	if (!fails && findings_has(&gate->findings, FINDING_CLASSES_MAY_BE_STALE))
		return check_text(context, "it is not known whether the classes in %s are current",
				  name);
	if (findings_verdict(&gate->findings) == VERDICT_UNKNOWN)
		return check_text(context, "it is not known whether %s will use %s", jvm, name);
	if (fails)
		return check_text(context, "%s suits %s, but does not pass the gate", name, jvm);
	return check_text(context, "%s should load %s", jvm, name);
}

/* A JVM that runs is judged by what it has mapped, and flags alone ask only about themselves. */
static bool is_whole_launch(const struct scenario *scenario)
{
	/* A java command that writes a file needs no program. */
	bool writes =
		scenario->launcher.word && launch_purpose(&scenario->start.launch) != PURPOSE_USE;

	return !scenario->running && (scenario->deployment->in_container || writes ||
				      (scenario->command_line.program &&
				       (scenario->launcher.word || scenario->jdk.home)));
}

static void check_helper_container(struct check_context *context)
{
	judge_container(context->scenario, context->findings);
	check_pass(context, "it runs only common tools");
}

void gate_run(struct gate *gate, struct scenario *scenario, const struct gate_options *options)
{
	static const struct dump no_dump;
	const struct archive_file *files[] = { &scenario->archives.base, &scenario->archives.top };
	struct check_context context = {
		.gate = gate,
		.findings = &gate->findings,
		.options = options,
		.scenario = scenario,
		.request = scenario->request,
		.target = scenario_target(scenario),
		.sysroot = &scenario->sysroot,
		.line = &scenario->command_line,
		.run = &scenario->run,
		.start = &scenario->start,
		.archives = &scenario->archives,
		.highest = archive_set_highest(&scenario->archives),
		.dump = scenario->running ? &no_dump : &scenario->start.cds.dump,
		.is_launch = is_whole_launch(scenario),
	};

	*gate = (struct gate){ .process_maps = options->judges_process ? process_maps_all(scenario)
								       : TRI_UNKNOWN };
	gate->findings.criteria = options->team.criteria;
	gate->findings.criteria.is_gate = true;
	gate->findings.criteria.only_writes = dump_only_writes(&context);
	gate->findings.criteria.has_mapped = gate->process_maps == TRI_YES;
	/* Such as an init container that only copies files. */
	if (scenario->deployment->pod.is_helper && scenario->launcher.starts_nothing) {
		run_step(&context, &(struct step){ "launch", check_helper_container });
		gate->summary = "this container starts no JVM";
		return;
	}
	for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
		if (archive_file_archive(files[i]))
			context.files[context.file_count++] = files[i];
	}
	for (size_t i = 0; i < ARRAY_LENGTH(steps); i++)
		run_step(&context, &steps[i]);
	sizing_deinit(&context.sizing);
	gate->usable = scenario_maps_all(scenario) &&
		       !findings_has(&gate->findings, FINDING_ARCHIVE_DAMAGED);
	advise_on_heap(&context);
	advice_init(&gate->advice, scenario);
	gate->summary = summarise_dump(&context) ?: summarise(&context);
}

bool gate_run_damaged(struct gate *gate, const struct scenario *scenario)
{
	const struct archive_set *archives = &scenario->archives;

	*gate = (struct gate){ 0 };
	if (check_damage(&archives->base, &gate->findings))
		gate->damaged = &archives->base.header.archive;
	if (check_damage(&archives->top, &gate->findings))
		gate->damaged = &archives->top.header.archive;
	if (!gate->damaged)
		return false;
	*ARENA_APPEND(&gate->arena, gate->checks, gate->check_count) =
		(struct check){ steps[0].id, CHECK_FAIL, .finding_count = gate->findings.count };
	for (size_t i = 1; i < ARRAY_LENGTH(steps); i++)
		*ARENA_APPEND(&gate->arena, gate->checks, gate->check_count) =
			(struct check){ steps[i].id, CHECK_NOT_CHECKED,
					"the archive is not whole" };
	gate->summary = arena_format(&gate->arena, "%s is cut short or damaged",
				     file_display_name(scenario->request->archive));
	return true;
}

void gate_deinit(struct gate *gate)
{
	findings_deinit(&gate->findings);
	advice_deinit(&gate->advice);
	error_destroy(gate->bad_input);
	arena_deinit(&gate->arena);
	*gate = (struct gate){ 0 };
}

const char *const check_result_names[] = {
	[CHECK_PASS] = "pass",
	[CHECK_FAIL] = "fail",
	[CHECK_NOT_CHECKED] = "not-checked",
};
