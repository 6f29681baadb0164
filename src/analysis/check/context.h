/* What the checks of the gate share, and the checks themselves. For this folder only. */
#pragma once

#include "analysis/check/gate.h"
#include "analysis/size/sizing.h"

struct check_context {
	struct gate *gate;
	struct findings *findings; /* The gate's. */
	const struct gate_options *options;

	/* The scenario, and those of its parts that most checks read. */
	const struct scenario *scenario;
	const struct request *request;
	const struct target *target;
	const struct sysroot *sysroot;
	const struct command_line *line;
	const struct run_facts *run;
	const struct start *start;
	struct archive_set *archives;	    /* Their census may be filled in. */
	const struct archive_file *highest; /* archive_set_highest() */
	const struct dump *dump; /* What the launch writes; nothing for a JVM that runs. */
	const struct archive_file *files[2]; /* Those that could be read, the base first. */
	size_t file_count;
	bool is_launch; /* The question is a whole launch: a JVM, and a program for it. */

	const char *main_source; /* The jar or folder with the main class, once found. */
	struct sizing sizing;	 /* Empty until a gate needs it. */

	struct check check; /* The one under way, */
	enum cds_test test; /* and the first of the JVM's tests that it tells of. */
};

/* Visits the files that could be read. */
#define for_each_archive(file, context)                                       \
	for (const struct archive_file *const *at_ = (context)->files, *file; \
	     at_ < (context)->files + (context)->file_count && (file = *at_); at_++)

/* Formats a text that lasts as long as the gate. */
#define check_text(context, ...) arena_format(&(context)->gate->arena, __VA_ARGS__)

/* Adds a finding to the check under way. Then come its id, its fix or NULL, and its message. */
#define check_add(context, ...) findings_add_with_fix((context)->findings, __VA_ARGS__)

static inline bool check_has_findings(const struct check_context *context)
{
	return context->findings->count > context->check.first_finding;
}

/*
 * A check says with one of these two what it compared, or why it compared nothing. A skip outranks
 * a pass, and a check with neither and no finding is not listed. A skip leaves the verdict alone,
 * so it is for what a narrower question did not ask. Where the answer hangs on the missing fact,
 * call check_doubt() as well.
 */
#define check_pass(context, ...) check_conclude(context, CHECK_PASS, __VA_ARGS__)
#define check_skip(context, ...) check_conclude(context, CHECK_NOT_CHECKED, __VA_ARGS__)
void check_conclude(struct check_context *context, enum check_result result, const char *format,
		    ...) PRINTF(3, 4);

/*
 * If the question is a whole launch, adds the doubt `id`, unless the gate has it already. The
 * message names the missing fact, and `fix` the option that gives it.
 */
void check_doubt(struct check_context *context, enum finding_id id, const char *fix,
		 const char *format, ...) PRINTF(4, 5);

/* Skips the check if the run's flags are not known, and says whether they are. */
bool check_needs_flags(struct check_context *context);

/* False if the JVM may get options that klassplan has not seen. */
bool check_has_all_options(const struct check_context *context);

/*
 * One cause gives one finding. If an earlier one says that the archive is lost, adds the sentence
 * `sequel` to it, makes it this check's too, and returns true.
 */
bool check_follows_earlier(struct check_context *context, const char *sequel);
bool gate_has_check(const char *id);

#define CHECK(id, function) void function(struct check_context *context);
#include "analysis/check/checks.def"
#undef CHECK

/* Whether the running JVM has mapped every layer that it looked for. */
enum tristate process_maps_all(const struct scenario *scenario);

/* Whether `file`, which is one of the scenario's, came with the JDK. */
bool is_default_archive(const struct scenario *scenario, const struct archive_file *file);

/* Adds a finding if the file is cut short or its header is damaged, and says whether it did. */
bool check_damage(const struct archive_file *file, struct findings *findings);

/* Lists the archived classes in `context->archives->census`, once. */
MUST_USE struct error *check_take_census(const struct check_context *context);

/* Takes over `obstacle`, which may be NULL. A gate that cannot be applied lets nothing through. */
bool check_can_apply(struct check_context *context, struct error *obstacle);

/* Fills `sizing` by jar, unless that has been done. Returns as check_can_apply() does. */
bool check_make_sizing(struct check_context *context);

/* The whole of a check whose id is that of its option. `lead` is as "The file has". */
void check_at_most(struct check_context *context, enum finding_id id, const char *lead,
		   uint64_t size, uint64_t most);

/* Works out how large a heap the archive allows. */
void advise_on_heap(struct check_context *context);

/* sight.c */

/* Whether there is a launch that was read to its end, and that is yet to be started. */
bool check_knows_launch(const struct check_context *context);

/* Whether a file that is missing here is missing where the JVM runs. */
bool check_sees_files(const struct check_context *context);

/* What a script may have done to `path`, or to a folder above it, before java starts; or NULL. */
const struct launch_file *check_script_use(const struct check_context *context, const char *path);

/* writing.c */

/* For `struct criteria`. */
bool dump_only_writes(const struct check_context *context);

/* Whether CDS is off only because the launch writes, and nothing asks for an archive. */
bool dump_needs_no_archive(const struct check_context *context);

/* Whether the files that the run names can be looked at. If not, the check is not made. */
bool dump_files_in_sight(struct check_context *context);

/* The verdict on a run that writes in a few words; NULL if the usual words will do. */
const char *summarise_dump(const struct check_context *context);
