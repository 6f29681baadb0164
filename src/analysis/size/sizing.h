/* All that `size` says of an archive, and that the size gates of `check` judge. */
#pragma once

#include "analysis/size/coverage.h"
#include "analysis/size/forecast.h"
#include "analysis/size/table.h"
#include "observe/live/live.h"

struct sizing_request {
	enum size_key keys[2];
	const char *baseline; /* An archive or a saved report; NULL if there is none. */
	bool coverage;
	const struct dump_log *dump_log; /* For the coverage; may be NULL. */
	struct load_log *loaded;	 /* May be NULL. The sizing borrows from it. */
	struct live_jvm *running;	 /* Its classes stand in for `loaded`; may be NULL. */
	bool runs_on_archive;		 /* That JVM has mapped this very archive. */
	const char *custom_jars;      /* Jars and directories of them, as in "a:b"; may be NULL. */
	const struct strings *launch; /* The jars on the class path of a run; may be NULL. */
	struct base_search search;    /* The jars are in its sysroot too. */
};

/* A zeroed one is empty. It points into itself, and needs no archive once it is made. */
struct sizing {
	struct cds_archive archive;
	struct profile profile;
	struct profile baseline; /* Empty without one. */
	struct row table;
	struct row classes; /* By class; empty without a baseline. */
	struct jars jars;
	struct coverage coverage; /* Empty unless it was asked for. */
	struct hits hits;	  /* Likewise. */
	struct load_log of_running;
	struct forecast forecast;
	struct findings findings;
	struct strings assumptions;
};

#define AUTO_SIZING CLEANUP(sizing_deinit)

/* The census of `archives` has been taken. Call sizing_deinit() even if this fails. */
MUST_USE struct error *sizing_init(struct sizing *sizing, struct archive_set *archives,
				   const struct sizing_request *request);

/* Likewise, but opens and verifies "[BASE:]ARCHIVE", and closes it again. */
MUST_USE struct error *sizing_init_from_file(struct sizing *sizing, const char *operand,
					     const struct sizing_request *request,
					     struct progress *progress);
void sizing_deinit(struct sizing *sizing);

/* The bytes of regions rw and ro, and how many of them belong to a class. */
void sizing_metadata(const struct sizing *sizing, uint64_t *all, uint64_t *owned);
