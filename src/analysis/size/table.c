#include "analysis/size/table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/size/jars.h"
#include "base/alloc.h"

const char *const size_key_names[KEY_COUNT] = {
	[KEY_REGION] = "region", [KEY_KIND] = "kind",	    [KEY_LOADER] = "loader",
	[KEY_JAR] = "jar",	 [KEY_PACKAGE] = "package", [KEY_CLASS] = "class",
};

/* One of the two profiles, as it is being added to a table. */
struct side {
	const struct profile *profile;
	bool is_baseline;
	char **jar_names; /* By source: the row that it goes into. */
};

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct row *)left)->name, ((const struct row *)right)->name);
}

static struct row *row_named(struct row *parent, char *name)
{
	struct row **found = tfind(&(struct row){ name }, &parent->tree, by_name);

	if (found)
		return *found;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	struct row *row = *APPEND(parent->rows, parent->count) = xcalloc(1, sizeof(*row));

	row->name = xstrdup(name);
	allocated(tsearch(row, &parent->tree, by_name));
	return row;
}

static struct row *package_row(struct row *parent, const char *class_name)
{
	const char *dot = strrchr(class_name, '.');
	/* As Class.getPackageName() has it, an array of primitives is in java.lang. */
	AUTO_FREE char *name = dot ? xstrndup(class_name, (size_t)(dot - class_name))
				   : xstrdup(*class_name == '[' ? "java.lang" : "(unnamed)");

	return row_named(parent, name);
}

static struct row *jar_row(struct row *parent, const struct side *side, uint32_t index)
{
	const struct source *source = &side->profile->sources[index];
	struct row *row = row_named(parent, side->jar_names[index]);

	row->path = row->path ?: source->path;
	if (side->jar_names[index] != source->name)
		row->baseline_name = source->name;
	return row;
}

static struct row *row_for(struct row *parent, enum size_key key, const struct side *side,
			   const struct owner *owner, const struct cell *cell)
{
	const struct source *source = &side->profile->sources[owner->source];

	switch (key) {
	case KEY_REGION:
		return row_named(parent, side->profile->columns[cell->column].region);
	case KEY_KIND:
		return row_named(parent, side->profile->columns[cell->column].kind);
	case KEY_LOADER:
		return row_named(parent, source->loader ?: source->name);
	case KEY_JAR:
		return jar_row(parent, side, owner->source);
	case KEY_PACKAGE:
		return source->loader ? package_row(parent, owner->name)
				      : row_named(parent, source->name);
	case KEY_CLASS:
		return row_named(parent, owner->name);
	default:
		return NULL;
	}
}

static void add_owner(struct row *table, const enum size_key keys[2], const struct side *side,
		      const struct owner *owner)
{
	bool by_cell = keys[0] == KEY_REGION || keys[0] == KEY_KIND || keys[1] == KEY_REGION ||
		       keys[1] == KEY_KIND;
	struct row *rows[3] = { table };

	for (size_t i = 0; i < owner->cell_count; i++) {
		for (size_t depth = 0; depth < 2 && (by_cell || !i); depth++)
			rows[depth + 1] =
				row_for(rows[depth], keys[depth], side, owner, &owner->cells[i]);
		for (size_t depth = 0; depth < 3 && rows[depth]; depth++) {
			struct row *row = rows[depth];
			struct tally *tally = side->is_baseline ? &row->before : &row->now;

			tally->bytes += owner->cells[i].bytes;
			tally->classes += row->counted == owner ? 0 : owner->classes;
			row->counted = owner;
		}
	}
}

static void list_source_names(const struct profile *profile, struct strings *names)
{
	for (size_t i = 0; i < profile->source_count; i++)
		strings_add(names, "%s", profile->sources[i].name);
	strings_sort(names);
}

/*
 * Of the jars that are new and differ from `old` only from the version on, the one that differs
 * least, so that a classifier such as "-tests" finds its like; or NULL.
 */
static char *find_successor(const char *old, const struct profile *profile,
			    const struct strings *old_names)
{
	size_t stem = jar_stem_length(old), longest = 0;
	char *best = NULL;

	for (size_t i = 0; i < profile->source_count; i++) {
		char *name = profile->sources[i].name;
		size_t common = 0;

		while (old[common] && old[common] == name[common])
			common++;
		size_t alike = common + jar_common_ending(old, name);

		if (common >= stem && alike > longest && jar_stem_length(name) == stem &&
		    !strings_has(old_names, name)) {
			best = name;
			longest = alike;
		}
	}
	return best;
}

/* `newer` is NULL unless `profile` is the baseline. */
static void add_profile(struct row *table, const enum size_key keys[2],
			const struct profile *profile, const struct profile *newer)
{
	AUTO_STRINGS struct strings old_names = { 0 }, new_names = { 0 };
	AUTO_FREE char **jar_names = xcalloc(profile->source_count, sizeof(char *));
	struct side side = { profile, newer != NULL, jar_names };

	if (newer) {
		list_source_names(profile, &old_names);
		list_source_names(newer, &new_names);
	}
	for (size_t i = 0; i < profile->source_count; i++) {
		char *name = profile->sources[i].name;
		bool gone = newer && !strings_has(&new_names, name);

		jar_names[i] = (gone ? find_successor(name, newer, &old_names) : NULL) ?: name;
	}
	for (size_t i = 0; i < profile->owner_count; i++)
		add_owner(table, keys, &side, &profile->owners[i]);
}

/* Without a baseline, the change of a row is its size. */
static int by_change(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	long long one = llabs(row_change(a)), other = llabs(row_change(b));

	if (one != other)
		return one > other ? -1 : 1;
	if (a->now.bytes != b->now.bytes)
		return a->now.bytes > b->now.bytes ? -1 : 1;
	return by_name(a, b);
}

static void keep_row(void *row)
{
	(void)row;
}

static void sort_rows(struct row *parent)
{
	tdestroy(parent->tree, keep_row);
	parent->tree = NULL;
	if (parent->count)
		qsort(parent->rows, parent->count, sizeof(struct row *), by_change);
	for (size_t i = 0; i < parent->count; i++)
		sort_rows(parent->rows[i]);
}

void table_init(struct row *table, const struct profile *profile, const struct profile *baseline,
		const enum size_key keys[2])
{
	*table = (struct row){ 0 };
	add_profile(table, keys, profile, NULL);
	if (baseline)
		add_profile(table, keys, baseline, profile);
	sort_rows(table);
}

void table_deinit(struct row *table)
{
	for (size_t i = 0; i < table->count; i++) {
		table_deinit(table->rows[i]);
		free(table->rows[i]);
	}
	free(table->rows);
	free(table->name);
	*table = (struct row){ 0 };
}
