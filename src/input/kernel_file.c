#include "input/kernel_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "input/lines.h"

struct strings kernel_file_lines(const char *directory, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s", directory, name);
	CLEANUP(lines_close) struct lines lines;
	struct strings all = { 0 };

	if (succeeded(lines_open(&lines, path))) {
		while (succeeded(lines_next(&lines)) && lines.text)
			strings_add(&all, "%s", lines.text);
	}
	return all;
}

uint64_t kernel_file_number(const char *directory, const char *name, const char *key)
{
	AUTO_STRINGS struct strings lines = kernel_file_lines(directory, name);
	const char *line = strings_find(&lines, key);
	long long number = line ? strtoll(line + strlen(key), NULL, 10) : 0;

	return number > 0 ? (uint64_t)number : 0;
}
