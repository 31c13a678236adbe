/* Which frames are the user's functions in a language with a runtime, and which the runtime's. */
#pragma once

#include "model/profile.h"

enum code_role {
    CODE_OF_OTHERS,  /* a library, the kernel, or generated code without a name */
    CODE_OF_USER,    /* a function of the language */
    CODE_OF_RUNTIME, /* the interpreter's binary, or a stub that it generated */
    CODE_INTERPRETED /* the JVM's interpreter, which stands for a method whose name is unknown */
};

/* An enum code_role for each location; NULL if no function is the user's. Release with free(). */
uint8_t *find_code_roles(const struct locations *locations);
/* Of one location: whether it is in an interpreter or one of its stubs. */
bool is_runtimes_own(const struct locations *locations, location_id id);
/* By stack: whether any frame above its last is the user's. Release with free(). */
bool *find_stacks_under_user(const struct profile *profile, const uint8_t *roles);

/* A profile as reports show it. It shares all but its stacks and entries with the original. */
struct shown_profile {
    struct profile profile;
    bool is_folded;
};

/* Folding leaves out the runtime's frames between two of the user's. */
enum folding {
    FOLD_NOTHING,
    FOLD_EXACTLY,
    FOLD_LOOSELY /* equal stacks and entries stay apart, which is faster, and all one to a sum */
};

void shown_profile_init(struct shown_profile *shown, const struct profile *original,
                        enum folding folding);
void shown_profile_deinit(struct shown_profile *shown);
