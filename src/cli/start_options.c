#include "cli/start_options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/names.h"

enum {
	OPTION_JDK = 0x200,
	OPTION_RELEASE,
	OPTION_CPU,
	OPTION_OS,
	OPTION_VARIANT,
	OPTION_PID,
	OPTION_CORE,
	OPTION_ARCHIVE,
	OPTION_DEFAULT_ARCHIVE,
	OPTION_ARCHIVE_SIZE,
	OPTION_KLASS_REGION,
	OPTION_MIN_CLASS_SPACE,
	OPTION_GROW,
	OPTION_SPLIT,
	OPTION_ROOT,
	OPTION_MAPS,
	OPTION_FREE_JVM,
	OPTION_VA_BITS,
	OPTION_PAGE_SIZE,
	OPTION_MEMORY,
	OPTION_CORES,
	OPTION_ADDRESS_LIMIT,
	OPTION_ENV,
	OPTION_NO_ENV,
	OPTION_AT,
	OPTION_SEED,
};

static const struct argp_option options[] = {
	{ .doc = "The JVM:", .group = 11 },
	{ "jdk", OPTION_JDK, "DIR", 0, "A JDK or JRE of any CPU" },
	{ "release", OPTION_RELEASE, "V", 0, "A release, such as 25 or 21.0.10" },
	{ "cpu", OPTION_CPU, "NAME", 0, CPU_HELP },
	{ "os", OPTION_OS, "NAME", 0, SYSTEM_HELP },
	{ "variant", OPTION_VARIANT, "NAME", 0, VARIANT_HELP },
	{ "pid", OPTION_PID, "PID", 0, "Take target, flags and map from a running JVM" },
	{ "core", OPTION_CORE, "FILE", 0, "Take target, flags and map from a core dump" },
	{ "env", OPTION_ENV, NULL, 0, "Use JAVA_TOOL_OPTIONS and its like for any target" },
	{ "no-env", OPTION_NO_ENV, NULL, 0, "Never use JAVA_TOOL_OPTIONS and its like" },

	{ .doc = "The archive:" },
	{ "archive", OPTION_ARCHIVE, "[BASE:]FILE", 0, "The application's archive or AOT cache" },
	{ "default-archive", OPTION_DEFAULT_ARCHIVE, "FILE", 0,
	  "The JVM's default archive, or 'none'" },
	{ "archive-size", OPTION_ARCHIVE_SIZE, "SIZE", 0, "An archive that does not exist yet" },
	{ "klass-region", OPTION_KLASS_REGION, "SIZE", 0, "How much of the archive is Klasses" },
	{ "grow", OPTION_GROW, "3x|20%", 0, "Take the archive to be that much larger" },
	{ "min-class-space", OPTION_MIN_CLASS_SPACE, "SIZE", 0,
	  "The least class space that will do" },
	{ "split", OPTION_SPLIT, "auto|on|off", 0,
	  "Preview the proposed split layout, which no JDK ships" },
	{ "root", OPTION_ROOT, "DIR", 0,
	  "Look under DIR for the paths that flags and archives name" },

	{ .doc = "The machine:" },
	{ "maps", OPTION_MAPS, "FILE", 0, "What is mapped already, as in /proc/PID/maps" },
	{ "free-jvm", OPTION_FREE_JVM, NULL, 0,
	  "--maps is a JVM's: count its heap, archive and class space as free" },
	{ "va-bits", OPTION_VA_BITS, "N", 0, "The width of addresses" },
	{ "page-size", OPTION_PAGE_SIZE, "SIZE", 0, "The page size" },
	{ "memory", OPTION_MEMORY, "SIZE", 0, "RAM, or the container's limit" },
	{ "cores", OPTION_CORES, "N", 0, "Usable processors" },
	{ "address-limit", OPTION_ADDRESS_LIMIT, "SIZE", 0,
	  "ulimit -v, whose N is Nk here; or 'unlimited'" },

	{ .doc = "One start of the many:" },
	{ "at", OPTION_AT, "ADDRESS", 0, "The start whose Klass reservation begins here" },
	{ "seed", OPTION_SEED, "N", 0, "A start drawn with the JVM's own odds" },
	{ 0 },
};

static enum split_choice parse_split(struct argp_state *state, const char *text)
{
	static const char *const names[] = {
		[SPLIT_OFF] = "off", [SPLIT_AUTO] = "auto", [SPLIT_ON] = "on"
	};

	for (enum split_choice choice = 0; choice < ARRAY_LENGTH(names); choice++) {
		if (!strcmp(text, names[choice]))
			return choice;
	}
	command_require(state, "--split", error_usage("'%s' is none of auto, on and off", text));
	return SPLIT_OFF;
}

/* "3x" is three times the size, and "20%" a fifth more. */
static double parse_growth(struct argp_state *state, const char *text)
{
	char *unit;
	double number = strtod(text, &unit);
	double factor = !strcmp(unit, "%") ? 1 + number / 100 : !strcasecmp(unit, "x") ? number : 0;

	if (unit == text || !(factor >= 1 && factor <= 1e6))
		command_require(state, "--grow",
				error_usage("'%s' is not a growth such as 3x or 20%%", text));
	return factor;
}

static bool parse_jvm_option(struct argp_state *state, int key, const char *arg,
			     struct request *request)
{
	switch (key) {
	case OPTION_JDK:
		if (!*arg)
			argp_error(state,
				   "--jdk: the name is empty, as from a variable that is not set");
		request->jdk = arg;
		break;
	case OPTION_RELEASE:
		request->release = arg;
		break;
	case OPTION_CPU:
		request->cpu = arg;
		break;
	case OPTION_OS:
		request->os = arg;
		break;
	case OPTION_VARIANT:
		request->variant = arg;
		break;
	case OPTION_PID:
		request->pid = optional_of(command_number(state, "--pid", arg, 1, INT_MAX));
		break;
	case OPTION_CORE:
		request->core = arg;
		break;
	case OPTION_ENV:
	case OPTION_NO_ENV:
		request->environment = key == OPTION_ENV ? ENVIRONMENT_ALWAYS : ENVIRONMENT_NEVER;
		break;
	case OPTION_AT:
		request->at = optional_of(command_number(state, "--at", arg, 0, UINT64_MAX));
		break;
	case OPTION_SEED:
		request->seed = optional_of(command_number(state, "--seed", arg, 0, UINT64_MAX));
		break;
	default:
		return false;
	}
	return true;
}

static bool parse_archive_option(struct argp_state *state, int key, const char *arg,
				 struct request *request)
{
	switch (key) {
	case OPTION_ARCHIVE:
		request->archive = arg;
		break;
	case OPTION_DEFAULT_ARCHIVE:
		request->default_archive = arg;
		break;
	case OPTION_ARCHIVE_SIZE:
		request->archive_size =
			optional_of(command_size(state, "--archive-size", arg, 1, TIB(1024)));
		break;
	case OPTION_KLASS_REGION:
		request->split.klass_region =
			optional_of(command_size(state, "--klass-region", arg, 1, TIB(1024)));
		break;
	case OPTION_MIN_CLASS_SPACE:
		request->split.min_class_space =
			optional_of(command_size(state, "--min-class-space", arg, 0, TIB(1024)));
		break;
	case OPTION_GROW:
		request->growth = parse_growth(state, arg);
		break;
	case OPTION_SPLIT:
		request->split.choice = parse_split(state, arg);
		break;
	case OPTION_ROOT:
		request->root = arg;
		break;
	default:
		return false;
	}
	return true;
}

static bool parse_machine_option(struct argp_state *state, int key, const char *arg,
				 struct request *request)
{
	switch (key) {
	case OPTION_MAPS:
		request->maps = arg;
		break;
	case OPTION_FREE_JVM:
		request->free_jvm = true;
		break;
	case OPTION_VA_BITS:
		request->va_bits = optional_of(command_number(state, "--va-bits", arg, 30, 64));
		break;
	case OPTION_PAGE_SIZE:
		request->page_size =
			optional_of(command_size(state, "--page-size", arg, KIB(4), LARGEST_PAGE));
		if (!is_power_of_two(request->page_size.value))
			argp_error(state, "--page-size: %s is not a power of two", arg);
		break;
	case OPTION_MEMORY:
		request->memory =
			optional_of(command_size(state, "--memory", arg, MIB(1), BIT(62)));
		break;
	case OPTION_CORES:
		request->cores = optional_of(command_number(state, "--cores", arg, 1, 65536));
		break;
	case OPTION_ADDRESS_LIMIT:
		request->limit_lacks_unit = !arg[strspn(arg, "0123456789")];
		request->address_limit = optional_of(
			strcmp(arg, "unlimited")
				? command_size(state, "--address-limit", arg, 1, BIT(62))
				: UINT64_MAX);
		break;
	default:
		return false;
	}
	return true;
}

bool start_apply_option(struct argp_state *state, int key, const char *arg, struct request *request)
{
	return parse_jvm_option(state, key, arg, request) ||
	       parse_archive_option(state, key, arg, request) ||
	       parse_machine_option(state, key, arg, request);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	return start_apply_option(state, key, arg, state->input) ? 0 : ARGP_ERR_UNKNOWN;
}

char *start_filter_help(int key, const char *text, void *input)
{
	static const struct {
		const char *help;
		char *(*list)(void);
	} lists[] = {
		{ CPU_HELP, names_of_cpus },
		{ SYSTEM_HELP, names_of_systems },
		{ VARIANT_HELP, names_of_variants },
	};

	(void)key, (void)input;
	for (size_t i = 0; text && i < ARRAY_LENGTH(lists); i++) {
		if (!strcmp(text, lists[i].help)) {
			AUTO_FREE char *names = lists[i].list();

			return xformat("%s: %s", text, names);
		}
	}
	return text ? xstrdup(text) : NULL;
}

/* The first letters of -Xmx, -Dname, -jar, -cp and -server, for whoever forgets the "--". */
static const struct argp_option stray_options[] = {
	{ NULL, 'X', "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL },
	{ NULL, 'D', NULL, OPTION_ALIAS },
	{ NULL, 'j', NULL, OPTION_ALIAS },
	{ NULL, 'c', NULL, OPTION_ALIAS },
	{ NULL, 's', NULL, OPTION_ALIAS },
	{ 0 },
};

static error_t refuse_stray_option(int key, char *arg, struct argp_state *state)
{
	for (const struct argp_option *option = stray_options; option->key; option++) {
		if (option->key == key)
			command_require(
				state, "unknown option",
				error_usage(
					"'-%c%s'; JVM flags and a java command line go after --",
					key, arg ?: ""));
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp stray_argp = { stray_options, refuse_stray_option };
static const struct argp_child children[] = { { &stray_argp }, { 0 } };

const struct argp start_argp = { options, parse_option, .children = children,
				 .help_filter = start_filter_help };

int start_take_args(int argc, char **argv, struct request *request)
{
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--") != 0)
			continue;
		request->has_args = true;
		request->args = (struct strings){ argv + i + 1, (size_t)(argc - i - 1) };
		return i;
	}
	return argc;
}

bool start_is_described(const struct request *request)
{
	return request->jdk || request->release || request->cpu || request->os ||
	       request->variant || request->archive_size.set || request->default_archive ||
	       request->maps || request->at.set || request->seed.set || request->split.choice ||
	       request->has_args;
}
