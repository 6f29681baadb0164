/* An archive's header, and the tables that are read from there: class path and module options. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS(
		"inspect --root . -", "inspect --root . --format json -",
		"check --root . --format json -",
		"check --root . --workdir . --format junit - -- -Xmx1g -cp app.jar -p mod.jar Main",
		("check --root . --format markdown --min-headroom 10% - -- "
		 "-Xbootclasspath/a:app.jar -jar app.jar"),
		"check --root . --jdk jdk --format github -", "check --root . --format sarif -",
		"plan --root . --archive - --map --budget",
		"plan --root . --release 25 --cpu aarch64 --format svg --default-archive -",
		"decode --root . --archive - 1 0x7fffff"),
	.sparse_bytes = MIB(64),
};
