#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char units[] = "KMGTPE";

enum scan {
	SCAN_OK,
	SCAN_MALFORMED,
	SCAN_OVERFLOW,
};

static bool is_hex(const char *text)
{
	return !strncasecmp(text, "0x", 2);
}

/* Reads the integer at `*cursor` and moves past it. */
static enum scan scan_integer(const char **cursor, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**cursor))
		return SCAN_MALFORMED;
	errno = 0;
	*value = strtoull(*cursor, &end, is_hex(*cursor) ? 16 : 10);
	*cursor = end;
	return errno ? SCAN_OVERFLOW : SCAN_OK;
}

/* Reads a unit letter up to T, if there is one, and returns its size in bytes. */
static uint64_t scan_unit(const char **cursor)
{
	const char *unit = memchr(units, toupper((unsigned char)**cursor), 4);

	if (!unit)
		return 1;
	++*cursor;
	return BIT(10 * (unit - units + 1));
}

static struct error *scan_error(enum scan scan, const char *text, const char *expected)
{
	if (scan == SCAN_OVERFLOW)
		return error_usage("'%s' overflows 64 bits", text);
	return scan == SCAN_OK ? NULL : error_usage("'%s' is not %s", text, expected);
}

struct error *number_parse(const char *text, uint64_t *number)
{
	const char *cursor = text;
	enum scan scan = scan_integer(&cursor, number);

	return scan_error(*cursor ? SCAN_MALFORMED : scan, text,
			  "a number (decimal, or hex after 0x)");
}

static enum scan scan_size(const char *cursor, uint64_t *bytes)
{
	bool decimal = !is_hex(cursor);
	enum scan scan = scan_integer(&cursor, bytes);
	long double fraction = 0, place = 1;

	if (scan != SCAN_OK)
		return scan;
	if (decimal && cursor[0] == '.' && isdigit((unsigned char)cursor[1])) {
		for (cursor++; isdigit((unsigned char)*cursor); cursor++) {
			fraction = 10 * fraction + (*cursor - '0');
			place *= 10;
		}
	}
	cursor += cursor[0] == ' ' && cursor[1];
	uint64_t unit = scan_unit(&cursor);

	cursor += unit > 1 && tolower((unsigned char)*cursor) == 'i';
	if (*cursor && strcasecmp(cursor, "b") != 0)
		return SCAN_MALFORMED;
	if (place > 1e30L || (unit == 1 && fraction > 0))
		return SCAN_MALFORMED;
	if (__builtin_mul_overflow(*bytes, unit, bytes) ||
	    __builtin_add_overflow(*bytes, (uint64_t)(fraction * unit / place), bytes))
		return SCAN_OVERFLOW;
	return SCAN_OK;
}

struct error *size_parse(const char *text, uint64_t *bytes)
{
	return scan_error(scan_size(text, bytes), text, "a size (such as 512m, 1.5g or 2GiB)");
}

bool size_parse_jvm(const char *text, uint64_t *bytes)
{
	return scan_integer(&text, bytes) == SCAN_OK &&
	       !__builtin_mul_overflow(*bytes, scan_unit(&text), bytes) && !*text;
}

struct label label_format(const char *format, ...)
{
	struct label label;
	va_list args;

	va_start(args, format);
	vsnprintf(label.text, sizeof(label.text), format, args);
	va_end(args);
	return label;
}

struct label size_label(uint64_t bytes)
{
	if (bytes < KIB(1))
		return label_format("%" PRIu64 "%s", bytes, bytes ? "B" : "");
	unsigned unit = 1;

	while (bytes >> (10 * unit) >= KIB(1))
		unit++;

	/* Whole numbers read better: 1040M, not 1.0G. */
	for (unsigned u = unit; u >= 1 && bytes >> (10 * u) < 100000; u--) {
		if (bytes % BIT(10 * u) == 0 && (u == unit || u > 1))
			return label_format("%" PRIu64 "%c", bytes >> (10 * u), units[u - 1]);
	}
	return label_format("%.1f%c", (double)bytes / (double)BIT(10 * unit), units[unit - 1]);
}

struct label change_label(int64_t bytes)
{
	uint64_t size = bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes;

	return label_format("%s%s", bytes < 0 ? "-" : bytes ? "+" : "", size_label(size).text);
}

struct label size_flag_label(uint64_t bytes)
{
	for (unsigned unit = 4; bytes && unit >= 1; unit--) {
		if (bytes % BIT(10 * unit) == 0)
			return label_format("%" PRIu64 "%c", bytes >> (10 * unit),
					    tolower(units[unit - 1]));
	}
	return label_format("%" PRIu64, bytes);
}

struct label percent_label(double share)
{
	if (share > 0 && share < 0.001)
		return label_format("<0.1%%");
	if (share < 1 && share > 0.999)
		return label_format(">99.9%%");
	return label_format("%.3g%%", 100 * share);
}
