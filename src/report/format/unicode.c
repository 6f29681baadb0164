#include "report/format/unicode.h"

#include <iconv.h>
#include <string.h>
#include <wchar.h>

#include "base/alloc.h"

static const char replacement[] = "\xef\xbf\xbd";

/* C0, DEL, C1, the characters that reorder text, and the two that XML forbids. */
static bool is_control(wchar_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

/* The C library has this conversion built in, so it can lack nothing but memory. */
static iconv_t open_decoder(void)
{
	iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");

	return allocated(decoder == (iconv_t)-1 ? NULL : decoder);
}

/* The length of the character at `bytes`, or 0 if there is none. */
static size_t decode(iconv_t decoder, const char *bytes, wchar_t *c)
{
	char window[4], *in = window, *out = (char *)c;
	size_t in_left = strnlen(bytes, sizeof(window)), out_left = sizeof(*c);

	memcpy(window, bytes, in_left);
	iconv(decoder, &in, &in_left, &out, &out_left);
	return !out_left && *c <= 0x10ffff ? (size_t)(in - window) : 0;
}

/* Nearly every text is plain, and needs no decoding. */
static bool is_plain(const char *bytes)
{
	while (*bytes >= ' ' && *bytes <= '~' && *bytes != '#')
		bytes++;
	return !*bytes;
}

static char *clean(const char *bytes, bool keep_controls)
{
	if (is_plain(bytes))
		return xstrdup(bytes);
	char *text = xcalloc(strlen(bytes) * strlen(replacement) + 1, 1), *end = text;
	iconv_t decoder = NULL;

	while (*bytes) {
		wchar_t c = (unsigned char)*bytes;
		size_t length = 1;

		if (c >= 0x80) {
			decoder = decoder ?: open_decoder();
			length = decode(decoder, bytes, &c);
		}
		if (c == '[' && !keep_controls && end - text >= 2 && !strcmp(end - 2, "##"))
			*end++ = ' ';
		if (!length)
			end = stpcpy(end, replacement);
		else if (is_control(c) && !keep_controls)
			*end++ = '?';
		else
			end = mempcpy(end, bytes, length);
		bytes += length ?: 1;
	}
	if (decoder)
		iconv_close(decoder);
	return text;
}

char *unicode_repair(const char *bytes)
{
	return clean(bytes, true);
}

char *unicode_printable(const char *bytes)
{
	return clean(bytes, false);
}
