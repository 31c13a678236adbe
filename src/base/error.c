#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *error, const char *format, ...) {
    struct error built; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(built.message, sizeof built.message, format, arguments);
    va_end(arguments);
    *error = built;
}

void note(struct notes *notes, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    intern(&notes->lines, line);
}

void notes_deinit(struct notes *notes) {
    interner_deinit(&notes->lines);
}

void notes_append(struct notes *notes, const struct notes *added) {
    vector_each (line, &added->lines.strings)
        intern(&notes->lines, line->text);
}
