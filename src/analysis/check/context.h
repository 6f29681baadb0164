/* What the checks of the gate share, and the checks themselves. For this folder only. */
#pragma once

#include "analysis/check/gate.h"
#include "input/archive/class_path.h"
#include "input/sysroot/path_list.h"

/* A layer that was read from a file. */
struct checked_archive {
	const struct archive_file *layer;
	const struct archive_header *header;
	const char *name;
	mismatch_set mismatches;
	bool refused;
};

struct check_context {
	struct gate *gate;
	const struct scenario *scenario;
	const struct gate_options *options;
	const struct jvm_options *run;	    /* The run's options. */
	struct checked_archive archives[2]; /* The base first. */
	size_t archive_count;
	bool knows_flags;   /* They are the user's, and not taken from the archive. */
	bool knows_command; /* They come with the class path, the module path and the program. */
	struct check check; /* The one under way. */
};

#define for_each_archive(checked, context)                          \
	for (struct checked_archive *checked = (context)->archives; \
	     checked < (context)->archives + (context)->archive_count; checked++)

/* A check is listed if it calls one of these two, or adds a finding. A skip outranks a pass. */
void check_pass(struct check_context *context, const char *format, ...) PRINTF(2, 3);
void check_skip(struct check_context *context, const char *format, ...) PRINTF(2, 3);

/* A finding whose message is the subject's name and a clause. FINDING_ARCHIVE_REJECTED refuses. */
struct finding *check_add_finding(struct check_context *context, struct checked_archive *checked,
				  enum finding_id id, const char *format, ...) PRINTF(4, 5)
	__attribute__((returns_nonnull));
#define check_reject(context, checked, ...) \
	check_add_finding(context, checked, FINDING_ARCHIVE_REJECTED, __VA_ARGS__)

/* Rejects the archive if its header has this mismatch. */
void check_reject_mismatch(struct check_context *context, struct checked_archive *checked,
			   enum mismatch_kind kind);

/* The static layer, which alone has a heap, a module graph and code; NULL if it was not read. */
struct checked_archive *check_base_layer(struct check_context *context);

/* Skips the check if the run's flags are not known, and says whether they are. */
bool check_needs_flags(struct check_context *context);

/* Whether the archive is run as -XX:AOTCache, which alone brings profiles and code into play. */
bool check_runs_aot_cache(const struct check_context *context);

/* headers.c */
void check_integrity(struct check_context *context);
void check_region_crcs(struct check_context *context);
void check_cds_enabled(struct check_context *context);
void check_kind(struct check_context *context);
void check_platform(struct check_context *context);
void check_format(struct check_context *context);
void check_build(struct check_context *context);
void check_base(struct check_context *context);
void check_region_alignment(struct check_context *context);
void check_compact_headers(struct check_context *context);
void check_compressed_oops(struct check_context *context);
void check_class_pointers(struct check_context *context);
void check_object_alignment(struct check_context *context);
void check_compact_strings(struct check_context *context);
void check_verification(struct check_context *context);

/* class_path.c */
void check_class_path(struct check_context *context);

/* modules.c */
void check_modules_file(struct check_context *context);
void check_module_path(struct check_context *context);

/* aot.c */
void check_agents(struct check_context *context);
void check_class_loader(struct check_context *context);
void check_heap_objects(struct check_context *context);
void check_linked_classes(struct check_context *context);
void check_profile_flags(struct check_context *context);

/* code.c */
void check_code_settings(struct check_context *context);
void check_code_processor(struct check_context *context);

/* sizes.c */
void check_dump_limit(struct check_context *context);
void check_max_size(struct check_context *context);
void check_klass_range(struct check_context *context);
void check_class_space(struct check_context *context);
void check_reservation(struct check_context *context);
void advise_on_heap(struct check_context *context);
