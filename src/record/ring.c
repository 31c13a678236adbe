#include "record/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include "perfdata/container.h"
#include "perfdata/decode.h"
#include "record/stack_gaps.h"

bool ring_map(struct ring *ring, size_t size) {
    void *mapped = mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
                        ring->descriptor, 0);
    ring->page = mapped == MAP_FAILED ? NULL : mapped;
    ring->size = size;
    return ring->page;
}

void ring_unmap(struct ring *ring) {
    if (ring->page)
        munmap(ring->page, ring->size + (size_t)getpagesize());
    ring->page = NULL;
}

static void put_trimmed(const struct capture_info *info, struct gap_filler *filler,
                        struct bytes raw, byte_list *records) {
    struct record record;
    const struct sample_record *sample = &record.sample;
    if (!decode_record(info, raw, &record) || record.type != PERF_RECORD_SAMPLE ||
        !sample->stack.data) {
        put_bytes(records, raw.data, raw.size);
        return;
    }
    fill_gaps_near(filler, info, &record);
    size_t start = records->count, size = sample->stack.size & ~(size_t)7;
    put_bytes(records, raw.data, (size_t)(sample->stack_field - raw.data));
    put_u64(records, size);
    put_bytes(records, sample->stack.data, size);
    if (size)
        put_u64(records, size);
    put_bytes(records, sample->after_stack, (size_t)(raw.data + raw.size - sample->after_stack));
    end_record(records, start);
}

void ring_drain(const struct ring *ring, const struct capture_info *info, struct gap_filler *filler,
                byte_list *records) {
    const uint8_t *data = (const uint8_t *)ring->page + getpagesize();
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint8_t joined[UINT16_MAX];
    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        size_t offset = tail & (ring->size - 1), before_end = ring->size - offset;
        struct bytes raw = {data + offset,
                            ((const struct perf_event_header *)(data + offset))->size};
        if (raw.size > before_end) {
            memcpy(mempcpy(joined, raw.data, before_end), data, raw.size - before_end);
            raw.data = joined;
        }
        put_trimmed(info, filler, raw, records);
        tail += raw.size;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}
