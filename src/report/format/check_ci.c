#include "report/format/check_ci.h"

#include "report/format/template.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

/* The report's input, and in brackets what tells its image and container from others. */
static const char *describe(const struct value *report, const char *image_key)
{
	const char *const keys[] = { image_key, "image.platform", "container" };
	const char *input = value_text(report, "input") ?: "planned archive";
	AUTO_STRINGS struct strings places = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
		if (value_has(report, keys[i]))
			strings_add(&places, "%s", value_text(report, keys[i]));
	}
	if (!places.count)
		return input;
	return arena_format(report->arena, "%s (%s)", input, strings_joined(&places, ", "));
}

const char *ci_subject(const struct value *report)
{
	return describe(report, "image.path");
}

const char *ci_identity(const struct value *report)
{
	return describe(report, "image.tag");
}

const char *ci_file(const struct value *report)
{
	const char *path = value_text(report, "image.path") ?: value_text(report, "input");

	return path && after_prefix(path, "./") ? path + 2 : path;
}

bool ci_was_unreadable(const struct value *report)
{
	return !value_has(report, "checks");
}

bool ci_was_not_checked(const struct value *check)
{
	return value_is(check, "result", check_result_names[CHECK_NOT_CHECKED]) &&
	       !value_number(check, "doubt");
}

const char *ci_summary(const struct value *report)
{
	const struct value *unchecked = value_select(report, "checks", ci_was_not_checked);
	const struct value *assumptions = value_find(report, "assumptions");

	return arena_format(
		report->arena, "%s%s%s", text_fill(report, "{verdict}\n{limits.heap_advice}\n"),
		template_fill_each(unicode_printable, unchecked, "not-checked {id}: {detail}\n"),
		template_fill_each(unicode_printable, assumptions, "Assumed: {}\n"));
}
