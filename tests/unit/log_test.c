#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "observe/log/keyword_scanner.h"
#include "observe/log/log_pattern.h"
#include "report/explain_report.h"
#include "tests/unit/suite.h"

/* From a crash of Debian's 25.0.5 on x86_64. */
static const char report[] =
	"# Java VM: OpenJDK 64-Bit Server VM (25.0.5+8, mixed mode, sharing, linux-amd64)\n"
	"Command Line: -Xmx2g -XX:CompressedClassSpaceSize=3g Main\n"
	"siginfo: si_signo: 11 (SIGSEGV), si_code: 2 (SEGV_ACCERR), si_addr: 0x00007fa12a0001e8\n"
	"Registers:\nRAX=0x00007fa12a172800, RDI=0x00007fa12a000000\n"
	"Heap address: 0x0000000080000000, size: 2048 MB, Compressed Oops mode: 32-bit\n"
	"CDS archive(s) mapped at: [0x00007fa12a000000-0x00007fa12ae4f000-0x00007fa12ae4f000), "
	"size 15003648, SharedBaseAddress: 0x00007fa12a000000, ArchiveRelocationMode: 1.\n"
	"Compressed class space mapped at: 0x00007fa12b000000-0x00007fa1eb000000, "
	"reserved size: 3221225472\n"
	"UseCompressedClassPointers 1, UseCompactObjectHeaders 1\n"
	"Narrow klass pointer bits 22, Max shift 10\n"
	"Narrow klass base: 0x00007fa12a000000, Narrow klass shift: 10\n"
	"Encoding Range: [0x00007fa12a000000 - 0x00007fa22a000000), (4294967296 bytes)\n"
	"Klass Range:    [0x00007fa12a001000 - 0x00007fa1eb000000), (3237998592 bytes)\n"
	"Klass ID Range:  [4 - 3162112) (3162108)\n"
	"Protection zone: [0x00007fa12a000000 - 0x00007fa12a001000), (4096 bytes)\n"
	"Dynamic libraries:\n80000000-100000000 rw-p 00000000 00:00 0\n";

static const struct {
	const char *text;
	bool whole;
	unsigned count;
	const char *clean;
} patterns[] = {
	{ "[0x10 - 0x20) (16)", true, 3, "[0x10 - 0x20) (16)" },
	{ "\\[0x10-0x20\\)\n  (16) and more", true, 3, "[0x10 - 0x20) (16)" },
	{ "[0x10 - 0x20) <- note", false, 2, "[0x10 - 0x20)" },
	{ "[0x10 - 0x2", false, 1, "[0x10 -" },
	{ "[16 - 0x20) (16)", false, 0, "[" },
	{ "[0x10000000000000000 - 0x20) (16)", false, 0, "[" },
};

START_TEST(log_pattern_counts_only_whole_figures)
{
	struct log_pattern pattern;

	ck_assert(log_pattern_match(patterns[_i].text, "[%p - %p) (%d)", &pattern) ==
		  patterns[_i].whole);
	ck_assert_uint_eq(pattern.count, patterns[_i].count);
	ck_assert_str_eq(pattern.clean, patterns[_i].clean);
}
END_TEST

/* The gaps between keys grow, so they come to lie at every phase of stride and buffer. */
START_TEST(keyword_scanner_finds_every_key_and_its_line)
{
	static char keys[][SCANNER_KEY_MOST] = { "shortest:", "a somewhat longer key" };
	enum { KEYS = 3000 };
	AUTO_FREE char *text = xcalloc(KEYS, KEYS);
	CLEANUP(stream_close) struct stream stream;
	CLEANUP(keyword_scanner_close) struct keyword_scanner scanner;
	char *end = text;

	for (size_t i = 0; i < KEYS; i++) {
		end = (char *)memset(end, i % 3 ? 's' : '\0', i) + i;
		end = stpcpy(stpcpy(end, "\n"), keys[i % 2]);
	}
	assert_success(stream_open(&stream, temporary_file(text, (size_t)(end - text))));
	keyword_scanner_open(&scanner, &stream);
	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
		keyword_scanner_add(&scanner, keys[i], strlen(keys[i]), keys[i]);
	for (size_t i = 0; i < KEYS; i++) {
		ck_assert_ptr_eq(keyword_scanner_find(&scanner), keys[i % 2]);
		ck_assert_uint_eq(keyword_scanner_line(&scanner), i + 2);
		keyword_scanner_skip(&scanner, 1);
	}
	ck_assert_ptr_null(keyword_scanner_find(&scanner));
	assert_success(scanner.error);
}
END_TEST

struct tally {
	unsigned starts, inconsistent;
};

static void count_start(struct observation *observation, void *context)
{
	CLEANUP(explanation_deinit) struct explanation explanation;
	struct tally *tally = context;

	explanation_init(&explanation, observation);
	value_destroy(report_explain("-", &explanation));
	tally->starts++;
	tally->inconsistent += explanation.consistent == TRI_NO;
}

static struct tally explain(const char *text, size_t size)
{
	struct tally tally = { 0 };
	CLEANUP(stream_close) struct stream stream;

	assert_success(stream_open(&stream, temporary_file(text, size)));
	bool read = succeeded(observation_read_log(&stream, count_start, &tally));

	ck_assert(read == (tally.starts > 0));
	return tally;
}

/* A cut inside a line's last number leaves another number, which no reader could tell. */
START_TEST(cut_text_raises_no_alarm)
{
	for (size_t size = (size_t)_i; size < sizeof(report); size += 4) {
		if (!report[size] || !strchr("0123456789abcdef", report[size]))
			ck_assert_msg(!explain(report, size).inconsistent, "cut at %zu", size);
	}
}
END_TEST

START_TEST(any_changed_digit_of_the_ranges_is_caught)
{
	const char *first = strstr(report, "Narrow klass pointer"),
		   *end = strstr(report, "Dynamic");
	char text[sizeof(report)];

	for (const char *at = first; at < end; at++) {
		if (!strchr("0123456789", *at) || at[1] == 'x')
			continue;
		memcpy(text, report, sizeof(report));
		text[at - report] = *at == '7' ? '5' : '7';
		ck_assert_msg(explain(text, strlen(text)).inconsistent == 1, "at %td", at - report);
	}
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("log", &tcase);

	tcase_add_table_test(tcase, log_pattern_counts_only_whole_figures, patterns);
	tcase_add_test(tcase, keyword_scanner_finds_every_key_and_its_line);
	tcase_add_loop_test(tcase, cut_text_raises_no_alarm, 0, 4);
	tcase_add_test(tcase, any_changed_digit_of_the_ranges_is_caught);
	return suite;
}
