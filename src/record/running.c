#include "record/running.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "perfdata/encode.h"
#include "symbolize/kernel.h"

enum { LARGEST_FILE = 256 << 20 };

static int process_of(int tid) {
    char *status = task_file(tid, "status"), *field = status ? strstr(status, "\nTgid:") : NULL;
    int pid = field ? (int)strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
    free(status);
    return pid;
}

static int compare_numbers(const void *a, const void *b, void *context) {
    (void)context;
    return COMPARE(*(const int *)a, *(const int *)b);
}

static void drop_repeats(task_list *numbers) {
    size_t kept = 0;
    vector_sort(numbers, compare_numbers, NULL);
    vector_each (number, numbers)
        if (!kept || numbers->items[kept - 1] != *number)
            numbers->items[kept++] = *number;
    numbers->count = kept;
}

bool list_tasks(const struct record_options *options, task_list *tasks, struct error *error) {
    for (int whole = 0; whole < 2; whole++) {
        vector_each (range, whole ? &options->pids : &options->tids) {
            for (uint64_t id = range->first; id <= range->last; id++) {
                if (!process_of((int)id))
                    return fail(error, "there is no %s %d", whole ? "process" : "thread", (int)id);
                if (whole)
                    list_threads((int)id, tasks);
                else
                    vector_push(tasks, (int)id);
            }
        }
    }
    drop_repeats(tasks);
    return true;
}

/* The list is long and slow to make, and only its first part is needed. */
static struct map_record kernel_image(void) {
    struct map_record map = {.path = "[kernel.kallsyms]_text",
                             .build_id = running_build_id(NULL),
                             .protection = PROT_READ | PROT_EXEC};
    FILE *list = fopen("/proc/kallsyms", "re");
    for (char line[1024], *name; list && !map.size && fgets(line, sizeof line, list);) {
        uint64_t address = strtoull(line, &name, 16);
        if (!address && !strcmp(name, " T _text\n")) /* addresses are hidden */
            break;
        if (!strcmp(name, " T _text\n"))
            map.start = map.file_offset = address;
        else if (map.start && address > map.start && strlen(name) > 3 &&
                 !strcmp(name + 3, "_etext\n"))
            map.size = address - map.start;
    }
    if (list)
        fclose(list);
    return map;
}

void put_kernel_maps(byte_list *records, const struct perf_event_attr *attr) {
    struct map_record map = kernel_image();
    put_map(records, attr, NO_ID, 0, &map);
    char *modules = read_text_file("/proc/modules", LARGEST_FILE), *rest = modules;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *address = strstr(line, " 0x"), *name = strsep(&line, " ");
        if (!address || !(map.start = strtoull(address, NULL, 16)))
            continue;
        char *path = format_text("[%s]", name);
        map =
            (struct map_record){map.start, strtoull(line, NULL, 10), 0,
                                path,      running_build_id(name),   .protection = map.protection};
        put_map(records, attr, NO_ID, 0, &map);
        free(path);
    }
    free(modules);
}

struct known_file {
    uint64_t inode;
    uint32_t major, minor;
    struct build_id id;
};

struct census {
    byte_list *records;
    const struct perf_event_attr *attr;
    bool with_data;
    TABLE(struct known_file) files;
};

static struct build_id build_id_of_map(struct census *census, int pid,
                                       const struct map_record *map) {
    size_t known = census->files.count;
    struct known_file key = {map->inode, map->major, map->minor, {0}};
    struct known_file *file = table_get(&census->files, &key, offsetof(struct known_file, id));
    if (known < census->files.count) {
        char *path = format_text("/proc/%d/root%s", pid, map->path);
        struct elf_file elf;
        if (elf_file_open(&elf, path) && elf.status.st_ino == map->inode)
            file->id = elf.build_id;
        elf_file_close(&elf);
        free(path);
    }
    return file->id;
}

/* "start-end rwxp offset major:minor inode   path" */
static bool parse_map(char *line, struct map_record *map) {
    *map = (struct map_record){.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return false;
    map->size = strtoull(line + 1, &line, 16) - map->start;
    map->protection = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
                      (line[3] == 'x' ? PROT_EXEC : 0);
    map->flags = line[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
    map->file_offset = strtoull(line + 5, &line, 16);
    map->major = (uint32_t)strtoul(line, &line, 16);
    map->minor = (uint32_t)strtoul(line + 1, &line, 16);
    map->inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    map->path = *line && strncmp(line, "[anon", 5) != 0 ? line : "//anon";
    return strlen(line) <= PATH_MAX;
}

static void put_process(struct census *census, int pid) {
    task_list threads = {0};
    list_threads(pid, &threads);
    vector_each (tid, &threads) {
        char *name = task_file(*tid, "comm");
        if (name && *name) {
            name[strlen(name) - 1] = 0;
            size_t start = begin_record(census->records, PERF_RECORD_COMM, 0);
            put_bytes(census->records, (int32_t[]){pid, *tid}, 8);
            put_padded_text(census->records, name, 8);
            end_with_trailer(census->records, start, census->attr, (struct stamp){0});
        }
        free(name);
    }
    /* A main thread that has ended shows no maps. */
    int alive = pid;
    char *maps = task_file(pid, "maps");
    for (size_t i = 0; i < threads.count && !(maps && *maps); i++) {
        free(maps);
        maps = task_file(alive = threads.items[i], "maps");
    }
    char *rest = maps;
    struct map_record map;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (!parse_map(line, &map) || !(map.protection & PROT_EXEC || census->with_data))
            continue;
        if (map.inode && map.protection & PROT_EXEC)
            map.build_id = build_id_of_map(census, alive, &map);
        put_map(census->records, census->attr, pid, 0, &map);
    }
    free(maps);
    vector_deinit(&threads);
}

void put_running_tasks(byte_list *records, const struct perf_event_attr *attr,
                       const struct record_options *options) {
    struct census census = {records, attr, options->with_data || options->for_c2c, {{0}}};
    task_list pids = {0};
    for (int whole = 0; whole < 2; whole++)
        vector_each (range, whole ? &options->pids : &options->tids)
            for (uint64_t id = range->first; id <= range->last; id++)
                vector_push(&pids, process_of((int)id));
    if (!pids.count)
        list_processes(&pids);
    drop_repeats(&pids);
    vector_each (pid, &pids)
        put_process(&census, *pid);
    vector_deinit(&pids);
    table_deinit(&census.files);
}

void put_lost_samples(byte_list *records, const struct perf_event_attr *attr, uint64_t id,
                      uint64_t lost) {
    size_t start = begin_record(records, PERF_RECORD_LOST_SAMPLES, 0);
    put_u64(records, lost);
    end_with_trailer(records, start, attr, (struct stamp){id});
}

void put_switch(byte_list *records, const struct perf_event_attr *attr, int pid, int tid,
                bool is_out) {
    end_with_trailer(
        records,
        begin_record(records, PERF_RECORD_SWITCH, is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0), attr,
        (struct stamp){0, time_on(attr->clockid), {pid, tid}});
}

void put_thread_state(byte_list *records, const struct perf_event_attr *attr, int tid) {
    int pid = process_of(tid);
    size_t start = records->count;
    /* It is dated before the state is read, so that a switch in between comes after it. */
    put_switch(records, attr, pid, tid, true);
    char state = status_of_task(tid, true).state;
    if (state == 'R')
        ((struct perf_event_header *)(records->items + start))->misc = 0;
    else if (!pid || strchr("ZX", state))
        records->count = start;
}

struct run_usage usage_of_targets(const struct record_options *options) {
    struct run_usage usage = {0};
    for (int whole = 0; whole < 2; whole++) {
        vector_each (range, whole ? &options->pids : &options->tids) {
            for (uint64_t id = range->first; id <= range->last; id++) {
                struct task_status status = status_of_task((int)id, !whole);
                usage.user += status.user;
                usage.system += status.system;
            }
        }
    }
    return usage;
}
