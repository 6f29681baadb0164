/* What the formats for CI services share. Each text lasts as long as the report of `check`. */
#pragma once

#include "report/check_report.h"

/* A template for a finding, where a format has no level for doubts. */
#define CI_MESSAGE "{doubt?UNKNOWN: }{message}"

/* What was checked: "app.aot", or "/app/app.aot (app.tar, linux/arm64)". */
const char *ci_subject(const struct value *report);

/* Likewise, but the same from run to run: with an image's tag, and without its path. */
const char *ci_identity(const struct value *report);

/* The file in the job's workspace that the report is about; NULL for a planned archive. */
const char *ci_file(const struct value *report);

/* An input that could not be read has a finding, and nothing else. */
bool ci_was_unreadable(const struct value *report);

/* A check that has a doubt is left to that finding. */
bool ci_was_not_checked(const struct value *check);

/* Printable lines: the verdict, the advice, each check that was not made and each assumption. */
const char *ci_summary(const struct value *report);
