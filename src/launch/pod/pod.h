/*
 * Kubernetes manifests: which of their containers run an image, and what the API server and the
 * kubelet make of each. No message repeats a value of a manifest, other than names and paths.
 */
#pragma once

#include "base/map.h"
#include "base/word.h"
#include "io/sysroot/mounts.h"
#include "launch/variable_table.h"

/* Which containers are meant. Each member may be NULL. */
struct pod_choice {
	const char *name;  /* [[[NAMESPACE/]KIND/]WORKLOAD/]CONTAINER */
	const char *image; /* The saved image's tag, or "" if it has none. */
};

/* A zeroed one is empty. */
struct manifests {
	struct arena arena;
	struct map objects; /* ConfigMaps, Secrets, LimitRanges and Namespaces. */
	struct workload *workloads;
	struct pod_choice choice;
	struct chosen_container *chosen;
	size_t count;		 /* Of the chosen containers. */
	size_t main_count;	 /* Of those that are no init containers. */
	bool spans_namespaces;	 /* Their names need the namespace to tell them apart. */
	const char *passed_over; /* A container of another tag of the image, or NULL. */
};

/* Reads each file once, and keeps what the chosen containers need. Fails if none is chosen. */
MUST_USE struct error *manifests_read(struct manifests *manifests, const struct strings *paths,
				      struct pod_choice choice);
void manifests_deinit(struct manifests *manifests);

/* "Deployment/shop/app", after its namespace if that is needed. The caller frees it. */
char *manifests_name(const struct manifests *manifests, size_t index);

/* NULL if the manifest leaves it open. */
const char *manifests_namespace(const struct manifests *manifests, size_t index);

enum pod_remark_kind {
	POD_ASSUMPTION,
	POD_STRAY_KEY,	    /* A key is misspelt or in the wrong place. */
	POD_OTHER_IMAGE,    /* The container does not run the saved image. */
	POD_INJECTED_AGENT, /* An operator will add a Java agent. */
	POD_REFUSED,	    /* Kubernetes never starts the container. */
};

struct pod_remark {
	enum pod_remark_kind kind;
	const char *message; /* A sentence. */
	const char *fix;     /* NULL for an assumption and for an agent. */
};

struct pod_security {
	struct optional uid, gid;
	uint32_t *groups; /* supplementalGroups and fsGroup. */
	size_t group_count;
	bool only_these_groups; /* The image's /etc/group adds none. */
	bool non_root;		/* runAsNonRoot */
	bool obeys_modes;	/* Even root lacks CAP_DAC_OVERRIDE. */
	bool read_only_root;
};

/* One container, as the kubelet hands it to the runtime. A zeroed one says nothing. */
struct pod_container {
	struct arena *arena;
	const char *name;
	bool is_init;
	bool is_helper; /* It has a command of its own, and the application runs in another. */

	struct words command, args;
	struct variable_table variables;
	const char *workdir;
	struct pod_security security;
	struct optional memory, cores;
	struct volume *volumes;
	size_t volume_count;

	struct pod_remark *remarks;
	size_t remark_count;
};

/*
 * Works out one of the chosen containers, which then borrows from `manifests`. `given` are the
 * user's own variables, which outrank the manifest's in $(NAME). Call
 * pod_container_deinit() even if this fails.
 */
MUST_USE struct error *pod_container_read(const struct manifests *manifests, size_t index,
					  const struct variable_table *given,
					  struct pod_container *pod);
void pod_container_deinit(struct pod_container *pod);

void pod_remark(struct pod_container *pod, enum pod_remark_kind kind, const char *fix,
		const char *format, ...) PRINTF(4, 5);

#define pod_assume(pod, ...) pod_remark(pod, POD_ASSUMPTION, NULL, __VA_ARGS__)

/* A Kubernetes quantity of CPUs, such as "500m" or "1.5", as the count that the JVM sees. */
MUST_USE struct error *cores_parse(const char *text, struct optional *cores);
