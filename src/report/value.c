#include "report/value.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/censor.h"
#include "report/format/unicode.h"

struct value *value_create(enum value_type type)
{
	struct arena *arena = arena_create();
	struct value *root = ARENA_NEW(arena, struct value);

	*root = (struct value){ .type = type, .arena = arena };
	return root;
}

void value_destroy(struct value *root)
{
	if (!root)
		return;
	struct arena *arena = root->arena;

	for (struct value *child = root->first, *next; child; child = next) {
		next = child->next;
		if (child->arena != arena)
			value_destroy(child);
	}
	arena_destroy(arena);
}

void value_destroy_indirect(struct value **value)
{
	value_destroy(*value);
}

void value_adopt(struct value *list, struct value *tree)
{
	*(list->last ? &list->last->next : &list->first) = tree;
	list->last = tree;
	list->number++;
}

struct value *value_put(struct value *parent, const char *key, enum value_type type)
{
	struct value *child = ARENA_NEW(parent->arena, struct value);

	*child = (struct value){ .type = type, .key = key, .arena = parent->arena };
	if (parent->type != VALUE_NULL)
		value_adopt(parent, child);
	return child;
}

struct value *value_put_record(struct value *parent, const char *key)
{
	return value_put(parent, key, VALUE_RECORD);
}

struct value *value_put_record_if(struct value *parent, const char *key, bool present)
{
	return value_put(parent, key, present ? VALUE_RECORD : VALUE_NULL);
}

struct value *value_put_list(struct value *parent, const char *key)
{
	return value_put(parent, key, VALUE_LIST);
}

void value_put_known(struct value *parent, const char *key, enum value_type type, bool known,
		     uint64_t number)
{
	value_put(parent, key, known ? type : VALUE_NULL)->number = known ? number : 0;
}

void value_put_optional(struct value *parent, const char *key, enum value_type type,
			struct optional number)
{
	value_put_known(parent, key, type, number.set, number.value);
}

void value_put_nonzero(struct value *parent, const char *key, enum value_type type, uint64_t number)
{
	value_put_known(parent, key, type, number, number);
}

void value_put_null(struct value *parent, const char *key)
{
	value_put(parent, key, VALUE_NULL);
}

void value_put_bool(struct value *parent, const char *key, bool truth)
{
	value_put_optional(parent, key, VALUE_BOOL, optional_of(truth));
}

void value_put_tristate(struct value *parent, const char *key, enum tristate state)
{
	value_put_known(parent, key, VALUE_BOOL, state != TRI_UNKNOWN, state == TRI_YES);
}

void value_put_count(struct value *parent, const char *key, uint64_t count)
{
	value_put_optional(parent, key, VALUE_COUNT, optional_of(count));
}

void value_put_size(struct value *parent, const char *key, uint64_t bytes)
{
	value_put_optional(parent, key, VALUE_SIZE, optional_of(bytes));
}

void value_put_change(struct value *parent, const char *key, int64_t bytes)
{
	value_put_optional(parent, key, VALUE_CHANGE, optional_of((uint64_t)bytes));
}

void value_put_address(struct value *parent, const char *key, uint64_t address)
{
	value_put_optional(parent, key, VALUE_ADDRESS, optional_of(address));
}

void value_put_real(struct value *parent, const char *key, double real)
{
	value_put(parent, key, VALUE_REAL)->real = real;
}

void value_put_name(struct value *parent, const char *key, const char *name)
{
	value_put(parent, key, name ? VALUE_TEXT : VALUE_NULL)->text =
		arena_text(parent->arena, name);
}

void value_put_text(struct value *parent, const char *key, const char *text)
{
	AUTO_FREE char *censored = text ? censor_text(text) : NULL;
	AUTO_FREE char *valid = text ? unicode_repair(censored) : NULL;

	value_put_name(parent, key, valid);
}

void value_put_format(struct value *parent, const char *key, const char *format, ...)
{
	AUTO_FREE char *text = FORMATTED(format);

	value_put_text(parent, key, text);
}

struct value *value_put_strings(struct value *parent, const char *key,
				const struct strings *strings)
{
	struct value *list = value_put_list(parent, key);

	for (size_t i = 0; i < strings->count; i++)
		value_put_text(list, NULL, strings->items[i]);
	return list;
}

struct value *value_put_range(struct value *parent, const char *key, struct range range)
{
	struct value *record = value_put_record_if(parent, key, !range_is_empty(range));

	value_put_address(record, "start", range.start);
	value_put_address(record, "end", range.end);
	value_put_size(record, "size", range_size(range));
	return record;
}

static bool has_key(const struct value *value, const char *name, size_t length)
{
	return *value->key == *name && !strncmp(value->key, name, length) && !value->key[length];
}

static const struct value *child_named(const struct value *parent, const char *name, size_t length)
{
	bool numeric = parent->type == VALUE_LIST && strspn(name, "0123456789") == length;
	uint64_t index = numeric ? strtoull(name, NULL, 10) : 0;

	value_for_each (child, parent) {
		if (child->key ? has_key(child, name, length) : numeric && !index--)
			return child;
	}
	return NULL;
}

const struct value *value_find(const struct value *value, const char *path)
{
	static const char separators[] = ".[]";

	while (value && *(path += strspn(path, separators))) {
		size_t length = strcspn(path, separators);

		/* What is inside something unknown is unknown too, not a mistake. */
		if (value->type == VALUE_NULL)
			break;
		value = child_named(value, path, length);
		path += length;
	}
	return value;
}

bool value_has(const struct value *value, const char *path)
{
	value = value_find(value, path);
	return value && value->type != VALUE_NULL;
}

uint64_t value_number(const struct value *value, const char *path)
{
	value = value_find(value, path);
	return value ? value->number : 0;
}

double value_real(const struct value *value, const char *path)
{
	value = value_find(value, path);
	return value ? value->real : 0;
}

const char *value_text(const struct value *value, const char *path)
{
	value = value_find(value, path);
	return value ? value->text : NULL;
}

struct range value_range(const struct value *value, const char *path)
{
	value = value_find(value, path);
	return (struct range){ value_number(value, "start"), value_number(value, "end") };
}

bool value_is(const struct value *value, const char *path, const char *text)
{
	const char *found = value_text(value, path);

	return found && !strcmp(found, text);
}

bool value_lists(const struct value *value, const char *path, const char *text)
{
	value_for_each (item, value_find(value, path)) {
		if (!strcmp(item->text, text))
			return true;
	}
	return false;
}

const char *value_scalar(const struct value *value, const char *path)
{
	value = value_find(value, path);
	switch (value ? value->type : VALUE_NULL) {
	case VALUE_BOOL:
		return value->number ? "true" : "false";
	case VALUE_COUNT:
	case VALUE_SIZE:
		return arena_format(value->arena, "%" PRIu64, value->number);
	case VALUE_CHANGE:
		return arena_format(value->arena, "%" PRId64, (int64_t)value->number);
	case VALUE_ADDRESS:
		return arena_format(value->arena, "0x%" PRIx64, value->number);
	case VALUE_REAL:
		return arena_format(value->arena, "%.15g", value->real);
	case VALUE_TEXT:
		return arena_adopt(value->arena, unicode_printable(value->text));
	default:
		return "";
	}
}

const struct value *value_select(const struct value *value, const char *path,
				 bool (*test)(const struct value *item))
{
	struct value *list = ARENA_NEW(value->arena, struct value);

	*list = (struct value){ .type = VALUE_LIST, .arena = value->arena };
	value_for_each (item, value_find(value, path)) {
		if (!test(item))
			continue;
		struct value *copy = arena_copy(list->arena, item, sizeof(*item));

		copy->next = NULL;
		value_adopt(list, copy);
	}
	return list;
}
