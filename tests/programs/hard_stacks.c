/* Stacks that are hard to unwind. The argument picks one; most end in 10 faults in leaf. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "pages.h"

FUNCTION void leaf(void) {
    FAULT(10);
}

FUNCTION void handler(int number) {
    (void)number;
    leaf();
    NO_TAIL_CALL();
}

FUNCTION void interrupted(void) {
    long result = 62; /* kill */
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)getpid()), "S"((long)SIGUSR1)
                     : "rcx", "r11", "memory");
}

FUNCTION __attribute__((noreturn)) void dies(void) {
    leaf();
    _exit(0);
}

FUNCTION void calls_noreturn(void) {
    dies();
}

FUNCTION void big_frame(void) {
    char bytes[20 << 10];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    leaf();
    NO_TAIL_CALL();
}

FUNCTION void recurse(int depth) {
    if (depth)
        recurse(depth - 1);
    else
        leaf();
    NO_TAIL_CALL();
}

void no_tables(void);
__asm__(".text\n.type no_tables,@function\nno_tables: push %rbp\nmov %rsp,%rbp\nsub $32,%rsp\ncall "
        "leaf\nleave\nret\n"
        ".size no_tables,.-no_tables");

/* For a clock, whose samples land in prologues, epilogues, the PLT and the vDSO. */
FUNCTION void short_calls(void) {
    struct timespec now;
    for (int i = 0; i < 100; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    for (volatile int i = 0; i < 3000; i++)
        i = abs(i);
}

/* Drops the page that has the PLT, which is not this one, so that the call faults in its stub. */
FUNCTION __attribute__((aligned(4096))) int calls_stub(int number) {
    extern char _init[];
    long result = 28; /* madvise */
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)_init & -4096), "S"(4096L), "d"((long)MADV_DONTNEED)
                     : "rcx", "r11", "memory");
    return abs(number) + 1;
}

FUNCTION void run(char kind) {
    if (kind == 's')
        interrupted();
    if (kind == 'n')
        calls_noreturn();
    if (kind == 'b')
        big_frame();
    if (kind == 'r')
        recurse(999);
    if (kind == 'p')
        kind += calls_stub(kind) < 0;
    if (kind == 'a')
        no_tables();
    while (kind == 'c' && clock() < CLOCKS_PER_SEC / 2)
        short_calls();
    NO_TAIL_CALL();
}

int main(int count, char **arguments) {
    reserve_pages();
    signal(SIGUSR1, handler);
    run(arguments[count - 1][0]);
    return getpid() < 0;
}
