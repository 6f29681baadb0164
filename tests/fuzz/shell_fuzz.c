/* A launch as text: for a shell, as a line on its own, and as the lines of a Dockerfile. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("plan --release 25 --cpu x86_64 --root . -- A=-Xmx1g bash -c {} sh one two",
		 "check --jdk jdk --root . --format json -- {}",
		 "plan --release 21 --cpu aarch64 --root . -- CMD {}"),
};
