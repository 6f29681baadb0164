/* The parts of judge_archive_size(), for a caller that keeps them apart. `size` is mapped bytes. */
#pragma once

#include "analysis/finding.h"
#include "model/start.h"

void judge_dump_limit(const struct start *start, uint64_t size, struct findings *findings);

/* A class space that is trimmed, or that reaches beyond the Klass range. */
void judge_class_space(const struct start *start, struct findings *findings);

/* Whether split mode is needed and, if it was asked for, whether it fits. */
void judge_split(const struct split *split, uint64_t size, struct findings *findings);

/* The start in both layouts. False unless split mode fits, and is applied or needed. */
bool split_alternatives(const struct start *start, struct shape *normal, struct shape *proposed);
