/* A library whose function NAME takes COUNT faults. */
#include "pages.h"

FUNCTION static void NAME(void) {
    FAULT(COUNT);
}

void entry(void) {
    reserve_pages();
    NAME();
    NO_TAIL_CALL();
}
