#include "io/yaml.h"

#include <ctype.h>
#include <errno.h>
#include <yaml.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/number.h"
#include "base/word.h"
#include "io/limits.h"
#include "io/misplaced.h"
#include "io/yaml_input.h"

static const struct yaml *find_key(const struct yaml *mapping, const char *key, size_t length)
{
	size_t count = mapping && mapping->type == YAML_MAPPING ? mapping->count : 0;
	size_t at = FIRST_WHERE(i, 0, count, strncmp(mapping->items[i].key, key, length) >= 0);
	const struct yaml *item = at < count ? &mapping->items[at] : NULL;

	return item && !strncmp(item->key, key, length) && !item->key[length] ? item : NULL;
}

const struct yaml *yaml_entry(const struct yaml *mapping, const char *key)
{
	return find_key(mapping, key, strlen(key));
}

const struct yaml *yaml_get(const struct yaml *mapping, const char *key)
{
	const struct yaml *value = yaml_entry(mapping, key);

	return value && value->type != YAML_NULL ? value : NULL;
}

const struct yaml *yaml_at(const struct yaml *mapping, const char *path)
{
	size_t length = strcspn(path, ".");

	return path[length] ? yaml_at(find_key(mapping, path, length), path + length + 1)
			    : yaml_get(mapping, path);
}

const char *yaml_text(const struct yaml *mapping, const char *path)
{
	const struct yaml *value = yaml_at(mapping, path);

	return value && value->text ? value->text : "";
}

bool yaml_is(const struct yaml *mapping, const char *path, const char *text)
{
	return !strcmp(yaml_text(mapping, path), text);
}

struct optional yaml_number(const struct yaml *number)
{
	return (struct optional){ number, number ? strtoull(number->text, NULL, 10) : 0 };
}

static struct yaml copy_node(struct arena *arena, const struct yaml *node, const char *omitted)
{
	struct yaml copy = *node;

	copy.key = arena_text(arena, node->key);
	if (node->text)
		copy.text = arena_copy(arena, node->text, node->count);
	if (!node->items)
		return copy;
	copy.items = arena_alloc(arena, node->count * sizeof(*node));
	copy.count = 0;
	for_each_item (item, node) {
		if (!omitted || !item->key || !text_matches(item->key, omitted))
			copy.items[copy.count++] = copy_node(arena, item, NULL);
	}
	if (!copy.count)
		copy.items = NULL;
	return copy;
}

const struct yaml *yaml_copy(struct arena *arena, const struct yaml *node, const char *omitted)
{
	if (!node)
		return NULL;
	struct yaml copy = copy_node(arena, node, omitted);

	return arena_copy(arena, &copy, sizeof(copy));
}

char *yaml_key_display(const char *key)
{
	size_t length = 0;

	while (length < 100 && key[length] &&
	       (isalnum((unsigned char)key[length]) || strchr("_-./", key[length])))
		length++;
	return text_display(key, length);
}

/* A node weighs as much as its text, with aliases spelled out, and this much more. */
enum { NODE_WEIGHT = 16 };

struct anchor {
	struct yaml node;
	uint64_t weight;
};

struct loader {
	struct yaml_input input;
	struct error *input_error;
	uint64_t bytes_awaited; /* Read since the last event; libyaml holds a whole scalar. */
	yaml_parser_t parser;
	yaml_event_t event;
	unsigned documents; /* Those before this one. */

	struct arena document, item, *arena; /* The last is one of the first two. */
	struct map anchors;
	uint64_t weight;  /* Of the document or the item so far. */
	uint64_t aliased; /* The weight that aliases stand for, in all documents. */

	struct error *(*take)(const struct yaml *document, void *context);
	void *context;
};

static void loader_deinit(struct loader *loader)
{
	yaml_event_delete(&loader->event);
	yaml_parser_delete(&loader->parser);
	yaml_input_close(&loader->input);
	map_deinit(&loader->anchors);
	arena_deinit(&loader->document);
	arena_deinit(&loader->item);
}

static unsigned line_of(const struct loader *loader, yaml_mark_t mark)
{
	return (unsigned)(mark.line + 1 - min_u64(loader->documents, loader->input.added_lines));
}

PRINTF(2, 3) static struct error *fail(const struct loader *loader, const char *format, ...)
{
	AUTO_FREE char *problem = FORMATTED(format);

	return error_input("%s: line %u: %s", loader->input.stream.name,
			   line_of(loader, loader->event.start_mark), problem);
}

static struct error *too_large(const struct loader *loader, yaml_mark_t mark)
{
	return error_input("%s: line %u: over the limit of %s for a document and what its aliases "
			   "stand for",
			   loader->input.stream.name, line_of(loader, mark),
			   size_label(LIMIT_YAML_BYTES).text);
}

static int supply_input(void *context, unsigned char *buffer, size_t size, size_t *count)
{
	struct loader *loader = context;

	*count = size;
	loader->input_error = loader->bytes_awaited > 2ULL * LIMIT_YAML_BYTES
				      ? too_large(loader, loader->parser.mark)
				      : yaml_input_read(&loader->input, buffer, count);
	loader->bytes_awaited += *count;
	return !loader->input_error;
}

/* libyaml's descriptions are constant, so they quote nothing. */
static struct error *next_event(struct loader *loader)
{
	const yaml_parser_t *parser = &loader->parser;
	const char *name = loader->input.stream.name;

	yaml_event_delete(&loader->event);
	loader->bytes_awaited = 0;
	if (yaml_parser_parse(&loader->parser, &loader->event))
		return NULL;
	if (loader->input_error)
		return loader->input_error;
	if (!parser->problem)
		allocated(NULL);
	if (parser->error == YAML_READER_ERROR)
		return error_input("%s: offset %zu: not YAML: %s", name, parser->problem_offset,
				   parser->problem);
	return error_input("%s: line %u, column %zu: not YAML: %s%s%s", name,
			   line_of(loader, parser->problem_mark), parser->problem_mark.column + 1,
			   parser->problem, parser->context ? " " : "", parser->context ?: "");
}

/* Go's strconv.ParseInt() with base 0, and then a decimal fraction. NULL if it is no number. */
static const char *number_text(struct arena *arena, const char *text)
{
	char *digits = arena_alloc(arena, strlen(text) + 1), *end = digits;

	for (const char *c = text; *c; c++) {
		if (*c != '_')
			*end++ = *c;
	}
	const char *body = digits + (*digits == '-' || *digits == '+');
	int prefix = *body == '0' ? tolower((unsigned char)body[1]) : 0;
	int base = prefix == 'o' ? 8 : prefix == 'b' ? 2 : 0;

	errno = 0;
	unsigned long long whole = strtoull(body + (base ? 2 : 0), &end, base);

	if (isdigit((unsigned char)body[base ? 2 : 0]) && !*end && !errno)
		return arena_format(arena, "%s%llu", *digits == '-' ? "-" : "", whole);
	double real = strtod(digits, &end);

	if (end == digits || *end || digits[strspn(digits, "0123456789+-.eE")])
		return NULL;
	return arena_format(arena, "%.15g", real);
}

/* resolve() of go-yaml 2, which kubectl uses: `no` is a boolean, and 010 is eight. */
static void resolve_type(struct arena *arena, struct yaml *node)
{
	static const struct {
		enum yaml_type type;
		const char *text, *spellings[12];
	} constants[] = {
		{ YAML_NULL, "", { "", "~", "null", "Null", "NULL" } },
		{ YAML_BOOLEAN,
		  "true",
		  { "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON" } },
		{ YAML_BOOLEAN,
		  "false",
		  { "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF" } },
	};
	const char *text = NULL;

	for (size_t i = 0; node->count <= strlen("false") && i < ARRAY_LENGTH(constants); i++) {
		for (const char *const *spelling = constants[i].spellings; *spelling; spelling++) {
			if (!strcmp(node->text, *spelling)) {
				node->type = constants[i].type;
				text = constants[i].text;
			}
		}
	}
	if (!text && strchr("0123456789+-.", *node->text) &&
	    (text = number_text(arena, node->text)))
		node->type = YAML_NUMBER;
	if (text) {
		node->text = text;
		node->count = (unsigned)strlen(text);
	}
}

static void load_scalar(struct loader *loader, struct yaml *node, bool is_key)
{
	const yaml_event_t *event = &loader->event;
	const char *tag = (const char *)event->data.scalar.tag;
	const char *type = tag ? after_prefix(tag, "tag:yaml.org,2002:") : NULL;

	node->type = YAML_STRING;
	node->count = (unsigned)event->data.scalar.length;
	node->text = arena_copy(loader->arena, event->data.scalar.value, node->count);
	loader->weight += node->count;
	if (!is_key && (tag ? type && strcmp(type, "str") != 0
			    : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE))
		resolve_type(loader->arena, node);
}

static struct error *count_aliased(struct loader *loader, uint64_t weight)
{
	if ((loader->aliased += weight) <= LIMIT_YAML_ALIASED_BYTES)
		return NULL;
	return fail(loader, "aliases stand for over %s in all",
		    size_label(LIMIT_YAML_ALIASED_BYTES).text);
}

static struct error *load_alias(struct loader *loader, struct yaml *node)
{
	const struct anchor *anchor =
		map_find(&loader->anchors, (const char *)loader->event.data.alias.anchor);

	if (!anchor)
		return fail(loader, "an alias has no anchor; quote a value that begins with *");
	*node = anchor->node;
	loader->weight += anchor->weight;
	return count_aliased(loader, anchor->weight);
}

/* A later item of a List may use an item's anchor, so the document keeps a copy. */
static struct error *add_anchor(struct loader *loader, const char *name, const struct yaml *node,
				uint64_t weight)
{
	struct anchor *anchor = map_find(&loader->anchors, name);
	bool in_item = loader->arena == &loader->item;

	TRY(in_item ? count_aliased(loader, weight) : NULL);
	if (!anchor) {
		anchor = ARENA_NEW(&loader->document, struct anchor);
		map_add(&loader->anchors, arena_text(&loader->document, name), anchor);
	}
	*anchor = (struct anchor){ in_item ? copy_node(&loader->document, node, NULL) : *node,
				   weight };
	return NULL;
}

static bool are_equal(const struct yaml *one, const struct yaml *other)
{
	bool equal = one->type == other->type && one->count == other->count &&
		     (!one->text || !memcmp(one->text, other->text, one->count));

	for (size_t i = 0; equal && one->items && i < one->count; i++)
		equal = !strcmp(one->items[i].key ?: "", other->items[i].key ?: "") &&
			are_equal(&one->items[i], &other->items[i]);
	return equal;
}

static int compare_entries(const void *one, const void *other)
{
	const struct yaml *a = one, *b = other;

	return strcmp(a->key, b->key) ?: (a->order > b->order) - (a->order < b->order);
}

/* Of equal keys the last counts, as in kubectl, even if a merge key brought it. */
static struct error *sort_mapping(const struct loader *loader, struct yaml *mapping, bool is_root)
{
	struct yaml *items = mapping->items, written = { 0 };
	unsigned kept = 0;

	qsort(items, mapping->count, sizeof(*items), compare_entries);
	for (size_t i = 0; i < mapping->count; i++) {
		const struct yaml *item = &items[i];
		bool is_repeated = written.key && !strcmp(written.key, item->key);

		/* Charts often repeat a label with the same value, and nothing is lost by that. */
		if (is_repeated && !item->merged && !are_equal(&written, item)) {
			AUTO_FREE char *key = yaml_key_display(item->key);

			return error_input("%s: line %u: the key %s comes twice, with different "
					   "values: join the two%s",
					   loader->input.stream.name, item->line, key,
					   is_root ? ", or put --- between documents" : "");
		}
		if (!item->merged)
			written = *item;
		kept -= kept && !strcmp(items[kept - 1].key, item->key);
		items[kept++] = *item;
	}
	mapping->count = kept;
	return NULL;
}

static void add_item(struct loader *loader, struct yaml *parent, struct yaml item, bool merged)
{
	item.order = parent->count;
	item.merged = merged;
	*ARENA_APPEND(loader->arena, parent->items, parent->count) = item;
}

/* In a list of mappings to merge, the first outranks the others. */
static struct error *merge(struct loader *loader, struct yaml *mapping, const struct yaml *source)
{
	const struct yaml *sources = source->type == YAML_LIST ? source->items : source;

	for (size_t i = source->type == YAML_LIST ? source->count : 1; i--;) {
		if (sources[i].type != YAML_MAPPING)
			return fail(loader, "the merge key, <<, takes a mapping or a list of them");
		for_each_item (item, &sources[i])
			add_item(loader, mapping, *item, true);
	}
	return NULL;
}

static struct error *load_node(struct loader *loader, unsigned depth, struct yaml *node,
			       bool is_key);

static struct error *take_list_items(struct loader *loader)
{
	uint64_t outer_weight = loader->weight;

	loader->arena = &loader->item;
	for (;;) {
		struct yaml item;

		arena_deinit(&loader->item);
		loader->weight = 0;
		TRY(next_event(loader));
		if (loader->event.type == YAML_SEQUENCE_END_EVENT)
			break;
		TRY(load_node(loader, 2, &item, false) ?: loader->take(&item, loader->context));
	}
	loader->arena = &loader->document;
	loader->weight = outer_weight;
	return NULL;
}

static struct error *load_entry(struct loader *loader, unsigned depth, struct yaml *mapping)
{
	bool is_plain = loader->event.type == YAML_SCALAR_EVENT &&
			loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	struct yaml key, value;

	TRY(load_node(loader, depth, &key, true));
	if (!key.text)
		return fail(loader,
			    "a key is not a string; is this a template that was not rendered?");
	TRY(next_event(loader));
	if (depth == 1 && !strcmp(key.text, "items") &&
	    loader->event.type == YAML_SEQUENCE_START_EVENT)
		return take_list_items(loader);
	TRY(load_node(loader, depth, &value, false));
	if (is_plain && !strcmp(key.text, "<<"))
		return merge(loader, mapping, &value);
	value.key = key.text;
	value.line = key.line;
	add_item(loader, mapping, value, false);
	return NULL;
}

static struct error *load_items(struct loader *loader, unsigned depth, struct yaml *parent)
{
	if (depth > LIMIT_YAML_DEPTH)
		return fail(loader, "over the limit of %d levels", LIMIT_YAML_DEPTH);
	for (;;) {
		struct yaml item;

		TRY(next_event(loader));
		if (loader->event.type == YAML_SEQUENCE_END_EVENT)
			return NULL;
		if (loader->event.type == YAML_MAPPING_END_EVENT)
			return parent->count ? sort_mapping(loader, parent, depth == 1) : NULL;
		if (parent->type == YAML_MAPPING) {
			TRY(load_entry(loader, depth, parent));
		} else {
			TRY(load_node(loader, depth, &item, false));
			add_item(loader, parent, item, false);
		}
	}
}

/* The node that begins with the current event. */
static struct error *load_node(struct loader *loader, unsigned depth, struct yaml *node,
			       bool is_key)
{
	const yaml_event_t *event = &loader->event;
	const yaml_char_t *name = NULL;
	uint64_t before = loader->weight;

	*node = (struct yaml){ .line = line_of(loader, event->start_mark) };
	if (event->type == YAML_ALIAS_EVENT) {
		TRY(load_alias(loader, node));
	} else if (event->type == YAML_SCALAR_EVENT) {
		name = event->data.scalar.anchor;
		load_scalar(loader, node, is_key);
	} else if (event->type == YAML_SEQUENCE_START_EVENT) {
		name = event->data.sequence_start.anchor;
		node->type = YAML_LIST;
	} else {
		name = event->data.mapping_start.anchor;
		node->type = YAML_MAPPING;
	}
	AUTO_FREE char *anchor = name ? xstrdup((const char *)name) : NULL;

	if ((loader->weight += NODE_WEIGHT) > LIMIT_YAML_BYTES)
		return too_large(loader, event->start_mark);
	if (event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT)
		TRY(load_items(loader, depth + 1, node));
	return anchor ? add_anchor(loader, anchor, node, loader->weight - before) : NULL;
}

struct error *yaml_read(const char *path, struct error *(*take)(const struct yaml *, void *),
			void *context)
{
	CLEANUP(loader_deinit) struct loader loader = { .take = take, .context = context };

	TRY(yaml_input_open(&loader.input, path));
	TRY(error_at(refuse_systemd_unit(buffer_text(&loader.input.raw)), "%s",
		     loader.input.stream.name));
	if (!yaml_parser_initialize(&loader.parser))
		allocated(NULL);
	yaml_parser_set_input(&loader.parser, supply_input, &loader);
	loader.arena = &loader.document;
	TRY(next_event(&loader));
	for (;; loader.documents++) {
		struct yaml document;

		TRY(next_event(&loader));
		if (loader.event.type == YAML_STREAM_END_EVENT)
			return NULL;
		map_deinit(&loader.anchors);
		arena_deinit(&loader.document);
		loader.weight = 0;
		TRY(next_event(&loader) ?: load_node(&loader, 0, &document, false));
		TRY(next_event(&loader) ?: take(&document, context));
	}
}
