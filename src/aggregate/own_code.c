#include "aggregate/own_code.h"

void own_code_init(struct own_code *own, struct locations *locations) {
    *own = (struct own_code){locations, {locations}};
}

void own_code_deinit(struct own_code *own) {
    roles_deinit(&own->roles);
    vector_deinit(&own->of_location);
    vector_deinit(&own->kept);
}

static location_id own_part(struct own_code *own, location_id id) {
    struct locations *locations = own->locations;
    struct location location = locations->all.items[id];
    if (role_of_mark(text_of(&locations->strings, locations->frames.items[location.frame].name)))
        return id;
    if (role_of_object(&own->roles, location.object) != ROLE_USER)
        return NOT_FOUND;
    if (!location.frame)
        return locations->objects.items[location.object].kind == OBJECT_USER ? id : NOT_FOUND;
    for (frame_id frame = location.frame; frame;
         frame = locations->frames.items[frame].inlined_into)
        if (role_of_frame(&own->roles, location.object, frame) <= ROLE_UNSURE)
            vector_push(&own->kept, locations->frames.items[frame]);
    uint64_t start = outermost_frame(locations, location.frame)->start;
    for (location.frame = 0; own->kept.count;) {
        struct frame frame = own->kept.items[--own->kept.count];
        frame.start = location.frame ? frame.start : start;
        frame.inlined_into = location.frame;
        location.frame = locations_add_frame(locations, frame);
    }
    return location.frame ? locations_add(locations, location) : NOT_FOUND;
}

void own_code_catch_up(struct own_code *own) {
    while (own->of_location.count < own->locations->all.count) {
        location_id part = own_part(own, (location_id)own->of_location.count);
        vector_push(&own->of_location, part);
    }
}
