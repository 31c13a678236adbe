#include "record/negotiation.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "perfdata/event_names.h"
#include "record/pmu.h"

int open_event(const struct perf_event_attr *attr, struct event_place place) {
    return (int)syscall(SYS_perf_event_open, attr, place.tid, place.cpu, place.group,
                        PERF_FLAG_FD_CLOEXEC);
}

static bool is_unsupported(int cause) {
    return cause == ENOENT || cause == ENODEV || cause == ENXIO || cause == EOPNOTSUPP;
}

static bool rename_event(struct event_request *event, char *name) {
    free(event->has_own_name ? name : event->name);
    if (!event->has_own_name)
        event->name = name;
    return true;
}

static bool keep_to_user_mode(struct event_request *event) {
    struct perf_event_attr *attr = &event->attr;
    attr->exclude_kernel = attr->exclude_hv = true;
    attr->exclude_callchain_kernel = (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
    bool has_modifiers = strchr(event->name, '/') ||
                         (strchr(event->name, ':') && attr->type != PERF_TYPE_TRACEPOINT);
    return rename_event(event, format_text("%s%s", event->name, has_modifiers ? "u" : ":u"));
}

bool relax_event(struct event_request *event, int cause, struct notes *notes) {
    struct perf_event_attr *attr = &event->attr;
    bool is_invalid = cause == EINVAL || cause == E2BIG;
    if ((cause == EACCES || cause == EPERM) && !attr->exclude_kernel && !event->has_own_privileges)
        return keep_to_user_mode(event);
    if ((is_invalid || cause == EOPNOTSUPP) && event->wants_best_precision && attr->precise_ip) {
        attr->precise_ip--;
        return true;
    }
    if (is_unsupported(cause) && attr->type == PERF_TYPE_HARDWARE &&
        (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES && !attr->branch_sample_type) {
        note(notes, "this machine has no cycle counter, so cpu-clock is sampled instead");
        attr->type = PERF_TYPE_SOFTWARE;
        attr->config = PERF_COUNT_SW_CPU_CLOCK;
        attr->precise_ip = 0;
        return rename_event(event,
                            format_text("cpu-clock%s", event->name + strcspn(event->name, ":/")));
    }
    /* What older kernels lack, newest first: 6.12, 6.0 and 5.12. */
    if (is_invalid && attr->inherit && attr->sample_type & PERF_SAMPLE_READ) {
        note(notes, "this kernel cannot read counters in samples of new threads, so those are not "
                    "followed");
        attr->inherit = false;
    } else if (is_invalid && attr->read_format & PERF_FORMAT_LOST) {
        attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
    } else if (is_invalid && attr->build_id) {
        attr->build_id = false;
    } else {
        return false;
    }
    return true;
}

static void explain_denial(const struct event_request *event, struct event_place place, int cause,
                           struct error *error) {
    long paranoid = kernel_setting("perf_event_paranoid", 2);
    int needed = place.tid < 0 ? 0 : event->attr.exclude_kernel ? 2 : 1;
    if (cause != EACCES && prctl(PR_GET_SECCOMP) > 0)
        error_set(error, "a seccomp filter forbids perf_event_open; in a container, add "
                         "CAP_PERFMON or a profile that allows the call");
    else if (cause == ENOSYS)
        error_set(error, "this kernel has no perf_event_open; it needs CONFIG_PERF_EVENTS");
    else if (paranoid > needed)
        error_set(error,
                  "kernel.perf_event_paranoid is %ld, which forbids %s; run `sysctl "
                  "kernel.perf_event_paranoid=%d`, or give CAP_PERFMON",
                  paranoid,
                  needed == 0   ? "recording whole CPUs"
                  : needed == 1 ? "sampling the kernel"
                                : "all recording",
                  needed);
    else
        error_set(error,
                  "this user may not observe task %d: it is another user's, or a security module "
                  "forbids it",
                  place.tid);
}

void explain_refusal(const struct event_request *event, struct event_place place, int cause,
                     struct error *error) {
    if (cause == EACCES || cause == EPERM || cause == ENOSYS)
        explain_denial(event, place, cause, error);
    else if (is_unsupported(cause))
        error_set(error, "this machine cannot sample %s%s; see `profconv record --list`",
                  event->name, event->attr.branch_sample_type ? " with LBR call stacks" : "");
    else if (cause == EMFILE)
        error_set(
            error,
            "there are too many threads and CPUs for the limit on open files; raise `ulimit -n`");
    else
        error_set(error, "the kernel refuses event %s: %s", event->name, strerror(cause));
}

static bool opens(struct perf_event_attr attr) {
    attr.size = sizeof attr;
    attr.disabled = attr.exclude_kernel = attr.exclude_hv = true;
    attr.sample_period = 1 << 20;
    int descriptor = open_event(&attr, (struct event_place){0, -1, -1});
    return descriptor >= 0 && !close(descriptor);
}

void list_events_that_open(const char *sysfs, struct interner *names) {
    struct perf_event_attr attr = {0};
    for (unsigned place = 0; generic_event_at(place, &attr); place++) {
        char *name = name_of_attr(&attr);
        if (opens(attr))
            intern(names, name);
        free(name);
    }
    struct interner described = {0};
    list_sysfs_events(sysfs, &described);
    vector_each (name, &described.strings) {
        event_list events = {0};
        struct error ignored;
        /* Closing a tracepoint takes the kernel tens of milliseconds, so those are not tried. */
        if (!ends_with(name->text, "/") ||
            (parse_events(name->text, sysfs, &events, &ignored) && opens(events.items->attr)))
            intern(names, name->text);
        event_list_deinit(&events);
    }
    interner_deinit(&described);
}
