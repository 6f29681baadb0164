#include "io/sysroot/image/layers.h"

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/range.h"
#include "io/limits.h"
#include "io/sysroot/image/search.h"
#include "io/sysroot/image/tar.h"

enum {
	HASH_BLOCK_BYTES = 256 << 10,
	INFLATE_COST = 8, /* Inflating a byte of a blob takes as long as hashing so many. */
	/* Small files and scripts are kept on the chance that they will be asked for. */
	SMALL_FILE_BYTES = 16 << 10,
	SCRIPT_BYTES = 256 << 10,
	SMALL_BYTES_PER_LAYER = 8 << 20,
};

/* An entry of a layer, as it waits for the layers below. */
struct change {
	const char *path, *hard_link;
	struct inode inode;
};

/* What the two jobs of a layer find out: one lists its entries, and one hashes its blob. */
struct listing {
	const struct layer *layer;
	bool packed;
	struct arena texts;
	struct change *changes;
	size_t count;
	uint64_t small_bytes;
	struct error *damage, *corruption;
};

struct job {
	struct listing *listing;
	bool hashes;
	uint64_t cost;
};

/* What the threads share. */
struct reading {
	struct layers *layers;
	struct listing *listings;
	struct job *jobs;
	size_t job_count;
	struct meter meter;
	_Atomic uint64_t entries, name_bytes, unpacked_bytes;
};

void layers_init(struct layers *layers)
{
	*layers = (struct layers){ 0 };
	tree_init(&layers->tree);
}

void layers_deinit(struct layers *layers)
{
	arena_deinit(&layers->arena);
	free(layers->items);
	free(layers->whiteouts);
	store_deinit(&layers->store);
	tree_deinit(&layers->tree);
	*layers = (struct layers){ 0 };
}

/* Copies the entry, from its first `block` on, to where it can be read at will. */
static struct error *keep(struct layers *layers, struct tar *tar, struct tar_block block,
			  bool needed, struct extent *bytes)
{
	AUTO_FREE char *name = xformat("%s: %s", tar->stream.name, store_name);
	uint64_t end = 0;

	TRY(error_at(store_reserve(&layers->store, needed, bytes), "%s", tar->stream.name));
	if (bytes->fd < 0)
		return NULL;
	while (block.size) {
		end = add_saturated(block.offset, block.size);
		if (end > bytes->size)
			return error_input("%s: entry %u is larger than its header says",
					   tar->stream.name, tar->inode.entry);
		TRY(file_write_at(bytes->fd, name, block.bytes, block.size,
				  bytes->offset + block.offset));
		TRY(tar_read(tar, &block));
	}
	/* A sparse file may end in a hole. */
	return file_write_at(bytes->fd, name, "", end < bytes->size,
			     bytes->offset + bytes->size - 1);
}

/* The JVM and its launcher, modules, jars and CDS archives; scripts, and files of options. */
static bool is_worth_keeping(struct listing *listing, const struct tar *tar,
			     const struct tar_block *head)
{
	/* What java is linked with. A version may follow. */
	static const char libraries[] =
		"libc.so*|libm.so*|libz.so*|libdl.so*|librt.so*|libpthread.so*|libc-2*|libm-2*|"
		"libdl-2*|librt-2*|libpthread-2*|libstdc++.so*|libgcc_s*|libjava.so*|libjimage.so*|"
		"libzip.so*|libnio.so*|libnet.so*|ld.so.cache*";
	uint64_t size = tar->inode.bytes.size;

	if (text_matches(tar->path, "*libjvm.so|*libjli.so|*bin/java|*lib/modules|*.jar|*.war") ||
	    text_matches(basename(tar->path), libraries))
		return true;
	if (head->size >= 4 && is_cds_magic(head->bytes))
		return true;
	if (size <= SCRIPT_BYTES &&
	    (has_suffix(tar->path, ".sh") || (head->size >= 2 && !memcmp(head->bytes, "#!", 2))))
		return true;
	return size <= SMALL_FILE_BYTES && (listing->small_bytes += size) <= SMALL_BYTES_PER_LAYER;
}

/* The limits are on all layers together, so no one layer is named. */
static struct error *check_totals(const struct reading *reading)
{
	if (reading->unpacked_bytes > GIB(LIMIT_UNPACKED_GIB))
		return error_input("over the limit of %dG unpacked", LIMIT_UNPACKED_GIB);
	return layers_check_size(reading->entries, reading->name_bytes);
}

static const char *copy_text(struct reading *reading, struct listing *listing, const char *text)
{
	reading->name_bytes += strlen(text ?: "");
	return arena_text(&listing->texts, text);
}

static struct error *list_entry(struct reading *reading, struct listing *listing, struct tar *tar)
{
	struct change *change = APPEND(listing->changes, listing->count);
	struct extent *bytes = &change->inode.bytes;
	struct layers *layers = reading->layers;
	struct tar_block head;

	change->path = copy_text(reading, listing, tar->path);
	change->hard_link = copy_text(reading, listing, tar->hard_link);
	change->inode = tar->inode;
	change->inode.link = copy_text(reading, listing, tar->inode.link);
	change->inode.layer = (uint32_t)(listing - reading->listings) + 1;
	reading->entries++;
	reading->unpacked_bytes += min_u64(bytes->size, GIB(LIMIT_UNPACKED_GIB) + 1);
	TRY(check_totals(reading));
	if (!S_ISREG(change->inode.mode) || bytes->fd >= 0 || !bytes->size)
		return NULL;
	TRY(tar_read(tar, &head));
	change->inode.is_elf = head.size >= 4 && !head.offset && !memcmp(head.bytes, "\177ELF", 4);
	if (layers->keeps_all || is_worth_keeping(listing, tar, &head))
		return keep(layers, tar, head, layers->keeps_all, bytes);
	return NULL;
}

/* Only the digest of a tar that has to be inflated is taken on the way; any other is a job. */
static bool is_hashed_apart(const struct listing *listing)
{
	return listing->layer->digest && !(listing->layer->of_tar && listing->packed);
}

static struct error *list_entries(struct reading *reading, struct listing *listing)
{
	const struct layer *layer = listing->layer;
	CLEANUP(tar_close)
	struct tar tar = {
		.meter = listing->packed ? &reading->meter : NULL,
		.may_lack_padding = layer->digest,
	};

	digest_init(&tar.digest, is_hashed_apart(listing) ? NULL : layer->digest);
	TRY(tar_open(&tar, layer->name, layer->blob));
	while (tar.path)
		TRY(list_entry(reading, listing, &tar) ?: tar_next(&tar));
	return NULL;
}

static struct file file_of(const struct layer *layer)
{
	return (struct file){ layer->name, layer->blob.fd, layer->blob.offset + layer->blob.size };
}

static struct error *hash_blob(struct reading *reading, const struct listing *listing)
{
	const struct layer *layer = listing->layer;
	AUTO_FREE char *block = xcalloc(HASH_BLOCK_BYTES, 1);
	struct file file = file_of(layer);
	struct digest digest;

	digest_init(&digest, layer->digest);
	for (uint64_t at = layer->blob.offset; at < file.size; at += HASH_BLOCK_BYTES) {
		size_t size = HASH_BLOCK_BYTES;

		TRY(check_totals(reading) ?: file_read_at(&file, at, block, &size));
		digest_update(&digest, block, size);
		meter_add(listing->packed ? NULL : &reading->meter, size);
	}
	return error_at(digest_check(&digest), "%s", layer->name);
}

static void run_job(void *context, size_t index, unsigned worker)
{
	struct reading *reading = context;
	const struct job *job = &reading->jobs[index];

	(void)worker;
	if (job->hashes)
		job->listing->corruption = hash_blob(reading, job->listing);
	else
		job->listing->damage = list_entries(reading, job->listing);
}

static struct error *add_jobs(struct reading *reading, struct listing *listing)
{
	const struct layer *layer = listing->layer;
	uint64_t size = layer->blob.size == EXTENT_STREAM ? 0 : layer->blob.size;
	struct file file = file_of(layer);
	uint8_t magic[CODEC_MAGIC_BYTES];
	size_t count = size ? sizeof(magic) : 0;

	TRY(file_read_at(&file, layer->blob.offset, magic, &count));
	listing->packed = codec_by_magic(magic, count);
	reading->meter.total += size;
	*APPEND(reading->jobs, reading->job_count) =
		(struct job){ listing, .cost = listing->packed ? size * INFLATE_COST : 0 };
	if (is_hashed_apart(listing))
		*APPEND(reading->jobs, reading->job_count) = (struct job){ listing, true, size };
	return NULL;
}

/* The longest jobs start first, so that the short ones fill the gaps at the end. */
static int compare_longest_first(const void *one, const void *other)
{
	const struct job *a = one, *b = other;

	return compare_u64(b->cost, a->cost);
}

static struct error *apply_listing(struct layers *layers, const struct listing *listing)
{
	/* A wrong digest is the cause of whatever else is wrong with a layer. */
	TRY(error_copy(listing->corruption ?: listing->damage));
	for (size_t i = 0; i < listing->count; i++) {
		const struct change *change = &listing->changes[i];

		TRY(error_at(layers_apply(layers, change->path, &change->inode, change->hard_link),
			     "%s: %.200s", listing->layer->name, change->path));
	}
	layers_end_layer(layers);
	return NULL;
}

static void reading_deinit(struct reading *reading)
{
	for (size_t i = 0; i < reading->layers->count; i++) {
		arena_deinit(&reading->listings[i].texts);
		free(reading->listings[i].changes);
		error_destroy(reading->listings[i].damage);
		error_destroy(reading->listings[i].corruption);
	}
	free(reading->listings);
	free(reading->jobs);
}

struct error *layers_read(struct layers *layers, unsigned threads, struct progress *progress)
{
	CLEANUP(reading_deinit)
	struct reading reading = {
		layers,
		xcalloc(layers->count, sizeof(struct listing)),
		.meter.progress = progress,
	};

	for (size_t i = 0; i < layers->count; i++) {
		reading.listings[i].layer = &layers->items[i];
		TRY(add_jobs(&reading, &reading.listings[i]));
	}
	if (!reading.job_count)
		return NULL;
	SORT(reading.jobs, reading.job_count, compare_longest_first);
	parallel_run(threads, reading.job_count, run_job, &reading);
	TRY(error_at(check_totals(&reading), "%s",
		     layers->count > 1 ? "its layers together" : layers->items[0].name));
	for (size_t i = 0; i < layers->count; i++)
		TRY(apply_listing(layers, &reading.listings[i]));
	return NULL;
}

/* A second pass, for a file that the first did not keep. */
static struct error *fetch(struct layers *layers, struct inode *inode)
{
	const struct layer *layer = &layers->items[inode->layer - 1];
	CLEANUP(tar_close) struct tar tar = { .may_lack_padding = true };
	struct tar_block head;

	TRY(tar_open(&tar, layer->name, layer->blob));
	while (tar.path && tar.inode.entry < inode->entry)
		TRY(tar_next(&tar));
	return tar_read(&tar, &head) ?: keep(layers, &tar, head, true, &inode->bytes);
}

struct error *layers_open(struct layers *layers, struct node *node, int *fd)
{
	*fd = -1;
	if (node->inode.bytes.fd < 0 && node->inode.bytes.size)
		TRY(fetch(layers, &node->inode));
	return store_open(&layers->store, &node->inode.bytes, fd);
}
