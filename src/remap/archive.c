#include "remap/archive.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/progress.h"
#include "model/encoding.h"
#include "remap/kernels.h"

static struct error *find_old_ids(struct archive_remap *remap)
{
	struct encoding from = remap->input->remapping.from;

	for (size_t i = 0; i < remap->klass_count; i++) {
		uint64_t offset = remap->klasses[i].offset, id = offset >> from.shift;
		struct reader klass = archive_set_at(remap->input->archives, offset);

		if (id >= BIT(from.bits) || id << from.shift != offset)
			return reader_fail(&klass, 0,
					   "the archive's own encoding has no ID for this Klass");
		remap->old_ids[i] = (uint32_t)id;
	}
	return NULL;
}

static void start_walker(struct archive_remap *remap, const struct heap_region *heap)
{
	AUTO_FREE struct walk_klass *klasses = xcalloc(remap->klass_count, sizeof(*klasses));

	for (size_t i = 0; i < remap->klass_count; i++)
		klasses[i] =
			(struct walk_klass){ remap->old_ids[i], remap->klasses[i].layout_helper,
					     remap->klasses[i].kind == KLASS_MIRROR };
	walker_init(&remap->walker, heap, remap->input->remapping.from.shift, klasses,
		    remap->klass_count);
}

struct error *archive_remap_init(struct archive_remap *remap, const struct remap_input *input)
{
	const struct archive_file *file = input->file;
	const struct census *census = &input->archives->census;
	size_t count = census->count - census->base_count;
	struct id_series series = id_series_of(&input->remapping);
	struct heap_region heap;

	*remap = (struct archive_remap){
		.input = input,
		.klasses = count ? &census->klasses[census->base_count] : NULL,
		.klass_count = count,
		.old_ids = xcalloc(count, sizeof(*remap->old_ids)),
		.new_ids = xcalloc(count, sizeof(*remap->new_ids)),
		.instances = xcalloc(count, sizeof(*remap->instances)),
		.seconds[PHASE_CENSUS] = input->census_seconds,
	};
	TRY(find_old_ids(remap));
	remap->lost_klasses = kernel_fastest()->run(&series, remap->old_ids, remap->new_ids, count);
	TRY(heap_region_read(&file->header, &file->file, &heap));
	start_walker(remap, &heap);
	return NULL;
}

void archive_remap_deinit(struct archive_remap *remap)
{
	heap_pass_deinit(&remap->pass);
	walker_deinit(&remap->walker);
	free(remap->instances);
	free(remap->new_ids);
	free(remap->old_ids);
	*remap = (struct archive_remap){ 0 };
}

/* A Klass has only one word to patch, so each is patched and verified without copying the region.
 */
static struct error *remap_prototype(struct archive_remap *remap, size_t index)
{
	const struct remap_input *input = remap->input;
	struct reader klass = archive_set_at(input->archives, remap->klasses[index].offset);
	unsigned at = input->archives->census.layout.prototype_header;
	uint64_t mark = reader_u64(&klass, at), stored_id = mark >> MARK_KLASS_SHIFT;

	TRY(reader_check(&klass, "a Klass"));
	if (stored_id != remap->old_ids[index])
		return reader_fail(&klass, at,
				   "the prototype header of the Klass with ID %" PRIu32
				   " holds the ID %" PRIu64,
				   remap->old_ids[index], stored_id);
	if (!remap->new_ids[index])
		return NULL;
	uint64_t copy =
		(uint64_t)remap->new_ids[index] << MARK_KLASS_SHIFT | mark % BIT(MARK_KLASS_SHIFT);

	if (!remap->difference.set &&
	    !word_is_remapped(&input->remapping, MARK_KLASS_SHIFT, mark, copy))
		remap->difference = optional_of(klass.origin + at);
	remap->remapped_prototypes++;
	return NULL;
}

static struct error *remap_prototypes(struct archive_remap *remap)
{
	const struct archive_file *file = remap->input->file;

	if (!file->header.archive.compact_headers)
		return NULL;
	if (!remap->input->archives->census.layout.prototype_header)
		return error_input(
			"%s: the prototype header of java.lang.Object, which shows where a "
			"Klass keeps it, is missing or damaged",
			remap->input->archives->base.file.name);
	for (size_t i = 0; i < remap->klass_count; i++)
		TRY(remap_prototype(remap, i));
	return NULL;
}

struct stopwatch {
	double *seconds;
	double last;
	struct progress *progress;
};

static void end_phase(struct stopwatch *watch, enum phase phase)
{
	double now = seconds_now();

	watch->seconds[phase] = now - watch->last;
	progress_update(watch->progress, "remapping", phase + 1, PHASE_COUNT);
	watch->last = now;
}

static struct error *patch_and_verify(struct archive_remap *remap, unsigned threads,
				      struct progress *progress)
{
	struct stopwatch watch = { remap->seconds, seconds_now(), progress };
	struct heap_pass *pass = &remap->pass;

	TRY(remap_prototypes(remap));
	end_phase(&watch, PHASE_PROTOTYPES);
	if (!remap->walker.heap.size)
		return NULL;

	heap_pass_init(pass, &remap->walker, threads, PASS_CHUNK_BYTES);
	heap_pass_copy(pass);
	end_phase(&watch, PHASE_COPY);
	heap_pass_split(pass);
	end_phase(&watch, PHASE_BOUNDARIES);
	TRY(heap_pass_patch(pass, remap->new_ids));
	end_phase(&watch, PHASE_PATCH);
	struct optional difference =
		heap_pass_verify(pass, &remap->input->remapping, remap->instances);

	end_phase(&watch, PHASE_VERIFY);
	if (difference.set && !remap->difference.set)
		remap->difference = optional_of(remap->walker.heap.origin + difference.value);
	for (size_t i = 0; i < remap->klass_count; i++)
		remap->remapped_objects += remap->new_ids[i] ? remap->instances[i] : 0;
	return NULL;
}

/* One finding for all the classes that fail in one way. */
static void judge_fault(const struct archive_remap *remap, enum id_fault fault,
			struct findings *findings)
{
	const struct remapping *remapping = &remap->input->remapping;
	size_t first = 0, klasses = 0;
	uint64_t objects = 0;

	for (size_t i = 0; i < remap->klass_count; i++) {
		if (remap->new_ids[i] || remap_id(remapping, remap->old_ids[i]).fault != fault)
			continue;
		first = klasses++ ? first : i;
		objects += remap->instances[i];
	}
	if (!klasses)
		return;
	AUTO_FREE char *name = klass_name(&remap->klasses[first]);
	AUTO_FREE char *text = id_fault_text(remapping, remap->old_ids[first]);

	id_suggest_fix(findings_add(findings, FINDING_ID_DOES_NOT_SURVIVE,
				    "ID %" PRIu32
				    " (%s) %s. Classes that fail this way: %zu of %zu; "
				    "their objects: %" PRIu64 ".",
				    remap->old_ids[first], name, text, klasses, remap->klass_count,
				    objects),
		       fault);
}

static void judge_heap(const struct archive_remap *remap, struct findings *findings)
{
	const struct archive_header *header = &remap->input->file->header;

	if (heap_region_is_legacy(header))
		findings_add(findings, FINDING_HEAP_NOT_WALKED,
			     "The archived heap of JDK %d is not walked, so its objects are not "
			     "counted; every class is still checked.",
			     header->format->feature);
	else if (!remap->walker.heap.size)
		findings_add(
			findings, FINDING_NO_ARCHIVED_HEAP, "The archive has no heap, %s.",
			header->archive.compact_headers
				? "so only its prototype headers are remapped"
				: "and without compact headers no prototype header holds an ID; "
				  "every class is still checked");
}

static void judge(const struct archive_remap *remap, struct findings *findings,
		  struct strings *assumptions)
{
	const struct archive_file *base = &remap->input->archives->base;

	for (enum id_fault fault = ID_SOUND + 1; fault < ID_FAULT_COUNT; fault++)
		judge_fault(remap, fault, findings);
	if (remap->difference.set)
		findings_add(findings, FINDING_REMAP_NOT_VERIFIED,
			     "The copy does not verify at file offset 0x%" PRIx64
			     ". Unless the file changed meanwhile, this is a bug in klassplan.",
			     remap->difference.value);
	judge_heap(remap, findings);
	if (!archive_remap_is_identity(remap))
		findings_add(
			findings, FINDING_REMAP_IS_PROPOSAL,
			"Rewriting the IDs of an archive is proposed in JDK-8377137; no shipping "
			"JDK does it.");
	if (base != remap->input->file)
		strings_add(assumptions, "The IDs of the base archive, %s, are not counted here.",
			    base->path);
}

struct error *archive_remap_run(struct archive_remap *remap, struct remap_input *input,
				unsigned threads, struct progress *progress)
{
	TRY(archive_remap_init(remap, input));
	TRY(patch_and_verify(remap, threads, progress));
	judge(remap, &input->findings, &input->assumptions);
	return NULL;
}

bool archive_remap_is_identity(const struct archive_remap *remap)
{
	return !memcmp(remap->old_ids, remap->new_ids,
		       remap->klass_count * sizeof(*remap->old_ids));
}

const char *const phase_names[PHASE_COUNT] = {
	[PHASE_CENSUS] = "census", [PHASE_PROTOTYPES] = "prototypes",
	[PHASE_COPY] = "copy",	   [PHASE_BOUNDARIES] = "boundaries",
	[PHASE_PATCH] = "patch",   [PHASE_VERIFY] = "verify",
};
