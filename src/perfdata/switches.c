#include "perfdata/switches.h"

#include "base/text.h"

enum wall_input wall_input_of(const struct capture_event *event) {
    const struct perf_event_attr *attr = &event->attr;
    bool is_software = attr->type == PERF_TYPE_SOFTWARE;
    if (is_software && attr->config == PERF_COUNT_SW_DUMMY && attr->config1 == CAUGHT_WAITS_MARK)
        return WALL_CAUGHT;
    if (is_off_cpu_event(event))
        return WALL_OFF_CPU;
    if (is_software ? attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES
                    : starts_with(event->name, "sched:sched_switch"))
        return WALL_SWITCHING;
    if (attr->exclude_user)
        return WALL_NONE;
    if (attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES)
        return WALL_CYCLES;
    return is_clock_event(attr) ? WALL_CLOCK : WALL_NONE;
}
