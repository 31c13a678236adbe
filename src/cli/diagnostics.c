#include "cli/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

enum exit_status worse_status(enum exit_status a, enum exit_status b) {
    static const int ranks[] = {[STATUS_CANNOT_TELL] = 1,
                                [STATUS_GATE_FAILED] = 2,
                                [STATUS_DAMAGED] = 3,
                                [STATUS_UNUSABLE] = 4};
    return ranks[a] > ranks[b] ? a : b;
}

void complain(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *printable = printable_copy(line);
    fprintf(stderr, "profconv: %s\n", printable);
    free(printable);
}

void print_notes(const char *subject, const struct notes *notes) {
    enum { MOST_SHOWN = 10 };
    size_t count = notes->lines.strings.count;
    const char *colon = subject ? ": " : "";
    subject = subject ? subject : "";
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        complain("%s%s%s", subject, colon, notes->lines.strings.items[i].text);
    if (count > MOST_SHOWN)
        complain("%s%sand %zu more notes", subject, colon, count - MOST_SHOWN);
}
