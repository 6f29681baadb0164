#include "jdk/class_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arena.h"
#include "base/map.h"

#define BLANKS " \t\r\f"

enum {
	MOST_NAME_BYTES = 65535, /* Symbol::max_length() */
	SHORT_LINE_BYTES = 4096,
};

struct parser {
	struct class_list *list;
	struct arena arena;
	struct map ids;	    /* Those of the lines so far, in decimal. */
	struct map customs; /* The names that have had a `source:`. */
};

/* What follows the name of a class. */
struct attributes {
	const char *id, *super;
	bool has_interfaces, has_source;
};

static void parser_deinit(struct parser *parser)
{
	map_deinit(&parser->ids);
	map_deinit(&parser->customs);
	arena_deinit(&parser->arena);
}

void class_list_deinit(struct class_list *list)
{
	strings_deinit(&list->names);
}

/* Moves past a word that begins with a number. NULL if there is none, or it is negative. */
static const char *take_id(struct parser *parser, const char **rest)
{
	char *end;
	long id = strtol(*rest, &end, 0);

	if (end == *rest || id < 0)
		return NULL;
	*rest = end + strcspn(end, BLANKS);
	return arena_format(&parser->arena, "%ld", id);
}

/* ClassListParser::read_class_name_and_attributes(). Returns what is wrong, or NULL. */
static const char *read_attributes(struct parser *parser, const char *rest,
				   struct attributes *found)
{
	while (*(rest += strspn(rest, BLANKS))) {
		const char *value, *id;

		if ((value = after_prefix(rest, "id:") ?: after_prefix(rest, "super:"))) {
			const char **own = *rest == 'i' ? &found->id : &found->super;

			if (*own)
				return "`id:` or `super:` is given twice";
			if (!(*own = take_id(parser, &value)))
				return "`id:` or `super:` lacks its number";
		} else if ((value = after_prefix(rest, "interfaces:"))) {
			for (; (id = take_id(parser, &value)); found->has_interfaces = true) {
				if (!map_find(&parser->ids, id))
					return "no earlier line has the id of an interface";
			}
		} else if ((value = after_prefix(rest, "source:"))) {
			value += strspn(value, BLANKS);
			value += strcspn(value, BLANKS);
			found->has_source = true;
		} else {
			return "a class name is followed by something other than `id:`, `super:`, "
			       "`interfaces:` or `source:`";
		}
		rest = value;
	}
	return NULL;
}

/* ClassListParser::load_current_class() and ClassListParser::load_class_from_source() */
static const char *read_class(struct parser *parser, const char *line)
{
	size_t length = strcspn(line, BLANKS);
	struct attributes found = { 0 };
	const char *fault = read_attributes(parser, line + length, &found);
	char *name = arena_copy(&parser->arena, line, length);

	if (fault || length > MOST_NAME_BYTES)
		return fault ?: "the name of a class is too long";
	if (found.super && !map_find(&parser->ids, found.super))
		return "no earlier line has the id of the superclass";
	if (found.has_source && !(found.id && found.super))
		return "`source:` needs `id:` and `super:`";
	if (!found.has_source && (found.super || found.has_interfaces))
		return "`super:` and `interfaces:` need `source:`";
	if (found.id && map_find(&parser->ids, found.id))
		return "an earlier line has the same id";
	if (found.has_source && map_find(&parser->customs, name))
		return "an earlier line with `source:` has the same class";
	if (found.id)
		map_add(&parser->ids, found.id, parser);
	if (found.has_source) {
		map_add(&parser->customs, name, parser);
		parser->list->custom_count++;
		return NULL;
	}
	strings_add(&parser->list->names, "%s", text_swap(name, '.', '/'));
	return NULL;
}

/* ClassListParser::parse_at_tags(). What follows a tag only costs warnings if it is out of date. */
static const char *read_tag(const char *line, bool has_cp_tag)
{
	size_t length = strcspn(line, BLANKS);
	AUTO_FREE char *tag = xstrndup(line, length);

	if (!text_matches(tag, "@lambda-proxy|@lambda-form-invoker") &&
	    !(has_cp_tag && !strcmp(tag, "@cp")))
		return "this release knows no such @ tag";
	return line[length + strspn(line + length, BLANKS)] ? NULL : "nothing follows the @ tag";
}

struct error *class_list_read(struct file *file, const struct release_traits *traits,
			      struct class_list *list)
{
	CLEANUP(parser_deinit) struct parser parser = { list };

	TRY(file->size ? file_map(file) : NULL);
	const char *text = (const char *)file->mapped;

	for (uint64_t at = 0, number = 1; at < file->size; number++) {
		const char *end = memchr(text + at, '\n', file->size - at) ?: text + file->size;
		AUTO_FREE char *line = xstrndup(text + at, (size_t)(end - text) - at);
		const char *fault = *line == '#' || !line[strspn(line, BLANKS)] ? NULL
				    : *line == '@' ? read_tag(line, traits->class_list_has_cp_tag)
						   : read_class(&parser, line);

		if (traits->class_list_has_short_lines && strlen(line) > SHORT_LINE_BYTES)
			fault = "the line is too long for this release";
		if (!at && (after_prefix(line, "\xff\xfe") || after_prefix(line, "\xfe\xff")))
			fault = "the file is UTF-16, and the JVM reads only UTF-8";
		if (fault)
			return error_input("%s: line %" PRIu64 ": %s", file->name, number, fault);
		at = (uint64_t)(end - text) + 1;
	}
	return NULL;
}
