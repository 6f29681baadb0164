/* Puts a mismatch between an archive and a run into words: both values, and the way out. */
#pragma once

#include "scenario/scenario.h"

struct mismatch_text {
	char *message; /* A clause about the archive: "was dumped with ..., but this run has ...".
			*/
	char *fix;
};

void mismatch_describe(const struct scenario *scenario, const struct archive_file *layer,
		       enum mismatch_kind kind, struct mismatch_text *text);
void mismatch_text_deinit(struct mismatch_text *text);

/* "linux-s390x (64-bit, big-endian)" */
struct label platform_label(const struct target *target);
