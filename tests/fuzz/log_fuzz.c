/* Crash reports and logs, and the judgement of the starts in them. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("explain --map", "explain --format json --address-limit 2g",
		 "explain --format svg", "explain --release 25 --cpu aarch64 --format env",
		 "explain --release 17 --cpu x86_64 --os linux --format vminfo",
		 "decode --root . --log - 0 0x171c68 0xffffffff",
		 "encode --root . --log - 0x800001000"),
};
