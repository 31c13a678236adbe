#include "unwind/code_reader.h"

#include "unwind/code_walk.h"

enum { MOST_STORED = 24, STACK_ALIGNMENT = 16, LONGEST_SWEEP = 16 << 10, MOST_ENTRIES_TRIED = 64 };

/* In terms of where the walk began: a register's value then, plus an offset, or what was there. */
struct value {
    enum { VALUE_UNKNOWN, VALUE_SUM, VALUE_LOADED } kind : 8;
    uint8_t base;
    int32_t offset;
};

/* Bases that are no registers: a stack pointer that was loaded, and one that was computed. */
enum { RELOADED_SP = OTHER_REGISTER, REALIGNED_SP };

struct stored {
    struct value place, value;
};

/* The state on one path through the code. */
struct path {
    uint64_t address;
    struct value registers[MOST_REGISTERS + 1];
    struct stored stored[MOST_STORED];
    unsigned stored_count;
    struct value highest_call; /* the stack pointer at the call with the smallest frame */
    struct value reloaded;     /* what RELOADED_SP stands for */
    bool has_popped;           /* since its last branch or call */
    bool is_realigned;
};

struct walk {
    const struct architecture *cpu;
    struct loaded_bytes code;
    uint64_t goal;     /* or 0 for a return */
    bool passes_calls; /* which may never come back */
    bool is_bold;      /* it passes computed jumps, and trusts calls that plainly return */
};

static struct value plus(struct value value, int64_t offset) {
    if (offset &&
        (value.kind != VALUE_SUM || __builtin_add_overflow(value.offset, offset, &value.offset)))
        return (struct value){VALUE_UNKNOWN};
    return value;
}

static bool is_sum_of(struct value value, unsigned base) {
    return value.kind == VALUE_SUM && value.base == base;
}

static struct stored *stored_at(struct path *path, struct value place) {
    for (struct stored *stored = path->stored; stored < path->stored + path->stored_count; stored++)
        if (is_sum_of(place, stored->place.base) && place.offset == stored->place.offset)
            return stored;
    return NULL;
}

static struct value load(struct path *path, struct value place) {
    const struct stored *stored = stored_at(path, place);
    place.kind = place.kind == VALUE_SUM ? VALUE_LOADED : VALUE_UNKNOWN;
    return stored ? stored->value : place;
}

static void store(struct path *path, struct value place, struct value value) {
    struct stored *stored = stored_at(path, place);
    if (stored)
        stored->value = value;
    else if (place.kind == VALUE_SUM && path->stored_count < MOST_STORED)
        path->stored[path->stored_count++] = (struct stored){place, value};
}

static void forget(struct path *path, uint64_t registers) {
    for (unsigned number = 0; number < MOST_REGISTERS; number++)
        if (registers >> number & 1)
            path->registers[number].kind = VALUE_UNKNOWN;
}

/* x264's assembly calls its helpers with no frame, or with its stack pointer kept in %rcx. */
static void pass_call(struct walk walk, struct path *path, uint64_t target) {
    const struct architecture *cpu = walk.cpu;
    struct value sp = path->registers[cpu->sp];
    if (walk.is_bold && plainly_returns(cpu, walk.code, target)) {
        forget(path, 1ULL << cpu->link);
        return;
    }
    if (!is_sum_of(sp, path->highest_call.base) || !path->highest_call.kind ||
        sp.offset > path->highest_call.offset)
        path->highest_call = sp;
    forget(path, ~(cpu->preserved | 1ULL << cpu->sp));
}

/* Code that aligns its frame keeps the old stack pointer in it, and loads that to leave. */
static struct value new_sp(const struct architecture *cpu, struct path *path, struct value sp) {
    if (sp.kind != VALUE_LOADED || path->reloaded.kind ||
        (sp.base != cpu->sp && sp.base != cpu->fp))
        return sp;
    path->reloaded = sp;
    return (struct value){VALUE_SUM, RELOADED_SP};
}

static void apply(const struct architecture *cpu, struct path *path,
                  const struct instruction_step *step) {
    struct value *sp = &path->registers[cpu->sp];
    path->has_popped &= step->kind != STEP_BRANCH && step->kind != STEP_CALL;
    for (const struct move *move = step->moves; move < step->moves + step->move_count; move++) {
        struct value place = plus(path->registers[move->base], move->offset);
        if (move->kind == MOVE_STORE)
            store(path, place, path->registers[move->value]);
        else if (move->value != OTHER_REGISTER)
            path->registers[move->value] = move->kind == MOVE_COPY ? place : load(path, place);
        if (move->kind != MOVE_STORE && move->value == cpu->sp) {
            *sp = new_sp(cpu, path, *sp);
            path->has_popped = move->base != cpu->sp || move->offset > 0;
        }
    }
    forget(path, step->clobbered);
    if (step->clobbered >> cpu->sp & 1 && !path->is_realigned) {
        *sp = (struct value){VALUE_SUM, REALIGNED_SP};
        path->is_realigned = true;
    }
    path->address += step->length;
}

static struct path path_from(uint64_t address) {
    struct path path = {address};
    for (unsigned number = 0; number < MOST_REGISTERS; number++)
        path.registers[number] = (struct value){VALUE_SUM, (uint8_t)number};
    return path;
}

static unsigned pushed_by_a_call(const struct architecture *cpu) {
    return cpu->link == OTHER_REGISTER ? cpu->word_size : 0;
}

static struct restore restore_of(struct value value, unsigned number, struct value frame) {
    if (value.kind == VALUE_SUM && !value.offset && value.base < MOST_REGISTERS)
        return (struct restore){value.base, .kind = value.base == number ? UNCHANGED : IN_REGISTER};
    if (value.kind == VALUE_LOADED && value.base == frame.base)
        return (struct restore){(int32_t)((int64_t)value.offset - frame.offset), .kind = AT_OFFSET};
    return (struct restore){.kind = UNDEFINED};
}

/* The path has come to a return, so its registers are the caller's. */
static bool row_at_return(const struct architecture *cpu, struct path *path, struct rule_row *row) {
    struct value sp = path->registers[cpu->sp], frame = plus(sp, pushed_by_a_call(cpu));
    /* After a call that never comes back lies the next function, which seems to have no frame. */
    if (frame.kind != VALUE_SUM || frame.base == REALIGNED_SP ||
        (is_sum_of(path->highest_call, sp.base) && path->highest_call.offset >= sp.offset))
        return false;
    row->frame = frame.base == RELOADED_SP
                     ? (struct restore){frame.offset, path->reloaded.base, AT_OFFSET}
                     : (struct restore){frame.offset, frame.base, IS_OFFSET};
    row->frame_slot = frame.base == RELOADED_SP ? path->reloaded.offset : 0;
    path->registers[cpu->ip] = pushed_by_a_call(cpu) ? load(path, sp) : path->registers[cpu->link];
    for (unsigned number = 0; number < cpu->register_count; number++)
        row->registers[number] = restore_of(path->registers[number], number, frame);
    return row->registers[cpu->ip].kind != UNDEFINED;
}

/* The path began at the function's entry, so the registers that it began with are the caller's. */
static bool row_at_goal(const struct architecture *cpu, const struct path *path,
                        struct rule_row *row) {
    int32_t pushed = (int32_t)pushed_by_a_call(cpu);
    unsigned base = is_sum_of(path->registers[cpu->sp], cpu->sp) ? cpu->sp : cpu->fp;
    int32_t depth = path->registers[base].offset;
    if (!is_sum_of(path->registers[base], cpu->sp) || depth > 0 || depth < -(1 << 30))
        return false;
    row->frame = (struct restore){pushed - depth, (uint16_t)base, IS_OFFSET};
    for (unsigned number = 0; number < cpu->register_count; number++)
        row->registers[number] = (struct restore){
            .kind = is_sum_of(path->registers[number], number) && !path->registers[number].offset
                        ? UNCHANGED
                        : UNDEFINED};
    /* What this path left alone, another may have changed, so a copy in the frame goes first. */
    for (const struct stored *stored = path->stored; stored < path->stored + path->stored_count;
         stored++)
        if (stored->place.base == cpu->sp && stored->place.offset < 0 &&
            stored->value.kind == VALUE_SUM && !stored->value.offset &&
            stored->value.base < cpu->register_count &&
            (row->registers[stored->value.base].kind == UNDEFINED ||
             (row->registers[stored->value.base].kind == UNCHANGED &&
              stored->place.offset >= depth)))
            row->registers[stored->value.base] =
                (struct restore){stored->place.offset - pushed, .kind = AT_OFFSET};
    row->registers[cpu->ip] = pushed ? (struct restore){-pushed, .kind = AT_OFFSET}
                              : row->registers[cpu->link].kind == UNCHANGED
                                  ? (struct restore){cpu->link, .kind = IN_REGISTER}
                                  : row->registers[cpu->link];
    return row->registers[cpu->ip].kind != UNDEFINED;
}

typedef VECTOR(struct path) path_list;

/* Paths that are still to be followed. */
struct forks {
    path_list branches;
    path_list cases; /* what lies after jumps, which is tried last if there is a switch */
    bool has_switch;
    visited_set visited;
};

static bool follow(struct walk walk, struct path path, struct forks *forks, struct rule_row *row) {
    const struct architecture *cpu = walk.cpu;
    for (struct instruction_step step;;) {
        if (walk.goal && path.address == walk.goal && row_at_goal(cpu, &path, row))
            return true;
        if (!visit(&forks->visited, path.address) ||
            !decode_at(cpu, walk.code, path.address, &step))
            return false;
        apply(cpu, &path, &step);
        if (step.kind == STEP_CALL && walk.passes_calls) {
            pass_call(walk, &path, step.target);
        } else if (step.kind == STEP_BRANCH) {
            vector_push(&forks->branches, path);
            vector_last(&forks->branches).address = step.target;
        } else if (step.kind == STEP_JUMP && step.target) {
            if (walk.is_bold && !path.has_popped)
                vector_push(&forks->cases, path);
            path.address = step.target;
        } else if (step.kind == STEP_JUMP && walk.is_bold) {
            if (path.has_popped) /* a tail call */
                return !walk.goal && row_at_return(cpu, &path, row);
            forks->has_switch = true; /* and one of its cases comes next */
        } else if (step.kind != STEP_ON) {
            return !walk.goal && (step.kind == STEP_RETURN || step.kind == STEP_LEAVE) &&
                   row_at_return(cpu, &path, row);
        }
    }
}

static bool find_row(struct walk walk, struct path path, struct rule_row *row) {
    struct forks forks = {0};
    bool is_found = follow(walk, path, &forks, row);
    while (!is_found && (forks.branches.count || (forks.has_switch && forks.cases.count))) {
        path_list *next = forks.branches.count ? &forks.branches : &forks.cases;
        is_found = follow(walk, next->items[--next->count], &forks, row);
    }
    vector_deinit(&forks.branches);
    vector_deinit(&forks.cases);
    table_deinit(&forks.visited);
    return is_found;
}

/*
 * A function that never returns and has no symbol must be read from a guessed entry. It is the
 * nearest instruction after a jump, return or call that leads here with a frame that suits a call.
 */
static bool guess_entry(struct walk walk, uint64_t earlier, struct rule_row *row) {
    uint64_t entries[MOST_ENTRIES_TRIED], count = 0;
    uint64_t address = walk.goal - earlier < LONGEST_SWEEP ? earlier : walk.goal - LONGEST_SWEEP;
    for (struct instruction_step step = {STEP_STOP}; address < walk.goal;) {
        if (step.kind != STEP_ON && step.kind != STEP_BRANCH)
            entries[count++ % MOST_ENTRIES_TRIED] = address;
        if (!decode_at(walk.cpu, walk.code, address, &step))
            step = (struct instruction_step){STEP_STOP, walk.cpu->shortest_instruction};
        address += step.length;
    }
    for (uint64_t tried = 0; tried < count && tried < MOST_ENTRIES_TRIED; tried++)
        if (find_row(walk, path_from(entries[(count - 1 - tried) % MOST_ENTRIES_TRIED]), row) &&
            row->frame.value > walk.cpu->word_size && row->frame.value % STACK_ALIGNMENT == 0)
            return true;
    return false;
}

static bool find_way_out(struct walk walk, uint64_t address, bool is_return, struct rule_row *row) {
    struct path path = path_from(address);
    uint64_t target = 0;
    if (is_return && walk.is_bold)
        follows_call(walk.cpu, walk.code, address, &target);
    if (is_return)
        pass_call(walk, &path, target);
    return find_row(walk, path, row);
}

bool rule_from_code(struct unwind_rule *rule, const struct architecture *cpu,
                    struct loaded_bytes code, uint64_t address, bool is_return,
                    struct code_landmarks landmarks) {
    if (is_return && cpu->ends_thread(code_at(code, address))) {
        rule_of_outermost(rule);
        return true;
    }
    struct rule_row row = {0};
    struct walk surely_out = {cpu, code}, out = {cpu, code, 0, true},
                boldly_out = {cpu, code, 0, true, true}, in = {cpu, code, address, true},
                boldly_in = {cpu, code, address, true, true};
    bool is_found =
        (!is_return && find_way_out(surely_out, address, false, &row)) ||
        (landmarks.function && find_row(in, path_from(landmarks.function), &row)) ||
        (is_return && find_way_out(surely_out, address, true, &row)) ||
        find_way_out(out, address, is_return, &row) ||
        find_way_out(boldly_out, address, is_return, &row) ||
        (landmarks.function && find_row(boldly_in, path_from(landmarks.function), &row)) ||
        (is_return &&
         guess_entry(in, landmarks.earlier > code.address ? landmarks.earlier : code.address,
                     &row));
    if (is_found) {
        rule_of_row(rule, cpu, &row, cpu->ip, false);
        rule->is_guess = true;
        rule->is_plain = false;
    }
    return is_found;
}

bool rule_of_trampoline(struct unwind_rule *rule, const struct architecture *cpu,
                        struct loaded_bytes code, uint64_t address) {
    const int16_t *places = cpu->signal_frame(code_at(code, address));
    struct rule_row row = {{0, cpu->sp, IS_OFFSET}};
    if (!places)
        return false;
    for (unsigned number = 0; number < cpu->register_count; number++)
        row.registers[number] = (struct restore){places[number], .kind = AT_OFFSET};
    rule_of_row(rule, cpu, &row, cpu->ip, true);
    rule->has_no_call = true;
    return true;
}
