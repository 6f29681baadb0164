#include "launch/environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/censor.h"

struct environment environment_copy(struct arena *arena, const struct environment *other)
{
	struct environment copy = { arena, .inherits = other->inherits, other->reads,
				    other->initial };

	words_add_all(arena, &copy.entries, &other->entries);
	return copy;
}

void environment_put(struct environment *environment, const struct word *entry)
{
	words_add(environment->arena, &environment->entries, entry);
}

void environment_set(struct environment *environment, const char *name, const char *value)
{
	const char *entry = value ? arena_format(environment->arena, "%s=%s", name, value) : name;

	environment_put(environment, word_of(environment->arena, entry, NULL));
}

/* The last entry of that name, or NULL. */
static const struct word *find_entry(const struct environment *environment, const char *name)
{
	for (size_t i = environment->entries.count; i--;) {
		const char *rest = after_prefix(word_text(environment->entries.items[i]), name);

		if (rest && (!*rest || *rest == '='))
			return environment->entries.items[i];
	}
	return NULL;
}

const struct word *environment_get(const struct environment *environment, const char *name)
{
	const struct word *entry = find_entry(environment, name);
	const struct word *initial = entry ? NULL : variable_table_get(environment->initial, name);
	const char *inherited = environment->inherits ? getenv(name) : NULL;

	if (environment->reads)
		environment->reads->any_inherited |= inherited && !entry && !initial;
	if (entry)
		return word_text(entry)[strlen(name)]
			       ? word_slice(entry, strlen(name) + 1, SIZE_MAX)
			       : NULL;
	return initial ?: inherited ? word_of(environment->arena, inherited, NULL) : NULL;
}

const char *environment_text(const struct environment *environment, const char *name)
{
	const struct word *value = environment_get(environment, name);

	return value && word_is_known(value) ? censor_pass(value) : NULL;
}

bool environment_decides(const struct environment *environment, const char *name)
{
	return find_entry(environment, name) || variable_table_get(environment->initial, name);
}

size_t variable_name_length(const char *text)
{
	size_t length = 0;

	if (isdigit((unsigned char)*text))
		return 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

bool is_assignment(const char *word)
{
	size_t length = variable_name_length(word);

	return length && word[length] == '=';
}
