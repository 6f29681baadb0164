/* --format svg for `size`: a rectangle for each row, whose area is its share of the file. */
#include <inttypes.h>

#include "base/alloc.h"
#include "report/format/markup.h"
#include "report/format/text.h"
#include "report/size_report.h"

/* In pixels. No common monospace face is wider than CHARACTER at this size. */
enum {
	WIDTH = 1200,
	HEIGHT = 720,
	TITLE = 28,
	FONT = 11,
	CHARACTER = 7,
	LINE = 15,
	PAD = 3,
	LEAST_AREA = 64, /* Rows that would get less are drawn as one. */
};

static const char *const paints[] = { "#c2dcf7", "#c3e8c8", "#f5dfb0", "#e0cdf5",
				      "#b9e7e8", "#f7cfe3", "#e3e8b0" };
static const char neutral[] = "#e7e9ec", grown[] = "#f7c1bd", shrunk[] = "#c3e8c8";

struct rect {
	double x, y, width, height;
};

struct tile {
	const struct value *row; /* NULL for the rest. */
	uint64_t size;
	struct rect box;
};

static int by_size(const void *left, const void *right)
{
	const struct tile *a = left, *b = right;

	return compare_u64(b->size, a->size)
		       ?: strcmp(value_text(a->row, "name"), value_text(b->row, "name"));
}

/* How far from a square the worst tile of a strip is: 1 at best. All but `side` are areas. */
static double worst_aspect(double side, double strip, double largest, double smallest)
{
	double squared = strip * strip / (side * side);

	return largest / squared > squared / smallest ? largest / squared : squared / smallest;
}

/*
 * A squarified treemap: strips are cut off the shorter side of what is left, and a strip takes
 * tiles for as long as that makes them squarer.
 */
static void lay_out(struct tile *tiles, size_t count, struct rect free, double pixels_per_byte)
{
	for (size_t first = 0, end; first < count; first = end) {
		bool upright = free.width >= free.height;
		double side = upright ? free.height : free.width;
		double largest = (double)tiles[first].size * pixels_per_byte, strip = 0, worst = 0;

		for (end = first; end < count; end++) {
			double area = (double)tiles[end].size * pixels_per_byte;
			double aspect = worst_aspect(side, strip + area, largest, area);

			if (end > first && (aspect > worst || !tiles[end].row))
				break;
			strip += area;
			worst = aspect;
		}
		double depth = strip / side, along = 0;

		for (size_t i = first; i < end; i++) {
			double length = (double)tiles[i].size * pixels_per_byte / depth;

			tiles[i].box =
				upright ? (struct rect){ free.x, free.y + along, depth, length }
					: (struct rect){ free.x + along, free.y, length, depth };
			along += length;
		}
		*(upright ? &free.x : &free.y) += depth;
		*(upright ? &free.width : &free.height) -= depth;
	}
}

/* As much of `text` as fits: the start of a jar's name, and the end of any other. */
static void draw_label(FILE *out, struct rect box, unsigned line, const char *text)
{
	size_t room = box.width > 2 * PAD ? (size_t)(box.width - 2 * PAD) / CHARACTER : 0;
	bool cut = strlen(text) > room;

	if (box.height < LINE * (line + 1) || (cut && (room < 6 || line)))
		return;
	bool cut_end = cut && has_suffix(text, ".jar"), cut_start = cut && !cut_end;
	const char *at = text + (cut_end ? room - 1 : cut_start ? strlen(text) - room + 1 : 0);

	while ((*at & 0xc0) == 0x80)
		at++;
	AUTO_FREE char *shown = cut_end ? xstrndup(text, (size_t)(at - text)) : xstrdup(at);

	fprintf(out, "<text x=\"%.1f\" y=\"%.1f\">%s", box.x + PAD, box.y + LINE * line + FONT + 1,
		cut_start ? "&#8230;" : "");
	print_escaped(out, xml_escape, shown);
	fputs(cut_end ? "&#8230;</text>" : "</text>", out);
}

static void draw_rows(FILE *out, const struct value *rows, struct rect box, const char *inherited);

static void draw_tile(FILE *out, const struct tile *tile, const char *name, const char *paint)
{
	const struct value *inner = value_find(tile->row, "rows");
	int64_t change = (int64_t)value_number(tile->row, "change");
	struct rect box = tile->box;
	struct label size = label_format("%s%s%s", size_label(tile->size).text, change ? ", " : "",
					 change ? change_label(change).text : "");

	if (value_has(tile->row, "change"))
		paint = change > 0 ? grown : change < 0 ? shrunk : neutral;
	fputs("<g><title>", out);
	print_escaped(out, xml_escape, name);
	fprintf(out,
		": %s</title><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
		"fill=\"%s\"/>",
		size.text, box.x, box.y, box.width, box.height, paint);
	draw_label(out, box, 0, name);
	if (inner && inner->number > 1 && box.height > 3 * LINE && box.width > 3 * LINE)
		draw_rows(out, inner,
			  (struct rect){ box.x + PAD, box.y + LINE, box.width - 2 * PAD,
					 box.height - LINE - PAD },
			  paint);
	else
		draw_label(out, box, 1, size.text);
	fputs("</g>\n", out);
}

/* `inherited` is the paint of the enclosing tile, or NULL. */
static void draw_rows(FILE *out, const struct value *rows, struct rect box, const char *inherited)
{
	AUTO_FREE struct tile *tiles = xcalloc(rows->number + 1, sizeof(*tiles));
	uint64_t total = 0, rest = 0, hidden = 0;
	size_t count = 0;

	value_for_each (row, rows)
		total += value_number(row, "size");
	double pixels_per_byte = box.width * box.height / (double)total;

	value_for_each (row, rows) {
		uint64_t size = value_number(row, "size");

		if ((double)size * pixels_per_byte >= LEAST_AREA) {
			tiles[count++] = (struct tile){ row, size };
		} else if (size) {
			rest += size;
			hidden++;
		}
	}
	qsort(tiles, count, sizeof(*tiles), by_size);
	if (rest)
		tiles[count++].size = rest;
	lay_out(tiles, count, box, pixels_per_byte);
	for (size_t i = 0; i < count; i++) {
		struct label others = label_format("[%" PRIu64 " more]", hidden);
		const char *name = value_text(tiles[i].row, "name") ?: others.text;

		draw_tile(out, &tiles[i], name,
			  inherited
				  ?: *name == '[' ? neutral
						  : paints[i % ARRAY_LENGTH(paints)]);
	}
}

void render_treemap(FILE *out, const struct value *report)
{
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\">\n<style>text{font:%dpx 'DejaVu Sans Mono',Menlo,Consolas,"
		"monospace;fill:#1f2328}g rect{stroke:#59636e;stroke-width:.5}</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
		"<text x=\"%d\" y=\"%d\" style=\"font-weight:bold\">",
		WIDTH, TITLE + HEIGHT, WIDTH, TITLE + HEIGHT, FONT, PAD, (TITLE + FONT) / 2);
	print_escaped(out, xml_escape, value_text(report, "input"));
	text_show(out, report,
		  ": {file_size} by {by.0}{baseline?; red grew, and green shrank}</text>\n");
	draw_rows(out, value_find(report, "rows"), (struct rect){ 0, TITLE, WIDTH, HEIGHT }, NULL);
	fputs("</svg>\n", out);
	text_findings_aside(report);
}
