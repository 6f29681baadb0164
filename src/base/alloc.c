#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

void *allocated(void *pointer)
{
	if (!pointer) {
		fputs("klassplan: out of memory\n", stderr);
		exit(2);
	}
	return pointer;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return allocated(strndup(text, length));
}

void text_replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

char *xvformat(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
	return FORMATTED(format);
}

/* The capacity is never stored: it is the count rounded up to a power of two. */
void *array_grow(void *array, size_t count, size_t element_size)
{
	if (!count || is_power_of_two(count))
		array = allocated(reallocarray(array, count ? 2 * count : 1, element_size));
	memset((char *)array + count * element_size, 0, element_size);
	return array;
}

void free_indirect(void *pointer_to_pointer)
{
	free(*(void **)pointer_to_pointer);
}
