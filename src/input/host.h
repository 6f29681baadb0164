/* The machine that klassplan itself runs on, for JDKs that could run here too. */
#pragma once

#include "model/system.h"

/* NULL if there are no rules for it. */
const struct cpu *host_cpu(void);

/* Overwrites what can be learnt here, container limits included, and leaves the rest. */
void host_describe(struct machine *machine);
