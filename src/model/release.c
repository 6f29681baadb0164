#include "model/release.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each release is the one before it and what changed, so a later initializer overrides. */
#pragma GCC diagnostic ignored "-Woverride-init"

/* clang-format off */
#define JDK_17 \
	.reserve_alignment = MIB(4), .dump_limit = GIB(2), .default_max_ram = GIB(128), \
	.default_heap_fits_old_size = true, .card_alignment_for_every_gc = true, \
	.keeps_unusable_page_size = true, .g1_limits_concurrent_threads = true, \
	.class_space_cap_in_double = true, .heap_leaves_room_for_class_space = true, \
	.exit_dump_needs_cds = true, .unscaled_ends_below_4g = true, .dump_fixes_base = true, \
	.scans_flag_values = true, .boot_append_spares_top_layer = true, \
	.class_list_has_short_lines = true, .dump_records_exploded_modules = true, \
	.budget.libraries = MIB(25), .budget.module_image = MIB(123), .budget.service_threads = 8, \
	.budget.g1_card_tables = 3, .budget.g1_bitmaps = 2, .budget.parallel_has_end_bitmap = true

#define JDK_17_0_7 JDK_17, .reserve_alignment = MIB(16)

/* Public logs show relocation mode 0 in 17.0.7. */
#define JDK_17_0_8 JDK_17_0_7, .relocation_mode = 1

#define JDK_17_0_18 JDK_17_0_8, .constrains_large_page_size = true

#define JDK_18 JDK_17, \
	.exit_dump_needs_cds = false, .logs_fold_lines = true, .needs_recorded_base = true, \
	.boot_append_spares_top_layer = false

#define JDK_20 JDK_18, \
	.relocation_mode = 1, .checks_archive_early = true, .scans_flag_values = false

#define JDK_21 JDK_20, \
	.z_refuses_other_page_size = true, .previews_instance_main = true, \
	.g1_limits_concurrent_threads = false, \
	.paths.ignores_absent_boot = true, .paths.allows_other_directory = true, \
	.budget.libraries = MIB(27), .budget.module_image = MIB(134), .budget.service_threads = 7, \
	.budget.starts_watcher_early = true, \
	.reserve_alignment = MIB(16), .budget.g1_card_tables = 2, .budget.g1_bitmaps = 1

#define JDK_21_0_9 JDK_21, .refuses_alignment_above_card = true

#define JDK_21_0_10 JDK_21_0_9, .reads_parent_cgroups = true, .constrains_large_page_size = true

/* 21.0.10 lacks this backport; the two updates between were not seen. */
#define JDK_21_0_13 JDK_21_0_10, .g1_default_alignment_32m = true

/* The Klass reservation was rewritten (JDK-8312018, JDK-8320368). */
#define JDK_22 JDK_21, \
	.class_space_cap_in_double = false, .heap_leaves_room_for_class_space = false, \
	.unscaled_ends_below_4g = false, .dump_fixes_base = false, \
	.keeps_unusable_page_size = false

#define JDK_23 JDK_22, \
	.class_list_has_short_lines = false, \
	.z_has_generations = true, .trims_class_space = true, \
	.budget.module_image = MIB(137), .budget.parallel_has_end_bitmap = false

#define JDK_24 JDK_23, \
	.class_list_has_cp_tag = true, .dump_records_exploded_modules = false, \
	.dump_starts_jmx_agent = true, \
	.warns_of_adjusted_class_space = true, .checks_requested_base = true, \
	.default_heap_fits_old_size = false, .refuses_alignment_above_card = true, \
	.reads_parent_cgroups = true, .prints_ranges = true

#define JDK_25 JDK_24, \
	.g1_default_alignment_32m = true, .heap_search_reaches_lowest = true, \
	.prints_space_before_kb = true, .explains_cds_failure = true, .protection_zone = true, \
	.paths.uses_class_locations = true, .launches_instance_main = true, \
	.stores_aot_code = true, \
	.budget.libraries = MIB(29), .budget.module_image = MIB(138), \
	.budget.z_marks_in_c_heap = true, .budget.z_prints_heap_size = true

#define JDK_25_0_2 JDK_25, .constrains_large_page_size = true

/* 25.0.2 lacks these; the two updates between were not seen. */
#define JDK_25_0_5 JDK_25_0_2, \
	.shenandoah_alignment_64m = true, .budget.libraries = MIB(31), .budget.pads_code_cache = true

#define JDK_26 JDK_25_0_5, \
	.parallel_fits_page_to_heap = true, .z_dumps_heap = true, \
	.serial_grows_for_archive = true, \
	.default_max_ram = 0, .heap_base_never_zero = true, \
	.zone_in_klass_range = true, .narrow_klass_on_32_bit = true, \
	.paths.aot_keeps_last_used = true, .card_alignment_for_every_gc = false, \
	.comment_ends_argfile_word = true, .budget.module_image = MIB(142), .budget.g1_card_tables = 3

#define JDK_27 JDK_26, \
	.knows_aot_mode_required = true, .g1_allows_any_free_ratio = true, \
	.dump_limit = MIB(3584), .compact_headers_by_default = true, .always_g1 = true, \
	.shenandoah_alignment_64m = false, .exits_over_aot_code = true, \
	.code_depends_on_oops = true, .code_records_processor = true, \
	.heap_needs_module_graph = true, \
	.omits_class_pointers_flag = true, \
	.budget.module_image = MIB(139), .budget.g1_defers_mark_stack = true

#define JDK_28 JDK_27, \
	.g1_refuses_small_region = true, .preview_archives = true, .compact_range_may_be_full = true

/* Ascending. A release without a row takes the one before it. */
static const struct release_traits release_rows[] = {
	{ JDK_17, .feature = 17, .newest = "17.0.19", .long_term = true },
	{ JDK_17_0_7, .feature = 17, .update = 7 },
	{ JDK_17_0_8, .feature = 17, .update = 8 },
	{ JDK_17_0_18, .feature = 17, .update = 18 },
	{ JDK_18, .feature = 18, .newest = "18.0.2", .provisional = true },
	{ JDK_20, .feature = 20, .newest = "20.0.2", .provisional = true },
	{ JDK_21, .feature = 21, .newest = "21.0.13", .long_term = true },
	{ JDK_21_0_9, .feature = 21, .update = 9 },
	{ JDK_21_0_10, .feature = 21, .update = 10 },
	{ JDK_21_0_13, .feature = 21, .update = 13 },
	{ JDK_22, .feature = 22, .newest = "22.0.2" },
	{ JDK_23, .feature = 23, .newest = "23.0.2" },
	{ JDK_24, .feature = 24, .newest = "24.0.2" },
	{ JDK_25, .feature = 25, .newest = "25.0.5", .long_term = true },
	{ JDK_25_0_2, .feature = 25, .update = 2 },
	{ JDK_25_0_5, .feature = 25, .update = 5 },
	{ JDK_26, .feature = 26, .newest = "26.0.2.1" },
	{ JDK_27, .feature = 27, .newest = "27.0.1" },
	{ JDK_28, .feature = 28, .newest = "28", .provisional = true },
};
/* clang-format on */

static const struct release_traits *traits_of(int feature, int update)
{
	const struct release_traits *found = NULL;

	for (size_t i = 0; i < ARRAY_LENGTH(release_rows); i++) {
		if (release_rows[i].feature < feature ||
		    (release_rows[i].feature == feature && release_rows[i].update <= update))
			found = &release_rows[i];
	}
	return found;
}

/* Reads FEATURE[.INTERIM[.UPDATE[...]]] and returns what follows, or NULL. */
static const char *scan_version(const char *text, struct release *release)
{
	const char *cursor = text;
	int parts[6] = { 0 };
	size_t count = 0;

	do {
		char *end;

		cursor += count > 0;
		if (!isdigit((unsigned char)*cursor) || count == ARRAY_LENGTH(parts))
			return NULL;
		long part = strtol(cursor, &end, 10);

		if (end - cursor > 5)
			return NULL;
		parts[count++] = (int)part;
		cursor = end;
	} while (*cursor == '.');
	*release = (struct release){
		.name = label_format("%.*s", (int)(cursor - text), text),
		.feature = parts[0],
		.update = parts[2],
		.exact = count > 1 || *cursor,
	};
	return cursor;
}

struct error *release_parse(const char *text, struct release *release)
{
	const char *rest = scan_version(text, release);

	/* "28-ea" is a release, but "17-25" is meant as a range. */
	if (!rest || (*rest && !strchr("+-", *rest)) ||
	    (*rest == '-' && !rest[1 + strspn(rest + 1, "0123456789")]))
		return error_usage("'%s' is not a JDK release (such as 25 or 21.0.10)", text);
	release->traits = traits_of(release->feature, release->update);
	if (!release->exact && release->traits && release->traits->feature == release->feature) {
		scan_version(release->traits->newest, release);
		release->exact = false;
		release->traits = traits_of(release->feature, release->update);
	}
	return NULL;
}

bool release_is_extrapolated(const struct release *release)
{
	return !release->traits || release->traits->provisional ||
	       release->traits->feature != release->feature;
}

int release_oldest(void)
{
	return release_rows[0].feature;
}

int release_newest(void)
{
	size_t i = ARRAY_LENGTH(release_rows) - 1;

	while (i && release_rows[i].provisional)
		i--;
	return release_rows[i].feature;
}

int release_newest_lts(void)
{
	size_t i = ARRAY_LENGTH(release_rows) - 1;

	while (i && !release_rows[i].long_term)
		i--;
	return release_rows[i].feature;
}
