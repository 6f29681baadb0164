#include "model/encoding.h"

#include <string.h>

#include "base/alloc.h"

enum {
	PACKED_SHIFT = 0xff,
	PACKED_IN_USE = 0x100,
	PACKED_FIELDS = 0xffff, /* The rest is the base. */
	KLASS_ALIGNMENT_LEAST = 8,
};

struct range encoding_range(struct encoding encoding)
{
	unsigned width = encoding.bits + encoding.shift;

	return range_at(encoding.base, width < 64 ? BIT(width) : UINT64_MAX);
}

struct range encoding_id_range(struct encoding encoding, struct range klass_range)
{
	uint64_t alignment = max_u64(KLASS_ALIGNMENT_LEAST, BIT(encoding.shift));
	/* ID 0 is null, so no Klass may start at the base. */
	uint64_t lowest = klass_range.start - encoding.base ?: alignment;
	uint64_t highest = klass_range.end - alignment - encoding.base;

	return (struct range){ lowest >> encoding.shift, (highest >> encoding.shift) + 1 };
}

struct optional encoding_pack(struct encoding encoding)
{
	if (encoding.base & PACKED_FIELDS)
		return (struct optional){ 0 };
	return optional_of(encoding.base | PACKED_IN_USE | encoding.shift);
}

bool encoding_unpack(uint64_t word, struct encoding *encoding)
{
	encoding->base = word & ~(uint64_t)PACKED_FIELDS;
	encoding->shift = word & PACKED_SHIFT;
	return word & PACKED_IN_USE;
}

struct error *encoding_parse(const char *text, struct encoding *encoding)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	uint64_t parts[3] = { 0 };
	size_t count = 0;

	if (!strchr(text, ':'))
		return error_usage("'%s' is not an encoding (BASE:SHIFT[:BITS])", text);
	while (rest && count < ARRAY_LENGTH(parts))
		TRY(number_parse(strsep(&rest, ":"), &parts[count++]));
	if (count < ARRAY_LENGTH(parts))
		parts[2] = narrow_klass_bits(parts[1] > narrow_klass_max_shift(false));
	if (rest || parts[1] > 31 || parts[2] < 1 || parts[2] > 32)
		return error_usage(
			"'%s' is not BASE:SHIFT[:BITS] with a shift of 0 to 31 and 1 to 32 bits",
			text);
	*encoding = (struct encoding){ parts[0], (unsigned)parts[1], (unsigned)parts[2] };
	return NULL;
}
