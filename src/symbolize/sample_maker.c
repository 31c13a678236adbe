#include "symbolize/sample_maker.h"

#include "perfdata/decode.h"
#include "symbolize/borrower.h"
#include "symbolize/held_stack.h"

/* A sample, with what it was made from. */
struct draft {
    struct sample sample;
    struct early_context where;
    enum stack_cut cut;
    uint64_t address;
    struct data_access data;
    struct caught_wait caught;
};

struct awaiting_sample {
    struct draft draft;
    struct address_space space;
    struct held_stack stack;
};

bool drop_if_skid(struct registry *registry, struct located_stack *stack) {
    location_id sampled = stack->locations[0], interrupted = stack->locations[1];
    const struct location *all = registry->locations->all.items;
    if (sampled != interrupted &&
        (all[sampled].object != all[interrupted].object ||
         registry_symbol_start(registry, sampled) != registry_symbol_start(registry, interrupted)))
        return false;
    *++stack->locations = sampled;
    if (stack->addresses) {
        stack->addresses[1] = stack->addresses[0];
        stack->addresses++;
    }
    stack->depth--;
    return true;
}

/* Threads that reuse a tid must stay apart until their last names are known. */
static context_id context_of(struct sample_maker *maker, const struct early_context *where) {
    size_t known = maker->contexts.count;
    context_id id = table_intern(&maker->contexts, where, sizeof *where);
    if (id == known)
        profile_append_context(maker->profile, where->context);
    return id;
}

static void give(const struct sample_maker *maker, struct sample sample) {
    sample.event = event_at(&maker->description, sample.event);
    maker->sink.take(maker->sink.context, &sample);
}

static void give_if_in_time(void *context, const struct sample *sample) {
    const struct sample_maker *maker = context;
    if (ranges_have(&maker->registry->options->times, sample->time))
        give(maker, *sample);
}

static void give_wall(void *context, struct sample *sample, const struct early_context *where) {
    struct sample_maker *maker = context;
    sample->event = maker->description.wall;
    sample->context = context_of(maker, where);
    maker->sink.take(maker->sink.context, sample);
}

void sample_maker_init(struct sample_maker *maker, struct profile *profile,
                       struct registry *registry, const struct threads *threads,
                       struct sample_sink sink) {
    const struct symbolizer_options *options = registry->options;
    const struct capture_info *info = registry->sources.info;
    *maker = (struct sample_maker){profile,
                                   registry,
                                   threads,
                                   sink,
                                   options->with_addresses,
                                   .description = {profile, info, options},
                                   .accesses = {profile, registry},
                                   .fields = {registry, &maker->kernel_image}};
    if (!options->by_branch)
        maker->borrower = borrower_create(info, &profile->locations, options->borrow_for_all,
                                          (struct sample_sink){give_if_in_time, maker});
    if (sink.take && !options->by_branch)
        maker->wall =
            wall_create(info, profile, &options->times, (struct wall_sink){give_wall, maker});
    description_init(&maker->description, maker->wall);
}

void sample_maker_deinit(struct sample_maker *maker, struct notes *notes) {
    sample_fields_deinit(&maker->fields, notes);
    borrower_destroy(maker->borrower);
    wall_destroy(maker->wall);
    description_deinit(&maker->description);
    accesses_deinit(&maker->accesses);
    table_deinit(&maker->contexts);
    table_deinit(&maker->counters);
    table_deinit(&maker->awaiting);
}

static void hand_on(struct sample_maker *maker, struct draft *draft,
                    const struct address_space *space) {
    struct sample *sample = &draft->sample;
    const struct symbolizer_options *options = maker->registry->options;
    bool is_in_time = ranges_have(&options->times, sample->time),
         is_caught_wait = event_at(&maker->description, sample->event) == maker->description.wall;
    if (is_in_time && draft->cut && !is_caught_wait)
        count_cut(&maker->description, sample->event, draft->cut);
    if (!maker->sink.take)
        return;
    if (event_at(&maker->description, sample->event) >= maker->profile->events.count)
        describe_new_events(&maker->description);
    if (maker->wall)
        wall_take_sample(maker->wall, &draft->where, sample, draft->caught);
    if (is_caught_wait)
        return;
    if (is_in_time)
        sample->context = context_of(maker, &draft->where);
    if (is_in_time && options->with_accesses)
        sample->access = accesses_take(&maker->accesses,
                                       &(struct memory_sample){sample, draft->address, draft->data,
                                                               draft->where.thread, space,
                                                               &maker->kernel_image});
    if (maker->borrower)
        borrower_take(maker->borrower, sample, draft->where.thread);
    else if (is_in_time)
        give(maker, *sample);
}

static void release_awaiting(struct sample_maker *maker, struct awaiting_sample *awaiting,
                             const struct address_space *space) {
    hand_on(maker, &awaiting->draft, space);
    address_space_release(&awaiting->space);
    held_stack_deinit(&awaiting->stack);
    free(awaiting);
}

static struct awaiting_list *awaiting_of(struct sample_maker *maker, int32_t tid) {
    return table_get(&maker->awaiting, &(struct awaiting_list){tid}, sizeof tid);
}

static void release_list(struct sample_maker *maker, struct awaiting_list *list) {
    vector_each (awaiting, &list->samples)
        release_awaiting(maker, *awaiting, &(*awaiting)->space);
    vector_deinit(&list->samples);
}

bool sample_maker_awaits(struct sample_maker *maker, const struct record *chain, uint64_t *time) {
    const struct awaiting_list *list = awaiting_of(maker, chain->tid);
    if (!list->samples.count || list->cookie != chain->deferred.cookie)
        return false;
    *time = list->samples.items[0]->draft.sample.time;
    return true;
}

static void append_chain(struct sample_maker *maker, struct awaiting_sample *awaiting,
                         struct located_stack chain) {
    struct sample *sample = &awaiting->draft.sample;
    struct held_stack *held = &awaiting->stack;
    uint32_t room = MAX_STACK_DEPTH - sample->depth;
    held_stack_append(held,
                      &(struct sample){.stack = chain.locations,
                                       .addresses = chain.addresses,
                                       .depth = chain.depth < room ? chain.depth : room},
                      0);
    struct located_stack whole = {held->locations.items,
                                  sample->addresses ? held->addresses.items : NULL,
                                  (uint32_t)held->locations.count};
    if (sample->depth == 1 && chain.depth)
        drop_if_skid(maker->registry, &whole);
    sample->stack = whole.locations;
    sample->addresses = whole.addresses;
    sample->depth = whole.depth;
}

void sample_maker_complete(struct sample_maker *maker, const struct stack_job *job,
                           struct located_stack chain) {
    struct awaiting_list *list = awaiting_of(maker, job->record.tid);
    vector_each (awaiting, &list->samples) {
        if (list->cookie == job->record.deferred.cookie)
            append_chain(maker, *awaiting, chain);
        release_awaiting(maker, *awaiting, &job->space);
    }
    vector_deinit(&list->samples);
}

static void hand_on_or_hold(struct sample_maker *maker, struct draft *draft,
                            const struct stack_job *job) {
    if (!job->awaits_user_part) {
        hand_on(maker, draft, &job->space);
        return;
    }
    struct awaiting_list *list = awaiting_of(maker, job->record.tid);
    if (list->cookie !=
        job->cookie) /* the thread has been back in user mode, so their chain is lost */
        release_list(maker, list);
    list->cookie = job->cookie;
    struct awaiting_sample *awaiting = allocate(1, sizeof *awaiting);
    *awaiting = (struct awaiting_sample){*draft, address_space_copy(&job->space)};
    held_stack_append(&awaiting->stack, &draft->sample, 0);
    held_stack_lend(&awaiting->stack, &awaiting->draft.sample);
    held_stack_keep_fields(&awaiting->stack, &awaiting->draft.sample);
    vector_push(&list->samples, awaiting);
}

static void hand_on_counters(struct sample_maker *maker, struct draft *draft,
                             const struct stack_job *job, const struct perf_event_attr *attr) {
    const struct capture_info *info = maker->registry->sources.info;
    struct cursor counters = job->record.sample.counters;
    struct counter read = {.tid = attr->inherit ? job->record.tid : NO_ID};
    for (uint64_t value;
         counters.left && next_counter(&counters, attr->read_format, &read.id, &value);) {
        uint32_t known = table_find(&info->ids, &read.id, sizeof read.id);
        struct counter *last = table_get(&maker->counters, &read, offsetof(struct counter, value));
        draft->sample.period = value >= last->value ? value - last->value : value;
        last->value = value;
        if (known == NOT_FOUND || !draft->sample.period)
            continue;
        draft->sample.event = info->ids.items[known].event;
        hand_on_or_hold(maker, draft, job);
    }
}

static struct early_context context_of_job(const struct stack_job *job) {
    return (struct early_context){job->thread,
                                  {{[ATTRIBUTE_COMM] = job->comm,
                                    [ATTRIBUTE_PID] = value_of_number(job->record.pid),
                                    [ATTRIBUTE_TID] = value_of_number(job->record.tid),
                                    [ATTRIBUTE_CPU] = value_of_number(job->record.cpu),
                                    [ATTRIBUTE_CUT] = job->cut ? MARKED : 0}}};
}

void sample_maker_take_state(struct sample_maker *maker, const struct stack_job *job) {
    struct early_context where = context_of_job(job);
    wall_take_state(maker->wall, &where, &job->record);
}

static void set_labels(struct sample_maker *maker, struct draft *draft, const char *labels) {
    draft->where.context.values[ATTRIBUTE_LABELS] =
        intern(&maker->profile->locations.strings, labels);
}

static void hand_on_branches(struct sample_maker *maker, struct draft *draft,
                             const struct stack_job *job) {
    struct cursor branches = job->record.sample.branches;
    struct sample *sample = &draft->sample;
    uint32_t left = sample->depth;
    sample->depth = 2;
    sample->period = 1;
    for (struct taken_branch branch; left >= 2 && next_branch(&branches, &branch); left -= 2) {
        set_labels(maker, draft, labels_of_branch(&maker->fields, &branch));
        hand_on(maker, draft, &job->space);
        sample->stack += 2;
        sample->addresses = sample->addresses ? sample->addresses + 2 : NULL;
    }
}

void sample_maker_take(struct sample_maker *maker, const struct stack_job *job,
                       struct located_stack stack) {
    const struct capture_info *info = maker->registry->sources.info;
    const struct record *record = &job->record;
    const struct perf_event_attr *attr = &info->events.items[record->event].attr;
    struct draft draft = {{.event = record->event,
                           .depth = stack.depth,
                           .time = record->time,
                           .period = record->sample.period,
                           .stack = stack.locations,
                           .addresses = stack.addresses},
                          context_of_job(job),
                          job->cut,
                          record->sample.address,
                          record->sample.data};
    if (record->event == maker->description.wall) {
        struct cursor raw = record->sample.raw;
        draft.caught.kind = cursor_u32(&raw);
        draft.caught.cpu_wait = cursor_u64(&raw);
    }
    const struct symbolizer_options *options = maker->registry->options;
    if (options->kept_fields.count || options->printed_fields.count) {
        const char *labels;
        draft.sample.fields = fields_of_sample(&maker->fields, record, &labels);
        set_labels(maker, &draft, labels);
    }
    if (options->by_branch)
        hand_on_branches(maker, &draft, job);
    else if (record->sample.counters.left && attr->read_format & PERF_FORMAT_ID && info->ids.count)
        hand_on_counters(maker, &draft, job, attr);
    else
        hand_on_or_hold(maker, &draft, job);
}

void sample_maker_flush(struct sample_maker *maker) {
    vector_each (list, &maker->awaiting)
        release_list(maker, list);
    if (maker->borrower)
        borrower_flush(maker->borrower);
    if (maker->wall)
        wall_flush(maker->wall);
}

void sample_maker_finish(struct sample_maker *maker) {
    vector_each (early, &maker->contexts) {
        uint32_t *values = maker->profile->contexts.items[early - maker->contexts.items].values;
        values[ATTRIBUTE_THREAD] = maker->threads->all.items[early->thread].name;
        values[ATTRIBUTE_PROCESS] = threads_process_name(maker->threads, early->thread);
        values[ATTRIBUTE_IDLE] =
            maker->wall && wall_is_idle(maker->wall, early->thread) ? MARKED : 0;
    }
    profile_settle_contexts(maker->profile);
    accesses_finish(&maker->accesses);
    description_finish(&maker->description, &maker->registry->sources.embedded);
}
