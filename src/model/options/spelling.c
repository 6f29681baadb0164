#include "model/options/spelling.h"

#include <string.h>

#include "base/alloc.h"
#include "model/options/flags.h"

/* Those of any release, with the VMs that a jvm.cfg can name. A value may follow ':' or '='. */
static const char words[] =
	" -? -h -help -X -version -fullversion -showversion -cp -classpath -d -p -jar -splash "
	"-agentlib -agentpath -javaagent -ea -da -esa -dsa -enableassertions -disableassertions "
	"-enablesystemassertions -disablesystemassertions -verify -verifyremote -noverify "
	"-noclassgc -noasyncgc -checksource -cs -debug -t -tm -prof -green -native -server "
	"-client -minimal -zero -dcevm --help --help-extra --version --full-version "
	"--show-version --dry-run --source --class-path --module --module-path "
	"--upgrade-module-path --add-modules --add-exports --add-opens --add-reads "
	"--limit-modules --patch-module --list-modules --describe-module --validate-modules "
	"--show-module-resolution --show-resolved-modules --disable-@files --enable-preview "
	"--enable-native-access --enable-final-field-mutation --illegal-access "
	"--illegal-native-access --illegal-final-field-mutation --permit-illegal-access "
	"--finalization --sun-misc-unsafe-memory-access -Xbatch -Xbootclasspath "
	"-Xbootclasspath/a -Xbootclasspath/p -Xcheck -Xcomp -Xdebug -Xdiag -Xdock -Xfuture "
	"-Xint -Xinternalversion -Xlog -Xloggc -Xmixed -Xnoagent -Xnoclassgc -Xprof -Xrs "
	"-Xshare -XshowSettings -XstartOnFirstThread -Xverify ";

/* These run on into their value. */
static const char *const stems[] = {
	"-D",	"-XX:",	  "-XXaltjvm=", "-verbose",	    "-oss",  "-Xmx", "-Xms", "-Xmn",
	"-Xss", "-Xmaxf", "-Xminf",	"-Xmaxjitcodesize", "-Xrun",
};

bool spelling_may_be_option(const char *option)
{
	for (size_t i = 0; i < ARRAY_LENGTH(stems); i++) {
		if (after_prefix(option, stems[i]))
			return true;
	}
	AUTO_FREE char *word = xformat(" %.*s ", (int)strcspn(option, ":="), option);

	return strstr(words, word);
}

static const char *find_flag(const struct target *target, const char *name,
			     bool (*resembles)(const char *flag, const char *name))
{
	for (enum flag_id id = 0; id < FLAG_COUNT; id++) {
		const struct flag_rule *rule = flag_rule_by_id(target, id);

		if (rule && resembles(rule->name, name))
			return rule->name;
	}
	return NULL;
}

const char *spelling_meant_flag(const struct target *target, const char *name)
{
	return find_flag(target, name, is_near_miss);
}

const char *spelling_flag_ending_in(const struct target *target, const char *name)
{
	return *name ? find_flag(target, name, has_suffix) : NULL;
}
