#include "runtimes/processes.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/remote.h"
#include "base/text.h"

static void release(struct runtime_processes *processes, struct runtime_process *process) {
    if (process->instance.runtime)
        process->instance.runtime->reader.release(process->instance.state, &processes->notes);
    *process = (struct runtime_process){process->pid, process->born, process->since};
}

void processes_deinit(struct runtime_processes *processes, struct notes *notes) {
    vector_each (process, &processes->all)
        release(processes, process);
    table_deinit(&processes->all);
    vector_each (process, &processes->former)
        release(processes, process);
    vector_deinit(&processes->former);
    for (enum language language = 0; language < LANGUAGES; language++)
        interner_deinit(&processes->catalog.texts[language]);
    vector_deinit(&processes->denied);
    notes_append(notes, &processes->notes);
    notes_deinit(&processes->notes);
}

struct runtime_process *find_process(struct runtime_processes *processes, int32_t pid) {
    uint32_t known = table_find(&processes->all, &pid, sizeof pid);
    struct runtime_process *process = known == NOT_FOUND ? NULL : &processes->all.items[known];
    return process && process->instance.runtime ? process : NULL;
}

struct runtime_process *find_process_at(struct runtime_processes *processes, int32_t pid,
                                        uint64_t time) {
    vector_each (process, &processes->former)
        if (process->pid == pid && process->born <= time && time < process->since)
            return process;
    struct runtime_process *process = find_process(processes, pid);
    return process && process->born <= time ? process : NULL;
}

/* The recorder's own look at the file may first copy it, which takes too long. May be NULL. */
static struct binary *open_mapped_file(const struct record *record) {
    static const struct search nowhere = {.options.symfs = "/dev/null"};
    const struct map_record *map = &record->map;
    struct elf_file file;
    char *path = format_text("/proc/%d/root%s", record->pid, map->path);
    bool is_open =
        elf_file_open(&file, path) &&
        keep_if(&file, !map->build_id.size || same_build_id(file.build_id, map->build_id));
    free(path);
    return is_open ? binary_adopt(file, map->path, &nowhere) : NULL;
}

struct runtime_instance recognise_runtime(struct runtime_processes *processes,
                                          const struct record *record) {
    const struct map_record *map = &record->map;
    struct runtime_instance found = {0};
    if (record->type != PERF_RECORD_MMAP2 || !(map->protection & PROT_EXEC) || map->path[0] != '/')
        return found;
    struct runtime_file file = {record->pid, base_name(map->path),
                                .text = {map->start, map->start + map->size},
                                .catalog = &processes->catalog};
    for (const struct runtime *const *row = runtime_table; *row && !found.runtime; row++) {
        const struct runtime_reader *reader = &(*row)->reader;
        if (!reader->recognise || !reader->may_be_in(file.name))
            continue;
        if (!file.binary && !(file.binary = open_mapped_file(record)))
            break;
        file.bias = binary_load_bias(file.binary, map);
        found.state = reader->recognise(&file, &processes->notes);
        found.runtime = found.state ? *row : NULL;
    }
    binary_close(file.binary);
    return found;
}

static bool may_read(struct runtime_processes *processes, const struct record *mapping,
                     const struct runtime_reader *reader) {
    if (read_remote(mapping->pid, mapping->map.start, &(char){0}, 1) >= 0 || !is_denial(errno))
        return true;
    note(
        &processes->notes,
        "this user may not read the process, so %s; have profconv start it, or give CAP_SYS_PTRACE",
        reader->fall_back ? reader->fallback : "its stacks are only those of native code");
    if (reader->fall_back)
        vector_push(&processes->denied, (struct denied_process){mapping->pid, reader->fall_back});
    return false;
}

static struct runtime_process *process_of(struct runtime_processes *processes, int32_t pid) {
    return table_get(&processes->all, &(struct runtime_process){pid}, sizeof pid);
}

bool processes_add(struct runtime_processes *processes, const struct record *mapping,
                   struct runtime_instance instance) {
    struct runtime_process *process = process_of(processes, mapping->pid);
    process->since = mapping->time > process->since ? mapping->time : process->since;
    if (mapping->time < process->born || !may_read(processes, mapping, &instance.runtime->reader)) {
        instance.runtime->reader.release(instance.state, &processes->notes);
        return false;
    }
    release(processes, process);
    process->instance = instance;
    return true;
}

void processes_follow(struct runtime_processes *processes, const struct record *record) {
    bool is_fork = record->type == PERF_RECORD_FORK && record->pid != record->task.parent_pid,
         is_exec = record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (!is_fork && !is_exec)
        return;
    struct runtime_process *process = process_of(processes, record->pid);
    if (record->time >= process->since) {
        process->since = record->time;
        const struct runtime *old = process->instance.runtime;
        if (is_exec && old && !old->reader.reads_when_joining) {
            vector_push(&processes->former, *process);
            process->instance.runtime = NULL;
        }
        release(processes, process);
        const struct runtime_process *parent =
            is_fork ? find_process(processes, record->task.parent_pid) : NULL;
        const struct runtime *inherited = parent ? parent->instance.runtime : NULL;
        if (inherited && inherited->reader.fork)
            process->instance = (struct runtime_instance){
                inherited, inherited->reader.fork(parent->instance.state, process->pid)};
    }
    process->born = record->time > process->born ? record->time : process->born;
}

/* A process lives on after its first thread, and its id may be another's by now. */
void processes_take_end(struct runtime_processes *processes, const struct record *record) {
    for (size_t i = processes->former.count; i--;) {
        if (processes->former.items[i].since > record->time)
            continue;
        release(processes, &processes->former.items[i]);
        processes->former.items[i] = processes->former.items[--processes->former.count];
    }
    struct runtime_process *process =
        record->type == PERF_RECORD_EXIT ? find_process(processes, record->pid) : NULL;
    if (process && process->born < record->time && kill(record->pid, 0) != 0)
        release(processes, process);
}
