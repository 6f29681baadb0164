#include "jdk/binary/libjvm.h"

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
static const char *find_ident(const struct binary *binary)
{
	static const char marker[] = " VM (";
	const char *bytes = (const char *)binary->reader.bytes;

	for (const char *hit = NULL;
	     (hit = binary_find_constant(binary, hit, marker, strlen(marker)));) {
		uint64_t start = (uint64_t)(hit - bytes);

		while (start && bytes[start - 1] >= ' ' && bytes[start - 1] <= '~')
			start--;
		const char *text = reader_string(&binary->reader, start, KIB(1));

		if (text && strstr(text, ") for ") && !strchr(text, '%'))
			return text;
	}
	return NULL;
}

struct vmflag_table libjvm_flag_table(struct libjvm_file *file)
{
	struct view *view = &file->binary.view;
	uint64_t table = view_pointer(view, binary_symbol(&file->binary, VMSTRUCTS_SYMBOL));

	return vmflag_table(&(struct vmstructs){ view, table });
}

static struct error *read_defaults(struct libjvm_file *file, struct libjvm *libjvm)
{
	struct vmflag_table table = libjvm_flag_table(file);
	const struct flag_rule *rules[ARRAY_LENGTH(build_defaults)];

	if (!table.count)
		return error_input("%s: no flag table: the library is damaged, or built without "
				   "VMStructs; name the target with --release and --cpu",
				   file->binary.file.name);
	for (size_t i = 0; i < ARRAY_LENGTH(rules); i++)
		rules[i] = flag_rule_by_id(&libjvm->target, build_defaults[i]);
	for (uint64_t index = 0; index < table.count; index++) {
		const char *name = vmflag_name(&table, index);
		struct vmflag flag;

		if (name && !strcmp(name, "GlibcMallocArenas") && vmflag_at(&table, index, &flag))
			libjvm->malloc_arenas =
				optional_of(view_uint(table.view, flag.value_address, flag.width));
		for (size_t i = 0; name && i < ARRAY_LENGTH(rules); i++) {
			if (!rules[i] || *rules[i]->name != *name ||
			    strcmp(rules[i]->name, name) != 0 || !vmflag_at(&table, index, &flag))
				continue;
			uint64_t value = view_uint(table.view, flag.value_address, flag.width);

			if (rules[i]->most && (value < rules[i]->least || value > rules[i]->most))
				return error_input("%s: the default of %s is out of range",
						   file->binary.file.name, flag.name);
			libjvm->defaults[rules[i]->id] = optional_of(value);
		}
	}
	return NULL;
}

static bool has_constant(const struct libjvm_file *file, const char *text)
{
	return binary_find_constant(&file->binary, NULL, text, strlen(text));
}

/* The fix was backported here and there, so no release number tells. */
static enum listed_controllers find_controllers(const struct libjvm_file *file)
{
	if (has_constant(file, "/sys/fs/cgroup/cgroup.controllers"))
		return CONTROLLERS_NONE;
	return has_constant(file, "optional cpuset controller") ? CONTROLLERS_BUT_CPUSET
								: CONTROLLERS_ALL;
}

enum listed_controllers libjvm_needed_controllers(struct libjvm_file *file)
{
	if (file && !file->controllers.set)
		file->controllers = optional_of(find_controllers(file));
	return file ? (enum listed_controllers)file->controllers.value : CONTROLLERS_NONE;
}

struct error *libjvm_read(struct libjvm_file *file, struct libjvm *libjvm)
{
	const char *ident = find_ident(&file->binary);

	*libjvm = (struct libjvm){ 0 };
	if (!ident)
		return error_input("%s: not a HotSpot JVM: it has no version string",
				   file->binary.file.name);
	snprintf(libjvm->ident, IDENT_BYTES, "%s", ident);
	TRY(error_at(target_parse_ident(ident, &libjvm->target), "%s", file->binary.file.name));
	if (libjvm->target.system != &system_linux)
		file->controllers = optional_of(CONTROLLERS_NONE);
	return target_traits(&libjvm->target) ? read_defaults(file, libjvm) : NULL;
}

void libjvm_apply_defaults(const struct libjvm *libjvm, struct flags *flags)
{
	for (enum flag_id id = 0; id < FLAG_COUNT; id++)
		flags->of[id].number = optional_or(libjvm->defaults[id], flags->of[id].number);
}
