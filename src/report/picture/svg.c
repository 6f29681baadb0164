/* The picture of a report as an SVG image. */
#include "base/alloc.h"
#include "report/format/markup.h"
#include "report/picture/picture.h"

/* In pixels. No common monospace face is wider than CHARACTER at this size. */
enum {
	FONT = 13,
	CHARACTER = 8,
	BASELINE = 4, /* From the middle of a line of text. */
	LINE = 18,
	ROW = 26,
	LANE = 14,
	PAD = 8,
	MARGIN = 20,
	LEAST_WIDTH = 640,
};

static const struct {
	const char *name, *light, *dark;
} paints[PART_COUNT] = {
	[PART_FREE] = { "free", "none", "none" },
	[PART_OBSTACLE] = { "obstacle", "#f5dfb0", "#5c4516" },
	[PART_HEAP] = { "heap", "#c3e8c8", "#1d4d2a" },
	[PART_ZONE] = { "zone", "#f7c1bd", "#70241f" },
	[PART_ARCHIVE] = { "archive", "#c2dcf7", "#1b4370" },
	[PART_GAP] = { "gap", "#e7e9ec", "#2b3038" },
	[PART_CLASS_SPACE] = { "class-space", "#e0cdf5", "#4a2f73" },
	[PART_ENCODING_RANGE] = { "encoding", "#0a6c7a", "#5fd0de" },
	[PART_KLASS_RANGE] = { "klass", "#7436c4", "#c9a4fa" },
	[PART_WINDOW] = { "window", "#9a5b00", "#f0b34e" },
};

static void print_theme(FILE *out, bool dark)
{
	const char *ink = dark ? "#e6edf3" : "#1f2328", *faint = dark ? "#9aa4af" : "#59636e";

	fprintf(out,
		".paper{fill:%s}text{fill:%s}text.faint{fill:%s}rect.box,path.rule{stroke:%s}\n",
		dark ? "#0d1117" : "#ffffff", ink, faint, faint);
	for (enum part part = 0; part < PART_COUNT; part++) {
		const char *name = paints[part].name,
			   *paint = dark ? paints[part].dark : paints[part].light;

		if (part < PART_ENCODING_RANGE)
			fprintf(out, "rect.%s{fill:%s}", name, paint);
		else
			fprintf(out, "path.%s{stroke:%s}text.%s{fill:%s}", name, paint, name,
				paint);
	}
	fputc('\n', out);
}

static void print_style(FILE *out)
{
	fprintf(out,
		"<style>\ntext{font:%dpx 'DejaVu Sans Mono',Menlo,Consolas,monospace}"
		"text.title{font-weight:bold}path{fill:none;stroke-width:1.5}"
		"path.rule{stroke-width:1}.fold{stroke-dasharray:2 "
		"4}.leader{stroke-width:1;stroke-dasharray:1 2}\n",
		FONT);
	print_theme(out, false);
	fputs("@media (prefers-color-scheme:dark){\n", out);
	print_theme(out, true);
	fputs("}\n</style>\n", out);
}

/* `y` is the middle of the line. */
static void draw_text(FILE *out, unsigned x, unsigned y, const char *anchor, const char *class,
		      const char *text)
{
	if (!*text)
		return;
	fprintf(out, "<text x=\"%u\" y=\"%u\" text-anchor=\"%s\" class=\"%s\">", x, y + BASELINE,
		anchor, class);
	print_escaped(out, xml_escape, text);
	fputs("</text>\n", out);
}

/* Wraps at blanks, or within a word that is too long. Returns the y below the text. */
static unsigned draw_paragraph(FILE *out, unsigned y, unsigned width, const char *class,
			       const char *text)
{
	size_t columns = (width - 2 * MARGIN) / CHARACTER;

	for (; *text; y += LINE) {
		const char *blank = strlen(text) > columns ? memrchr(text, ' ', columns + 1) : NULL;
		AUTO_FREE char *line = xstrndup(text, blank ? (size_t)(blank - text) : columns);

		draw_text(out, MARGIN, y + LINE / 2, "start", class, line);
		text += strlen(line) + (blank != NULL);
	}
	return y;
}

/* Where a panel is drawn. An address row is only a line, so it has no height. */
struct frame {
	const struct panel *panel;
	unsigned top, box_left, box_right, text_left, right;
};

static struct frame frame_at(const struct panel *panel, unsigned left, unsigned top)
{
	struct frame frame = { panel, top, left + panel->address_columns * CHARACTER + PAD };

	frame.box_right = frame.box_left + panel->box_columns * CHARACTER;
	frame.text_left = frame.box_right + (panel->lanes + 1) * LANE + PAD;
	frame.right = frame.text_left + panel->text_columns * CHARACTER;
	return frame;
}

static unsigned row_top(const struct frame *frame, size_t row)
{
	unsigned y = frame->top;

	for (size_t i = 0; i < row; i++)
		y += frame->panel->rows[i].is_address ? 0 : ROW;
	return y;
}

/* The box, or the folded stretch, from the address in row `first` to the next edge. */
static void draw_box(FILE *out, const struct frame *frame, size_t first)
{
	const struct panel *panel = frame->panel;
	size_t last = first + 1;

	while (last + 1 < panel->row_count && !panel->rows[last].is_edge)
		last++;
	unsigned top = row_top(frame, first), bottom = row_top(frame, last);

	if (panel->rows[first].part == PART_FREE)
		fprintf(out, "<path class=\"rule fold\" d=\"M%u %uV%uM%u %uV%u\"/>\n",
			frame->box_left, top, bottom, frame->box_right, top, bottom);
	else
		fprintf(out,
			"<rect class=\"box %s\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"/>\n",
			paints[panel->rows[first].part].name, frame->box_left, top,
			frame->box_right - frame->box_left, bottom - top);
}

static void draw_row(FILE *out, const struct frame *frame, size_t index)
{
	const struct picture_row *row = &frame->panel->rows[index];
	const char *class = row->part == PART_FREE ? "faint" : "name";
	unsigned y = row_top(frame, index);

	if (!row->is_address) {
		draw_text(out, frame->box_left + PAD, y + ROW / 2, "start", class, row->text.text);
		draw_text(out, frame->box_right - PAD, y + ROW / 2, "end", class, row->size.text);
		return;
	}
	if ((row->is_edge || !index) && index + 1 < frame->panel->row_count)
		draw_box(out, frame, index);
	draw_text(out, frame->box_left - PAD, y, "end", "address", row->text.text);
	fprintf(out, "<path class=\"rule\" d=\"M%u %uh%uM%u %uh%u\"/>\n", frame->box_left - PAD / 2,
		y, PAD, frame->box_right - PAD / 2, y, PAD);
}

static void draw_bracket(FILE *out, const struct frame *frame, const struct bracket *bracket)
{
	const char *class = paints[bracket->part].name;
	unsigned x = frame->box_right + (bracket->lane + 1) * LANE + 2;
	unsigned y = row_top(frame, bracket->text_row) + ROW / 2;

	fprintf(out, "<path class=\"%s\" d=\"M%u %uh%uV%uh-%u\"/>\n", class, x - PAD,
		row_top(frame, bracket->first_row), PAD, row_top(frame, bracket->last_row), PAD);
	fprintf(out, "<path class=\"%s leader\" d=\"M%u %uH%u\"/>\n", class, x, y,
		frame->text_left - PAD / 2);
	draw_text(out, frame->text_left, y, "start", class, bracket->text.text);
}

/* Returns the y below the panel. */
static unsigned draw_panel(FILE *out, const struct panel *panel, unsigned left, unsigned top)
{
	struct frame frame = frame_at(panel, left, top + (panel->title ? 2 * LINE : LINE));

	if (!panel->row_count)
		return top;
	if (panel->title)
		draw_text(out, left, top + LINE / 2, "start", "title", panel->title);
	for (size_t i = 0; i < panel->row_count; i++)
		draw_row(out, &frame, i);
	for (size_t i = 0; i < panel->bracket_count; i++)
		draw_bracket(out, &frame, &panel->brackets[i]);
	return row_top(&frame, panel->row_count) + ROW;
}

/* Returns the height. */
static unsigned draw_picture(FILE *out, const struct picture *picture, const char *title,
			     unsigned width, unsigned middle)
{
	unsigned y = draw_paragraph(out, MARGIN, width, "title", title);

	y = draw_panel(out, &picture->main, MARGIN, y);
	unsigned left_end = draw_panel(out, &picture->alternatives[0], MARGIN, y);

	y = (unsigned)max_u64(left_end, draw_panel(out, &picture->alternatives[1], middle, y));
	for (size_t i = 0; i < picture->note_count; i++)
		y = draw_paragraph(out, y, width, "faint", picture->notes[i]);
	return y + MARGIN;
}

void render_svg(FILE *out, const struct value *report)
{
	struct picture picture = picture_of(report);
	const char *title = value_text(report, "verdict") ?: "Address space";
	AUTO_FREE char *body = NULL;
	size_t length;
	unsigned middle = frame_at(&picture.alternatives[0], MARGIN, 0).right + 2 * MARGIN;
	unsigned right = (unsigned)max_u64(frame_at(&picture.main, MARGIN, 0).right,
					   frame_at(&picture.alternatives[1], middle, 0).right);
	unsigned width = (unsigned)max_u64(LEAST_WIDTH, right + MARGIN);

	/* The height has to be stated first, and is known last. */
	FILE *drawing = allocated(open_memstream(&body, &length));
	unsigned height = draw_picture(drawing, &picture, title, width, middle);

	fclose(drawing);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" viewBox=\"0 "
		"0 %u %u\" role=\"img\">\n<title>",
		width, height, width, height);
	print_escaped(out, xml_escape, title);
	fputs("</title>\n", out);
	print_style(out);
	fprintf(out, "<rect class=\"paper\" width=\"%u\" height=\"%u\"/>\n%s</svg>\n", width,
		height, body);
}
