/* A process's resource limits, in the terms of `ulimit`. */
#pragma once

#include "launch/launcher.h"

/* "d=unlimited n=1024 ...". The caller frees it. */
char *ulimits_of_this_process(void);

/* As `ulimit -LETTER VALUE` does. False if that is the limit on addresses, and is not understood.
 */
bool ulimits_set(struct arena *arena, struct process_state *process, char letter,
		 const struct word *value);

/* Gives `process` the limits in a text from ulimits_of_this_process(). */
void ulimits_apply(const char *text, struct arena *arena, struct process_state *process);
