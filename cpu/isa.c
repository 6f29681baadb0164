#include "cpu/isa.h"

#include <string.h>
#include <strings.h>

#include "base/strings.h"
#include "cpu/cpu.h"

enum { RUN_BYTES = 32 };

struct processor isa_level_processor(const struct isa *isa, unsigned level)
{
	struct processor processor = { isa, isa->levels[level].name, .lacks = isa->beyond_levels };

	for (unsigned i = 0; isa->levels[i].name; i++)
		*(i <= level ? &processor.has : &processor.lacks) |= isa->levels[i].adds;
	processor.next_level = isa->levels[level + 1].adds ?: isa->beyond_levels;
	return processor;
}

bool processor_by_level(const char *name, struct processor *processor)
{
	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		for (unsigned i = 0; (*cpu)->isa && (*cpu)->isa->levels[i].name; i++) {
			if (!strcasecmp(name, (*cpu)->isa->levels[i].name)) {
				*processor = isa_level_processor((*cpu)->isa, i);
				return true;
			}
		}
	}
	return false;
}

char *names_of_levels(void)
{
	AUTO_STRINGS struct strings names = { 0 };

	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		for (unsigned i = 0; (*cpu)->isa && (*cpu)->isa->levels[i].name; i++)
			strings_add(&names, "%s", (*cpu)->isa->levels[i].name);
	}
	return strings_join(&names, ", ");
}

bool isa_has_flag(const char *name)
{
	bool found = false;

	for (const struct cpu *const *cpu = cpus; *cpu; cpu++) {
		const struct isa *isa = (*cpu)->isa;

		for (size_t i = 0; isa && i < ISA_FEATURES_MOST; i++)
			found |= isa->features[i].flag && !strcmp(name, isa->features[i].flag);
		for (size_t i = 0; isa && isa->flags[i].name; i++)
			found |= !strcmp(name, isa->flags[i].name);
	}
	return found;
}

char *isa_feature_names(const struct isa *isa, uint64_t features)
{
	AUTO_STRINGS struct strings names = { 0 };

	for_each_feature (bit, features)
		strings_add(&names, "%s",
			    isa->features[bit].name ?: label_format("bit %d", (int)bit).text);
	return strings_join(&names, ", ");
}

char *isa_options_against(const struct isa *isa, uint64_t features)
{
	AUTO_STRINGS struct strings options = { 0 };
	uint64_t gone = 0;

	for (unsigned bit = 0; bit < ISA_FEATURES_MOST; bit++) {
		const struct isa_feature *feature = &isa->features[bit];

		if (feature->needs & gone) {
			gone |= BIT(bit);
		} else if (features & BIT(bit) && feature->flag) {
			gone |= BIT(bit);
			if (feature->least)
				strings_add(&options, "-XX:%s=%u", feature->flag,
					    feature->least - 1);
			else
				strings_add(&options, "-XX:-%s", feature->flag);
		}
	}
	return strings_join(&options, " ");
}

struct instruction isa_decode(const struct isa *isa, const uint8_t *code, size_t size)
{
	uint8_t padded[ISA_READ_AHEAD] = { 0 };
	struct instruction instruction =
		isa->decode(memcpy(padded, code, min_u64(size, sizeof(padded))));

	return instruction.length <= size ? instruction : (struct instruction){ 0 };
}

/* Decodes whole instructions, of at least RUN_BYTES if `size` allows. Returns 0 if that fails. */
static size_t decode_run(struct isa_scan *scan, const uint8_t *code, size_t size)
{
	size_t at = 0;

	while (at < size && at < RUN_BYTES) {
		struct instruction instruction =
			size - at < ISA_READ_AHEAD ? isa_decode(scan->isa, code + at, size - at)
						   : scan->isa->decode(code + at);

		scan->needs |= instruction.needs;
		if (!instruction.length)
			return 0;
		at += instruction.length;
	}
	return at;
}

/* Where the scan keeps the run that begins as `code` does. Fibonacci hashing picks the place. */
static struct decoded_run *run_like(struct isa_scan *scan, const uint8_t *code, size_t size)
{
	uint64_t word, hash = 0;

	for (size_t at = 0; at < RUN_BYTES && at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, code + at, sizeof(word));
		hash = (hash + word) * 0x9e3779b97f4a7c15;
	}
	return &scan->runs[hash >> (64 - ISA_RUN_HASH_BITS)];
}

bool isa_scan(struct isa_scan *scan, const uint8_t *code, size_t size)
{
	while (size) {
		struct decoded_run *run = run_like(scan, code, size);

		if (!run->length || run->length > size || memcmp(run->code, code, run->length) != 0)
			*run = (struct decoded_run){ code, decode_run(scan, code, size) };
		if (!run->length)
			return false;
		code += run->length;
		size -= run->length;
	}
	return true;
}
