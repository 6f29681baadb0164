/* What the checks of the gate share, and the checks themselves. For this folder only. */
#pragma once

#include "analysis/check/gate.h"
#include "analysis/size/sizing.h"

struct check_context {
	struct gate *gate;
	const struct scenario *scenario;
	const struct gate_options *options;
	const struct run_facts *run;
	const struct archive_file *files[2]; /* Those that could be read, the base first. */
	size_t file_count;
	struct archive_set *archives; /* The scenario's, for their census. */
	struct sizing sizing;	      /* Empty until a gate needs it. */

	struct check check; /* The one under way, */
	enum cds_test test; /* and the JVM's test that it tells of. */
};

/* Visits the files that could be read. */
#define for_each_archive(file, context)                                       \
	for (const struct archive_file *const *at_ = (context)->files, *file; \
	     at_ < (context)->files + (context)->file_count && (file = *at_); at_++)

/* A check is listed if it calls one of these two, or has a finding. A skip outranks a pass. */
#define check_pass(context, ...) check_conclude(&(context)->check, CHECK_PASS, __VA_ARGS__)
#define check_skip(context, ...) check_conclude(&(context)->check, CHECK_NOT_CHECKED, __VA_ARGS__)
void check_conclude(struct check *check, enum check_result result, const char *format, ...)
	PRINTF(3, 4);

/*
 * One cause gives one finding. If an earlier one says that the archive is lost, adds the sentence
 * `sequel` to it, makes it this check's too, and returns true.
 */
bool check_follows_earlier(struct check_context *context, const char *sequel);
bool gate_has_check(const char *id);

/* policy.c */
bool finding_loses_archive(const struct finding *finding);
void weigh_finding(struct check_context *context, struct finding *finding); /* Sets its severity. */
enum tristate process_maps_all(const struct scenario *scenario);
void check_process(struct check_context *context);
void check_app_archive(struct check_context *context);
void check_required(struct check_context *context);

/* Adds a finding if the file is cut short or its header is damaged, and says whether it did. */
bool check_damage(const struct archive_file *file, struct findings *findings);

/* archives.c. The model has made these tests; they say what was compared, or why nothing was. */
void check_integrity(struct check_context *context);
void check_region_crcs(struct check_context *context);
void check_cds_enabled(struct check_context *context);
void check_dumper(struct check_context *context);
void check_base(struct check_context *context);
void check_region_alignment(struct check_context *context);
void check_setting(struct check_context *context);
void check_modules_file(struct check_context *context);
void check_class_path(struct check_context *context);
void check_module_path(struct check_context *context);
void check_agents(struct check_context *context);
void check_heap_objects(struct check_context *context);
void check_linked_classes(struct check_context *context);
void check_profile_flags(struct check_context *context);
void check_code_settings(struct check_context *context);
void check_code_processor(struct check_context *context);

/* container.c */
void check_file_access(struct check_context *context);
void check_pod_values(struct check_context *context);
void check_pod_volumes(struct check_context *context);
void check_node_size(struct check_context *context);

/* contents.c */
void check_max_file_size(struct check_context *context);
void check_growth(struct check_context *context);
void check_required_classes(struct check_context *context);
void check_coverage(struct check_context *context);
void check_main_class(struct check_context *context);

/* Adds to the finding of a size gate the three jars that grew most, and a fix. */
void check_name_growth(struct check_context *context, struct finding *finding);

/* sizes.c */
void check_dump_limit(struct check_context *context);
void check_max_size(struct check_context *context);
void check_klass_range(struct check_context *context);
void check_class_space(struct check_context *context);
void check_reservation(struct check_context *context);
void check_option_values(struct check_context *context);
void check_start(struct check_context *context);
void advise_on_heap(struct check_context *context);
