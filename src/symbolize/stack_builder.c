#include "symbolize/stack_builder.h"

#include "binary/architectures.h"
#include "unwind/unwinder.h"

enum { CACHE_BITS = 15, DEFAULT_KERNEL_DEPTH = 127 };
/* Generations that no address space has. The first is for the kernel's image by itself. */
enum { KERNEL_IMAGE_ONLY = UINT32_MAX, NEVER_CACHED = UINT32_MAX - 1 };

struct cached_address {
    uint64_t address;
    uint32_t generation; /* of the address space; 0 marks a free slot */
    uint32_t place;
    const struct unwind_rule *rule; /* set only for code whose rule has been found */
};

struct known_place {
    struct place place;
    const struct unwind_rule *rule;
    enum code_kind kind; /* CODE_UNMAPPED until its rule has been sought */
};

struct stack_builder {
    const struct name_sources *sources;
    bool wants_addresses;
    TABLE(struct known_place) places;
    struct interner rules; /* few differ, so sharing them keeps them in the CPU's cache */

    /* The stack being built. */
    struct stack_job *job;
    const struct kernel_maps *kernel;
    struct built_frames *built;
    uint32_t *frames;
    struct frame_address *addresses;
    uint32_t depth, user_generation;

    struct cached_address cache[1 << CACHE_BITS];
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
        attr->sample_type & PERF_SAMPLE_IP,
        has_copy,
        attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK};
}

struct stack_builder *stack_builder_create(const struct name_sources *sources,
                                           bool wants_addresses) {
    struct stack_builder *builder = allocate(1, sizeof *builder);
    builder->sources = sources;
    builder->wants_addresses = wants_addresses;
    return builder;
}

void stack_builder_destroy(struct stack_builder *builder) {
    if (!builder)
        return;
    table_deinit(&builder->places);
    interner_deinit(&builder->rules);
    free(builder);
}

static struct cached_address *slot_of(struct stack_builder *builder, uint64_t address) {
    return &builder->cache[address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

static uint32_t generation_of(const struct stack_builder *builder, enum object_kind mode) {
    if (mode == OBJECT_KERNEL)
        return builder->kernel->space.generation ? builder->kernel->space.generation
                                                 : KERNEL_IMAGE_ONLY;
    return mode == OBJECT_USER ? builder->user_generation : NEVER_CACHED;
}

static const struct mapping *mapping_at(const struct stack_builder *builder, enum object_kind mode,
                                        uint64_t address, bool *may_cache) {
    const struct mapping *found = NULL, *image = &builder->kernel->image;
    if (mode == OBJECT_USER)
        found = address_space_find(&builder->job->space, address);
    else if (mode == OBJECT_KERNEL &&
             !(found = address_space_find(&builder->kernel->space, address)))
        found = address >= image->start && address < image->end ? image : NULL;
    *may_cache = found;
    return found || mode != OBJECT_USER ? found
                                        : address_space_find(&builder->job->before_exec, address);
}

static uint32_t number_of(struct stack_builder *builder, struct place place) {
    size_t known = builder->places.count;
    uint32_t number = table_intern(&builder->places, &(struct known_place){place}, sizeof place);
    if (number == known)
        vector_push(&builder->built->new_places, place);
    return number;
}

static void remember(struct stack_builder *builder, enum object_kind mode, uint64_t address,
                     uint32_t place) {
    *slot_of(builder, address) = (struct cached_address){address, generation_of(builder, mode),
                                                         place, builder->places.items[place].rule};
}

static __attribute__((noinline)) uint32_t locate_slowly(struct stack_builder *builder,
                                                        enum object_kind mode, uint64_t address,
                                                        bool is_return) {
    bool may_cache;
    const struct mapping *mapping = mapping_at(builder, mode, address - is_return, &may_cache);
    if (!mapping)
        return number_of(
            builder, (struct place){address, NULL, mode == OBJECT_USER ? OBJECT_UNMAPPED : mode});
    uint32_t place = number_of(
        builder, (struct place){mapping_offset(mapping, address - is_return), mapping->mapped});
    if (may_cache)
        remember(builder, mode, address - is_return, place);
    return place;
}

static inline void add_frame(struct stack_builder *builder, uint32_t place, uint64_t address,
                             bool is_return) {
    if (builder->addresses)
        builder->addresses[builder->depth] = (struct frame_address){address, is_return};
    builder->frames[builder->depth++] = place;
}

static inline void push(struct stack_builder *builder, enum object_kind mode, uint32_t generation,
                        uint64_t address, bool is_return) {
    const struct cached_address *slot = slot_of(builder, address - is_return);
    uint32_t place = slot->address == address - is_return && slot->generation == generation
                         ? slot->place
                         : locate_slowly(builder, mode, address, is_return);
    if (builder->depth < MAX_STACK_DEPTH)
        add_frame(builder, place, address, is_return);
    else
        builder->job->cut = CUT_DEPTH_LIMIT;
}

static void push_exact(struct stack_builder *builder, enum object_kind mode, uint64_t address) {
    push(builder, mode, generation_of(builder, mode), address, false);
}

/* Precise events sample a little before the interrupt that starts the chain. */
static void mark_if_skid(struct stack_builder *builder) {
    if (builder->depth != 2 + builder->job->skid_candidates)
        return;
    if (builder->depth == 2 && builder->frames[0] == builder->frames[1])
        builder->depth = 1;
    else
        builder->job->skid_candidates++;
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
};

/* The first address of each context is where it was interrupted; the rest are return addresses. */
static struct chain_summary push_chain(struct stack_builder *builder, struct cursor chain,
                                       enum object_kind mode, uint32_t most_in_user_mode) {
    struct chain_summary summary = {0};
    uint32_t generation = generation_of(builder, mode);
    for (bool is_return = false; chain.left;) {
        uint64_t address = cursor_u64(&chain);
        if (__builtin_expect(address >= PERF_CONTEXT_MAX, 0)) {
            if (address == CONTEXT_USER_DEFERRED) {
                builder->job->cookie = cursor_u64(&chain);
                builder->job->awaits_user_part = !chain.failed;
                break;
            }
            mode = mode_of_context(address, mode);
            generation = generation_of(builder, mode);
            is_return = false;
            continue;
        }
        if (mode == OBJECT_USER && summary.user_addresses++ == most_in_user_mode)
            break;
        push(builder, mode, generation, address, is_return && address);
        if (!summary.addresses++)
            mark_if_skid(builder);
        is_return = true;
    }
    return summary;
}

static __attribute__((noinline)) struct code_site visit_slowly(struct stack_builder *builder,
                                                               uint64_t address, uint32_t *place) {
    bool may_cache;
    const struct mapping *mapping = mapping_at(builder, OBJECT_USER, address, &may_cache);
    if (!mapping || !mapping->is_executable)
        return (struct code_site){CODE_UNMAPPED, NULL};
    *place = number_of(builder, (struct place){mapping_offset(mapping, address), mapping->mapped});
    struct known_place *known = &builder->places.items[*place];
    if (known->kind == CODE_UNMAPPED) {
        struct unwind_rule rule;
        enum rule_search found =
            mapped_object_rule(mapping->mapped, builder->sources, builder->job->shape.architecture,
                               known->place.offset, &rule);
        known->kind = found == RULE_WITHOUT_BINARY ? CODE_NO_BINARY : CODE_KNOWN;
        if (found == RULE_FOUND)
            known->rule = (const void *)text_of(
                &builder->rules,
                intern_bytes(&builder->rules, (const char *)&rule, rule_size(&rule)));
    }
    if (may_cache)
        remember(builder, OBJECT_USER, address, *place);
    return (struct code_site){known->kind, known->rule};
}

static inline struct code_site visit(void *context, uint64_t address, bool is_return) {
    struct stack_builder *builder = context;
    const struct cached_address *slot = slot_of(builder, address - is_return);
    uint32_t place = slot->place;
    struct code_site site = {CODE_KNOWN, slot->rule};
    if (slot->address != address - is_return || !slot->rule ||
        slot->generation != builder->user_generation)
        site = visit_slowly(builder, address - is_return, &place);
    if (site.kind == CODE_UNMAPPED)
        return site;
    add_frame(builder, place, address, is_return);
    if (!is_return)
        mark_if_skid(builder);
    return site;
}

static void push_unwound(struct stack_builder *builder) {
    struct stack_job *job = builder->job;
    const struct sample_record *sample = &job->record.sample;
    struct thread_state thread = {job->shape.architecture, sample->registers,
                                  job->shape.register_mask, sample->stack, sample->chain};
    while (thread.chain.left && cursor_u64(&thread.chain) != PERF_CONTEXT_USER)
        ;
    job->cut = unwind_stack(&thread, MAX_STACK_DEPTH - builder->depth,
                            (struct unwind_visitor){visit, builder});
}

/* Each branch is a call that has not returned; its source is the call instruction itself. */
static void push_branches(struct stack_builder *builder, struct cursor branches) {
    while (branches.left) {
        push_exact(builder, OBJECT_USER, cursor_u64(&branches));
        cursor_skip(&branches, 16);
    }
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

static void push_sample(struct stack_builder *builder) {
    struct stack_job *job = builder->job;
    const struct sample_record *sample = &job->record.sample;
    enum object_kind mode = mode_of_record(&job->record);
    if (job->shape.has_address)
        push_exact(builder, mode, sample->address);
    bool has_lbr = sample->branches.left && job->shape.has_call_branches;
    bool unwinds =
        !has_lbr && sample->register_abi == PERF_SAMPLE_REGS_ABI_64 && job->shape.architecture;
    struct chain_summary chain = push_chain(builder, sample->chain, mode,
                                            has_lbr   ? 1
                                            : unwinds ? 0
                                                      : UINT32_MAX);
    job->first_unwound = !unwinds ? NOT_FOUND : mode == OBJECT_USER ? 0 : builder->depth;
    if (has_lbr)
        push_branches(builder, sample->branches);
    else if (unwinds)
        push_unwound(builder);
    else if (!chain.user_addresses && sample->register_abi && job->shape.has_copy)
        job->cut = CUT_OTHER_ARCH;
    else if (chain.addresses == job->shape.kernel_depth)
        job->cut = CUT_DEPTH_LIMIT;
    if (!builder->depth)
        push_exact(builder, mode, sample->address);
}

void build_stack(struct stack_builder *builder, struct stack_job *job,
                 const struct kernel_maps *kernel, struct built_frames *frames) {
    size_t first = frames->places.count;
    builder->job = job;
    builder->kernel = kernel;
    builder->built = frames;
    builder->frames = vector_reserve(&frames->places, first + MAX_STACK_DEPTH) + first;
    if (builder->wants_addresses)
        builder->addresses = vector_reserve(&frames->addresses, first + MAX_STACK_DEPTH) + first;
    builder->depth = 0;
    builder->user_generation = job->space.generation ? job->space.generation : NEVER_CACHED;
    job->skid_candidates = 0;
    job->cut = CUT_NONE;
    job->awaits_user_part = false;
    if (job->record.type == PERF_RECORD_SAMPLE)
        push_sample(builder);
    else
        push_chain(builder, job->record.deferred.chain, OBJECT_USER, UINT32_MAX);
    job->first_frame = (uint32_t)first;
    job->depth = builder->depth;
    frames->places.count += builder->depth;
    frames->addresses.count = builder->wants_addresses ? frames->places.count : 0;
}

/* Each frame's place depends on the last one's, so cold bytes would be waited for in turn. */
void prefetch_stack(const struct stack_job *job) {
    enum { LINE = 64, MOST_BYTES = 1536 };
    const struct sample_record *sample = &job->record.sample;
    if (job->record.type != PERF_RECORD_SAMPLE)
        return;
    size_t size = sample->stack.size
                      ? (size_t)(sample->stack.data - job->record.raw.data) + sample->stack.size
                      : job->record.raw.size;
    for (size_t at = 0; at < size && at < MOST_BYTES; at += LINE)
        __builtin_prefetch(job->record.raw.data + at);
}
