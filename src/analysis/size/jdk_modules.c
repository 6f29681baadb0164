#include "analysis/size/jdk_modules.h"

#include "base/strings.h"

#define BOOT "boot"
#define PLATFORM "platform"
#define APP "app"

/* A package is in the module that has its longest prefix. tests/jvm holds this against each JDK. */
static const struct module {
	const char *name, *loader;
	const char *prefixes; /* Between blanks. */
	int until;	      /* The last release for which the row holds; 0 if it still does. */
} modules[] = {
	{ "java.base", BOOT,
	  "com.sun.crypto.provider com.sun.security.ntlm java javax.crypto javax.net "
	  "javax.security.auth javax.security.cert jdk.internal sun sun.reflect.annotation "
	  "sun.reflect.generics sun.reflect.misc" },
	{ "java.compiler", PLATFORM, "javax.annotation.processing javax.lang.model javax.tools" },
	{ "java.datatransfer", BOOT, "java.awt.datatransfer sun.datatransfer" },
	{ "java.desktop", BOOT,
	  "com.sun.accessibility.internal.resources com.sun.beans com.sun.imageio "
	  "com.sun.java.swing com.sun.media.sound com.sun.swing.internal.plaf java.applet "
	  "java.awt java.beans javax.accessibility javax.imageio javax.print javax.sound "
	  "javax.swing sun.awt sun.font sun.java2d sun.print sun.swing" },
	{ "java.instrument", BOOT, "java.lang.instrument sun.instrument" },
	{ "java.logging", BOOT,
	  "java.util.logging sun.net.www.protocol.http.logging sun.util.logging.internal "
	  "sun.util.logging.resources" },
	{ "java.management", BOOT,
	  "com.sun.jmx.defaults com.sun.jmx.interceptor com.sun.jmx.mbeanserver "
	  "com.sun.jmx.remote.internal com.sun.jmx.remote.security com.sun.jmx.remote.util "
	  "java.lang.management javax.management sun.management" },
	{ "java.management.rmi", BOOT,
	  "com.sun.jmx.remote.internal.rmi com.sun.jmx.remote.protocol.rmi "
	  "javax.management.remote.rmi" },
	{ "java.naming", BOOT,
	  "com.sun.jndi.ldap com.sun.jndi.toolkit com.sun.jndi.url.ldap com.sun.jndi.url.ldaps "
	  "com.sun.naming.internal javax.naming sun.security.provider.certpath.ldap" },
	{ "java.net.http", PLATFORM, "java.net.http jdk.internal.net.http" },
	{ "java.prefs", BOOT, "java.util.prefs" },
	{ "java.rmi", BOOT, "java.rmi javax.rmi.ssl sun.rmi" },
	{ "java.scripting", PLATFORM, "com.sun.tools.script.shell javax.script" },
	{ "java.security.jgss", PLATFORM,
	  "javax.security.auth.kerberos org.ietf.jgss sun.net.www.protocol.http.spnego "
	  "sun.security.jgss sun.security.krb5" },
	{ "java.security.sasl", BOOT, "com.sun.security.sasl javax.security.sasl" },
	{ "java.smartcardio", PLATFORM, "javax.smartcardio sun.security.smartcardio" },
	{ "java.sql", PLATFORM, "java.sql javax.sql" },
	{ "java.sql.rowset", PLATFORM, "com.sun.rowset javax.sql.rowset" },
	{ "java.transaction.xa", PLATFORM, "javax.transaction.xa" },
	{ "java.xml", BOOT,
	  "com.sun.java_cup.internal.runtime com.sun.org.apache.bcel.internal "
	  "com.sun.org.apache.xalan.internal com.sun.org.apache.xerces.internal "
	  "com.sun.org.apache.xml.internal.dtm com.sun.org.apache.xml.internal.res "
	  "com.sun.org.apache.xml.internal.serialize com.sun.org.apache.xml.internal.serializer "
	  "com.sun.org.apache.xml.internal.utils com.sun.org.apache.xpath.internal "
	  "com.sun.xml.internal.stream javax.xml jdk.xml.internal org.w3c.dom org.xml.sax" },
	{ "java.xml.crypto", PLATFORM,
	  "com.sun.org.apache.xml.internal.security com.sun.org.slf4j.internal javax.xml.crypto "
	  "org.jcp.xml.dsig.internal" },
	{ "jdk.accessibility", PLATFORM, "com.sun.java.accessibility.util" },
	{ "jdk.attach", APP, "com.sun.tools.attach sun.tools.attach" },
	{ "jdk.charsets", PLATFORM, "sun.nio.cs.ext" },
	{ "jdk.compiler", APP,
	  "com.sun.source com.sun.tools.doclint com.sun.tools.javac com.sun.tools.sjavac "
	  "sun.tools.serialver" },
	{ "jdk.compiler", APP, "jdk.internal.shellsupport.doc", .until = 22 },
	{ "jdk.crypto.cryptoki", PLATFORM, "sun.security.pkcs11" },
	{ "jdk.crypto.ec", PLATFORM, "sun.security.ec", .until = 21 },
	{ "jdk.dynalink", PLATFORM, "jdk.dynalink" },
	{ "jdk.editpad", APP, "jdk.editpad" },
	{ "jdk.hotspot.agent", APP,
	  "com.sun.java.swing.action com.sun.java.swing.ui sun.jvm.hotspot" },
	{ "jdk.httpserver", PLATFORM, "com.sun.net.httpserver sun.net.httpserver" },
	{ "jdk.incubator.foreign", BOOT, "jdk.incubator.foreign" },
	{ "jdk.incubator.foreign", BOOT, "jdk.internal.foreign", .until = 18 },
	{ "jdk.incubator.vector", BOOT, "jdk.incubator.vector" },
	{ "jdk.internal.ed", APP, "jdk.internal.editor" },
	{ "jdk.internal.jvmstat", APP, "sun.jvmstat" },
	{ "jdk.internal.le", APP, "jdk.internal.org.jline" },
	{ "jdk.internal.md", APP, "jdk.internal.markdown jdk.internal.org.commonmark" },
	{ "jdk.internal.opt", APP, "jdk.internal.joptsimple jdk.internal.opt" },
	{ "jdk.internal.vm.ci", BOOT, "jdk.vm.ci" },
	{ "jdk.jartool", APP,
	  "com.sun.jarsigner jdk.security.jarsigner sun.security.tools.jarsigner sun.tools.jar" },
	{ "jdk.javadoc", APP, "jdk.javadoc" },
	{ "jdk.jcmd", APP,
	  "sun.tools.common sun.tools.jcmd sun.tools.jinfo sun.tools.jmap sun.tools.jps "
	  "sun.tools.jstack sun.tools.jstat" },
	{ "jdk.jconsole", APP, "com.sun.tools.jconsole sun.tools.jconsole" },
	{ "jdk.jdeps", APP,
	  "com.sun.tools.classfile com.sun.tools.javap com.sun.tools.jdeprscan "
	  "com.sun.tools.jdeps com.sun.tools.jnativescan" },
	{ "jdk.jdi", APP, "com.sun.jdi com.sun.tools.example.debug com.sun.tools.jdi" },
	{ "jdk.jfr", BOOT, "jdk.jfr" },
	{ "jdk.jlink", APP, "jdk.tools" },
	{ "jdk.jpackage", APP, "jdk.jpackage" },
	{ "jdk.jshell", APP, "jdk.internal.jshell jdk.internal.shellsupport jdk.jshell" },
	{ "jdk.jsobject", PLATFORM, "netscape.javascript" },
	{ "jdk.jstatd", APP,
	  "sun.jvmstat.monitor.remote sun.jvmstat.perfdata.monitor.protocol.rmi "
	  "sun.tools.jstatd" },
	{ "jdk.localedata", PLATFORM,
	  "sun.text.resources.cldr.ext sun.text.resources.ext sun.util.resources.cldr.ext "
	  "sun.util.resources.cldr.provider sun.util.resources.ext sun.util.resources.provider" },
	{ "jdk.management", BOOT, "com.sun.management jdk.management" },
	{ "jdk.management.agent", BOOT,
	  "jdk.internal.agent sun.management.jdp sun.management.jmxremote" },
	{ "jdk.management.jfr", BOOT, "jdk.management.jfr" },
	{ "jdk.naming.dns", PLATFORM, "com.sun.jndi.dns com.sun.jndi.url.dns" },
	{ "jdk.naming.rmi", BOOT, "com.sun.jndi.rmi.registry com.sun.jndi.url.rmi" },
	{ "jdk.net", BOOT, "jdk.net jdk.nio" },
	{ "jdk.nio.mapmode", BOOT, "jdk.nio.mapmode" },
	{ "jdk.random", APP, "jdk.random" },
	{ "jdk.sctp", BOOT, "com.sun.nio.sctp sun.nio.ch.sctp" },
	{ "jdk.security.auth", PLATFORM, "com.sun.security.auth" },
	{ "jdk.security.jgss", PLATFORM, "com.sun.security.jgss com.sun.security.sasl.gsskerb" },
	{ "jdk.unsupported", BOOT, "com.sun.nio.file sun.misc sun.reflect" },
	{ "jdk.unsupported.desktop", APP, "jdk.swing.interop" },
	{ "jdk.xml.dom", PLATFORM,
	  "org.w3c.dom.css org.w3c.dom.html org.w3c.dom.stylesheets org.w3c.dom.xpath" },
	{ "jdk.zipfs", PLATFORM, "jdk.nio.zipfs" },
};

const char *jdk_module_of(const char *class_name, int feature)
{
	const char *best = NULL;
	size_t longest = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(modules); i++) {
		if (modules[i].until && feature > modules[i].until)
			continue;
		for (const char *prefix = modules[i].prefixes; *prefix;) {
			size_t length = strcspn(prefix, " ");

			if (length > longest && !strncmp(class_name, prefix, length) &&
			    class_name[length] == '.') {
				best = modules[i].name;
				longest = length;
			}
			prefix += length + (prefix[length] == ' ');
		}
	}
	return best;
}

const char *jdk_module_loader(const char *module)
{
	const struct module *row = FIND_NAMED(modules, module);

	return row ? row->loader : APP;
}

bool is_jdk_module(const char *module)
{
	return after_prefix(module, "java.") || after_prefix(module, "jdk.");
}
