/*
 * Resolves a deployment into the inputs of one start, and has the model work that start out. Data
 * goes one way: no step writes to the request, and nothing changes the start.
 */
#pragma once

#include "jdk/archive/archive_set.h"
#include "jdk/jdk.h"
#include "jdk/jimage.h"
#include "launch/command_line.h"
#include "launch/launcher.h"
#include "model/klass_room.h"
#include "model/outcome.h"
#include "observe/live/live.h"
#include "scenario/deployment.h"

/* Where a resolved input came from. The assumptions of a report follow from this. */
enum origin {
	ORIGIN_DEFAULT,	 /* Nothing says, so it is the usual value. */
	ORIGIN_HOST,	 /* It is this machine's. */
	ORIGIN_RUNNING,	 /* It was read from the JVM of --pid or --core. */
	ORIGIN_INFERRED, /* Another input implies it. */
	ORIGIN_GIVEN,
};

struct origins {
	enum origin jdk, release, cpu;
	enum origin memory, cores, page_size, va_bits, address_limit, large_pages, thp;
	enum origin flags, map;
	enum origin base; /* ORIGIN_DEFAULT: it is the JDK's default archive. */
};

/* The JVM that a training run with -XX:AOTCacheOutput starts when it ends. */
struct assembly {
	struct command_line line; /* The training run's options, and ASSEMBLY_VARIABLE's. */
	struct messages flag_messages;
	struct cds_archive configuration; /* Stands for the one that the training run records. */
	struct start start;
};

bool is_assembly_option(const struct jvm_option *option);

struct scenario {
	const struct deployment *deployment;
	const struct request *request; /* The deployment's. */
	struct arena arena;
	struct origins origin;
	struct sysroot sysroot;
	struct live_jvm *running;    /* That of --pid or --core; else NULL. */
	const char *started_in;	     /* The working directory of --pid, or NULL. */
	struct jdk jdk;		     /* Its home is NULL if the target was only named. */
	struct jimage *jimage;	     /* Its lib/modules; NULL if that was not read. */
	bool local;		     /* The JDK can run here, so the machine is this one. */
	const struct policy *policy; /* That of --policy; else NULL. */
	struct launcher launcher; /* Borrows from the deployment's launches, or from these two: */
	struct followed_launches own_launches; /* For a deployment that keeps none. */
	struct launcher from_script;
	const struct word *program; /* The launch's first word, if the image or the pod gave it. */
	struct location *launcher_home; /* The JDK of the command line's `java`, or NULL. */
	struct command_line command_line;
	struct messages flag_messages;
	const struct jvm_option *launch_archive; /* The option that names an archive, or NULL. */
	bool replaces_launch_archive;		 /* The request names another file. */
	struct archive_set archives;
	const char *hidden_archive;   /* As the flag names it, if a volume of the pod covers it. */
	struct cds_archive synthetic; /* Stands for a base that is not at hand. */
	struct cds_archive grown;     /* The highest archive, as --grow makes it. */
	struct run_facts run;
	struct space obstacles;
	struct strings notes; /* What a step left out or replaced, for the assumptions. */

	struct start_input input;
	struct start start;
	struct outcome outcome;
	struct assembly *assembly; /* NULL if the run starts none. */
	struct klass_room klass_room;
	struct strings assumptions;
};

#define AUTO_SCENARIO CLEANUP(scenario_destroy_indirect)

/*
 * The deployment must outlive the scenario. Call scenario_destroy() even if this fails: the
 * scenario then holds what was read so far.
 */
MUST_USE struct error *scenario_create(const struct deployment *deployment,
				       struct scenario **scenario);
void scenario_destroy(struct scenario *scenario);
void scenario_destroy_indirect(struct scenario **scenario);

/* obstacles.c: what is in the way by a file of --maps, as `request->free_jvm` has it read. */
MUST_USE struct error *read_map_file(const struct deployment *deployment, const char *path,
				     struct space *obstacles, struct strings *notes);

/* Whether the JVM accepts every layer that it looks for. */
bool scenario_maps_all(const struct scenario *scenario);

/* Adds the assumptions about which JVM is meant. */
void scenario_assume_jvm(const struct scenario *scenario, struct strings *assumptions);

static inline const struct target *scenario_target(const struct scenario *scenario)
{
	return &scenario->input.launch.target;
}
