/* The bytes are put together by hand from Intel's opcode maps. */
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/x86_64_isa.h"
#include "tests/unit/suite.h"

enum { NOP = 0x90, CODE_BYTES = 80 };

/* The two differ only in their last opcode byte: movsd, and movddup of SSE3. */
static const uint8_t plain[] = { 0xf2, 0x0f, 0x10, 0xc1 }, newer[] = { 0xf2, 0x0f, 0x12, 0xc1 };

static const uint8_t *among_nops(uint8_t code[CODE_BYTES], const uint8_t instruction[4], int at)
{
	memset(code, NOP, CODE_BYTES);
	memcpy(code + at, instruction, 4);
	return code;
}

START_TEST(code_that_begins_like_earlier_code_is_still_decoded)
{
	struct isa_scan scan = { cpu_x86_64.isa };
	uint8_t first[CODE_BYTES], second[CODE_BYTES];

	ck_assert(isa_scan(&scan, among_nops(first, plain, _i), CODE_BYTES));
	ck_assert_uint_eq(scan.needs, 0);
	ck_assert(isa_scan(&scan, among_nops(second, newer, _i), CODE_BYTES));
	ck_assert_uint_eq(scan.needs, SSE3);
}
END_TEST

START_TEST(a_copy_that_ends_within_an_instruction_is_not_decoded)
{
	struct isa_scan scan = { cpu_x86_64.isa };
	uint8_t code[CODE_BYTES];

	ck_assert(isa_scan(&scan, among_nops(code, plain, _i), CODE_BYTES));
	ck_assert(!isa_scan(&scan, code, _i + sizeof(plain) - 1));
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("isa", &tcase);

	tcase_add_loop_test(tcase, code_that_begins_like_earlier_code_is_still_decoded, 0,
			    CODE_BYTES - sizeof(plain));
	tcase_add_loop_test(tcase, a_copy_that_ends_within_an_instruction_is_not_decoded, 0,
			    CODE_BYTES - sizeof(plain));
	return suite;
}
