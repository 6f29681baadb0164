#include "launch/main_class.h"

#include <ctype.h>

#include "base/strings.h"

/* What Java's conventions make the name of a class. */
static bool is_written_as_class(const char *text, bool needs_package)
{
	const char *name = text;

	for (const char *at = text; *at; at++) {
		if (isascii(*at) && !isalnum((unsigned char)*at) && !strchr("_$./", *at))
			return false;
		if (strchr("./", *at) && !islower((unsigned char)*name))
			return false;
		name = strchr("./", *at) ? at + 1 : name;
	}
	return name > text || (!needs_package && isupper((unsigned char)*name));
}

/* A common slip: a second java, a file, a variable, or an option that lost its dash. */
static bool is_written_as_slip(const char *text)
{
	return !strchr(text, '=') &&
	       text_matches(text,
			    "java|*.[jw]ar|*.jsa|*.aot|*.class|./*|$[A-Z{]*[A-Z}]|XX:*|\xe2\x80*");
}

bool main_class_may_be_shown(const char *text, bool opens_argfile)
{
	return is_written_as_class(text, opens_argfile) || is_written_as_slip(text);
}
