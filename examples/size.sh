#!/bin/sh
# Traces the growth of an archive to its jar. The application is a script for Rhino, whose second
# version calls Commons Lang. Needs Debian's librhino-java and libcommons-lang3-java.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
rhino=/usr/share/java/js.jar lang=/usr/share/java/commons-lang3.jar

train() { # ARCHIVE CLASS-PATH SCRIPT
	java -XX:ArchiveClassesAtExit="$1" -cp "$2" org.mozilla.javascript.tools.shell.Main -e "$3" >/dev/null
}

# CI keeps only the report of the last release, and not its archive.
train app.jsa "$rhino" 'print(java.lang.String.valueOf("klass"))'
klassplan size --format json app.jsa >last-release.json

train app.jsa "$rhino:$lang" 'print(org.apache.commons.lang3.StringUtils.capitalize("klass"))'
klassplan check --baseline last-release.json --max-growth 1% --get findings.0.message app.jsa ||
	test $? -eq 1

echo
klassplan size --baseline last-release.json --by jar,class --top 4 --missing app.jsa
