/* Saved images: the tar around them, their indexes, manifests and configurations. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("check --image -", "plan --release 25 --cpu x86_64 --image -:app:1 --format json",
		 "inspect --image - --platform linux/amd64"),
};
