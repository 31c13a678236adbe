#include "runtimes/goroutine.h"

#include "base/remote.h"
#include "binary/go_table.h"

enum { WORD = sizeof(uint64_t), LARGEST_STACK = 32 << 10 };

static bool frame_before(const struct go_program *go, uint64_t address, struct go_frame *frame) {
    return address > go->text.start && address < go->text.end &&
           go_table_frame(binary_go_table(go->binary), address - 1 - go->bias, frame);
}

static uint64_t word_at(struct bytes stack, size_t place) {
    struct cursor word = cursor_at(cursor_over(stack, false), place, WORD);
    return cursor_u64(&word);
}

size_t find_call_of_c(struct go_program *go, uint64_t sampled, struct bytes stack) {
    struct go_frame frame;
    if (frame_before(go, sampled + 1, &frame))
        return SIZE_MAX;
    for (size_t place = 0; place + 3 * WORD <= stack.size; place += WORD) {
        uint64_t word = word_at(stack, place);
        if (frame_before(go, word, &frame) && !strcmp(frame.name, "runtime.asmcgocall")) {
            go->after_call = word;
            return place;
        }
    }
    return SIZE_MAX;
}

/* At `saved` lie the depth of the goroutine's stack, and the goroutine, which has its bounds. */
static bool read_from(const struct go_program *go, struct bytes stack, size_t call, size_t saved,
                      runtime_reading *reading) {
    uint64_t depth = word_at(stack, saved), address = word_at(stack, call),
             top =
                 depth < UINT32_MAX ? remote_word(go->pid, word_at(stack, saved + WORD) + WORD) : 0;
    uint8_t bytes[LARGEST_STACK];
    struct bytes own = {bytes, depth < sizeof bytes ? depth : sizeof bytes};
    reading->count = 0;
    vector_push(reading, call + WORD);
    if (!top || !read_remote_fully(go->pid, top - depth, bytes, own.size))
        return false;
    struct go_frame frame;
    for (size_t place = 0; frame_before(go, address, &frame) && frame.size >= 0; place += WORD) {
        if (frame.is_top || (frame.sets_sp && place))
            return frame.is_top;
        place += (size_t)frame.size;
        vector_push(reading, address = word_at(own, place));
    }
    return false;
}

/* Older versions leave room for five arguments first. */
bool read_goroutine(const struct go_program *go, struct bytes stack, size_t call,
                    runtime_reading *reading) {
    return read_from(go, stack, call, call + WORD, reading) ||
           read_from(go, stack, call, call + 6 * WORD, reading);
}

bool splice_goroutine(const struct go_program *go, const runtime_reading *reading,
                      struct native_stack native, frame_list *joined) {
    uint32_t last = 0;
    while (last < native.depth && native.frames[last].address != go->after_call)
        last++;
    if (last == native.depth || native.frames[last].height != reading->items[0])
        return false;
    joined->count = 0;
    vector_append(joined, native.frames, last + 1);
    for (size_t i = 1; i < reading->count; i++)
        vector_push(joined, (struct frame_address){reading->items[i], true});
    return true;
}
