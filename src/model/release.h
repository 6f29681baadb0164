/*
 * JDK releases, and how their rules differ. Shared code asks for a trait, never for a number.
 *
 * Each trait names the HotSpot function whose behaviour changed, as it is called in JDK 25, or in
 * the last release that had it. release.c says in which release. Each has a test on both sides,
 * with the value from a real JVM, or `make check-mutants` fails.
 */
#pragma once

#include "base/number.h"

/* How the JVM compares its class path with the one that an archive records. */
struct path_traits {
	/*
	 * FileMapInfo::validate_boot_class_paths(): an added boot entry is allowed if there is no
	 * such file.
	 */
	bool ignores_absent_boot;
	/*
	 * FileMapInfo::validate_app_class_paths(): the jars may be in another directory, as long as
	 * the recorded ones remain (JDK-8279366).
	 */
	bool allows_other_directory;
	/*
	 * AOTClassLocationConfig::validate() replaces those two (JDK-8280682): the jars may have
	 * moved, and entries that gave no class are checked too.
	 */
	bool uses_class_locations;
	/*
	 * AOTClassLocationConfig::validate(): an AOT cache always records which entries gave
	 * classes. Before, it could lose that, and then its class path was not checked.
	 */
	bool aot_keeps_last_used;
};

/* What the JVM reserves. Sizes and counts are from the process maps of x86_64 Linux builds. */
struct budget_traits {
	/* The launcher, libjvm, and the libraries that they load. */
	uint64_t libraries;
	/* ClassLoader::lookup_vm_options(): lib/modules, which it maps whole. */
	uint64_t module_image;
	/*
	 * Threads::create_vm(): the threads with a Java stack, apart from main and the compilers.
	 */
	unsigned service_threads;
	/* Threads::create_vm(): the WatcherThread starts before the first metaspace is reserved. */
	bool starts_watcher_early;
	/*
	 * G1CollectedHeap::initialize(): tables of one byte for each card. Beside the card table
	 * and the block offset table there were hot card counts (until JDK-8225409), and there is a
	 * second card table (JEP 522).
	 */
	unsigned g1_card_tables;
	/* G1CollectedHeap::initialize(): mark bitmaps (JDK-8210708). */
	unsigned g1_bitmaps;
	/*
	 * G1ConcurrentMark::G1ConcurrentMark() no longer allocates the mark stack and task queues.
	 */
	bool g1_defers_mark_stack;
	/* CodeCache::initialize_heaps(): the default size for two compilers grows by a page. */
	bool pads_code_cache;
	/*
	 * ParMarkBitMap::initialize(), ParallelCompactData::initialize(): a bitmap for the ends of
	 * objects, and a table of blocks (until JDK-8329203).
	 */
	bool parallel_has_end_bitmap;
	/*
	 * ZMarkStackSpace::ZMarkStackSpace() is gone (JDK-8347335), and the page tables are too
	 * small to count.
	 */
	bool z_marks_in_c_heap;
	/* ZVirtualMemoryManager::ZVirtualMemoryManager(): "Failed to reserve 2G", not "enough". */
	bool z_prints_heap_size;
};

struct release_traits {
	int feature;
	int update;	  /* The row holds from this update on. */
	bool provisional; /* Not shipped yet, or hardly tested: it counts as extrapolated. */

	/* Only in the first row of a feature release. */
	const char *newest; /* The update that a bare "25" stands for. */
	bool long_term;

	/* Flags. */

	/* Arguments::set_heap_size(): the default of MaxRAM, the most RAM that counts; 0: all. */
	uint64_t default_max_ram;
	/* MetaspaceShared::map_archives(): the default of ArchiveRelocationMode. */
	unsigned relocation_mode;
	/* Arguments::set_compact_headers_flags(): UseCompactObjectHeaders is on (JEP 534). */
	bool compact_headers_by_default;
	/* ZArguments::initialize(): ZGenerational is on by default (JEP 474), or the only mode. */
	bool z_has_generations;
	/* ZArguments::initialize(): a LargePageSizeInBytes other than 2M is refused. */
	bool z_refuses_other_page_size;
	/*
	 * GCArguments::initialize_heap_flags_and_sizes(): an ObjectAlignmentInBytes above
	 * GCCardSizeInBytes is refused (JDK-8334010).
	 */
	bool refuses_alignment_above_card;
	/* LargePageSizeInBytesConstraintFunc(): it must be a power of two, so not 0 either. */
	bool constrains_large_page_size;
	/*
	 * Arguments::parse_argument() picks a value's type by sscanf(): a double has digits on both
	 * sides of its point or no point at all, and an integer is cut to the width of its flag.
	 */
	bool scans_flag_values;
	/* LogFileStreamOutput::set_option(): any output takes foldmultilines (JDK-8271186). */
	bool logs_fold_lines;
	/* MinHeapFreeRatioConstraintFunc(): with G1, the two ratios default to 0 and 100. */
	bool g1_allows_any_free_ratio;
	/* ConcGCThreadsConstraintFunc(): with G1, no more than ParallelGCThreads. */
	bool g1_limits_concurrent_threads;
	/* nextToken() in libjli: a word that touches the # of a comment is kept (JDK-8357862). */
	bool comment_ends_argfile_word;
	/*
	 * G1HeapRegionSizeConstraintFunc(): a G1HeapRegionSize below 1M is refused, not rounded up.
	 */
	bool g1_refuses_small_region;

	/* Ergonomics. */

	/*
	 * CgroupUtil::adjust_controller(): the limits of the control groups above the JVM's own
	 * count (JDK-8322420).
	 */
	bool reads_parent_cgroups;
	/*
	 * os::large_page_init(): a page size without a free page stays among the sizes, and so
	 * lowers the limit of compressed oops.
	 */
	bool keeps_unusable_page_size;
	/* ParallelArguments::initialize_alignments(): a heap of under four large pages gets smaller
	 * ones. */
	bool parallel_fits_page_to_heap;
	/*
	 * GCConfig::select_gc_ergonomically(): G1 is the default on small machines too (JEP 523).
	 */
	bool always_g1;
	/*
	 * GenArguments::initialize_heap_flags_and_sizes(): without -Xmx, the heap grows to hold
	 * OldSize beside a large -Xmn (until JDK-8333962).
	 */
	bool default_heap_fits_old_size;
	/*
	 * GCArguments::compute_heap_alignment(): what a page of cards spans lowers the limit of
	 * compressed oops, even with a collector that has no cards.
	 */
	bool card_alignment_for_every_gc;
	/*
	 * G1Arguments::conservative_max_heap_alignment(): 32M, not the largest G1HeapRegionSize,
	 * unless that flag is set (JDK-8354145).
	 */
	bool g1_default_alignment_32m;
	/* ShenandoahArguments::conservative_max_heap_alignment(): 64M, not 32M. */
	bool shenandoah_alignment_64m;
	/*
	 * Metaspace::reserve_alignment(): the size of a root chunk, to which the class space and
	 * the Klass reservation are aligned (JDK-8294677).
	 */
	uint64_t reserve_alignment;
	/*
	 * Metaspace::ergo_initialize(): 80% of MaxMetaspaceSize is 0.8 * size, not 8 * (size / 10).
	 */
	bool class_space_cap_in_double;
	/* Metaspace::ergo_initialize(): "CompressedClassSpaceSize adjusted from user input". */
	bool warns_of_adjusted_class_space;

	/* The place of the heap. */

	/*
	 * ReservedHeapSpace::initialize_compressed_heap(): without CDS, a zero-based heap ends
	 * CompressedClassSpaceSize below 32G.
	 */
	bool heap_leaves_room_for_class_space;
	/* HeapReserver::Instance::try_reserve_range(): the last address tried is the lowest. */
	bool heap_search_reaches_lowest;
	/*
	 * HeapReserver::Instance::reserve_compressed_oops_heap(): HeapBaseMinAddress=0 is raised to
	 * the alignment of the heap, and tried.
	 */
	bool heap_base_never_zero;

	/* CDS. */

	/* DumpRegion::expand_top_to(): the largest archive that a 64-bit JVM dumps. */
	uint64_t dump_limit;
	/*
	 * Arguments::init_shared_archive_paths(): a missing or invalid SharedArchiveFile turns CDS
	 * off before the heap is placed.
	 */
	bool checks_archive_early;
	/*
	 * MetaspaceShared::reserve_address_space_for_archives(): the class space shrinks until it
	 * fits into 4G with the archive.
	 */
	bool trims_class_space;
	/*
	 * CompressedKlassPointers::check_klass_decode_mode(): a requested address that the CPU
	 * cannot decode is not tried, and an abort over any other names the base (JDK-8340212).
	 */
	bool checks_requested_base;
	/* MetaspaceShared::unrecoverable_loading_error(): the exit names the step that failed. */
	bool explains_cds_failure;
	/* Metaspace::global_initialize(): ArchiveClassesAtExit without CDS is fatal. */
	bool exit_dump_needs_cds;
	/*
	 * CDSConfig::default_archive_path(): --enable-preview has default archives of its own. It
	 * also turns compressed oops off with Shenandoah.
	 */
	bool preview_archives;
	bool stores_aot_code; /* AOTCodeCache, from JDK-8350209. */
	/* AOTCodeCache::initialize(): with AOTMode=on, AOT code that cannot be used is fatal. */
	bool exits_over_aot_code;
	/*
	 * AOTCodeCache::Config::verify(): another oop shift or base costs all AOT code. Before, it
	 * costs only the stubs, which no release stores (JDK-8357398), and the adapters stay.
	 */
	bool code_depends_on_oops;
	/* AOTCodeCache::Config::verify_cpu_features(). Before, code runs on any processor. */
	bool code_records_processor;
	/* FileMapInfo::can_use_heap_region(): without the archived module graph, no heap objects.
	 */
	bool heap_needs_module_graph;
	/* AOTModeConstraintFunc(): -XX:AOTMode=required is another name for on. */
	bool knows_aot_mode_required;
	/* ClassListParser::parse_one_line(): a line has at most 4096 bytes (until JDK-8330532). */
	bool class_list_has_short_lines;
	/* ClassListParser::parse_at_tags(): @cp lists constants to resolve (JDK-8293980). */
	bool class_list_has_cp_tag;
	/* ClassLoaderExt::process_module_table(): a module's folder is recorded like a jar. */
	bool dump_records_exploded_modules;
	/* Threads::create_vm(): Management::initialize() comes before a static dump. */
	bool dump_starts_jmx_agent;
	/* CDSConfig::is_dumping_heap(): also with ZGC (JEP 516). */
	bool z_dumps_heap;
	struct path_traits paths;

	/* FileHeaderHelper::initialize(): the base that a dynamic archive records must exist. */
	bool needs_recorded_base;
	/*
	 * ClassLoaderExt::append_boot_classpath(): only the static archive loses the application's
	 * classes when an agent adds to the boot class path.
	 */
	bool boot_append_spares_top_layer;
	/* SerialHeap::allocate_loaded_archive_space(): the old generation grows to take them. */
	bool serial_grows_for_archive;

	/* The program. */

	/* MethodFinder.findMainMethod(): with --enable-preview, main need not be static (JEP 445).
	 */
	bool previews_instance_main;
	/* The same without that option (JEP 512). */
	bool launches_instance_main;

	/* The narrow Klass encoding. */

	/* CompressedKlassPointers::initialize(): a range that ends exactly at 4G takes a shift. */
	bool unscaled_ends_below_4g;
	/*
	 * CompressedKlassPointers::initialize(): with CDS on any system, and in -Xshare:dump, the
	 * base is the start of the range and the shift 0. A dump also takes no random address.
	 */
	bool dump_fixes_base;
	/*
	 * CompressedKlassPointers::initialize(): with compact headers, a shift will do if IDs then
	 * cover the range exactly.
	 */
	bool compact_range_may_be_full;
	/* CompressedKlassPointers::establish_protection_zone(): the base faults (JDK-8351040). */
	bool protection_zone;
	/*
	 * MetaspaceShared::map_archives(): with CDS too, the Klass range begins at the protection
	 * zone and not after it (JDK-8364202).
	 */
	bool zone_in_klass_range;
	/* Metaspace::global_initialize(): 32-bit Klass pointers count as narrow (JDK-8363998). */
	bool narrow_klass_on_32_bit;

	/* Output. */

	/*
	 * CompressedKlassPointers::print_mode(): "Encoding Range" and its companions, in place of
	 * "Narrow klass range".
	 */
	bool prints_ranges;
	/* CompressedKlassPointers::print_mode(): no more "UseCompressedClassPointers 1, ". */
	bool omits_class_pointers_flag;
	/* Universe::reserve_heap(): "1024 KB object heap", not "1024KB object heap". */
	bool prints_space_before_kb;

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
