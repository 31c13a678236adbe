#include "record/stack_gaps.h"

#include <unistd.h>

#include "base/remote.h"

enum { PAGES_EACH_WAY = 32 };

/* False if the first cannot be read. */
static bool read_pages(int32_t tid, uint64_t first, int64_t step) {
    char byte;
    int count = 0;
    while (count < PAGES_EACH_WAY &&
           read_remote_fully(tid, first + (uint64_t)(count * step), &byte, 1))
        count++;
    return count;
}

void fill_gaps_near(struct gap_filler *filler, const struct capture_info *info,
                    const struct record *record) {
    const struct perf_event_attr *attr = &info->events.items[record->event].attr;
    const struct architecture *architecture = filler->architecture;
    if (!architecture || record->sample.stack.size >= attr->sample_stack_user)
        return;
    struct registers registers;
    registers_of_sample(&registers, architecture, record->sample.registers, attr->sample_regs_user);
    uint64_t gap = registers.value[architecture->sp] + record->sample.stack.size,
             key = gap ^ (uint32_t)record->pid;
    uint64_t *tried = &filler->tried[hash_key(&key, sizeof key) % COUNT_OF(filler->tried)];
    int64_t page = getpagesize();
    if (*tried == key || gap % (uint64_t)page)
        return;
    *tried = key;
    if (read_pages(record->tid, gap, page))
        read_pages(record->tid, gap - (uint64_t)page, -page);
}
