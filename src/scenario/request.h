/* A start as the user describes it. NULL and unset members were not named. */
#pragma once

#include "base/word.h"
#include "io/sysroot/sysroot.h"
#include "model/split.h"

/* Whether mmap gives a free address that it is asked for. */
enum hints { HINTS_HONOURED, HINTS_IGNORED };

enum environment_choice {
	ENVIRONMENT_IF_LOCAL, /* The option variables count for a JDK that can run here. */
	ENVIRONMENT_ALWAYS,
	ENVIRONMENT_NEVER,
};

/* Borrows all that it points to, so it can be copied and varied. */
struct request {
	const char *jdk;
	const char *release, *cpu, *os, *variant;
	struct optional pid;
	const char *core;

	const char *archive;	     /* "FILE" or "BASE:FILE". */
	const char *default_archive; /* A file, or "none". */
	struct sysroot sysroot; /* --root and --workdir. The deployment has the whole sysroot. */
	struct optional archive_size;
	double growth; /* A factor on the archive's size and Klass region; 0 for none. */
	struct split_request split;
	unsigned klass_bits;   /* As in `struct target`. */
	bool previews_headers; /* Some row has `klass_bits`, so all rows want compact headers. */

	const char *policy; /* A file of attempts, in place of the JDK's own. */
	enum hints hints;
	const char *maps;
	bool free_jvm;
	struct optional va_bits, page_size, memory, cores, address_limit;
	const char *processor;	 /* A level, or a copy of /proc/cpuinfo. */
	const char *large_pages; /* As huge_pages_parse_pools() takes it. */
	struct optional thp;	 /* An enum thp_mode. */
	bool limit_lacks_unit;	 /* It may be what `ulimit -v` printed, which is in K. */

	struct optional at, seed;

	const char *image, *platform, *container;
	struct strings pods;
	struct strings variables, env_files; /* --setenv and --env-file. */
	enum environment_choice environment;
	bool has_args; /* There was a "--", even with nothing after it. */
	struct strings args;
	bool run_script;
	bool in_place; /* klassplan was called as java, so the JVM would have this very user. */
	struct words extra_flags; /* These outrank `args`. */
};
