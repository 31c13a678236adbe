/*
 * Go runs C on another stack than the goroutine's. Only a frame pointer leads back, and C may use
 * that register for other things, so the goroutine's stack is read from outside.
 */
#include "base/remote.h"
#include "binary/go_table.h"
#include "runtimes/runtime.h"
#include "symbolize/registry.h"

enum { WORD = sizeof(uint64_t), LARGEST_STACK = 32 << 10 };

struct go_program {
    struct runtime_file file;
    uint64_t after_call; /* where C returns to; 0 until that has been seen */
};

static bool may_be_program(const char *name) {
    return !strstr(name, ".so");
}

static void *recognise_go(struct runtime_file *file, struct notes *notes) {
    (void)notes;
    if (!binary_go_table(file->binary))
        return NULL;
    struct go_program *go = allocate(1, sizeof *go);
    go->file = (struct runtime_file){file->pid, NULL, file->binary, file->bias, file->text};
    file->binary = NULL;
    return go;
}

static void release_go(void *state, struct notes *notes) {
    (void)notes;
    struct go_program *go = state;
    binary_close(go->file.binary);
    free(go);
}

static bool frame_before(const struct go_program *go, uint64_t address, struct go_frame *frame) {
    return address > go->file.text.start && address < go->file.text.end &&
           go_table_frame(binary_go_table(go->file.binary), address - 1 - go->file.bias, frame);
}

static uint64_t word_at(struct bytes stack, size_t place) {
    struct cursor word = cursor_at(cursor_over(stack, false), place, WORD);
    return cursor_u64(&word);
}

/* Where in a stack copy C's return address is; SIZE_MAX if it runs no C. */
static size_t find_call_of_c(struct go_program *go, uint64_t sampled, struct bytes stack) {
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
             top = depth < UINT32_MAX
                       ? remote_word(go->file.pid, word_at(stack, saved + WORD) + WORD)
                       : 0;
    uint8_t bytes[LARGEST_STACK];
    struct bytes own = {bytes, depth < sizeof bytes ? depth : sizeof bytes};
    reading->count = 0;
    vector_push(reading, call + WORD);
    if (!top || !read_remote_fully(go->file.pid, top - depth, bytes, own.size))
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

/*
 * A reading is the height of the frame that calls C, and then its callers up to their start.
 * Older versions leave room for five arguments first.
 */
static enum read_result read_go(void *go, const struct record *sample, struct read_time time,
                                runtime_reading *reading) {
    struct bytes stack = sample->sample.stack;
    size_t call = find_call_of_c(go, sample->sample.address, stack);
    if (call == SIZE_MAX)
        return READ_NEEDLESS;
    return time.is_prompt && (read_from(go, stack, call, call + WORD, reading) ||
                              read_from(go, stack, call, call + 6 * WORD, reading))
               ? READ_DONE
               : READ_MISSED;
}

/* The capture must store the names of the frames that it adds. */
static enum join_result join_go(void *state, const struct stack_join *join) {
    const struct go_program *go = state;
    const runtime_reading *reading = join->reading;
    uint32_t last = 0;
    while (reading && last < join->depth && join->native[last].address != go->after_call)
        last++;
    if (!reading || last == join->depth || join->native[last].height != reading->items[0])
        return JOIN_NEEDLESS;
    vector_append(join->joined, join->native, last + 1);
    for (size_t i = 1; i < reading->count; i++) {
        uint64_t call = reading->items[i] - 1;
        const struct mapping *mapping = address_space_find(join->sample->space, call);
        if (mapping)
            registry_site(join->registry, mapping->mapped, mapping_offset(mapping, call),
                          join->sample->record->time);
        vector_push(join->joined, (struct frame_address){reading->items[i], true});
    }
    join->sample->cut = CUT_NONE;
    return JOIN_DONE;
}

const struct runtime go_runtime = {"Go",
                                   {NO_LANGUAGE, .may_be_in = may_be_program,
                                    .recognise = recognise_go, .read = read_go, .join = join_go,
                                    .release = release_go}};
