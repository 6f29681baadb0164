/*
 * The features of aarch64 as vm_version_aarch64.cpp reads them, and the classes of instructions in
 * the Arm Architecture Reference Manual (C4.1) that adapters may use.
 */
#include <string.h>

#include "cpu/isa.h"

/* The bits of the features that a rule names. */
#define AES BIT(3)
#define PMULL BIT(4)
#define SHA1 BIT(5)
#define SHA2 BIT(6)
#define CRC32 BIT(7)
#define LSE BIT(8)
#define SHA512 BIT(13)
#define SVE BIT(14)
#define SB BIT(15)
#define PACA BIT(16)
#define SVE2 BIT(18)
#define A53MAC BIT(19)

/* The "CPU part" of Arm's own cores. */
enum {
	CORTEX_A53 = 0xd03,
	NEOVERSE_N1 = 0xd0c,
	NEOVERSE_V1 = 0xd40,
	NEOVERSE_N2 = 0xd49,
	NEOVERSE_V2 = 0xd4f,
	NEOVERSE_V3AE = 0xd83, /* Parts from here on were not measured. */
};

enum { INSTRUCTION_BYTES = 4 };

/* The first class that fits counts, so the commonest come first, and exceptions before a rule. */
static const struct instruction_class {
	uint32_t mask, value;
	uint64_t needs;
	enum { DECODED, TRAPS, PARTLY } result;
} classes[] = {
	{ 0x3b000000, 0x39000000 },		      /* ldr, str: unsigned offset */
	{ 0x7e000000, 0x68000000, .result = PARTLY }, /* stgp, ldpsw */
	{ 0x3a000000, 0x28000000 },		      /* ldp, stp */
	{ 0xbe000000, 0x0c000000 },		      /* ld1, st1 and their like */
	{ 0x1f800000, 0x11800000, .result = PARTLY }, /* addg, smax */
	{ 0x1c000000, 0x10000000 },	 /* adr, and add, and, mov, ubfm with an immediate */
	{ 0x1e000000, 0x0a000000 },	 /* and, add with a shifted or extended register */
	{ 0x5c000000, 0x14000000 },	 /* b, bl, cbz, tbz */
	{ 0xff000010, 0x54000000 },	 /* b.cond */
	{ 0xff9ffc1f, 0xd61f0000 },	 /* br, blr, ret */
	{ 0x3b200000, 0x38000000 },	 /* ldr, str: unscaled or indexed */
	{ 0x3b200c00, 0x38200800 },	 /* ldr, str: register offset */
	{ 0x3b000000, 0x18000000 },	 /* ldr: literal */
	{ 0x3fa08000, 0x08808000 },	 /* ldar, stlr */
	{ 0x3fa00000, 0x08000000 },	 /* ldxr, stxr */
	{ 0x3fa07c00, 0x08a07c00, LSE }, /* cas */
	{ 0x3f208c00, 0x38200000, LSE }, /* ldadd and its like */
	{ 0x3f20fc00, 0x38208000, LSE }, /* swp */
	{ 0xfffff01f, 0xd503201f },	/* nop; paciaz and the other hints are one to an old core */
	{ 0xffffffff, 0xd50330ff, SB }, /* sb */
	{ 0xfffff09f, 0xd503309f },	/* dsb, dmb, isb */
	{ 0xffdfffc0, 0xd51b4400 },	/* mrs, msr: fpcr and fpsr */
	{ 0x3fe00800, 0x1a800000 },	/* csel */
	{ 0x3fe00410, 0x3a400000 },	/* ccmp */
	{ 0x7fe0f000, 0x1ac02000 },	/* lslv */
	{ 0x7fe0e000, 0x1ac04000, CRC32 },	     /* crc32 */
	{ 0x7fe00000, 0x1b000000 },		     /* madd */
	{ 0xffff8000, 0xdac10000, PACA },	     /* pacia, autia, xpaci */
	{ 0xffbffc00, 0x1e204000 },		     /* fmov between vector registers */
	{ 0x7fbefc00, 0x1e260000 },		     /* fmov to or from an integer register */
	{ 0xff3ffc10, 0x2518e000, SVE },	     /* ptrue */
	{ 0xffc0a000, 0x85800000, SVE },	     /* ldr of a vector or predicate */
	{ 0xffc0a000, 0xe5800000, SVE },	     /* str of one */
	{ 0x1e000000, 0x04000000, SVE, PARTLY },     /* Any other may be of SVE2. */
	{ 0xffff0000, 0x00000000, .result = TRAPS }, /* udf, which also pads a blob */
	{ 0xffe0001f, 0xd4200000, .result = TRAPS }, /* brk */
	{ 0xffe0001c, 0xd4a00000, .result = TRAPS }, /* dcps1, which MacroAssembler::stop() emits */
	{ .result = PARTLY },
};

static struct instruction decode(const uint8_t *code)
{
	uint32_t word = code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
	const struct instruction_class *class = classes;

	while ((word & class->mask) != class->value)
		class ++;
	return (struct instruction){ class->result == PARTLY ? 0 : INSTRUCTION_BYTES,
				     .needs = class->needs, .traps = class->result == TRAPS };
}

/* Other makers' cores, and newer ones, have rules of their own in VM_Version::initialize(). */
static bool is_known_core(const struct processor *processor)
{
	return !strcmp(processor->vendor.text, "0x41") && processor->model < NEOVERSE_V3AE;
}

static void describe(struct processor *processor)
{
	if (is_known_core(processor) && processor->model == CORTEX_A53) {
		processor->has |= A53MAC;
		processor->lacks &= ~A53MAC;
	}
}

static bool is_neoverse_v(const struct processor *processor)
{
	return processor->model == NEOVERSE_V1 || processor->model == NEOVERSE_V2;
}

static struct optional entry_alignment(const struct processor *processor, uint64_t features)
{
	(void)features;
	return (struct optional){ is_known_core(processor), is_neoverse_v(processor) ? 32 : 64 };
}

static struct optional simd_for_memory(const struct processor *processor, uint64_t features)
{
	(void)features;
	return (struct optional){ is_known_core(processor),
				  is_neoverse_v(processor) || processor->model == NEOVERSE_N1 ||
					  processor->model == NEOVERSE_N2 };
}

static struct optional cache_line(const struct processor *processor, uint64_t features)
{
	(void)features;
	return (struct optional){ is_known_core(processor), 64 };
}

static struct optional three_cache_lines(const struct processor *processor, uint64_t features)
{
	(void)features;
	return (struct optional){ is_known_core(processor), 192 };
}

/* With SVE it is the length of a vector register. */
static struct optional vector_size(const struct processor *processor, uint64_t features)
{
	return (struct optional){ !(features & SVE) || is_known_core(processor),
				  features & SVE && processor->model == NEOVERSE_V1 ? 32 : 16 };
}

const struct isa isa_aarch64 = {
	.features = {
		{ "fp" },
		{ "asimd" },
		{ "evtstrm" },
		{ "aes", .flag = "UseAES" },
		{ "pmull" },
		{ "sha1", .flag = "UseSHA" },
		{ "sha256", "sha2", .flag = "UseSHA" },
		{ "crc32", .flag = "UseCRC32" },
		{ "lse", "atomics", .flag = "UseLSE" },
		{ "fphp" },
		{ "asimdhp" },
		{ "dcpop" },
		{ "sha3", .flag = "UseSHA" },
		{ "sha512", .flag = "UseSHA" },
		{ "sve", .flag = "UseSVE", .least = 1 },
		{ "sb" },
		{ "paca" },
		{ "svebitperm", .needs = SVE, .flag = "UseSVE", .least = 2 },
		{ "sve2", .needs = SVE, .flag = "UseSVE", .least = 2 },
		{ "a53mac" },
		{ "ecv" },
		{ "wfxt" },
	},
	/* Every server has the optional CRC32. SVE came with Armv8.2, which has LSE. */
	.levels = { { "armv8", CRC32 }, { "sve", LSE | SVE } },
	.unit_bytes = INSTRUCTION_BYTES,
	.decode = decode,
	.cpuinfo_key = "Features",
	.describe = describe,
	.features_pointer_at = 184,
	.unrecorded = SB, /* VM_Version::get_os_cpu_info() does not ask for it. */
	.flags = {
		COMMON_CODE_FLAGS,
		CODE_FLAG("AllocatePrefetchDistance", 52, 4, .tune = three_cache_lines),
		CODE_FLAG("AllocatePrefetchLines", 56, 4, .initial = { true, 3 }),
		CODE_FLAG("AllocatePrefetchStepSize", 60, 4, .tune = cache_line),
		CODE_FLAG("CodeEntryAlignment", 64, 4, .tune = entry_alignment),
		CODE_INTRINSIC("UseAESCTRIntrinsics", 81, .needs = AES),
		CODE_INTRINSIC("UseAESIntrinsics", 82, .needs = AES),
		CODE_INTRINSIC("UseBASE64Intrinsics", 83),
		CODE_INTRINSIC("UseChaCha20Intrinsics", 84),
		CODE_INTRINSIC("UseCRC32CIntrinsics", 85, .needs = CRC32),
		CODE_INTRINSIC("UseCRC32Intrinsics", 86),
		CODE_INTRINSIC("UseDilithiumIntrinsics", 87),
		CODE_INTRINSIC("UseGHASHIntrinsics", 88, .needs = PMULL),
		CODE_INTRINSIC("UseKyberIntrinsics", 89),
		CODE_INTRINSIC("UsePoly1305Intrinsics", 91),
		CODE_INTRINSIC("UseSHA1Intrinsics", 93, .needs = SHA1),
		CODE_INTRINSIC("UseSHA256Intrinsics", 94, .needs = SHA2),
		CODE_INTRINSIC("UseSHA3Intrinsics", 95, .needs_flag = "UseSHA"),
		CODE_INTRINSIC("UseSHA512Intrinsics", 96, .needs = SHA512),
		CODE_FLAG("ArrayOperationPartialInlineSize", 112, 8, .capped = true),
		CODE_FLAG("MaxVectorSize", 120, 8, .tune = vector_size, .capped = true),
		CODE_FLAG("BlockZeroingLowLimit", 136, 8),
		CODE_FLAG("PrefetchCopyIntervalInBytes", 144, 8, .tune = three_cache_lines),
		CODE_FLAG("SoftwarePrefetchHintDistance", 152, 4),
		CODE_FLAG("UseBlockZeroing", 156, 1, .capped = true),
		CODE_FLAG("UseSecondarySupersCache", 157, 1, .initial = { true, 1 }),
		CODE_FLAG("UseSIMDForArrayEquals", 158, 1),
		CODE_FLAG("UseSIMDForBigIntegerShiftIntrinsics", 159, 1, .initial = { true, 1 }),
		CODE_FLAG("UseSIMDForMemoryOps", 160, 1, .tune = simd_for_memory),
		CODE_FLAG("UseSIMDForSHA3Intrinsic", 161, 1),
		CODE_FLAG("UseSimpleArrayEquals", 162, 1),
		CODE_FLAG("AvoidUnalignedAccesses", 180, 1, .always_accepted = { true, 0 }),
	},
};
