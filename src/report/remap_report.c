#include "report/remap_report.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

enum { FAILURES_SHOWN = 10 };

static void put_encoding(struct value *report, const char *key, struct encoding encoding)
{
	report_put_encoding(value_put_record(report, key), encoding, encoding.bits);
}

struct value *report_remapping(const struct remap_input *input)
{
	const struct archive_file *file = input->file;
	const struct scenario *scenario = input->scenario;
	struct value *report = report_create("remap", file->path);
	int64_t delta = input->remapping.delta;
	struct label signed_hex = label_format("%s0x%" PRIx64, delta < 0 ? "-" : "",
					       delta < 0 ? -(uint64_t)delta : (uint64_t)delta);

	report_put_target(report,
			  scenario ? scenario_target(scenario) : &file->header.archive.target, 0);
	put_encoding(report, "from", input->remapping.from);
	put_encoding(report, "to", input->remapping.to);
	value_put_text(report, "delta", input->has_remapping ? signed_hex.text : NULL);
	return report;
}

/* `ids` ascend, except that an ID that does not survive is 0. */
static void put_id_range(struct value *report, const char *key, const uint32_t *ids, size_t count)
{
	struct value *record = value_put_record(report, key);
	uint32_t lowest = 0, highest = 0;

	for (size_t i = 0; i < count; i++) {
		lowest = lowest ?: ids[i];
		highest = ids[i] ?: highest;
	}
	value_put_nonzero(record, "lowest", VALUE_COUNT, lowest);
	value_put_nonzero(record, "highest", VALUE_COUNT, highest);
}

static void put_heap(struct value *report, const struct archive_remap *remap)
{
	const struct heap_region *heap = &remap->walker.heap;
	const struct heap_pass *pass = &remap->pass;
	struct value *record = value_put_record(report, "heap");

	value_put_name(record, "kind", !heap->size ? NULL : heap->streamed ? "streamed" : "mapped");
	value_put_nonzero(record, "size", VALUE_SIZE, heap->size);
	value_put_known(record, "objects", VALUE_COUNT, heap->size, pass->objects);
	value_put_known(record, "threads", VALUE_COUNT, heap->size, pass->threads);
	value_put_known(record, "chunks", VALUE_COUNT, heap->size, pass->chunk_count);
	value_put_known(record, "repatched_chunks", VALUE_COUNT, heap->size, pass->wrong_guesses);
}

static int by_most_objects(const void *a, const void *b, void *instances)
{
	size_t left = *(const size_t *)a, right = *(const size_t *)b;
	const uint64_t *objects = instances;

	return compare_u64(objects[right], objects[left]) ?: compare_u64(left, right);
}

static void put_failures(struct value *report, const struct archive_remap *remap)
{
	struct value *list = value_put_list(report, "failures");
	AUTO_FREE size_t *lost = xcalloc(remap->lost_klasses, sizeof(*lost));
	size_t count = 0;

	for (size_t i = 0; i < remap->klass_count; i++) {
		if (!remap->new_ids[i])
			lost[count++] = i;
	}
	qsort_r(lost, count, sizeof(*lost), by_most_objects, remap->instances);
	for (const size_t *i = lost; i < lost + count; i++) {
		struct value *record = value_put_record(list, NULL);
		struct remapped result = remap_id(&remap->input->remapping, remap->old_ids[*i]);
		AUTO_FREE char *name = klass_name(&remap->klasses[*i]);

		value_put_text(record, "class", name);
		value_put_count(record, "old_id", remap->old_ids[*i]);
		value_put_optional(record, "address", VALUE_ADDRESS, result.address);
		value_put_name(record, "fault", id_fault_name(result.fault));
		value_put_count(record, "objects", remap->instances[*i]);
	}
}

static void rows_of_objects(FILE *out, const struct archive_remap *remap)
{
	CLEANUP(strings_deinit)
	struct strings names = { xcalloc(remap->klass_count, sizeof(char *)), remap->klass_count };
	const struct walker *walker = &remap->walker;
	struct walk walk = walk_whole(walker);
	struct object object;

	fputs("offset\tsize\told_id\tid\tclass\n", out);
	for (size_t i = 0; i < remap->klass_count; i++) {
		AUTO_FREE char *name = klass_name(&remap->klasses[i]);

		names.items[i] = unicode_printable(name);
	}
	while (walk_next(walker, walker->heap.bytes, &walk, &object) == STEP_OBJECT &&
	       !ferror(out)) {
		/* The new ID is shown as the copy has it. */
		uint32_t word = load_u32(remap->pass.copy + object.offset + walker->id_at,
					 walker->heap.big_endian);

		fprintf(out, "0x%" PRIx64 "\t%" PRIu64 "\t%" PRIu32 "\t", object.offset,
			object.size, object.rule->id);
		if (remap->new_ids[object.rule->klass])
			fprintf(out, "%" PRIu32, word >> walker->id_shift);
		fprintf(out, "\t%s\n", names.items[object.rule->klass]);
	}
}

struct value *report_remap_archive(const struct remap_input *input,
				   const struct archive_remap *remap, FILE *rows)
{
	struct value *report = report_remapping(input);
	bool ran = remap->input;

	if (ran && rows)
		rows_of_objects(rows, remap);
	value_put_list(report, "results");
	value_put_known(report, "objects", VALUE_COUNT, ran, remap->remapped_objects);
	value_put_known(report, "klasses", VALUE_COUNT, ran, remap->remapped_prototypes);
	value_put_known(report, "classes", VALUE_COUNT, ran, remap->klass_count);
	put_id_range(report, "old_ids", remap->old_ids, remap->klass_count);
	put_id_range(report, "new_ids", remap->new_ids, remap->klass_count);
	value_put_tristate(report, "identity",
			   ran ? tristate_of(archive_remap_is_identity(remap)) : TRI_UNKNOWN);
	value_put_tristate(report, "verified",
			   ran ? tristate_of(!remap->difference.set) : TRI_UNKNOWN);
	put_heap(report, remap);
	put_failures(report, remap);
	struct value *seconds = value_put_record(report, "seconds");

	for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
		value_put_real(seconds, phase_names[phase], remap->seconds[phase]);
	report_finish(report, &input->findings, &input->assumptions);
	return report;
}

static void print_verdict(FILE *out, const struct value *report)
{
	const char *outcome =
		": every ID survives, {identity?and none changes: the remapping is the "
		"identity|but they have to be rewritten}.";

	if (!value_has(report, "identity"))
		outcome = " is not remapped.";
	else if (value_number(report, "failures"))
		outcome = ": the IDs of {failures:d} of {classes} classes do not survive.";
	text_paragraph(out, "", "%s%s", file_display_name(value_text(report, "input")),
		       text_fill(report, outcome));
}

static void print_verdict_on_ids(FILE *out, const struct value *report)
{
	uint64_t count = value_number(report, "results"), lost = 0;

	value_for_each (result, value_find(report, "results"))
		lost += value_has(result, "fault");
	if (!count)
		fputs("No ID is remapped.\n", out);
	else if (lost)
		fprintf(out, "IDs that do not survive: %" PRIu64 " of %" PRIu64 ".\n", lost, count);
	else
		fputs("Every ID survives.\n", out);
}

static void print_counts(FILE *out, const struct value *report)
{
	AUTO_STRINGS struct strings times = { 0 };

	text_show(
		out, report,
		"Old IDs:     {?{old_ids.lowest} to {old_ids.highest}|none}, of {classes} classes\n"
		"New IDs:     {?{new_ids.lowest} to {new_ids.highest}|none}\n"
		"Heap:        {heap.kind}, {heap.size}, {heap.objects} objects; "
		"on {heap.threads} thread{heap.threads=1?|s}\n"
		"Remapped:    {objects} object headers, {klasses} prototype headers\n");
	if (value_number(report, "verified") &&
	    value_number(report, "objects") + value_number(report, "klasses"))
		fputs("Verified:    each of these decodes to the same Klass, and no other bit "
		      "changed\n",
		      out);
	value_for_each (phase, value_find(report, "seconds")) {
		if (phase->real > 0)
			strings_add(&times, "%s %.2f", phase->key, phase->real * 1000);
	}
	text_paragraph(out, "Time in ms:  ", "%s", strings_joined(&times, ", "));
}

static void print_failures(FILE *out, const struct value *failures)
{
	size_t count = 0;

	text_show(out, failures, "{?\n      Old ID  Failure         Objects  Class\n}");
	value_for_each (failure, failures) {
		if (++count <= FAILURES_SHOWN)
			text_show(out, failure,
				  "{old_id:12}  {fault:-12}  {objects:9}  \t{class}\n");
	}
	if (count > FAILURES_SHOWN)
		fprintf(out, "  and %zu more; --format json lists them all\n",
			count - FAILURES_SHOWN);
}

void render_remap_text(FILE *out, const struct value *report)
{
	if (value_find(report, "objects"))
		print_verdict(out, report);
	else
		print_verdict_on_ids(out, report);
	text_findings(out, report);
	text_show(out, report,
		  "\nFrom:        base {from.base}, shift {from.shift}, {from.bits} bits\n"
		  "To:          base {to.base}, shift {to.shift}, {to.bits} bits\n"
		  "Delta:       {delta}\n");
	text_list(out, "\n      Old ID        New ID  Address\n", value_find(report, "results"),
		  "{input:12}  {fault:12|{id}}  \t{address|none}{?  {class}}\n");
	if (value_has(report, "objects")) {
		print_counts(out, report);
		print_failures(out, value_find(report, "failures"));
	}
	text_assumptions(out, report);
}
