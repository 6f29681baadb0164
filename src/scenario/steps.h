/* The steps of scenario_create(), in their order. For this folder only. */
#pragma once

#include "scenario/scenario.h"

/* running.c: reads the JVM that --pid or --core names. */
MUST_USE struct error *read_running_jvm(struct scenario *scenario);

/* Both need a running JVM, and the target. */
void describe_running_machine(struct scenario *scenario, struct machine *machine);
void prepend_running_options(struct scenario *scenario);

/* archives.c: reads what --archive names, since its header may name the target. */
MUST_USE struct error *read_named_archive(struct scenario *scenario);

/* The highest archive that --archive names, or NULL. */
const struct cds_archive *named_archive(const struct scenario *scenario);

/*
 * command.c: the words up to `java` may name the JDK, and the JDK decides whether this host's
 * variables count. Unless options name a foreign JVM, read_command() takes them to count. If the
 * launch read one and then leads to a foreign JDK, settle_command() takes the launch without them.
 */
void read_command(struct scenario *scenario);
MUST_USE struct error *settle_command(struct scenario *scenario);

/* jvm.c: whether --jdk, --cpu or --os name a JVM that cannot run here. */
bool options_name_foreign_jvm(const struct scenario *scenario);

/* jvm.c: the target, and the JDK if there is one. */
MUST_USE struct error *choose_jvm(struct scenario *scenario);

/* launch.c: the machine and the flags. */
MUST_USE struct error *describe_launch(struct scenario *scenario);

/* Part of describe_launch(): sets the flags of `launch`, as the scenario's JDK would. */
MUST_USE struct error *apply_options(struct scenario *scenario, struct command_line *line,
				     struct launch *launch, struct messages *messages);

/* archives.c: the files that a JVM with those flags opens. */
MUST_USE struct error *find_archives(struct scenario *scenario);

/* growth.c: the last part of find_archives(). */
void size_archive(struct scenario *scenario);

/* processor.c: follows find_archives(), since /proc/cpuinfo is read only for a cache with code. */
MUST_USE struct error *describe_processor(struct scenario *scenario);

/* run.c: what the JVM holds against those archives. */
void describe_run(struct scenario *scenario);

/* agents.c: part of describe_run(). */
void find_agents(struct scenario *scenario, const struct sysroot *sysroot);

/* obstacles.c */
MUST_USE struct error *gather_obstacles(struct scenario *scenario);

/* growth.c: what --klass-bits previews. */
void measure_klass_room(struct scenario *scenario);

/* assembly.c: once the start is planned. */
MUST_USE struct error *plan_assembly(struct scenario *scenario);
void assembly_destroy(struct assembly *assembly);

/* assumptions.c: words the origins of the inputs that turned out to matter. */
void list_assumptions(struct scenario *scenario);

/* vendor.c: both need the flags, and the second also the machine's memory and cores. */
void apply_vendor_arenas(struct scenario *scenario);
bool vendor_wants_huge_pages(const struct scenario *scenario, const struct launch *launch);
