/*
 * Where the Java heap goes: to the first free address in a fixed order, with nothing random.
 * This mirrors Universe::reserve_heap() and the HeapReserver in memoryReserver.cpp. In JDK 17 and
 * 21, that was ReservedHeapSpace::initialize_compressed_heap() in virtualspace.cpp.
 */
#pragma once

#include "base/space.h"
#include "model/cds.h"

/* CompressedOops::mode() */
enum oop_mode {
	OOPS_UNCOMPRESSED,
	OOPS_32_BIT,
	OOPS_ZERO_BASED,
	OOPS_DISJOINT_BASE,
	OOPS_BASED,
};

struct heap {
	bool reserved;		 /* False: there is no room for it. */
	struct optional address; /* Unset where the OS chooses. */
	uint64_t size;
	uint64_t prefix; /* The no-access bytes below a based heap; the oop base is their start. */
	enum oop_mode mode;
};

/* Places the heap and, if its address is known, adds it to `space`. */
void heap_place(const struct launch *launch, const struct settings *settings, const struct cds *cds,
		struct space *space, struct heap *heap);

/* CompressedOops::mode_to_string(); NULL without compressed oops. */
const char *oop_mode_name(enum oop_mode mode);

/* With its prefix. Empty where the OS chooses. */
struct range heap_reservation(const struct heap *heap);
