/*
 * Only every STRIDE-th position is looked at. Every key is long enough to cover the six bytes at
 * one of them, so a table of the keys' first STRIDE six-byte samples rules out almost all text.
 */
#include "observe/log/keyword_scanner.h"

#include <assert.h>
#include <endian.h>

#include "base/alloc.h"
#include "base/strings.h"

enum {
	SAMPLE_BYTES = 6,
	STRIDE = SCANNER_KEY_LEAST - SAMPLE_BYTES + 1,
	HASH_BITS = 16,
	CAPACITY = 4 * SCANNER_AHEAD, /* Small enough to stay in the processor's cache. */
	PADDING = 4 * STRIDE + SCANNER_KEY_MOST,
	COUNT_BLOCK = 128,
};

/* Of the first `count` bytes; eight must be readable. */
static inline size_t hash_bytes(const char *text, unsigned count)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	return (size_t)((le64toh(word) << (64 - 8 * count)) * 0x9e3779b97f4a7c15 >>
			(64 - HASH_BITS));
}

static inline size_t sample_hash(const char *text)
{
	return hash_bytes(text, SAMPLE_BYTES);
}

static inline size_t opening_hash(const char *text)
{
	return hash_bytes(text, sizeof(uint64_t));
}

void keyword_scanner_open(struct keyword_scanner *scanner, struct stream *stream)
{
	*scanner = (struct keyword_scanner){
		.text.stream = stream,
		.samples = xcalloc(BIT(HASH_BITS), 1),
		.openings = xcalloc(BIT(HASH_BITS), sizeof(*scanner->openings)),
		.buffer = xcalloc(CAPACITY + PADDING, 1),
		.at = SCANNER_BEHIND,
		.filled = SCANNER_BEHIND,
	};
}

void keyword_scanner_close(struct keyword_scanner *scanner)
{
	free(scanner->keys);
	free(scanner->openings);
	free(scanner->samples);
	free(scanner->buffer);
}

void keyword_scanner_add(struct keyword_scanner *scanner, const char *key, size_t length,
			 void *meaning)
{
	struct keyword *added = APPEND(scanner->keys, scanner->key_count);

	assert(scanner->key_count < UINT16_MAX);
	assert(length >= SCANNER_KEY_LEAST && length <= SCANNER_KEY_MOST);
	memcpy(added->text, key, length);
	added->meaning = meaning;
	for (unsigned offset = 0; offset < STRIDE; offset++)
		scanner->samples[sample_hash(added->text + offset)] |= BIT(offset);
	if (!scanner->openings[opening_hash(added->text)])
		scanner->openings[opening_hash(added->text)] = (uint16_t)scanner->key_count;
}

/* Blocks of a fixed length with a one-byte sum are what a compiler turns into vector code. */
static uint64_t count_line_ends(const char *text, size_t length)
{
	uint64_t count = 0;

	for (; length >= COUNT_BLOCK; text += COUNT_BLOCK, length -= COUNT_BLOCK) {
		uint8_t in_block = 0;

		for (size_t i = 0; i < COUNT_BLOCK; i++)
			in_block += text[i] == '\n';
		count += in_block;
	}
	while (length--)
		count += *text++ == '\n';
	return count;
}

uint64_t keyword_scanner_line(struct keyword_scanner *scanner)
{
	scanner->line_ends +=
		count_line_ends(scanner->buffer + scanner->counted, scanner->at - scanner->counted);
	scanner->counted = scanner->at;
	return scanner->line_ends + 1;
}

static void fill_ahead(struct keyword_scanner *scanner)
{
	if (scanner->text.ended || scanner->filled - scanner->at >= SCANNER_AHEAD)
		return;
	size_t dropped = scanner->at - SCANNER_BEHIND;

	keyword_scanner_line(scanner);
	scanner->filled -= dropped;
	scanner->counted = scanner->at = SCANNER_BEHIND;
	memmove(scanner->buffer, scanner->buffer + dropped, scanner->filled);
	while (!scanner->text.ended && !scanner->error &&
	       scanner->filled - scanner->at < 2 * (size_t)SCANNER_AHEAD) {
		size_t count = CAPACITY - scanner->filled;

		scanner->error =
			log_text_read(&scanner->text, scanner->buffer + scanner->filled, &count);
		scanner->filled += scanner->error ? 0 : count;
	}
	memset(scanner->buffer + scanner->filled, 0, PADDING);
}

void keyword_scanner_skip(struct keyword_scanner *scanner, size_t count)
{
	scanner->at = min_u64(scanner->at + count, scanner->filled);
	fill_ahead(scanner);
}

bool keyword_scanner_has_key(const struct keyword_scanner *scanner, const char *line)
{
	for (size_t i = 0; i < scanner->key_count; i++) {
		if (strstr(line, scanner->keys[i].text))
			return true;
	}
	return false;
}

/* Tests the keys that could hold the sample at the end of this stride, the earliest first. */
static void *find_in_stride(struct keyword_scanner *scanner, size_t from)
{
	unsigned offsets = scanner->samples[sample_hash(scanner->buffer + from + STRIDE - 1)];

	for (unsigned step = 0; offsets && step < STRIDE; step++) {
		const char *text = scanner->buffer + from + step;
		size_t first = offsets & BIT(STRIDE - 1 - step)
				       ? scanner->openings[opening_hash(text)]
				       : 0;

		for (size_t i = first - 1; first && i < scanner->key_count; i++) {
			const struct keyword *key = &scanner->keys[i];

			if (*text == *key->text && after_prefix(text, key->text)) {
				scanner->at = from + step;
				return key->meaning;
			}
		}
	}
	return NULL;
}

/* Looks at the keys that begin below `limit`, and perhaps a few strides further. */
static void *find_below(struct keyword_scanner *scanner, size_t limit)
{
	const uint8_t *samples = scanner->samples;
	const char *first = scanner->buffer + STRIDE - 1;
	size_t from = scanner->at;

	for (; from < limit; from += 4 * STRIDE) {
		const char *text = first + from;

		if (!(samples[sample_hash(text)] | samples[sample_hash(text + STRIDE)] |
		      samples[sample_hash(text + 2 * STRIDE)] |
		      samples[sample_hash(text + 3 * STRIDE)]))
			continue;
		for (size_t i = 0; i < 4; i++) {
			void *meaning = find_in_stride(scanner, from + i * STRIDE);

			if (meaning)
				return meaning;
		}
	}
	scanner->at = min_u64(from, scanner->filled);
	return NULL;
}

void *keyword_scanner_find(struct keyword_scanner *scanner)
{
	for (fill_ahead(scanner); !scanner->error;) {
		bool ended = scanner->text.ended;
		void *meaning = find_below(scanner, scanner->filled - (ended ? 0 : PADDING));

		fill_ahead(scanner);
		if (!scanner->error && (meaning || ended))
			return meaning;
	}
	return NULL;
}
