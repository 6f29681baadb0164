#include "remap/id.h"

#include <inttypes.h>

#include "base/alloc.h"

static enum id_fault judge_address(struct encoding to, uint64_t address)
{
	if (address < to.base)
		return ID_BELOW_BASE;
	if (!is_aligned(address - to.base, BIT(to.shift)))
		return ID_LOSES_BITS;
	if (address == to.base)
		return ID_BECOMES_ZERO;
	return (address - to.base) >> to.shift >= BIT(to.bits) ? ID_OVERFLOWS : ID_SOUND;
}

struct remapped remap_id(const struct remapping *remapping, uint64_t id)
{
	struct encoding from = remapping->from, to = remapping->to;
	uint64_t address;

	if (!id)
		return (struct remapped){ ID_NULL };
	if (id >= BIT(from.bits))
		return (struct remapped){ ID_TOO_WIDE };
	if (__builtin_add_overflow(from.base, id << from.shift, &address))
		return (struct remapped){ ID_OVERFLOWS };
	if (__builtin_add_overflow(address, remapping->delta, &address))
		return (struct remapped){ remapping->delta < 0 ? ID_BELOW_BASE : ID_OVERFLOWS };
	enum id_fault fault = judge_address(to, address);

	return (struct remapped){ fault, optional_of(address),
				  fault ? 0 : (uint32_t)((address - to.base) >> to.shift) };
}

char *id_fault_text(const struct remapping *remapping, uint64_t id)
{
	struct remapped result = remap_id(remapping, id);
	struct encoding to = remapping->to;
	uint64_t address = result.address.value;

	if (result.fault == ID_NULL)
		return xstrdup("is null: zero names no Klass");
	if (result.fault == ID_TOO_WIDE)
		return xformat("overflows the %u bits of the old encoding", remapping->from.bits);
	if (!result.address.set)
		return xstrdup(result.fault == ID_BELOW_BASE
				       ? "falls below the base: its address is less than 0"
				       : "overflows: its address needs more than 64 bits");
	if (result.fault == ID_BELOW_BASE)
		return xformat("falls below the base: its address 0x%" PRIx64
			       " is less than 0x%" PRIx64,
			       address, to.base);
	if (result.fault == ID_LOSES_BITS)
		return xformat("loses bits: its address 0x%" PRIx64 " is not a multiple of %" PRIu64
			       " bytes from the new base",
			       address, BIT(to.shift));
	if (result.fault == ID_BECOMES_ZERO)
		return xformat("becomes zero, which is null: its address 0x%" PRIx64
			       " is the new base",
			       address);
	return xformat("overflows: its address 0x%" PRIx64 " needs the ID %" PRIu64
		       ", which has more than %u bits",
		       address, (address - to.base) >> to.shift, to.bits);
}

const char *id_fault_name(enum id_fault fault)
{
	static const char *const names[ID_FAULT_COUNT] = {
		[ID_NULL] = "null",
		[ID_TOO_WIDE] = "too-wide",
		[ID_BELOW_BASE] = "below-base",
		[ID_LOSES_BITS] = "loses-bits",
		[ID_BECOMES_ZERO] = "becomes-zero",
		[ID_OVERFLOWS] = "overflows",
	};

	return names[fault];
}

static const char *const fixes[ID_FAULT_COUNT] = {
	[ID_TOO_WIDE] = "Check the old encoding's BITS, and give the ID, not a whole mark word.",
	[ID_BELOW_BASE] = "Lower the new base, or move the Klasses up with --delta.",
	[ID_LOSES_BITS] =
		"Take a smaller shift, or a base and a delta that keep the Klasses aligned.",
	[ID_BECOMES_ZERO] = "Put the new base below the first Klass.",
	[ID_OVERFLOWS] = "Bring the new base and the Klasses closer, or take a larger shift.",
};

void id_suggest_fix(struct finding *finding, enum id_fault fault)
{
	if (fixes[fault])
		finding_set_fix(finding, "%s", fixes[fault]);
}

void judge_id(const struct remapping *remapping, uint64_t id, const char *input,
	      struct findings *findings)
{
	enum id_fault fault = remap_id(remapping, id).fault;

	if (!fault)
		return;
	AUTO_FREE char *text = id_fault_text(remapping, id);

	id_suggest_fix(
		findings_add(findings, FINDING_ID_DOES_NOT_SURVIVE, "ID %s %s.", input, text),
		fault);
}
