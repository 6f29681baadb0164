#include "report/lookup.h"

#include <inttypes.h>

#include "report/format/machine_formats.h"
#include "report/format/text.h"

static struct value *lookup_head(const char *command, const char *input,
				 const struct klass_resolver *resolver)
{
	struct value *report = report_create(command, input);
	struct value *record = value_put_record(report, "encoding");

	value_put_name(record, "source", klass_resolver_source_names[resolver->source]);
	value_put_text(record, "origin", resolver->origin);
	report_put_encoding(record, resolver->encoding, resolver->has_encoding);
	value_put_range(record, "klass_range", resolver->klass_range);
	value_put_range(record, "protection_zone", resolver->protection_zone);
	value_put_range(record, "archive", resolver->archive);
	value_put_range(record, "class_space", resolver->class_space);
	const struct layout *on_cpu = &resolver->on_cpu;

	if (!on_cpu->shape.target.cpu)
		return report;
	bool decodable = !on_cpu->aborts && range_size(on_cpu->klass_range) <=
						    range_size(encoding_range(on_cpu->encoding));

	value_put_format(report, "verdict", "%s %s decode this encoding.",
			 target_label(&on_cpu->shape.target).text, decodable ? "can" : "cannot");
	report_put_target(report, &on_cpu->shape.target, 0);
	value_put_bool(report, "decodable", decodable);
	report_put_decoder(report, on_cpu);
	return report;
}

static void put_lookup(struct value *result, const struct klass_lookup *lookup)
{
	value_put_text(result, "input", lookup->input);
	value_put_optional(result, "id", VALUE_COUNT, lookup->id);
	value_put_optional(result, "address", VALUE_ADDRESS, lookup->address);
	value_put_name(result, "where", spot_names[lookup->spot]);
	value_put_text(result, "class", lookup->class_name);
	value_put_name(result, "fault",
		       lookup->findings.count ? finding_name(lookup->findings.items->id) : NULL);
	value_put_name(result, "read_as", reading_names[lookup->reading]);
}

static void text_head(FILE *out, const struct value *head)
{
	text_show(out, head, "\t{verdict}\n");
	text_decoding(out, head);
	text_show(out, value_find(head, "encoding"),
		  "Encoding: \t{?base {base}, shift {shift}, {bits} bits|none}, from {origin}\n");
	text_findings(out, head);
}

static struct label hex_cell(const struct value *number)
{
	return number->type == VALUE_NULL ? label_format("-")
					  : label_format("0x%" PRIx64, number->number);
}

/* Rows come by the million, so they use no template; and the widths cannot wait for them all. */
static void text_result(FILE *out, const struct value *result, bool first)
{
	const char *class = value_scalar(result, "class");
	/* The name of a class that was found would only stand there twice. */
	bool named = *class && value_is(result, "read_as", "class");

	if (first)
		fputs("\nINPUT                   ID          ADDRESS         WHERE            "
		      "CLASS\n",
		      out);
	fprintf(out, "%-22s  %-10s  %-14s  %-*s%s\n",
		named ? "(by name)" : value_scalar(result, "input"),
		hex_cell(value_find(result, "id")).text,
		hex_cell(value_find(result, "address")).text, *class ? 17 : 0,
		value_text(result, "where") ?: "-", class);
}

static void tsv_result(const struct value *result)
{
	printf("%s\t%s\t%s\t%s\t%s\t%s\n", value_scalar(result, "input"),
	       value_scalar(result, "id"), value_scalar(result, "address"),
	       value_scalar(result, "where"), value_scalar(result, "class"),
	       value_scalar(result, "fault"));
}

void render_lookup_text(FILE *out, const struct value *report)
{
	text_head(out, report);
	value_for_each (result, value_find(report, "results"))
		text_result(out, result, result == value_find(report, "results.0"));
	text_assumptions(out, report);
}

void lookup_report_begin(struct lookup_report *report, const char *format, const char *command,
			 const char *input, const struct lookup_batch *batch)
{
	struct value *head = lookup_head(command, input, &batch->resolver);

	*report = (struct lookup_report){ .tree = head };
	if (!strcmp(format, "text")) {
		report->writer = WRITER_TEXT;
		report->text = text_open(stdout);
		report->findings_in_head = batch->findings.count;
		report_finish(head, &batch->findings, NULL);
		text_head(report->text, head);
	} else if (!strcmp(format, "json")) {
		report->writer = WRITER_JSON;
		print_json_within(stdout, "{", head, ",\"results\":[");
	} else if (!strcmp(format, "tsv")) {
		report->writer = WRITER_TSV;
	} else {
		report->results = value_put_list(head, "results");
		return;
	}
	value_destroy(head);
	report->tree = value_create(VALUE_RECORD);
}

bool lookup_report_add(const struct klass_lookup *lookup, void *context)
{
	struct lookup_report *report = context;
	AUTO_VALUE struct value *result = report->writer ? value_create(VALUE_RECORD) : NULL;

	put_lookup(result ?: value_put_record(report->results, NULL), lookup);
	if (report->writer == WRITER_TEXT)
		text_result(report->text, result, !report->has_results);
	else if (report->writer == WRITER_JSON)
		print_json_within(stdout, report->has_results ? ",{" : "{", result, "}");
	else if (report->writer == WRITER_TSV)
		tsv_result(result);
	report->has_results = true;
	return !ferror(stdout);
}

static void text_tail(const struct lookup_report *report, struct findings later)
{
	AUTO_VALUE struct value *tail = value_create(VALUE_RECORD);

	if (report->findings_in_head) {
		later.items += report->findings_in_head;
		later.count -= report->findings_in_head;
	}
	report_finish(tail, &later, NULL);
	text_findings(report->text, tail);
	text_assumptions(report->text, report->tree);
}

struct value *lookup_report_end(struct lookup_report *report, const struct lookup_batch *batch)
{
	report_finish(report->tree, &batch->findings, &batch->resolver.assumptions);
	if (report->writer == WRITER_TEXT)
		text_tail(report, batch->findings);
	else if (report->writer == WRITER_JSON)
		print_json_within(stdout, "],", report->tree, "}\n");
	else if (report->writer == WRITER_TSV)
		text_findings_aside(report->tree);
	text_close(&report->text);
	return report->tree;
}
