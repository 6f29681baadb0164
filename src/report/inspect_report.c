#include "report/inspect_report.h"

#include <inttypes.h>
#include <time.h>

#include "analysis/inspect/ranking.h"
#include "base/alloc.h"
#include "jdk/archive/contents.h"
#include "jdk/archive/symbol.h"
#include "report/common.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

static void put_crc(struct value *record, uint32_t stored, struct crc_check check)
{
	value_put_format(record, "crc", "0x%08" PRIx32, stored);
	value_put_tristate(record, "intact", check.intact);
}

/* What can be said of any file with an archive's magic number. */
static void put_identity(struct value *report, const struct inspection *inspection)
{
	const struct archive_header *header = &inspection->file->header;
	const char *ident = header->archive.ident;
	struct target target = { 0 };

	error_destroy(target_parse_ident(ident, &target));
	value_put_name(report, "kind", archive_kind_name(header->archive.kind));
	value_put_nonzero(report, "format_version", VALUE_COUNT, header->version);
	value_put_text(report, "build", *ident ? ident : NULL);
	report_put_target(report, &target, 0);
	value_put_name(report, "byte_order", header->big_endian ? "big" : "little");
	value_put_size(report, "file_size", header->file_size);
	value_put_tristate(report, "intact", inspection->intact);

	struct value *record = value_put_record(report, "header");

	value_put_nonzero(record, "size", VALUE_SIZE, header->header_size);
	put_crc(record, archive_stored_crc(header), inspection->verification.header);
}

static const char *heap_objects(const struct archive_header *header)
{
	for (unsigned i = 0; i < header->region_count; i++) {
		if (header->regions[i].is_heap && header->regions[i].used)
			return header->archive.streamed_heap ? "streamed" : "mapped";
	}
	return "none";
}

static void put_fields(struct value *report, const struct archive_header *header)
{
	AUTO_STRINGS struct strings flags = { 0 }, needed = { 0 };
	const struct cds_archive *archive = &header->archive;

	value_put_count(report, "word_size", header->format->word_bytes);
	value_put_address(report, "requested_base", archive->requested_base);
	value_put_size(report, "mapped_size", archive->mapped_size);
	value_put_size(report, "region_alignment", archive->alignment);
	report_put_encoding(
		value_put_record_if(report, "encoding", archive->compressed_class_pointers),
		header->encoding, true);
	value_put_bool(report, "compact_headers", archive->compact_headers);
	value_put_bool(report, "compressed_oops", archive->compressed_oops);
	value_put_bool(report, "compressed_class_pointers", archive->compressed_class_pointers);
	value_put_bool(report, "compact_strings", archive->compact_strings);
	value_put_size(report, "object_alignment", archive->object_alignment);
	value_put_size(report, "max_heap_size", archive->max_heap_size);
	value_put_tristate(report, "aot_linked_classes", archive->aot_linked);
	value_put_name(report, "heap_objects", heap_objects(header));
	archive_dump_flags(header, &flags);
	value_put_strings(report, "flags", &flags);
	archive_needed_flags(archive, &archive->target, &needed);
	value_put_strings(report, "needed_flags", &needed);
}

/* The keys of put_fields(), for a header that cannot be trusted. */
static void put_no_fields(struct value *report)
{
	static const char *const keys[] = { "word_size",       "requested_base",
					    "mapped_size",     "region_alignment",
					    "encoding",	       "compact_headers",
					    "compressed_oops", "compressed_class_pointers",
					    "compact_strings", "object_alignment",
					    "max_heap_size",   "aot_linked_classes",
					    "heap_objects",    "flags",
					    "needed_flags" };

	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
		value_put_null(report, keys[i]);
}

/* What makes a start faster, and what usually costs an archive each of those. */
static void put_contents(struct value *report, const struct inspection *inspection)
{
	const struct archive_header *header = &inspection->file->header;
	const struct {
		const char *name, *lost_by;
		enum tristate present;
		bool any_archive; /* Else only an AOT cache usually has it. */
	} parts[] = {
		{ "AOT-linked classes", AOT_LINKING_OBSTACLES, header->archive.aot_linked },
		{ "method profiles", "-Xint, no AOT-linked classes, or a JDK before 25",
		  inspection->has_profiles },
		{ "heap objects",
		  "a dynamic dump, ZGC before JDK 26, or any collector but G1 before JDK 24",
		  tristate_of(strcmp(heap_objects(header), "none") != 0), .any_archive = true },
		{ "AOT code",
		  "-XX:-AOTAdapterCaching, -XX:-AOTClassLinking, ZGC before JDK 26, or a build of "
		  "the JDK that stores none, such as any before 25",
		  tristate_of(archive_has_code(header)) },
	};
	struct value *list = value_put_list(report, "contents");

	for (size_t i = 0; header->stage == HEADER_SOUND && i < ARRAY_LENGTH(parts); i++) {
		struct value *record = value_put_record(list, NULL);
		bool needs_cache = !parts[i].any_archive &&
				   !archive_file_is_aot_cache(inspection->file) &&
				   header->archive.kind != ARCHIVE_AOT_CONFIGURATION;

		value_put_name(record, "name", parts[i].name);
		value_put_tristate(record, "present", parts[i].present);
		value_put_name(record, "lost_by",
			       needs_cache ? "a CDS dump instead of an AOT cache"
					   : parts[i].lost_by);
	}
}

static const char *region_holds(const struct region *region)
{
	/* The names of heap regions vary. */
	static const struct purpose {
		const char *name, *holds;
	} purposes[] = {
		{ "rw", "writable metadata" },
		{ "ro", "read-only metadata" },
		{ "bm", "pointer bitmaps" },
		{ "ac", "AOT code" },
	};
	const struct purpose *purpose = FIND_NAMED(purposes, region->name);

	return purpose ? purpose->holds : "heap objects";
}

static void put_regions(struct value *report, const struct inspection *inspection)
{
	const struct archive_header *header = &inspection->file->header;
	struct value *list = value_put_list(report, "regions");

	for (unsigned i = 0; header->stage == HEADER_SOUND && i < header->region_count; i++) {
		const struct region *region = &header->regions[i];
		struct optional address = {
			i == REGION_RW || i == REGION_RO,
			add_saturated(header->archive.requested_base, region->mapping_offset),
		};

		if (!region->used)
			continue;
		struct value *record = value_put_record(list, NULL);

		value_put_name(record, "name", region->name);
		value_put_name(record, "holds", region_holds(region));
		value_put_count(record, "file_offset", region->file_offset);
		value_put_size(record, "size", region->used);
		value_put_size(record, "missing", archive_missing_bytes(header, region));
		value_put_optional(record, "address", VALUE_ADDRESS, address);
		put_crc(record, region->crc, inspection->verification.regions[i]);
	}
}

static void put_base(struct value *report, const struct archive_set *archive)
{
	const struct archive_header *header = &archive->top.header;
	bool has_base = header->stage == HEADER_SOUND && header->archive.kind == ARCHIVE_DYNAMIC;
	struct value *record = value_put_record_if(report, "base", has_base);

	if (!has_base)
		return;
	value_put_text(record, "name", archive_base_name(header));
	value_put_text(record, "path", archive->base.path);
	value_put_size(record, "mapped_size", header->archive.mapped_start);
	value_put_format(record, "crc", "0x%08" PRIx32, header->archive.base_crcs.header);
}

static void put_class_path(struct value *report, const struct class_path *class_path)
{
	struct value *list =
		value_put(report, "class_path", class_path->count ? VALUE_LIST : VALUE_NULL);

	for (size_t i = 0; i < class_path->count; i++) {
		const struct path_entry *entry = &class_path->entries[i];
		struct value *record = value_put_record(list, NULL);
		bool is_file = entry->type == PATH_FILE, named = entry->group != PATH_MODULES_FILE;

		value_put_text(record, "path", named ? entry->path : NULL);
		value_put_name(record, "group", path_group_name(entry->group));
		value_put_name(record, "type", path_type_name(entry->type));
		value_put_bool(record, "from_manifest", entry->from_manifest);
		value_put_known(record, "size", VALUE_SIZE, is_file, entry->size);
		value_put_known(record, "mtime", VALUE_COUNT, is_file && named, entry->mtime);
	}
}

static void put_code(struct value *report, const struct cds_archive *archive)
{
	static const char *const kinds[] = {
		[CODE_ADAPTER] = "adapters",
		[CODE_SHARED] = "shared",
		[CODE_STUB] = "stubs",
		[CODE_C1] = "c1",
		[CODE_C2] = "c2",
	};
	const struct aot_code *code = &archive->code;
	struct value *record = value_put_record_if(report, "aot_code", code->size);
	struct value *needs = value_put_list(record, "needs");

	for_each_feature (bit, code->needs)
		value_put_name(needs, NULL, archive->target.cpu->isa->features[bit].name);
	value_put_bool(record, "needs_known", code->needs_known);
	value_put_bool(record, "compared", code->is_compared);
	for (enum code_kind kind = 0; kind < CODE_KIND_COUNT; kind++)
		value_put_known(record, kinds[kind], VALUE_COUNT, code->counted,
				code->counts[kind]);
}

static void put_ranking(struct value *record, const struct ranking *ranking, size_t most)
{
	struct value *klasses = value_put_list(record, "largest");
	struct value *packages = value_put_list(record, "packages");

	for (size_t i = 0; i < min_u64(most, ranking->klass_count) && ranking->klasses[i].size;
	     i++) {
		const struct klass *klass = &ranking->klasses[i];
		struct value *item = value_put_record(klasses, NULL);
		AUTO_FREE char *name = klass_name(klass);

		value_put_text(item, "name", name);
		value_put_address(item, "offset", klass->offset);
		value_put_size(item, "size", klass->size);
	}
	for (size_t i = 0; i < min_u64(most, ranking->package_count); i++) {
		const struct package *package = &ranking->packages[i];
		struct value *item = value_put_record(packages, NULL);
		AUTO_FREE char *name = symbol_to_name(package->symbol, package->symbol_length);

		value_put_text(item, "name", name);
		value_put_count(item, "count", package->count);
		value_put_known(item, "bytes", VALUE_SIZE, ranking->bytes.set, package->bytes);
	}
}

static void put_census(struct value *report, const struct census *census, size_t most)
{
	CLEANUP(ranking_deinit) struct ranking ranking = { 0 };
	struct value *record = value_put_record_if(report, "klasses", census->count);

	if (!census->count)
		return;
	const struct klass *highest = &census->klasses[census->count - 1];

	ranking_init(&ranking, census);
	value_put_count(record, "count", ranking.klass_count);
	value_put_optional(record, "bytes", VALUE_SIZE, ranking.bytes);
	value_put_count(record, "package_count", ranking.package_count);
	value_put_count(record, "base_count", census->base_count);
	value_put_size(record, "alignment", census->alignment);
	value_put_known(record, "reach", VALUE_SIZE, highest->size,
			highest->offset + highest->size);
	value_put_optional(record, "klass_region", VALUE_SIZE, census_klass_region(census));
	value_put_text(record, "klass_region_status", "proposed in JDK-8377137; no JDK ships it");
	put_ranking(record, &ranking, most);
}

struct value *report_inspection(const char *operand, const struct inspection *inspection,
				size_t most)
{
	const struct archive_header *header = &inspection->file->header;
	struct value *report = report_create("inspect", operand);

	put_identity(report, inspection);
	if (header->stage == HEADER_SOUND)
		put_fields(report, header);
	else
		put_no_fields(report);
	put_contents(report, inspection);
	put_regions(report, inspection);
	put_code(report, &header->archive);
	put_base(report, &inspection->archives);
	put_class_path(report, &inspection->file->class_path);
	put_census(report, &inspection->archives.census, most);
	report_finish(report, &inspection->findings, NULL);
	return report;
}

void klass_rows_heading(FILE *out)
{
	fputs("offset\taddress\tsize\tkind\tname\tarchive\n", out);
}

void klass_rows_print(FILE *out, const struct inspection *inspection)
{
	const struct archive_file *top = inspection->file;
	const struct census *census = &inspection->archives.census;
	AUTO_FREE char *path = unicode_printable(top->path);

	for (size_t i = census->base_count; i < census->count; i++) {
		const struct klass *klass = &census->klasses[i];
		AUTO_FREE char *name = klass_name(klass);
		AUTO_FREE char *shown = unicode_printable(name);

		/* With a precision of 0, a size that is not known leaves its cell empty. */
		fprintf(out, "0x%" PRIx64 "\t0x%" PRIx64 "\t%.0" PRIu32 "\t%s\t%s\t%s\n",
			klass->offset, top->header.archive.requested_base + klass->offset,
			klass->size, metadata_kind_names[klass->kind], shown, path);
	}
}

/* What became of the CRC check of the header or a region. */
#define CRC "{crc}{missing? cut short|{intact? matches|{intact=false? DIFFERS}}}"

static void print_title(FILE *out, const struct value *report)
{
	const char *kind = value_is(report, "kind", "dynamic")		   ? "a dynamic archive"
			   : value_is(report, "kind", "aot-configuration") ? "an AOT configuration"
			   : value_number(report, "aot_linked_classes")
				   ? "an AOT cache or AOT-linked archive"
				   : "a static archive";

	text_paragraph(
		out, "", "%s is %s of %s.%s", value_text(report, "input"), kind,
		text_fill(value_find(report, "target"),
			  "{?JDK {release} on {os|unknown}-{cpu}|an unknown JDK}"),
		text_fill(report, "{intact? Its CRCs match.}{intact=false? It is not intact.}"));
}

static void print_base(FILE *out, const struct value *base)
{
	const char *path = value_text(base, "path");

	if (path && value_is(base, "name", path))
		text_show(out, base, "Base archive: \t{name}\n");
	else
		text_show(out, base,
			  "Base archive: \t{name|the JDK's default archive}"
			  "{?, found as {path}| (not found)}\n");
}

static void print_code(FILE *out, const struct value *code)
{
	uint64_t others = value_number(code, "shared") + value_number(code, "stubs") +
			  value_number(code, "c1") + value_number(code, "c2");
	struct label counts = label_format("%" PRIu64 " adapters and %" PRIu64 " other blobs",
					   value_number(code, "adapters"), others);
	const char *needs = value_number(code, "compared")
				    ? ", loaded only with exactly: {needs*, |}"
				    : ", for any processor{? with {needs*, }}";

	if (!value_number(code, "needs_known"))
		needs = "; what it needs could not be made out{?, beyond {needs*, }}";
	text_paragraph(out, "AOT code:     ", "%s%s",
		       value_has(code, "adapters") ? counts.text : "of an unknown layout",
		       text_fill(code, needs));
}

static void print_fields(FILE *out, const struct value *report)
{
	text_show(out, report,
		  "Mapped size:  \t{mapped_size}{?, with the {base.mapped_size} of its base}; "
		  "asks for {requested_base}, aligned to {region_alignment}\n");
	if (value_has(report, "base"))
		print_base(out, value_find(report, "base"));
	text_show(out, report,
		  "Klass IDs:    \t{encoding.bits} bits, shift {encoding.shift}\n"
		  "Heap objects: \t{heap_objects}\n");
	if (value_has(report, "aot_code"))
		print_code(out, value_find(report, "aot_code"));
	text_show(out, report,
		  "Dumped with:  \t{flags* }\n"
		  "A run needs:  \t{needed_flags* }\n");
	text_list(out, "\nContents\n", value_find(report, "contents"),
		  "  {name:-20}\t"
		  "{present?yes|{present=false?no; usually because of {lost_by}|not known}}\n");
	fputs("\nRegions\n  name holds               file offset     size        address  CRC\n",
	      out);
	text_list(out, "", value_find(report, "regions"),
		  "  {name:-4} {holds:-18} {file_offset:12x} {size:8} {address:14|-}  " CRC "\n");
}

static void print_path_entry(FILE *out, const struct value *entry)
{
	time_t mtime = (time_t)value_number(entry, "mtime");
	char when[32] = "";
	struct tm parts;

	if (value_has(entry, "mtime") && gmtime_r(&mtime, &parts))
		strftime(when, sizeof(when), ", %F %T UTC", &parts);
	text_paragraph(out, text_fill(entry, "  {path:-7?{group}|JDK}"), "%s%s%s)",
		       text_fill(entry, "{path|lib/modules} ({?{size:d} bytes|{type}}"), when,
		       text_fill(entry, "{from_manifest?; named by a manifest}"));
}

static void print_klasses(FILE *out, const struct value *klasses)
{
	text_show(out, klasses,
		  "\nKlasses:      \t{count}{?, {bytes} in all}"
		  "{base_count?; its base has {base_count} more}\n");
	if (value_has(klasses, "klass_region"))
		text_show(out, klasses,
			  "Spread over:  \tthe first {reach|-} of the mapping\n"
			  "Klass region: \t{klass_region}{base_count? with the base}, at an "
			  "alignment of {alignment:d} bytes, in split mode "
			  "({klass_region_status})\n");
	text_list(out, "\nLargest classes\n", value_find(klasses, "largest"),
		  "  {size:8}  \t{name}\n");
	text_list(out, text_fill(klasses, "\nLargest packages, of {package_count}\n"),
		  value_find(klasses, "packages"),
		  "  {bytes:8|-}  \t{name?{name}|the unnamed package} ({count})\n");
}

void render_inspect_text(FILE *out, const struct value *report)
{
	print_title(out, report);
	text_findings(out, report);
	text_show(out, report,
		  "\nBuild:        \t{build}\n"
		  "Format:       \tversion {format_version}, {word_size=8?64-bit, }"
		  "{word_size=4?32-bit, }{byte_order}-endian\n");
	text_show(out, value_find(report, "header"),
		  "Header:       \t{size:d} bytes, CRC " CRC "\n");
	text_show(out, report, "File size:    \t{file_size}\n");
	if (value_has(report, "mapped_size"))
		print_fields(out, report);
	text_show(out, report, "{class_path?\nClass path\n}");
	value_for_each (entry, value_find(report, "class_path"))
		print_path_entry(out, entry);
	if (value_has(report, "klasses"))
		print_klasses(out, value_find(report, "klasses"));
}
