#include "analysis/check/context.h"

#include <stdlib.h>

#include "analysis/plan/mismatch.h"
#include "base/alloc.h"

static PRINTF(3, 0) void conclude(struct check *check, enum check_result result, const char *format,
				  va_list args)
{
	if (check->result == CHECK_NOT_CHECKED)
		return;
	free(check->detail);
	check->detail = xvformat(format, args);
	check->result = result;
}

void check_pass(struct check_context *context, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	conclude(&context->check, CHECK_PASS, format, args);
	va_end(args);
}

void check_skip(struct check_context *context, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	conclude(&context->check, CHECK_NOT_CHECKED, format, args);
	va_end(args);
}

struct finding *check_add_finding(struct check_context *context, struct checked_archive *checked,
				  enum finding_id id, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *clause = xvformat(format, args);
	va_end(args);
	checked->refused |= id == FINDING_ARCHIVE_REJECTED;
	return findings_add(&context->gate->findings, id, "%s %s.", checked->name, clause);
}

void check_reject_mismatch(struct check_context *context, struct checked_archive *checked,
			   enum mismatch_kind kind)
{
	if (!(checked->mismatches & BIT(kind)))
		return;
	CLEANUP(mismatch_text_deinit) struct mismatch_text text;

	mismatch_describe(context->scenario, checked->layer, kind, &text);
	finding_set_fix(check_reject(context, checked, "%s", text.message), "%s", text.fix);
}

struct checked_archive *check_base_layer(struct check_context *context)
{
	struct checked_archive *first = context->archives;

	return context->archive_count && first->layer == &context->scenario->archives.base ? first
											   : NULL;
}

bool check_needs_flags(struct check_context *context)
{
	if (!context->knows_flags)
		check_skip(context, "give the run's flags after --");
	return context->knows_flags;
}

/* Where no flag says which it is, an archive with linked classes is most likely an AOT cache. */
bool check_runs_aot_cache(const struct check_context *context)
{
	const struct start *start = &context->scenario->start;

	if (start->cds.config.aot_cache)
		return true;
	return !start->launch.flags.share_given &&
	       !start->launch.flags.of[FLAG_SHARED_ARCHIVE].option && context->archive_count == 1 &&
	       context->archives[0].header->archive.aot_linked == TRI_YES;
}
