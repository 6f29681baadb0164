#include "report/format/machine_formats.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/alloc.h"

static json_t *to_json(const struct value *value)
{
	json_t *json;

	switch (value->type) {
	case VALUE_BOOL:
		return json_boolean(value->number);
	case VALUE_COUNT:
	case VALUE_SIZE:
		return value->number > INT64_MAX ? json_real((double)value->number)
						 : json_integer((json_int_t)value->number);
	case VALUE_CHANGE:
		return json_integer((json_int_t)value->number);
	case VALUE_ADDRESS:
		return json_sprintf("0x%" PRIx64, value->number);
	case VALUE_REAL:
		return json_real(value->real);
	case VALUE_TEXT:
		return json_string(value->text);
	case VALUE_LIST:
		json = json_array();
		value_for_each (child, value)
			json_array_append_new(json, to_json(child));
		return json;
	case VALUE_RECORD:
		json = json_object();
		value_for_each (child, value)
			json_object_set_new(json, child->key, to_json(child));
		return json;
	default:
		return json_null();
	}
}

void print_json(FILE *out, json_t *json, size_t spacing)
{
	AUTO_FREE char *text = allocated(json_dumps(
		json, spacing | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
	const char *rest = text;

	/* GitHub's runner obeys these three anywhere in a log. They can only be within a string. */
	for (const char *hit; (hit = strstr(rest, "##[")); rest = hit + strlen("##["))
		fprintf(out, "%.*s##\\u005B", (int)(hit - rest), rest);
	fputs(rest, out);
	json_decref(json);
}

/* A list may have 100,000 rows, so jansson gets one at a time. Our keys need no escapes. */
void print_json_within(FILE *out, const char *open, const struct value *parent, const char *close)
{
	fputs(open, out);
	value_for_each (child, parent) {
		if (child->key)
			fprintf(out, "\"%s\":", child->key);
		if (child->key && child->type == VALUE_RECORD)
			print_json_within(out, "{", child, "}");
		else if (child->type == VALUE_LIST)
			print_json_within(out, "[", child, "]");
		else
			print_json(out, to_json(child), JSON_COMPACT);
		fputs(child->next ? "," : "", out);
	}
	fputs(close, out);
}

void render_json(FILE *out, const struct value *report)
{
	print_json_within(out, "{", report, "}\n");
}

void render_json_indented(FILE *out, const struct value *report)
{
	print_json(out, to_json(report), JSON_INDENT(2));
	fputc('\n', out);
}

static void print_variables(FILE *out, const char *name, const struct value *value)
{
	uint64_t index = 0;

	if (value->type == VALUE_LIST) {
		fprintf(out, "%s_COUNT=%" PRIu64 "\n", name, value->number);
	} else if (value->type != VALUE_RECORD) {
		AUTO_FREE char *word = shell_quote(value_scalar(value, ""), "_-+./");

		fprintf(out, "%s=%s\n", name, word);
	}
	value_for_each (child, value) {
		AUTO_FREE char *inner = child->key ? xformat("%s_%s", name, child->key)
						   : xformat("%s_%" PRIu64, name, index++);

		for (char *c = inner; *c; c++)
			*c = (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_');
		print_variables(out, inner, child);
	}
}

void render_env(FILE *out, const struct value *report)
{
	print_variables(out, "KLASSPLAN", report);
}

void render_bare(FILE *out, const struct value *value)
{
	if (value->type == VALUE_RECORD) {
		render_json(out, value);
	} else if (value->type == VALUE_LIST) {
		value_for_each (child, value)
			render_bare(out, child);
	} else {
		fprintf(out, "%s\n", value_scalar(value, ""));
	}
}
