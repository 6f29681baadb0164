#include "jdk/binary/elf_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "io/limits.h"

enum {
	STRING_LIMIT = 4096,
	NOTE_SEGMENTS = 8, /* So many are searched; a core has one. */
};

static struct error *elf_error(const struct elf_file *elf)
{
	return error_input("%s: damaged or cut ELF file: %s", elf->file.name, elf_errmsg(-1));
}

static struct error *read_segments(struct elf_file *elf)
{
	uint64_t dynamic = 0;
	size_t count;

	if (elf_getphdrnum(elf->elf, &count))
		return elf_error(elf);
	if (count > LIMIT_MAPPINGS)
		return error_input("%s: over the limit of %d segments", elf->file.name,
				   LIMIT_MAPPINGS);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf->elf, (int)i, &header))
			return elf_error(elf);
		if (add_saturated(header.p_offset, header.p_filesz) > elf->reader.size)
			return reader_fail(&elf->reader, elf->reader.size,
					   "the %s is cut short: segment %zu ends past its end",
					   elf->is_core ? "core" : "file", i);
		if (header.p_type == PT_DYNAMIC)
			dynamic = header.p_vaddr;
		if (header.p_type == PT_INTERP)
			elf->interpreter = header.p_vaddr;
		if (header.p_type != PT_LOAD)
			continue;
		*APPEND(elf->segments, elf->segment_count) = (struct elf_file_segment){
			range_at(header.p_vaddr, header.p_memsz),
			header.p_offset,
			header.p_filesz,
			header.p_flags,
		};
	}
	if (elf->segment_count)
		qsort(elf->segments, elf->segment_count, sizeof(*elf->segments), range_order);
	elf->dynamic = dynamic_read(&elf->view, 0, dynamic);
	return NULL;
}

static void find_constants(struct elf_file *elf)
{
	size_t names = 0;

	elf_getshdrstrndx(elf->elf, &names);
	elf->constants = (struct range){ 0, elf->reader.size };
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf->elf, names, header.sh_name)
					   : NULL;

		if (name && !strcmp(name, ".rodata"))
			elf->constants = range_intersect(
				elf->constants, range_at(header.sh_offset, header.sh_size));
	}
}

/* Past the end of the file unless it has `size` bytes at the address. */
static uint64_t offset_of(struct elf_file *elf, uint64_t address, uint64_t size)
{
	const struct elf_file_segment *segment = elf->last_used;

	if (!segment || !range_contains(segment->addresses, address))
		segment =
			range_search(elf->segments, elf->segment_count, sizeof(*segment), address);
	elf->last_used = segment;
	if (!address || !segment)
		return UINT64_MAX;
	uint64_t within = address - segment->addresses.start;

	return add_saturated(within, size) <= segment->file_size ? segment->file_offset + within
								 : UINT64_MAX;
}

static uint64_t read_uint(struct view *view, uint64_t address, unsigned width)
{
	struct elf_file *elf = (struct elf_file *)view;

	return reader_uint(&elf->reader, offset_of(elf, address, width), width);
}

/* A linker either stores the addend in place as well, or leaves the word 0. */
static uint64_t read_pointer(struct view *view, uint64_t address)
{
	return view_word(view, address)
		       ?: dynamic_addend(&((struct elf_file *)view)->dynamic, address);
}

static const char *read_string(struct view *view, uint64_t address)
{
	struct elf_file *elf = (struct elf_file *)view;

	return reader_string(&elf->reader, offset_of(elf, address, 1), STRING_LIMIT);
}

static struct error *read_file(struct elf_file *elf)
{
	const char *path = elf->file.name;
	GElf_Ehdr header;
	size_t size;

	if (!elf->file.size)
		return error_input("%s: the file is empty", path);
	elf_version(EV_CURRENT);
	errno = 0;
	elf->elf = elf_begin(elf->file.fd, ELF_C_READ_MMAP, NULL);
	errno_unless_host_failed(path); /* libelf would go on, or blame the file. */
	if (!elf->elf)
		return elf_error(elf);
	if (!gelf_getehdr(elf->elf, &header))
		return error_input("%s: offset 0x0: not an ELF file", path);
	elf->reader = (struct reader){
		.name = path,
		.bytes = (const uint8_t *)elf_rawfile(elf->elf, &size),
		.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
		.word_bytes = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
	};
	if (!elf->reader.bytes)
		return error_input("%s: %s", path, elf_errmsg(-1));
	elf->reader.size = size;
	elf->is_core = header.e_type == ET_CORE;
	elf->view.cpu =
		cpu_by_elf(header.e_machine, elf->reader.word_bytes, elf->reader.big_endian);
	if (!elf->view.cpu)
		return error_input("%s: there are no rules for its CPU (ELF machine %u)", path,
				   header.e_machine);
	TRY(read_segments(elf));
	if (!elf->is_core)
		find_constants(elf);
	return NULL;
}

struct error *elf_file_open(struct elf_file *elf, const struct location *location,
			    struct input_cache *cache)
{
	*elf = (struct elf_file){ .view = { NULL, read_uint, read_pointer, read_string } };
	return input_cache_open(cache, location, &elf->file) ?: read_file(elf);
}

struct error *elf_file_open_stream(struct elf_file *elf, struct stream *stream)
{
	*elf = (struct elf_file){ .view = { NULL, read_uint, read_pointer, read_string } };
	return stream_to_file(stream, &elf->file) ?: read_file(elf);
}

void elf_file_close(struct elf_file *elf)
{
	elf_end(elf->elf);
	free(elf->segments);
	file_close(&elf->file);
}

const uint8_t *elf_file_bytes(struct elf_file *elf, uint64_t address, uint64_t size)
{
	return reader_bytes(&elf->reader, offset_of(elf, address, size), size);
}

static bool find_note(Elf_Data *notes, const char *owner, unsigned type, struct reader *found)
{
	const char *bytes = notes->d_buf;
	size_t name, contents;
	GElf_Nhdr note;

	for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &contents));) {
		if (note.n_type != type || note.n_namesz != strlen(owner) + 1 ||
		    memcmp(bytes + name, owner, note.n_namesz) != 0)
			continue;
		found->bytes = (const uint8_t *)bytes + contents;
		found->size = note.n_descsz;
		found->origin = contents;
		return true;
	}
	return false;
}

struct reader elf_file_note(const struct elf_file *elf, const char *owner, unsigned type)
{
	struct reader found = { .name = elf->reader.name,
				.big_endian = elf->reader.big_endian,
				.word_bytes = elf->reader.word_bytes };
	GElf_Phdr header;

	for (int i = 0, seen = 0; seen < NOTE_SEGMENTS && gelf_getphdr(elf->elf, i, &header); i++) {
		if (header.p_type != PT_NOTE)
			continue;
		Elf_Data *notes = elf_getdata_rawchunk(elf->elf, (int64_t)header.p_offset,
						       header.p_filesz, ELF_T_NHDR);

		seen++;
		if (notes && find_note(notes, owner, type, &found)) {
			found.origin += header.p_offset;
			break;
		}
	}
	return found;
}

/* The size spares the reading of nearly all names. */
uint64_t elf_file_object(struct elf_file *elf, const char *name, uint64_t size)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		Elf_Data *symbols = elf_getdata(section, NULL);

		for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
			if (symbol.st_size != size)
				continue;
			const char *found = elf_strptr(elf->elf, header.sh_link, symbol.st_name);

			if (found && !strcmp(found, name))
				return symbol.st_value;
		}
		break; /* ELF allows one table of each type. */
	}
	return 0;
}

uint64_t elf_file_symbol(struct elf_file *elf, const char *name)
{
	return dynamic_symbol(&elf->dynamic, name);
}
