#include "jdk/jar.h"

#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "suite.h"

static const struct {
	const char *name, *text;
} entries[] = {
	{ "a/Gr\xc3\xb6\xc3\x9f.class", "0123456789" },
	{ "meta-inf/manifest.mf", "Main-Class: a.B\r\n" },
};

static void put(FILE *out, unsigned width, uint64_t value)
{
	for (unsigned i = 0; i < width; i++, value >>= 8)
		fputc((int)(value & 0xff), out);
}

/* What the local and the central header have in common, for a stored entry with a UTF-8 name. */
static void put_description(FILE *out, size_t index)
{
	size_t size = strlen(entries[index].text);

	put(out, 2, 10);
	put(out, 8, 0x800);
	put(out, 4, libdeflate_crc32(0, entries[index].text, size));
	put(out, 8, size * (BIT(32) + 1));
	put(out, 4, strlen(entries[index].name));
}

/* A jar of the first `count` entries, after a start script as Spring Boot puts one. */
static char *build_jar(size_t count, size_t *size)
{
	char *bytes;
	FILE *out = open_memstream(&bytes, size);
	long script = fprintf(out, "#!/bin/sh\n"), offsets[ARRAY_LENGTH(entries) + 1] = { 0 };

	for (size_t i = 0; i < count; i++) {
		fputs("PK\3\4", out);
		put_description(out, i);
		fprintf(out, "%s%s", entries[i].name, entries[i].text);
		offsets[i + 1] = ftell(out) - script;
	}
	for (size_t i = 0; i < count; i++) {
		put(out, 6, 0x02014b50);
		put_description(out, i);
		put(out, 10, 0);
		put(out, 4, (uint64_t)offsets[i]);
		fputs(entries[i].name, out);
	}
	long directory_size = ftell(out) - script - offsets[count];

	put(out, 8, 0x06054b50);
	put(out, 4, count * (BIT(16) + 1));
	put(out, 4, (uint64_t)directory_size);
	put(out, 6, (uint64_t)offsets[count]);
	fclose(out);
	return bytes;
}

START_TEST(entries_come_with_their_names_and_first_bytes)
{
	size_t size;
	AUTO_FREE char *bytes = build_jar(2, &size), *start = NULL;
	AUTO_JAR struct jar *jar = NULL;

	assert_success(jar_create_in_memory("a.jar", bytes, size, &jar));
	ck_assert_str_eq(jar_next(jar), entries[0].name);
	assert_success(jar_read_head(jar, 4, &start, &size));
	ck_assert_str_eq(start, "0123");
	ck_assert_ptr_nonnull(jar_next(jar));
	ck_assert_ptr_null(jar_next(jar));
}
END_TEST

START_TEST(an_entry_over_the_limit_is_an_error)
{
	size_t size;
	AUTO_FREE char *bytes = build_jar(2, &size), *text = NULL, *manifest = NULL;
	AUTO_JAR struct jar *jar = NULL;

	assert_success(jar_create_in_memory("a.jar", bytes, size, &jar));
	ck_assert_ptr_nonnull(jar_next(jar));
	assert_success(jar_read(jar, 10, &text, &size));
	ck_assert_str_eq(text, "0123456789");
	ck_assert_ptr_nonnull(jar_next(jar));
	assert_failure(jar_read(jar, 16, &manifest, &size),
		       "a.jar: meta-inf/manifest.mf is larger than the limit of 16");
}
END_TEST

static struct error *manifest_of(const char *bytes, size_t size, char **manifest)
{
	AUTO_JAR struct jar *jar = NULL;

	return jar_create_in_memory("a.jar", bytes, size, &jar) ?: jar_manifest(jar, manifest);
}

START_TEST(manifest_is_found_in_any_case_or_is_empty)
{
	size_t size;
	AUTO_FREE char *bytes = build_jar((size_t)_i, &size), *manifest = NULL;

	assert_success(manifest_of(bytes, size, &manifest));
	ck_assert_str_eq(manifest, _i == 2 ? entries[1].text : "");
}
END_TEST

START_TEST(a_jar_that_is_cut_short_is_an_error)
{
	size_t size;
	AUTO_FREE char *bytes = build_jar(2, &size);

	for (size_t cut = 0; cut < size; cut++) {
		AUTO_FREE char *manifest = NULL;

		assert_failure(manifest_of(bytes, cut, &manifest), "not a readable jar");
	}
}
END_TEST

static const struct {
	const char *manifest, *value;
} attributes[] = {
	{ "Main-Class: a.B\n", "a.B" },
	{ "X: y\r\nmain-class: a.\r\n B\r\n  c\r\nZ: z\r\n", "a.B c" },
	{ "Main-Class: a\rMain-Class: b\r", "b" },
	{ "Main-Class: \n", "" },
	{ "X: y\n\nName: a\nMain-Class: a\n", NULL },
	{ "X: y\n Main-Class: a\nMain-Classes: b\n", NULL },
	{ "", NULL },
};

START_TEST(attributes_come_from_the_main_section)
{
	AUTO_FREE char *value = manifest_attribute(attributes[_i].manifest, "Main-Class");

	ck_assert_pstr_eq(value, attributes[_i].value);
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("jar", &tcase);

	tcase_add_test(tcase, entries_come_with_their_names_and_first_bytes);
	tcase_add_test(tcase, an_entry_over_the_limit_is_an_error);
	tcase_add_loop_test(tcase, manifest_is_found_in_any_case_or_is_empty, 1, 3);
	tcase_add_test(tcase, a_jar_that_is_cut_short_is_an_error);
	tcase_add_table_test(tcase, attributes_come_from_the_main_section, attributes);
	return suite;
}
