/* klassplan plan */
#include "cli/command.h"
#include "report/format/text.h"
#include "report/picture/picture.h"
#include "report/start_report.h"

static const struct format formats[] = {
	{ "text", render_plan_text, render_plan_text_with_budget },
	FORMAT_JSON,
	FORMAT_ENV,
	{ "vminfo", render_vminfo },
	{ "svg", render_svg, .single = true },
	{ 0 },
};

void command_plan(struct command *command)
{
	struct output *output = &command->output;
	const struct request *request = &command->request;
	const struct cli_option options[] = {
		{ .help = "More in the report:" },
		{ "map", NULL, "Draw the address space", .flag = &output->map },
		{ "budget", NULL, "Itemise the address space that the JVM reserves",
		  .flag = &output->verbose },
		{ "packed", NULL, "Show base and shift as the word that JDK-8314890 proposed",
		  .flag = &output->packed_word },
		{ 0 },
	};

	command_add_start_options(command);
	command_add_options(command, options);
	command_parse(command, formats, "[-- JVM-FLAGS...]\n[-- java ARGS...]",
		      "Say where a JVM puts its heap, archive and class space, how likely each "
		      "outcome is, and which narrow Klass encoding follows. No JVM is started.");
	if (command->operands.count)
		command_refuse(command,
			       "unexpected operand: '%s'; JVM flags go after --, and an archive "
			       "after --archive",
			       *command->operands.items);
	for_each_deployment (deployment, command) {
		AUTO_SCENARIO struct scenario *scenario = NULL;
		CLEANUP(plan_deinit) struct plan plan = { 0 };

		if (output_fail(output, request->archive ?: request->jdk,
				scenario_create(deployment, &scenario)))
			continue;
		plan_init(&plan, scenario);
		struct value *report = report_plan("plan", &plan);

		if (output->map || output_has(output, "svg"))
			report_put_map(report, scenario);
		output_emit(output, report);
	}
}
