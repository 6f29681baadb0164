/* A JDK's lib/modules, and the options that jlink added there. This one links to standard input. */
#include "harness.h"

const struct fuzz_target fuzz_target = {
	COMMANDS("plan --no-env --jdk linked",
		 "check --no-env --jdk linked classes.jsa -- --add-modules=java.base,java.sql"),
};
