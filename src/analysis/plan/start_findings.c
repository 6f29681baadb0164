#include "analysis/plan/start_findings.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/censor.h"

static void mend_unknown_option(const struct target *target, const struct jvm_option *option,
				struct finding *finding)
{
	const char *name = option->flag_name ?: "";
	const char *meant = flag_resembling(target, name, is_near_miss)
				    ?: flag_resembling(target, name, has_suffix);

	if (meant)
		finding_set_fix(finding, "spell it %s", meant);
	else if (!option->flag_name && option_rule_of(option->display) != option->rule)
		finding_set_fix(finding, "%s",
				option_takes_next_word(option->display) &&
						!option_rule_of(option->display)->launcher
					? "join its value to it with ="
					: "only the launcher knows it: move it to the command line "
					  "or JDK_JAVA_OPTIONS");
	else if (option->origin.source == SOURCE_FLAGS_FILE && !strcmp(name, "XX"))
		finding_set_fix(finding, "leave out the -XX: in this file");
	else if (flag_was_removed(name))
		finding_set_fix(finding, "remove the flag: what it was for is gone from the JVM");
	else if (*option->display == '#')
		finding_set_fix(finding, "only an @argfile may have comments: remove them");
	else
		finding_set_fix(finding, "remove the flag, or correct its name%s",
				after_prefix(option->display, "--")
					? "; klassplan's own options go before --"
					: "");
}

static void report_message(const struct target *target, const struct message *message,
			   struct findings *findings)
{
	static const struct {
		enum finding_id id;
		const char *lead, *remedy;
	} kinds[] = {
		[MESSAGE_WARNING] = { FINDING_JVM_WARNING, "The JVM warns" },
		[MESSAGE_BAD_FLAG] = { FINDING_FLAG_REFUSED, "The JVM refuses its flags" },
		[MESSAGE_UNKNOWN_FLAG] = { FINDING_UNKNOWN_FLAG, "This JVM has no such flag, and "
								 "does not start with it" },
		[MESSAGE_NO_HEAP] = { FINDING_NO_ROOM_FOR_HEAP, "The JVM exits", "lower -Xmx" },
		[MESSAGE_NO_ARCHIVE] = { FINDING_ARCHIVE_REQUIRED, "The JVM exits",
					 "mend the archive, or let the JVM go on without it: "
					 "-Xshare:auto or -XX:AOTMode=auto" },
		[MESSAGE_ARCHIVE_TOO_LARGE] = { FINDING_ARCHIVE_TOO_LARGE, "The JVM crashes",
						"archive fewer classes" },
	};
	const char *remedy = message->remedy ?: kinds[message->kind].remedy;
	const struct jvm_option *option = message->option;
	AUTO_FREE char *origin =
		option && (option->origin.name || word_place(option->word, 0)->name)
			? option_origin_text(option)
			: NULL;
	struct finding *finding = findings_add(findings, kinds[message->kind].id, "%s%s%s%s: %s",
					       kinds[message->kind].lead, origin ? " (from " : "",
					       origin ?: "", origin ? ")" : "", message->text);

	if (option && glued_options(word_text(option->word)))
		finding_set_fix(finding, "this one word holds several options: give each as a word "
					 "of its own, as $JAVA_OPTS does without quotes");
	else if (remedy)
		finding_set_fix(finding, "%s", remedy);
	else if (option)
		mend_unknown_option(target, option, finding);
}

void judge_release(const struct release *release, struct findings *findings)
{
	if (release_is_extrapolated(release))
		findings_add(findings, FINDING_UNKNOWN_RELEASE,
			     "JDK %d is not a measured release. Its rules are extrapolated from "
			     "JDK %d and what is known of later changes.",
			     release->feature,
			     release->feature > release_newest() ? release_newest()
								 : release_oldest());
}

void judge_launch(const struct scenario *scenario, struct findings *findings)
{
	const struct command_line *line = &scenario->command_line;

	judge_release(&scenario_target(scenario)->release, findings);
	for (size_t i = 0; i < line->unread.count; i++) {
		struct finding *finding =
			findings_add_with_fix(findings, FINDING_FLAG_FILE_UNREADABLE,
					      "correct the path, or give the file's flags after --",
					      "%s. The JVM does not start without this file, and "
					      "its flags are not in this plan.",
					      line->unread.items[i]);

		finding_blame(finding, &scenario->sysroot, line->unread_paths.items[i]);
	}
	judge_unknown_words(scenario, findings);
	for (size_t i = 0; i < line->stray.count; i++)
		findings_add_with_fix(
			findings, FINDING_STRAY_TEXT, "remove it",
			"%s. It is passed over here, but java does not start with it.",
			line->stray.items[i]);
	for (size_t i = 0; i < line->ignored.count; i++)
		findings_add_with_fix(findings, FINDING_OPTION_IGNORED,
				      "move it to where the launcher reads it, or remove it", "%s.",
				      line->ignored.items[i]);
	for (size_t i = 0; i < scenario->start.messages.count; i++)
		report_message(scenario_target(scenario), &scenario->start.messages.items[i],
			       findings);
}

struct label how_often(double probability)
{
	return label_if(probability < 1, " in %s of starts", percent_label(probability).text);
}

/* Would the JVM always start with this one flag changed? */
static bool is_cured_by(const struct scenario *scenario, enum flag_id id, uint64_t value)
{
	struct start_input input = scenario->input;
	CLEANUP(start_deinit) struct start start;

	flags_give(&input.launch.flags, id, value);
	start_init(&start, &input);
	return start.probability >= 1 - NEGLIGIBLE_RISK &&
	       (start.cds_dropped == 0 || !scenario->start.cds.base);
}

/* Suggests the largest class space with which the reservation is safe, if there is one. */
static const char *suggest_room(const struct scenario *scenario, struct findings *findings)
{
	const struct start *start = &scenario->start;

	if (flag_on(&start->launch.flags, FLAG_RELOCATION_MODE) && start->cds.base &&
	    is_cured_by(scenario, FLAG_RELOCATION_MODE, 0))
		return "-XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0";
	for (uint64_t half = start->settings.class_space_size / 2; half >= MIB(16); half /= 2) {
		uint64_t size = align_down(half, MIB(16));

		if (is_cured_by(scenario, FLAG_CLASS_SPACE_SIZE, size))
			return arena_format(&findings->arena, "-XX:CompressedClassSpaceSize=%s",
					    size_flag_label(size).text);
	}
	if (start->launch.machine.ignores_hints)
		return "use a kernel that gives the addresses it is asked for";
	return "free some of the addresses that the attempts need";
}

/* " (the largest hole is ...)" if none in the whole address space will do; else nothing. */
static char *too_small_hole(const struct start *start, const struct shape *shape)
{
	struct range hole = space_largest_hole(&start->space, (struct range){ 0, UINT64_MAX });
	uint64_t size = shape_size_at(shape, 0), alignment = shape_alignment(shape);
	AUTO_FREE char *text = hole_description(hole, size, alignment);

	return grid_within(hole, size, alignment).count ? xstrdup("") : xformat(" (%s)", text);
}

/* The start fails if `no_archive` or `no_class_space` comes about; each is a probability. */
static void report_no_room(const struct scenario *scenario, double no_archive,
			   double no_class_space, struct findings *findings)
{
	const struct start *start = &scenario->start;
	AUTO_FREE char *hole =
		too_small_hole(start, no_archive > 0 ? &start->with_cds : &start->without_cds);

	if (no_archive > NEGLIGIBLE_RISK)
		findings_add_with_fix(findings, FINDING_ARCHIVE_REQUIRED,
				      suggest_room(scenario, findings),
				      "The archive finds no room%s%s, and the JVM exits: %s",
				      how_often(no_archive).text, hole,
				      cds_failure_text(&start->launch.target, &start->cds.config));
	if (no_class_space > NEGLIGIBLE_RISK)
		findings_add_with_fix(
			findings, FINDING_NO_ROOM_FOR_CLASS_SPACE, suggest_room(scenario, findings),
			"Every attempt fails%s%s, and the JVM exits: Could not allocate compressed "
			"class space: %" PRIu64 " bytes",
			how_often(no_class_space).text, hole, start->without_cds.class_space_size);
}

static void report_abort(const struct scenario *scenario, const struct layout *layout,
			 double probability, struct findings *findings)
{
	AUTO_FREE char *text = layout_abort_text(layout);
	AUTO_FREE char *reason = layout_abort_reason(layout);
	const char *fix = "-XX:-UseCompactObjectHeaders, with which any multiple of 4G will do";

	if (!layout->shape.compact_headers || !is_cured_by(scenario, FLAG_COMPACT_HEADERS, false))
		fix = suggest_room(scenario, findings);
	findings_add_with_fix(findings, FINDING_UNDECODABLE_BASE, fix,
			      "The JVM crashes%s, on a base that %s cannot decode (%s): %s",
			      how_often(probability).text, layout->shape.target.cpu->name, reason,
			      text);
}

static void report_likely_abort(const struct scenario *scenario, struct findings *findings)
{
	const struct start *start = &scenario->start;

	for (size_t i = 0; start->aborts > NEGLIGIBLE_RISK && i < start->attempt_count; i++) {
		const struct attempt *attempt = &start->attempts[i];
		struct layout layout;

		if (attempt->abort == 0)
			continue;
		layout_compute(attempt->shape, attempt->abort_example, &layout);
		report_abort(scenario, &layout, start->aborts, findings);
		return;
	}
}

void judge_reservation(const struct scenario *scenario, struct findings *findings)
{
	const struct start *start = &scenario->start;
	const struct outcome *outcome = &scenario->outcome;
	bool one_start = outcome->basis == BASIS_AT || outcome->basis == BASIS_SEED;
	bool needs_archive = start->cds.base && start->cds.config.required;
	double dropped = one_start ? start->cds.base && outcome->reserved &&
					     !outcome->layout.shape.archive_size
				   : start->cds_dropped;

	if (start->refused > 0)
		return;
	judge_address_limit(scenario, findings);
	if (dropped > NEGLIGIBLE_RISK && !start->archive_limited)
		findings_add_with_fix(
			findings, FINDING_NO_ROOM_FOR_ARCHIVE, suggest_room(scenario, findings),
			"The archive finds no room%s, and the JVM silently goes on without CDS.",
			how_often(dropped).text);
	if (!one_start || (!outcome->reserved && start->probability == 0)) {
		report_no_room(scenario, start->no_archive, start->no_class_space, findings);
		report_likely_abort(scenario, findings);
	} else if (outcome->reserved && outcome->layout.aborts) {
		report_abort(scenario, &outcome->layout, 1, findings);
	} else if (!outcome->reserved && outcome->basis == BASIS_SEED && start->over_limit == 0) {
		report_no_room(scenario, needs_archive, !needs_archive, findings);
	}
	if (!outcome->reserved && outcome->basis == BASIS_AT) {
		AUTO_FREE char *reason = address_obstruction(start, outcome->address);

		findings_add_with_fix(
			findings, FINDING_IMPOSSIBLE_ADDRESS,
			"if a real JVM did, give its flags after -- and its map with --maps",
			"The JVM never starts at 0x%" PRIx64 ": %s.", outcome->address, reason);
	}
}

void judge_start(const struct scenario *scenario, struct findings *findings)
{
	judge_command(scenario, findings);
	judge_launch(scenario, findings);
	if (!messages_fatal(&scenario->start.messages))
		judge_large_pages(&scenario->start, findings);
	judge_archives(scenario, findings);
	judge_archive_size(scenario, findings);
	judge_reservation(scenario, findings);
}

void plan_init(struct plan *plan, const struct scenario *scenario)
{
	*plan = (struct plan){ scenario, .verdict = start_verdict(scenario) };
	judge_start(scenario, &plan->findings);
	advice_init(&plan->advice, scenario);
}

void plan_deinit(struct plan *plan)
{
	findings_deinit(&plan->findings);
	advice_deinit(&plan->advice);
	free(plan->verdict);
}
