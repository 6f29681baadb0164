#include "cli/terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/progress.h"
#include "report/format/unicode.h"

struct terminal terminal_of_stdout(void)
{
	errno = 0;
	if (!setlocale(LC_CTYPE, ""))
		errno_unless_host_failed("the locale");
	return (struct terminal){
		.unicode = MB_CUR_MAX > 1 && !strcmp(nl_langinfo(CODESET), "UTF-8"),
		.colour = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
			  strcmp(getenv("TERM") ?: "", "dumb") != 0,
	};
}

static const double patience_seconds = 1, redraw_seconds = 0.1;

static const char full_bar[] = "########################";
static const char erase_line[] = "\r\033[K";

/* A line that wrapped could not be erased, so the terminal is told to cut it instead. */
static const char wrap_off[] = "\033[?7l", wrap_on[] = "\033[?7h";

static void draw(struct progress *progress, const char *task, uint64_t done, uint64_t total)
{
	struct progress_bar *bar = (struct progress_bar *)progress;

	if (seconds_now() < bar->next_draw)
		return;
	bar->next_draw = seconds_now() + redraw_seconds;
	if (!isatty(STDERR_FILENO))
		return;
	AUTO_FREE char *file_name = unicode_printable(bar->file_name);
	double share = done < total ? (double)done / (double)total : 1;
	int width = (int)strlen(full_bar);

	fprintf(stderr, "%s%s[%-*.*s] %3d%% %s %s%s", erase_line, wrap_off, width,
		(int)(share * width), full_bar, (int)(share * 100), task, file_name, wrap_on);
	bar->visible = true;
}

void progress_bar_init(struct progress_bar *bar, const char *file_name)
{
	*bar = (struct progress_bar){
		.progress = { draw },
		.file_name = file_name,
		.next_draw = seconds_now() + patience_seconds,
	};
}

void progress_bar_clear(struct progress_bar *bar)
{
	if (bar->visible)
		fputs(erase_line, stderr);
	bar->visible = false;
}
