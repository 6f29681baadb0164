/* On which machine the JVM starts, and with which flags. */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "launch/option_files.h"
#include "model/options/constraints.h"
#include "observe/host.h"
#include "scenario/steps.h"

/* An option outranks every other origin. */
static uint64_t resolve(struct optional given, uint64_t value, enum origin *origin)
{
	*origin = given.set ? ORIGIN_GIVEN : *origin;
	return optional_or(given, value);
}

static bool runs_on_host(const struct scenario *scenario)
{
	return scenario->local ||
	       (scenario->request->pid.set && scenario_target(scenario)->cpu == host_cpu());
}

/* The usual huge pages follow the page size. This host's are read only if a flag asks for them. */
static struct error *describe_huge_pages(struct scenario *scenario, struct launch *launch)
{
	const struct request *request = scenario->request;
	struct huge_pages *pages = &launch->machine.huge_pages;
	struct huge_pages usual = huge_pages_default(launch->target.cpu, launch->machine.page_size);
	struct origins *origin = &scenario->origin;

	*pages = usual;
	bool by_default = vendor_wants_huge_pages(scenario, launch);

	launch->flags.of[FLAG_HUGE_PAGES].number |= by_default;
	if (runs_on_host(scenario) && (large_pages_want_pool(&launch->target, &launch->flags) ||
				       large_pages_want_transparent(&launch->flags))) {
		host_describe_huge_pages(pages);
		origin->large_pages = origin->thp = ORIGIN_HOST;
	}
	pages->thp = resolve(request->thp, pages->thp, &origin->thp);
	if (by_default && pages->thp == THP_NEVER)
		launch->flags.of[FLAG_HUGE_PAGES].number = false;
	else if (by_default)
		strings_add(&scenario->notes,
			    "SapMachine turns on UseTransparentHugePages; that is not measured.");
	if (!request->large_pages)
		return NULL;
	origin->large_pages = ORIGIN_GIVEN;
	pages->sizes = usual.sizes;
	pages->default_size = usual.default_size;
	return huge_pages_parse_pools(request->large_pages, pages);
}

/* OSContainer::init(): without UseContainerSupport, the JVM sees the whole node. */
static void apply_pod_limits(struct scenario *scenario, struct launch *launch)
{
	const struct pod_container *pod = &scenario->deployment->pod;
	struct machine *machine = &launch->machine;

	if (flag_on(&launch->flags, FLAG_CONTAINER_SUPPORT) ||
	    !launch->flags.of[FLAG_CONTAINER_SUPPORT].given) {
		machine->memory = resolve(pod->memory, machine->memory, &scenario->origin.memory);
		machine->cores =
			(unsigned)resolve(pod->cores, machine->cores, &scenario->origin.cores);
		if ((pod->memory.set || pod->cores.set) &&
		    libjvm_needed_controllers(scenario->jdk.file))
			strings_add(&scenario->notes, "The JVM sees the pod's limits; on Linux "
						      "6.12 and later it may not, "
						      "since it lacks JDK-8349988.");
	} else if (pod->memory.set || pod->cores.set) {
		strings_add(&scenario->notes,
			    "Without UseContainerSupport, the JVM does not see the pod's limits.");
	}
}

static struct error *describe_machine(struct scenario *scenario, struct launch *launch)
{
	const struct request *request = scenario->request;
	struct machine *machine = &launch->machine;
	struct origins *origin = &scenario->origin;
	struct optional *limit = &machine->address_limit;

	*machine = machine_default(launch->target.system, launch->target.cpu);
	if (runs_on_host(scenario)) {
		const struct host_query query = {
			.pid = (int)request->pid.value,
			.container_support = flag_on(&launch->flags, FLAG_CONTAINER_SUPPORT),
			.jvm = target_traits(&launch->target),
			.library = scenario->jdk.file,
		};

		host_describe(&query, machine);
		origin->memory = origin->cores = origin->page_size = origin->va_bits =
			origin->address_limit = ORIGIN_HOST;
	}
	if (scenario->running)
		describe_running_machine(scenario, machine);
	machine->va_bits = (unsigned)resolve(request->va_bits, machine->va_bits, &origin->va_bits);
	machine->page_size = resolve(request->page_size, machine->page_size, &origin->page_size);
	machine->ignores_hints = request->hints == HINTS_IGNORED;
	apply_pod_limits(scenario, launch);
	machine->memory = resolve(request->memory, machine->memory, &origin->memory);
	machine->cores = (unsigned)resolve(request->cores, machine->cores, &origin->cores);
	*limit = optional_of(resolve(scenario->launcher.process.address_limit,
				     optional_or(*limit, UINT64_MAX), &origin->address_limit));
	*limit = optional_of(resolve(request->address_limit, optional_or(*limit, UINT64_MAX),
				     &origin->address_limit));
	if (limit->value == UINT64_MAX || launch->target.system->lacks_address_limit)
		*limit = (struct optional){ 0 };
	if (machine->va_bits > 8 * launch->target.cpu->word_bytes)
		return error_usage("--va-bits: %s has no %u-bit addresses",
				   launch->target.cpu->name, machine->va_bits);
	return describe_huge_pages(scenario, launch);
}

/* Without a command line, the archive is planned with the flags that it needs. */
static void supply_needed_flags(struct scenario *scenario, const struct target *target)
{
	AUTO_STRINGS struct strings needed = { 0 };
	const struct cds_archive *archive = named_archive(scenario);

	scenario->origin.flags = scenario->running ? ORIGIN_RUNNING
				 : scenario->request->has_args || scenario->deployment->in_container
					 ? ORIGIN_GIVEN
				 : archive ? ORIGIN_INFERRED
					   : ORIGIN_DEFAULT;
	if (scenario->origin.flags == ORIGIN_INFERRED)
		archive_needed_flags(archive, target, &needed);
	if (!needed.count)
		return;
	for (size_t i = 0; i < needed.count; i++)
		options_add_text(&scenario->command_line.options, needed.items[i],
				 (struct option_origin){ SOURCE_ARCHIVE });
	strings_add(&scenario->notes, "The JVM runs with the flags that the archive needs: %s.",
		    strings_joined(&needed, " "));
}

/* --klass-bits implies compact headers, unless a flag, an archive or a real JVM decides on them. */
static void preview_compact_headers(struct scenario *scenario, struct launch *launch)
{
	const struct flag *of = launch->flags.of;

	if (!scenario->request->previews_headers || of[FLAG_COMPACT_HEADERS].given ||
	    of[FLAG_SHARED_ARCHIVE].text || of[FLAG_AOT_CACHE].text || named_archive(scenario) ||
	    scenario->running || !flag_is_honoured(&launch->target, FLAG_COMPACT_HEADERS))
		return;
	if (!flag_on(&launch->flags, FLAG_COMPACT_HEADERS))
		strings_add(&scenario->notes, "Compact headers are on, for --klass-bits.");
	flags_give(&launch->flags, FLAG_COMPACT_HEADERS, true);
}

static void note_added_options(struct scenario *scenario, const char *text)
{
	struct words words = { 0 };

	words_split(&scenario->arena, word_of(&scenario->arena, text, NULL), &words);
	strings_add(&scenario->notes, "The JVM picks up what jlink added: %s.",
		    options_display(&scenario->arena, &words));
}

struct error *apply_options(struct scenario *scenario, struct command_line *line,
			    struct launch *launch, struct messages *messages)
{
	if (scenario->jdk.home)
		TRY(jdk_declare_flags(&scenario->jdk, &line->options));
	messages_add_all(messages, &line->refusals);
	flags_init(&launch->flags, &launch->target);
	libjvm_apply_defaults(&scenario->jdk.libjvm, &launch->flags);
	flags_parse(&launch->flags, &launch->target, &line->options, messages);
	preview_compact_headers(scenario, launch);
	return NULL;
}

/* Arguments::parse_jdk_aot_vm_options_environment_variable() looks at the words, not the flags. */
static bool creates_cache(const struct command_line *line, const struct target *target)
{
	const struct flag_rule *rule = flag_rule_by_id(target, FLAG_AOT_MODE);
	const char *mode = "";

	for_each_option (option, &line->options)
		mode = rule && !strcmp(option->flag_name ?: "", rule->name) ? option->value : mode;
	return !strcmp(mode, "create") && flag_is_honoured(target, FLAG_AOT_CACHE_OUTPUT);
}

static struct error *read_flags(struct scenario *scenario, struct launch *launch)
{
	const struct request *request = scenario->request;
	const struct sysroot *sysroot = &scenario->sysroot;
	struct input_cache *cache = &scenario->deployment->inputs->files;
	AUTO_ERROR struct error *unread = jimage_get(cache, scenario->jdk.home, &scenario->jimage);
	struct jimage *jimage = scenario->jimage;
	/* A JVM that runs has jlink's options among its own. */
	const char *added = jimage && !scenario->running ? jimage->options : NULL;
	struct launch_jdk jdk = { target_traits(&launch->target)->comment_ends_argfile_word, added,
				  added ? scenario->jdk.home->name : NULL };

	if (added)
		note_added_options(scenario, added);
	scenario->command_line.cache = cache;
	TRY(command_line_parse(&scenario->launcher, sysroot, &jdk, &scenario->command_line));
	if (scenario->running)
		prepend_running_options(scenario);
	TRY(command_line_extend(&scenario->command_line, &request->extra_flags, sysroot, &jdk));
	supply_needed_flags(scenario, &launch->target);
	if (creates_cache(&scenario->command_line, &launch->target))
		command_line_add_variable(&scenario->command_line, &scenario->launcher, sysroot,
					  ASSEMBLY_VARIABLE);
	if (unread)
		strings_add(&scenario->notes,
			    "No options were added by jlink; that is not known, since %s.",
			    unread->message);
	else if (jimage)
		jimage_find_modules(jimage, &scenario->command_line.options,
				    !scenario->command_line.unknown.count);
	return apply_options(scenario, &scenario->command_line, launch, &scenario->flag_messages);
}

/* A runtime made with jlink has far fewer modules than the usual JDK. */
static void describe_budget_env(struct scenario *scenario)
{
	struct budget_env *budget_env = &scenario->input.budget_env;
	struct sysroot_file modules = jdk_modules_file(&scenario->jdk);
	const char *arenas = launcher_variable(&scenario->launcher, "MALLOC_ARENA_MAX");

	if (arenas)
		budget_env->arena_max.set =
			succeeded(number_parse(arenas, &budget_env->arena_max.value));
	if (budget_env->arena_max.value)
		strings_add(&scenario->notes, "The JVM picks up MALLOC_ARENA_MAX=%" PRIu64 ".",
			    budget_env->arena_max.value);
	budget_env->module_image = (struct optional){ modules.exists, modules.size };
	scenario->run.modules_file_size = budget_env->module_image;
}

/* The words of a command line that the model passes over: a slip among them would go unseen. */
static void review_other_flags(struct scenario *scenario)
{
	AUTO_STRINGS struct strings names = { 0 };

	for_each_option (option, &scenario->command_line.options) {
		if (option->rule->id == OPTION_FLAG && !option_bears_on_layout(option) &&
		    !messages_mention(&scenario->flag_messages, option))
			strings_add(&names, "%s", option_name(option));
	}
	AUTO_FREE char *doubts =
		constraints_not_checked(&scenario->input.launch, &scenario->flag_messages);

	if (names.count)
		strings_add(&scenario->notes,
			    "These flags are taken not to bear on the layout: %s.",
			    strings_joined(&names, ", "));
	if (doubts)
		strings_add(&scenario->notes, "The options are valid, though %s.", doubts);
}

struct error *describe_launch(struct scenario *scenario)
{
	struct launch *launch = &scenario->input.launch;

	describe_budget_env(scenario);
	TRY(read_flags(scenario, launch));
	apply_vendor_arenas(scenario);
	TRY(describe_machine(scenario, launch));
	review_other_flags(scenario);
	return NULL;
}
