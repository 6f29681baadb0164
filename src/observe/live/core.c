/* A core dump, completed from the files that were mapped. */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "jdk/jdk.h"
#include "observe/live/live.h"

/* The ELF header, the program headers and the build ID. */
enum { IDENTITY_BYTES = 1024 };

struct core {
	struct binary elf;
	char *vm_directory;		 /* Of libjvm, as the core names it. */
	struct location *vm_replacement; /* Where its files are now; NULL if they have not moved. */
	struct location *last;		 /* Of `file`. */
	struct file file;		 /* The mapped file that was read last. */
};

/* Where the file of a mapping is. The caller frees it. */
static struct location *locate(const struct memory *memory, const struct maps_entry *entry)
{
	const struct core *core = memory->core;
	AUTO_FREE char *file = mapping_file(entry);
	const char *name = core->vm_replacement ? after_prefix(file, core->vm_directory) : NULL;

	if (name && *name == '/')
		return location_join(core->vm_replacement, name + 1);
	return sysroot_locate(&memory->sysroot, file);
}

/* A core leaves out the pages of a file that the process never wrote to. */
static bool read_mapped_file(struct memory *memory, uint64_t address, uint8_t *page)
{
	struct core *core = memory->core;
	const struct maps_entry *entry = maps_find(&memory->maps, address);
	size_t count = MEMORY_PAGE_BYTES;

	if (!entry || *entry->path != '/')
		return false;
	AUTO_FREE struct location *location = locate(memory, entry);

	if (!core->last || strcmp(location->name, core->last->name) != 0) {
		file_close(&core->file);
		free(core->last);
		core->last = location_copy(location);
		/* If it is not opened, it has no bytes. A core may name a pipe or a device. */
		if (location_find(location).is_regular)
			error_destroy(location_open(core->last, &core->file));
	}
	memset(page, 0, MEMORY_PAGE_BYTES);
	return succeeded(file_read_at(&core->file, entry->offset + (address - entry->range.start),
				      page, &count)) &&
	       count;
}

bool core_read_page(struct memory *memory, uint64_t address, uint8_t *page)
{
	const uint8_t *bytes = binary_bytes(&memory->core->elf, address, MEMORY_PAGE_BYTES);

	if (!bytes)
		return read_mapped_file(memory, address, page);
	memcpy(page, bytes, MEMORY_PAGE_BYTES);
	return true;
}

struct error *core_explain_fault(const struct memory *memory, uint64_t address)
{
	const struct maps_entry *entry = maps_find(&memory->maps, address);
	AUTO_FREE struct location *file = entry && *entry->path ? locate(memory, entry) : NULL;

	if (file)
		return error_input("%s: address 0x%" PRIx64 " is not in the core, and %s, which "
				   "was mapped there, is missing or has changed (--jdk, --root)",
				   memory->name, address, file->name);
	return error_input("%s: address 0x%" PRIx64 " is not in the core: it is damaged, or "
			   "coredump_filter left private memory out",
			   memory->name, address);
}

void core_destroy(struct core *core)
{
	file_close(&core->file);
	free(core->last);
	free(core->vm_replacement);
	free(core->vm_directory);
	binary_close(&core->elf);
	free(core);
}

/* The note is { count, page size, (start, end, offset in pages) for each, a path for each }. */
static struct error *read_file_note(const struct binary *elf, struct maps *maps)
{
	struct reader note = elf_file_note(elf, "CORE", NT_FILE);
	uint64_t word = note.word_bytes, count = reader_word(&note, 0);
	uint64_t unit = reader_word(&note, word); /* gcore counts in bytes. */

	if (!note.size)
		return error_input("%s: the core does not list its mapped files (NT_FILE), so "
				   "libjvm.so cannot be found in it",
				   note.name);
	if (count > LIMIT_MAPPINGS)
		return reader_fail(&note, 0, "over the limit of %d mapped files", LIMIT_MAPPINGS);
	uint64_t name = (2 + 3 * count) * word;

	for (uint64_t i = 0, at = 2 * word; i < count; i++, at += 3 * word) {
		const char *path = reader_string(&note, name, note.size);

		if (!path)
			return reader_fail(&note, 0, "the list of mapped files is damaged");
		*APPEND(maps->entries, maps->count) = (struct maps_entry){
			.range = { reader_word(&note, at), reader_word(&note, at + word) },
			.offset = reader_word(&note, at + 2 * word) * unit,
			.path = xstrdup(path),
		};
		name += strlen(path) + 1;
	}
	return NULL;
}

/* The segments are the map, but gcore omits some files, and only the note has names. */
static struct error *read_maps(const struct binary *elf, struct maps *maps)
{
	TRY(read_file_note(elf, maps));
	maps_sort(maps);
	size_t file_count = maps->count;

	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct binary_segment *segment = &elf->segments[i];
		struct maps_entry *entry = maps_find(&(struct maps){ maps->entries, file_count },
						     segment->addresses.start);

		if (!entry || entry->range.start != segment->addresses.start) {
			entry = APPEND(maps->entries, maps->count);
			*entry = (struct maps_entry){ segment->addresses, .path = xstrdup("") };
		}
		snprintf(entry->permissions, sizeof(entry->permissions), "%c%c%cp",
			 segment->flags & PF_R ? 'r' : '-', segment->flags & PF_W ? 'w' : '-',
			 segment->flags & PF_X ? 'x' : '-');
	}
	maps_sort(maps);
	return NULL;
}

static struct optional read_page_size(const struct binary *elf)
{
	struct reader note = elf_file_note(elf, "CORE", NT_AUXV);

	for (uint64_t at = 0; at < note.size; at += 2 * (uint64_t)note.word_bytes) {
		uint64_t value = reader_word(&note, at + note.word_bytes);

		if (reader_word(&note, at) == AT_PAGESZ && is_power_of_two(value) &&
		    value >= KIB(4) && value <= KIB(256))
			return optional_of(value);
	}
	return (struct optional){ 0 };
}

/* The names in the JVM's tables are read from the file, so no other build will do. */
static struct error *check_library(struct memory *memory)
{
	const uint8_t *dumped =
		binary_bytes(&memory->core->elf, memory->libjvm->range.start, IDENTITY_BYTES);
	uint8_t stored[MEMORY_PAGE_BYTES];

	memory->library = locate(memory, memory->libjvm);
	if (!read_mapped_file(memory, memory->libjvm->range.start, stored))
		return error_input("%s: its JVM, %s, is missing or unreadable: name a copy of that "
				   "JDK with --jdk",
				   memory->name, memory->library->name);
	if (dumped && memcmp(dumped, stored, IDENTITY_BYTES) != 0)
		return error_input("%s: %s is another build than the one that ran: name a copy of "
				   "that very JDK with --jdk",
				   memory->name, memory->library->name);
	return NULL;
}

static struct error *redirect_library(struct memory *memory, const char *path)
{
	char *directory = memory->core->vm_directory = mapping_file(memory->libjvm);
	CLEANUP(jdk_deinit) struct jdk jdk;

	*strrchr(directory, '/') = '\0';
	TRY(jdk_init(&jdk, &memory->sysroot, path, variant_by_name(basename(directory))));
	memory->core->vm_replacement = location_copy(jdk.vm_directory);
	return NULL;
}

struct error *memory_open_core(struct memory *memory, struct stream *stream, const char *jdk,
			       const struct sysroot *sysroot)
{
	struct core *core = xcalloc(1, sizeof(*core));

	core->file = FILE_CLOSED;
	memory_init(memory, xstrdup(stream->name));
	memory->core = core;
	memory->sysroot = *sysroot;
	TRY(binary_open_stream(&core->elf, stream));
	if (!core->elf.is_core)
		return error_input("%s: an ELF file, but not a core dump", memory->name);
	memory->view.cpu = core->elf.view.cpu;
	memory->page_size = read_page_size(&core->elf);
	TRY(read_maps(&core->elf, &memory->maps));
	TRY(memory_find_libjvm(memory));
	if (jdk)
		TRY(redirect_library(memory, jdk));
	return check_library(memory);
}

bool live_is_core(const struct stream *stream)
{
	return stream_starts_with(stream, ELFMAG);
}
