#include "io/sysroot/image/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/range.h"
#include "io/limits.h"

enum { TAR_BLOCK_BYTES = 512 };

void meter_add(struct meter *meter, uint64_t bytes)
{
	uint64_t done = meter ? atomic_fetch_add(&meter->done, bytes) + bytes : 0;

	if (!meter || !meter->total || atomic_flag_test_and_set(&meter->drawing))
		return;
	progress_update(meter->progress, "reading", done, meter->total);
	atomic_flag_clear(&meter->drawing);
}

static struct error *next_block(struct tar *tar, const void **bytes, size_t *size)
{
	uint64_t before = tar->stream.rest.offset;

	TRY(stream_borrow(&tar->stream, bytes, size));
	meter_add(tar->meter, tar->stream.rest.offset - before);
	digest_update(&tar->digest, *bytes, *size);
	tar->given += *size;
	tar->ended = !*size;
	if (tar->given > GIB(LIMIT_UNPACKED_GIB))
		return error_input("%s: over the limit of %dG unpacked", tar->stream.name,
				   LIMIT_UNPACKED_GIB);
	return NULL;
}

static la_ssize_t read_for_libarchive(struct archive *reader, void *state, const void **bytes)
{
	static const char padding[TAR_BLOCK_BYTES];
	struct tar *tar = state;
	size_t size = 0;

	(void)reader;
	if (tar->ended)
		return 0;
	tar->fault = tar->fault ?: next_block(tar, bytes, &size);
	if (tar->ended && tar->may_lack_padding) {
		*bytes = padding;
		size = -tar->given % TAR_BLOCK_BYTES;
	}
	return tar->fault ? -1 : (la_ssize_t)size;
}

static bool is_in_place(const struct tar *tar)
{
	return !tar->stream.was_packed && tar->blob.size != EXTENT_STREAM;
}

static la_int64_t skip_for_libarchive(struct archive *reader, void *state, la_int64_t wanted)
{
	struct tar *tar = state;
	struct extent *rest = &tar->stream.rest;
	uint64_t count =
		is_in_place(tar) && !tar->digest.hash ? min_u64((uint64_t)wanted, rest->size) : 0;

	(void)reader;
	rest->offset += count;
	rest->size -= count;
	tar->given += count;
	return (la_int64_t)count;
}

static const char *reason(const struct tar *tar)
{
	return archive_error_string(tar->reader) ?: "it ends too early";
}

static struct error *fail(const struct tar *tar)
{
	return error_copy(tar->fault)
		       ?: error_input("%s: it is cut short or damaged, at entry %u: %s",
				      tar->stream.name, tar->inode.entry, reason(tar));
}

struct error *tar_open(struct tar *tar, const char *name, struct extent blob)
{
	tar->blob = blob;
	tar->reader = allocated(archive_read_new());
	TRY(stream_open_part(&tar->stream, name, blob));
	meter_add(tar->meter, tar->stream.rest.offset - blob.offset);
	archive_read_support_format_tar(tar->reader);
	/* To Go's tar reader, and so to the runtimes, no bytes at all are a tar without entries. */
	archive_read_support_format_empty(tar->reader);
	if (archive_read_open2(tar->reader, tar, NULL, read_for_libarchive, skip_for_libarchive,
			       NULL))
		return error_copy(tar->fault)
			       ?: error_input("%s: not a tar file, plain or compressed with gzip "
					      "or zstd (%s)",
					      name, reason(tar));
	return tar_next(tar);
}

void tar_close(struct tar *tar)
{
	archive_read_free(tar->reader);
	stream_close(&tar->stream);
	error_destroy(tar->fault);
}

/* libarchive stops at the end mark, before gzip's CRC and the last bytes of a pipe. */
static struct error *finish(struct tar *tar)
{
	const void *bytes;
	size_t size;

	tar->path = NULL;
	if (tar->entry_end > tar->given)
		return error_input("%s: it is cut short, within its last entry", tar->stream.name);
	while (!tar->ended && (tar->digest.hash || !is_in_place(tar)))
		TRY(next_block(tar, &bytes, &size));
	return error_at(digest_check(&tar->digest), "%s", tar->stream.name);
}

struct error *tar_next(struct tar *tar)
{
	struct archive_entry *entry;
	int status = archive_read_next_header(tar->reader, &entry);

	tar->inode.entry++;
	if (status == ARCHIVE_EOF)
		return error_copy(tar->fault) ?: finish(tar);
	/* libarchive warns of a name in another encoding, and keeps its bytes. */
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return fail(tar);
	uint64_t start = (uint64_t)archive_filter_bytes(tar->reader, 0);
	bool sparse = archive_entry_sparse_count(entry);
	time_t mtime = archive_entry_mtime(entry);

	tar->path = archive_entry_pathname(entry) ?: "";
	tar->hard_link = archive_entry_hardlink(entry);
	tar->inode = (struct inode){
		.mode = archive_entry_mode(entry),
		.uid = (uint32_t)archive_entry_uid(entry),
		.gid = (uint32_t)archive_entry_gid(entry),
		.entry = tar->inode.entry,
		.mtime = mtime < 0 ? 0 : (uint64_t)mtime, /* Docker and containerd stop at 1970. */
		.bytes = { is_in_place(tar) && !sparse ? tar->blob.fd : -1,
			   tar->blob.offset + start, (uint64_t)archive_entry_size(entry) },
		.link = S_ISLNK(archive_entry_mode(entry)) ? archive_entry_symlink(entry) ?: ""
							   : NULL,
	};
	tar->entry_end = add_saturated(start, sparse ? 0 : tar->inode.bytes.size);
	return NULL;
}

struct error *tar_read(struct tar *tar, struct tar_block *block)
{
	const void *bytes;
	la_int64_t offset;
	int status;

	do
		status = archive_read_data_block(tar->reader, &bytes, &block->size, &offset);
	while (status == ARCHIVE_OK && !block->size);
	*block = status == ARCHIVE_OK ? (struct tar_block){ bytes, block->size, (uint64_t)offset }
				      : (struct tar_block){ 0 };
	return status == ARCHIVE_OK || status == ARCHIVE_EOF ? NULL : fail(tar);
}
