/* The input is a binary, and its bytes also serve as the stack that its rules unwind. */
#include "fuzz.h"

#include "aarch64/architecture.h"
#include "binary/rule_book.h"
#include "unwind/unwinder.h"
#include "x86/registers.h"

enum { STRIDE = 13, LAST_OFFSET = 4096, MOST_FRAMES = 4, STACK = 0x7000 };
static const struct architecture *const CPUS[] = {&x86_64_architecture, &i386_architecture,
                                                  &aarch64_architecture};

static enum call_verdict judge(void *book, uint64_t return_address, uint64_t callee) {
    struct call_site site =
        rule_book_call_site(book, (struct rule_query){CPUS[callee % COUNT_OF(CPUS)],
                                                      return_address % LAST_OFFSET, true});
    bool is_call = site.reach.ranges.count;
    vector_deinit(&site.reach.ranges);
    return is_call ? CALL_LEADS_HERE : CALL_CANNOT_LEAD_HERE;
}

static uint32_t frame_size(void *book) {
    return rule_book_frame_size(book, (struct rule_query){*CPUS, LAST_OFFSET / 4, true});
}

static void unwind_from(struct rule_book *book, struct bytes stack, uint64_t offset) {
    const struct architecture *cpu = CPUS[offset % COUNT_OF(CPUS)];
    uint64_t registers[MOST_REGISTERS], *next = registers;
    for (unsigned bit = 0; bit < 64; bit++)
        if (cpu->sampled >> bit & 1)
            *next++ = cpu->number_of_bit[bit] == cpu->ip   ? offset
                      : cpu->number_of_bit[bit] == cpu->sp ? STACK
                                                           : STACK + 64;
    struct sampled_thread thread = {
        .architecture = cpu,
        .registers =
            cursor_over((struct bytes){(const uint8_t *)registers, sizeof registers}, false),
        .register_mask = cpu->sampled,
        .stack = stack,
        .address_mask = UINT64_MAX,
        .calls = {judge, book, frame_size}};
    struct unwinder unwinder;
    for (bool has_more = unwinder_begin(&unwinder, &thread, MOST_FRAMES); has_more;) {
        struct unwind_rule rule;
        struct rule_query query = {cpu, unwinder.address % LAST_OFFSET, unwinder.is_return};
        bool has_rule =
            rule_book_find(book, query, &rule) || rule_book_find_elsewhere(book, query, &rule);
        has_more =
            unwinder_step(&unwinder, (struct code_site){CODE_KNOWN, has_rule ? &rule : NULL});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct elf_file file;
    if (!size || !elf_file_adopt(&file, memcpy(allocate(size, 1), data, size), size))
        return -1;
    struct search search = {.options.symfs = "/dev/null"};
    struct binary *binary = binary_adopt(file, "/input", &search);
    struct rule_book *book = rule_book_open(binary);
    source_frames frames = {0};
    for (uint64_t offset = 0, address; offset < LAST_OFFSET; offset += STRIDE) {
        if (!binary_address(binary, offset, &address))
            continue;
        binary_frames(binary, address, offset, DETAIL_LINES, &frames);
        binary_variable(binary, address);
        unwind_from(book, (struct bytes){data, size}, offset);
    }
    vector_deinit(&frames);
    rule_book_close(book);
    binary_close(binary);
    return 0;
}
