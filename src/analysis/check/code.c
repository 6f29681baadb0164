/* The checks of the machine code in an AOT cache. The model has found the certain mismatches. */
#include <inttypes.h>

#include "analysis/check/context.h"
#include "base/alloc.h"

#define WITHOUT_CODE "-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching"

/* The cache, if this run loads code from it; else NULL. */
static const struct cds_archive *cache_with_code(const struct check_context *context)
{
	const struct cds_archive *base = archive_file_archive(&context->archives->base);

	return archive_runs_code(base, &context->start->launch,
				 context->start->cds.config.aot_cache)
		       ? base
		       : NULL;
}

void check_code_settings(struct check_context *context)
{
	const struct settings *settings = &context->start->settings;
	const struct cds_archive *cache = cache_with_code(context);

	if (!cache)
		return;
	check_needs_flags(context);
	if (cache->compressed_oops != settings->compressed_oops)
		check_skip(context, "it is for the other kind of oops altogether");
	if (!cache->code.collector)
		check_skip(context, "the layout of region ac is not recognised");
	check_pass(context, "it is for %s, and %s", settings->collector->name,
		   target_traits(&cache->target)->code_depends_on_oops
			   ? "for this run's kind of oops"
			   : "its adapters suit any oop base and shift");
}

/* Only a launch or --processor asks where the cache runs. Else the finding is `milder`. */
static enum finding_id doubt_or(struct check_context *context, enum finding_id milder)
{
	bool is_asked = context->is_launch || context->request->processor;

	if (!is_asked && milder == FINDING_HOLDS_AOT_CODE)
		check_skip(context, "the processor, or what the code needs, is not known");
	return is_asked ? FINDING_PROCESSOR_UNKNOWN : milder;
}

/* JDK 27 never runs code for another processor, so all that can go wrong is that it exits. */
static void check_compared_code(struct check_context *context, const struct cds_archive *cache)
{
	const struct start *start = context->start;
	const struct processor *processor = start->launch.machine.processor;

	if (processor && processor->is_exact && cache->code.needs_known &&
	    context->run->knows_flags) {
		check_pass(context, "it is for the features of %s, as far as /proc/cpuinfo shows",
			   processor->name);
		return;
	}
	if (processor && processor->is_maker) {
		check_pass(context, "no flag changes the features that it records");
		return;
	}
	if (!cds_exits_over_code(&start->launch, start->cds.config.required)) {
		check_add(context, FINDING_HOLDS_AOT_CODE,
			  "--processor with a copy of /proc/cpuinfo tells if it is used",
			  "%s holds %s of AOT code. On another kind of processor the JVM does "
			  "without it, and starts a little later.",
			  cache->name, size_label(cache->code.size).text);
		check_pass(context, "the JVM compares the features itself");
		return;
	}
	const char *fix = "run with -XX:+UnlockDiagnosticVMOptions -XX:-AbortVMOnAOTCodeFailure, "
			  "or create the cache with " WITHOUT_CODE;
	const char *lack = "The cache's record of them is not recognised";

	if (cache->code.needs_known) {
		fix = check_text(context,
				 "give --processor a copy of that machine's /proc/cpuinfo; or %s",
				 fix);
		lack = processor ? "A level does not tell all of them"
				 : "The processor is not known";
	}
	check_add(context, doubt_or(context, FINDING_HOLDS_AOT_CODE), fix,
		  "%s holds AOT code, and this run exits unless the processor has exactly the "
		  "features of the one that made it. %s.",
		  cache->name, lack);
}

static void doubt_undecoded(struct check_context *context, const struct cds_archive *cache)
{
	const char *cause = "the layout of region ac is damaged or not recognised";

	if (cache->code.undecoded)
		cause = check_text(context, "%" PRIu32 " of its adapters could not be decoded",
				   cache->code.undecoded);
	check_add(context, doubt_or(context, FINDING_HOLDS_AOT_CODE),
		  "run with -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching, or create the "
		  "cache with that",
		  "%s holds AOT code, which this JVM runs on any processor. What the code needs is "
		  "not known: %s.",
		  cache->name, cause);
}

static void check_unchecked_code(struct check_context *context, const struct cds_archive *cache,
				 const struct isa *isa)
{
	const struct processor *processor = context->start->launch.machine.processor;
	struct processor usual = isa_level_processor(isa, isa->usual_level);
	bool is_named = processor && context->request->processor;
	uint64_t needs = cache->code.needs, unusual = needs & ~usual.has;
	uint64_t unsure = needs & ~(processor ?: &usual)->has;
	uint64_t alarming = unsure ?: (is_named ? 0 : unusual);
	AUTO_FREE char *names = isa_feature_names(isa, alarming ?: needs);
	AUTO_FREE char *remedy = aot_code_remedy(isa, alarming);
	const char *fix = check_text(
		context, "name the oldest processor that runs it with --processor; or %s", remedy);

	if (alarming)
		check_add(context,
			  unsure ? doubt_or(context, FINDING_CODE_NOT_PORTABLE)
				 : FINDING_CODE_NOT_PORTABLE,
			  unsure && processor ? remedy : fix,
			  "%s holds AOT code that uses %s, which %s. On a processor without that, "
			  "this JVM starts, and dies of SIGILL later.",
			  cache->name, names,
			  !processor ? "not every server has"
			  : unsure   ? "/proc/cpuinfo does not show"
				     : "this host has, but not every server");
	else if (!needs)
		check_pass(context, "it runs on every processor");
	else
		check_pass(context, "it uses %s, which %s has", names, (processor ?: &usual)->name);
}

void check_code_processor(struct check_context *context)
{
	const struct start *start = context->start;
	const struct cds_archive *cache = cache_with_code(context);

	if (!cache || start->cds.base != cache ||
	    mismatches_have(&start->cds.mismatches, TEST_CODE_PROCESSOR))
		return;
	if (mismatches_have(&start->cds.mismatches, TEST_AOT_CODE))
		check_pass(context, "the JVM does not load the code");
	else if (cache->code.is_compared)
		check_compared_code(context, cache);
	else if (!launch_compiles(&start->launch))
		check_pass(context, "without a compiler, no adapter is run");
	else if (!cache->code.needs_known)
		doubt_undecoded(context, cache);
	else
		check_unchecked_code(context, cache, cache->target.cpu->isa);
}
