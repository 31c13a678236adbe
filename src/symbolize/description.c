#include "symbolize/description.h"

#include <inttypes.h>
#include <time.h>

#include "model/inference.h"
#include "model/runs.h"
#include "model/waits.h"
#include "perfdata/switches.h"
#include "symbolize/borrower.h"

enum { MISC_DROPPED_BY_FILTER = 1 << 15 };

void description_init(struct description *description, bool has_wall) {
    const struct capture_info *info = description->info;
    description->wall = has_wall ? 0 : NOT_FOUND;
    while (description->wall < info->events.count &&
           wall_input_of(&info->events.items[description->wall]) != WALL_CAUGHT)
        description->wall++;
    description->adds_wall = description->wall == info->events.count;
    describe_new_events(description);
}

void description_deinit(struct description *description) {
    table_deinit(&description->cuts);
    vector_deinit(&description->losses);
}

void count_loss(struct description *description, const struct record *record) {
    vector_extend(&description->losses, record->event + 1);
    struct event_losses *losses = &description->losses.items[record->event];
    if (record->type == PERF_RECORD_THROTTLE) {
        losses->throttled++;
    } else if (record->type == PERF_RECORD_LOST) {
        losses->records += record->lost;
    } else if (!(record->misc & MISC_DROPPED_BY_FILTER)) {
        losses->samples += record->lost;
        losses->is_counted = true;
    }
}

void count_cut(struct description *description, uint32_t event, enum stack_cut cut) {
    table_get(&description->cuts, (&(struct cut_count){event, cut}),
              offsetof(struct cut_count, samples))
        ->samples++;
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

static struct event describe_event(const struct description *description, uint32_t place) {
    struct profile *profile = description->profile;
    const struct capture_event *recorded = &description->info->events.items[place];
    struct event event = {
        .name = intern(&profile->locations.strings, recorded->name),
        .definition = definition_of(profile, &recorded->attr),
        .position = place,
        .traits = (recorded->attr.sample_type & PERF_SAMPLE_TIME ? EVENT_HAS_TIMES : 0) |
                  (recorded->attr.sample_type & PERF_SAMPLE_CPU ? EVENT_HAS_CPUS : 0) |
                  (recorded->attr.type == PERF_TYPE_TRACEPOINT ? EVENT_IS_TRACEPOINT : 0)};
    if (recorded->group_name) {
        char *members = list_events(description->info, recorded->leader);
        event.group =
            intern_owned(profile, format_text("%s { %s }", recorded->group_name, members));
        free(members);
    }
    if (event_may_borrow(recorded, description->options->borrow_for_all))
        event.lender = intern_owned(profile, list_events(description->info, NOT_FOUND));
    if (event.lender || event_has_stacks(&recorded->attr) || is_off_cpu_event(recorded))
        event.flags = EVENT_HAS_STACKS;
    if (recorded->group_name && recorded->leader != place && !recorded->attr.sample_period &&
        description->info->events.items[recorded->leader].attr.sample_type & PERF_SAMPLE_READ)
        event.flags |= EVENT_IS_READ;
    if (description->options->by_branch) {
        event.unit = UNIT_COUNT;
        event.flags = event.lender = 0;
    }
    infer_event(&profile->locations.strings, &event);
    return event;
}

static struct event describe_wall(const struct description *description) {
    struct interner *strings = &description->profile->locations.strings;
    bool is_recorded = !description->adds_wall || description->info->has_run;
    return (struct event){intern(strings, WALL_EVENT),
                          intern(strings, WALL_EVENT),
                          .position = description->wall,
                          .kind = EVENT_WALL,
                          .flags = EVENT_HAS_STACKS | (is_recorded ? 0 : EVENT_IS_DERIVED),
                          .traits = EVENT_HAS_TIMES};
}

void describe_new_events(struct description *description) {
    struct profile *profile = description->profile;
    for (event_id id = (event_id)profile->events.count;
         id < description->info->events.count + description->adds_wall; id++) {
        struct event event = id == description->wall
                                 ? describe_wall(description)
                                 : describe_event(description, id - (description->adds_wall &&
                                                                     id > description->wall));
        while (table_find(&profile->events, &event, offsetof(struct event, group)) != NOT_FOUND)
            event.repeat++;
        profile_add_event(profile, event);
    }
}

static void add_cut(const struct description *description, const struct cut_count *cut) {
    if (cut->event < description->info->events.count && cut->cause)
        description->profile->events.items[event_at(description, cut->event)].cut[cut->cause] +=
            cut->samples;
}

/* Names and groups can come late, so the events are described anew. Their ids stay. */
static void complete_events(struct description *description, const struct embedded *embedded) {
    const struct capture_info *info = description->info;
    struct profile *profile = description->profile;
    table_deinit(&profile->events);
    describe_new_events(description);
    vector_each (cut, &description->cuts)
        add_cut(description, cut);
    vector_each (cut, &embedded->cuts)
        add_cut(description, cut);
    /* A recorder that reads each event's losses at the end repeats what LOST records said. */
    const struct event_losses *losses = description->losses.items;
    bool counts_own_losses = false;
    for (uint32_t place = 0; place < description->losses.count; place++)
        counts_own_losses |= info->events.items[place].attr.read_format & PERF_FORMAT_LOST &&
                             losses[place].is_counted;
    for (uint32_t place = 0; place < description->losses.count; place++) {
        struct event *event = &profile->events.items[event_at(description, place)];
        event->lost = losses[place].samples + (counts_own_losses ? 0 : losses[place].records);
        event->throttled = losses[place].throttled;
    }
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

static void add_run(struct description *description) {
    const struct capture_info *info = description->info;
    struct interner *strings = &description->profile->locations.strings;
    struct run run = {.count = 1,
                      .usage.elapsed = info->last_sample_time - info->first_sample_time};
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
    if (description->options->times.count || !(covers_a_command(info) || run.flags & RUN_SERVER))
        run.flags |= RUN_PARTIAL;
    profile_add_run(description->profile, run);
    if (description->options->with_run_id)
        identify_run(description->profile);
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

void description_finish(struct description *description, const struct embedded *embedded) {
    complete_events(description, embedded);
    if (description->options->with_facts)
        add_facts(description->profile, description->info);
    add_run(description);
}
