/* One decoded record. Its pointers and cursors point into the bytes that it was decoded from. */
#pragma once

#include "base/cursor.h"
#include "base/perf_data.h"

/* A pid, tid or cpu that was not recorded. */
enum { NO_ID = -1 };

struct build_id {
    uint8_t size; /* 0: unknown */
    uint8_t bytes[20];
};

/* The first `size` bytes; longer ids are cut, as the kernel and perf cut them. */
static inline struct build_id build_id_of(struct bytes bytes, size_t size) {
    struct build_id id = {0};
    size = size < bytes.size ? size : bytes.size;
    id.size = (uint8_t)(size < sizeof id.bytes ? size : sizeof id.bytes);
    if (id.size)
        memcpy(id.bytes, bytes.data, id.size);
    return id;
}

/* Each is 0 unless recorded. */
struct data_access {
    uint64_t address, physical_address, source, weight;
};

struct sample_record {
    uint64_t id, address, period;
    struct cursor counters;  /* PERF_SAMPLE_READ; see next_counter */
    struct cursor chain;     /* addresses and context markers, innermost first */
    struct cursor branches;  /* from, to and flags for each, newest first */
    uint64_t register_abi;   /* PERF_SAMPLE_REGS_ABI_* of `registers` */
    struct cursor registers; /* user registers, one for each bit of sample_regs_user */
    struct bytes stack;      /* the valid part of the user stack copy */
    struct data_access data;
    /* For rewriting: where these fields are, or would be. NULL if decoding stopped before. */
    const uint8_t *chain_field, *after_chain, *register_field, *stack_field, *after_stack;
};

struct map_record {
    uint64_t start, size, file_offset;
    const char *path;
    struct build_id build_id;
    uint32_t major, minor; /* these four are 0 unless recorded */
    uint64_t inode, generation;
    uint32_t protection, flags; /* PROT_* and MAP_*; guessed from `misc` for a plain MMAP */
};

/* FORK and EXIT. */
struct task_record {
    int32_t parent_pid, parent_tid;
};

/* KSYMBOL: code that the kernel generated, such as a BPF program. */
struct kernel_symbol_record {
    uint64_t start, size;
    const char *name;
    bool removed;
};

struct deferred_chain_record {
    uint64_t cookie;
    struct cursor chain;
};

struct record {
    uint32_t type; /* PERF_RECORD_* */
    uint16_t misc;
    uint32_t event; /* its place in capture_info.events */
    int32_t pid, tid, cpu;
    uint64_t time;    /* an untimed record has that of its neighbour in the buffer */
    struct bytes raw; /* header included, in the writer's byte order */
    union {
        struct sample_record sample;
        struct map_record map; /* MMAP and MMAP2 */
        const char *comm;
        struct task_record task;
        uint64_t lost; /* LOST and LOST_SAMPLES */
        struct kernel_symbol_record kernel_symbol;
        struct deferred_chain_record deferred;
    };
};
