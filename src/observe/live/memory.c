#include "observe/live/memory.h"

#include <errno.h>
#include <gelf.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/reader.h"
#include "jdk/binary/dynamic.h"

enum { CACHE_PAGES = 127 }; /* Odd, since what the JVM reserves is aligned to powers of two. */

struct cached_page {
	uint64_t address; /* 0: empty. Nothing is ever mapped there. */
	uint8_t bytes[MEMORY_PAGE_BYTES];
};

static ssize_t read_process(const struct memory *memory, uint64_t address, void *buffer,
			    size_t size)
{
	ssize_t count = pread64((int)memory->fd.value, buffer, size, (off64_t)address);

	if (count < 0 && errno != EIO) /* EIO is the answer for an address that is not mapped. */
		errno_unless_host_failed(memory->name);
	return count;
}

static bool read_page(struct memory *memory, uint64_t address, uint8_t *page)
{
	if (memory->core)
		return core_read_page(memory, address, page);
	return read_process(memory, address, page, MEMORY_PAGE_BYTES) == MEMORY_PAGE_BYTES;
}

/* The bytes from `address` to the end of its page, or NULL. */
static const uint8_t *bytes_at(struct memory *memory, uint64_t address, size_t *count)
{
	uint64_t start = align_down(address, MEMORY_PAGE_BYTES);
	struct cached_page *page = &memory->cache[start / MEMORY_PAGE_BYTES % CACHE_PAGES];

	if (start && page->address != start)
		page->address = read_page(memory, start, page->bytes) ? start : 0;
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

void memory_init(struct memory *memory, char *name)
{
	*memory = (struct memory){
		.view = { NULL, read_uint, view_word, read_string },
		.cache = xcalloc(CACHE_PAGES, sizeof(struct cached_page)),
	};
	memory->name = name;
}

void memory_close(struct memory *memory)
{
	if (memory->core)
		core_destroy(memory->core);
	if (memory->fd.set)
		close((int)memory->fd.value);
	free(memory->cache);
	error_destroy(memory->denied);
	free(memory->library);
	maps_deinit(&memory->maps);
	free(memory->name);
}

struct error *memory_check(const struct memory *memory)
{
	uint8_t byte;

	if (!memory->fault.set)
		return NULL;
	if (memory->core)
		return core_explain_fault(memory, memory->fault.value);
	/* An address that is not mapped gives an error; any address of a dead process, nothing. */
	if (!read_process(memory, memory->libjvm->range.start, &byte, 1))
		return error_input("%s: it exited while it was being read", memory->name);
	return error_input("%s: the JVM's own data points to 0x%" PRIx64
			   ", which is not mapped: it may still be starting",
			   memory->name, memory->fault.value);
}

struct error *memory_forgive(struct memory *memory)
{
	uint8_t page[MEMORY_PAGE_BYTES];

	if (memory->fault.set && read_page(memory, memory->libjvm->range.start, page))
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

		if (!entry->offset &&
		    text_matches(entry->path, "*/libjvm.so|*/libjvm.so" MAPPING_DELETED)) {
			memory->libjvm = entry;
			return NULL;
		}
	}
	return error_input("%s: not a JVM: it has no libjvm.so loaded", memory->name);
}

/* libjvm's headers, over a copy of its first page. The caller ends the result. */
static Elf *open_headers(struct memory *memory, uint64_t page[MEMORY_PAGE_BYTES / 8])
{
	memory_read(memory, memory->libjvm->range.start, page, MEMORY_PAGE_BYTES);
	elf_version(EV_CURRENT);
	return elf_memory((char *)page, MEMORY_PAGE_BYTES);
}

const struct cpu *memory_libjvm_cpu(struct memory *memory)
{
	uint64_t page[MEMORY_PAGE_BYTES / 8];
	Elf *elf = open_headers(memory, page);
	GElf_Ehdr header;
	bool found = gelf_getehdr(elf, &header);

	elf_end(elf);
	return found ? cpu_by_elf(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
				  header.e_ident[EI_DATA] == ELFDATA2MSB)
		     : NULL;
}

/*
 * A symbol is looked up as the dynamic linker does it. The tables in memory are always those of the
 * running build, whereas its file may be out of reach, or replaced by an update.
 */
uint64_t memory_symbol(struct memory *memory, const char *name)
{
	uint64_t page[MEMORY_PAGE_BYTES / 8], section = 0;
	Elf *elf = open_headers(memory, page);
	GElf_Phdr header;

	for (int i = 0; !section && gelf_getphdr(elf, i, &header); i++)
		section = header.p_type == PT_DYNAMIC ? header.p_vaddr : 0;
	elf_end(elf);
	struct dynamic dynamic = dynamic_read(&memory->view, memory->libjvm->range.start, section);

	return dynamic_symbol(&dynamic, name);
}
