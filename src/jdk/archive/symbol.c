#include "jdk/archive/symbol.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

/* Modified UTF-8 spells a character above U+FFFF as two surrogates of three bytes each. */
enum { PAIR_BYTES = 6, UTF8_BYTES = 4, FIRST_PAIRED = 0x10000 };

const char *symbol_read(struct reader *symbol, uint16_t *length)
{
	*length = reader_u16(symbol, SYMBOL_LENGTH_AT);
	return (const char *)reader_bytes(symbol, SYMBOL_BODY_AT, *length);
}

/* If `name` ends in `from` and an address, as that of a hidden class does, puts `to` there. */
static void respell_hidden(char *name, char from, char to)
{
	char *mark = strrchr(name, from);

	if (!mark || strncmp(mark + 1, "0x", 2) != 0)
		return;
	const char *end = mark + 3 + strspn(mark + 3, "0123456789abcdef");

	if (end > mark + 3 && (!*end || !strcmp(end, ";")))
		*mark = to;
}

static char continuation(uint32_t bits)
{
	return (char)(0x80 | (bits & 0x3f));
}

static bool is_pair(const uint8_t *in, size_t left)
{
	return left >= PAIR_BYTES && in[0] == 0xed && in[1] >> 4 == 0xa && in[3] == 0xed &&
	       in[4] >> 4 == 0xb;
}

static void join_pair(const uint8_t *in, char *out)
{
	uint32_t c = FIRST_PAIRED + ((in[1] & 0xfU) << 16 | (in[2] & 0x3fU) << 10 |
				     (in[4] & 0xfU) << 6 | (in[5] & 0x3fU));

	out[0] = (char)(0xf0 | c >> 18);
	out[1] = continuation(c >> 12);
	out[2] = continuation(c >> 6);
	out[3] = continuation(c);
}

static void split_into_pair(const uint8_t *in, char *out)
{
	uint32_t c = ((in[0] & 7U) << 18 | (in[1] & 0x3fU) << 12 | (in[2] & 0x3fU) << 6 |
		      (in[3] & 0x3fU)) -
		     FIRST_PAIRED;

	out[0] = out[3] = (char)0xed;
	out[1] = (char)(0xa0 | (c >> 16 & 0xf));
	out[2] = continuation(c >> 10);
	out[4] = (char)(0xb0 | (c >> 6 & 0xf));
	out[5] = continuation(c);
}

char *symbol_to_name(const char *symbol, size_t length)
{
	const uint8_t *in = (const uint8_t *)symbol, *end = in + length;
	char *name = xcalloc(length + 1, 1), *out = name;

	while (in < end) {
		if (is_pair(in, (size_t)(end - in))) {
			join_pair(in, out);
			in += PAIR_BYTES;
			out += UTF8_BYTES;
		} else {
			*out++ = (char)(*in == '/' ? '.' : *in);
			in++;
		}
	}
	respell_hidden(name, '+', '/');
	return name;
}

char *symbol_from_name(const char *name)
{
	size_t length = strlen(name);
	const uint8_t *in = (const uint8_t *)name, *end = in + length;
	char *symbol = xcalloc(2 * length + 1, 1), *out = symbol;

	while (in < end) {
		if (*in >= 0xf0 && end - in >= UTF8_BYTES) {
			split_into_pair(in, out);
			in += UTF8_BYTES;
			out += PAIR_BYTES;
		} else {
			*out++ = (char)(*in == '.' ? '/' : *in);
			in++;
		}
	}
	respell_hidden(symbol, '/', '+');
	return symbol;
}

bool symbol_may_be_of_jdk(const char *symbol, size_t length)
{
	static const char *const stems[] = { "java/",	     "javax/",	  "jdk/",
					     "sun/",	     "com/sun/",  "org/w3c/dom/",
					     "org/xml/sax/", "org/ietf/", "org/jcp/",
					     "netscape/" };

	for (size_t i = 0; i < ARRAY_LENGTH(stems); i++) {
		if (length >= strlen(stems[i]) && !memcmp(symbol, stems[i], strlen(stems[i])))
			return true;
	}
	return false;
}

bool cut_hidden_name(char *name)
{
	char *end = strchr(name, '/');

	if (!end)
		return false;
	char *number = end;

	/* Before JDK 21 a lambda has a number, which differs from run to run. */
	while (number > name && isdigit((unsigned char)number[-1]))
		number--;
	*(number > name && number < end && number[-1] == '$' ? number - 1 : end) = '\0';
	return true;
}

void cut_to_maker(char *name)
{
	for (char *end = name + strlen(name); end > name + 2; end--) {
		if (end[-2] == '$' && end[-1] == '$') {
			end[-2] = '\0';
			return;
		}
	}
}
