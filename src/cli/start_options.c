/* The options that describe a start, which mean the same in every command. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/stand_in.h"
#include "model/klass_room.h"

static const char *const split_names[] = {
	[SPLIT_OFF] = "off",
	[SPLIT_AUTO] = "auto",
	[SPLIT_ON] = "on",
};

static const char *const thp_names[] = {
	[THP_MADVISE] = "madvise",
	[THP_ALWAYS] = "always",
	[THP_NEVER] = "never",
};

const char *const hints_names[] = { [HINTS_HONOURED] = "honoured", [HINTS_IGNORED] = "ignored" };

static struct error *parse_jdk(const char *text, void *jdk)
{
	*(const char **)jdk = text;
	return *text ? NULL : error_usage("the name is empty, as from a variable that is not set");
}

/* "3x" is three times the size, and "20%" a fifth more. */
static struct error *parse_growth(const char *text, void *growth)
{
	char *unit;
	double number = strtod(text, &unit);
	double factor = !strcmp(unit, "%") ? 1 + number / 100 : !strcasecmp(unit, "x") ? number : 0;

	*(double *)growth = factor;
	if (unit == text || !(factor >= 1 && factor <= 1e6))
		return error_usage("'%s' is not a growth such as 3x or 20%%", text);
	return NULL;
}

/* --klass-bits with the width that JDKs ship previews nothing. */
static struct error *parse_klass_bits(const char *text, void *context)
{
	struct request *request = context;
	unsigned shipped = narrow_klass_bits(true);
	struct optional bits;

	TRY(option_apply(
		&(struct cli_option){ .number = &bits, .least = LEAST_KLASS_BITS, shipped }, text));
	request->klass_bits = bits.value < shipped ? (unsigned)bits.value : 0;
	request->previews_headers |= bits.value < shipped;
	return NULL;
}

static struct error *parse_page_size(const char *text, void *context)
{
	struct optional *size = context;

	TRY(option_apply(&(struct cli_option){ .size = size, KIB(4), LARGEST_PAGE }, text));
	return is_power_of_two(size->value) ? NULL : error_usage("%s is not a power of two", text);
}

static struct error *parse_cores(const char *text, void *cores)
{
	return cores_parse(text, cores);
}

/* RISC-V names its modes by the width of all addresses, of which a process gets the lower half. */
static struct error *parse_va_bits(const char *text, void *context)
{
	struct optional *bits = context;

	if (strcasecmp(text, "sv39") != 0 && strcasecmp(text, "sv48") != 0 &&
	    strcasecmp(text, "sv57") != 0)
		return option_apply(&(struct cli_option){ .number = bits, .least = 30, 64 }, text);
	*bits = optional_of(strtoull(text + strlen("sv"), NULL, 10) - 1);
	return NULL;
}

static struct error *parse_large_pages(const char *text, void *pools)
{
	*(const char **)pools = text;
	return huge_pages_parse_pools(text, &(struct huge_pages){ 0 });
}

static struct error *parse_address_limit(const char *text, void *context)
{
	struct request *request = context;
	const struct cli_option limit = { .size = &request->address_limit, 1, BIT(62) };

	request->limit_lacks_unit = is_digits(text);
	request->address_limit = optional_of(UINT64_MAX);
	return strcmp(text, "unlimited") ? option_apply(&limit, text) : NULL;
}

void command_add_start_options(struct command *command)
{
	struct request *request = &command->request;
	const struct cli_option options[] = {
		{ .help = "The JVM:" },
		{ "jdk", "DIR", "A JDK or JRE of any CPU", .parse = parse_jdk, &request->jdk },
		{ "release", "V", "A release, such as 25 or 21.0.10", .text = &request->release },
		{ "cpu", "NAME", "The CPU", .text = &request->cpu, .values = names_of_cpus },
		{ "os", "NAME", "The system", .text = &request->os, .values = names_of_systems },
		{ "variant", "NAME", "The kind of VM", .text = &request->variant,
		  .values = names_of_variants },
		{ "pid", "PID", "Take target, flags and map from a running JVM",
		  .number = &request->pid, .least = 1, INT_MAX },
		{ "core", "FILE", "Take target, flags and map from a core dump",
		  .text = &request->core },
		{ "run-script", NULL,
		  "Really run the start script after --, with a stand-in for java",
		  .flag = &request->run_script },
		{ "policy", "FILE", "These attempts in place of the JDK's own",
		  .text = &request->policy },
		{ "env", NULL, "Use this host's variables for any target",
		  .choice = &request->environment, .least = ENVIRONMENT_ALWAYS },
		{ "no-env", NULL, "Never use this host's variables",
		  .choice = &request->environment, .least = ENVIRONMENT_NEVER },

		{ .help = "The archive:" },
		{ "archive", "[BASE:]FILE", "The application's archive or AOT cache",
		  .text = &request->archive },
		{ "default-archive", "FILE", "The JVM's default archive, or 'none'",
		  .text = &request->default_archive },
		{ "archive-size", "SIZE", "An archive that does not exist yet",
		  .size = &request->archive_size, 1, TIB(1024) },
		{ "klass-region", "SIZE", "How much of the archive is Klasses",
		  .size = &request->split.klass_region, 1, TIB(1024) },
		{ "grow", "3x|20%", "Take the archive to be that much larger",
		  .parse = parse_growth, &request->growth },
		{ "min-class-space", "SIZE", "The least class space that will do",
		  .size = &request->split.min_class_space, 0, TIB(1024) },
		{ "split", "auto|on|off", "Preview the proposed split layout, which no JDK ships",
		  .choice = &request->split.choice, split_names,
		  .most = ARRAY_LENGTH(split_names) - 1 },
		{ "klass-bits", "N", "Preview compact headers with IDs of 16 to 22 bits",
		  .parse = parse_klass_bits, request },
		{ "root", "DIR", "Look under DIR for the paths that flags and archives name",
		  .text = &request->sysroot.root },
		{ "workdir", "DIR",
		  "The JVM's working directory, for relative paths; within --root or --image",
		  .text = &request->sysroot.workdir },

		{ .help = "The machine:" },
		{ "maps", "FILE", "What is mapped already, as in /proc/PID/maps",
		  .text = &request->maps },
		{ "free-jvm", NULL,
		  "--maps is a JVM's: count its heap, archive and class space as free",
		  .flag = &request->free_jvm },
		{ "hints", "honoured|ignored",
		  "Whether the kernel gives an address that is asked for",
		  .choice = &request->hints, hints_names, .most = HINTS_IGNORED },
		{ "va-bits", "N", "The width of addresses, or sv39, sv48 or sv57",
		  .parse = parse_va_bits, &request->va_bits },
		{ "page-size", "SIZE", "The page size", .parse = parse_page_size,
		  &request->page_size },
		{ "large-pages", "SIZE[,SIZE]",
		  "The pools of huge pages, the default size first; or 'none'",
		  .parse = parse_large_pages, &request->large_pages },
		{ "thp", "always|madvise|never", "The kernel's mode for transparent huge pages",
		  .number = &request->thp, .most = ARRAY_LENGTH(thp_names) - 1,
		  .names = thp_names },
		{ "memory", "SIZE", "RAM, or the container's limit", .size = &request->memory,
		  MIB(1), BIT(62) },
		{ "cores", "N", "Usable processors, or a limit such as 1.5 or 500m",
		  .parse = parse_cores, &request->cores },
		{ "processor", "LEVEL|CPUINFO",
		  "The oldest processor that runs AOT code: x86-64-v2, x86-64-v3, x86-64-v4, "
		  "armv8, sve, or a copy of /proc/cpuinfo",
		  .text = &request->processor },
		{ "address-limit", "SIZE", "ulimit -v, whose N is Nk here; or 'unlimited'",
		  .parse = parse_address_limit, request },

		{ .help = "One start of the many:" },
		{ "at", "ADDRESS", "The start whose Klass reservation begins here",
		  .number = &request->at, .most = UINT64_MAX },
		{ "seed", "N", "A start drawn with the JVM's own odds", .number = &request->seed,
		  .most = UINT64_MAX },
		{ 0 },
	};

	request->in_place = stand_in_was_called();
	command_add_shared_options(command, options);
	command->describes_start = true;
}

void command_add_image_options(struct command *command)
{
	struct request *request = &command->request;
	const struct cli_option image[] = {
		{ .help = "A container:" },
		{ "image", "PATH[:TAG]", "An OCI layout, a tar of one, or what docker save writes",
		  .text = &request->image },
		{ "platform", "OS/CPU", "Only this platform of the image, such as linux/arm64",
		  .text = &request->platform },
		{ 0 },
	};
	const struct cli_option pod[] = {
		{ "pod", "FILE", "Kubernetes manifests: pods, ConfigMaps, Secrets; may be repeated",
		  .list = &request->pods },
		{ "container", "NAME", "Only this container of the manifests",
		  .text = &request->container },
		{ "setenv", "NAME=value",
		  "A variable that the platform sets, as docker run -e does",
		  .list = &request->variables },
		{ "env-file", "FILE", "A file of such variables, as docker run takes it",
		  .list = &request->env_files },
		{ 0 },
	};

	command_add_shared_options(command, image);
	if (command->describes_start)
		command_add_shared_options(command, pod);
}

bool start_is_described(const struct request *request)
{
	return request->jdk || request->release || request->cpu || request->os ||
	       request->variant || request->archive_size.set || request->default_archive ||
	       request->policy || request->hints || request->maps || request->at.set ||
	       request->seed.set || request->split.choice || request->has_args;
}
