/* Elapsed time and waiting for a CPU, from made-up records. */
#include "unit.h"

#include "record/run_clock.h"

enum { PID = 7, START = 1000 };
enum step_kind { EXECS, FORKS, RUNS, IS_PREEMPTED, BLOCKS, EXITS, END };

struct step {
    enum step_kind kind;
    int32_t tid;
    uint64_t time;
};

static struct run_usage usage_of(const struct step *steps, unsigned cores, uint64_t cpu_time,
                                 uint64_t total_wait) {
    static const struct {
        uint32_t type;
        uint16_t misc;
    } kinds[] = {[EXECS] = {PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC},
                 [FORKS] = {PERF_RECORD_FORK},
                 [RUNS] = {PERF_RECORD_SWITCH},
                 [IS_PREEMPTED] = {PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT |
                                                           PERF_RECORD_MISC_SWITCH_OUT_PREEMPT},
                 [BLOCKS] = {PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT},
                 [EXITS] = {PERF_RECORD_EXIT}};
    struct run_clock clock = {.pid = PID, .cores = cores};
    struct run_usage usage = {.user = cpu_time};
    for (; steps->kind != END; steps++)
        run_clock_take(&clock, &(struct record){kinds[steps->kind].type, kinds[steps->kind].misc,
                                                .pid = PID, .tid = steps->tid,
                                                .time = START + steps->time});
    run_clock_finish(&clock, total_wait, &usage);
    run_clock_deinit(&clock);
    return usage;
}

TEST(preemption_and_waking_count_but_sleep_does_not) {
    const struct step steps[] = {{EXECS, PID, 0},
                                 {IS_PREEMPTED, PID, 100},
                                 {RUNS, PID, 130},
                                 {BLOCKS, PID, 200},
                                 {RUNS, PID, 500},
                                 {EXITS, PID, 600},
                                 {END}};
    assert_int_equal(usage_of(steps, 2, 270, 0).elapsed, 600);
    assert_int_equal(usage_of(steps, 2, 270, 0).cpu_wait, 30);
    assert_int_equal(usage_of(steps, 2, 270, 30 + 45).cpu_wait, 30 + 45);
    assert_int_equal(usage_of(steps, 2, 270, 30 + 45).asleep, 300 - 45);
    assert_int_equal(usage_of(steps, 2, 270 - 27, 0).cpu_wait, 30 + 27); /* stolen */
}

TEST(threads_wait_for_the_machine_only_while_it_has_cores) {
    const struct step in_turn[] = {
        {EXECS, PID, 0}, {FORKS, 8, 0},          {IS_PREEMPTED, PID, 100},
        {RUNS, 8, 100},  {IS_PREEMPTED, 8, 200}, {RUNS, PID, 200},
        {EXITS, 8, 200}, {EXITS, PID, 200},      {END}};
    assert_int_equal(usage_of(in_turn, 2, 200, 0).cpu_wait, 100);
    assert_int_equal(usage_of(in_turn, 1, 200, 0).cpu_wait, 0);
}

TEST(a_thread_that_execs_is_not_counted_twice) {
    /* Thread 8 takes over the first's id, under which it may switch before its exec is recorded. */
    const struct step steps[] = {{EXECS, PID, 0},    {FORKS, 8, 0},
                                 {RUNS, 8, 0},       {EXITS, PID, 100},
                                 {RUNS, PID, 100},   {EXECS, PID, 100},
                                 {BLOCKS, PID, 200}, {RUNS, PID, 500},
                                 {EXITS, PID, 600},  {END}};
    assert_int_equal(usage_of(steps, 2, 400, 0).asleep, 300);
}

TEST(a_fork_gives_an_id_a_new_life_but_stops_no_thread) {
    const struct step steps[] = {{EXECS, PID, 0}, {RUNS, 8, 0},      {FORKS, 8, 0},
                                 {EXITS, 8, 100}, {FORKS, 8, 200},   {RUNS, 8, 240},
                                 {EXITS, 8, 300}, {EXITS, PID, 300}, {END}};
    assert_int_equal(usage_of(steps, 2, 460, 0).cpu_wait, 40 / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preemption_and_waking_count_but_sleep_does_not),
        cmocka_unit_test(threads_wait_for_the_machine_only_while_it_has_cores),
        cmocka_unit_test(a_thread_that_execs_is_not_counted_twice),
        cmocka_unit_test(a_fork_gives_an_id_a_new_life_but_stops_no_thread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
