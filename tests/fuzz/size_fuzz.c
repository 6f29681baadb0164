/* The walk that gives each byte of an archive an owner, and every format of its report. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("size --root . - --by jar,class", "size --root . - --by class,kind --format json",
		 "size --root . - --by package,region --format svg",
		 "size --root . - --by loader --format csv --missing",
		 "size --root . - --baseline classes.jsa --format markdown",
		 "size --root . classes.jsa --baseline - --by class",
		 "check --root . - --max-file-size 1k --require-class a.B --min-coverage 5%"),
	.sparse_bytes = KIB(256),
};
