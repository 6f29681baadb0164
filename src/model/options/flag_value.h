/* The declaration of a -XX flag, and how the JVM reads a value against it. */
#pragma once

#include "model/target.h"

/* JVMFlag::FlagType, with its numbers. */
enum flag_type {
	FLAG_TYPE_BOOL,
	FLAG_TYPE_INT,
	FLAG_TYPE_UINT,
	FLAG_TYPE_INTX,
	FLAG_TYPE_UINTX,
	FLAG_TYPE_UINT64,
	FLAG_TYPE_SIZE,
	FLAG_TYPE_DOUBLE,
	FLAG_TYPE_CCSTR,
	FLAG_TYPE_CCSTRLIST,
};

enum flag_lock {
	LOCK_NONE,
	LOCK_DIAGNOSTIC,
	LOCK_EXPERIMENTAL,
	LOCK_DEVELOP, /* Only debug builds have these two. */
	LOCK_NOT_PRODUCT,
};

enum flag_presence {
	FLAG_UNASKED, /* There is no JDK to ask. */
	FLAG_ABSENT,
	FLAG_ONLY_NAMED, /* The JVM has the name but no such flag: an alias, obsolete, or expired.
			  */
	FLAG_DECLARED,
};

/* The flag's type says which. */
union flag_value {
	uint64_t natural;
	int64_t integer;
	double real;
};

struct flag_declaration {
	enum flag_presence presence;
	enum flag_type type;
	enum flag_lock lock;
	enum tristate has_range; /* Unknown in a libjvm.so without symbols. */
	union flag_value least, most;
};

static inline bool flag_type_is_number(enum flag_type type)
{
	return type >= FLAG_TYPE_INT && type <= FLAG_TYPE_DOUBLE;
}

static inline bool flag_type_is_signed(enum flag_type type)
{
	return type == FLAG_TYPE_INT || type == FLAG_TYPE_INTX;
}

/* The bytes that a value takes. */
unsigned flag_type_width(enum flag_type type, const struct cpu *cpu);

/* Whether the target's JVM can read `text` as a number of that type. */
bool flag_value_parse(const struct target *target, enum flag_type type, const char *text,
		      union flag_value *value);

/* The JVM's words for a value out of range, or NULL. The caller frees them. */
char *flag_value_out_of_range(const struct flag_declaration *declaration, const char *name,
			      union flag_value value);
