/* The CDS and AOT flags that exclude or need each other. Refusals go to `messages`. */
#pragma once

#include "model/ergonomics.h"

enum aot_mode {
	AOT_MODE_AUTO,
	AOT_MODE_ON,
	AOT_MODE_OFF,
	AOT_MODE_RECORD,
	AOT_MODE_CREATE,
};

/* With -XX:AOTCacheOutput, auto means record. */
enum aot_mode cds_aot_mode(const struct flags *flags);

/* Whether any is given that the AOT flags exclude. */
bool cds_has_classic_flags(const struct flags *flags);

void cds_flags_check(const struct launch *launch, struct messages *messages);

/*
 * The lists of files in them, with `separator` between the files, for a JVM that uses CDS.
 * `overwrites_base`: -XX:ArchiveClassesAtExit names the file of the base archive.
 */
void cds_flags_check_paths(const struct launch *launch, char separator, bool overwrites_base,
			   struct messages *messages);
