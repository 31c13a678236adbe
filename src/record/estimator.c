#include "record/estimator.h"

enum { LONGEST_DECODED = 256 << 10, BEYOND_AN_UNNAMED_SAMPLE = 4096 };

static struct access_recipe work_out(struct mapped_object *mapped,
                                     const struct name_sources *sources, uint64_t offset) {
    struct binary *binary = mapped_object_binary(mapped, sources);
    uint64_t address;
    if (!binary || !binary_address(binary, offset, &address))
        return (struct access_recipe){TOUCHES_UNDECIDED};
    const struct symbol *function = binary_symbol(binary, address);
    uint64_t start = function ? function->start : binary_function(binary, address).start;
    uint64_t size = (function ? function->end : address + BEYOND_AN_UNNAMED_SAMPLE) - start;
    struct bytes code = code_at(binary_segment(binary, start), start);
    if (!start || size > LONGEST_DECODED)
        return (struct access_recipe){TOUCHES_UNDECIDED};
    code.size = code.size < size ? code.size : size;
    return decode_access(code, address - start);
}

static struct access_recipe recipe_for(struct estimator *estimator, const struct record *record) {
    const struct sample_record *sample = &record->sample;
    const struct mapping *code =
        address_space_find(symbolizer_space(estimator->symbolizer, record->pid), sample->address);
    if (!code || sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        return (struct access_recipe){TOUCHES_UNDECIDED};
    size_t count = estimator->known.count;
    struct known_access key = {.offset = mapping_offset(code, sample->address),
                               .mapped = code->mapped};
    struct known_access *known =
        table_get(&estimator->known, &key, offsetof(struct known_access, recipe));
    if (count < estimator->known.count)
        known->recipe = work_out(code->mapped, &symbolizer_registry(estimator->symbolizer)->sources,
                                 key.offset);
    return known->recipe;
}

void estimate_access(struct estimator *estimator, struct record *record) {
    struct sample_record *sample = &record->sample;
    struct access_recipe recipe = recipe_for(estimator, record);
    sample->data = (struct data_access){.source = PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |
                                                  PERF_MEM_S(TLB, NA)};
    if (recipe.kind != TOUCHES_MEMORY) {
        sample->data.source |= recipe.kind == TOUCHES_NOTHING ? PERF_MEM_OP_EXEC : PERF_MEM_OP_NA;
        return;
    }
    struct registers registers;
    registers_of_sample(&registers, &x86_64_architecture, sample->registers,
                        x86_64_architecture.sampled);
    sample->address -= recipe.length;
    sample->data.address = access_address(&recipe, &registers);
    sample->data.weight = recipe.size;
    sample->data.source |= (recipe.reads ? PERF_MEM_OP_LOAD : 0) |
                           (recipe.writes ? PERF_MEM_OP_STORE : 0) |
                           (recipe.is_locked ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

void estimator_deinit(struct estimator *estimator) {
    table_deinit(&estimator->known);
}
