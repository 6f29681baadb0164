#include "observe/log/class_log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/number.h"
#include "io/limits.h"
#include "io/sysroot/sysroot.h"
#include "jdk/archive/symbol.h"
#include "observe/log/log_text.h"

enum { BLOCK_BYTES = 4 * LOG_TEXT_LINE_MOST };

struct line_reader {
	void (*take)(struct line_reader *reader, char *line); /* It may change the line. */
	void *log;
	const struct arena *arena; /* The log's, which has a limit. */
	bool tagged;		   /* The JVM's lines in this file carry their tags. */
};

static void read_lines(struct line_reader *reader, char *text, size_t size)
{
	char *end = text + size;

	*end = '\0';
	for (char *line = text, *next; line < end; line = next) {
		size_t length = strcspn(line, "\r\n");

		next = line + length + 1;
		while (length && line[length - 1] == ' ')
			length--;
		line[length] = '\0';
		reader->take(reader, line);
	}
}

static struct error *read_file(struct line_reader reader, const char *path)
{
	CLEANUP(stream_close) struct stream stream;
	AUTO_FREE struct log_text *text = xcalloc(1, sizeof(*text));
	AUTO_FREE char *block = xcalloc(BLOCK_BYTES + 1, 1);

	TRY(stream_open(&stream, path));
	for (text->stream = &stream; !text->ended;) {
		size_t size = BLOCK_BYTES;

		TRY(log_text_read(text, block, &size));
		read_lines(&reader, block, size);
		if (reader.arena->used > LIMIT_NAMES_BYTES)
			return error_input("%s: the names of its classes are over the limit of %s",
					   stream.name, size_label(LIMIT_NAMES_BYTES).text);
	}
	return NULL;
}

/* -Xlog:class+load */

struct logged_place {
	const char *source, *path;
};

struct class_load *load_log_add(struct load_log *log, char *name, bool served)
{
	bool hidden = cut_hidden_name(name);
	struct class_load *load = map_find(&log->by_name[hidden], name);

	if (!load) {
		size_t length = strlen(name);

		load = arena_alloc(&log->arena, sizeof(*load) + length + 1);
		load->index = log->count++;
		load->hidden = hidden;
		map_add(&log->by_name[hidden], memcpy(load->name, name, length + 1), load);
		log->last = *(log->last ? &log->last->next : &log->first) = load;
	}
	load->count++;
	load->served += served;
	log->runs += *name == 'j' && !strcmp(name, "java.lang.Object");
	return load;
}

/* "jar:nested:/app.jar/!lib/a%20b.jar!/" becomes "/app.jar!/lib/a b.jar". The caller frees it. */
static char *path_of_url(const char *url)
{
	url = after_prefix(url, "jar:") ?: after_prefix(url, "war:") ?: url;
	char *path = decode_uri_path(after_prefix(url, "file:") ?: after_prefix(url, "nested:") ?: url);
	char *mark = strstr(path, "/!");

	if (mark) {
		mark[0] = '!';
		mark[1] = '/';
	}
	for (size_t length = strlen(path); length > 1 && strchr("/!", path[length - 1]);)
		path[--length] = '\0';
	return path;
}

/* The URL of a server may hold a password, so only modules and local files count. */
static bool is_local(const char *source)
{
	source = after_prefix(source, "jar:") ?: after_prefix(source, "war:") ?: source;
	if (after_prefix(source, "file://"))
		return source[strlen("file://")] == '/';
	return after_prefix(source, "file:") || after_prefix(source, "jrt:/") ||
	       after_prefix(source, "nested:") || *source == '/' ||
	       (*source && after_prefix(source + 1, ":\\"));
}

/* Most classes come from the jar of the class before. */
static const char *place_of(struct load_log *log, const char *source)
{
	struct logged_place *place = log->last_place;

	if (!place || strcmp(place->source, source) != 0)
		place = map_find(&log->places, source);
	if (!place) {
		AUTO_FREE char *path = path_of_url(source);

		place = ARENA_NEW(&log->arena, struct logged_place);
		place->source = arena_text(&log->arena, source);
		place->path = arena_text(&log->arena, path);
		map_add(&log->places, place->source, place);
	}
	log->last_place = place;
	return place->path;
}

/* InstanceKlass::print_class_load_logging() names the method or the class that defined it. */
static bool is_generator(const char *name, const char *source)
{
	return (after_prefix(source, "__") && has_suffix(source, "__")) ||
	       after_prefix(source, "instance of ") || strstr(name, "/0x") ||
	       (*source && after_prefix(name, source) && name[strlen(source)] == '$');
}

static bool names_code(const char *source)
{
	return after_prefix(source, "jrt:/") || has_suffix(source, ".jar") ||
	       has_suffix(source, "/");
}

/* On a short line, strstr() takes longer to set up than this takes in all. */
static char *find_source(char *line)
{
	for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
		if (colon[1] == ' ' && (size_t)(colon - line) >= strlen(" source") &&
		    !memcmp(colon - strlen(" source"), " source", strlen(" source")))
			return colon - strlen(" source");
	}
	return NULL;
}

/* "[0.1s][info][class,load] a.B source: file:/app/a.jar" */
static void take_load(struct line_reader *reader, char *line)
{
	char *keyword = find_source(line);

	if (!keyword)
		return;
	const char *source = keyword + strlen(" source: ");
	char *blank = memrchr(line, ' ', (size_t)(keyword - line));
	char *name = blank ? blank + 1 : line + (after_prefix(line, "\xef\xbb\xbf") ? 3 : 0);
	bool served = after_prefix(source, "shared objects file");
	bool local = !served && is_local(source);

	*keyword = '\0';
	bool generated = !served && !local && is_generator(name, source);
	const char *last_decorator = memrchr(line, '[', (size_t)(name - line));
	bool tagged = last_decorator && after_prefix(last_decorator, "[class,load");

	/* Without tags, only its source tells the JVM's line from one of the application. */
	reader->tagged |= tagged;
	if (!*name || !(reader->tagged ? tagged
				       : served || generated || (local && names_code(source)) ||
						 (!blank && strchr(name, '.'))))
		return;
	struct class_load *load = load_log_add(reader->log, name, served);

	load->generated |= generated;
	if (local && !load->place)
		load->place = place_of(reader->log, source);
}

static struct error *read_loads(struct load_log *log, const char *path)
{
	return read_file((struct line_reader){ take_load, log, &log->arena }, path);
}

struct rotated_file {
	const char *path;
	struct timespec time; /* Of its last change. */
};

static int newest_first(const void *left, const void *right)
{
	const struct rotated_file *a = left, *b = right;

	if (a->time.tv_sec != b->time.tv_sec)
		return a->time.tv_sec > b->time.tv_sec ? -1 : 1;
	return (int)(b->time.tv_nsec - a->time.tv_nsec) ?: strverscmp(b->path, a->path);
}

/*
 * LogFileOutput::rotate() moves a full FILE to FILE.0, FILE.1 and so on, in a circle. The start of
 * a run rotates too, so files that are older than the start are of earlier runs.
 */
static struct error *read_rotated(struct load_log *log, const char *path)
{
	int folder_length = (int)(strlen(path) - strlen(basename(path)));
	AUTO_FREE char *folder = xformat("%.*s.", folder_length, path);
	AUTO_FREE char *prefix = xformat("%s.", basename(path));
	AUTO_STRINGS struct strings names = { 0 };
	AUTO_FREE struct rotated_file *files = NULL;
	size_t count = 0;

	sysroot_list(&sysroot_host, folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!isdigit((unsigned char)*(after_prefix(names.items[i], prefix) ?: "")))
			continue;
		char *sibling =
			arena_format(&log->arena, "%.*s%s", folder_length, path, names.items[i]);
		CLEANUP(file_close) struct file file = FILE_CLOSED;
		struct stat status;

		TRY(file_open(&file, sibling));
		if (fstat(file.fd, &status))
			return error_errno(sibling);
		*APPEND(files, count) = (struct rotated_file){ sibling, status.st_mtim };
	}
	if (count)
		qsort(files, count, sizeof(*files), newest_first);
	for (size_t i = 0; i < count && !log->runs; i++) {
		TRY(read_loads(log, files[i].path));
		strings_add(&log->notes, "%s was read too, as an earlier part of the same run.",
			    files[i].path);
	}
	return NULL;
}

static struct error *read_paths(struct load_log *log)
{
	const struct strings *paths = &log->paths;

	for (size_t i = 0; i < paths->count; i++)
		TRY(read_loads(log, paths->items[i]));
	if (paths->count == 1 && !log->runs)
		TRY(read_rotated(log, *paths->items));
	if (!log->first)
		return error_input("%s: no line names a class and its source; write the log with "
				   "-Xlog:class+load:file=FILE",
				   file_display_name(*paths->items));
	return NULL;
}

static void *read_in_background(void *context)
{
	struct load_log *log = context;

	log->error = error_at(read_paths(log), "--loaded");
	return NULL;
}

void load_log_start(struct load_log *log)
{
	if (log->paths.count)
		background_start(&log->reading, read_in_background, log);
}

struct error *load_log_wait(struct load_log *log)
{
	background_wait(&log->reading);
	return error_copy(log->error);
}

void load_log_deinit(struct load_log *log)
{
	background_wait(&log->reading);
	error_destroy(log->error);
	strings_deinit(&log->paths);
	strings_deinit(&log->notes);
	map_deinit(&log->by_name[false]);
	map_deinit(&log->by_name[true]);
	map_deinit(&log->places);
	arena_deinit(&log->arena);
	*log = (struct load_log){ 0 };
}

/* The log of a dump */

/* SystemDictionaryShared::check_for_exclusion_impl(), from "Skipping NAME" on. */
static const struct {
	const char *words;
	enum exclusion reason;
} skip_phrases[] = {
	{ "Signed JAR", EXCLUSION_SIGNED },
	{ "JFR event class", EXCLUSION_JFR_EVENT },
	{ "Old class has been linked", EXCLUSION_OLD_VERSION },
	{ "super class ", EXCLUSION_SUPERTYPE },
	{ "super ", EXCLUSION_SUPERTYPE },
	{ "interface ", EXCLUSION_SUPERTYPE },
	{ "Failed verification", EXCLUSION_FAILED_VERIFICATION },
	{ "Failed over class verification", EXCLUSION_FAILED_VERIFICATION },
	{ "In error state", EXCLUSION_IN_ERROR_STATE },
	{ "Has been redefined", EXCLUSION_REDEFINED },
	{ "dynamically generated", EXCLUSION_GENERATED },
	{ "because it is dynamically generated", EXCLUSION_GENERATED },
	{ "used only when dumping", EXCLUSION_DUMP_ONLY },
	{ "Unsupported location", EXCLUSION_UNSUPPORTED_LOCATION },
	{ "Not loaded from \"file:\" code source", EXCLUSION_UNSUPPORTED_LOCATION },
	{ "Not linked", EXCLUSION_NOT_LINKED },
	{ "Not in loaded state", EXCLUSION_NOT_LINKED },
	{ "Unlinked class not supported", EXCLUSION_NOT_LINKED },
};

/* `symbol` is followed by a colon, a blank or the end. Returns NULL if the line changes nothing. */
static struct class_skip *add_skip(struct dump_log *log, const char *symbol, enum exclusion reason)
{
	AUTO_FREE char *name = symbol_to_name(symbol, strcspn(symbol, ": "));
	struct class_skip *skip = map_find(&log->by_name, name);
	size_t length = strlen(name);

	if (!length || cut_hidden_name(name) || (skip && skip->reason <= reason))
		return NULL;
	if (!skip) {
		skip = arena_alloc(&log->arena, sizeof(*skip) + length + 1);
		map_add(&log->by_name, memcpy(skip->name, name, length + 1), skip);
		log->last = *(log->last ? &log->last->next : &log->first) = skip;
	}
	skip->reason = reason;
	return skip;
}

/* "Skipping a/B: super class a/C is excluded" */
static void take_skip(struct dump_log *log, const char *symbol)
{
	const char *words = symbol + strcspn(symbol, ": "), *rest = NULL;
	enum exclusion reason = EXCLUSION_OTHER;

	words += strspn(words, ": ");
	for (size_t i = 0; i < ARRAY_LENGTH(skip_phrases) && !rest; i++) {
		rest = after_prefix(words, skip_phrases[i].words);
		reason = rest ? skip_phrases[i].reason : EXCLUSION_OTHER;
	}
	if (reason == EXCLUSION_SUPERTYPE && !has_suffix(words, " is excluded"))
		reason = EXCLUSION_OTHER;
	struct class_skip *skip = add_skip(log, symbol, reason);

	if (skip && rest && reason == EXCLUSION_SUPERTYPE) {
		AUTO_FREE char *supertype = symbol_to_name(rest, strcspn(rest, " "));

		skip->supertype = arena_text(&log->arena, supertype);
	}
}

static void take_dump_line(struct line_reader *reader, char *line)
{
	const char *skipping = strstr(line, "Skipping ");
	const char *warning = strstr(line, "Preload Warning: ");
	const char *name;

	/* ClassListParser::parse(), and MetaspaceShared::try_link_class(). */
	warning = warning ? warning + strlen("Preload Warning: ") : "";
	if (skipping)
		take_skip(reader->log, skipping + strlen("Skipping "));
	else if (strstr(line, "Pre JDK 6 class not supported by CDS: "))
		add_skip(reader->log, strrchr(line, ' ') + 1, EXCLUSION_OLD_VERSION);
	else if ((name = after_prefix(warning, "Cannot find ")))
		add_skip(reader->log, name, EXCLUSION_NOT_FOUND);
	else if ((name = after_prefix(warning, "Verification failed for ")))
		add_skip(reader->log, name, EXCLUSION_FAILED_VERIFICATION);
}

struct error *dump_log_read(struct dump_log *log, const struct strings *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		TRY(read_file((struct line_reader){ take_dump_line, log, &log->arena },
			      paths->items[i]));
	return NULL;
}

void dump_log_deinit(struct dump_log *log)
{
	map_deinit(&log->by_name);
	arena_deinit(&log->arena);
	*log = (struct dump_log){ 0 };
}
