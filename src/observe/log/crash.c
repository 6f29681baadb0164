/* What only a report has: the signal or error, the registers and the memory map. */
#include <ctype.h>

#include "observe/log/log.h"

enum {
	REGISTER_NAME_MOST = 10,
	REGISTERS_MOST = 128,
	OTHER_LINES_MOST = 40, /* In a row, among the lines of the registers or the map. */
};

static const char hex_digits[] = "0123456789abcdef";

void log_read_banner(struct log *log, const char *text)
{
	log_next_start(log);
	log_claim(log)->source = SOURCE_HS_ERR;
	if (after_prefix(text, "There is insufficient"))
		log_note_native_failure(log, text);
	else
		log->start.crash.seen = true;
}

/* The console gets only the top of a report, and then the name of its file. */
void log_read_summary_end(struct log *log, const char *text)
{
	(void)text;
	log->exited |= log->start.source == SOURCE_HS_ERR;
}

/* Errors during the report itself are worded alike, but only the crash has a pid. */
static struct seen_crash *claim_crash(struct log *log, const char *line)
{
	struct optional pid = log_pattern_figure(line, " pid=", "%d");

	if (!pid.set)
		return NULL;
	if (log->start.source == SOURCE_LOG || log->start.crash.pid || log->block_kinds)
		log_next_start(log);
	struct observation *start = log_claim(log);

	start->source = SOURCE_HS_ERR;
	start->crash.seen = true;
	start->crash.pid = pid.value;
	return &start->crash;
}

static struct label signal_name(const char *line)
{
	const char *name = strstr(line, "SIG") ?: strstr(line, "EXCEPTION_") ?: "";

	return label_format("%.*s", (int)strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"), name);
}

/* "SIGSEGV (0xb) at pc=0x00007f0000001000 (sent by kill), pid=7, tid=8" */
void log_read_signal(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_message(text);
	struct seen_crash *crash = claim_crash(log, line);

	if (crash) {
		crash->signal = signal_name(line);
		crash->sent_by_kill = strstr(line, "sent by kill");
	}
}

/* report_vm_error() prints a condition from HotSpot's source, and then a text with arguments. */
static char *error_display(const char *message)
{
	const char *failed = strstr(message, ") failed");
	const char *rest =
		failed && text_matches(message, "guarantee(*|assert(*") ? failed + 2 : message;

	rest = after_prefix(rest, "failed: ") ?: after_prefix(rest, "fatal error: ") ?: rest;
	AUTO_FREE char *display = log_display(
		rest, after_prefix(rest, "OutOfMemory encountered: ") ? LINE_KNOWN : LINE_UNKNOWN);

	return xformat("%.*s%s", (int)(rest - message), message, display);
}

/* "Internal Error (debug.cpp:289), pid=7, tid=8", and its message on the next line. */
void log_read_internal_error(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);
	AUTO_FREE char *next = log_pattern_next_message(text);
	AUTO_FREE char *message = error_display(next);
	struct seen_crash *crash = claim_crash(log, line);

	if (crash && !crash->error)
		crash->error = xformat("%.*s%s%s", (int)strcspn(line, ","), line,
				       *message ? ": " : "", message);
}

/* An excerpt may have the signal without its pid, as in "SIGILL (0x4)", just above the frame. */
static void read_bare_signal(struct log *log, const char *text)
{
	for (const char *at = text - 1; at > text - SCANNER_BEHIND && *at; at--) {
		if (!after_prefix(at, "SIG") && !after_prefix(at, "EXCEPTION_"))
			continue;
		struct label signal = signal_name(label_format("%.40s", at).text);

		if (after_prefix(at + strlen(signal.text), " (0x")) {
			log_claim(log)->source = SOURCE_HS_ERR;
			log->start.crash.seen = true;
			log->start.crash.signal = signal;
			return;
		}
	}
}

void log_read_frame(struct log *log, const char *text)
{
	AUTO_FREE char *frame = log_pattern_next_message(text);

	if (!*log->start.crash.signal.text && !log->start.crash.error)
		read_bare_signal(log, text);
	if (!log->start.crash.frame && *frame && frame[1] == ' ')
		log->start.crash.frame = xstrdup(frame);
}

/* `Current thread (0x7f00):  WorkerThread "GC Thread#0"`. An application names its own threads. */
void log_read_current_thread(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);

	if (!strstr(line, "JavaThread") &&
	    text_matches(line, "*GCTaskThread*|*ConcurrentGCThread*|*\"GC Thread#*|*\"G1 *|"
			       "*\"ZWorker*|*\"XWorker*|*\"Shenandoah *"))
		log->start.crash.in_gc_thread = true;
}

void log_read_heap_hint(struct log *log, const char *text)
{
	(void)text;
	log->start.blames_heap = true;
}

void log_read_vm_state(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);

	if (!strstr(line, "safepoint") && !strstr(line, "synchronizing"))
		return;
	if (log->block_kinds)
		log_next_start(log);
	log_claim(log)->source = SOURCE_HS_ERR;
	if (strstr(line, "not fully initialized")) {
		log->unfinished = true;
		log->start.initialized = TRI_NO; /* Unless a valid block follows. */
	}
}

/* "siginfo: si_signo: 11 (SIGSEGV), ..., si_addr: 0x10", or "..., reading address 0x10". */
void log_read_siginfo(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);
	struct label signal = signal_name(line);
	const char *address = strstr(line, "si_addr") ?: strstr(line, " address ");
	struct observation *start = log_claim(log);
	struct log_pattern pattern;

	address = address ? strstr(address, "0x") : NULL;
	if (*signal.text)
		start->crash.signal = signal;
	start->crash.seen |= *signal.text;
	start->crash.misaligned = strstr(line, "BUS_ADRALN");
	start->crash.sent_by_kill |= strstr(line, "SI_USER") != NULL;
	if (address && log_pattern_match(address, "%p", &pattern))
		start->crash.fault_address = optional_of(pattern.figures[0]);
	if (!log->block_kinds)
		start->source = SOURCE_HS_ERR;
}

/*
 * Status words, floating-point registers and s390x's access registers never hold a Klass, and a
 * program's own lines may have "name=0x..." too.
 */
static bool is_general_register(const char *name)
{
	return (strspn(name, "RE") && text_matches(name + 1, "AX|BX|CX|DX|SI|DI|BP|SP|IP")) ||
	       strcasestr(" pc lr sp fp ip ra gp tp ctr ", label_format(" %s ", name).text) ||
	       (strspn(name, "RXrxast") && isdigit((unsigned char)name[1]));
}

/* The register named before `equals`, as in "R8 =" or "x1(ra)  ="; NULL if that is no name. */
static struct seen_register *register_before(struct seen_crash *crash, const char *floor,
					     const char *equals)
{
	const char *end = equals, *name;

	while (end > floor && end[-1] == ' ')
		end--;
	for (name = end; name > floor &&
			 (isalnum((unsigned char)name[-1]) || name[-1] == '(' || name[-1] == ')');)
		name--;
	name += name > floor && name[-1] == '\\' && name < end; /* The "n" of a quoted line end. */
	struct label label = label_format("%.*s", (int)(end - name), name);

	if (end - name > REGISTER_NAME_MOST || !is_general_register(label.text))
		return NULL;
	for (size_t i = 0; i < crash->register_count; i++) {
		if (!strcmp(crash->registers[i].name.text, label.text))
			return &crash->registers[i];
	}
	if (crash->register_count == REGISTERS_MOST)
		return NULL;
	struct seen_register *added = APPEND(crash->registers, crash->register_count);

	added->name = label;
	return added;
}

static bool read_register_line(struct seen_crash *crash, const char *line)
{
	bool any = false;

	for (const char *equals = strchr(line, '='); equals; equals = strchr(equals + 1, '=')) {
		struct log_pattern pattern;
		struct seen_register *found = log_pattern_match(equals, "=%p", &pattern)
						      ? register_before(crash, line, equals)
						      : NULL;

		if (found)
			found->value = pattern.figures[0];
		any |= found != NULL;
	}
	return any;
}

/* A copy of the line at `*text`, which moves to the next one; "" if another JVM printed it. */
static char *take_line(const struct log *log, const char **text, bool quoted)
{
	const char *begin = *text;
	char *line = xstrndup(begin, log_pattern_line_length(begin, quoted, text));

	if (log->pid && log_pattern_pid(line, line + strlen(line)) != log->pid)
		*line = '\0';
	return line;
}

/* Only looks ahead, so that no key is lost where an excerpt breaks off. */
void log_read_registers(struct log *log, const char *text)
{
	static const char ends[] = "*Top of Stack*|*Instructions:*|*Float Registers*|*Stack: \\[*|"
				   "*Stack slot*|*---------------*";
	bool quoted = log_pattern_is_quoted(text);
	bool is_dump = after_prefix(text, "Registers:");

	if (log->start.crash.register_count)
		return;
	for (unsigned others = 0; text && others <= OTHER_LINES_MOST;) {
		AUTO_FREE char *line = take_line(log, &text, quoted);

		if (text_matches(line, ends) || (is_dump && strstr(line, "Register to memory")))
			break;
		others = read_register_line(&log->start.crash, line) ? 0 : others + 1;
	}
}

/* "Top of Stack: (sp=0x1000)", then lines such as "0x1000:   00007f0000001000 0000000000000000". */
void log_read_stack(struct log *log, const char *text)
{
	struct optional sp = log_pattern_figure(text, "", "Top of Stack: (sp=%p)");
	bool quoted = log_pattern_is_quoted(text);

	for (unsigned lines = 0; sp.set && text && lines <= OTHER_LINES_MOST; lines++) {
		AUTO_FREE char *line = take_line(log, &text, quoted);
		char *word = strstr(line, "0x");
		uint64_t slot =
			word ? (strtoull(word, &word, 16) - sp.value) / sizeof(uint64_t) : 0;

		for (size_t i = 0; word && *word == ":  "[i] && i < 2 && slot < SEEN_STACK_WORDS;
		     i++)
			log->start.crash.stack[slot++] = strtoull(word + 1, &word, 16);
	}
}

/* "0x1000:   c5 fb 11 44", or on aarch64 "0x1000:   2518e3e7 d5033fdf". */
static void read_code_line(struct seen_crash *crash, uint64_t pc, const char *line)
{
	char *word = strstr(line, "0x");
	uint64_t address = word ? strtoull(word, &word, 16) : 0;

	if (!word || *word++ != ':')
		return;
	for (size_t digits; (digits = strspn(word += strspn(word, " "), hex_digits));) {
		uint64_t value = strtoull(word, &word, 16);

		if (digits != 2 && digits != 8)
			return;
		crash->code_unit = (unsigned)digits / 2;
		for (unsigned i = 0; i < crash->code_unit; i++, address++, value >>= 8) {
			if (address == pc + crash->code_size && crash->code_size < SEEN_CODE_BYTES)
				crash->code[crash->code_size++] = (uint8_t)value;
		}
	}
}

/* os::print_instructions() dumps the 256 bytes on either side of the program counter. */
void log_read_instructions(struct log *log, const char *text)
{
	struct optional pc = log_pattern_figure(text, "", "Instructions: (pc=%p)");
	bool quoted = log_pattern_is_quoted(text);

	if (!crash_is_illegal_instruction(&log->start.crash))
		return;
	for (unsigned lines = 0; pc.set && text && lines <= 4 * OTHER_LINES_MOST; lines++) {
		AUTO_FREE char *line = take_line(log, &text, quoted);

		read_code_line(&log->start.crash, pc.value, line);
	}
}

/* "R8 =1872 is a compressed pointer to class: 0x00000004001d4000" */
void log_read_klass_register(struct log *log, const char *text)
{
	const char *floor = text - SCANNER_BEHIND, *equals = memrchr(floor, '=', SCANNER_BEHIND);
	struct log_pattern pattern;

	if (!equals ||
	    !log_pattern_match(equals, "=%d is a compressed pointer to class: %p", &pattern))
		return;
	struct seen_register *found = register_before(&log->start.crash, floor, equals);

	if (found) {
		found->value = pattern.figures[0];
		found->klass = optional_of(pattern.figures[1]);
	}
}

/* A line of /proc/self/maps behind any prefix, which is found by the dash of START-END. */
static bool add_mapping(struct maps *maps, char *line)
{
	for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);)
		line[--end] = '\0';
	for (const char *dash = strchr(line, '-'); dash; dash = strchr(dash + 1, '-')) {
		const char *start = dash, *after = dash + 1 + strspn(dash + 1, hex_digits);

		while (start > line && strchr(hex_digits, start[-1]))
			start--;
		if (*after == ' ' && strspn(after + 1, "rwxsp-") == 4 &&
		    !maps_add_line(maps, start))
			return true;
	}
	return maps_add_module(maps, strstr(line, "0x") ?: "");
}

/* Passes over a program's lines, but ends at one that another reader wants. */
void log_read_map(struct log *log, const char *text)
{
	struct keyword_scanner *scanner = &log->file->scanner;
	struct maps *maps = &log_claim(log)->maps;
	bool quoted = log_pattern_is_quoted(text);
	const char *next;

	/* A map after a map is another JVM's, whose block is missing. */
	if (maps->count)
		return;
	log_pattern_line_length(text, quoted, &next);
	for (unsigned others = 0; next && others <= OTHER_LINES_MOST && !scanner->error;) {
		const char *begin = next;
		AUTO_FREE char *line = take_line(log, &next, quoted);

		if (!add_mapping(maps, line)) {
			if (keyword_scanner_has_key(scanner, line) || strstr(line, "VM Arguments:"))
				break;
			others++;
			continue;
		}
		others = 0;
		scanner->error = maps_check_limit(maps, scanner->text.stream->name);
		/* With a pid the scanner stays, for another JVM's keys may stand in between. */
		if (log->pid && begin - keyword_scanner_text(scanner) < SCANNER_AHEAD / 2)
			continue;
		keyword_scanner_skip(scanner, (size_t)(begin - keyword_scanner_text(scanner)));
		log_pattern_line_length(keyword_scanner_text(scanner), quoted, &next);
	}
	maps_sort(maps);
}
