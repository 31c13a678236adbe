/* For fuzz_elf: Go's table, in the layout of 1.20, for one function with an inlined call. */
#include <stddef.h>
#include <stdint.h>

enum { SIZE = 120 };

static void code(void) {
    __asm__ volatile("push %rbp; mov %rsp, %rbp; .fill 120, 1, 0x90; pop %rbp");
}

static const struct table {
    uint32_t magic;
    uint8_t padding[2], address_unit, word_size;
    uint64_t counts[3], places[5];
    char names[24];
    uint32_t units[1];
    char files[8];
    uint8_t series[16];
    uint32_t index[4], function[18], call[4];
} table = {0xfffffff1,
           {0},
           1,
           8,
           {1, 1},
           {offsetof(struct table, names), offsetof(struct table, units),
            offsetof(struct table, files), offsetof(struct table, series),
            offsetof(struct table, index)},
           "main.f\0main.g[int]",
           {0},
           "main.go",
           {0, /* sizes and lines */ 2, 1, 16, SIZE, 0, /* files */ 2, SIZE, 0, /* calls */ 0, 30,
            2, SIZE, 0},
           {0, 16, SIZE},
           {[4] = 1, 6, 1, 3, [10] = 4 << 24, [13] = 9},
           {0, 7, 2}};

__attribute__((section(".noptrdata"))) const void *module[41] = {
    &table, table.names, [20] = code, (char *)code + SIZE, code, [40] = table.call};
