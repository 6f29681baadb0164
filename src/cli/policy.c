/* klassplan policy */
#include "analysis/policy/change.h"
#include "base/alloc.h"
#include "cli/command.h"
#include "report/policy_report.h"

static const struct format formats[] = {
	{ "text", render_policy_text },
	FORMAT_JSON,
	FORMAT_ENV,
	{ 0 },
};

static const struct format editable_json = { "json", render_json_indented };

static void release_options(struct change_request *change)
{
	strings_deinit(&change->maps);
	free(change->heaps);
}

static struct error *parse_heaps(const char *text, void *context)
{
	struct change_request *change = context;
	AUTO_STRINGS struct strings sizes = { 0 };
	struct optional size;

	option_split_list(text, &sizes);
	for (size_t i = 0; i < sizes.count; i++) {
		TRY(option_apply(&(struct cli_option){ .size = &size, MIB(2), BIT(62) },
				 sizes.items[i]));
		*APPEND(change->heaps, change->heap_count) = size.value;
	}
	return NULL;
}

static struct error *parse_maps(const char *text, void *maps)
{
	option_split_list(text, maps);
	return NULL;
}

static char *names_of_allowances(void)
{
	AUTO_STRINGS struct strings names = { 0 };

	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
		strings_add(&names, "%s", finding_name(aspect_finding(aspect)));
	return strings_join(&names, ", ");
}

static struct error *parse_allowance(const char *text, void *allowed)
{
	AUTO_STRINGS struct strings ids = { 0 };
	const char *names[ASPECT_COUNT];
	unsigned aspect;

	for (aspect = 0; aspect < ASPECT_COUNT; aspect++)
		names[aspect] = finding_name(aspect_finding(aspect));
	option_split_list(text, &ids);
	for (size_t i = 0; i < ids.count; i++) {
		TRY(option_choose(ids.items[i], names, ASPECT_COUNT, &aspect));
		*(uint64_t *)allowed |= BIT(aspect);
	}
	return NULL;
}

static struct error *check_arguments(const struct command *command,
				     const struct change_request *change)
{
	if (command->operands.count)
		return error_usage(
			"unexpected operand: '%s'; a file goes after --policy or --against",
			*command->operands.items);
	if (!change->against && (change->heap_count || change->maps.count || change->allowed))
		return error_usage("--heap, --maps and --allow apply only with --against");
	if (command->request.at.set || command->request.seed.set)
		return error_usage("--at and --seed pick one start, and a policy is about all");
	return NULL;
}

void command_policy(struct command *command)
{
	CLEANUP(release_options) struct change_request request = { 0 };
	struct output *output = &command->output;
	const struct cli_option options[] = {
		{ .help = "Who is affected by a change:" },
		{ "against", "RELEASE|FILE", "Compare with that policy, over many starts",
		  .text = &request.against },
		{ "heap", "SIZE,...", "The heap sizes to try, in place of the usual ones",
		  .parse = parse_heaps, &request },
		{ "allow", "ID", "Only warn of this finding", .parse = parse_allowance,
		  &request.allowed, names_of_allowances },
		{ 0 },
	};

	command_add_options(command, options);
	command_add_start_options(command);
	for (struct cli_option *row = command->options; row->help; row++) {
		if (row->text == &command->request.maps)
			*row = (struct cli_option){ row->name, row->arg,
						    "A map to try as well; it may be repeated",
						    .parse = parse_maps, &request.maps };
	}
	command_parse(
		command, formats, "[-- JVM-FLAGS...]\n--against RELEASE|FILE [-- JVM-FLAGS...]",
		"Show the attempts by which a JVM reserves its Klass range, or with --format "
		"json write them as a file to edit. With --against, say whose starts a change "
		"of them would affect.");
	command_require(command, check_arguments(command, &request));
	for_each_deployment (deployment, command) {
		CLEANUP(policy_change_deinit) struct policy_change change;

		if (output_fail(output, command->request.policy ?: request.against,
				policy_change_init(&change, deployment, &request)))
			continue;
		if (!request.against && output_is(output, "json"))
			output->format = &editable_json;
		output_emit(output, request.against ? report_policy_change(&change)
						    : report_policy(&change));
	}
}
