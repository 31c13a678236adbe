/* The event `wall` holds all of each thread's life. Time off a CPU ends in a frame that says why.
 */
#pragma once

#include "model/locations.h"

#define WALL_EVENT "wall"
/* The frames of time on a CPU that no sample covers. */
#define KERNEL_FRAME "[kernel]"
#define RUNNING_FRAME "[running]"
/* The name of a wait's frame is this, its word and a bracket. */
#define WAIT_PREFIX "[wait: "

/* Captures store these numbers. */
enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_CPU,
    WAIT_LOCK,
    WAIT_SLEEP,
    WAIT_READ,
    WAIT_WRITE,
    WAIT_POLL,
    WAIT_CHILD,
    WAIT_JOIN,
    WAIT_ACCEPT,
    WAIT_CONNECT,
    WAIT_SIGNAL,
    WAIT_FILE,
    WAIT_FAULT,
    WAIT_OTHER,
    WAIT_KINDS,
    NO_WAIT = WAIT_KINDS
};

/* The system calls that wait: those of every 64-bit machine, and those that newer ones lack. */
// clang-format off
#define WAITING_CALLS(ROW)                                                                         \
    ROW(futex, LOCK) ROW(flock, LOCK) ROW(fcntl, LOCK) ROW(semop, LOCK) ROW(semtimedop, LOCK)      \
    ROW(nanosleep, SLEEP) ROW(clock_nanosleep, SLEEP)                                              \
    ROW(read, READ) ROW(readv, READ) ROW(pread64, READ) ROW(preadv, READ) ROW(preadv2, READ)       \
    ROW(recvfrom, READ) ROW(recvmsg, READ) ROW(recvmmsg, READ) ROW(msgrcv, READ)                   \
    ROW(mq_timedreceive, READ)                                                                     \
    ROW(write, WRITE) ROW(writev, WRITE) ROW(pwrite64, WRITE) ROW(pwritev, WRITE)                  \
    ROW(pwritev2, WRITE) ROW(sendto, WRITE) ROW(sendmsg, WRITE) ROW(sendmmsg, WRITE)               \
    ROW(sendfile, WRITE) ROW(msgsnd, WRITE) ROW(mq_timedsend, WRITE)                               \
    ROW(ppoll, POLL) ROW(pselect6, POLL) ROW(epoll_pwait, POLL) ROW(epoll_pwait2, POLL)            \
    ROW(io_getevents, POLL) ROW(io_uring_enter, POLL)                                              \
    ROW(wait4, CHILD) ROW(waitid, CHILD) ROW(clone, CHILD) ROW(clone3, CHILD)                      \
    ROW(accept, ACCEPT) ROW(accept4, ACCEPT) ROW(connect, CONNECT)                                 \
    ROW(rt_sigsuspend, SIGNAL) ROW(rt_sigtimedwait, SIGNAL)                                        \
    ROW(openat, FILE) ROW(fsync, FILE) ROW(fdatasync, FILE) ROW(sync, FILE) ROW(msync, FILE)       \
    ROW(newfstatat, FILE) ROW(statx, FILE) ROW(getdents64, FILE) ROW(unlinkat, FILE)
#define OLDER_WAITING_CALLS(ROW)                                                                   \
    ROW(poll, POLL) ROW(select, POLL) ROW(epoll_wait, POLL) ROW(vfork, CHILD) ROW(pause, SIGNAL)   \
    ROW(open, FILE) ROW(rename, FILE) ROW(unlink, FILE)
// clang-format on

/* By kind, such as "lock". It ends with NULL. */
extern const char *const wait_words[];

/* Adds the location of a wait's frame. With NO_WAIT, that of running in the kernel or anywhere. */
location_id wall_location(struct locations *locations, enum wait_kind kind, bool is_in_kernel);
