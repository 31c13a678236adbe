#include "writer/parallel_text.h"

#include "base/ordered_work.h"

enum { PARTS_FOR_A_THREAD = 4 };

struct part {
    struct output text; /* first, so that a pointer to it is one to the part */
    struct writing *writing;
    size_t number;
    unsigned worker;
};

struct writing {
    struct output *output;
    void (*write)(void *context, size_t part, unsigned worker, struct output *text);
    void *context;
    struct ordered_work work;
    struct part *parts;
    _Atomic bool has_failed;
};

static void pass_on(void *context, size_t slot) {
    struct writing *writing = context;
    struct output *text = &writing->parts[slot].text;
    output_bytes(writing->output, text->buffer, text->used);
    text->used = 0;
    writing->has_failed = output_failed(writing->output);
}

static void pass_on_in_turn(struct output *text) {
    struct part *part = (struct part *)text;
    size_t slot = (size_t)(part - part->writing->parts);
    ordered_work_await_turn(&part->writing->work, slot, part->worker);
    pass_on(part->writing, slot);
}

static void write_part(void *context, size_t slot, unsigned worker) {
    struct writing *writing = context;
    struct part *part = &writing->parts[slot];
    part->worker = worker;
    writing->write(writing->context, part->number, worker, &part->text);
}

void write_in_parts(struct output *output, unsigned threads, size_t count,
                    void (*write)(void *context, size_t part, unsigned worker, struct output *text),
                    void *context) {
    if (threads < 2 || count < 3) {
        for (size_t number = 0; number < count && !output_failed(output); number++)
            write(context, number, 0, output);
        return;
    }
    size_t slots = (size_t)threads * PARTS_FOR_A_THREAD;
    struct writing writing = {output,
                              write,
                              context,
                              {write_part, pass_on, &writing, threads, slots},
                              allocate(slots, sizeof *writing.parts)};
    ordered_work_init(&writing.work);
    for (size_t number = 0; number < count && !writing.has_failed; number++) {
        struct part *part = &writing.parts[ordered_work_slot(&writing.work)];
        part->text.empty = pass_on_in_turn;
        part->writing = &writing;
        part->number = number;
        ordered_work_give(&writing.work);
    }
    ordered_work_deinit(&writing.work);
    for (size_t slot = 0; slot < slots; slot++)
        output_discard(&writing.parts[slot].text);
    free(writing.parts);
}
