#include "aggregate/c2c/cache_lines.h"

#include <math.h>

#include "base/sort.h"

enum { DEFAULT_TOP = 20 };

static void gather_touches(struct cache_lines *lines) {
    const struct profile *profile = lines->profile;
    lines->is_estimate = true;
    vector_each (entry, &profile->entries)
        lines->is_estimate &= !entry->access || access_of(profile, entry)->flags & ACCESS_ESTIMATED;
    vector_each (entry, &profile->entries) {
        if (!entry->access ||
            (access_of(profile, entry)->flags & ACCESS_ESTIMATED && !lines->is_estimate))
            continue;
        struct touch touch = {
            entry, access_of(profile, entry), &profile->contexts.items[entry->context],
            profile->stacks.nodes.items[entry->stack].item, tallies_of(profile, entry)};
        tallies_add(&lines->all, touch.tallies, entry->weight.samples);
        vector_push(&lines->touches, touch);
    }
}

/* Arm CPUs report loads from a peer's cache instead of HITMs. */
static void choose_heat(struct cache_lines *lines) {
    unsigned display = lines->options->display;
    bool by_peers = display == DISPLAY_PEER ||
                    (display == DISPLAY_TOTAL && !tallies_sum(&lines->all, TALLY_HITMS) &&
                     tallies_sum(&lines->all, TALLY_PEERS));
    lines->local = by_peers ? TALLY(LOCAL_PEER) : TALLY(LOCAL_HITM);
    lines->remote = by_peers ? TALLY(REMOTE_PEER) : TALLY(REMOTE_HITM);
    lines->ranked = lines->is_estimate ? TALLY(RECORDS)
                                       : (display != DISPLAY_REMOTE ? lines->local : 0) |
                                             (display != DISPLAY_LOCAL ? lines->remote : 0);
}

static int compare_by_line(const void *left, const void *right, void *context) {
    const struct cache_lines *lines = context;
    const struct access *a = ((const struct touch *)left)->access,
                        *b = ((const struct touch *)right)->access;
    int order = COMPARE(a->offset / lines->line_size, b->offset / lines->line_size);
    return order ? order
                 : compare_strings(&lines->profile->locations.strings, a->region, b->region);
}

static int compare_by_row(const void *left, const void *right, void *context) {
    const struct cache_lines *lines = context;
    const struct locations *locations = &lines->profile->locations;
    const struct touch *a = left, *b = right;
    unsigned split = lines->options->split ? lines->options->split : SPLIT_BY_INSTRUCTION;
    int order = COMPARE(offset_in_line(lines, a), offset_in_line(lines, b));
    if (!order && split & SPLIT_BY_PID)
        order = COMPARE(context_number(a->context, ATTRIBUTE_PID),
                        context_number(b->context, ATTRIBUTE_PID));
    if (!order && split & SPLIT_BY_TID)
        order = COMPARE(context_number(a->context, ATTRIBUTE_TID),
                        context_number(b->context, ATTRIBUTE_TID));
    if (!order && split & SPLIT_BY_INSTRUCTION)
        order = compare_locations(locations, a->location, b->location);
    if (!order && split & SPLIT_BY_OBJECT)
        order = compare_objects(locations, locations->all.items[a->location].object,
                                locations->all.items[b->location].object);
    return order;
}

static struct touch_span take_equal(const struct cache_lines *lines, struct touch_span *left,
                                    int (*compare)(const void *, const void *, void *)) {
    struct touch_span taken = {left->items, 1};
    while (taken.count < left->count &&
           !compare(taken.items, &taken.items[taken.count], (void *)lines))
        taken.count++;
    *left = (struct touch_span){left->items + taken.count, left->count - taken.count};
    return taken;
}

struct touch_span take_row(const struct cache_lines *lines, struct touch_span *left) {
    return take_equal(lines, left, compare_by_row);
}

struct tallies tally_touches(struct touch_span touches) {
    struct tallies tallies = {0};
    vector_each (touch, &touches)
        tallies_add(&tallies, touch->tallies, touch->entry->weight.samples);
    return tallies;
}

static bool has_verdict(const struct cache_line *line) {
    return line->falsely_shared || line->truly_shared;
}

static void consider_line(struct cache_lines *lines, struct touch_span touches) {
    struct cache_line line = {touches, tally_touches(touches), .address = UINT64_MAX};
    if (!touches.items->access->region ||
        !(lines->is_estimate || tallies_sum(&line.tallies, TALLY_HITMS | TALLY_PEERS)))
        return;
    judge_line(lines, &line);
    if (lines->is_estimate && line.threads < 2)
        return;
    vector_each (touch, &touches) {
        uint64_t address = touch->access->address - offset_in_line(lines, touch);
        line.address = address < line.address ? address : line.address;
        tallies_add(&lines->on_shared, touch->tallies, touch->entry->weight.samples);
    }
    lines->shared_count++;
    lines->judged_count += has_verdict(&line);
    line.heat = tallies_sum(&line.tallies, lines->ranked);
    if (line.heat)
        vector_push(&lines->shown, line);
}

static int compare_hottest_first(const void *left, const void *right, void *context) {
    const struct cache_line *a = left, *b = right;
    int order = COMPARE(b->heat, a->heat);
    if (!order)
        order = COMPARE(b->tallies.of[TALLY_RECORDS], a->tallies.of[TALLY_RECORDS]);
    return order ? order : compare_by_line(a->touches.items, b->touches.items, context);
}

/* Time on a line is no sign of trouble, so an estimate's verdicts are never crowded out by it. */
static void keep_top(struct cache_lines *lines) {
    size_t top = lines->options->top ? lines->options->top : DEFAULT_TOP, kept = 0;
    size_t reserved = !lines->is_estimate         ? 0
                      : lines->judged_count < top ? lines->judged_count
                                                  : top;
    lines->ranked_count = lines->shown.count;
    vector_each (line, &lines->shown) {
        reserved -= reserved && has_verdict(line);
        if (kept + reserved >= top)
            continue;
        vector_sort(&line->touches, compare_by_row, lines);
        lines->shown.items[kept++] = *line;
    }
    lines->shown.count = kept;
}

void cache_lines_init(struct cache_lines *lines, const struct profile *profile,
                      const struct c2c_options *options) {
    *lines = (struct cache_lines){profile, options,
                                  .line_size = CACHE_LINE_SIZE << options->double_lines};
    gather_touches(lines);
    choose_heat(lines);
    vector_sort(&lines->touches, compare_by_line, lines);
    for (struct touch_span left = {lines->touches.items, lines->touches.count}; left.count;)
        consider_line(lines, take_equal(lines, &left, compare_by_line));
    vector_sort(&lines->shown, compare_hottest_first, lines);
    keep_top(lines);
}

void cache_lines_deinit(struct cache_lines *lines) {
    vector_deinit(&lines->touches);
    vector_deinit(&lines->shown);
}

struct latency measure_latency(struct touch_span touches, tally_set set) {
    struct bin {
        uint64_t cycles, loads;
    };
    VECTOR(struct bin) bins = {0};
    struct latency latency = {0};
    uint64_t sum = 0, passed = 0;
    vector_each (touch, &touches) {
        if (!(touch->tallies & set) || !touch->access->latency)
            continue;
        vector_push(&bins, (struct bin){touch->access->latency, touch->entry->weight.samples});
        latency.loads += touch->entry->weight.samples;
        sum += touch->access->latency * touch->entry->weight.samples;
    }
    vector_sort_by_key(&bins);
    double loads = (double)latency.loads, squares = 0;
    latency.mean = latency.loads ? (double)sum / loads : 0;
    vector_each (bin, &bins) {
        /* Each of the two middle loads, which may be one, gives half. */
        unsigned halves = ((latency.loads - 1) / 2 - passed < bin->loads) +
                          (latency.loads / 2 - passed < bin->loads);
        latency.median += (double)(bin->cycles * halves) / 2;
        passed += bin->loads;
        squares += (double)bin->loads * pow((double)bin->cycles - latency.mean, 2);
    }
    latency.variation =
        latency.loads > 1 ? 100 * sqrt(squares / (loads - 1) / loads) / latency.mean : 0;
    vector_deinit(&bins);
    return latency;
}
