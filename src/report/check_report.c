#include "report/check_report.h"

#include "report/format/check_ci.h"
#include "report/format/text.h"
#include "report/start_report.h"

static void put_verdict(struct value *report, const struct gate *gate)
{
	static const char *const words[] = {
		[VERDICT_PASS] = "PASS",
		[VERDICT_UNKNOWN] = "UNKNOWN",
		[VERDICT_FAIL] = "FAIL",
	};
	enum verdict verdict = findings_verdict(&gate->findings);
	AUTO_STRINGS struct strings allowed = { 0 };

	for (size_t i = 0; i < gate->findings.count; i++) {
		if (gate->findings.items[i].let_through)
			strings_add(&allowed, "%s", finding_name(gate->findings.items[i].id));
	}
	strings_sort_unique(&allowed);
	value_put_name(report, "result", verdict_names[verdict]);
	value_put_bool(report, "passed", verdict == VERDICT_PASS);
	value_put_format(report, "verdict", "%s: %s.%s%s%s", words[verdict], gate->summary,
			 allowed.count ? " This was let through by --allow: " : "",
			 strings_joined(&allowed, ", "), allowed.count ? "." : "");
	value_put_bool(report, "usable", gate->usable);
}

/* A check's `detail` repeats its serious findings, so that a row can be read alone. */
static void put_check(struct value *list, const struct gate *gate, const struct check *check)
{
	AUTO_STRINGS struct strings messages = { 0 }, fixes = { 0 }, ids = { 0 };
	struct value *record = value_put_record(list, NULL);
	bool has_doubt = false;

	for (size_t i = 0; i < check->cause.set + check->finding_count; i++) {
		size_t index = i < check->cause.set ? check->cause.value
						    : check->first_finding + i - check->cause.set;
		const struct finding *finding = &gate->findings.items[index];

		strings_add(&ids, "%s", finding_name(finding->id));
		has_doubt |= finding->severity == SEVERITY_DOUBT;
		if (finding->severity == SEVERITY_NOTE)
			continue;
		strings_add(&messages, "%s", finding->message);
		if (finding->fix)
			strings_add(&fixes, "%s", finding->fix);
	}
	if (messages.count && check->result == CHECK_NOT_CHECKED && !has_doubt)
		strings_add(&messages, "Not checked: %s.", check->detail);
	value_put_name(record, "id", check->id);
	value_put_name(record, "result", check_result_names[check->result]);
	value_put_bool(record, "warned", messages.count && check->result != CHECK_FAIL);
	value_put_bool(record, "doubt", has_doubt && check->result != CHECK_FAIL);
	value_put_text(record, "detail",
		       messages.count ? strings_joined(&messages, " ") : check->detail);
	value_put_text(record, "fix", fixes.count ? strings_joined(&fixes, "; ") : NULL);
	struct value *list_of_ids = value_put_list(record, "findings");

	for (size_t i = 0; i < ids.count; i++)
		value_put_name(list_of_ids, NULL, ids.items[i]);
}

static void put_gate(struct value *report, const struct gate *gate)
{
	struct value *checks = value_put_list(report, "checks");
	struct value *limits = value_put_record(report, "limits");
	struct optional headroom = { gate->size.set,
				     subtract_saturated(gate->dump_limit.value, gate->size.value) };

	for (size_t i = 0; i < gate->check_count; i++)
		put_check(checks, gate, &gate->checks[i]);
	value_put_optional(limits, "mapped_size", VALUE_SIZE, gate->size);
	value_put_optional(limits, "dump_limit", VALUE_SIZE, gate->dump_limit);
	value_put_optional(limits, "headroom", VALUE_SIZE, headroom);
	value_put_optional(limits, "class_space", VALUE_SIZE, gate->class_space);
	value_put_optional(limits, "max_heap", VALUE_SIZE, gate->max_heap);
	value_put_text(limits, "heap_advice", gate->heap_advice);
}

static bool shows_layout(const struct value *report)
{
	return value_number(report, "split_mode.applied") ||
	       value_number(report, "split_mode.needed");
}

struct value *report_check(const struct scenario *scenario, const struct gate *gate, bool every_key)
{
	struct value *report =
		report_create("check", scenario->request->archive
					       ?: archive_set_highest(&scenario->archives)->path);

	put_verdict(report, gate);
	put_gate(report, gate);
	if (gate->damaged)
		report_put_no_start(report, &gate->damaged->target);
	else
		report_put_start(report, scenario);
	if (!gate->damaged && (every_key || shows_layout(report)))
		report_put_budget(report, scenario, &gate->advice);
	report_finish(report, &gate->findings, &scenario->assumptions);
	return report;
}

/* The text form: the verdict, what is wrong, and on request every check in a line. */

static const char *status_word(const struct value *check)
{
	if (value_is(check, "result", check_result_names[CHECK_FAIL]))
		return "FAIL";
	if (value_number(check, "doubt"))
		return "UNKNOWN";
	if (ci_was_not_checked(check))
		return "not checked";
	return value_number(check, "warned") ? "warning" : "pass";
}

static void print_table(FILE *out, const struct value *checks)
{
	fputs("\nChecks\n", out);
	value_for_each (check, checks) {
		struct label lead =
			label_format("  %-13s%-20s", status_word(check), value_text(check, "id"));
		bool has_finding = value_number(check, "warned") ||
				   value_is(check, "result", check_result_names[CHECK_FAIL]);

		text_paragraph(
			out, lead.text, "%s",
			text_fill(check, has_finding ? "see [{findings.0}] above" : "{detail}"));
	}
}

/* One line for each reason, with the checks that it kept from being made. */
static void print_not_checked(FILE *out, const struct value *checks)
{
	AUTO_STRINGS struct strings reasons = { 0 };

	text_show(out, checks, "{?\nNot checked\n}");
	value_for_each (check, checks)
		strings_add_once(&reasons, value_text(check, "detail") ?: "");
	for (size_t i = 0; i < reasons.count; i++) {
		AUTO_STRINGS struct strings ids = { 0 };

		value_for_each (check, checks) {
			if (value_is(check, "detail", reasons.items[i]))
				strings_add(&ids, "%s", value_text(check, "id"));
		}
		text_paragraph(out, "  - ", "%s: %s", strings_joined(&ids, ", "), reasons.items[i]);
	}
}

static bool is_more_than_a_note(const struct value *finding)
{
	return !value_is(finding, "severity", severity_names[SEVERITY_NOTE]);
}

static void print_report(FILE *out, const struct value *report, bool verbose)
{
	text_show(out, report, "\t{verdict}\n\t{limits.heap_advice}\n");
	if (verbose) {
		text_findings(out, report);
		print_table(out, value_find(report, "checks"));
	} else {
		text_finding_list(out, value_select(report, "findings", is_more_than_a_note));
		/* No further check could mend a FAIL, and an UNKNOWN says what is missing. */
		if (report_verdict(report) == VERDICT_PASS)
			print_not_checked(out, value_select(report, "checks", ci_was_not_checked));
	}
	if (shows_layout(report))
		text_start_layout(out, report);
	text_assumptions(out, report);
}

void render_check_text(FILE *out, const struct value *report)
{
	print_report(out, report, false);
}

void render_check_text_verbose(FILE *out, const struct value *report)
{
	print_report(out, report, true);
}
