#include "record/plan.h"

#include <unistd.h>

#include "aarch64/architecture.h"
#include "base/file.h"
#include "perfdata/switches.h"
#include "record/negotiation.h"
#include "record/pmu.h"
#include "record/snapshot.h"
#include "x86/memory_events.h"
#include "x86/registers.h"

enum {
    DEFAULT_FREQUENCY = 999,
    C2C_FREQUENCY = 3999,
    COPIED_STACK_SIZE = 8 << 10,
    LARGEST_SNAPSHOT = 63 << 10
};

#if defined __x86_64__
static const struct architecture *const native = &x86_64_architecture;
#elif defined __aarch64__
static const struct architecture *const native = &aarch64_architecture;
#elif defined __i386__
static const struct architecture *const native = &i386_architecture;
#else
static const struct architecture *const native = NULL;
#endif

bool follows_workload(const struct record_options *options) {
    return !options->system_wide && !options->cpus.count && !options->pids.count &&
           !options->tids.count;
}

const struct architecture *architecture_of_gaps(const struct plan *plan,
                                                const struct record_options *options) {
    bool are_left = options->system_wide || options->cpus.count || options->is_repeatable;
    vector_each (event, &plan->events)
        are_left |= event->attr.type == PERF_TYPE_SOFTWARE && !is_clock_event(&event->attr);
    return are_left ? NULL : native;
}

static bool plan_stacks(struct event_request *event, const struct record_options *options,
                        struct notes *notes, struct error *error) {
    struct perf_event_attr *attr = &event->attr;
    struct stack_request *stacks = &event->stacks;
    stacks->mode = stacks->mode ? stacks->mode : options->stacks.mode;
    stacks->size = stacks->size ? stacks->size : options->stacks.size;
    if (!stacks->mode && !native)
        note(notes,
             "stacks are unwound only on x86 and AArch64, so these come from frame pointers");
    if (!stacks->mode)
        stacks->mode = native ? STACKS_UNWOUND : STACKS_FRAME_POINTER;
    if (stacks->mode == STACKS_BORROWED && !strstr(event->name, "call-graph=ref")) {
        char *plain = event->name;
        event->name = format_text("%s/call-graph=ref/", plain);
        free(plain);
    }
    if (stacks->mode >= STACKS_NONE)
        return true;
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->exclude_callchain_kernel = attr->exclude_kernel || options->user_chains_only;
    if (stacks->mode == STACKS_LBR) {
        attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
        attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                                   PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS;
    } else if (stacks->mode != STACKS_FRAME_POINTER) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = native ? native->sampled : 0;
        attr->sample_stack_user = stacks->size                    ? stacks->size
                                  : stacks->mode == STACKS_COPIED ? COPIED_STACK_SIZE
                                  : attr->freq                    ? AMPLE_STACK_SIZE
                                                                  : UNWOUND_STACK_SIZE;
        /* The kernel's own chain stands in where the unwinder does not apply. */
        attr->exclude_callchain_user = stacks->mode == STACKS_COPIED;
        return native ||
               fail(error,
                    "stack copies can be taken only on x86 and AArch64; use --call-graph fp");
    }
    return true;
}

static void plan_rate(struct perf_event_attr *attr, const struct record_options *options,
                      struct notes *notes) {
    if (!attr->sample_period) {
        bool takes_each = attr->type == PERF_TYPE_TRACEPOINT && !options->frequency;
        attr->freq = !options->period && !takes_each;
        attr->sample_period = options->period      ? options->period
                              : takes_each         ? 1
                              : options->frequency ? options->frequency
                              : options->for_c2c   ? C2C_FREQUENCY
                                                   : DEFAULT_FREQUENCY;
    }
    uint64_t most = (uint64_t)kernel_setting("perf_event_max_sample_rate", INT32_MAX);
    if (attr->freq && attr->sample_freq > most) {
        note(notes, "sampling at %llu Hz, the limit in kernel.perf_event_max_sample_rate",
             (unsigned long long)most);
        attr->sample_freq = most;
    }
    /* Asked for the period, a software event would be sampled every time. */
    attr->sample_type |=
        attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1)
            ? PERF_SAMPLE_PERIOD
            : 0;
}

static void plan_event(struct event_request *event, const struct plan *plan,
                       const struct record_options *options, struct notes *notes) {
    struct perf_event_attr *attr = &event->attr;
    const struct perf_event_attr *tracker = &plan->tracker;
    bool is_leader = event->leader == event->place, is_read = attr->sample_type & PERF_SAMPLE_READ;
    attr->size = sizeof *attr;
    attr->sample_type |= tracker->sample_type | PERF_SAMPLE_IP |
                         (attr->type == PERF_TYPE_TRACEPOINT ? PERF_SAMPLE_RAW : 0);
    attr->sample_id_all = attr->use_clockid = true;
    attr->clockid = tracker->clockid;
    attr->read_format =
        tracker->read_format | (is_read && event->is_grouped ? PERF_FORMAT_GROUP : 0);
    attr->inherit = tracker->inherit;
    attr->disabled = is_leader;
    attr->enable_on_exec = is_leader && tracker->enable_on_exec && !options->delay;
    attr->precise_ip = event->wants_best_precision ? 3 : attr->precise_ip;
    if (!event->has_own_privileges && (options->user_only || options->kernel_only)) {
        attr->exclude_kernel = attr->exclude_hv = options->user_only;
        attr->exclude_user = options->kernel_only;
        event->has_own_privileges = true;
    }
    plan_rate(attr, options, notes);
    if (is_read && !is_leader) /* its leader samples for it */
        attr->sample_period = attr->freq = 0;
    if (options->with_data || options->for_c2c)
        attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
    if (plan->drops_file_faults)
        attr->sample_type |= PERF_SAMPLE_ADDR;
    if (options->for_c2c)
        attr->sample_type |= PERF_SAMPLE_WEIGHT;
    if (plan->estimates_accesses) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER;
        attr->sample_regs_user = x86_64_architecture.sampled;
    }
}

static bool choose_events(struct plan *plan, const struct record_options *options,
                          struct notes *notes, struct error *error) {
    vector_each (text, &options->event_texts)
        if (!parse_events(*text, options->sysfs, &plan->events, error))
            return false;
    plan->drops_file_faults = options->is_repeatable && !plan->events.count && !options->for_c2c;
    if (plan->events.count || !options->for_c2c)
        return plan->events.count ||
               parse_events(options->is_repeatable ? "page-faults/period=1/u" : "cycles",
                            options->sysfs, &plan->events, error);
    char *devices = format_text("%s/" PMU_FOLDER, options->sysfs),
         *events = plan->was_refused ? NULL : x86_memory_events(devices, options->least_latency);
    plan->estimates_accesses = !events;
    plan->can_estimate_instead = events;
    if (!events)
        note(notes, "%s loads and stores, so they are estimated from time samples",
             plan->was_refused ? "the kernel does not let this user sample"
                               : "this CPU reports no");
    bool done =
        events || native == &x86_64_architecture
            ? parse_events(events ? events : "cpu-clock:u", options->sysfs, &plan->events, error)
            : fail(error, "--c2c needs an x86-64 CPU");
    free(events);
    free(devices);
    return done;
}

/* The kernel's samples of switches slow the workload, so they serve only where snapshots cannot. */
static bool needs_switch_samples(const struct record_options *options) {
    const range_list *targets = options->pids.count ? &options->pids : &options->tids;
    return !may_take_snapshots(targets->count ? (int32_t)targets->items->first : getpid()) &&
           may_sample_kernel();
}

static bool plan_wall(struct plan *plan, const struct record_options *options, struct notes *notes,
                      struct error *error) {
    bool has_clock = false;
    vector_each (event, &plan->events)
        has_clock |= !event->attr.exclude_user &&
                     (is_clock_event(&event->attr) || becomes_a_clock(&event->attr));
    if (!has_clock) {
        if (!parse_events("cpu-clock", options->sysfs, &plan->events, error))
            return false;
        vector_last(&plan->events).attr.freq = true;
        vector_last(&plan->events).attr.sample_freq = DEFAULT_FREQUENCY;
    }
    if (needs_switch_samples(options)) {
        note(notes, "waits get their stacks from the kernel's samples of context switches");
        return parse_events("context-switches/period=1/uk", options->sysfs, &plan->events, error);
    }
    note(notes, "waits get their stacks from snapshots of blocked threads");
    plan->waits =
        (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                 .size = sizeof plan->waits,
                                 .config = PERF_COUNT_SW_DUMMY,
                                 .config1 = CAUGHT_WAITS_MARK,
                                 .sample_period = 1,
                                 .sample_type = plan->tracker.sample_type | PERF_SAMPLE_IP |
                                                PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW,
                                 .sample_id_all = true,
                                 .use_clockid = true,
                                 .clockid = options->clock};
    if (!native || options->stacks.mode == STACKS_NONE)
        return true;
    plan->waits.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    plan->waits.sample_stack_user = options->stacks.size && options->stacks.size < LARGEST_SNAPSHOT
                                        ? options->stacks.size
                                    : options->stacks.size ? LARGEST_SNAPSHOT
                                                           : UNWOUND_STACK_SIZE;
    for (unsigned bit = 0; bit < 64; bit++)
        if (native->number_of_bit[bit] == native->sp || native->number_of_bit[bit] == native->ip)
            plan->waits.sample_regs_user |= native->sampled & 1ULL << bit;
    return true;
}

bool plan_init(struct plan *plan, const struct record_options *options, struct notes *notes,
               struct error *error) {
    *plan = (struct plan){.was_refused = plan->can_estimate_instead};
    if (!choose_events(plan, options, notes, error))
        return false;
    bool has_tasks = options->pids.count || options->tids.count || follows_workload(options);
    bool with_cpu = options->with_cpu || options->for_c2c || !has_tasks || options->cpus.count;
    vector_each (event, &plan->events)
        with_cpu |= event->attr.type == PERF_TYPE_TRACEPOINT;
    plan->tracker = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof plan->tracker,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (with_cpu ? PERF_SAMPLE_CPU : 0),
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       PERF_FORMAT_ID | PERF_FORMAT_LOST,
        .disabled = true,
        .enable_on_exec = follows_workload(options),
        .inherit = has_tasks && !options->no_inherit && !options->tids.count,
        .exclude_kernel = true,
        .exclude_hv = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = options->clock};
    if (options->with_wall && !plan_wall(plan, options, notes, error))
        return false;
    if (follows_workload(options) || options->with_wall) {
        plan->switches = plan->tracker;
        plan->switches.read_format = 0;
        plan->switches.context_switch = true;
    }
    struct perf_event_attr *tracker = &plan->tracker;
    tracker->mmap = tracker->mmap2 = tracker->build_id = true;
    tracker->comm = tracker->comm_exec = tracker->task = tracker->watermark = true;
    tracker->mmap_data = options->with_data || options->for_c2c || plan->drops_file_faults;
    tracker->wakeup_watermark = 1;
    vector_each (event, &plan->events) {
        plan_event(event, plan, options, notes);
        if (!plan_stacks(event, options, notes, error))
            return false;
    }
    return true;
}

void plan_deinit(struct plan *plan) {
    event_list_deinit(&plan->events);
}
