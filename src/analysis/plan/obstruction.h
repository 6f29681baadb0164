/* Puts into words what keeps the Klass reservation away from an address. The caller frees them. */
#pragma once

#include "model/start.h"

/* What lowers the odds of an attempt; NULL if nothing does. */
char *attempt_obstruction(const struct start *start, const struct attempt *attempt);

/* Why no attempt of this start gives `address`. */
char *address_obstruction(const struct start *start, uint64_t address);
