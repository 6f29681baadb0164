/* The ELF side of `struct binary`. */
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "jdk/binary/binary.h"

enum { NOTE_SEGMENTS = 8 }; /* So many are searched; a core has one. */

static struct error *elf_error(const struct binary *elf)
{
	return error_input("%s: damaged or cut ELF file: %s", elf->file.name, elf_errmsg(-1));
}

static struct error *read_segments(struct binary *elf)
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
		*APPEND(elf->segments, elf->segment_count) = (struct binary_segment){
			range_at(header.p_vaddr, header.p_memsz),
			header.p_offset,
			header.p_filesz,
			header.p_flags,
		};
	}
	SORT(elf->segments, elf->segment_count, range_order);
	elf->dynamic = dynamic_read(&elf->view, 0, dynamic);
	return NULL;
}

static void find_constants(struct binary *elf)
{
	size_t names = 0;

	elf_getshdrstrndx(elf->elf, &names);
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

struct error *elf_file_read(struct binary *elf)
{
	const char *path = elf->file.name;
	GElf_Ehdr header;
	size_t size;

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
	elf->constants = (struct range){ 0, size };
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

struct reader elf_file_note(const struct binary *elf, const char *owner, unsigned type)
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
uint64_t elf_file_object(struct binary *elf, const char *name, uint64_t size)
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
