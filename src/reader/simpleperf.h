/* What Android's simpleperf adds to perf.data: event names, and the symbols of sampled files. */
#pragma once

#include "perfdata/capture_info.h"

/* Both return false if the bytes are malformed. */
bool read_simpleperf_feature(struct capture_info *info, uint64_t feature, struct cursor section);
bool read_simpleperf_record(struct capture_info *info, uint32_t type, struct cursor body);
