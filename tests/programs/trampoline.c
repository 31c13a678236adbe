/* Calls leaf through generated code of the shape that CPython's perf support makes. */
#include <string.h>

#include "pages.h"

FUNCTION void leaf(void) {
    FAULT(10);
}

int main(void) {
    static const char code[] = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3"; /* call *%rdi */
    void *page =
        mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    reserve_pages();
    ((void (*)(void (*)(void)))memcpy(page, code, sizeof code))(leaf);
    return 0;
}
