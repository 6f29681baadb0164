/* Checks as GitHub's workflow commands, within what its runner keeps of them. */
#include "base/alloc.h"
#include "report/format/check_ci.h"
#include "report/format/text.h"
#include "report/format/unicode.h"

enum {
	SHOWN_PER_LEVEL = 10, /* In a step. Later ones are only in the log. */
	MESSAGE_BYTES = 4096, /* The runner counts UTF-16 units, of which there are never more. */
	DIGEST_LINES = 40,    /* With more, too little of each would be left. */
};

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_COUNT };

static const char *const level_names[] = { "error", "warning", "notice" };
static const char gap[] = " ... ";

struct annotation {
	enum level level;
	const char *file; /* May be NULL. */
	const char *title;
	struct strings lines; /* Printable. */
};

struct annotations {
	struct annotation *items;
	size_t count;
	size_t of_level[LEVEL_COUNT];
};

static void print_encoded(FILE *out, const char *text, size_t length, const char *special)
{
	for (const char *c = text; c < text + length; c++)
		fprintf(out, strchr(special, *c) ? "%%%02X" : "%c", *c);
}

/* The length to which the longest lines must be cut for all of them to fit one message. */
static size_t fair_length(const struct strings *lines)
{
	for (size_t most = MESSAGE_BYTES;; most--) {
		size_t total = 0;

		for (size_t i = 0; i < lines->count; i++)
			total += strnlen(lines->items[i], most) + (i > 0);
		if (total <= MESSAGE_BYTES || most == strlen(gap))
			return most;
	}
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* A long line loses its middle, since a message names its subject first and the mismatch last. */
static void print_line(FILE *out, const char *line, size_t most)
{
	if (strlen(line) > most) {
		size_t head = (most - strlen(gap)) / 2;
		const char *tail = line + strlen(line) - head;

		while (continues_character(line[head]))
			head--;
		while (continues_character(*tail))
			tail++;
		print_encoded(out, line, head, "%");
		fputs(gap, out);
		line = tail;
	}
	print_encoded(out, line, strlen(line), "%");
}

/* Every line of output is a command, since one that is not could hold another. */
static void print_annotation(FILE *out, const struct annotation *annotation)
{
	size_t most = fair_length(&annotation->lines);

	fprintf(out, "::%s ", level_names[annotation->level]);
	if (annotation->file) {
		AUTO_FREE char *file = unicode_printable(annotation->file);

		fputs("file=", out);
		print_encoded(out, file, strlen(file), "%:,");
		fputc(',', out);
	}
	fprintf(out, "title=klassplan %s::", annotation->title);
	for (size_t i = 0; i < annotation->lines.count; i++) {
		fputs(i ? "%0A" : "", out);
		print_line(out, annotation->lines.items[i], most);
	}
	fputc('\n', out);
}

/* The last annotation that the runner shows of a level sums up `first` and all later ones. */
static void print_digest(FILE *out, const struct annotations *all, const struct annotation *first)
{
	struct annotation digest = { first->level, .title = "more" };

	strings_add(&digest.lines, "%zu more, which the step's log has in full:",
		    all->of_level[first->level] - (SHOWN_PER_LEVEL - 1));
	for (const struct annotation *next = first; next < all->items + all->count; next++) {
		if (next->level != first->level || digest.lines.count > DIGEST_LINES)
			continue;
		AUTO_FREE char *text = strings_join(&next->lines, " ");

		strings_add(&digest.lines, "%s: %s", next->title, text);
	}
	print_annotation(out, &digest);
	strings_deinit(&digest.lines);
}

static void annotate(struct annotations *all, const struct value *report, enum level level,
		     const char *title, const char *lines)
{
	struct annotation *annotation = APPEND(all->items, all->count);

	*annotation = (struct annotation){ level, ci_file(report), title };
	strings_split(&annotation->lines, lines, '\n');
	all->of_level[level]++;
}

static void annotate_report(struct annotations *all, const struct value *report)
{
	value_for_each (finding, value_find(report, "findings")) {
		enum level level = LEVEL_ERROR;

		while (level < LEVEL_NOTICE && !value_is(finding, "severity", level_names[level]))
			level++;
		annotate(all, report, level, value_text(finding, "id"),
			 text_fill(finding, CI_MESSAGE "\nFix: {fix}"));
	}
	if (!ci_was_unreadable(report))
		annotate(all, report, LEVEL_NOTICE, "check", ci_summary(report));
}

void render_check_github(FILE *out, const struct value *reports)
{
	struct annotations all = { 0 };
	size_t printed[LEVEL_COUNT] = { 0 };

	value_for_each (report, reports)
		annotate_report(&all, report);
	for (size_t i = 0; i < all.count; i++) {
		enum level level = all.items[i].level;

		if (++printed[level] == SHOWN_PER_LEVEL && all.of_level[level] > SHOWN_PER_LEVEL)
			print_digest(out, &all, &all.items[i]);
		print_annotation(out, &all.items[i]);
		strings_deinit(&all.items[i].lines);
	}
	free(all.items);
}
