/* The parts of observation_read_log(). For this folder only. */
#pragma once

#include "base/alloc.h"
#include "io/limits.h"
#include "observe/log/keyword_scanner.h"
#include "observe/log/log_display.h"
#include "observe/log/log_pattern.h"
#include "observe/observation.h"

/* The lines that have one pid in their decorations, or none. */
struct log {
	struct log_file *file;
	uint64_t pid;
	bool reopened; /* Its pid is among `closed_pids`, and it has had no report yet. */

	/* The start that is being read. */
	struct observation start;
	uint64_t block_kinds; /* A bit for each kind of line that its block has had. */
	uint64_t reprinted_kinds;
	bool unfinished;    /* Its report says that it had not finished starting. */
	bool exited;	    /* The console has had its last line. */
	char gc_usage[160]; /* See log_keep_gc_usage(). */

	/* The start before that one, held back since a crash report may complete it. */
	struct observation previous;
	bool previous_exited;
};

struct log_file {
	struct keyword_scanner scanner;
	observation_visitor *visit;
	void *context;
	uint64_t visited;
	uint64_t cut_base_line; /* Where a base stood without its shift; else 0. */
	bool had_report;	/* Some hs_err file or VM.info output went by. */
	bool had_report_end;	/* ...from its heading to its last line. */
	bool doubled;		/* Two outputs lead into this text, so each line stands twice. */

	struct log *logs[LIMIT_OPEN_JVMS]; /* In the order in which they began. */
	size_t log_count;
	uint8_t *closed_pids; /* A bit for each log that had to make room; NULL while none has. */
	struct log *current;  /* The log that gets lines without a pid. */
};

/* starts.c: ends the current start, and begins the next. */
void log_next_start(struct log *log);

/* Ends the current start, and visits what is held back. `cut` goes into its last observation. */
void log_finish(struct log *log, bool cut);

bool observation_shows_layout(const struct observation *start);

/* Whether the current start is past the lines that come before a block. */
bool log_is_past_heading(const struct log *log);

/* Returns the current start, with the scanner's position marked as a part of that start. */
struct observation *log_claim(struct log *log);

/*
 * A reader takes what stands at a key; `text` begins with the key. One that moves the scanner
 * leaves it on the last byte that it has read.
 */
typedef void log_reader(struct log *log, const char *text);

/* block.c */
log_reader log_read_block_line, log_read_heap, log_read_heap_capacity;

/* Decides whether the finished start's block is junk. */
void log_settle_block(struct log *log);

/* identity.c */
log_reader log_read_jre_version, log_read_java_vm, log_read_vm_info, log_read_gc_version,
	log_read_launcher_version, log_read_32_bit_name, log_read_command_line, log_read_jvm_args;

/* crash.c */
log_reader log_read_banner, log_read_summary_end, log_read_signal, log_read_internal_error,
	log_read_frame, log_read_heap_hint, log_read_vm_state, log_read_siginfo, log_read_registers,
	log_read_stack, log_read_instructions, log_read_current_thread, log_read_klass_register,
	log_read_map;

/* log.c: makes a key of the first words of a form of log_pattern_match(). */
void log_add_form_key(struct keyword_scanner *scanner, const char *form, log_reader *read);

/* failure.c */
log_reader log_read_init_error, log_read_launcher_error, log_read_no_main_class;
void log_add_failure_keys(struct keyword_scanner *scanner);
void log_note_native_failure(struct log *log, const char *banner);

/* figures.c */
log_reader log_read_rlimits, log_keep_gc_usage;
void log_add_figure_keys(struct keyword_scanner *scanner);
void log_settle_figures(struct log *log);

/* complaint.c */
void log_add_complaint_keys(struct keyword_scanner *scanner);
