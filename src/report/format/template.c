#include "report/format/template.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/number.h"

struct filler {
	escape_function *escape;
	const struct value *record;
	struct buffer text;
};

/* The first `stop` or closing brace that is in no inner field, or else the end. */
static const char *skip_to(const char *at, char stop)
{
	for (int depth = 0; *at && (depth || (*at != stop && *at != '}')); at++)
		depth += (*at == '{') - (*at == '}');
	return at;
}

static struct label number_label(const struct value *value, char form)
{
	if (form == 'f')
		return label_format("%.1f", value->real);
	if (value->type == VALUE_REAL)
		return percent_label(value->real);
	if (form == 'x' || value->type == VALUE_ADDRESS)
		return label_format("0x%" PRIx64, value->number);
	if (!form && value->type == VALUE_SIZE)
		return size_label(value->number);
	if (!form && value->type == VALUE_CHANGE)
		return change_label((int64_t)value->number);
	return label_format(value->type == VALUE_CHANGE ? "%" PRId64 : "%" PRIu64, value->number);
}

/* Each add_*() that returns false has met a missing value, and has added nothing. */

static bool add_value(struct filler *filler, const struct value *value, char form)
{
	if (!value || value->type == VALUE_NULL)
		return false;
	AUTO_FREE char *text =
		value->text ? filler->escape(value->text) : xstrdup(number_label(value, form).text);

	buffer_add(&filler->text, text, strlen(text));
	return true;
}

static bool add_items(struct filler *filler, const struct value *list, const char *separator)
{
	value_for_each (item, list) {
		add_value(filler, item, 0);
		if (item->next)
			buffer_add(&filler->text, separator, strcspn(separator, "|}"));
	}
	return value_first(list);
}

static bool add_field(struct filler *filler, const char *at);

static bool add_part(struct filler *filler, const char *at, char stop)
{
	size_t before = filler->text.length;

	for (const char *end = skip_to(at, stop); at < end;) {
		const char *brace = memchr(at, '{', (size_t)(end - at)) ?: end;

		buffer_add(&filler->text, at, (size_t)(brace - at));
		if (brace == end)
			break;
		if (!add_field(filler, brace + 1)) {
			filler->text.length = before;
			return false;
		}
		at = skip_to(brace + 1, '}') + 1;
	}
	return true;
}

/* Pads all that follows `start`, as printf() would. */
static void pad(struct buffer *text, size_t start, long width)
{
	while (text->length - start < (size_t)labs(width)) {
		buffer_add(text, " ", 1);
		if (width < 0)
			continue;
		memmove(text->bytes + start + 1, text->bytes + start, text->length - start - 1);
		text->bytes[start] = ' ';
	}
}

static bool holds(const struct value *value)
{
	if (value && value->text)
		return *value->text;
	return value && (value->number || value->real > 0 || value->type == VALUE_ADDRESS);
}

/* `at` follows the opening brace. */
static bool add_field(struct filler *filler, const char *at)
{
	AUTO_FREE char *path = xstrndup(at, strcspn(at, ":?*|}"));
	const char *bar = skip_to(at, '|');
	size_t start = filler->text.length;
	char *equal_to = path, *after_width, form = 0;
	long width = 0;
	bool filled;

	at += strlen(path);
	const struct value *value = value_find(filler->record, strsep(&equal_to, "="));

	if (*at == ':') {
		width = strtol(at + 1, &after_width, 10);
		at = after_width;
		if (strchr("dxf", *at))
			form = *at++;
	}
	if (*at == '?')
		filled = (equal_to ? !strcmp(value_scalar(value, ""), equal_to) : holds(value)) &&
			 add_part(filler, at + 1, '|');
	else if (*at == '*')
		filled = add_items(filler, value, at + 1);
	else
		filled = add_value(filler, value, form);
	if (!filled)
		filled = *bar == '|' ? add_part(filler, bar + 1, '}') : *at == '?';
	pad(&filler->text, start, filled ? width : 0);
	return filled;
}

static void add_lines(struct filler *filler, const char *line)
{
	for (const char *end; *line; line = *end ? end + 1 : end) {
		end = skip_to(line, '\n');
		if (add_part(filler, line, '\n') && *end)
			buffer_add(&filler->text, "\n", 1);
	}
}

const char *template_fill(escape_function *escape, const struct value *record, const char *template)
{
	struct filler filler = { escape, record };

	add_lines(&filler, template);
	return arena_adopt(record->arena, buffer_take(&filler.text));
}

const char *template_fill_each(escape_function *escape, const struct value *list,
			       const char *template)
{
	struct filler filler = { escape };

	for (filler.record = value_first(list); filler.record; filler.record = filler.record->next)
		add_lines(&filler, template);
	return filler.text.bytes ? arena_adopt(list->arena, buffer_take(&filler.text)) : "";
}
