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

static int has_time(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return !used.tv_sec && used.tv_nsec < 500000000;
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
    while (has_time())                                                                             \
        for (int i = 0; i < 100000; i++) {                                                         \
            UPDATE(shared->member);                                                                \
            for (int step = 0; step < WORK; step++)                                                \
                sum = sum * 31 + (sum >> 7);                                                       \
        }                                                                                          \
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
