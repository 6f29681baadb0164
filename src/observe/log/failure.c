/* The messages of a JVM that could not start, or ran out of something. */
#include <errno.h>

#include "observe/log/log.h"

enum { REASON_REACH = 512 }; /* A program's own lines may come before a reason. */

/* What a message says of the JVM's life. */
enum gravity {
	SURVIVABLE, /* An exception or a warning. */
	COUNTED,    /* A report's count of earlier exceptions. */
	FATAL,	    /* It ends a JVM at any time. */
	AT_START,   /* It ends a JVM that has not printed its block yet. */
};

/* The first form that fits is taken. A second figure is the size of the heap. */
static const struct failure_form {
	enum failure_kind kind;
	enum gravity gravity;
	const char *text;
	uint64_t unit; /* Of its figures, if they are sizes. */
} forms[] = {
	/* Metaspace::global_initialize(); older releases say "metaspace". */
	{ FAILURE_CLASS_SPACE, AT_START, "Could not allocate compressed class space: %d bytes", 1 },
	{ FAILURE_CLASS_SPACE, AT_START, "Could not allocate compressed class space" },
	{ FAILURE_CLASS_SPACE, AT_START, "Could not allocate metaspace: %d bytes", 1 },
	{ FAILURE_CLASS_SPACE, AT_START, "Could not allocate metaspace" },
	/* CompressedKlassPointers::initialize() and initialize_for_given_encoding() */
	{ FAILURE_UNDECODABLE_BASE, AT_START, "cannot be used to encode class pointers" },
	{ FAILURE_UNDECODABLE_BASE, AT_START, "compressed class base bad alignment" },
	/* JDK-8318119 */
	{ FAILURE_INVALID_BASE, FATAL, "Invalid narrow Klass base" },
	{ FAILURE_INVALID_BASE, FATAL, "Invalid narrow klass base" },
	/* Universe::reserve_heap() */
	{ FAILURE_HEAP, AT_START, "Could not reserve enough space for %d KB", KIB(1) },
	{ FAILURE_HEAP, AT_START, "Could not reserve enough space for object heap" },
	/* ZVirtualMemoryManager's constructor */
	{ FAILURE_Z_HEAP, AT_START, "Failed to reserve enough address space for Java heap" },
	{ FAILURE_Z_HEAP, AT_START, "Failed to reserve %dG address space for Java heap", GIB(1) },
	{ FAILURE_Z_HEAP, AT_START, "Failed to reserve %dM address space for Java heap", MIB(1) },
	/* PSParallelCompact::initialize_aux_data(), CardTable::initialize() and their like */
	{ FAILURE_GC_TABLE, AT_START,
	  "Unable to allocate %dKB bitmaps for parallel garbage collection for the requested %dKB",
	  KIB(1) },
	{ FAILURE_GC_TABLE, AT_START,
	  "Unable to allocate %dKB card tables for parallel garbage collection for the requested "
	  "%dKB",
	  KIB(1) },
	{ FAILURE_GC_TABLE, AT_START, "Could not reserve enough space for the card marking array" },
	{ FAILURE_GC_TABLE, AT_START, "Could not reserve enough space for card marking array" },
	{ FAILURE_GC_TABLE, AT_START, "Could not reserve enough space for heap offset array" },
	{ FAILURE_GC_TABLE, AT_START, "Could not reserve space for ObjectStartArray" },
	{ FAILURE_GC_TABLE, AT_START, "Failed to allocate initial concurrent mark overflow" },
	{ FAILURE_GC_TABLE, AT_START, "Given reserved space must have been reserved already" },
	{ FAILURE_GC_TABLE, AT_START, "Failed to reserve address space for mark stacks" },
	/* CodeCache::reserve_heap_memory() and add_heap(), and the launcher's LoadJavaVM() */
	{ FAILURE_RESERVATION, AT_START, "Could not reserve enough space for code cache" },
	{ FAILURE_RESERVATION, AT_START, "Could not reserve enough space in Code" },
	{ FAILURE_RESERVATION, AT_START, "libjvm.so: failed to map segment" },

	/* os::create_thread(), JVM_StartThread(), WorkerThreads::initialize_workers() */
	{ FAILURE_THREAD, SURVIVABLE, "pthread_create failed (" },
	{ FAILURE_THREAD, SURVIVABLE, "_beginthreadex failed (" },
	{ FAILURE_THREAD, SURVIVABLE, "unable to create native thread" },
	{ FAILURE_THREAD, SURVIVABLE, "unable to create new native thread" },
	{ FAILURE_THREAD, FATAL, "thread. Out of system resources" },
	/* VMError::report() and warn_fail_commit_memory() */
	{ FAILURE_NATIVE, FATAL, "Native memory allocation (malloc) failed to allocate %d b", 1 },
	{ FAILURE_NATIVE, FATAL, "Native memory allocation (mmap) failed to map %d b", 1 },
	{ FAILURE_NATIVE, FATAL, "Native memory allocation (mprotect) failed to protect %d b", 1 },
	{ FAILURE_NATIVE, FATAL, "Out of Memory Error (" },
	{ FAILURE_NATIVE, SURVIVABLE, "INFO: os::commit_memory(%p, %d,", 1 },
	/* ZPageAllocator::prime_cache() and ZPhysicalMemoryBacking::map() */
	{ FAILURE_NATIVE, FATAL, "fatal error: Failed to map memory" },
	{ FAILURE_NATIVE, FATAL, "Failed to allocate initial Java heap (%dM)", MIB(1) },

	/*
	 * The Java exceptions, report_java_out_of_memory(), and
	 * Exceptions::print_exception_counts_on_error()
	 */
	{ FAILURE_CLASS_SPACE_FULL, SURVIVABLE, "OutOfMemoryError: Compressed class space" },
	{ FAILURE_CLASS_SPACE_FULL, SURVIVABLE, "OutOfMemoryError Compressed class space" },
	{ FAILURE_CLASS_SPACE_FULL, FATAL, "OutOfMemory encountered: Compressed class space" },
	{ FAILURE_CLASS_SPACE_FULL, COUNTED, "OutOfMemoryError class_metaspace_errors=" },
	{ FAILURE_METASPACE_FULL, SURVIVABLE, "OutOfMemoryError: Metaspace" },
	{ FAILURE_METASPACE_FULL, FATAL, "OutOfMemory encountered: Metaspace" },
	{ FAILURE_METASPACE_FULL, FATAL, "MaxMetaspaceSize is too small" },
	{ FAILURE_METASPACE_FULL, COUNTED, "OutOfMemoryError metaspace_errors=" },
	{ FAILURE_HEAP_FULL, SURVIVABLE, "OutOfMemoryError: Java heap" },
	{ FAILURE_HEAP_FULL, SURVIVABLE, "OutOfMemoryError: GC overhead limit" },
	{ FAILURE_HEAP_FULL, FATAL, "OutOfMemory encountered: Java heap" },
	{ FAILURE_HEAP_FULL, FATAL, "OutOfMemory encountered: GC overhead limit" },
	{ FAILURE_HEAP_FULL, FATAL, "GC triggered before VM initialization completed" },
	{ FAILURE_HEAP_FULL, COUNTED, "OutOfMemoryError java_heap_errors=" },
	{ FAILURE_DIRECT_FULL, SURVIVABLE, "OutOfMemoryError: Direct buffer memory" },
	{ FAILURE_DIRECT_FULL, SURVIVABLE, "OutOfMemoryError: Cannot reserve %d bytes of direct",
	  1 },

	/* Arguments::process_argument(), parse_each_vm_init_arg(), JVMFlag::get_locked_message() */
	{ FAILURE_OPTION, AT_START, "Unrecognized VM option '" },
	{ FAILURE_OPTION, AT_START, "Unrecognized option: -X" },
	{ FAILURE_OPTION, AT_START, "Improperly specified VM option '" },
	{ FAILURE_OPTION, AT_START, "Missing +/- setting for VM option '" },
	{ FAILURE_OPTION, AT_START, "Unexpected +/- setting in VM option '" },
	{ FAILURE_OPTION, AT_START, "Error: VM option '" },
	{ FAILURE_OPTION, AT_START, "Invalid maximum heap size: -X" },
	{ FAILURE_OPTION, AT_START, "Invalid initial heap size: -X" },
	{ FAILURE_OPTION, AT_START, "Invalid thread stack size: -X" },
	{ FAILURE_OPTION, AT_START, "The Java thread stack size specified is too small" },
	{ FAILURE_OPTION, AT_START, "The stack size specified is too small" },
	{ FAILURE_OPTION, AT_START, "Invalid -Xlog option" },
	/* GCArguments::initialize_heap_flags_and_sizes() and GCConfig::select_gc() */
	{ FAILURE_OPTION, AT_START, "Initial heap size set to a larger value than the maximum" },
	{ FAILURE_OPTION, AT_START, "Incompatible minimum and" },
	{ FAILURE_OPTION, AT_START, "Too small maximum heap" },
	{ FAILURE_OPTION, AT_START, "Too small initial heap" },
	{ FAILURE_OPTION, AT_START, "Multiple garbage collectors selected" },
	{ FAILURE_OPTION, AT_START, "Conflicting collector combinations" },
};

/*
 * What other reasons under "Error occurred during initialization of VM" amount to, by the first of
 * these words that they hold.
 */
static const struct {
	enum failure_kind kind;
	const char *words;
} other_reasons[] = {
	{ FAILURE_ARCHIVE, "error while dumping" },
	{ FAILURE_ARCHIVE, "loading aot-linked classes" },
	/* Another Java exception, whose name or message may hold any of the words below. */
	{ FAILURE_OTHER, "java.lang." },
	{ FAILURE_OTHER, "Exception" },
	{ FAILURE_ARCHIVE, "Unable to use" },
	{ FAILURE_ARCHIVE, "Must be a valid AOT" },
	{ FAILURE_ARCHIVE, "when base CDS archive is not loaded" },
	{ FAILURE_ARCHIVE, "Not a top shared archive" },
	{ FAILURE_ARCHIVE, "Not a base shared archive" },
	{ FAILURE_ARCHIVE, "header from shared archive" },
	{ FAILURE_ARCHIVE, "non-empty directory in paths" },
	{ FAILURE_OPTION, "-X" },
	{ FAILURE_OTHER, "exception" },
	{ FAILURE_OPTION, "option" },
	{ FAILURE_OPTION, "Option" },
	{ FAILURE_OPTION, "specified" },
	{ FAILURE_OPTION, "agent library" },
	{ FAILURE_GC_TABLE, "Could not reserve" },
	{ FAILURE_GC_TABLE, "Cannot reserve" },
	{ FAILURE_THREAD, "Thread" },
	{ FAILURE_THREAD, " thread" },
	{ FAILURE_THREAD, "Workers" },
	{ FAILURE_NATIVE, "Failed to allocate" },
	{ FAILURE_OTHER, "" },
};

static const struct failure_form *match_form(const char *text, struct log_pattern *pattern)
{
	for (const struct failure_form *form = forms; form < forms + ARRAY_LENGTH(forms); form++) {
		if (*form->text == *text && log_pattern_match(text, form->text, pattern))
			return form;
	}
	return NULL;
}

/* `message` may be NULL. The first one is kept. */
static struct seen_failure *note_failure(struct log *log, enum failure_kind kind,
					 enum gravity gravity, const char *message,
					 enum line_origin origin)
{
	struct seen_failure *failure = &log_claim(log)->failures[kind];

	failure->only_counted = gravity == COUNTED && (failure->only_counted || !failure->seen);
	failure->seen = true;
	failure->fatal |= gravity >= FATAL;
	log->start.gave_up |= gravity == AT_START;
	if (message && !failure->text) {
		failure->text = xstrdup(message);
		text_replace(&failure->display, log_display(message, origin));
	}
	return failure;
}

/* Whether a message belongs to the next JVM. A refused option may take several lines. */
static bool is_from_next_start(const struct log *log, const struct failure_form *form)
{
	bool several = form->kind == FAILURE_OPTION || form->kind == FAILURE_Z_HEAP;

	if (log->start.source != SOURCE_LOG)
		return form->gravity == AT_START && (log->block_kinds || log->exited);
	if (log->start.gave_up)
		return log->exited || !several || !log->start.failures[form->kind].seen;
	return form->gravity == AT_START && log->block_kinds;
}

/* "base=0x... given with shift 10, " stands before the key. */
static void read_refused_base(const char *text, struct seen_failure *failure)
{
	const char *equals = memrchr(text - SCANNER_BEHIND, '=', SCANNER_BEHIND);
	struct log_pattern pattern;

	if (equals && log_pattern_match(equals, "=%p given with shift %d,", &pattern)) {
		failure->number = optional_of(pattern.figures[0]);
		failure->shift = optional_of(pattern.figures[1]);
	}
}

/* The line before a refused flag has its range or constraint, and the line after it a hint. */
static void add_option_detail(struct seen_failure *failure, const char *text)
{
	AUTO_FREE char *before = log_pattern_previous_message(text);
	AUTO_FREE char *after = log_pattern_next_message(text);
	const char *flag = after_part(failure->text, "'") ?: "";
	AUTO_FREE char *name = xstrndup(flag, strcspn(flag, "='"));
	const char *detail = after, *stop = ".";

	if (strchr(after, '?'))
		strchr(after, '?')[1] = '\0';
	if (!text_matches(after, "Did you mean*|The specified size*")) {
		if (!*name || !strstr(before, name) || text_matches(before, "*-XX:*|*VM option*"))
			return;
		detail = strstr(before, "outside the allowed range") ?: strstr(before, name);
		stop = ":";
	}
	AUTO_FREE char *display = log_display(detail, LINE_KNOWN);

	if (has_suffix(failure->display, "."))
		stop = "";
	text_replace(&failure->text, xformat("%s %s", failure->text, detail));
	text_replace(&failure->display, xformat("%s%s %s", failure->display, stop, display));
}

/* `line` begins with the form. What stands around the JVM's words may be the application's. */
static char *display_form(const struct failure_form *form, const char *line, size_t length)
{
	if (form->kind == FAILURE_OPTION || form->kind == FAILURE_NATIVE)
		return log_display(line, LINE_KNOWN);
	return text_display(line, length);
}

static void read_failure(struct log *log, const char *text)
{
	struct log_pattern pattern;
	const struct failure_form *form = match_form(text, &pattern);
	AUTO_FREE char *line = log_pattern_rest(text);

	/* Up to JDK 11, os::Linux::commit_memory_impl() says this and then takes small pages. */
	if (!form || strstr(line, "falling back to regular pages"))
		return;
	if (is_from_next_start(log, form))
		log_next_start(log);
	struct seen_failure *failure =
		note_failure(log, form->kind, form->gravity, NULL, LINE_KNOWN);
	uint64_t errno_seen = log_pattern_figure(line, "' (errno=", "%d").value;
	bool is_first = !failure->text, has_address = strstr(form->text, "%p");
	const uint64_t *size = &pattern.figures[has_address];
	bool has_size = form->unit && size[0] <= UINT64_MAX / form->unit;

	failure->forbidden |= errno_seen == EPERM || errno_seen == EACCES;
	if (has_size)
		failure->number = optional_of(size[0] * form->unit);
	if (is_first || has_size) {
		text_replace(&failure->text, log_pattern_message(text));
		text_replace(&failure->display, display_form(form, line, pattern.length));
	}
	if (is_first && form->kind == FAILURE_OPTION)
		add_option_detail(failure, text);
	if (has_address)
		failure->address = optional_of(pattern.figures[0]);
	else if (form->kind == FAILURE_NATIVE && !failure->address.set)
		failure->address = log_pattern_figure(line, "commit area from ", "%p");
	if (form->kind == FAILURE_GC_TABLE && pattern.count == 2 && size[1] < BIT(50))
		log->start.heap.size = optional_of(size[1] * form->unit);
	if (form->kind == FAILURE_UNDECODABLE_BASE)
		read_refused_base(text, failure);
	if (form->kind == FAILURE_INVALID_BASE)
		failure->number = log_pattern_figure(strstr(failure->text, "0x") ?: "", "", "%p");
}

void log_add_failure_keys(struct keyword_scanner *scanner)
{
	for (size_t i = 0; i < ARRAY_LENGTH(forms); i++)
		log_add_form_key(scanner, forms[i].text, read_failure);
}

void log_note_native_failure(struct log *log, const char *banner)
{
	AUTO_FREE char *message = log_pattern_next_message(banner);

	note_failure(log, FAILURE_NATIVE, FATAL, message, LINE_UNKNOWN);
}

static bool has_known_form(const char *text)
{
	struct log_pattern pattern;

	while (*text && !match_form(text, &pattern))
		text++;
	return *text;
}

/* A web page may have joined the reason to the line of `text`. The caller frees it. */
static char *init_error_reason(const char *text)
{
	AUTO_FREE char *line = log_pattern_rest(text);
	const char *rest = line;

	if (skip_prefix(&rest, "Error occurred during initialization of ") &&
	    (skip_prefix(&rest, "VM ") || skip_prefix(&rest, "boot layer ")))
		return xstrdup(rest);
	return log_pattern_next_message(text);
}

static enum failure_kind kind_of_reason(const char *reason)
{
	size_t row = 0;

	while (!strstr(reason, other_reasons[row].words))
		row++;
	return other_reasons[row].kind;
}

/* vm_exit_during_initialization() and vm_exit_during_cds_dumping() print their reason next. */
void log_read_init_error(struct log *log, const char *text)
{
	AUTO_FREE char *reason = init_error_reason(text);
	AUTO_FREE char *ahead = xstrndup(text + 1, REASON_REACH);
	enum failure_kind kind = kind_of_reason(reason);
	/* JvmtiAgent names a library without its arguments. */
	bool is_known = kind == FAILURE_OPTION ? strstr(reason, "agent library") != NULL
					       : kind != FAILURE_OTHER;

	*(strstr(ahead, "Error occurred") ?: strchr(ahead, '\0')) = '\0';
	if (has_known_form(kind == FAILURE_OTHER ? ahead : reason))
		return;
	if (log->start.gave_up || log->exited)
		log_next_start(log);
	note_failure(log, kind, AT_START, *reason ? reason : NULL,
		     is_known ? LINE_KNOWN : LINE_UNKNOWN);
}

/* Whether the reason stands after the launcher's words, as where stderr is shown before stdout. */
static bool reason_follows(const char *text)
{
	AUTO_FREE char *ahead = xstrndup(text + 1, REASON_REACH);

	/* A reason with such words of its own after it is another JVM's. */
	return !strstr(ahead, "Could not create the Java") &&
	       (has_known_form(ahead) || strstr(ahead, "Error occurred during init"));
}

/* Whether a line that only stands before the launcher's words reads like one from Arguments. */
static bool is_jvms_line(const char *line)
{
	return text_matches(line, "Invalid *|Unrecognized *|Error: *|Bad *|Could not *|Cannot *|"
				  "Option *|Use*|Max*|Min*|-X*|JVMJ9*|* must be *|*-XX:*");
}

/*
 * The launcher's last word when JNI_CreateJavaVM() fails, mostly in Arguments::parse(). OpenJ9 has
 * the same launcher.
 */
void log_read_launcher_error(struct log *log, const char *text)
{
	AUTO_FREE char *reason = log_pattern_previous_message(text);

	if (log->exited || (log->block_kinds && !observation_has_failure(&log->start)))
		log_next_start(log);
	if (!observation_has_failure(&log->start)) {
		bool is_shown = *reason && !strstr(reason, "Picked up ");
		bool is_option = is_shown && !after_prefix(reason, "JVMJ9");

		if ((!is_shown || kind_of_reason(reason) == FAILURE_OTHER) && reason_follows(text))
			return;
		note_failure(log, is_option ? FAILURE_OPTION : FAILURE_OTHER, AT_START,
			     is_shown ? reason : NULL,
			     is_jvms_line(reason) ? LINE_UNKNOWN : LINE_FOREIGN);
	}
	log->exited = true;
}

/* LauncherHelper.loadMainClass(). On its own this is no matter for a report. */
void log_read_no_main_class(struct log *log, const char *text)
{
	(void)text;
	log->start.lacks_main_class = log->start.complaint_count;
	log->exited |= log->start.lacks_main_class;
}
