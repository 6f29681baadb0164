/* Gives every byte of an archive to one owner. */
#pragma once

#include "analysis/finding.h"
#include "analysis/size/sources.h"

/*
 * Fills in the profile that `finder` was given, for the highest archive of its set. Adds what is
 * damaged or cannot be told to `findings`.
 */
MUST_USE struct error *attribute_bytes(struct source_finder *finder, struct findings *findings);
