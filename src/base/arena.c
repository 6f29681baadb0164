#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* ASan cannot see the bounds of what a chunk holds, so each object gets a poisoned gap. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
enum { GAP_BYTES = 0 };
#endif

enum { ALIGNMENT = _Alignof(max_align_t), SMALLEST_CHUNK = 1 << 10, LARGEST_CHUNK = 1 << 20 };

struct arena_chunk {
	struct arena_chunk *older;
	max_align_t bytes[];
};

void arena_deinit(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *older = arena->chunks->older;

		free(arena->chunks);
		arena->chunks = older;
	}
	*arena = (struct arena){ 0 };
}

struct arena *arena_create(void)
{
	return xcalloc(1, sizeof(struct arena));
}

void arena_destroy(struct arena *arena)
{
	if (arena)
		arena_deinit(arena);
	free(arena);
}

static char *add_chunk(struct arena *arena, size_t size)
{
	struct arena_chunk *chunk = allocated(malloc(sizeof(*chunk) + size));

	chunk->older = arena->chunks;
	arena->chunks = chunk;
	ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
	return (char *)chunk->bytes;
}

/* Chunks grow with the arena, so that a small one stays small. */
static char *take_room(struct arena *arena, size_t size)
{
	if (!arena->next || size > arena->room) {
		arena->room = max_u64(size, clamp_u64(arena->used, SMALLEST_CHUNK, LARGEST_CHUNK));
		arena->next = add_chunk(arena, arena->room);
	}
	arena->next += size;
	arena->room -= size;
	return arena->next - size;
}

/* A large object gets a chunk of its own, so that the rest of the current chunk is not wasted. */
void *arena_alloc(struct arena *arena, size_t size)
{
	size_t step = (size + GAP_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	char *object = step > LARGEST_CHUNK / 8 ? add_chunk(arena, step) : take_room(arena, step);

	arena->used += size;
	ASAN_UNPOISON_MEMORY_REGION(object, size);
	return memset(object, 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size + 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
	return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_adopt(struct arena *arena, char *text)
{
	char *copy = arena_text(arena, text);

	free(text);
	return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
	return arena_adopt(arena, FORMATTED(format));
}

/* As in array_grow(), the capacity is the count rounded up to a power of two. */
void *arena_grow(struct arena *arena, void *array, size_t count, size_t element_size)
{
	if (count && !is_power_of_two(count)) {
		memset((char *)array + count * element_size, 0, element_size);
		return array;
	}
	void *larger = arena_alloc(arena, (count ? 2 * count : 1) * element_size);

	return count ? memcpy(larger, array, count * element_size) : larger;
}
