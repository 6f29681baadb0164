/* How full the class space and Metaspace are, and what to do when one of them runs out. */
#include "analysis/explain/cause.h"

#define LARGEST_CLASS_SPACE GIB(3) /* That every release allows. */

static const char capping_flag[] = "-XX:MaxMetaspaceSize";
static const char find_leak[] = "look for a class loader leak with `jcmd PID VM.classloader_stats`";

/* Metaspace::ergo_initialize() caps the class space at 80% of MaxMetaspaceSize. */
static const char *class_space_sizer(const struct observation *observation, uint64_t size)
{
	struct optional asked = options_number(&observation->options, FLAG_CLASS_SPACE_SIZE);
	struct optional cap = options_number(&observation->options, FLAG_MAX_METASPACE);

	if (cap.set && cap.value / 10 * 8 < optional_or(asked, DEFAULT_CLASS_SPACE))
		return capping_flag;
	if (asked.set)
		return "-XX:CompressedClassSpaceSize";
	return observation->all_options && size == DEFAULT_CLASS_SPACE ? "the default" : NULL;
}

void measure_metaspace(struct explanation *explanation)
{
	const struct observation *observation = explanation->observation;
	const struct optional *figures = observation->figures;
	struct metaspace_use *use = &explanation->metaspace;
	uint64_t reserved = optional_or(figures[FIGURE_CLASS_RESERVED],
					range_size(explanation->layout.class_space));

	*use = (struct metaspace_use){
		.all = { figures[FIGURE_METASPACE_USED], figures[FIGURE_METASPACE_COMMITTED],
			 options_number(&observation->options, FLAG_MAX_METASPACE) },
		.class_space = { figures[FIGURE_CLASS_USED],
				 figures[FIGURE_CLASS_COMMITTED],
				 { reserved, reserved } },
		.sized_by = reserved ? class_space_sizer(observation, reserved) : NULL,
		.classes = figures[FIGURE_CLASSES],
		.loaders = figures[FIGURE_LOADERS],
	};
	/* A ClassLoaderMetaspace has one arena, and with a class space a second. */
	if (!use->loaders.set && figures[FIGURE_ARENA_BIRTHS].set)
		use->loaders = optional_of(subtract_saturated(figures[FIGURE_ARENA_BIRTHS].value,
							      figures[FIGURE_ARENA_DEATHS].value) /
					   (reserved ? 2 : 1));
}

/* Each loader takes whole chunks, and one with a class or two leaves most of them empty. */
static bool has_small_loaders(const struct space_use *space)
{
	return space->used.set && space->used.value < space->committed.value / 2;
}

/* ": 4M used of 16M committed, by 8066 class loaders", or "". The caller frees it. */
static char *describe_use(const struct metaspace_use *use, const struct space_use *space)
{
	struct label loaders =
		label_if(use->loaders.value, ", by %" PRIu64 " class loaders", use->loaders.value);
	struct label classes =
		label_if(use->classes.set, " with %" PRIu64 " classes", use->classes.value);

	if (!space->committed.set)
		return xstrdup("");
	return xformat(": %s%s committed%s%s",
		       label_if(space->used.set, "%s used of ", SIZE(space->used.value)).text,
		       SIZE(space->committed.value), loaders.text, classes.text);
}

static const char *usual_cause(const struct space_use *space)
{
	return has_small_loaders(space)
		       ? "Most of it is the empty rest of chunks, so there are many small class "
			 "loaders, as from reflection, proxies or scripts"
		       : "Classes that never unload are the usual cause";
}

/* `space` is one of the two in `use`. */
static void advise(const struct metaspace_use *use, const struct space_use *space,
		   struct finding *finding)
{
	uint64_t size = optional_or(space->limit, DEFAULT_CLASS_SPACE);
	uint64_t doubled_cap = multiply_saturated(use->all.limit.value, 2);
	bool is_class_space = space == &use->class_space;

	if (has_small_loaders(space))
		finding_set_fix(finding,
				"%s, and load more classes with each loader. While the loaders "
				"pile up, more space only puts the failure off",
				find_leak);
	else if (is_class_space ? use->sized_by == capping_flag : space->limit.set)
		finding_set_fix(
			finding, "try %s=%s, or drop the flag; %s", capping_flag,
			size_flag_label(max_u64(doubled_cap, is_class_space ? 0 : MIB(32))).text,
			find_leak);
	else if (!is_class_space)
		finding_set_fix(finding, "raise or drop -XX:MaxMetaspaceSize; %s", find_leak);
	else if (size >= LARGEST_CLASS_SPACE)
		finding_set_fix(finding, "it can hardly be larger, so %s", find_leak);
	else
		finding_set_fix(finding,
				"try -XX:CompressedClassSpaceSize=%s, and raise or drop any "
				"-XX:MaxMetaspaceSize, which caps it; %s",
				size_flag_label(min_u64(2 * size, LARGEST_CLASS_SPACE)).text,
				find_leak);
}

/* Metaspace::report_metadata_oome() */
struct diagnosis judge_full_class_space(struct explanation *explanation,
					const struct seen_failure *failure)
{
	const struct metaspace_use *use = &explanation->metaspace;
	struct label size = of_size(use->class_space.limit);
	AUTO_FREE char *figures = describe_use(use, &use->class_space);
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_CLASS_SPACE_EXHAUSTED,
		"The compressed class space%s %s%s. %sIt holds a Klass for each loaded class, and "
		"is not the heap, so -Xmx does not help. %s",
		size.text, failure->only_counted ? "has been full before" : "is full", figures,
		label_if(use->sized_by, "Its size is from %s. ", use->sized_by).text,
		usual_cause(&use->class_space));

	advise(use, &use->class_space, finding);
	return diagnose(CAUSE_CLASS_SPACE, "ran out of class space%s%s", size.text, figures);
}

struct diagnosis judge_full_metaspace(struct explanation *explanation,
				      const struct seen_failure *failure)
{
	const struct metaspace_use *use = &explanation->metaspace;
	struct label size = of_size(use->all.limit);
	AUTO_FREE char *figures = describe_use(use, &use->all);
	bool has_no_limit = explanation->observation->all_options && !use->all.limit.set;
	struct finding *finding = findings_add(
		&explanation->findings, FINDING_METASPACE_EXHAUSTED,
		"Metaspace%s %s%s. %s. It holds the metadata of classes, and is not the heap, so "
		"-Xmx does not help. %s",
		size.text, failure->only_counted ? "has been full before" : "is full", figures,
		has_no_limit	     ? "No flag limits it, so the system denied it memory"
		: use->all.limit.set ? "Its limit is -XX:MaxMetaspaceSize"
				     : "Its limit is -XX:MaxMetaspaceSize, if that flag is set",
		usual_cause(&use->all));

	if (has_no_limit)
		finding_set_fix(finding, "%s", find_leak);
	else
		advise(use, &use->all, finding);
	return diagnose(CAUSE_METASPACE, "ran out of Metaspace%s%s", size.text, figures);
}

static bool is_nearly_full(const struct space_use *space)
{
	return space->limit.value && space->committed.value >= space->limit.value / 10 * 9;
}

void judge_metaspace_room(struct explanation *explanation)
{
	const struct seen_failure *failures = explanation->observation->failures;
	const struct metaspace_use *use = &explanation->metaspace;
	bool is_class_space = is_nearly_full(&use->class_space);
	const struct space_use *space = is_class_space ? &use->class_space : &use->all;

	if (failures[FAILURE_CLASS_SPACE_FULL].seen || failures[FAILURE_METASPACE_FULL].seen ||
	    !is_nearly_full(space))
		return;
	AUTO_FREE char *figures = describe_use(use, space);
	struct finding *finding = findings_add(
		&explanation->findings,
		is_class_space ? FINDING_CLASS_SPACE_NEARLY_FULL : FINDING_METASPACE_NEARLY_FULL,
		"%s%s is nearly full%s. %s",
		is_class_space ? "The compressed class space" : "Metaspace",
		of_size(space->limit).text, figures, usual_cause(space));

	advise(use, space, finding);
}
