#include "aggregate/own_code.h"

#include "aggregate/runtime_frames.h"
#include "base/demangle.h"
#include "base/jit_name.h"
#include "base/text.h"
#include "model/waits.h"

enum { UNJUDGED, OWN, FOREIGN };

bool is_standard_library(const char *name) {
    static const char *const prefixes[] = {"std::", "__gnu_cxx::", "core::", "alloc::"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name + (*name == '<'), prefixes[i]))
            return true;
    return false;
}

bool is_of_jdk(const char *name) {
    return starts_with(name, "java.") || starts_with(name, "jdk.") || starts_with(name, "sun.");
}

bool is_own_object(const struct locations *locations, const struct object *object) {
    static const char *const paths[] = {
        "/lib/*", "/lib[0-9x]*/*", "/usr/lib/*", "/usr/lib[0-9x]*/*", "/system/*", "/apex/*"};
    static const char *const names[] = {"libc.so*",    "libm.so*",     "ld-*.so*", "libstdc++.so*",
                                        "libc++*.so*", "libgcc_s.so*", "\\[v*]"};
    const char *name = text_of(&locations->strings, object->name),
               *path = text_of(&locations->strings, object->path);
    if (object->kind != OBJECT_USER)
        return object->kind == OBJECT_JIT || object->kind == OBJECT_NONE;
    /* Distributions keep some programs among their libraries. */
    return !(matches_any(path, paths, COUNT_OF(paths)) && strstr(base_name(path), ".so")) &&
           !matches_any(name, names, COUNT_OF(names));
}

static bool is_own_frame(const struct locations *locations, const struct frame *frame,
                         bool is_generated) {
    static const char *const files[] = {"/usr/include/*",  "/usr/lib/gcc/*",  "*/lib/clang/*",
                                        "*/include/c++/*", "/rustc/*",        "/rust/deps/*",
                                        "/usr/lib/go*",    "/usr/local/go/*", "*/lib/python3*/*",
                                        "<frozen *",       "node:*"};
    static const char *const names[] = {"_start",     "*@plt",     "__libc_*",
                                        "_mm*_*",     "runtime.*", "runtime/*",
                                        "internal/*", "syscall.*", "sync.*"};
    const char *raw = text_of(&locations->strings, frame->name),
               *file = text_of(&locations->strings, frame->file);
    struct jit_name generated = jit_name_parse(is_generated ? raw : "");
    char *shown =
        generated.dialect != JIT_PLAIN ? jit_name_text(&generated) : demangle(raw, DEMANGLE_SHORT);
    const char *name = shown ? shown : raw;
    bool is_foreign =
        matches_any(generated.file.length ? generated.file.text : file, files, COUNT_OF(files)) ||
        matches_any(name, names, COUNT_OF(names)) || is_standard_library(name) ||
        (is_generated && is_of_jdk(name)) || (frame->inlined_into && starts_with(name, "__"));
    free(shown);
    return !is_foreign;
}

static location_id own_part(struct own_code *own, struct location location) {
    struct locations *locations = own->locations;
    const struct object *object = &locations->objects.items[location.object];
    if (!location.frame)
        return object->kind == OBJECT_USER ? locations_add(locations, location) : NOT_FOUND;
    vector_extend(&own->of_frame, locations->frames.count);
    for (frame_id id = location.frame; id; id = locations->frames.items[id].inlined_into) {
        uint8_t *verdict = &own->of_frame.items[id];
        if (!*verdict)
            *verdict =
                is_own_frame(locations, &locations->frames.items[id], object->kind == OBJECT_JIT)
                    ? OWN
                    : FOREIGN;
        if (*verdict == OWN)
            vector_push(&own->kept, locations->frames.items[id]);
    }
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
    struct locations *locations = own->locations;
    object_id last = NOT_FOUND;
    for (bool is_own = false; own->of_location.count < locations->all.count;) {
        location_id id = (location_id)own->of_location.count;
        struct location location = locations->all.items[id];
        if (location.object != last)
            is_own = is_own_object(locations, &locations->objects.items[last = location.object]);
        location_id part =
            is_own && !is_runtimes_own(locations, id) ? own_part(own, location) : NOT_FOUND;
        vector_push(&own->of_location, wait_at(locations, id) == NO_WAIT ? part : id);
    }
}

void own_code_deinit(struct own_code *own) {
    vector_deinit(&own->of_location);
    vector_deinit(&own->of_frame);
    vector_deinit(&own->kept);
}
