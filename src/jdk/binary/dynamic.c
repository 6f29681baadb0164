#include "jdk/binary/dynamic.h"

#include <libelf.h>
#include <string.h>

enum { MAX_STEPS = 4096 }; /* Bounds the walks of damaged tables. */

struct dynamic dynamic_read(struct view *view, uint64_t bias, uint64_t segment)
{
	struct dynamic dynamic = { view, bias, segment ? bias + segment : 0 };
	uint64_t word = view->cpu->word_bytes, entry = bias + segment, tag;

	for (int i = 0; segment && i < MAX_STEPS && (tag = view_word(view, entry)); i++) {
		uint64_t value = view_word(view, entry + word);
		/* Some dynamic linkers relocate these entries in place, and others do not. */
		uint64_t address = value < bias ? bias + value : value;

		if (tag == DT_SYMTAB)
			dynamic.symbols = address;
		else if (tag == DT_STRTAB)
			dynamic.names = address;
		else if (tag == DT_GNU_HASH)
			dynamic.gnu_hash = address;
		else if (tag == DT_HASH)
			dynamic.hash = address;
		else if (tag == DT_RELA)
			dynamic.relocations = address;
		else if (tag == DT_RELASZ)
			dynamic.relocation_bytes = value;
		entry += 2 * word;
	}
	return dynamic;
}

/* The address of symbol number `index` if it is called `name`, else 0. */
static uint64_t try_symbol(const struct dynamic *dynamic, uint64_t index, const char *name)
{
	struct view *view = dynamic->view;
	bool wide = view->cpu->word_bytes == 8;
	uint64_t symbol = dynamic->symbols + index * (wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	uint64_t value = wide ? offsetof(Elf64_Sym, st_value) : offsetof(Elf32_Sym, st_value);
	const char *found = view->string(view, dynamic->names + view_uint(view, symbol, 4));

	return found && !strcmp(found, name) ? dynamic->bias + view_word(view, symbol + value) : 0;
}

/* The table is { bucket count, first index, filter words, shift, filter, buckets, chains }. */
static uint64_t search_gnu_hash(const struct dynamic *dynamic, const char *name)
{
	struct view *view = dynamic->view;
	uint64_t bucket_count = view_uint(view, dynamic->gnu_hash, 4);
	uint64_t first = view_uint(view, dynamic->gnu_hash + 4, 4);
	uint64_t buckets = dynamic->gnu_hash + 16 +
			   view_uint(view, dynamic->gnu_hash + 8, 4) * view->cpu->word_bytes;
	uint64_t index =
		bucket_count ? view_uint(view, buckets + 4 * (elf_gnu_hash(name) % bucket_count), 4)
			     : 0;

	for (int i = 0; index && i < MAX_STEPS; i++, index++) {
		uint64_t address = try_symbol(dynamic, index, name);
		bool last = view_uint(view, buckets + 4 * (bucket_count + index - first), 4) & 1;

		if (address || last)
			return address;
	}
	return 0;
}

/*
 * The older table is { bucket count, symbol count, ... }, and libjvm exports few. Its entries have
 * 4 bytes, but 8 on s390x. That is big-endian, and so begins with a 0, which no bucket count is.
 */
static uint64_t search_all(const struct dynamic *dynamic, const char *name)
{
	unsigned width = view_uint(dynamic->view, dynamic->hash, 4) ? 4 : 8;
	uint64_t count = view_uint(dynamic->view, dynamic->hash + width, width);
	uint64_t address = 0;

	for (uint64_t index = 1; !address && index < min_u64(count, MAX_STEPS); index++)
		address = try_symbol(dynamic, index, name);
	return address;
}

uint64_t dynamic_symbol(const struct dynamic *dynamic, const char *name)
{
	if (dynamic->gnu_hash)
		return search_gnu_hash(dynamic, name);
	return dynamic->hash ? search_all(dynamic, name) : 0;
}

/* An entry is { address, type, addend }. Linkers put the relative ones first, by address. */
uint64_t dynamic_addend(const struct dynamic *dynamic, uint64_t address)
{
	struct view *view = dynamic->view;
	uint64_t word = view->cpu->word_bytes;
	uint64_t low = 0, high = dynamic->relocation_bytes / (3 * word);

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t entry = dynamic->relocations + middle * 3 * word;
		uint64_t place = view_word(view, entry);

		if (place > address ||
		    view_word(view, entry + word) != view->cpu->relative_relocation)
			high = middle;
		else if (place < address)
			low = middle + 1;
		else
			return view_word(view, entry + 2 * word);
	}
	return 0;
}
