#include "aggregate/collect/collector.h"

#include <inttypes.h>
#include <time.h>

#include "aggregate/collect/access_collector.h"
#include "aggregate/collect/borrower.h"
#include "aggregate/collect/sample_counter.h"
#include "aggregate/runs.h"

enum { MISC_DROPPED_BY_FILTER = 1 << 15 };

struct event_tally {
    uint64_t cut[CUT_CAUSES];
    uint64_t lost_records, lost_samples;
};

struct collector {
    struct profile *profile;
    const struct capture_info *info;
    struct symbolizer *symbolizer;
    struct collector_options options;
    struct access_collector *accesses;
    struct sample_counter *counter;
    struct sample_counts counts;
    struct event_tally *tallies;
};

struct collector *collector_create(struct profile *profile, const struct capture_info *info,
                                   struct symbolizer *symbolizer,
                                   const struct collector_options *options) {
    struct collector *collector = allocate(1, sizeof *collector);
    *collector = (struct collector){.profile = profile,
                                    .info = info,
                                    .symbolizer = symbolizer,
                                    .options = *options,
                                    .tallies = allocate(MAX_EVENTS, sizeof *collector->tallies)};
    collector->counter =
        sample_counter_create(&profile->stacks, &collector->counts, options->use_thread);
    if (options->with_accesses)
        collector->accesses = access_collector_create(profile, info, symbolizer);
    return collector;
}

void collector_take_sample(struct collector *collector, const struct sample *sample) {
    uint64_t quantum = collector->profile->time_quantum;
    count_sample(collector->counter, sample,
                 collector->accesses ? collect_access(collector->accesses, sample) : 0,
                 quantum ? sample->time - sample->time % quantum : 0);
    collector->tallies[sample->event].cut[sample->cut] += sample->cut != CUT_NONE;
}

void collector_take_loss(struct collector *collector, const struct record *record) {
    if (record->type == PERF_RECORD_LOST)
        collector->tallies[record->event].lost_records += record->lost;
    else if (!(record->misc & MISC_DROPPED_BY_FILTER))
        collector->tallies[record->event].lost_samples += record->lost;
}

/* Frees `text`. */
static string_id intern_owned(struct profile *profile, char *text) {
    string_id id = intern(&profile->locations.strings, text);
    free(text);
    return id;
}

/* Numbers of other PMUs differ between machines, so there the name has to do. */
static string_id definition_of(struct profile *profile, const struct perf_event_attr *attr) {
    bool is_portable = attr->type < PERF_TYPE_MAX && attr->type != PERF_TYPE_TRACEPOINT;
    uint64_t config = attr->type == PERF_TYPE_RAW ? attr->config : (uint32_t)attr->config;
    return intern_owned(profile,
                        format_text("%u:%" PRIx64 ":%s%s", is_portable ? attr->type : PERF_TYPE_MAX,
                                    is_portable ? config : 0, attr->exclude_user ? "" : "u",
                                    attr->exclude_kernel ? "" : "k"));
}

/* The names of a group's members, or with NOT_FOUND those of the events that lend stacks. */
static char *list_events(const struct capture_info *info, uint32_t leader) {
    VECTOR(char) list = {0};
    vector_each (event, &info->events) {
        if (leader == NOT_FOUND ? !event_lends_stacks(event) : event->leader != leader)
            continue;
        vector_append(&list, ", ", list.count ? 2 : 0);
        vector_append(&list, event->name, strlen(event->name));
    }
    vector_push(&list, 0);
    return list.items;
}

static event_id add_event(struct collector *collector, uint32_t place, bool counts_own_losses) {
    struct profile *profile = collector->profile;
    const struct capture_event *recorded = &collector->info->events.items[place];
    const struct event_tally *tally = &collector->tallies[place];
    struct event event = {.name = intern(&profile->locations.strings, recorded->name),
                          .definition = definition_of(profile, &recorded->attr),
                          .position = place,
                          .lost =
                              tally->lost_samples + (counts_own_losses ? 0 : tally->lost_records)};
    memcpy(event.cut, tally->cut, sizeof event.cut);
    if (recorded->group_name) {
        char *members = list_events(collector->info, recorded->leader);
        event.group =
            intern_owned(profile, format_text("%s { %s }", recorded->group_name, members));
        free(members);
    }
    if (event_may_borrow(recorded, collector->options.borrow_for_all))
        event.lender = intern_owned(profile, list_events(collector->info, NOT_FOUND));
    if (event.lender || event_has_stacks(&recorded->attr))
        event.flags = EVENT_HAS_STACKS;
    while (table_find(&profile->events, &event, offsetof(struct event, group)) != NOT_FOUND)
        event.twin++;
    return profile_add_event(profile, event);
}

static void add_events(struct collector *collector) {
    const struct capture_info *info = collector->info;
    vector_each (cut, &symbolizer_modules(collector->symbolizer)->sources.embedded.cuts)
        if (cut->event < info->events.count && cut->cause)
            collector->tallies[cut->event].cut[cut->cause] += cut->samples;
    /* A recorder that reads each event's losses at the end repeats what LOST records said. */
    bool counts_own_losses = false;
    for (uint32_t place = 0; place < info->events.count; place++)
        counts_own_losses |= info->events.items[place].attr.read_format & PERF_FORMAT_LOST &&
                             collector->tallies[place].lost_samples;
    for (uint32_t place = 0; place < info->events.count; place++)
        add_event(collector, place, counts_own_losses);
}

/* perf opens the events of a command so that they start with it, and follow its children. */
static bool covers_a_command(const struct capture_info *info) {
    vector_each (event, &info->events) {
        const struct perf_event_attr *attr = &event->attr;
        bool is_dummy = attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
        if (!is_dummy && attr->disabled && !(attr->enable_on_exec && attr->inherit))
            return false;
    }
    return true;
}

static void add_run(struct collector *collector) {
    const struct capture_info *info = collector->info;
    struct interner *strings = &collector->profile->locations.strings;
    struct run run = {.count = 1};
    if (info->has_run) {
        text_list labels = {0};
        vector_append(&labels, info->run.labels.items, info->run.labels.count);
        run = (struct run){.cpu_model = intern(strings, info->cpu_description),
                           .kernel = intern(strings, info->os_release),
                           .labels = intern_labels(strings, &labels),
                           .cores = info->cpus_online,
                           .status = info->run.status,
                           .flags = info->run.flags,
                           .count = 1,
                           .usage = info->run.usage};
        vector_deinit(&labels);
    }
    if (collector->options.is_time_slice || !covers_a_command(info))
        run.flags |= RUN_PARTIAL;
    profile_add_run(collector->profile, run);
    identify_run(collector->profile);
}

/* Frees `value`. */
static void add_owned_fact(struct profile *profile, const char *name, char *value) {
    profile_add_fact(profile, name, value);
    free(value);
}

static void add_facts(struct profile *profile, const struct capture_info *info) {
    const char *texts[][2] = {
        {"hostname", info->hostname},         {"os release", info->os_release},
        {"perf version", info->tool_version}, {"arch", info->arch},
        {"cpudesc", info->cpu_description},   {"cpuid", info->cpu_id},
        {"cmdline", info->command_line}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1])
            profile_add_fact(profile, texts[i][0], texts[i][1]);
    profile_add_fact(profile, "mode", info->pipe_mode ? "pipe" : "file");
    if (info->cpus_online) {
        add_owned_fact(profile, "nrcpus online", format_text("%u", info->cpus_online));
        add_owned_fact(profile, "nrcpus avail", format_text("%u", info->cpus_available));
    }
    if (info->memory_kilobytes)
        add_owned_fact(profile, "total memory",
                       format_text("%" PRIu64 " kB", info->memory_kilobytes));
    if (info->last_sample_time)
        add_owned_fact(
            profile, "sample duration",
            format_text("%.3f ms",
                        (double)(info->last_sample_time - info->first_sample_time) / 1e6));
    char date[64];
    struct tm parts;
    time_t began = (time_t)(info->began / 1000000000);
    if (info->began_is_stored && gmtime_r(&began, &parts) &&
        strftime(date, sizeof date, "%F %T UTC", &parts))
        profile_add_fact(profile, "captured on", date);
}

void collector_finish(struct collector *collector) {
    struct profile *profile = collector->profile;
    sample_counter_finish(collector->counter);
    add_events(collector);
    if (collector->accesses)
        access_collector_finish(collector->accesses);
    if (collector->options.with_facts)
        add_facts(profile, collector->info);
    context_id *contexts = allocate(collector->counts.contexts.count, sizeof *contexts);
    vector_each (early, &collector->counts.contexts)
        contexts[early - collector->counts.contexts.items] = profile_add_context(
            profile, (struct context){early->comm,
                                      symbolizer_thread_name(collector->symbolizer, early->thread),
                                      symbolizer_process_name(collector->symbolizer, early->thread),
                                      early->pid, early->tid, early->cpu});
    vector_each (entry, &collector->counts.entries) {
        entry->context = contexts[entry->context];
        profile_add_entry(profile, *entry);
    }
    add_run(collector);
    free(contexts);
    table_deinit(&collector->counts.contexts);
    table_deinit(&collector->counts.entries);
    free(collector->tallies);
    free(collector);
}
