/* The memory of another process, read while it runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

/* Returns how many bytes came before the first that cannot be read, or -1 with errno set. */
static inline ssize_t read_remote(int32_t pid, uint64_t address, void *bytes, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
    struct iovec here = {bytes, size}, there = {(void *)(uintptr_t)address, size};
    return process_vm_readv(pid, &here, 1, &there, 1, 0);
}

static inline bool read_remote_fully(int32_t pid, uint64_t address, void *bytes, size_t size) {
    return read_remote(pid, address, bytes, size) == (ssize_t)size;
}

/* A little-endian number of up to 8 bytes; 0 if it cannot be read. */
static inline uint64_t remote_number(int32_t pid, uint64_t address, size_t size) {
    uint64_t number = 0;
    return read_remote_fully(pid, address, &number, size) ? number : 0;
}

static inline uint64_t remote_word(int32_t pid, uint64_t address) {
    return remote_number(pid, address, sizeof(uint64_t));
}

/* Whether an errno says that this user may not read the process. */
bool is_denial(int cause);
/* The id that a thread has in its own namespace. */
int32_t innermost_id(int32_t tid);
