/*
 * The address space of a report, laid out for drawing. Sizes run from 4K to 128T, so nothing is to
 * scale: a column of boxes has a row for each address of interest and one or more between them.
 * Ranges that overlap the boxes are brackets in lanes beside it. No row has more than one label of
 * each kind, which keeps labels apart in any medium.
 */
#pragma once

#include <stdio.h>

#include "base/number.h"
#include "report/value.h"

enum part {
	PART_FREE,
	PART_OBSTACLE,
	PART_HEAP,
	PART_ZONE,
	PART_ARCHIVE,
	PART_GAP,
	PART_CLASS_SPACE,
	PART_ENCODING_RANGE, /* This and the following are brackets. */
	PART_KLASS_RANGE,
	PART_WINDOW,
	PART_COUNT,
};

struct picture_row {
	bool is_address; /* A line across the column, not a stretch of it. */
	bool is_edge;	 /* The address is where one box ends or another begins. */
	enum part part;
	struct label text; /* The address; or the box's name, in its first row. */
	struct label size;
	const struct bracket *named; /* The bracket whose text is in this row, or NULL. */
};

struct bracket {
	enum part part;
	struct range range;
	struct label text;
	size_t first_row, last_row, text_row;
	unsigned lane;
};

struct panel {
	struct arena *arena;
	const char *title; /* Borrowed from the report; NULL for the main panel. */
	struct picture_row *rows;
	size_t row_count;
	struct bracket *brackets;
	size_t bracket_count;
	/* What the parts of a row need, in characters. */
	unsigned address_columns, box_columns, lanes, text_columns;
};

struct picture {
	struct panel main;
	/* The normal and the split layout; no rows if they are not compared. */
	struct panel alternatives[2];
	const char *notes[3];
	size_t note_count;
};

/*
 * Draws on `heap`, `layout`, `attempts`, `mappings`, `address_space` and `alternatives`. The
 * picture lasts as long as the report.
 */
struct picture picture_of(const struct value *report);

struct terminal {
	bool unicode; /* LC_CTYPE is UTF-8. Otherwise every byte printed is ASCII. */
	bool colour;
};

void text_picture(FILE *out, const struct value *report, struct terminal terminal);

/* One self-contained image, which follows a light or dark theme. */
void render_svg(FILE *out, const struct value *report);
