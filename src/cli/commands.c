#include "cli/commands.h"

#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* A mapped file that is cut short reads as zeros from there on, which its reader takes for damage.
 */
static void map_zeros(int number, siginfo_t *fault, void *context) {
    (void)context;
    size_t page = (size_t)getpagesize();
    char *start = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page;
    if (fault->si_code != BUS_ADRERR ||
        mmap(start, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void prepare_process(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = map_zeros, .sa_flags = SA_SIGINFO}, NULL);
    struct rlimit files;
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (!getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/*
 * Large arrays grow by doubling and are read at random. From the heap they are not faulted in
 * anew each time, and on huge pages they miss the TLB less. Small runs stay below those.
 */
void prepare_heap(void) {
    enum { SMALL_RUN = 2 << 20, HUGE_HEAP = 192 << 20, USUAL_STEP = 1 << 20 };
    char *start = sbrk(0);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP);
    mallopt(M_TOP_PAD, HUGE_HEAP);
    void *volatile grown = malloc(SMALL_RUN);
    free(grown);
    mallopt(M_TOP_PAD, USUAL_STEP);
    if ((char *)sbrk(0) - start >= HUGE_HEAP)
        madvise(start + SMALL_RUN, HUGE_HEAP - SMALL_RUN, MADV_HUGEPAGE);
}
