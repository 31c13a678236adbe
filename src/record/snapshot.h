/* A look at a blocked thread that does not stop it, so that no system call is interrupted. */
#pragma once

#include "base/byte_list.h"
#include "model/waits.h"

struct snapshot {
    enum wait_kind kind;
    int32_t awaited; /* of a lock: the value that is to change, which for a join is a thread's id */
    uint64_t sp, ip;
    uint64_t cpu_wait; /* the kernel's total for the thread */
};

struct thread_files {
    int32_t tid; /* 0 marks a free slot */
    int call, times;
};

/* Zeroed is ready. It keeps the files of some recent threads open. */
struct snapshot_taker {
    struct thread_files recent[64];
};

void snapshot_taker_deinit(struct snapshot_taker *taker);

enum snapshot_result { SNAPSHOT_TAKEN, SNAPSHOT_MISSED, SNAPSHOT_DENIED };

/* Replaces `stack` with up to `size` bytes of the thread's. It is good if the thread did not run.
 */
enum snapshot_result take_snapshot(struct snapshot_taker *taker, int32_t pid, int32_t tid,
                                   struct snapshot *snapshot, byte_list *stack, size_t size);
bool may_take_snapshots(int32_t tid);
