/* Functions that share their code or their name. */
#include "pages.h"

#define TWIN(name, count)                                                                          \
    INLINED void in_##name(void) {                                                                 \
        FAULT(count);                                                                              \
    }                                                                                              \
    FUNCTION void name(void) {                                                                     \
        in_##name();                                                                               \
    }

TWIN(a, 10)
TWIN(longer, 10)
TWIN(zz_longest, 20)
TWIN(b, 20)

INLINED void overloaded(int) {
    FAULT(7);
}

INLINED void overloaded(double) {
    FAULT(9);
}

int main() {
    reserve_pages();
    a(), longer(), zz_longest(), b();
    overloaded(1), overloaded(1.0);
}
