/* One decoded record. Its pointers and cursors point into the bytes that it was decoded from. */
#pragma once

#include "model/context.h"
#include "model/mapped_file.h"
#include "perfdata/layout.h"

/* Each is 0 unless recorded. */
struct data_access {
    uint64_t address, physical_address, source, weight;
};

struct sample_record {
    uint64_t address, period;
    struct cursor counters; /* PERF_SAMPLE_READ; see next_counter */
    struct cursor chain;    /* addresses and context markers, innermost first */
    struct cursor raw;
    struct cursor branches;  /* from, to and flags for each, newest first */
    uint64_t register_abi;   /* PERF_SAMPLE_REGS_ABI_* of `registers` */
    struct cursor registers; /* user registers, one for each bit of sample_regs_user */
    struct bytes stack;      /* the valid part of the user stack copy */
    struct data_access data;
    /* For rewriting: where these fields are, or would be. NULL if decoding stopped before. */
    const uint8_t *chain_field, *after_chain, *register_field, *stack_field, *after_stack;
    const uint8_t *weight_field, *source_field;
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
    uint64_t time;            /* an untimed record has that of its neighbour in the buffer */
    struct bytes raw;         /* header included, in the writer's byte order */
    struct held_block *block; /* that has those bytes, for one who keeps the record; or NULL */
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

/* The size of the record at the cursor, payload included; below 8 if it cannot be a record. */
static inline uint64_t record_extent(struct cursor at, uint32_t *type) {
    *type = cursor_u32(&at);
    uint64_t misc = cursor_u16(&at), size = cursor_u16(&at);
    if (__builtin_expect(*type < RECORD_TYPE_FIRST_USER, 1))
        return *type ? size : 0;
    if (*type > UINT16_MAX)
        return 0;
    if (*type > RECORD_TYPE_SIMPLEPERF)
        return misc << 16 | size;
    if (size >= 12 && size <= 16 &&
        *type == RECORD_TYPE_TRACING_DATA) /* simpleperf counts the payload */
        return size + cursor_u32(&at);
    if (size >= 16 && *type == RECORD_TYPE_AUXTRACE)
        return size + (cursor_u64(&at) & INT64_MAX);
    return size;
}

/* Takes the next of some records that were whole. It fails if their file has since been cut. */
static inline struct bytes take_record(struct cursor *records, uint32_t *type) {
    uint64_t extent = record_extent(*records, type);
    struct bytes record = cursor_bytes(records, extent ? extent : UINT64_MAX);
    /* Stack copies put headers pages apart, but mostly at even steps. */
    prefetch(record.size * 8 < records->left ? record.data + record.size * 8 : record.data);
    return record;
}
