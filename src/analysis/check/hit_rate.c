/* The gates on what an archive is worth to a run: its hit rate, and its AOT-linked classes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/check/context.h"
#include "jdk/archive/contents.h"

enum { NAMED_ROWS = 3 };

static uint64_t misses_of(const struct row *row)
{
	return row->loaded_application.classes - row->loaded_application.archived;
}

static int by_misses(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	return compare_u64(misses_of(b), misses_of(a)) ?: strcmp(a->name, b->name);
}

/* By package, since not every log, and no process, tells the jar of a class. */
static void name_misses(const struct sizing *sizing, struct finding *finding)
{
	CLEANUP(table_deinit) struct row table;

	table_init(&table, &sizing->profile, NULL, &sizing->hits,
		   (enum size_key[2]){ KEY_PACKAGE });
	qsort(table.rows, table.count, sizeof(struct row *), by_misses);
	for (size_t i = 0; i < min_u64(table.count, NAMED_ROWS) && misses_of(table.rows[i]); i++)
		finding_append(finding, "%s %s (%" PRIu64 ")",
			       i ? "," : " Most are missing from these packages:",
			       table.rows[i]->name, misses_of(table.rows[i]));
	finding_append(finding, ".");
}

void check_hit_rate(struct check_context *context)
{
	const struct content_limits *limits = &context->options->contents;
	const struct sizing *sizing = &context->sizing;
	const struct load_count *loads = &sizing->hits.application;

	if ((!limits->loaded && !limits->has_hit_rate) || !check_make_sizing(context))
		return;
	if (!loads->classes) {
		check_can_apply(context, error_input("the run loaded only the JDK's classes"));
		return;
	}
	struct label share = percent_label((double)loads->archived / (double)loads->classes);

	for (size_t i = 0; i < sizing->findings.count; i++) {
		const struct finding *finding = &sizing->findings.items[i];

		if (finding->id == FINDING_LOG_DOES_NOT_FIT ||
		    finding->id == FINDING_CLASSES_NOT_SERVED)
			findings_copy(context->findings, finding);
	}
	check_pass(context, "%" PRIu64 " of the application's %" PRIu64 " classes (%s)",
		   loads->archived, loads->classes, share.text);
	if (100 * (double)loads->archived >= limits->hit_rate * (double)loads->classes)
		return;
	struct finding *finding =
		findings_add(context->findings, FINDING_HIT_RATE_TOO_LOW,
			     "Of the application's %" PRIu64 " loaded classes, %" PRIu64
			     " are archived (%s), but --min-hit-rate asks for %g%%.",
			     loads->classes, loads->archived, share.text, limits->hit_rate);

	name_misses(sizing, finding);
	finding_set_fix(finding, "train on a run that does the same work; klassplan size --missing "
				 "says what no training can add");
}

/* AOTClassLinker: without it, a cache saves little more than a CDS archive does. */
void check_cache_is_linked(struct check_context *context)
{
	const struct archive_file *file = context->highest;
	const struct cds_archive *archive = archive_file_archive(file);

	if (!archive || archive->kind != ARCHIVE_STATIC || archive->aot_linked != TRI_NO ||
	    !scenario_maps_all(context->scenario) ||
	    !(context->start->cds.config.aot_cache || archive_file_is_aot_cache(file)))
		return;
	/* Before JDK 26 ZGC archives no heap, and so links no class however it is trained. */
	bool is_best = context->start->settings.collector == &collector_z && !archive->heap_bytes;

	check_add(context, is_best ? FINDING_CACHE_NOT_LINKABLE : FINDING_CACHE_NOT_LINKED,
		  "train again; the usual causes are " AOT_LINKING_OBSTACLES,
		  "%s has no AOT-linked classes, so it saves much less time than an AOT cache can.",
		  file_display_name(file->path));
}
