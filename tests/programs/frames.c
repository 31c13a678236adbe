/* Frames of many shapes, for any CPU and C library: see FRAMES in tests/lib/truth.py. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "pages.h"

static volatile int unknown = 3;
static volatile int is_rehearsal; /* which pages in the library's code, and counts nothing */

FUNCTION void leaf(int count) {
    FAULT(is_rehearsal ? 0 : count);
}

FUNCTION void variable_frame(void) {
    char bytes[100 * unknown];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    leaf(2);
    NO_TAIL_CALL();
}

FUNCTION void many_registers(void) {
    int a = unknown, b = unknown, c = unknown, d = unknown, e = unknown, f = unknown;
    volatile double g = unknown;
    double h = g;
    leaf(3);
    unknown = a, unknown = b, unknown = c, unknown = d, unknown = e, unknown = f, g = h;
}

FUNCTION void switches(void) {
    switch (unknown) {
    case 0:
        unknown += 7; /* fall through */
    case 1:
        unknown *= 5; /* fall through */
    case 2:
        unknown ^= 9; /* fall through */
    case 3:
        leaf(4); /* fall through */
    case 4:
        unknown |= 1; /* fall through */
    case 5:
        unknown &= 3;
    }
}

FUNCTION int compare(const void *a, const void *b) {
    static int has_faulted;
    if (!is_rehearsal && !has_faulted++)
        leaf(5);
    return *(const int *)a - *(const int *)b;
}

FUNCTION void sorts(void) {
    qsort((int[]){3, 1, 4, 1, 5}, 5, sizeof(int), compare);
    NO_TAIL_CALL();
}

FUNCTION void clears(void) {
    memset(next_page, 1, 2 * unknown * 4096);
    next_page += 6 * 4096;
}

FUNCTION void handler(int number) {
    leaf(7);
    NO_TAIL_CALL();
}

FUNCTION void informed_handler(int number, siginfo_t *information, void *context) {
    leaf(8);
    NO_TAIL_CALL();
}

FUNCTION void interrupted(void) {
    raise(SIGUSR1);
    raise(SIGUSR2);
    NO_TAIL_CALL();
}

FUNCTION void *worker(void *unused) {
    reserve_pages();
    leaf(9);
    return unused;
}

FUNCTION __attribute__((noreturn)) void dies(void) {
    leaf(10);
    exit(0);
}

FUNCTION void calls_noreturn(void) {
    dies();
}

FUNCTION void run(void) {
    variable_frame();
    many_registers();
    switches();
    sorts();
    clears();
    interrupted();
    if (!is_rehearsal)
        calls_noreturn();
}

FUNCTION void rehearse(void) {
    is_rehearsal = 1;
    run();
    is_rehearsal = 0;
}

int main(void) {
    struct sigaction plain = {.sa_handler = handler};
    struct sigaction informed = {.sa_sigaction = informed_handler, .sa_flags = SA_SIGINFO};
    sigaction(SIGUSR1, &plain, 0);
    sigaction(SIGUSR2, &informed, 0);
    pthread_t thread;
    pthread_attr_t roomy;
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, 1 << 20);
    pthread_create(&thread, &roomy, worker, 0);
    pthread_join(thread, 0);
    reserve_pages();
    rehearse();
    run();
    return 1;
}
