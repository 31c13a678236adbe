/* What `trend` finds, and finds falsely, in hundreds of seeded histories. */
#include <stdio.h>

#include "gate/trend/trend.h"
#include "machine.h"
#include "model/runs.h"

enum { MOST_BUILDS = 200 };

/* Runs of 20 s and of 4 s. */
static const struct machine plain = {"2% noise", 0.02, .length = 49},
                            shared = {
                                "2% noise, spells and outliers", 0.017, 0.003, 0.01, 2, 0.02, 9};

/* In percent of the first run. Each step adds 3%, in a function of its own. */
struct story {
    size_t builds, runs_a_build;
    double drift_of_all, drift_of_one;
    size_t steps;
    double of_newest;
};

static size_t place_of_step(const struct story *story, size_t step) {
    return (step + 1) * story->builds / (story->steps + 1);
}

static void work_of(const struct story *story, size_t build, double *work) {
    double done = (double)build / (double)(story->builds - 1);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        work[i] = usual_shares[i] + (i == 4) * story->drift_of_one / 100 * done +
                  (i < story->steps && build >= place_of_step(story, i)) * 0.03;
        work[i] *= (1 + story->drift_of_all / 100 * done) *
                   (1 + (build + 1 == story->builds) * story->of_newest / 100);
    }
}

static void add_run(struct profile *profile, struct simulated_run run) {
    run_id id = profile_add_run(profile,
                                (struct run){profile->runs.count, .flags = RUN_MEASURED, .count = 1,
                                             .usage = {(uint64_t)run.elapsed, (uint64_t)run.cpu}});
    context_id context = profile_add_context(profile, (struct context){{[ATTRIBUTE_RUN] = id}});
    for (stack_id i = 0; i < FUNCTIONS; i++)
        if (run.samples[i])
            profile_add_entry(profile,
                              (struct entry){0, context, i + 1,
                                             .weight = {run.samples[i], run.samples[i] * PERIOD}});
}

static void init_program(struct profile *profile) {
    struct locations *locations = &profile->locations;
    profile_init(profile, DETAIL_INLINES, 0);
    profile_add_event(
        profile, (struct event){intern(&locations->strings, "cpu-clock"), .kind = EVENT_CPU_TIME});
    object_id object = locations_add_object(locations, (struct object){.kind = OBJECT_NONE});
    for (int i = 0; i < FUNCTIONS; i++) {
        struct frame frame = {.name =
                                  intern(&locations->strings, (char[]){'f', (char)('0' + i), 0})};
        prefix_tree_child(
            &profile->stacks, 0,
            locations_add(locations,
                          (struct location){0, object, locations_add_frame(locations, frame)}));
    }
}

struct findings {
    unsigned true_steps, true_drifts, others;
    enum decision outcome;
};

static struct findings count_findings(const struct story *story, const struct trend *trend) {
    struct findings found = {.outcome = outcome_of_trend(trend)};
    double drift = story->drift_of_all + story->drift_of_one;
    vector_each (finding, &trend->findings) {
        bool is_true =
            finding->kind == FOUND_DRIFT && drift && !finding->cause == !story->drift_of_one;
        found.true_drifts += is_true && fabs(finding->percent - drift) <= drift / 5;
        for (size_t i = 0; i < story->steps && finding->kind == FOUND_STEP; i++) {
            bool is_it = labs((long)finding->at - (long)place_of_step(story, i)) <= 2;
            found.true_steps += is_it && finding->cause && finding->cause[1] == '0' + (char)i;
            is_true |= is_it;
        }
        found.others += !is_true;
    }
    return found;
}

static struct findings try_story(struct machine *machine, const struct story *story) {
    struct profile profile;
    struct history_input inputs[MOST_BUILDS];
    init_program(&profile);
    for (size_t build = 0; build < story->builds; build++) {
        double work[FUNCTIONS];
        work_of(story, build, work);
        for (size_t i = 0; i < story->runs_a_build; i++)
            add_run(&profile, run_once(machine, work));
        inputs[build] = (struct history_input){"build", profile.runs.count};
    }
    struct sides sides;
    struct history history;
    struct trend trend;
    struct notes notes = {0};
    struct error error;
    struct comparison_options options = {.limits = {3, 6, true}};
    sides_init(&sides);
    sides.keeps_runs_apart = true;
    assert_true(sides_add(&sides, SIDE_BASE, &profile, NULL, &notes, &error));
    assert_true(history_init(&history, &sides, inputs, &(struct history_options){.newest = 1},
                             &options, &error));
    trend_init(&trend, &history, &options, 1);
    struct findings found = count_findings(story, &trend);
    trend_deinit(&trend);
    history_deinit(&history);
    sides_deinit(&sides);
    notes_deinit(&notes);
    profile_deinit(&profile);
    return found;
}

struct counts {
    unsigned with_drift, steps, with_others, passed, failed;
};

static struct counts try_often(struct machine machine, struct story story, unsigned cases) {
    struct counts counts = {0};
    machine.seed = 7 + story.steps + (uint64_t)(10 * story.drift_of_all + 100 * story.drift_of_one);
    for (unsigned i = 0; i < cases; i++) {
        struct findings found = try_story(&machine, &story);
        counts.with_drift += found.true_drifts == 1;
        counts.steps += found.true_steps;
        counts.with_others += found.others > 0;
        counts.passed += found.outcome < VERDICT_UNKNOWN;
        counts.failed += found.outcome == VERDICT_SLOWER;
    }
    return counts;
}

static double rate_of(const struct machine *machine, const char *story, const char *what,
                      unsigned hits, unsigned cases) {
    char title[96];
    snprintf(title, sizeof title, "%s, %s: %s", machine->name, story, what);
    return rate(title, hits, cases);
}

TEST(drifts_and_steps_are_found_and_nothing_else) {
    enum { CASES = 100 };
    static const struct {
        const char *name;
        struct story story;
    } stories[] = {{"flat", {200, 1}},
                   {"steps", {200, 1, .steps = 3}},
                   {"drift of all", {200, 1, 5}},
                   {"drift of one", {200, 1, 0, 5}},
                   {"steep drift of one", {200, 1, 0, 40}},
                   {"drift of all, steps", {200, 1, 5, .steps = 3}},
                   {"drift of one, steps", {200, 1, 0, 5, 3}}};
    const struct machine *both[] = {&plain, &shared};
    for (size_t m = 0; m < COUNT_OF(both); m++) {
        unsigned with_others = 0;
        bool holds = true;
        for (size_t i = 0; i < COUNT_OF(stories); i++) {
            struct story story = stories[i].story;
            struct counts counts = try_often(*both[m], story, CASES);
            if (story.drift_of_all || story.drift_of_one)
                holds &= rate_of(both[m], stories[i].name, "drift sized", counts.with_drift,
                                 CASES) >= (both[m] == &plain ? 0.9 : 0.75);
            if (story.steps)
                holds &= rate_of(both[m], stories[i].name, "steps named", counts.steps,
                                 3 * CASES) >= 0.9;
            rate_of(both[m], stories[i].name, "false findings", counts.with_others, CASES);
            with_others += counts.with_others;
        }
        assert_true(rate_of(both[m], "all", "false findings", with_others,
                            CASES * COUNT_OF(stories)) <= 1.0 / 50);
        assert_true(holds);
    }
}

TEST(the_newest_build_is_judged_by_the_past) {
    enum { CASES = 1000 };
    struct story same = {50, 3}, slower = {50, 3, .of_newest = 6};
    struct counts unchanged = try_often(plain, same, CASES),
                  noisier = try_often(shared, same, CASES),
                  missed = try_often(plain, slower, CASES);
    double passes = rate_of(&plain, "three runs a build", "passes", unchanged.passed, CASES);
    rate_of(&shared, "three runs a build", "passes", noisier.passed, CASES);
    double alarms = rate("three runs a build: false alarms", unchanged.failed + noisier.failed,
                         2 * CASES),
           false_passes =
               rate_of(&plain, "three runs a build", "false passes", missed.passed, CASES);
    assert_true(passes >= 0.95);
    assert_true(alarms <= 1.0 / 200);
    assert_true(false_passes <= 1.0 / 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drifts_and_steps_are_found_and_nothing_else),
        cmocka_unit_test(the_newest_build_is_judged_by_the_past)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
