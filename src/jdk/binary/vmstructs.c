#include "jdk/binary/vmstructs.h"

#include <string.h>

#include "io/limits.h"

static bool points_at(struct view *view, uint64_t pointer_address, const char *text)
{
	return !strcmp(view_text(view, pointer_address) ?: "", text);
}

/*
 * An entry is { type, field, type string, i32 is_static, u64 offset, address }. The library exports
 * its stride too, but that is only set at load time. A NULL `field` finds the type's first entry.
 */
static uint64_t find_entry(const struct vmstructs *structs, const char *type, const char *field)
{
	struct view *view = structs->view;
	uint64_t word = view->cpu->word_bytes;
	uint64_t stride = align_up(5 * word + 8, view_packs_u64(view) ? 4 : 8);
	uint64_t entry = structs->table, other_type = 0;

	for (int i = 0; entry && i < LIMIT_TABLE_ENTRIES; i++, entry += stride) {
		uint64_t type_name = view_pointer(view, entry);

		if (!type_name)
			break;
		/* The fields of one type follow each other, and share its name. */
		if (type_name == other_type || !points_at(view, entry, type))
			other_type = type_name;
		else if (!field || points_at(view, entry + word, field))
			return entry;
	}
	return 0;
}

/* The address of an entry's offset, or 0. */
static uint64_t find_offset(const struct vmstructs *structs, const char *type, const char *field)
{
	uint64_t entry = find_entry(structs, type, field);

	return entry ? entry + UINT64_C(4) * structs->view->cpu->word_bytes : 0;
}

uint64_t vmstructs_static(const struct vmstructs *structs, const char *type, const char *field)
{
	uint64_t offset = find_offset(structs, type, field);

	return offset ? view_pointer(structs->view, offset + 8) : 0;
}

struct optional vmstructs_offset(const struct vmstructs *structs, const char *type,
				 const char *field)
{
	uint64_t offset = find_offset(structs, type, field);

	return (struct optional){ offset, offset ? view_uint(structs->view, offset, 8) : 0 };
}

struct vmflag_table vmflag_table(const struct vmstructs *structs)
{
	struct view *view = structs->view;
	const struct vmstructs rest = { view, find_entry(structs, "JVMFlag", NULL) };
	uint64_t address = view_pointer(view, vmstructs_static(&rest, "JVMFlag", "flags"));
	uint64_t count = view_word(view, vmstructs_static(&rest, "JVMFlag", "numFlags"));

	return (struct vmflag_table){ view, address,
				      address && count <= LIMIT_TABLE_ENTRIES ? count : 0 };
}

/* An entry is { value address, name, u32 origin and kind, i32 type }. */
static uint64_t flag_entry(const struct vmflag_table *table, uint64_t index)
{
	return table->address + index * (2 * table->view->cpu->word_bytes + 8);
}

const char *vmflag_name(const struct vmflag_table *table, uint64_t index)
{
	return view_text(table->view, flag_entry(table, index) + table->view->cpu->word_bytes);
}

bool vmflag_at(const struct vmflag_table *table, uint64_t index, struct vmflag *flag)
{
	struct view *view = table->view;
	uint64_t word = view->cpu->word_bytes;
	uint64_t entry = flag_entry(table, index);
	enum flag_type type = (enum flag_type)view_uint(view, entry + 2 * word + 4, 4);

	*flag = (struct vmflag){
		.name = vmflag_name(table, index),
		.value_address = view_pointer(view, entry),
		.type = type,
		.width = flag_type_width(type, view->cpu),
		.kind = (unsigned)view_uint(view, entry + 2 * word, 4),
	};
	return flag->name && flag->value_address;
}
