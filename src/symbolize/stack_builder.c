#include "symbolize/stack_builder.h"

#include "binary/architectures.h"
#include "perfdata/decode.h"
#include "perfdata/listed.h"

/* Each frame depends on the last, so many stacks are unwound in turns, a frame at a time. */
enum { LANES = 32, DEFAULT_KERNEL_DEPTH = 127 };
enum { FULL_RECORD = 0xff00 }; /* the kernel shortens a copy that would not fit */

/* One stack that is being built. */
struct lane {
    struct stack_job *job;
    struct place_finder *finder;
    VECTOR(uint32_t) places;
    VECTOR(struct frame_address) addresses;
    uint32_t depth; /* without what is unwound */
    struct address_view user;
    struct code_site site;
    struct unwinder unwinder;
};

struct stack_builder {
    bool wants_addresses;
    const struct kernel_maps *kernel;
    struct lane lanes[LANES];
    struct place_finder finder;
};

struct stack_shape stack_shape_of(const struct capture_info *info,
                                  const struct perf_event_attr *attr) {
    bool has_copy = attr->sample_type & PERF_SAMPLE_STACK_USER;
    /* A capture that was cut off names no architecture, but each has its own set of registers. */
    const struct architecture *architecture =
        info->arch ? architecture_named(info->arch) : architecture_sampled(attr->sample_regs_user);
    return (struct stack_shape){
        !info->swapped && has_copy && attr->sample_type & PERF_SAMPLE_REGS_USER ? architecture
                                                                                : NULL,
        attr->sample_regs_user,
        attr->sample_max_stack ? attr->sample_max_stack : DEFAULT_KERNEL_DEPTH,
        has_copy ? attr->sample_stack_user : 0,
        attr->sample_type & PERF_SAMPLE_IP,
        has_copy,
        attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK};
}

struct stack_builder *stack_builder_create(const struct name_sources *sources,
                                           bool wants_addresses) {
    struct stack_builder *builder = allocate(1, sizeof *builder);
    builder->finder.sources = sources;
    builder->wants_addresses = wants_addresses;
    return builder;
}

void stack_builder_destroy(struct stack_builder *builder) {
    if (!builder)
        return;
    for (size_t i = 0; i < LANES; i++) {
        vector_deinit(&builder->lanes[i].places);
        vector_deinit(&builder->lanes[i].addresses);
    }
    place_finder_deinit(&builder->finder);
    free(builder);
}

static struct address_view view_for(const struct stack_builder *builder, const struct lane *lane,
                                    enum object_kind mode) {
    return view_of_mode(mode, &lane->job->space, &lane->job->before_exec, builder->kernel);
}

/* Not while a place of the lane's is still to be set. */
static inline void make_room(const struct stack_builder *builder, struct lane *lane,
                             size_t frames) {
    vector_reserve(&lane->places, frames);
    if (builder->wants_addresses)
        vector_reserve(&lane->addresses, frames);
}

static inline void push(struct stack_builder *builder, struct lane *lane,
                        const struct address_view *view, uint64_t address, bool is_return) {
    if (lane->depth == MAX_STACK_DEPTH) {
        lane->job->cut = CUT_DEPTH_LIMIT;
        return;
    }
    if (builder->wants_addresses)
        lane->addresses.items[lane->depth] = (struct frame_address){address, is_return};
    find_place(&builder->finder, view, address, is_return, &lane->places.items[lane->depth++]);
}

/* Precise events sample a little before the interrupt that starts the chain. */
static void mark_if_skid(struct stack_job *job, uint32_t frame) {
    job->skid_candidates += frame == 1 + job->skid_candidates;
}

static enum object_kind mode_of_context(uint64_t context, enum object_kind otherwise) {
    switch (context) {
    case PERF_CONTEXT_KERNEL:
        return OBJECT_KERNEL;
    case PERF_CONTEXT_USER:
        return OBJECT_USER;
    case PERF_CONTEXT_HV:
        return OBJECT_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
        return OBJECT_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
        return OBJECT_GUEST_USER;
    default:
        return otherwise;
    }
}

struct chain_summary {
    uint32_t addresses, user_addresses;
    uint32_t marks; /* after the last address; see CUT_MARK */
};

/* What push_chain does for a run of plain return addresses, only faster. Returns how many. */
static uint32_t push_returns(struct stack_builder *builder, struct lane *lane,
                             const struct address_view *view, struct cursor *chain, uint32_t most) {
    if (builder->wants_addresses || chain->swapped)
        return 0;
    const uint8_t *next = chain->next;
    uint32_t *places = lane->places.items + lane->depth, count = 0;
    most = most < MAX_STACK_DEPTH - lane->depth ? most : MAX_STACK_DEPTH - lane->depth;
    most =
        most < chain->left / sizeof(uint64_t) ? most : (uint32_t)(chain->left / sizeof(uint64_t));
    for (uint64_t address; count < most; count++) {
        memcpy(&address, next + count * sizeof address, sizeof address);
        if (!address || address >= PERF_CONTEXT_MAX)
            break;
        find_place(&builder->finder, view, address, true, places + count);
    }
    cursor_skip(chain, count * sizeof(uint64_t));
    lane->depth += count;
    return count;
}

/* The first address of each context is where it was interrupted; the rest are return addresses. */
static struct chain_summary push_chain(struct stack_builder *builder, struct lane *lane,
                                       struct cursor chain, enum object_kind mode,
                                       uint32_t most_in_user_mode) {
    struct chain_summary summary = {0};
    struct address_view view = view_for(builder, lane, mode);
    for (bool is_return = false; chain.left;) {
        uint64_t address = cursor_u64(&chain);
        if (__builtin_expect(address >= PERF_CONTEXT_MAX, 0)) {
            if (address == CONTEXT_USER_DEFERRED) {
                lane->job->cookie = cursor_u64(&chain);
                lane->job->awaits_user_part = !chain.failed;
                break;
            }
            summary.marks += address == CUT_MARK;
            mode = mode_of_context(address, mode);
            view = view_for(builder, lane, mode);
            is_return = false;
            continue;
        }
        if (mode == OBJECT_USER && summary.user_addresses++ == most_in_user_mode)
            break;
        if (!summary.addresses++)
            mark_if_skid(lane->job, lane->depth);
        push(builder, lane, &view, address, is_return && address);
        is_return = true;
        summary.marks = 0;
        uint32_t more = push_returns(
            builder, lane, &view, &chain,
            mode == OBJECT_USER ? most_in_user_mode - summary.user_addresses : UINT32_MAX);
        summary.addresses += more;
        summary.user_addresses += mode == OBJECT_USER ? more : 0;
    }
    return summary;
}

/* NULL unless the sample has a copy that can be unwound. */
static const struct architecture *architecture_of(const struct stack_job *job) {
    const struct architecture *machine = job->shape.architecture;
    uint64_t abi = job->record.sample.register_abi;
    return !machine || !abi                 ? NULL
           : abi == PERF_SAMPLE_REGS_ABI_32 ? machine->of_32_bit_code
                                            : machine;
}

static enum call_verdict judge_for_lane(void *context, uint64_t return_address, uint64_t callee) {
    struct lane *lane = context;
    return judge_call(lane->finder, &lane->user, lane->unwinder.architecture, return_address,
                      callee);
}

static uint32_t frame_size_for_lane(void *context) {
    struct lane *lane = context;
    return find_frame_size(lane->finder, &lane->user, &lane->unwinder);
}

/* How many bits an address has depends on the kernel, and its libraries lie near the top. */
static uint64_t address_mask_of(const struct address_space *space) {
    const uint64_t least = (1ULL << 39) - 1;
    const struct mapping *highest = address_space_below(space, UINT64_MAX);
    return UINT64_MAX >> __builtin_clzll(least | (highest ? highest->end - 1 : 0));
}

static bool begin_unwinding(struct lane *lane) {
    const struct stack_job *job = lane->job;
    const struct sample_record *sample = &job->record.sample;
    const struct architecture *cpu = architecture_of(job);
    struct sampled_thread thread = {
        cpu,
        sample->registers,
        job->shape.register_mask,
        sample->stack,
        sample->chain,
        sample->stack.size >= job->shape.copy_size || job->record.raw.size >= FULL_RECORD,
        cpu->signs_addresses ? address_mask_of(&job->space) : UINT64_MAX,
        {judge_for_lane, lane, frame_size_for_lane}};
    while (thread.chain.left && cursor_u64(&thread.chain) != PERF_CONTEXT_USER)
        ;
    return unwinder_begin(&lane->unwinder, &thread, MAX_STACK_DEPTH - lane->depth);
}

enum object_kind mode_of_record(const struct record *record) {
    switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL:
        return OBJECT_KERNEL;
    case PERF_RECORD_MISC_HYPERVISOR:
        return OBJECT_HYPERVISOR;
    case PERF_RECORD_MISC_GUEST_KERNEL:
        return OBJECT_GUEST_KERNEL;
    case PERF_RECORD_MISC_GUEST_USER:
        return OBJECT_GUEST_USER;
    default:
        return OBJECT_USER;
    }
}

static void push_sampled_address(struct stack_builder *builder, struct lane *lane) {
    const struct record *record = &lane->job->record;
    struct address_view view = view_for(builder, lane, mode_of_record(record));
    push(builder, lane, &view, record->sample.address, false);
}

/* Then the sampled address is that of the interpreter, or of code that the chain names. */
static bool begins_in_a_runtime(struct cursor chain) {
    return cursor_u64(&chain) == PERF_CONTEXT_USER && is_listed_address(cursor_u64(&chain));
}

/* All but what is to be unwound. */
static void push_sample(struct stack_builder *builder, struct lane *lane) {
    struct stack_job *job = lane->job;
    const struct sample_record *sample = &job->record.sample;
    enum object_kind mode = mode_of_record(&job->record);
    make_room(builder, lane, 2 + sample->chain.left / 8 + sample->branches.left / 24);
    if (job->shape.has_address && !begins_in_a_runtime(sample->chain))
        push_sampled_address(builder, lane);
    bool has_lbr = sample->branches.left && job->shape.has_call_branches;
    bool unwinds = !has_lbr && architecture_of(job);
    struct chain_summary chain = push_chain(builder, lane, sample->chain, mode,
                                            has_lbr   ? 1
                                            : unwinds ? 0
                                                      : UINT32_MAX);
    if (unwinds) {
        job->first_unwound = mode == OBJECT_USER ? 0 : lane->depth;
    } else if (has_lbr) {
        /* Each branch is a call that has not returned; its source is the call itself. */
        for (struct cursor branches = sample->branches; branches.left; cursor_skip(&branches, 16))
            push(builder, lane, &lane->user, cursor_u64(&branches), false);
    } else if (chain.marks && chain.marks < CUT_CAUSES) {
        job->cut = chain.marks;
    } else if (!chain.user_addresses && sample->register_abi && job->shape.has_copy) {
        job->cut = CUT_OTHER_ARCH;
    } else if (chain.addresses == job->shape.kernel_depth) {
        job->cut = CUT_DEPTH_LIMIT;
    }
}

static void push_branches(struct stack_builder *builder, struct lane *lane) {
    struct cursor branches = lane->job->record.sample.branches;
    const struct mapping *image = &builder->kernel->image;
    struct address_view kernel = view_for(builder, lane, OBJECT_KERNEL);
    make_room(builder, lane, 1 + branches.left / 8);
    for (struct taken_branch branch; next_branch(&branches, &branch);) {
        for (int end = 0; end < 2; end++) {
            uint64_t address = end ? branch.from : branch.to;
            /* Old captures give the kernel a range that covers all. */
            bool is_kernel = address >> 63 || (address >> 31 == 1 && address >= image->start &&
                                               address < image->end &&
                                               !address_space_find(&lane->job->space, address));
            push(builder, lane, is_kernel ? &kernel : &lane->user, address, false);
        }
    }
}

static void begin_lane(struct stack_builder *builder, struct lane *lane, struct stack_job *job) {
    lane->job = job;
    lane->finder = &builder->finder;
    lane->depth = job->skid_candidates = 0;
    lane->user = view_for(builder, lane, OBJECT_USER);
    job->first_unwound = NOT_FOUND;
    job->cut = CUT_NONE;
    job->awaits_user_part = false;
    if (job->record.type == PERF_RECORD_SAMPLE) {
        (job->shape.lists_branches ? push_branches : push_sample)(builder, lane);
        return;
    }
    make_room(builder, lane, 1 + job->record.deferred.chain.left / 8);
    push_chain(builder, lane, job->record.deferred.chain, OBJECT_USER, UINT32_MAX);
}

static void end_unwinding(struct lane *lane) {
    if (lane->unwinder.depth)
        mark_if_skid(lane->job, lane->depth);
    lane->depth += lane->unwinder.depth;
    lane->job->cut = lane->unwinder.cut;
    lane->job->sp = lane->unwinder.stack.start;
}

static void unwind_lanes(struct stack_builder *builder, size_t lanes, place_list *new_places) {
    struct lane *active[LANES];
    size_t count = 0;
    for (struct lane *lane = builder->lanes; lane < builder->lanes + lanes; lane++) {
        if (lane->job->first_unwound == NOT_FOUND)
            continue;
        if (begin_unwinding(lane))
            active[count++] = lane;
        else
            end_unwinding(lane);
    }
    while (count) {
        for (size_t i = 0; i < count; i++) {
            struct lane *lane = active[i];
            const struct unwinder *unwinder = &lane->unwinder;
            uint32_t frame = lane->depth + unwinder->depth;
            make_room(builder, lane, frame + 1);
            if (builder->wants_addresses)
                lane->addresses.items[frame] = (struct frame_address){
                    unwinder->address, unwinder->is_return,
                    (uint32_t)(unwinder->registers.value[unwinder->architecture->sp] -
                               unwinder->stack.start)};
            find_site(&builder->finder, &lane->user, unwinder, &lane->places.items[frame],
                      &lane->site);
            unwinder_prefetch(unwinder, lane->site);
        }
        if (builder->finder.questions.count) {
            answer_questions(&builder->finder, new_places);
            for (size_t i = 0; i < count; i++)
                unwinder_prefetch(&active[i]->unwinder, active[i]->site);
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            struct unwinder *unwinder = &active[i]->unwinder;
            if (!unwinder_step(unwinder, active[i]->site)) {
                end_unwinding(active[i]);
                continue;
            }
            prefetch(
                cache_slot(&builder->finder, cache_key(unwinder->address, unwinder->is_return)));
            active[kept++] = active[i];
        }
        count = kept;
    }
}

static void end_lane(struct stack_builder *builder, struct lane *lane,
                     struct built_frames *frames) {
    if (!lane->depth && lane->job->record.type == PERF_RECORD_SAMPLE) {
        push_sampled_address(builder, lane);
        answer_questions(&builder->finder, &frames->new_places);
    }
    lane->job->first_frame = (uint32_t)frames->places.count;
    lane->job->depth = lane->depth;
    vector_append(&frames->places, lane->places.items, lane->depth);
    if (builder->wants_addresses)
        vector_append(&frames->addresses, lane->addresses.items, lane->depth);
}

/* Up to the stack copy, of which only some words are read. */
static void prefetch_record(const struct record *record) {
    enum { LINE = 64, MOST_BYTES = 1536 };
    if (record->type != PERF_RECORD_SAMPLE)
        return;
    size_t size = record->sample.stack.size ? (size_t)(record->sample.stack.data - record->raw.data)
                                            : record->raw.size;
    size = size + LINE < record->raw.size ? size + LINE : record->raw.size;
    prefetch_all(record->raw.data, size < MOST_BYTES ? size : MOST_BYTES);
}

void build_stacks(struct stack_builder *builder, struct stack_job *jobs, size_t count,
                  const struct kernel_maps *kernel, struct built_frames *frames) {
    enum { JOBS_AHEAD = 4 };
    builder->kernel = kernel;
    for (size_t next = 0; next < count;) {
        size_t lanes = 0;
        for (; next < count && lanes < LANES; next++) {
            if (next + JOBS_AHEAD < count)
                prefetch_record(&jobs[next + JOBS_AHEAD].record);
            if (has_stack(&jobs[next].record))
                begin_lane(builder, &builder->lanes[lanes++], &jobs[next]);
        }
        answer_questions(&builder->finder, &frames->new_places);
        unwind_lanes(builder, lanes, &frames->new_places);
        for (size_t i = 0; i < lanes; i++)
            end_lane(builder, &builder->lanes[i], frames);
    }
}
