#include "report/format/template.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/number.h"

struct filler {
	escape_function *escape;
	const struct value *record;
};

/* The first of `stops` that is outside all braces, or else the end. */
static const char *skip_to(const char *at, const char *stops)
{
	for (int depth = 0; *at && (depth || !strchr(stops, *at)); at++)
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

/* Adds nothing, and returns false, if there is no value. */
static bool add_value(const struct filler *filler, struct buffer *out, const struct value *value,
		      char form)
{
	if (!value || value->type == VALUE_NULL)
		return false;
	AUTO_FREE char *text =
		value->text ? filler->escape(value->text) : xstrdup(number_label(value, form).text);

	buffer_add(out, text, strlen(text));
	return true;
}

static bool add_items(const struct filler *filler, struct buffer *out, const struct value *list,
		      const char *separator)
{
	value_for_each (item, list) {
		add_value(filler, out, item, 0);
		if (item->next)
			buffer_add(out, separator, strcspn(separator, "|}"));
	}
	return value_first(list);
}

static bool holds(const struct value *value)
{
	if (value && value->text)
		return *value->text;
	return value && (value->number || value->real > 0 || value->type == VALUE_ADDRESS);
}

static bool add_part(const struct filler *filler, struct buffer *out, const char *at,
		     const char *stops);

/* `at` follows the opening brace. */
static bool add_field(const struct filler *filler, struct buffer *out, const char *at)
{
	AUTO_FREE char *path = xstrndup(at, strcspn(at, ":?*|}"));
	const char *bar = skip_to(at, "|}");
	AUTO_BUFFER struct buffer field = { 0 };
	char *equal_to = path, form = 0;
	int width = 0;
	bool filled;

	at += strlen(path);
	const struct value *value = value_find(filler->record, strsep(&equal_to, "="));

	if (*at == ':') {
		width = atoi(++at); /* NOLINT(cert-err34-c): templates are our own text. */
		at += strspn(at, "-0123456789");
		if (strchr("dxf", *at))
			form = *at++;
	}
	if (*at == '?')
		filled = (equal_to ? !strcmp(value_scalar(value, ""), equal_to) : holds(value)) &&
			 add_part(filler, &field, at + 1, "|}");
	else if (*at == '*')
		filled = add_items(filler, &field, value, at + 1);
	else
		filled = add_value(filler, &field, value, form);
	if (!filled)
		filled = *bar == '|' ? add_part(filler, &field, bar + 1, "}") : *at == '?';
	buffer_format(out, "%*s", width, buffer_text(&field));
	return filled;
}

/* Up to one of `stops`. Adds nothing, and returns false, if a value is missing. */
static bool add_part(const struct filler *filler, struct buffer *out, const char *at,
		     const char *stops)
{
	AUTO_BUFFER struct buffer part = { 0 };

	for (const char *end = skip_to(at, stops); at < end; at++) {
		if (*at != '{')
			buffer_add(&part, at, 1);
		else if (add_field(filler, &part, at + 1))
			at = skip_to(at + 1, "}");
		else
			return false;
	}
	buffer_add(out, part.bytes, part.length);
	return true;
}

static void add_lines(const struct filler *filler, struct buffer *out, const char *line)
{
	for (const char *end; *line; line = *end ? end + 1 : end) {
		end = skip_to(line, "\n");
		if (add_part(filler, out, line, "\n") && *end)
			buffer_add(out, "\n", 1);
	}
}

const char *template_fill(escape_function *escape, const struct value *record, const char *template)
{
	struct buffer text = { 0 };

	add_lines(&(struct filler){ escape, record }, &text, template);
	return arena_adopt(record->arena, buffer_take(&text));
}

const char *template_fill_each(escape_function *escape, const struct value *list,
			       const char *template)
{
	struct buffer text = { 0 };

	value_for_each (item, list)
		add_lines(&(struct filler){ escape, item }, &text, template);
	return text.bytes ? arena_adopt(list->arena, buffer_take(&text)) : "";
}
