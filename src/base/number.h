/* Numbers and sizes, from text and back. All size units are powers of 1024. */
#pragma once

#include "base/error.h"

/* A short string held by value, so that it can be made inside an argument list. */
struct label {
	char text[64];
};

/* Decimal, or hex after "0x". The error is a usage error that quotes `text`. */
MUST_USE struct error *number_parse(const char *text, uint64_t *number);

/* A size as a person writes it: "512m", "4G", "1.5g", "2GiB", "2GB", "0x1000". */
MUST_USE struct error *size_parse(const char *text, uint64_t *bytes);

/* A size as HotSpot takes it: an integer and at most one of the letters k, m, g and t. */
bool size_parse_jvm(const char *text, uint64_t *bytes);

/* For "%zu file%s". */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

struct label label_format(const char *format, ...) PRINTF(1, 2);

/* Empty unless `condition` holds. Only then are the other arguments evaluated. */
#define label_if(condition, ...) ((condition) ? label_format(__VA_ARGS__) : (struct label){ "" })

/* For people: "1040M", "13.6M", "4G". A fraction shows that the figure is rounded. */
struct label size_label(uint64_t bytes);

/* Likewise, with a sign: "+1.5M", "-16K", "0". */
struct label change_label(int64_t bytes);

/* For a JVM flag, so always exact: "1040m", "4097". */
struct label size_flag_label(uint64_t bytes);

/* "53.3%". Never rounds to "0%" or "100%" what is not. */
struct label percent_label(double share);
