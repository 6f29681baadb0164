/* Sends each keyword in a text to its reader, with the log of the JVM that printed the line. */
#include "observe/log/log.h"

#include <inttypes.h>

#include "io/lines.h"

enum {
	FORM_KEY_MOST = 16,  /* Short, since a line may be wrapped after it. */
	PID_COUNT = 1 << 22, /* Linux's PID_MAX_LIMIT. */
};

/* Each group names the HotSpot function that prints its lines. */
static const struct {
	const char *key;
	log_reader *read;
} readers[] = {
	/* VMError::report() and report_vm_version() */
	{ "A fatal error has been detected", log_read_banner },
	{ "There is insufficient memory for the Java", log_read_banner },
	{ ") at pc=0x", log_read_signal },
	{ "Internal Error (", log_read_internal_error },
	{ "Problematic frame:", log_read_frame },
	{ "An error report file with more", log_read_summary_end },
	{ "JRE version:", log_read_jre_version },
	{ "Java VM: ", log_read_java_vm },
	{ "vm_info: ", log_read_vm_info },
	/* print_oom_reasons() */
	{ "Java Heap may be blocking", log_read_heap_hint },
	{ "The Java Heap base address is", log_read_heap_hint },
	/* Abstract_VM_Version::vm_name() */
	{ "HotSpot(TM) Client VM", log_read_32_bit_name },
	{ "HotSpot(TM) Server VM", log_read_32_bit_name },
	{ "OpenJDK Client VM", log_read_32_bit_name },
	{ "OpenJDK Server VM", log_read_32_bit_name },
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

	/* vm_exit_during_initialization(), and the launcher's JavaMain() */
	{ "Error occurred during initialization of VM", log_read_init_error },
	{ "Error occurred during initialization of boot", log_read_init_error },
	{ "Error occurred during CDS dumping", log_read_init_error },
	{ "Could not create the Java Virtual Machine", log_read_launcher_error },
	{ "Could not find or load main class", log_read_no_main_class },
	/* os::Posix::print_rlimit_info() and MetaspaceUtils::print_metaspace_change() */
	{ "rlimit: STACK", log_read_rlimits },
	{ "rlimit (soft/hard)", log_read_rlimits },
	{ "NonClass: ", log_keep_gc_usage },

	/* VMError::report(), and os::print_siginfo(), print_context(), print_location() and
	   print_dll_info() */
	{ "VM state:", log_read_vm_state },
	{ "siginfo: ", log_read_siginfo },
	{ "Registers:", log_read_registers },
	{ "Register to memory mapping:", log_read_registers },
	{ "Current thread (", log_read_current_thread },
	{ "Instructions: (pc=", log_read_instructions },
	{ "Top of Stack:", log_read_stack },
	{ " is a compressed pointer to class:", log_read_klass_register },
	{ "Dynamic libraries:", log_read_map },
};

/* The key ends before the first figure, or with a run of blanks, whose length varies. */
void log_add_form_key(struct keyword_scanner *scanner, const char *form, log_reader *read)
{
	const char *blanks = strstr(form, "  ");
	size_t length = blanks ? (size_t)(blanks + 2 - form) : strcspn(form, "%");

	keyword_scanner_add(scanner, form, clamp_u64(length, SCANNER_KEY_LEAST, FORM_KEY_MOST),
			    read);
}

static void log_destroy(struct log *log)
{
	observation_deinit(&log->start);
	observation_deinit(&log->previous);
	free(log);
}

static void close_oldest_log(struct log_file *file)
{
	struct log *log = file->logs[0];

	file->closed_pids = file->closed_pids ?: xcalloc(PID_COUNT / 8, 1);
	file->closed_pids[log->pid % PID_COUNT / 8] |= BIT(log->pid % 8);
	log_finish(log, false);
	for (size_t i = 1; i < file->log_count; i++)
		file->logs[i - 1] = file->logs[i];
	file->log_count--;
	if (file->current == log)
		file->current = file->logs[0];
	log_destroy(log);
}

static struct log *log_of(struct log_file *file, uint64_t pid)
{
	if (!pid && file->current)
		return file->current;
	for (size_t i = file->log_count; i--;) {
		if (file->logs[i]->pid == pid)
			return file->logs[i];
	}
	if (file->log_count == LIMIT_OPEN_JVMS)
		close_oldest_log(file);
	struct log *log = xcalloc(1, sizeof(*log));

	log->file = file;
	log->pid = pid;
	log->reopened = file->closed_pids && file->closed_pids[pid % PID_COUNT / 8] & BIT(pid % 8);
	file->current = file->current ?: log;
	return file->logs[file->log_count++] = log;
}

/*
 * Of a doubled line only the second copy is read. Equal lines with a base do not show that a text
 * is doubled, since `grep` over several starts gives such lines too.
 */
static bool is_first_copy(struct log_file *file, const char *text, uint64_t pid)
{
	AUTO_FREE char *rest = log_pattern_rest(text);
	const char *next = text + strlen(rest);

	next += strspn(next, " \t");
	if (!*next || !strchr(LINE_ENDS, *next))
		return false;
	next += strspn(next, LINE_ENDS);
	AUTO_FREE char *line = log_pattern_rest(next);

	if (!has_suffix(line, rest) ||
	    log_pattern_pid(line, line + strlen(line) - strlen(rest)) != pid)
		return false;
	file->doubled |= !after_prefix(text, "Narrow klass ");
	return file->doubled;
}

/* AOTMapLogger prints an archive's symbols and strings, among which are the JDK's messages. */
static bool is_in_archive_map(const char *line, const char *text)
{
	static const char *const marks[] = { "cds,map", "aot,map", ": @@ ",
					     "Iter(Symbol): ", "java.lang.String \"" };

	for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
		if (memmem(line, (size_t)(text - line), marks[i], strlen(marks[i])))
			return true;
	}
	return false;
}

static void read_key(struct log_file *file, log_reader *read)
{
	const char *text = keyword_scanner_text(&file->scanner);
	const char *line = log_pattern_line_start(text);
	uint64_t pid = log_pattern_pid(line, text);

	if (read == log_keep_gc_usage ||
	    (!is_in_archive_map(line, text) && !is_first_copy(file, text, pid)))
		read(log_of(file, pid), text);
}

static const char *advice(const struct log_file *file)
{
	if (file->had_report_end)
		return "A whole report lacks them if its JVM has no compressed class pointers, is "
		       "a 32-bit one, or is an early update of JDK 8";
	if (file->had_report)
		return "This report is cut short, as it is on the console: give the whole hs_err "
		       "file";
	return "A JVM prints them with -Xlog:gc+metaspace (=trace in JDK 11), in `jcmd PID "
	       "VM.info` and in hs_err files";
}

static struct error *nothing_found(const struct log_file *file, const struct stream *stream)
{
	if (stream->cut)
		return error_input("%s: it is compressed and cut short, and what comes before the "
				   "cut shows no layout, crash or failed start",
				   stream->name);
	if (file->cut_base_line)
		return error_input("%s: line %" PRIu64 ": 'Narrow klass base:' is cut short: the "
				   "JVM goes on with ', Narrow klass shift:', and both are needed",
				   stream->name, file->cut_base_line);
	return error_input("%s: no class space layout: looked for 'Narrow klass base:', "
			   "'Compressed class space', 'CDS archive(s) mapped at:' and the messages "
			   "of a crash, a failed start and a rejected archive. %s",
			   stream->name, advice(file));
}

struct error *observation_read_log(struct stream *stream, observation_visitor *visit, void *context)
{
	struct log_file file = { .visit = visit, .context = context };
	struct keyword_scanner *scanner = &file.scanner;

	stream->may_be_cut = true;
	keyword_scanner_open(scanner, stream);
	log_add_complaint_keys(scanner);
	for (size_t i = 0; i < ARRAY_LENGTH(readers); i++)
		keyword_scanner_add(scanner, readers[i].key, strlen(readers[i].key),
				    readers[i].read);
	log_add_failure_keys(scanner);
	log_add_figure_keys(scanner);

	for (log_reader *read; (read = keyword_scanner_find(scanner));) {
		read_key(&file, read);
		keyword_scanner_skip(scanner, 1);
	}
	/* What came before an error is still reported, unless its checksum is wrong. */
	for (size_t i = 0; i < file.log_count; i++) {
		if (!stream->damaged)
			log_finish(file.logs[i], stream->cut);
		log_destroy(file.logs[i]);
	}
	keyword_scanner_close(scanner);
	free(file.closed_pids);
	if (scanner->error || file.visited)
		return scanner->error;
	return nothing_found(&file, stream);
}
