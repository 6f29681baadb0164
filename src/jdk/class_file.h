/* Reads what a class file says of its class, by chapter 4 of the JVM specification. */
#pragma once

#include "base/reader.h"
#include "base/strings.h"

enum { CLASS_FILE_PREVIEW_MINOR = 0xffff }; /* It was compiled with --enable-preview. */

/* The best that a class declares itself. It may inherit a better one. */
enum main_method {
	MAIN_NONE,
	MAIN_RELAXED, /* Any other that JEP 512 launches: not private, void, String[] or nothing. */
	MAIN_CLASSIC, /* public static void main(String[]) */
};

/* What module-info.class declares. */
struct module_declaration {
	char *name;		 /* NULL in any other class file. */
	char *main_class;	 /* NULL if it names none. */
	struct strings requires; /* But for those that are `static`. */
};

/* A zeroed one is empty. */
struct class_file {
	uint16_t major, minor;
	char *name;		   /* "a.B$C", in UTF-8 */
	struct strings supertypes; /* The superclass, which only Object lacks; then interfaces. */
	enum main_method main;
	bool has_instance_main; /* Only such a one is inherited from an interface. */
	bool has_premain;	/* A public static one. */
	struct module_declaration module;

	char *own_bytes; /* Only if class_source_load() has read them. */
	struct reader reader;
	uint64_t *constants; /* The offset of each constant's tag; 0 for an unused index. */
	size_t constant_count;
};

#define AUTO_CLASS_FILE CLEANUP(class_file_deinit)

/*
 * Borrows `label`, which is for messages, and `bytes`. Checks the file's structure to its last
 * byte, and verifies no code. Call class_file_deinit() even if this fails.
 */
MUST_USE struct error *class_file_init(struct class_file *file, const char *label,
				       const void *bytes, size_t size);
void class_file_deinit(struct class_file *file);

/* Whether the constant pool refers to a method of this name, in whichever class or interface. */
bool class_file_refers_to_method(const struct class_file *file, const char *name);

/* The first JDK that loads a class file of this major version: 8 for 52. */
static inline int class_file_release(uint16_t major)
{
	return major - 44;
}

/* The newest major version that a release loads. */
static inline int class_file_major(int release)
{
	return release + 44;
}
