#include "symbolize/stack_builder.h"

#include "symbolize/unwind/rule_book.h"
#include "symbolize/unwind/unwinder.h"
#include "x86/registers.h"

enum { CACHE_BITS = 16, DEFAULT_KERNEL_DEPTH = 127 };

void stack_builder_init(struct stack_builder *builder, struct modules *modules) {
    *builder = (struct stack_builder){.modules = modules,
                                      .cache = allocate(1 << CACHE_BITS, sizeof *builder->cache),
                                      .frames = allocate(MAX_STACK_DEPTH, sizeof *builder->frames)};
}

void stack_builder_deinit(struct stack_builder *builder) {
    address_space_release(builder->kernel_space);
    free(builder->cache);
    free(builder->frames);
}

static struct cached_address *slot_of(const struct stack_builder *builder, uint64_t address) {
    return &builder->cache[address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

/* The kernel's image is never remapped, so its addresses need no generation of their own. */
static uint32_t generation_of(const struct stack_builder *builder, enum object_kind mode) {
    const struct address_space *space =
        mode == OBJECT_USER ? builder->process->space : builder->kernel_space;
    return mode != OBJECT_USER && mode != OBJECT_KERNEL ? UINT32_MAX - 1
           : space                                      ? space->generation
                                                        : UINT32_MAX - (mode == OBJECT_USER);
}

static const struct mapping *mapping_at(const struct stack_builder *builder, enum object_kind mode,
                                        uint64_t address, bool *may_cache) {
    const struct mapping *found = NULL, *image = &builder->kernel_image;
    if (mode == OBJECT_USER)
        found = address_space_find(builder->process->space, address);
    else if (mode == OBJECT_KERNEL && !(found = address_space_find(builder->kernel_space, address)))
        found = address >= image->start && address < image->end ? image : NULL;
    *may_cache = found;
    return found || mode != OBJECT_USER
               ? found
               : address_space_find(builder->process->before_exec, address);
}

static location_id locate_unmapped(struct stack_builder *builder, enum object_kind mode,
                                   uint64_t address) {
    enum object_kind kind = mode == OBJECT_USER ? OBJECT_UNMAPPED : mode;
    if (!builder->unmapped[kind])
        builder->unmapped[kind] = modules_unmapped(builder->modules, kind);
    return locations_add(
        builder->modules->locations,
        (struct location){address, modules_object(builder->modules, builder->unmapped[kind]), 0});
}

static void remember(struct stack_builder *builder, enum object_kind mode, uint64_t address,
                     const struct site *site) {
    if (site->until == UINT64_MAX)
        *slot_of(builder, address) = (struct cached_address){address, generation_of(builder, mode),
                                                             site->location, site->rule};
}

static __attribute__((noinline)) location_id locate_slowly(struct stack_builder *builder,
                                                           enum object_kind mode, uint64_t address,
                                                           bool is_return) {
    bool may_cache;
    const struct mapping *mapping = mapping_at(builder, mode, address - is_return, &may_cache);
    if (!mapping)
        return locate_unmapped(builder, mode, address);
    const struct site *site =
        modules_site(builder->modules, mapping->module,
                     mapping_offset(mapping, address - is_return), builder->time);
    if (may_cache)
        remember(builder, mode, address - is_return, site);
    return site->location;
}

static inline void push(struct stack_builder *builder, enum object_kind mode, uint32_t generation,
                        uint64_t address, bool is_return) {
    const struct cached_address *slot = slot_of(builder, address - is_return);
    location_id location = slot->address == address - is_return && slot->generation == generation
                               ? slot->location
                               : locate_slowly(builder, mode, address, is_return);
    if (builder->depth < MAX_STACK_DEPTH)
        builder->frames[builder->depth++] = (struct stack_frame){address, location, is_return};
    else
        builder->cut = CUT_DEPTH_LIMIT;
}

static void push_exact(struct stack_builder *builder, enum object_kind mode, uint64_t address) {
    push(builder, mode, generation_of(builder, mode), address, false);
}

/* Precise events sample a little before the interrupt that starts the chain. */
static void drop_if_skid(struct stack_builder *builder) {
    struct modules *modules = builder->modules;
    location_id sampled = builder->frames[0].location, interrupted = builder->frames[1].location;
    if (sampled == interrupted ||
        (modules->locations->all.items[sampled].object ==
             modules->locations->all.items[interrupted].object &&
         modules_symbol_start(modules, sampled) == modules_symbol_start(modules, interrupted)))
        builder->depth = 1;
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
                builder->cookie = cursor_u64(&chain);
                builder->awaits_user_part = !chain.failed;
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
        if (!summary.addresses++ && builder->depth == 2)
            drop_if_skid(builder);
        is_return = true;
    }
    return summary;
}

void append_deferred_chain(struct stack_builder *builder, struct cursor chain) {
    push_chain(builder, chain, OBJECT_USER, UINT32_MAX);
}

static __attribute__((noinline)) struct code_site
visit_slowly(struct stack_builder *builder, uint64_t address, location_id *location) {
    bool may_cache;
    const struct mapping *mapping = mapping_at(builder, OBJECT_USER, address, &may_cache);
    if (!mapping || !mapping->is_executable)
        return (struct code_site){CODE_UNMAPPED, NULL};
    struct site *site = modules_site(builder->modules, mapping->module,
                                     mapping_offset(mapping, address), builder->time);
    struct rule_book *rules = module_rules(mapping->module, &builder->modules->sources);
    if (rules && !site->has_rule)
        site->rule = rule_book_find(rules, site->offset);
    site->has_rule = true;
    if (may_cache)
        remember(builder, OBJECT_USER, address, site);
    *location = site->location;
    return (struct code_site){
        rules || mapping->module->kind == OBJECT_JIT ? CODE_KNOWN : CODE_NO_BINARY, site->rule};
}

static struct code_site visit(void *context, uint64_t address, bool is_return) {
    struct stack_builder *builder = context;
    const struct cached_address *slot = slot_of(builder, address - is_return);
    location_id location = slot->location;
    struct code_site site = {CODE_KNOWN, slot->rule};
    if (slot->address != address - is_return || !slot->rule ||
        slot->generation != generation_of(builder, OBJECT_USER))
        site = visit_slowly(builder, address - is_return, &location);
    if (site.kind == CODE_UNMAPPED)
        return site;
    builder->frames[builder->depth++] = (struct stack_frame){address, location, is_return};
    if (builder->depth == 2 && !is_return)
        drop_if_skid(builder);
    return site;
}

bool can_unwind(const struct capture_info *info, const struct perf_event_attr *attr) {
    /* A capture that was cut off names no architecture, but x86-64 has its own register set. */
    bool is_x86_64 = info->arch ? !strcmp(info->arch, "x86_64")
                                : (attr->sample_regs_user & ~0xe00ULL) == X86_SAMPLED_REGISTERS;
    return is_x86_64 && !info->swapped && attr->sample_type & PERF_SAMPLE_STACK_USER &&
           attr->sample_type & PERF_SAMPLE_REGS_USER;
}

static void push_unwound(struct stack_builder *builder, const struct perf_event_attr *attr,
                         const struct sample_record *sample) {
    builder->cut = unwind_stack(sample, attr->sample_regs_user, MAX_STACK_DEPTH - builder->depth,
                                (struct unwind_visitor){visit, builder});
}

/* Each branch is a call that has not returned; its source is the call instruction itself. */
static void push_branches(struct stack_builder *builder, struct cursor branches) {
    while (branches.left) {
        push_exact(builder, OBJECT_USER, cursor_u64(&branches));
        cursor_skip(&branches, 16);
    }
}

static enum object_kind mode_of_record(const struct record *record) {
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

void build_stack(struct stack_builder *builder, const struct record *record) {
    const struct perf_event_attr *attr =
        &builder->modules->sources.info->events.items[record->event].attr;
    const struct sample_record *sample = &record->sample;
    enum object_kind mode = mode_of_record(record);
    if (mode == OBJECT_USER && builder->process->before_exec &&
        address_space_find(builder->process->space, sample->address)) {
        address_space_release(builder->process->before_exec);
        builder->process->before_exec = NULL;
    }
    builder->depth = 0;
    builder->cut = CUT_NONE;
    builder->awaits_user_part = false;
    if (attr->sample_type & PERF_SAMPLE_IP)
        push_exact(builder, mode, sample->address);
    bool has_lbr =
        sample->branches.left && attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
    bool unwinds = !has_lbr && sample->register_abi == PERF_SAMPLE_REGS_ABI_64 &&
                   can_unwind(builder->modules->sources.info, attr);
    struct chain_summary chain = push_chain(builder, sample->chain, mode,
                                            has_lbr   ? 1
                                            : unwinds ? 0
                                                      : UINT32_MAX);
    builder->first_unwound = !unwinds ? NOT_FOUND : mode == OBJECT_USER ? 0 : builder->depth;
    if (has_lbr)
        push_branches(builder, sample->branches);
    else if (unwinds)
        push_unwound(builder, attr, sample);
    else if (!chain.user_addresses && sample->register_abi &&
             attr->sample_type & PERF_SAMPLE_STACK_USER)
        builder->cut = CUT_OTHER_ARCH;
    else if (chain.addresses ==
             (attr->sample_max_stack ? attr->sample_max_stack : DEFAULT_KERNEL_DEPTH))
        builder->cut = CUT_DEPTH_LIMIT;
    if (!builder->depth)
        push_exact(builder, mode, sample->address);
}
