/* How a libjvm declares its -XX flags: their types, their locks and their ranges. */
#include <string.h>

#include "base/alloc.h"
#include "jdk/binary/libjvm.h"

/* JVMFlag::Flags. A flag with none of the first four is for debug builds. */
enum {
	KIND_PRODUCT = 1 << 4,
	KIND_MANAGEABLE = 1 << 5,
	KIND_DIAGNOSTIC = 1 << 6,
	KIND_EXPERIMENTAL = 1 << 7,
	KIND_FOR_PRODUCT = KIND_PRODUCT | KIND_MANAGEABLE | KIND_DIAGNOSTIC | KIND_EXPERIMENTAL,
	KIND_NEXT = 1 << 8, /* KIND_DEVELOP; but KIND_NOT_PRODUCT while there was that. */
};

/* JVMFlagLimit is { i16 constraint, i8 phase, i8 kind }, and the two ends of the range follow. */
enum { LIMIT_KIND_AT = 3, LIMIT_BYTES = 4, HAS_RANGE = 1 };

enum flag_lock flag_table_lock(unsigned kind, bool has_not_product)
{
	if (kind & KIND_DIAGNOSTIC)
		return LOCK_DIAGNOSTIC;
	if (kind & KIND_EXPERIMENTAL)
		return LOCK_EXPERIMENTAL;
	if (kind & (KIND_PRODUCT | KIND_MANAGEABLE))
		return LOCK_NONE;
	return kind & KIND_NEXT && has_not_product ? LOCK_NOT_PRODUCT : LOCK_DEVELOP;
}

static union flag_value read_bound(struct view *view, uint64_t address, const struct vmflag *flag)
{
	uint64_t bits = view_uint(view, address, flag->width);

	if (flag->width == 4 && flag_type_is_signed(flag->type))
		return (union flag_value){ .integer = (int32_t)bits };
	return (union flag_value){ bits };
}

/* JVMFlagLimit::get_range_at() */
static void read_limit(struct view *view, uint64_t limit, const struct vmflag *flag,
		       struct flag_declaration *declaration)
{
	uint64_t kind = limit ? view_uint(view, limit + LIMIT_KIND_AT, 1) : 0;
	uint64_t least = limit + (view_packs_u64(view) ? LIMIT_BYTES : flag->width);

	declaration->has_range = tristate_of(kind & HAS_RANGE);
	if (!(kind & HAS_RANGE))
		return;
	declaration->least = read_bound(view, least, flag);
	declaration->most = read_bound(view, least + flag->width, flag);
}

/* Also as the tail of a longer string, since the linker merges those. */
static bool constants_have_name(const struct binary *binary, const char *name)
{
	const char *end = (const char *)binary->reader.bytes + binary->constants.end;
	size_t length = strlen(name);

	for (const char *at = NULL; (at = binary_find_constant(binary, at, name, length));) {
		if (at + length < end && (!at[length] || at[length] == '='))
			return true;
	}
	return false;
}

struct lookup {
	struct binary *binary;
	struct vmflag_table table;
	const char **names;	/* Of the table's entries. */
	bool has_not_product;	/* There are two kinds of flag for debug builds. */
	struct optional limits; /* The address of flagLimitTable, once sought; 0 if stripped. */
};

/* The table of limits has no exported name, so a DLL does not tell where it is. It has a dummy and
 * then a pointer for each flag. */
static uint64_t limits_of(struct lookup *lookup)
{
	uint64_t size = lookup->table.count * lookup->table.view->cpu->word_bytes;

	if (!lookup->limits.set && lookup->binary->elf)
		lookup->limits =
			optional_of(elf_file_object(lookup->binary, "_ZL14flagLimitTable", size));
	return lookup->limits.value;
}

/*
 * JVMFlag::find_flag(). Aliases and obsolete flags are in tables that are filled at load time, so
 * only their names can be found, among the strings. The tail of another flag's name is always
 * there.
 */
static struct flag_declaration declare(struct lookup *lookup, const char *name)
{
	struct view *view = lookup->table.view;
	bool is_tail = false;
	struct vmflag flag;
	uint64_t index = 0;

	while (lookup->names[index] && strcmp(lookup->names[index], name) != 0)
		index++;
	if (!lookup->names[index]) {
		for (index = 0; lookup->names[index]; index++)
			is_tail |= has_suffix(lookup->names[index], name);
		return (struct flag_declaration){
			!is_tail && constants_have_name(lookup->binary, name) ? FLAG_ONLY_NAMED
									      : FLAG_ABSENT
		};
	}
	vmflag_at(&lookup->table, index, &flag);
	struct flag_declaration declaration = {
		FLAG_DECLARED, flag.type, flag_table_lock(flag.kind, lookup->has_not_product)
	};

	if (flag_type_is_number(flag.type) && limits_of(lookup))
		read_limit(view,
			   view_pointer(view,
					lookup->limits.value + (index + 1) * view->cpu->word_bytes),
			   &flag, &declaration);
	return declaration;
}

void flag_table_declare(struct libjvm_file *file, const struct target *target,
			struct jvm_options *options)
{
	struct vmflag_table table = libjvm_flag_table(file);
	AUTO_FREE const char **names = xcalloc(table.count + 1, sizeof(*names));
	struct lookup lookup = { &file->binary, table, names };

	/* The last entry is empty. A debug build's are longer, and so are not understood. */
	for (uint64_t index = 0; index + 1 < table.count; index++) {
		struct vmflag flag;

		if (!vmflag_at(&table, index, &flag) || flag.type > FLAG_TYPE_CCSTRLIST)
			return;
		names[index] = flag.name; /* A file's strings stay mapped. */
		lookup.has_not_product |= !(flag.kind & (KIND_FOR_PRODUCT | KIND_NEXT));
	}
	for (size_t i = 0; i < options->count; i++) {
		struct jvm_option *option = &options->items[i];

		if (option_wants_declaration(target, option))
			option->declaration = declare(&lookup, option->flag_name);
	}
}
