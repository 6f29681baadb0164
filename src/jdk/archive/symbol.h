/*
 * Class names as HotSpot stores them and as Java shows them. A Symbol has slashes between
 * packages, a plus before the address of a hidden class, and is in modified UTF-8:
 * "a/B$$Lambda+0x800000002" is the class "a.B$$Lambda/0x800000002".
 */
#pragma once

#include "base/reader.h"

enum { SYMBOL_LENGTH_AT = 4, SYMBOL_BODY_AT = 6 }; /* They follow the hash and the refcount. */

/* The characters of the Symbol that `symbol` starts at, without a NUL; NULL if it is cut short. */
const char *symbol_read(struct reader *symbol, uint16_t *length);

/* The caller frees each result. A name that is already spelt as a Symbol stays as it is. */
char *symbol_to_name(const char *symbol, size_t length) __attribute__((returns_nonnull));
char *symbol_from_name(const char *name) __attribute__((returns_nonnull));

/* Whether a name, as a Symbol spells it, begins as those of the JDK do. */
bool symbol_may_be_of_jdk(const char *symbol, size_t length);

/* Cuts "a.B$$Lambda$7/0x800" down to "a.B$$Lambda". Returns whether the class is hidden. */
bool cut_hidden_name(char *name);

/* Cuts that down to "a.B", the class that made it. The name of a LambdaForm stays as it is. */
void cut_to_maker(char *name);
