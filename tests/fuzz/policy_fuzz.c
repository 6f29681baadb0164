/* Policy files, from the reader to the odds and the sweep. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("policy --release 25 --cpu aarch64 --policy -",
		 "policy --release 25 --cpu x86_64 --policy - --format json",
		 "plan --release 25 --cpu aarch64 --policy - --map -- -XX:+UseCompactObjectHeaders",
		 "plan --release 17 --cpu aarch64 --policy - --seed 3 --va-bits 64 --format json",
		 "plan --release 27 --cpu riscv64 --policy - --at 0x100000000 --format svg",
		 "check --release 21 --cpu ppc64le --policy - --archive-size 1g --address-limit 8g",
		 ("policy --release 25 --cpu s390x --against - --va-bits 42 -- -Xmx2g "
		  "-XX:+UseSerialGC")),
};
