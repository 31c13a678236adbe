/* Which functions account for new waiting. The runs' waits are compared by themselves. */
#include <math.h>

#include "aggregate/selection.h"
#include "gate/steps.h"

enum { MINOR_PARTS = 5 };

static uint64_t work_of(const struct sides *sides, struct thread_work key) {
    uint32_t place = table_find(&sides->work, &key, THREAD_WORK_KEY);
    return place == NOT_FOUND ? 0 : sides->work.items[place].ran;
}

static const uint32_t *values_of(const struct ledger *ledger, const struct posting *posting) {
    const struct profile *profile = &ledger->sides->profile;
    return profile->contexts.items[profile->entries.items[posting->entry].context].values;
}

static bool is_of_idle_thread(const struct ledger *ledger, const struct posting *posting) {
    return values_of(ledger, posting)[ATTRIBUTE_IDLE];
}

static bool is_of_minor_thread(const struct ledger *ledger, const struct posting *posting) {
    struct thread_work own = {(uint32_t)posting->run, values_of(ledger, posting)[ATTRIBUTE_TID]},
                       busiest = {own.run, BUSIEST_THREAD};
    return work_of(ledger->sides, own) < work_of(ledger->sides, busiest) / MINOR_PARTS;
}

double growth_of_work(const struct ledger *ledger) {
    double growth = 0;
    vector_each (posting, &ledger->postings)
        growth += is_of_idle_thread(ledger, posting) ? 0 : posted_change(ledger, posting);
    return growth;
}

void find_wait(const struct ledger *ledger, const bool *claimed, struct cause *cause) {
    const struct profile *profile = &ledger->sides->profile;
    double by_kind[WAIT_KINDS + 1] = {0}, idle = 0, minor = 0, most = cause->cost.change / 2;
    vector_each (posting, &ledger->postings) {
        const struct entry *entry = &profile->entries.items[posting->entry];
        if (!claimed[posting - ledger->postings.items])
            continue;
        enum wait_kind kind = wait_of_entry(profile, entry);
        by_kind[kind] += posted_change(ledger, posting);
        if (is_of_idle_thread(ledger, posting))
            idle += posted_change(ledger, posting);
        if (is_of_minor_thread(ledger, posting))
            minor += posted_change(ledger, posting);
    }
    cause->remoteness = by_kind[WAIT_JOIN] + by_kind[WAIT_CHILD] > most ? REMOTE_JOINING
                        : idle > most                                   ? REMOTE_IDLE
                        : minor > most                                  ? REMOTE_MINOR
                                                                        : REMOTE_NOT;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        if (by_kind[kind] > most) {
            most = by_kind[kind];
            cause->wait = wait_words[kind];
        }
    }
}

static double sum_of(const cause_list *causes, enum remoteness farthest) {
    double sum = 0;
    vector_each (cause, causes)
        sum += cause->remoteness <= farthest ? cause->cost.change : 0;
    return sum;
}

static void lower(struct estimate *estimate, double amount) {
    estimate->change -= amount;
    estimate->mean[SIDE_NEW] -= amount;
}

void excuse_accepted_waits(struct comparison *comparison) {
    const struct comparison *of_waits = comparison->of_waits;
    double growth = comparison->waiting.change;
    /* Many threads' waits can add up to more than they delay the run. */
    double excused = fmin(sum_of(&of_waits->accepted, REMOTE_JOINING),
                          growth - sum_of(&of_waits->causes, REMOTE_NOT));
    if (excused <= 0 || is_accepted(&comparison->options, WAITING_CAUSE_NAME))
        return;
    lower(&comparison->waiting, excused);
    lower(&comparison->elapsed.total, excused);
    if (comparison->elapsed.has_moved)
        lower(&comparison->elapsed.moved, excused);
}

static void adopt(cause_list *causes, struct cause cause) {
    cause.kind = CAUSE_WAITING;
    cause.function = NOT_FOUND;
    vector_push(causes, cause);
}

bool blame_waits(struct comparison *comparison, bool is_waiting_a_cause) {
    const struct comparison *of_waits = comparison->of_waits;
    if (!of_waits)
        return false;
    vector_each (cause, &of_waits->accepted)
        adopt(&comparison->accepted, *cause);
    double half = comparison->waiting.change / 2;
    enum remoteness farthest = REMOTE_NOT;
    while (farthest < REMOTE_JOINING && sum_of(&of_waits->causes, farthest) < half)
        farthest++;
    if (!is_waiting_a_cause || sum_of(&of_waits->causes, farthest) < half)
        return false;
    vector_each (cause, &of_waits->causes)
        if (cause->remoteness <= farthest)
            adopt(&comparison->causes, *cause);
    return true;
}
