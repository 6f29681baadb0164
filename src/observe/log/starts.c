/* Where one start in a text ends and the next begins, and which parts are from the same one. */
#include "observe/log/log.h"

#define SWAP(a, b)                       \
	do {                             \
		typeof(a) swapped = (a); \
		(a) = (b);               \
		(b) = swapped;           \
	} while (0)

bool observation_shows_layout(const struct observation *start)
{
	const struct seen_block *block = &start->block;

	return block->base.set || block->class_space.seen || block->klass_range.seen ||
	       !range_is_empty(block->archive.range) || start->class_pointers == TRI_NO;
}

static bool shows_anything(const struct observation *start)
{
	return observation_shows_layout(start) || observation_has_failure(start) ||
	       start->complaint_count || start->initialized == TRI_NO ||
	       *start->crash.signal.text || start->crash.error;
}

static bool agree(uint64_t one, uint64_t other)
{
	return !one || !other || one == other;
}

/* A crash report goes on from the JVM's log, or repeats in full what the console has summed up. */
static bool continues_previous(const struct log *log)
{
	const struct observation *previous = &log->previous, *start = &log->start;

	if (start->source != SOURCE_HS_ERR ||
	    !agree(previous->crash.pid ?: log->pid, start->crash.pid) ||
	    !agree((uint64_t)previous->target.release.feature,
		   (uint64_t)start->target.release.feature) ||
	    (observation_shows_layout(previous) && start->initialized == TRI_NO))
		return false;
	if (previous->source == SOURCE_LOG)
		return !previous->gave_up &&
		       !(observation_shows_layout(previous) && log->block_kinds);
	return log->previous_exited && !log->exited && previous->crash.seen == start->crash.seen &&
	       !strcmp(previous->crash.signal.text, start->crash.signal.text);
}

static void take_layout(struct observation *start, struct observation *previous)
{
	start->line = previous->line;
	start->heap = previous->heap;
	start->block = previous->block;
	start->sharing = previous->sharing;
	start->compact_headers = start->compact_headers ?: previous->compact_headers;
	start->class_pointers = previous->class_pointers;
	start->initialized = previous->initialized;
	SWAP(start->block_lines, previous->block_lines);
	if (!start->target.release.feature) {
		start->target.release = previous->target.release;
		start->version = previous->version;
	}
	strings_add_all(&start->notes, &previous->notes);
	strings_add(&start->notes, "The crash is taken to be that of the JVM whose layout was "
				   "logged before it.");
}

/* Moves into `start` what only `previous` shows. */
static void absorb(struct observation *start, struct observation *previous)
{
	struct seen_failure *native = &start->failures[FAILURE_NATIVE];
	const struct seen_failure *warning = &previous->failures[FAILURE_NATIVE];

	if (observation_shows_layout(previous) && !observation_shows_layout(start))
		take_layout(start, previous);
	for (size_t i = 0; i < FIGURE_COUNT; i++) {
		if (!start->figures[i].set)
			start->figures[i] = previous->figures[i];
	}
	for (size_t i = 0; i < FAILURE_COUNT; i++) {
		if (!start->failures[i].seen)
			SWAP(start->failures[i], previous->failures[i]);
	}
	/* Only the warning before the report has the error of mmap() or pthread_create(). */
	native->forbidden |= warning->forbidden;
	if (warning->address.set)
		native->address = warning->address;
	if (previous->failures[FAILURE_THREAD].text)
		SWAP(start->failures[FAILURE_THREAD].text, previous->failures[FAILURE_THREAD].text);
	for (size_t i = 0; i < start->complaint_count; i++)
		*APPEND(previous->complaints, previous->complaint_count) = start->complaints[i];
	start->complaint_count = 0;
	SWAP(start->complaints, previous->complaints);
	SWAP(start->complaint_count, previous->complaint_count);
}

static void visit_previous(struct log *log)
{
	if (shows_anything(&log->previous)) {
		log->previous.fragment = log->reopened;
		log->reopened = false;
		log->file->visited++;
		log->file->visit(&log->previous, log->file->context);
	}
	observation_deinit(&log->previous);
}

void log_next_start(struct log *log)
{
	log->file->had_report |= log->start.source != SOURCE_LOG;
	log_settle_block(log);
	log_settle_figures(log);
	if (shows_anything(&log->start)) {
		if (continues_previous(log)) {
			absorb(&log->start, &log->previous);
			observation_deinit(&log->previous);
		}
		visit_previous(log);
		SWAP(log->previous, log->start);
		log->previous_exited = log->exited;
	}
	observation_deinit(&log->start);
	log->block_kinds = log->reprinted_kinds = 0;
	log->unfinished = log->exited = false;
	*log->gc_usage = '\0';
}

void log_finish(struct log *log, bool cut)
{
	log_next_start(log);
	log->previous.cut = cut;
	visit_previous(log);
}

bool log_is_past_heading(const struct log *log)
{
	/* A crash report names the failure first of all; a log ends with it. */
	return log->block_kinds ||
	       (log->start.source == SOURCE_LOG && observation_has_failure(&log->start));
}

struct observation *log_claim(struct log *log)
{
	struct log_file *file = log->file;

	/* A report has no decorations, so it keeps the lines without a pid until it ends. */
	if (file->current->start.source == SOURCE_LOG || file->current->exited)
		file->current = log;
	log->start.line = log->start.line ?: keyword_scanner_line(&file->scanner);
	return &log->start;
}
