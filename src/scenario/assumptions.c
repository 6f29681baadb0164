/* Says what was taken for granted, and which option says otherwise. */
#include <inttypes.h>
#include <string.h>

#include "model/evidence.h"
#include "scenario/steps.h"

#define assume(scenario, ...) strings_add(&(scenario)->assumptions, __VA_ARGS__)

static void assume_evidence(const struct scenario *scenario, struct strings *assumptions)
{
	const struct target *target = scenario_target(scenario);
	uint64_t page_size = scenario->input.launch.machine.page_size;
	enum evidence evidence = target_evidence(target, page_size);
	struct label with = label_format("%s", target->musl ? " with musl" : "");

	if (evidence != target_evidence(target, 0))
		with = label_format(" with %s pages", size_label(page_size).text);
	if (evidence == EVIDENCE_SOURCE)
		strings_add(assumptions,
			    "The rules for %s%s are not measured: they follow OpenJDK's source.",
			    target_label(target).text, with.text);
	else if (evidence == EVIDENCE_MEASURED && target->system->measured_under)
		strings_add(
			assumptions,
			"The rules were measured under %s, whose address space is not that of %s.",
			target->system->measured_under, target->system->name);
}

void scenario_assume_jvm(const struct scenario *scenario, struct strings *assumptions)
{
	const struct origins *origin = &scenario->origin;
	const struct live_jvm *running = scenario->running;
	const struct target *target = scenario_target(scenario);
	const char *word = scenario->launcher.word;
	const struct location *home = scenario->jdk.home, *own = scenario->launcher_home;
	bool named = origin->jdk == ORIGIN_GIVEN || origin->release == ORIGIN_GIVEN ||
		     origin->cpu == ORIGIN_GIVEN || scenario->request->os || running;

	if (target->policy)
		policy_assume(target, assumptions);
	if (running && running->memory.denied)
		strings_add_all(assumptions, &running->observation.notes);
	if (home && running && origin->jdk == ORIGIN_RUNNING &&
	    running->observation.target.release.feature &&
	    strcmp(running->observation.target.release.name.text, target->release.name.text) != 0)
		strings_add(assumptions, "%s has since become %s (--jdk).",
			    running->memory.library->name, target_label(target).text);
	else if (home && !running && origin->jdk != ORIGIN_GIVEN)
		strings_add(assumptions, "The JDK is %s (--jdk).", home->name);
	if (origin->release == ORIGIN_DEFAULT || origin->cpu == ORIGIN_DEFAULT)
		strings_add(assumptions, "The target is %s (--jdk, --release, --cpu).",
			    target_label(target).text);
	/* A bare `java` is as good as any JVM that options name; a path means that very one. */
	if (word && (!named || strchr(word, '/')) &&
	    !(own && home && location_same_file(own, home)))
		strings_add(assumptions, "%s stands in for %s, which %s (--jdk).",
			    target_label(target).text, word,
			    own ? "is another JVM" : "is no JDK's launcher here");
	if (scenario->jdk.library_unread)
		strings_add(assumptions,
			    "%s is not read: release and CPU are from the JDK's release file, "
			    "and its flags and their defaults are taken to be the usual ones.",
			    scenario->jdk.library->name);
	assume_evidence(scenario, assumptions);
}

/* Only this host's RAM and cores are known apart from the limits on them. */
static void assume_container_support(struct scenario *scenario)
{
	if (scenario->deployment->in_container &&
	    !flag_on(&scenario->start.launch.flags, FLAG_CONTAINER_SUPPORT))
		assume(scenario,
		       "The node is no larger than the container's limits, which "
		       "-XX:-UseContainerSupport makes the JVM ignore (--memory, --cores).");
}

static void assume_huge_pages(struct scenario *scenario)
{
	const struct launch *launch = &scenario->start.launch;
	const struct huge_pages *pages = &launch->machine.huge_pages;
	const struct origins *origin = &scenario->origin;

	if (large_pages_want_transparent(&launch->flags) && origin->thp != ORIGIN_GIVEN)
		assume(scenario, "Transparent huge pages are %s, as %s (--thp).",
		       pages->thp == THP_NEVER ? "off" : "on",
		       origin->thp == ORIGIN_HOST ? "they are here" : "is usual");
	if (!large_pages_want_transparent(&launch->flags) && origin->thp == ORIGIN_GIVEN)
		assume(scenario,
		       "--thp changes nothing, as -XX:+UseTransparentHugePages is not in effect.");
	if (!large_pages_want_pool(&launch->target, &launch->flags)) {
		if (origin->large_pages == ORIGIN_GIVEN)
			assume(scenario, "--large-pages changes nothing, as the JVM takes no pages "
					 "from a pool (-XX:+UseLargePages).");
		return;
	}
	if (origin->large_pages == ORIGIN_HOST)
		assume(scenario, "The pools of huge pages are this machine's, as they are now "
				 "(--large-pages).");
	else if (origin->large_pages != ORIGIN_GIVEN)
		assume(scenario, "There is a pool of %s pages (--large-pages).",
		       size_label(pages->default_size).text);
	if (launch->target.system != &system_linux)
		assume(scenario, "The user may lock pages in memory, and the JVM picks their size "
				 "as on Linux.");
}

static void assume_machine(struct scenario *scenario)
{
	AUTO_STRINGS struct strings facts = { 0 };
	AUTO_STRINGS struct strings options = { 0 };
	const struct request *request = scenario->request;
	const struct origins *origin = &scenario->origin;
	const struct machine *machine = &scenario->start.launch.machine;
	const struct {
		bool told;
		struct label fact;
		const char *option;
	} defaults[] = {
		{ origin->memory >= ORIGIN_INFERRED,
		  label_format("%s of RAM", size_label(machine->memory).text), "--memory" },
		{ origin->cores >= ORIGIN_INFERRED,
		  label_format("%u core%s", machine->cores, plural(machine->cores)), "--cores" },
		{ origin->page_size == ORIGIN_GIVEN,
		  label_format("%s pages", size_label(machine->page_size).text), "--page-size" },
		{ origin->va_bits == ORIGIN_GIVEN,
		  label_format("%u address bits", machine->va_bits), "--va-bits" },
		{ origin->address_limit == ORIGIN_GIVEN || !machine->address_limit.set,
		  label_format("ulimit -v %s", size_label(machine->address_limit.value).text),
		  "--address-limit" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(defaults); i++) {
		if (defaults[i].told)
			continue;
		strings_add(&facts, "%s", defaults[i].fact.text);
		strings_add(&options, "%s", defaults[i].option);
	}
	if (origin->memory == ORIGIN_INFERRED)
		assume(scenario, "There is %s of RAM, since the JVM chose a heap of %s (--memory).",
		       size_label(machine->memory).text,
		       size_label(scenario->running->flags[FLAG_MAX_HEAP].value).text);
	if (origin->cores == ORIGIN_INFERRED)
		assume(scenario, "There %s (--cores).",
		       machine->cores == 1 ? "is 1 core, since the JVM chose Serial"
					   : "are 2 cores, since the JVM chose G1");
	if (!machine->address_limit.set &&
	    optional_or(request->address_limit, UINT64_MAX) != UINT64_MAX)
		assume(scenario, "--address-limit is left out: %s has no such limit.",
		       scenario_target(scenario)->system->name);
	if (facts.count)
		assume(scenario, "The machine %s %s (%s).",
		       scenario->local ? "is this one, with" : "has", strings_joined(&facts, ", "),
		       strings_joined(&options, ", "));
	if (request->limit_lacks_unit && machine->address_limit.set &&
	    machine->address_limit.value < MIB(256))
		assume(scenario,
		       "The limit is in bytes. For what ulimit -v prints, give --address-limit "
		       "%" PRIu64 "k.",
		       machine->address_limit.value);
}

static void assume_archives(struct scenario *scenario)
{
	const struct cds_archive *archive = scenario->start.cds.base;
	bool is_default = scenario->origin.base == ORIGIN_DEFAULT;

	if (!archive)
		return;
	if (is_default && archive->synthetic && scenario->input.files.top)
		assume(scenario,
		       "The default archive is the one that %s was dumped on (--default-archive).",
		       scenario->archives.top.path);
	else if (is_default && archive->synthetic)
		assume(scenario,
		       "There is a default archive, of a typical %s (--default-archive, --jdk).",
		       size_label(archive->mapped_size).text);
	else if (archive->synthetic)
		assume(scenario,
		       "The archive is dumped with this run's flags, for address 0x%" PRIx64
		       ", with regions aligned to %s.",
		       archive->requested_base, size_label(archive->alignment).text);
	if (!scenario->input.files.ident && (!archive->synthetic || scenario->input.files.top))
		assume(scenario, "The JVM is the very build that dumped the archive (--jdk).");
	if (split_in_effect(&scenario->start.split) && !scenario->input.split.klass_region.set)
		assume(scenario, "The whole archive may be Klasses (--klass-region).");
}

/* G1 gives an archive's objects one or two regions of their own, and exits if none is left. */
static void assume_spare_region(struct scenario *scenario)
{
	const struct settings *settings = &scenario->start.settings;
	uint64_t region = scenario->start.launch.flags.of[FLAG_G1_REGION_SIZE].number;

	if (scenario->start.cds.base && settings->collector == &collector_g1 &&
	    settings->heap_size <= 2 * region)
		assume(scenario, "The heap has room for the objects of the archive, in so few G1 "
				 "regions; otherwise the JVM exits.");
}

/* What an AOT cache holds can end a start in ways that no table of it shows. */
static void assume_cache_contents(struct scenario *scenario)
{
	const struct start *start = &scenario->start;
	const struct cds_archive *archive = start->cds.base;

	if (!archive || archive->synthetic)
		return;
	if (archive->aot_linked == TRI_YES)
		assume(scenario, "The heap has room for the objects that AOT-linked classes need.");
	if (archive_runs_code(archive, &start->launch, start->cds.config.aot_cache) &&
	    cds_exits_over_code(&start->launch, start->cds.config.required))
		assume(scenario,
		       start->launch.machine.processor && start->launch.machine.processor->is_exact
			       ? "What /proc/cpuinfo does not show of the processor, such as CET "
				 "or the length of a cache line, is as where the AOT code was "
				 "made; otherwise the JVM exits."
			       : "The AOT code suits this processor; otherwise the JVM exits.");
}

static void assume_address_space(struct scenario *scenario)
{
	const struct start *start = &scenario->start;
	const struct attempt *attempt = scenario->outcome.attempt;

	if (scenario->origin.map == ORIGIN_DEFAULT && scenario->obstacles.count)
		assume(scenario,
		       "Only the java launcher, at 0x%" PRIx64 ", is in the way (--maps).",
		       scenario->obstacles.mappings[0].range.start);
	else if (scenario->origin.map == ORIGIN_DEFAULT)
		assume(scenario, "Nothing is mapped where the JVM wants to go (--maps).");
	if (start->refused > 0)
		return;
	if (!start->heap.address.set)
		assume(scenario, "The OS puts the heap where it is in the way of no attempt.");
	if (!target_is_64_bit(&start->launch.target) && start->heap.size > GIB(1))
		assume(scenario, "The process has 3800M free in one piece. With less, a default "
				 "heap is at most half of that piece.");
	if (attempt && attempt->method == METHOD_OS && start->aborts > 0)
		assume(scenario, "The OS is as likely to give one free address as another.");
}

static void assume_flags(struct scenario *scenario)
{
	const struct strings *variables = &scenario->command_line.variables;

	for (size_t i = 0; i < variables->count; i++)
		assume(scenario, "The JVM picks up %s%s.", variables->items[i],
		       after_prefix(variables->items[i], "_JAVA_OPTIONS=")
			       ? ", which outranks the command line and any flag advised here"
			       : "");
}

void list_assumptions(struct scenario *scenario)
{
	scenario_assume_jvm(scenario, &scenario->assumptions);
	strings_add_all(&scenario->assumptions, &scenario->deployment->notes);
	strings_add_all(&scenario->assumptions, &scenario->notes);
	assume_machine(scenario);
	assume_container_support(scenario);
	assume_huge_pages(scenario);
	assume_flags(scenario);
	assume_archives(scenario);
	assume_spare_region(scenario);
	assume_cache_contents(scenario);
	assume_address_space(scenario);
}
