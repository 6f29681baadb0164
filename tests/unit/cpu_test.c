/* Expected instructions are worked out by hand from each CPU's immediate fields. */
#include "cpu/cpu.h"

#include <string.h>

#include "base/alloc.h"
#include "base/strings.h"
#include "suite.h"

static const struct {
	const struct cpu *cpu;
	int feature;
	uint64_t base;
	unsigned shift;
	const char *mode, *code;
} decodings[] = {
	{ &cpu_x86_64, 25, 0, 0, "zero", "" },
	{ &cpu_x86_64, 25, 0, 3, "zero", "shl r, 3" },
	{ &cpu_x86_64, 24, 0x6000000, 0, "add64", "movabs tmp, 0x6000000; add r, tmp" },
	{ &cpu_x86_64, 25, 0x6000000, 10, "add32", "shl r, 10; mov tmp, 0x6000000; add r, tmp" },
	{ &cpu_aarch64, 25, GIB(12), 10, "xor", "lsl r, r, #10; eor r, r, #0x300000000" },
	{ &cpu_aarch64, 25, GIB(20), 0, "movk", "movk r, #0x5, lsl #32" },
	{ &cpu_aarch64, 25, TIB(20), 10, "movk", "movk r, #0x5, lsl #32; lsl r, r, #10" },
	{ &cpu_aarch64, 27, GIB(20), 10, NULL, "" },
	{ &cpu_aarch64, 27, GIB(3), 0, NULL, "" }, /* A run of ones, but IDs reach into it. */
	/* From -XX:+PrintInterpreter of 28-ea+18. */
	{ &cpu_aarch64, 28, 0x301000000, 10, "fallback",
	  "mov tmp, #0x1000000; movk tmp, #0x3, lsl #32; add r, tmp, r, lsl #10" },
	{ &cpu_aarch64, 28, 0x301000000, 0, "fallback",
	  "mov tmp, #0x1000000; movk tmp, #0x3, lsl #32; add r, tmp, r" },
	{ &cpu_aarch64, 28, GIB(20), 10, "fallback",
	  "mov tmp, #0x500000000; add r, tmp, r, lsl #10" },
	{ &cpu_riscv64, 25, 0x6000000, 0, "add", "lui tmp, 0x6000; add r, r, tmp" },
	{ &cpu_riscv64, 25, GIB(20), 0, "add", "li tmp, 5; slli tmp, tmp, 32; add r, r, tmp" },
	{ &cpu_riscv64, 25, 0xfff00000000, 0, "add",
	  "lui tmp, 0x1; addiw tmp, tmp, -1; slli tmp, tmp, 32; add r, r, tmp" },
	{ &cpu_ppc64le, 26, 0x6000000, 0, "addis", "addis r, r, 0x600" },
	{ &cpu_ppc64le, 26, GIB(20), 0, "add", "li tmp, 0x5; sldi tmp, tmp, 32; add r, r, tmp" },
	{ &cpu_ppc64, 26, GIB(21), 0, "add",
	  "li tmp, 0x5; sldi tmp, tmp, 32; oris tmp, tmp, 0x4000; add r, r, tmp" },
	{ &cpu_s390x, 26, GIB(3), 0, "add-low", "algfi r, 0xc0000000" },
	{ &cpu_s390x, 26, GIB(20), 10, "add-high", "sllg r, r, 10; aih r, 0x5" },
	{ &cpu_s390x, 26, GIB(21), 0, "add", "iihf tmp, 0x5; iilf tmp, 0x40000000; algr r, tmp" },
};

START_TEST(each_base_gets_its_instructions)
{
	AUTO_STRINGS struct strings lines = { 0 };
	struct decode_request request = { decodings[_i].feature,
					  { decodings[_i].base, decodings[_i].shift, 32 },
					  MIB(1040) };
	struct decoder decoder = { 0 };

	decodings[_i].cpu->decode(&request, &decoder);
	for (unsigned i = 0; i < decoder.count; i++)
		strings_add(&lines, "%s", decoder.instructions[i].text);
	AUTO_FREE char *code = strings_join(&lines, "; ");

	ck_assert_pstr_eq(decoder.mode, decodings[_i].mode);
	ck_assert_str_eq(code, decodings[_i].code);
}
END_TEST

START_TEST(every_cpu_is_found_by_its_names_and_its_elf_header)
{
	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		ck_assert_ptr_eq(cpu_by_name((*cpu)->name), *cpu);
		ck_assert_ptr_eq(cpu_by_name((*cpu)->aliases[0]), *cpu);
		ck_assert_ptr_eq(
			cpu_by_elf((*cpu)->elf_machine, (*cpu)->word_bytes, (*cpu)->big_endian),
			*cpu);
		ck_assert(((*cpu)->word_bytes == 8) == ((*cpu)->policy && (*cpu)->decode));
	}
	ck_assert_ptr_null(cpu_by_name("sparc"));
}
END_TEST

START_TEST(the_eor_list_is_every_run_of_ones_in_order)
{
	const struct policy_row *row = cpu_aarch64.policy;
	unsigned index = 0;

	while (strcmp(row->strategy->name, "eor") != 0)
		row++;
	for (uint64_t v = 1; v <= 0x7fff; v++) {
		uint64_t run = v >> __builtin_ctzll(v);

		if (is_power_of_two(run + 1))
			ck_assert_uint_eq(list_entry(row->strategy->list, index++), v << 32);
	}
	ck_assert_uint_eq(index, row->strategy->list->count);
}
END_TEST

/* Around each power of two, where the rule changes. A small range suits the most runs of ones. */
START_TEST(no_decodable_base_is_skipped)
{
	static const uint64_t strides[] = { MIB(16), GIB(4), GIB(256) };
	static const unsigned shifts[] = { 0, 6, 10 };

	for (unsigned bit = 36; bit < 64; bit++) {
		for (unsigned i = 0; i < 600 * 3 * 3; i++) {
			uint64_t base = BIT(bit) + (i / 9 - (uint64_t)300) * strides[i % 3];
			struct decode_request request = { 25,
							  { base, shifts[i / 3 % 3] },
							  MIB(16) };
			struct decoder decoder = { .counts_only = true };

			cpu_aarch64.decode(&request, &decoder);
			if (decoder.mode && base > MIB(16) &&
			    cpu_aarch64.next_decodable(base - MIB(16) + 1) > base)
				ck_abort_msg("0x%llx is skipped", (unsigned long long)base);
		}
	}
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("cpu", &tcase);

	tcase_add_table_test(tcase, each_base_gets_its_instructions, decodings);
	tcase_add_test(tcase, every_cpu_is_found_by_its_names_and_its_elf_header);
	tcase_add_test(tcase, the_eor_list_is_every_run_of_ones_in_order);
	tcase_add_test(tcase, no_decodable_base_is_skipped);
	return suite;
}
