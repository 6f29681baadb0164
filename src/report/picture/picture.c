#include "report/picture/picture.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/space.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

enum { MAIN_BOX_COLUMNS = 32, SIDE_BOX_COLUMNS = 21, GAPS_KEPT = 5 };

#define KERNEL_ADDRESSES BIT(63) /* A map lists [vsyscall] up there. */

/* What occupies a part of the address space. */
struct box {
	enum part part;
	struct range range;
	uint64_t size;	  /* As stated, which for an archive includes the zone drawn beside it. */
	const char *name; /* Of an obstacle's first named mapping, without its directory. */
	uint64_t members; /* How many mappings an obstacle stands for. */
};

/* The boxes are disjoint, and in no order. */
struct boxes {
	struct arena *arena;
	struct box *items;
	size_t count;
};

static const struct box *boxes_at(const struct boxes *boxes, uint64_t address)
{
	for (size_t i = 0; i < boxes->count; i++) {
		if (range_contains(boxes->items[i].range, address))
			return &boxes->items[i];
	}
	return NULL;
}

/* Earlier boxes win where ranges overlap, which they do only at a range's start. */
static void add_box(struct boxes *boxes, enum part part, const char *name, struct range range)
{
	uint64_t size = range_size(range);

	for (const struct box *other; (other = boxes_at(boxes, range.start));)
		range.start = other->range.end;
	if (!range_is_empty(range))
		*ARENA_APPEND(boxes->arena, boxes->items, boxes->count) =
			(struct box){ part, range, size, name, .members = 1 };
}

/* The heap, and the parts of `layout`. */
static void boxes_add_jvm(struct boxes *boxes, const struct value *report)
{
	struct range archive = value_range(report, "layout.archive");
	struct range class_space = value_range(report, "layout.class_space");
	struct range klasses = range_intersect(archive, value_range(report, "layout.klass_range"));
	bool split = !range_is_empty(class_space) && class_space.start < archive.start;

	add_box(boxes, PART_ZONE, value_has(report, "title") ? "prot. zone" : "protection zone",
		value_range(report, "layout.protection_zone"));
	if (split) {
		add_box(boxes, PART_ARCHIVE, "Klass region", klasses);
		add_box(boxes, PART_ARCHIVE, "archive, rest",
			(struct range){ klasses.end, archive.end });
	} else {
		add_box(boxes, PART_ARCHIVE, "CDS archive", archive);
	}
	add_box(boxes, PART_CLASS_SPACE, "class space", class_space);
	if (!range_is_empty(archive))
		add_box(boxes, PART_GAP, "gap", (struct range){ archive.end, class_space.start });
	if (value_has(report, "heap.start"))
		add_box(boxes, PART_HEAP, "Java heap",
			range_at(value_number(report, "heap.start"),
				 value_number(report, "heap.size")));
}

/* Obstacles with a narrower gap between them than this are drawn as one. */
static uint64_t narrowest_gap_kept(const struct space *space)
{
	uint64_t widest[GAPS_KEPT] = { 0 }; /* Descending. */

	for (size_t i = 1; i < space->count; i++) {
		uint64_t gap = space->mappings[i].range.start - space->mappings[i - 1].range.end;

		for (size_t rank = 0; rank < GAPS_KEPT; rank++) {
			uint64_t displaced = min_u64(gap, widest[rank]);

			widest[rank] = max_u64(gap, widest[rank]);
			gap = displaced;
		}
	}
	/* Wider than the last of the widest, so that a thousand equal gaps do not all stay. */
	return widest[GAPS_KEPT - 1] + 1;
}

static bool has_landmark(struct range gap, const uint64_t *landmarks, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (gap.start <= landmarks[i] && landmarks[i] <= gap.end)
			return true;
	}
	return false;
}

/*
 * Those parts of `mappings` that are not boxes yet. A process has hundreds, so neighbours are
 * merged, except across the widest gaps and across any of the `landmarks`.
 */
static void boxes_add_obstacles(struct boxes *boxes, const struct value *mappings,
				const uint64_t *landmarks, size_t landmark_count)
{
	CLEANUP(space_deinit) struct space space = { 0 };
	const struct boxes jvm = *boxes;
	struct box *box = NULL;

	for (size_t i = 0; i < jvm.count; i++)
		space_occupy(&space, jvm.items[i].range, "");
	value_for_each (mapping, mappings) {
		if (value_number(mapping, "start") < KERNEL_ADDRESSES)
			space_occupy(&space, value_range(mapping, ""),
				     value_text(mapping, "name") ?: "");
	}
	uint64_t kept = narrowest_gap_kept(&space);

	for (size_t i = 0; i < space.count; i++) {
		const struct mapping *mapping = &space.mappings[i];
		struct range gap = { box ? box->range.end : 0, mapping->range.start };
		const char *slash = strrchr(mapping->name, '/');

		if (boxes_at(&jvm, mapping->range.start))
			continue;
		if (!box || range_size(gap) >= kept ||
		    has_landmark(gap, landmarks, landmark_count)) {
			box = ARENA_APPEND(boxes->arena, boxes->items, boxes->count);
			*box = (struct box){ PART_OBSTACLE, mapping->range, .name = "" };
		}
		box->range.end = mapping->range.end;
		box->size = range_size(box->range);
		box->members++;
		if (!*box->name)
			box->name = arena_text(boxes->arena, slash ? slash + 1 : mapping->name);
	}
}

/* How many bytes of UTF-8 `text` fit into `columns`. */
static int bytes_within(const char *text, size_t columns)
{
	size_t used = 0;
	int length = 0;

	for (; text[length]; length++) {
		unsigned char byte = (unsigned char)text[length];

		used += byte < 0x80 ? 1 : byte >= 0xc0 ? 2 + (byte >= 0xf0) : 0;
		if (used > columns)
			break;
	}
	return length;
}

/* Printable, and cut to `columns` even if every character beyond ASCII takes two. */
static struct label box_name(const struct box *box, unsigned columns)
{
	AUTO_FREE char *name = unicode_printable(box->name);
	struct label more = label_if(box->members > 1, " +%" PRIu64 " more", box->members - 1);

	if (!*name)
		return box->members > 1 ? label_format("%" PRIu64 " mappings", box->members)
					: label_format("a mapping");
	size_t room = subtract_saturated(columns, strlen(more.text));

	if (!name[bytes_within(name, room)])
		return label_format("%s%s", name, more.text);
	return label_format("%.*s..%s", bytes_within(name, subtract_saturated(room, 2)), name,
			    more.text);
}

static void add_bracket(struct panel *panel, enum part part, struct range range, struct label text)
{
	if (!range_is_empty(range))
		*ARENA_APPEND(panel->arena, panel->brackets, panel->bracket_count) =
			(struct bracket){ part, range, text };
}

static void add_range_brackets(struct panel *panel, const struct value *layout)
{
	struct range klass = value_range(layout, "klass_range");
	struct range encoding = value_range(layout, "encoding_range");
	const char *word = panel->title ? "" : " range";

	add_bracket(panel, PART_KLASS_RANGE, klass,
		    label_format("Klass%s %s", word, size_label(range_size(klass)).text));
	add_bracket(panel, PART_ENCODING_RANGE, encoding,
		    label_format("%s%s %s", panel->title ? "reach" : "encoding", word,
				 size_label(range_size(encoding)).text));
}

/* Attempts that the JVM never comes to are left out. */
static void add_windows(struct panel *panel, const struct value *report)
{
	struct range space = value_range(report, "address_space");

	value_for_each (attempt, value_find(report, "attempts")) {
		struct range window = { value_number(attempt, "from"),
					value_number(attempt, "to") };
		bool fallback =
			value_number(attempt, "cds") != value_number(report, "attempts.0.cds");

		if (value_has(attempt, "result") ? value_is(attempt, "result", "not-reached")
						 : value_real(attempt, "reach_probability") == 0)
			continue;
		if (!range_is_empty(space))
			window = value_has(attempt, "to") ? range_intersect(window, space) : space;
		add_bracket(
			panel, PART_WINDOW, window,
			label_format("try %s%s: %s", value_text(attempt, "name"),
				     fallback ? ", no CDS" : "",
				     text_fill(attempt, "{probability}{result=chosen? (won)}")));
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The ends of all boxes and brackets, ascending and each once. The caller frees them. */
static uint64_t *collect_addresses(const struct panel *panel, const struct boxes *boxes,
				   size_t *count)
{
	size_t all = 2 * (boxes->count + panel->bracket_count);
	uint64_t *addresses = xcalloc(all, sizeof(*addresses));

	for (size_t i = 0; 2 * i < all; i++) {
		struct range range = i < boxes->count ? boxes->items[i].range
						      : panel->brackets[i - boxes->count].range;

		addresses[2 * i] = range.start;
		addresses[2 * i + 1] = range.end;
	}
	qsort(addresses, all, sizeof(*addresses), compare_addresses);
	*count = 0;
	for (size_t i = 0; i < all; i++) {
		if (!*count || addresses[i] != addresses[*count - 1])
			addresses[(*count)++] = addresses[i];
	}
	return addresses;
}

/* "+1G+4K", where "+1.0G" would look like the row above it. */
static struct label offset_label(uint64_t offset)
{
	uint64_t whole = align_down(offset, MIB(1)), rest = offset - whole;

	if (whole && rest && rest <= KIB(64))
		return label_format("+%s+%s", size_label(whole).text, size_label(rest).text);
	return label_format("+%s", size_label(offset).text);
}

static void add_address_row(struct panel *panel, uint64_t address, uint64_t origin,
			    const struct box *box, bool is_edge)
{
	for (size_t i = 0; i < panel->bracket_count; i++) {
		if (panel->brackets[i].range.start == address)
			panel->brackets[i].first_row = panel->row_count;
		if (panel->brackets[i].range.end == address)
			panel->brackets[i].last_row = panel->row_count;
	}
	*ARENA_APPEND(panel->arena, panel->rows, panel->row_count) = (struct picture_row){
		.is_address = true,
		.is_edge = is_edge,
		.part = box ? box->part : PART_FREE,
		.text = panel->title ? offset_label(address - origin)
				     : label_format("0x%" PRIx64, address),
	};
}

/* One row, and one more for each further bracket that begins here and needs room for its text. */
static void add_stretch(struct panel *panel, uint64_t address, struct picture_row first)
{
	size_t row = panel->row_count;

	*ARENA_APPEND(panel->arena, panel->rows, panel->row_count) = first;
	for (size_t i = 0; i < panel->bracket_count; i++) {
		if (panel->brackets[i].range.start != address)
			continue;
		if (row == panel->row_count)
			ARENA_APPEND(panel->arena, panel->rows, panel->row_count)->part =
				first.part;
		panel->brackets[i].text_row = row;
		panel->rows[row++].named = &panel->brackets[i];
	}
}

static void add_rows(struct panel *panel, const struct boxes *boxes, const char *vacancy)
{
	size_t count;
	AUTO_FREE uint64_t *addresses = collect_addresses(panel, boxes, &count);
	const struct box *previous = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct box *box = boxes_at(boxes, addresses[i]);
		struct picture_row row = { .part = box ? box->part : PART_FREE };

		add_address_row(panel, addresses[i], addresses[0], box, box != previous);
		if (i + 1 == count)
			break;
		if (!box) {
			row.text = label_format("%s", vacancy);
			row.size = size_label(addresses[i + 1] - addresses[i]);
		} else if (box != previous) {
			row.size = size_label(box->size);
			row.text = box_name(box, panel->box_columns -
							 (unsigned)strlen(row.size.text) - 3);
		}
		add_stretch(panel, addresses[i], row);
		previous = box;
	}
}

static bool lane_is_taken(const struct panel *panel, const struct bracket *bracket)
{
	for (const struct bracket *other = panel->brackets; other < bracket; other++) {
		if (other->lane == bracket->lane && other->first_row <= bracket->last_row &&
		    bracket->first_row <= other->last_row)
			return true;
	}
	return false;
}

static void measure(struct panel *panel)
{
	for (size_t i = 0; i < panel->bracket_count; i++) {
		struct bracket *bracket = &panel->brackets[i];

		while (lane_is_taken(panel, bracket))
			bracket->lane++;
		panel->lanes = (unsigned)max_u64(panel->lanes, bracket->lane + 1);
		panel->text_columns =
			(unsigned)max_u64(panel->text_columns, strlen(bracket->text.text));
	}
	for (size_t i = 0; i < panel->row_count; i++) {
		if (panel->rows[i].is_address)
			panel->address_columns = (unsigned)max_u64(
				panel->address_columns, strlen(panel->rows[i].text.text));
	}
}

/* `source` is the report, or one of its alternatives. */
static void panel_init(struct panel *panel, const struct value *source)
{
	struct boxes boxes = { source->arena };
	bool map_known = value_has(source, "address_space") || value_number(source, "mappings");
	size_t count;

	panel->arena = source->arena;
	panel->title = value_text(source, "title");
	panel->box_columns = panel->title ? SIDE_BOX_COLUMNS : MAIN_BOX_COLUMNS;
	add_range_brackets(panel, value_find(source, "layout"));
	add_windows(panel, source);
	boxes_add_jvm(&boxes, source);

	AUTO_FREE uint64_t *landmarks = collect_addresses(panel, &boxes, &count);

	boxes_add_obstacles(&boxes, value_find(source, "mappings"), landmarks, count);
	add_rows(panel, &boxes, map_known ? "free" : panel->title ? "" : "not known");
	measure(panel);
}

static void add_note(struct picture *picture, const struct value *report, const char *template)
{
	picture->notes[picture->note_count++] = text_fill(report, template);
}

struct picture picture_of(const struct value *report)
{
	struct picture picture = { 0 };
	size_t side = 0;

	panel_init(&picture.main, report);
	value_for_each (alternative, value_find(report, "alternatives")) {
		if (side < ARRAY_LENGTH(picture.alternatives))
			panel_init(&picture.alternatives[side++], alternative);
	}
	if (!picture.main.row_count)
		add_note(&picture, report, "There is nothing to draw: no address is known.");
	else
		add_note(&picture, report,
			 "Not to scale.{layout.basis=example? The layout is one example of many.}"
			 "{attempts? A try shows its window and the share of starts that end "
			 "there.}");
	if (value_number(report, "heap.size") && !value_has(report, "heap.start"))
		add_note(&picture, report,
			 "The heap ({heap.size}) is not shown: the OS chooses its place.");
	if (side)
		add_note(&picture, report,
			 "Offsets count from the encoding base; reach is the encoding range. "
			 "Split mode is {split_mode.status}.");
	return picture;
}
