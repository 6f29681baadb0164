/*
 * From the address of the Klass reservation to everything that follows from it: with CDS as in
 * MetaspaceShared::map_archives(), and without as in Metaspace::global_initialize().
 *
 *   normal   | zone | static archive | dynamic archive | gap | class space |
 *   split    | class space | zone | archive: Klass region, then the rest |
 */
#pragma once

#include "model/encoding.h"
#include "model/target.h"

/* The sizes in the Klass reservation, before its address is known. Holds no memory of its own. */
struct shape {
	struct target target;
	struct machine machine;
	bool compact_headers;
	bool dumping;
	uint64_t class_space_size;  /* 0: there is none. */
	uint64_t archive_size;	    /* Of both layers; 0 without CDS. */
	uint64_t static_size;	    /* Of the base layer. */
	uint64_t dropped_size;	    /* Still reserved for a dynamic archive that was rejected. */
	uint64_t archive_alignment; /* Also the size of its protection zone. */
	unsigned relocation_mode;
	uint64_t split_klass_region; /* Not 0: the split layout, with this many bytes of Klasses. */
};

/* Ranges that do not exist are empty. */
struct layout {
	struct shape shape;
	struct range reservation;
	struct range archive;
	struct range class_space;
	struct range protection_zone;

	bool narrow_klass; /* False: class pointers are not compressed, and the rest is zero. */
	struct encoding encoding;
	unsigned max_shift;
	struct range encoding_range;
	struct range klass_range;
	struct range ids;
	uint64_t narrow_klass_range; /* "Narrow klass range", which JDK 23 and earlier print. */
	struct decoder decoder;	     /* Its mode is NULL if there is no code, or if `aborts`. */
	bool aborts;		     /* The CPU cannot decode this base. */
};

/* The bytes to reserve at `address`. Only an unaligned address makes a difference. */
uint64_t shape_size_at(const struct shape *shape, uint64_t address);

/* What the address is a multiple of, unless it was requested. */
uint64_t shape_alignment(const struct shape *shape);

/* `address` is ignored if there is nothing to reserve. */
void layout_compute(const struct shape *shape, uint64_t address, struct layout *layout);

/*
 * For weighing thousands of addresses: brings the encoding, `aborts` and the size of the decoder up
 * to date for another address, and nothing else. The shape has a class space.
 */
void layout_move(struct layout *layout, uint64_t address);

/* Sets `decoder` and `aborts`, from the target, the encoding and the end of the Klass range. */
void layout_choose_decoder(struct layout *layout);

/* Why no instruction fits when `layout->aborts`. The caller frees it. */
char *layout_abort_reason(const struct layout *layout);

/* The JVM's error message when `layout->aborts`. The caller frees it. */
char *layout_abort_text(const struct layout *layout);
