#include "model/locations.h"

#include "base/text.h"

void locations_init(struct locations *locations) {
    *locations = (struct locations){0};
    locations_add_frame(locations, (struct frame){0});
}

void locations_deinit(struct locations *locations) {
    interner_deinit(&locations->strings);
    table_deinit(&locations->objects);
    table_deinit(&locations->frames);
    table_deinit(&locations->all);
}

object_id locations_add_object(struct locations *locations, struct object object) {
    object_id id = table_intern(&locations->objects, &object, offsetof(struct object, problems));
    locations->objects.items[id].problems |= object.problems;
    return id;
}

frame_id locations_add_frame(struct locations *locations, struct frame frame) {
    return table_intern(&locations->frames, &frame, sizeof frame);
}

location_id locations_add(struct locations *locations, struct location location) {
    if (locations->has_changed)
        table_reindex(&locations->all.untyped, sizeof location, sizeof location);
    locations->has_changed = false;
    return table_intern(&locations->all, &location, sizeof location);
}

const struct frame *outermost_frame(const struct locations *locations, frame_id frame) {
    while (locations->frames.items[frame].inlined_into)
        frame = locations->frames.items[frame].inlined_into;
    return &locations->frames.items[frame];
}

bool has_runtime_addresses(enum object_kind kind) {
    return kind != OBJECT_USER && kind != OBJECT_MODULE && kind != OBJECT_NONE;
}

bool is_kernel_code(enum object_kind kind) {
    return kind == OBJECT_KERNEL || kind == OBJECT_MODULE;
}

bool is_language_name(const char *name) {
    return !starts_with(name, JIT_NAME);
}

bool is_of_language(const struct locations *locations, const struct object *object) {
    return object->kind == OBJECT_JIT &&
           is_language_name(text_of(&locations->strings, object->name));
}

bool is_as_printed(const struct locations *locations, const struct object *object) {
    return !strcmp(text_of(&locations->strings, object->name), PRINTED_JIT_NAME);
}

int compare_objects(const struct locations *locations, object_id a, object_id b) {
    const struct object *x = &locations->objects.items[a], *y = &locations->objects.items[b];
    int order = compare_strings(&locations->strings, x->name, y->name);
    if (!order)
        order = compare_strings(&locations->strings, x->path, y->path);
    if (!order)
        order = compare_strings(&locations->strings, x->build_id, y->build_id);
    return order ? order : COMPARE(x->kind, y->kind);
}

int compare_frames(const struct locations *locations, frame_id a, frame_id b) {
    while (a != b && a && b) {
        const struct frame *x = &locations->frames.items[a], *y = &locations->frames.items[b];
        int order = compare_strings(&locations->strings, x->name, y->name);
        if (!order)
            order = COMPARE(x->start, y->start);
        if (!order)
            order = compare_strings(&locations->strings, x->file, y->file);
        if (!order)
            order = COMPARE(x->line, y->line);
        if (order)
            return order;
        a = x->inlined_into;
        b = y->inlined_into;
    }
    return COMPARE(a != 0, b != 0);
}

int compare_locations(const struct locations *locations, location_id a, location_id b) {
    const struct location *x = &locations->all.items[a], *y = &locations->all.items[b];
    int order = compare_objects(locations, x->object, y->object);
    if (!order)
        order = COMPARE(x->offset, y->offset);
    return order ? order : compare_frames(locations, x->frame, y->frame);
}
