#include "io/json.h"

#include "base/word.h"

const char *json_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

char *json_fault_display(const json_error_t *fault)
{
	const char *near = strstr(fault->text, " near '") ?: strchr(fault->text, '\0');

	return text_display(fault->text, (size_t)(near - fault->text));
}
