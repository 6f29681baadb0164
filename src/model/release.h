/*
 * JDK releases, and how their rules differ. Shared code asks for a trait, not a number.
 *
 * To add a release, add a row in release.c that names the one before it and what changed.
 */
#pragma once

#include "base/number.h"

/* How the JVM holds its class path against the one that an archive records. */
struct path_traits {
	bool ignores_absent_boot; /* An extra boot entry does no harm if there is no such file. */
	bool allows_copy;	  /* The jars may also be in another directory. */
	bool rewritten;		  /* They need only be there; unused entries count as well. */
	bool may_overlook;	  /* An AOT cache may have lost track of which entries were used. */
};

/* How it spends address space. Sizes and counts are from the process maps of x86_64 builds. */
struct budget_traits {
	uint64_t libraries, module_image; /* As in usual Linux builds. */
	unsigned service_threads;	  /* With a Java thread's stack. */
	unsigned g1_card_tables;	  /* Of one byte a card, the block offset table included. */
	unsigned g1_bitmaps;
	bool pads_code_cache;	   /* Its default for two compilers is rounded up by a page. */
	bool g1_marks_lazily;	   /* The mark stack and queues wait for the first marking. */
	bool parallel_marks_ends;  /* A second bitmap, and a table of blocks. */
	bool z_marks_in_c_heap;	   /* No mark stack space, and tables too small to count. */
	bool z_names_missing_size; /* In its message. */
};

struct release_traits {
	const char *newest; /* The newest update known. */
	int feature;
	int update; /* The row holds from this update on. */

	uint64_t reserve_alignment; /* Of metaspace, and so of the Klass reservation. */
	uint64_t dump_limit;	    /* The largest archive that a 64-bit JVM dumps. */
	uint64_t ram_cap;	    /* Heap sizing sees no more memory than this; 0 for no cap. */
	unsigned relocation_mode;

	bool provisional; /* Known only in fragments. */
	bool long_term;

	/* Flags and heap. */
	bool compact_headers_by_default;
	bool class_space_cap_truncates; /* The cap is 0.8 * size, not 8 * (size / 10). */
	bool warns_of_adjusted_class_space;
	bool grows_heap_for_old;     /* Without -Xmx, to fit OldSize beside a large -Xmn. */
	bool cards_bound_every_heap; /* Even without cards, oops end a page of them short. */
	bool aligns_within_card;     /* An object alignment above the card size is refused. */
	bool always_g1;
	bool g1_trusts_own_choice; /* Unless a flag sizes its regions, it plans for 32M at most. */
	bool g1_refuses_small_region;  /* One below the least is not rounded up. */
	bool z_has_generations;	       /* By default (JEP 474). */
	bool knows_xfuture;	       /* The launcher turns it into -Xverify:all. */
	bool always_verifies;	       /* -Xverify:none and -noverify are gone. */
	bool doubles_shenandoah_slack; /* It ends compressed oops two regions short, not one. */
	bool heap_leaves_class_room;   /* Without CDS, it ends a class space below 32G. */
	bool ladder_reaches_bottom;    /* The last address tried for the heap is the lowest. */
	bool heap_base_never_zero;     /* HeapBaseMinAddress=0 means one unit of alignment. */
	bool spaces_heap_unit;	       /* "1024 KB object heap", not "1024KB". */

	/* CDS. */
	bool checks_archive_early; /* A bad file is noticed before the heap is placed. */
	bool trims_class_space;
	bool checks_requested_base; /* A requested address that has no decoder is passed over. */
	bool explains_cds_failure;
	bool exit_dump_needs_cds; /* ArchiveClassesAtExit without CDS is fatal. */
	bool preview_archives;	  /* --enable-preview has default archives of its own. */
	bool exits_over_aot_code; /* With AOTMode=on, code that does not suit is fatal. */
	struct path_traits paths;

	/* Encoding. */
	bool unscaled_ends_below_4g; /* A range that ends exactly at 4G takes a shift. */
	bool dump_fixes_base;	     /* -Xshare:dump puts the base at the class space. */
	bool fills_encoding_range;   /* A compact ID may cover the range exactly. */
	bool protection_zone;
	bool zone_in_klass_range; /* Also with CDS (JDK-8364202). */
	bool narrow_klass_on_32_bit;

	/* Output. */
	bool prints_ranges;
	bool prints_class_pointers_flag;

	struct budget_traits budget;
};

struct release {
	struct label name; /* "25.0.2" */
	int feature, update;
	bool exact;			     /* An update was named, not only a feature release. */
	const struct release_traits *traits; /* NULL for a release older than every row. */
};

/*
 * Takes "25" (its newest known update), "21.0.10", "27.0.1.0.3", or a version string as a JVM
 * prints it, such as "17+35-2724" or "28-ea". The error is a usage error.
 */
MUST_USE struct error *release_parse(const char *text, struct release *release);

/* The release has no row of its own, or only a provisional one. */
bool release_is_extrapolated(const struct release *release);

int release_oldest(void);
int release_newest(void); /* Provisional rows do not count. */
int release_newest_lts(void);
