#include "observe/maps.h"

#include <ctype.h>
#include <errno.h>

#include "base/alloc.h"
#include "base/strings.h"
#include "base/word.h"
#include "io/limits.h"
#include "io/lines.h"

static const char blanks[] = " \t";

void maps_deinit(struct maps *maps)
{
	for (size_t i = 0; i < maps->count; i++)
		free(maps->entries[i].path);
	free(maps->entries);
	*maps = (struct maps){ 0 };
}

void maps_sort(struct maps *maps)
{
	size_t kept = 0;

	SORT(maps->entries, maps->count, range_order);
	for (size_t i = 0; i < maps->count; i++) {
		struct maps_entry entry = maps->entries[i];
		uint64_t shared = kept ? subtract_saturated(maps->entries[kept - 1].range.end,
							    entry.range.start)
				       : 0;

		entry.range.start += shared;
		entry.offset += shared;
		if (range_is_empty(entry.range))
			free(entry.path);
		else
			maps->entries[kept++] = entry;
	}
	maps->count = kept;
}

struct maps_entry *maps_find(const struct maps *maps, uint64_t address)
{
	return range_search(maps->entries, maps->count, sizeof(*maps->entries), address);
}

static bool scan_hex(const char **cursor, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)**cursor))
		return false;
	*value = strtoull(*cursor, &end, 16);
	*cursor = end;
	return true;
}

static const char *next_field(const char *cursor)
{
	cursor += strcspn(cursor, blanks);
	return cursor + strspn(cursor, blanks);
}

/* START-END PERMISSIONS OFFSET DEVICE INODE [PATH]; a hand-written line may stop early. */
const char *maps_add_line(struct maps *maps, const char *line)
{
	struct maps_entry entry = { 0 };

	errno = 0;
	if (!scan_hex(&line, &entry.range.start) || *line++ != '-' ||
	    !scan_hex(&line, &entry.range.end) || !strchr(blanks, *line))
		return "expected START-END in hex, as in /proc/PID/maps";
	if (errno)
		return "an address overflows 64 bits";
	if (range_is_empty(entry.range))
		return "the mapping does not end above its start";
	line = next_field(line);
	if (*line && (strspn(line, "rwxsp-") != 4 || !strchr(blanks, line[4])))
		return "expected permissions such as rw-p after the addresses";
	memcpy(entry.permissions, line, *line ? 4 : 0);
	line = next_field(line);
	scan_hex(&line, &entry.offset);
	entry.path = xstrdup(next_field(next_field(next_field(line))));
	*APPEND(maps->entries, maps->count) = entry;
	return NULL;
}

bool maps_add_module(struct maps *maps, const char *line)
{
	struct range range;

	if (!after_prefix(line, "0x") || !scan_hex(&line, &range.start) ||
	    !(line = after_prefix(line + strspn(line, blanks), "-")))
		return false;
	line += strspn(line, blanks);
	if (!after_prefix(line, "0x") || !scan_hex(&line, &range.end) || range_is_empty(range))
		return false;
	*APPEND(maps->entries, maps->count) =
		(struct maps_entry){ range, .path = xstrdup(line + strspn(line, blanks)) };
	return true;
}

struct error *maps_check_limit(const struct maps *maps, const char *name)
{
	if (maps->count > LIMIT_MAPPINGS)
		return error_input("%s: over the limit of %d mappings", name, LIMIT_MAPPINGS);
	return NULL;
}

/* "Rss:  12 kB" in smaps, or the "1234:" that heads the output of some tools. */
static bool is_detail(const char *line)
{
	size_t key = strcspn(line, " \t:-");

	return key && line[key] == ':' && strchr(blanks, line[key + 1]);
}

static bool is_noise(const char *line)
{
	/* Around the list in os::print_dll_info(), and so in `jcmd PID VM.dynlibs`. */
	bool is_hotspots =
		text_matches(line, "Dynamic libraries:|symbol engine:*|Total number of mappings:*");

	return is_hotspots || is_detail(line) || line_is_prompt(line) ||
	       text_matches(line, "#*|```*");
}

struct error *maps_read(const char *path, struct maps *maps)
{
	CLEANUP(lines_close) struct lines lines;

	TRY(lines_open(&lines, path));
	for (;;) {
		TRY(lines_next(&lines));
		if (!lines.text)
			break;
		const char *fault = maps_add_line(maps, lines.text);

		if (fault && maps_add_module(maps, lines.text))
			fault = NULL;
		lines.begun |= !fault;
		if (fault && !is_noise(lines.text) && !lines_at_title(&lines)) {
			AUTO_FREE char *quote = text_quote(lines.text);

			return lines_fail(&lines, "%s%s", fault, quote);
		}
		TRY(maps_check_limit(maps, lines.name));
	}
	if (!maps->count)
		return error_input("%s: no mappings: expected the text of /proc/PID/maps",
				   lines.name);
	maps_sort(maps);
	return NULL;
}
