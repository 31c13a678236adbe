/* The functions that have been read from runtimes, in all processes of a recording. */
#pragma once

#include "base/interner.h"
#include "perfdata/listed.h"

/* Zeroed is empty. A text is a name, a tab and a file, and its id is the function's number. */
struct catalog {
    struct interner texts[LANGUAGES];
};

/* Returns its address. */
static inline uint64_t catalog_add(struct catalog *catalog, enum language language,
                                   const char *name, const char *file) {
    char *text = format_text("%s\t%s", name, file);
    string_id id = intern(&catalog->texts[language], text);
    free(text);
    return listed_address(language, id);
}
