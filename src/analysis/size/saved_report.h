/* A report of `size --format json`, read back as a baseline. */
#pragma once

#include "analysis/size/profile.h"
#include "io/file.h"

/*
 * Reads the profile of the report in a file that is not empty. Of several, as an image of several
 * platforms gives, it takes the one for `cpu`. `profile` stays empty if the file has no JSON at
 * all. Call profile_deinit() even if this fails.
 */
MUST_USE struct error *saved_report_load(struct file *file, const char *cpu,
					 struct profile *profile);
