/*
 * How locations read in a report: as functions, with printable, demangled names. Every view
 * names code through this, so all formats agree. Not safe across threads while it grows.
 */
#pragma once

#include "base/demangle.h"
#include "model/profile.h"

/* What makes two frames the same function. */
enum grouping {
    GROUP_BY_SYMBOL,
    GROUP_BY_NAME_AND_OBJECT, /* overloads join; inlined copies do not */
    GROUP_BY_NAME,
    GROUP_ACROSS_BUILDS /* by name, less what compilers add; unresolved code by its object */
};

/* Zeroed is the default. */
struct naming_options {
    enum demangling demangling;
    enum grouping grouping;
    bool no_semicolons; /* they become colons, for formats in which they part frames */
    bool no_inline;
    bool lines; /* each file and line of a function is a name of its own */
};

typedef uint32_t function_id, name_id;

/* A symbol, a function inlined somewhere in an object, or one unresolved address. */
struct function {
    uint64_t start;   /* the symbol's; the offset itself if no function is known */
    string_id raw;    /* in the profile's strings */
    string_id object; /* the object's printable name, in naming.strings */
    /* Generated code has these, in naming.strings, for `raw`; `start` is its first line. */
    string_id written, file;
    uint16_t kind; /* enum object_kind */
    bool inlined, is_named;
    string_id name; /* in naming.strings: "ns::f", or "libc.so.6+0x1f2e" if unresolved */
};                  /* what the grouping ignores is 0 */

/* One frame as shown. */
struct frame_name {
    function_id function;
    string_id file; /* printable, in naming.strings; 0 unless lines are on and known */
    uint32_t line;
    string_id text; /* in naming.strings: the name, then " file.c:12" if there is a line */
};

/* What the raw name of generated code says. The strings are in naming.strings. */
struct generated_name {
    string_id name, file;
    uint32_t line;
};

struct naming {
    const struct profile *profile;
    struct naming_options options;
    struct interner strings;
    TABLE(struct function) functions;
    TABLE(struct frame_name) all;
    VECTOR(string_id) name_of_raw;
    VECTOR(struct generated_name) generated_of_raw;
    VECTOR(string_id) name_of_object;
    VECTOR(string_id) name_of_command;
    /* Each is one more than an id, or 0: the name without a line, and a location seen with it. */
    VECTOR(name_id) name_of_function;
    VECTOR(location_id) location_of_frame;
    /* Location l reads as of_locations[first[l]] up to of_locations[first[l + 1]]. */
    VECTOR(uint32_t) first;
    VECTOR(name_id) of_locations;
    VECTOR(char) scratch;
    name_id
        cut; /* stands before a stack that is cut short, if there is any and it groups by name */
};

/* The names of one location, outermost first: its symbol, then what is inlined there. */
struct name_span {
    const name_id *items;
    uint32_t count; /* at least 1 */
};

/* Names every location that the profile has now. `profile` must outlive the naming. */
void naming_init(struct naming *naming, const struct profile *profile,
                 const struct naming_options *options);
/* Names the locations that were added since. */
void naming_catch_up(struct naming *naming);
void naming_deinit(struct naming *naming);

static inline struct name_span names_of(const struct naming *naming, location_id location) {
    const uint32_t *first = &naming->first.items[location];
    return (struct name_span){&naming->of_locations.items[first[0]], first[1] - first[0]};
}

static inline const struct function *function_of(const struct naming *naming, name_id name) {
    return &naming->functions.items[naming->all.items[name].function];
}

static inline const char *naming_text(const struct naming *naming, string_id id) {
    return text_of(&naming->strings, id);
}

/* Text of the profile, such as a command, as it is shown. */
string_id naming_show(struct naming *naming, const char *text);
/* Likewise, and frees the text. */
string_id naming_show_owned(struct naming *naming, char *text);

/* How a context's comm is shown, for the contexts that were there at naming_init. */
static inline string_id command_name(const struct naming *naming, string_id comm) {
    return naming->name_of_command.items[comm];
}

/* By function: its inlined copies, overloads and like-named statics. Release with free(). */
bool *functions_named_like(const struct naming *naming, function_id function);

/* Orders by content. */
int compare_functions(const struct naming *naming, function_id a, function_id b);
int compare_names(const struct naming *naming, name_id a, name_id b);
