/*
 * Checks for the services that track the results of code scanners: SARIF 2.1.0, and GitLab's Code
 * Quality. Both list each finding and each check that was not made.
 */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "report/check_report.h"
#include "report/format/check_ci.h"
#include "report/format/machine_formats.h"
#include "report/format/unicode.h"

static const char not_checked[] = "not-checked";

/*
 * A service follows a result from run to run by its fingerprint, and merges results that share one.
 * So it leaves out the message, whose sizes and times change, and numbers the results of a rule.
 */
static void put_result(struct value *results, const char *subject, const char *rule,
		       const char *severity, const char *message, const char *fix)
{
	AUTO_FREE char *text = xformat("%s%s%s", message, fix ? " Fix: " : "", fix ?: "");
	AUTO_FREE char *printable = unicode_printable(text);
	size_t number = 1;

	value_for_each (earlier, results)
		number += value_is(earlier, "rule", rule);
	struct value *result = value_put_record(results, NULL);

	value_put_text(result, "rule", rule);
	value_put_text(result, "severity", severity);
	value_put_text(result, "text", printable);
	value_put_format(result, "fingerprint", "klassplan:%s:%zu:%s", rule, number, subject);
}

/* A list of records: `rule`, `severity` (a finding's, or "not-checked"), `text`, `fingerprint`. */
static struct value *results_of(const struct value *report)
{
	AUTO_FREE char *subject = ci_subject(report);
	struct value *results = value_create(VALUE_LIST);

	value_for_each (finding, value_find(report, "findings"))
		put_result(results, subject, value_text(finding, "id"),
			   value_text(finding, "severity"), value_text(finding, "message"),
			   value_text(finding, "fix"));
	value_for_each (check, value_find(report, "checks")) {
		if (!ci_was_not_checked(check))
			continue;
		AUTO_FREE char *rule = xformat("%s-%s", not_checked, value_text(check, "id"));
		AUTO_FREE char *message =
			xformat("%s was not checked for %s: %s", value_text(check, "id"), subject,
				value_text(check, "detail"));

		put_result(results, subject, rule, not_checked, message, NULL);
	}
	return results;
}

/* Both services want a file and a line for every result. */
static const char *file_of(const struct value *report)
{
	return ci_file(report) ?: "planned-archive";
}

static void put_quality_issue(struct value *issues, const struct value *report,
			      const struct value *result)
{
	struct value *issue = value_put_record(issues, NULL);

	value_put_text(issue, "type", "issue");
	value_put_text(issue, "check_name", value_text(result, "rule"));
	value_put_text(issue, "description", value_text(result, "text"));
	value_put_text(issue, "fingerprint", value_text(result, "fingerprint"));
	value_put_text(issue, "severity",
		       value_is(result, "severity", severity_name(SEVERITY_ERROR))     ? "blocker"
		       : value_is(result, "severity", severity_name(SEVERITY_WARNING)) ? "minor"
										       : "info");
	struct value *location = value_put_record(issue, "location");

	value_put_text(location, "path", file_of(report));
	value_put_count(value_put_record(location, "lines"), "begin", 1);
}

void render_check_gitlab(FILE *out, const struct value *reports)
{
	AUTO_VALUE struct value *issues = value_create(VALUE_LIST);

	value_for_each (report, reports) {
		AUTO_VALUE struct value *results = results_of(report);
		AUTO_FREE char *subject = ci_subject(report);

		/* The format has no other place for them. */
		value_for_each (assumption, value_find(report, "assumptions")) {
			AUTO_FREE char *message = xformat("Assumed: %s", assumption->text);

			put_result(results, subject, "assumed", severity_name(SEVERITY_NOTE),
				   message, NULL);
		}
		value_for_each (result, results)
			put_quality_issue(issues, report, result);
	}
	render_json(out, issues);
}

/* In a message, {0} is a placeholder, so braces are doubled; and [text](target) is a link. */
static void put_sarif_message(struct value *parent, const char *key, const char *text)
{
	AUTO_FREE char *plain = xcalloc(2 * strlen(text) + 1, 1);

	for (char *end = plain; *text; text++) {
		*end++ = *text;
		if (*text == '{' || *text == '}')
			*end++ = *text;
		else if (*text == ']' && text[1] == '(')
			*end++ = ' ';
	}
	value_put_text(value_put_record(parent, key), "text", plain);
}

static void put_sarif_location(struct value *parent, const char *path)
{
	struct value *location = value_put_record(value_put_list(parent, "locations"), NULL);
	struct value *physical = value_put_record(location, "physicalLocation");
	const char *scheme = *path == '/' ? "file://" : "";
	AUTO_FREE char *escaped = xcalloc(3 * strlen(path) + 1, 1);

	for (char *end = escaped; *path; path++) {
		unsigned char c = (unsigned char)*path;
		bool unreserved = c < 0x80 && (isalnum(c) || strchr("-._~/", c));

		end += snprintf(end, sizeof("%FF"), unreserved ? "%c" : "%%%02X", c);
	}
	value_put_format(value_put_record(physical, "artifactLocation"), "uri", "%s%s", scheme,
			 escaped);
	value_put_count(value_put_record(physical, "region"), "startLine", 1);
}

static void put_sarif_rule(struct value *rules, const char *id)
{
	value_for_each (known, rules) {
		if (value_is(known, "id", id))
			return;
	}
	struct value *rule = value_put_record(rules, NULL);

	value_put_text(rule, "id", id);
	put_sarif_message(rule, "shortDescription", id);
	put_sarif_message(rule, "help",
			  after_prefix(id, not_checked)
				  ? "See Checks in klassplan-check(1)."
				  : "See the findings in klassplan-output(5).");
}

static void put_sarif_result(struct value *list, const struct value *report,
			     const struct value *result)
{
	struct value *record = value_put_record(list, NULL);
	bool open = value_is(result, "severity", not_checked);

	value_put_text(record, "ruleId", value_text(result, "rule"));
	/* "open" is SARIF's word for too few facts to decide, and goes with no level. */
	value_put_text(record, "kind", open ? "open" : "fail");
	value_put_text(record, "level", open ? "none" : value_text(result, "severity"));
	put_sarif_message(record, "message", value_text(result, "text"));
	put_sarif_location(record, file_of(report));
	value_put_text(value_put_record(record, "partialFingerprints"), "klassplan/v1",
		       value_text(result, "fingerprint"));
}

static void put_sarif_invocation(struct value *run, const struct value *reports)
{
	struct value *invocation = value_put_record(value_put_list(run, "invocations"), NULL);
	struct value *notifications = value_put_list(invocation, "toolExecutionNotifications");
	bool read_all = true;

	value_for_each (report, reports) {
		AUTO_STRINGS struct strings lines = { 0 };

		read_all &= !ci_was_unreadable(report);
		ci_summarize(report, &lines);
		for (size_t i = 0; i < lines.count; i++) {
			struct value *notification = value_put_record(notifications, NULL);
			AUTO_FREE char *printable = unicode_printable(lines.items[i]);

			value_put_text(notification, "level", "note");
			put_sarif_message(notification, "message", printable);
			put_sarif_location(notification, file_of(report));
		}
	}
	value_put_bool(invocation, "executionSuccessful", read_all);
}

void render_check_sarif(FILE *out, const struct value *reports)
{
	AUTO_VALUE struct value *log = value_create(VALUE_RECORD);

	value_put_text(log, "$schema",
		       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
		       "sarif-schema-2.1.0.json");
	value_put_text(log, "version", "2.1.0");
	struct value *run = value_put_record(value_put_list(log, "runs"), NULL);
	struct value *driver = value_put_record(value_put_record(run, "tool"), "driver");

	value_put_text(driver, "name", "klassplan");
	value_put_text(driver, "version", VERSION);
	struct value *rules = value_put_list(driver, "rules");
	struct value *list = value_put_list(run, "results");

	value_for_each (report, reports) {
		AUTO_VALUE struct value *results = results_of(report);

		value_for_each (result, results) {
			put_sarif_rule(rules, value_text(result, "rule"));
			put_sarif_result(list, report, result);
		}
	}
	put_sarif_invocation(run, reports);
	render_json(out, log);
}
