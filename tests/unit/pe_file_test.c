/* The PE reader, on the least DLL that exports a name. */
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "jdk/binary/binary.h"
#include "suite.h"

#define BASE 0x180000000
/* Where the parts are in the file. The section begins at EXPORTS, and is loaded PAGE above BASE. */
enum {
	COFF = 64,
	OPTIONAL = COFF + 24,
	SECTION = OPTIONAL + 120,
	EXPORTS = 256,
	SIZE = 336,
	PAGE = 4096
};
enum { ADDRESSES = 40, NAMES = 44, ORDINALS = 48, NAME = 52, VALUE = 72 };

static void put(uint8_t *bytes, size_t at, uint64_t value, size_t width)
{
	for (size_t i = 0; i < width; i++)
		bytes[at + i] = (uint8_t)(value >> 8 * i);
}

static void make_dll(uint8_t bytes[SIZE])
{
	static const struct {
		size_t at, width;
		uint64_t value;
	} fields[] = {
		{ 0, 2, 0x5a4d },
		{ 0x3c, 4, COFF },
		{ COFF, 4, 0x4550 },
		{ COFF + 4, 2, 0x8664 },
		{ COFF + 6, 2, 1 },
		{ COFF + 20, 2, SECTION - OPTIONAL },
		{ OPTIONAL + 24, 8, BASE },
		{ OPTIONAL + 112, 4, PAGE },
		{ SECTION + 12, 4, PAGE },
		{ SECTION + 16, 4, SIZE - EXPORTS },
		{ SECTION + 20, 4, EXPORTS },
		{ EXPORTS + 24, 4, 1 },
		{ EXPORTS + 28, 4, PAGE + ADDRESSES },
		{ EXPORTS + 32, 4, PAGE + NAMES },
		{ EXPORTS + 36, 4, PAGE + ORDINALS },
		{ EXPORTS + ADDRESSES, 4, PAGE + VALUE },
		{ EXPORTS + NAMES, 4, PAGE + NAME },
		{ EXPORTS + VALUE, 8, BASE + PAGE + NAME },
	};

	memset(bytes, 0, SIZE);
	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
		put(bytes, fields[i].at, fields[i].value, fields[i].width);
	memcpy(bytes + EXPORTS + NAME, "answer", sizeof("answer"));
}

/* Leaves the file open even if that fails. */
static struct error *open_bytes(struct binary *pe, struct location **location, const uint8_t *bytes,
				size_t size)
{
	char path[] = "/tmp/klassplan-XXXXXX.dll";
	int fd = mkstemps(path, strlen(".dll"));

	ck_assert_int_eq(write(fd, bytes, size), (ssize_t)size);
	close(fd);
	*location = sysroot_locate(&sysroot_host, path);
	struct error *error = binary_open(pe, *location, NULL);

	unlink(path);
	return error;
}

START_TEST(an_export_leads_to_its_bytes)
{
	AUTO_FREE struct location *location = NULL;
	CLEANUP(binary_close) struct binary pe;
	uint8_t bytes[SIZE];

	make_dll(bytes);
	assert_success(open_bytes(&pe, &location, bytes, SIZE));
	ck_assert_str_eq(pe.view.cpu->name, "x86_64");
	ck_assert_str_eq(view_text(&pe.view, pe_file_export(&pe, "answer")), "answer");
	ck_assert_uint_eq(pe_file_export(&pe, "question"), 0);
	ck_assert_uint_eq(view_word(&pe.view, BASE + PAGE + VALUE + 1), 0);
}

START_TEST(a_file_cut_at_any_length_is_an_error)
{
	uint8_t bytes[SIZE];

	make_dll(bytes);
	for (size_t size = 0; size < SIZE; size++) {
		AUTO_FREE struct location *location = NULL;
		CLEANUP(binary_close) struct binary pe;

		assert_failure(open_bytes(&pe, &location, bytes, size), !size	   ? "empty"
									: size < 2 ? "not a PE file"
										   : "cut short");
	}
}

START_TEST(a_cpu_without_rules_is_named)
{
	AUTO_FREE struct location *location = NULL;
	CLEANUP(binary_close) struct binary pe;
	uint8_t bytes[SIZE];

	make_dll(bytes);
	put(bytes, COFF + 4, 0x200, 2);
	assert_failure(open_bytes(&pe, &location, bytes, SIZE), "PE machine 0x200");
}

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("pe_file", &tcase);

	tcase_add_test(tcase, an_export_leads_to_its_bytes);
	tcase_add_test(tcase, a_file_cut_at_any_length_is_an_error);
	tcase_add_test(tcase, a_cpu_without_rules_is_named);
	return suite;
}
