/* The architectures whose stack copies can be unwound. */
#pragma once

#include "unwind/architecture.h"

/* By the name that uname gives; NULL for any other. */
const struct architecture *architecture_named(const char *name);
/* For a capture that names none: the one whose registers those are, or NULL. */
const struct architecture *architecture_sampled(uint64_t register_mask);
