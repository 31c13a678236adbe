/* The Firefox Profiler's processed format. A table there is an object of columns and a length. */
#include "formats/import/firefox.h"
#include "formats/timeline.h"
#include "model/roles.h"
#include "writer/json.h"

/* The first version in which threads share their strings. The profiler upgrades it as it loads. */
enum { PROCESSED_VERSION = 56, GECKO_VERSION = 30 };
enum { MILLISECOND_DECIMALS = 6, RESOURCE_LIBRARY = 1, PHASE_INTERVAL = 1 };

enum category { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL, CATEGORY_JIT, CATEGORY_WAIT };

static const struct {
    const char *name, *colour;
} categories[] = {[CATEGORY_OTHER] = {"Other", "grey"},
                  [CATEGORY_USER] = {"User", "yellow"},
                  [CATEGORY_KERNEL] = {"Kernel", "orange"},
                  [CATEGORY_JIT] = {"JIT", "green"},
                  [CATEGORY_WAIT] = {"Wait", "purple"}};

/* Rows hold what is written: places in other tables, or NOT_FOUND. */
struct resource_row {
    uint32_t library, name;
};

struct function_row {
    uint32_t name, resource, file;
};

struct frame_row {
    uint32_t function, symbol, inline_depth, line, category;
};

struct stack_row {
    uint32_t prefix, frame;
};

struct tables {
    TABLE(struct resource_row) resources, symbols;
    TABLE(struct function_row) functions;
    TABLE(struct frame_row) frames;
    VECTOR(struct stack_row) stacks;
};

struct firefox {
    const struct format_options *options;
    struct timeline timeline;
    struct json json;
    TABLE(string_id) strings, libraries; /* of naming.strings */
};

static uint32_t place_of_string(struct firefox *file, string_id string) {
    return table_intern(&file->strings, &string, sizeof string);
}

static enum category category_of(const struct naming *naming, name_id id) {
    const struct function *function = function_of(naming, id);
    enum role mark = role_of_mark(naming_text(naming, function->name));
    return mark == ROLE_WAIT                ? CATEGORY_WAIT
           : mark == ROLE_THREAD_START      ? CATEGORY_OTHER
           : is_kernel_code(function->kind) ? CATEGORY_KERNEL
           : function->kind == OBJECT_JIT   ? CATEGORY_JIT
                                            : CATEGORY_USER;
}

/* `caller` is NULL for an outermost frame. */
static struct frame_row frame_of(struct firefox *file, struct tables *tables, name_id id,
                                 const struct frame_row *caller) {
    const struct naming *naming = &file->timeline.naming;
    const struct frame_name *name = &naming->all.items[id];
    const struct function *function = function_of(naming, id);
    struct function_row row = {place_of_string(file, function->name), NOT_FOUND,
                               name->file ? place_of_string(file, name->file) : NOT_FOUND};
    struct frame_row frame = {.symbol = NOT_FOUND,
                              .line = name->line ? name->line : NOT_FOUND,
                              .category = category_of(naming, id)};
    if (function->inlined && caller) {
        frame.symbol = caller->symbol;
        frame.inline_depth = caller->inline_depth + 1;
    }
    if (function->object && function->kind != OBJECT_NONE) {
        uint32_t library = table_intern(&file->libraries, &function->object, sizeof(string_id));
        struct resource_row resource = {library, place_of_string(file, function->object)},
                            symbol = {library, row.name};
        row.resource = table_intern(&tables->resources, &resource, sizeof resource);
        if (!frame.inline_depth)
            frame.symbol = table_intern(&tables->symbols, &symbol, sizeof symbol);
    }
    frame.function = table_intern(&tables->functions, &row, sizeof row);
    return frame;
}

static void tables_init(struct tables *tables, struct firefox *file,
                        const struct timeline_thread *thread) {
    *tables = (struct tables){0};
    vector_reserve(&tables->stacks, thread->stacks.count);
    vector_each (stack, &thread->stacks) {
        struct frame_row frame =
            frame_of(file, tables, stack->name,
                     stack->callers == NOT_FOUND
                         ? NULL
                         : &tables->frames.items[tables->stacks.items[stack->callers].frame]);
        struct stack_row row = {stack->callers,
                                table_intern(&tables->frames, &frame, sizeof frame)};
        vector_push(&tables->stacks, row);
    }
}

static void tables_deinit(struct tables *tables) {
    table_deinit(&tables->resources);
    table_deinit(&tables->symbols);
    table_deinit(&tables->functions);
    table_deinit(&tables->frames);
    vector_deinit(&tables->stacks);
}

static void write_place(struct json *json, uint32_t place) {
    if (place == NOT_FOUND)
        json_null(json, NULL);
    else
        json_number(json, NULL, place);
}

static void write_time(struct json *json, const char *key, uint64_t nanoseconds) {
    json_scaled(json, key, nanoseconds, MILLISECOND_DECIMALS);
}

static void write_list(struct json *json, const char *key, const char *const *texts, size_t count) {
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_text(json, NULL, texts[i]);
    json_close_array(json);
}

static void open_table(struct json *json, const char *key, size_t length) {
    json_open_object(json, key);
    json_number(json, "length", length);
}

/* `write_cell` is evaluated for each `row`. */
#define COLUMN(key, rows, write_cell)                                                              \
    do {                                                                                           \
        json_open_array(json, key);                                                                \
        vector_each (row, rows)                                                                    \
            (write_cell);                                                                          \
        json_close_array(json);                                                                    \
    } while (0)

static void write_stacks(struct json *json, const struct tables *tables) {
    open_table(json, "stackTable", tables->stacks.count);
    COLUMN("prefix", &tables->stacks, write_place(json, row->prefix));
    COLUMN("frame", &tables->stacks, write_place(json, row->frame));
    json_close_object(json);
    open_table(json, "frameTable", tables->frames.count);
    COLUMN("func", &tables->frames, write_place(json, row->function));
    COLUMN("nativeSymbol", &tables->frames, write_place(json, row->symbol));
    COLUMN("inlineDepth", &tables->frames, write_place(json, row->inline_depth));
    COLUMN("line", &tables->frames, write_place(json, row->line));
    COLUMN("category", &tables->frames, write_place(json, row->category));
    COLUMN("subcategory", &tables->frames, json_number(json, NULL, 0));
    COLUMN("address", &tables->frames, json_signed(json, NULL, -1));
    COLUMN("innerWindowID", &tables->frames, json_null(json, NULL));
    COLUMN("column", &tables->frames, json_null(json, NULL));
    json_close_object(json);
}

static void write_functions(struct json *json, const struct tables *tables) {
    open_table(json, "funcTable", tables->functions.count);
    COLUMN("name", &tables->functions, write_place(json, row->name));
    COLUMN("resource", &tables->functions, json_signed(json, NULL, (int32_t)row->resource));
    COLUMN("fileName", &tables->functions, write_place(json, row->file));
    COLUMN("isJS", &tables->functions, json_bool(json, NULL, false));
    COLUMN("relevantForJS", &tables->functions, json_bool(json, NULL, false));
    COLUMN("lineNumber", &tables->functions, json_null(json, NULL));
    COLUMN("columnNumber", &tables->functions, json_null(json, NULL));
    json_close_object(json);
    open_table(json, "resourceTable", tables->resources.count);
    COLUMN("lib", &tables->resources, write_place(json, row->library));
    COLUMN("name", &tables->resources, write_place(json, row->name));
    COLUMN("host", &tables->resources, json_null(json, NULL));
    COLUMN("type", &tables->resources, json_number(json, NULL, RESOURCE_LIBRARY));
    json_close_object(json);
    open_table(json, "nativeSymbols", tables->symbols.count);
    COLUMN("libIndex", &tables->symbols, write_place(json, row->library));
    COLUMN("name", &tables->symbols, write_place(json, row->name));
    COLUMN("address", &tables->symbols, json_number(json, NULL, 0));
    COLUMN("functionSize", &tables->symbols, json_null(json, NULL));
    json_close_object(json);
}

static bool knows_cpu_time(const struct timeline *timeline) {
    return timeline->quantum == EXACT_TIMES &&
           (timeline->periods == PERIODS_OF_CPU || timeline->periods == PERIODS_OF_WALL);
}

static void write_samples(struct firefox *file, const moment_list *samples) {
    struct json *json = &file->json;
    enum unit unit = file->timeline.unit;
    unsigned decimals = unit == UNIT_NANOSECONDS ? MILLISECOND_DECIMALS : 0;
    open_table(json, "samples", samples->count);
    json_text(json, "weightType",
              unit == UNIT_NANOSECONDS ? "tracing-ms"
              : unit == UNIT_BYTES     ? "bytes"
                                       : "samples");
    COLUMN("stack", samples, write_place(json, row->stack));
    COLUMN("time", samples, write_time(json, NULL, row->start));
    COLUMN("weight", samples,
           json_scaled(json, NULL, format_weight(file->options, row->weight), decimals));
    /* The time on a CPU since the sample before, which draws the graph of activity. */
    if (knows_cpu_time(&file->timeline))
        COLUMN("threadCPUDelta", samples,
               json_number(json, NULL,
                           row == samples->items || row[-1].is_wait ? 0 : row[-1].weight.period));
    json_close_object(json);
}

static void write_wait(struct json *json, const struct moment *wait) {
    json_open_object(json, NULL);
    json_text(json, "type", "Wait");
    json_open_object(json, "cause");
    write_time(json, "time", wait->start);
    json_number(json, "stack", wait->stack);
    json_close_object(json);
    json_close_object(json);
}

static void write_markers(struct firefox *file, const struct timeline_thread *thread) {
    const struct naming *naming = &file->timeline.naming;
    const struct timeline_stack *stacks = thread->stacks.items;
    const moment_list *waits = &thread->waits;
    struct json *json = &file->json;
    open_table(json, "markers", waits->count);
    COLUMN("name", waits,
           write_place(json,
                       place_of_string(file, function_of(naming, stacks[row->stack].name)->name)));
    COLUMN("startTime", waits, write_time(json, NULL, row->start));
    COLUMN("endTime", waits, write_time(json, NULL, time_after(row->start, row->weight.period)));
    COLUMN("phase", waits, json_number(json, NULL, PHASE_INTERVAL));
    COLUMN("category", waits, json_number(json, NULL, CATEGORY_WAIT));
    COLUMN("data", waits, write_wait(json, row));
    json_close_object(json);
}

static void write_thread(struct firefox *file, const struct timeline_thread *thread) {
    const struct naming *naming = &file->timeline.naming;
    struct json *json = &file->json;
    char *pid = thread->pid == NO_ID ? copy_text("unknown") : format_text("%d", thread->pid),
         *nameless = format_text("unknown-%td", thread - file->timeline.threads.items);
    json_open_object(json, NULL);
    json_text(json, "name", naming_text(naming, thread->name));
    if (thread->process)
        json_text(json, "processName", naming_text(naming, thread->process));
    json_text(json, "pid", pid);
    if (thread->tid == NO_ID)
        json_text(json, "tid", nameless);
    else
        json_signed(json, "tid", thread->tid);
    json_bool(json, "isMainThread", thread->tid != NO_ID && thread->tid == thread->pid);
    json_text(json, "processType", "default");
    json_number(json, "processStartupTime", 0);
    json_null(json, "processShutdownTime");
    json_number(json, "registerTime", 0);
    json_null(json, "unregisterTime");
    write_list(json, "pausedRanges", NULL, 0);
    json_bool(json, "showMarkersInTimeline", thread->waits.count);
    struct tables tables;
    tables_init(&tables, file, thread);
    write_samples(file, &thread->samples);
    write_markers(file, thread);
    write_stacks(json, &tables);
    write_functions(json, &tables);
    json_close_object(json);
    tables_deinit(&tables);
    free(nameless);
    free(pid);
}

static void write_categories(struct json *json) {
    json_open_array(json, "categories");
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        json_open_object(json, NULL);
        json_text(json, "name", categories[i].name);
        json_text(json, "color", categories[i].colour);
        write_list(json, "subcategories", (const char *[]){"Other"}, 1);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_marker_schema(struct json *json) {
    static const char *const places[] = {"marker-chart", "marker-table", "timeline-overview"};
    json_open_array(json, "markerSchema");
    json_open_object(json, NULL);
    json_text(json, "name", "Wait");
    write_list(json, "display", places, COUNT_OF(places));
    write_list(json, "fields", NULL, 0);
    json_close_object(json);
    json_close_array(json);
}

struct time_range {
    uint64_t start, end;
};

/* With an `interval`, that is how long each moment lasts. */
static void widen(struct time_range *range, const moment_list *moments, uint64_t interval) {
    vector_each (moment, moments) {
        uint64_t end = time_after(moment->start, interval ? interval : moment->weight.period);
        range->start = moment->start < range->start ? moment->start : range->start;
        range->end = end > range->end ? end : range->end;
    }
}

/* Left to itself, the profiler would cut off a last long wait. */
static void write_range(struct json *json, const struct timeline *timeline) {
    uint64_t interval = timeline_interval(timeline);
    bool has_lengths = timeline->quantum == EXACT_TIMES && timeline->periods != PERIODS_NOT_TIMES;
    struct time_range range = {UINT64_MAX, 0};
    vector_each (thread, &timeline->threads) {
        widen(&range, &thread->samples, has_lengths ? 0 : interval);
        widen(&range, &thread->waits, 0);
    }
    write_time(json, "interval", interval);
    if (timeline->quantum && range.start < range.end) {
        write_time(json, "profilingStartTime", range.start);
        write_time(json, "profilingEndTime", range.end);
    }
}

static void write_meta(struct json *json, const struct timeline *timeline) {
    json_open_object(json, "meta");
    json_number(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_number(json, "version", GECKO_VERSION);
    json_text(json, "product", timeline->title);
    json_text(json, "importedFrom", "profconv");
    json_number(json, "startTime", 0);
    write_range(json, timeline);
    json_number(json, "processType", 0);
    json_number(json, "stackwalk", 1);
    json_bool(json, "symbolicated", true);
    json_bool(json, "usesOnlyOneStackType", true);
    json_bool(json, "sourceCodeIsNotOnSearchfox", true);
    if (knows_cpu_time(timeline)) {
        json_open_object(json, "sampleUnits");
        json_text(json, "time", "ms");
        json_text(json, "eventDelay", "ms");
        json_text(json, "threadCPUDelta", "ns");
        json_close_object(json);
    }
    write_categories(json);
    write_marker_schema(json);
    json_close_object(json);
}

static void write_library(struct json *json, const char *name) {
    static const char *const named[] = {"name", "path", "debugName", "debugPath"};
    json_open_object(json, NULL);
    for (size_t i = 0; i < COUNT_OF(named); i++)
        json_text(json, named[i], name);
    json_text(json, "arch", "");
    json_text(json, "breakpadId", "");
    json_null(json, "codeId");
    json_close_object(json);
}

static bool write_firefox(const struct profile *profile, const struct format_job *job) {
    struct firefox file = {job->options};
    struct json *json = &file.json;
    const struct naming *naming = &file.timeline.naming;
    if (!timeline_init(&file.timeline, profile, job, GROUP_BY_NAME_AND_OBJECT, true))
        return false;
    json_begin(json, job->output, JSON_COMPACT);
    write_meta(json, &file.timeline);
    COLUMN("threads", &file.timeline.threads, write_thread(&file, row));
    COLUMN("libs", &file.libraries, write_library(json, naming_text(naming, *row)));
    json_open_object(json, "shared");
    COLUMN("stringArray", &file.strings, json_text(json, NULL, naming_text(naming, *row)));
    json_close_object(json);
    json_end(json);
    output_char(job->output, '\n');
    table_deinit(&file.strings);
    table_deinit(&file.libraries);
    timeline_deinit(&file.timeline);
    return true;
}

const struct format firefox_format = {"firefox",
                                      ".firefox.json",
                                      "threads, times and waits, for the Firefox Profiler",
                                      is_firefox,
                                      read_firefox,
                                      write_firefox,
                                      .needs = NEEDS_TIMES | NEEDS_LINES,
                                      .traits = FORMAT_NAMES_LINES | FORMAT_HAS_ONE_EVENT};
