/* As C or C++. The marked lines take 40, 9 and 5 page faults. */
#include "pages.h"

INLINED void touch(int count) {
    FAULT(count); /* hottest */
}

FUNCTION void leaf(int depth) {
    if (depth)
        leaf(depth - 1); /* recursion */
    else
        FAULT(5);
    NO_TAIL_CALL();
}

void (*volatile indirect)(int) = leaf;

FUNCTION void work(volatile int *counts) {
    FAULT(counts[0]); /* second */
    touch(counts[1]); /* inlines */
    indirect(3);      /* calls */
    NO_TAIL_CALL();
}

int main(void) {
    int counts[] = {9, 40};
    reserve_pages();
    work(counts);
    return 0;
}
