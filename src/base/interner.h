/* Interned strings: equal text has one id. Ids say nothing about order. */
#pragma once

#include "base/table.h"

/* 0 is the empty string. */
typedef uint32_t string_id;

struct string {
    const char *text; /* terminated; lives and stays put as long as the interner */
    size_t length;
};

/* A zeroed interner is ready for use. */
struct interner {
    VECTOR(struct string) strings; /* id minus one */
    struct hash_index index;
    struct arena arena;
};

string_id intern_bytes(struct interner *interner, const char *bytes, size_t length);
/* For text that is sure to be new, and is never sought. */
string_id interner_append(struct interner *interner, const char *bytes, size_t length);
/* NULL counts as empty. */
string_id intern(struct interner *interner, const char *text);
void interner_deinit(struct interner *interner);

static inline struct string string_of(const struct interner *interner, string_id id) {
    return id ? interner->strings.items[id - 1] : (struct string){"", 0};
}

static inline const char *text_of(const struct interner *interner, string_id id) {
    return string_of(interner, id).text;
}

static inline int compare_strings(const struct interner *interner, string_id a, string_id b) {
    return a == b ? 0 : strcmp(text_of(interner, a), text_of(interner, b));
}
