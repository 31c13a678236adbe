#include "runtimes/python.h"

#include "base/remote.h"

/* Reading takes the workload's CPU, so it has bounds. */
enum { MOST_FRAMES = 1024, MOST_THREADS = 4096, PAGE = 4096 };
enum { OWNED_BY_LOOP = 3, REFERENCE_TAGS = 3 };
/* In the record that a call of the loop keeps on the native stack, before 3.13. */
enum { LOOP_FRAME_IN_11 = 8, LOOP_CALLER_IN_11 = 16 };
/* Ends a reading that leaves out outer frames. */
enum { READING_GOES_ON = 1 };

void python_deinit(struct python *python) {
    python_codes_deinit(&python->codes);
    table_deinit(&python->threads);
}

static bool read_state(const struct python_codes *codes, uint64_t address, uint8_t *state) {
    return address && read_remote(codes->pid, address, state, LARGEST_PYTHON_OBJECT) >=
                          (ssize_t)codes->layout.offsets[THREAD_ID] + 8;
}

static bool find_state(const struct python_codes *codes, struct python_thread *thread,
                       uint8_t *state) {
    const struct python_layout *layout = &codes->layout;
    if (read_state(codes, thread->state, state) &&
        (int32_t)python_field(layout, state, THREAD_ID) == thread->own_id &&
        python_field(layout, state, THREAD_FRAME))
        return true;
    if (thread->sulks) {
        thread->sulks--;
        return false;
    }
    unsigned tried = 0;
    for (uint64_t interpreter =
             remote_word(codes->pid, layout->runtime + layout->offsets[FIRST_INTERPRETER]);
         interpreter && tried++ < MOST_THREADS;
         interpreter = remote_word(codes->pid, interpreter + layout->offsets[NEXT_INTERPRETER]))
        for (thread->state = remote_word(codes->pid, interpreter + layout->offsets[FIRST_THREAD]);
             read_state(codes, thread->state, state) && tried++ < MOST_THREADS;
             thread->state = python_field(layout, state, NEXT_THREAD))
            if ((int32_t)python_field(layout, state, THREAD_ID) == thread->own_id)
                return true;
    thread->state = 0;
    thread->sulks = tried / 4;
    return false;
}

/* Callers' frames mostly lie just below, so the page up to a frame is read with it. */
struct window {
    uint64_t start, end;
    uint8_t bytes[PAGE + LARGEST_PYTHON_OBJECT];
};

static const uint8_t *frame_at(const struct python_codes *codes, struct window *window,
                               uint64_t address) {
    uint64_t end = address + codes->layout.offsets[FRAME_OWNER] + 1;
    if (address < window->start || end > window->end) {
        window->start = address & -(uint64_t)PAGE;
        window->end = end;
        if (!read_remote_fully(codes->pid, window->start, window->bytes, end - window->start))
            return NULL;
    }
    return window->bytes + (address - window->start);
}

static bool add_frame(struct python *python, const uint8_t *frame, uint64_t time,
                      runtime_reading *reading) {
    struct python_codes *codes = &python->codes;
    const struct python_layout *layout = &codes->layout;
    const struct python_code *code = find_python_code(
        codes, python_field(layout, frame, FRAME_CODE) & ~(uint64_t)REFERENCE_TAGS, time);
    if (code && !reading->count) {
        uint64_t start = code->address + layout->offsets[CODE_INSTRUCTIONS];
        python->running = (struct function_bounds){start, start + 2 * code->units};
    }
    if (code && code->function)
        vector_push(reading, address_of_line(
                                 code->function,
                                 line_of_instruction(
                                     codes, code, python_field(layout, frame, FRAME_INSTRUCTION))));
    return code;
}

static void end_loop(runtime_reading *reading, uint64_t place) {
    if (reading->count && is_listed_address(vector_last(reading)))
        vector_push(reading, place);
}

/* In 3.11 a flag marks a loop's first frame. Later a frame on the native stack comes before it. */
bool read_python_stack(struct python *python, int32_t tid, uint64_t time,
                       runtime_reading *reading) {
    struct python_codes *codes = &python->codes;
    const struct python_layout *layout = &codes->layout;
    struct python_thread *thread =
        table_get(&python->threads, &(struct python_thread){tid}, sizeof tid);
    uint8_t state[LARGEST_PYTHON_OBJECT];
    struct window window;
    window.start = window.end = reading->count = 0;
    thread->own_id = thread->own_id ? thread->own_id : innermost_id(tid);
    if (!find_state(codes, thread, state))
        return true;
    uint64_t loop = python_field(layout, state, THREAD_FRAME),
             address =
                 layout->minor >= 13
                     ? loop
                     : remote_word(codes->pid, loop + (layout->minor == 11 ? LOOP_FRAME_IN_11 : 0));
    uint64_t passed = 0; /* torn frames can form a ring, which would pass for a deep stack */
    for (unsigned count = 0; address && count < MOST_FRAMES; count++) {
        const uint8_t *frame = frame_at(codes, &window, address);
        if (!frame || address == passed)
            return false;
        passed = count & (count - 1) ? passed : address;
        uint8_t owner = frame[layout->offsets[FRAME_OWNER]];
        if (layout->minor > 11 && owner >= OWNED_BY_LOOP)
            end_loop(reading, address);
        else if (!add_frame(python, frame, time, reading))
            return false;
        address = python_field(layout, frame, FRAME_CALLER);
        if (layout->minor == 11 && owner) {
            end_loop(reading, loop);
            loop = address ? remote_word(codes->pid, loop + LOOP_CALLER_IN_11) : 0;
        }
    }
    if (address)
        vector_push(reading, READING_GOES_ON);
    return !reading->count || !is_listed_address(vector_last(reading));
}

static bool points_into(struct function_bounds bounds, struct cursor words) {
    while (words.left >= sizeof(uint64_t))
        if (cursor_u64(&words) - bounds.start < bounds.end - bounds.start)
            return true;
    return false;
}

/* The loop keeps its next instruction in a register, which a callee may have saved. */
bool ran_same_code(const struct python *python, const runtime_reading *reading,
                   struct cursor registers, struct bytes stack) {
    enum { NEAREST_BYTES = 2048 };
    stack.size = stack.size < NEAREST_BYTES ? stack.size : NEAREST_BYTES;
    return !reading->count || points_into(python->running, registers) ||
           points_into(python->running, cursor_over(stack, false));
}

static bool is_within(struct function_bounds bounds, struct frame_address frame) {
    return frame.address - frame.is_return - bounds.start < bounds.end - bounds.start;
}

/* Adds the frames from `*next` up to the place of their loop. */
static void add_loop(const runtime_reading *reading, size_t *next, frame_list *joined) {
    for (; is_listed_address(reading->items[*next]); ++*next) {
        struct frame_address frame = {reading->items[*next], joined->count > 0};
        vector_push(joined, frame);
    }
    ++*next;
}

static uint64_t place_of_loop(const runtime_reading *reading, size_t next) {
    while (next < reading->count && is_listed_address(reading->items[next]))
        next++;
    return next < reading->count ? reading->items[next] : UINT64_MAX;
}

/* Each call of the loop must have its frames, but the innermost may be starting or ending. */
static enum splice_result fit(const struct python_layout *layout, const runtime_reading *reading,
                              struct native_stack native, frame_list *joined) {
    size_t next = 0;
    unsigned loops = 0;
    uint64_t place = place_of_loop(reading, next);
    for (uint32_t i = 0; i < native.depth; i++) {
        struct frame_address frame = native.frames[i];
        /* Past the copy, and for the last frame, only the order is known. */
        uint64_t start = native.sp + frame.height,
                 end = i + 1 < native.depth ? native.sp + native.frames[i + 1].height : start;
        bool is_loop = is_within(layout->loop, frame),
             has_place =
                 place >= start && place != UINT64_MAX && (end > start ? place < end : is_loop);
        if (place == READING_GOES_ON && is_loop) {
            add_loop(reading, &next, joined);
            return SPLICED_PART;
        }
        if (has_place ? !is_within(layout->text, frame) : is_loop && loops)
            return SPLICE_MISFIT;
        loops += is_loop || has_place;
        if (has_place) {
            add_loop(reading, &next, joined);
            place = place_of_loop(reading, next);
        }
        vector_push(joined, frame);
    }
    if (next < reading->count &&
        !(native.is_cut && place > native.sp + native.frames[native.depth - 1].height))
        return SPLICE_MISFIT;
    while (next < reading->count)
        add_loop(reading, &next, joined);
    return next ? SPLICED : SPLICED_NOTHING;
}

enum splice_result splice_python(struct python *python, const runtime_reading *reading,
                                 struct native_stack native, frame_list *joined) {
    const struct python_layout *layout = &python->codes.layout;
    joined->count = 0;
    enum splice_result result = reading ? fit(layout, reading, native, joined) : SPLICE_MISFIT;
    if (result != SPLICE_MISFIT)
        return result;
    joined->count = 0;
    result = SPLICED_NOTHING;
    for (uint32_t i = 0; i < native.depth; i++) {
        if (result == SPLICED_NOTHING && is_within(layout->loop, native.frames[i])) {
            uint64_t unread = catalog_add(python->codes.catalog, LANGUAGE_PYTHON, "[not read]", "");
            vector_push(joined, (struct frame_address){address_of_line(unread, 0), i > 0});
            result = SPLICE_MISFIT;
        }
        vector_push(joined, native.frames[i]);
    }
    return result;
}
