/* What the CPU says of where an access was served, in the words of perf's reports. */
#pragma once

#include <stdint.h>

enum source_aspect { SOURCE_OPERATION, SOURCE_LEVEL, SOURCE_SNOOP, SOURCE_TLB, SOURCE_LOCK };

struct source_words {
    char text[256];
};

/* `source` is a union perf_mem_data_src. */
struct source_words describe_source(uint64_t bits, enum source_aspect aspect);
