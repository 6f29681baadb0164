/* An illegal instruction in the machine code that a JVM took from its AOT cache. */
#include "analysis/explain/cause.h"

/* frame::print_on_error() marks with `v` the code that the JVM generates for itself. */
static const char *generated_blob(const struct seen_crash *crash)
{
	if (!crash->frame || *crash->frame != 'v')
		return NULL;
	if (strcasestr(crash->frame, "adapter"))
		return "an adapter";
	return strstr(crash->frame, "Stub") || strstr(crash->frame, "Blob") ? "a stub" : NULL;
}

static bool compares_processor(const struct explanation *explanation)
{
	const struct release_traits *traits = target_traits(&explanation->target);

	return traits && traits->code_records_processor;
}

/* Whether the JVM loaded code from a cache. Its heading says "sharing" for any archive. */
static enum tristate has_cached_code(const struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct target *target = &explanation->target;
	const struct release_traits *traits = target_traits(target);

	for (size_t i = 0; i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (complaint->effect == EFFECT_REJECTED || complaint->topic == TEST_CODE_PROCESSOR)
			return TRI_NO;
	}
	if (observation->sharing == TRI_NO || (target->cpu && !target->cpu->isa) ||
	    (target->release.feature && !(traits && traits->stores_aot_code)) ||
	    (options_switch(&observation->options, FLAG_ADAPTER_CACHING) == TRI_NO &&
	     !compares_processor(explanation)))
		return TRI_NO;
	if (options_flag(&observation->options, FLAG_AOT_CACHE))
		return TRI_YES;
	return observation->all_options ? TRI_NO : TRI_UNKNOWN;
}

/* An excerpt may not name its CPU, but each prints its code in numbers of another size. */
static const struct isa *isa_of_crash(const struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;

	if (explanation->target.cpu)
		return explanation->target.cpu->isa;
	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		if ((*cpu)->isa && (*cpu)->isa->unit_bytes == crash->code_unit)
			return (*cpu)->isa;
	}
	return NULL;
}

struct diagnosis judge_cached_code(struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	const struct isa *isa = isa_of_crash(explanation);
	struct instruction instruction = isa && crash->code_size
						 ? isa_decode(isa, crash->code, crash->code_size)
						 : (struct instruction){ 0 };
	enum tristate has_code = has_cached_code(explanation);
	const char *blob = generated_blob(crash);

	/* Every processor has an instruction that needs nothing, and a trap is on purpose. */
	if (!crash_is_illegal_instruction(crash) || crash->sent_by_kill || !blob ||
	    has_code == TRI_NO || (instruction.length && !instruction.needs))
		return (struct diagnosis){ CAUSE_NONE };
	AUTO_FREE char *sets = isa_feature_names(isa, instruction.needs);
	AUTO_FREE char *remedy = aot_code_remedy(isa, instruction.needs);
	AUTO_FREE char *what =
		xformat("%s that this processor lacks",
			*sets ? label_format("an instruction of %s", sets).text : "an instruction");

	finding_set_fix(
		findings_add(&explanation->findings, FINDING_CRASH_IN_AOT_CODE,
			     "The JVM met %s in %s. It generates such code only for the processor "
			     "that it runs on, but also loads it from an AOT cache, which may be "
			     "from a newer processor. %s.%s",
			     what, blob,
			     compares_processor(explanation)
				     ? "This release compares the features first, so the process "
				       "may also have been moved to another machine"
				     : "JDK 25 and 26 do not check that",
			     has_code == TRI_YES
				     ? ""
				     : " This text does not show whether it had a cache."),
		"%s%s. `klassplan check --processor` finds this beforehand", remedy,
		compares_processor(explanation) ? " -XX:-AOTStubCaching" : "");
	return diagnose(CAUSE_AOT_CODE, "crashed with %s in %s, %sfrom its AOT cache, at %s",
			crash->signal.text, blob, has_code == TRI_YES && *sets ? "" : "probably ",
			what);
}
