/* The check of a running JVM, and the checks that a team asks for. */
#include <string.h>

#include "analysis/check/context.h"
#include "base/alloc.h"

/* A process. */

/* The kernel names a file by where the links to it lead. */
static bool has_mapped(const struct live_jvm *jvm, const struct archive_file *file)
{
	AUTO_FREE struct location *real = location_resolve(file->location);
	AUTO_FREE char *tail = xformat("/%s", basename((real ?: file->location)->path));

	for (size_t i = 0; i < jvm->memory.maps.count; i++) {
		AUTO_FREE char *mapped = mapping_file(&jvm->memory.maps.entries[i]);

		if (has_suffix(mapped, tail))
			return true;
	}
	return false;
}

/* A JVM whose static archive is turned down maps no other in its place. */
enum tristate process_maps_all(const struct scenario *scenario)
{
	const struct live_jvm *jvm = scenario->running;
	const struct archive_file *highest = archive_set_highest(&scenario->archives);

	if (jvm->observation.sharing != TRI_YES)
		return jvm->observation.sharing;
	/* A file that is no archive by now may have been a dynamic one. */
	if (!scenario->archives.top.path &&
	    (scenario->origin.base == ORIGIN_DEFAULT || !highest->error))
		return TRI_YES;
	return tristate_of(has_mapped(jvm, highest));
}

void check_process(struct check_context *context)
{
	const char *archive = context->highest->path ?: "its archive";

	if (!context->options->judges_process)
		return;
	const char *name = context->scenario->running->memory.name;

	if (context->gate->process_maps == TRI_YES)
		check_pass(context, "%s has mapped %s", name, archive);
	else if (context->gate->process_maps == TRI_UNKNOWN)
		check_add(context, FINDING_MAPPING_NOT_KNOWN,
			  "name its JDK with --jdk, or ask about a restart with --memory",
			  "%s does not show which archives it has mapped.", name);
	else if (!check_follows_earlier(context,
					check_text(context, "So %s runs without it.", name)))
		check_add(context, FINDING_ARCHIVE_NOT_MAPPED,
			  "restart it; if the archive is dropped again, -Xlog:cds and -Xlog:aot "
			  "say why",
			  "%s has not mapped %s, though nothing that is known now rules it out.",
			  name, archive);
}

/* A team's requirements. */

void check_required(struct check_context *context)
{
	const struct strings *required = &context->options->team.required_checks;
	const struct gate *gate = context->gate;

	for (size_t i = 0; i < gate->check_count; i++) {
		const struct check *check = &gate->checks[i];

		if (check->result == CHECK_NOT_CHECKED &&
		    (strings_has(required, "all") || strings_has(required, check->id)))
			findings_add(context->findings, FINDING_CHECK_NOT_MADE,
				     "--require-checks asks for %s, which was not made: %s.",
				     check->id, check->detail);
	}
	if (required->count)
		check_pass(context, "each that concerns this launch was made");
}

/* Reading a team's rules. */

struct error *team_require_checks(struct team_rules *team, const char *ids)
{
	struct strings *required = &team->required_checks;
	size_t first = required->count;

	strings_split(required, ids, ',');
	if (required->count == first)
		return error_usage("name a check, or all");
	for (size_t i = first; i < required->count; i++) {
		if (strcmp(required->items[i], "all") != 0 && !gate_has_check(required->items[i]))
			return error_usage("'%s' is not the id of a check; see klassplan-check(1)",
					   required->items[i]);
	}
	strings_sort(required);
	return NULL;
}

struct error *team_set_ruling(struct team_rules *team, const char *ids, enum ruling ruling)
{
	AUTO_STRINGS struct strings names = { 0 };

	strings_split(&names, ids, ',');
	if (!names.count)
		return error_usage("name a finding");
	for (size_t i = 0; i < names.count; i++) {
		bool exists = false;

		for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
			if (strcmp(finding_name(id), names.items[i]) != 0)
				continue;
			team->criteria.rulings[id] = ruling;
			exists = true;
		}
		if (!exists)
			return error_usage("'%s' is %s; see klassplan-output(5)", names.items[i],
					   gate_has_check(names.items[i])
						   ? "the id of a check, and not of a finding"
						   : "not the id of a finding");
	}
	return NULL;
}
