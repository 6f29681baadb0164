#include "input/archive/formats.h"

static const char *const regions_17[] = { "rw", "ro", "bm", "ca0", "ca1", "oa0", "oa1" };
static const char *const regions_21[] = { "rw", "ro", "bm", "hp", "ac" };

/* The order of the vtable copies. Those that follow the last Klass are left out. */
#define INSTANCE_KINDS [1] = KLASS_INSTANCE, KLASS_CLASS_LOADER, KLASS_MIRROR, KLASS_REFERENCE

static const enum metadata_kind kinds_17[] = {
	INSTANCE_KINDS,
	METADATA_METHOD,
	KLASS_OBJECT_ARRAY,
	KLASS_TYPE_ARRAY,
};
static const enum metadata_kind kinds_21[] = {
	INSTANCE_KINDS, KLASS_STACK_CHUNK, METADATA_METHOD, KLASS_OBJECT_ARRAY, KLASS_TYPE_ARRAY,
};
static const enum metadata_kind kinds_25[] = {
	INSTANCE_KINDS,		  KLASS_STACK_CHUNK, METADATA_METHOD,
	[9] = KLASS_OBJECT_ARRAY, KLASS_TYPE_ARRAY,
};
static const enum metadata_kind kinds_28[] = {
	INSTANCE_KINDS,	    KLASS_STACK_CHUNK,	METADATA_METHOD,  [9] = KLASS_TYPE_ARRAY,
	KLASS_OBJECT_ARRAY, KLASS_OBJECT_ARRAY, KLASS_FLAT_ARRAY, KLASS_VALUE,
};

#define KINDS(table) table, ARRAY_LENGTH(table)
#define FROM_22 .counts_modules_last = true
#define FROM_23 FROM_22, .indexes_by_offset = true
#define FROM_25 FROM_23, .path_table = TABLE_OF_LOCATIONS, .all_module_options = true
#define FROM_27 FROM_25, .scales_offsets = true

/* clang-format off */
static const struct archive_dialect
	dialect_17 = { KINDS(kinds_17), TABLE_OF_ENTRIES, .splits_heap = true },
	dialect_21 = { KINDS(kinds_21), TABLE_OF_POINTERS },
	dialect_22 = { KINDS(kinds_21), TABLE_OF_POINTERS, FROM_22 },
	dialect_23 = { KINDS(kinds_21), TABLE_OF_POINTERS, FROM_23 },
	dialect_25 = { KINDS(kinds_25), FROM_25 },
	dialect_27 = { KINDS(kinds_25), FROM_27 },
	dialect_28 = { KINDS(kinds_28), FROM_27 };
/* clang-format on */

#define WIDE_21 \
	.alignment = 376, .object_alignment = 384, .compact_strings = 404, .max_heap_size = 408
#define WIDE_25                                                                                    \
	.alignment = 504, .object_alignment = 512, .compact_strings = 532, .compact_headers = 533, \
	.max_heap_size = 536, .klass_bits = 552
#define NARROW_21 \
	.alignment = 248, .object_alignment = 252, .compact_strings = 264, .max_heap_size = 268
#define NARROW_25                                                                                  \
	.alignment = 324, .object_alignment = 328, .compact_strings = 340, .compact_headers = 341, \
	.max_heap_size = 344, .klass_bits = 356, .ident = 376, .requested_base = 640

/* clang-format off */
const struct archive_format archive_formats[] = {
	/* Release, word size, version, static and dynamic header size, region table, dialect. */
	{ 17, 8, 11, 952, 984, { 16, 72, 7, regions_17 }, &dialect_17,
	  { .header_size = 520, .alignment = 528, .object_alignment = 536,
	    .compact_strings = 556, .max_heap_size = 560, .compressed_oops = 576,
	    .compressed_class_pointers = 577, .base_is_default = 616, .ident = 617,
	    .base_name_size = 880, .requested_base = 912, .path_table = 888,
	    .verify_local = 908, .allows_agents = 928, .base_crcs = 948, .vtables = 584,
	    .joint_map_bits = 936 } },
	{ 21, 8, 18, 784, 808, { 24, 88, 4, regions_21 }, &dialect_21,
	  { WIDE_21, .compressed_oops = 424, .compressed_class_pointers = 425, .ident = 472,
	    .requested_base = 752, .path_table = 728, .verify_local = 744, .allows_agents = 768,
	    .base_crcs = 784, .vtables = 432, .joint_map_bits = 776 } },
	{ 22, 8, 18, 768, 792, { 24, 88, 4, regions_21 }, &dialect_22,
	  { WIDE_21, .compressed_oops = 420, .compressed_class_pointers = 421, .ident = 448,
	    .requested_base = 728, .path_table = 704, .verify_local = 724, .allows_agents = 744,
	    .base_crcs = 768, .vtables = 424, .joint_map_bits = 752 } },
	{ 23, 8, 18, 792, 816, { 24, 88, 4, regions_21 }, &dialect_23,
	  { WIDE_21, .compressed_oops = 420, .compressed_class_pointers = 421, .ident = 448,
	    .requested_base = 728, .path_table = 704, .verify_local = 724, .allows_agents = 744,
	    .base_crcs = 792, .vtables = 424, .rw_map_start = 776 } },
	{ 24, 8, 18, 832, 856, { 24, 88, 4, regions_21 }, &dialect_23,
	  { WIDE_21, .compact_headers = 405, .compressed_oops = 420,
	    .compressed_class_pointers = 421, .klass_bits = 424, .ident = 464,
	    .requested_base = 744, .aot_linked = 762, .path_table = 720, .verify_local = 740,
	    .early_data = 440, .allows_agents = 760, .base_crcs = 832, .vtables = 432,
	    .rw_map_start = 816 } },
	{ 25, 8, 19, 984, 1008, { 24, 96, 5, regions_21 }, &dialect_25,
	  { WIDE_25, .compressed_oops = 548, .compressed_class_pointers = 549, .ident = 584,
	    .requested_base = 856, .aot_linked = 874, .path_table = 840, .verify_local = 848,
	    .early_data = 568, .profile = 944, .allows_agents = 872, .base_crcs = 984,
	    .vtables = 560, .rw_map_start = 928 },
	  { .klass_shift = 52, .collector = 60 } },
	{ 26, 8, 19, 1032, 1056, { 24, 96, 5, regions_21 }, &dialect_25,
	  { WIDE_25, .streamed_heap = 548, .compressed_oops = 549,
	    .compressed_class_pointers = 550, .ident = 584, .requested_base = 856,
	    .aot_linked = 873, .path_table = 840, .verify_local = 848, .early_data = 568,
	    .profile = 996, .base_crcs = 1032, .vtables = 560, .rw_map_start = 880,
	    .streamed_header = 952 },
	  { .klass_shift = 52, .collector = 60 } },
	{ 27, 8, 20, 1016, 1040, { 24, 96, 5, regions_21 }, &dialect_27,
	  { WIDE_25, .streamed_heap = 548, .compressed_oops = 549, .ident = 572,
	    .requested_base = 840, .aot_linked = 857, .path_table = 828, .verify_local = 832,
	    .early_data = 564, .profile = 976, .base_crcs = 1016, .vtables = 560,
	    .rw_map_start = 864, .streamed_header = 936, .suits_any_heap = 550 },
	  { .klass_shift = 100, .collector = 108, .assertions = 104 } },
	{ 28, 8, 20, 1040, 1064, { 24, 96, 5, regions_21 }, &dialect_28,
	  { WIDE_25, .streamed_heap = 548, .compressed_oops = 549, .ident = 572,
	    .requested_base = 840, .aot_linked = 857, .path_table = 828, .verify_local = 832,
	    .early_data = 564, .profile = 1000, .base_crcs = 1040, .vtables = 560,
	    .rw_map_start = 888, .streamed_header = 960, .suits_any_heap = 550 },
	  { .klass_shift = 104, .collector = 112, .assertions = 108 } },

	/* No 32-bit archive of 22, 23 or 24 was seen: those rows follow from the member order. */
	{ 17, 4, 11, 708, 740, { 12, 48, 7, regions_17 }, &dialect_17,
	  { .header_size = 348, .alignment = 352, .object_alignment = 356,
	    .compact_strings = 368, .max_heap_size = 372, .base_is_default = 404, .ident = 405,
	    .base_name_size = 664, .requested_base = 688, .path_table = 668,
	    .verify_local = 684, .allows_agents = 696, .base_crcs = 708, .vtables = 388,
	    .joint_map_bits = 700 } },
	{ 21, 4, 18, 596, 616, { 24, 56, 4, regions_21 }, &dialect_21,
	  { NARROW_21, .ident = 308, .requested_base = 580, .path_table = 564,
	    .verify_local = 576, .allows_agents = 588, .base_crcs = 596, .vtables = 284,
	    .joint_map_bits = 592 } },
	{ 22, 4, 18, 592, 612, { 24, 56, 4, regions_21 }, &dialect_22,
	  { NARROW_21, .ident = 296, .requested_base = 572, .path_table = 552,
	    .verify_local = 568, .allows_agents = 580, .base_crcs = 592, .vtables = 280,
	    .joint_map_bits = 584 } },
	{ 23, 4, 18, 604, 624, { 24, 56, 4, regions_21 }, &dialect_23,
	  { NARROW_21, .ident = 296, .requested_base = 572, .path_table = 552,
	    .verify_local = 568, .allows_agents = 580, .base_crcs = 604, .vtables = 280,
	    .rw_map_start = 596 } },
	{ 24, 4, 18, 636, 656, { 24, 56, 4, regions_21 }, &dialect_23,
	  { NARROW_21, .compact_headers = 265, .klass_bits = 280, .ident = 308,
	    .requested_base = 584, .aot_linked = 594, .path_table = 564, .verify_local = 580,
	    .early_data = 292, .allows_agents = 592, .base_crcs = 636, .vtables = 288,
	    .rw_map_start = 628 } },
	{ 25, 4, 19, 716, 740, { 24, 60, 5, regions_21 }, &dialect_25,
	  { NARROW_25, .aot_linked = 650, .path_table = 632, .verify_local = 636,
	    .early_data = 368, .profile = 688, .allows_agents = 648, .base_crcs = 716,
	    .vtables = 364, .rw_map_start = 680 } },
	{ 26, 4, 19, 740, 764, { 24, 60, 5, regions_21 }, &dialect_25,
	  { NARROW_25, .aot_linked = 649, .path_table = 632, .verify_local = 636,
	    .early_data = 368, .profile = 712, .base_crcs = 740, .vtables = 364,
	    .rw_map_start = 652 } },
	{ 27, 4, 20, 736, 760, { 24, 60, 5, regions_21 }, &dialect_27,
	  { NARROW_25, .aot_linked = 649, .path_table = 632, .verify_local = 636,
	    .early_data = 368, .profile = 708, .base_crcs = 736, .vtables = 364,
	    .rw_map_start = 652 } },
	{ 0 },
};
/* clang-format on */

struct label archive_formats_label(void)
{
	uint64_t features = 0;

	for (const struct archive_format *format = archive_formats; format->feature; format++)
		features |= BIT(format->feature);
	/* The oldest stands apart from the rest. */
	return label_format("%d and %d to %u", __builtin_ctzll(features),
			    __builtin_ctzll(features & (features - 1)), log2_floor(features));
}
