#include "observe/live/live.h"

#include <stdio.h>

#include "base/alloc.h"
#include "io/limits.h"
#include "jdk/archive/header.h"
#include "jdk/binary/libjvm.h"
#include "model/encoding.h"
#include "observe/live/footprint.h"
#include "observe/live/klasses.h"
#include "observe/live/process.h"

/* The flags that the JVM settles by itself, and that a report of its layout should name. */
static const enum flag_id settled_flags[] = {
	FLAG_SERIAL_GC,	     FLAG_G1_GC,	   FLAG_MAX_HEAP,	  FLAG_COMPRESSED_OOPS,
	FLAG_CLASS_POINTERS, FLAG_COMPACT_HEADERS, FLAG_CLASS_SPACE_SIZE,
};

/*
 * The address of "_base" or "_shift" in `type`; 0 if this JVM has no such field. Older releases
 * keep both in `record`, which in the oldest belongs to Universe.
 */
static uint64_t encoding_field(const struct live_jvm *jvm, const char *type, const char *record,
			       const char *field)
{
	struct label nested = label_format("%s.%s", record, field);

	return vmstructs_static(&jvm->structs, type, field) ?: vmstructs_static(&jvm->structs, type, nested.text)
		?: vmstructs_static(&jvm->structs, "Universe", nested.text);
}

/* Of the oops' encoding or the Klasses'. */
static struct encoding read_base_and_shift(struct live_jvm *jvm, const char *type,
					   const char *record)
{
	struct view *view = &jvm->memory.view;

	return (struct encoding){ view_word(view, encoding_field(jvm, type, record, "_base")),
				  (unsigned)view_uint(
					  view, encoding_field(jvm, type, record, "_shift"), 4) };
}

/* The address of a field of `object`; 0 if either is absent. */
static uint64_t member(const struct live_jvm *jvm, uint64_t object, const char *type,
		       const char *field)
{
	struct optional offset = vmstructs_offset(&jvm->structs, type, field);

	return object && offset.set ? object + offset.value : 0;
}

static void take_ident(struct observation *observation, const char *ident)
{
	const char *version = strstr(ident, " VM (");

	/* A platform without rules leaves the target incomplete, and the rest can still be read. */
	error_destroy(target_parse_ident(ident, &observation->target));
	if (version)
		sscanf(version, " VM (%47[^)]) for %47s", observation->version.text,
		       observation->platform.text);
	observation->debug_build = strstr(ident, "debug");
}

/* Arguments' arrays also hold the options from variables and files, in effective order. */
static struct error *read_options(struct live_jvm *jvm, const char *array, const char *counter,
				  const char *prefix)
{
	struct view *view = jvm->structs.view;
	uint64_t options = live_static_word(jvm, "Arguments", array);
	uint64_t count = view_uint(view, vmstructs_static(&jvm->structs, "Arguments", counter), 4);

	if (count > LIMIT_JVM_OPTIONS)
		return error_input("%s: over the limit of %d JVM options", jvm->memory.name,
				   LIMIT_JVM_OPTIONS);
	for (uint64_t i = 0; i < count; i++) {
		const char *option = view_text(view, options + i * view->cpu->word_bytes);

		if (!option)
			break;
		AUTO_FREE char *word = xformat("%s%s", prefix, option);

		options_add_text(&jvm->observation.options, word,
				 (struct option_origin){ SOURCE_JVM });
	}
	return NULL;
}

static void read_flags(struct live_jvm *jvm)
{
	struct vmflag_table table = vmflag_table(&jvm->structs);

	for (uint64_t index = 0; index < table.count; index++) {
		struct vmflag flag;

		if (!vmflag_at(&table, index, &flag))
			continue;
		const struct flag_rule *rule =
			flag_rule_by_name(&jvm->observation.target, flag.name);

		if (rule && rule->type < FLAG_TYPE_DOUBLE)
			jvm->flags[rule->id] =
				optional_of(view_uint(table.view, flag.value_address, flag.width));
	}
}

static void note_flags(struct live_jvm *jvm)
{
	AUTO_STRINGS struct strings words = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(settled_flags); i++) {
		enum flag_id id = settled_flags[i];
		uint64_t value = jvm->flags[id].value;

		if (!jvm->flags[id].set ||
		    (!value && id >= FLAG_SERIAL_GC && id <= FLAG_EPSILON_GC))
			continue;
		const struct flag_rule *rule = flag_rule_by_id(&jvm->observation.target, id);

		if (rule->type == FLAG_TYPE_BOOL)
			strings_add(&words, "-XX:%c%s", value ? '+' : '-', rule->name);
		else
			strings_add(&words, "-XX:%s=%s", rule->name, size_flag_label(value).text);
	}
	if (words.count)
		strings_add(&jvm->observation.notes, "Its effective flags are %s.",
			    strings_joined(&words, " "));
}

static enum oop_mode oop_mode_of(uint64_t base, uint64_t shift)
{
	if (!base)
		return shift ? OOPS_ZERO_BASED : OOPS_32_BIT;
	return is_aligned(base, GIB(4) << shift % 32) ? OOPS_DISJOINT_BASE : OOPS_BASED;
}

static void read_heap(struct live_jvm *jvm)
{
	struct view *view = jvm->structs.view;
	struct seen_heap *heap = &jvm->observation.heap;
	uint64_t region = member(jvm, live_static_word(jvm, "Universe", "_collectedHeap"),
				 "CollectedHeap", "_reserved");
	uint64_t start = view_word(view, member(jvm, region, "MemRegion", "_start"));
	uint64_t words = view_word(view, member(jvm, region, "MemRegion", "_word_size"));

	/* ZGC spreads its heap over many times the address space, and reports all of that. */
	if (!start || jvm->flags[FLAG_Z_GC].value) {
		heap->size = jvm->flags[FLAG_MAX_HEAP];
		return;
	}
	heap->address = optional_of(start);
	heap->size = optional_of(words * view->cpu->word_bytes);
	if (!jvm->flags[FLAG_COMPRESSED_OOPS].value)
		return;
	struct encoding oops = read_base_and_shift(jvm, "CompressedOops", "_narrow_oop");

	heap->oop_base = (struct optional){ oops.base, oops.base };
	heap->oop_shift = optional_of(oops.shift);
	heap->has_mode = true;
	heap->mode = oop_mode_of(oops.base, oops.shift);
}

/* The JVM keeps the header of its static archive, which says where rw starts and ro ends. */
static void read_archive_header(struct live_jvm *jvm, uint64_t start)
{
	struct seen_block *block = &jvm->observation.block;
	uint64_t info = live_static_word(jvm, "FileMapInfo", "_current_info");
	uint64_t address =
		view_word(jvm->structs.view, member(jvm, info, "FileMapInfo", "_header"));
	uint8_t bytes[KIB(2)]; /* More than the header, but malloc's memory goes on behind it. */
	struct archive_header header;

	if (address && memory_read(&jvm->memory, address, bytes, sizeof(bytes)) &&
	    succeeded(archive_header_parse("", bytes, sizeof(bytes), 0, &header))) {
		block->static_end = optional_of(start + header.archive.mapped_size);
		if (header.archive.mapped_start)
			block->protection_zone =
				seen_range_of(range_at(start, header.archive.mapped_start));
	}
}

/* The address of the archives' "base" or "top", under its new name or its old one; else 0. */
static uint64_t archive_field(const struct live_jvm *jvm, const char *end)
{
	struct label name = label_format("_aot_metaspace_%s", end);
	struct label old_name = label_format("_shared_metaspace_%s", end);

	return vmstructs_static(&jvm->structs, "MetaspaceObj", name.text)
		       ?: vmstructs_static(&jvm->structs, "MetaspaceObj", old_name.text);
}

static void read_archive(struct live_jvm *jvm)
{
	struct seen_block *block = &jvm->observation.block;
	uint64_t base = archive_field(jvm, "base");
	struct range range = { view_word(jvm->structs.view, base),
			       view_word(jvm->structs.view, archive_field(jvm, "top")) };

	if (!base)
		return;
	block->archive = seen_range_of(range);
	jvm->observation.sharing = tristate_of(!range_is_empty(range));
	if (range_is_empty(range))
		return;
	block->shared_base = optional_of(range.start);
	block->relocation_mode = jvm->flags[FLAG_RELOCATION_MODE];
	read_archive_header(jvm, range.start);
}

/* A dropped dynamic archive leaves a gap before the class space, which only the Klasses show. */
static uint64_t class_space_after_archive(struct live_jvm *jvm, uint64_t alignment)
{
	struct range archive = jvm->observation.block.archive.range;
	struct range above = { align_up(archive.end, alignment),
			       add_saturated(archive.start, KLASS_RANGE_MAX) };
	CLEANUP(live_klasses_deinit) struct live_klasses klasses = { 0 };

	if (jvm->memory.fault.set || !observation_may_have_dropped_top(&jvm->observation) ||
	    !succeeded(live_klasses_init(&klasses, jvm)))
		return above.start;
	uint64_t lowest = live_klasses_lowest(&klasses, above, above.start + alignment);

	/* A loader that is unloaded meanwhile leaves a dangling link. */
	error_destroy(memory_forgive(&jvm->memory));
	return align_down(lowest, alignment) ?: above.start;
}

/*
 * VMStructs has no bounds for the class space, but the flag ends up as its size. It starts at the
 * first aligned address after the archive. Without one, java.lang.Object is in its first chunk.
 */
static void read_class_space(struct live_jvm *jvm)
{
	struct seen_block *block = &jvm->observation.block;
	uint64_t alignment = target_traits(&jvm->observation.target)->reserve_alignment;
	uint64_t object = live_static_word(
		jvm, "vmClasses", "_klasses[static_cast<int>(vmClassID::Object_klass_knum)]");
	uint64_t start = range_is_empty(block->archive.range)
				 ? align_down(object, alignment)
				 : class_space_after_archive(jvm, alignment);
	uint64_t size = align_up(jvm->flags[FLAG_CLASS_SPACE_SIZE].value, alignment);

	if (start && size)
		block->class_space = seen_range_of(range_at(start, size));
}

static void read_encoding(struct live_jvm *jvm)
{
	struct observation *observation = &jvm->observation;
	const struct target *target = &observation->target;
	struct encoding klasses =
		read_base_and_shift(jvm, "CompressedKlassPointers", "_narrow_klass");
	bool has_flags = jvm->flags[FLAG_MAX_HEAP].set;
	bool wide = jvm->structs.view->cpu->word_bytes == 8;
	bool compact = jvm->flags[FLAG_COMPACT_HEADERS].value;

	/* A release without the flag always compresses. Without flags, only figures can show it. */
	if (has_flags)
		observation->class_pointers = tristate_of(
			optional_or(jvm->flags[FLAG_CLASS_POINTERS],
				    wide || target_traits(target)->narrow_klass_on_32_bit));
	else if (klasses.base || klasses.shift)
		observation->class_pointers = TRI_YES;
	observation->compact_headers = tristate_of(compact);
	if (observation->class_pointers != TRI_YES)
		return;
	observation->block.base = optional_of(klasses.base);
	observation->block.shift = optional_of(klasses.shift);
	observation->block.bits = optional_of(narrow_klass_bits(compact));
	if (has_flags && wide)
		read_class_space(jvm);
}

static struct error *read_memory(struct live_jvm *jvm)
{
	struct memory *memory = &jvm->memory;
	struct observation *observation = &jvm->observation;

	jvm->structs.view = &memory->view;
	jvm->structs.table = view_word(&memory->view, memory_symbol(memory, VMSTRUCTS_SYMBOL));
	const char *ident =
		view_text(&memory->view, vmstructs_static(&jvm->structs, "Abstract_VM_Version",
							  "_s_internal_vm_info_string"));

	TRY(memory_check(memory));
	if (!ident)
		return error_input(
			"%s: %s has no VMStructs tables to read: it is not HotSpot, or is "
			"still being loaded",
			memory->name, memory->libjvm->path);
	take_ident(observation, ident);
	TRY(read_options(jvm, "_jvm_flags_array", "_num_jvm_flags", "-XX:"));
	TRY(read_options(jvm, "_jvm_args_array", "_num_jvm_args", ""));
	observation->all_options = true;
	if (target_traits(&observation->target) && observation->target.cpu)
		read_flags(jvm);
	/* The boot loader is registered right after metaspace and the encoding are set up. */
	observation->initialized =
		tristate_of(live_static_word(jvm, "ClassLoaderDataGraph", "_head"));
	if (observation->initialized == TRI_YES) {
		read_heap(jvm);
		read_archive(jvm);
		read_encoding(jvm);
		note_flags(jvm);
	}
	return memory_check(memory);
}

static void read_library(struct live_jvm *jvm)
{
	if (has_suffix(jvm->memory.libjvm->path, MAPPING_DELETED))
		return;
	struct libjvm_file file = { 0 };
	struct libjvm libjvm;

	if (succeeded(binary_open(&file.binary, jvm->memory.library, NULL)) &&
	    succeeded(libjvm_read(&file, &libjvm)))
		take_ident(&jvm->observation, libjvm.ident);
	binary_close(&file.binary);
}

static void read_map_alone(struct live_jvm *jvm, unsigned pid)
{
	CLEANUP(command_line_deinit) struct command_line line = { 0 };
	struct observation *observation = &jvm->observation;
	struct footprint footprint;

	read_library(jvm);
	observation->all_options = succeeded(process_command_line(pid, &line)) && line.launcher;
	for_each_option (option, &line.options)
		options_add(&observation->options, option->word,
			    (struct option_origin){ SOURCE_JVM });
	footprint_find(&jvm->memory.maps, &footprint);
	observation->sharing = tristate_of(!range_is_empty(footprint.archive));
	observation->block.archive = seen_range_of(footprint.archive);
	if (!range_is_empty(footprint.class_space))
		observation->block.class_space = seen_range_of(footprint.class_space);
	if (!range_is_empty(footprint.heap)) {
		observation->heap.address = optional_of(footprint.heap.start);
		observation->heap.size = optional_of(range_size(footprint.heap));
	}
	strings_add(&observation->notes, "%s.", jvm->memory.denied->message);
	strings_add(
		&observation->notes,
		"Its heap, archive and class space are guessed from the sizes and permissions in "
		"its map, and its flags are those of its command line.");
}

static struct error *read_jvm(const struct live_source *source, struct live_jvm *jvm)
{
	struct observation *observation = &jvm->observation;
	unsigned pid = (unsigned)source->pid.value;

	if (source->pid.set) {
		TRY(memory_open_process(&jvm->memory, pid));
		observation->address_limit = process_address_limit(pid);
	} else {
		CLEANUP(stream_close) struct stream own = { 0 };

		TRY(source->stream ? NULL : stream_open(&own, source->core));
		TRY(memory_open_core(&jvm->memory, source->stream ?: &own, source->jdk,
				     &source->sysroot));
	}
	observation->source = source->pid.set ? SOURCE_PROCESS : SOURCE_CORE;
	observation->page_size = jvm->memory.page_size;
	if (!jvm->memory.denied)
		return read_memory(jvm);
	read_map_alone(jvm, pid);
	return NULL;
}

struct error *live_jvm_create(const struct live_source *source, struct live_jvm **result)
{
	struct live_jvm *jvm = xcalloc(1, sizeof(*jvm));
	struct error *error = read_jvm(source, jvm);

	if (error)
		live_jvm_destroy(jvm);
	else
		*result = jvm;
	return error;
}

void live_jvm_destroy(struct live_jvm *jvm)
{
	if (!jvm)
		return;
	observation_deinit(&jvm->observation);
	memory_close(&jvm->memory);
	free(jvm);
}

struct error *live_observe(const struct live_source *source, struct observation *observation)
{
	struct live_jvm *jvm;

	TRY(live_jvm_create(source, &jvm));
	live_read_usage(jvm);
	*observation = jvm->observation;
	observation->maps = jvm->memory.maps;
	jvm->observation = (struct observation){ 0 };
	jvm->memory.maps = (struct maps){ 0 };
	live_jvm_destroy(jvm);
	return NULL;
}
