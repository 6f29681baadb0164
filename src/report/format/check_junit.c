/*
 * Checks as JUnit's XML. GitLab shows no <system-out>, of a suite or of a case that passed. So what
 * fails nothing and must still be seen, a warning or an assumption, gets a case that is skipped.
 */
#include "base/alloc.h"
#include "report/format/check_ci.h"
#include "report/format/markup.h"

enum result { RESULT_PASS, RESULT_FAILURE, RESULT_ERROR, RESULT_SKIPPED, RESULT_COUNT };

static const char *const elements[] = { "system-out", "failure", "error", "skipped" };

/* A suite, or all suites. Its tag states the tally, and so is made after its contents. */
struct group {
	struct buffer contents;
	size_t tests, tally[RESULT_COUNT];
	const char *class_name;
};

static const char *xml(const struct value *record, const char *template)
{
	return template_fill(xml_escape, record, template);
}

/* The texts are XML already. */
static void add_case(struct group *suite, enum result result, const char *name,
		     const char *attributes, const char *body)
{
	buffer_format(&suite->contents,
		      "    <testcase classname=\"klassplan.%s\" name=\"%s\">\n"
		      "      <%s%s>%s</%s>\n"
		      "    </testcase>\n",
		      suite->class_name, name, elements[result], attributes, body,
		      elements[result]);
	suite->tests++;
	suite->tally[result]++;
}

#define DETAIL "{? message=\"{detail}\"}"

static void add_check(struct group *suite, const struct value *check)
{
	const char *id = value_text(check, "id"), *body = xml(check, "{detail|}{?\nFix: {fix}}");

	if (value_is(check, "result", check_result_names[CHECK_FAIL])) {
		add_case(suite, RESULT_FAILURE, id, xml(check, "{? type=\"{findings.0}\"}" DETAIL),
			 body);
	} else if (value_number(check, "doubt")) {
		/* In JUnit, an error is a test that could not come to a result. */
		add_case(suite, RESULT_ERROR, id, xml(check, " type=\"unknown\"" DETAIL), body);
	} else if (ci_was_not_checked(check)) {
		add_case(suite, RESULT_SKIPPED, id, xml(check, DETAIL), body);
	} else {
		add_case(suite, RESULT_PASS, id, "", body);
		if (value_number(check, "warned"))
			add_case(suite, RESULT_SKIPPED, xml(check, "{id}: warning"),
				 xml(check, DETAIL), body);
	}
}

static void add_remarks(struct group *suite, const struct value *report)
{
	AUTO_FREE char *remarks = xformat(
		"%s%s%s", xml(report, "{verdict}{?\n{limits.heap_advice}}"),
		template_fill_each(xml_escape, value_find(report, "findings"),
				   "{severity=note?\nNote: {message}}"),
		template_fill_each(xml_escape, value_find(report, "assumptions"), "\nAssumed: {}"));

	add_case(suite, RESULT_SKIPPED, "notes and assumptions",
		 xml(report, " message=\"{verdict}\""), remarks);
	buffer_format(&suite->contents, "    <system-out>%s</system-out>\n", remarks);
}

/* Ends the group. The caller frees the result. */
static char *group_xml(struct group *group, const char *indent, const char *tag, const char *name)
{
	AUTO_FREE char *contents = buffer_take(&group->contents);

	return xformat("%s<%s name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
		       "skipped=\"%zu\">\n%s%s</%s>\n",
		       indent, tag, name, group->tests, group->tally[RESULT_FAILURE],
		       group->tally[RESULT_ERROR], group->tally[RESULT_SKIPPED], contents, indent,
		       tag);
}

static void add_suite(struct group *all, const struct value *report)
{
	AUTO_FREE char *subject = xml_escape(ci_subject(report)), *class_name = xstrdup(subject);
	const struct value *finding = value_find(report, "findings.0");
	struct group suite = { .class_name = class_name };

	/* Jenkins takes all before the last dot as the package, which would leave a class "aot". */
	text_swap(class_name, '.', '_');
	value_for_each (check, value_find(report, "checks"))
		add_check(&suite, check);
	if (ci_was_unreadable(report))
		add_case(&suite, RESULT_ERROR, "readable",
			 xml(finding, " type=\"{id}\" message=\"{message}\""),
			 xml(finding, "{message}"));
	else
		add_remarks(&suite, report);
	AUTO_FREE char *text = group_xml(&suite, "  ", "testsuite", subject);

	buffer_format(&all->contents, "%s", text);
	all->tests += suite.tests;
	for (enum result result = 0; result < RESULT_COUNT; result++)
		all->tally[result] += suite.tally[result];
}

void render_check_junit(FILE *out, const struct value *reports)
{
	struct group all = { 0 };

	value_for_each (report, reports)
		add_suite(&all, report);
	AUTO_FREE char *text = group_xml(&all, "", "testsuites", "klassplan check");

	fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n%s", text);
}
