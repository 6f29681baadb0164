/* The lines that a JVM prints about its layout in VM.info, hs_err files and -Xlog:gc+metaspace. */
#pragma once

#include "model/heap.h"
#include "model/layout.h"

/* Byte for byte as that release prints them, undecorated. There are none without narrow Klass IDs.
 */
void vminfo_lines(const struct layout *layout, struct strings *lines);

/* The "Heap address:" line, or NULL if the JVM prints none or the OS chooses. The caller frees it.
 */
char *vminfo_heap_line(const struct heap *heap, const struct settings *settings);
