#include "scenario/klass_resolver.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "scenario/real_klasses.h"

static void take_layout(struct klass_resolver *resolver, const struct layout *layout)
{
	resolver->has_encoding = layout->narrow_klass;
	resolver->encoding = layout->encoding;
	resolver->klass_range = layout->klass_range;
	resolver->protection_zone = layout->protection_zone;
	resolver->archive = layout->archive;
	resolver->class_space = layout->class_space;
}

/* A JVM without CDS does not export its protection zone, but the rules give it. */
static struct range ruled_protection_zone(const struct observation *seen)
{
	const struct target *target = &seen->target;
	struct layout layout;

	if (!target_traits(target) || !target->cpu || !target->system || !target->variant ||
	    !range_is_empty(seen->block.archive.range))
		return (struct range){ 0 };
	struct shape shape = {
		.target = *target,
		.machine = machine_default(target->system, target->cpu),
		.compact_headers = seen->compact_headers == TRI_YES,
		.class_space_size = range_size(seen->block.class_space.range),
	};

	shape.machine.page_size = optional_or(seen->page_size, shape.machine.page_size);
	layout_compute(&shape, seen->block.class_space.range.start, &layout);
	return layout.encoding.base == seen->block.base.value ? layout.protection_zone
							      : (struct range){ 0 };
}

/* An excerpt may lack the line of the archive, which would then lie from the base upwards. */
static struct range seen_klass_range(const struct seen_block *block)
{
	struct range range = block->class_space.range;

	if (block->klass_range.seen)
		return block->klass_range.range;
	if (range_is_empty(range))
		return range;
	if (!range_is_empty(block->archive.range))
		range.start = min_u64(range.start, block->archive.range.start);
	else if (!block->archive.seen && block->base.value)
		range.start = min_u64(range.start, block->base.value);
	return range;
}

static void take_observation(struct klass_resolver *resolver, const struct observation *seen)
{
	const struct seen_block *block = &seen->block;

	resolver->has_encoding = observation_encoding(seen, &resolver->encoding);
	resolver->protection_zone = block->protection_zone.seen ? block->protection_zone.range
								: ruled_protection_zone(seen);
	resolver->klass_range = seen_klass_range(block);
	resolver->archive = block->archive.range;
	resolver->static_size =
		subtract_saturated(block->static_end.value, resolver->archive.start);
	resolver->class_space = block->class_space.range;
}

const struct archive_file *klass_resolver_file(const struct klass_resolver *resolver)
{
	const struct scenario *scenario = resolver->scenario;

	return scenario && !scenario->start.cds.top ? &resolver->archives->base
						    : archive_set_highest(resolver->archives);
}

static struct error *open_archive(struct klass_resolver *resolver, const struct deployment *start,
				  const char *operand)
{
	archive_set_open_operand(&resolver->own, &start->sysroot, operand);
	return archive_set_require_header(&resolver->own);
}

/* Without the archive's classes, the arithmetic still holds. */
static void take_census(struct klass_resolver *resolver, const struct deployment *start)
{
	struct base_search search;
	struct archive_set *archives = resolver->archives;

	error_destroy(deployment_find_bases(start, &resolver->jdk, &search));
	if (klass_resolver_file(resolver) == &archives->top)
		resolver->nameless = archive_set_find_base(archives, &search);
	resolver->nameless = resolver->nameless ?: archive_set_take_census(archives, NULL);
}

static struct error *from_start(struct klass_resolver *resolver, const struct deployment *start)
{
	TRY(scenario_create(start, &resolver->scenario));
	const struct scenario *scenario = resolver->scenario;

	resolver->archives = &resolver->scenario->archives;
	resolver->origin = xformat("a start of %s", target_label(scenario_target(scenario)).text);
	strings_add_all(&resolver->assumptions, &scenario->assumptions);
	if (scenario->outcome.reserved)
		take_layout(resolver, &scenario->outcome.layout);
	if (!range_is_empty(resolver->archive) && klass_resolver_file(resolver)->path)
		take_census(resolver, start);
	return NULL;
}

/* The archive as it was dumped, with the class space that a JVM would put behind it. */
static struct error *from_archive(struct klass_resolver *resolver, const struct deployment *start)
{
	TRY(open_archive(resolver, start, start->request.archive));
	const struct archive_header *header = &klass_resolver_file(resolver)->header;
	const struct cds_archive *archive = &header->archive;
	struct flags defaults;
	struct layout layout;

	resolver->origin = xstrdup(klass_resolver_file(resolver)->file.name);
	if (!archive->compressed_class_pointers)
		return NULL;
	flags_init(&defaults, &archive->target);
	struct shape shape = {
		.target = archive->target,
		.machine = machine_default(archive->target.system, archive->target.cpu),
		.compact_headers = archive->compact_headers,
		.class_space_size = defaults.of[FLAG_CLASS_SPACE_SIZE].number,
		.archive_size = archive->mapped_size,
		.archive_alignment = archive->alignment,
	};

	layout_compute(&shape, archive->requested_base, &layout);
	take_layout(resolver, &layout);
	resolver->encoding = header->encoding;
	strings_add(&resolver->assumptions,
		    "The archive is mapped where it was dumped for, before a class space of %s. "
		    "Elsewhere its IDs are the same, and its addresses are not (--at, --log).",
		    size_label(shape.class_space_size).text);
	take_census(resolver, start);
	return NULL;
}

/* The base layer alone still names its own classes. */
static bool has_mapped_size(const struct klass_resolver *resolver)
{
	uint64_t size = klass_resolver_file(resolver)->header.archive.mapped_size;

	return size == range_size(resolver->archive) || size == resolver->static_size;
}

/* Of a JDK's default archives, the one with these headers; by size, if the source shows that. */
static struct error *open_default_archive(struct klass_resolver *resolver,
					  const struct deployment *start)
{
	struct jdk *jdk = &resolver->jdk;
	struct settings settings = {
		.compact_headers = resolver->encoding.bits == narrow_klass_bits(true),
		.compressed_oops = true,
	};

	TRY(jdk_init(jdk, &start->sysroot, start->request.jdk, NULL));
	TRY(target_validate(&jdk->libjvm.target));
	for (;; settings.compressed_oops = false) {
		struct label name = archive_default_name(&jdk->libjvm.target, &settings);

		archive_set_deinit(&resolver->own);
		archive_file_open(&resolver->own.base, location_join(jdk->vm_directory, name.text),
				  NULL);
		TRY(archive_set_require_header(&resolver->own));
		if (!settings.compressed_oops || range_is_empty(resolver->archive) ||
		    has_mapped_size(resolver))
			return NULL;
	}
}

/* Another archive than the one that was mapped would name the wrong classes, or none. */
static struct error *check_fit(const struct klass_resolver *resolver)
{
	const struct archive_header *header = &klass_resolver_file(resolver)->header;
	const char *name = klass_resolver_file(resolver)->file.name;

	if (range_is_empty(resolver->archive))
		return error_input("%s shows no archive, so %s was not mapped", resolver->origin,
				   name);
	if (!has_mapped_size(resolver))
		return error_input("%s maps %" PRIu64 " bytes, and the archive in %s has %" PRIu64,
				   name, header->archive.mapped_size, resolver->origin,
				   range_size(resolver->archive));
	if (resolver->source == RESOLVER_LOG && header->encoding.bits != resolver->encoding.bits)
		return error_input("%s has IDs of %u bits, and %s has %u", name,
				   header->encoding.bits, resolver->origin,
				   resolver->encoding.bits);
	return NULL;
}

/* For an encoding that comes without classes. `placed`: the source says where the archive is. */
static struct error *add_archive(struct klass_resolver *resolver, const struct deployment *start,
				 bool placed)
{
	const char *path = start->request.archive ?: start->request.default_archive;

	if (!path && !start->request.jdk)
		return NULL;
	TRY(path ? open_archive(resolver, start, path) : open_default_archive(resolver, start));
	if (!placed) {
		const struct cds_archive *archive = &klass_resolver_file(resolver)->header.archive;

		resolver->archive = range_at(resolver->encoding.base, archive->mapped_size);
		if (archive->kind != ARCHIVE_DYNAMIC && range_is_empty(resolver->protection_zone))
			resolver->protection_zone =
				range_at(resolver->encoding.base, archive->mapped_start);
		strings_add(&resolver->assumptions, "%s is mapped at the encoding base.",
			    klass_resolver_file(resolver)->file.name);
	}
	resolver->nameless = check_fit(resolver);
	if (!resolver->nameless)
		take_census(resolver, start);
	return NULL;
}

struct log_choice {
	struct klass_resolver *resolver;
	uint64_t wanted, count;
	uint64_t line;	     /* Of the chosen start. */
	bool places_archive; /* That start shows where the archive is, or that there is none. */
};

static void choose_start(struct observation *seen, void *context)
{
	struct log_choice *choice = context;
	struct klass_resolver *resolver = choice->resolver;
	struct encoding encoding;

	if (!observation_encoding(seen, &encoding) ||
	    (++choice->count != choice->wanted && choice->wanted))
		return;
	take_observation(resolver, seen);
	choice->line = seen->line;
	choice->places_archive = seen->block.archive.seen ||
				 (seen->block.class_space.seen &&
				  resolver->klass_range.start == resolver->class_space.start);
}

static struct error *from_log(struct klass_resolver *resolver,
			      const struct klass_resolver_request *request)
{
	struct log_choice choice = { resolver, request->log_start };
	struct inputs *inputs = request->start->inputs;
	CLEANUP(stream_close) struct stream stream;

	TRY(inputs_open_log(inputs, request->log, &stream));
	TRY(inputs_visit_log(inputs, request->log, &stream, choose_start, &choice));
	resolver->origin = xstrdup(file_display_name(request->log));
	if (!choice.count)
		return error_input(
			"%s: no start in it shows a usable 'Narrow klass base' and shift",
			resolver->origin);
	if (choice.wanted > choice.count)
		return error_usage("--start: %s has only %" PRIu64 " with an encoding",
				   resolver->origin, choice.count);
	if (choice.count > 1 && !choice.wanted)
		strings_add(&resolver->assumptions,
			    "Of the %" PRIu64
			    " starts in the log, the last is meant, from line %" PRIu64
			    " (--start).",
			    choice.count, choice.line);
	return add_archive(resolver, request->start, choice.places_archive);
}

static struct error *from_jvm(struct klass_resolver *resolver, const struct deployment *start)
{
	struct live_source source = { start->request.pid, start->request.core, start->request.jdk,
				      start->sysroot };

	TRY(live_jvm_create(&source, &resolver->jvm));
	const struct memory *memory = &resolver->jvm->memory;

	if (memory->denied)
		return error_input("%s", memory->denied->message);
	resolver->origin = xstrdup(memory->name);
	take_observation(resolver, &resolver->jvm->observation);
	resolver->nameless = live_klasses_init(&resolver->live, resolver->jvm);
	return NULL;
}

/* MacroAssembler::check_klass_decode_mode() */
static struct error *try_on_cpu(struct klass_resolver *resolver,
				const struct klass_resolver_request *request)
{
	struct layout *layout = &resolver->on_cpu;
	struct encoding encoding = request->encoding;
	uint64_t usual = min_u64(range_size(encoding_range(encoding)), KLASS_RANGE_MAX);
	const struct deployment named = { { .cpu = request->start->request.cpu,
					    .release = request->start->request.release },
					  request->start->inputs };
	AUTO_SCENARIO struct scenario *scenario = NULL;

	TRY(scenario_create(&named, &scenario));
	scenario_assume_jvm(scenario, &resolver->assumptions);
	*layout = (struct layout){
		.shape.target = *scenario_target(scenario),
		.encoding = encoding,
		.klass_range = range_at(encoding.base, optional_or(request->range, usual)),
	};
	if (!target_is_64_bit(&layout->shape.target))
		return error_usage("--cpu: on %s a Klass pointer is its own ID, and is not decoded",
				   layout->shape.target.cpu->name);
	if (request->range.set)
		resolver->klass_range = layout->klass_range;
	else
		strings_add(
			&resolver->assumptions,
			"The Klass range ends %s above the base, the most that it can (--range).",
			size_label(usual).text);
	layout_choose_decoder(layout);
	return NULL;
}

static struct error *read_source(struct klass_resolver *resolver,
				 const struct klass_resolver_request *request)
{
	switch (request->source) {
	case RESOLVER_START:
		return from_start(resolver, request->start);
	case RESOLVER_ARCHIVE:
		return from_archive(resolver, request->start);
	case RESOLVER_LOG:
		return from_log(resolver, request);
	case RESOLVER_PROCESS:
	case RESOLVER_CORE:
		return from_jvm(resolver, request->start);
	case RESOLVER_GIVEN:
	case RESOLVER_PACKED:
		break;
	}
	resolver->origin = xstrdup(request->source == RESOLVER_GIVEN ? "--encoding" : "--packed");
	resolver->has_encoding = true;
	resolver->encoding = request->encoding;
	if (request->start->request.cpu)
		TRY(try_on_cpu(resolver, request));
	return add_archive(resolver, request->start, false);
}

/* --klass-bits, for an encoding that is given or real. Its base and its Klasses stay in place. */
static void narrow_encoding(struct klass_resolver *resolver, unsigned bits)
{
	resolver->klass_room = klass_room_of(
		bits, range_size(resolver->archive), 0,
		real_klasses_count(resolver->archives, resolver->jvm, &resolver->assumptions));
	if (resolver->encoding.bits == narrow_klass_bits(true))
		resolver->encoding.bits = resolver->on_cpu.encoding.bits = bits;
}

struct error *klass_resolver_init(struct klass_resolver *resolver,
				  const struct klass_resolver_request *request)
{
	*resolver = (struct klass_resolver){ .source = request->source,
					     .archives = &resolver->own,
					     .own.cache = &request->start->inputs->files };
	TRY(read_source(resolver, request));
	if (request->start->request.klass_bits && !resolver->scenario)
		narrow_encoding(resolver, request->start->request.klass_bits);
	return NULL;
}

void klass_resolver_deinit(struct klass_resolver *resolver)
{
	archive_set_deinit(&resolver->own);
	jdk_deinit(&resolver->jdk);
	live_klasses_deinit(&resolver->live);
	live_jvm_destroy(resolver->jvm);
	scenario_destroy(resolver->scenario);
	strings_deinit(&resolver->assumptions);
	error_destroy(resolver->nameless);
	free(resolver->origin);
}

bool klass_resolver_has_names(const struct klass_resolver *resolver)
{
	return !resolver->nameless && (resolver->jvm || resolver->archives->census.count);
}

bool klass_resolver_can_name(const struct klass_resolver *resolver, uint64_t address)
{
	struct range named = range_at(resolver->archive.start,
				      klass_resolver_file(resolver)->header.archive.mapped_size);

	return klass_resolver_has_names(resolver) &&
	       (resolver->jvm || range_contains(named, address));
}

struct error *klass_resolver_name(struct klass_resolver *resolver, uint64_t address, char **name)
{
	*name = NULL;
	if (!klass_resolver_can_name(resolver, address))
		return NULL;
	if (resolver->jvm)
		return live_klass_name(&resolver->live, address, name);
	const struct klass *klass =
		census_at(&resolver->archives->census, address - resolver->archive.start);

	*name = klass ? klass_name(klass) : NULL;
	return NULL;
}

struct error *klass_resolver_find(struct klass_resolver *resolver, const char *name,
				  uint64_t **addresses, size_t *count)
{
	const struct loaded_klass *loaded = NULL;
	size_t loaded_count = 0;

	*addresses = NULL;
	*count = 0;
	if (!klass_resolver_has_names(resolver))
		return NULL;
	if (resolver->jvm)
		TRY(live_klasses_find(&resolver->live, name, &loaded, &loaded_count));
	for (size_t i = 0; i < loaded_count; i++)
		*APPEND(*addresses, *count) = loaded[i].address;
	for (const struct klass *klass = NULL;
	     (klass = census_find(&resolver->archives->census, name, klass));) {
		if (klass_resolver_can_name(resolver, resolver->archive.start + klass->offset))
			*APPEND(*addresses, *count) = resolver->archive.start + klass->offset;
	}
	return NULL;
}

const char *const klass_resolver_source_names[] = {
	[RESOLVER_START] = "start", [RESOLVER_ARCHIVE] = "archive",
	[RESOLVER_GIVEN] = "given", [RESOLVER_PACKED] = "packed",
	[RESOLVER_LOG] = "log",	    [RESOLVER_PROCESS] = "process",
	[RESOLVER_CORE] = "core",
};
