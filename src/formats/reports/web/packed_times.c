#include "formats/reports/web/packed_times.h"

#include "base/divisor.h"
#include "base/sort.h"
#include "formats/timeline.h"

enum { MOST_STEPS = 4000 };

/* Steps are a round time long, and one of them starts where `--time 0s,` does. */
struct scale {
    uint64_t start, step, steps; /* the start may have wrapped below 0 */
    int64_t first;               /* the first step's number, from that one */
};

/* Weight that is spread evenly over some steps. Node 0 has what the filters left out. */
struct piece {
    uint64_t key;
    uint32_t node, thread, step, length;
    uint64_t weight;
};

struct thread {
    int32_t pid, tid;
    string_id name;
    uint32_t number;
};

typedef VECTOR(struct piece) piece_list;

struct packer {
    const struct profile *profile;
    const struct format_options *options;
    event_id stretching; /* each entry of this event lasts for its weight */
    struct scale scale;
    struct page_events events;
    piece_list *pieces; /* by selection */
    struct interner strings;
    TABLE(struct thread) threads;
    uint32_t *thread_of_context;
};

static uint64_t length_of(const struct packer *packer, const struct entry *entry) {
    return entry->event == packer->stretching ? entry->weight.period : 0;
}

static void widen(const struct packer *packer, const struct entry *entries, size_t count,
                  struct number_range *span) {
    for (const struct entry *entry = entries; count--; entry++) {
        uint64_t length = length_of(packer, entry),
                 last = time_after(entry->time, length - (length > 0));
        span->first = entry->time < span->first ? entry->time : span->first;
        span->last = last > span->last ? last : span->last;
    }
}

static struct scale scale_for(struct number_range span, uint64_t zero, uint64_t quantum) {
    uint64_t step = quantum;
    for (unsigned turn = 0; (span.last - span.first) / step >= MOST_STEPS; turn++)
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    zero -= zero % quantum;
    int64_t first = span.first >= zero ? (int64_t)((span.first - zero) / step)
                                       : (int64_t) ~((zero - span.first - 1) / step);
    uint64_t start = zero + (uint64_t)first * step;
    return (struct scale){start, step, (span.last - start) / step + 1, first};
}

static int compare_threads(const void *left, const void *right, void *strings) {
    const struct thread *a = left, *b = right;
    int order = a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->tid, b->tid);
    return order ? order : compare_strings(strings, a->name, b->name);
}

static void write_threads(struct packer *packer, struct json *json) {
    const struct profile *profile = packer->profile;
    uint32_t *of_context = allocate(profile->contexts.count, sizeof *of_context);
    vector_each (context, &profile->contexts) {
        const uint32_t *values = context->values;
        string_id name = values[values[ATTRIBUTE_THREAD] ? ATTRIBUTE_THREAD : ATTRIBUTE_COMM];
        struct thread key = {context_number(context, ATTRIBUTE_PID),
                             context_number(context, ATTRIBUTE_TID),
                             intern_printable(&packer->strings, profile_text(profile, name)),
                             (uint32_t)packer->threads.count};
        of_context[context - profile->contexts.items] =
            table_intern(&packer->threads, &key, offsetof(struct thread, number));
    }
    vector_sort(&packer->threads, compare_threads, &packer->strings);
    uint32_t *places = allocate(packer->threads.count, sizeof *places);
    json_open_array(json, "threads");
    vector_each (thread, &packer->threads) {
        places[thread->number] = (uint32_t)(thread - packer->threads.items);
        json_open_object(json, NULL);
        json_text(json, "name", text_of(&packer->strings, thread->name));
        json_signed(json, "tid", thread->tid);
        json_close_object(json);
    }
    json_close_array(json);
    for (size_t i = 0; i < profile->contexts.count; i++)
        of_context[i] = places[of_context[i]];
    packer->thread_of_context = of_context;
    free(places);
}

/* A stretch is cut as `--time` would cut it: into whole steps, and what is before and after them.
 */
static void add_pieces(struct packer *packer, const struct entry *entry, uint32_t node) {
    uint32_t selection = packer->events.of_event[entry->event];
    uint64_t step = packer->scale.step, time = entry->time - packer->scale.start,
             left = format_weight(packer->options, entry->weight);
    while (left && selection != NOT_FOUND) {
        uint64_t room = step - time % step, whole = room == step ? left / step : 0;
        struct piece piece = {
            0, node, node ? packer->thread_of_context[entry->context] : 0, (uint32_t)(time / step),
            1, left};
        if (length_of(packer, entry) && room < left) {
            piece.length = whole ? (uint32_t)whole : 1;
            piece.weight = whole ? whole * step : room;
        }
        vector_push(&packer->pieces[selection], piece);
        time += piece.weight;
        left -= piece.weight;
    }
}

static void merge_pieces(piece_list *pieces) {
    size_t count = 0;
    vector_each (piece, pieces)
        piece->key = (uint64_t)piece->step << 32 | piece->length;
    vector_sort_by_key(pieces);
    vector_each (piece, pieces)
        piece->key = (uint64_t)piece->node << 32 | piece->thread;
    vector_sort_by_key(pieces);
    vector_each (piece, pieces) {
        if (count && !memcmp(&pieces->items[count - 1], piece, offsetof(struct piece, weight)))
            pieces->items[count - 1].weight += piece->weight;
        else
            pieces->items[count++] = *piece;
    }
    pieces->count = count;
}

/*
 * Their count and their weights' common divisor. Then for each: its step, times four; plus two if a
 * node, as a step from the last, and a thread follow, or else the step is from the last one's; plus
 * one if a length follows; and its weight.
 */
static void pack_pieces(struct page_data *data, piece_list *pieces) {
    uint64_t divisor = 0;
    struct piece last = {0};
    merge_pieces(pieces);
    vector_each (piece, pieces)
        divisor = common_divisor(piece->weight, divisor);
    divisor += !divisor;
    pack(data, pieces->count);
    pack(data, divisor);
    vector_each (piece, pieces) {
        bool moves = piece->key != last.key;
        pack(data,
             4ULL * (piece->step - (moves ? 0 : last.step)) + 2ULL * moves + (piece->length > 1));
        if (moves) {
            pack(data, piece->node - last.node);
            pack(data, piece->thread);
        }
        if (piece->length > 1)
            pack(data, piece->length);
        pack(data, piece->weight / divisor);
        last = *piece;
    }
    page_data_packed(data, NULL);
    vector_deinit(pieces);
}

void write_page_times(const struct call_tree *tree, const uint32_t *numbers,
                      const struct profile *profile, struct page_events events,
                      const struct format_job *job) {
    const struct format_options *options = job->options;
    struct packer packer = {profile, options,
                            options->weigh_by_samples ? NOT_FOUND : find_wall(profile),
                            .events = events};
    struct number_range span = {UINT64_MAX, 0};
    widen(&packer, profile->entries.items, profile->entries.count, &span);
    widen(&packer, profile->left_out.items, profile->left_out.count, &span);
    if (!profile->time_quantum || !events.count || span.first >= span.last)
        return;
    packer.scale = scale_for(span, options->first_time ? options->first_time : span.first,
                             profile->time_quantum);
    struct page_data data;
    page_data_begin(&data, "times", job->output, &packer.strings);
    json_number(&data.json, "step", packer.scale.step);
    json_number(&data.json, "steps", packer.scale.steps);
    json_signed(&data.json, "first", packer.scale.first);
    write_threads(&packer, &data.json);
    packer.pieces = allocate(events.count, sizeof *packer.pieces);
    vector_each (ending, &tree->endings)
        add_pieces(&packer, &profile->entries.items[ending->entry], numbers[ending->node]);
    vector_each (entry, &profile->left_out)
        if (!options->view.relative)
            add_pieces(&packer, entry, 0);
    json_open_array(&data.json, "events");
    for (size_t i = 0; i < events.count; i++)
        pack_pieces(&data, &packer.pieces[i]);
    json_close_array(&data.json);
    page_data_end(&data);
    free(packer.pieces);
    free(packer.thread_of_context);
    table_deinit(&packer.threads);
    interner_deinit(&packer.strings);
}
