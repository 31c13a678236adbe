#include "runtimes/guests.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/remote.h"
#include "base/text.h"

#define JVM_LIBRARY "libjvm.so"

static void evict(struct guest *guest) {
    if (guest->python)
        python_deinit(guest->python);
    if (guest->jvm)
        hotspot_deinit(guest->jvm);
    if (guest->go)
        binary_close(guest->go->binary);
    free(guest->python);
    free(guest->jvm);
    free(guest->go);
    *guest = (struct guest){guest->pid, guest->born, guest->since};
}

void guests_deinit(struct guests *guests, struct notes *notes) {
    notes_append(notes, &guests->notes);
    vector_each (guest, &guests->all) {
        if (guest->jvm && guest->jvm->is_unknown && guest->jvm->heaps.count)
            note(notes, "this JVM is of an unknown kind, so its names must come from a perf map");
        evict(guest);
    }
    table_deinit(&guests->all);
    vector_each (guest, &guests->former)
        evict(guest);
    vector_deinit(&guests->former);
    for (enum language language = 0; language < LANGUAGES; language++)
        interner_deinit(&guests->catalog.texts[language]);
    vector_deinit(&guests->closed_jvms);
    notes_deinit(&guests->notes);
}

struct guest *find_guest(struct guests *guests, int32_t pid) {
    uint32_t known = table_find(&guests->all, &pid, sizeof pid);
    struct guest *guest = known == NOT_FOUND ? NULL : &guests->all.items[known];
    return guest && (guest->python || guest->jvm || guest->go) ? guest : NULL;
}

struct guest *find_guest_at(struct guests *guests, int32_t pid, uint64_t time) {
    vector_each (guest, &guests->former)
        if (guest->pid == pid && guest->born <= time && time < guest->since)
            return guest;
    struct guest *guest = find_guest(guests, pid);
    return guest && guest->born <= time ? guest : NULL;
}

static bool may_be_python(const char *name) {
    return strstr(name, "python") && !strstr(name, "cpython-");
}

/* The recorder's own look at the file may first copy it, which takes too long. */
struct binary *open_if_runtime(const struct record *record) {
    static const struct search nowhere = {.options.symfs = "/dev/null"};
    const struct map_record *map = &record->map;
    if (record->type != PERF_RECORD_MMAP2 || !(map->protection & PROT_EXEC) || map->path[0] != '/')
        return NULL;
    const char *name = base_name(map->path);
    bool is_named_so = may_be_python(name) || !strcmp(name, JVM_LIBRARY);
    struct elf_file file;
    char *path = format_text("/proc/%d/root%s", record->pid, map->path);
    bool is_open =
        (is_named_so || !strstr(name, ".so")) && elf_file_open(&file, path) &&
        keep_if(&file, !map->build_id.size || same_build_id(file.build_id, map->build_id));
    free(path);
    struct binary *binary = is_open ? binary_adopt(file, map->path, &nowhere) : NULL;
    if (!binary || is_named_so || binary_go_table(binary))
        return binary;
    binary_close(binary);
    return NULL;
}

static void admit_python(struct guests *guests, struct guest *guest, struct python_layout layout) {
    guest->python = allocate(1, sizeof *guest->python);
    guest->python->codes = (struct python_codes){guest->pid, layout, &guests->catalog};
    guests->has_python = true;
}

static bool may_read(struct guests *guests, const struct guest *guest,
                     const struct map_record *map) {
    bool is_jvm = !strcmp(base_name(map->path), JVM_LIBRARY);
    if (read_remote(guest->pid, map->start, &(char){0}, 1) >= 0 || !is_denial(errno))
        return true;
    note(
        &guests->notes,
        "this user may not read the process, so %s; have profconv start it, or give CAP_SYS_PTRACE",
        is_jvm ? "the JVM is asked for a perf map" : "its stacks are only those of native code");
    if (is_jvm)
        vector_push(&guests->closed_jvms, guest->pid);
    return false;
}

/* Returns whether it keeps the binary. */
static bool follow_mapping(struct guests *guests, struct guest *guest, const struct map_record *map,
                           struct binary *binary) {
    const char *name = base_name(map->path);
    bool is_jvm = !strcmp(name, JVM_LIBRARY), is_go = binary_go_table(binary);
    struct function_bounds text = {map->start, map->start + map->size};
    uint64_t bias = binary_load_bias(binary, map);
    struct python_layout layout;
    enum python_search search =
        is_jvm || is_go ? NOT_PYTHON : find_python_layout(&layout, binary, bias);
    if (search == PYTHON_UNKNOWN)
        note(&guests->notes,
             "%s is not a release of CPython 3.11 to 3.15, so it has only native stacks", name);
    if ((search != PYTHON_KNOWN && !is_jvm && !is_go) || !may_read(guests, guest, map))
        return false;
    evict(guest);
    guests->met++;
    layout.text = text;
    if (is_jvm)
        *(guest->jvm = allocate(1, sizeof *guest->jvm)) =
            (struct hotspot){guest->pid, binary, bias, &guests->catalog};
    else if (is_go)
        *(guest->go = allocate(1, sizeof *guest->go)) =
            (struct go_program){guest->pid, binary, bias, text};
    else
        admit_python(guests, guest, layout);
    return is_jvm || is_go;
}

void guests_follow(struct guests *guests, const struct record *record, struct binary *binary) {
    bool is_fork = record->type == PERF_RECORD_FORK && record->pid != record->task.parent_pid,
         is_exec = record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (!is_fork && !is_exec && !binary)
        return;
    struct guest *guest = table_get(&guests->all, &(struct guest){record->pid}, sizeof record->pid);
    if (binary) {
        if (record->time < guest->born || !follow_mapping(guests, guest, &record->map, binary))
            binary_close(binary);
    } else if (record->time >= guest->since) {
        const struct guest *parent = is_fork ? find_guest(guests, record->task.parent_pid) : NULL;
        if (is_exec && (guest->python || guest->go)) {
            guest->since = record->time;
            vector_push(&guests->former, *guest);
            *guest = (struct guest){guest->pid, guest->born, guest->since};
        }
        evict(guest);
        if (parent && parent->python)
            admit_python(guests, guest, parent->python->codes.layout);
    }
    guest->born = !binary && record->time > guest->born ? record->time : guest->born;
    guest->since = record->time > guest->since ? record->time : guest->since;
}

/* A process lives on after its first thread, and its id may be another's by now. */
void guests_take_end(struct guests *guests, const struct record *record) {
    for (size_t i = guests->former.count; i--;) {
        if (guests->former.items[i].since > record->time)
            continue;
        evict(&guests->former.items[i]);
        guests->former.items[i] = guests->former.items[--guests->former.count];
    }
    struct guest *guest = record->type == PERF_RECORD_EXIT ? find_guest(guests, record->pid) : NULL;
    if (guest && guest->born < record->time && kill(record->pid, 0) != 0)
        evict(guest);
}

void guests_ask_jvms(const struct guests *guests) {
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    vector_each (pid, &guests->closed_jvms) {
        char *number = format_text("%d", *pid),
             *words[] = {"jcmd", number, "Compiler.perfmap", NULL};
        pid_t child;
        if (!kill(*pid, 0) && !posix_spawnp(&child, *words, &quiet, NULL, words, environ))
            waitpid(child, NULL, 0);
        free(number);
    }
    posix_spawn_file_actions_destroy(&quiet);
}
