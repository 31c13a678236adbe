/* Takes an exact number of page faults, so that `-e page-faults/period=1/u` has known counts. */
#pragma once

#include <sys/mman.h>

#define FUNCTION __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
/* After a call, so that it stays a call. */
#define NO_TAIL_CALL() __asm__ volatile("")

static __thread char *next_page;

/* Also touches the stack that the thread will use, whose faults would else be counted. */
static FUNCTION void reserve_pages(void) {
    volatile char stack[256 << 10];
    for (unsigned i = 0; i < sizeof stack; i += 1024)
        stack[i] = 0;
    next_page = (char *)mmap(0, 1L << 30, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(next_page, 1L << 30, MADV_NOHUGEPAGE);
}

#define FAULT(count)                                                                               \
    for (int fault = 0; fault < (count); fault++, next_page += 4096)                               \
    *(volatile char *)next_page = 1
