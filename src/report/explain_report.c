#include "report/explain_report.h"

#include <inttypes.h>

#include "analysis/cds_tests.h"
#include "base/alloc.h"
#include "model/outcome.h"
#include "report/format/text.h"
#include "report/format/vminfo.h"
#include "report/start_report.h"

static void put_source(struct value *report, const struct observation *observation)
{
	struct value *record = value_put_record(report, "source");

	value_put_name(record, "kind", observation_source_name(observation->source));
	value_put_nonzero(record, "line", VALUE_COUNT, observation->line);
	value_put_text(record, "version",
		       *observation->version.text ? observation->version.text : NULL);
	value_put_text(record, "platform",
		       *observation->platform.text ? observation->platform.text : NULL);
	value_put_bool(record, "debug_build", observation->debug_build);
	value_put_bool(record, "all_flags", observation->all_options);
	struct value *flags = value_put_list(report, "flags");

	/* The rest of a command line says nothing of the layout, and may hold secrets. */
	for_each_option (option, &observation->options) {
		if (option_bears_on_layout(option))
			value_put_text(flags, NULL, option->display);
	}
}

static void put_heap(struct value *report, const struct seen_heap *seen)
{
	struct value *record = value_put_record(report, "heap");
	struct range reservation = observed_heap_reservation(seen);
	struct heap heap = { true, seen->address, seen->size.value,
			     seen->address.value - reservation.start, seen->mode };
	struct settings settings = { .object_alignment =
					     BIT(optional_or(seen->oop_shift, 3) % 32) };
	AUTO_FREE char *line = seen->has_mode ? vminfo_heap_line(&heap, &settings) : NULL;
	char *shift = line && !seen->oop_shift.set ? strstr(line, ", Oop shift") : NULL;

	if (shift)
		*shift = '\0';
	value_put_optional(record, "start", VALUE_ADDRESS, seen->address);
	value_put_known(record, "end", VALUE_ADDRESS, seen->address.set, reservation.end);
	value_put_optional(record, "size", VALUE_SIZE, seen->size);
	value_put_name(record, "mode", seen->has_mode ? oop_mode_name(seen->mode) : NULL);
	value_put_text(record, "line", line);
}

/* `vminfo` is what the JVM printed, if anything; `expected_vminfo` is the model's, if unlike. */
static void put_layout(struct value *report, const struct explanation *explanation)
{
	const struct strings *printed = &explanation->observation->block_lines;
	const struct attempt *attempt = explanation->provenance.attempt;
	const struct recomputation *best = &explanation->fit.best;
	struct layout layout = explanation->layout;
	AUTO_STRINGS struct strings expected = { 0 };

	if (printed->count)
		layout.shape.target = (struct target){ 0 };
	struct value *lines = report_put_layout(report, &layout, basis_name(BASIS_OBSERVED),
						attempt ? attempt->name : NULL);
	for (size_t i = 0; i < printed->count; i++)
		value_put_text(lines, NULL, printed->items[i]);
	if (explanation->fit.tried && best->difference_count && !best->archive_synthetic)
		vminfo_lines(&best->layout, &expected);
	value_put_strings(report, "expected_vminfo", &expected);
}

static void put_attempt(struct value *list, const struct provenance *provenance,
			const struct attempt *attempt)
{
	const struct attempt *chosen = provenance->attempt;
	bool reached = chosen && attempt <= chosen;
	struct value *record = report_put_attempt(list, &provenance->start, attempt, reached);

	value_put_name(record, "result",
		       !chosen		   ? NULL
		       : attempt == chosen ? "chosen"
		       : reached	   ? "failed"
					   : "not-reached");
}

static void put_attempts(struct value *report, const struct explanation *explanation)
{
	const struct provenance *provenance = &explanation->provenance;
	struct value *attempts = value_put_list(report, "attempts");

	for (size_t i = 0; i < provenance->start.attempt_count; i++)
		put_attempt(attempts, provenance, &provenance->start.attempts[i]);
	value_put_tristate(report, "accounted_for",
			   provenance->attempt ? tristate_of(provenance->accounted_for)
					       : TRI_UNKNOWN);
	struct value *candidates = value_put_list(report, "candidates");

	for (size_t i = 0; i < explanation->candidate_count; i++) {
		const struct candidate *candidate = &explanation->candidates[i];
		struct value *record = value_put_record(candidates, NULL);

		value_put_name(record, "cpu", candidate->cpu->name);
		value_put_text(record, "attempt", candidate->attempt);
		value_put_bool(record, "accounted_for", candidate->accounted_for);
	}
}

static void put_crash(struct value *report, const struct explanation *explanation)
{
	const struct seen_crash *crash = &explanation->observation->crash;
	struct value *record = value_put_record(report, "crash");
	bool placed = crash->fault_address.set && explanation->layout.narrow_klass;

	value_put_text(record, "signal", *crash->signal.text ? crash->signal.text : NULL);
	value_put_text(record, "error", crash->error);
	value_put_text(record, "frame", crash->frame);
	value_put_optional(record, "address", VALUE_ADDRESS, crash->fault_address);
	value_put_name(record, "where",
		       placed ? explanation_spot(explanation, crash->fault_address.value) : NULL);
	struct value *registers = value_put_list(record, "registers");

	for (size_t i = 0; i < crash->register_count; i++) {
		const struct seen_register *seen = &crash->registers[i];
		struct value *entry = value_put_record(registers, NULL);
		AUTO_FREE char *meaning = explanation_of_register(explanation, seen);

		value_put_text(entry, "name", seen->name.text);
		value_put_address(entry, "value", seen->value);
		value_put_text(entry, "meaning", meaning);
	}
}

static void put_cds(struct value *report, const struct observation *observation)
{
	struct value *record = value_put_record(report, "cds");

	value_put_tristate(record, "mapped", observation->sharing);
	struct value *list = value_put_list(record, "complaints");

	for (size_t i = 0; i < observation->complaint_count; i++) {
		const struct seen_complaint *complaint = &observation->complaints[i];

		if (complaint_is_repeat(observation, complaint))
			continue;
		struct value *entry = value_put_record(list, NULL);

		value_put_name(entry, "check", cds_tests[complaint->topic].check);
		value_put_text(entry, "message", complaint->display);
		value_put_name(entry, "effect", complaint_effect_name(complaint));
		value_put_count(entry, "more", complaint->more);
	}
}

static void put_use(struct value *record, const struct space_use *use, const char *limit)
{
	value_put_optional(record, "used", VALUE_SIZE, use->used);
	value_put_optional(record, "committed", VALUE_SIZE, use->committed);
	value_put_optional(record, limit, VALUE_SIZE, use->limit);
}

static void put_metaspace(struct value *report, const struct metaspace_use *use)
{
	struct value *record = value_put_record(report, "metaspace");

	put_use(record, &use->all, "limit");
	value_put_optional(record, "classes", VALUE_COUNT, use->classes);
	value_put_optional(record, "loaders", VALUE_COUNT, use->loaders);
	struct value *class_space = value_put_record(record, "class_space");

	put_use(class_space, &use->class_space, "reserved");
	value_put_text(class_space, "sized_by", use->sized_by);
}

static void put_system(struct value *report, const struct observation *observation)
{
	static const struct {
		const char *key;
		enum figure figure;
		enum value_type type;
	} members[] = {
		{ "ram", FIGURE_RAM, VALUE_SIZE },
		{ "ram_free", FIGURE_RAM_FREE, VALUE_SIZE },
		{ "swap", FIGURE_SWAP, VALUE_SIZE },
		{ "swap_free", FIGURE_SWAP_FREE, VALUE_SIZE },
		{ "commit_limit", FIGURE_COMMIT_LIMIT, VALUE_SIZE },
		{ "commit_free", FIGURE_COMMIT_FREE, VALUE_SIZE },
		{ "container_limit", FIGURE_CONTAINER_LIMIT, VALUE_SIZE },
		{ "container_used", FIGURE_CONTAINER_USED, VALUE_SIZE },
		{ "virtual_size", FIGURE_VIRTUAL_SIZE, VALUE_SIZE },
		{ "mapping_limit", FIGURE_MAPPING_LIMIT, VALUE_COUNT },
		{ "threads", FIGURE_THREADS, VALUE_COUNT },
	};
	struct value *record = value_put_record(report, "system");

	for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
		value_put_optional(record, members[i].key, members[i].type,
				   observation->figures[members[i].figure]);
	value_put_optional(record, "address_limit", VALUE_SIZE, observation->address_limit);
}

static void put_mappings(struct value *report, const struct maps *maps)
{
	struct value *list = value_put_list(report, "mappings");

	for (size_t i = 0; i < maps->count; i++) {
		const struct maps_entry *entry = &maps->entries[i];

		value_put_text(value_put_range(list, NULL, entry->range), "name",
			       *entry->path ? entry->path : NULL);
	}
}

struct value *report_explain(const char *input, const struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	struct value *report = report_create("explain", input);

	value_put_text(report, "verdict", explanation->verdict);
	value_put_name(report, "cause", cause_names[explanation->cause]);
	value_put_tristate(report, "initialized", observation->initialized);
	value_put_tristate(report, "consistent", explanation->consistent);
	report_put_target(report, &explanation->target, 0);
	put_source(report, observation);
	value_put_tristate(report, "compact_headers", observation->compact_headers);
	put_heap(report, &observation->heap);
	put_cds(report, observation);
	put_layout(report, explanation);
	put_attempts(report, explanation);
	put_crash(report, explanation);
	put_metaspace(report, &explanation->metaspace);
	put_system(report, observation);
	if (explanation->budget)
		report_put_budget(report, explanation->budget, &explanation->advice);
	else
		value_put_null(report, "address_budget");
	put_mappings(report, &observation->maps);
	report_finish(report, &explanation->findings, &explanation->assumptions);
	return report;
}

static void print_range(FILE *out, const char *lead, struct range range)
{
	if (!range_is_empty(range))
		text_paragraph(out, lead, "%s, %s", range_label(range).text,
			       size_label(range_size(range)).text);
}

static void print_block(FILE *out, const struct value *report)
{
	struct range archive = value_range(report, "layout.archive");
	struct range class_space = value_range(report, "layout.class_space");
	bool has_lines = value_number(report, "vminfo");

	if (has_lines || value_has(report, "heap.line") || archive.end || class_space.end)
		fputc('\n', out);
	if (value_has(report, "heap.line"))
		text_jvm_line(out, value_text(report, "heap.line"));
	else
		print_range(out, "Heap:        ", value_range(report, "heap"));
	value_for_each (line, value_find(report, "vminfo"))
		text_jvm_line(out, line->text);
	if (!has_lines) {
		print_range(out, "Archive:     ", archive);
		print_range(out, "Class space: ", class_space);
	}
	if (value_has(report, "decode.mode"))
		fputc('\n', out);
	text_decoding(out, report);
}

static void print_attempt(FILE *out, const struct value *report, const struct value *attempt)
{
	const char *lead = text_fill(attempt, "  {name:-11} {result:-7} ");
	struct label indent = label_format("%*s", (int)strlen(lead), "");

	text_paragraph(out, lead, "%s", value_text(attempt, "why"));
	if (value_is(attempt, "result", "failed"))
		text_paragraph(out, indent.text, "but: %s",
			       value_text(attempt, "blocked_by")
				       ?: "something that is not shown was in the way");
	else if (!value_number(report, "accounted_for") && value_is(attempt, "method", "probe") &&
		 value_real(attempt, "reach_probability") > 0)
		text_paragraph(out, indent.text,
			       "but: something that is not shown took the addresses that it "
			       "tries first");
}

static void print_attempts(FILE *out, const struct value *report)
{
	text_show(out, report,
		  "{layout.attempt?\nAttempts to reserve {attempts.0.size}, in the JVM's order\n}");
	value_for_each (attempt, value_find(report, "attempts")) {
		if (value_is(attempt, "result", "chosen") || value_is(attempt, "result", "failed"))
			print_attempt(out, report, attempt);
	}
	text_list(out, "\nThe attempt that gives this address, by CPU (--cpu names it)\n",
		  value_find(report, "candidates"),
		  "  {cpu:-11} \t{attempt}"
		  "{accounted_for?|, but only if something that is not shown was in the way}\n");
}

static bool has_meaning(const struct value *entry)
{
	return value_has(entry, "meaning");
}

static void print_crash(FILE *out, const struct value *crash)
{
	const struct value *registers = value_select(crash, "registers", has_meaning);

	if (value_has(crash, "where") || registers->number)
		fputs("\nCrash\n", out);
	text_show(out, crash,
		  "  \t{signal|Fault} at {address} "
		  "({where=outside?outside heap and Klass range|{where}})\n");
	value_for_each (entry, registers) {
		struct label lead =
			label_format("  %-8s 0x%016" PRIx64 "  ", value_text(entry, "name"),
				     value_number(entry, "value"));

		text_paragraph(out, lead.text, "%s", value_text(entry, "meaning"));
	}
}

static void print_metaspace(FILE *out, const struct value *all)
{
	if (!value_number(all, "committed") && !value_number(all, "class_space.committed"))
		return;
	text_show(out, all,
		  "\nMetadata           used committed     limit\n"
		  "  Metaspace   {used:9|-} {committed:9|-} {limit:9|-}\n"
		  "  Class space {class_space.used:9|-} {class_space.committed:9} "
		  "{class_space.reserved:9|-}{?  from {class_space.sized_by}}\n"
		  "  Classes     {classes:9}\n"
		  "  Loaders     {loaders:9}\n");
}

void render_explain_text(FILE *out, const struct value *report)
{
	text_show(out, report, "\t{verdict}\n");
	text_findings(out, report);
	text_show(out, report,
		  "\nSource:      \t{input=-?standard input|{input}} "
		  "({source.kind}{?, from line {source.line}})\n"
		  "Build:       \t{source.version}{source.debug_build? (debug)}\n"
		  "Flags:       \t{flags* }\n");
	print_block(out, report);
	print_attempts(out, report);
	print_crash(out, value_find(report, "crash"));
	print_metaspace(out, value_find(report, "metaspace"));
	text_assumptions(out, report);
}
