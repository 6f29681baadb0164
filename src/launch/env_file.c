#include "launch/env_file.h"

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/lines.h"
#include "io/misplaced.h"
#include "io/stream.h"

/* False if the text does not begin with a name. The rest is the value, quotes and all. */
static bool add_variable(const char *text, struct place place, struct variable_table *variables)
{
	size_t name_length = strcspn(text, "=* \t");

	if (!name_length || (text[name_length] && text[name_length] != '='))
		return false;
	if (!text[name_length]) {
		const char *inherited = getenv(text);

		if (!inherited)
			return true;
		text = arena_format(variables->arena, "%s=%s", text, inherited);
	}
	variable_table_put(variables, word_of(variables->arena, text,
					      arena_copy(variables->arena, &place, sizeof(place))));
	return true;
}

static struct error *too_large(const char *name)
{
	return error_input("%s: over the limit of %s for a file of variables", name,
			   size_label(LIMIT_EXPANDED_BYTES).text);
}

/* parseKeyValueFile() of Docker's client: blanks at the end of a line belong to the value. */
static struct error *read_file(const char *path, struct variable_table *variables)
{
	const char *name = file_display_name(path);
	CLEANUP(stream_close) struct stream stream;
	AUTO_BUFFER struct buffer text = { 0 };

	TRY(stream_open(&stream, path)
		    ?: stream_add_text(&stream, &text, LIMIT_EXPANDED_BYTES + 1));
	if (strlen(buffer_text(&text)) < text.length)
		return error_input("%s: a NUL byte: this is not text", name);
	if (text.length > LIMIT_EXPANDED_BYTES)
		return too_large(name);
	const char *rest = after_prefix(buffer_text(&text), UTF8_BOM) ?: buffer_text(&text);
	uint64_t weight = text.length;

	TRY(error_at(refuse_systemd_unit(rest), "%s", name));
	for (unsigned number = 1; *(rest += strspn(rest, " \t")); number++) {
		AUTO_FREE char *line = xstrndup(rest, strcspn(rest, LINE_ENDS));

		rest += strlen(line);
		rest += after_prefix(rest, "\r\n") ? 2 : *rest != '\0';
		if (!*line || *line == '#')
			continue;
		if ((weight += VARIABLE_WEIGHT) > LIMIT_EXPANDED_BYTES)
			return too_large(name);
		if (!strcmp(line, "services:"))
			return error_at(refuse_compose_file(), "%s", name);
		if (!add_variable(line, (struct place){ name, number }, variables))
			return error_input("%s: line %u: not NAME=value%s", name, number,
					   after_prefix(line, "export ")
						   ? ": as in Docker, leave out export and quotes"
						   : "");
	}
	return NULL;
}

struct error *given_variables_read(const struct strings *files, const struct strings *assignments,
				   struct variable_table *variables)
{
	for (size_t i = 0; i < files->count; i++)
		TRY(read_file(files->items[i], variables));
	for (size_t i = 0; i < assignments->count; i++) {
		if (!add_variable(assignments->items[i], (struct place){ "--setenv" }, variables))
			return error_usage("--setenv takes NAME=value, or a NAME of this host");
	}
	return NULL;
}
