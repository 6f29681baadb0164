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

void findings_deinit(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		free(findings->items[i].message);
		free(findings->items[i].fix);
		free(findings->items[i].layer.path);
	}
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
