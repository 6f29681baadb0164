/* Every Klass in an archive and its base: where it is, how large, and what it is called. */
#pragma once

#include "base/progress.h"
#include "jdk/archive/metadata.h"

struct klass {
	uint64_t offset;    /* From the requested base. */
	const char *symbol; /* "java/lang/Object" in the mapped file: no NUL; see klass_name(). */
	uint16_t symbol_length;
	enum metadata_kind kind;
	int32_t layout_helper;
	uint32_t size; /* In bytes; 0 if it could not be worked out. */
	const struct klass *next_in_bucket;
};

/* Where this build of HotSpot keeps some fields of a Klass, in bytes; 0 for what is not known. */
struct klass_layout {
	unsigned fixed_size; /* sizeof(InstanceKlass) */
	unsigned vtable_length;
	unsigned oop_map_size;	   /* The itable length follows it. */
	unsigned prototype_header; /* Only with compact headers. */
};

/* A zeroed one is empty. It borrows from the archive set, which must outlive it. */
struct census {
	struct klass *klasses; /* By offset, so those of the base come first. */
	size_t count;
	size_t base_count;	      /* How many of them are the base's. */
	const struct klass **buckets; /* By the hash of the name; there are `count` of them. */
	struct klass_layout layout;
	uint64_t alignment; /* Of a Klass. */
};

#define AUTO_CENSUS CLEANUP(census_deinit)

/* Of the files that are mapped. Call census_deinit() even if this fails. */
MUST_USE struct error *census_init(struct census *census, const struct archive_set *archive,
				   struct progress *progress);
void census_deinit(struct census *census);

typedef bool klass_test(const struct klass *klass, const void *context);

/*
 * Looks among the plain InstanceKlasses of the highest mapped file for one that passes `test`. That
 * is much quicker than a census, but only a census shows that there is no such Klass.
 */
bool census_glimpse(const struct archive_set *archive, klass_test *test, const void *context);

/* A klass_test for the name `symbol`, as symbol_from_name() spells it. */
bool klass_has_symbol(const struct klass *klass, const void *symbol);

/* The last Klass that starts at or below `offset`, or NULL. */
const struct klass *census_at_or_below(const struct census *census, uint64_t offset);

/* The Klass that starts exactly at `offset`, or NULL. */
const struct klass *census_at(const struct census *census, uint64_t offset);

/*
 * The first Klass of this name after `previous`, which is NULL to start with; NULL if there is
 * none. Names need not be unique. Both "java.lang.Object" and "java/lang/Object" will do.
 */
const struct klass *census_find(const struct census *census, const char *name,
				const struct klass *previous);

/*
 * The size of a region that held only the Klasses, the base's included, as split mode would have
 * it: each rounded up to the Klass alignment. Unset if a size is not known.
 */
struct optional census_klass_region(const struct census *census);

/* The name in UTF-8, as Class.getName() gives it: "[Ljava.lang.String;". The caller frees it. */
char *klass_name(const struct klass *klass) __attribute__((returns_nonnull));

/* klass_layout.c. The census has the base's Klasses. A field with no single answer is left 0. */
void klass_layout_derive(struct census *census, const struct archive_set *archive,
			 const struct vtables *vtables);

/* Sets the size, if the layout tells it. It is an error if that is more than `room`. */
MUST_USE struct error *klass_measure(const struct klass_layout *layout,
				     const struct archive_set *archive, uint64_t room,
				     struct klass *klass);
