/* The layout is that of PKWARE's APPNOTE.TXT. Numbers are little-endian. */
#include "jdk/jar.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/range.h"
#include "base/reader.h"
#include "io/limits.h"

/* Signatures, sizes and offsets, with the names of the JDK's ZipConstants. */
enum { LOCSIG = 0x04034b50, LOCHDR = 30, LOCNAM = 26, LOCEXT = 28 };
enum { CENSIG = 0x02014b50, CENHDR = 46, CENFLG = 8, CENHOW = 10, CENSIZ = 20, CENLEN = 24 };
enum { CENNAM = 28, CENEXT = 30, CENCOM = 32, CENOFF = 42 };
enum { ENDSIG = 0x06054b50, ENDHDR = 22, ENDSIZ = 12, ENDOFF = 16, ENDCOM = 20 };
enum { ZIP64_LOCSIG = 0x07064b50, ZIP64_LOCHDR = 20, ZIP64_LOCOFF = 8, ZIP64_EXTID = 1 };
enum { ZIP64_ENDSIG = 0x06064b50, ZIP64_ENDSIZ = 40, ZIP64_ENDOFF = 48 };
enum { STORED = 0, DEFLATED = 8, ENCRYPTED = 1 };

enum { FIRST_READ_BYTES = 4096, MOST_DEFLATE_RATIO = 1032 };

struct jar {
	struct reader reader;
	struct range directory;
	uint64_t start; /* Of the first entry; a start script may precede it. */
	bool has_trailing_bytes;

	uint64_t entry, next; /* Offsets of headers in the directory. */
	char *name;	      /* Of the current entry. */
	z_stream inflater;    /* Its `state` is NULL until an entry needs it. */
};

static struct error *failure(const struct jar *jar, const char *cause)
{
	return error_input("%s: not a readable jar: %s", jar->reader.name, cause);
}

/* Takes the directory's place from the end record at `end`. False if that lies outside the file. */
static bool place_directory(struct jar *jar, uint64_t end)
{
	struct reader *reader = &jar->reader;
	uint64_t size = reader_u32(reader, end + ENDSIZ), offset = reader_u32(reader, end + ENDOFF);

	if (end >= ZIP64_LOCHDR && reader_u32(reader, end - ZIP64_LOCHDR) == ZIP64_LOCSIG) {
		uint64_t end64 = reader_u64(reader, end - ZIP64_LOCHDR + ZIP64_LOCOFF);

		if (end64 < end && reader_u32(reader, end64) == ZIP64_ENDSIG) {
			size = reader_u64(reader, end64 + ZIP64_ENDSIZ);
			offset = reader_u64(reader, end64 + ZIP64_ENDOFF);
			end = end64;
		}
	}
	if (size > end || offset > end - size)
		return false;
	jar->directory = range_at(end - size, size);
	jar->start = end - size - offset;
	return true;
}

/*
 * ZipFile.Source.findEND(). A record whose comment does not end the file may itself be text in a
 * comment, so it counts only if it leads to a directory and an entry.
 */
static bool find_directory(struct jar *jar)
{
	struct reader *reader = &jar->reader;

	for (uint64_t back = ENDHDR; back <= min_u64(reader->size, ENDHDR + UINT16_MAX); back++) {
		uint64_t end = reader->size - back;

		if (reader_u32(reader, end) != ENDSIG)
			continue;
		uint64_t comment = reader_u16(reader, end + ENDCOM);

		if (comment == back - ENDHDR)
			return place_directory(jar, end);
		if (place_directory(jar, end) &&
		    reader_u32(reader, jar->directory.start) == CENSIG &&
		    reader_u32(reader, jar->start) == LOCSIG)
			return jar->has_trailing_bytes = comment < back - ENDHDR;
	}
	return false;
}

static uint64_t entry_after(struct jar *jar, uint64_t entry)
{
	struct reader *reader = &jar->reader;

	return entry + CENHDR + reader_u16(reader, entry + CENNAM) +
	       reader_u16(reader, entry + CENEXT) + reader_u16(reader, entry + CENCOM);
}

/* ZipFile.Source.initCEN(): one bad entry makes the JDK refuse the whole jar. */
static struct error *check_directory(struct jar *jar)
{
	struct reader *reader = &jar->reader;

	for (uint64_t entry = jar->directory.start, next; entry < jar->directory.end;
	     entry = next) {
		unsigned method = reader_u16(reader, entry + CENHOW);

		next = entry_after(jar, entry);
		if (reader_u32(reader, entry) != CENSIG || next > jar->directory.end)
			return failure(jar, "its central directory is damaged");
		if (reader_u16(reader, entry + CENFLG) & ENCRYPTED)
			return failure(jar, "it has an encrypted entry");
		if (method != STORED && method != DEFLATED)
			return failure(jar, "an entry is neither stored nor deflated");
	}
	return NULL;
}

struct error *jar_create_in_memory(const char *name, const void *bytes, size_t size,
				   struct jar **result)
{
	struct jar *jar = *result = xcalloc(1, sizeof(*jar));

	jar->reader = (struct reader){ name, bytes, size };
	if (!find_directory(jar))
		return failure(jar, "it is no zip file, or is cut short");
	jar->next = jar->directory.start;
	return check_directory(jar);
}

struct error *jar_create(struct file *file, struct jar **jar)
{
	*jar = NULL;
	TRY(file->size ? file_map(file) : NULL);
	return jar_create_in_memory(file->name, file->mapped, file->size, jar);
}

void jar_destroy(struct jar *jar)
{
	if (!jar)
		return;
	inflateEnd(&jar->inflater);
	free(jar->name);
	free(jar);
}

void jar_destroy_indirect(struct jar **jar)
{
	jar_destroy(*jar);
}

static void move_to(struct jar *jar, uint64_t entry)
{
	size_t length = reader_u16(&jar->reader, entry + CENNAM);

	jar->entry = entry;
	text_replace(&jar->name,
		     xstrndup((const char *)jar->reader.bytes + entry + CENHDR, length));
}

const char *jar_next(struct jar *jar)
{
	if (jar->next >= jar->directory.end)
		return NULL;
	move_to(jar, jar->next);
	jar->next = entry_after(jar, jar->entry);
	return jar->name;
}

static bool find_entry(struct jar *jar, const char *name,
		       int (*compare)(const char *, const char *, size_t))
{
	struct reader *reader = &jar->reader;
	struct optional found = { 0 };
	size_t length = strlen(name);

	for (uint64_t entry = jar->directory.start; entry < jar->directory.end;
	     entry = entry_after(jar, entry)) {
		if (reader_u16(reader, entry + CENNAM) == length &&
		    !compare((const char *)reader->bytes + entry + CENHDR, name, length))
			found = optional_of(entry);
	}
	if (found.set)
		move_to(jar, found.value);
	return found.set;
}

bool jar_find(struct jar *jar, const char *name)
{
	return find_entry(jar, name, strncmp);
}

/* CENLEN, CENSIZ or CENOFF. Those that do not fit follow in the Zip64 field, in this order. */
static uint64_t wide_field(struct jar *jar, unsigned field)
{
	static const unsigned order[] = { CENLEN, CENSIZ, CENOFF };
	struct reader *reader = &jar->reader;
	uint64_t value = reader_u32(reader, jar->entry + field);
	uint64_t extra = jar->entry + CENHDR + reader_u16(reader, jar->entry + CENNAM);
	uint64_t end = extra + reader_u16(reader, jar->entry + CENEXT);

	while (value == UINT32_MAX && extra < end && reader_u16(reader, extra) != ZIP64_EXTID)
		extra += 4 + reader_u16(reader, extra + 2);
	if (value != UINT32_MAX || extra >= end)
		return value;
	for (size_t i = 0; order[i] != field; i++)
		extra += reader_u32(reader, jar->entry + order[i]) == UINT32_MAX ? 8 : 0;
	return reader_u64(reader, extra + 4);
}

/* The size that an entry claims is not trusted: the buffer grows with what really comes. */
static bool inflate_entry(struct jar *jar, const uint8_t *packed, uint64_t packed_size, size_t most,
			  char **bytes, size_t *size)
{
	z_stream *inflater = &jar->inflater;
	uint64_t claimed = min_u64(wide_field(jar, CENLEN), packed_size * MOST_DEFLATE_RATIO);
	int status = inflater->state ? inflateReset(inflater) : inflateInit2(inflater, -MAX_WBITS);

	inflater->next_in = packed;
	inflater->avail_in = (uInt)min_u64(packed_size, UINT32_MAX);
	while (status == Z_OK && *size < most) {
		size_t room = min_u64(max_u64(*size ?: claimed + 1, FIRST_READ_BYTES),
				      min_u64(most - *size, INT32_MAX));

		*bytes = allocated(realloc(*bytes, *size + room + 1));
		inflater->next_out = (uint8_t *)*bytes + *size;
		inflater->avail_out = (uInt)room;
		status = inflate(inflater, Z_FINISH);
		status = status == Z_BUF_ERROR && !inflater->avail_out ? Z_OK : status;
		*size += room - inflater->avail_out;
		(*bytes)[*size] = '\0';
	}
	return status == Z_OK || status == Z_STREAM_END;
}

struct error *jar_read_head(struct jar *jar, size_t most, char **bytes, size_t *size)
{
	struct reader *reader = &jar->reader;
	uint64_t header = add_saturated(jar->start, wide_field(jar, CENOFF));
	uint64_t packed_size = wide_field(jar, CENSIZ);
	const uint8_t *packed = NULL;

	*size = 0;
	*bytes = xcalloc(1, 1);
	if (reader_u32(reader, header) == LOCSIG)
		packed = reader_bytes(reader,
				      header + LOCHDR + reader_u16(reader, header + LOCNAM) +
					      reader_u16(reader, header + LOCEXT),
				      packed_size);
	if (packed && reader_u16(reader, jar->entry + CENHOW) == STORED) {
		*size = min_u64(packed_size, most);
		*bytes = memcpy(allocated(realloc(*bytes, *size + 1)), packed, *size);
		(*bytes)[*size] = '\0';
	} else if (!packed || !inflate_entry(jar, packed, packed_size, most, bytes, size)) {
		return error_input("%s: not a readable jar: its entry %s is damaged", reader->name,
				   jar->name);
	}
	return NULL;
}

struct error *jar_read(struct jar *jar, size_t limit, char **bytes, size_t *size)
{
	TRY(jar_read_head(jar, limit + 1, bytes, size));
	if (*size > limit)
		return error_input("%s: %s is larger than the limit of %s", jar->reader.name,
				   jar->name, size_label(limit).text);
	return NULL;
}

struct error *jar_manifest(struct jar *jar, char **manifest)
{
	size_t size;

	if (find_entry(jar, JAR_MANIFEST, strncasecmp))
		return jar_read(jar, LIMIT_MANIFEST_BYTES, manifest, &size);
	*manifest = xstrdup("");
	return NULL;
}

/* find_positions(), find_file() and parse_nv_pair() in libjli's parse_manifest.c */
const char *jar_launcher_fault(struct jar *jar, const char *manifest)
{
	if (jar->has_trailing_bytes)
		return "bytes follow its end record";
	if (!jar_find(jar, JAR_MANIFEST))
		return "it has no " JAR_MANIFEST ", in capitals";
	return manifest_suits_launcher(manifest) ? NULL : "a line of its manifest lacks \": \"";
}
