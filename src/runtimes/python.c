/* The frames of CPython's threads, read from outside and joined to their native stacks. */
#include "base/remote.h"
#include "runtimes/python_code.h"
#include "runtimes/runtime.h"

/* Reading takes the workload's CPU, so it has bounds. */
enum { MOST_FRAMES = 1024, MOST_THREADS = 4096, PAGE = 4096 };
enum { OWNED_BY_LOOP = 3, REFERENCE_TAGS = 3 };
/* In the record that a call of the loop keeps on the native stack, before 3.13. */
enum { LOOP_FRAME_IN_11 = 8, LOOP_CALLER_IN_11 = 16 };
/* Ends a reading that leaves out outer frames. */
enum { READING_GOES_ON = 1 };

struct python_thread {
    int32_t tid, own_id;
    uint64_t state;   /* its address; 0 if none was found */
    uint32_t backoff; /* for this many more samples, none is sought */
};

struct python {
    struct python_codes codes;
    TABLE(struct python_thread) threads;
    struct function_bounds running; /* the instructions of the last reading's innermost frame */
};

static bool may_be_python(const char *name) {
    return strstr(name, "python") && !strstr(name, "cpython-");
}

static struct python *create_python(struct python_codes codes) {
    struct python *python = allocate(1, sizeof *python);
    python->codes = codes;
    return python;
}

static void *recognise_python(struct runtime_file *file, struct notes *notes) {
    struct python_layout layout;
    enum python_search search = find_python_layout(&layout, file->binary, file->bias);
    if (search == PYTHON_UNKNOWN)
        note(notes, "%s is not a release of CPython 3.11 to 3.15, so it has only native stacks",
             file->name);
    if (search != PYTHON_KNOWN)
        return NULL;
    layout.text = file->text;
    return create_python((struct python_codes){file->pid, layout, file->catalog});
}

static void *fork_python(const void *state, int32_t pid) {
    const struct python *parent = state;
    return create_python((struct python_codes){pid, parent->codes.layout, parent->codes.catalog});
}

static void release_python(void *state, struct notes *notes) {
    (void)notes;
    struct python *python = state;
    python_codes_deinit(&python->codes);
    table_deinit(&python->threads);
    free(python);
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
    if (thread->backoff) {
        thread->backoff--;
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
    thread->backoff = tried / 4;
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

/*
 * A reading has, innermost first, the listed addresses of some frames, then the place on the native
 * stack of the call of the evaluation loop that runs them, and so on. False if it was torn.
 * In 3.11 a flag marks a loop's first frame. Later a frame on the native stack comes before it.
 */
static bool read_frames(struct python *python, int32_t tid, uint64_t time,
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

/*
 * Whether a sample points into the innermost function of a late reading. The loop keeps its next
 * instruction in a register, which a callee may have saved.
 */
static bool ran_same_code(const struct python *python, const struct sample_record *sample) {
    enum { NEAREST_BYTES = 2048 };
    struct bytes stack = sample->stack;
    stack.size = stack.size < NEAREST_BYTES ? stack.size : NEAREST_BYTES;
    return points_into(python->running, sample->registers) ||
           points_into(python->running, cursor_over(stack, false));
}

static enum read_result read_python(void *python, const struct record *sample,
                                    struct read_time time, runtime_reading *reading) {
    return read_frames(python, sample->tid, time.now, reading) &&
                   (time.is_prompt || !reading->count || ran_same_code(python, &sample->sample))
               ? READ_DONE
               : READ_MISSED;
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
static enum join_result fit(const struct python_layout *layout, const struct stack_join *join) {
    const runtime_reading *reading = join->reading;
    frame_list *joined = join->joined;
    uint64_t sp = join->sample->sp;
    size_t next = 0;
    unsigned loops = 0;
    uint64_t place = place_of_loop(reading, next);
    for (uint32_t i = 0; i < join->depth; i++) {
        struct frame_address frame = join->native[i];
        /* Past the copy, and for the last frame, only the order is known. */
        uint64_t start = sp + frame.height,
                 end = i + 1 < join->depth ? sp + join->native[i + 1].height : start;
        bool is_loop = is_within(layout->loop, frame),
             has_place =
                 place >= start && place != UINT64_MAX && (end > start ? place < end : is_loop);
        if (place == READING_GOES_ON && is_loop) {
            add_loop(reading, &next, joined);
            join->sample->cut = CUT_DEPTH_LIMIT;
            return JOIN_DONE;
        }
        if (has_place ? !is_within(layout->text, frame) : is_loop && loops)
            return JOIN_MISSED;
        loops += is_loop || has_place;
        if (has_place) {
            add_loop(reading, &next, joined);
            place = place_of_loop(reading, next);
        }
        vector_push(joined, frame);
    }
    if (next < reading->count &&
        !(join->sample->cut && place > sp + join->native[join->depth - 1].height))
        return JOIN_MISSED;
    while (next < reading->count)
        add_loop(reading, &next, joined);
    return next ? JOIN_DONE : JOIN_NEEDLESS;
}

/* Puts `[not read]` where the innermost call of the loop has its frames, if there is one. */
static enum join_result mark_unread(const struct python_codes *codes,
                                    const struct stack_join *join) {
    enum join_result result = JOIN_NEEDLESS;
    join->joined->count = 0;
    for (uint32_t i = 0; i < join->depth; i++) {
        if (result == JOIN_NEEDLESS && is_within(codes->layout.loop, join->native[i])) {
            uint64_t unread = catalog_add(codes->catalog, LANGUAGE_PYTHON, "[not read]", "");
            vector_push(join->joined, (struct frame_address){address_of_line(unread, 0), i > 0});
            result = JOIN_MISSED;
        }
        vector_push(join->joined, join->native[i]);
    }
    return result;
}

/* The trampolines of Python's own support for perf would name each function twice. */
static void drop_trampolines(const struct python_layout *layout, const struct address_space *space,
                             frame_list *frames) {
    size_t kept = 0;
    uint64_t callee = 0;
    vector_each (frame, frames) {
        bool is_trampoline = callee - layout->loop.start < layout->loop.end - layout->loop.start &&
                             is_generated_code(space, frame->address);
        callee = frame->address;
        if (!is_trampoline)
            frames->items[kept++] = *frame;
    }
    frames->count = kept;
}

static enum join_result join_python(void *state, const struct stack_join *join) {
    const struct python_codes *codes = &((const struct python *)state)->codes;
    enum join_result result = join->reading ? fit(&codes->layout, join) : JOIN_MISSED;
    if (result == JOIN_MISSED)
        result = mark_unread(codes, join);
    if (result != JOIN_MISSED)
        drop_trampolines(&codes->layout, join->sample->space, join->joined);
    return result;
}

const struct runtime python_runtime = {"Python",
                                       {LANGUAGE_PYTHON, .reads_every_sample = true,
                                        .may_be_in = may_be_python, .recognise = recognise_python,
                                        .fork = fork_python, .read = read_python,
                                        .join = join_python, .release = release_python}};
