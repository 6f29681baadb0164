/*
 * The bytes of a file as libyaml needs them. JSON is nearly YAML, and what libyaml would refuse in
 * it is rewritten on the way: surrogate pairs, control characters, and several objects in a row.
 */
#pragma once

#include "io/stream.h"

/* A zeroed one may be closed. */
struct yaml_input {
	struct stream stream;
	struct buffer raw, ready; /* As it was read, and as it is rewritten. */
	size_t passed;		  /* Bytes of `ready` that libyaml has had. */
	bool is_json, in_string, after_object;
	size_t depth;
	unsigned added_lines; /* Each stands between two objects. */
};

/* Call yaml_input_close() even if this fails. The start of the text is then in `raw`. */
MUST_USE struct error *yaml_input_open(struct yaml_input *input, const char *path);
void yaml_input_close(struct yaml_input *input);

/* Reads up to `*size` bytes, and sets `*size` to the count; it is 0 only at the end. */
MUST_USE struct error *yaml_input_read(struct yaml_input *input, void *buffer, size_t *size);
