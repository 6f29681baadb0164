/* klassplan inspect */
#include <string.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "input/jdk.h"
#include "report/format/text.h"
#include "report/inspect_report.h"
#include "report/inspect_text.h"

enum {
	OPTION_VERIFY = 0x300,
	OPTION_KLASSES,
	OPTION_TOP,
	OPTION_JDK,
	OPTION_DEFAULT_ARCHIVE,
	OPTION_ROOT
};

enum { DEFAULT_TOP = 10 };

static const struct format formats[] = {
	{ "text", render_inspect_text }, FORMAT_JSON, FORMAT_ENV, { "tsv" }, { 0 },
};

static const struct argp_option options[] = {
	{ .doc = "Beyond the header:", .group = 10 },
	{ "verify", OPTION_VERIFY, NULL, 0, "Check the CRCs of the header and the regions" },
	{ "klasses", OPTION_KLASSES, NULL, 0, "Count the Klasses; --format tsv lists them all" },
	{ "top", OPTION_TOP, "N", 0, "Show the N largest classes and packages (default 10)" },

	{ .doc = "Where the base of a dynamic archive is:" },
	{ "jdk", OPTION_JDK, "DIR", 0, "Among the default archives of this JDK" },
	{ "default-archive", OPTION_DEFAULT_ARCHIVE, "FILE", 0,
	  "The JVM's default archive, or 'none'" },
	{ "root", OPTION_ROOT, "DIR", 0, "Under DIR, by the path that the archive names" },
	{ 0 },
};

struct arguments {
	struct inspection_request request;
	size_t top;
	const char *jdk;
	char **operands; /* Ends with NULL. */
	struct output output;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct inspection_request *request = &arguments->request;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->output;
		return 0;
	case OPTION_VERIFY:
		request->verify = true;
		return 0;
	case OPTION_TOP:
		arguments->top = command_number(state, "--top", arg, 0, UINT32_MAX);
		request->census = true;
		return 0;
	case OPTION_KLASSES:
		request->census = true;
		return 0;
	case OPTION_JDK:
		arguments->jdk = arg;
		return 0;
	case OPTION_DEFAULT_ARCHIVE:
		request->search.default_archive = arg;
		return 0;
	case OPTION_ROOT:
		request->search.root = arg;
		return 0;
	case ARGP_KEY_ARGS:
		arguments->operands = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name an archive to inspect");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[BASE:]ARCHIVE...",
	.doc = "Say what is in a CDS archive, AOT cache or AOT configuration of any CPU. No JVM is "
	       "started.\v" STATUS_HELP,
	.children = (const struct argp_child[]){ { &output_argp, 0, "Output:", 20 }, { 0 } },
};

/* A mistyped option is an error even where no archive turns out to need it. */
static struct error *prepare_search(const char *home, struct jdk *jdk, struct base_search *search)
{
	CLEANUP(archive_file_close) struct archive_file unused = { 0 };

	if (search->root && !file_exists(search->root))
		return error_errno(search->root);
	if (search->default_archive && !strcmp(search->default_archive, "none"))
		search->default_archive = NULL;
	if (search->default_archive)
		archive_file_open(&unused, NULL, search->default_archive);
	TRY(error_copy(unused.error));
	if (home)
		TRY(jdk_init(jdk, home, NULL));
	search->vm_directory = jdk->vm_directory;
	return NULL;
}

static void inspect(struct arguments *arguments, const char *operand, struct progress_bar *bar)
{
	CLEANUP(inspection_deinit) struct inspection inspection;
	struct output *output = &arguments->output;

	bar->subject = file_display_name(operand);
	struct error *error =
		inspection_init(&inspection, operand, &arguments->request, &bar->progress);

	progress_bar_clear(bar);
	if (inspection.file->header.stage == HEADER_FOREIGN) {
		output_fail(output, operand, error);
		return;
	}
	struct value *report = report_inspection(operand, &inspection, arguments->top);

	if (output_is(output, "tsv")) {
		if (!output->count)
			klass_rows_heading(stdout);
		klass_rows_print(stdout, &inspection);
		if (!error)
			text_findings(stderr, report);
	}
	output_emit(output, report);
	if (error)
		output_raise(output, command_complain(error));
	error_destroy(error);
}

int command_inspect(int argc, char **argv)
{
	struct arguments arguments = { .top = DEFAULT_TOP, .output = { "inspect", formats } };
	CLEANUP(jdk_deinit) struct jdk jdk = { 0 };
	struct progress_bar bar;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	arguments.request.census |= output_is(&arguments.output, "tsv");
	struct error *error = prepare_search(arguments.jdk, &jdk, &arguments.request.search);

	if (error) {
		output_fail(&arguments.output, arguments.operands[0], error);
		return output_finish(&arguments.output);
	}
	progress_bar_init(&bar, NULL);
	for (char **operand = arguments.operands; *operand; operand++)
		inspect(&arguments, *operand, &bar);
	return output_finish(&arguments.output);
}
