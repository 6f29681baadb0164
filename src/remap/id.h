/*
 * One narrow Klass ID under another encoding, as JDK-8377137 proposes to compute it:
 *
 *     address = from.base + (id << from.shift) + delta
 *     new_id  = (address - to.base) >> to.shift
 *
 * This is the definition. The kernels (kernels.h) are held to it.
 */
#pragma once

#include "analysis/finding.h"
#include "cpu/cpu.h"

struct remapping {
	struct encoding from, to;
	int64_t delta; /* How far the Klasses themselves have moved. */
};

enum id_fault {
	ID_SOUND,
	ID_NULL,     /* The old ID is 0. */
	ID_TOO_WIDE, /* The old encoding has no such ID. */
	ID_BELOW_BASE,
	ID_LOSES_BITS,
	ID_BECOMES_ZERO,
	ID_OVERFLOWS,
	ID_FAULT_COUNT,
};

struct remapped {
	enum id_fault fault;
	struct optional address; /* Unset if the old ID has none within 64 bits. */
	uint32_t id;		 /* 0 after a fault. */
};

struct remapped remap_id(const struct remapping *remapping, uint64_t id);

/* The address of an ID for which remap_id() has one. */
static inline uint64_t remap_address(const struct remapping *remapping, uint64_t id)
{
	return remapping->from.base + (id << remapping->from.shift) + (uint64_t)remapping->delta;
}

/*
 * Verifies a header word, which has an ID above `id_shift` other bits: those are the same, and the
 * new ID decodes to the same Klass. An ID that does not survive must have been left as it was.
 */
static inline bool word_is_remapped(const struct remapping *remapping, unsigned id_shift,
				    uint64_t old_word, uint64_t new_word)
{
	uint64_t old_id = old_word >> id_shift, new_id = new_word >> id_shift;

	if (remapping->to.base + (new_id << remapping->to.shift) ==
	    remap_address(remapping, old_id))
		return is_aligned(old_word ^ new_word, BIT(id_shift));
	return new_word == old_word && remap_id(remapping, old_id).fault;
}

/* What happens to an ID with a fault, to follow "ID 7 ": "loses bits: ...". The caller frees it. */
char *id_fault_text(const struct remapping *remapping, uint64_t id)
	__attribute__((returns_nonnull));

/* "below-base", for scripts; NULL for ID_SOUND. */
const char *id_fault_name(enum id_fault fault);

/* Adds a finding if the ID does not survive. `input` is how the user wrote it. */
void judge_id(const struct remapping *remapping, uint64_t id, const char *input,
	      struct findings *findings);
void id_suggest_fix(struct finding *finding, enum id_fault fault);
