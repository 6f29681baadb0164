#include "analysis/explain/explanation.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "io/limits.h"

/* Why a match with the model would prove nothing of this JVM; NULL if it would. */
static char *reason_for_no_rules(const struct observation *observation)
{
	const struct target *target = &observation->target;

	if (observation->fork)
		return xstrdup("this JVM calls itself neither OpenJDK nor HotSpot");
	if (*observation->platform.text && (!target->cpu || !target->system))
		return xformat("the rules for %s are not known", observation->platform.text);
	if (target->release.feature && release_is_extrapolated(&target->release))
		return xformat("the rules of JDK %s are not known", target->release.name.text);
	return NULL;
}

/* As reason_for_no_rules(), for a block that only releases before the known ones print. */
static const char *reason_from_age(const struct observation *observation)
{
	const struct seen_block *block = &observation->block;

	if (block->class_space_follows_base)
		return "only JDK 8 to 14 print such a block, and their rules are not known";
	if (!observation->target.release.feature && block->base.value && block->shift.value == 3 &&
	    block->narrow_klass_range.value == KLASS_RANGE_MAX)
		return "only JDK 15 and 16 shift by 3 from an archive, and their rules are not "
		       "known";
	return NULL;
}

/* Why a difference from the model would prove nothing; NULL if it would. */
static const char *reason_for_doubt(const struct observation *observation)
{
	const struct release *release = &observation->target.release;
	struct release newest;

	if (!release->feature)
		return "its release is not shown, and no known release gives these figures";
	if (observation_is_early_access(observation))
		return "it differs from the rules, but was built before they were settled";
	if (succeeded(release_parse(label_format("%d", release->feature).text, &newest)) &&
	    release->update > newest.update)
		return "it differs from the rules, but is a later update than any that is known";
	return NULL;
}

static void name_differences(struct explanation *explanation, enum finding_id id)
{
	const struct recomputation *best = &explanation->fit.best;

	for (size_t i = 0; explanation->fit.tried && i < best->difference_count; i++) {
		const struct difference *difference = &best->differences[i];

		findings_add(&explanation->findings, id, "%s: %s, but the rules of JDK %d give %s",
			     difference->line, difference->seen.text,
			     best->layout.shape.target.release.feature, difference->expected.text);
	}
}

static void say_no_rules(struct explanation *explanation, const char *reason)
{
	const struct observation *observation = explanation->observation;
	bool agrees = observation->block.base.set && fit_is_exact(&explanation->fit);
	struct finding *finding =
		findings_add(&explanation->findings, FINDING_NO_RULES,
			     "The figures agree with each other, but are not judged further: %s%s",
			     reason, agrees ? ", though the nearest rules give the same" : "");

	if (observation->block_lines.count && !observation->target.release.feature &&
	    explanation->fit.had_rules && !reason_from_age(observation))
		finding_set_fix(finding,
				"name the release with --release, and give the whole block");
}

/* MacroAssembler::set_klass_decode_mode() would have ended such a start. */
static void judge_decodable(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct layout *layout = &explanation->fit.best.layout;

	if (!layout->aborts || !observation->target.cpu ||
	    observation->failures[FAILURE_UNDECODABLE_BASE].seen)
		return;
	AUTO_FREE char *reason = layout_abort_reason(layout);

	findings_add(&explanation->findings, FINDING_UNDECODABLE_BASE,
		     "%s cannot decode base 0x%" PRIx64 " with shift %u, and does not start with "
		     "it: %s",
		     target_label(&layout->shape.target).text, layout->encoding.base,
		     layout->encoding.shift, reason);
}

static void judge_block(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct fit *fit = &explanation->fit;
	struct findings *findings = &explanation->findings;
	AUTO_FREE char *no_rules = reason_for_no_rules(observation);
	const char *too_old = reason_from_age(observation), *reason = no_rules ?: too_old;
	size_t before = findings->count;

	if (!reason && !fit->had_rules)
		reason = "no release whose rules are known prints such a block";
	if (!reason && (!fit->tried || !observation->block.base.set))
		reason = "too little of the layout is shown";
	if (!reason && !fit_is_exact(fit))
		reason = reason_for_doubt(observation);
	if (!reason)
		name_differences(explanation, FINDING_LINE_DIFFERS);
	if (!reason && fit_is_exact(fit))
		judge_decodable(explanation);
	if (findings->count == before)
		contradictions_between_lines(observation, findings);
	contradictions_within_lines(observation, findings);

	if (findings->count > before)
		explanation->consistent = TRI_NO;
	else if (reason)
		say_no_rules(explanation, reason);
	else
		explanation->consistent = TRI_YES;
	if (reason && !too_old)
		name_differences(explanation, FINDING_LINE_DIFFERS_EXCUSED);
}

static void infer_target(struct explanation *explanation)
{
	const struct fit *fit = &explanation->fit;
	struct target *target = &explanation->target;

	if (explanation->consistent != TRI_YES)
		return;
	if (is_power_of_two(fit->features)) {
		target->release = fit->best.layout.shape.target.release;
		target->release.name = label_format("%d", target->release.feature);
		strings_add(&explanation->assumptions,
			    "The release is inferred: only JDK %d prints this block.",
			    target->release.feature);
	} else if (fit->features) {
		strings_add(
			&explanation->assumptions,
			"The release is not shown; releases from JDK %d to %u print this block. "
			"With --release, the attempts can be replayed.",
			__builtin_ctzll(fit->features), log2_floor(fit->features));
	}
	if (!target->cpu && fit->cpu_count == 1) {
		target->cpu = fit->by_cpu[0].shape.target.cpu;
		strings_add(&explanation->assumptions,
			    "The CPU is inferred: only %s gives this block.", target->cpu->name);
	}
}

static void take_range(struct range *range, struct seen_range seen, const char *name,
		       struct strings *derived)
{
	if (seen.seen)
		*range = seen.range;
	else if (!range_is_empty(*range))
		strings_add(derived, "%s", name);
}

static void take_layout(struct explanation *explanation)
{
	const struct seen_block *block = &explanation->observation->block;
	const struct recomputation *best = &explanation->fit.best;
	struct layout *layout = &explanation->layout;
	AUTO_STRINGS struct strings derived = { 0 };

	/* The releases that end the base line with a range all agree on what they leave out. */
	if (fit_is_exact(&explanation->fit) && block->base.set &&
	    (explanation->target.release.feature || block->narrow_klass_range.set))
		*layout = best->layout;
	if (best->archive_synthetic)
		layout->archive = layout->class_space = (struct range){ 0 };
	if (!explanation->target.cpu)
		layout->decoder = (struct decoder){ 0 };
	layout->narrow_klass = observation_encoding(explanation->observation, &layout->encoding);
	if (layout->narrow_klass && range_is_empty(layout->encoding_range))
		layout->encoding_range = encoding_range(layout->encoding);
	take_range(&layout->archive, block->archive, "archive", &derived);
	take_range(&layout->class_space, block->class_space, "class space", &derived);
	take_range(&layout->encoding_range, block->encoding_range, "encoding range", &derived);
	take_range(&layout->klass_range, block->klass_range, "Klass range", &derived);
	take_range(&layout->ids, block->ids, "range of IDs", &derived);
	take_range(&layout->protection_zone, block->protection_zone, "protection zone", &derived);
	if (derived.count)
		strings_add(&explanation->assumptions,
			    "Not shown, and so derived by the rules: %s.",
			    strings_joined(&derived, ", "));
	if (!block->base.set && fit_is_exact(&explanation->fit) &&
	    explanation->target.release.feature && explanation->target.cpu)
		strings_add(&explanation->assumptions,
			    "The encoding is not shown. %s compact headers, the rules give base "
			    "0x%" PRIx64 " and shift %u.",
			    best->layout.shape.compact_headers ? "With" : "Without",
			    best->layout.encoding.base, best->layout.encoding.shift);
}

static void note_replay(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct layout *layout = &explanation->fit.best.layout;
	const struct provenance *provenance = &explanation->provenance;
	struct strings *assumptions = &explanation->assumptions;

	if (!provenance->attempt) {
		findings_add(&explanation->findings, FINDING_UNEXPECTED_ADDRESS,
			     "No attempt of %s gives the address 0x%" PRIx64
			     "; a debug build, or an archive dumped for that address, could",
			     target_label(&layout->shape.target).text, layout->reservation.start);
		return;
	}
	if (provenance->attempt != provenance->start.attempts || !provenance->accounted_for) {
		strings_add(
			assumptions, "%s",
			observation->maps.count
				? "The memory map was taken later; some mappings did not exist yet "
				  "when the JVM reserved its class space."
			: observation->heap.address.set
				? "There is no map, so the heap is the only known obstacle."
				: "There is no map and no heap address, so no obstacle is known.");
		if (layout->shape.archive_size && !layout->shape.relocation_mode)
			strings_add(assumptions,
				    "The archive is taken to be dumped for the default address.");
	} else if (provenance->attempt->method == METHOD_FIXED && !layout->shape.archive_size &&
		   !observation->heap.address.set) {
		strings_add(assumptions,
			    "The heap's address is not shown; it is taken to end where "
			    "the class space starts, or to lie high up.");
	}
}

static void replay(struct explanation *explanation)
{
	const struct fit *fit = &explanation->fit;
	const struct target *target = &explanation->target;

	if (!fit_is_exact(fit) || explanation->consistent == TRI_NO || !target->release.feature ||
	    range_is_empty(fit->best.layout.reservation) ||
	    (*explanation->observation->platform.text && (!target->cpu || !target->system)))
		return;
	if (!target->system)
		strings_add(&explanation->assumptions,
			    "The system is not shown, and taken to be %s; --os names it.",
			    fit->best.layout.shape.target.system->name);
	if (target->cpu) {
		provenance_init(&explanation->provenance, explanation->observation,
				&fit->best.layout);
		note_replay(explanation);
		return;
	}
	for (size_t i = 0; i < fit->cpu_count; i++) {
		struct provenance provenance;

		provenance_init(&provenance, explanation->observation, &fit->by_cpu[i]);
		if (provenance.attempt)
			explanation->candidates[explanation->candidate_count++] =
				(struct candidate){ fit->by_cpu[i].shape.target.cpu,
						    provenance.attempt->name,
						    provenance.accounted_for };
		start_deinit(&provenance.start);
	}
}

/* Metaspace::ergo_initialize() sizes the class space. Only flags that are shown count: a vendor's
 * build or a launcher may have other defaults. */
static void judge_flags(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct shape *shape = &explanation->fit.best.layout.shape;
	struct launch launch = { shape->target, shape->machine };
	CLEANUP(messages_deinit) struct messages messages = { 0 };
	struct settings settings;
	struct cds_config config;

	if (explanation->consistent != TRI_YES || !observation->all_options)
		return;
	flags_init(&launch.flags, &launch.target);
	flags_parse(&launch.flags, &launch.target, &observation->options, &messages);
	ergonomics_apply(&launch, &settings, &messages);
	cds_config_init(&launch, &config, &messages);
	if (messages_fatal(&messages))
		return;
	if (observation->sharing == TRI_NO)
		findings_add(&explanation->findings, FINDING_CDS_OFF, "CDS is off: %s",
			     config.off_because
				     ?: "no flag asks for that, so the archive was missing or "
					"turned down; -Xlog:cds tells which");
	uint64_t asked = settings.class_space_size, seen = shape->class_space_size;

	/* Updates round differently, and a size near 4G gives way to the archive. */
	if ((launch.flags.of[FLAG_CLASS_SPACE_SIZE].given ||
	     launch.flags.of[FLAG_MAX_METASPACE].given) &&
	    align_up(asked, MIB(16)) != align_up(seen, MIB(16)) &&
	    (seen > asked || !target_traits(&launch.target)->trims_class_space ||
	     asked + align_up(shape->archive_size ?: GIB(1), MIB(16)) <= KLASS_RANGE_MAX))
		findings_add(&explanation->findings, FINDING_FLAGS_DISAGREE,
			     "The flags that are shown give a class space of %s, but it has %s",
			     size_label(asked).text, size_label(seen).text);
}

static void judge_gap(struct explanation *explanation)
{
	uint64_t dropped = explanation->layout.shape.dropped_size;

	if (dropped)
		finding_set_fix(
			findings_add(
				&explanation->findings, FINDING_TOP_ARCHIVE_DROPPED,
				"The class space starts %s higher than this archive needs. The "
				"JVM leaves such room when it turns down a dynamic archive that it "
				"has already mapped, as it does if the class path differs",
				size_label(dropped).text),
			"`klassplan check ARCHIVE -- JVM-FLAGS`, or -Xlog:cds, says why");
}

static void judge_reach(struct explanation *explanation)
{
	const struct layout *layout = &explanation->layout;

	if (layout->narrow_klass && explanation->consistent != TRI_NO &&
	    layout->class_space.end > layout->encoding_range.end)
		findings_add(&explanation->findings, FINDING_CLASS_SPACE_OUT_OF_REACH,
			     "No ID reaches the top %s of the class space",
			     size_label(layout->class_space.end - layout->encoding_range.end).text);
}

static void judge_completeness(struct explanation *explanation)
{
	if (explanation->observation->cut)
		finding_set_fix(findings_add(&explanation->findings, FINDING_LOG_INCOMPLETE,
					     "The compressed file is cut short. This report is of "
					     "the text before the cut, which no checksum covers"),
				"copy the file again, if a whole one exists");
	if (explanation->observation->fragment)
		finding_set_fix(
			findings_add(&explanation->findings, FINDING_LOG_INCOMPLETE,
				     "This may be only a part of a JVM's log: earlier lines with "
				     "its pid were read apart, since the limit is %d JVMs whose "
				     "lines alternate",
				     LIMIT_OPEN_JVMS),
			"pick that JVM's lines with `grep -F '[PID]'`");
}

static char *describe_jvm(const struct explanation *explanation)
{
	const struct target *target = &explanation->target;
	struct label name = target->release.feature
				    ? label_format("JDK %s", target->release.name.text)
				    : label_format("This JVM");
	const char *platform = explanation->observation->platform.text;

	if (target->cpu && target->system)
		return xformat("%s on %s-%s", name.text, target->system->name, target->cpu->name);
	if (!*platform && (target->cpu || target->system))
		platform = target->cpu ? target->cpu->name : target->system->name;
	return xformat("%s%s%s", name.text, *platform ? " on " : "", platform);
}

/* The layout as a clause; NULL if the input shows nothing of it. */
static char *describe_layout(const struct explanation *explanation)
{
	static const char *const judgements[] = {
		[TRI_UNKNOWN] = "There is no rule to hold that against",
		[TRI_NO] = "That is not as it should be",
		[TRI_YES] = "That follows the rules",
	};
	const struct observation *observation = explanation->observation;
	const struct seen_block *block = &observation->block;

	if (observation->initialized == TRI_NO)
		return explanation->death
			       ? NULL
			       : xstrdup("had not yet set up its class space and encoding");
	if (observation->class_pointers == TRI_NO)
		return xstrdup("has no narrow Klass IDs: its class pointers are not compressed");
	if (!block->base.set)
		return NULL;
	return xformat("has base 0x%" PRIx64 " and shift %" PRIu64 "%s. %s", block->base.value,
		       block->shift.value,
		       observation->compact_headers == TRI_YES ? ", with compact headers" : "",
		       judgements[explanation->consistent]);
}

/* The cause comes first, and then the layout, unless that is sound and beside the point. */
static char *make_verdict(const struct explanation *explanation)
{
	enum cause cause = explanation->cause;
	const char *death = explanation->death;
	AUTO_FREE char *jvm = describe_jvm(explanation);
	AUTO_FREE char *layout = describe_layout(explanation);
	AUTO_FREE char *trouble =
		death ? xstrndup(death, strlen(death) - (has_suffix(death, ".") &&
							 !has_suffix(death, "...")))
		      : summarise_complaints(explanation->observation, !layout);
	bool is_crash = cause == CAUSE_SIGNAL || cause == CAUSE_INTERNAL_ERROR;

	if (!trouble)
		return xformat("%s %s.", jvm, layout ?: "does not show its encoding");
	if (layout &&
	    (!cause || explanation->death_involves_layout || explanation->consistent == TRI_NO))
		return xformat("%s %s. It %s.", jvm, trouble, layout);
	if (is_crash && explanation->observation->crash.seen && !explanation->death_involves_layout)
		return xformat("%s %s. Nothing that is shown involves the layout.", jvm, trouble);
	return xformat("%s %s%s", jvm, trouble, has_suffix(trouble, "...") ? "" : ".");
}

void explanation_init(struct explanation *explanation, const struct observation *observation)
{
	const struct seen_block *block = &observation->block;

	*explanation = (struct explanation){ observation, observation->target };
	strings_add_all(&explanation->assumptions, &observation->notes);
	if (observation->initialized != TRI_NO &&
	    (block->base.set || block->class_space.seen || block->klass_range.seen ||
	     block->archive.seen)) {
		if (observation->class_pointers != TRI_NO) {
			fit_observation(observation, &explanation->fit);
			judge_block(explanation);
		}
		infer_target(explanation);
		take_layout(explanation);
		replay(explanation);
		judge_flags(explanation);
		judge_gap(explanation);
		judge_reach(explanation);
	}
	measure_metaspace(explanation);
	judge_death(explanation);
	judge_complaints(explanation);
	judge_metaspace_room(explanation);
	judge_completeness(explanation);
	explanation->verdict = make_verdict(explanation);
}

void explanation_deinit(struct explanation *explanation)
{
	start_deinit(&explanation->provenance.start);
	scenario_destroy(explanation->budget);
	strings_deinit(&explanation->budget_host.request.args);
	inputs_deinit(&explanation->budget_inputs);
	advice_deinit(&explanation->advice);
	free(explanation->death);
	free(explanation->verdict);
	findings_deinit(&explanation->findings);
	strings_deinit(&explanation->assumptions);
}
