#include "unwind/code_walk.h"

enum { MOST_VISITED = 1 << 14, LONGEST_CALL = 8 };

struct bytes code_at(struct loaded_bytes code, uint64_t address) {
    uint64_t offset = address - code.address;
    return offset < code.bytes.size
               ? (struct bytes){code.bytes.data + offset, code.bytes.size - offset}
               : (struct bytes){0};
}

bool decode_at(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
               struct instruction_step *step) {
    struct bytes rest = code_at(code, address);
    *step = (struct instruction_step){0};
    return rest.size && cpu->decode(rest, address, step);
}

bool follows_call(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
                  uint64_t *target) {
    bool is_found = false;
    *target = 0;
    for (unsigned length = cpu->shortest_instruction; length <= LONGEST_CALL;
         length += cpu->shortest_instruction) {
        struct instruction_step step;
        if (!decode_at(cpu, code, address - length, &step) || step.kind != STEP_CALL ||
            step.length != length || (step.target && !code_at(code, step.target).size))
            continue;
        is_found = true;
        *target = step.target ? step.target : *target;
    }
    return is_found;
}

bool runs_on_to(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
                uint64_t goal) {
    for (struct instruction_step step; decode_at(cpu, code, address, &step);) {
        address += step.length;
        if (address > goal)
            return true;
        if (step.kind == STEP_CALL ? step.target >= address && step.target <= goal
                                   : step.kind != STEP_ON && step.kind != STEP_BRANCH)
            break;
    }
    return false;
}

bool plainly_returns(const struct architecture *cpu, struct loaded_bytes code, uint64_t address) {
    enum { MOST_STEPS = 2048, DEEPEST = 4 };
    uint64_t returns[DEEPEST], loop_exit = 0;
    struct instruction_step step;
    for (unsigned count = 0, depth = 0; count < MOST_STEPS; count++) {
        if (!address || !decode_at(cpu, code, address, &step) || step.kind == STEP_LEAVE ||
            step.kind == STEP_STOP || (step.kind == STEP_CALL && depth == DEEPEST))
            return false;
        address += step.length;
        if (step.kind == STEP_CALL)
            returns[depth++] = address;
        if (step.kind == STEP_BRANCH)
            loop_exit = step.target;
        else if (step.kind == STEP_JUMP && step.target < address && loop_exit >= address)
            address = loop_exit;
        else if (step.kind == STEP_CALL || step.kind == STEP_JUMP)
            address = step.target;
        else if (step.kind == STEP_RETURN && !depth)
            return true;
        else if (step.kind == STEP_RETURN)
            address = returns[--depth];
    }
    return false;
}

bool visit(visited_set *visited, uint64_t address) {
    size_t known = visited->count;
    return known < MOST_VISITED && table_intern(visited, &address, sizeof address) == known;
}

struct code_reach reach_of(const struct architecture *cpu, struct loaded_bytes code,
                           uint64_t entry) {
    struct code_reach reach = {0};
    visited_set visited = {0};
    VECTOR(uint64_t) pending = {0};
    vector_push(&pending, entry);
    while (pending.count) {
        uint64_t start = pending.items[--pending.count];
        struct code_range range = {start, start};
        struct instruction_step step = {STEP_ON};
        while ((step.kind == STEP_ON || step.kind == STEP_BRANCH || step.kind == STEP_CALL) &&
               visit(&visited, range.end)) {
            if (!decode_at(cpu, code, range.end, &step))
                step.kind = STEP_LEAVE;
            range.end += step.length;
            if (step.target && step.kind != STEP_CALL)
                vector_push(&pending, step.target);
            reach.is_open |= step.kind == STEP_LEAVE || (step.kind == STEP_JUMP && !step.target);
        }
        if (range.end > range.start)
            vector_push(&reach.ranges, range);
    }
    reach.is_open |= visited.count == MOST_VISITED;
    vector_deinit(&pending);
    table_deinit(&visited);
    return reach;
}
