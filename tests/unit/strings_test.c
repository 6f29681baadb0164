#include "base/strings.h"

#include <fnmatch.h>

#include "base/number.h"
#include "tests/unit/suite.h"

START_TEST(patterns_match_as_in_fnmatch)
{
	static const char *const patterns[] = { "",    "*",  "**",   "ab",  "ab*", "*ab", "*ab*",
						"a*b", "a?", "[ab]", "\\*", "*a?", "ab**" };
	static const char *const texts[] = { "", "a", "b", "*", "ab", "abc", "cab", "cabc", "acb" };

	for (size_t p = 0; p < ARRAY_LENGTH(patterns); p++) {
		struct label among = label_format("x|%s|y*", patterns[p]);

		for (size_t t = 0; t < ARRAY_LENGTH(texts); t++) {
			bool fits = !fnmatch(patterns[p], texts[t], 0);

			ck_assert_int_eq(text_matches(texts[t], patterns[p]), fits);
			ck_assert_int_eq(text_matches(texts[t], among.text), fits);
		}
	}
}
END_TEST

START_TEST(a_row_is_found_by_its_name)
{
	static const struct {
		const char *name;
		int value;
	} rows[] = { { "one", 1 }, { NULL, 0 }, { "two", 2 } };

	ck_assert_int_eq(FIND_NAMED(rows, "two")->value, 2);
	ck_assert_ptr_null(FIND_NAMED(rows, "tw"));
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("strings", &tcase);

	tcase_add_test(tcase, patterns_match_as_in_fnmatch);
	tcase_add_test(tcase, a_row_is_found_by_its_name);
	return suite;
}
