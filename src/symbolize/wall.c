#include "symbolize/wall.h"

#include "symbolize/wait_log.h"

/* A thread that runs for less than one part in this many of its life is idle. */
enum { IDLE_PARTS = 200 };
/* Kernel time is given once it is this many periods, less what may belong to the next sample. */
enum { PERIODS_HELD = 2, USUAL_PERIOD = 1000 * 1000 };
enum { LIBRARY_FRAMES_TRIED = 4 };

struct life {
    enum thread_state state;
    bool is_unborn; /* it was forked and has not run, so it may not be followed at all */
    bool has_exited;
    struct early_context where;
    uint64_t since, ran, ran_at_wait, lived;
    uint64_t unsampled; /* time on a CPU that has not been given */
    uint64_t owed;      /* what samples stood for beyond that */
    struct timed_stack running;
    struct wait_log waits;
};

struct wall {
    const struct capture_info *info;
    enum wall_role source;
    VECTOR(uint8_t) roles; /* by event */
    uint64_t period;       /* of the clock, if it leaves out the kernel; else 0 */
    uint64_t now;
    struct timesheet sheet;
    VECTOR(struct life) lives;     /* by thread */
    VECTOR(uint8_t) wait_of_frame; /* one more than its kind, once known */
};

enum wall_role source_of_waits(const struct capture_info *info) {
    bool has_switches = false, has[ROLE_OFF_CPU + 1] = {false};
    vector_each (event, &info->events) {
        has_switches |= event->attr.context_switch;
        has[role_of_event(event)] = true;
    }
    return has[ROLE_CAUGHT]                      ? ROLE_CAUGHT
           : has[ROLE_OFF_CPU]                   ? ROLE_OFF_CPU
           : has[ROLE_SWITCHING] && has_switches ? ROLE_SWITCHING
                                                 : ROLE_NONE;
}

static uint64_t time_between_samples(const struct perf_event_attr *attr) {
    return !attr->sample_period   ? USUAL_PERIOD
           : attr->freq           ? 1000000000 / attr->sample_freq
           : is_clock_event(attr) ? attr->sample_period
                                  : 0;
}

/* Running time comes from the first clock, or else from cycles, which may be several events. */
static void choose_roles(struct wall *wall) {
    const struct capture_event *clock = NULL;
    vector_each (event, &wall->info->events)
        clock = !clock && role_of_event(event) == ROLE_CLOCK ? event : clock;
    vector_each (event, &wall->info->events) {
        enum wall_role role = role_of_event(event);
        bool is_used = role >= ROLE_CAUGHT ? role == wall->source : !clock || event == clock;
        vector_push(&wall->roles, is_used ? role : ROLE_NONE);
    }
    if (clock && clock->attr.exclude_kernel)
        wall->period = time_between_samples(&clock->attr);
}

struct wall *wall_create(const struct capture_info *info, struct profile *profile,
                         const range_list *times, struct wall_sink sink) {
    if (!source_of_waits(info))
        return NULL;
    struct wall *wall = allocate(1, sizeof *wall);
    *wall = (struct wall){info, source_of_waits(info), .sheet = {profile, times, sink}};
    choose_roles(wall);
    return wall;
}

void wall_destroy(struct wall *wall) {
    if (!wall)
        return;
    vector_each (life, &wall->lives) {
        held_stack_deinit(&life->running.frames);
        wait_log_deinit(&life->waits);
    }
    vector_deinit(&wall->lives);
    vector_deinit(&wall->roles);
    vector_deinit(&wall->wait_of_frame);
    free(wall);
}

static struct life *life_of(struct wall *wall, const struct early_context *where) {
    vector_extend(&wall->lives, where->thread + 1);
    struct life *life = &wall->lives.items[where->thread];
    life->where = *where;
    life->where.context.values[ATTRIBUTE_CUT] = 0;
    return life;
}

static void give_unsampled(struct wall *wall, struct life *life, uint64_t kept, bool is_in_kernel) {
    if (life->unsampled <= kept)
        return;
    timesheet_give_bare(&wall->sheet, &life->where, NO_WAIT, is_in_kernel,
                        stretch_before(life->since, life->unsampled - kept));
    life->unsampled = kept;
}

/* A clock that leaves out the kernel drops the samples that fall there. */
static void give_kernel_time(struct wall *wall, struct life *life, uint64_t periods_held) {
    if (wall->period && life->unsampled > life->owed + periods_held * wall->period)
        give_unsampled(wall, life, life->owed + wall->period, true);
}

static void advance(struct wall *wall, struct life *life, uint64_t time) {
    struct stretch passed = {life->since, time > life->since ? time : life->since};
    life->since = passed.end;
    if (life->state == THREAD_GONE)
        return;
    life->lived += length_of(passed);
    if (life->state == THREAD_RUNNING) {
        life->ran += length_of(passed);
        life->unsampled += length_of(passed);
        give_kernel_time(wall, life, PERIODS_HELD);
    } else if (life->state == THREAD_BLOCKED) {
        wait_log_add(&life->waits, &wall->sheet, &life->where, passed,
                     life->ran - life->ran_at_wait);
        life->ran_at_wait = life->ran;
    } else {
        /* It was preempted at a random point of its work, which its last sample stands for. */
        struct timed_stack *stack = life->waits.is_caught ? &life->waits.caught : &life->running;
        life->waits.cpu_wait += length_of(passed);
        life->waits.is_caught = false;
        timesheet_give(&wall->sheet, &life->where, stack, WAIT_CPU, passed);
    }
}

static void end_life(struct wall *wall, struct life *life, uint64_t time) {
    if (life->is_unborn)
        life->state = THREAD_GONE;
    advance(wall, life, time);
    give_kernel_time(wall, life, 1);
    give_unsampled(wall, life, 0, false);
    wait_log_close(&life->waits, &wall->sheet, &life->where);
    held_stack_deinit(&life->running.frames);
    *life = (struct life){.has_exited = true, .ran = life->ran, .lived = life->lived};
}

/* A thread that execs takes over the id of its process, and its own id ends without a record. */
static void end_other_threads(struct wall *wall, const struct record *exec) {
    vector_each (life, &wall->lives)
        if (life->state && context_number(&life->where.context, ATTRIBUTE_PID) == exec->pid)
            end_life(wall, life, exec->time);
}

void wall_take_state(struct wall *wall, const struct early_context *where,
                     const struct record *record) {
    wall->now = record->time > wall->now ? record->time : wall->now;
    if (record->tid <= 0 || !record->time || wall->source == ROLE_OFF_CPU)
        return;
    struct life *life = life_of(wall, where);
    if (life->has_exited && record->type != PERF_RECORD_COMM)
        return;
    if (life->has_exited)
        end_other_threads(wall, record);
    if (record->type == PERF_RECORD_EXIT) {
        end_life(wall, life, record->time);
        return;
    }
    advance(wall, life, record->time);
    life->state = state_after(record);
    life->is_unborn = record->type == PERF_RECORD_FORK;
    life->waits.has_total |= life->is_unborn;
    life->has_exited = false;
}

static void take_running(struct wall *wall, struct life *life, const struct early_context *where,
                         const struct sample *sample) {
    if (wall->source == ROLE_OFF_CPU) { /* there are no switches */
        const struct perf_event_attr *attr = &wall->info->events.items[sample->event].attr;
        life->unsampled = is_clock_event(attr) ? sample->period : time_between_samples(attr);
        life->ran += life->unsampled;
        life->lived += life->unsampled;
    } else if (life->state == THREAD_RUNNING || !(life->state || life->has_exited)) {
        advance(wall, life, sample->time);
        life->state = THREAD_RUNNING;
    }
    life->owed = wall->period ? life->owed + sample->period : life->unsampled;
    uint64_t weight = life->owed < life->unsampled ? life->owed : life->unsampled;
    life->owed -= weight;
    life->unsampled -= weight;
    timesheet_give_sample(&wall->sheet, where, *sample, stretch_before(sample->time, weight));
    timed_stack_set(&life->running, &wall->sheet, where, sample);
}

/* Others' captures do not say what a thread waits for, but the names in its stack do. */
static enum wait_kind wait_by_names(struct wall *wall, const struct sample *sample) {
    const struct locations *locations = &wall->sheet.profile->locations;
    for (uint32_t i = 0, tried = 0; i < sample->depth && tried < LIBRARY_FRAMES_TRIED; i++) {
        const struct location *location = &locations->all.items[sample->stack[i]];
        vector_extend(&wall->wait_of_frame, location->frame + 1);
        uint8_t *known = &wall->wait_of_frame.items[location->frame];
        if (!*known)
            *known =
                1 + wait_of_function(text_of(&locations->strings,
                                             outermost_frame(locations, location->frame)->name));
        if (*known - 1 != NO_WAIT)
            return *known - 1;
        tried += !is_kernel_code(locations->objects.items[location->object].kind);
    }
    return WAIT_OTHER;
}

void wall_take_sample(struct wall *wall, const struct early_context *where,
                      const struct sample *sample, struct caught_wait caught) {
    enum wall_role role =
        sample->event < wall->roles.count ? wall->roles.items[sample->event] : ROLE_NONE;
    if (!role || context_number(&where->context, ATTRIBUTE_TID) <= 0)
        return;
    struct life *life = life_of(wall, where);
    wall->now = sample->time > wall->now ? sample->time : wall->now;
    if (role < ROLE_CAUGHT) {
        take_running(wall, life, where, sample);
    } else if (role == ROLE_OFF_CPU) {
        timed_stack_set(&life->waits.caught, &wall->sheet, where, sample);
        timesheet_give(&wall->sheet, where, &life->waits.caught, wait_by_names(wall, sample),
                       stretch_before(sample->time, sample->period));
        life->lived += sample->period;
    } else if (role == ROLE_SWITCHING || life->state == THREAD_BLOCKED) {
        wait_log_settle(&life->waits, &wall->sheet, &life->where, caught.cpu_wait);
        timed_stack_set(&life->waits.caught, &wall->sheet, where, sample);
        life->waits.caught.kind = role == ROLE_SWITCHING     ? wait_by_names(wall, sample)
                                  : caught.kind < WAIT_KINDS ? caught.kind
                                                             : WAIT_OTHER;
        life->waits.is_caught = true;
    }
}

void wall_flush(struct wall *wall) {
    vector_each (life, &wall->lives)
        if (life->state)
            end_life(wall, life, wall->now);
}

bool wall_is_idle(const struct wall *wall, uint32_t thread) {
    return thread < wall->lives.count &&
           wall->lives.items[thread].ran < wall->lives.items[thread].lived / IDLE_PARTS;
}
