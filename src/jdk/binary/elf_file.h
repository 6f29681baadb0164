/* An ELF file of any CPU, read by address: a shared library as if it were loaded at 0, or a core.
 */
#pragma once

#include <gelf.h>

#include "base/reader.h"
#include "io/input_cache.h"
#include "io/stream.h"
#include "io/sysroot/sysroot.h"
#include "jdk/binary/dynamic.h"

struct elf_file_segment {
	struct range addresses; /* First, for range_order(). */
	uint64_t file_offset, file_size;
	unsigned flags; /* PF_R, PF_W and PF_X. */
};

struct elf_file {
	struct view view; /* What lies outside the file, .bss included, reads as 0 or NULL. */
	struct file file;
	Elf *elf;
	bool is_core;
	struct reader reader;		   /* The whole file. */
	struct elf_file_segment *segments; /* Ascending. */
	size_t segment_count;
	const struct elf_file_segment *last_used; /* Most reads follow one of the same segment. */
	struct dynamic dynamic;
	uint64_t interpreter;	/* The address of the path of its dynamic loader, or 0. */
	struct range constants; /* File offsets of .rodata; of the whole file if there is none. */
};

/* Call elf_file_close() even if this fails. `location` must outlive the file; `cache` may be NULL.
 */
MUST_USE struct error *elf_file_open(struct elf_file *elf, const struct location *location,
				     struct input_cache *cache);
MUST_USE struct error *elf_file_open_stream(struct elf_file *elf, struct stream *stream);
void elf_file_close(struct elf_file *elf);

/* The `size` bytes at `address`, or NULL unless the file has them all. */
const uint8_t *elf_file_bytes(struct elf_file *elf, uint64_t address, uint64_t size);

/* A reader over the first note of that type whose owner is `owner`; an empty one if there is none.
 */
struct reader elf_file_note(const struct elf_file *elf, const char *owner, unsigned type);

/* The address of an exported symbol; 0 if it is absent. */
uint64_t elf_file_symbol(struct elf_file *elf, const char *name);

/* The address of a variable of `size` bytes, which need not be exported; 0 if it is absent. */
uint64_t elf_file_object(struct elf_file *elf, const char *name, uint64_t size);
