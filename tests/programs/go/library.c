/* The C library of shares.go and service.go. */
#include "../pages.h"

static FUNCTION void library_leaf(char *next_page, int count) {
    FAULT(count);
}

void library_touch(char *pages, int count) {
    library_leaf(pages, count);
    NO_TAIL_CALL();
}

unsigned library_hash(unsigned value, int rounds) {
    while (rounds--)
        value = value * 33 ^ value >> 7;
    return value;
}
