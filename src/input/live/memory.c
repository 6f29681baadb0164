#include "input/live/memory.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/reader.h"

enum { CACHE_PAGES = 127 }; /* Odd, since what the JVM reserves is aligned to powers of two. */

struct cached_page {
	uint64_t address; /* 0: empty. Nothing is ever mapped there. */
	uint8_t bytes[MEMORY_PAGE_BYTES];
};

/* The bytes from `address` to the end of its page, or NULL. */
static const uint8_t *bytes_at(struct memory *memory, uint64_t address, size_t *count)
{
	uint64_t start = align_down(address, MEMORY_PAGE_BYTES);
	struct cached_page *page = &memory->cache[start / MEMORY_PAGE_BYTES % CACHE_PAGES];

	if (start && page->address != start)
		page->address = memory->source->read_page(memory, start, page->bytes) ? start : 0;
	if (!start || !page->address) {
		memory->fault = optional_of(optional_or(memory->fault, start));
		return NULL;
	}
	*count = MEMORY_PAGE_BYTES - (address - start);
	return page->bytes + (address - start);
}

bool memory_read(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0, count; done < size; done += count) {
		const uint8_t *bytes = bytes_at(memory, address + done, &count);

		if (!bytes) {
			memset(buffer, 0, size);
			return false;
		}
		count = min_u64(count, size - done);
		memcpy((uint8_t *)buffer + done, bytes, count);
	}
	return true;
}

/* Address 0 stands for a field that this JVM lacks, so it is no fault. */
static uint64_t read_uint(struct view *view, uint64_t address, unsigned width)
{
	uint8_t bytes[sizeof(uint64_t)] = { 0 };
	struct reader reader = { .bytes = bytes,
				 .size = width,
				 .big_endian = view->cpu->big_endian };

	if (address)
		memory_read((struct memory *)view, address, bytes, width);
	return reader_uint(&reader, 0, width);
}

/* A longer string than the buffer holds is cut. */
static const char *read_string(struct view *view, uint64_t address)
{
	struct memory *memory = (struct memory *)view;
	size_t length = 0, room, count;

	do {
		const uint8_t *bytes = address ? bytes_at(memory, address + length, &room) : NULL;

		if (!bytes)
			return NULL;
		room = min_u64(room, sizeof(memory->string) - 1 - length);
		count = strnlen((const char *)bytes, room);
		memcpy(memory->string + length, bytes, count);
		length += count;
	} while (count && count == room);
	memory->string[length] = '\0';
	return memory->string;
}

void memory_init(struct memory *memory, char *name, const struct memory_source *source, void *state)
{
	*memory = (struct memory){
		.view = { NULL, read_uint, view_word, read_string },
		.source = source,
		.state = state,
		.cache = xcalloc(CACHE_PAGES, sizeof(struct cached_page)),
	};
	memory->name = name;
}

void memory_close(struct memory *memory)
{
	if (memory->source)
		memory->source->release(memory->state);
	free(memory->state);
	free(memory->cache);
	error_destroy(memory->denied);
	free(memory->library);
	maps_deinit(&memory->maps);
	free(memory->name);
}

struct error *memory_check(const struct memory *memory)
{
	return memory->fault.set ? memory->source->explain(memory, memory->fault.value) : NULL;
}

struct error *memory_forgive(struct memory *memory)
{
	uint8_t page[MEMORY_PAGE_BYTES];

	if (memory->fault.set &&
	    memory->source->read_page(memory, memory->libjvm->range.start, page))
		memory->fault = (struct optional){ 0 };
	return memory_check(memory);
}

char *mapping_file(const struct maps_entry *entry)
{
	size_t mark = has_suffix(entry->path, MAPPING_DELETED) ? strlen(MAPPING_DELETED) : 0;

	return xstrndup(entry->path, strlen(entry->path) - mark);
}

struct error *memory_find_libjvm(struct memory *memory)
{
	for (size_t i = 0; i < memory->maps.count; i++) {
		const struct maps_entry *entry = &memory->maps.entries[i];
		AUTO_FREE char *file = mapping_file(entry);

		if (!entry->offset && has_suffix(file, "/libjvm.so")) {
			memory->libjvm = entry;
			return NULL;
		}
	}
	return error_input("%s: not a JVM: it has no libjvm.so loaded", memory->name);
}

/*
 * A symbol is looked up as the dynamic linker does it. The tables in memory are always those of the
 * running build, whereas its file may be out of reach, or replaced by an update.
 */

enum { MAX_STEPS = 4096 }; /* Bounds the walks of damaged tables. */

struct tables {
	struct view *view;
	uint64_t bias, symbols, names, gnu_hash, hash;
};

/* Where the dynamic section is, relative to the library's start; 0 if it has none. */
static uint64_t find_dynamic(struct memory *memory)
{
	_Alignas(uint64_t) char head[MEMORY_PAGE_BYTES];
	uint64_t address = 0;
	GElf_Phdr header;

	memory_read(memory, memory->libjvm->range.start, head, sizeof(head));
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(head, sizeof(head));

	for (int i = 0; !address && gelf_getphdr(elf, i, &header); i++)
		address = header.p_type == PT_DYNAMIC ? header.p_vaddr : 0;
	elf_end(elf);
	return address;
}

static void read_dynamic(struct tables *tables, uint64_t entry)
{
	uint64_t word = tables->view->cpu->word_bytes, tag;

	for (int i = 0; i < MAX_STEPS && (tag = view_word(tables->view, entry)); i++) {
		uint64_t value = view_word(tables->view, entry + word);
		/* Some dynamic linkers relocate these entries in place, and others do not. */
		uint64_t address = value < tables->bias ? tables->bias + value : value;

		if (tag == DT_SYMTAB)
			tables->symbols = address;
		else if (tag == DT_STRTAB)
			tables->names = address;
		else if (tag == DT_GNU_HASH)
			tables->gnu_hash = address;
		else if (tag == DT_HASH)
			tables->hash = address;
		entry += 2 * word;
	}
}

/* The address of symbol number `index` if it is called `name`, else 0. */
static uint64_t try_symbol(const struct tables *tables, uint64_t index, const char *name)
{
	struct view *view = tables->view;
	bool wide = view->cpu->word_bytes == 8;
	uint64_t symbol = tables->symbols + index * (wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	uint64_t value = wide ? offsetof(Elf64_Sym, st_value) : offsetof(Elf32_Sym, st_value);
	const char *found = view->string(view, tables->names + view_uint(view, symbol, 4));

	return found && !strcmp(found, name) ? tables->bias + view_word(view, symbol + value) : 0;
}

/* The table is { bucket count, first index, filter words, shift, filter, buckets, chains }. */
static uint64_t search_gnu_hash(const struct tables *tables, const char *name)
{
	struct view *view = tables->view;
	uint64_t bucket_count = view_uint(view, tables->gnu_hash, 4);
	uint64_t first = view_uint(view, tables->gnu_hash + 4, 4);
	uint64_t buckets = tables->gnu_hash + 16 +
			   view_uint(view, tables->gnu_hash + 8, 4) * view->cpu->word_bytes;
	uint64_t index =
		bucket_count ? view_uint(view, buckets + 4 * (elf_gnu_hash(name) % bucket_count), 4)
			     : 0;

	for (int i = 0; index && i < MAX_STEPS; i++, index++) {
		uint64_t address = try_symbol(tables, index, name);
		bool last = view_uint(view, buckets + 4 * (bucket_count + index - first), 4) & 1;

		if (address || last)
			return address;
	}
	return 0;
}

/* The older table has the count of symbols in its second word, and libjvm exports few. */
static uint64_t search_all(const struct tables *tables, const char *name)
{
	uint64_t count = tables->hash ? view_uint(tables->view, tables->hash + 4, 4) : 0;
	uint64_t address = 0;

	for (uint64_t index = 1; !address && index < min_u64(count, MAX_STEPS); index++)
		address = try_symbol(tables, index, name);
	return address;
}

uint64_t memory_symbol(struct memory *memory, const char *name)
{
	struct tables tables = { &memory->view, .bias = memory->libjvm->range.start };
	uint64_t dynamic = find_dynamic(memory);

	if (!dynamic)
		return 0;
	read_dynamic(&tables, tables.bias + dynamic);
	return tables.gnu_hash ? search_gnu_hash(&tables, name) : search_all(&tables, name);
}
