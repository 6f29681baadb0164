#include "report/format/xml.h"

#include <string.h>

#include "base/alloc.h"
#include "report/format/unicode.h"

void xml_print_text(FILE *out, const char *text)
{
	AUTO_FREE char *printable = unicode_printable(text ?: "");

	for (const char *c = printable; *c; c++)
		fprintf(out, strchr("<>&\"'", *c) ? "&#%d;" : "%c", *c);
}
