/*
 * Remaps, in a private copy, the IDs that one archive file stores: in the header of each heap
 * object and, with compact headers, in the prototype header of each Klass.
 */
#pragma once

#include "remap/pass.h"
#include "remap/remap_input.h"

enum phase {
	PHASE_CENSUS,
	PHASE_PROTOTYPES,
	PHASE_COPY,
	PHASE_BOUNDARIES,
	PHASE_PATCH,
	PHASE_VERIFY,
	PHASE_COUNT,
};

/* A zeroed one is empty. It points into itself and into its input. */
struct archive_remap {
	const struct remap_input *input;

	/* The file's own Klasses, not its base's; and for each of them: */
	const struct klass *klasses;
	size_t klass_count;
	uint32_t *old_ids;
	uint32_t *new_ids; /* 0 if it does not survive. */
	uint64_t *instances;

	struct walker walker;
	struct heap_pass pass; /* Zeroed if there is no heap. */

	size_t lost_klasses;
	uint64_t remapped_objects, remapped_prototypes;
	struct optional difference; /* Where in the file the copy first fails verification. */
	double seconds[PHASE_COUNT];
};

#define AUTO_ARCHIVE_REMAP CLEANUP(archive_remap_deinit)

/*
 * Works out the new IDs and readies the walker. `input` has an archive and a remapping.
 * Call archive_remap_deinit() even if this fails.
 */
MUST_USE struct error *archive_remap_init(struct archive_remap *remap,
					  const struct remap_input *input);
void archive_remap_deinit(struct archive_remap *remap);

/*
 * archive_remap_init(), and then copies, patches and verifies on at most `threads` threads. What
 * there is to say goes to the input's findings. `progress` may be NULL.
 */
MUST_USE struct error *archive_remap_run(struct archive_remap *remap, struct remap_input *input,
					 unsigned threads, struct progress *progress);

/* Whether every Klass keeps its ID, as it does in all that a shipping JVM loads. */
bool archive_remap_is_identity(const struct archive_remap *remap);

extern const char *const phase_names[PHASE_COUNT];
