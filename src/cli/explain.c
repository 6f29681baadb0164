/* klassplan explain */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/start_options.h"
#include "input/jdk.h"
#include "input/live/live.h"
#include "report/explain_report.h"
#include "report/format/text.h"
#include "report/picture/svg.h"

enum {
	OPTION_PID = 0x300,
	OPTION_CORE,
	OPTION_JDK,
	OPTION_ROOT,
	OPTION_RELEASE,
	OPTION_CPU,
	OPTION_OS,
	OPTION_MAP,
};

static const struct format formats[] = {
	{ "text", render_explain_text },       FORMAT_JSON, FORMAT_ENV, { "vminfo", render_vminfo },
	{ "svg", render_svg, .single = true }, { 0 },
};

static const struct argp_option options[] = {
	{ 0, 0, 0, 0, "A process or a core:", 1 },
	{ "pid", OPTION_PID, "PID", 0, "This running JVM, which is neither stopped nor signalled" },
	{ "core", OPTION_CORE, "FILE", 0, "This core dump; an operand may also be one" },
	{ "jdk", OPTION_JDK, "DIR", 0, "A copy of the JDK that dumped the core or wrote the log" },
	{ "root", OPTION_ROOT, "DIR", 0, "Where the / of the JVM that dumped the core is" },
	{ 0, 0, 0, 0, "What a log does not show:", 2 },
	{ "release", OPTION_RELEASE, "V", 0, "The release, such as 25 or 21.0.10" },
	{ "cpu", OPTION_CPU, "NAME", 0, CPU_HELP },
	{ "os", OPTION_OS, "NAME", 0, SYSTEM_HELP },
	{ "map", OPTION_MAP, NULL, 0, "Draw the address space", 20 },
	{ 0 },
};

struct arguments {
	struct live_source live;
	struct target named;
	char **paths;
	int path_count;
	const char *input; /* The one that is being read. */
	struct output output;
};

static void check_inputs(struct argp_state *state, const struct arguments *arguments)
{
	const struct live_source *live = &arguments->live;

	if (live->pid.set && live->core)
		argp_error(state, "--pid and --core each name a JVM; give one of them");
	if (!arguments->path_count && !live->pid.set && !live->core && isatty(STDIN_FILENO))
		argp_error(state, "name a log or a core, --pid, or - to paste text");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct target *named = &arguments->named;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->output;
		return 0;
	case OPTION_PID:
		arguments->live.pid = optional_of(command_number(state, "--pid", arg, 1, INT_MAX));
		return 0;
	case OPTION_CORE:
		arguments->live.core = arg;
		return 0;
	case OPTION_JDK:
		arguments->live.jdk = arg;
		return 0;
	case OPTION_ROOT:
		arguments->live.root = arg;
		return 0;
	case OPTION_RELEASE:
		command_require(state, "--release", release_parse(arg, &named->release));
		return 0;
	case OPTION_CPU:
		named->cpu = cpu_by_name(arg);
		if (!named->cpu)
			command_require(state, "--cpu", error_usage("'%s' is no known CPU", arg));
		return 0;
	case OPTION_OS:
		named->system = system_by_name(arg);
		if (!named->system)
			command_require(state, "--os", error_usage("'%s' is no known system", arg));
		return 0;
	case OPTION_MAP:
		arguments->output.map = true;
		return 0;
	case ARGP_KEY_ARGS:
		arguments->paths = state->argv + state->next;
		arguments->path_count = state->argc - state->next;
		return 0;
	case ARGP_KEY_END:
		check_inputs(state, arguments);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[FILE...]\n--pid PID",
	.doc = "Say what layout a JVM had, whether it follows the rules, and how it came about. A "
	       "FILE is an hs_err file, `jcmd VM.info` output, an -Xlog file, an excerpt of any of "
	       "these, or a core dump.\v" STATUS_HELP,
	.children = (const struct argp_child[]){ { &output_argp, 0, "Output:", 20 }, { 0 } },
	.help_filter = start_filter_help,
};

static void explain(struct observation *observation, void *context)
{
	struct arguments *arguments = context;
	CLEANUP(explanation_deinit) struct explanation explanation;

	observation_supply_target(observation, &arguments->named);
	explanation_init(&explanation, observation);
	output_emit(&arguments->output, report_explain(arguments->input, &explanation));
}

static void explain_live(struct arguments *arguments, const char *input, struct live_source source)
{
	AUTO_OBSERVATION struct observation observation = { 0 };
	struct error *error = live_observe(&source, &observation);

	arguments->input = input;
	if (error)
		output_fail(&arguments->output, input, error);
	else
		explain(&observation, arguments);
}

/* What no option names is taken from --jdk. */
static struct error *name_target_by_jdk(struct arguments *arguments)
{
	struct target *named = &arguments->named;
	CLEANUP(jdk_deinit) struct jdk jdk = { 0 };

	if (!arguments->live.jdk)
		return NULL;
	TRY(jdk_init(&jdk, arguments->live.jdk, NULL));
	if (!named->release.feature)
		named->release = jdk.libjvm.target.release;
	named->cpu = named->cpu ?: jdk.libjvm.target.cpu;
	named->system = named->system ?: jdk.libjvm.target.system;
	return NULL;
}

static void explain_file(struct arguments *arguments, const char *path)
{
	if (live_is_core(path)) {
		explain_live(arguments, path,
			     (struct live_source){ .core = path,
						   .jdk = arguments->live.jdk,
						   .root = arguments->live.root });
		return;
	}
	arguments->input = path;
	struct error *error =
		name_target_by_jdk(arguments) ?: observation_read_log(path, explain, arguments);

	if (error)
		output_fail(&arguments->output, path, error);
}

int command_explain(int argc, char **argv)
{
	struct arguments arguments = { .output = { "explain", formats } };
	const struct live_source *live = &arguments.live;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	if (live->pid.set)
		explain_live(&arguments, label_format("pid %d", (int)live->pid.value).text, *live);
	else if (live->core)
		explain_live(&arguments, live->core, *live);
	else if (!arguments.path_count)
		explain_file(&arguments, "-");
	for (int i = 0; i < arguments.path_count; i++)
		explain_file(&arguments, arguments.paths[i]);
	return output_finish(&arguments.output);
}
