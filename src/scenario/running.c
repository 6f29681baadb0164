/* --pid and --core: a start that repeats that of a real JVM, unless other options say otherwise. */
#include <string.h>

#include "base/alloc.h"
#include "observe/live/process.h"
#include "scenario/steps.h"

struct running_input {
	struct live_jvm *jvm;
	struct error *error; /* Why it could not be read without the help of --jdk. */
};

static void release_running(void *value)
{
	struct running_input *input = value;

	live_jvm_destroy(input->jvm);
	error_destroy(input->error);
}

struct error *read_running_jvm(struct scenario *scenario)
{
	static const struct input_kind kind = { sizeof(struct running_input), NULL,
						release_running };
	const struct request *request = scenario->request;
	struct live_source source = { request->pid, request->core, .sysroot = scenario->sysroot };

	if (!request->pid.set && !request->core)
		return NULL;
	/* This location is no file. As a key of the cache, it tells JVMs and their roots apart. */
	AUTO_FREE char *name = xformat("/%d/%s", (int)request->pid.value, request->core ?: "");
	AUTO_FREE struct location *key = sysroot_locate(&scenario->sysroot, name);
	struct running_input *input =
		input_cache_get(&scenario->deployment->inputs->files, &kind, key, NULL);

	/* The cache keeps the JVM for longer than the deployment keeps its user and mounts. */
	source.sysroot.user = NULL;
	source.sysroot.mounts = NULL;
	if (!input->jvm && !input->error)
		input->error = live_jvm_create(&source, &input->jvm);
	/* --jdk may name the JDK to restart with, which need not have dumped the core. */
	source.jdk = request->core ? request->jdk : NULL;
	if (!input->jvm && !source.jdk)
		return error_copy(input->error);
	if (!input->jvm)
		TRY(live_jvm_create(&source, &input->jvm));
	AUTO_FREE char *directory =
		request->pid.set ? process_directory((unsigned)request->pid.value) : NULL;

	scenario->started_in = arena_text(&scenario->arena, directory);
	scenario->running = input->jvm;
	scenario->sysroot.root = scenario->sysroot.root ?: input->jvm->memory.sysroot.root;
	return NULL;
}

static bool selects_collector(const struct target *target, const struct jvm_option *option)
{
	const struct flag_rule *rule =
		option->sign == '+' ? flag_rule_by_name(target, option->flag_name) : NULL;

	return rule && rule->id >= FLAG_SERIAL_GC && rule->id <= FLAG_EPSILON_GC;
}

/* The full path of a file that the JVM opened by a relative one; its map has that, if any. */
static char *resolve_path(const struct scenario *scenario, const char *path)
{
	const struct maps *maps = &scenario->running->memory.maps;

	if (!*path || *path == '/')
		return xstrdup(path);
	AUTO_FREE char *tail = xformat("/%s", basename(path));

	for (size_t i = 0; i < maps->count; i++) {
		AUTO_FREE char *file = mapping_file(&maps->entries[i]);

		if (has_suffix(file, tail))
			return xstrdup(file);
	}
	return scenario->started_in ? xformat("%s/%s", scenario->started_in, path) : xstrdup(path);
}

/* The running JVM's paths are relative to its own working directory. */
static void add_own_option(const struct scenario *scenario, const struct jvm_option *option,
			   struct jvm_options *options)
{
	const struct flag_rule *rule =
		flag_rule_by_name(scenario_target(scenario), option->flag_name ?: "");
	bool opened = rule && (rule->id == FLAG_SHARED_ARCHIVE || rule->id == FLAG_AOT_CACHE ||
			       rule->id == FLAG_AOT_CONFIGURATION);
	AUTO_FREE char *copy = xstrdup(option->value);
	AUTO_STRINGS struct strings paths = { 0 };

	for (char *rest = copy; opened && rest;)
		*APPEND(paths.items, paths.count) = resolve_path(scenario, strsep(&rest, ":"));
	AUTO_FREE char *resolved =
		xformat("-XX:%s=%s", option->flag_name ?: "", strings_joined(&paths, ":"));

	options_add(options, opened ? word_derive(option->word, resolved) : option->word,
		    option->origin);
}

/* The JVM does not keep its class path among its options, so /proc is asked. */
static void take_class_path(struct scenario *scenario, unsigned pid)
{
	CLEANUP(command_line_deinit) struct command_line own = { 0 };

	if (!succeeded(process_command_line(pid, &own)) || !own.launcher)
		return;
	scenario->command_line.class_path = arena_text(&scenario->arena, own.class_path);
	scenario->command_line.expands_wildcards = own.expands_wildcards;
}

void prepend_running_options(struct scenario *scenario)
{
	const struct target *target = scenario_target(scenario);
	struct jvm_options *options = &scenario->command_line.options;
	CLEANUP(options_deinit) struct jvm_options later = *options;
	const char *collector = NULL;

	*options = (struct jvm_options){ 0 };
	for_each_option (option, &later)
		collector = selects_collector(target, option) ? option->display : collector;
	for_each_option (own, &scenario->running->observation.options) {
		/* Of any other flag the last value wins, but two collectors are an error. */
		if (collector && selects_collector(target, own) &&
		    strcmp(collector, own->display) != 0)
			strings_add(&scenario->notes, "%s takes the place of its %s.", collector,
				    own->display);
		else
			add_own_option(scenario, own, options);
	}
	options_add_all(options, &later);
	if (scenario->request->pid.set && !scenario->command_line.class_path)
		take_class_path(scenario, (unsigned)scenario->request->pid.value);
	strings_add(
		&scenario->notes,
		"The flags are those that were given to %s%s; what it chose by itself is chosen "
		"anew.",
		scenario->running->memory.name, later.count ? ", and then the new ones" : "");
}

static struct settings settings_with(struct launch launch, uint64_t memory)
{
	struct settings settings;

	launch.machine.memory = memory;
	ergonomics_apply(&launch, &settings, NULL);
	return settings;
}

/* The roundest amount of RAM for which the JVM chooses a heap of `size`; 0 if there is none. */
static uint64_t memory_behind_heap(const struct launch *launch, uint64_t size)
{
	uint64_t low = FIRST_WHERE(memory, MIB(1), TIB(1024),
				   settings_with(*launch, memory).heap_size >= size);

	for (uint64_t unit = GIB(1); unit; unit /= 2) {
		if (settings_with(*launch, align_up(low, unit)).heap_size == size)
			return align_up(low, unit);
	}
	return 0;
}

/*
 * Neither a core nor /proc says how much RAM and how many cores the JVM found, in a container or on
 * another host. But where it chose its heap size or its collector, those tell.
 */
static void infer_resources(struct scenario *scenario, struct launch *own, struct machine *machine)
{
	const struct live_jvm *jvm = scenario->running;
	const struct request *request = scenario->request;
	struct optional heap = jvm->flags[FLAG_MAX_HEAP];

	if (heap.set && !own->flags.of[FLAG_MAX_HEAP].given && !request->memory.set &&
	    settings_with(*own, own->machine.memory).heap_size != heap.value) {
		uint64_t memory = memory_behind_heap(own, heap.value);

		if (memory) {
			own->machine.memory = machine->memory = memory;
			scenario->origin.memory = ORIGIN_INFERRED;
		}
	}
	struct optional runs = jvm->flags[settings_with(*own, own->machine.memory).collector->flag];

	if (runs.set && !runs.value) {
		machine->cores = jvm->flags[FLAG_SERIAL_GC].value ? 1 : 2;
		scenario->origin.cores = ORIGIN_INFERRED;
	}
}

void describe_running_machine(struct scenario *scenario, struct machine *machine)
{
	CLEANUP(messages_deinit) struct messages unheard = { 0 };
	const struct live_jvm *jvm = scenario->running;
	const struct observation *seen = &jvm->observation;
	struct launch own = { .target = seen->target };

	machine->address_limit = seen->address_limit;
	scenario->origin.address_limit = scenario->origin.page_size = ORIGIN_RUNNING;
	if (seen->target.cpu == scenario_target(scenario)->cpu) {
		machine->page_size = optional_or(seen->page_size, machine->page_size);
		/* Libraries are loaded near the top of the address space. */
		if (scenario->request->core && target_is_64_bit(&seen->target))
			machine->va_bits = (unsigned)clamp_u64(
				log2_ceil(jvm->memory.libjvm->range.start), 38, machine->va_bits);
	}
	if (!target_traits(&own.target) || !own.target.cpu || !own.target.system)
		return;
	own.machine = *machine;
	flags_init(&own.flags, &own.target);
	flags_parse(&own.flags, &own.target, &seen->options, &unheard);
	infer_resources(scenario, &own, machine);
}
