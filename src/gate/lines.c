/* The line of a cause that grew most. An edit shifts lines, so the two sides are first aligned. */
#include <math.h>

#include "gate/cause_details.h"

/* The innermost frame of the stack that is charged to the function; or 0. */
static frame_id frame_of(const struct trial *trial, const function_id *charging, stack_id stack,
                         function_id function) {
    const struct naming *naming = &trial->tree->naming;
    const struct profile *profile = naming->profile;
    const struct frame *frames = profile->locations.frames.items;
    for (; stack; stack = profile->stacks.nodes.items[stack].parent) {
        location_id location = profile->stacks.nodes.items[stack].item;
        struct name_span span = names_of(naming, location);
        frame_id frame = profile->locations.all.items[location].frame;
        for (uint32_t i = span.count; i--; frame = frames[frame].inlined_into)
            if (charging[naming->all.items[span.items[i]].function] == function)
                return frame;
    }
    return 0;
}

static int compare_lines(const void *left, const void *right, void *strings) {
    const struct line_cost *a = left, *b = right;
    int order = COMPARE((float)b->cost, (float)a->cost);
    order = order ? order : compare_strings(strings, a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

static void keep_heaviest(line_costs *lines, const struct interner *strings) {
    for (enum side side = 0; side < SIDES; side++) {
        vector_sort(&lines[side], compare_lines, strings);
        lines[side].count = lines[side].count < MOST_SUSPECTS ? lines[side].count : MOST_SUSPECTS;
    }
}

/*
 * How well the sides agree if lines moved by `shift`. Costs can agree by chance, so the number of
 * lines that pair counts too. With `cancels`, the common cost is removed.
 */
static double agreement(line_costs *lines, int64_t shift, bool cancels) {
    double sum = 0, pairs = 0;
    vector_each (before, &lines[SIDE_BASE]) {
        vector_each (after, &lines[SIDE_NEW]) {
            double common = fmin(before->cost, after->cost);
            if (after->file != before->file || after->line != before->line + shift || common <= 0)
                continue;
            sum += common * common / fmax(before->cost, after->cost);
            pairs++;
            before->cost -= cancels ? common : 0;
            after->cost -= cancels ? common : 0;
        }
    }
    return sum * sqrt(pairs);
}

int64_t cancel_at_best_shift(line_costs *lines, const struct interner *strings) {
    keep_heaviest(lines, strings);
    int64_t best = 0;
    double most = LINES_STAY * agreement(lines, 0, false);
    for (size_t i = 0; i < lines[SIDE_BASE].count && i < MOST_CAUSES; i++) {
        vector_each (after, &lines[SIDE_NEW]) {
            int64_t shift = (int64_t)after->line - lines[SIDE_BASE].items[i].line;
            double found = agreement(lines, shift, false);
            if (found > most) {
                most = found;
                best = shift;
            }
        }
    }
    agreement(lines, best, true);
    keep_heaviest(lines, strings);
    return best;
}

void find_line(const struct trial *trial, const function_id *charging, const bool *claimed,
               struct cause *cause) {
    const struct profile *profile = &trial->tree->sides->profile;
    line_costs lines[SIDES] = {0};
    EACH_COUNTED (cost, trial, claimed) {
        stack_id stack = profile->entries.items[cost->entry].stack;
        const struct frame *frame =
            &profile->locations.frames.items[frame_of(trial, charging, stack, cause->function)];
        if (frame->file && frame->line)
            table_get(&lines[side_of(&trial->design, cost->run)],
                      (&(struct line_cost){frame->file, frame->line}),
                      offsetof(struct line_cost, cost))
                ->cost += fabs(cost->change);
    }
    /* Without the base's lines, the hottest one would pass for the one that grew. */
    bool is_known = lines[SIDE_NEW].count &&
                    (lines[SIDE_BASE].count ||
                     cause->cost.mean[SIDE_BASE] < (1 - NEARLY_ALL) * cause->cost.change);
    for (unsigned shifts = 0; shifts < LINE_SHIFTS; shifts++)
        cancel_at_best_shift(lines, &profile->locations.strings);
    if (is_known && lines[SIDE_NEW].items->cost > 0) {
        string_id file =
            naming_show(&trial->tree->naming, profile_text(profile, lines[SIDE_NEW].items->file));
        cause->file = naming_text(&trial->tree->naming, file);
        cause->line = lines[SIDE_NEW].items->line;
    }
    table_deinit(&lines[SIDE_BASE]);
    table_deinit(&lines[SIDE_NEW]);
}
