/* Which words in the place of the main class a report may repeat. */
#pragma once

#include "base/util.h"

/*
 * The rest of a value with a blank in it, or the first word of a wrong @file, also stands where the
 * main class belongs, and may be a password.
 */
bool main_class_may_be_shown(const char *text, bool opens_argfile);
