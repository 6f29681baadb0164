/* Limits and requests, with the defaults that the API server and a LimitRange give them. */
#include "launch/pod/reading.h"

/* A limit beyond this is above any node's memory, and the JVM then ignores it. */
#define LARGEST_NODE TIB(64)

/* resource.ParseQuantity() */
bool quantity_parse(const char *text, double *amount)
{
	static const struct {
		const char *suffix;
		double factor;
	} units[] = {
		{ "n", 1e-9 },	  { "u", 1e-6 },    { "m", 1e-3 },    { "", 1 },
		{ "k", 1e3 },	  { "M", 1e6 },	    { "G", 1e9 },     { "T", 1e12 },
		{ "P", 1e15 },	  { "E", 1e18 },    { "Ki", 0x1p10 }, { "Mi", 0x1p20 },
		{ "Gi", 0x1p30 }, { "Ti", 0x1p40 }, { "Pi", 0x1p50 }, { "Ei", 0x1p60 },
	};
	char *suffix;
	double number = strtod(text += strspn(text, " "), &suffix);
	size_t length = (size_t)(suffix - text), unit_length = strcspn(suffix, " ");

	/* strtod() takes more: hex, "inf", a minus sign, and an exponent before a unit. */
	if (!length || !(number >= 0) || suffix[unit_length + strspn(suffix + unit_length, " ")] ||
	    strspn(text, unit_length ? "0123456789+." : "0123456789+-.eE") < length)
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
		if (strlen(units[i].suffix) == unit_length &&
		    after_prefix(suffix, units[i].suffix)) {
			*amount = number * units[i].factor;
			return true;
		}
	}
	return false;
}

/* As Quantity.Value() does. 1.1 is a little more as a double, which must not add one to 1.1k. */
static uint64_t round_up(double amount)
{
	if (!(amount < 0x1p63))
		return INT64_MAX;
	uint64_t whole = (uint64_t)amount;

	return whole + (amount - (double)whole > amount * 1e-15);
}

/* CgroupUtil::processor_count() rounds a quota up to whole processors. */
struct error *cores_parse(const char *text, struct optional *cores)
{
	double amount = 0;

	if (!quantity_parse(text, &amount) || amount == 0 || amount > LIMIT_CORES)
		return error_usage("%s is not between 1m and %d, as in 4, 1.5 or 500m", text,
				   LIMIT_CORES);
	*cores = optional_of(round_up(amount));
	return NULL;
}

static double amount_of(const struct yaml *quantity)
{
	double amount = 0;

	return quantity && quantity->text && quantity_parse(quantity->text, &amount) ? amount : 0;
}

/* What holds for one resource of one container. Each is a quantity, or NULL. */
struct bounds {
	const struct yaml *limit, *request;
	const struct yaml *most, *least; /* Of the LimitRanges. */
};

/* SetDefaults_LimitRangeItem(), and mergeContainerResources() of the LimitRanger plugin. */
static void apply_range(const struct yaml *item, const char *resource, struct bounds *bounds)
{
	const struct yaml *most = yaml_get(yaml_get(item, "max"), resource);
	const struct yaml *least = yaml_get(yaml_get(item, "min"), resource);
	const struct yaml *limit = yaml_get(yaml_get(item, "default"), resource) ?: most;
	const struct yaml *request = yaml_get(yaml_get(item, "defaultRequest"), resource) ?: limit;
	bool is_for_containers = yaml_is(item, "type", "Container");

	if (most && (is_for_containers || yaml_is(item, "type", "Pod")) &&
	    (!bounds->most || amount_of(most) < amount_of(bounds->most)))
		bounds->most = most;
	if (!is_for_containers)
		return;
	if (amount_of(least) > amount_of(bounds->least))
		bounds->least = least;
	bounds->limit = bounds->limit ?: limit;
	bounds->request = bounds->request ?: request ?: least;
}

/* SetDefaults_Pod(): a request that is left out equals the container's own limit. */
static struct bounds find_bounds(const struct pod_reading *reading, const struct yaml *container,
				 const char *resource)
{
	struct bounds bounds = { yaml_get(yaml_at(container, "resources.limits"), resource) };

	bounds.request =
		yaml_get(yaml_at(container, "resources.requests"), resource) ?: bounds.limit;
	for (const struct cluster_object *range = find_object(reading, "LimitRange", ""); range;
	     range = range->earlier) {
		for_each_item (item, yaml_at(range->node, "spec.limits"))
			apply_range(item, resource, &bounds);
	}
	bounds.limit =
		bounds.limit
			?: yaml_get(yaml_at(reading->workload->spec, "resources.limits"), resource);
	return bounds;
}

static void check_bounds(struct pod_reading *reading, const struct bounds *bounds,
			 const char *resource)
{
	double limit = amount_of(bounds->limit), request = amount_of(bounds->request);
	const char *fault = bounds->limit && request > limit ? "request is above its limit"
			    : bounds->most && limit > amount_of(bounds->most)
				    ? "limit is above the max of a LimitRange"
			    : request < amount_of(bounds->least)
				    ? "request is below the min of a LimitRange"
				    : NULL;

	if (fault)
		pod_remark(reading->pod, POD_REFUSED,
			   "correct its resources; a LimitRange supplies those that it leaves out",
			   "Kubernetes refuses the pod: the container's %s %s (%s).", resource,
			   fault,
			   where(reading, yaml_get(reading->own, "resources") ?: reading->own));
}

/* validateContainerResourceName(): any other name needs a domain, as nvidia.com/gpu has. */
static void check_names(struct pod_reading *reading, const struct yaml *quantities)
{
	for_each_item (quantity, quantities) {
		const char *name = quantity->key;

		if (text_matches(name, "cpu|memory|ephemeral-storage|hugepages-*|*/*"))
			continue;
		AUTO_FREE char *shown = yaml_key_display(name);

		pod_remark(reading->pod, POD_REFUSED,
			   is_near_miss(name, "memory") ? "write memory"
							: "write cpu, memory or ephemeral-storage",
			   "Kubernetes refuses the pod: resources.%s.%s (%s) is no resource.",
			   quantities->key, shown, where(reading, quantity));
		return;
	}
}

struct error *read_limits(struct pod_reading *reading)
{
	struct pod_container *pod = reading->pod;

	for (const struct cluster_object *range = find_object(reading, "LimitRange", ""); range;
	     range = range->earlier)
		TRY(check_object_fields(reading, range));
	struct bounds memory = find_bounds(reading, reading->own, "memory");
	struct bounds cpu = find_bounds(reading, reading->own, "cpu");
	uint64_t bytes = round_up(amount_of(memory.limit)), cores = round_up(amount_of(cpu.limit));

	if (bytes && bytes < MIB(1))
		return workload_error(reading, reading->own,
				      "the container's memory limit is under 1Mi: m is a "
				      "thousandth, and Mi a mebibyte");
	check_names(reading, yaml_at(reading->own, "resources.limits"));
	check_names(reading, yaml_at(reading->own, "resources.requests"));
	check_names(reading, yaml_at(reading->workload->spec, "resources.limits"));
	check_names(reading, yaml_at(reading->workload->spec, "resources.requests"));
	check_bounds(reading, &memory, "memory");
	check_bounds(reading, &cpu, "cpu");
	pod->memory = (struct optional){ bytes && bytes <= LARGEST_NODE, bytes };
	pod->cores = (struct optional){ cores, min_u64(cores, LIMIT_CORES) };
	return NULL;
}

/* ExtractContainerResourceValue(). Without a limit, it gives what the node has. */
struct optional resource_field_value(const struct pod_reading *reading, const struct yaml *field)
{
	const char *owner = yaml_text(field, "containerName"), *path = yaml_text(field, "resource");
	const struct yaml *container =
		*owner ? map_find(&reading->workload->containers, owner) : reading->own;
	const char *limited = after_prefix(path, "limits."),
		   *requested = after_prefix(path, "requests.");
	struct bounds bounds = find_bounds(reading, container, limited ?: requested ?: "");
	double amount = amount_of(limited ? bounds.limit : bounds.request);
	double divisor = amount_of(yaml_get(field, "divisor"));

	return (struct optional){ container && (requested || amount > 0),
				  round_up(divisor > 0 ? amount / divisor : amount) };
}
