/*
 * Preload: fails request number SCARCE_FAIL for memory, be it an allocation or a mapping. With
 * SCARCE_LIST, it writes a line for each request to that file: the places that it came from,
 * innermost first, as offsets into the program; or as "library" and a number for a place elsewhere.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEPTH = 10, OWN_FRAMES = 2, PAGE_BYTES = 4096 };

static long doomed, requests;
static int list = -1;
static struct link_map *program;
static __thread bool listing;

__attribute__((constructor)) static void begin(void)
{
	const char *path = getenv("SCARCE_LIST");
	void *frame;

	doomed = strtol(getenv("SCARCE_FAIL") ?: "", NULL, 10);
	if (path) {
		backtrace(&frame, 1); /* The first call loads a library, which allocates. */
		program = _r_debug.r_map;
		list = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	}
	requests = 0;
	unsetenv("LD_PRELOAD"); /* A command that klassplan runs is not on trial. */
}

__attribute__((noinline)) static bool must_fail(void)
{
	if (listing)
		return false;
	if (list >= 0) {
		void *frames[DEPTH];
		char line[DEPTH * 32], *end = line;

		listing = true;
		for (int i = OWN_FRAMES, count = backtrace(frames, DEPTH); i < count; i++) {
			uintptr_t place = (uintptr_t)frames[i];
			bool ours = place >= program->l_addr && place < (uintptr_t)program->l_ld;

			end += snprintf(end, 32, ours ? "%zu " : "library%zu ",
					ours ? place - program->l_addr : place % PAGE_BYTES);
		}
		*end++ = '\n';
		if (write(list, line, (size_t)(end - line)) < 0)
			abort();
		listing = false;
	}
	if (__atomic_add_fetch(&requests, 1, __ATOMIC_RELAXED) != doomed)
		return false;
	errno = ENOMEM;
	return true;
}

#define WRAP(name, failure, parameters, arguments)                          \
	void *name parameters;                                              \
	void *name parameters                                               \
	{                                                                   \
		static __typeof__(name) *real;                              \
                                                                            \
		real = real ?: (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
		return must_fail() ? failure : real arguments;              \
	}

/* NOLINTBEGIN(readability-*) */
WRAP(malloc, NULL, (size_t size), (size))
WRAP(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, NULL, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(mmap, (void *)-1, (void *to, size_t size, int access, int flags, int fd, long at),
     (to, size, access, flags, fd, at))
WRAP(mmap64, (void *)-1, (void *to, size_t size, int access, int flags, int fd, off64_t at),
     (to, size, access, flags, fd, at))
/* NOLINTEND(readability-*) */
