/* The report's sections, but for the Pareto table. */
#include <inttypes.h>

#include "formats/reports/c2c/tables.h"

struct figure {
    const char *name; /* NULL ends a list */
    tally_set sum;
    tally_set whole; /* for a percentage; else 0 */
};

static const struct figure trace_figures[] = {
    {"Total records", TALLY(RECORDS)},
    {"Locked Load/Store Operations", TALLY(LOCKED)},
    {"Load Operations", TALLY(LOADS)},
    {"Loads - uncacheable", TALLY(LOAD_UNCACHED)},
    {"Loads - IO", TALLY(LOAD_IO)},
    {"Loads - Miss", TALLY(LOAD_MISS)},
    {"Loads - no mapping", TALLY(LOAD_NO_ADDRESS)},
    {"Load Fill Buffer Hit", TALLY(FILL_BUFFER)},
    {"Load L1D hit", TALLY(L1)},
    {"Load L2D hit", TALLY(L2)},
    {"Load LLC hit", TALLY(LLC) | TALLY(LOCAL_HITM)},
    {"Load Local HITM", TALLY(LOCAL_HITM)},
    {"Load Remote HITM", TALLY(REMOTE_HITM)},
    {"Load Remote HIT", TALLY(REMOTE_HIT)},
    {"Load Local DRAM", TALLY(LOCAL_DRAM)},
    {"Load Remote DRAM", TALLY(REMOTE_DRAM)},
    {"Load MESI State Exclusive", TALLY(EXCLUSIVE)},
    {"Load MESI State Shared", TALLY(SHARED)},
    {"Load LLC Misses", TALLY_LLC_MISSES},
    {"Load access blocked by data", TALLY(BLOCKED_BY_DATA)},
    {"Load access blocked by address", TALLY(BLOCKED_BY_ADDRESS)},
    {"Load HIT Local Peer", TALLY(LOCAL_PEER)},
    {"Load HIT Remote Peer", TALLY(REMOTE_PEER)},
    {"LLC Misses to Local DRAM", TALLY(LOCAL_DRAM), TALLY_LLC_MISSES},
    {"LLC Misses to Remote DRAM", TALLY(REMOTE_DRAM), TALLY_LLC_MISSES},
    {"LLC Misses to Remote cache (HIT)", TALLY(REMOTE_HIT), TALLY_LLC_MISSES},
    {"LLC Misses to Remote cache (HITM)", TALLY(REMOTE_HITM), TALLY_LLC_MISSES},
    {"Store Operations", TALLY(STORES)},
    {"Store - uncacheable", TALLY(STORE_UNCACHED)},
    {"Store - no mapping", TALLY(STORE_NO_ADDRESS)},
    {"Store L1D Hit", TALLY(STORE_HIT)},
    {"Store L1D Miss", TALLY(STORE_MISS)},
    {"Store No available memory level", TALLY(STORE_NO_LEVEL)},
    {"No Page Map Rejects", TALLY(UNMAPPED)},
    {"Unable to parse data source", TALLY(UNPARSED)},
    {0}};

static const struct figure shared_figures[] = {
    {"Load HITs on shared lines", TALLY(LOADS)},
    {"Fill Buffer Hits on shared lines", TALLY(FILL_BUFFER)},
    {"L1D hits on shared lines", TALLY(L1)},
    {"L2D hits on shared lines", TALLY(L2)},
    {"LLC hits on shared lines", TALLY(LLC) | TALLY(LOCAL_HITM)},
    {"Load hits on peer cache or nodes", TALLY_PEERS},
    {"Locked Access on shared lines", TALLY(LOCKED)},
    {"Blocked Access on shared lines", TALLY(BLOCKED_BY_DATA) | TALLY(BLOCKED_BY_ADDRESS)},
    {"Store HITs on shared lines", TALLY(STORES)},
    {"Store L1D hits on shared lines", TALLY(STORE_HIT)},
    {"Store No available memory level", TALLY(STORE_NO_LEVEL)},
    {"Total Merged records", TALLY_HITMS | TALLY(STORES)},
    {0}};

static const struct figure estimated_trace_figures[] = {
    {"Total records", TALLY(RECORDS)},
    {"Locked Load/Store Operations", TALLY(LOCKED)},
    {"Load Operations", TALLY(LOADS)},
    {"Store Operations", TALLY(STORES)},
    {"No memory access", TALLY(NO_ACCESS)},
    {"Undecided", TALLY(UNPARSED)},
    {0}};

static const struct figure estimated_shared_figures[] = {
    {"Loads on shared lines", TALLY(LOADS)},
    {"Stores on shared lines", TALLY(STORES)},
    {"Locked Access on shared lines", TALLY(LOCKED)},
    {"Time on shared lines", TALLY(RECORDS)},
    {0}};

static void add_count(struct grid *grid, const char *name, uint64_t count) {
    grid_add_row(grid, GRID_PLAIN);
    grid_add(grid, "%s", name);
    grid_add(grid, "%" PRIu64, count);
}

static void add_figures(struct grid *grid, const struct figure *figures,
                        const struct tallies *tallies) {
    for (; figures->name; figures++) {
        if (!figures->whole) {
            add_count(grid, figures->name, tallies_sum(tallies, figures->sum));
            continue;
        }
        grid_add_row(grid, GRID_PLAIN);
        grid_add(grid, "%s", figures->name);
        add_share(grid, tallies_sum(tallies, figures->sum), tallies_sum(tallies, figures->whole));
    }
}

static struct grid trace_table(const struct cache_lines *lines) {
    struct grid grid = {.title = "Trace Event Information"};
    if (lines->is_estimate) {
        grid_add_row(&grid, GRID_REMARK);
        grid_add(&grid, "This is an estimate from time samples, with addresses decoded from "
                        "instructions. Lines are ranked by time.");
    }
    add_figures(&grid, lines->is_estimate ? estimated_trace_figures : trace_figures, &lines->all);
    return grid;
}

static struct grid shared_table(const struct cache_lines *lines) {
    struct grid grid = {.title = "Global Shared Cache Line Event Information"};
    add_count(&grid, "Total Shared Cache Lines", lines->shared_count);
    add_figures(&grid, lines->is_estimate ? estimated_shared_figures : shared_figures,
                &lines->on_shared);
    return grid;
}

struct counted_column {
    struct grid_column column;
    tally_set sum;
};

static void add_line(struct grid *grid, const struct cache_lines *lines,
                     const struct cache_line *line, const struct counted_column *counted) {
    grid_add_row(grid, GRID_PLAIN);
    grid_add(grid, "%td", line - lines->shown.items);
    grid_add(grid, "0x%" PRIx64, line->address);
    grid_add(grid, "%" PRIu64, line->tallies.of[TALLY_RECORDS]);
    if (!lines->is_estimate)
        grid_add(grid, "%.2f%%", percent_of(line->heat, all_misses(lines)));
    grid_add(grid, "%.2f%%", percent_of(line->heat, tallies_sum(&lines->all, lines->ranked)));
    for (; counted->sum; counted++)
        grid_add(grid, "%" PRIu64, tallies_sum(&line->tallies, counted->sum));
    grid_add(grid, "%zu", line->threads);
    grid_add(grid, "%s%s%s", line->falsely_shared ? "false sharing" : "",
             line->falsely_shared && line->truly_shared ? ", " : "",
             line->truly_shared ? "true sharing" : "");
}

static struct grid line_table(const struct cache_lines *lines) {
    bool by_peers = lines->local == TALLY(LOCAL_PEER);
    const char *contended = by_peers ? "Load Peer" : "LLC Load Hitm";
    const struct counted_column measured[] = {{{"Loads", "Total"}, TALLY(LOADS)},
                                              {{"FB", "Core Load Hit"}, TALLY(FILL_BUFFER)},
                                              {{"L1D", "Core Load Hit"}, TALLY(L1)},
                                              {{"L2D", "Core Load Hit"}, TALLY(L2)},
                                              {{"Lcl", "LLC Load Hit"}, TALLY(LLC)},
                                              {{"Rmt", "LLC Load Hit"}, TALLY(REMOTE_HIT)},
                                              {{"Total", contended}, lines->local | lines->remote},
                                              {{"Lcl", contended}, lines->local},
                                              {{"Rmt", contended}, lines->remote},
                                              {{"Lcl", "Load Dram"}, TALLY(LOCAL_DRAM)},
                                              {{"Rmt", "Load Dram"}, TALLY(REMOTE_DRAM)},
                                              {{"Ld Miss", "LLC"}, TALLY_LLC_MISSES},
                                              {{"Total", "Store Reference"}, TALLY(STORES)},
                                              {{"L1Hit", "Store Reference"}, TALLY(STORE_HIT)},
                                              {{"L1Miss", "Store Reference"}, TALLY(STORE_MISS)},
                                              {{0}}};
    const struct counted_column estimated[] = {
        {{"Loads"}, TALLY(LOADS)}, {{"Stores"}, TALLY(STORES)}, {{0}}};
    const struct counted_column *counted = lines->is_estimate ? estimated : measured;
    struct grid grid = {.title = "Shared Data Cache Line Table"};
    grid_add_columns(&grid,
                     (struct grid_column[]){{"Index"}, {"Address"}, {"Records", "Total"}, {0}});
    grid_add_columns(&grid, lines->is_estimate
                                ? (struct grid_column[]){{"%time"}, {0}}
                                : (struct grid_column[]){
                                      {"Ld Miss", "%All"}, {by_peers ? "%peer" : "%hitm"}, {0}});
    for (const struct counted_column *next = counted; next->sum; next++)
        vector_push(&grid.columns, next->column);
    grid_add_columns(&grid, (struct grid_column[]){{"Threads"}, {"Verdict", .is_text = true}, {0}});
    vector_each (line, &lines->shown)
        add_line(&grid, lines, line, counted);
    if (lines->ranked_count > lines->shown.count) {
        grid_add_row(&grid, GRID_REMARK);
        grid_add(&grid, "%zu more lines; --top lists them.",
                 lines->ranked_count - lines->shown.count);
    }
    return grid;
}

struct object_count {
    string_id name, path;
    uint64_t records;
};

static int compare_object_counts(const void *left, const void *right, void *strings) {
    const struct object_count *a = left, *b = right;
    int order = a->records != b->records ? COMPARE(b->records, a->records)
                                         : compare_strings(strings, a->name, b->name);
    return order ? order : compare_strings(strings, a->path, b->path);
}

static struct grid object_table(const struct cache_lines *lines) {
    const struct locations *locations = &lines->profile->locations;
    TABLE(struct object_count) counts = {0};
    vector_each (touch, &lines->touches) {
        const struct object *object =
            &locations->objects.items[locations->all.items[touch->location].object];
        struct object_count key = {object->name, object->path, 0};
        table_get(&counts, &key, offsetof(struct object_count, records))->records +=
            touch->entry->weight.samples;
    }
    vector_sort(&counts, compare_object_counts, &locations->strings);
    struct grid grid = {.title = "Object Name, Path & Reference Counts"};
    grid_add_columns(&grid, (struct grid_column[]){{"Index"},
                                                   {"Records"},
                                                   {"Object Name", .is_text = true},
                                                   {"Object Path", .is_text = true},
                                                   {0}});
    vector_each (count, &counts) {
        grid_add_row(&grid, GRID_PLAIN);
        grid_add(&grid, "%td", count - counts.items);
        grid_add(&grid, "%" PRIu64, count->records);
        grid_add(&grid, "%s", text_of(&locations->strings, count->name));
        grid_add(&grid, "%s", text_of(&locations->strings, count->path));
    }
    table_deinit(&counts);
    return grid;
}

void add_c2c_tables(grid_list *tables, const struct cache_lines *lines,
                    const struct format_options *options) {
    if (!lines->touches.count)
        return;
    struct naming naming;
    naming_init(&naming, lines->profile, &options->naming);
    if (options->c2c.raw) {
        vector_push(tables, sample_table(lines, &naming));
    } else {
        vector_push(tables, trace_table(lines));
        vector_push(tables, shared_table(lines));
        vector_push(tables, line_table(lines));
        vector_push(tables, pareto_table(lines, &naming, options));
        vector_push(tables, object_table(lines));
    }
    naming_deinit(&naming);
}

static bool write_c2c(const struct profile *profile, const struct format_job *job) {
    enum { RULE_WIDTH = 49 };
    if (!can_show_graphs(profile, job))
        return false;
    grid_list tables = {0};
    struct cache_lines lines;
    cache_lines_init(&lines, profile, &job->options->c2c);
    add_c2c_tables(&tables, &lines, job->options);
    cache_lines_deinit(&lines);
    if (!tables.count)
        return fail(job->error, "there are no memory samples; record them with `profconv record "
                                "--c2c` or `perf c2c record`");
    vector_each (table, &tables) {
        output_text(job->output, table == tables.items ? "" : "\n");
        output_repeat(job->output, '=', RULE_WIDTH);
        output_format(job->output, "\n%*s\n", (int)(RULE_WIDTH + strlen(table->title)) / 2,
                      table->title);
        output_repeat(job->output, '=', RULE_WIDTH);
        output_char(job->output, '\n');
        write_grid(table, job->output);
        grid_deinit(table);
    }
    vector_deinit(&tables);
    return true;
}

const struct format c2c_format = {"c2c",
                                  ".c2c",
                                  "cache lines that threads contend for",
                                  .write = write_c2c,
                                  .needs = NEEDS_ACCESSES,
                                  .traits = FORMAT_HAS_ROWS};
