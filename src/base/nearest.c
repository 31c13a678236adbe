#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64, AN_EDIT = 4096 };

static size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's, of their starts, whatever the case. */
static size_t edits_between(const char *a, const char *b) {
    size_t length = strnlen(a, LONGEST), row[LONGEST + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (size_t j = 0; j < LONGEST && b[j]; j++) {
        size_t diagonal = row[0]++;
        for (size_t i = 0; i < length; i++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[i + 1];
            row[i + 1] = least_of(replaced, least_of(row[i], row[i + 1]) + 1);
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name) {
    /* A name that holds the wanted one is nearer than a misspelling. */
    size_t length = strlen(name), wanted = strlen(nearest->wanted);
    size_t distance = strcasestr(name, nearest->wanted)
                          ? least_of(length - wanted, AN_EDIT - 1)
                          : AN_EDIT * edits_between(nearest->wanted, name);
    if (length && (!nearest->best || distance < nearest->distance ||
                   (distance == nearest->distance && strcmp(name, nearest->best) < 0))) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
