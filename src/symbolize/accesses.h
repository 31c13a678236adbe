/* The data addresses of samples -> a profile's accesses, with their variables and lines. */
#pragma once

#include "model/sample.h"
#include "symbolize/contention.h"
#include "symbolize/registry.h"

struct source_line {
    location_id location;
    string_id file;
    uint32_t line;
};

struct cpu_node {
    int32_t cpu;
    uint32_t node;
};

/* Set the first two fields, and zero the rest. */
struct accesses {
    struct profile *profile;
    struct registry *registry;
    TABLE(struct cpu_node) nodes;
    TABLE(struct source_line) lines;
    struct contention contention;
};

struct memory_sample {
    const struct sample *sample; /* with its context */
    uint64_t code_address;
    struct data_access data;
    uint32_t thread;
    const struct address_space *space;
    const struct mapping *kernel_image;
};

/* The value for sample.access: 0 if the sample's event records no data addresses. */
uint32_t accesses_take(struct accesses *accesses, const struct memory_sample *memory);
/* Marks the estimates that were contended. */
void accesses_finish(struct accesses *accesses);
void accesses_deinit(struct accesses *accesses);
