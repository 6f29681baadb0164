/* klassplan explain */
#include <limits.h>
#include <unistd.h>

#include "cli/command.h"
#include "jdk/jdk.h"
#include "observe/live/live.h"
#include "report/explain_report.h"
#include "report/format/text.h"
#include "report/picture/picture.h"
#include "scenario/policy_file.h"

static const struct format formats[] = {
	{ "text", render_explain_text },       FORMAT_JSON, FORMAT_ENV, { "vminfo", render_vminfo },
	{ "svg", render_svg, .single = true }, { 0 },
};

struct arguments {
	struct live_source live;
	struct target named;
	enum hints hints;
	struct optional address_limit;
	const char *input; /* The one that is being read. */
	struct output *output;
};

static struct error *parse_release(const char *text, void *release)
{
	return release_parse(text, release);
}

static struct error *parse_cpu(const char *text, void *context)
{
	struct target *target = context;

	target->cpu = cpu_by_name(text);
	return target->cpu ? NULL : error_usage("'%s' is no known CPU", text);
}

static struct error *parse_system(const char *text, void *context)
{
	struct target *target = context;

	target->system = system_by_name(text);
	return target->system ? NULL : error_usage("'%s' is no known system", text);
}

/* The options go into a copy, since the next platform may get the same start of a log. */
static void explain(struct observation *seen, void *context)
{
	struct arguments *arguments = context;
	struct observation observation = *seen;
	struct explanation explanation;

	observation.notes = (struct strings){ 0 };
	strings_add_all(&observation.notes, &seen->notes);
	observation_supply_target(&observation, &arguments->named);
	observation.hints_ignored = arguments->hints == HINTS_IGNORED;
	observation_supply_address_limit(&observation, arguments->address_limit);
	explanation_init(&explanation, &observation);
	output_emit(arguments->output, report_explain(arguments->input, &explanation));
	explanation_deinit(&explanation);
	strings_deinit(&observation.notes);
}

static void explain_live(struct arguments *arguments, const char *input, struct live_source source)
{
	AUTO_OBSERVATION struct observation observation = { 0 };

	arguments->input = input;
	if (!output_fail(arguments->output, input, live_observe(&source, &observation)))
		explain(&observation, arguments);
}

/* What no option names is taken from --jdk. */
static struct error *name_target_by_jdk(struct arguments *arguments)
{
	struct target *named = &arguments->named;
	CLEANUP(jdk_deinit) struct jdk jdk = { 0 };

	if (!arguments->live.jdk)
		return NULL;
	TRY(jdk_init(&jdk, &arguments->live.sysroot, arguments->live.jdk, NULL));
	if (!named->release.feature)
		named->release = jdk.libjvm.target.release;
	named->cpu = named->cpu ?: jdk.libjvm.target.cpu;
	named->system = named->system ?: jdk.libjvm.target.system;
	return NULL;
}

static void explain_file(struct arguments *arguments, struct inputs *inputs, const char *path)
{
	CLEANUP(stream_close) struct stream stream;

	arguments->input = path;
	if (output_fail(arguments->output, path, inputs_open_log(inputs, path, &stream)))
		return;
	if (live_is_core(&stream))
		explain_live(arguments, path,
			     (struct live_source){ .core = path,
						   .jdk = arguments->live.jdk,
						   .sysroot = arguments->live.sysroot,
						   .stream = &stream });
	else
		output_fail(arguments->output, path,
			    name_target_by_jdk(arguments)
				    ?: inputs_visit_log(inputs, path, &stream, explain, arguments));
}

void command_explain(struct command *command)
{
	struct arguments arguments = { .output = &command->output };
	struct live_source *live = &arguments.live;
	struct target *named = &arguments.named;
	const struct strings *paths = &command->operands;
	const char *policy_file = NULL;
	const struct cli_option options[] = {
		{ .help = "A process or a core:" },
		{ "pid", "PID", "This running JVM, which is neither stopped nor signalled",
		  .number = &live->pid, .least = 1, INT_MAX },
		{ "core", "FILE", "This core dump; an operand may also be one",
		  .text = &live->core },
		{ "jdk", "DIR", "A copy of the JDK that dumped the core or wrote the log",
		  .text = &live->jdk },
		{ "root", "DIR", "Where the / of the JVM that dumped the core is",
		  .text = &command->request.sysroot.root },
		{ .help = "What a log does not show:" },
		{ "release", "V", "The release, such as 25 or 21.0.10", .parse = parse_release,
		  &named->release },
		{ "cpu", "NAME", "The CPU", .parse = parse_cpu, named, names_of_cpus },
		{ "os", "NAME", "The system", .parse = parse_system, named, names_of_systems },
		{ "policy", "FILE", "The attempts of a JVM that was changed",
		  .text = &policy_file },
		{ "hints", "honoured|ignored",
		  "Whether the kernel gave an address that was asked for",
		  .choice = &arguments.hints, hints_names, .most = HINTS_IGNORED },
		{ "address-limit", "SIZE", "ulimit -v, whose N is Nk here",
		  .size = &arguments.address_limit, 1, BIT(62) },
		{ .help = "More in the report:" },
		{ "map", NULL, "Draw the address space", .flag = &command->output.map },
		{ "packed", NULL, "Show base and shift as the word that JDK-8314890 proposed",
		  .flag = &command->output.packed_word },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_image_options(command);
	command_parse(
		command, formats, "[FILE...]\n--pid PID",
		"Say why a JVM died or dropped its archive, what layout it had, and whether that "
		"follows the rules. A FILE is an hs_err file, `jcmd VM.info` output, a log, an "
		"excerpt of any of these, or a core dump; gzip, zstd and xz are unpacked.");
	if (live->pid.set && live->core)
		command_refuse(command, "--pid and --core each name a JVM; give one of them");
	if (!live->pid.set && !live->core && !paths->count && isatty(STDIN_FILENO))
		command_refuse(command, "name a log or a core, --pid, or - to paste text");
	for_each_deployment (deployment, command) {
		live->sysroot = deployment->sysroot;
		if (output_fail(
			    &command->output, policy_file,
			    policy_get(&deployment->inputs->files, policy_file, &named->policy)))
			continue;
		if (live->pid.set)
			explain_live(&arguments, label_format("pid %d", (int)live->pid.value).text,
				     *live);
		else if (live->core)
			explain_live(&arguments, live->core, *live);
		else if (!paths->count)
			explain_file(&arguments, deployment->inputs, "-");
		for (size_t i = 0; i < paths->count; i++)
			explain_file(&arguments, deployment->inputs, paths->items[i]);
	}
}
