/* klassplan check */
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "report/check_report.h"

static const struct format formats[] = {
	{ "text", render_check_text, render_check_text_verbose },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "github", render_check_github, .all_at_once = true },
	{ "gitlab", render_check_gitlab, .all_at_once = true },
	{ "junit", render_check_junit, .all_at_once = true },
	{ "sarif", render_check_sarif, .all_at_once = true },
	{ "markdown", render_check_markdown, render_check_markdown_verbose, .all_at_once = true },
	{ 0 },
};

static struct error *parse_percent(const char *text, double most, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	if (end == text || strcmp(end, "%") != 0 || !(*percent >= 0 && *percent <= most))
		return error_usage("'%s' is not between 0%% and %.0f%%", text, most);
	return NULL;
}

static struct error *parse_size_or_share(const char *text, double most_percent,
					 struct size_or_share *amount)
{
	struct optional bytes = { 0 };
	char *end;
	double number = strtod(text, &end), percent = 0;

	/* So few bytes were surely not meant. */
	if (!*end && number > 0 && number <= 100)
		return error_usage("%s needs a unit, as in %s%% or %sm", text, text, text);
	if (has_suffix(text, "%"))
		TRY(parse_percent(text, most_percent, &percent));
	else
		TRY(option_apply(&(struct cli_option){ .size = &bytes, .most = TIB(1024) }, text));
	*amount = (struct size_or_share){ true, bytes.value, percent / 100 };
	return NULL;
}

static struct error *parse_part(const char *text, void *amount)
{
	return parse_size_or_share(text, 100, amount);
}

static struct error *parse_growth(const char *text, void *amount)
{
	return parse_size_or_share(text, 100000, amount);
}

static struct error *parse_hit_rate(const char *text, void *context)
{
	struct content_limits *limits = context;

	limits->has_hit_rate = true;
	return parse_percent(text, 100, &limits->hit_rate);
}

static struct error *parse_coverage(const char *text, void *context)
{
	struct content_limits *limits = context;
	struct least_share *least = APPEND(limits->shares, limits->share_count);
	const char *equals = strrchr(text, '=');

	least->jar = equals ? xstrndup(text, (size_t)(equals - text)) : NULL;
	return parse_percent(equals ? equals + 1 : text, 100, &least->percent);
}

static void release_options(struct gate_options *gate)
{
	strings_deinit(&gate->team.required_checks);
	strings_deinit(&gate->contents.classes);
	for (size_t i = 0; i < gate->contents.share_count; i++)
		free(gate->contents.shares[i].jar);
	free(gate->contents.shares);
}

static struct error *parse_required(const char *ids, void *team)
{
	return team_require_checks(team, ids);
}

static struct error *parse_error(const char *ids, void *team)
{
	return team_set_ruling(team, ids, RULING_ERROR);
}

static struct error *parse_allow(const char *ids, void *team)
{
	return team_set_ruling(team, ids, RULING_ALLOWED);
}

/* With anything else that describes a start, the question is a changed restart. */
static bool asks_about_process(struct request request)
{
	if (request.core)
		request.jdk = NULL; /* It is only a copy of the one that ran. */
	return (request.pid.set || request.core) && !request.archive && !request.memory.set &&
	       !request.address_limit.set && !start_is_described(&request);
}

static struct error *check_archive(const struct deployment *deployment,
				   struct gate_options gate_options, struct output *output)
{
	const struct request *request = &deployment->request;
	AUTO_SCENARIO struct scenario *scenario = NULL;
	AUTO_GATE struct gate gate = { 0 };
	bool gives_every_key =
		output->get || output_has(output, "json") || output_has(output, "env");
	struct progress_bar bar;
	AUTO_ERROR struct error *error = scenario_create(deployment, &scenario);

	if (!error) {
		progress_bar_init(&bar, archive_set_highest(&scenario->archives)->path ?: "");
		gate_options.judges_process = asks_about_process(*request);
		gate_options.progress = &bar.progress;
		gate_run(&gate, scenario, &gate_options);
		progress_bar_clear(&bar);
	} else if (error->kind != ERROR_INPUT || !request->archive ||
		   !gate_run_damaged(&gate, scenario)) {
		return error_copy(error);
	}
	TRY(gate_options.contents.loaded ? load_log_wait(gate_options.contents.loaded) : NULL);
	TRY(error_copy(gate.bad_input));
	output_emit(output, report_check(scenario, &gate, gives_every_key));
	return NULL;
}

/* --archive comes before the operands. Without any, the archive is the one that the run uses. */
static struct request request_of_archive(struct command *command, size_t row)
{
	struct request request = command->request;

	if (!request.archive || row--)
		request.archive = command->operands.items[row];
	return request;
}

void command_check(struct command *command)
{
	CLEANUP(release_options) struct gate_options gate = { 0 };
	struct content_limits *contents = &gate.contents;
	AUTO_LOAD_LOG struct load_log loaded = { 0 };
	const struct cli_option options[] = {
		{ .help = "The gate:" },
		{ "no-verify", NULL, "Do not read the application's archive for its CRCs",
		  .choice = &gate.crcs, .least = CRCS_NONE },
		{ "verify", NULL, "Check the CRCs of the JDK's own archive too",
		  .choice = &gate.crcs, .least = CRCS_ALL },
		{ "verbose", NULL, "Show the notes, and the table of all checks",
		  .flag = &command->output.verbose },
		{ "max-size", "SIZE", "Fail if the archive maps more than this",
		  .size = &gate.max_size, 1, TIB(1024) },
		{ "min-headroom", "SIZE|N%", "Fail if less than this is left below the dump limit",
		  .parse = parse_part, &gate.min_headroom },
		{ .help = "What the archive holds:" },
		{ "max-file-size", "SIZE", "Fail if the file is larger than this",
		  .size = &contents->max_file_size, 1, TIB(1024) },
		{ "baseline", "FILE", "An older archive, or a saved report of klassplan size",
		  .text = &contents->baseline },
		{ "max-growth", "SIZE|N%",
		  "Fail if the file has grown by more than this since then", .parse = parse_growth,
		  &contents->max_growth },
		{ "max-shrink", "SIZE|N%", "Fail if it has shrunk by more than this",
		  .parse = parse_part, &contents->max_shrink },
		{ "loaded", "FILE", "A run's -Xlog:class+load log; may be repeated",
		  .list = &loaded.paths },
		{ "min-hit-rate", "N%",
		  "Fail unless it holds this share of the application's classes in --loaded or "
		  "--pid",
		  .parse = parse_hit_rate, contents },
		{ "require-class", "NAME", "Fail unless it holds this class; may be repeated",
		  .list = &contents->classes },
		{ "min-coverage", "[JAR=]N%",
		  "Fail unless it holds this share of a jar's classes, or of the class path's",
		  .parse = parse_coverage, contents },
		{ "jars", "PATHS",
		  "Jars that custom loaders read, or directories of them, as in a:b",
		  .text = &contents->custom_jars },
		{ .help = "A team's policy:" },
		{ "strict", NULL, "Fail on warnings too", .flag = &gate.team.criteria.strict },
		{ "require-app-archive", NULL, "Fail unless the launch names an archive of its own",
		  .flag = &gate.team.requires_app_archive },
		{ "require-checks", "all|ID,...", "Fail unless these checks could be made",
		  .parse = parse_required, &gate.team },
		{ "error", "ID", "Make this finding an error; may be repeated",
		  .parse = parse_error, &gate.team },
		{ "allow", "ID", "Let this finding pass; may be repeated", .parse = parse_allow,
		  &gate.team },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_start_options(command);
	command_parse(
		command, formats, "[ARCHIVE...] [-- JVM-FLAGS...]\n[ARCHIVE...] [-- java ARGS...]",
		"Say whether a JVM will load a CDS archive or AOT cache, with every reason why "
		"not, and whether the archive is within its limits. No JVM is started.");
	if (contents->max_growth.set && !contents->baseline)
		command_refuse(command, "--max-growth needs --baseline");
	if (contents->max_shrink.set && !contents->baseline)
		command_refuse(command, "--max-shrink needs --baseline");
	if (contents->has_hit_rate && !loaded.paths.count && !command->request.pid.set &&
	    !command->request.core)
		command_refuse(command, "--min-hit-rate needs --loaded, --pid or --core");
	load_log_start(&loaded);
	contents->loaded = loaded.paths.count ? &loaded : NULL;
	command->row_count = command->operands.count + (command->request.archive != NULL);
	command->request_of_row = request_of_archive;
	for_each_deployment (deployment, command)
		output_fail(&command->output,
			    deployment->request.archive ?: deployment->request.jdk,
			    check_archive(deployment, gate, &command->output));
}
