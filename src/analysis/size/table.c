#include "analysis/size/table.h"

#include "base/alloc.h"

const char *const size_key_names[KEY_COUNT] = {
	[KEY_REGION] = "region", [KEY_KIND] = "kind",	    [KEY_LOADER] = "loader",
	[KEY_JAR] = "jar",	 [KEY_PACKAGE] = "package", [KEY_CLASS] = "class",
};

/* One of the two profiles, as it is being added to a table. */
struct side {
	const struct profile *profile;
	bool is_baseline;
	struct map successors; /* For a jar that has gone, the name of the row that it goes into. */
};

static struct row *row_named(struct row *parent, const char *name)
{
	struct row *row = map_find(&parent->by_name, name);

	if (row)
		return row;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	row = *APPEND(parent->rows, parent->count) = xcalloc(1, sizeof(*row));
	row->name = xstrdup(name);
	map_add(&parent->by_name, row->name, row);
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

static struct row *jar_row(struct row *parent, const struct side *side, const struct source *source)
{
	const char *successor = map_find(&side->successors, source->name);
	struct row *row = row_named(parent, successor ?: source->name);

	row->path = row->path ?: source->path;
	if (successor)
		row->baseline_name = source->name;
	return row;
}

/* The row of `name`, an owner from the source at `index`. `column` is for a region or kind. */
static struct row *row_for(struct row *parent, enum size_key key, const struct side *side,
			   const char *name, uint32_t index, uint32_t column)
{
	const struct source *source = &side->profile->sources[index];

	switch (key) {
	case KEY_REGION:
		return row_named(parent, side->profile->columns[column].region);
	case KEY_KIND:
		return row_named(parent, side->profile->columns[column].kind);
	case KEY_LOADER:
		return row_named(parent, source->loader ?: source->name);
	case KEY_JAR:
		return jar_row(parent, side, source);
	case KEY_PACKAGE:
		return source->loader ? package_row(parent, name) : row_named(parent, source->name);
	case KEY_CLASS:
		return row_named(parent, name);
	default:
		return NULL;
	}
}

static bool share_package(const char *one, const char *other)
{
	size_t length = (size_t)((strrchr(one, '.') ?: one) - one);

	return length && !strncmp(one, other, length + 1) && !strchr(other + length + 1, '.');
}

/* Classes of one package tend to be loaded in a row, and then need no lookup. */
static void add_hits(struct row *table, const enum size_key keys[2], const struct side *side,
		     const struct hits *hits)
{
	struct row *rows[3] = { table };
	size_t depth = 0;

	while (depth < 2 && keys[depth] && !key_splits_classes(keys[depth]))
		depth++;
	for (size_t i = 0; i < hits->count; i++) {
		const struct class_hits *item = &hits->items[i];
		bool same_rows = i && keys[0] != KEY_CLASS && keys[1] != KEY_CLASS &&
				 item->source == item[-1].source &&
				 share_package(item->name, item[-1].name);

		for (size_t j = 0; j < depth; j++) {
			if (!same_rows)
				rows[j + 1] = row_for(rows[j], keys[j], side, item->name,
						      item->source, 0);
			load_count_add(&rows[j + 1]->loaded, item->loads);
			if (item->application)
				load_count_add(&rows[j + 1]->loaded_application, item->loads);
		}
	}
}

static void add_owner(struct row *table, const enum size_key keys[2], const struct side *side,
		      const struct owner *owner)
{
	bool by_cell = key_splits_classes(keys[0]) || key_splits_classes(keys[1]);
	struct row *rows[3] = { table };

	for (size_t i = 0; i < owner->cell_count; i++) {
		for (size_t depth = 0; depth < 2 && (by_cell || !i); depth++)
			rows[depth + 1] = row_for(rows[depth], keys[depth], side, owner->name,
						  owner->source, owner->cells[i].column);
		for (size_t depth = 0; depth < 3 && rows[depth]; depth++) {
			struct row *row = rows[depth];
			struct tally *tally = side->is_baseline ? &row->before : &row->now;

			tally->bytes += owner->cells[i].bytes;
			tally->classes += row->counted == owner ? 0 : owner->classes;
			row->counted = owner;
		}
	}
}

static void add_owners(struct row *table, const enum size_key keys[2], const struct side *side)
{
	for (size_t i = 0; i < side->profile->owner_count; i++)
		add_owner(table, keys, side, &side->profile->owners[i]);
}

/* The names of the sources that own something. */
static void map_source_names(const struct profile *profile, struct map *names)
{
	for (size_t i = 0; i < profile->owner_count; i++) {
		char *name = profile->sources[profile->owners[i].source].name;

		map_add(names, name, name);
	}
}

/* A jar that has gone shares the row of a new one whose name differs only from the version on. */
static void add_baseline(struct row *table, const enum size_key keys[2],
			 const struct profile *baseline, const struct profile *newer)
{
	AUTO_MAP struct map old_names = { 0 }, new_names = { 0 };
	AUTO_FREE char **added = NULL;
	AUTO_JAR_INDEX struct jar_index index;
	struct side side = { baseline, .is_baseline = true };
	size_t count = 0;

	map_source_names(baseline, &old_names);
	map_source_names(newer, &new_names);
	for (size_t i = 0; i < newer->source_count; i++) {
		char *name = newer->sources[i].name;

		if (map_find(&new_names, name) && !map_find(&old_names, name))
			*APPEND(added, count) = name;
	}
	jar_index_init(&index, LIKE_STEM, added, count);
	for (size_t i = 0; i < baseline->source_count; i++) {
		const char *name = baseline->sources[i].name;

		if (!map_find(&new_names, name))
			map_add(&side.successors, name, jar_index_find(&index, name));
	}
	add_owners(table, keys, &side);
	map_deinit(&side.successors);
}

/* Without a baseline, the change of a row is its size. */
static int by_change(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	int order = compare_u64((uint64_t)llabs(row_change(b)), (uint64_t)llabs(row_change(a)));

	return order ?: compare_u64(b->now.bytes, a->now.bytes) ?: strcmp(a->name, b->name);
}

static void sort_rows(struct row *parent)
{
	map_deinit(&parent->by_name);
	SORT(parent->rows, parent->count, by_change);
	for (size_t i = 0; i < parent->count; i++)
		sort_rows(parent->rows[i]);
}

void table_init(struct row *table, const struct profile *profile, const struct profile *baseline,
		const struct hits *hits, const enum size_key keys[2])
{
	const struct side side = { profile };

	*table = (struct row){ 0 };
	add_owners(table, keys, &side);
	if (hits)
		add_hits(table, keys, &side, hits);
	if (baseline)
		add_baseline(table, keys, baseline, profile);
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
