/* The verdict on a cache line, from the bytes that each thread was seen to use. */
#include "aggregate/c2c/cache_lines.h"

struct thread_use {
    int32_t tid, cpu; /* the idle threads share tid 0, so the CPU tells them apart */
    byte_mask used, written;
};

/* Hardware does not say how wide an access is. */
byte_mask bytes_touched(const struct cache_lines *lines, const struct touch *touch) {
    unsigned size = touch->access->size ? touch->access->size : 1;
    return (size < 128 ? ((byte_mask)1 << size) - 1 : ~(byte_mask)0)
           << offset_in_line(lines, touch);
}

/* Time samples are sparse: that a thread was not seen on bytes shows little if few were seen there.
 */
static byte_mask often_touched(const struct cache_lines *lines, const struct cache_line *line) {
    enum { LEAST_SAMPLES = 5 };
    uint64_t samples[8 * sizeof(byte_mask)] = {0};
    byte_mask often = 0;
    vector_each (touch, &line->touches)
        samples[offset_in_line(lines, touch)] += touch->entry->weight.samples;
    vector_each (touch, &line->touches)
        if (!lines->is_estimate || samples[offset_in_line(lines, touch)] >= LEAST_SAMPLES)
            often |= bytes_touched(lines, touch);
    return often;
}

void judge_line(const struct cache_lines *lines, struct cache_line *line) {
    TABLE(struct thread_use) threads = {0};
    unsigned allowed = lines->is_estimate ? 0 : ACCESS_FALSE_SHARING | ACCESS_TRUE_SHARING;
    line->is_inferred = !lines->is_estimate && !line->tallies.of[TALLY_STORES];
    tally_set writes =
        TALLY(STORES) | TALLY(LOCKED) | (line->is_inferred ? TALLY_HITMS | TALLY_PEERS : 0);
    vector_each (touch, &line->touches) {
        struct thread_use key = {context_number(touch->context, ATTRIBUTE_TID),
                                 context_number(touch->context, ATTRIBUTE_TID)
                                     ? 0
                                     : context_number(touch->context, ATTRIBUTE_CPU)};
        struct thread_use *thread = table_get(&threads, &key, 2 * sizeof(int32_t));
        thread->used |= bytes_touched(lines, touch);
        thread->written |= touch->tallies & writes ? bytes_touched(lines, touch) : 0;
        allowed |= touch->access->flags;
    }
    byte_mask used = 0, used_by_several = 0, written = 0;
    vector_each (thread, &threads) {
        used_by_several |= used & thread->used;
        used |= thread->used;
        written |= thread->written;
    }
    if (allowed & ACCESS_TRUE_SHARING)
        line->truly_shared = used_by_several & written;
    written &= often_touched(lines, line);
    vector_each (thread, &threads)
        if (allowed & ACCESS_FALSE_SHARING && written & ~thread->used)
            line->falsely_shared |= thread->used | (written & ~thread->used);
    line->threads = threads.count;
    table_deinit(&threads);
}
