#include "remap/pass.h"

#include <sys/mman.h>

#include "base/alloc.h"
#include "base/parallel.h"

enum {
	CHUNKS_PER_THREAD = 4, /* Less work than this does not pay for starting a thread. */
	PROBE_OBJECTS = 16,
	PREFETCH_BYTES = 1024,
	CACHE_LINE_BYTES = 128,
};

#define HUGE_PAGE_BYTES MIB(2)

/* A job writes to its chunk only once, when it is done, so chunks may share cache lines. */
struct chunk {
	struct walk whole;
	struct walk rest; /* What is left where the patching stopped. */
	enum step stop;
	uint64_t objects;
};

static size_t pieces(uint64_t size, uint64_t piece_bytes)
{
	return (size + piece_bytes - 1) / piece_bytes;
}

void heap_pass_init(struct heap_pass *pass, const struct walker *walker, unsigned threads,
		    uint64_t chunk_bytes)
{
	const struct heap_region *heap = &walker->heap;
	size_t chunks = pieces(heap->objects_end, chunk_bytes);
	uint64_t room = align_up(heap->size, HUGE_PAGE_BYTES);

	*pass = (struct heap_pass){
		.walker = walker,
		.copy = allocated(aligned_alloc(HUGE_PAGE_BYTES, room)),
		.chunk_bytes = chunk_bytes,
		.threads = (unsigned)clamp_u64(chunks / CHUNKS_PER_THREAD, 1, threads),
		.chunks = xcalloc(chunks, sizeof(*pass->chunks)),
	};
	/* Only a hint: it saves all but one in 512 page faults, and as many TLB misses. */
	madvise(pass->copy, room, MADV_HUGEPAGE);
}

void heap_pass_deinit(struct heap_pass *pass)
{
	free(pass->copy);
	free(pass->chunks);
	*pass = (struct heap_pass){ 0 };
}

static void restore(const struct heap_pass *pass, uint64_t start, uint64_t end)
{
	memcpy(pass->copy + start, pass->walker->heap.bytes + start, end - start);
}

/* Whole huge pages, so that two threads never wait on the same page fault. */
static void copy_job(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	const struct heap_pass *pass = context;
	uint64_t start = index * HUGE_PAGE_BYTES;

	restore(pass, start, min_u64(start + HUGE_PAGE_BYTES, pass->walker->heap.size));
}

void heap_pass_copy(struct heap_pass *pass)
{
	parallel_run(pass->threads, pieces(pass->walker->heap.size, HUGE_PAGE_BYTES), copy_job,
		     pass);
}

/* Whether a few objects follow each other from here, each with the lock bits of an unlocked one. */
static bool looks_like_boundary(const struct walker *walker, const uint8_t *bytes, uint64_t offset)
{
	struct walk walk = { offset, walker->heap.objects_end };
	unsigned lock_bits_at = walker->heap.big_endian ? sizeof(uint64_t) - 1 : 0;
	struct object object;

	for (int i = 0; i < PROBE_OBJECTS; i++) {
		enum step step = walk_next(walker, bytes, &walk, &object);

		if (step != STEP_OBJECT)
			return step == STEP_END;
		if ((bytes[object.offset + lock_bits_at] & 3) != 1)
			return false;
	}
	return true;
}

/* Guesses where the first object of a chunk starts; 0 if no place looks like a boundary. */
static void split_job(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	const struct heap_pass *pass = context;
	const struct heap_region *heap = &pass->walker->heap;
	struct walk *start = &pass->chunks[index].whole;
	uint64_t end = min_u64((index + 1) * pass->chunk_bytes, heap->objects_end);

	*start = (struct walk){ 0 };
	if (heap->streamed) {
		start->index = index * heap->object_count / pass->chunk_count;
		start->at = start->index ? streamed_offset(heap, start->index) : 0;
		return;
	}
	for (uint64_t at = index * pass->chunk_bytes; index && at < end;
	     at += heap->object_alignment) {
		if (looks_like_boundary(pass->walker, pass->copy, at)) {
			start->at = at;
			return;
		}
	}
}

void heap_pass_split(struct heap_pass *pass)
{
	struct walk whole = walk_whole(pass->walker);
	struct chunk *last = pass->chunks;

	pass->chunk_count = pass->threads > 1 ? pieces(whole.end, pass->chunk_bytes) : 1;
	parallel_run(pass->threads, pass->chunk_count, split_job, pass);
	/* A chunk without a start that comes in order is left to the one before it. */
	for (size_t i = 1; i < pass->chunk_count; i++) {
		struct walk start = pass->chunks[i].whole;

		if (start.at <= last->whole.at || start.at >= whole.end)
			continue;
		last->whole.end = start.at;
		last->whole.end_index = start.index;
		(++last)->whole = start;
	}
	last->whole.end = whole.end;
	last->whole.end_index = whole.end_index;
	pass->chunk_count = (size_t)(last - pass->chunks) + 1;
}

struct patching {
	const struct heap_pass *pass;
	const uint32_t *new_ids;
};

/* `walker` comes by value: the compiler then knows that no store to the heap can change it. */
static inline __attribute__((always_inline)) void
patch_objects(const struct walker walker, const struct patching *patching, struct chunk *chunk)
{
	const uint32_t *new_ids = patching->new_ids;
	uint32_t kept_bits = (uint32_t)BIT(walker.id_shift) - 1;
	uint8_t *bytes = patching->pass->copy;
	struct walk walk = chunk->whole;
	struct object object;
	uint64_t objects = 0;
	enum step step;

	while ((step = walk_next(&walker, bytes, &walk, &object)) == STEP_OBJECT) {
		uint32_t id = new_ids[object.rule->klass];

		__builtin_prefetch(bytes + object.offset + PREFETCH_BYTES, 1);
		if (id)
			store_u32(bytes + object.offset + walker.id_at, walker.heap.big_endian,
				  id << walker.id_shift | (object.id_word & kept_bits));
		objects++;
	}
	*chunk = (struct chunk){ chunk->whole, walk, step, objects };
}

static void patch_job(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	const struct patching *patching = context;
	const struct walker walker = *patching->pass->walker;
	struct chunk *chunk = &patching->pass->chunks[index];

	/* The usual heap gets a loop of its own, from which the compiler drops both tests. */
	if (!walker.heap.big_endian && !walker.heap.streamed) /* NOLINT(bugprone-branch-clone) */
		patch_objects(walker, patching, chunk);
	else
		patch_objects(walker, patching, chunk);
}

struct error *heap_pass_patch(struct heap_pass *pass, const uint32_t *new_ids)
{
	struct patching patching = { pass, new_ids };
	uint64_t proved = 0;

	parallel_run(pass->threads, pass->chunk_count, patch_job, &patching);
	pass->objects = pass->wrong_guesses = 0;
	for (size_t i = 0; i < pass->chunk_count; i++) {
		struct chunk *chunk = &pass->chunks[i];

		if (chunk->whole.at != proved) {
			restore(pass, chunk->whole.at, chunk->whole.end);
			chunk->whole.at = proved;
			patch_job(&patching, i, 0);
			pass->wrong_guesses++;
		}
		/* An object across a guessed boundary speaks against the guess, not the heap. */
		bool across_guess = chunk->stop == STEP_BAD_SIZE && !pass->walker->heap.streamed &&
				    i + 1 < pass->chunk_count;

		if (chunk->stop != STEP_END && !across_guess)
			return walk_check(pass->walker, chunk->rest);
		proved = chunk->whole.end = chunk->rest.at;
		pass->objects += chunk->objects;
	}
	return NULL;
}

struct verifying {
	const struct heap_pass *pass;
	struct remapping remapping;
	uint64_t *instances; /* A row for each worker, `row_length` apart. */
	size_t row_length;
	struct optional *differences; /* One for each chunk. */
};

static inline struct optional first_difference(const struct heap_pass *pass, uint64_t start,
					       uint64_t end)
{
	const uint8_t *original = pass->walker->heap.bytes;

	if (!memcmp(original + start, pass->copy + start, end - start))
		return (struct optional){ 0 };
	while (original[start] == pass->copy[start])
		start++;
	return optional_of(start);
}

/* Walks the original and decodes the copy, and so shares no table of IDs with the patching. */
static struct optional verify_chunk(const struct verifying *verifying, struct walk walk,
				    uint64_t *instances)
{
	const struct heap_pass *pass = verifying->pass;
	const struct walker walker = *pass->walker;
	uint64_t compared = walk.at;
	struct object object;

	while (walk_next(&walker, walker.heap.bytes, &walk, &object) == STEP_OBJECT) {
		uint64_t id_at = object.offset + walker.id_at;
		struct optional difference = first_difference(pass, compared, id_at);

		__builtin_prefetch(walker.heap.bytes + id_at + PREFETCH_BYTES);
		__builtin_prefetch(pass->copy + id_at + PREFETCH_BYTES);
		if (difference.set)
			return difference;
		if (!word_is_remapped(&verifying->remapping, walker.id_shift, object.id_word,
				      load_u32(pass->copy + id_at, walker.heap.big_endian)))
			return optional_of(id_at);
		compared = id_at + sizeof(uint32_t);
		instances[object.rule->klass]++;
	}
	return walk.at == walk.end ? first_difference(pass, compared, walk.end)
				   : optional_of(walk.at);
}

static void verify_job(void *context, size_t index, unsigned worker)
{
	const struct verifying *verifying = context;

	verifying->differences[index] =
		verify_chunk(verifying, verifying->pass->chunks[index].whole,
			     verifying->instances + worker * verifying->row_length);
}

struct optional heap_pass_verify(const struct heap_pass *pass, const struct remapping *remapping,
				 uint64_t *instances)
{
	const struct walker *walker = pass->walker;
	size_t row_length = walker->klass_count + CACHE_LINE_BYTES / sizeof(uint64_t);
	AUTO_FREE uint64_t *rows = xcalloc(pass->threads * row_length, sizeof(*rows));
	AUTO_FREE struct optional *differences = xcalloc(pass->chunk_count, sizeof(*differences));
	struct verifying verifying = { pass, *remapping, rows, row_length, differences };

	parallel_run(pass->threads, pass->chunk_count, verify_job, &verifying);
	for (size_t worker = 0; worker < pass->threads; worker++) {
		for (size_t i = 0; i < walker->klass_count; i++)
			instances[i] += rows[worker * row_length + i];
	}
	for (size_t i = 0; i < pass->chunk_count; i++) {
		if (differences[i].set)
			return differences[i];
	}
	return first_difference(pass, walker->heap.objects_end, walker->heap.size);
}
