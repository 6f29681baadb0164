/* What standard output can show, and a progress bar on standard error. */
#pragma once

#include "base/progress.h"
#include "report/picture/picture.h"

/* Colour only on a terminal and without NO_COLOR. Sets LC_CTYPE from the environment. */
struct terminal terminal_of_stdout(void);

/* The bar appears only on a terminal, and only after a second. */
struct progress_bar {
	struct progress progress; /* What to hand to the work. */
	const char *file_name;	  /* Borrowed. */
	bool visible;
	double next_draw;
};

/* Starts the clock. */
void progress_bar_init(struct progress_bar *bar, const char *file_name);

/* Takes the bar off the screen. Call it before printing anything; an update brings it back. */
void progress_bar_clear(struct progress_bar *bar);
