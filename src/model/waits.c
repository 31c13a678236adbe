#include "model/waits.h"

#define WAIT_OBJECT "[wait]"

const char *const wait_words[WAIT_KINDS + 1] = {"unknown", "cpu",    "lock",  "sleep", "read",
                                                "write",   "poll",   "child", "join",  "accept",
                                                "connect", "signal", "file",  "fault", "other"};

location_id wall_location(struct locations *locations, enum wait_kind kind, bool is_in_kernel) {
    char *name = kind == NO_WAIT ? copy_text(is_in_kernel ? KERNEL_FRAME : RUNNING_FRAME)
                                 : format_text(WAIT_PREFIX "%s]", wait_words[kind]);
    struct object object = {intern(&locations->strings, kind == NO_WAIT ? name : WAIT_OBJECT),
                            .kind = is_in_kernel ? OBJECT_KERNEL : OBJECT_NONE};
    struct frame frame = {.name = intern(&locations->strings, name)};
    free(name);
    return locations_add(locations, (struct location){0, locations_add_object(locations, object),
                                                      locations_add_frame(locations, frame)});
}
