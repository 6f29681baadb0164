#include "io/yaml_input.h"

#include "base/alloc.h"
#include "io/lines.h"

#define JSON_BLANKS " \t" LINE_ENDS

enum {
	BLOCK_BYTES = 16 * 1024,
	ESCAPE_BYTES = 6, /* \ud83d */
	PAIR_BYTES = 2 * ESCAPE_BYTES,
};

static void drop_raw(struct yaml_input *input, size_t count)
{
	input->raw.length -= count;
	if (count)
		memmove(input->raw.bytes, input->raw.bytes + count, input->raw.length + 1);
}

/* The command that printed the text may have been pasted along. */
static size_t prompt_length(const char *text)
{
	AUTO_FREE char *line = xstrndup(text, strcspn(text, LINE_ENDS));

	return *line != '{' && !strstr(line, ": ") && line_is_prompt(line) ? strlen(line) : 0;
}

struct error *yaml_input_open(struct yaml_input *input, const char *path)
{
	TRY(stream_open(&input->stream, path)
		    ?: stream_add_text(&input->stream, &input->raw, BLOCK_BYTES));
	if (after_prefix(buffer_text(&input->raw), UTF8_BOM))
		drop_raw(input, strlen(UTF8_BOM));
	drop_raw(input, prompt_length(buffer_text(&input->raw)));
	const char *text = buffer_text(&input->raw);

	text += strspn(text, JSON_BLANKS);
	input->is_json = *text == '{' && text[1 + strspn(text + 1, JSON_BLANKS)] == '"';
	return NULL;
}

void yaml_input_close(struct yaml_input *input)
{
	stream_close(&input->stream);
	buffer_deinit(&input->raw);
	buffer_deinit(&input->ready);
}

/* The half of a surrogate pair that an escape at `text` stands for, or 0. */
static unsigned surrogate_at(const char *text)
{
	char digits[5] = "";

	if (text[0] != '\\' || text[1] != 'u' || strnlen(text, ESCAPE_BYTES) < ESCAPE_BYTES)
		return 0;
	memcpy(digits, text + 2, 4);
	unsigned long unit = strtoul(digits, NULL, 16);

	return unit >= 0xd800 && unit <= 0xdfff ? (unsigned)unit : 0;
}

/* Rewrites the next piece of a string, and returns its length. As in Go, half a pair is U+FFFD. */
static size_t rewrite_in_string(struct yaml_input *input, const char *text)
{
	unsigned high = surrogate_at(text), low = high ? surrogate_at(text + ESCAPE_BYTES) : 0;
	bool is_c1 = *text == '\xc2' && ((unsigned char)text[1] & 0xe0) == 0x80;

	if (high && high < 0xdc00 && low >= 0xdc00) {
		buffer_format(&input->ready, "\\U%08x",
			      0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00));
		return PAIR_BYTES;
	}
	if (high) {
		buffer_format(&input->ready, "\\ufffd");
		return ESCAPE_BYTES;
	}
	if (*text == '\x7f' || is_c1) {
		buffer_format(&input->ready, "\\x%02x", (unsigned char)text[is_c1]);
		return 1 + (size_t)is_c1;
	}
	size_t length = *text == '\\' && text[1] ? 2 : strcspn(text, "\"\\\x7f\xc2") ?: 1;

	input->in_string = *text != '"';
	buffer_add(&input->ready, text, length);
	return length;
}

/* If anything but an object follows an object, the rest of the file is taken for YAML. */
static size_t rewrite_between_strings(struct yaml_input *input, const char *text)
{
	size_t length = input->depth ? strcspn(text, "\"{}") : strspn(text, JSON_BLANKS);

	if (length) {
		buffer_add(&input->ready, text, length);
		return length;
	}
	if (!input->depth && *text != '{') {
		input->is_json = false;
		return 0;
	}
	if (!input->depth && input->after_object) {
		buffer_format(&input->ready, "\n--- ");
		input->added_lines++;
	}
	input->after_object = true;
	input->in_string = *text == '"';
	input->depth = input->depth + (*text == '{') - (*text == '}');
	buffer_add(&input->ready, text, 1);
	return 1;
}

static void rewrite_block(struct yaml_input *input)
{
	const char *text = buffer_text(&input->raw);
	/* An escape may go on in the next block. */
	size_t end = input->raw.length - (input->raw.length < BLOCK_BYTES ? 0 : PAIR_BYTES),
	       done = 0;

	while (input->is_json && done < end)
		done += input->in_string ? rewrite_in_string(input, text + done)
					 : rewrite_between_strings(input, text + done);
	if (!input->is_json) {
		buffer_add(&input->ready, text + done, input->raw.length - done);
		done = input->raw.length;
	}
	drop_raw(input, done);
}

struct error *yaml_input_read(struct yaml_input *input, void *buffer, size_t *size)
{
	if (input->passed == input->ready.length) {
		input->passed = input->ready.length = 0;
		TRY(stream_add_text(&input->stream, &input->raw, BLOCK_BYTES));
		rewrite_block(input);
	}
	*size = min_u64(*size, input->ready.length - input->passed);
	memcpy(buffer, buffer_text(&input->ready) + input->passed, *size);
	input->passed += *size;
	return NULL;
}
