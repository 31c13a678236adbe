/* `--own-code`: which frames are the user's, and not the system's or a standard library's. */
#pragma once

#include "model/roles.h"

struct own_code {
    struct locations *locations;
    struct roles roles;
    VECTOR(location_id) of_location; /* for each that own_code_catch_up has seen */
    VECTOR(struct frame) kept;
};

void own_code_init(struct own_code *own, struct locations *locations);
void own_code_deinit(struct own_code *own);
/*
 * Gives each location the one that has only its own frames, which it may add; or NOT_FOUND if it
 * has none. The frames that stand for no code, such as a wait's, are kept.
 */
void own_code_catch_up(struct own_code *own);
