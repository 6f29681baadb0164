/* Memory for many small things that die together. Nothing in it is freed by itself. */
#pragma once

#include "base/util.h"

/* A zeroed one is empty. What it hands out stays in place until arena_deinit(). */
struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t room; /* Bytes from `next` to the end of its chunk. */
	size_t used; /* All bytes that were handed out, for callers with a limit. */
};

#define AUTO_ARENA CLEANUP(arena_deinit)

/* One zeroed object of that type. */
#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), sizeof(type)))

/* As APPEND(), for an array in the arena. */
#define ARENA_APPEND(arena, array, count) \
	((array) = arena_grow((arena), (array), (count), sizeof(*(array))), &(array)[(count)++])

void arena_deinit(struct arena *arena);

/* For an owner that may be moved, since a word points to its arena. NULL may be destroyed. */
struct arena *arena_create(void) __attribute__((returns_nonnull));
void arena_destroy(struct arena *arena);

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* The bytes, and a zero byte after them. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size)
	__attribute__((returns_nonnull));

/* Passes NULL through. */
char *arena_text(struct arena *arena, const char *text);

char *arena_format(struct arena *arena, const char *format, ...) PRINTF(2, 3)
	__attribute__((returns_nonnull));

/* Moves a text from the C heap into the arena. */
char *arena_adopt(struct arena *arena, char *text) __attribute__((returns_nonnull));

void *arena_grow(struct arena *arena, void *array, size_t count, size_t element_size)
	__attribute__((returns_nonnull));
