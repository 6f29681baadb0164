/*
 * A path or a module's name travels as a plain string, is joined to others, and turns up in many
 * messages. Where part of one came from a Secret, that part is noted here, and every text loses it
 * on its way into a report or to standard error. The same goes for options that are glued to a
 * path.
 */
#pragma once

#include "base/word.h"

/*
 * Where more options begin within one word, as a quoted "$JAVA_OPTS" leaves them: at the blank or
 * comma before the first. NULL if there are none. They are no part of the value that may be shown.
 */
const char *glued_options(const char *text);

/* word_text(), for a path, a list of paths or a name that may be reported. */
const char *censor_pass(const struct word *word);

/* `whole` with "..." for all that censor_pass() found to be secret. The caller frees it. */
char *censor_text(const char *whole);
