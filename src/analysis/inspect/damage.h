/* Findings on an archive that is cut short or damaged. Each names the region, or the header. */
#pragma once

#include "analysis/finding.h"
#include "input/archive/verify.h"

/*
 * Adds what is wrong with the archive called `name`, and returns whether anything is. `fault` is
 * the error that reading the header gave, or NULL. Regions that are cut short are found from the
 * header alone; CRCs are judged as far as `verification` checked them.
 */
bool judge_damage(const char *name, const struct archive_header *header, const struct error *fault,
		  const struct verification *verification, struct findings *findings);
