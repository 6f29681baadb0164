/* Tells a slip of the pen from an option that merely has no bearing on the layout. */
#pragma once

#include "model/target.h"

/* Whether some release's launcher or JVM may take `option`. */
bool spelling_may_be_option(const char *option);

/* The target's flag of the model that `name` is a near miss of, or NULL. */
const char *spelling_meant_flag(const struct target *target, const char *name);

/* The first that is `name` with words before it, as UseG1GC is for G1GC, or NULL. */
const char *spelling_flag_ending_in(const struct target *target, const char *name);
