/*
 * Checks for the services that track the results of code scanners: SARIF 2.1.0, and GitLab's Code
 * Quality. Both list each finding and each check that was not made.
 */
#include <ctype.h>

#include "base/alloc.h"
#include "base/map.h"
#include "io/json.h"
#include "report/common.h"
#include "report/format/check_ci.h"
#include "report/format/machine_formats.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

static const struct grade {
	const char *name; /* That of finding_grade(), or "not-checked". */
	const char *gitlab_severity;
	/* "open" is SARIF's word for too few facts to decide, and goes with no level. */
	const char *sarif_kind, *sarif_level;
} grades[] = {
	{ "error", "blocker", "fail", "error" },   { "unknown", "major", "open", "none" },
	{ "warning", "minor", "fail", "warning" }, { "note", "info", "fail", "note" },
	{ "not-checked", "info", "open", "none" },
};

struct result {
	const char *rule, *text, *file, *fingerprint;
	const struct grade *grade;
};

struct scan {
	json_t *(*convert)(const struct result *result);
	json_t *results;
	struct map counts; /* How many results there are of each rule and subject. */
};

/* Both services want a file and a line for every result. */
static const char *file_of(const struct value *report)
{
	return ci_file(report) ?: "planned-archive";
}

/*
 * A service follows a result from run to run by its fingerprint, and merges results that share one.
 * So the fingerprint leaves out the message, whose sizes and times change, and numbers the results
 * that have the same rule and subject.
 */
static void add_result(struct scan *scan, const struct value *report, const char *rule,
		       const char *grade, const char *text)
{
	const char *identity = ci_identity(report);
	const char *key = arena_format(report->arena, "%s:%s", rule, identity);

	map_add(&scan->counts, key, ARENA_NEW(report->arena, size_t));
	size_t *count = map_find(&scan->counts, key);
	AUTO_FREE char *fingerprint = xformat("klassplan:%s:%zu:%s", rule, ++*count, identity);
	struct result result = { rule, text, file_of(report), fingerprint,
				 FIND_NAMED(grades, grade) };

	json_array_append_new(scan->results, allocated(scan->convert(&result)));
}

static void add_results(struct scan *scan, const struct value *report)
{
	AUTO_FREE char *subject = unicode_printable(ci_subject(report));

	value_for_each (finding, value_find(report, "findings"))
		add_result(scan, report, value_text(finding, "id"), finding_grade(finding),
			   text_fill(finding, CI_MESSAGE "{? Fix: {fix}}"));
	value_for_each (check, value_select(report, "checks", ci_was_not_checked)) {
		AUTO_FREE char *text =
			xformat("%s was not checked for %s: %s", value_text(check, "id"), subject,
				value_scalar(check, "detail"));

		add_result(scan, report, text_fill(check, "not-checked-{id}"), "not-checked", text);
	}
}

static json_t *gitlab_issue(const struct result *result)
{
	return json_pack("{ss ss ss ss ss s{ss s{si}}}", "type", "issue", "check_name",
			 result->rule, "description", result->text, "fingerprint",
			 result->fingerprint, "severity", result->grade->gitlab_severity,
			 "location", "path", result->file, "lines", "begin", 1);
}

void render_check_gitlab(FILE *out, const struct value *reports)
{
	struct scan scan = { gitlab_issue, json_array() };

	value_for_each (report, reports) {
		add_results(&scan, report);
		/* The format has no other place for assumptions. */
		value_for_each (assumption, value_find(report, "assumptions"))
			add_result(&scan, report, "assumed", "note",
				   text_fill(assumption, "Assumed: {}"));
	}
	map_deinit(&scan.counts);
	print_json(out, scan.results, JSON_COMPACT);
	fputc('\n', out);
}

/* In a message, {0} is a placeholder, so braces are doubled; and [text](target) is a link. */
static json_t *sarif_message(const char *text)
{
	AUTO_FREE char *plain = xcalloc(2 * strlen(text) + 1, 1);

	for (char *end = plain; *text; text++) {
		*end++ = *text;
		if (*text == '{' || *text == '}')
			*end++ = *text;
		else if (*text == ']' && text[1] == '(')
			*end++ = ' ';
	}
	return json_pack("{ss}", "text", plain);
}

static json_t *sarif_locations(const char *path)
{
	AUTO_BUFFER struct buffer uri = { 0 };

	if (*path == '/')
		buffer_format(&uri, "file://");
	for (; *path; path++) {
		unsigned char c = (unsigned char)*path;
		bool unreserved = c < 0x80 && (isalnum(c) || strchr("-._~/", c));

		buffer_format(&uri, unreserved ? "%c" : "%%%02X", c);
	}
	return json_pack("[{s{s{ss} s{si}}}]", "physicalLocation", "artifactLocation", "uri",
			 buffer_text(&uri), "region", "startLine", 1);
}

static json_t *sarif_result(const struct result *result)
{
	/* GitHub uses the second alone, and would else hash the line, which all results share. */
	json_t *fingerprints = json_pack("{ss ss}", "klassplan/v1", result->fingerprint,
					 "primaryLocationLineHash", result->fingerprint);

	return json_pack("{ss ss ss so so so}", "ruleId", result->rule, "kind",
			 result->grade->sarif_kind, "level", result->grade->sarif_level, "message",
			 sarif_message(result->text), "locations", sarif_locations(result->file),
			 "partialFingerprints", fingerprints);
}

static json_t *sarif_tool(const json_t *results)
{
	AUTO_STRINGS struct strings ids = { 0 };
	json_t *rules = json_array();

	for_each_element (result, results)
		strings_add_once(&ids, json_text(result, "ruleId"));
	for (size_t i = 0; i < ids.count; i++) {
		const char *id = ids.items[i];
		const char *help = after_prefix(id, "not-checked")
					   ? "See Checks in klassplan-check(1)."
					   : "See the findings in klassplan-output(5).";

		json_array_append_new(rules,
				      json_pack("{ss so so}", "id", id, "shortDescription",
						sarif_message(id), "help", sarif_message(help)));
	}
	return json_pack("{s{ss ss so}}", "driver", "name", "klassplan", "version", VERSION,
			 "rules", rules);
}

static void add_notifications(json_t *notifications, const struct value *report)
{
	AUTO_STRINGS struct strings lines = { 0 };

	strings_split(&lines, ci_summary(report), '\n');
	for (size_t i = 0; i < lines.count; i++)
		json_array_append_new(notifications,
				      json_pack("{ss so so}", "level", "note", "message",
						sarif_message(lines.items[i]), "locations",
						sarif_locations(file_of(report))));
}

void render_check_sarif(FILE *out, const struct value *reports)
{
	static const char schema[] = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
				     "schemas/sarif-schema-2.1.0.json";
	struct scan scan = { sarif_result, json_array() };
	json_t *notifications = json_array();
	enum verdict worst = VERDICT_PASS;
	bool read_all = true;

	value_for_each (report, reports) {
		add_results(&scan, report);
		add_notifications(notifications, report);
		read_all &= !ci_was_unreadable(report);
		worst = max_u64(worst, report_verdict(report));
	}
	map_deinit(&scan.counts);
	json_t *invocation = json_pack("{so sb}", "toolExecutionNotifications", notifications,
				       "executionSuccessful", read_all);
	json_t *run = json_pack("{so so s[o] s{ss}}", "tool", sarif_tool(scan.results), "results",
				scan.results, "invocations", invocation, "properties", "result",
				verdict_names[worst]);

	print_json(out,
		   json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run),
		   JSON_COMPACT);
	fputc('\n', out);
}
