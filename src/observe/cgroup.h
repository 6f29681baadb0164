/* The limits of a Linux process's control groups, version 1 or 2, as HotSpot finds them. */
#pragma once

#include "jdk/binary/libjvm.h"
#include "model/release.h"
#include "model/system.h"

/*
 * CgroupSubsystemFactory::determine_type() before JDK-8349988: whether `proc`/cgroups lists every
 * controller that the JVM insists on. From Linux 6.12 it may leave out cpuset and memory.
 */
enum listed_controllers cgroup_listed_controllers(const char *proc);

/*
 * Lowers the memory and cores of `machine` to the limits of `process`, a directory such as
 * /proc/self. What cannot be read is no limit, as for the JVM. In older releases, the groups above
 * the process's own count only through memory.stat of version 1. With a NULL `jvm`, they all do.
 */
void cgroup_limit_machine(const char *process, const struct release_traits *jvm,
			  struct machine *machine);
