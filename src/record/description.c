#include "record/description.h"

#include <glob.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/container.h"
#include "reader/metadata.h"
#include "record/pmu.h"

static void describe_events(struct capture_info *info, const struct plan *plan,
                            const struct counters *counters, const struct record_options *options) {
    const struct perf_event_attr *tracker = &plan->tracker;
    vector_each (event, &plan->events)
        capture_info_name_event(info, capture_info_add_event(info, &event->attr), event->name);
    struct perf_event_attr *first = &info->events.items[0].attr;
    first->mmap = first->mmap2 = first->comm = first->comm_exec = first->task = true;
    first->mmap_data = tracker->mmap_data;
    first->build_id = tracker->build_id;
    vector_each (file, &counters->files)
        capture_info_add_id(
            info, (struct counter_id){file->id, file->event < plan->events.count ? file->event : 0,
                                      file->ring});
    first->context_switch = options->with_wall;
    if (!plan->waits.size)
        return;
    struct perf_event_attr waits = plan->waits;
    waits.read_format = first->read_format;
    uint32_t place = capture_info_add_event(info, &waits);
    uint64_t last_id = 0;
    vector_each (file, &counters->files)
        last_id = file->id > last_id ? file->id : last_id;
    capture_info_name_event(info, place, "blocked-threads");
    capture_info_add_id(info,
                        (struct counter_id){last_id + 1, place, (uint32_t)counters->rings.count});
}

static void put_groups(byte_list *list, const event_list *events) {
    uint32_t count = 0;
    vector_each (event, events)
        count += event->is_grouped && event->leader == event->place;
    if (count)
        put_u32(list, count);
    vector_each (leader, events) {
        if (!leader->is_grouped || leader->leader != leader->place)
            continue;
        uint32_t members = 0;
        vector_each (event, events)
            members += event->leader == leader->place;
        put_feature_text(list, "{anon_group}");
        put_u32(list, leader->place);
        put_u32(list, members);
    }
}

static void put_nodes(byte_list *list) {
    static const char pattern[] = "/sys/devices/system/node/node[0-9]*/cpulist";
    glob_t found = {0};
    if (!glob(pattern, 0, NULL, &found))
        put_u32(list, (uint32_t)found.gl_pathc);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *cpus = read_text_file(found.gl_pathv[i], 1 << 16), *rest = cpus;
        put_u32(list, (uint32_t)strtoul(found.gl_pathv[i] + strcspn(pattern, "["), NULL, 10));
        put_bytes(list, (uint64_t[2]){0}, 16); /* total and free memory */
        put_feature_text(list, cpus ? strsep(&rest, "\n") : "");
        free(cpus);
    }
    globfree(&found);
}

static void put_machine(byte_list *sections) {
    struct utsname machine;
    uname(&machine);
    put_feature_text(&sections[FEATURE_HOSTNAME], machine.nodename);
    put_feature_text(&sections[FEATURE_OS_RELEASE], machine.release);
    put_feature_text(&sections[FEATURE_ARCH], machine.machine);
    put_feature_text(&sections[FEATURE_VERSION], "profconv " PROFCONV_VERSION);
    put_u32(&sections[FEATURE_CPU_COUNT], (uint32_t)sysconf(_SC_NPROCESSORS_CONF));
    put_u32(&sections[FEATURE_CPU_COUNT], (uint32_t)sysconf(_SC_NPROCESSORS_ONLN));
    put_u64(&sections[FEATURE_TOTAL_MEMORY],
            (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 1024);
    put_nodes(&sections[FEATURE_NUMA_TOPOLOGY]);
    char *cpus = read_text_file("/proc/cpuinfo", 4096),
         *model = cpus ? strstr(cpus, "model name\t: ") : NULL;
    if (model)
        put_feature_text(&sections[FEATURE_CPU_DESCRIPTION],
                         strsep(&model, "\n") + strlen("model name\t: "));
    free(cpus);
}

static void put_clock(byte_list *sections, int clock) {
    struct timespec wall, own, resolution;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(clock, &own);
    clock_getres(clock, &resolution);
    put_u64(&sections[FEATURE_CLOCK_ID], nanoseconds_of(resolution));
    put_bytes(&sections[FEATURE_CLOCK_DATA], (uint32_t[]){1, (uint32_t)clock}, 8);
    put_bytes(&sections[FEATURE_CLOCK_DATA],
              (uint64_t[]){nanoseconds_of(wall), nanoseconds_of(own)}, 16);
}

void describe_recording(struct capture_info *info, const struct plan *plan,
                        const struct counters *counters, const struct record_options *options,
                        struct notes *notes) {
    byte_list sections[FEATURE_CLOCK_DATA + 1] = {0};
    *info = (struct capture_info){.ended = UINT64_MAX};
    describe_events(info, plan, counters, options);
    put_machine(sections);
    put_clock(sections, options->clock);
    put_groups(&sections[FEATURE_GROUPS], &plan->events);
    uint32_t words = 0;
    while (options->command_line[words])
        words++;
    put_u32(&sections[FEATURE_COMMAND_LINE], words + 2);
    put_feature_text(&sections[FEATURE_COMMAND_LINE], "profconv");
    put_feature_text(&sections[FEATURE_COMMAND_LINE], "record");
    for (uint32_t i = 0; i < words; i++)
        put_feature_text(&sections[FEATURE_COMMAND_LINE], options->command_line[i]);
    range_list tracepoints = {0};
    vector_each (event, &plan->events)
        if (event->attr.type == PERF_TYPE_TRACEPOINT)
            vector_push(&tracepoints,
                        (struct number_range){event->attr.config, event->attr.config});
    if (tracepoints.count)
        put_tracing_data(&sections[FEATURE_TRACING_DATA], options->sysfs, &tracepoints);
    vector_deinit(&tracepoints);
    for (size_t feature = 0; feature < COUNT_OF(sections); feature++) {
        keep_feature(info, feature, cursor_over(bytes_of(&sections[feature]), false), notes);
        vector_deinit(&sections[feature]);
    }
}
