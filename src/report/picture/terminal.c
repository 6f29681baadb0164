/* The picture of a report, for a terminal. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "report/format/text.h"
#include "report/picture/picture.h"

enum glyph { RULE, SIDE, FOLD, LEFT_JOINT, RIGHT_JOINT, OPEN, CLOSE, GLYPH_COUNT };

static const char *const ascii_glyphs[GLYPH_COUNT] = { "-", "|", ":", "+", "+", ".", "'" };
static const char *const unicode_glyphs[GLYPH_COUNT] = { "─", "│", "┊", "├", "┤", "┐", "┘" };

/* SGR parameters. */
static const char *const colours[PART_COUNT] = {
	[PART_FREE] = "2",	   [PART_OBSTACLE] = "33",	 [PART_HEAP] = "32",
	[PART_ZONE] = "31",	   [PART_ARCHIVE] = "34",	 [PART_GAP] = "2",
	[PART_CLASS_SPACE] = "35", [PART_ENCODING_RANGE] = "36", [PART_KLASS_RANGE] = "35",
	[PART_WINDOW] = "33",
};

/* Holds blanks back until something follows them, so that no line ends in any. */
struct pen {
	FILE *out;
	struct terminal terminal;
	size_t column, blanks;
};

static void move_to(struct pen *pen, size_t column)
{
	pen->blanks += subtract_saturated(column, pen->column);
	pen->column = max_u64(column, pen->column);
}

static void end_line(struct pen *pen)
{
	fputc('\n', pen->out);
	pen->column = pen->blanks = 0;
}

static void put(struct pen *pen, const char *colour, const char *text)
{
	wchar_t wide[TEXT_COLUMNS] = { 0 };

	if (!*text)
		return;
	fprintf(pen->out, "%*s", (int)pen->blanks, "");
	pen->blanks = 0;
	if (colour && pen->terminal.colour)
		fprintf(pen->out, "\033[%sm", colour);
	if (pen->terminal.unicode) {
		mbstowcs(wide, text, ARRAY_LENGTH(wide) - 1);
		for (const wchar_t *c = wide; *c; c++)
			pen->column += (size_t)abs(wcwidth(*c));
		fputs(text, pen->out);
	}
	for (const unsigned char *c = (const unsigned char *)text; !pen->terminal.unicode && *c;
	     c++) {
		if (*c >= 0x80 && *c < 0xc0)
			continue; /* One "?" stands for a whole character. */
		fputc(*c < 0x80 ? *c : '?', pen->out);
		pen->column++;
	}
	if (colour && pen->terminal.colour)
		fputs("\033[m", pen->out);
}

static void put_glyph(struct pen *pen, const char *colour, enum glyph glyph)
{
	put(pen, colour, (pen->terminal.unicode ? unicode_glyphs : ascii_glyphs)[glyph]);
}

static void draw_box(struct pen *pen, const struct panel *panel, const struct picture_row *row)
{
	size_t right = pen->column + panel->box_columns + 1;
	enum glyph side = row->part == PART_FREE ? FOLD : SIDE;

	put_glyph(pen, NULL, row->is_address ? LEFT_JOINT : side);
	while (row->is_edge && pen->column < right)
		put_glyph(pen, NULL, RULE);
	if (!row->is_address) {
		move_to(pen, pen->column + 1);
		put(pen, colours[row->part], row->text.text);
		move_to(pen, right - 1 - strlen(row->size.text));
		put(pen, colours[row->part], row->size.text);
	}
	move_to(pen, right);
	put_glyph(pen, NULL, row->is_address ? RIGHT_JOINT : side);
}

static const struct bracket *bracket_in(const struct panel *panel, unsigned lane, size_t row)
{
	for (size_t i = 0; i < panel->bracket_count; i++) {
		const struct bracket *bracket = &panel->brackets[i];

		if (bracket->lane == lane && bracket->first_row <= row && row <= bracket->last_row)
			return bracket;
	}
	return NULL;
}

/* A line leads from a bracket to its text, passing behind the lanes to its right. */
static void draw_lanes(struct pen *pen, const struct panel *panel, size_t row)
{
	const struct bracket *named = panel->rows[row].named;

	move_to(pen, pen->column + 1);
	for (unsigned lane = 0; lane < panel->lanes; lane++) {
		const struct bracket *bracket = bracket_in(panel, lane, row);
		bool led = named && lane >= named->lane;
		size_t next = pen->column + 2;

		if (bracket)
			put_glyph(pen, colours[bracket->part],
				  bracket == named	      ? LEFT_JOINT
				  : row == bracket->first_row ? OPEN
				  : row == bracket->last_row  ? CLOSE
							      : SIDE);
		while (led && pen->column < next)
			put_glyph(pen, colours[named->part], RULE);
		move_to(pen, next);
	}
	move_to(pen, pen->column + 1);
	if (named)
		put(pen, colours[named->part], named->text.text);
}

static void draw_row(struct pen *pen, const struct panel *panel, size_t index)
{
	size_t box = pen->column + panel->address_columns + 1;

	if (index >= panel->row_count)
		return;
	const struct picture_row *row = &panel->rows[index];

	if (row->is_address) {
		move_to(pen, box - 1 - strlen(row->text.text));
		put(pen, NULL, row->text.text);
	}
	move_to(pen, box);
	draw_box(pen, panel, row);
	draw_lanes(pen, panel, index);
}

static void draw_alternatives(struct pen *pen, const struct panel *left, const struct panel *right)
{
	size_t middle = left->address_columns + left->box_columns + 2 * left->lanes +
			left->text_columns + 6;

	end_line(pen);
	put(pen, "1", left->title);
	move_to(pen, middle);
	put(pen, "1", right->title);
	end_line(pen);
	for (size_t row = 0; row < max_u64(left->row_count, right->row_count); row++) {
		draw_row(pen, left, row);
		move_to(pen, middle);
		draw_row(pen, right, row);
		end_line(pen);
	}
}

void text_picture(FILE *out, const struct value *report, struct terminal terminal)
{
	struct picture picture = picture_of(report);
	struct pen pen = { out, terminal };

	fputs("\nAddress space\n", out);
	for (size_t row = 0; row < picture.main.row_count; row++) {
		move_to(&pen, 2);
		draw_row(&pen, &picture.main, row);
		end_line(&pen);
	}
	if (picture.alternatives[1].row_count)
		draw_alternatives(&pen, &picture.alternatives[0], &picture.alternatives[1]);
	for (size_t i = 0; i < picture.note_count; i++)
		text_paragraph(out, "  ", "%s", picture.notes[i]);
}
