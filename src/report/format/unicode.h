/* Makes bytes from an input safe to show. The caller frees each result. */
#pragma once

/* Replaces every byte that is not part of valid UTF-8 by U+FFFD. */
char *unicode_repair(const char *bytes);

/*
 * Also replaces control characters, line ends included, by "?", so no terminal acts on them. "##["
 * becomes "## [", since GitHub's runner takes it for a command anywhere in a line of a job's log.
 */
char *unicode_printable(const char *bytes);
