/* Hides a runtime's frames between two functions of the language that it runs. */
#pragma once

#include "model/profile.h"

/* A profile as reports show it. It shares all but its stacks and entries with the original. */
struct shown_profile {
    struct profile profile;
    bool hides_frames;
};

enum hiding {
    HIDE_NOTHING,
    HIDE_EXACTLY,
    HIDE_LOOSELY /* equal stacks and entries stay apart, which is faster, and all one to a sum */
};

void shown_profile_init(struct shown_profile *shown, const struct profile *original,
                        enum hiding hiding);
void shown_profile_deinit(struct shown_profile *shown);

/* By location: whether it is a runtime's, and ever works for a function of its language. NULL if
 * there is no such function. Release with free(). */
bool *find_serving_runtime(const struct profile *profile);
