/* The PE headers, the exports and the flag table of a jvm.dll. This one links to standard input. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("plan --jdk input/jvm.dll --map --budget",
		 "plan --jdk input/jvm.dll --format json -- -Xmx40g -XX:+UseNUMA -Xshare:off"),
};
