/* Cuts a text into starts, and sends each keyword in it to its reader. */
#include "input/log/log.h"

#include <inttypes.h>

/* Each group names the HotSpot function that prints its lines. */
static const struct {
	const char *key;
	struct error *(*read)(struct log *log, const char *text);
} readers[] = {
	/* VMError::report(), report_vm_version() and report_java_out_of_memory() */
	{ "A fatal error has been detected", log_read_banner },
	{ "There is insufficient memory for the Java", log_read_banner },
	{ "Aborting due to java.lang.OutOfMemoryError", log_read_abort },
	{ "JRE version:", log_read_jre_version },
	{ "Java VM: ", log_read_java_vm },
	{ "vm_info: ", log_read_vm_info },
	/* GCInitLogger::print_version(), and `java -version` */
	{ "Version: ", log_read_gc_version },
	{ "-Bit Server VM ", log_read_launcher_version },
	/* Arguments::print_summary_on() and Arguments::print_on() */
	{ "Command Line:", log_read_command_line },
	{ "jvm_args:", log_read_jvm_args },

	/* CompressedOops::print_mode() and GCInitLogger::print_heap() */
	{ "Heap address:", log_read_heap },
	{ "heap address:", log_read_heap },
	{ "Max Capacity: ", log_read_heap_capacity },
	/* MetaspaceShared::print_on() and Metaspace::print_compressed_class_space() */
	{ "CDS archive(s) ", log_read_block_line },
	{ "CDS disabled.", log_read_block_line },
	{ "Compressed class space ", log_read_block_line },
	/* CompressedKlassPointers::print_mode() */
	{ "UseCompressedClassPointers ", log_read_block_line },
	{ "UseCompactObjectHeaders ", log_read_block_line },
	{ "Narrow klass ", log_read_block_line },
	{ "Encoding Range:", log_read_block_line },
	{ "Klass Range:", log_read_block_line },
	{ "Klass ID Range:", log_read_block_line },
	{ "Protection zone:", log_read_block_line },
	{ "No protection zone", log_read_block_line },

	/* See failure_forms in block.c. */
	{ "Could not allocate ", log_read_failure },
	{ "Could not reserve ", log_read_failure },
	{ "cannot be used to encode class pointers", log_read_failure },
	{ "compressed class base bad alignment", log_read_failure },
	{ "OutOfMemory", log_read_failure },

	/* VMError::report(), and os::print_siginfo(), print_context(), print_location() and
	   print_dll_info() */
	{ "VM state:", log_read_vm_state },
	{ "siginfo: ", log_read_siginfo },
	{ "Registers:", log_read_registers },
	{ "Register to memory mapping:", log_read_registers },
	{ " is a compressed pointer to class:", log_read_klass_register },
	{ "Dynamic libraries:", log_read_map },
};

static void log_deinit(struct log *log)
{
	keyword_scanner_close(&log->scanner);
	observation_deinit(&log->start);
}

bool log_shows_layout(const struct log *log)
{
	const struct seen_block *block = &log->start.block;

	return block->base.set || block->class_space.seen || block->klass_range.seen ||
	       !range_is_empty(block->archive.range) || log->start.class_pointers == TRI_NO;
}

void log_next_start(struct log *log)
{
	struct observation *start = &log->start;

	log->had_report |= start->source != SOURCE_LOG;
	log_settle_block(log);
	if (log_shows_layout(log) || observation_has_failure(start) ||
	    start->initialized == TRI_NO) {
		log->visited++;
		log->visit(start, log->context);
	}
	observation_deinit(start);
	log->block_kinds = log->reprinted_kinds = 0;
	log->unfinished = log->aborting = log->doubled = false;
}

bool log_is_past_heading(const struct log *log)
{
	/* A crash report names the failure first of all; a log ends with it. */
	return log->block_kinds ||
	       (log->start.source == SOURCE_LOG && observation_has_failure(&log->start));
}

struct observation *log_claim(struct log *log)
{
	log->start.line = log->start.line ?: keyword_scanner_line(&log->scanner);
	return &log->start;
}

static const char *advice(const struct log *log)
{
	if (log->had_report_end)
		return "A whole report lacks them if its JVM has no compressed class pointers, is "
		       "a 32-bit one, or is an early update of JDK 8";
	if (log->had_report)
		return "This report is cut short, as it is on the console: give the whole hs_err "
		       "file";
	return "A JVM prints them with -Xlog:gc+metaspace (=trace in JDK 11), in `jcmd PID "
	       "VM.info` and in hs_err files";
}

static struct error *nothing_found(const struct log *log)
{
	if (log->cut_base_line)
		return error_input("%s: line %" PRIu64
				   ": 'Narrow klass base:' is cut short: the JVM "
				   "goes on with ', Narrow klass shift:', and both are needed",
				   log->scanner.name, log->cut_base_line);
	return error_input(
		"%s: no class space layout: looked, in ASCII or UTF-8 text, for 'Narrow klass "
		"base:', 'Compressed class space', 'CDS archive(s) mapped at:' and the messages of "
		"a failed start. %s",
		log->scanner.name, advice(log));
}

struct error *observation_read_log(const char *path, observation_visitor *visit, void *context)
{
	CLEANUP(log_deinit) struct log log = { .visit = visit, .context = context };
	const char *keys[ARRAY_LENGTH(readers)];
	size_t found;

	for (size_t i = 0; i < ARRAY_LENGTH(readers); i++)
		keys[i] = readers[i].key;
	TRY(keyword_scanner_open(&log.scanner, path, keys, ARRAY_LENGTH(keys)));
	for (;;) {
		TRY(keyword_scanner_find(&log.scanner, &found));
		if (found == ARRAY_LENGTH(readers))
			break;
		TRY(readers[found].read(&log, keyword_scanner_text(&log.scanner)));
		TRY(keyword_scanner_skip(&log.scanner, 1));
	}
	log_next_start(&log);
	return log.visited ? NULL : nothing_found(&log);
}
