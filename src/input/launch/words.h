/* Text to words, as the java launcher splits argument files and option variables. */
#pragma once

#include "input/sysroot/sysroot.h"

/* Splits at blanks outside quotes. `name` says where the text is from, for the error. */
MUST_USE struct error *words_split(const char *text, const char *name, struct strings *words);

enum comments {
	COMMENTS_DROPPED,
	COMMENTS_MARKED, /* The first line that is one leaves its run of # as a word. */
};

/* An @argfile: comments after #, quotes, escapes inside quotes, and continued lines. */
MUST_USE struct error *words_read_file(const struct location *file, enum comments comments,
				       struct strings *words);
