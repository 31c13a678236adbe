#include "x86/memory_events.h"

#include <stdbool.h>
#include <unistd.h>

#include "base/memory.h"

enum { INTEL_DEFAULT_LATENCY = 30 };

static bool has(const char *devices, const char *pmu, const char *file) {
    char *path = format_text("%s/%s/%s", devices, pmu, file);
    bool exists = !access(path, F_OK);
    free(path);
    return exists;
}

/* Frees `list` and `event`. */
static char *add_event(char *list, char *event) {
    char *longer = format_text("%s%s%s", list ? list : "", list ? "," : "", event);
    free(list);
    free(event);
    return longer;
}

char *x86_memory_events(const char *devices, unsigned least_latency) {
    static const char *const intel[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};
    char *list = NULL;
    for (size_t i = 0; i < COUNT_OF(intel); i++) {
        const char *pmu = intel[i];
        unsigned latency = least_latency ? least_latency : INTEL_DEFAULT_LATENCY;
        /* From Sapphire Rapids on, loads tell their source only behind a helper event. */
        if (has(devices, pmu, "events/mem-loads-aux"))
            list = add_event(list, format_text("{%s/mem-loads-aux/,%s/mem-loads,ldlat=%u/}:P", pmu,
                                               pmu, latency));
        else if (has(devices, pmu, "events/mem-loads"))
            list = add_event(list, format_text("%s/mem-loads,ldlat=%u/P", pmu, latency));
        if (has(devices, pmu, "events/mem-stores"))
            list = add_event(list, format_text("%s/mem-stores/P", pmu));
    }
    if (list || !has(devices, "ibs_op", "type"))
        return list;
    return least_latency && has(devices, "ibs_op", "format/ldlat")
               ? format_text("ibs_op/ldlat=%u/", least_latency)
               : copy_text("ibs_op//");
}
