#include <stdlib.h>
#include <string.h>

#include "analysis/check/context.h"
#include "analysis/inspect/damage.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

struct step {
	const char *id; /* NULL ends a table. */
	void (*run)(struct check_context *context);
};

static const struct step archive_steps[] = {
	{ "integrity", check_integrity },
	{ "region-crcs", check_region_crcs },
	{ "cds-enabled", check_cds_enabled },
	{ "kind", check_kind },
	{ "platform", check_platform },
	{ "format", check_format },
	{ "jvm-build", check_build },
	{ "base-archive", check_base },
	{ "region-alignment", check_region_alignment },
	{ "compact-headers", check_compact_headers },
	{ "compressed-oops", check_compressed_oops },
	{ "class-pointers", check_class_pointers },
	{ "object-alignment", check_object_alignment },
	{ "compact-strings", check_compact_strings },
	{ "verification", check_verification },
	{ "modules-file", check_modules_file },
	{ "class-path", check_class_path },
	{ "module-path", check_module_path },
	{ "class-loader", check_class_loader },
	{ "agents", check_agents },
	{ "heap-objects", check_heap_objects },
	{ "aot-linked-classes", check_linked_classes },
	{ "profile-flags", check_profile_flags },
	{ "aot-code-settings", check_code_settings },
	{ "aot-code-processor", check_code_processor },
	{ 0 },
};

static const struct step size_steps[] = {
	{ "dump-limit", check_dump_limit },   { "max-size", check_max_size },
	{ "klass-range", check_klass_range }, { "class-space", check_class_space },
	{ "reservation", check_reservation }, { 0 },
};

static void check_start(struct check_context *context)
{
	judge_launch(context->scenario, &context->gate->findings);
	check_pass(context, "the JVM accepts the flags that bear on its layout");
}

/* What `plan` only warns of, since the JVM starts all the same, is what the gate is there for. */
static bool fails_the_gate(const struct finding *finding, bool strict)
{
	static const enum finding_id fatal[] = {
		FINDING_FLAG_FILE_UNREADABLE, FINDING_ARCHIVE_UNREADABLE,
		FINDING_ARCHIVE_REJECTED,     FINDING_CDS_OFF,
		FINDING_NO_ROOM_FOR_ARCHIVE,  FINDING_OVER_DUMP_LIMIT,
		FINDING_NEEDS_SPLIT_MODE,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(fatal); i++) {
		if (finding->id == fatal[i])
			return true;
	}
	return finding->severity >= (strict ? SEVERITY_WARNING : SEVERITY_ERROR);
}

static void run_step(struct check_context *context, const struct step *step)
{
	struct gate *gate = context->gate;
	struct check *check = &context->check;

	*check = (struct check){ .id = step->id, .first_finding = gate->findings.count };
	step->run(context);
	check->finding_count = gate->findings.count - check->first_finding;
	for (size_t i = check->first_finding; i < gate->findings.count; i++) {
		if (!fails_the_gate(&gate->findings.items[i], context->options->strict))
			continue;
		gate->findings.items[i].severity = SEVERITY_ERROR;
		check->result = CHECK_FAIL;
	}
	if (check->detail || check->finding_count)
		*APPEND(gate->checks, gate->check_count) = *check;
}

static void add_archive(struct check_context *context, struct archive_file *layer,
			mismatch_set mismatches)
{
	if (!archive_file_archive(layer))
		return;
	struct checked_archive *checked = &context->archives[context->archive_count++];

	*checked = (struct checked_archive){ layer, &layer->header, file_display_name(layer->path),
					     .mismatches = mismatches };
	archive_file_class_path(layer);
}

static bool is_whole_command(const struct scenario *scenario)
{
	const struct command_line *line = &scenario->command_line;

	return line->class_path || line->program.count ||
	       options_last(&line->options, OPTION_VERSION);
}

static void context_init(struct check_context *context, struct scenario *scenario)
{
	const struct start *start = &scenario->start;
	mismatch_set base, top;

	context->knows_flags = scenario->origin.flags != ORIGIN_INFERRED;
	context->run = &scenario->command_line.options;
	context->knows_command = is_whole_command(scenario);
	cds_find_mismatches(&start->launch, &start->settings, &scenario->input.files, &base, &top);
	add_archive(context, &scenario->archives.base, base);
	add_archive(context, &scenario->archives.top, top);
}

static void drop_refused_layers(struct check_context *context, struct scenario *scenario)
{
	bool base = false, top = false;

	for_each_archive (checked, context)
		*(checked->layer == &scenario->archives.base ? &base : &top) = checked->refused;
	if ((base && scenario->start.cds.base) || (top && scenario->start.cds.top))
		scenario_refuse(scenario, base, top);
}

void gate_run(struct gate *gate, struct scenario *scenario, const struct gate_options *options)
{
	struct check_context context = { gate, scenario, options };

	*gate = (struct gate){ .usable = true };
	strings_add_all(&gate->assumptions, &scenario->assumptions);
	context_init(&context, scenario);
	for (const struct step *step = archive_steps; step->id; step++)
		run_step(&context, step);
	for (size_t i = 0; i < gate->findings.count; i++) {
		enum finding_id id = gate->findings.items[i].id;

		gate->usable &= id != FINDING_ARCHIVE_REJECTED &&
				id != FINDING_ARCHIVE_UNREADABLE &&
				id != FINDING_ARCHIVE_CUT_SHORT && id != FINDING_ARCHIVE_DAMAGED &&
				id != FINDING_CDS_OFF;
	}
	for (const struct step *step = size_steps; step->id; step++)
		run_step(&context, step);
	advise_on_heap(&context);
	drop_refused_layers(&context, scenario);
	run_step(&context, &(struct step){ "jvm-start", check_start });
}

static void judge_file(struct gate *gate, const struct archive_file *file, struct target *target)
{
	struct verification verification = { .header = archive_verify_header(&file->header) };

	if (file->path && judge_damage(file->file.name, &file->header, file->error, &verification,
				       &gate->findings))
		*target = file->header.archive.target;
}

static void skip_steps(struct gate *gate, const struct step *step)
{
	for (; step->id; step++)
		*APPEND(gate->checks, gate->check_count) =
			(struct check){ step->id, CHECK_NOT_CHECKED,
					xstrdup("the archive is not whole") };
}

bool gate_run_damaged(struct gate *gate, const struct archive_set *archives, struct target *target)
{
	*gate = (struct gate){ 0 };
	judge_file(gate, &archives->base, target);
	judge_file(gate, &archives->top, target);
	if (!gate->findings.count)
		return false;
	*APPEND(gate->checks, gate->check_count) =
		(struct check){ archive_steps->id, CHECK_FAIL,
				.finding_count = gate->findings.count };
	skip_steps(gate, archive_steps + 1);
	skip_steps(gate, size_steps);
	return true;
}

void gate_deinit(struct gate *gate)
{
	for (size_t i = 0; i < gate->check_count; i++)
		free(gate->checks[i].detail);
	free(gate->checks);
	findings_deinit(&gate->findings);
	strings_deinit(&gate->assumptions);
	free(gate->heap_advice);
	*gate = (struct gate){ 0 };
}

const char *check_result_name(enum check_result result)
{
	static const char *const names[] = {
		[CHECK_PASS] = "pass",
		[CHECK_FAIL] = "fail",
		[CHECK_NOT_CHECKED] = "not-checked",
	};

	return names[result];
}
