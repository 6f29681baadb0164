/* What only a report has: the signal, the registers and the memory map. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "input/log/log.h"

enum {
	REGISTER_NAME_MOST = 10,
	REGISTERS_MOST = 128,
	TITLE_LINES_MOST = 4, /* Lines without a register that may stand among those with one. */
};

static const char hex_digits[] = "0123456789abcdef";

struct error *log_read_vm_state(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);

	if (!strstr(line, "safepoint") && !strstr(line, "synchronizing"))
		return NULL;
	if (log->block_kinds)
		log_next_start(log);
	log_claim(log)->source = SOURCE_HS_ERR;
	if (strstr(line, "not fully initialized")) {
		log->unfinished = true;
		log->start.initialized = TRI_NO; /* Unless a valid block follows. */
	}
	return NULL;
}

/* "siginfo: si_signo: 11 (SIGSEGV), ..., si_addr: 0x10", or "..., reading address 0x10". */
struct error *log_read_siginfo(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);
	const char *name = strstr(line, "SIG") ?: strstr(line, "EXCEPTION_");
	const char *address = strstr(line, "si_addr") ?: strstr(line, " address ");
	struct observation *start = log_claim(log);
	struct log_pattern pattern;

	address = address ? strstr(address, "0x") : NULL;
	if (name)
		start->crash.signal = label_format(
			"%.*s", (int)strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"), name);
	if (address && log_pattern_match(address, "%p", &pattern))
		start->crash.fault_address = optional_of(pattern.figures[0]);
	if (!log->block_kinds)
		start->source = SOURCE_HS_ERR;
	return NULL;
}

/* Status words, floating-point registers and s390x's access registers never hold a Klass. */
static bool is_general_register(const char *name)
{
	static const char *const others[] = { "EFLAGS", "CSGSFS", "ERR", "TRAPNO",
					      "MXCSR",	"cpsr",	  "CR2" };

	for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
		if (!strcasecmp(name, others[i]))
			return false;
	}
	const char *number = after_prefix(name, "f") ?: after_prefix(name, "ar");

	return isalpha((unsigned char)*name) && !(number && isdigit((unsigned char)*number));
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

/* Only looks ahead, so that no key is lost where an excerpt breaks off. */
struct error *log_read_registers(struct log *log, const char *text)
{
	bool quoted = log_pattern_is_quoted(text);

	if (log->start.crash.register_count)
		return NULL;
	for (unsigned titles = 0; text && titles <= TITLE_LINES_MOST;) {
		const char *begin = text;
		AUTO_FREE char *line =
			xstrndup(begin, log_pattern_line_length(begin, quoted, &text));

		if (strstr(line, "Top of Stack") || strstr(line, "Instructions:") ||
		    strstr(line, "Float Registers"))
			break;
		titles = read_register_line(&log->start.crash, line) ? 0 : titles + 1;
	}
	return NULL;
}

/* "R8 =1872 is a compressed pointer to class: 0x00000004001d4000" */
struct error *log_read_klass_register(struct log *log, const char *text)
{
	const char *floor = text - SCANNER_BEHIND, *equals = memrchr(floor, '=', SCANNER_BEHIND);
	struct log_pattern pattern;

	if (!equals ||
	    !log_pattern_match(equals, "=%d is a compressed pointer to class: %p", &pattern))
		return NULL;
	struct seen_register *found = register_before(&log->start.crash, floor, equals);

	if (found) {
		found->value = pattern.figures[0];
		found->klass = optional_of(pattern.figures[1]);
	}
	return NULL;
}

/* Windows lists only its modules: "0x00007ff6a0000000 - 0x00007ff6a000e000 \tC:\bin\java.exe". */
static bool add_module(struct maps *maps, const char *line)
{
	const char *start = strstr(line, "0x");
	struct log_pattern pattern;

	if (!start || !log_pattern_match(start, "%p - %p", &pattern) ||
	    pattern.figures[0] >= pattern.figures[1])
		return false;
	const char *path = start + pattern.length;

	*APPEND(maps->entries, maps->count) = (struct maps_entry){
		.range = { pattern.figures[0], pattern.figures[1] },
		.path = xstrdup(path + strspn(path, " \t")),
	};
	return true;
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
	return add_module(maps, line);
}

struct error *log_read_map(struct log *log, const char *text)
{
	struct maps *maps = &log_claim(log)->maps;
	bool quoted = log_pattern_is_quoted(text);
	const char *next;

	/* A map after a map is another JVM's, whose block is missing. */
	if (maps->count)
		return NULL;
	for (log_pattern_line_length(text, quoted, &next); next;
	     log_pattern_line_length(text, quoted, &next)) {
		size_t distance = (size_t)(next - text);
		AUTO_FREE char *line =
			xstrndup(text + distance, log_pattern_line_length(next, quoted, &next));

		if (!add_mapping(maps, line) && *line)
			break;
		TRY(maps_check_limit(maps, log->scanner.name));
		TRY(keyword_scanner_skip(&log->scanner, distance));
		text = keyword_scanner_text(&log->scanner);
	}
	maps_sort(maps);
	return NULL;
}
