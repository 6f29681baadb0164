/* Memory maps in the text form of /proc/PID/maps and /proc/PID/smaps. */
#pragma once

#include "base/error.h"
#include "base/range.h"

struct maps_entry {
	struct range range;  /* First, for range_order(). */
	char permissions[5]; /* "rw-p" */
	uint64_t offset;
	char *path; /* Empty for anonymous memory. */
};

/* A zeroed map is empty. */
struct maps {
	struct maps_entry *entries; /* In the order added, until maps_sort(). */
	size_t count;
};

void maps_deinit(struct maps *maps);

/* Sorts by address. Where mappings overlap, the one that starts lower keeps what they share. */
void maps_sort(struct maps *maps);

/* The mapping of a sorted map that holds `address`, or NULL. */
struct maps_entry *maps_find(const struct maps *maps, uint64_t address);

/* Appends the mapping that `line` describes. Returns NULL, or what is wrong with the line. */
const char *maps_add_line(struct maps *maps, const char *line);

/* The same for a module as Windows lists it: "0x7ff6a0000000 - 0x7ff6a000e000 java.exe". */
bool maps_add_module(struct maps *maps, const char *line);

/* Fails if the map, which is from `name`, has grown too long. */
MUST_USE struct error *maps_check_limit(const struct maps *maps, const char *name);

/* "-" is standard input. The map is sorted. A file without any mapping is an error. */
MUST_USE struct error *maps_read(const char *path, struct maps *maps);
