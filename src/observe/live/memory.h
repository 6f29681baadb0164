/*
 * The memory of a running process or of a core dump, read a page at a time. A process is never
 * attached to, stopped or signalled. A read that fails gives zeros and is remembered, so a run of
 * reads needs one memory_check().
 */
#pragma once

#include "base/number.h"
#include "io/stream.h"
#include "io/sysroot/sysroot.h"
#include "jdk/binary/view.h"
#include "observe/maps.h"

enum {
	MEMORY_PAGE_BYTES = 4096, /* No CPU has smaller pages. */
	MEMORY_STRING_BYTES = 8192,
};

/* A zeroed one may be closed. */
struct memory {
	struct view view; /* Its CPU is that of libjvm. */
	char *name;	  /* "process 1234", or the core's. */
	struct maps maps;
	const struct maps_entry *libjvm; /* The first mapping of libjvm.so. */
	struct location *library;	 /* For a process, the file may be gone or replaced. */
	struct sysroot sysroot;		 /* Of the paths in the map. */
	struct label proc_root;		 /* The root of `sysroot`, in a container. */
	struct optional page_size;
	struct error *denied; /* Why only the map can be had; else NULL. */

	struct core *core;     /* NULL for a process. */
	struct optional fd;    /* Of a process's memory. */
	struct optional fault; /* The first page that could not be read. */
	struct cached_page *cache;
	char string[MEMORY_STRING_BYTES];
};

/* Fails unless libjvm is among the mappings. Call memory_close() even then. */
MUST_USE struct error *memory_open_process(struct memory *memory, unsigned pid);

/*
 * Likewise. A core lacks what its files still hold, so they are looked for in `sysroot`, and libjvm
 * and its archives in `jdk`, unless `jdk` is NULL.
 */
MUST_USE struct error *memory_open_core(struct memory *memory, struct stream *stream,
					const char *jdk, const struct sysroot *sysroot);
void memory_close(struct memory *memory);

bool memory_read(struct memory *memory, uint64_t address, void *buffer, size_t size);

/* An error if any read so far has failed. */
MUST_USE struct error *memory_check(const struct memory *memory);

/* Forgets failed reads, for pointers that may lead anywhere. Fails if the process has exited. */
MUST_USE struct error *memory_forgive(struct memory *memory);

/* The address of a symbol that libjvm exports, from its tables in memory; 0 if it has none. */
uint64_t memory_symbol(struct memory *memory, const char *name);

/* The CPU of libjvm, which under an emulator is not the host's; NULL if it has no rules. */
const struct cpu *memory_libjvm_cpu(struct memory *memory);

/* For the two openers: starts `memory` off, taking over `name`. */
void memory_init(struct memory *memory, char *name);

/* For the two openers: sets `libjvm`, once there are maps. */
MUST_USE struct error *memory_find_libjvm(struct memory *memory);

/* core.c, for memory.c */
bool core_read_page(struct memory *memory, uint64_t address, uint8_t *page);
struct error *core_explain_fault(const struct memory *memory, uint64_t address);
void core_destroy(struct core *core);

/* What the kernel appends to the path of a file that is no longer there. */
#define MAPPING_DELETED " (deleted)"

/* The path of a mapping without that mark. The caller frees it. */
char *mapping_file(const struct maps_entry *entry);
