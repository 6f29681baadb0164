#include "scenario/policy_file.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "io/json.h"
#include "io/limits.h"
#include "io/lines.h"
#include "model/attempt.h"

enum { LONGEST_NAME = 32, LONGEST_REASON = 1000 };

#define HIGHEST_ALIGNMENT BIT(56)

struct document {
	const char *name;
	struct buffer text; /* With each line where the file has it. */
	json_t *root;
};

/* A member of an object or an element of an array. */
struct field {
	const struct document *document;
	json_t *parent;
	const char *key; /* For an element, that of its array. */
	size_t index;
	json_t *value; /* NULL if the member is absent. */
};

static void document_deinit(struct document *document)
{
	buffer_deinit(&document->text);
	json_decref(document->root);
}

/* A prompt, a fence or a title may have been pasted along. */
static bool is_noise(const struct lines *lines)
{
	return !strchr("{}[]\",:", *lines->text) &&
	       (after_prefix(lines->text, "```") || line_is_prompt(lines->text) ||
		lines_at_title(lines));
}

static struct error *copy_lines(struct lines *lines, struct buffer *text)
{
	for (uint64_t number = 1, bytes = 0;;) {
		TRY(lines_next(lines));
		if (!lines->text)
			return NULL;
		bytes += strlen(lines->text);
		if (bytes + lines->number > LIMIT_POLICY_BYTES)
			return lines_fail(lines, "over the limit of %s for a policy file",
					  size_label(LIMIT_POLICY_BYTES).text);
		if (is_noise(lines))
			continue;
		for (; number < lines->number; number++)
			buffer_add(text, "\n", 1);
		buffer_format(text, "%s", lines->text);
		lines->begun = true;
	}
}

static struct error *document_init(struct document *document, const char *path)
{
	CLEANUP(lines_close) struct lines lines;
	json_error_t fault;

	*document = (struct document){ file_display_name(path) };
	TRY(lines_open(&lines, path));
	TRY(copy_lines(&lines, &document->text));
	if (!document->text.length)
		return error_input("%s: line 1: no JSON; `klassplan policy --format json` writes a "
				   "policy file",
				   document->name);
	document->root = json_loads(document->text.bytes, JSON_REJECT_DUPLICATES, &fault);
	if (document->root)
		return NULL;
	AUTO_FREE char *cause = json_fault_display(&fault);

	return error_input("%s: line %d: %s", document->name, fault.line, cause);
}

/*
 * jansson keeps no positions, but it keeps the order. So a field is found again by counting what
 * comes before it: keys, scalars and opening brackets. Returns whether it lies within `node`.
 */
static bool count_tokens_before(const struct field *field, json_t *node, size_t *count)
{
	const char *key;
	json_t *child;
	size_t index;

	if (node == field->parent && !field->value)
		return true;
	++*count;
	json_object_foreach (node, key, child) {
		if (node == field->parent && !strcmp(key, field->key))
			return true;
		++*count;
		if (count_tokens_before(field, child, count))
			return true;
	}
	json_array_foreach (node, index, child) {
		if ((node == field->parent && index == field->index) ||
		    count_tokens_before(field, child, count))
			return true;
	}
	return false;
}

/* For an absent member, the line on which its object begins. */
static size_t line_of(const struct field *field)
{
	static const char between[] = " \t\n,:]}";
	const char *at = field->document->text.bytes;
	size_t tokens = 0, line = 1;

	count_tokens_before(field, field->document->root, &tokens);
	for (;; tokens--) {
		for (; *at && strchr(between, *at); at++)
			line += *at == '\n';
		if (!tokens)
			return line;
		if (*at == '"') {
			for (at++; *at != '"'; at++)
				at += *at == '\\';
		}
		at += strchr("\"[{", *at) ? 1 : strcspn(at, between);
	}
}

PRINTF(2, 3) static struct error *field_fail(struct field field, const char *format, ...)
{
	AUTO_FREE char *cause = FORMATTED(format);

	return error_input("%s: line %zu: \"%.60s\" %s%s", field.document->name, line_of(&field),
			   field.key, field.value ? "" : "is missing: it ", cause);
}

static struct field member(struct field object, const char *key)
{
	return (struct field){ object.document, object.value, key,
			       .value = json_object_get(object.value, key) };
}

static struct field element(struct field array, size_t index)
{
	return (struct field){ array.document, array.value, array.key, index,
			       json_array_get(array.value, index) };
}

static bool is_set(struct field field)
{
	return field.value && !json_is_null(field.value);
}

/* `known` has blanks between the keys. A mistyped key must not pass for a comment. */
static struct error *check_keys(struct field object, const char *known, const char *owner)
{
	AUTO_STRINGS struct strings keys = { 0 };
	const char *key;
	json_t *value;

	strings_split(&keys, known, ' ');
	json_object_foreach (object.value, key, value) {
		if (!strings_count(&keys, key))
			return field_fail(member(object, key), "is no key of %s, which has: %s",
					  owner, known);
	}
	return NULL;
}

static struct error *read_text(struct field field, size_t longest, const char **text)
{
	*text = json_string_value(field.value);
	if (!*text || !**text || strlen(*text) > longest)
		return field_fail(field, "must be a string of 1 to %zu bytes", longest);
	return NULL;
}

/* An index into `names`, which may have gaps. */
static struct error *read_choice(struct field field, const char *const *names, size_t count,
				 unsigned *choice)
{
	AUTO_STRINGS struct strings known = { 0 };

	for (*choice = 0; *choice < count; ++*choice) {
		if (!names[*choice])
			continue;
		if (!strcmp(json_string_value(field.value) ?: "", names[*choice]))
			return NULL;
		strings_add(&known, "\"%s\"", names[*choice]);
	}
	return field_fail(field, "must be one of %s", strings_joined(&known, ", "));
}

/* 4294967296, "0x100000000" or "4G" */
static struct error *read_amount(struct field field, uint64_t *amount)
{
	if (json_is_integer(field.value) && json_integer_value(field.value) >= 0)
		*amount = (uint64_t)json_integer_value(field.value);
	else if (!succeeded(size_parse(json_string_value(field.value) ?: "", amount)))
		return field_fail(field, "must be an address or a size below 2^64, such as "
					 "\"0x100000000\" or \"4G\"");
	return NULL;
}

static struct error *check_array(struct field field, size_t most, const char *of)
{
	size_t count = json_array_size(field.value);

	if (count > most)
		return field_fail(element(field, most), "is over the limit of %zu %s", most, of);
	return count ? NULL : field_fail(field, "must be a list of 1 to %zu %s", most, of);
}

static struct error *read_passes(struct field field, enum pass *passes)
{
	unsigned pass;

	*passes = field.value ? 0 : ALWAYS;
	if (field.value)
		TRY(check_array(field, 2, "passes"));
	for (size_t i = 0; i < json_array_size(field.value); i++) {
		TRY(read_choice(element(field, i), pass_names, ARRAY_LENGTH(pass_names), &pass));
		*passes |= pass;
	}
	return NULL;
}

static struct error *read_alignment(struct field field, uint64_t *alignment)
{
	if (!is_set(field))
		return NULL;
	TRY(read_amount(field, alignment));
	if (!is_power_of_two(*alignment) || *alignment < METASPACE_ALIGNMENT ||
	    *alignment > HIGHEST_ALIGNMENT)
		return field_fail(field,
				  "must be a power of two from %s to 2^56, or null for that of "
				  "metaspace",
				  size_label(METASPACE_ALIGNMENT).text);
	return NULL;
}

/* mmap takes 0 for "anywhere", and metaspace asserts its alignment. */
static struct error *read_address(struct field field, const struct strategy *strategy,
				  uint64_t *address)
{
	uint64_t alignment = strategy->alignment ?: METASPACE_ALIGNMENT;

	TRY(read_amount(field, address));
	if (!*address || !is_aligned(*address, alignment))
		return field_fail(field,
				  "has 0x%" PRIx64
				  ", which is not a multiple of the alignment, %s, "
				  "above 0",
				  *address, size_label(alignment).text);
	return NULL;
}

static struct error *read_probe(struct field attempt, struct strategy *strategy)
{
	struct field window = member(attempt, "window");

	if (json_is_string(window.value))
		return read_choice(window, window_names, WINDOW_ZERO_BASED + 1, &strategy->window);
	if (!json_is_object(window.value))
		return field_fail(window, "must be {\"from\": ADDRESS, \"to\": ADDRESS}, "
					  "\"unscaled\" or \"zero-based\"");
	TRY(check_keys(window, "from to", "a window"));
	TRY(read_amount(member(window, "from"), &strategy->from));
	TRY(read_amount(member(window, "to"), &strategy->to));
	return strategy->from < strategy->to
		       ? NULL
		       : field_fail(member(window, "to"), "must lie above \"from\"");
}

static struct error *read_fixed(struct field attempt, struct strategy *strategy)
{
	struct field window = member(attempt, "window");
	const char *text = json_string_value(window.value) ?: "0";

	if (!strcmp(text, window_names[WINDOW_ABOVE_HEAP]))
		strategy->window = WINDOW_ABOVE_HEAP;
	else if (!window.value || *text < '0' || *text > '9')
		return field_fail(window, "must be \"above-heap\" or an address");
	else
		TRY(read_address(window, strategy, &strategy->from));
	return NULL;
}

/* `list` has room for the most entries and offsets. */
static struct error *read_list(struct field attempt, const struct strategy *strategy,
			       struct address_list *list)
{
	static const char *const starts[] = { [false] = "random", [true] = "first" };
	struct field addresses = member(attempt, "addresses"), order = member(attempt, "order");
	unsigned fixed_start = true;

	TRY(check_array(addresses, POLICY_MOST_ADDRESSES, "addresses"));
	list->count = list->tries = (unsigned)json_array_size(addresses.value);
	for (unsigned i = 0; i < list->count; i++) {
		TRY(read_address(element(addresses, i), strategy, &list->entries[i]));
		list->offsets[i] = i;
	}
	if (is_set(member(attempt, "start")))
		TRY(read_choice(member(attempt, "start"), starts, ARRAY_LENGTH(starts),
				&fixed_start));
	list->fixed_start = fixed_start;
	if (!is_set(order))
		return NULL;
	TRY(check_array(order, POLICY_MOST_ADDRESSES, "tries"));
	list->tries = (unsigned)json_array_size(order.value);
	for (unsigned nth = 0; nth < list->tries; nth++) {
		struct field offset = element(order, nth);
		json_int_t steps = json_integer_value(offset.value);

		if (!json_is_integer(offset.value) || steps < 0 || steps > UINT16_MAX)
			return field_fail(offset, "must hold whole numbers from 0 to %d",
					  UINT16_MAX);
		list->offsets[nth] = (unsigned)steps;
	}
	return NULL;
}

static struct error *read_attempt(struct field attempt, struct policy *policy)
{
	uint64_t entries[POLICY_MOST_ADDRESSES];
	unsigned offsets[POLICY_MOST_ADDRESSES];
	struct address_list list = { .entries = entries, .offsets = offsets };
	struct strategy strategy = { 0 };
	struct policy_row row = { .strategy = &strategy, .why = "no reason is given" };
	struct field window = member(attempt, "window");

	if (!json_is_object(attempt.value))
		return field_fail(attempt, "must hold only objects");
	TRY(read_choice(member(attempt, "method"), method_names, ARRAY_LENGTH(method_names),
			&strategy.method));
	if (strategy.method == METHOD_LIST)
		TRY(check_keys(attempt,
			       "name passes method window alignment why addresses start order",
			       "a list"));
	else
		TRY(check_keys(attempt, "name passes method window alignment why", "this attempt"));
	TRY(read_text(member(attempt, "name"), LONGEST_NAME, &strategy.name));
	if (is_set(member(attempt, "why")))
		TRY(read_text(member(attempt, "why"), LONGEST_REASON, &row.why));
	TRY(read_passes(member(attempt, "passes"), &row.passes));
	TRY(read_alignment(member(attempt, "alignment"), &strategy.alignment));
	if (strategy.method == METHOD_PROBE)
		TRY(read_probe(attempt, &strategy));
	else if (strategy.method == METHOD_FIXED)
		TRY(read_fixed(attempt, &strategy));
	else if (is_set(window))
		return field_fail(window, "must be null with the method \"%s\"",
				  method_names[strategy.method]);
	if (strategy.method == METHOD_LIST) {
		TRY(read_list(attempt, &strategy, &list));
		strategy.list = &list;
	}
	policy_add(policy, &row);
	return NULL;
}

static struct error *read_policy(const struct location *file, void *value)
{
	CLEANUP(document_deinit) struct document document;
	struct policy **policy = value;

	*policy = policy_create(file_display_name(file->path));
	TRY(document_init(&document, file->path));
	struct field top = { &document, .value = document.root };
	struct field schema = member(top, "schema"), attempts = member(top, "attempts");
	struct field cpu = member(member(top, "target"), "cpu");

	if (json_integer_value(schema.value) > POLICY_SCHEMA)
		return field_fail(schema, "is above %d: the file is for a later klassplan",
				  POLICY_SCHEMA);
	if (json_integer_value(schema.value) < 1)
		return field_fail(schema, "must be %d", POLICY_SCHEMA);
	TRY(check_keys(top,
		       "schema attempts target command input verdict findings assumptions image "
		       "container",
		       "a policy"));
	if (!json_is_array(attempts.value) || json_array_size(attempts.value))
		TRY(check_array(attempts, POLICY_MOST_ATTEMPTS, "attempts"));
	for (size_t i = 0; i < json_array_size(attempts.value); i++)
		TRY(read_attempt(element(attempts, i), *policy));
	(*policy)->cpu = cpu_by_name(json_string_value(cpu.value) ?: "");
	return NULL;
}

static void release_policy(void *value)
{
	policy_destroy(*(struct policy **)value);
}

struct error *policy_get(struct input_cache *cache, const char *path, const struct policy **policy)
{
	static const struct input_kind kind = { sizeof(void *), read_policy, release_policy };
	struct error *error = NULL;

	*policy = path ? *(struct policy **)input_cache_get_ours(cache, &kind, path, &error) : NULL;
	return error;
}
