#include "record/negotiation.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/event_names.h"
#include "record/pmu.h"

long kernel_setting(const char *name, long otherwise) {
    char *path = format_text("/proc/sys/kernel/%s", name), *text = read_text_file(path, 64);
    long value = text ? strtol(text, NULL, 10) : otherwise;
    free(text);
    free(path);
    return value;
}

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

static bool opens(struct perf_event_attr attr) {
    attr.size = sizeof attr;
    attr.disabled = attr.exclude_kernel = attr.exclude_hv = true;
    attr.sample_period = 1 << 20;
    int descriptor = open_event(&attr, (struct event_place){0, -1, -1});
    return descriptor >= 0 && !close(descriptor);
}

bool becomes_a_clock(const struct perf_event_attr *attr) {
    return attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES &&
           !opens((struct perf_event_attr){attr->type, .config = attr->config}) &&
           is_unsupported(errno);
}

bool may_sample_kernel(void) {
    struct perf_event_attr attr = {PERF_TYPE_SOFTWARE, sizeof attr, PERF_COUNT_SW_DUMMY,
                                   .disabled = true};
    int descriptor = open_event(&attr, (struct event_place){0, -1, -1});
    return descriptor >= 0 && !close(descriptor);
}

/* Tries a feature by itself, since the kernel does not say what it found invalid. */
static bool kernel_lacks(struct perf_event_attr feature) {
    feature.type = PERF_TYPE_SOFTWARE;
    feature.config = PERF_COUNT_SW_DUMMY;
    return !opens(feature) && errno == EINVAL;
}

/* These came with Linux 6.12, 6.0 and 5.12. */
static bool drop_unknown_feature(struct perf_event_attr *attr, struct notes *notes) {
    if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
        kernel_lacks((struct perf_event_attr){.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
                                              .inherit = true})) {
        note(notes, "this kernel cannot read counters in samples of new threads, so those are not "
                    "followed");
        attr->inherit = false;
    } else if (attr->read_format & PERF_FORMAT_LOST &&
               kernel_lacks((struct perf_event_attr){.read_format = PERF_FORMAT_LOST})) {
        note(notes, "this kernel does not count lost samples apart from other lost records");
        attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
    } else if (attr->build_id &&
               kernel_lacks((struct perf_event_attr){.mmap2 = true, .build_id = true})) {
        note(notes, "this kernel gives no build ids, so binaries are known by their inodes");
        attr->build_id = false;
    } else {
        return false;
    }
    return true;
}

static bool leaves_out_a_mode(const struct perf_event_attr *attr) {
    return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
}

static bool is_too_precise(struct perf_event_attr attr) {
    return attr.precise_ip &&
           opens((struct perf_event_attr){attr.type, .config = attr.config, .config1 = attr.config1,
                                          .config2 = attr.config2});
}

/* Its PMU, terms and modifiers stay. */
static char *name_with_clock(const char *name) {
    const char *cycles = strstr(name, "cpu-cycles");
    cycles = cycles ? cycles : strstr(name, "cycles");
    return cycles ? format_text("%.*scpu-clock%s", (int)(cycles - name), name,
                                cycles + strcspn(cycles, ":/,"))
                  : copy_text("cpu-clock");
}

bool relax_event(struct event_request *event, int cause, struct notes *notes) {
    struct perf_event_attr *attr = &event->attr;
    bool is_invalid = cause == EINVAL || cause == E2BIG;
    if ((cause == EACCES || cause == EPERM) && !attr->exclude_kernel && !event->has_own_privileges)
        return keep_to_user_mode(event);
    if (is_invalid && drop_unknown_feature(attr, notes))
        return true;
    if (is_invalid && leaves_out_a_mode(attr) && event->software_filter & ~attr->config2) {
        attr->config2 |= event->software_filter;
        return true;
    }
    if ((is_invalid || cause == EOPNOTSUPP) && event->wants_best_precision && attr->precise_ip) {
        if (!--attr->precise_ip)
            note(notes, "%s cannot be sampled precisely here, so its addresses may come late",
                 event->name);
        return true;
    }
    if (is_unsupported(cause) && attr->type == PERF_TYPE_HARDWARE &&
        (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES && !attr->branch_sample_type &&
        !is_too_precise(*attr)) {
        note(notes, "this machine has no cycle counter, so cpu-clock is sampled instead");
        attr->type = PERF_TYPE_SOFTWARE;
        attr->config = PERF_COUNT_SW_CPU_CLOCK;
        attr->precise_ip = 0;
        return rename_event(event, name_with_clock(event->name));
    }
    return false;
}

static bool own_file_has(const char *path, const char *text, uint64_t *number_after) {
    char *all = read_text_file(path, 1 << 16), *found = all ? strstr(all, text) : NULL;
    *number_after = found ? strtoull(found + strlen(text), NULL, 16) : 0;
    free(all);
    return found;
}

static void explain_denial(const struct event_request *event, struct event_place place, int cause,
                           struct error *error) {
    enum { SYS_ADMIN = 21, PERFMON = 38 };
    long paranoid = kernel_setting("perf_event_paranoid", 2);
    int needed = place.tid < 0 ? 0 : event->attr.exclude_kernel ? 2 : 1;
    uint64_t capabilities;
    /* The kernel heeds only capabilities of the first user namespace, which has every user. */
    bool is_contained = !access("/proc/self/uid_map", F_OK) &&
                        !own_file_has("/proc/self/uid_map", " 4294967295", &capabilities);
    own_file_has("/proc/self/status", "\nCapEff:", &capabilities);
    /* Above 2 it is a distribution's own setting, and some of those heed only CAP_SYS_ADMIN. */
    bool is_exempt = !is_contained && (capabilities >> SYS_ADMIN & 1 ||
                                       (paranoid <= 2 && capabilities >> PERFMON & 1));
    if (cause != EACCES && prctl(PR_GET_SECCOMP) > 0)
        error_set(error, "a seccomp filter forbids perf_event_open; in a container, add "
                         "CAP_PERFMON or a profile that allows the call");
    else if (cause == ENOSYS)
        error_set(error, "this kernel has no perf_event_open; it needs CONFIG_PERF_EVENTS");
    else if (paranoid > needed && !is_exempt)
        error_set(error,
                  "kernel.perf_event_paranoid is %ld, which forbids %s; run `sysctl "
                  "kernel.perf_event_paranoid=%d`%s",
                  paranoid,
                  needed == 0   ? "recording whole CPUs"
                  : needed == 1 ? "sampling the kernel"
                                : "all recording",
                  needed,
                  is_contained   ? " on the host; capabilities do not count in this user namespace"
                  : paranoid > 2 ? ", or give CAP_SYS_ADMIN"
                                 : ", or give CAP_PERFMON");
    else if (place.tid > 0 && !is_exempt &&
             opens((struct perf_event_attr){PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}))
        error_set(error,
                  "this user may not observe task %d: it is another user's, or has changed its "
                  "privileges",
                  place.tid);
    else
        error_set(error,
                  "a security module, such as SELinux, AppArmor or lockdown, forbids sampling %s",
                  event->name);
}

void explain_refusal(const struct event_request *event, struct event_place place, int cause,
                     struct error *error) {
    if (cause == EACCES || cause == EPERM || cause == ENOSYS)
        explain_denial(event, place, cause, error);
    else if (is_unsupported(cause) && !opens((struct perf_event_attr){PERF_TYPE_SOFTWARE}))
        error_set(
            error,
            "this kernel has no events at all, as in a sandbox such as gVisor; record outside it");
    else if (cause == EINVAL && event->is_ibs && leaves_out_a_mode(&event->attr) &&
             !event->software_filter)
        error_set(error,
                  "before Linux 6.14, IBS cannot be kept to one mode, so %s needs the right to "
                  "sample the kernel",
                  event->name);
    else if ((cause == EOPNOTSUPP || cause == EINVAL) && is_too_precise(event->attr))
        error_set(error,
                  "this machine cannot sample %s so precisely; give P for the most that it can",
                  event->name);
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

void explain_denied_snapshots(struct notes *notes) {
    long scope = kernel_setting("yama/ptrace_scope", 0);
    note(notes,
         "some waits have their times but no stacks, since this user may not read the process; %s, "
         "or give CAP_SYS_PTRACE or CAP_PERFMON",
         scope == 1 ? "have profconv start it, or run `sysctl kernel.yama.ptrace_scope=0`"
         : scope    ? "run `sysctl kernel.yama.ptrace_scope=1`"
                    : "record as its user, with process_vm_readv allowed by any seccomp filter");
}
