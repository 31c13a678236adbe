#include "aggregate/c2c/memory_tally.h"

static tally_set when(uint64_t condition, tally_set set) {
    return condition ? set : 0;
}

static tally_set load_hit(union perf_mem_data_src source) {
    uint64_t level = source.mem_lvl;
    bool is_remote = source.mem_remote && !source.mem_hops,
         from_peer = source.mem_snoopx & PERF_MEM_SNOOPX_PEER;
    bool was_clean = source.mem_snoop & PERF_MEM_SNOOP_HIT,
         was_modified = source.mem_snoop & PERF_MEM_SNOOP_HITM;
    tally_set state = was_clean ? TALLY(SHARED) : TALLY(EXCLUSIVE);
    return when(level & PERF_MEM_LVL_UNC, TALLY(LOAD_UNCACHED)) |
           when(level & PERF_MEM_LVL_IO, TALLY(LOAD_IO)) |
           when(level & PERF_MEM_LVL_LFB, TALLY(FILL_BUFFER)) |
           when(level & PERF_MEM_LVL_L1, TALLY(L1)) |
           when(level & PERF_MEM_LVL_L2, TALLY(L2) | when(from_peer, TALLY(LOCAL_PEER))) |
           when(level & PERF_MEM_LVL_L3, (was_modified ? TALLY(LOCAL_HITM) : TALLY(LLC)) |
                                             when(from_peer, TALLY(LOCAL_PEER))) |
           when(level & PERF_MEM_LVL_LOC_RAM, TALLY(LOCAL_DRAM) | state) |
           when(level & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2) || is_remote,
                TALLY(REMOTE_DRAM) | state);
}

static tally_set load(union perf_mem_data_src source) {
    bool is_remote = source.mem_lvl & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
                     (source.mem_remote && !source.mem_hops);
    tally_set remote = source.mem_snoop & PERF_MEM_SNOOP_HIT ? TALLY(REMOTE_HIT)
                       : source.mem_snoop & PERF_MEM_SNOOP_HITM
                           ? TALLY(REMOTE_HITM)
                           : when(source.mem_snoopx & PERF_MEM_SNOOPX_PEER,
                                  TALLY(REMOTE_HIT) | TALLY(REMOTE_PEER));
    return when(source.mem_lvl & PERF_MEM_LVL_HIT, load_hit(source)) | when(is_remote, remote) |
           when(source.mem_lvl & PERF_MEM_LVL_MISS, TALLY(LOAD_MISS));
}

static tally_set store(union perf_mem_data_src source) {
    uint64_t level = source.mem_lvl;
    return when(level & PERF_MEM_LVL_HIT, when(level & PERF_MEM_LVL_UNC, TALLY(STORE_UNCACHED)) |
                                              when(level & PERF_MEM_LVL_L1, TALLY(STORE_HIT))) |
           when(level & PERF_MEM_LVL_MISS && level & PERF_MEM_LVL_L1, TALLY(STORE_MISS)) |
           when(level & PERF_MEM_LVL_NA, TALLY(STORE_NO_LEVEL));
}

tally_set tallies_of(const struct profile *profile, const struct entry *entry) {
    const struct access *access = access_of(profile, entry);
    union perf_mem_data_src source = {access->source};
    bool loads = source.mem_op & PERF_MEM_OP_LOAD, stores = source.mem_op & PERF_MEM_OP_STORE;
    tally_set set = TALLY(RECORDS) | when(source.mem_lock & PERF_MEM_LOCK_LOCKED, TALLY(LOCKED));
    if (access->flags & ACCESS_ESTIMATED)
        return set | (stores                             ? TALLY(STORES)
                      : loads                            ? TALLY(LOADS)
                      : source.mem_op & PERF_MEM_OP_EXEC ? TALLY(NO_ACCESS)
                                                         : TALLY(UNPARSED));
    set |= when(source.mem_blk & PERF_MEM_BLK_DATA, TALLY(BLOCKED_BY_DATA)) |
           when(source.mem_blk & PERF_MEM_BLK_ADDR, TALLY(BLOCKED_BY_ADDRESS));
    if (!loads && !stores)
        return set | TALLY(UNPARSED);
    set |= loads ? TALLY(LOADS) : TALLY(STORES);
    if (!access->address)
        return set | (loads ? TALLY(LOAD_NO_ADDRESS) : TALLY(STORE_NO_ADDRESS));
    enum object_kind code =
        profile->locations.objects.items[sampled_location(profile, entry)->object].kind;
    return set | (loads ? load(source) : store(source)) |
           when(access->flags & ACCESS_UNMAPPED || code == OBJECT_UNMAPPED, TALLY(UNMAPPED));
}

void tallies_add(struct tallies *tallies, tally_set set, uint64_t samples) {
    for (; set; set &= set - 1)
        tallies->of[__builtin_ctzll(set)] += samples;
}

uint64_t tallies_sum(const struct tallies *tallies, tally_set set) {
    uint64_t sum = 0;
    for (; set; set &= set - 1)
        sum += tallies->of[__builtin_ctzll(set)];
    return sum;
}
