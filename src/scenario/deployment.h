/*
 * Where one scenario takes place: on this host, in a root, or in what a container runtime would
 * make of one platform of --image and one container of --pod.
 */
#pragma once

#include "base/word.h"
#include "io/sysroot/mounts.h"
#include "jdk/archive/archive_set.h"
#include "jdk/jdk.h"
#include "launch/launcher.h"
#include "scenario/inputs.h"

/* A deployment's launch, followed as far as `java`. It serves every row and archive. */
struct followed_launches {
	struct arena arena;
	struct followed_launch {
		struct launcher launcher;   /* Zeroed until a scenario asks for it. */
		const struct word *program; /* As in `struct scenario`. */
	} isolated, inheriting;		    /* Without and with this host's variables. */
};

void followed_launches_deinit(struct followed_launches *launches);

/* With only its first two members set, it is this host. It cannot be moved. */
struct deployment {
	struct request request; /* With the archive or the row of a comparison that is meant. */
	struct inputs *inputs;	/* These have the platform and the container. */

	bool in_container; /* An image or a pod supplies the launch. */
	struct sysroot sysroot;
	struct pod_container pod; /* Zeroed without --pod. */
	struct mounts mounts;
	struct user user;
	struct arena arena;
	struct words entrypoint, cmd;	 /* The words after -- replace `cmd`. */
	struct variable_table variables; /* As the command finds them. */
	struct strings notes;		 /* For the assumptions. */
	struct followed_launches *launches;
};

/*
 * For the platform and the container that `inputs` have advanced to. Without `checks_access`, any
 * file may be read. Call deployment_deinit() even if this fails.
 */
MUST_USE struct error *deployment_init(struct deployment *deployment, const struct request *request,
				       struct inputs *inputs, bool checks_access);
void deployment_deinit(struct deployment *deployment);

/* Goes on to another row of the same container, unless that has another root or directory. */
bool deployment_take_row(struct deployment *deployment, const struct request *row);

/* A mistyped --default-archive is an error even where it has no effect. */
MUST_USE struct error *deployment_check_default_archive(const struct deployment *deployment,
							const struct sysroot *sysroot);

/*
 * Where the base of a dynamic archive may be, by --root, --default-archive and --jdk. `jdk` is
 * opened unless it is open.
 */
MUST_USE struct error *deployment_find_bases(const struct deployment *deployment, struct jdk *jdk,
					     struct base_search *search);
