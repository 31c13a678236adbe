#include "perfdata/event_names.h"

#include <string.h>

#include "base/memory.h"

/* By config. */
static const char *const hardware[] = {"cycles",
                                       "instructions",
                                       "cache-references",
                                       "cache-misses",
                                       "branches",
                                       "branch-misses",
                                       "bus-cycles",
                                       "stalled-cycles-frontend",
                                       "stalled-cycles-backend",
                                       "ref-cycles"};
static const char *const software[] = {
    "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const cache_results[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
static const char *const aliases[][2] = {{"cpu-cycles", "cycles"},
                                         {"branch-instructions", "branches"},
                                         {"idle-cycles-frontend", "stalled-cycles-frontend"},
                                         {"idle-cycles-backend", "stalled-cycles-backend"},
                                         {"faults", "page-faults"},
                                         {"cs", "context-switches"},
                                         {"migrations", "cpu-migrations"}};

static char *plain_name(const struct perf_event_attr *attr) {
    uint32_t low = (uint32_t)attr->config; /* the high half picks a PMU on hybrid CPUs */
    unsigned cache = low & 0xff, operation = low >> 8 & 0xff, result = low >> 16;
    if (attr->type == PERF_TYPE_HARDWARE && low < COUNT_OF(hardware))
        return copy_text(hardware[low]);
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config < COUNT_OF(software))
        return copy_text(software[low]);
    if (attr->type == PERF_TYPE_HW_CACHE && cache < COUNT_OF(caches) &&
        operation < COUNT_OF(cache_results) && result < 2)
        return format_text("%s-%s", caches[cache], cache_results[operation][result]);
    if (attr->type == PERF_TYPE_RAW)
        return format_text("raw %#llx", attr->config);
    if (attr->type == PERF_TYPE_TRACEPOINT)
        return format_text("tracepoint %llu", attr->config);
    if (attr->type == PERF_TYPE_BREAKPOINT)
        return format_text("mem:%#llx", attr->bp_addr);
    return format_text("type %u config %#llx", attr->type, attr->config);
}

char *name_of_attr(const struct perf_event_attr *attr) {
    bool limited = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
    char *plain = plain_name(attr);
    if (!limited && !attr->precise_ip)
        return plain;
    char *name = format_text("%s:%s%s%s%.*s", plain, limited && !attr->exclude_kernel ? "k" : "",
                             limited && !attr->exclude_user ? "u" : "",
                             limited && !attr->exclude_hv ? "h" : "", (int)attr->precise_ip, "ppp");
    free(plain);
    return name;
}

bool generic_event_at(unsigned place, struct perf_event_attr *attr) {
    attr->type = PERF_TYPE_HARDWARE;
    attr->config = place;
    if (attr->config < COUNT_OF(hardware))
        return true;
    attr->type = PERF_TYPE_SOFTWARE;
    attr->config -= COUNT_OF(hardware);
    if (attr->config < COUNT_OF(software))
        return true;
    uint64_t rest = attr->config - COUNT_OF(software);
    attr->type = PERF_TYPE_HW_CACHE;
    attr->config = rest / 6 | (rest % 6 / 2) << 8 | (rest % 2) << 16;
    return rest / 6 < COUNT_OF(caches);
}

bool generic_event_named(const char *name, struct perf_event_attr *attr) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (!strcmp(name, aliases[i][0]))
            name = aliases[i][1];
    struct perf_event_attr candidate = {0};
    for (unsigned place = 0; generic_event_at(place, &candidate); place++) {
        char *known = plain_name(&candidate);
        bool same = !strcasecmp(known, name);
        free(known);
        if (same) {
            attr->type = candidate.type;
            attr->config = candidate.config;
            return true;
        }
    }
    return false;
}
