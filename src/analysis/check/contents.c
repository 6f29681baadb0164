/* The gates on what an archive holds, and on how its file has grown. */
#include <inttypes.h>
#include <string.h>

#include "analysis/check/context.h"
#include "analysis/inspect/inspection.h"
#include "base/alloc.h"
#include "jdk/archive/symbol.h"
#include "jdk/class_search.h"

enum { NAMED_ROWS = 3 };

bool check_can_apply(struct check_context *context, struct error *obstacle)
{
	if (obstacle)
		findings_add(context->findings, FINDING_GATE_NOT_APPLIED,
			     "The check %s cannot be made: %s.", context->check.id,
			     obstacle->message);
	return succeeded(obstacle);
}

static struct error *find_file(const struct check_context *context)
{
	return context->highest->path ? error_copy(context->highest->error)
				      : error_input("there is no archive file");
}

static struct error *find_base(const struct check_context *context)
{
	TRY(find_file(context));
	return search_for_base(context->archives,
			       (struct base_search){ context->scenario->sysroot });
}

struct error *check_take_census(const struct check_context *context)
{
	TRY(find_base(context));
	return archive_set_take_census(context->archives, context->options->progress);
}

/* The sizing is by jar, and is made once, by the first gate that needs it. */
static struct error *make_sizing(struct check_context *context)
{
	const struct content_limits *limits = &context->options->contents;
	struct live_jvm *running =
		limits->has_hit_rate && !limits->loaded ? context->scenario->running : NULL;
	const struct sizing_request request = {
		.keys = { KEY_JAR },
		.baseline = limits->baseline,
		.coverage = limits->share_count || limits->classes.count,
		.loaded = limits->loaded,
		.running = running,
		.runs_on_archive = context->gate->process_maps == TRI_YES,
		.custom_jars = limits->custom_jars,
		.launch = context->run->knows_command ? &context->run->paths[PATH_APP] : NULL,
		.search = { context->scenario->sysroot, .cache = context->archives->cache },
	};

	TRY(check_take_census(context));
	TRY(running ? error_copy(running->memory.denied) : NULL);
	if (!context->sizing.table.count && !context->gate->bad_input)
		context->gate->bad_input =
			sizing_init(&context->sizing, context->archives, &request);
	return error_copy(context->gate->bad_input);
}

bool check_make_sizing(struct check_context *context)
{
	return check_can_apply(context, make_sizing(context));
}

/* Names the rows that changed most in the direction of `sign`, which is 1 or -1. */
static void name_changes(const struct check_context *context, int sign, struct finding *finding)
{
	bool compared = context->options->contents.baseline;
	const struct row *table = &context->sizing.table;
	AUTO_STRINGS struct strings rows = { 0 };

	/* Without a baseline, every row has grown from nothing. */
	for (size_t i = 0; i < table->count && rows.count < NAMED_ROWS; i++) {
		int64_t change = row_change(table->rows[i]);

		if (sign * change > 0)
			strings_add(&rows, "%s (%s)", table->rows[i]->name,
				    (compared ? change_label(change) : size_label((uint64_t)change))
					    .text);
	}
	finding_append(finding, " %s: %s.",
		       !compared  ? "The largest"
		       : sign > 0 ? "What grew most"
				  : "What shrank most",
		       rows.count ? strings_joined(&rows, ", ") : "nothing");
}

/* Adds to the finding of a size gate the three jars that grew most, and a fix. */
static void name_growth(struct check_context *context, struct finding *finding)
{
	const char *baseline = context->options->contents.baseline;

	finding_set_fix(finding, "archive fewer classes; klassplan size%s%s shows more",
			baseline ? " --baseline " : "", baseline ?: "");
	if (succeeded(make_sizing(context)))
		name_changes(context, 1, finding);
}

void check_at_most(struct check_context *context, enum finding_id id, const char *lead,
		   uint64_t size, uint64_t most)
{
	if (size > most)
		name_growth(context,
			    findings_add(context->findings, id,
					 "%s %s, which is %s more than the %s of --%s.", lead,
					 size_label(size).text, size_label(size - most).text,
					 size_label(most).text, context->check.id));
	check_pass(context, "%s of at most %s", size_label(size).text, size_label(most).text);
}

void check_max_file_size(struct check_context *context)
{
	struct optional most = context->options->contents.max_file_size;

	if (most.set && check_can_apply(context, find_file(context)))
		check_at_most(context, FINDING_OVER_MAX_FILE_SIZE, "The file has",
			      context->highest->header.file_size, most.value);
}

static void judge_shrink(struct check_context *context)
{
	const struct content_limits *limits = &context->options->contents;
	uint64_t before = context->sizing.baseline.file_size;
	uint64_t now = context->sizing.profile.file_size, lost = subtract_saturated(before, now);
	uint64_t most = size_or_share_of(limits->max_shrink, before);

	if (!limits->max_shrink.set || lost <= most)
		return;
	struct finding *finding = findings_add(
		context->findings, FINDING_OVER_MAX_SHRINK,
		"The file has shrunk by %s (%.1f%%) to %s, but --max-shrink allows %s.",
		size_label(lost).text, 100 * (double)lost / (double)before, size_label(now).text,
		size_label(most).text);

	name_changes(context, -1, finding);
	finding_set_fix(finding,
			"see whether the training run ended early; klassplan size --baseline %s "
			"lists the classes that have gone",
			limits->baseline);
}

void check_growth(struct check_context *context)
{
	const struct content_limits *limits = &context->options->contents;
	const struct sizing *sizing = &context->sizing;

	if (!limits->baseline || !check_make_sizing(context))
		return;
	int64_t change = row_change(&sizing->table);
	double before = (double)sizing->baseline.file_size;
	uint64_t most = size_or_share_of(limits->max_growth, sizing->baseline.file_size);

	/* The notes on jars are for `size`; the gate takes those on the baseline. */
	for (size_t i = 0; i < sizing->findings.count; i++) {
		const struct finding *finding = &sizing->findings.items[i];

		if (finding->severity == SEVERITY_ERROR || finding->id == FINDING_BASELINE_DIFFERS)
			findings_copy(context->findings, finding);
	}
	if (limits->max_growth.set && change > 0 && (uint64_t)change > most)
		name_growth(
			context,
			findings_add(
				context->findings, FINDING_OVER_MAX_GROWTH,
				"The file has grown by %s (%.1f%%) to %s, but --max-growth "
				"allows %s.",
				size_label((uint64_t)change).text, 100 * (double)change / before,
				size_label(sizing->profile.file_size).text, size_label(most).text));
	judge_shrink(context);
	check_pass(context, "%s from %s", change_label(change).text,
		   size_label(sizing->baseline.file_size).text);
}

/* What the jars say of a class that is missing. */
static void explain_absence(struct check_context *context, const char *name,
			    struct finding *finding)
{
	const struct coverage *coverage = &context->sizing.coverage;

	finding_set_fix(finding, "load it in the training run, and dump the archive again");
	if (!succeeded(make_sizing(context)))
		return;
	for (size_t i = 0; i < coverage->count; i++) {
		for (enum absence absence = 0; absence < ABSENT_NOT_LOADED; absence++) {
			if (strings_has(&coverage->items[i].missing[absence], name))
				finding_set_fix(finding, "see to %s, which has it: %s",
						coverage->items[i].jar->path,
						absence_texts[absence].cause);
		}
	}
}

void check_required_classes(struct check_context *context)
{
	const struct strings *names = &context->options->contents.classes;
	size_t found = 0;

	if (!names->count || !check_can_apply(context, check_take_census(context)))
		return;
	for (size_t i = 0; i < names->count; i++) {
		if (census_find(&context->archives->census, names->items[i], NULL))
			found++;
		else
			explain_absence(context, names->items[i],
					findings_add(context->findings, FINDING_CLASS_NOT_ARCHIVED,
						     "The archive does not hold the class %s.",
						     names->items[i]));
	}
	check_pass(context, "%zu of %zu", found, names->count);
}

/* A jar goes by its path, its file name, or its name without the version. NULL means every jar. */
static bool is_meant(const struct listed_jar *jar, const char *name)
{
	const char *file = jar_short_name(jar->path);
	size_t stem = jar_stem_length(file);

	return !name || !strcmp(name, jar->path) || !strcmp(name, file) ||
	       (!strncmp(name, file, stem) && (!name[stem] || !strcmp(name + stem, ".jar")));
}

/* Sums up the jars that are meant, and picks the one that lacks the most classes. */
static struct error *sum_coverage(const struct coverage *coverage, const char *name,
				  uint64_t *archived, uint64_t *classes,
				  const struct jar_coverage **worst)
{
	*archived = *classes = 0;
	*worst = NULL;
	for (size_t i = 0; i < coverage->count; i++) {
		const struct jar_coverage *item = &coverage->items[i];

		if (!is_meant(item->jar, name))
			continue;
		TRY(error_copy(item->jar->error));
		*archived += item->archived;
		*classes += item->jar->count;
		if (!*worst ||
		    item->jar->count - item->archived > (*worst)->jar->count - (*worst)->archived)
			*worst = item;
	}
	if (*classes)
		return NULL;
	return name ? error_input("no jar with classes is called %s", name)
		    : error_input("the class path has no jar with classes");
}

void check_coverage(struct check_context *context)
{
	const struct content_limits *limits = &context->options->contents;
	AUTO_STRINGS struct strings shares = { 0 };

	if (!limits->share_count || !check_make_sizing(context))
		return;
	for (size_t i = 0; i < limits->share_count; i++) {
		const struct least_share *least = &limits->shares[i];
		const char *what = least->jar ?: "the class path";
		const struct jar_coverage *worst;
		uint64_t archived, classes;

		if (!check_can_apply(context, sum_coverage(&context->sizing.coverage, least->jar,
							   &archived, &classes, &worst)) ||
		    !worst)
			continue;
		struct label share = percent_label((double)archived / (double)classes);

		strings_add(&shares, "%s of %s", share.text, what);
		if (100 * (double)archived >= least->percent * (double)classes)
			continue;
		check_add(context, FINDING_TOO_LITTLE_COVERAGE,
			  "klassplan size --missing lists them",
			  "The archive holds %" PRIu64 " of the %" PRIu64
			  " classes of %s (%s), but --min-coverage asks for %g%%. Most are missing "
			  "from %s: %s.",
			  archived, classes, what, share.text, least->percent,
			  jar_short_name(worst->jar->path),
			  absence_texts[coverage_main_absence(worst)].cause);
	}
	if (shares.count)
		check_pass(context, "%s", strings_joined(&shares, ", "));
}

/* LauncherHelper.checkAndLoadMain(). Leaves `*name` NULL if the launch does not say. */
static struct error *find_main_class(const struct scenario *scenario, char **name)
{
	const struct command_line *line = &scenario->command_line;
	const char *program = line->program, *slash = strchr(program, '/');

	if (options_last(&line->options, OPTION_MAIN_MODULE)) {
		*name = slash ? xstrdup(slash + 1) : NULL;
	} else if (line->names_jar) {
		AUTO_CLASS_SOURCE struct class_source jar;

		TRY(class_source_open(&jar, &scenario->sysroot, program, 0));
		*name = manifest_class(jar.manifest ?: "", "Main-Class");
	} else if (line->names_class) {
		*name = xstrdup(program);
	}
	return NULL;
}

/* False for the JDK's default archive, and for any dump of the JDK's classes alone. */
static bool is_application_archive(const struct archive_file *file)
{
	const struct cds_archive *archive = archive_file_archive(file);

	return archive && (archive->kind == ARCHIVE_DYNAMIC || archive->aot_linked == TRI_YES ||
			   file->class_path.count > 1);
}

/* A main class from a folder, or from a jar that the dump lacked, goes on to archived classes. */
static bool is_launcher(const struct check_context *context)
{
	const struct class_path *recorded = &context->highest->class_path;

	for (size_t i = 1; context->main_source && i < recorded->count; i++) {
		if (recorded->entries[i].type == PATH_FILE &&
		    !strcmp(basename(recorded->entries[i].path), basename(context->main_source)))
			return false;
	}
	return context->main_source;
}

void check_main_class(struct check_context *context)
{
	AUTO_FREE char *name = NULL;

	if (!context->line->program || !scenario_maps_all(context->scenario) ||
	    is_launcher(context) || !is_application_archive(context->highest) ||
	    findings_gravest_harm(context->findings) == HARM_NO_PROGRAM)
		return;
	AUTO_ERROR struct error *error = find_main_class(context->scenario, &name);

	if (!error && !name)
		return;
	AUTO_FREE char *symbol = symbol_from_name(name ?: "");
	bool found = false;

	error = error ?: find_base(context);
	error = error ?: archive_set_search(context->archives, klass_has_symbol, symbol, &found);
	if (error)
		check_skip(context, "%s", error->message);
	else if (found)
		check_pass(context, "the archive holds %s", name);
	else
		check_add(context, FINDING_MAIN_CLASS_NOT_ARCHIVED,
			  "see whether the training run got as far as main; klassplan size "
			  "--missing names other causes",
			  "The archive does not hold the main class, %s.", name);
}
