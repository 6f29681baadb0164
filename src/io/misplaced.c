#include "io/misplaced.h"

#include "io/lines.h"

struct error *refuse_systemd_unit(const char *text)
{
	for (; *text; text += strcspn(text, LINE_ENDS), text += strspn(text, LINE_ENDS)) {
		if (after_prefix(text, "[Unit]") || after_prefix(text, "[Service]") ||
		    after_prefix(text, "[Container]"))
			return error_input(
				"this is a systemd unit, which klassplan does not read: give its "
				"ExecStart after --, Environment with --setenv, EnvironmentFile "
				"with --env-file, WorkingDirectory with --workdir and MemoryMax "
				"with --memory");
	}
	return NULL;
}

struct error *refuse_compose_file(void)
{
	return error_input("this is a Compose file, which klassplan does not read: give the "
			   "service's image with --image, its environment with --setenv and "
			   "--env-file, its limits with --memory and --cores, and its command "
			   "after --");
}
