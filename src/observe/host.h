/* The machine that klassplan itself runs on, for JDKs that could run here too. */
#pragma once

#include "jdk/binary/libjvm.h"
#include "model/release.h"
#include "model/system.h"

/* NULL if there are no rules for it. */
const struct cpu *host_cpu(void);

/* Whose view of this machine is wanted. */
struct host_query {
	int pid;		/* 0: that of a JVM started from here. */
	bool container_support; /* UseContainerSupport: the limits of its control groups count. */
	const struct release_traits *jvm; /* Which of them count; NULL: all. */
	struct libjvm_file *library;	  /* Of that JVM; may be NULL. */
};

/* These overwrite what can be learnt here, and leave the rest. */
void host_describe(const struct host_query *query, struct machine *machine);
void host_describe_huge_pages(struct huge_pages *pages);
