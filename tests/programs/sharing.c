/*
 * Two threads on a pair of counters, as C or C++. Define one of NEIGHBOURS, SAME, PADDED,
 * READ_ONLY and IN_TURN; and, if wanted, ATOMIC, HEAP, and WORK (steps of other work per update).
 */
#define _GNU_SOURCE 1
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#ifndef WORK
#define WORK 0
#endif

struct counters {
    volatile long hits;
#ifdef PADDED
    char gap[128];
#endif
    volatile long misses;
};

#if defined READ_ONLY
#define UPDATE(member) sum += (member)
#elif defined ATOMIC
#define UPDATE(member) __atomic_fetch_add(&(member), 1, __ATOMIC_RELAXED)
#else
#define UPDATE(member) (member) = (member) + 1
#endif

#ifdef SAME
#define misses hits
#endif

static struct counters counters __attribute__((aligned(64)));

static volatile clockid_t clocks[32] __attribute__((aligned(128))); /* alone on their lines */

/* -1 once the clock's thread has ended. */
static long time_of(clockid_t clock) {
    struct timespec used;
    return clock_gettime(clock, &used) ? -1 : used.tv_sec * 1000000000 + used.tv_nsec;
}

/* Threads that a busy machine runs in turns do not contend, so each works only while the other is
 * on a CPU. The other's clock tells that without any memory that both write. */
static void wait_for_company(int rank) {
    for (long seen; (seen = time_of(clocks[!rank])) >= 0 && seen == time_of(clocks[!rank]);)
        ;
}

static void take_cpu(int rank) {
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && !rank--)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

#define THREAD(rank, member)                                                                       \
    struct counters *shared = (struct counters *)argument;                                         \
    unsigned long sum = 1;                                                                         \
    take_cpu(rank);                                                                                \
    pthread_getcpuclockid(pthread_self(), (clockid_t *)&clocks[rank]);                             \
    for (long worked = 0; worked < 500000000; worked += time_of(CLOCK_THREAD_CPUTIME_ID)) {        \
        wait_for_company(rank);                                                                    \
        worked -= time_of(CLOCK_THREAD_CPUTIME_ID);                                                \
        for (int i = 0; i < 100000; i++) {                                                         \
            UPDATE(shared->member);                                                                \
            for (int step = 0; step < WORK; step++)                                                \
                sum = sum * 31 + (sum >> 7);                                                       \
        }                                                                                          \
    }                                                                                              \
    return (void *)sum

static void *count_hits(void *argument) {
    THREAD(0, hits);
}

static void *count_misses(void *argument) {
    THREAD(1, misses);
}

int main(void) {
    void *shared = &counters;
#ifdef HEAP
    shared = aligned_alloc(64, 256);
#endif
    pthread_t first, second;
    pthread_create(&first, 0, count_hits, shared);
#ifdef IN_TURN
    pthread_join(first, 0);
#endif
    pthread_create(&second, 0, count_misses, shared);
    pthread_join(second, 0);
#ifndef IN_TURN
    pthread_join(first, 0);
#endif
    return 0;
}
