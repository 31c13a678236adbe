#include "symbolize/wall.h"

#include "model/roles.h"
#include "symbolize/wait_log.h"

/* A thread that runs for less than one part in this many of its life is idle. */
enum { IDLE_PARTS = 200 };
/* Kernel time is emitted once it is this many periods, less what may belong to the next sample. */
enum { PERIODS_HELD = 2, USUAL_PERIOD = 1000 * 1000 };
enum { LIBRARY_FRAMES_TRIED = 4 };

struct wall_thread {
    struct thread_status status;
    bool is_unborn; /* it was forked and has not run, so it may not be followed at all */
    struct early_context where;
    uint64_t ran, ran_at_wait, lived;
    uint64_t unsampled; /* time on a CPU that has not been emitted */
    uint64_t owed;      /* what samples stood for beyond that */
    struct wall_stack running;
    struct wait_log waits;
};

struct wall {
    const struct capture_info *info;
    enum wall_input source;
    VECTOR(uint8_t) inputs; /* by event */
    uint64_t period;        /* of the clock, if it leaves out the kernel; else 0 */
    uint64_t now;
    struct wall_emitter emitter;
    VECTOR(struct wall_thread) threads; /* by their places */
    VECTOR(uint8_t) wait_of_frame;      /* one more than its kind, once known */
};

enum wall_input source_of_waits(const struct capture_info *info) {
    bool has_switches = false, has[WALL_OFF_CPU + 1] = {false};
    vector_each (event, &info->events) {
        has_switches |= event->attr.context_switch;
        has[wall_input_of(event)] = true;
    }
    return has[WALL_CAUGHT]                      ? WALL_CAUGHT
           : has[WALL_OFF_CPU]                   ? WALL_OFF_CPU
           : has[WALL_SWITCHING] && has_switches ? WALL_SWITCHING
                                                 : WALL_NONE;
}

static uint64_t time_between_samples(const struct perf_event_attr *attr) {
    return !attr->sample_period   ? USUAL_PERIOD
           : attr->freq           ? 1000000000 / attr->sample_freq
           : is_clock_event(attr) ? attr->sample_period
                                  : 0;
}

/* Running time comes from the first clock, or else from cycles, which may be several events. */
static void choose_inputs(struct wall *wall) {
    const struct capture_event *clock = NULL;
    vector_each (event, &wall->info->events)
        clock = !clock && wall_input_of(event) == WALL_CLOCK ? event : clock;
    vector_each (event, &wall->info->events) {
        enum wall_input input = wall_input_of(event);
        bool is_used = input >= WALL_CAUGHT ? input == wall->source : !clock || event == clock;
        vector_push(&wall->inputs, is_used ? input : WALL_NONE);
    }
    if (clock && clock->attr.exclude_kernel)
        wall->period = time_between_samples(&clock->attr);
}

struct wall *wall_create(const struct capture_info *info, struct profile *profile,
                         const range_list *times, struct wall_sink sink) {
    if (!source_of_waits(info))
        return NULL;
    struct wall *wall = allocate(1, sizeof *wall);
    *wall = (struct wall){info, source_of_waits(info), .emitter = {profile, times, sink}};
    choose_inputs(wall);
    return wall;
}

void wall_destroy(struct wall *wall) {
    if (!wall)
        return;
    vector_each (thread, &wall->threads) {
        held_stack_deinit(&thread->running.frames);
        wait_log_deinit(&thread->waits);
    }
    vector_deinit(&wall->threads);
    vector_deinit(&wall->inputs);
    vector_deinit(&wall->wait_of_frame);
    free(wall);
}

static struct wall_thread *thread_of(struct wall *wall, const struct early_context *where) {
    vector_extend(&wall->threads, where->thread + 1);
    struct wall_thread *thread = &wall->threads.items[where->thread];
    thread->where = *where;
    thread->where.context.values[ATTRIBUTE_CUT] = 0;
    return thread;
}

static void emit_unsampled(struct wall *wall, struct wall_thread *thread, uint64_t kept,
                           bool is_in_kernel) {
    if (thread->unsampled <= kept)
        return;
    emit_last_frame(&wall->emitter, &thread->where, NO_WAIT, is_in_kernel,
                    interval_before(thread->status.since, thread->unsampled - kept));
    thread->unsampled = kept;
}

/* A clock that leaves out the kernel drops the samples that fall there. */
static void emit_kernel_time(struct wall *wall, struct wall_thread *thread, uint64_t periods_held) {
    if (wall->period && thread->unsampled > thread->owed + periods_held * wall->period)
        emit_unsampled(wall, thread, thread->owed + wall->period, true);
}

/* Accounts for the state that it leaves. */
static void enter_state(struct wall *wall, struct wall_thread *thread, enum thread_state next,
                        uint64_t time) {
    enum thread_state left =
        thread->is_unborn && next == THREAD_GONE ? THREAD_GONE : thread->status.state;
    struct time_interval passed = thread_enter(&thread->status, next, time);
    if (left == THREAD_GONE)
        return;
    thread->lived += length_of(passed);
    if (left == THREAD_RUNNING) {
        thread->ran += length_of(passed);
        thread->unsampled += length_of(passed);
        emit_kernel_time(wall, thread, PERIODS_HELD);
    } else if (left == THREAD_BLOCKED) {
        wait_log_add(&thread->waits, &wall->emitter, &thread->where, passed,
                     thread->ran - thread->ran_at_wait);
        thread->ran_at_wait = thread->ran;
    } else {
        /* It was preempted at a random point of its work, which its last sample stands for. */
        struct wall_stack *stack =
            thread->waits.is_caught ? &thread->waits.caught : &thread->running;
        thread->waits.cpu_wait += length_of(passed);
        thread->waits.is_caught = false;
        emit_stack(&wall->emitter, &thread->where, stack, WAIT_CPU, passed);
    }
}

static void end_thread(struct wall *wall, struct wall_thread *thread, uint64_t time) {
    enter_state(wall, thread, THREAD_GONE, time);
    emit_kernel_time(wall, thread, 1);
    emit_unsampled(wall, thread, 0, false);
    wait_log_close(&thread->waits, &wall->emitter, &thread->where);
    held_stack_deinit(&thread->running.frames);
    *thread =
        (struct wall_thread){.status.has_exited = true, .ran = thread->ran, .lived = thread->lived};
}

static void end_process(struct wall *wall, const struct record *exec) {
    vector_each (thread, &wall->threads)
        if (thread->status.state &&
            context_number(&thread->where.context, ATTRIBUTE_PID) == exec->pid)
            end_thread(wall, thread, exec->time);
}

void wall_take_state(struct wall *wall, const struct early_context *where,
                     const struct record *record) {
    wall->now = record->time > wall->now ? record->time : wall->now;
    if (record->tid <= 0 || !record->time || wall->source == WALL_OFF_CPU)
        return;
    struct wall_thread *thread = thread_of(wall, where);
    if (!thread_accepts(&thread->status, record))
        return;
    if (ends_other_threads(&thread->status, record))
        end_process(wall, record);
    if (record->type == PERF_RECORD_EXIT) {
        end_thread(wall, thread, record->time);
        return;
    }
    enter_state(wall, thread, state_after(record), record->time);
    thread->is_unborn = record->type == PERF_RECORD_FORK;
    thread->waits.has_total |= thread->is_unborn;
}

static void take_running(struct wall *wall, struct wall_thread *thread,
                         const struct early_context *where, const struct sample *sample) {
    if (wall->source == WALL_OFF_CPU) { /* there are no switches */
        const struct perf_event_attr *attr = &wall->info->events.items[sample->event].attr;
        thread->unsampled = is_clock_event(attr) ? sample->period : time_between_samples(attr);
        thread->ran += thread->unsampled;
        thread->lived += thread->unsampled;
    } else if (thread->status.state == THREAD_RUNNING ||
               !(thread->status.state || thread->status.has_exited)) {
        enter_state(wall, thread, THREAD_RUNNING, sample->time);
    }
    thread->owed = wall->period ? thread->owed + sample->period : thread->unsampled;
    uint64_t weight = thread->owed < thread->unsampled ? thread->owed : thread->unsampled;
    thread->owed -= weight;
    thread->unsampled -= weight;
    emit_sample(&wall->emitter, where, *sample, interval_before(sample->time, weight));
    wall_stack_set(&thread->running, &wall->emitter, where, sample);
}

/* Others' captures do not say what a thread waits for, but the names in its stack do. */
static enum wait_kind wait_by_names(struct wall *wall, const struct sample *sample) {
    const struct locations *locations = &wall->emitter.profile->locations;
    for (uint32_t i = 0, tried = 0; i < sample->depth && tried < LIBRARY_FRAMES_TRIED; i++) {
        const struct location *location = &locations->all.items[sample->stack[i]];
        bool is_in_kernel = is_kernel_code(locations->objects.items[location->object].kind);
        vector_extend(&wall->wait_of_frame, location->frame + 1);
        uint8_t *known = &wall->wait_of_frame.items[location->frame];
        if (!*known)
            *known =
                1 + wait_of_function(text_of(&locations->strings,
                                             outermost_frame(locations, location->frame)->name),
                                     is_in_kernel);
        if (*known - 1 != NO_WAIT)
            return *known - 1;
        tried += !is_in_kernel;
    }
    return WAIT_OTHER;
}

void wall_take_sample(struct wall *wall, const struct early_context *where,
                      const struct sample *sample, struct caught_wait caught) {
    enum wall_input input =
        sample->event < wall->inputs.count ? wall->inputs.items[sample->event] : WALL_NONE;
    if (!input || context_number(&where->context, ATTRIBUTE_TID) <= 0)
        return;
    struct wall_thread *thread = thread_of(wall, where);
    wall->now = sample->time > wall->now ? sample->time : wall->now;
    if (input < WALL_CAUGHT) {
        take_running(wall, thread, where, sample);
    } else if (input == WALL_OFF_CPU) {
        wall_stack_set(&thread->waits.caught, &wall->emitter, where, sample);
        emit_stack(&wall->emitter, where, &thread->waits.caught, wait_by_names(wall, sample),
                   interval_before(sample->time, sample->period));
        thread->lived += sample->period;
    } else if (input == WALL_SWITCHING || thread->status.state == THREAD_BLOCKED) {
        wait_log_settle(&thread->waits, &wall->emitter, &thread->where, caught.cpu_wait);
        wall_stack_set(&thread->waits.caught, &wall->emitter, where, sample);
        thread->waits.caught.kind = input == WALL_SWITCHING    ? wait_by_names(wall, sample)
                                    : caught.kind < WAIT_KINDS ? caught.kind
                                                               : WAIT_OTHER;
        thread->waits.is_caught = true;
    }
}

void wall_flush(struct wall *wall) {
    vector_each (thread, &wall->threads)
        if (thread->status.state)
            end_thread(wall, thread, wall->now);
}

bool wall_is_idle(const struct wall *wall, uint32_t thread) {
    return thread < wall->threads.count &&
           wall->threads.items[thread].ran < wall->threads.items[thread].lived / IDLE_PARTS;
}
