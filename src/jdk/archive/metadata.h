/*
 * Tells what the objects in an archive's rw region are. A bitmap marks each word that holds a
 * pointer, and the first word of a C++ object points at one of a few vtables that the static
 * archive has copies of. So objects are found without libjvm.so and without following any list.
 */
#pragma once

#include "jdk/archive/header.h"

struct archive_file;
struct archive_set;

enum { MAX_VTABLES = 17 };

struct vtables {
	unsigned count;
	uint64_t addresses[MAX_VTABLES]; /* What the first word of an object holds. */
	const enum metadata_kind *kinds;
};

/* Which words of a file's region rw or ro are pointers. */
struct pointer_map {
	struct reader bits;
	uint64_t first_word; /* The word of the region that bit 0 stands for. */
	uint64_t count;	     /* Of the bits that fall within the region. */
};

MUST_USE struct error *vtables_read(const struct archive_set *archive, struct vtables *vtables);

/* The kind of the object that begins with this word. */
enum metadata_kind vtables_kind(const struct vtables *vtables, uint64_t first_word);

MUST_USE struct error *pointer_map_read(const struct archive_file *file, unsigned region,
					struct pointer_map *map);

/* The first pointer at or after `position`, both in bytes from the region's start. */
struct optional pointer_map_next(struct pointer_map *map, uint64_t position);

/* Of a Klass: "instance", "class-loader", "object-array" */
extern const char *const metadata_kind_names[];

static inline bool kind_is_klass(enum metadata_kind kind)
{
	return kind >= KLASS_INSTANCE;
}

static inline bool kind_is_array(enum metadata_kind kind)
{
	return kind >= KLASS_OBJECT_ARRAY;
}
