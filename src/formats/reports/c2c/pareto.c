/* The tables that name code: each hot line by offset and instruction, and the single samples. */
#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "formats/reports/c2c/tables.h"

enum { MOST_MEMBERS = 8 };

static const char *const several = "***";

struct pareto {
    const struct cache_lines *lines;
    const struct naming *naming;
    struct grid grid;
    struct output text;
};

/* What a row's touches have in common, as a bit for each cell that is the same in all. */
enum {
    SAME_PID = 1,
    SAME_TID = 2,
    SAME_INSTRUCTION = 4,
    SAME_SYMBOL = 8,
    SAME_OBJECT = 16,
    SAME_LINE = 32,
    SAME_VARIABLE = 64
};

static const struct function *symbol_of(const struct pareto *pareto, const struct touch *touch) {
    return function_of(pareto->naming, names_of(pareto->naming, touch->location).items[0]);
}

static unsigned in_common(const struct pareto *pareto, struct touch_span touches) {
    const struct touch *first = touches.items;
    unsigned same = ~0U;
    vector_each (touch, &touches)
        same &= (context_number(touch->context, ATTRIBUTE_PID) ==
                         context_number(first->context, ATTRIBUTE_PID)
                     ? SAME_PID
                     : 0) |
                (context_number(touch->context, ATTRIBUTE_TID) ==
                         context_number(first->context, ATTRIBUTE_TID)
                     ? SAME_TID
                     : 0) |
                (touch->location == first->location ? SAME_INSTRUCTION : 0) |
                (symbol_of(pareto, touch) == symbol_of(pareto, first) ? SAME_SYMBOL : 0) |
                (symbol_of(pareto, touch)->object == symbol_of(pareto, first)->object ? SAME_OBJECT
                                                                                      : 0) |
                (touch->access->file == first->access->file &&
                         touch->access->line == first->access->line
                     ? SAME_LINE
                     : 0) |
                (touch->access->variable == first->access->variable ? SAME_VARIABLE : 0);
    return same;
}

static const char *text_in(const struct pareto *pareto, string_id id) {
    return profile_text(pareto->lines->profile, id);
}

static void add_id(struct grid *grid, int32_t id, bool is_same) {
    if (is_same)
        grid_add(grid, "%d", id);
    else
        grid_add(grid, "%s", several);
}

static void add_blanks(struct grid *grid, size_t count) {
    while (count--)
        grid_add(grid, "%s", "");
}

static const struct grid_column place_columns[] = {{"Pid"}, {"Tid"}, {"Inst Address"}, {0}};
static const struct grid_column name_columns[] = {{"Symbol", .is_text = true},
                                                  {"Object", .is_text = true},
                                                  {"Source", .is_text = true},
                                                  {"Variable", .is_text = true},
                                                  {0}};

static void add_place(struct pareto *pareto, const struct touch *touch, unsigned same) {
    add_id(&pareto->grid, context_number(touch->context, ATTRIBUTE_PID), same & SAME_PID);
    add_id(&pareto->grid, context_number(touch->context, ATTRIBUTE_TID), same & SAME_TID);
    if (same & SAME_INSTRUCTION)
        grid_add(&pareto->grid, "0x%" PRIx64,
                 pareto->lines->profile->locations.all.items[touch->location].offset);
    else
        grid_add(&pareto->grid, "%s", several);
}

static void add_names(struct pareto *pareto, const struct touch *touch, unsigned same) {
    const struct function *symbol = symbol_of(pareto, touch);
    struct grid *grid = &pareto->grid;
    grid_add(grid, "%s", same & SAME_SYMBOL ? naming_text(pareto->naming, symbol->name) : several);
    grid_add(grid, "%s",
             same & SAME_OBJECT ? naming_text(pareto->naming, symbol->object) : several);
    if (same & SAME_LINE && touch->access->file)
        grid_add(grid, "%s:%u", base_name(text_in(pareto, touch->access->file)),
                 touch->access->line);
    else
        grid_add(grid, "%s", same & SAME_LINE ? "-" : several);
    grid_add(grid, "%s",
             !(same & SAME_VARIABLE)   ? several
             : touch->access->variable ? text_in(pareto, touch->access->variable)
                                       : "-");
}

struct cpu_share {
    uint64_t key; /* node, then CPU */
    uint64_t contended, stores;
};

typedef VECTOR(struct cpu_share) cpu_shares;

static cpu_shares share_by_cpu(const struct cache_lines *lines, struct touch_span row) {
    cpu_shares shares = {0};
    vector_each (touch, &row) {
        uint64_t samples = touch->entry->weight.samples;
        vector_push(&shares,
                    (struct cpu_share){(uint64_t)touch->access->node << 32 |
                                           (uint32_t)context_number(touch->context, ATTRIBUTE_CPU),
                                       touch->tallies & lines->ranked ? samples : 0,
                                       touch->tallies & TALLY(STORES) ? samples : 0});
    }
    vector_sort_by_key(&shares);
    return shares;
}

static void write_node_share(struct output *text, uint64_t part, uint64_t whole) {
    if (whole)
        output_format(text, " %5.1f%%", percent_of(part, whole));
    else
        output_format(text, " %6s", "n/a");
}

/* Leaves the nodes' cell in pareto->text, and returns the number of CPUs. */
static unsigned describe_nodes(struct pareto *pareto, struct touch_span row,
                               const struct tallies *tallies) {
    cpu_shares shares = share_by_cpu(pareto->lines, row);
    struct cpu_share sum = {0};
    unsigned all_cpus = 0, cpus = 0;
    vector_each (share, &shares) {
        bool is_last = share == &vector_last(&shares);
        sum.contended += share->contended;
        sum.stores += share->stores;
        cpus += (is_last || share[1].key != share->key) && (int32_t)share->key != NO_ID;
        if (!is_last && share[1].key >> 32 == share->key >> 32)
            continue;
        output_format(&pareto->text, "%s%" PRIu64 "{%2u", pareto->text.used ? "  " : "",
                      share->key >> 32, cpus);
        write_node_share(&pareto->text, sum.contended, tallies_sum(tallies, pareto->lines->ranked));
        write_node_share(&pareto->text, sum.stores, tallies->of[TALLY_STORES]);
        output_char(&pareto->text, '}');
        all_cpus += cpus;
        cpus = 0;
        sum = (struct cpu_share){0};
    }
    vector_deinit(&shares);
    return all_cpus;
}

static void add_latency(struct grid *grid, struct latency latency) {
    if (!latency.loads) {
        for (int cell = 0; cell < 3; cell++)
            grid_add(grid, "n/a");
        return;
    }
    grid_add(grid, "%.0f", latency.median);
    grid_add(grid, "%.0f", latency.mean);
    grid_add(grid, "%.1f%%", latency.variation);
}

/* The counts that a line's heading gives and its rows divide, ended by 0. */
static tally_set divided_tally(const struct cache_lines *lines, size_t place) {
    return lines->is_estimate ? (tally_set[]){TALLY(LOADS), TALLY(STORES), 0}[place]
                              : (tally_set[]){lines->remote, lines->local, TALLY(STORE_HIT),
                                              TALLY(STORE_MISS), 0}[place];
}

static void add_row(struct pareto *pareto, const struct cache_line *line, struct touch_span row) {
    const struct cache_lines *lines = pareto->lines;
    struct grid *grid = &pareto->grid;
    struct tallies tallies = tally_touches(row);
    unsigned same = in_common(pareto, row);
    grid_add_row(grid, GRID_PLAIN);
    add_blanks(grid, lines->is_estimate ? 3 : 5);
    for (size_t place = 0; divided_tally(lines, place); place++)
        add_share(grid, tallies_sum(&tallies, divided_tally(lines, place)),
                  tallies_sum(&line->tallies, divided_tally(lines, place)));
    grid_add(grid, "0x%02x", offset_in_line(lines, row.items));
    add_place(pareto, row.items, same);
    if (!lines->is_estimate)
        add_latency(grid, measure_latency(row, lines->local | lines->remote));
    grid_add(grid, "%u", describe_nodes(pareto, row, &tallies));
    add_names(pareto, row.items, same);
    if (!lines->is_estimate)
        grid_add(grid, "%.*s", (int)pareto->text.used, pareto->text.buffer);
    pareto->text.used = 0;
}

/* The access that stands for the first offset of a line's touches: a write, if there is one. */
static const struct touch *take_member(const struct pareto *pareto, struct touch_span *left) {
    const struct interner *strings = &pareto->lines->profile->locations.strings;
    const struct touch *best = left->items;
    for (; left->count &&
           offset_in_line(pareto->lines, left->items) == offset_in_line(pareto->lines, best);
         left->items++, left->count--) {
        const struct access *a = left->items->access, *b = best->access;
        int order = COMPARE(left->items->tallies & TALLY(STORES), best->tallies & TALLY(STORES));
        order = order ? order : compare_strings(strings, a->variable, b->variable);
        order = order ? order
                      : COMPARE(left->items->entry->weight.samples, best->entry->weight.samples);
        order = order ? order : compare_strings(strings, a->file, b->file);
        if (order > 0 || (!order && a->line > b->line))
            best = left->items;
    }
    return best;
}

static void add_verdict(struct pareto *pareto, const struct cache_line *line, const char *verdict,
                        byte_mask bytes) {
    struct output *text = &pareto->text;
    unsigned members = 0;
    for (struct touch_span left = line->touches; left.count;) {
        const struct touch *member = take_member(pareto, &left);
        unsigned offset = offset_in_line(pareto->lines, member);
        if (!(bytes & bytes_touched(pareto->lines, member)) || ++members > MOST_MEMBERS)
            continue;
        output_text(text, members > 1 ? ", " : "");
        if (member->access->variable)
            output_text(text, text_in(pareto, member->access->variable));
        else
            output_format(text, "offset 0x%02x", offset);
        if (member->access->file)
            output_format(text, " (%s:%u)", base_name(text_in(pareto, member->access->file)),
                          member->access->line);
    }
    if (members > MOST_MEMBERS)
        output_format(text, " and %u more", members - MOST_MEMBERS);
    if (members) {
        grid_add_row(&pareto->grid, GRID_REMARK);
        grid_add(&pareto->grid, "%s: %.*s%s", verdict, (int)text->used, text->buffer,
                 line->is_inferred ? "; no store was sampled, so this is from the loads alone"
                                   : "");
    }
    text->used = 0;
}

static void add_verdicts(struct pareto *pareto, const struct cache_line *line) {
    add_verdict(pareto, line, "false sharing", line->falsely_shared);
    add_verdict(pareto, line, "true sharing", line->truly_shared);
    if (pareto->lines->is_estimate && line->tallies.of[TALLY_STORES] && !line->falsely_shared &&
        !line->truly_shared) {
        grid_add_row(&pareto->grid, GRID_REMARK);
        grid_add(&pareto->grid, "no verdict: the threads were too seldom seen here together; they "
                                "take turns, sleep on a lock, or lack CPUs");
    }
}

struct grid line_verdicts(const struct cache_lines *lines, const struct cache_line *line) {
    struct pareto pareto = {lines};
    add_verdicts(&pareto, line);
    output_discard(&pareto.text);
    return pareto.grid;
}

static void add_heading(struct pareto *pareto, const struct cache_line *line,
                        uint64_t heat_so_far) {
    const struct cache_lines *lines = pareto->lines;
    struct grid *grid = &pareto->grid;
    grid_add_row(grid, GRID_HEADING);
    grid_add(grid, "%td", line - lines->shown.items);
    if (!lines->is_estimate) {
        add_share(grid, line->heat, all_misses(lines));
        add_share(grid, heat_so_far, all_misses(lines));
    }
    add_share(grid, line->heat, tallies_sum(&lines->all, lines->ranked));
    add_share(grid, heat_so_far, tallies_sum(&lines->all, lines->ranked));
    for (size_t place = 0; divided_tally(lines, place); place++)
        grid_add(grid, "%" PRIu64, tallies_sum(&line->tallies, divided_tally(lines, place)));
    grid_add(grid, "0x%" PRIx64, line->address);
    add_id(grid, context_number(line->touches.items->context, ATTRIBUTE_PID),
           in_common(pareto, line->touches) & SAME_PID);
    add_verdicts(pareto, line);
}

static void add_pareto_columns(struct grid *grid, const struct cache_lines *lines) {
    bool by_peers = lines->local == TALLY(LOCAL_PEER);
    const char *contended = by_peers ? "Peer" : "HITM";
    const struct grid_column measured[] = {{"Num"},
                                           {"%dist", "All Misses"},
                                           {"%cumm", "All Misses"},
                                           {"%dist", "Shared Misses"},
                                           {"%cumm", "Shared Misses"},
                                           {"Remote", contended},
                                           {"Local", contended},
                                           {"L1 hit", "Store Refs"},
                                           {"L1 Miss", "Store Refs"},
                                           {"Data Address"},
                                           {0}};
    const struct grid_column estimated[] = {{"Num"},   {"%dist", "Time"}, {"%cumm", "Time"},
                                            {"Loads"}, {"Stores"},        {"Data Address"},
                                            {0}};
    grid_add_columns(grid, lines->is_estimate ? estimated : measured);
    grid_add_columns(grid, place_columns);
    if (!lines->is_estimate)
        grid_add_columns(grid, (struct grid_column[]){{"median", "Load cycles"},
                                                      {"mean", "Load cycles"},
                                                      {"CV", "Load cycles"},
                                                      {0}});
    vector_push(&grid->columns, (struct grid_column){"cnt", "cpu"});
    grid_add_columns(grid, name_columns);
    if (!lines->is_estimate)
        vector_push(&grid->columns, (struct grid_column){by_peers ? "Node{cpus %peers %stores}"
                                                                  : "Node{cpus %hitms %stores}",
                                                         .is_text = true});
}

struct grid pareto_table(const struct cache_lines *lines, const struct naming *naming,
                         const struct format_options *options) {
    struct pareto pareto = {lines, naming, {.title = "Shared Cache Line Distribution Pareto"}};
    struct row_graphs *graphs = row_graphs_create(lines, options);
    uint64_t heat = 0, number = 0;
    add_pareto_columns(&pareto.grid, lines);
    vector_each (line, &lines->shown) {
        add_heading(&pareto, line, heat += line->heat);
        for (struct touch_span left = line->touches; left.count; number++) {
            struct touch_span row = take_row(lines, &left);
            struct tallies tallies = tally_touches(row);
            if (!tallies_sum(&tallies,
                             lines->ranked | lines->local | lines->remote | TALLY(STORES)))
                continue;
            add_row(&pareto, line, row);
            write_row_graph(graphs, number, &pareto.text);
            grid_add_remark(&pareto.grid, &pareto.text);
        }
    }
    row_graphs_destroy(graphs);
    output_discard(&pareto.text);
    return pareto.grid;
}

static const char *source_name(tally_set tallies) {
    static const struct {
        tally_set tally;
        const char *name;
    } names[] = {{TALLY(REMOTE_HITM), "remote HITM"},
                 {TALLY(LOCAL_HITM), "local HITM"},
                 {TALLY(REMOTE_PEER), "remote peer"},
                 {TALLY(LOCAL_PEER), "local peer"},
                 {TALLY(REMOTE_HIT), "remote cache"},
                 {TALLY(REMOTE_DRAM), "remote DRAM"},
                 {TALLY(LOCAL_DRAM), "local DRAM"},
                 {TALLY(LLC), "LLC"},
                 {TALLY(L2), "L2"},
                 {TALLY(FILL_BUFFER), "fill buffer"},
                 {TALLY(L1) | TALLY(STORE_HIT), "L1"},
                 {TALLY(LOAD_MISS) | TALLY(STORE_MISS), "miss"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (tallies & names[i].tally)
            return names[i].name;
    return "-";
}

static int compare_slowest_first(const void *left, const void *right, void *context) {
    const struct locations *locations = context;
    const struct touch *a = left, *b = right;
    int order = COMPARE(b->access->latency, a->access->latency);
    order = order ? order : COMPARE(a->access->address, b->access->address);
    order = order ? order : COMPARE(a->tallies, b->tallies);
    order = order ? order
                  : COMPARE(context_number(a->context, ATTRIBUTE_PID),
                            context_number(b->context, ATTRIBUTE_PID));
    order = order ? order
                  : COMPARE(context_number(a->context, ATTRIBUTE_TID),
                            context_number(b->context, ATTRIBUTE_TID));
    order = order ? order
                  : COMPARE(context_number(a->context, ATTRIBUTE_CPU),
                            context_number(b->context, ATTRIBUTE_CPU));
    return order ? order : compare_locations(locations, a->location, b->location);
}

struct grid sample_table(const struct cache_lines *lines, const struct naming *naming) {
    const struct locations *locations = &lines->profile->locations;
    struct pareto pareto = {lines,
                            naming,
                            {.title = lines->is_estimate
                                          ? "Memory Accesses, an estimate from time samples"
                                          : "Memory Samples"}};
    struct grid *grid = &pareto.grid;
    VECTOR(struct touch) touches = {0};
    vector_each (touch, &lines->touches)
        if (touch->tallies & (TALLY(LOADS) | TALLY(STORES)))
            vector_push(&touches, *touch);
    vector_sort(&touches, compare_slowest_first, locations);
    if (!lines->is_estimate)
        grid_add_columns(grid,
                         (struct grid_column[]){{"Cycles"}, {"Found In", .is_text = true}, {0}});
    grid_add_columns(grid,
                     (struct grid_column[]){
                         {"Count"}, {"Access", .is_text = true}, {"Data Address"}, {"CPU"}, {0}});
    grid_add_columns(grid, place_columns);
    grid_add_columns(grid, name_columns);
    for (size_t first = 0, end; first < touches.count; first = end) {
        const struct touch *touch = &touches.items[first];
        uint64_t samples = 0;
        for (end = first; end < touches.count &&
                          !compare_slowest_first(touch, &touches.items[end], (void *)locations);
             end++)
            samples += touches.items[end].entry->weight.samples;
        unsigned same = in_common(&pareto, (struct touch_span){&touches.items[first], end - first});
        grid_add_row(grid, GRID_PLAIN);
        if (!lines->is_estimate) {
            grid_add(grid, "%u", touch->access->latency);
            grid_add(grid, "%s", source_name(touch->tallies));
        }
        grid_add(grid, "%" PRIu64, samples);
        grid_add(grid, "%s%s", touch->tallies & TALLY(LOCKED) ? "locked " : "",
                 touch->tallies & TALLY(LOADS) ? "load" : "store");
        grid_add(grid, "0x%" PRIx64, touch->access->address);
        grid_add(grid, "%d", context_number(touch->context, ATTRIBUTE_CPU));
        add_place(&pareto, touch, same);
        add_names(&pareto, touch, same);
    }
    vector_deinit(&touches);
    return pareto.grid;
}
