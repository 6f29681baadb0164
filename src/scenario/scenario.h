/* Turns a request into one complete start. Only here do input and model take turns. */
#pragma once

#include "input/archive/header.h"
#include "input/jdk.h"
#include "input/launch/command_line.h"
#include "input/launch/launcher.h"
#include "input/live/live.h"
#include "model/outcome.h"
#include "scenario/request.h"

/* One layer of CDS, as it was looked for. */
struct layer {
	char *path;	     /* NULL if it was not looked for, or is imagined. */
	struct error *error; /* Why it cannot be used, if a flag or the JDK names it in vain. */
	bool is_default;
	bool present; /* `header.archive` is valid. */
	struct archive_header header;
};

struct scenario {
	struct request request; /* With what a running JVM supplies, as if options had named it. */
	struct live_jvm *running; /* That of --pid or --core; else NULL. */
	struct jdk jdk;		  /* Its home is NULL if the target was only named. */
	bool local;		  /* The JDK can run here, so the machine is this one. */
	struct launcher launcher;
	struct command_line command_line;
	struct messages flag_messages;
	struct strings unknown_flags; /* Names of -XX flags, and other options whole. */
	struct layer base, top;
	struct space obstacles;
	struct strings assumptions;

	struct start_input input;
	struct start start;
	struct outcome outcome;
};

#define AUTO_SCENARIO CLEANUP(scenario_destroy_indirect)

/* What `request` borrows must outlive the scenario. */
MUST_USE struct error *scenario_create(const struct request *request, struct scenario **scenario);
void scenario_destroy(struct scenario *scenario);
void scenario_destroy_indirect(struct scenario **scenario);

/* Plans the start anew, for a caller that has found a reason in the files to turn layers down. */
void scenario_refuse(struct scenario *scenario, bool base, bool top);

static inline const struct target *scenario_target(const struct scenario *scenario)
{
	return &scenario->input.launch.target;
}
