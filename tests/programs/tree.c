/* A call tree with known counts: see TREE in tests/lib/truth.py. */
#include "pages.h"

FUNCTION void leaf(int count) {
    FAULT(count);
}

INLINED void inner(void) {
    FAULT(7);
    leaf(11);
}

INLINED void outer(void) {
    inner();
    NO_TAIL_CALL();
}

FUNCTION void mid(void) {
    leaf(30);
    outer();
    FAULT(5);
}

FUNCTION void recurse(int depth) {
    if (depth)
        recurse(depth - 1);
    else
        leaf(20);
    NO_TAIL_CALL();
}

FUNCTION void run(int depth) {
    mid();
    recurse(depth);
    FAULT(3);
}

int main(int count, char **arguments) {
    (void)arguments;
    reserve_pages();
    run(count + 1);
    return 0;
}
