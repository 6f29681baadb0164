/* Where `decode` and `encode` take their encoding from. */
#pragma once

#include "cli/start_options.h"
#include "scenario/klass_resolver.h"

/* An argp child whose input is a `struct klass_resolver_request`. It has the options of a start,
 * too. */
extern const struct argp encoding_argp;
