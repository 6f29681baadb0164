#include "analysis/finding.h"

#include <stdlib.h>

#include "base/alloc.h"

static const struct {
	const char *name;
	enum severity severity;
} catalogue[] = {
#define FINDING(constant, name, severity) [constant] = { name, severity },
#include "analysis/catalogue.def"
#undef FINDING
};

static void finding_deinit(struct finding *finding)
{
	free(finding->message);
	free(finding->fix);
	free(finding->layer.path);
}

void findings_remove(struct findings *findings, size_t index)
{
	finding_deinit(&findings->items[index]);
	for (findings->count--; index < findings->count; index++)
		findings->items[index] = findings->items[index + 1];
}

void findings_deinit(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		finding_deinit(&findings->items[i]);
	free(findings->items);
	*findings = (struct findings){ 0 };
}

struct finding *findings_add(struct findings *findings, enum finding_id id, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvformat(format, args);
	va_end(args);
	struct finding *finding = APPEND(findings->items, findings->count);

	*finding = (struct finding){ id, catalogue[id].severity, message };
	return finding;
}

void finding_set_fix(struct finding *finding, const char *format, ...)
{
	char *previous = finding->fix; /* It may be among the arguments. */
	va_list args;

	va_start(args, format);
	finding->fix = xvformat(format, args);
	va_end(args);
	free(previous);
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
	AUTO_FREE char *message = finding->message;
	va_list args;

	va_start(args, format);
	AUTO_FREE char *more = xvformat(format, args);
	va_end(args);
	finding->message = xformat("%s%s", message, more);
}

const char *finding_name(enum finding_id id)
{
	return catalogue[id].name;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {
		[SEVERITY_NOTE] = "note",
		[SEVERITY_WARNING] = "warning",
		[SEVERITY_ERROR] = "error",
	};

	return names[severity];
}
