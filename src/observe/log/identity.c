/* The lines that tell which JVM it was, and how it was started. */
#include <ctype.h>

#include "observe/log/log.h"

enum {
	OWN_NUMBERS_AHEAD = 17, /* HotSpot 25 is the JVM of JDK 8, and HotSpot 24 that of JDK 7. */
	FIRST_UNIFIED_LOG = 9,
	GROUPS_MOST = 16, /* In brackets, in the line that names the JRE. */
};

/* "1.8.0_272-b10", "8.0_272-b10", and HotSpot's own "25.272-b10", which is not JDK 25. */
static bool parse_old_version(const char *version, struct release *release)
{
	struct log_pattern pattern;
	bool own = log_pattern_match(version, "%d.%d-b", &pattern);

	if (!own && !log_pattern_match(version, "1.%d.0_%d", &pattern) &&
	    !log_pattern_match(version, "%d.0_%d", &pattern))
		return false;
	uint64_t feature = pattern.figures[0] - (own ? OWN_NUMBERS_AHEAD : 0);

	if (!feature || feature >= FIRST_UNIFIED_LOG || pattern.figures[1] > INT16_MAX)
		return false;
	*release = (struct release){
		.name = label_format("%du%d", (int)feature, (int)pattern.figures[1]),
		.feature = (int)feature,
		.update = (int)pattern.figures[1],
		.exact = true,
	};
	return true;
}

/* Takes the version in "(fastdebug build 25.0.1+8-LTS, ..."; false if `text` has none. */
static bool take_version(struct observation *start, const char *text)
{
	size_t before = strcspn(text, "0123456789)");
	const char *number = text + before;
	struct label version = label_format("%.*s", (int)strcspn(number, " ,)"), number);
	/* The "+" makes a bare "25" that release's first build, and not its newest update. */
	struct label exact = label_format("%.*s+", (int)strspn(number, "0123456789."), number);
	struct release release;

	if (!isdigit((unsigned char)*number) || (before && !strchr("( ", number[-1])))
		return false;
	if (!parse_old_version(version.text, &release) &&
	    !succeeded(release_parse(exact.text, &release)))
		return false;
	start->version = version;
	start->target.release = release;
	start->debug_build |= memmem(text, before, "debug", strlen("debug")) != NULL;
	return true;
}

/* "linux-amd64", up to the next blank or mark. */
static void take_platform(struct observation *start, const char *text)
{
	struct label name = label_format("%.*s", (int)strcspn(text, " ,)"), text);
	char *cpu = strchr(name.text, '-');

	if (!cpu)
		return;
	start->platform = name;
	*cpu++ = '\0';
	start->target.system = system_by_name(name.text);
	start->target.cpu = cpu_by_name(cpu);
}

/* "OpenJDK 64-Bit Server VM" */
static void take_vm_name(struct observation *start, const char *line)
{
	for (const struct variant *const *variant = variants; *variant; variant++) {
		if (strstr(line, (*variant)->vm_name))
			start->target.variant = *variant;
	}
	start->fork = !strstr(line, "OpenJDK") && !strstr(line, "HotSpot");
}

/* "Java HotSpot(TM) Client VM warning: ...", where a 64-bit one has "64-Bit" in its name. */
void log_read_32_bit_name(struct log *log, const char *text)
{
	(void)text;
	log->start.named_32_bit = true;
}

/* A report without its banner counts as VM.info until something shows the crash. */
static struct observation *claim_heading(struct log *log, bool repeated)
{
	if (repeated || log_is_past_heading(log))
		log_next_start(log);
	if (log->start.source == SOURCE_LOG)
		log->start.source = SOURCE_VM_INFO;
	return log_claim(log);
}

/* "JRE version: OpenJDK Runtime Environment (Vendor-1.2) (25.0.1+8) (build 25.0.1+8-LTS)" */
void log_read_jre_version(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);

	if (!strstr(line, "build "))
		return;
	struct observation *start = claim_heading(log, *log->start.version.text);
	const char *group = line;

	for (int i = 0; i < GROUPS_MOST && (group = strchr(group + 1, '(')); i++)
		take_version(start, group);
	/* The build's name comes from Java code, so it is empty until that has run. */
	log->unfinished |= strstr(line, "(build )") != NULL;
}

/* "Java VM: NAME (VERSION, mixed mode, sharing, ..., linux-amd64)"; JDK 8 has fewer commas. */
void log_read_java_vm(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);
	char *features = strstr(line, " mode");
	const char *group = features ? memrchr(line, '(', (size_t)(features - line)) : NULL;

	if (!group)
		return;
	struct observation *start = claim_heading(log, *log->start.platform.text);

	features[strcspn(features, ")")] = '\0';
	take_version(start, group);
	take_vm_name(start, line);
	for (const char *word = features; word; word = strchr(word + 1, ' ')) {
		if (!after_prefix(word, " emulated-"))
			take_platform(start, word + 1);
	}
	bool shares = strstr(features, "sharing") || strstr(features, "aot production");

	/* The platform comes last, so without it the line was cut or wrapped. */
	if (shares || *start->platform.text)
		start->sharing = tristate_of(shares);
	if (strstr(features, "compact obj headers"))
		start->compact_headers = TRI_YES;
	else if (strstr(features, "compressed class ptrs"))
		start->compact_headers = TRI_NO;
}

/* "vm_info: NAME (VERSION) for linux-amd64 JRE (...)" is the last line of a report. */
void log_read_vm_info(struct log *log, const char *text)
{
	AUTO_FREE char *line = log_pattern_line(text);
	const char *platform = strstr(line, ") for ");
	const char *group = platform ? memrchr(line, '(', (size_t)(platform - line)) : NULL;

	if (!group)
		return;
	struct observation *start = log_claim(log);

	log->file->had_report_end |= start->source != SOURCE_LOG;
	if (!*start->platform.text) {
		take_version(start, group);
		take_vm_name(start, line);
		take_platform(start, platform + strlen(") for "));
	}
	if (log->block_kinds || observation_has_failure(start) || start->source != SOURCE_LOG)
		log_next_start(log);
}

/* "Version: 25.0.1+8-LTS (release)". Programs log their own versions in much the same words. */
void log_read_gc_version(struct log *log, const char *text)
{
	const char *version = text + strlen("Version: ");
	const char *level = version + strcspn(version, " \r\n");
	bool debug = after_prefix(level, " (fastdebug)") || after_prefix(level, " (slowdebug)");
	struct observation found = { 0 };

	if (!isdigit((unsigned char)*version) || !(debug || after_prefix(level, " (release)")) ||
	    !take_version(&found, version) || found.target.release.feature < FIRST_UNIFIED_LOG)
		return;
	if (*log->start.version.text || log->exited || log_is_past_heading(log))
		log_next_start(log);
	take_version(log_claim(log), version);
	log->start.debug_build = debug;
}

/* `java -Xlog:gc+metaspace -version` prints its version after the block. */
void log_read_launcher_version(struct log *log, const char *text)
{
	if (!log->block_kinds || *log->start.version.text)
		return;
	AUTO_FREE char *line = log_pattern_line(text);
	const char *build = strstr(line, "build ");

	if (build && take_version(&log->start, build))
		strings_add(&log->start.notes,
			    "The release is from the `java -version` text that follows the block.");
}

/*
 * The JVM prints its arguments without quotes, so a word that is no option is either the program's
 * name or the rest of a value with a blank in it. In `jvm_args` it can only be the latter.
 */
static void take_options(struct observation *start, const char *text, bool has_program)
{
	AUTO_FREE char *line = log_pattern_line(text);
	char *rest = strchr(line, ':') + 1;
	bool past_options = false;

	options_deinit(&start->options);
	start->all_options = strlen(line) < SCANNER_AHEAD;
	for (const char *word; (word = strsep(&rest, " \t"));) {
		if (*word && *word != '-')
			past_options = has_program;
		else if (*word && !past_options)
			options_add_text(&start->options, word,
					 (struct option_origin){ SOURCE_JVM });
		else if (after_prefix(word, "-X"))
			start->all_options = false;
	}
}

void log_read_command_line(struct log *log, const char *text)
{
	if (!log_is_past_heading(log))
		take_options(log_claim(log), text, true);
}

void log_read_jvm_args(struct log *log, const char *text)
{
	take_options(log_claim(log), text, false);
}
