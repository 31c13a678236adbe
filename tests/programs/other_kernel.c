/*
 * A library to preload, which makes this kernel seem like another:
 * - perf_event_open fails with REFUSAL, an expression of `attr` and `pid`, unless that is 0.
 * - An event that opens is logged in ./opened, and counts page faults in user mode.
 * - A hardware event has its counter for SHARE percent of the time.
 * - A file under ./root stands in for the real one. Files that are opened are logged in ./files.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#ifndef SHARE
#define SHARE 100
#endif
#define REAL(name) ((long (*)(long, ...))dlsym(RTLD_NEXT, #name))

static char is_hardware[1 << 16]; /* by descriptor */

__attribute__((constructor)) static void spare_the_workload(void) {
    unsetenv("LD_PRELOAD");
}

#define append(path, ...)                                                                          \
    for (FILE *log = fopen(path, "a"); log; fclose(log), log = 0)                                  \
    fprintf(log, __VA_ARGS__)

static long open_event(struct perf_event_attr attr, int pid, int cpu, int group, long flags) {
    if ((errno = REFUSAL))
        return -1;
    append("opened",
           "type=%u config=%llu config2=%llu precise_ip=%d inherit=%d exclude_kernel=%d cpu=%d\n",
           attr.type, attr.config, attr.config2, attr.precise_ip, attr.inherit, attr.exclude_kernel,
           cpu);
    int was_hardware = attr.type != PERF_TYPE_SOFTWARE;
    attr.config = was_hardware ? PERF_COUNT_SW_PAGE_FAULTS : attr.config;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.precise_ip = 0;
    attr.exclude_kernel = attr.exclude_callchain_kernel = 1;
    long descriptor = REAL(syscall)(SYS_perf_event_open, &attr, pid, cpu, group, flags);
    if (descriptor >= 0)
        is_hardware[descriptor] = was_hardware;
    return descriptor;
}

long syscall(long number, long a, long b, long c, long d, long e, long f) {
    return number == SYS_perf_event_open ? open_event(*(struct perf_event_attr *)a, b, c, d, e)
                                         : REAL(syscall)(number, a, b, c, d, e, f);
}

long read(int descriptor, __u64 *words, size_t size) {
    enum { TIME_RUNNING = 2 };
    long got = REAL(read)(descriptor, words, size);
    if (got > 0 && is_hardware[descriptor])
        words[TIME_RUNNING] = words[TIME_RUNNING] * SHARE / 100;
    return got;
}

static long redirected(const char *path) {
    static __thread char other[4200];
    snprintf(other, sizeof other, "root%s", path);
    return (long)(*path == '/' && !(int)REAL(access)((long)other, 0) ? other : path);
}

int open(const char *path, int flags, int mode) {
    append("files", "%s\n", realpath(path, (char[4096]){0}) ?: path);
    return REAL(open)(redirected(path), flags, mode);
}

int stat(const char *path, void *status) {
    return REAL(stat)(redirected(path), status);
}

FILE *fopen(const char *path, const char *mode) {
    return (FILE *)REAL(fopen)(redirected(path), mode);
}
