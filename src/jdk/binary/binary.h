/*
 * A file of any CPU, read by address: an ELF library as if it were loaded at 0, a core dump, or a
 * Windows DLL as if it were loaded at its preferred base.
 */
#pragma once

#include <gelf.h>

#include "base/reader.h"
#include "io/input_cache.h"
#include "io/stream.h"
#include "jdk/binary/dynamic.h"

/* An ELF segment, or a section of a DLL. */
struct binary_segment {
	struct range addresses; /* First, for range_order(). */
	uint64_t file_offset, file_size;
	unsigned flags; /* PF_R, PF_W and PF_X. */
};

/* It points into itself, so it cannot be moved. */
struct binary {
	struct view view; /* What lies outside the file, .bss included, reads as 0 or NULL. */
	struct file file;
	struct reader reader;		 /* The whole file. */
	struct binary_segment *segments; /* Ascending. */
	size_t segment_count;
	const struct binary_segment *last_used; /* Most reads follow one of the same segment. */
	struct range constants; /* File offsets of .rodata or .rdata; else of the whole file. */

	Elf *elf; /* NULL for a DLL. */
	bool is_core;
	struct dynamic dynamic;
	uint64_t interpreter; /* The address of the path of its dynamic loader, or 0. */

	/* Of a DLL. */
	uint64_t image_base;
	uint64_t exports; /* The address of the export directory, or 0. */
};

/*
 * A name that ends in .dll is a DLL, and all else is ELF. Call binary_close() even if these fail.
 * `location` must outlive the file; `cache` may be NULL.
 */
MUST_USE struct error *binary_open(struct binary *binary, const struct location *location,
				   struct input_cache *cache);
MUST_USE struct error *binary_open_stream(struct binary *binary, struct stream *stream);
void binary_close(struct binary *binary);

/* The `size` bytes at `address`, or NULL unless the file has them all. */
const uint8_t *binary_bytes(struct binary *binary, uint64_t address, uint64_t size);

/* The address of an exported symbol; 0 if it is absent. */
uint64_t binary_symbol(struct binary *binary, const char *name);

/* Where these bytes next occur among the constants, or NULL. `previous` is NULL at first. */
const char *binary_find_constant(const struct binary *binary, const char *previous,
				 const char *bytes, size_t size);

/* elf_file.c */
MUST_USE struct error *elf_file_read(struct binary *elf);

/* A reader over the first note of that type and owner; an empty one if there is none. */
struct reader elf_file_note(const struct binary *elf, const char *owner, unsigned type);

/* The address of a variable of `size` bytes, which need not be exported; 0 if it is absent. */
uint64_t elf_file_object(struct binary *elf, const char *name, uint64_t size);

/* pe_file.c */
MUST_USE struct error *pe_file_read(struct binary *pe);
uint64_t pe_file_export(struct binary *pe, const char *name);
