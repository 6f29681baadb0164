#include "model/options/flag_value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

unsigned flag_type_width(enum flag_type type, const struct cpu *cpu)
{
	if (type == FLAG_TYPE_BOOL)
		return 1;
	if (type == FLAG_TYPE_INT || type == FLAG_TYPE_UINT)
		return 4;
	return type == FLAG_TYPE_UINT64 || type == FLAG_TYPE_DOUBLE ? 8 : cpu->word_bytes;
}

/* set_numeric_flag() in arguments.cpp: before parse_integer(), it cut a value to the flag's width.
 */
static bool parse_integer(const struct target *target, enum flag_type type, const char *text,
			  union flag_value *value)
{
	unsigned spare_bits = 64 - 8 * flag_type_width(type, target->cpu);
	bool is_signed = flag_type_is_signed(type), negative = is_signed && *text == '-';
	uint64_t most = (UINT64_MAX >> (spare_bits + is_signed)) + negative, magnitude;

	if (!size_parse_jvm(text + negative, &magnitude) ||
	    (magnitude > most && !target_traits(target)->scans_flag_values))
		return false;
	value->natural = (negative ? -magnitude : magnitude) << spare_bits;
	if (is_signed)
		value->integer >>= spare_bits;
	else
		value->natural >>= spare_bits;
	return true;
}

/* set_fp_numeric_flag(). Where sscanf() picked it, that took digits on both sides of a point. */
static bool parse_real(const struct target *target, const char *text, double *real)
{
	const char *point = text + strspn(text, "-0123456789");
	uint64_t whole;
	char *end;

	if (target_traits(target)->scans_flag_values &&
	    (point == text || *point != '.' || !point[1] || strpbrk(point, "xXpP"))) {
		bool is_whole = size_parse_jvm(text, &whole);

		*real = is_whole ? (double)whole : 0;
		return is_whole;
	}
	errno = 0;
	*real = strtod(text, &end);
	return *text && !isspace((unsigned char)*text) && !*end && !errno && isfinite(*real);
}

bool flag_value_parse(const struct target *target, enum flag_type type, const char *text,
		      union flag_value *value)
{
	return type == FLAG_TYPE_DOUBLE ? parse_real(target, text, &value->real)
					: parse_integer(target, type, text, value);
}

static bool is_less(enum flag_type type, union flag_value one, union flag_value other)
{
	if (type == FLAG_TYPE_DOUBLE)
		return one.real < other.real;
	return flag_type_is_signed(type) ? one.integer < other.integer
					 : one.natural < other.natural;
}

static char *value_text(enum flag_type type, union flag_value value)
{
	if (type == FLAG_TYPE_DOUBLE)
		return xformat("%f", value.real);
	return flag_type_is_signed(type) ? xformat("%" PRId64, value.integer)
					 : xformat("%" PRIu64, value.natural);
}

/* RangedFlagAccessImpl::set_impl() in jvmFlagAccess.cpp */
char *flag_value_out_of_range(const struct flag_declaration *declaration, const char *name,
			      union flag_value value)
{
	static const char *const type_names[] = {
		[FLAG_TYPE_INT] = "int",	 [FLAG_TYPE_UINT] = "uint",
		[FLAG_TYPE_INTX] = "intx",	 [FLAG_TYPE_UINTX] = "uintx",
		[FLAG_TYPE_UINT64] = "uint64_t", [FLAG_TYPE_SIZE] = "size_t",
		[FLAG_TYPE_DOUBLE] = "double",
	};
	enum flag_type type = declaration->type;

	if (declaration->has_range != TRI_YES ||
	    (!is_less(type, value, declaration->least) && !is_less(type, declaration->most, value)))
		return NULL;
	AUTO_FREE char *given = value_text(type, value);
	AUTO_FREE char *least = value_text(type, declaration->least);
	AUTO_FREE char *most = value_text(type, declaration->most);

	return xformat("%s %s=%s is outside the allowed range [ %s ... %s ]", type_names[type],
		       name, given, least, most);
}
