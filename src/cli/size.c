/* klassplan size */
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "report/size_report.h"

enum { DEFAULT_TOP = 20 };

static const struct format formats[] = {
	{ "text", render_size_text },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "csv", render_size_csv, .single = true },
	{ "markdown", render_size_markdown },
	{ "svg", render_treemap, .single = true },
	{ 0 },
};

static char *key_names(void)
{
	AUTO_STRINGS struct strings names = { 0 };

	for (enum size_key key = KEY_NONE + 1; key < KEY_COUNT; key++)
		strings_add(&names, "%s", size_key_names[key]);
	return strings_join(&names, ", ");
}

static struct error *parse_keys(const char *text, void *context)
{
	enum size_key *keys = context;
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	keys[0] = keys[1] = KEY_NONE;
	for (size_t i = 0; i < 2 && rest; i++) {
		TRY(option_choose(strsep(&rest, ","), size_key_names + KEY_REGION,
				  KEY_COUNT - KEY_REGION, &keys[i]));
		keys[i] += KEY_REGION;
	}
	return rest || keys[0] == keys[1] ? error_usage("give one key, or two that differ") : NULL;
}

/* Only a report that can be saved, or is asked for it, needs the whole profile. */
static bool wants_profile(const struct output *output)
{
	return after_prefix(output->get ?: "", "profile") || output_has(output, "json");
}

struct arguments {
	struct sizing_request request;
	struct optional top;
};

static void size_one(struct output *output, const char *operand, void *context)
{
	const struct arguments *arguments = context;
	const struct sizing_request *request = &arguments->request;
	size_t top = optional_or(arguments->top, DEFAULT_TOP);
	AUTO_SIZING struct sizing sizing;
	struct progress_bar bar;

	progress_bar_init(&bar, file_display_name(operand));
	struct error *error = sizing_init_from_file(&sizing, operand, request, &bar.progress);

	progress_bar_clear(&bar);
	if (!output_fail(output, operand, error))
		output_emit(output,
			    report_sizing(operand, &sizing, request, top, wants_profile(output)));
}

void command_size(struct command *command)
{
	struct output *output = &command->output;
	struct arguments arguments = { 0 };
	struct sizing_request *request = &arguments.request;
	AUTO_STRINGS struct strings dump_paths = { 0 };
	AUTO_LOAD_LOG struct load_log loaded = { 0 };
	AUTO_DUMP_LOG struct dump_log dump_log = { 0 };
	const struct cli_option options[] = {
		{ .help = "The rows:" },
		{ "by", "KEY[,KEY]", "What a row is (default jar); two keys nest",
		  .parse = parse_keys, request->keys, key_names },
		{ "top", "N", "Show N rows, and the rest as one (default 20)",
		  .number = &arguments.top, .most = UINT32_MAX },
		{ "baseline", "FILE", "Show what changed since this archive or saved JSON report",
		  .text = &request->baseline },
		{ "missing", NULL, "Read the jars, and say which of their classes are not archived",
		  .flag = &request->coverage },
		{ "dump-log", "FILE",
		  "The same, with the reasons from the log of the dump; may be repeated",
		  .list = &dump_paths },
		{ "loaded", "FILE",
		  "Show which classes in this -Xlog:class+load log are archived; may be repeated",
		  .list = &loaded.paths },
		{ .help = "Where the jars are, and the base of a dynamic archive:" },
		{ "jars", "PATHS",
		  "Jars that custom loaders read, or directories of them, as in a:b",
		  .text = &request->custom_jars },
		{ "root", "DIR", "Under DIR, by the paths that the archive names",
		  .text = &command->request.sysroot.root },
		{ "workdir", "DIR", "The working directory of the dump, for relative paths",
		  .text = &command->request.sysroot.workdir },
		{ "jdk", "DIR", "Among the default archives of this JDK",
		  .text = &command->request.jdk },
		{ "default-archive", "FILE", "The JVM's default archive, or 'none'",
		  .text = &command->request.default_archive },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_image_options(command);
	command_parse(command, formats, "[BASE:]ARCHIVE...",
		      "Say where every byte of a CDS archive or AOT cache goes, what grew since an "
		      "older one, and which classes it lacks. No JVM is started.");
	if (output_fail(output, "--dump-log",
			error_at(dump_log_read(&dump_log, &dump_paths), "--dump-log")))
		return;
	load_log_start(&loaded);
	request->loaded = loaded.paths.count ? &loaded : NULL;
	request->dump_log = dump_paths.count ? &dump_log : NULL;
	request->coverage |= dump_paths.count > 0;
	if (!request->keys[0]) {
		request->keys[0] = KEY_JAR;
		request->keys[1] = request->loaded ? KEY_PACKAGE : KEY_NONE;
	}
	command_visit_archives(command, &request->search, size_one, &arguments);
}
