/* The verdict's false alarms, false passes and coverage, over thousands of seeded cases. */
#include <stdio.h>

#include "gate/verdict.h"
#include "machine.h"

enum { CASES = 2000, MOST_PAIRS = 70, ADAPTIVE = 0 };

static const struct machine machines[] = {{"quiet", 0.003, 0.001},
                                          {"2% noise", 0.02},
                                          {"noise by function", 0.005, 0.015},
                                          {"slow spells", 0.01, 0.005, 0.04, 10},
                                          {"outliers", 0.01, 0.005, .outliers = 0.03},
                                          {"all, and worse", 0.06, 0.02, 0.06, 10, 0.03}};

static const struct limits two_percent = {2, 5, true};

/* Of the new side, in percent of a run. */
struct change {
    double of_all, of_one;
    double moved; /* from the noisiest function to that one */
};

struct job {
    struct design design;
    struct measures measures;
};

static struct job job_of(struct simulated_run (*runs)[SIDES], size_t pairs, bool is_paired) {
    struct job job = {{{pairs, pairs}, is_paired, .one_sample = PERIOD}};
    struct measure *cpu = &job.measures.cost, *elapsed = &job.measures.elapsed;
    cpu->total = allocate(SIDES * pairs, sizeof(struct cost));
    elapsed->total = allocate(SIDES * pairs, sizeof(struct cost));
    vector_push(&elapsed->parts, allocate(SIDES * pairs, sizeof(struct cost)));
    for (int i = 0; i < FUNCTIONS; i++)
        vector_push(&cpu->parts, allocate(SIDES * pairs, sizeof(struct cost)));
    for (size_t at = 0; at < SIDES * pairs; at++) {
        const struct simulated_run *run =
            &runs[is_paired ? at / 2 : at % pairs][side_of(&job.design, at)];
        cpu->total[at].amount = run->cpu;
        elapsed->total[at].amount = run->elapsed;
        elapsed->parts.items[0][at].amount = run->elapsed - run->cpu;
        for (int i = 0; i < FUNCTIONS; i++)
            cpu->parts.items[i][at] = (struct cost){(double)run->samples[i] * PERIOD,
                                                    (double)run->samples[i] * PERIOD * PERIOD};
    }
    return job;
}

/* With ADAPTIVE, as `compare` does in the minute that it has: it looks again at every third more.
 */
static struct verdict try_change(struct machine *machine, struct change change, size_t pairs,
                                 bool is_paired, struct limits limits) {
    double work[SIDES][FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++) {
        work[SIDE_BASE][i] = usual_shares[i];
        work[SIDE_NEW][i] =
            usual_shares[i] * (1 + change.of_all / 100) +
            ((i == 3) * (change.of_one + change.moved) - (i == 2) * change.moved) / 100;
    }
    struct simulated_run runs[MOST_PAIRS][SIDES];
    for (size_t count = 1, look = pairs ? pairs : 4;; count++) {
        for (int turn = 0; turn < SIDES; turn++) {
            int side = turn ^ (is_paired && __builtin_parityl(count - 1));
            runs[count - 1][side] = run_once(machine, work[side]);
        }
        if (count < look && count < MOST_PAIRS)
            continue;
        struct job job = job_of(runs, count, is_paired);
        bool is_last =
            pairs || count == MOST_PAIRS || is_settled(&job.design, &job.measures, limits);
        struct verdict verdict = is_last
                                     ? reach_verdict(&job.design, &job.measures, limits, TOTAL_TAIL)
                                     : (struct verdict){0};
        measures_deinit(&job.measures);
        if (is_last)
            return verdict;
        look += 2 * ((look + 3) / 6);
    }
}

struct counts {
    unsigned passed, failed, covered;
};

static struct counts try_often(struct machine machine, struct change change, size_t pairs,
                               bool is_paired, struct limits limits, unsigned cases) {
    struct counts counts = {0};
    double truth = change.of_all + change.of_one;
    machine.seed = 1 + pairs + (uint64_t)(1000 * (change.of_all + 3 * change.of_one)) +
                   99 * is_paired +
                   10007 * (uint64_t)(1000 * (machine.noise + machine.spells + machine.by_function +
                                              machine.outliers));
    for (unsigned i = 0; i < cases; i++) {
        struct verdict verdict = try_change(&machine, change, pairs, is_paired, limits);
        counts.passed += verdict.outcome < VERDICT_UNKNOWN;
        counts.failed += verdict.outcome == VERDICT_SLOWER;
        counts.covered += verdict.growth.low <= truth && truth <= verdict.growth.high;
    }
    return counts;
}

struct errors {
    unsigned cases, alarms, passes, covered;
};

/* As many cases are unchanged as are slower by Q. Half of those are so in one function, half in
 * all. */
static void add_errors(struct errors *errors, const struct machine *machine, size_t pairs,
                       bool is_paired) {
    double q = two_percent.pass_below;
    struct counts same =
                      try_often(*machine, (struct change){0}, pairs, is_paired, two_percent, CASES),
                  all = try_often(*machine, (struct change){q}, pairs, is_paired, two_percent,
                                  CASES / 2),
                  one = try_often(*machine, (struct change){0, q}, pairs, is_paired, two_percent,
                                  CASES / 2);
    errors->cases += CASES;
    errors->alarms += same.failed;
    errors->passes += all.passed + one.passed;
    errors->covered += same.covered + all.covered + one.covered;
}

static void hold_to_error_rates(const char *title, struct errors errors) {
    print_message("%s\n", title);
    assert_true(rate("  false alarms", errors.alarms, errors.cases) <= 1.0 / 200);
    assert_true(rate("  false passes", errors.passes, errors.cases) <= 1.0 / 200);
    assert_true(rate("  covered", errors.covered, 2 * errors.cases) >= 0.98);
}

/* One case in 200 takes several thousand to measure, so they are summed by machine and by size. */
TEST(a_set_number_of_runs_keeps_its_error_rates) {
    static const size_t sizes[] = {2, 3, 5, 12};
    struct errors by_size[COUNT_OF(sizes)][2] = {0};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct errors all = {0};
        for (size_t cell = 0; cell < 2 * COUNT_OF(sizes); cell++) {
            struct errors own = {0}, *sums[] = {&all, &by_size[cell / 2][cell % 2]};
            add_errors(&own, &machines[i], sizes[cell / 2], cell % 2);
            for (size_t k = 0; k < COUNT_OF(sums); k++)
                *sums[k] =
                    (struct errors){sums[k]->cases + own.cases, sums[k]->alarms + own.alarms,
                                    sums[k]->passes + own.passes, sums[k]->covered + own.covered};
        }
        hold_to_error_rates(machines[i].name, all);
    }
    for (size_t cell = 0; cell < 2 * COUNT_OF(sizes); cell++) {
        char title[32];
        snprintf(title, sizeof title, "%zu %s", sizes[cell / 2],
                 cell % 2 ? "pairs" : "runs a side");
        hold_to_error_rates(title, by_size[cell / 2][cell % 2]);
    }
}

TEST(looking_early_keeps_them_too) {
    struct errors errors = {0};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        add_errors(&errors, &machines[i], ADAPTIVE, true);
    hold_to_error_rates("compare, ending when it is clear", errors);
}

TEST(unchanged_code_passes) {
    struct machine shared = {"2% noise and outliers", 0.02, 0.005, 0.02, 10, 0.02};
    const struct machine *both[] = {&machines[1], &shared};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct counts same = try_often(*both[i], (struct change){0}, ADAPTIVE, true,
                                       (struct limits){3, 6, true}, CASES);
        assert_true(rate(both[i]->name, same.passed, CASES) >= 0.95);
    }
}

/* The total alone shows this one time in four. */
TEST(a_function_shows_what_drowns_in_the_total) {
    struct machine noisy = {"3% noise", 0.03};
    struct counts slower = try_often(noisy, (struct change){0, 6}, 5, false, two_percent, CASES);
    assert_true(rate("6% in one function, 3% noise, 5 runs a side: caught", slower.failed, CASES) >=
                0.8);
}

/* The price of that: noise can hide that another function lost as much. docs/diff.md says so. */
TEST(work_that_only_moved_seldom_fails) {
    struct machine noisy = {"noise by function", 0.01, 0.04};
    struct counts moved =
        try_often(noisy, (struct change){.moved = 4}, 5, false, two_percent, CASES);
    assert_true(rate("4% moved from a noisy function, 5 runs a side: fails", moved.failed, CASES) <=
                1.0 / 15);
}

TEST(ending_early_does_not_pass_what_is_just_above_the_limit) {
    struct counts slower =
        try_often(machines[1], (struct change){3}, ADAPTIVE, true, two_percent, CASES);
    assert_true(rate("3% against a limit of 2%, 2% noise: caught", slower.failed, CASES) >= 0.95);
}

TEST(one_run_a_side_never_passes_and_twice_the_cost_fails) {
    struct limits lax = {50, 1000, true};
    for (size_t pairs = 1; pairs <= 2; pairs++)
        assert_int_equal(
            try_often(machines[0], (struct change){100}, pairs, true, two_percent, 99).failed, 99);
    assert_int_equal(try_often(machines[0], (struct change){0}, 1, true, lax, 99).passed, 0);
    assert_int_equal(try_often(machines[0], (struct change){10}, 1, false, two_percent, 99).failed,
                     0);
}

/* From a table of Student's t. */
TEST(quantiles_are_students) {
    static const struct {
        size_t freedom;
        double tail, t;
    } known[] = {{1, 0.005, 63.657}, {2, 0.025, 4.303}, {5, 0.001, 5.893}, {30, 0.005, 2.750}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        struct design design = {{known[i].freedom + 1, known[i].freedom + 1}, true};
        assert_true(fabs(confidence_for(&design, known[i].tail).student - known[i].t) < 0.002);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_students),
        cmocka_unit_test(a_set_number_of_runs_keeps_its_error_rates),
        cmocka_unit_test(looking_early_keeps_them_too),
        cmocka_unit_test(unchanged_code_passes),
        cmocka_unit_test(a_function_shows_what_drowns_in_the_total),
        cmocka_unit_test(work_that_only_moved_seldom_fails),
        cmocka_unit_test(ending_early_does_not_pass_what_is_just_above_the_limit),
        cmocka_unit_test(one_run_a_side_never_passes_and_twice_the_cost_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
