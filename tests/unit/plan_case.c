#include "plan_case.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/command.h"

/* Runs the command in this process, which check has forked for the one case. */
static void run(char *line, char *output, size_t size)
{
	char *argv[64];
	int argc = 0;
	FILE *captured = tmpfile();

	ck_assert_ptr_nonnull(captured);
	while (line && argc < (int)ARRAY_LENGTH(argv) - 1)
		argv[argc++] = strsep(&line, " ");
	argv[argc] = NULL;
	fflush(stdout);
	dup2(fileno(captured), STDOUT_FILENO);
	ck_assert_int_le(command_run(argc, argv), 1);
	fflush(stdout);
	ssize_t length = pread(fileno(captured), output, size - 1, 0);

	fclose(captured);
	ck_assert_int_ge(length, 0);
	output[length - (length && output[length - 1] == '\n')] = '\0';
}

void assert_plan(const struct plan_case *plan)
{
	const char *occupied = plan->occupied;
	AUTO_FREE char *line = xformat(
		"klassplan plan --get %s%s%s --cpu x86_64 --memory 16g --cores 2 --release %s",
		plan->key, occupied ? " --maps " : "",
		occupied ? temporary_file(occupied, strlen(occupied)) : "", plan->words);
	bool is_list = !strcmp(plan->key, "vminfo") || !strcmp(plan->key, "findings");
	char output[3000];

	run(line, output, sizeof(output));
	ck_assert_msg(is_list && *plan->expected ? strstr(output, plan->expected) != NULL
						 : !strcmp(output, plan->expected),
		      "%s: %s should be '%s', but is '%s'", plan->words, plan->key, plan->expected,
		      output);
}
