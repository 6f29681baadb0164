#include "report/common.h"

#include "base/alloc.h"
#include "model/evidence.h"
#include "model/policy.h"
#include "report/format/vminfo.h"

enum { SCHEMA = 1 };

static void put_layer(struct value *finding, const struct finding_layer *layer)
{
	struct value *record = value_put_record(finding, "layer");

	value_put_count(record, "number", layer->number);
	value_put_text(record, "digest", layer->digest);
	value_put_text(record, "step", layer->step);
	value_put_name(record, "change", layer->removed ? "removed" : "changed");
	value_put_text(record, "path", layer->path);
}

void report_put_deployment(struct value *report, const struct inputs *inputs)
{
	if (inputs->manifests.count) {
		AUTO_FREE char *name = manifests_name(&inputs->manifests, inputs->container);

		value_put_text(report, "container", name);
		value_put_text(report, "namespace",
			       manifests_namespace(&inputs->manifests, inputs->container));
	}
	if (!inputs->platform)
		return;
	struct value *record = value_put_record(report, "image");

	value_put_text(record, "path", inputs->image.path);
	value_put_text(record, "tag", inputs->image.tag);
	value_put_text(record, "platform", inputs->platform->name.text);
	value_put_count(record, "layers", inputs->layers.count);
}

struct value *report_create(const char *command, const char *input)
{
	struct value *report = value_create(VALUE_RECORD);

	value_put_count(report, "schema", SCHEMA);
	value_put_name(report, "command", command);
	value_put_text(report, "input", input);
	return report;
}

void report_finish(struct value *report, const struct findings *findings,
		   const struct strings *assumptions)
{
	struct value *list = value_put_list(report, "findings");

	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
		for (size_t i = 0; i < findings->count; i++) {
			const struct finding *finding = &findings->items[i];

			if ((int)finding->severity != severity)
				continue;
			struct value *record = value_put_record(list, NULL);

			value_put_name(record, "id", finding_name(finding->id));
			value_put_name(record, "severity", severity_names[finding->severity]);
			value_put_bool(record, "doubt", finding->severity == SEVERITY_DOUBT);
			value_put_text(record, "message", finding->message);
			value_put_text(record, "fix", finding->fix);
			if (finding->layer.number)
				put_layer(record, &finding->layer);
		}
	}
	value_put_strings(report, "assumptions", assumptions ?: &(struct strings){ 0 });
}

enum verdict report_verdict(const struct value *report)
{
	if (value_is(report, "findings.0.severity", severity_names[SEVERITY_ERROR]))
		return VERDICT_FAIL;
	return value_number(report, "findings.0.doubt") ? VERDICT_UNKNOWN : VERDICT_PASS;
}

const char *finding_grade(const struct value *finding)
{
	return value_number(finding, "doubt") ? verdict_names[VERDICT_UNKNOWN]
					      : value_text(finding, "severity");
}

void report_put_target(struct value *report, const struct target *target, uint64_t page_size)
{
	struct value *record = value_put_record(report, "target");
	int feature = target->release.feature;
	bool known = target_traits(target) && target->cpu && target->system;
	bool measured = known && target_evidence(target, page_size) == EVIDENCE_MEASURED;

	value_put_text(record, "release", feature ? target->release.name.text : NULL);
	value_put_known(record, "feature", VALUE_COUNT, feature, (uint64_t)feature);
	value_put_name(record, "cpu", target->cpu ? target->cpu->name : NULL);
	value_put_name(record, "os", target->system ? target->system->name : NULL);
	value_put_name(record, "variant", target->variant ? target->variant->name : NULL);
	value_put_text(record, "policy", target->policy ? target->policy->name : NULL);
	value_put_name(record, "evidence",
		       known ? evidence_name(target_evidence(target, page_size)) : NULL);
	value_put_name(record, "measured_under", measured ? target->system->measured_under : NULL);
}

void report_put_encoding(struct value *record, struct encoding encoding, bool known)
{
	value_put_known(record, "base", VALUE_ADDRESS, known, encoding.base);
	value_put_known(record, "shift", VALUE_COUNT, known, encoding.shift);
	value_put_known(record, "bits", VALUE_COUNT, known, encoding.bits);
}

void report_put_decoder(struct value *report, const struct layout *layout)
{
	struct value *record = value_put_record(report, "decode");

	value_put_name(record, "mode", layout->decoder.mode);
	struct value *instructions = value_put_list(record, "instructions");

	for (unsigned i = 0; i < layout->decoder.count; i++)
		value_put_name(instructions, NULL, layout->decoder.instructions[i].text);
	value_put_optional(record, "packed_word", VALUE_ADDRESS,
			   layout->narrow_klass ? encoding_pack(layout->encoding)
						: (struct optional){ 0 });
	value_put_text(record, "packed_word_status", "proposed in JDK-8314890; no JDK has it");
}

struct value *report_put_layout(struct value *report, const struct layout *layout,
				const char *basis, const char *attempt)
{
	static const struct layout none;
	AUTO_STRINGS struct strings lines = { 0 };
	struct value *record = value_put_record(report, "layout");

	layout = layout ?: &none;
	value_put_name(record, "basis", basis);
	value_put_text(record, "attempt", attempt);
	report_put_encoding(record, layout->encoding, layout->narrow_klass);
	value_put_known(record, "lowest_id", VALUE_COUNT, !range_is_empty(layout->ids),
			layout->ids.start);
	value_put_known(record, "highest_id", VALUE_COUNT, !range_is_empty(layout->ids),
			layout->ids.end - 1);
	value_put_range(record, "encoding_range", layout->encoding_range);
	value_put_range(record, "klass_range", layout->klass_range);
	value_put_range(record, "protection_zone", layout->protection_zone);
	value_put_range(record, "archive", layout->archive);
	value_put_range(record, "class_space", layout->class_space);
	report_put_decoder(report, layout);
	if (layout->narrow_klass && !layout->aborts && target_traits(&layout->shape.target) &&
	    layout->shape.target.cpu)
		vminfo_lines(layout, &lines);
	return value_put_strings(report, "vminfo", &lines);
}
