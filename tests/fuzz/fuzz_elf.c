/* The input is a binary, and its bytes also serve as the stack that its rules unwind. */
#include "fuzz.h"

#include "binary/rule_book.h"
#include "unwind/unwinder.h"
#include "x86/registers.h"

enum { STRIDE = 13, LAST_OFFSET = 4096, MOST_FRAMES = 4 };

static void unwind_from(struct rule_book *book, struct bytes stack, uint64_t offset) {
    const struct architecture *cpu = &x86_64_architecture;
    uint64_t registers[17] = {[6] = 0x7040, 0x7000, offset};
    struct sampled_thread thread = {
        cpu, cursor_over((struct bytes){(const uint8_t *)registers, sizeof registers}, false),
        cpu->sampled, stack};
    struct unwinder unwinder;
    for (bool has_more = unwinder_begin(&unwinder, &thread, MOST_FRAMES); has_more;) {
        struct unwind_rule rule;
        uint64_t place = unwinder.address % LAST_OFFSET;
        bool has_rule = rule_book_find(book, cpu, place, &rule) ||
                        rule_book_find_elsewhere(book, cpu, place, &rule);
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
