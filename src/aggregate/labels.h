/*
 * How locations read in a report: as functions, with printable, demangled names. Every view
 * names code through this, so all formats agree. Not safe across threads while it grows.
 */
#pragma once

#include "base/demangle.h"
#include "model/profile.h"

#define CUT_NAME "[cut]"

/* What makes two frames the same function. */
enum grouping {
    GROUP_BY_SYMBOL,
    GROUP_BY_NAME_AND_OBJECT, /* overloads join; inlined copies do not */
    GROUP_BY_NAME,
    GROUP_ACROSS_BUILDS /* by name, less what compilers add; unresolved code by its object */
};

/* Zeroed is the default. */
struct label_options {
    enum demangling demangling;
    enum grouping grouping;
    bool no_semicolons; /* they become colons, for formats in which they part frames */
    bool no_inline;
    bool lines; /* each file and line of a function is a label of its own */
};

typedef uint32_t function_id, label_id;

/* A symbol, a function inlined somewhere in an object, or one unresolved address. */
struct function {
    uint64_t start;   /* the symbol's; the offset itself if no function is known */
    string_id raw;    /* in the profile's strings */
    string_id object; /* the object's printable name, in labels.strings */
    /* Generated code has these, in labels.strings, for `raw`; `start` is its first line. */
    string_id written, file;
    uint16_t kind; /* enum object_kind */
    bool inlined, is_named;
    string_id name; /* in labels.strings: "ns::f", or "libc.so.6+0x1f2e" if unresolved */
};                  /* what the grouping ignores is 0 */

/* One frame as shown. */
struct label {
    function_id function;
    string_id file; /* printable, in labels.strings; 0 unless lines are on and known */
    uint32_t line;
    string_id text; /* in labels.strings: the name, then " file.c:12" if there is a line */
};

/* What the raw name of generated code says. The strings are in labels.strings. */
struct generated_name {
    string_id name, file;
    uint32_t line;
};

struct labels {
    const struct profile *profile;
    struct label_options options;
    struct interner strings;
    TABLE(struct function) functions;
    TABLE(struct label) all;
    VECTOR(string_id) name_of_raw;
    VECTOR(struct generated_name) generated_of_raw;
    VECTOR(string_id) name_of_object;
    VECTOR(string_id) name_of_command;
    /* Each is one more than an id, or 0: the label without a line, and a location seen with it. */
    VECTOR(label_id) label_of_function;
    VECTOR(location_id) location_of_frame;
    /* Location l reads as of_locations[first[l]] up to of_locations[first[l + 1]]. */
    VECTOR(uint32_t) first;
    VECTOR(label_id) of_locations;
    VECTOR(char) scratch;
    label_id
        cut; /* stands before a stack that is cut short, if there is any and it groups by name */
};

/* The labels of one location, outermost first: its symbol, then what is inlined there. */
struct label_span {
    const label_id *items;
    uint32_t count; /* at least 1 */
};

/* Labels every location that the profile has now. `profile` must outlive the labels. */
void labels_init(struct labels *labels, const struct profile *profile,
                 const struct label_options *options);
/* Labels the locations that were added since. */
void labels_catch_up(struct labels *labels);
void labels_deinit(struct labels *labels);

static inline struct label_span labels_of(const struct labels *labels, location_id location) {
    const uint32_t *first = &labels->first.items[location];
    return (struct label_span){&labels->of_locations.items[first[0]], first[1] - first[0]};
}

static inline const struct function *function_of(const struct labels *labels, label_id label) {
    return &labels->functions.items[labels->all.items[label].function];
}

static inline const char *labels_text(const struct labels *labels, string_id id) {
    return text_of(&labels->strings, id);
}

/* Text of the profile, such as a command, as it is shown. */
string_id labels_show(struct labels *labels, const char *text);
/* Likewise, and frees the text. */
string_id labels_show_owned(struct labels *labels, char *text);

/* How a context's comm is shown, for the contexts that were there at labels_init. */
static inline string_id command_label(const struct labels *labels, string_id comm) {
    return labels->name_of_command.items[comm];
}

/* By function: its inlined copies, overloads and like-named statics. Release with free(). */
bool *functions_named_like(const struct labels *labels, function_id function);

/* Orders by content. */
int compare_functions(const struct labels *labels, function_id a, function_id b);
int compare_labels(const struct labels *labels, label_id a, label_id b);
