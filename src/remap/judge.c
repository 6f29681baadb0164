#include "remap/judge.h"

#include <inttypes.h>

#include "base/alloc.h"

static const char *const fixes[ID_FAULT_COUNT] = {
	[ID_TOO_WIDE] = "Check the old encoding's BITS, and give the ID, not a whole mark word.",
	[ID_BELOW_BASE] = "Lower the new base, or move the Klasses up with --delta.",
	[ID_LOSES_BITS] =
		"Take a smaller shift, or a base and a delta that keep the Klasses aligned.",
	[ID_BECOMES_ZERO] = "Put the new base below the first Klass.",
	[ID_OVERFLOWS] = "Bring the new base and the Klasses closer, or take a larger shift.",
};

static void suggest_fix(struct finding *finding, enum id_fault fault)
{
	if (fixes[fault])
		finding_set_fix(finding, "%s", fixes[fault]);
}

void judge_id(const struct remapping *remapping, uint64_t id, const char *input,
	      struct findings *findings)
{
	enum id_fault fault = remap_id(remapping, id).fault;

	if (!fault)
		return;
	AUTO_FREE char *text = id_fault_text(remapping, id);

	suggest_fix(findings_add(findings, FINDING_ID_DOES_NOT_SURVIVE, "ID %s %s.", input, text),
		    fault);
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

	suggest_fix(findings_add(findings, FINDING_ID_DOES_NOT_SURVIVE,
				 "ID %" PRIu32 " (%s) %s. Classes that fail this way: %zu of %zu; "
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

void judge_archive_remap(const struct archive_remap *remap, struct findings *findings,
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
