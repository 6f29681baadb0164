/* The computed odds, against figures worked out by hand and against the JVM's procedure itself. */
#include <math.h>

#include "model/outcome.h"
#include "suite.h"

struct fixture {
	struct start_input input;
	struct space obstacles;
	struct cds_archive archive;
	struct start start;
};

static void fixture_init(struct fixture *fixture, const struct cpu *cpu, const char *release)
{
	struct launch *launch = &fixture->input.launch;

	*fixture = (struct fixture){ .input.obstacles = &fixture->obstacles };
	launch->target =
		(struct target){ .cpu = cpu, .system = &system_linux, .variant = &variant_server };
	assert_success(release_parse(release, &launch->target.release));
	launch->machine = machine_default(&system_linux, cpu);
	flags_init(&launch->flags, &launch->target);
}

static void fixture_start(struct fixture *fixture)
{
	CLEANUP(messages_deinit) struct messages messages = { 0 };
	struct settings settings;

	ergonomics_apply(&fixture->input.launch, &settings, &messages);
	archive_synthesize(&fixture->input.launch, &settings, MIB(14), &fixture->archive);
	fixture->input.files.base = &fixture->archive;
	start_init(&fixture->start, &fixture->input);
}

static void fixture_deinit(struct fixture *fixture)
{
	start_deinit(&fixture->start);
	space_deinit(&fixture->obstacles);
}

/*
 * Below a 2G heap, 2016M fit at 2 of the 4 points in the first slot, and 2000M at 3. Real JVMs
 * landed there in 29 of 60 and 28 of 40 starts.
 */
static const struct {
	uint64_t class_space;
	double low;
} squeezes[] = { { GIB(1), 1 }, { MIB(1984), 0.75 }, { MIB(2000), 0.5 }, { GIB(3), 0 } };

START_TEST(a_large_class_space_lowers_the_odds_of_a_low_base)
{
	CLEANUP(fixture_deinit) struct fixture fixture;

	fixture_init(&fixture, &cpu_x86_64, "25");
	flags_give(&fixture.input.launch.flags, FLAG_MAX_HEAP, GIB(2));
	flags_give(&fixture.input.launch.flags, FLAG_CLASS_SPACE_SIZE, squeezes[_i].class_space);
	fixture_start(&fixture);
	ck_assert_double_eq(attempt_probability(&fixture.start.attempts[0]), squeezes[_i].low);
	ck_assert_double_eq(attempt_probability(&fixture.start.attempts[1]), 1 - squeezes[_i].low);
}
END_TEST

/* 191 points make 32 slots of 5. The first slot is never first, and 31 points are left over. */
START_TEST(a_free_map_gives_neither_the_first_slot_nor_the_last_points)
{
	CLEANUP(fixture_deinit) struct fixture fixture;
	struct outcome outcome;

	fixture_init(&fixture, &cpu_x86_64, "25");
	fixture_start(&fixture);
	ck_assert_uint_eq(fixture.start.attempts[0].choices, 155);
	for (uint64_t address = 0; address < GIB(4); address += MIB(16)) {
		outcome_at(&fixture.start, address, &outcome);
		ck_assert(outcome.reserved == (address >= 0x6000000 && address <= 0xa0000000));
	}
}
END_TEST

/* Crowds the places that the attempts like, so that most starts have several ways to end. */
static void randomise(struct fixture *fixture, struct random *random)
{
	struct launch *launch = &fixture->input.launch;
	uint64_t crowding = 70 + random_below(random, 31);

	flags_give(&launch->flags, FLAG_MAX_HEAP, MIB(256) << random_below(random, 8));
	flags_give(&launch->flags, FLAG_CLASS_SPACE_SIZE,
		   MIB(16) * (32 + random_below(random, 64)));
	if (flag_is_honoured(&launch->target, FLAG_COMPACT_HEADERS))
		flags_give(&launch->flags, FLAG_COMPACT_HEADERS, random_below(random, 3) > 0);
	launch->flags.share = (enum share_mode)random_below(random, SHARE_DUMP);
	launch->machine.va_bits = 39; /* As with three levels of page tables on aarch64. */
	for (uint64_t at = 0; at < GIB(4); at += MIB(16) * (48 + random_below(random, 64)))
		space_occupy(&fixture->obstacles, range_at(at, KIB(64)), "");
	for (uint64_t at = GIB(4); at < GIB(512); at += GIB(4)) {
		bool run_of_ones = is_power_of_two((at >> __builtin_ctzll(at)) + 1);

		if (random_below(random, 100) < (run_of_ones ? 97 : crowding))
			space_occupy(&fixture->obstacles, range_at(at, KIB(64)), "");
	}
}

static void assert_frequency(unsigned seen, unsigned draws, double probability)
{
	double deviation = sqrt(draws * probability * fmax(0, 1 - probability));

	ck_assert_msg(fabs(seen - draws * probability) <= 4.5 * deviation + (deviation > 0) + 1e-6,
		      "%u of %u draws, against a probability of %f", seen, draws, probability);
}

START_TEST(drawn_starts_agree_with_the_computed_odds)
{
	enum { DRAWS = 1500, TRACED = 40 };
	static const struct cpu *const choice[] = { &cpu_x86_64,  &cpu_aarch64, &cpu_aarch64,
						    &cpu_riscv64, &cpu_ppc64le, &cpu_s390x };
	static const char *const releases[] = { "21", "22", "24", "25", "27" };
	CLEANUP(fixture_deinit) struct fixture fixture;
	const struct start *start = &fixture.start;
	struct random random = { (uint64_t)_i };
	unsigned ended[1 + 2 * POLICY_MOST_ATTEMPTS] = { 0 }, started = 0;

	fixture_init(&fixture, choice[_i % ARRAY_LENGTH(choice)],
		     releases[_i % ARRAY_LENGTH(releases)]);
	randomise(&fixture, &random);
	fixture_start(&fixture);
	for (unsigned draw = 0; draw < DRAWS; draw++) {
		struct outcome drawn, asked;

		outcome_draw(start, random_next(&random), &drawn);
		started += outcome_starts(&drawn);
		if (!drawn.attempt)
			continue;
		ended[drawn.attempt - start->attempts]++;
		if (draw < TRACED) {
			outcome_at(start, drawn.address, &asked);
			ck_assert(asked.reserved);
		}
	}
	assert_frequency(started, DRAWS, start->probability);
	for (size_t i = 0; i < start->attempt_count; i++)
		assert_frequency(ended[i], DRAWS, attempt_probability(&start->attempts[i]));
	ck_assert_double_eq_tol(start->probability + start->refused + start->no_archive +
					start->no_class_space + start->aborts,
				1, 1e-9);
}
END_TEST

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("odds", &tcase);

	tcase_add_table_test(tcase, a_large_class_space_lowers_the_odds_of_a_low_base, squeezes);
	tcase_add_test(tcase, a_free_map_gives_neither_the_first_slot_nor_the_last_points);
	tcase_add_loop_test(tcase, drawn_starts_agree_with_the_computed_odds, 0, 120);
	return suite;
}
