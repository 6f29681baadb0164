/* Every option that is not a plain -XX flag. Those are declared in flags.c, and in the JDK. */
#include "model/options/option.h"

const struct option_rule option_table[] = {
	/* The launcher's: ParseArguments() and CheckJvmType() in libjli's java.c. */
	{ "--class-path -cp -classpath", FORM_NEXT, OPTION_CLASS_PATH },
	{ "--module -m", FORM_NEXT, OPTION_MAIN_MODULE },
	{ "-jar", FORM_BARE, OPTION_JAR },
	{ "--source", FORM_NEXT, OPTION_SOURCE },
	{ "-version --version", FORM_BARE, OPTION_VERSION },
	{ "--disable-@files", FORM_BARE, OPTION_NO_ARGFILES },
	{ "-zero", FORM_BARE, OPTION_ZERO_VM },
	{ "--describe-module -d", FORM_NEXT, OPTION_NO_EFFECT },
	{ "-splash -XshowSettings -Xdock -XXaltjvm", FORM_OPTIONAL, OPTION_NO_EFFECT },
	{ "-? -h -help --help -X --help-extra -fullversion --full-version -showversion "
	  "--show-version --dry-run --list-modules --show-resolved-modules -Xdiag -debug "
	  "-noclassgc -XstartOnFirstThread -server -client -minimal -dcevm",
	  FORM_BARE, OPTION_NO_EFFECT },
	{ "-cs -checksource -noasyncgc", FORM_BARE, OPTION_NO_EFFECT, .until = 23 },

	/* The JVM's: Arguments::parse_each_vm_init_arg(). The launcher adds -mx, -verify ... */
	{ "-Xmx -mx -XX:MaxHeapSize=", FORM_JOINED, OPTION_SIZE, .flag = FLAG_MAX_HEAP,
	  .says = "Invalid maximum heap size" },
	{ "-Xms -ms", FORM_JOINED, OPTION_SIZE, .flag = FLAG_INITIAL_HEAP,
	  .says = "Invalid initial heap size" },
	{ "-Xmn", FORM_JOINED, OPTION_SIZE, .flag = FLAG_YOUNG_SIZE,
	  .says = "Invalid initial young generation size" },
	{ "-Xss -ss", FORM_JOINED, OPTION_SIZE, .flag = FLAG_JAVA_STACK_KB,
	  .says = "Invalid thread stack size" },
	{ "-Xmaxjitcodesize -XX:ReservedCodeCacheSize=", FORM_JOINED, OPTION_SIZE,
	  .flag = FLAG_CODE_CACHE_SIZE, .says = "Invalid maximum code cache size" },
	{ "-Xint", FORM_BARE, OPTION_EXECUTION_MODE, .number = true },
	{ "-Xmixed -Xcomp", FORM_BARE, OPTION_EXECUTION_MODE },
	{ "--enable-preview", FORM_BARE, OPTION_PREVIEW },
	{ "-Xshare:auto", FORM_BARE, OPTION_SHARE, .number = SHARE_AUTO },
	{ "-Xshare:on", FORM_BARE, OPTION_SHARE, .number = SHARE_ON },
	{ "-Xshare:off", FORM_BARE, OPTION_SHARE, .number = SHARE_OFF },
	{ "-Xshare:dump", FORM_BARE, OPTION_SHARE, .number = SHARE_DUMP },
	{ "-Xshare:", FORM_JOINED, OPTION_BAD_VALUE, .says = "Unrecognized option" },
	{ "-Xverify:all -Xverify -verify", FORM_BARE, OPTION_VERIFICATION, .number = true },
	{ "-Xfuture", FORM_BARE, OPTION_VERIFICATION, .until = 23, .number = true },
	{ "-Xverify:remote -verifyremote", FORM_BARE, OPTION_VERIFICATION },
	{ "-noverify", FORM_BARE, OPTION_VERIFICATION, .until = 26 },
	{ "-Xverify:none", FORM_BARE, OPTION_VERIFICATION, .until = 26,
	  .says = "Unrecognized verification option" },
	{ "-Xverify", FORM_JOINED, OPTION_BAD_VALUE, .says = "Unrecognized verification option" },
	{ "-ea -enableassertions", FORM_BARE, OPTION_ASSERTIONS, .number = true },
	{ "-da -disableassertions", FORM_BARE, OPTION_ASSERTIONS },
	{ "-esa -enablesystemassertions", FORM_BARE, OPTION_SYSTEM_ASSERTIONS, .number = true },
	{ "-dsa -disablesystemassertions", FORM_BARE, OPTION_SYSTEM_ASSERTIONS },
	{ "-Xbootclasspath/a:", FORM_JOINED, OPTION_BOOT_APPEND },
	{ "-Djava.class.path=", FORM_JOINED, OPTION_CLASS_PATH },
	{ "--module-path -p", FORM_NEXT, OPTION_MODULE_PATH },
	{ "--add-modules", FORM_NEXT, OPTION_ADD_MODULES },
	{ "--add-exports", FORM_NEXT, OPTION_ADD_EXPORTS },
	{ "--add-opens", FORM_NEXT, OPTION_ADD_OPENS },
	{ "--add-reads", FORM_NEXT, OPTION_ADD_READS },
	{ "--enable-native-access", FORM_NEXT, OPTION_NATIVE_ACCESS },
	{ "-Xbatch -Xdebug -Xinternalversion -Xnoclassgc -Xprof -Xrs -Xcheck:jni -native",
	  FORM_BARE, OPTION_NO_EFFECT },
	{ "-Xcheck", FORM_JOINED, OPTION_BAD_VALUE, .says = "Unrecognized check option" },
	{ "-Xnoagent", FORM_BARE, OPTION_NO_EFFECT, .until = 22 },
	{ "-Xlog -Xloggc --illegal-access", FORM_OPTIONAL, OPTION_NO_EFFECT },
	{ "-verbose -Xmaxf -Xminf -ea: -enableassertions: -da: -disableassertions: -XX:#",
	  FORM_JOINED, OPTION_NO_EFFECT },
	{ "--finalization=", FORM_JOINED, OPTION_NO_EFFECT, .since = 18 },
	{ "--sun-misc-unsafe-memory-access=", FORM_JOINED, OPTION_NO_EFFECT, .since = 23 },
	{ "--illegal-final-field-mutation=", FORM_JOINED, OPTION_NO_EFFECT, .since = 26 },

	/* Agents, and what else makes Arguments or JfrOptionSet add a module. */
	{ "-javaagent:", FORM_JOINED, OPTION_JAVA_AGENT, .module = "java.instrument" },
	{ "-agentlib:instrument", FORM_OPTIONAL, OPTION_NATIVE_AGENT, .module = "java.instrument" },
	{ "-agentlib:jdwp -Xrunjdwp", FORM_OPTIONAL, OPTION_JDWP_AGENT,
	  .bans = BANS_LINKED_CLASSES },
	{ "-agentlib: -agentpath: -Xrun", FORM_JOINED, OPTION_NATIVE_AGENT },
	{ "-Dcom.sun.management", FORM_JOINED, OPTION_PROPERTY, .module = "jdk.management.agent" },
	{ "-XX:StartFlightRecording -XX:FlightRecorderOptions", FORM_OPTIONAL,
	  OPTION_FLIGHT_RECORDER, .module = "jdk.jfr" },
	{ "-XX:+EnableJVMCI", FORM_BARE, OPTION_FLAG, .module = "jdk.internal.vm.ci" },

	/* CDSConfig::has_unsupported_runtime_module_options() */
	{ "--limit-modules", FORM_NEXT, OPTION_MODULE_SYSTEM, .bans = BANS_CDS },
	{ "--upgrade-module-path", FORM_NEXT, OPTION_MODULE_SYSTEM, .bans = BANS_CDS },
	{ "--patch-module", FORM_NEXT, OPTION_MODULE_SYSTEM, .bans = BANS_CDS },

	/*
	 * CDSConfig::check_incompatible_property(), CDSConfig::check_internal_module_property() and
	 * FileMapInfo::validate_aot_class_linking().
	 */
	{ "-Djava.system.class.loader", FORM_OPTIONAL, OPTION_SYSTEM_LOADER,
	  .bans = BANS_LINKED_CLASSES },
	{ "-Djava.security.manager=disallow", FORM_BARE, OPTION_PROPERTY },
	{ "-Djava.security.manager -Djdk.module.showModuleResolution", FORM_OPTIONAL,
	  OPTION_PROPERTY, .bans = BANS_LINKED_CLASSES },
	{ "--show-module-resolution --validate-modules", FORM_BARE, OPTION_MODULE_SYSTEM,
	  .bans = BANS_LINKED_CLASSES },
	{ "--illegal-native-access=", FORM_JOINED, OPTION_MODULE_SYSTEM, .since = 24,
	  .bans = BANS_LINKED_CLASSES },
	{ "--enable-final-field-mutation", FORM_NEXT, OPTION_MODULE_SYSTEM, .since = 26,
	  .bans = BANS_LINKED_CLASSES },

	/* Arguments::expand_vm_options_as_needed() and Arguments::process_settings_file(). */
	{ "-XX:VMOptionsFile=", FORM_JOINED, OPTION_OPTIONS_FILE },
	{ "-XX:Flags=", FORM_JOINED, OPTION_FLAGS_FILE },

	{ "-XX:", FORM_JOINED, OPTION_FLAG },
	{ "-D", FORM_JOINED, OPTION_PROPERTY },
	{ NULL, .id = OPTION_UNKNOWN },
};
