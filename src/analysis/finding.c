#include "analysis/finding.h"

#include "base/alloc.h"

static const struct {
	const char *name;
	enum harm harm;
} catalogue[] = {
#define FINDING(constant, name, harm) [constant] = { name, harm },
#include "analysis/catalogue.def"
#undef FINDING
};

static const struct {
	enum severity described, in_gate;
	bool only_at_start; /* A JVM that has mapped its archives is past this harm. */
} harms[] = {
	[HARM_NONE] = { SEVERITY_NOTE, SEVERITY_NOTE },
	[HARM_UNINTENDED] = { SEVERITY_WARNING, SEVERITY_WARNING },
	[HARM_RISK] = { SEVERITY_WARNING, SEVERITY_WARNING },
	[HARM_UNKNOWN] = { SEVERITY_WARNING, SEVERITY_DOUBT },
	[HARM_TOO_LARGE] = { SEVERITY_WARNING, SEVERITY_ERROR },
	[HARM_FAULT] = { SEVERITY_ERROR, SEVERITY_ERROR },
	[HARM_APP_CLASSES_LOST] = { SEVERITY_WARNING, SEVERITY_ERROR },
	[HARM_STALE_CODE] = { SEVERITY_ERROR, SEVERITY_ERROR },
	[HARM_NO_PROGRAM] = { SEVERITY_ERROR, SEVERITY_ERROR },
	[HARM_NOT_WRITTEN] = { SEVERITY_ERROR, SEVERITY_ERROR },
	[HARM_BAD_LAUNCH] = { SEVERITY_WARNING, SEVERITY_ERROR, .only_at_start = true },
	[HARM_NO_START] = { SEVERITY_ERROR, SEVERITY_ERROR, .only_at_start = true },
	[HARM_CDS_OFF] = { SEVERITY_NOTE, SEVERITY_ERROR, .only_at_start = true },
	[HARM_ARCHIVE_UNUSED] = { SEVERITY_WARNING, SEVERITY_ERROR, .only_at_start = true },
	[HARM_CUT_SHORT] = { SEVERITY_ERROR, SEVERITY_ERROR, .only_at_start = true },
	[HARM_NO_JVM] = { SEVERITY_ERROR, SEVERITY_ERROR },
};

/* The one place that decides a severity. */
static void weigh(struct finding *finding, const struct criteria *criteria)
{
	enum harm harm = finding_harm(finding->id);
	enum ruling ruling = criteria->rulings[finding->id];
	enum severity severity = criteria->is_gate ? harms[harm].in_gate : harms[harm].described;

	if (criteria->has_mapped && harms[harm].only_at_start) {
		finding->excuse = "That is so for a restart: the process has mapped its archive.";
		severity = SEVERITY_WARNING;
	}
	if (criteria->only_writes &&
	    (harm == HARM_APP_CLASSES_LOST || (harm >= HARM_CDS_OFF && harm <= HARM_CUT_SHORT))) {
		finding->excuse = "The run writes its file all the same.";
		severity = SEVERITY_NOTE;
	}
	if (ruling == RULING_ALLOWED && severity != SEVERITY_NOTE) {
		finding->excuse = finding->excuse ?: "It is let through by --allow.";
		finding->let_through = severity > SEVERITY_WARNING;
		severity = severity == SEVERITY_ERROR ? SEVERITY_WARNING : SEVERITY_NOTE;
	} else if (ruling == RULING_ERROR ||
		   (criteria->strict && severity == SEVERITY_WARNING && harm != HARM_UNINTENDED)) {
		severity = SEVERITY_ERROR;
	}
	finding->severity = severity;
}

enum verdict findings_verdict(const struct findings *findings)
{
	enum verdict verdict = VERDICT_PASS;

	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].severity == SEVERITY_ERROR)
			return VERDICT_FAIL;
		if (findings->items[i].severity == SEVERITY_DOUBT)
			verdict = VERDICT_UNKNOWN;
	}
	return verdict;
}

enum harm findings_gravest_harm(const struct findings *findings)
{
	enum harm gravest = HARM_NONE;

	for (size_t i = 0; i < findings->count; i++) {
		if (finding_harm(findings->items[i].id) > gravest)
			gravest = finding_harm(findings->items[i].id);
	}
	return gravest;
}

void findings_remove(struct findings *findings, size_t index)
{
	for (findings->count--; index < findings->count; index++)
		findings->items[index] = findings->items[index + 1];
}

void findings_deinit(struct findings *findings)
{
	arena_deinit(&findings->arena);
	*findings = (struct findings){ 0 };
}

struct finding *findings_add(struct findings *findings, enum finding_id id, const char *format, ...)
{
	struct finding *finding = ARENA_APPEND(&findings->arena, findings->items, findings->count);

	*finding = (struct finding){ .id = id, .arena = &findings->arena };
	weigh(finding, &findings->criteria);
	finding->message = arena_adopt(finding->arena, FORMATTED(format));
	return finding;
}

struct finding *findings_add_with_fix(struct findings *findings, enum finding_id id,
				      const char *fix, const char *format, ...)
{
	AUTO_FREE char *message = FORMATTED(format);
	struct finding *finding = findings_add(findings, id, "%s", message);

	finding->fix = arena_text(finding->arena, fix);
	return finding;
}

void findings_copy(struct findings *findings, const struct finding *original)
{
	findings_add_with_fix(findings, original->id, original->fix, "%s", original->message);
}

void findings_copy_all(struct findings *findings, const struct findings *originals)
{
	for (size_t i = 0; i < originals->count; i++)
		findings_copy(findings, &originals->items[i]);
}

void finding_set_fix(struct finding *finding, const char *format, ...)
{
	finding->fix = arena_adopt(finding->arena, FORMATTED(format));
}

bool findings_has(const struct findings *findings, enum finding_id id)
{
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].id == id)
			return true;
	}
	return false;
}

void finding_append(struct finding *finding, const char *format, ...)
{
	const char *more = arena_adopt(finding->arena, FORMATTED(format));

	finding->message = arena_format(finding->arena, "%s%s", finding->message, more);
}

enum harm finding_harm(enum finding_id id)
{
	return catalogue[id].harm;
}

const char *finding_name(enum finding_id id)
{
	return catalogue[id].name;
}

const char *const severity_names[] = {
	[SEVERITY_NOTE] = "note",
	[SEVERITY_WARNING] = "warning",
	[SEVERITY_DOUBT] = "warning",
	[SEVERITY_ERROR] = "error",
};

const char *const verdict_names[] = {
	[VERDICT_PASS] = "pass",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_FAIL] = "fail",
};
