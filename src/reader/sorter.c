#include "reader/sorter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/decode.h"

enum { MOST_HELD = 128 << 20 };

struct rising_run {
    uint64_t time, sequence; /* of its next record; of the run in the file */
    struct held_block *held;
    size_t next, end; /* in the block; tools' records may lie between */
};

/* A run of untimed records that waits for the first timed one of its buffer. */
struct untimed_run {
    struct rising_run run;
    uint32_t buffer;
};

struct buffer_clock {
    uint32_t buffer, waiting;
    uint64_t time;
};

struct promise {
    uint64_t position, limit;
};

struct sorter {
    const struct capture_info *info;
    VECTOR(struct rising_run) heap;
    uint64_t limit; /* records older than this may leave */
    uint64_t slack;
    bool believes_markers, ended;
    uint64_t samples, malformed;
    struct held_block *lent; /* holds the record that was last handed out */

    struct held_block *feeding;
    struct rising_run open; /* the run being extended, if it has a block */
    uint32_t open_waits_for;
    uint64_t sequence, last_time, newest, newest_of_last_round, position;
    VECTOR(struct promise) promises;
    size_t promises_kept;

    size_t events_seen;
    bool has_timed, has_untimed;
    TABLE(struct buffer_clock) clocks;
    VECTOR(struct untimed_run) untimed;

    uint64_t bytes_held, scratch_size;
    int scratch;
};

struct sorter *sorter_create(const struct capture_info *info, uint64_t slack,
                             bool believes_markers) {
    struct sorter *sorter = allocate(1, sizeof *sorter);
    *sorter = (struct sorter){.info = info,
                              .slack = slack,
                              .believes_markers = believes_markers,
                              .open_waits_for = NOT_FOUND,
                              .scratch = -1};
    return sorter;
}

void sorter_destroy(struct sorter *sorter) {
    if (!sorter)
        return;
    sorter_end_input(sorter);
    vector_each (run, &sorter->heap)
        block_let_go(run->held);
    block_let_go(sorter->lent);
    vector_deinit(&sorter->heap);
    vector_deinit(&sorter->promises);
    vector_deinit(&sorter->untimed);
    table_deinit(&sorter->clocks);
    if (sorter->scratch >= 0)
        close(sorter->scratch);
    free(sorter);
}

static bool is_before(const struct rising_run *a, const struct rising_run *b) {
    return a->time != b->time ? a->time < b->time : a->sequence < b->sequence;
}

static void heap_push(struct sorter *sorter, struct rising_run run) {
    size_t place = sorter->heap.count;
    vector_push(&sorter->heap, run);
    struct rising_run *heap = sorter->heap.items;
    for (; place && is_before(&run, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = run;
}

static void heap_replace_top(struct sorter *sorter, struct rising_run run) {
    struct rising_run *heap = sorter->heap.items;
    size_t place = 0;
    for (size_t child = 1; child < sorter->heap.count; place = child, child = 2 * place + 1) {
        child += child + 1 < sorter->heap.count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &run))
            break;
        heap[place] = heap[child];
    }
    heap[place] = run;
}

static void close_run(struct sorter *sorter) {
    if (sorter->open.held && sorter->open_waits_for != NOT_FOUND)
        vector_push(&sorter->untimed, (struct untimed_run){sorter->open, sorter->open_waits_for});
    else if (sorter->open.held)
        heap_push(sorter, sorter->open);
    sorter->open.held = NULL;
}

/* Gives a time to the runs that wait for a buffer, or to all with NOT_FOUND. */
static void date_untimed_runs(struct sorter *sorter, uint32_t buffer, uint64_t time) {
    close_run(sorter);
    size_t kept = 0;
    vector_each (untimed, &sorter->untimed) {
        untimed->run.time = time;
        if (buffer == NOT_FOUND || untimed->buffer == buffer)
            heap_push(sorter, untimed->run);
        else
            sorter->untimed.items[kept++] = *untimed;
    }
    sorter->untimed.count = kept;
}

/* NULL unless the capture mixes timed and untimed events, and the id is a buffer's. */
static struct buffer_clock *clock_of(struct sorter *sorter, uint64_t id) {
    const struct capture_info *info = sorter->info;
    for (; sorter->events_seen < info->events.count; sorter->events_seen++) {
        bool timed = info->events.items[sorter->events_seen].attr.sample_type & PERF_SAMPLE_TIME;
        sorter->has_timed |= timed;
        sorter->has_untimed |= !timed;
    }
    uint32_t known = sorter->has_timed && sorter->has_untimed
                         ? table_find(&info->ids, &id, sizeof id)
                         : NOT_FOUND;
    if (known == NOT_FOUND)
        return NULL;
    struct buffer_clock clock = {.buffer = info->ids.items[known].buffer};
    return table_get(&sorter->clocks, &clock, sizeof clock.buffer);
}

static void begin_block(struct sorter *sorter, struct block block) {
    sorter->feeding = allocate(1, sizeof *sorter->feeding);
    *sorter->feeding = (struct held_block){block, 1, &sorter->bytes_held};
    sorter->bytes_held += block.bytes.size;
}

static void add_record(struct sorter *sorter, struct bytes record) {
    uint64_t time, id;
    uint32_t waits_for = NOT_FOUND;
    bool timed = peek_time(sorter->info, record, &time, &id);
    struct buffer_clock *clock = clock_of(sorter, id);
    if (!timed)
        time = clock ? clock->time : sorter->last_time;
    if (clock && !timed && !time) {
        waits_for = clock->buffer;
        clock->waiting = true;
    } else if (clock && timed && time) {
        if (clock->waiting)
            date_untimed_runs(sorter, clock->buffer, time);
        *clock = (struct buffer_clock){clock->buffer, false, time};
    }
    size_t offset = (size_t)(record.data - sorter->feeding->block.bytes.data);
    bool follows = timed ? time >= sorter->last_time : time == sorter->last_time;
    if (!sorter->open.held || !follows || waits_for != sorter->open_waits_for) {
        close_run(sorter);
        sorter->open = (struct rising_run){time, sorter->sequence++, sorter->feeding, offset, 0};
        sorter->open_waits_for = waits_for;
        sorter->feeding->users++;
    }
    sorter->open.end = offset + record.size;
    sorter->last_time = time;
    sorter->position += record.size;
    if (time > sorter->newest)
        sorter->newest = time;
}

static void end_round(struct sorter *sorter) {
    if (sorter->untimed.count || sorter->open_waits_for != NOT_FOUND)
        date_untimed_runs(sorter, NOT_FOUND, sorter->newest);
    if (sorter->promises_kept == sorter->promises.count ||
        vector_last(&sorter->promises).limit != sorter->newest_of_last_round + 1)
        vector_push(&sorter->promises,
                    (struct promise){sorter->position, sorter->newest_of_last_round + 1});
    sorter->newest_of_last_round = sorter->newest;
}

static bool spill(struct sorter *sorter, struct block *block, struct error *error) {
    if (sorter->scratch < 0 && (sorter->scratch = open_scratch_file(error)) < 0)
        return false;
    size_t size = block->bytes.size, page = (size_t)getpagesize();
    off_t offset = (off_t)sorter->scratch_size;
    void *copy = MAP_FAILED;
    if (lseek(sorter->scratch, offset, SEEK_SET) == offset &&
        write_fully(sorter->scratch, block->bytes.data, size))
        copy = mmap(NULL, size, PROT_READ, MAP_PRIVATE, sorter->scratch, offset);
    if (copy == MAP_FAILED)
        return fail(error, "cannot write a temporary file (TMPDIR): %m");
    sorter->scratch_size += (size + page - 1) / page * page;
    block_release(block);
    *block = (struct block){{copy, size}, BLOCK_OWN_MAPPING, block->progress};
    return true;
}

static bool end_block(struct sorter *sorter, struct error *error) {
    close_run(sorter);
    struct block *block = &sorter->feeding->block;
    bool done = true;
    if (sorter->bytes_held > MOST_HELD && sorter->feeding->users > 1) {
        if (block->owner == BLOCK_ALLOCATED)
            done = spill(sorter, block, error);
        else if (block->owner == BLOCK_IN_MAPPED_FILE)
            release_pages(block->bytes);
    }
    block_let_go(sorter->feeding);
    while (sorter->promises_kept < sorter->promises.count &&
           sorter->promises.items[sorter->promises_kept].position + sorter->slack <=
               sorter->position)
        sorter->limit = sorter->promises.items[sorter->promises_kept++].limit;
    return done;
}

bool sorter_feed(struct sorter *sorter, struct block block, bool ends_round,
                 struct record_watcher watcher, struct error *error) {
    begin_block(sorter, block);
    for (struct cursor rest = cursor_over(block.bytes, sorter->info->swapped); rest.left;) {
        uint32_t type;
        struct bytes record = take_record(&rest, &type);
        if (rest.failed)
            break;
        if (type == PERF_RECORD_SAMPLE)
            sorter->samples++;
        else
            watcher.see(watcher.context, type, record);
        if (type < RECORD_TYPE_FIRST_USER)
            add_record(sorter, record);
        else if (type == RECORD_TYPE_FINISHED_ROUND && sorter->believes_markers)
            end_round(sorter);
    }
    if (ends_round)
        end_round(sorter);
    return end_block(sorter, error);
}

struct sorter_counts sorter_counts(const struct sorter *sorter) {
    return (struct sorter_counts){sorter->samples, sorter->malformed};
}

void sorter_end_input(struct sorter *sorter) {
    date_untimed_runs(sorter, NOT_FOUND, sorter->newest);
    sorter->ended = true;
}

/* A stack copy lies between a record's first fields and its last, and records mostly have one size.
 */
static void prefetch_fields(struct cursor rest, size_t size) {
    enum { RECORDS_AHEAD = 3, LAST_FIELDS = 24, FIRST_FIELDS = 296 };
    if (RECORDS_AHEAD * size + FIRST_FIELDS < rest.left)
        prefetch_all(rest.next + RECORDS_AHEAD * size - LAST_FIELDS, LAST_FIELDS + FIRST_FIELDS);
    prefetch(rest.next - LAST_FIELDS);
}

static bool take_next(struct sorter *sorter, struct bytes *record, uint64_t *time,
                      struct held_block **block) {
    block_let_go(sorter->lent);
    sorter->lent = NULL;
    if (!sorter->heap.count)
        return false;
    struct rising_run run = sorter->heap.items[0];
    bool only_file_order = !sorter->has_timed && sorter->position > sorter->slack;
    if (!sorter->ended && run.time >= sorter->limit && !only_file_order)
        return false;
    struct cursor rest = cursor_at(cursor_over(run.held->block.bytes, sorter->info->swapped),
                                   run.next, run.end - run.next);
    uint32_t type;
    *record = take_record(&rest, &type);
    *time = run.time;
    *block = run.held;
    while (rest.left) {
        struct cursor after = rest;
        struct bytes following = take_record(&after, &type);
        uint64_t own_time, id;
        if (type < RECORD_TYPE_FIRST_USER) {
            prefetch_fields(after, following.size);
            if (peek_time(sorter->info, following, &own_time, &id))
                run.time = own_time;
            break;
        }
        rest = after;
    }
    run.next = run.end - rest.left;
    if (!rest.left) {
        sorter->lent = run.held;
        run = sorter->heap.items[--sorter->heap.count];
    }
    heap_replace_top(sorter, run);
    return true;
}

bool sorter_next(struct sorter *sorter, struct record *record) {
    struct bytes raw;
    struct held_block *block;
    for (uint64_t time; take_next(sorter, &raw, &time, &block); sorter->malformed++) {
        if (decode_record(sorter->info, raw, record)) {
            record->time = time;
            record->block = block;
            return true;
        }
    }
    return false;
}
