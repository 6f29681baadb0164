/*
 * LogTag::_name is an array of pointers to "", "add", "age" and so on, in the order of the
 * alphabet. No symbol leads to it in a stripped library, so it is found by the pointer to one of
 * its strings.
 */
#include <string.h>

#include "jdk/binary/libjvm.h"

#define KNOWN_TAG "classhisto" /* Every release has it, and little else is called so. */

enum { MOST_TAGS = 1000 };

static bool is_tag(const char *text)
{
	return text && *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

/* Reads the array in which `slot` holds the known tag. False if it is another. */
static bool read_array(struct view *view, uint64_t slot, struct strings *tags)
{
	uint64_t word = view->cpu->word_bytes;
	const char *tag;

	for (int i = 0; i < MOST_TAGS && is_tag(view_text(view, slot - word)); i++)
		slot -= word;
	if (strcmp(view_text(view, slot) ?: "", "add") != 0)
		return false;
	/* Another array of words may follow at once. It is unlikely to go on with the alphabet. */
	for (char letter = 'a';
	     tags->count < MOST_TAGS && is_tag(tag = view_text(view, slot)) && *tag >= letter;
	     slot += word) {
		letter = *tag;
		strings_add(tags, "%s", tag);
	}
	strings_sort(tags);
	return true;
}

/* Visits each word of these addresses that equals `value`. In a RELA entry that is the addend. */
static bool search(struct binary *elf, struct range addresses, uint64_t value, bool of_relocations,
		   struct strings *tags)
{
	unsigned word = elf->reader.word_bytes;
	const uint8_t *start = binary_bytes(elf, addresses.start, range_size(addresses));
	uint8_t bytes[sizeof(value)];

	for (unsigned i = 0; i < word; i++)
		bytes[elf->reader.big_endian ? word - 1 - i : i] = (uint8_t)(value >> 8 * i);
	for (const uint8_t *at = start;
	     at && (at = memmem(at, range_size(addresses) - (size_t)(at - start), bytes, word));
	     at++) {
		uint64_t address = addresses.start + (uint64_t)(at - start);

		if (read_array(&elf->view,
			       of_relocations ? view_word(&elf->view, address - 2 * (uint64_t)word)
					      : address,
			       tags))
			return true;
	}
	return false;
}

/* The pointer is in place, or only in its relocation. */
static bool search_pointer(struct binary *elf, uint64_t offset, struct strings *tags)
{
	const struct dynamic *dynamic = &elf->dynamic;
	uint64_t address = 0;

	for (size_t i = 0; i < elf->segment_count; i++) {
		if (offset - elf->segments[i].file_offset < elf->segments[i].file_size)
			address = elf->segments[i].addresses.start + offset -
				  elf->segments[i].file_offset;
	}
	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct binary_segment *segment = &elf->segments[i];

		if ((segment->flags & PF_W) &&
		    search(elf, range_at(segment->addresses.start, segment->file_size), address,
			   false, tags))
			return true;
	}
	return search(elf, range_at(dynamic->relocations, dynamic->relocation_bytes), address, true,
		      tags);
}

void log_tags_read(struct binary *elf, struct strings *tags)
{
	const char *at = NULL;

	for (int tries = 0; tries < 4; tries++) {
		at = binary_find_constant(elf, at, KNOWN_TAG, sizeof(KNOWN_TAG));
		if (!at ||
		    search_pointer(elf, (uint64_t)(at - (const char *)elf->reader.bytes), tags))
			return;
	}
}
