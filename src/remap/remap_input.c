#include "remap/remap_input.h"

#include <inttypes.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"
#include "base/clock.h"

static struct error *open_archive(struct remap_input *input, const char *operand,
				  const struct request *start, struct progress *progress)
{
	CLEANUP(jdk_deinit) struct jdk jdk = { 0 };
	struct base_search search = { start->root, start->default_archive };
	double began = seconds_now();

	if (input->scenario) {
		search.vm_directory = input->scenario->jdk.vm_directory;
	} else if (start->jdk) {
		TRY(jdk_init(&jdk, start->jdk, NULL));
		search.vm_directory = jdk.vm_directory;
	}
	TRY(mapped_archive_init(&input->archive, operand, &search));
	TRY(census_init(&input->census, &input->archive, progress));
	input->census_seconds = seconds_now() - began;
	input->remapping.from = input->archive.top.header.encoding;
	return NULL;
}

/* The archive that the start finds by itself: one that a flag names, or the JDK's own. */
static struct error *open_archive_of_start(struct remap_input *input, struct progress *progress)
{
	const struct scenario *scenario = input->scenario;
	const char *base = scenario->base.path, *top = scenario->top.path;

	if (!base && !top)
		return error_usage("this start has no archive file to take the old encoding from: "
				   "give --archive FILE, or --from ENCODING and IDs");
	AUTO_FREE char *operand = base && top ? xformat("%s:%s", base, top) : xstrdup(base ?: top);

	return open_archive(input, operand, &scenario->request, progress);
}

/* Why the start gives no encoding to remap to, or NULL. */
static const char *start_obstacle(const struct remap_input *input)
{
	const struct outcome *outcome = &input->scenario->outcome;

	if (!outcome_starts(outcome))
		return "The JVM does not start this way";
	if (!outcome->layout.narrow_klass)
		return "This JVM does not compress class pointers";
	if (input->archive.top.path && !outcome->layout.shape.archive_size)
		return "This start does not map the archive";
	if (input->archive.base.path && !input->scenario->start.cds.top)
		return "This start does not map the dynamic archive";
	return NULL;
}

static void follow_start(struct remap_input *input, const struct remap_request *request)
{
	const struct scenario *scenario = input->scenario;
	const struct layout *layout = &scenario->outcome.layout;
	const char *obstacle = start_obstacle(input);

	judge_start(scenario, &input->findings);
	strings_add_all(&input->assumptions, &scenario->assumptions);
	if (obstacle) {
		finding_set_fix(findings_add(&input->findings, FINDING_NO_NEW_ENCODING,
					     "%s, so there is no encoding to remap to.", obstacle),
				"Describe another start, or name an encoding with --to.");
		return;
	}
	input->has_remapping = true;
	input->remapping.to = layout->encoding;
	if (scenario->outcome.basis == BASIS_EXAMPLE)
		strings_add(&input->assumptions,
			    "The new encoding is that of one likely start of many; --at or --seed "
			    "picks another.");
	if (split_in_effect(&scenario->start.split) && input->archive.top.path)
		strings_add(&input->assumptions, "The Klasses stay where this file has them; the "
						 "proposal would dump them all at its start.");
	if (request->has_delta || !layout->shape.archive_size)
		return;
	/* An archive starts at the base of its IDs, wherever it was dumped or mapped. */
	input->remapping.delta = (int64_t)(layout->archive.start - input->remapping.from.base);
	if (request->from.bits)
		strings_add(&input->assumptions,
			    "The IDs are of the start's archive, which lay at the old base, and "
			    "move with it; --delta says otherwise.");
}

static void follow_options(struct remap_input *input, const struct remap_request *request)
{
	const struct archive *archive = &input->archive.top.header.archive;
	unsigned header_bits = narrow_klass_bits(archive->compact_headers);

	input->has_remapping = true;
	input->remapping.to = request->to;
	if (!input->archive.top.path)
		return;
	if (!request->has_delta)
		strings_add(&input->assumptions,
			    "The archive lies at its requested address, 0x%" PRIx64
			    "; --delta moves it.",
			    archive->requested_base);
	if (request->to.bits > header_bits) {
		input->remapping.to.bits = header_bits;
		strings_add(&input->assumptions,
			    "New IDs have %u bits, not %u: a compact header holds no more.",
			    header_bits, request->to.bits);
	}
}

struct error *remap_input_init(struct remap_input *input, const struct remap_request *request,
			       struct progress *progress)
{
	const struct archive_file *top = &input->archive.top;

	*input = (struct remap_input){
		.remapping = { .from = request->from, .delta = request->delta },
	};
	if (!request->to.bits)
		TRY(scenario_create(&request->start, &input->scenario));
	if (request->start.archive)
		TRY(open_archive(input, request->start.archive, &request->start, progress));
	else if (!request->from.bits)
		TRY(open_archive_of_start(input, progress));

	if (top->path && !top->header.archive.compressed_class_pointers)
		findings_add(&input->findings, FINDING_NO_NEW_ENCODING,
			     "%s was dumped without compressed class pointers, so it has no narrow "
			     "Klass IDs.",
			     top->file.name);
	else if (input->scenario)
		follow_start(input, request);
	else
		follow_options(input, request);
	return NULL;
}

void remap_input_deinit(struct remap_input *input)
{
	strings_deinit(&input->assumptions);
	findings_deinit(&input->findings);
	census_deinit(&input->census);
	mapped_archive_deinit(&input->archive);
	scenario_destroy(input->scenario);
	*input = (struct remap_input){ 0 };
}

const char *remap_input_locate(const struct remap_input *input, uint64_t id,
			       const struct klass **klass)
{
	const struct mapped_archive *archive = &input->archive;
	struct encoding from = input->remapping.from;
	uint64_t offset = id << from.shift;

	*klass = NULL;
	if (!archive->top.path || id >= BIT(from.bits) ||
	    offset >= archive->top.header.archive.mapped_size)
		return NULL;
	*klass = census_at(&input->census, offset);
	return offset < mapped_archive_bottom(archive)->header.archive.mapped_start
		       ? "protection-zone"
		       : "archive";
}
