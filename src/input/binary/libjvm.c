#include "input/binary/libjvm.h"

#include <stdio.h>
#include <string.h>

/* The defaults that builds differ in, and that ergonomics does not overwrite anyway. */
static const enum flag_id build_defaults[] = {
	FLAG_RELOCATION_MODE,	  FLAG_COMPACT_HEADERS,
	FLAG_COMPACT_STRINGS,	  FLAG_OBJECT_ALIGNMENT,
	FLAG_CLASS_SPACE_SIZE,	  FLAG_HEAP_BASE_MIN,
	FLAG_HEAP_SEARCH_STEPS,	  FLAG_MAX_RAM,
	FLAG_NEVER_SERVER,	  FLAG_UNLOCK_DIAGNOSTIC,
	FLAG_UNLOCK_EXPERIMENTAL,
};

/* The variable that points at the ident is only set at run time, so look for its text. */
static const char *find_ident(struct elf_file *elf)
{
	static const char marker[] = " VM (";
	const char *bytes = (const char *)elf->reader.bytes;

	for (uint64_t at = elf->constants.start; at < elf->constants.end; at++) {
		const char *hit =
			memmem(bytes + at, elf->constants.end - at, marker, strlen(marker));

		if (!hit)
			break;
		at = (uint64_t)(hit - bytes);
		uint64_t start = at;

		while (start && bytes[start - 1] >= ' ' && bytes[start - 1] <= '~')
			start--;
		const char *text = reader_string(&elf->reader, start, KIB(1));

		if (text && strstr(text, ") for ") && !strchr(text, '%'))
			return text;
	}
	return NULL;
}

struct vmflag_table libjvm_flag_table(struct elf_file *elf)
{
	uint64_t symbol = elf_file_symbol(elf, SHT_DYNSYM, VMSTRUCTS_SYMBOL);

	return vmflag_table(&(struct vmstructs){ &elf->view, view_pointer(&elf->view, symbol) });
}

static struct error *read_defaults(struct elf_file *elf, struct libjvm *libjvm)
{
	struct vmflag_table table = libjvm_flag_table(elf);
	const struct flag_rule *rules[ARRAY_LENGTH(build_defaults)];

	if (!table.count)
		return error_input("%s: no flag table: the library is damaged, or built without "
				   "VMStructs; name the target with --release and --cpu",
				   elf->file.name);
	for (size_t i = 0; i < ARRAY_LENGTH(rules); i++)
		rules[i] = flag_rule_by_id(&libjvm->target, build_defaults[i]);
	for (uint64_t index = 0; index < table.count; index++) {
		const char *name = vmflag_name(&table, index);
		struct vmflag flag;

		for (size_t i = 0; name && i < ARRAY_LENGTH(rules); i++) {
			if (!rules[i] || *rules[i]->name != *name ||
			    strcmp(rules[i]->name, name) != 0 || !vmflag_at(&table, index, &flag))
				continue;
			uint64_t value = view_uint(&elf->view, flag.value_address, flag.width);

			if (rules[i]->most && (value < rules[i]->least || value > rules[i]->most))
				return error_input("%s: the default of %s is out of range",
						   elf->file.name, flag.name);
			libjvm->defaults[rules[i]->id] = optional_of(value);
		}
	}
	return NULL;
}

struct error *libjvm_read(struct elf_file *elf, struct libjvm *libjvm)
{
	const char *ident = find_ident(elf);

	*libjvm = (struct libjvm){ 0 };
	if (!ident)
		return error_input("%s: not a HotSpot JVM: it has no version string",
				   elf->file.name);
	snprintf(libjvm->ident, IDENT_BYTES, "%s", ident);
	TRY(error_at(target_parse_ident(ident, &libjvm->target), "%s", elf->file.name));
	return target_traits(&libjvm->target) ? read_defaults(elf, libjvm) : NULL;
}

void libjvm_apply_defaults(const struct libjvm *libjvm, struct flags *flags)
{
	for (enum flag_id id = 0; id < FLAG_COUNT; id++)
		flags->of[id].number = optional_or(libjvm->defaults[id], flags->of[id].number);
}
