#include "report/value.h"

#include "base/alloc.h"
#include "report/format/machine_formats.h"
#include "report/format/template.h"
#include "report/format/unicode.h"
#include "suite.h"

static struct value *sample(void)
{
	struct value *report = value_create(VALUE_RECORD);
	struct value *list = value_put_list(report, "names");

	value_put_text(list, NULL, "it's $(x)\n\033[2J\xff");
	value_put_range(report, "zone", (struct range){ 0 });
	value_put_range(report, "top", (struct range){ BIT(63), BIT(63) + 16 });
	return report;
}

static char *rendered(void (*render)(FILE *out, const struct value *report))
{
	AUTO_VALUE struct value *report = sample();
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	render(out, report);
	fclose(out);
	return text;
}

START_TEST(json_is_one_line_of_ascii_with_addresses_in_hex)
{
	AUTO_FREE char *text = rendered(render_json);

	ck_assert_str_eq(
		text,
		"{\"names\":[\"it's $(x)\\n\\u001B[2J\\uFFFD\"],\"zone\":null,\"top\":"
		"{\"start\":\"0x8000000000000000\",\"end\":\"0x8000000000000010\",\"size\":16}}\n");
}
END_TEST

START_TEST(env_quotes_what_a_shell_would_act_on)
{
	AUTO_FREE char *text = rendered(render_env);

	ck_assert_str_eq(text, "KLASSPLAN_NAMES_COUNT=1\n"
			       "KLASSPLAN_NAMES_0='it'\\''s $(x)?"
			       "?[2J\xef\xbf\xbd'\n"
			       "KLASSPLAN_ZONE=\n"
			       "KLASSPLAN_TOP_START=0x8000000000000000\n"
			       "KLASSPLAN_TOP_END=0x8000000000000010\n"
			       "KLASSPLAN_TOP_SIZE=16\n");
}
END_TEST

START_TEST(paths_reach_into_lists_records_and_nulls)
{
	AUTO_VALUE struct value *report = sample();

	ck_assert_uint_eq(value_number(report, "top.size"), 16);
	ck_assert_ptr_eq(value_find(report, "names[0]"), value_find(report, "names.0"));
	ck_assert_int_eq(value_find(report, "zone.start")->type, VALUE_NULL);
	ck_assert_ptr_null(value_find(report, "names.1"));
	ck_assert_ptr_null(value_find(report, "to"));
}
END_TEST

static const struct {
	const char *template, *text;
} fillings[] = {
	{ "{top.size} at {top.start}", "16B at 0x8000000000000000" },
	{ "{top.size:4d}|{top.size:-5x}|{names:d}", "  16|0x10 |1" },
	{ "a\nb {zone.start}\nc {none}\nd", "a\nd" },
	{ "{zone:4|-}{top.size|-}", "   -16B" },
	{ "{top?{top.size}|no}, {zone?yes|no}{zone?!}", "16B, no" },
	{ "{?from {zone.start}|none}", "none" },
	{ "{top.size=16?same|other} {top.size=1?same|other}", "same other" },
	{ "{names*, }", "it's $(x)?"
			"?[2J\xef\xbf\xbd" },
};

START_TEST(a_template_is_filled_with_values)
{
	AUTO_VALUE struct value *report = sample();

	ck_assert_str_eq(template_fill(unicode_printable, report, fillings[_i].template),
			 fillings[_i].text);
}
END_TEST

START_TEST(a_text_from_an_input_is_no_template)
{
	AUTO_VALUE struct value *list = value_create(VALUE_LIST);

	value_put_text(list, NULL, "{x|}%s");
	value_put_text(list, NULL, "}\t{");
	ck_assert_str_eq(template_fill_each(unicode_printable, list, "<{}>"), "<{x|}%s><}?{>");
}
END_TEST

START_TEST(only_valid_and_harmless_characters_are_printable)
{
	AUTO_FREE char *text =
		unicode_printable("é日\xc2\x9b|\xed\xa0\x80|\xf4\x90\x80\x80|\xe6\x97");

	ck_assert_str_eq(text, "é日?|���|����|��");
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("value", &tcase);

	tcase_add_test(tcase, json_is_one_line_of_ascii_with_addresses_in_hex);
	tcase_add_test(tcase, env_quotes_what_a_shell_would_act_on);
	tcase_add_test(tcase, paths_reach_into_lists_records_and_nulls);
	tcase_add_loop_test(tcase, a_template_is_filled_with_values, 0, ARRAY_LENGTH(fillings));
	tcase_add_test(tcase, a_text_from_an_input_is_no_template);
	tcase_add_test(tcase, only_valid_and_harmless_characters_are_printable);
	return suite;
}
