#include "formats/reports/web/line_pictures.h"

#include <inttypes.h>

#include "base/sort.h"
#include "formats/reports/c2c/tables.h"
#include "formats/reports/web/shell.h"

enum { MOST_PICTURES = 20 };

struct thread_bytes {
    uint64_t key; /* its tid, then its pid */
    byte_mask read, written;
    string_id name; /* the least that it had */
};

static void write_threads(struct json *json, const struct cache_lines *lines,
                          const struct cache_line *line) {
    const struct interner *strings = &lines->profile->locations.strings;
    TABLE(struct thread_bytes) threads = {0};
    vector_each (touch, &line->touches) {
        const uint32_t *values = touch->context->values;
        struct thread_bytes key = {(uint64_t)values[ATTRIBUTE_TID] << 32 | values[ATTRIBUTE_PID],
                                   .name = values[ATTRIBUTE_COMM]},
                            *thread = table_get(&threads, &key, sizeof key.key);
        *(touch->tallies & TALLY(STORES) ? &thread->written : &thread->read) |=
            bytes_touched(lines, touch);
        if (compare_strings(strings, key.name, thread->name) < 0)
            thread->name = key.name;
    }
    vector_sort_by_key(&threads);
    json_open_array(json, "threads");
    vector_each (thread, &threads) {
        char bytes[8 * sizeof(byte_mask) + 1] = "";
        for (unsigned i = 0; i < lines->line_size; i++)
            bytes[i] = thread->written >> i & 1 ? 'w' : thread->read >> i & 1 ? 'r' : ' ';
        json_open_object(json, NULL);
        write_said(json, "name",
                   format_text("%s (%d)", text_of(strings, thread->name),
                               (int32_t)((thread->key >> 32) - 1)));
        json_text(json, "bytes", bytes);
        json_close_object(json);
    }
    json_close_array(json);
    table_deinit(&threads);
}

void page_data_line_pictures(struct page_data *data, const struct cache_lines *lines) {
    struct json *json = &data->json;
    json_open_array(json, "cacheLines");
    for (size_t i = 0; i < lines->shown.count && i < MOST_PICTURES; i++) {
        const struct cache_line *line = &lines->shown.items[i];
        struct grid verdicts = line_verdicts(lines, line);
        json_open_object(json, NULL);
        json_open_array(json, "verdicts");
        vector_each (text, &verdicts.cells)
            json_text(json, NULL, *text);
        json_close_array(json);
        write_said(json, "heat",
                   format_text("%.1f%% of the %s, at 0x%" PRIx64,
                               percent_of(line->heat, tallies_sum(&lines->all, lines->ranked)),
                               lines->is_estimate ? "time in memory accesses" : "shared misses",
                               line->address));
        write_threads(json, lines, line);
        json_close_object(json);
        grid_deinit(&verdicts);
    }
    json_close_array(json);
}
