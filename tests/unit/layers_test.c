/* Layers that threads read side by side; `make check-tsan` runs this under ThreadSanitizer. */
#include <libdeflate.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/range.h"
#include "io/sysroot/image/layers.h"

#include "suite.h"

enum { LAYER_COUNT = 12, JAR_COUNT = 40, LARGE_BYTES = 5 << 20, MOST_BLOB_BYTES = 6 << 20 };

static const unsigned thread_counts[] = { 1, 2, 7 };

/* Appends a ustar entry to zeroed memory. The file holds `text`, and zeros up to `size`. */
static char *add_entry(char *header, const char *path, const char *text, size_t size)
{
	unsigned sum = 0;

	stpcpy(header, path);
	snprintf(header + 100, 50, "0000644 0000000 0000000 %011zo 00000000000", size);
	stpcpy(header + 148, "        0");
	memcpy(header + 257,
	       "ustar\0"
	       "00",
	       9);
	for (size_t i = 0; i < 512; i++)
		sum += (uint8_t)header[i];
	snprintf(header + 148, 8, "%06o", sum % 01000000);
	stpcpy(header + 512, text);
	return header + 512 + align_up(size, 512);
}

/*
 * Layer N overwrites `top`, removes the large jar of the layer below, and adds one of its own and
 * many small ones. Each holds the text "layer N". Every fourth layer is not compressed.
 */
static struct layer create_layer(struct arena *arena, unsigned number, bool corrupt)
{
	AUTO_FREE char *tar = xcalloc(MOST_BLOB_BYTES, 1), *packed = xcalloc(MOST_BLOB_BYTES, 1);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
	struct label text = label_format("layer %u", number);
	char digest[2 * SHA256_DIGEST_SIZE + 1] = "";
	uint8_t sum[SHA256_DIGEST_SIZE];
	struct sha256_ctx hash;
	char *end = add_entry(tar, "top", text.text, 100);

	end = add_entry(end, label_format(".wh.%u.jar", number - 1).text, "", 0);
	end = add_entry(end, label_format("%u.jar", number).text, text.text,
			number % 3 ? 100 : LARGE_BYTES);
	for (unsigned i = 0; i < JAR_COUNT; i++)
		end = add_entry(end, label_format("%u/%u.jar", number, i).text, text.text,
				100 * (size_t)number);
	uint8_t *blob = (uint8_t *)(number % 4 ? packed : tar);
	size_t size = (size_t)(end - tar) + 1024;

	if (number % 4)
		size = libdeflate_gzip_compress(compressor, tar, size, packed, MOST_BLOB_BYTES);
	libdeflate_free_compressor(compressor);
	sha256_init(&hash);
	sha256_update(&hash, size, blob);
	sha256_digest(&hash, sizeof(sum), sum);
	base16_encode_update(digest, sizeof(sum), sum);
	blob[size / 2] ^= corrupt;
	int fd = memfd_create("blob", MFD_CLOEXEC);

	assert_success(file_write_at(fd, "blob", blob, size, 0));
	return (struct layer){ arena_text(arena, text.text),
			       { fd, 0, size },
			       arena_format(arena, "sha256:%s", digest) };
}

/* Bit N of `corrupt` is for layer N. */
static void create_layers(struct layers *layers, unsigned corrupt)
{
	layers_init(layers);
	for (unsigned number = 1; number <= LAYER_COUNT; number++) {
		struct layer layer = create_layer(&layers->arena, number, corrupt >> number & 1);

		store_adopt(&layers->store, layer.blob.fd);
		*APPEND(layers->items, layers->count) = layer;
	}
}

static void assert_from_layer(struct layers *layers, const char *path, unsigned number)
{
	struct node *node = layers_find(layers, path, true);
	char text[20] = "";
	int fd;

	ck_assert_msg(node, "%s is missing", path);
	assert_success(layers_open(layers, node, &fd));
	ck_assert_int_eq(read(fd, text, sizeof(text)), sizeof(text));
	close(fd);
	ck_assert(!strcmp(text, label_format("layer %u", number).text));
}

struct watcher {
	struct progress progress;
	uint64_t calls, done, total;
};

static void watch(struct progress *progress, const char *task, uint64_t done, uint64_t total)
{
	struct watcher *watcher = (struct watcher *)progress;

	(void)task;
	*watcher = (struct watcher){ *progress, watcher->calls + 1, max_u64(watcher->done, done),
				     total };
}

START_TEST(layers_are_applied_in_order_whichever_is_read_first)
{
	CLEANUP(layers_deinit) struct layers layers;
	struct watcher watcher = { { watch } };

	create_layers(&layers, 0);
	assert_success(layers_read(&layers, thread_counts[_i], &watcher.progress));
	assert_from_layer(&layers, "top", LAYER_COUNT);
	assert_from_layer(&layers, label_format("%u.jar", LAYER_COUNT).text, LAYER_COUNT);
	for (unsigned number = 1; number <= LAYER_COUNT; number++) {
		ck_assert_ptr_null(
			layers_find(&layers, label_format("%u.jar", number - 1).text, true));
		for (unsigned i = 0; i < JAR_COUNT; i++)
			assert_from_layer(&layers, label_format("%u/%u.jar", number, i).text,
					  number);
	}
	ck_assert_uint_gt(watcher.calls, 1);
	ck_assert_uint_le(watcher.done, watcher.total);
	if (thread_counts[_i] == 1)
		ck_assert_uint_eq(watcher.done, watcher.total);
}

START_TEST(the_lowest_corrupt_layer_is_named)
{
	CLEANUP(layers_deinit) struct layers layers;

	create_layers(&layers, 1 << 5 | 1 << 8 | 1 << 9);
	AUTO_ERROR struct error *error = layers_read(&layers, thread_counts[_i], NULL);

	ck_assert_ptr_nonnull(error);
	ck_assert_ptr_nonnull(after_prefix(error->message, "layer 5: it is corrupt"));
}

Suite *test_suite(void)
{
	TCase *tcase;
	Suite *suite = suite_with_case("layers", &tcase);

	tcase_set_timeout(tcase, 60);
	tcase_add_table_test(tcase, layers_are_applied_in_order_whichever_is_read_first,
			     thread_counts);
	tcase_add_table_test(tcase, the_lowest_corrupt_layer_is_named, thread_counts);
	return suite;
}
