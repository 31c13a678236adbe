#include "listing/loops.h"

#include "base/sort.h"

/* A jump that goes back further is hardly to be followed by eye. */
enum { LONGEST_LOOP = 512 };

struct loop {
    uint64_t length;
    size_t first, last;
};

/* The count if it jumps to none of them. */
static size_t place_of_target(const instruction_list *instructions, size_t from) {
    const struct instruction *jump = &instructions->items[from];
    size_t after = vector_count_up_to(instructions, jump->offset + jump->target - jump->address);
    return !jump->is_call && after && instructions->items[after - 1].address == jump->target
               ? after - 1
               : instructions->count;
}

/* Compilers also jump back from rare paths, which no code there leads to again. */
static bool is_hot_loop(const instruction_list *instructions, struct loop loop,
                        const bool *is_hot) {
    bool is_reached[LONGEST_LOOP + 2] = {true}, has_samples = false;
    for (size_t i = loop.first; i <= loop.last; i++) {
        if (!is_reached[i - loop.first])
            continue;
        size_t target = place_of_target(instructions, i);
        has_samples |= is_hot[i];
        is_reached[i + 1 - loop.first] |= instructions->items[i].falls_through;
        if (target > i && target <= loop.last)
            is_reached[target - loop.first] = true;
    }
    return is_reached[loop.length] && has_samples;
}

static bool draw_if_free(struct loop_marks *marks, struct loop loop, size_t column) {
    for (size_t i = loop.first; i <= loop.last; i++)
        if (marks[i].columns[column])
            return false;
    for (size_t i = loop.first; i <= loop.last; i++)
        marks[i].columns[column] = i == loop.last    ? LOOP_END
                                   : i == loop.first ? LOOP_START
                                                     : LOOP_WITHIN;
    return true;
}

struct loop_marks *mark_loops(const instruction_list *instructions, const bool *is_hot) {
    struct loop_marks *marks = allocate(instructions->count, sizeof *marks);
    bool *has_loop = allocate(instructions->count, sizeof *has_loop);
    VECTOR(struct loop) loops = {0};
    for (size_t last = instructions->count; last--;) {
        size_t first = place_of_target(instructions, last);
        struct loop loop = {last - first, first, last};
        if (first <= last && loop.length <= LONGEST_LOOP && !has_loop[first] &&
            is_hot_loop(instructions, loop, is_hot)) {
            has_loop[first] = true;
            vector_push(&loops, loop);
        }
    }
    vector_sort_by_key(&loops);
    vector_each (loop, &loops)
        for (size_t column = 0; column < LOOP_COLUMNS && !draw_if_free(marks, *loop, column);)
            column++;
    vector_deinit(&loops);
    free(has_loop);
    return marks;
}
