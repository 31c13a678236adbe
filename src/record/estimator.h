/* Gives clock samples a data address, worked out from their registers and the code before them. */
#pragma once

#include "symbolize/symbolizer.h"
#include "x86/access_decoder.h"

struct known_access {
    uint64_t offset;
    const struct mapped_object *mapped;
    struct access_recipe recipe;
};

/* Zeroed, with `symbolizer` set, is ready. */
struct estimator {
    struct symbolizer *symbolizer;
    TABLE(struct known_access) known;
};

/* Moves the sample to the instruction that made the access; see docs/capture-format.md. */
void estimate_access(struct estimator *estimator, struct record *record);
void estimator_deinit(struct estimator *estimator);
