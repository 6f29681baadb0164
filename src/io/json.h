/* JSON as jansson's values, and ways to walk them in which a missing key is no fault. */
#pragma once

#include <jansson.h>

#include "base/strings.h"
#include "io/file.h"

/* Anything but an array has no elements. */
#define for_each_element(element, array)                                                         \
	for (size_t element##_index = 0, element##_once = 1; element##_once; element##_once = 0) \
		for (json_t * element; (element = json_array_get(array, element##_index));       \
		     element##_index++)

/* The string under `key`, or "" if there is none. */
const char *json_text(const json_t *object, const char *key);

/* jansson's message without its quotation, which may be a password. The caller frees it. */
char *json_fault_display(const json_error_t *fault);
