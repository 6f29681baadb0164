/* Allocation that never returns NULL: a run that is out of memory ends with status 2. */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "base/util.h"

#define AUTO_FREE CLEANUP(free_indirect)

/*
 * Grows `array` by one zeroed element, counts it in `count` and yields its address.
 * Start from NULL and 0; an append may move the array.
 */
#define APPEND(array, count) \
	((array) = array_grow((array), (count), sizeof(*(array))), &(array)[(count)++])

/* qsort(), which must not be given the NULL of an empty array. */
#define SORT(array, count, compare) \
	((count) ? qsort((array), (count), sizeof(__typeof__(*(array))), (compare)) : (void)0)

/* Passes on what an allocating library call returned, unless it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));

/* Frees `*text` and puts `with`, which may be made from it, in its place. */
void text_replace(char **text, char *with);

char *xformat(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list args) PRINTF(1, 0) __attribute__((returns_nonnull));

/* In a function with a printf() format as its last parameter: the text. The caller frees it. */
#define FORMATTED(format)                              \
	({                                             \
		va_list args_;                         \
		va_start(args_, format);               \
		char *text_ = xvformat(format, args_); \
		va_end(args_);                         \
		text_;                                 \
	})

void *array_grow(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));
void free_indirect(void *pointer_to_pointer);
