/*
 * s390x can add a 32-bit immediate to either half of a register: `algfi` for a base below 4G and
 * `aih` for a multiple of 4G. Any other base is first built in a register, half by half.
 */
#include <elf.h>
#include <inttypes.h>

#include "cpu/strategies.h"

/* Above 4T the kernel needs a fourth level of page tables (JDK-8388561). */
static const struct strategy bits_32_41 = {
	.name = "bits-32-41",
	.method = METHOD_PROBE,
	.from = GIB(4),
	.to = TIB(4),
	.alignment = GIB(4),
};

static const char high_half[] = "a multiple of 4G is added with a single aih";

/*
 * CompressedKlassPointers::reserve_address_space_for_compressed_classes() in
 * compressedKlass_s390.cpp; up to JDK 21, see strategies.h.
 */
static const struct policy_row policy[] = {
	POLICY_ABOVE_HEAP("ending below 32G allows base 0, which needs no add"),
	{ .since = 22,
	  .passes = ALWAYS,
	  .strategy = &strategy_unscaled,
	  .why = "below 4G the base is 0 or is added with a single algfi" },
	{ .since = 22,
	  .passes = WITHOUT_CDS,
	  .strategy = &strategy_zero_based,
	  .why = "base 0 needs only a shift" },
	{ .since = 22,
	  .until = 27,
	  .passes = ALWAYS,
	  .strategy = &strategy_bits_32_47,
	  .why = high_half },
	{ .since = 28, .passes = ALWAYS, .strategy = &bits_32_41, .why = high_half },
	POLICY_ANYWHERE,
	{ 0 },
};

/* MacroAssembler::decode_klass_not_null() */
static void decode(const struct decode_request *request, struct decoder *decoder)
{
	uint64_t high = request->encoding.base >> 32, low = request->encoding.base & UINT32_MAX;

	if (request->encoding.shift)
		decoder_emit(decoder, "sllg r, r, %u", request->encoding.shift);
	if (!high && !low) {
		decoder->mode = "zero";
	} else if (!high) {
		decoder->mode = "add-low";
		decoder_emit(decoder, "algfi r, 0x%" PRIx64, low);
	} else if (!low) {
		decoder->mode = "add-high";
		decoder_emit(decoder, "aih r, 0x%" PRIx64, high);
	} else {
		decoder->mode = "add";
		decoder_emit(decoder, "iihf tmp, 0x%" PRIx64, high);
		decoder_emit(decoder, "iilf tmp, 0x%" PRIx64, low);
		decoder_emit(decoder, "algr r, tmp");
	}
}

const struct cpu cpu_s390x = {
	.name = "s390x",
	.aliases = { "s390x", "s390" },
	.elf_machine = EM_S390,
	.relative_relocation = R_390_RELATIVE,
	.word_bytes = 8,
	.big_endian = true,
	.defaults = { .stacks = { .java = MIB(1), .vm = MIB(1), .compiler = MIB(2) },
		      .least_java_stack = KIB(128),
		      .code_cache = MIB(48),
		      .initial_code_cache = MIB(2) },
	.huge_pages = { { KIB(4), MIB(1), GIB(2) } },
	.va_bits = 53, /* The kernel deepens the page table when a process asks for more. */
	.mmap_top = 0x3ff80000000,
	.cache_line_shift = 8,
	.policy = policy,
	.decode = decode,
};
