/*
 * YAML and JSON as kubectl reads them: with the types of YAML 1.1, and with aliases and merge keys
 * resolved. A file is read once, in order, and only one document is in memory at a time. No error
 * repeats a value.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum __attribute__((packed)) yaml_type {
	YAML_NULL,
	YAML_STRING,
	YAML_NUMBER,
	YAML_BOOLEAN,
	YAML_LIST,
	YAML_MAPPING,
};

struct yaml {
	enum yaml_type type;
	bool merged;	 /* A merge key, <<, brought it into its mapping. */
	unsigned line;	 /* From 1. In a mapping, that of its key. */
	unsigned order;	 /* Its position in its mapping as written; the items are sorted by key. */
	unsigned count;	 /* Of the items, or of the bytes of the text. */
	const char *key; /* In a mapping. */
	/* A number is in decimal, and a boolean is "true" or "false". NULL if it is no scalar. */
	const char *text;
	struct yaml *items;
};

/* Visits the items of a list or a mapping. Anything else, and NULL, has none. */
#define for_each_item(item, node)                                                                  \
	for (const struct yaml *item##_parent = (node), *item = yaml_first(item##_parent); (item); \
	     (item) = (item) + 1 < item##_parent->items + item##_parent->count ? (item) + 1        \
									       : NULL)

static inline const struct yaml *yaml_first(const struct yaml *node)
{
	return node ? node->items : NULL;
}

/* The value of one key. NULL if it is missing, or if `mapping` is no mapping. */
const struct yaml *yaml_entry(const struct yaml *mapping, const char *key);

/* Likewise, but a null counts as missing, as it does for a field of a Kubernetes type. */
const struct yaml *yaml_get(const struct yaml *mapping, const char *key);

/* Likewise for a path of keys, such as "spec.template". */
const struct yaml *yaml_at(const struct yaml *mapping, const char *path);

/* The scalar at `path`, or "" if there is none. */
const char *yaml_text(const struct yaml *mapping, const char *path);
bool yaml_is(const struct yaml *mapping, const char *path, const char *text);

/* The value of a scalar that is known to be a whole number. NULL gives an unset one. */
struct optional yaml_number(const struct yaml *number);

/* A deep copy, without the top-level keys that match `omitted`. Either may be NULL. */
const struct yaml *yaml_copy(struct arena *arena, const struct yaml *node, const char *omitted);

/* As much of a key as is a name: a mistyped line can put a value there. The caller frees it. */
char *yaml_key_display(const char *key);

/*
 * Calls `take` with each document, which lasts only for that call. Each of a document's `items`
 * counts as a document of its own, so a Kubernetes List may have any length.
 */
MUST_USE struct error *yaml_read(const char *path,
				 struct error *(*take)(const struct yaml *document, void *context),
				 void *context);
