/* The lines about heap, archive, class space and encoding. */
#include "model/encoding.h"
#include "observe/log/log.h"

enum line_kind {
	LINE_ARCHIVE,
	LINE_CLASS_SPACE,
	LINE_CLASS_SPACE_BY_SIZE, /* JDK 8 to 14 print this one, and after the base. */
	LINE_FLAGS,
	LINE_BITS,
	LINE_BASE,
	LINE_ENCODING_RANGE,
	LINE_KLASS_RANGE,
	LINE_IDS,
	LINE_ZONE,
};

enum { WHOLE = PATTERN_FIGURES + 1 };

/* The first form that fits is taken. */
static const struct form {
	enum line_kind kind;
	unsigned enough; /* Figures after which a line that is cut still counts. */
	const char *text;
} forms[] = {
	{ LINE_ARCHIVE, 3,
	  "CDS archive(s) mapped at: [%p-%p-%p), size %d, SharedBaseAddress: %p, "
	  "ArchiveRelocationMode: %d." },
	{ LINE_ARCHIVE, WHOLE, "CDS archive(s) not mapped" },
	{ LINE_ARCHIVE, WHOLE, "CDS disabled." },
	{ LINE_CLASS_SPACE, WHOLE, "Compressed class space mapped at: %p-%p, size: %d" },
	{ LINE_CLASS_SPACE, 2, "Compressed class space mapped at: %p-%p, reserved size: %d" },
	{ LINE_CLASS_SPACE_BY_SIZE, WHOLE, "Compressed class space size: %d Address: %p" },
	{ LINE_FLAGS, WHOLE, "UseCompressedClassPointers %d, UseCompactObjectHeaders %d" },
	{ LINE_FLAGS, WHOLE, "UseCompactObjectHeaders %d" },
	{ LINE_BITS, WHOLE, "Narrow klass pointer bits %d, Max shift %d" },
	{ LINE_BASE, WHOLE,
	  "Narrow klass base: %p, Narrow klass shift: %d, Narrow klass range: %p" },
	{ LINE_BASE, WHOLE, "Narrow klass base: %p, Narrow klass shift: %d" },
	{ LINE_ENCODING_RANGE, 2, "Encoding Range: [%p - %p), (%d bytes)" },
	{ LINE_KLASS_RANGE, 2, "Klass Range:    [%p - %p), (%d bytes)" },
	{ LINE_IDS, 2, "Klass ID Range:  [%d - %d) (%d)" },
	{ LINE_ZONE, 2, "Protection zone: [%p - %p), (%d bytes)" },
	{ LINE_ZONE, WHOLE, "No protection zone." },
};

static struct optional figure(const struct log_pattern *pattern, unsigned nth)
{
	return (struct optional){ nth < pattern->count, pattern->figures[nth] };
}

/* From the figures START, END and SIZE; empty if there are none. */
static struct seen_range range_of(const struct log_pattern *pattern)
{
	return (struct seen_range){ true,
				    { pattern->figures[0], pattern->figures[1] },
				    figure(pattern, 2) };
}

static void store_archive(struct observation *start, const struct log_pattern *pattern)
{
	struct seen_block *block = &start->block;

	block->archive = seen_range_of((struct range){ pattern->figures[0], pattern->figures[2] });
	block->static_end = figure(pattern, 1);
	block->archive.size = figure(pattern, 3);
	block->shared_base = figure(pattern, 4);
	block->relocation_mode = figure(pattern, 5);
	start->sharing = tristate_of(!range_is_empty(block->archive.range));
}

static void store(struct observation *start, enum line_kind kind, const struct log_pattern *pattern)
{
	struct seen_block *block = &start->block;

	switch (kind) {
	case LINE_ARCHIVE:
		store_archive(start, pattern);
		break;
	case LINE_CLASS_SPACE:
		block->class_space = range_of(pattern);
		break;
	case LINE_CLASS_SPACE_BY_SIZE:
		block->class_space =
			seen_range_of(range_at(pattern->figures[1], pattern->figures[0]));
		block->class_space_follows_base = true;
		break;
	case LINE_FLAGS:
		block->names_class_pointers = tristate_of(pattern->count == 2);
		start->class_pointers = tristate_of(pattern->count == 1 || pattern->figures[0]);
		start->compact_headers = tristate_of(pattern->figures[pattern->count - 1]);
		break;
	case LINE_BITS:
		block->bits = figure(pattern, 0);
		block->max_shift = figure(pattern, 1);
		break;
	case LINE_BASE:
		block->base = figure(pattern, 0);
		block->shift = figure(pattern, 1);
		block->narrow_klass_range = figure(pattern, 2);
		break;
	case LINE_ENCODING_RANGE:
		block->encoding_range = range_of(pattern);
		break;
	case LINE_KLASS_RANGE:
		block->klass_range = range_of(pattern);
		break;
	case LINE_IDS:
		block->ids = range_of(pattern);
		break;
	case LINE_ZONE:
		block->protection_zone = range_of(pattern);
		break;
	}
}

static const struct form *match_form(const char *text, struct log_pattern *pattern)
{
	for (const struct form *form = forms; form < forms + ARRAY_LENGTH(forms); form++) {
		if (*form->text != *text || !(log_pattern_match(text, form->text, pattern) ||
					      pattern->count >= form->enough))
			continue;
		/* Not "-XX:+UseCompactObjectHeaders 1", from a command line. */
		if (form->kind == LINE_FLAGS &&
		    (text[-1] == '+' || (text[-1] == '-' && text[-2] == ':') ||
		     pattern->figures[0] > 1))
			return NULL;
		/* Its address ends the line, and one that was cut has little but its padding. */
		if (form->kind == LINE_CLASS_SPACE_BY_SIZE && strstr(pattern->clean, "0x0") &&
		    strlen(strstr(pattern->clean, "0x")) < strlen("0x0000000000000000"))
			return NULL;
		return form;
	}
	return NULL;
}

/* From JDK 24 a report calls CompressedKlassPointers::print_mode() again, under "Metaspace:". */
static bool take_reprint(struct log *log, enum line_kind kind, const char *line)
{
	struct observation *start = &log->start;

	if (kind < LINE_FLAGS || !start->block.bits.set || !(log->block_kinds & BIT(kind)))
		return false;
	if (strings_find(&start->block_lines, line))
		return true;
	if (start->source == SOURCE_LOG || log->reprinted_kinds & BIT(kind))
		return false;
	log->reprinted_kinds |= BIT(kind);
	strings_add(&start->altered_reprints, "%s", line);
	return true;
}

static bool begins_another_block(const struct log *log, enum line_kind kind)
{
	if (!log->block_kinds)
		return log_is_past_heading(log);
	return log->block_kinds & BIT(kind) ||
	       (kind <= LINE_CLASS_SPACE && log->block_kinds & BIT(LINE_BASE));
}

void log_read_block_line(struct log *log, const char *text)
{
	struct log_pattern pattern;
	const struct form *form = match_form(text, &pattern);

	if (!form) {
		if (log_pattern_match(text, "Narrow klass base: %p", &pattern))
			log->file->cut_base_line = keyword_scanner_line(&log->file->scanner);
		return;
	}
	if (!take_reprint(log, form->kind, pattern.clean)) {
		if (begins_another_block(log, form->kind))
			log_next_start(log);
		store(log_claim(log), form->kind, &pattern);
		strings_add(&log->start.block_lines, "%s", pattern.clean);
		log->block_kinds |= BIT(form->kind);
	}
	keyword_scanner_skip(&log->file->scanner, pattern.length - 1);
}

void log_read_heap(struct log *log, const char *text)
{
	struct log_pattern pattern;

	if (!log_pattern_match(text + strlen("Heap"), "address: %p, size: %d MB", &pattern) ||
	    pattern.figures[1] > UINT64_MAX / MIB(1))
		return;
	if (log->start.heap.address.set || log_is_past_heading(log))
		log_next_start(log);
	struct seen_heap *heap = &log_claim(log)->heap;
	AUTO_FREE char *line = log_pattern_line(text);

	heap->address = figure(&pattern, 0);
	heap->size = optional_of(MIB(pattern.figures[1]));
	for (enum oop_mode mode = OOPS_32_BIT; mode <= OOPS_BASED; mode++) {
		if (strstr(line, oop_mode_name(mode))) {
			heap->has_mode = true;
			heap->mode = mode;
			heap->oop_base = log_pattern_figure(line, oop_mode_name(mode), ": %p");
		}
	}
	heap->oop_shift = log_pattern_figure(line, "Oop shift amount", ": %d");
}

/* "Heap Max Capacity: 6028M" is all that -Xlog:gc* says of the heap at level info. */
void log_read_heap_capacity(struct log *log, const char *text)
{
	const char *figures = text + strlen("Max Capacity: ");
	struct label size = label_format("%.*s", (int)strspn(figures, "0123456789KMGT"), figures);
	uint64_t bytes;

	if (!log->start.heap.size.set && !log_is_past_heading(log) &&
	    size_parse_jvm(size.text, &bytes))
		log_claim(log)->heap.size = optional_of(bytes);
}

/*
 * CompressedKlassPointers::_base and _shift start out as -1 from JDK 22, and as 0 before. Zero is
 * also a valid pair, but only with a class space that ends by 4G, and a JVM that has a class space
 * prints it.
 */
static enum tristate encoding_is_set(const struct log *log)
{
	const struct observation *start = &log->start;
	const struct seen_block *block = &start->block;
	struct range class_space = block->class_space.range;

	if (block->base.value == UINT64_MAX || block->shift.value == UINT64_MAX ||
	    (block->narrow_klass_range.set && !block->narrow_klass_range.value))
		return TRI_NO;
	if (block->base.value || block->shift.value || block->narrow_klass_range.set ||
	    block->bits.set || block->klass_range.seen)
		return TRI_YES;
	if (class_space.start)
		return tristate_of(!log->unfinished || class_space.end <= GIB(4));
	if (log->unfinished || start->source != SOURCE_LOG || start->heap.address.set ||
	    block->class_space.seen)
		return TRI_NO;
	return TRI_UNKNOWN;
}

/*
 * MetaspaceShared::map_archives() sets the encoding before the archive's bounds and the protection
 * zone are recorded. A JVM that dies in between prints an archive of size 0 and "No protection
 * zone.", and neither is its layout.
 */
static void forget_unfinished_lines(struct log *log)
{
	struct observation *start = &log->start;
	struct seen_block *block = &start->block;
	bool was_mapping = block->static_end.set && !block->archive.range.end;

	if (was_mapping) {
		block->archive = (struct seen_range){ 0 };
		block->static_end = (struct optional){ 0 };
		start->sharing = TRI_YES;
	}
	if ((was_mapping || log->unfinished) && range_is_empty(block->protection_zone.range))
		block->protection_zone.seen = false;
}

/* Whether `part` is the first digits of `whole`, and not all of them. */
static bool is_cut_from(uint64_t part, uint64_t whole, unsigned radix)
{
	while (whole /= radix) {
		if (whole == part)
			return true;
	}
	return false;
}

static void forget_cut_figure(struct observation *start, struct optional *figure, const char *name)
{
	*figure = (struct optional){ 0 };
	strings_add(&start->notes, "The figure of '%s' is taken to be cut short, and left out.",
		    name);
}

/* These two figures end their lines, so only the other figures show that a paste cut them short. */
static void forget_cut_figures(struct observation *start)
{
	struct seen_block *block = &start->block;
	struct seen_range *space = &block->class_space;
	uint64_t range = block->narrow_klass_range.value;
	uint64_t needed = subtract_saturated(space->range.end, block->base.value);

	if (space->size.set && is_cut_from(space->size.value, range_size(space->range), 10))
		forget_cut_figure(start, &space->size, "reserved size");
	if (range && range < needed &&
	    (is_cut_from(range, needed, 16) || is_cut_from(range, KLASS_RANGE_MAX, 16)))
		forget_cut_figure(start, &block->narrow_klass_range, "Narrow klass range");
}

/* For an excerpt that has the ranges of JDK 24, and has lost the line of the base. */
static bool ranges_are_unset(const struct seen_block *block)
{
	return block->encoding_range.range.start == UINT64_MAX ||
	       (block->klass_range.seen && !block->klass_range.range.end);
}

void log_settle_block(struct log *log)
{
	struct observation *start = &log->start;
	const struct seen_block *block = &start->block;

	if (block->base.set)
		start->initialized = encoding_is_set(log);
	else if (observation_shows_layout(start) || start->failures[FAILURE_CLASS_SPACE_FULL].seen)
		start->initialized = tristate_of(!ranges_are_unset(block));
	else if (log->start.gave_up || (log->unfinished && log->block_kinds))
		start->initialized = TRI_NO;
	if (start->initialized == TRI_YES) {
		forget_unfinished_lines(log);
		forget_cut_figures(start);
	}
	if (block->base.set && start->initialized == TRI_UNKNOWN)
		strings_add(&start->notes,
			    "Base 0 and shift 0 are taken at their word, though JDK 8 and 11 also "
			    "print them when they crash before set-up.");
}
