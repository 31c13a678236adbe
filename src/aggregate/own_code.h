/* `--own-code`: which frames are the user's, and not the system's or a standard library's. */
#pragma once

#include "model/locations.h"

/* Set the first field, and zero the rest. */
struct own_code {
    struct locations *locations;
    VECTOR(location_id) of_location; /* for each that own_code_catch_up has seen */
    VECTOR(uint8_t) of_frame;
    VECTOR(struct frame) kept;
};

/*
 * Gives each location the one that has only its own frames, which it may add; or NOT_FOUND if it
 * has none. The frame that says what a thread waits for is kept.
 */
void own_code_catch_up(struct own_code *own);
void own_code_deinit(struct own_code *own);

/* By a demangled name of C++ or Rust. */
bool is_standard_library(const char *name);
bool is_of_jdk(const char *name);
bool is_own_object(const struct locations *locations, const struct object *object);
