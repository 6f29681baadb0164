#include "analysis/size/hits.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/size/jdk_modules.h"
#include "base/alloc.h"
#include "jdk/archive/symbol.h"

/* The archive's classes of one name. */
struct held {
	const struct klass *first;
	uint64_t count;
};

/* What a log's classes are matched with. */
struct matcher {
	struct source_finder *finder;
	const struct load_log *log;
	struct held *held;			 /* By the index in the log. */
	uint64_t archive_classes;		 /* The application's, without lambdas. */
	uint64_t logged_classes, common_classes; /* Likewise in the log, and in both. */
	const char *last_place;			 /* Of the class before, with `last_hits`. */
	struct class_hits last_hits;
	uint64_t unserved; /* Loads of archived classes that the run took from elsewhere. */
};

/* An image from jlink has the application's modules beside the JDK's. */
static bool is_application(struct source_finder *finder, const char *name, uint32_t source)
{
	const char *path = finder->profile->sources[source].path;
	const char *module = after_prefix(path ?: "", "jrt:/");

	return module ? !is_jdk_module(module) : path || !source_is_jdk_name(finder, name);
}

static void survey_archive(struct matcher *matcher)
{
	const struct census *census = &matcher->finder->archives->census;
	const struct profile *profile = matcher->finder->profile;

	for (size_t i = 0; i < census->count; i++) {
		AUTO_FREE char *name = klass_name(&census->klasses[i]);
		const struct class_load *load =
			map_find(&matcher->log->by_name[cut_hidden_name(name)], name);

		if (load && !matcher->held[load->index].count++)
			matcher->held[load->index].first = &census->klasses[i];
	}
	for (size_t i = 0; i < profile->owner_count; i++) {
		const struct owner *owner = &profile->owners[i];

		matcher->archive_classes +=
			owner->classes &&
			is_application(matcher->finder, owner->name, owner->source);
	}
}

/* `klass` is the archive's class of that name, or NULL. */
static struct class_hits place_class(struct matcher *matcher, const char *name,
				     const struct klass *klass, const struct class_load *load)
{
	struct source_finder *finder = matcher->finder;
	struct class_hits *hits = &matcher->last_hits;
	const char *place = klass ? NULL : load->place;

	if (!place || place != matcher->last_place) {
		hits->source = klass   ? source_of(finder, klass, name)
			       : place ? source_at_place(finder, place)
				       : source_by_name(finder, name, load->generated);
		hits->application = is_application(finder, name, hits->source);
	}
	matcher->last_place = place;
	hits->name = name;
	return *hits;
}

/* Each archived class serves one loader in a run. Returns how many loads the `held` could serve. */
static uint64_t loads_held(const struct matcher *matcher, const struct class_load *load,
			   uint64_t held)
{
	if (matcher->log->used_this_archive)
		return load->served;
	return clamp_u64(held * max_u64(matcher->log->runs, 1), load->served, load->count);
}

static struct class_hits match_ordinary(struct matcher *matcher, const struct class_load *load)
{
	uint64_t held = matcher->held[load->index].count;
	struct class_hits hits =
		place_class(matcher, load->name, matcher->held[load->index].first, load);

	/* A dynamic archive may hold a proxy class, but the JVM still generates it anew. */
	hits.loads.classes = load->count;
	if (held)
		hits.loads.archived =
			load->generated ? load->served : loads_held(matcher, load, held);
	matcher->unserved += held ? hits.loads.archived - load->served : 0;
	matcher->logged_classes += hits.application;
	matcher->common_classes += hits.application && held;
	return hits;
}

/*
 * Only the JVM can tell one lambda of a class from another. So its word counts, unless the ordinary
 * classes have shown that the run did not use this archive.
 */
static struct class_hits match_hidden(struct matcher *matcher, const struct class_load *load,
				      struct arena *arena)
{
	uint64_t held = matcher->held[load->index].count;
	char *host = arena_text(arena, load->name);

	cut_to_maker(host);
	const struct klass *klass = census_find(&matcher->finder->archives->census, host, NULL);
	struct class_hits hits = place_class(matcher, host, klass,
					     map_find(&matcher->log->by_name[false], host) ?: load);

	hits.loads.classes = load->count;
	if (held)
		hits.loads.archived =
			matcher->unserved ? loads_held(matcher, load, held) : load->served;
	return hits;
}

static void add_hits(struct hits *hits, struct class_hits item, const struct class_load *load)
{
	hits->items[hits->count++] = item;
	hits->served += load->served;
	load_count_add(&hits->all, item.loads);
	if (item.application)
		load_count_add(&hits->application, item.loads);
}

static struct error *judge_log(const struct matcher *matcher, struct findings *findings)
{
	uint64_t common = matcher->common_classes, logged = matcher->logged_classes;
	uint64_t archived = matcher->archive_classes;

	if (logged && archived && !common)
		return error_input("the run is of another application: it loaded %" PRIu64
				   " classes that are not the JDK's, the archive holds %" PRIu64
				   ", and none is in both",
				   logged, archived);
	if (2 * common < min_u64(logged, archived))
		findings_add(findings, FINDING_LOG_DOES_NOT_FIT,
			     "The run may be of another application: it loaded %" PRIu64
			     " classes that are not the JDK's, the archive holds %" PRIu64
			     ", and only %" PRIu64 " are in both.",
			     logged, archived, common);
	if (!matcher->log->runs)
		finding_set_fix(findings_add(findings, FINDING_LOG_DOES_NOT_FIT,
					     "The log lacks the start of the run, so the classes "
					     "that were loaded first are not counted."),
				"give --loaded for each rotated file, or write one file with "
				"-Xlog:class+load:file=FILE::filecount=0");
	if (matcher->unserved)
		findings_add(findings, FINDING_CLASSES_NOT_SERVED,
			     "The archive holds %" PRIu64 " classes that the run did not take from "
			     "it, and they count as archived. The run had another archive or none, "
			     "or an agent or a changed jar kept the JVM from using them.",
			     matcher->unserved);
	return NULL;
}

struct error *hits_init(struct hits *hits, const struct load_log *log, struct source_finder *finder,
			struct findings *findings)
{
	AUTO_FREE struct held *held = xcalloc(log->count, sizeof(*held));
	struct matcher matcher = { finder, log, held };

	*hits = (struct hits){ xcalloc(log->count, sizeof(*hits->items)) };
	survey_archive(&matcher);
	for (const struct class_load *load = log->first; load; load = load->next) {
		if (!load->hidden)
			add_hits(hits, match_ordinary(&matcher, load), load);
	}
	for (const struct class_load *load = log->first; load; load = load->next) {
		if (load->hidden)
			add_hits(hits, match_hidden(&matcher, load, &hits->arena), load);
	}
	return judge_log(&matcher, findings);
}

void hits_deinit(struct hits *hits)
{
	free(hits->items);
	arena_deinit(&hits->arena);
	*hits = (struct hits){ 0 };
}
