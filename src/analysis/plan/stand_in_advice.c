/* The command that puts klassplan in the place of an image's java. */
#include <string.h>

#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

/* The text comes from the image, and the command will be pasted into a shell. */
static const char *shell_word(struct arena *arena, const char *text)
{
	return arena_adopt(arena, shell_quote(text, "_-+./:@"));
}

const char *stand_in_advice(const struct scenario *scenario, struct findings *findings,
			    const char *fix)
{
	const struct inputs *inputs = scenario->deployment->inputs;
	const struct location *home = scenario->jdk.home;
	const char *tag = inputs->image.tag;
	struct arena *arena = &findings->arena;
	AUTO_FREE struct location *named =
		home && home->sysroot.image ? location_join(home, "bin/java") : NULL;
	AUTO_FREE struct location *java = named ? location_resolve(named) : NULL;
	bool refuses_run_script = scenario->sysroot.root || scenario->request->pods.count;

	if (!java || (fix && !strcmp(fix, FIX_WAIT_FOR_JAVA)))
		return refuses_run_script && !strcmp(fix, FIX_RUN_SCRIPT) ? FIX_GIVE_JAVA : fix;
	return arena_format(
		arena,
		"give the java command that results after --, or let a static "
		"klassplan stand in for "
		"java%s: docker run --rm -v \"$(command -v klassplan)\":%s:ro -e "
		"KLASSPLAN='check%s' %s",
		scenario->request->pods.count ? ", adding the pod's variables and limits" : "",
		shell_word(arena, java->path), findings->criteria.strict ? " --strict" : "",
		tag && *tag != '-' ? shell_word(arena, tag) : "IMAGE");
}
