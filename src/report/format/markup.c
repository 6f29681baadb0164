#include "report/format/markup.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "report/format/unicode.h"

/* Links, mentions and references are found in the rendered text, whatever was escaped. */
static bool continues_a_link(const char *text, const char *c)
{
	if (*c == ':')
		return c[1] == '/' && c[2] == '/';
	if (*c == '.')
		return c - text >= 3 && !strncasecmp(c - 3, "www", 3);
	return (*c == '@' || *c == '#') && isalnum((unsigned char)c[1]);
}

char *markdown_escape(const char *text)
{
	AUTO_FREE char *printable = unicode_printable(text);
	struct buffer safe = { 0 };

	for (const char *c = printable; *c; c++) {
		/* Within a word, as in x86_64, an underscore is no markup. */
		bool inside_word = *c == '_' && c > printable && isalnum((unsigned char)c[-1]) &&
				   isalnum((unsigned char)c[1]);

		if (*c == '<' || *c == '>' || *c == '&')
			buffer_format(&safe, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
		else if (strchr("\\`*_[]|~$", *c) && !inside_word)
			buffer_format(&safe, "\\%c", *c);
		else
			buffer_add(&safe, c, 1);
		if (continues_a_link(printable, c))
			buffer_format(&safe, "&#8288;"); /* A word joiner, which is invisible. */
	}
	return buffer_take(&safe);
}

char *xml_escape(const char *text)
{
	AUTO_FREE char *printable = unicode_printable(text);
	struct buffer safe = { 0 };

	for (const char *c = printable; *c; c++) {
		if (strchr("<>&\"'", *c))
			buffer_format(&safe, "&#%d;", *c);
		else
			buffer_add(&safe, c, 1);
	}
	return buffer_take(&safe);
}

char *csv_quote(const char *text)
{
	AUTO_FREE char *printable = unicode_printable(text);
	char first = printable[strspn(printable, " ")];
	char *quoted = xcalloc(2 * strlen(printable) + sizeof("\"'\""), 1);
	char *end = stpcpy(quoted, first && strchr("=+-@", first) ? "\"'" : "\"");

	for (const char *c = printable; *c; c++) {
		if (*c == '"')
			*end++ = '"';
		*end++ = *c;
	}
	*end = '"';
	return quoted;
}

void print_escaped(FILE *out, escape_function *escape, const char *text)
{
	AUTO_FREE char *safe = escape(text ?: "");

	fputs(safe, out);
}

void markdown_show(FILE *out, const struct value *record, const char *template)
{
	fputs(template_fill(markdown_escape, record, template), out);
}

void markdown_list(FILE *out, const char *heading, const struct value *list, const char *template)
{
	const char *items = template_fill_each(markdown_escape, list, template);

	fprintf(out, "%s%s", *items ? heading : "", items);
}
