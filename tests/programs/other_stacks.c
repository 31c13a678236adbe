/* Stacks that are not one piece of touched memory. */
#include <signal.h>
#include <ucontext.h>

#include "pages.h"

FUNCTION void leaf(int count) {
    FAULT(count);
}

FUNCTION void coroutine(void) {
    leaf(3);
    NO_TAIL_CALL();
}

FUNCTION void handler(int number) {
    leaf(4);
    NO_TAIL_CALL();
}

/* The kernel's copy ends at the page that this drops. */
FUNCTION void holed(void) {
    char bytes[2 * 4096];
    madvise((void *)(((long)bytes + 4095) & -4096), 4096, MADV_DONTNEED);
    leaf(5);
    NO_TAIL_CALL();
}

int main(void) {
    static char stack[64 << 10];
    static ucontext_t outside, inside;
    reserve_pages();
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
    sigaltstack(&inside.uc_stack, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
    raise(SIGUSR1);
    holed();
    return 0;
}
