/* Counts of memory samples by where their data came from, as perf c2c defines them. */
#pragma once

#include <linux/perf_event.h>

#include "model/profile.h"

enum tally {
    TALLY_RECORDS,
    TALLY_LOCKED,
    TALLY_BLOCKED_BY_DATA,
    TALLY_BLOCKED_BY_ADDRESS,
    TALLY_LOADS,
    TALLY_LOAD_UNCACHED,
    TALLY_LOAD_IO,
    TALLY_LOAD_MISS,
    TALLY_LOAD_NO_ADDRESS,
    TALLY_FILL_BUFFER,
    TALLY_L1,
    TALLY_L2,
    TALLY_LLC,
    TALLY_REMOTE_HIT,
    TALLY_LOCAL_HITM,
    TALLY_REMOTE_HITM,
    TALLY_LOCAL_PEER,
    TALLY_REMOTE_PEER,
    TALLY_LOCAL_DRAM,
    TALLY_REMOTE_DRAM,
    TALLY_EXCLUSIVE,
    TALLY_SHARED,
    TALLY_STORES,
    TALLY_STORE_UNCACHED,
    TALLY_STORE_NO_ADDRESS,
    TALLY_STORE_HIT,
    TALLY_STORE_MISS,
    TALLY_STORE_NO_LEVEL,
    TALLY_UNMAPPED,
    TALLY_NO_ACCESS, /* an estimate whose instruction touches no memory */
    TALLY_UNPARSED,  /* neither a load nor a store; of an estimate, undecided */
    TALLIES
};

/* Several tallies, to be summed. */
typedef uint64_t tally_set;

#define TALLY(name) (1ULL << TALLY_##name)
#define TALLY_HITMS (TALLY(LOCAL_HITM) | TALLY(REMOTE_HITM))
#define TALLY_PEERS (TALLY(LOCAL_PEER) | TALLY(REMOTE_PEER))
#define TALLY_LLC_MISSES                                                                           \
    (TALLY(LOCAL_DRAM) | TALLY(REMOTE_DRAM) | TALLY(REMOTE_HIT) | TALLY(REMOTE_HITM))

struct tallies {
    uint64_t of[TALLIES];
};

static inline const struct access *access_of(const struct profile *profile,
                                             const struct entry *entry) {
    return &profile->accesses.items[entry->access - 1];
}

/* Those that the samples of an entry with an access count in. */
tally_set tallies_of(const struct profile *profile, const struct entry *entry);
void tallies_add(struct tallies *tallies, tally_set set, uint64_t samples);
uint64_t tallies_sum(const struct tallies *tallies, tally_set set);
