#include "gate/trend/course.h"

#include <math.h>

#include "base/parallel.h"
#include "base/ranges.h"

/* A function's share of each run. Its square root varies alike, however small it is. */
struct part {
    struct series series;
    struct ramp ramp;
    step_list steps;
};

struct search {
    const struct course_input *input;
    struct course course;
    struct part *parts;
    size_t part_count, machine_count;
    bool *is_new_machine; /* by point */
    double *steady;       /* by point: less the shares of the functions that drift */
    struct series total;  /* the logarithms; what the functions explain is then taken out */
};

/* Gives each machine the offset that it shows against earlier machines' runs near its own. */
static void remove_machines(const struct search *search, double *values, double *offsets) {
    const uint32_t *machines = search->input->machines;
    size_t count = search->input->count;
    double *differences = allocate(count, sizeof *differences), near[2 * SETTLED + 1];
    for (uint32_t machine = 1; machine < search->machine_count; machine++) {
        size_t found = 0;
        for (size_t at = 0; at < count; at++) {
            size_t known = 0;
            for (size_t i = at < SETTLED ? 0 : at - SETTLED;
                 machines[at] == machine && i <= at + SETTLED && i < count; i++)
                if (machines[i] < machine)
                    near[known++] = values[i];
            if (known)
                differences[found++] = values[at] - median_of(near, known);
        }
        double offset = median_of(differences, found);
        for (size_t at = 0; at < count; at++)
            values[at] -= machines[at] == machine ? offset : 0;
        if (offsets)
            offsets[machine] = exp(offset);
    }
    free(differences);
}

/* It takes the values. The penalty allows for all points and series (Bonferroni). */
static struct series series_of(const struct search *search, double *values, const bool *is_absent,
                               double least_noise, bool *is_outlier) {
    size_t count = search->input->count;
    double tests = (double)count * (double)(search->part_count + 2);
    struct series series = {
        values, count,
        fmax(least_noise, search->input->one_sample ? LEAST_NOISE / 10 : LEAST_NOISE_OF_EXACT),
        2 * log(tests / FALSE_CHANGES), search->is_new_machine};
    clean_series(&series, is_absent, is_outlier);
    return series;
}

static void fit_part(void *context, size_t index, unsigned worker) {
    const struct search *search = context;
    const struct course_input *input = search->input;
    const struct cost *totals = input->measures->cost.total,
                      *costs = input->measures->cost.parts.items[index];
    double *values = allocate(input->count, sizeof *values), least_noise = 0;
    bool *is_absent = allocate(input->count, sizeof *is_absent);
    (void)worker;
    for (size_t at = 0; at < input->count; at++) {
        double total = fmax(totals[at].amount, 1e-9);
        values[at] = sqrt(costs[at].amount / total);
        /* One that comes and goes is at least as noisy as a count of rare events. */
        if ((is_absent[at] = !costs[at].amount))
            least_noise = sqrt(input->one_sample / total) / 2;
    }
    remove_machines(search, values, NULL);
    struct part *part = &search->parts[index];
    part->series = series_of(search, values, is_absent, least_noise, NULL);
    part->ramp = segment(&part->series, &part->steps);
    free(is_absent);
}

static struct series series_of_totals(struct search *search) {
    const struct course_input *input = search->input;
    double *values = allocate(input->count, sizeof *values);
    for (size_t at = 0; at < input->count; at++)
        values[at] = log(fmax(input->measures->cost.total[at].amount, 1));
    remove_machines(search, values, search->course.machine_factors);
    return series_of(search, values, NULL, input->one_sample ? LEAST_NOISE : 0,
                     search->course.is_outlier);
}

static int compare_strengths(const void *left, const void *right, void *context) {
    const struct step *a = left, *b = right;
    (void)context;
    int order = COMPARE((float)b->strength, (float)a->strength);
    return order ? order : COMPARE(a->at, b->at);
}

/* One change shows in many series, and the strongest places it best. Releases the list. */
static void add_breaks(struct search *search, step_list *steps) {
    bool *is_break = search->course.is_break;
    vector_sort(steps, compare_strengths, NULL);
    vector_each (step, steps) {
        size_t first = step->at < step->reach ? 0 : step->at + 1 - step->reach,
               end = step->at + step->reach < search->input->count ? step->at + step->reach
                                                                   : search->input->count;
        is_break[step->at] |= !memchr(is_break + first, true, end - first);
    }
    vector_deinit(steps);
}

/* The square roots of a part's share before and after, and the error of their difference. */
struct vote {
    double before, after, error;
    bool is_of_total; /* it stands for a function whose cost stayed */
};

/* The level that has a point. */
static struct number_range level_at(const struct search *search, size_t at) {
    struct number_range level = {at, at};
    while (level.first && !search->course.is_break[level.first])
        level.first--;
    while (level.last + 1 < search->input->count && !search->course.is_break[level.last + 1])
        level.last++;
    return level;
}

/* What that level says of the value there, with a ramp whose rise has this variance. */
static struct cost value_at(const struct search *search, const struct series *series,
                            struct ramp ramp, double of_rise, size_t at) {
    struct number_range level = level_at(search, at);
    double sum = 0, done = 0, count = (double)(level.last + 1 - level.first);
    for (size_t i = level.first; i <= level.last; i++) {
        sum += series->values[i];
        done += ramp_done(ramp, i) - ramp_done(ramp, at);
    }
    return (struct cost){(sum - ramp.rise * done) / count,
                         pow(series->noise, 2) / count + 2 * of_rise * pow(done / count, 2)};
}

static double weight_of(const struct vote *vote) {
    return vote->is_of_total
               ? 2 * HEAVIEST_VOTE
               : fmin(pow(fmax(0, fmin(vote->before, vote->after)), 2), HEAVIEST_VOTE);
}

static int compare_votes(const void *left, const void *right) {
    const struct vote *a = left, *b = right;
    return COMPARE(a->after / fmax(a->before, 1e-9), b->after / fmax(b->before, 1e-9));
}

/*
 * By what factor a run's cost changed, if most functions did not. Their shares then all changed by
 * its inverse, so the weighted median tells which they are. Sorts the votes.
 */
static double factor_of(struct vote *votes, size_t count) {
    double all = 0, below = 0;
    qsort(votes, count, sizeof *votes, compare_votes);
    for (size_t i = 0; i < count; i++)
        all += weight_of(&votes[i]);
    if (!all)
        return 1;
    const struct vote *middle = votes;
    while ((below += weight_of(middle)) < all / 2)
        middle++;
    double before = 0, after = 0;
    for (const struct vote *vote = votes; vote < votes + count; vote++) {
        bool agrees =
            fabs(vote->after - vote->before * middle->after / middle->before) <=
            CLAIM_ERRORS * hypot(vote->error, middle->error * vote->before / middle->before);
        before += agrees ? pow(vote->before, 2) : 0;
        after += agrees ? pow(vote->after, 2) : 0;
    }
    return before / after;
}

/* All shares drift when one function does, so the strongest ramp is allowed for in each. */
static void explain_step(struct search *search, size_t at, struct ramp strongest,
                         struct vote *votes) {
    for (size_t i = 0; i < search->part_count; i++) {
        const struct part *part = &search->parts[i];
        struct ramp ramp = part->ramp.rise ? part->ramp : strongest;
        double of_rise = 0;
        ramp.rise = ramp.rise ? rise_over(&part->series, ramp, &of_rise) : 0;
        struct cost before = value_at(search, &part->series, ramp, of_rise, at - 1),
                    after = value_at(search, &part->series, ramp, of_rise, at);
        votes[i] =
            (struct vote){before.amount, after.amount, sqrt(before.sampling + after.sampling)};
    }
    double change = log(factor_of(votes, search->part_count));
    for (; at < search->total.count; at++)
        search->total.values[at] -= change;
}

/* What a run costs at a point, on the machine that it had. */
static double cost_at(const struct search *search, const struct cost *costs, size_t first) {
    double near[SETTLED];
    size_t count = 0;
    for (size_t at = first; at < search->input->count && count < SETTLED; at++)
        if (search->input->machines[at] == search->input->machines[first])
            near[count++] = costs[at].amount;
    return median_of(near, count);
}

static double share_at(struct vote vote, double done) {
    return fmin(pow(fmax(0, vote.before + (vote.after - vote.before) * done), 2), 1 - LEAST_NOISE);
}

/* A share that drifts is asked whether its cost did. */
static void explain_drift(struct search *search, size_t index, struct vote *votes) {
    struct ramp ramp = search->parts[index].ramp;
    for (size_t i = 0; i < search->part_count; i++) {
        const struct part *part = &search->parts[i];
        double variance = 0;
        ramp.rise = rise_over(&part->series, ramp, &variance);
        double before = value_at(search, &part->series, ramp, 0, ramp.first).amount;
        votes[i] = (struct vote){before, before + ramp.rise, sqrt(variance)};
    }
    double variance = 0, rise = rise_over(&search->total, ramp, &variance);
    votes[search->part_count] = (struct vote){LEAST_NOISE, LEAST_NOISE * exp(-rise / 2),
                                              LEAST_NOISE * sqrt(variance) / 2, true};
    struct vote own = votes[index];
    double before = share_at(own, 0), share = share_at(own, 1),
           after =
               share * (search->input->by_shares ? 1 : factor_of(votes, search->part_count + 1)),
           run = cost_at(search, search->input->measures->cost.total, ramp.first);
    ramp.rise = 100 * (after - before);
    /* A share that only made room for another has a cost that stayed, or went the other way. */
    if (fabs(ramp.rise) < NEGLIGIBLE || (after - before) / (share - before) < MOST)
        return;
    vector_push(&search->course.drifts,
                (struct drift){ramp, (ptrdiff_t)index, before * run, after * run});
    for (size_t at = 0; at < search->total.count; at++)
        search->steady[at] -= share_at(own, ramp_done(ramp, at));
}

static void add_drift_of_all(struct search *search, struct ramp ramp, ptrdiff_t part, double before,
                             double after) {
    ramp.rise = before > 0 ? 100 * (after / before - 1) : 0;
    if (fabs(ramp.rise) >= LEAST_DRIFT_OF_ALL)
        vector_push(&search->course.drifts, (struct drift){ramp, part, before, after});
}

static void follow_everything(struct search *search, step_list *steps) {
    for (size_t at = 0; at < search->total.count; at++)
        search->total.values[at] += log(fmax(1 + search->steady[at], LEAST_NOISE));
    struct ramp ramp = segment(&search->total, steps);
    double before = cost_at(search, search->input->measures->cost.total, ramp.first);
    add_breaks(search, steps);
    add_drift_of_all(search, ramp, OF_EVERYTHING, before, before * exp(ramp.rise));
}

/* Elapsed time less what CPU time explains, at the usual number of busy threads, in usual runs. */
static void follow_waiting(struct search *search, step_list *steps) {
    const struct cost *cpu = search->input->measures->cost.total,
                      *elapsed = search->input->measures->elapsed.total;
    size_t count = search->input->count;
    double *values = allocate(count, sizeof *values), usual = fmax(cost_at(search, elapsed, 0), 1);
    for (size_t at = 0; at < count; at++)
        values[at] = elapsed[at].amount / fmax(cpu[at].amount, 1);
    double factor = fmin(median_of(values, count), 1);
    for (size_t at = 0; at < count; at++)
        values[at] = (elapsed[at].amount - factor * cpu[at].amount) / usual;
    remove_machines(search, values, NULL);
    struct series waiting = series_of(search, values, NULL, LEAST_NOISE, search->course.is_outlier);
    struct ramp ramp = segment(&waiting, steps);
    add_breaks(search, steps);
    double before = cost_at(search, elapsed, ramp.first);
    add_drift_of_all(search, ramp, OF_ELAPSED, before, before + ramp.rise * usual);
    free(values);
}

struct course find_course(const struct course_input *input) {
    const struct measures *measures = input->measures;
    size_t count = input->count, parts = measures->cost.parts.count;
    struct search search = {input,
                            {allocate(count, sizeof(bool)), allocate(count, sizeof(bool))},
                            allocate(parts, sizeof *search.parts),
                            parts,
                            .is_new_machine = allocate(count, sizeof(bool)),
                            .steady = allocate(count, sizeof(double))};
    for (size_t at = 0; at < count; at++) {
        search.is_new_machine[at] = at && input->machines[at] == search.machine_count;
        search.machine_count += input->machines[at] == search.machine_count;
    }
    memcpy(search.course.is_break, search.is_new_machine, count);
    search.course.machine_factors = allocate(search.machine_count, sizeof(double));
    search.course.machine_factors[0] = 1;
    search.total = series_of_totals(&search);
    parallel_for(input->threads, parts, fit_part, &search);
    step_list steps = {0};
    for (struct part *part = search.parts; part < search.parts + parts; part++)
        vector_append(&steps, part->steps.items, part->steps.count);
    add_breaks(&search, &steps);
    /* Other functions' steps make a staircase of a share, which passes for a ramp until they are
     * known. */
    struct ramp strongest = {0};
    for (struct part *part = search.parts; part < search.parts + parts; part++) {
        part->series.is_break = search.course.is_break;
        part->ramp = part->ramp.rise ? segment(&part->series, &steps) : part->ramp;
        strongest = fabs(part->ramp.rise) > fabs(strongest.rise) ? part->ramp : strongest;
    }
    add_breaks(&search, &steps);
    struct vote *votes = allocate(parts + 1, sizeof *votes);
    for (size_t at = 1; at < count; at++)
        if (search.course.is_break[at] && !search.is_new_machine[at])
            explain_step(&search, at, strongest, votes);
    search.total.is_break = search.course.is_break;
    for (size_t i = 0; i < parts; i++)
        if (search.parts[i].ramp.rise)
            explain_drift(&search, i, votes);
    search.total.is_break = search.is_new_machine;
    if (!input->by_shares)
        follow_everything(&search, &steps);
    if (measures->elapsed.total)
        follow_waiting(&search, &steps);
    for (size_t i = 0; i < parts; i++) {
        free(search.parts[i].series.values);
        vector_deinit(&search.parts[i].steps);
    }
    free(votes);
    free(search.steady);
    free(search.parts);
    free(search.total.values);
    free(search.is_new_machine);
    return search.course;
}

void course_deinit(struct course *course) {
    free(course->is_break);
    free(course->is_outlier);
    vector_deinit(&course->drifts);
    free(course->machine_factors);
}
