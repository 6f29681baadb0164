/* What standard output can show. */
#pragma once

#include "report/picture/terminal.h"

/* Colour only on a terminal and without NO_COLOR. Sets LC_CTYPE from the environment. */
struct terminal terminal_of_stdout(void);
