/* The machine code in an AOT cache, which the JVM takes or leaves apart from the classes. */
#include <string.h>

#include "analysis/check/context.h"
#include "base/alloc.h"
#include "input/archive/aot.h"

static struct checked_archive *holder_of_code(struct check_context *context)
{
	struct checked_archive *base = check_base_layer(context);
	bool unwanted = options_switch(context->run, "AOTAdapterCaching") == TRI_NO &&
			options_switch(context->run, "AOTStubCaching") == TRI_NO;

	return base && aot_code_size(base->header) && check_runs_aot_cache(context) && !unwanted
		       ? base
		       : NULL;
}

/* As with -Xshare:on, the gate takes it that the run insists, unless it says otherwise. */
static bool exits_over_code(const struct check_context *context)
{
	const char *mode = context->scenario->start.launch.flags.of[FLAG_AOT_MODE].text;
	enum tristate abort = options_switch(context->run, "AbortVMOnAOTCodeFailure");

	if (abort != TRI_UNKNOWN)
		return abort == TRI_YES;
	return target_traits(scenario_target(context->scenario))->exits_over_aot_code &&
	       !strcmp(mode ?: "on", "on");
}

static void object_to_code(struct check_context *context, struct checked_archive *base,
			   const char *dumped, const char *run, const char *fix)
{
	bool exits = exits_over_code(context);
	struct finding *finding = check_add_finding(
		context, base, FINDING_AOT_CODE_UNUSABLE,
		"holds AOT code for %s, but this run has %s. The classes are used "
		"without the code%s",
		dumped, run, exits ? ", or with -XX:AOTMode=on the JVM exits" : "");

	finding_set_fix(finding, "%s%s", fix,
			exits ? "; -XX:AOTMode=auto does without the code" : "");
	if (exits)
		finding->severity = SEVERITY_ERROR;
}

static struct label oops_label(unsigned shift, bool based)
{
	return label_format("oops with shift %u and %s", shift, based ? "a base" : "no base");
}

static void match_code_oops(struct check_context *context, struct checked_archive *base,
			    const struct aot_code *code)
{
	const struct start *start = &context->scenario->start;
	bool based = start->heap.mode > OOPS_ZERO_BASED;
	unsigned shift =
		start->heap.mode == OOPS_32_BIT ? 0 : log2_floor(start->settings.object_alignment);

	/* Code made with -XX:+AOTCompatibleOopCompression has the JVM arrange the heap to suit. */
	if (!start->settings.compressed_oops || !base->header->archive.compressed_oops ||
	    base->header->archive.suits_any_heap ||
	    (shift == code->oop_shift && based == code->oop_base))
		return;
	AUTO_FREE char *run = xformat("%s for its heap of %s", oops_label(shift, based).text,
				      size_label(start->settings.heap_size).text);
	AUTO_FREE char *fix = xformat("dump with -Xmx%s, or run with the dump's -Xmx%s",
				      size_flag_label(start->settings.heap_size).text,
				      size_flag_label(base->header->max_heap_size).text);

	object_to_code(context, base, oops_label(code->oop_shift, code->oop_base).text, run, fix);
}

static void match_code_assertions(struct check_context *context, struct checked_archive *base,
				  enum tristate dumped, enum option_id id)
{
	static const char *const names[][2] = { { "-da", "-ea" }, { "-dsa", "-esa" } };
	const struct jvm_option *option = options_last(context->run, id);
	bool enabled = option && option->rule->number, system = id == OPTION_SYSTEM_ASSERTIONS;

	if (dumped != TRI_UNKNOWN && dumped != tristate_of(enabled))
		object_to_code(context, base, names[system][!enabled], names[system][enabled],
			       "dump and run with the same assertions");
}

void check_code_settings(struct check_context *context)
{
	const struct collector *collector = context->scenario->start.settings.collector;
	struct checked_archive *base = holder_of_code(context);
	struct aot_code code;

	if (!base || !check_needs_flags(context))
		return;
	if (!succeeded(aot_code_read(&base->layer->file, base->header, &code)) || !code.collector) {
		check_skip(context, "the layout of region ac is not recognised");
		return;
	}
	if (code.collector != collector)
		object_to_code(context, base, code.collector->name, collector->name,
			       "name the same collector for the dump and the run");
	match_code_oops(context, base, &code);
	match_code_assertions(context, base, code.assertions, OPTION_ASSERTIONS);
	match_code_assertions(context, base, code.system_assertions, OPTION_SYSTEM_ASSERTIONS);
	check_pass(context, "it is for %s, and for this run's kind of oops", collector->name);
}

void check_code_processor(struct check_context *context)
{
	struct checked_archive *base = holder_of_code(context);

	if (!base)
		return;
	finding_set_fix(
		check_add_finding(context, base, FINDING_HOLDS_AOT_CODE,
				  "holds %s of AOT code, which may not suit another processor",
				  size_label(aot_code_size(base->header)).text),
		"dump on the kind of processor that runs it, or with "
		"-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching");
	check_skip(context,
		   "the processor's features, and flags for code generation, are not known");
}
