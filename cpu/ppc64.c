/*
 * ppc64 handles constants 16 bits at a time. `addis` adds bits 16 to 30 directly. A higher base
 * goes through a register: `li` and `sldi` for bits 32 to 46, and an `oris` if bits 16 to 31 are
 * set too. So multiples of 4G are the cheap high bases. Both byte orders share these rules.
 */
#include <elf.h>
#include <inttypes.h>

#include "cpu/strategies.h"

static const char one_halfword[] = "a multiple of 4G loads with one li and a shift";

/*
 * CompressedKlassPointers::reserve_address_space_for_compressed_classes() in
 * compressedKlass_ppc.cpp; up to JDK 21, see strategies.h.
 */
static const struct policy_row policy[] = {
	POLICY_ABOVE_HEAP("ending below 32G allows base 0, which needs no add"),
	{ .until = 21, .passes = ALWAYS, .strategy = &strategy_steps, .why = one_halfword },
	{ .since = 22,
	  .passes = WITHOUT_CDS,
	  .strategy = &strategy_unscaled,
	  .why = "with base 0 and no shift, the ID is the address" },
	{ .since = 22,
	  .passes = WITHOUT_CDS,
	  .strategy = &strategy_zero_based,
	  .why = "base 0 needs only a shift" },
	{ .since = 22, .passes = ALWAYS, .strategy = &strategy_bits_32_47, .why = one_halfword },
	POLICY_ANYWHERE,
	{ 0 },
};

/* MacroAssembler::decode_klass_not_null(), with Assembler::add_const_optimized(). */
static void decode(const struct decode_request *request, struct decoder *decoder)
{
	uint64_t base = request->encoding.base;
	uint64_t middle = base >> 16 & 0xffff, low = base & 0xffff;

	if (request->encoding.shift)
		decoder_emit(decoder, "sldi r, r, %u", request->encoding.shift);
	if (!base) {
		decoder->mode = "zero";
	} else if (base < GIB(2) && !low) {
		decoder->mode = "addis";
		decoder_emit(decoder, "addis r, r, 0x%" PRIx64, middle);
	} else {
		decoder->mode = "add";
		decoder_emit(decoder, "li tmp, 0x%" PRIx64, base >> 32);
		decoder_emit(decoder, "sldi tmp, tmp, 32");
		if (middle)
			decoder_emit(decoder, "oris tmp, tmp, 0x%" PRIx64, middle);
		if (low)
			decoder_emit(decoder, "ori tmp, tmp, 0x%" PRIx64, low);
		decoder_emit(decoder, "add r, r, tmp");
	}
}

/* clang-format off */
#define EITHER_BYTE_ORDER \
	.elf_machine = EM_PPC64, \
	.relative_relocation = R_PPC64_RELATIVE, \
	.word_bytes = 8, \
	.collectors = PORTS_ZGC | PORTS_SHENANDOAH, \
	.defaults = { .stacks = { .java = MIB(2), .vm = MIB(2), .compiler = MIB(4) }, \
		      .least_java_stack = KIB(160), \
		      .code_cache = MIB(48), \
		      .initial_code_cache = MIB(2) }, \
	.heap_search_steps = 20, \
	.huge_pages = { { KIB(4), MIB(2), GIB(1) }, { KIB(64), MIB(2), GIB(1) } }, /* Radix MMU */ \
	.va_bits = 47, \
	.kernels = { { KIB(4), 46 }, { KIB(64), 46 }, { KIB(64), 47 } }, \
	.mmap_top = 0x7fff80000000, \
	.cache_line_shift = 7, \
	.policy = policy, \
	.decode = decode
/* clang-format on */

const struct cpu cpu_ppc64le = {
	.name = "ppc64le",
	.aliases = { "ppc64le", "ppc64el", "powerpc64le" },
	.launcher = { GIB(4), GIB(4) + 0x70000 }, /* Position-independent; see JDK-8244847. */
	EITHER_BYTE_ORDER,
};

const struct cpu cpu_ppc64 = {
	.name = "ppc64",
	.aliases = { "ppc64", "powerpc64" },
	.big_endian = true,
	EITHER_BYTE_ORDER,
};
