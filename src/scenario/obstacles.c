/* What occupies the address space before the JVM reserves anything. */
#include <inttypes.h>

#include "observe/live/footprint.h"
#include "scenario/steps.h"

static struct footprint footprint_of(const struct observation *seen)
{
	struct footprint footprint = { .archive = seen->block.archive.range,
				       .class_space = seen->block.class_space.range };

	if (seen->heap.address.set)
		footprint.heap = range_at(seen->heap.address.value, seen->heap.size.value);
	if (seen->heap.oop_base.set)
		footprint.heap_prefix =
			(struct range){ seen->heap.oop_base.value, footprint.heap.start };
	return footprint;
}

static void name_footprint(const struct footprint *footprint, struct space *own)
{
	struct range heap = footprint->heap, archive = footprint->archive;

	if (!range_is_empty(footprint->heap_prefix))
		heap.start = footprint->heap_prefix.start;
	/* The gap between the two is reserved with them. */
	if (!range_is_empty(archive))
		archive.end = max_u64(archive.end, footprint->class_space.start);
	space_occupy(own, footprint->class_space, "class space");
	space_occupy(own, archive, "archive");
	space_occupy(own, heap, "heap");
}

static void list_freed(const struct space *own, const char *how, struct strings *notes)
{
	AUTO_STRINGS struct strings parts = { 0 };

	for (size_t i = 0; i < own->count; i++)
		strings_add(&parts, "%s [0x%" PRIx64 ", 0x%" PRIx64 ")", own->mappings[i].name,
			    own->mappings[i].range.start, own->mappings[i].range.end);
	if (parts.count)
		strings_add(
			notes,
			"The JVM's own reservations%s count as free: %s. All else in its map is "
			"in the way (--maps).",
			how, strings_joined(&parts, ", "));
	else
		strings_add(
			notes,
			"No heap, archive or class space is recognised in the JVM's map, so all "
			"of it is in the way (--maps).");
}

/* Occupies what `maps` has outside `own`, where the kernel may have merged the two. */
static void occupy_except(struct space *obstacles, const struct maps *maps, const struct space *own)
{
	for (size_t i = 0; i < maps->count; i++) {
		struct range rest = maps->entries[i].range;
		const struct mapping *freed;

		for (; (freed = space_blocker(own, rest)); rest.start = freed->range.end)
			space_occupy(obstacles, (struct range){ rest.start, freed->range.start },
				     maps->entries[i].path);
		space_occupy(obstacles, rest, maps->entries[i].path);
	}
}

/* `seen` is what the JVM itself says, or NULL if there is only its map. */
static void occupy_around_jvm(const struct maps *maps, const struct observation *seen,
			      struct space *obstacles, struct strings *notes)
{
	CLEANUP(space_deinit) struct space own = { 0 };
	struct footprint footprint;

	if (seen)
		footprint = footprint_of(seen);
	else
		footprint_find(maps, &footprint);
	name_footprint(&footprint, &own);
	footprint_find_zgc(maps, &own);
	list_freed(&own, seen ? "" : ", as guessed from the sizes and permissions in its map,",
		   notes);
	occupy_except(obstacles, maps, &own);
}

static struct error *read_maps(const struct location *file, void *maps)
{
	return maps_read(file->path, maps);
}

static void release_maps(void *maps)
{
	maps_deinit(maps);
}

struct error *read_map_file(const struct deployment *deployment, const char *path,
			    struct space *obstacles, struct strings *notes)
{
	static const struct input_kind kind = { sizeof(struct maps), read_maps, release_maps };
	struct error *error;
	const struct maps *maps =
		input_cache_get_ours(&deployment->inputs->files, &kind, path, &error);

	TRY(error);
	if (deployment->request.free_jvm)
		occupy_around_jvm(maps, NULL, obstacles, notes);
	else
		occupy_except(obstacles, maps, &(struct space){ 0 });
	return NULL;
}

struct error *gather_obstacles(struct scenario *scenario)
{
	const struct target *target = scenario_target(scenario);
	const struct live_jvm *jvm = scenario->running;

	scenario->origin.map = scenario->request->maps ? ORIGIN_GIVEN
			       : jvm		       ? ORIGIN_RUNNING
						       : ORIGIN_DEFAULT;
	if (scenario->request->maps)
		return read_map_file(scenario->deployment, scenario->request->maps,
				     &scenario->obstacles, &scenario->notes);
	if (jvm) {
		/* Without a flag table, a JVM does not say where all three are. */
		occupy_around_jvm(&jvm->memory.maps,
				  jvm->flags[FLAG_MAX_HEAP].set ? &jvm->observation : NULL,
				  &scenario->obstacles, &scenario->notes);
	} else {
		space_occupy(&scenario->obstacles, target_launcher(target), "the java launcher");
	}
	return NULL;
}
