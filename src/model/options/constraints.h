/*
 * What the JVM asks of a flag beyond its type and range. Those constraints are code, which no flag
 * table shows, so the common ones are modelled and the others are named as not checked.
 */
#pragma once

#include "model/ergonomics.h"
#include "model/options/option.h"

/* Those of phase AtParse, for a flag that was just read. False if the JVM refuses it. */
bool constraints_check_at_parse(const struct target *target, enum flag_id id,
				const struct flag *flag, struct messages *messages);

/* Those of phase AfterErgo. */
void constraints_check_after_ergo(const struct launch *launch, const struct settings *settings,
				  struct messages *messages);

/*
 * A clause that names each option that may end the start although `messages` has nothing on it, or
 * NULL if there is none. The caller frees it.
 */
char *constraints_not_checked(const struct launch *launch, const struct messages *messages);
