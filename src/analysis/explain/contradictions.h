/* What must hold between the figures of a block in every release and fork, known or not. */
#pragma once

#include "analysis/finding.h"
#include "input/observation.h"

/* Figures that are stated twice, such as a range and its size. */
void contradictions_within_lines(const struct observation *observation, struct findings *findings);

/* Lines against each other. The model says this better, where it has rules. */
void contradictions_between_lines(const struct observation *observation, struct findings *findings);
