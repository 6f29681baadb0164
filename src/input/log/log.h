/* The parts of observation_read_log(). For this folder only. */
#pragma once

#include "input/log/keyword_scanner.h"
#include "input/log/log_pattern.h"
#include "input/observation.h"

struct log {
	struct keyword_scanner scanner;
	observation_visitor *visit;
	void *context;
	uint64_t visited;
	uint64_t cut_base_line; /* Where a base stood without its shift; else 0. */
	bool had_report;	/* Some hs_err file or VM.info output went by. */
	bool had_report_end;	/* ...from its heading to its last line. */

	/* The start that is being read. */
	struct observation start;
	uint64_t block_kinds; /* A bit for each kind of line that its block has had. */
	uint64_t reprinted_kinds;
	bool unfinished; /* The JVM says that it had not finished starting. */
	bool aborting;	 /* The JVM says that its crash report follows. */
	bool doubled;	 /* Two outputs lead into this text, so that each line stands twice. */
};

/* log.c: hands over the current start, if it shows anything, and begins the next. */
void log_next_start(struct log *log);

bool log_shows_layout(const struct log *log);

/* Whether the current start is past the lines that come before a block. */
bool log_is_past_heading(const struct log *log);

/* Marks the position as part of the current start, and returns that. */
struct observation *log_claim(struct log *log);

/*
 * Each of the rest reads what stands at a key; `text` begins with the key. One that moves the
 * scanner leaves it on the last byte that it has read.
 */

/* block.c */
struct error *log_read_block_line(struct log *log, const char *text);
struct error *log_read_heap(struct log *log, const char *text);
struct error *log_read_heap_capacity(struct log *log, const char *text);
struct error *log_read_failure(struct log *log, const char *text);

/* Decides whether the finished start's block is junk. */
void log_settle_block(struct log *log);

/* identity.c */
struct error *log_read_banner(struct log *log, const char *text);
struct error *log_read_abort(struct log *log, const char *text);
struct error *log_read_jre_version(struct log *log, const char *text);
struct error *log_read_java_vm(struct log *log, const char *text);
struct error *log_read_vm_info(struct log *log, const char *text);
struct error *log_read_gc_version(struct log *log, const char *text);
struct error *log_read_launcher_version(struct log *log, const char *text);
struct error *log_read_command_line(struct log *log, const char *text);
struct error *log_read_jvm_args(struct log *log, const char *text);

/* crash.c */
struct error *log_read_vm_state(struct log *log, const char *text);
struct error *log_read_siginfo(struct log *log, const char *text);
struct error *log_read_registers(struct log *log, const char *text);
struct error *log_read_klass_register(struct log *log, const char *text);
struct error *log_read_map(struct log *log, const char *text);
