#include "record/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/remote.h"

enum { CALL_ARGUMENTS = 6 };

static void close_files(struct thread_files *files) {
    if (files->tid) {
        close(files->call);
        close(files->times);
    }
    files->tid = 0;
}

void snapshot_taker_deinit(struct snapshot_taker *taker) {
    for (size_t i = 0; i < COUNT_OF(taker->recent); i++)
        close_files(&taker->recent[i]);
}

static int open_thread_file(int32_t pid, int32_t tid, const char *name) {
    char *path = format_text("/proc/%d/task/%d/%s", pid, tid, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return descriptor;
}

/* Returns how many numbers the file starts with, or -1 with errno set. */
static int read_numbers(int descriptor, uint64_t *numbers, int most) {
    char text[256];
    ssize_t size = descriptor < 0 ? -1 : pread(descriptor, text, sizeof text - 1, 0);
    if (size < 0)
        return -1;
    text[size] = 0;
    int count = 0;
    for (char *next = text, *end; count < most; next = end, count++) {
        numbers[count] = strtoull(next, &end, 0);
        if (end == next)
            break;
    }
    return count;
}

#define CASE_OF_CALL(name, kind) {SYS_##name, WAIT_##kind},

static enum wait_kind wait_of_call(uint64_t number, const uint64_t *arguments) {
    static const struct {
        uint64_t number;
        enum wait_kind kind;
    } calls[] = {
        {UINT64_MAX, WAIT_FAULT},
#if defined __x86_64__ || defined __aarch64__
        WAITING_CALLS(CASE_OF_CALL)
#endif
#ifdef __x86_64__
            OLDER_WAITING_CALLS(CASE_OF_CALL)
#endif
    };
    /* A poll of no files at all is a common way to sleep. */
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].number == number)
            return calls[i].kind == WAIT_POLL && !arguments[1] && !arguments[0] ? WAIT_SLEEP
                                                                                : calls[i].kind;
    return WAIT_OTHER;
}

enum snapshot_result take_snapshot(struct snapshot_taker *taker, int32_t pid, int32_t tid,
                                   struct snapshot *snapshot, byte_list *stack, size_t size) {
    struct thread_files *files = &taker->recent[(uint32_t)tid % COUNT_OF(taker->recent)];
    if (files->tid != tid) {
        close_files(files);
        files->tid = tid;
        files->times = open_thread_file(pid, tid, "schedstat");
        files->call = open_thread_file(pid, tid, "syscall");
    }
    /* The call's number, its arguments if there is one, and the two pointers. Or "running". */
    uint64_t numbers[1 + CALL_ARGUMENTS + 2] = {0}, times[2] = {0};
    int count = read_numbers(files->call, numbers, COUNT_OF(numbers));
    if (count < 0) {
        enum snapshot_result result = is_denial(errno) ? SNAPSHOT_DENIED : SNAPSHOT_MISSED;
        close_files(files);
        return result;
    }
    if (count < 3 || !numbers[count - 1])
        return SNAPSHOT_MISSED;
    uint64_t sp = numbers[count - 2];
    ssize_t copied = size ? read_remote(tid, sp, vector_reserve(stack, size), size) : 0;
    if (copied < 0 && is_denial(errno))
        return SNAPSHOT_DENIED;
    stack->count = copied < 0 ? 0 : (size_t)copied & ~(size_t)7;
    read_numbers(files->times, times, COUNT_OF(times));
    /* 32-bit programs number their calls differently. */
    *snapshot = (struct snapshot){
        sp > UINT32_MAX || count == 3 ? wait_of_call(numbers[0], numbers + 1) : WAIT_OTHER,
        (int32_t)numbers[3], sp, numbers[count - 1], times[1]};
    return SNAPSHOT_TAKEN;
}

bool may_take_snapshots(int32_t tid) {
    char byte;
    return read_remote(tid, 0, &byte, 1) >= 0 || !is_denial(errno);
}
