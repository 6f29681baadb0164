#include "report/remap_rows.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/unicode.h"

/*
 * printf() would take ten times as long as all else that is done for an ID. These write eight
 * digits at a time, so they may leave up to seven bytes of junk past the end that they return.
 */
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* `digits` has the first digit in its lowest byte; `text` has them as characters. */
static inline char *put_eight(char *at, uint64_t digits, uint64_t text, bool padded)
{
	unsigned zeros = padded ? 0 : (unsigned)__builtin_ctzll(digits | BIT(56)) / 8;

	text = htole64(text >> 8 * zeros);
	memcpy(at, &text, sizeof(text));
	return at + sizeof(text) - zeros;
}

/* Halves the digits three times, with each division by 100 or 10 done as a multiplication. */
static inline char *put_eight_decimal(char *at, uint32_t value, bool padded)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x7f0000007f);
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
	uint64_t digits = tens | (twos - 10 * tens) << 8;

	return put_eight(at, digits, digits + EACH_BYTE('0'), padded);
}

static inline char *put_eight_hex(char *at, uint32_t value, bool padded)
{
	uint64_t fours = value >> 16 | (uint64_t)(value & 0xffff) << 32;
	uint64_t twos = (fours >> 8 | fours << 16) & UINT64_C(0x00ff00ff00ff00ff);
	uint64_t digits = (twos >> 4 | twos << 8) & EACH_BYTE(15);
	uint64_t letters = (digits + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);

	return put_eight(at, digits, digits + EACH_BYTE('0') + letters * ('a' - '9' - 1), padded);
}

static char *put_decimal(char *at, uint32_t value)
{
	enum { EIGHT_DIGITS = 100000000 };

	if (value >= EIGHT_DIGITS)
		at = put_eight_decimal(at, value / EIGHT_DIGITS, false);
	return put_eight_decimal(at, value % EIGHT_DIGITS, value >= EIGHT_DIGITS);
}

static char *put_address(char *at, uint64_t address)
{
	at = stpcpy(at, "0x");
	if (address >> 32)
		at = put_eight_hex(at, (uint32_t)(address >> 32), false);
	return put_eight_hex(at, (uint32_t)address, address >> 32);
}

/* A tab or a line end in a name must not start a new field or row. */
static char *printable_name(const struct klass *klass)
{
	AUTO_FREE char *name = klass_name(klass);

	return unicode_printable(name);
}

static void print_any_row(FILE *out, const struct remap_input *input,
			  const struct number_line *number)
{
	struct remapped result = remap_id(&input->remapping, number->value);
	const struct klass *klass;
	const char *where = remap_input_locate(input, number->value, &klass);
	AUTO_FREE char *name = klass ? printable_name(klass) : NULL;

	fprintf(out, "%.*s\t%s\t%s\t%s\t%s\t%s\n", (int)number->length, number->text,
		result.fault ? "" : label_format("%" PRIu32, result.id).text,
		result.address.set ? label_format("0x%" PRIx64, result.address.value).text : "",
		where ?: "", name ?: "", id_fault_name(result.fault) ?: "");
}

void rows_of_ids(FILE *out, const struct remap_input *input, const struct number_line *numbers,
		 const uint32_t *new_ids, size_t count)
{
	enum { LONGEST_INPUT = 16, LONGEST_ROW = 64 };
	const struct remapping remapping = input->remapping;
	bool has_classes = input->file->path;
	char rows[64 * 1024], *at = rows;

	for (size_t i = 0; i < count; i++) {
		bool plain = new_ids[i] && !has_classes && numbers[i].length <= LONGEST_INPUT;

		if (!plain || at > rows + sizeof(rows) - LONGEST_ROW) {
			fwrite(rows, 1, (size_t)(at - rows), out);
			at = rows;
		}
		if (!plain) {
			print_any_row(out, input, &numbers[i]);
			continue;
		}
		at = mempcpy(at, numbers[i].text, numbers[i].length);
		*at++ = '\t';
		at = put_decimal(at, new_ids[i]);
		*at++ = '\t';
		at = put_address(at, remap_address(&remapping, numbers[i].value));
		at = stpcpy(at, "\t\t\t\n");
	}
	fwrite(rows, 1, (size_t)(at - rows), out);
}

void rows_of_objects(FILE *out, const struct archive_remap *remap)
{
	CLEANUP(strings_deinit)
	struct strings names = { xcalloc(remap->klass_count, sizeof(char *)), remap->klass_count };
	const struct walker *walker = &remap->walker;
	struct walk walk = walk_whole(walker);
	struct object object;

	fputs("offset\tsize\told_id\tid\tclass\n", out);
	for (size_t i = 0; i < remap->klass_count; i++)
		names.items[i] = printable_name(&remap->klasses[i]);
	while (walk_next(walker, walker->heap.bytes, &walk, &object) == STEP_OBJECT &&
	       !ferror(out)) {
		/* The new ID is shown as the copy has it. */
		uint32_t word = load_u32(remap->pass.copy + object.offset + walker->id_at,
					 walker->heap.big_endian);

		fprintf(out, "0x%" PRIx64 "\t%" PRIu64 "\t%" PRIu32 "\t", object.offset,
			object.size, object.rule->id);
		if (remap->new_ids[object.rule->klass])
			fprintf(out, "%" PRIu32, word >> walker->id_shift);
		fprintf(out, "\t%s\n", names.items[object.rule->klass]);
	}
}
