#include "analysis/size/jar_names.h"

#include "base/alloc.h"
#include "base/strings.h"

const char *jar_short_name(const char *path)
{
	const char *name = path;

	for (const char *c = path; *c; c++) {
		/* Alone, the last name of BOOT-INF/classes or target/classes says nothing. */
		if ((*c == '/' || *c == '\\') && c[1] && strcmp(c + 1, "classes") != 0)
			name = c + 1;
	}
	return name;
}

/* As ModuleFinder.of() finds the version of an automatic module; OSGi puts a "_" before it. */
size_t jar_stem_length(const char *name)
{
	const char *end = name + strlen(name) - (has_suffix(name, ".jar") ? strlen(".jar") : 0);

	for (const char *c = jar_short_name(name); c < end; c++) {
		size_t digits = *c == '-' || *c == '_' ? strspn(c + 1, "0123456789") : 0;

		if (digits && strchr(".-", c[1 + digits]))
			return (size_t)(c - name);
	}
	return (size_t)(end - name);
}

bool is_jar_name(const char *name)
{
	const char *dot = strrchr(name, '.') ?: "";

	return !strcasecmp(dot, ".jar") || !strcasecmp(dot, ".war") || !strcasecmp(dot, ".ear");
}

struct indexed_name {
	const char *name;
	const char *family; /* The part of the name that must be the same: a file name or a stem. */
	size_t length, family_length;
	char *result;
};

static struct indexed_name describe(enum likeness likeness, const char *name)
{
	const char *family = likeness == LIKE_STEM ? name : jar_short_name(name);

	return (struct indexed_name){ name, family, strlen(name),
				      likeness == LIKE_STEM ? jar_stem_length(name)
							    : strlen(family) };
}

static size_t common_start(const struct indexed_name *a, const struct indexed_name *b)
{
	size_t count = 0;

	while (count < a->length && a->name[count] == b->name[count])
		count++;
	return count;
}

static size_t common_end(const struct indexed_name *a, const struct indexed_name *b)
{
	size_t count = 0, most = min_u64(a->length, b->length);

	while (count < most && a->name[a->length - count - 1] == b->name[b->length - count - 1])
		count++;
	return count;
}

static int by_family(const struct indexed_name *a, const struct indexed_name *b)
{
	return compare_u64(a->family_length, b->family_length)
		       ?: memcmp(a->family, b->family, a->family_length);
}

static int by_start(const void *left, const void *right)
{
	const struct indexed_name *a = left, *b = right;

	return by_family(a, b) ?: strcmp(a->name, b->name);
}

/* As by_start(), but reads the names backwards. */
static int by_end(const void *left, const void *right)
{
	const struct indexed_name *a = left, *b = right;
	size_t common = common_end(a, b);
	int one = common < a->length ? (uint8_t)a->name[a->length - common - 1] : 0;
	int other = common < b->length ? (uint8_t)b->name[b->length - common - 1] : 0;

	return by_family(a, b) ?: one - other;
}

void jar_index_init(struct jar_index *index, enum likeness likeness, char *const *names,
		    size_t count)
{
	size_t each = sizeof(struct indexed_name);

	*index = (struct jar_index){ likeness, xcalloc(count, each), xcalloc(count, each), count };
	for (size_t i = 0; i < count; i++) {
		index->by_end[i] = describe(likeness, names[i]);
		index->by_end[i].result = names[i];
		index->by_start[i] = index->by_end[i];
	}
	qsort(index->by_end, count, each, by_end);
	qsort(index->by_start, count, each, by_start);
}

void jar_index_deinit(struct jar_index *index)
{
	free(index->by_end);
	free(index->by_start);
}

struct match {
	char *name;
	size_t common; /* Bytes that it shares with the name that is looked for. */
};

/* In a sorted list, the names that share most with `wanted` lie next to its place. */
static void try_neighbours(const struct jar_index *index, const struct indexed_name *sorted,
			   int (*order)(const void *, const void *),
			   const struct indexed_name *wanted, struct match *best)
{
	size_t low = FIRST_WHERE(at, 0, index->count, order(&sorted[at], wanted) > 0);

	for (size_t i = low - (low > 0); i <= low && i < index->count; i++) {
		size_t common = common_end(&sorted[i], wanted);

		if (index->likeness == LIKE_STEM)
			common += common_start(&sorted[i], wanted);
		if (!by_family(&sorted[i], wanted) && common > best->common)
			*best = (struct match){ sorted[i].result, common };
	}
}

char *jar_index_find(const struct jar_index *index, const char *name)
{
	struct indexed_name wanted = describe(index->likeness, name);
	struct match best = { 0 };

	try_neighbours(index, index->by_end, by_end, &wanted, &best);
	try_neighbours(index, index->by_start, by_start, &wanted, &best);
	return best.name;
}
