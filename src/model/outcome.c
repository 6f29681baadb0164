#include "model/outcome.h"

static void reserve_at(struct outcome *outcome, const struct start *start,
		       const struct attempt *attempt, uint64_t address)
{
	outcome->reserved = true;
	outcome->over_limit = start_shortfall(start, attempt).item.name;
	outcome->attempt = attempt;
	outcome->address = address;
	layout_compute(attempt->shape, address, &outcome->layout);
}

static void reserve_nothing(struct outcome *outcome, const struct start *start)
{
	outcome->reserved = start_can_reserve_nothing(start);
	if (outcome->reserved)
		layout_compute(&start->without_cds, 0, &outcome->layout);
}

static double chance_to_start(const struct start *start, const struct attempt *attempt)
{
	return start_shortfall(start, attempt).item.name ? 0 : attempt_start_probability(attempt);
}

/* An attempt that can start the JVM beats one that can only end it. */
static bool is_likelier(const struct start *start, const struct attempt *a, const struct attempt *b)
{
	double chance_a = chance_to_start(start, a), chance_b = chance_to_start(start, b);

	if (chance_a > 0 || chance_b > 0)
		return chance_a > chance_b;
	return attempt_probability(a) > attempt_probability(b);
}

void outcome_likeliest(const struct start *start, struct outcome *outcome)
{
	const struct attempt *best = NULL;
	uint64_t choices = 0;

	for (size_t i = 0; i < start->attempt_count; i++) {
		const struct attempt *attempt = &start->attempts[i];

		if (attempt_probability(attempt) > 0 &&
		    (!best || is_likelier(start, attempt, best)))
			best = attempt;
		choices += attempt->choices;
	}
	*outcome = (struct outcome){ .basis = choices > 1 ? BASIS_EXAMPLE : BASIS_CERTAIN };
	if (best)
		reserve_at(outcome, start, best, best->example);
	else
		reserve_nothing(outcome, start);
}

void outcome_at(const struct start *start, uint64_t address, struct outcome *outcome)
{
	*outcome = (struct outcome){ .basis = BASIS_AT, .address = address };
	for (size_t i = 0; i < start->attempt_count; i++) {
		const struct attempt *attempt = &start->attempts[i];

		if (attempt->reach > 0 && !start_limit_denies(start, attempt) &&
		    attempt_can_give(attempt, &start->space, address)) {
			reserve_at(outcome, start, attempt, address);
			return;
		}
	}
}

/* Makes the attempts in order, as Metaspace::global_initialize() does: with CDS, then without. */
void outcome_draw(const struct start *start, uint64_t seed, struct outcome *outcome)
{
	struct random random = { seed };

	*outcome = (struct outcome){ .basis = BASIS_SEED };
	for (size_t i = 0; i < start->attempt_count; i++) {
		const struct attempt *attempt = &start->attempts[i];

		if (start->cds.base && start->cds.config.required && !attempt_has_cds(attempt))
			return;
		if (start_limit_denies(start, attempt))
			continue;
		struct optional address = attempt_draw(attempt, &start->space, &random);

		if (address.set) {
			reserve_at(outcome, start, attempt, address.value);
			return;
		}
	}
	reserve_nothing(outcome, start);
}

const char *basis_name(enum basis basis)
{
	static const char *const names[] = {
		[BASIS_CERTAIN] = "certain", [BASIS_EXAMPLE] = "example",   [BASIS_AT] = "at",
		[BASIS_SEED] = "seed",	     [BASIS_OBSERVED] = "observed",
	};

	return names[basis];
}
