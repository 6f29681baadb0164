#include "model/evidence.h"

#include <string.h>

static const struct recorded {
	const char *system, *cpu, *variant;
	unsigned page_kb;
	uint8_t features[16]; /* Ends with 0. */
} recorded[] = {
#include "model/evidence.def"
};

static bool covers(const struct recorded *row, const struct target *target, uint64_t page_size)
{
	return !target->musl && !strcmp(row->system, target->system->name) &&
	       !strcmp(row->cpu, target->cpu->name) &&
	       !strcmp(row->variant, (target->variant ?: &variant_server)->name) &&
	       (!page_size || KIB(row->page_kb) == page_size) &&
	       memchr(row->features, target->release.feature, sizeof(row->features));
}

/* An early-access build may still change, so its recordings leave the release extrapolated. */
enum evidence target_evidence(const struct target *target, uint64_t page_size)
{
	if (release_is_extrapolated(&target->release))
		return EVIDENCE_EXTRAPOLATED;
	for (size_t i = 0; i < ARRAY_LENGTH(recorded); i++) {
		if (covers(&recorded[i], target, page_size))
			return EVIDENCE_MEASURED;
	}
	return EVIDENCE_SOURCE;
}

const char *evidence_name(enum evidence evidence)
{
	static const char *const names[] = {
		[EVIDENCE_MEASURED] = "measured",
		[EVIDENCE_SOURCE] = "source",
		[EVIDENCE_EXTRAPOLATED] = "extrapolated",
	};

	return names[evidence];
}
