/*
 * riscv64 builds a constant from pieces. `lui` alone gives a multiple of 4K below 2G. Otherwise
 * the significant bits are loaded, 11 with `li` or 31 with `lui` and `addiw`, and shifted into
 * place. So the policy looks for bases with few significant bits.
 */
#include <elf.h>
#include <inttypes.h>

#include "cpu/strategies.h"

static const struct strategy bits_32_43 = {
	.name = "bits-32-43",
	.method = METHOD_PROBE,
	.from = GIB(4),
	.to = BIT(44),
	.alignment = GIB(4),
};

/* The same, leaving out what the zero-based attempt has just covered. */
static const struct strategy bits_32_43_above_32g = {
	.name = "bits-32-43",
	.method = METHOD_PROBE,
	.from = GIB(32),
	.to = BIT(44),
	.alignment = GIB(4),
};

/* Seven of its points lie below the ceiling of 2^47, too few for a probe to try any. */
static const struct strategy bits_44_63 = {
	.name = "bits-44-63",
	.method = METHOD_PROBE,
	.from = BIT(44),
	.to = UINT64_MAX,
	.alignment = BIT(44),
};

static const char twelve_bits[] = "twelve significant bits load with one immediate and a shift";

/*
 * CompressedKlassPointers::reserve_address_space_for_compressed_classes() in
 * compressedKlass_riscv.cpp; up to JDK 21, see strategies.h.
 */
static const struct policy_row policy[] = {
	POLICY_ABOVE_HEAP("ending below 32G allows base 0, which needs no add"),
	{ .since = 22,
	  .passes = ALWAYS,
	  .strategy = &strategy_unscaled,
	  .why = "below 4G the base is 0 or loads in one or two instructions" },
	{ .since = 22,
	  .until = 24,
	  .passes = WITHOUT_CDS,
	  .strategy = &strategy_zero_based,
	  .why = "base 0 needs only a shift" },
	{ .since = 22,
	  .until = 23,
	  .passes = WITHOUT_CDS,
	  .strategy = &bits_32_43_above_32g,
	  .why = twelve_bits },
	{ .since = 22,
	  .until = 23,
	  .passes = WITH_CDS,
	  .strategy = &bits_32_43,
	  .why = twelve_bits },
	{ .since = 24, .passes = ALWAYS, .strategy = &bits_32_43, .why = twelve_bits },
	{ .since = 22,
	  .passes = ALWAYS,
	  .strategy = &bits_44_63,
	  .why = "twenty significant bits load with one lui and a shift" },
	POLICY_ANYWHERE,
	{ 0 },
};

/* MacroAssembler::li() */
static void load_base(struct decoder *decoder, uint64_t base)
{
	int zeros = __builtin_ctzll(base);
	uint64_t digits = base >> zeros;

	if (base < GIB(2) && is_aligned(base, KIB(4))) {
		decoder_emit(decoder, "lui tmp, 0x%" PRIx64, base >> 12);
		return;
	}
	if (digits < BIT(11) || digits >= BIT(31)) {
		/* Beyond 31 bits, `li` stands for a longer sequence. */
		decoder_emit(decoder, "li tmp, %" PRIu64, digits);
	} else {
		/* The immediate of `addiw` is signed, so the upper part rounds to nearest. */
		uint64_t upper = (digits + BIT(11)) >> 12;

		decoder_emit(decoder, "lui tmp, 0x%" PRIx64, upper);
		decoder_emit(decoder, "addiw tmp, tmp, %" PRId64,
			     (int64_t)(digits - (upper << 12)));
	}
	decoder_emit(decoder, "slli tmp, tmp, %d", zeros);
}

/* MacroAssembler::decode_klass_not_null() */
static void decode(const struct decode_request *request, struct decoder *decoder)
{
	uint64_t base = request->encoding.base;

	decoder->mode = base ? "add" : "zero";
	if (base)
		load_base(decoder, base);
	if (request->encoding.shift)
		decoder_emit(decoder, "slli r, r, %u", request->encoding.shift);
	if (base)
		decoder_emit(decoder, "add r, r, tmp");
}

const struct cpu cpu_riscv64 = {
	.name = "riscv64",
	.aliases = { "riscv64", "riscv", "rv64" },
	.elf_machine = EM_RISCV,
	.relative_relocation = R_RISCV_RELATIVE,
	.word_bytes = 8,
	.collectors = PORTS_ZGC | PORTS_SHENANDOAH,
	.defaults = { .stacks = { .java = MIB(2), .vm = MIB(2), .compiler = MIB(2) },
		      .least_java_stack = KIB(168),
		      .code_cache = MIB(48),
		      .initial_code_cache = KIB(2496) },
	.short_jumps_since = 25,
	.huge_pages = { { KIB(4), MIB(2), GIB(1) } },
	.va_bits = 47,
	.kernels = { { KIB(4), 38 }, { KIB(4), 56 } }, /* Sv39 and Sv57. */
	.mmap_top = 0x7fff80000000,
	.cache_line_shift = 6,
	.policy = policy,
	.decode = decode,
};
