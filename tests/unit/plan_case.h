/* Tables of plans, words in and one value out, run through the command as a user would run it. */
#pragma once

#include "base/util.h"
#include "suite.h"

struct plan_case {
	/* What follows `plan --cpu x86_64 --memory 16g --cores 2 --release`. */
	const char *words;
	const char *key; /* For --get. */
	/* The whole value. Of the lists "vminfo" and "findings", a part; or "" if they are empty.
	 */
	const char *expected;
	const char *occupied; /* For --maps; NULL for none. */
};

void assert_plan(const struct plan_case *plan);

/* Defines a test, named after the behaviour, that runs each of the cases that follow. */
#define PLAN_TEST(name, ...)                                            \
	static const struct plan_case name##_cases[] = { __VA_ARGS__ }; \
	START_TEST(name)                                                \
	{                                                               \
		assert_plan(&name##_cases[_i]);                         \
	}

#define tcase_add_plan_test(tcase, name) tcase_add_table_test(tcase, name, name##_cases)
