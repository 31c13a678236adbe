/* The perf.data container, declared once for reading and writing. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

/* "PERFILE2" as the writer's 64-bit number, which tells its byte order. */
#define PERF_DATA_MAGIC 0x32454c4946524550ULL

struct file_section {
    uint64_t offset, size;
};

enum { FEATURE_BITS = 256 };

/* A pipe-mode header ends after `size`. */
struct file_header {
    uint64_t magic, size;
    uint64_t attr_size; /* of one attribute and the section of its ids that follows it */
    struct file_section attrs, data, event_types;
    uint64_t features[FEATURE_BITS / 64]; /* one section for each set bit follows the data */
};

enum { PIPE_HEADER_SIZE = 16 };

/* Record types beyond those of <linux/perf_event.h> 6.1. */
enum {
    RECORD_TYPE_DEFERRED_CHAIN = 22,
    RECORD_TYPE_FIRST_USER = 64, /* from here on written by tools, with no sample id */
    RECORD_TYPE_ATTR = 64,
    RECORD_TYPE_EVENT_TYPE = 65,
    RECORD_TYPE_TRACING_DATA = 66, /* followed by a payload that its size does not count */
    RECORD_TYPE_BUILD_ID = 67,
    RECORD_TYPE_FINISHED_ROUND = 68,
    RECORD_TYPE_ID_INDEX = 69,
    RECORD_TYPE_AUXTRACE = 71, /* followed by a payload that its size does not count */
    RECORD_TYPE_EVENT_UPDATE = 78,
    RECORD_TYPE_FEATURE = 80,
    RECORD_TYPE_COMPRESSED = 81,
    RECORD_TYPE_FINISHED_INIT = 82,
    RECORD_TYPE_COMPRESSED2 = 83,
    RECORD_TYPE_SIMPLEPERF = 32768, /* above it, `misc` is the high half of the size */
    RECORD_TYPE_SIMPLEPERF_KALLSYMS = 32769,
    RECORD_TYPE_SIMPLEPERF_DSO = 32770,
    RECORD_TYPE_SIMPLEPERF_SYMBOL = 32771,
    RECORD_TYPE_SIMPLEPERF_SPLIT = 32772,
    RECORD_TYPE_SIMPLEPERF_SPLIT_END = 32773,
    RECORD_TYPE_SIMPLEPERF_EVENT_ID = 32774,
    RECORD_TYPE_SIMPLEPERF_TRACING_DATA = 32777,
    RECORD_TYPE_SIMPLEPERF_LAST = 32778,
};

/* In a call chain: the next word is a cookie, and the user part comes in a later record. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
/* In branch_sample_type: a counter word for each branch follows the branches. */
#define BRANCH_SAMPLE_COUNTERS (1ULL << 19)
/* In the misc field of a build-id entry: the id's size is stored after it. */
#define MISC_BUILD_ID_SIZE (1U << 15)

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_DESCRIPTION = 8,
    FEATURE_CPU_ID = 9,
    FEATURE_TOTAL_MEMORY = 10,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESCRIPTIONS = 12,
    FEATURE_CPU_TOPOLOGY = 13,
    FEATURE_NUMA_TOPOLOGY = 14,
    FEATURE_BRANCH_STACK = 15,
    FEATURE_PMU_MAPPINGS = 16,
    FEATURE_GROUPS = 17,
    FEATURE_AUXTRACE = 18,
    FEATURE_CACHES = 20,
    FEATURE_SAMPLE_TIME = 21,
    FEATURE_CLOCK_ID = 23,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSED = 27,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_SIMPLEPERF_FILE = 128,
    FEATURE_SIMPLEPERF_META = 129,
    FEATURE_SIMPLEPERF_FILE2 = 132,
    FEATURE_SIMPLEPERF_INITIAL_MAPS = 134,
    FEATURE_PROFCONV = 240,
    FEATURE_RUN = 241,
};

enum { RUN_SECTION_VERSION = 1 };

/* Kinds of RECORD_TYPE_EVENT_UPDATE. perf passes over a kind that it does not know. */
enum { UPDATE_NAME = 2, UPDATE_RUN = FEATURE_RUN };
