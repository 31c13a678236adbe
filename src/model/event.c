#include "model/event.h"

#include "base/text.h"

const char *const unit_words[] = {"", "count", "nanoseconds", "bytes", NULL};

enum unit unit_of(const struct event *event) {
    if (event->unit || event->flags & EVENT_NO_COUNTS)
        return event->unit;
    bool is_time =
        event->kind == EVENT_CPU_TIME || event->kind == EVENT_WALL || event->kind == EVENT_OFF_CPU;
    return is_time ? UNIT_NANOSECONDS : UNIT_COUNT;
}

const char *after_hybrid_pmu(const char *name) {
    bool is_hybrid = starts_with(name, "cpu_core/") || starts_with(name, "cpu_atom/") ||
                     starts_with(name, "cpu_lowpower/");
    return is_hybrid ? strchr(name, '/') + 1 : NULL;
}

char *event_base_name(const char *name) {
    if (starts_with(name, "cpu/") || after_hybrid_pmu(name))
        name = strchr(name, '/') + 1;
    size_t length = strcspn(name, "/,");
    const char *colon = memrchr(name, ':', length);
    if (colon && colon + 1 + strspn(colon + 1, "ukhpPGHSDIWeb") == name + length)
        length = (size_t)(colon - name);
    return format_text("%.*s", (int)length, name);
}
