#include "report/size_report.h"

#include "base/alloc.h"
#include "report/common.h"

static void put_loads(struct value *record, struct load_count loads)
{
	value_put_count(record, "classes", loads.classes);
	value_put_count(record, "archived", loads.archived);
}

static void put_rows(struct value *parent, const struct row *table,
		     const struct sizing_request *request, size_t depth)
{
	const enum size_key *keys = request->keys;
	bool compared = request->baseline;
	struct value *list = value_put_list(parent, "rows");

	for (size_t i = 0; i < table->count; i++) {
		const struct row *row = table->rows[i];
		struct value *record = value_put_record(list, NULL);

		value_put_text(record, "name", row->name);
		if (keys[depth] == KEY_JAR)
			value_put_text(record, "path", row->path);
		value_put_size(record, "size", row->now.bytes);
		value_put_count(record, "classes", row->now.classes);
		if (compared && keys[depth] == KEY_JAR)
			value_put_text(record, "baseline_name", row->baseline_name);
		if (compared) {
			value_put_size(record, "baseline_size", row->before.bytes);
			value_put_count(record, "baseline_classes", row->before.classes);
			value_put_change(record, "change", row_change(row));
		}
		if (request->loaded && !key_splits_classes(keys[0]) &&
		    !key_splits_classes(keys[depth]))
			put_loads(value_put_record(record, "loaded"), row->loaded);
		if (!depth && keys[1])
			put_rows(record, row, request, 1);
	}
}

static void put_baseline(struct value *report, const struct sizing *sizing, const char *input)
{
	struct value *record = value_put_record_if(report, "baseline", input);

	value_put_text(record, "input", input);
	value_put_text(record, "target", sizing->baseline.target);
	value_put_size(record, "file_size", sizing->baseline.file_size);
	value_put_count(record, "classes", sizing->table.before.classes);
	value_put_change(record, "change", row_change(&sizing->table));
	struct value *added = value_put_list(record, "new_classes");
	struct value *gone = value_put_list(record, "vanished_classes");

	for (size_t i = 0; i < sizing->classes.count; i++) {
		const struct row *row = sizing->classes.rows[i];

		if (!row->now.classes != !row->before.classes)
			value_put_text(row->now.classes ? added : gone, NULL, row->name);
	}
}

static void put_jar(struct value *record, const struct jar_coverage *coverage)
{
	const struct listed_jar *jar = coverage->jar;

	value_put_text(record, "name", jar_short_name(jar->path));
	value_put_text(record, "path", jar->path);
	value_put_known(record, "classes", VALUE_COUNT, !jar->error, jar->count);
	value_put_known(record, "archived", VALUE_COUNT, !jar->error, coverage->archived);
	if (jar->count)
		value_put_real(record, "share", (double)coverage->archived / (double)jar->count);
	else
		value_put_null(record, "share");
	struct value *list = value_put_list(record, "missing");

	for (enum absence absence = 0; absence < ABSENCE_COUNT; absence++) {
		if (!coverage->missing[absence].count)
			continue;
		struct value *group = value_put_record(list, NULL);

		value_put_name(group, "reason", absence_texts[absence].id);
		value_put_text(group, "cause", absence_texts[absence].cause);
		value_put_strings(group, "classes", &coverage->missing[absence]);
	}
}

static void put_cause(struct value *record, const struct root_cause *cause, bool has_log)
{
	value_put_name(record, "reason", absence_texts[cause->reason].id);
	value_put_text(record, "cause", cause->text);
	value_put_text(record, "jar", cause->jar ? cause->jar->path : NULL);
	value_put_known(record, "logged", VALUE_COUNT, has_log, cause->logged);
	value_put_strings(record, "classes", &cause->classes);
}

static void put_coverage(struct value *report, const struct coverage *coverage,
			 const struct sizing_request *request)
{
	enum value_type type = request->coverage ? VALUE_LIST : VALUE_NULL;
	struct value *causes = value_put(report, "root_causes", type);
	struct value *jars = value_put(report, "coverage", type);

	for (size_t i = 0; i < coverage->cause_count; i++)
		put_cause(value_put_record(causes, NULL), coverage->causes[i], request->dump_log);
	for (size_t i = 0; i < coverage->count; i++)
		put_jar(value_put_record(jars, NULL), &coverage->items[i]);
}

static void put_hits(struct value *record, const struct hits *hits)
{
	put_loads(record, hits->all);
	value_put_count(record, "served", hits->served);
	put_loads(value_put_record(record, "application"), hits->application);
}

static void put_forecast(struct value *record, const struct forecast *forecast)
{
	value_put_count(record, "classes", forecast->classes);
	value_put_size(record, "bytes_per_class", (uint64_t)(forecast->bytes_per_class + 0.5));
	value_put_size(record, "klass_bytes_per_class",
		       (uint64_t)(forecast->klass_bytes_per_class + 0.5));
	for (enum milestone i = 0; i < MILESTONE_COUNT; i++) {
		struct value *point = value_put_record_if(record, milestone_texts[i].key,
							  forecast->at[i].classes.set);

		value_put_count(point, "classes", forecast->at[i].classes.value);
		value_put_size(point, "mapped_size", forecast->at[i].mapped_size);
	}
}

/* What saved_report_load() reads. */
static void put_profile(struct value *record, const struct profile *profile)
{
	value_put_text(record, "target", profile->target);
	struct value *sources = value_put_list(record, "sources");
	struct value *columns = value_put_list(record, "columns");
	struct value *owners = value_put_list(record, "owners");

	for (size_t i = 0; i < profile->source_count; i++) {
		struct value *source = value_put_record(sources, NULL);

		value_put_text(source, "name", profile->sources[i].name);
		value_put_text(source, "path", profile->sources[i].path);
		value_put_text(source, "loader", profile->sources[i].loader);
	}
	for (size_t i = 0; i < profile->column_count; i++) {
		struct value *column = value_put_record(columns, NULL);

		value_put_text(column, "region", profile->columns[i].region);
		value_put_text(column, "kind", profile->columns[i].kind);
	}
	for (size_t i = 0; i < profile->owner_count; i++) {
		struct value *owner = value_put_record(owners, NULL);
		AUTO_FREE char *cells = owner_cells_text(&profile->owners[i]);

		value_put_text(owner, "name", profile->owners[i].name);
		value_put_count(owner, "source", profile->owners[i].source);
		value_put_count(owner, "classes", profile->owners[i].classes);
		value_put_text(owner, "cells", cells);
	}
}

struct value *report_sizing(const char *input, const struct sizing *sizing,
			    const struct sizing_request *request, size_t top, bool saved)
{
	struct value *report = report_create("size", input);
	uint64_t metadata, owned;

	sizing_metadata(sizing, &metadata, &owned);
	report_put_target(report, &sizing->archive.target, 0);
	value_put_name(report, "kind", archive_kind_name(sizing->archive.kind));
	value_put_size(report, "file_size", sizing->profile.file_size);
	value_put_count(report, "classes", sizing->table.now.classes);
	value_put_size(report, "metadata_size", metadata);
	value_put_size(report, "owned_size", owned);
	struct value *keys = value_put_list(report, "by");

	for (size_t i = 0; i < 2 && request->keys[i]; i++)
		value_put_name(keys, NULL, size_key_names[request->keys[i]]);
	value_put_count(report, "top", top);
	put_rows(report, &sizing->table, request, 0);
	put_baseline(report, sizing, request->baseline);
	put_coverage(report, &sizing->coverage, request);
	put_hits(value_put_record_if(report, "loaded", request->loaded), &sizing->hits);
	put_forecast(value_put_record(report, "forecast"), &sizing->forecast);
	if (saved)
		put_profile(value_put_record(report, "profile"), &sizing->profile);
	report_finish(report, &sizing->findings, &sizing->assumptions);
	return report;
}
