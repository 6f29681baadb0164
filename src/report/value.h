/*
 * A report is a tree of typed values. A command builds it once, and every format only walks it.
 *
 * Each value_put_*() adds a child to `parent`: under `key` if that is a record, and at the end with
 * a NULL key if it is a list. A null takes no children. Keys are constants; texts are copied.
 */
#pragma once

#include "base/arena.h"
#include "base/range.h"
#include "base/strings.h"

enum value_type {
	VALUE_NULL,
	VALUE_BOOL,
	VALUE_COUNT,
	VALUE_SIZE,
	VALUE_CHANGE, /* Of a size: `number` is an int64_t. */
	VALUE_ADDRESS,
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_LIST,
	VALUE_RECORD,
};

struct value {
	enum value_type type;
	const char *key;
	uint64_t number; /* Of a list or a record: how many children it has. */
	double real;
	char *text; /* Valid UTF-8, though it may hold control characters. */
	struct value *first, *last, *next;
	struct arena *arena; /* Holds the whole tree, and belongs to the root. */
};

#define AUTO_VALUE CLEANUP(value_destroy_indirect)

/* `parent` may be null, or NULL. */
#define value_for_each(child, parent) \
	for (const struct value *child = value_first(parent); child; child = child->next)

/* The root of a new tree: an empty record or list. */
struct value *value_create(enum value_type type) __attribute__((returns_nonnull));
void value_destroy(struct value *root);
void value_destroy_indirect(struct value **value);

/* Appends a whole tree to `list`, which is a root and takes the tree over. */
void value_adopt(struct value *list, struct value *tree);

struct value *value_put(struct value *parent, const char *key, enum value_type type);
struct value *value_put_record(struct value *parent, const char *key);
struct value *value_put_list(struct value *parent, const char *key);
void value_put_null(struct value *parent, const char *key);
void value_put_bool(struct value *parent, const char *key, bool truth);
void value_put_count(struct value *parent, const char *key, uint64_t count);
void value_put_size(struct value *parent, const char *key, uint64_t bytes);
void value_put_change(struct value *parent, const char *key, int64_t bytes);
void value_put_address(struct value *parent, const char *key, uint64_t address);
void value_put_real(struct value *parent, const char *key, double real);
void value_put_format(struct value *parent, const char *key, const char *format, ...) PRINTF(3, 4);
struct value *value_put_strings(struct value *parent, const char *key,
				const struct strings *strings);

/* These put null for false, NULL, unknown, unset, 0 or empty. `type` is that of a number. */
struct value *value_put_record_if(struct value *parent, const char *key, bool present);
void value_put_text(struct value *parent, const char *key, const char *text);
void value_put_tristate(struct value *parent, const char *key, enum tristate state);
void value_put_optional(struct value *parent, const char *key, enum value_type type,
			struct optional number);
void value_put_known(struct value *parent, const char *key, enum value_type type, bool known,
		     uint64_t number);
void value_put_nonzero(struct value *parent, const char *key, enum value_type type,
		       uint64_t number);
struct value *value_put_range(struct value *parent, const char *key, struct range range);

/*
 * As value_put_text(), for a word of klassplan's own that scripts and formats decide by, such as
 * "error". It is never censored: a Secret may hold the same word.
 */
void value_put_name(struct value *parent, const char *key, const char *name);

/* The value at a path such as "layout.base", "attempts.0.name" or "attempts[0].name"; else NULL. */
const struct value *value_find(const struct value *value, const char *path);

/* What is at `path`; for what is absent or null: false, 0, NULL and the empty range. */
bool value_has(const struct value *value, const char *path);
uint64_t value_number(const struct value *value, const char *path);
double value_real(const struct value *value, const char *path);
const char *value_text(const struct value *value, const char *path);
struct range value_range(const struct value *value, const char *path);
bool value_is(const struct value *value, const char *path, const char *text);

/* Whether the list at `path` has that text. */
bool value_lists(const struct value *value, const char *path, const char *text);

/* The results of these two last as long as the tree. */

/* A scalar as scripts get it, and printable: "0x800000000", "1024", "true", and "" for null. */
const char *value_scalar(const struct value *value, const char *path);

/* A list of those items of the list at `path` that pass `test`. */
const struct value *value_select(const struct value *value, const char *path,
				 bool (*test)(const struct value *item));

static inline const struct value *value_first(const struct value *parent)
{
	return parent ? parent->first : NULL;
}
