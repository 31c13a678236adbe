#include "gate/trend/jumps.h"

#include <math.h>

#include "base/sort.h"

/* In points: steps that are no further apart are one; and a level that is brief. */
enum { NEAR = 2, BRIEF = 10 };
/*
 * A machine's other tenants slow some functions for a while. Up to these parts of a run, a change
 * that is taken back is put down to them.
 */
#define MOST_PASSING 0.015
#define MOST_BRIEFLY_PASSING 0.05
#define MOST_OF_IT 0.7

struct signal_step {
    uint64_t at;
    const struct signal *signal;
    double strength;
    double change; /* as a part of a usual run */
};

typedef VECTOR(struct signal_step) signal_steps;

static double change_of(const struct signal *signal, const struct step *step) {
    double after = signal->course.fit[step->at];
    return signal->series ? (exp(after) - exp(after - step->size)) / signal->usual_whole
                          : expm1(step->size);
}

static bool cancel(const struct signal *signal, const struct step *a, const struct step *b) {
    return fabs(a->size + b->size) < fabs(a->size - b->size) / 4 &&
           fabs(change_of(signal, a)) <
               (b->at - a->at <= BRIEF ? MOST_BRIEFLY_PASSING : MOST_PASSING);
}

bool has_passed(const struct signal *signal, double size, double change) {
    return fabs(change) < MOST_PASSING && fabs(signal->course.net) < fabs(size) / 3;
}

static bool is_of_function(const struct signal *signal) {
    return signal->series && signal->series->function != NOT_FOUND;
}

/* The kernel serves others' interrupts on the program's time. Its work for the program shows in a
 * caller. */
static bool is_slight_plumbing(const struct history *history, const struct signal *signal,
                               double change) {
    return is_of_function(signal) && history->ledger.places[signal->series->function].is_plumbing &&
           fabs(change) < MOST_PASSING;
}

/* A step must also stand out from the moods that its signal has elsewhere. */
static void add_steps(signal_steps *all, const struct history *history,
                      const struct signal *signal) {
    const struct course *course = &signal->course;
    double moods = sqrt(fmax(0, pow(course->scatter, 2) - pow(course->noise, 2)));
    for (size_t i = 0; i < course->steps.count; i++) {
        const struct step *step = &course->steps.items[i];
        if (step->strength && i + 1 < course->steps.count && step[1].strength &&
            cancel(signal, step, step + 1))
            i++;
        else if (step->strength && fabs(step->size) > 4 * moods &&
                 !has_passed(signal, step->size, change_of(signal, step)) &&
                 !is_slight_plumbing(history, signal, change_of(signal, step)))
            vector_push(all, (struct signal_step){step->at, signal, step->strength,
                                                  change_of(signal, step)});
    }
}

/* The user's code before the system's, and then the smaller. */
static bool leads_better(const struct history *history, const struct signal *a,
                         const struct signal *b) {
    const struct function_place *places = history->ledger.places;
    int order =
        COMPARE(places[a->series->function].is_of_system, places[b->series->function].is_of_system);
    return order ? order < 0 : a->share < b->share;
}

/* The leader has most of the largest change. Cost that went from one function to another has none.
 */
static struct jump jump_of(const struct signals *signals, const struct history *history,
                           const struct signal_step *steps, size_t count) {
    const struct signal_step *strongest = steps, *leader = NULL;
    double most = 0, least = 0, of_all = 0;
    for (const struct signal_step *step = steps; step < steps + count; step++) {
        strongest = step->strength > strongest->strength ? step : strongest;
        most = fmax(most, is_of_function(step->signal) ? step->change : 0);
        least = fmin(least, is_of_function(step->signal) ? step->change : 0);
        of_all = fmax(of_all, is_of_function(step->signal) ? 0 : fabs(step->change));
    }
    double largest = most > -least ? most : least;
    for (const struct signal_step *step = steps;
         step < steps + count && fmin(most, -least) < MOST_OF_IT * fabs(largest); step++)
        if (is_of_function(step->signal) && step->change / largest >= MOST_OF_IT &&
            (!leader || leads_better(history, step->signal, leader->signal)))
            leader = step;
    if (!leader)
        return (struct jump){strongest->at};
    return (struct jump){strongest->at, leader->signal->series, largest > 0,
                         leader->signal >= signals->own.items + history->parts.count,
                         fabs(leader->change) < 0.5 * of_all};
}

jump_list find_jumps(const struct signals *signals, const struct history *history) {
    signal_steps all = {0};
    jump_list jumps = {0};
    add_steps(&all, history, &signals->common);
    vector_each (signal, &signals->own)
        add_steps(&all, history, signal);
    vector_sort_by_key(&all);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (++end < all.count && all.items[end].at <= all.items[end - 1].at + NEAR &&
               all.items[end].at <= all.items[first].at + 2 * (uint64_t)NEAR)
            continue;
        vector_push(&jumps, jump_of(signals, history, all.items + first, end - first));
    }
    vector_deinit(&all);
    return jumps;
}
