#include "base/word.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* Bytes that have one place. Only an empty word has an empty stretch. */
struct stretch {
	size_t end; /* An offset in the word's text. */
	const struct place *place;
};

struct word {
	struct arena *arena;
	const char *text;
	size_t count; /* At least 1. */
	struct stretch stretches[];
};

static const struct place command_line;
static bool shows_values;

void words_add(struct arena *arena, struct words *list, const struct word *word)
{
	// NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
	*ARENA_APPEND(arena, list->items, list->count) = word;
}

void words_add_all(struct arena *arena, struct words *list, const struct words *more)
{
	for (size_t i = 0; i < more->count; i++)
		words_add(arena, list, more->items[i]);
}

struct words words_of(struct arena *arena, const struct strings *texts, const struct place *place)
{
	struct words list = { 0 };

	for (size_t i = 0; i < texts->count; i++)
		words_add(arena, &list, word_of(arena, texts->items[i], place));
	return list;
}

struct words words_from(const struct words *list, size_t first)
{
	return first < list->count ? (struct words){ list->items + first, list->count - first }
				   : (struct words){ 0 };
}

static struct word *make(struct arena *arena, const char *text, const struct stretch *stretches,
			 size_t count)
{
	struct word *word = arena_alloc(arena, sizeof(*word) + count * sizeof(*stretches));

	word->arena = arena;
	word->text = arena_copy(arena, text, stretches[count - 1].end);
	word->count = count;
	memcpy(word->stretches, stretches, count * sizeof(*stretches));
	return word;
}

const struct word *word_of(struct arena *arena, const char *text, const struct place *place)
{
	return make(arena, text, &(struct stretch){ strlen(text), place ?: &command_line }, 1);
}

const struct word *word_unknown(struct arena *arena, const struct place *place)
{
	return word_of(arena, "\x1a", place);
}

const struct word *word_copy(struct arena *arena, const struct word *word)
{
	struct word *copy = make(arena, word->text, word->stretches, word->count);

	for (size_t i = 0; i < word->count; i++) {
		struct place *place = arena_copy(arena, word->stretches[i].place, sizeof(*place));

		place->name = arena_text(arena, place->name);
		place->unknown = arena_text(arena, place->unknown);
		place->fix = arena_text(arena, place->fix);
		copy->stretches[i].place = place;
	}
	return copy;
}

/* Where a word begins, for text that is known. */
static struct place *place_beside(const struct word *word, bool secret)
{
	const struct place *first = word->stretches[0].place;

	return arena_copy(word->arena, &(struct place){ first->name, first->line, secret },
			  sizeof(*first));
}

const struct word *word_prefix(const char *prefix, const struct word *word)
{
	AUTO_WORD_BUILDER struct word_builder builder = { 0 };

	word_builder_add_text(&builder, prefix, strlen(prefix), place_beside(word, false));
	word_builder_add(&builder, word, 0, SIZE_MAX);
	return word_builder_finish(&builder, word->arena);
}

const struct word *word_slice(const struct word *word, size_t offset, size_t length)
{
	AUTO_WORD_BUILDER struct word_builder builder = { 0 };

	if (!offset && length >= word_length(word))
		return word;
	word_builder_add(&builder, word, offset, length);
	return word_builder_finish(&builder, word->arena);
}

/* The index of the first stretch that is secret, or else the count. */
static size_t first_secret(const struct word *word)
{
	size_t i = 0;

	while (i < word->count && !word->stretches[i].place->secret)
		i++;
	return i;
}

const struct word *word_derive(const struct word *source, const char *text)
{
	return word_of(source->arena, text, place_beside(source, word_is_secret(source)));
}

const struct word *word_withhold(const struct word *word)
{
	return word_of(word->arena, word->text, place_beside(word, true));
}

const char *word_text(const struct word *word)
{
	return word->text;
}

size_t word_length(const struct word *word)
{
	return word->stretches[word->count - 1].end;
}

static size_t stretch_at(const struct word *word, size_t offset)
{
	return FIRST_WHERE(i, 0, word->count - 1, word->stretches[i].end > offset);
}

static size_t stretch_start(const struct word *word, size_t index)
{
	return index ? word->stretches[index - 1].end : 0;
}

const struct place *word_place(const struct word *word, size_t offset)
{
	return word->stretches[stretch_at(word, offset)].place;
}

size_t word_known_length(const struct word *word)
{
	size_t i = 0;

	while (i < word->count && !word->stretches[i].place->unknown)
		i++;
	return stretch_start(word, i);
}

bool word_is_known(const struct word *word)
{
	return word_known_length(word) == word_length(word);
}

enum text_shape word_shape(const struct word *word)
{
	enum text_shape shape = SHAPE_NAME;

	for (size_t i = 0; i < word->count; i++) {
		const struct place *place = word->stretches[i].place;

		shape = place->unknown && place->shape > shape ? place->shape : shape;
	}
	return shape;
}

bool word_is_secret(const struct word *word)
{
	return first_secret(word) < word->count;
}

bool word_withholds(const struct word *word)
{
	return !shows_values && word_is_secret(word);
}

const char *word_display(const struct word *word, size_t shown)
{
	AUTO_BUFFER struct buffer display = { 0 };

	shown = shows_values ? SIZE_MAX : min_u64(shown, stretch_start(word, first_secret(word)));
	for (size_t i = 0; i < word->count && stretch_start(word, i) < shown; i++) {
		size_t start = stretch_start(word, i), end = min_u64(word->stretches[i].end, shown);

		if (word->stretches[i].place->unknown)
			buffer_format(&display, "...");
		else
			buffer_add(&display, word->text + start, end - start);
	}
	if (shown < word_length(word))
		buffer_format(&display, "...");
	return arena_copy(word->arena, display.bytes, display.length);
}

char *text_display(const char *text, size_t shown)
{
	AUTO_ARENA struct arena arena = { 0 };

	return xstrdup(word_display(word_of(&arena, text, NULL), shown));
}

char *text_quote(const char *text)
{
	return shows_values ? xformat(": '%.60s'", text) : xstrdup("");
}

const char *place_display(struct arena *arena, const struct place *place)
{
	if (place->name && place->line)
		return arena_format(arena, "%s, line %u", place->name, place->line);
	return place->name ?: "the command line";
}

void words_show_values(bool show)
{
	shows_values = show;
}

void word_builder_deinit(struct word_builder *builder)
{
	buffer_deinit(&builder->text);
	free(builder->stretches);
	*builder = (struct word_builder){ 0 };
}

void word_builder_add_text(struct word_builder *builder, const char *text, size_t length,
			   const struct place *place)
{
	if (!length)
		return;
	place = place ?: &command_line;
	buffer_add(&builder->text, text, length);
	if (!builder->count || builder->stretches[builder->count - 1].place != place)
		APPEND(builder->stretches, builder->count)->place = place;
	builder->stretches[builder->count - 1].end = builder->text.length;
}

void word_builder_add(struct word_builder *builder, const struct word *word, size_t offset,
		      size_t length)
{
	offset = min_u64(offset, word_length(word));
	size_t end = offset + min_u64(length, word_length(word) - offset);

	for (size_t i = stretch_at(word, offset); offset < end; i++) {
		size_t next = min_u64(word->stretches[i].end, end);

		word_builder_add_text(builder, word->text + offset, next - offset,
				      word->stretches[i].place);
		offset = next;
	}
}

const struct word *word_builder_finish(struct word_builder *builder, struct arena *arena)
{
	const struct word *word = builder->count ? make(arena, builder->text.bytes,
							builder->stretches, builder->count)
						 : word_of(arena, "", NULL);

	builder->text.length = builder->count = 0;
	return word;
}
