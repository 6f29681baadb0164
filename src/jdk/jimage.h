/* A JDK's lib/modules: the jimage that holds its classes, and the options that jlink added. */
#pragma once

#include "base/reader.h"
#include "io/input_cache.h"
#include "model/options/option.h"

struct jimage {
	struct file file;
	struct error *error; /* Of the first read that failed. */
	char *options;	     /* What `jlink --add-options` stored, or NULL. */
	bool big_endian;
	uint32_t slots;					/* Of its hash table. */
	uint64_t offsets, locations, strings, contents; /* Where these parts begin. */
};

/* Leaves `*image` alone if this fails, or if there is no `home` or no such file in it. */
MUST_USE struct error *jimage_get(struct input_cache *cache, const struct location *home,
				  struct jimage **image);

bool jimage_has_module(struct jimage *image, const char *module);

/* `file` is as "java/lang/Object.class". */
bool jimage_has_class(struct jimage *image, const char *file);

/*
 * Notes in each option that adds modules whether the image has them. Unless the list `has_all`
 * options, a module path may be among the others.
 */
void jimage_find_modules(struct jimage *image, struct jvm_options *options, bool has_all);
