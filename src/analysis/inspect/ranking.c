#include "analysis/inspect/ranking.h"

#include <string.h>

#include "base/alloc.h"

static int by_klass_size(const void *left, const void *right)
{
	const struct klass *a = left, *b = right;

	return compare_u64(b->size, a->size) ?: compare_u64(a->offset, b->offset);
}

static int by_package_name(const void *left, const void *right)
{
	const struct package *a = left, *b = right;

	return memcmp(a->symbol, b->symbol, min_u64(a->symbol_length, b->symbol_length))
		       ?: compare_u64(a->symbol_length, b->symbol_length);
}

static int by_package_size(const void *left, const void *right)
{
	const struct package *a = left, *b = right;

	return compare_u64(b->bytes, a->bytes)
		       ?: compare_u64(b->count, a->count) ?: by_package_name(a, b);
}

/* As Class.getPackageName() has it, an array goes with its element, and int[] with java.lang. */
static struct package package_of(const struct klass *klass)
{
	static const char java_lang[] = "java/lang";
	const char *start = klass->symbol, *end = start + klass->symbol_length;

	if (klass->kind == KLASS_TYPE_ARRAY || (kind_is_array(klass->kind) && end[-1] != ';'))
		return (struct package){ java_lang, strlen(java_lang), 1, klass->size };
	if (kind_is_array(klass->kind)) {
		while (*start == '[')
			start++;
		start++;
	}
	const char *slash = memrchr(start, '/', (size_t)(end - start));

	return (struct package){ start, slash ? (size_t)(slash - start) : 0, 1, klass->size };
}

/* Folds each run of one name into its first entry, and returns how many entries are left. */
static size_t merge_runs(struct package *packages, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (kept && !by_package_name(&packages[kept - 1], &packages[i])) {
			packages[kept - 1].count += packages[i].count;
			packages[kept - 1].bytes += packages[i].bytes;
		} else {
			packages[kept++] = packages[i];
		}
	}
	return kept;
}

void ranking_init(struct ranking *ranking, const struct census *census)
{
	size_t count = census->count - census->base_count;
	struct klass *klasses = xcalloc(count, sizeof(*klasses));
	struct package *packages = xcalloc(count, sizeof(*packages));
	struct optional bytes = optional_of(0);

	for (size_t i = 0; i < count; i++) {
		klasses[i] = census->klasses[census->base_count + i];
		packages[i] = package_of(&klasses[i]);
		bytes.value += klasses[i].size;
		bytes.set = bytes.set && klasses[i].size;
	}
	/* The classes of a package mostly lie together, which leaves little to sort. */
	size_t package_count = merge_runs(packages, count);

	qsort(packages, package_count, sizeof(*packages), by_package_name);
	package_count = merge_runs(packages, package_count);
	qsort(packages, package_count, sizeof(*packages), by_package_size);
	qsort(klasses, count, sizeof(*klasses), by_klass_size);
	*ranking = (struct ranking){ bytes, klasses, count, packages, package_count };
}

void ranking_deinit(struct ranking *ranking)
{
	free(ranking->klasses);
	free(ranking->packages);
	*ranking = (struct ranking){ 0 };
}
