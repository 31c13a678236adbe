#include "runtimes/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/remote.h"
#include "base/text.h"
#include "perfdata/decode.h"
#include "perfdata/encode.h"
#include "runtimes/hotspot.h"
#include "runtimes/python.h"

/* A reading within this many nanoseconds is that of a thread that gave way to the reader. */
enum { PROMPT = 150 * 1000 };
/* From an interpreted frame's end to its method: the return address, and four words more. */
enum { METHOD_BELOW_FRAME = 5 * 8 };

#define JVM_LIBRARY "libjvm.so"

struct guest {
    int32_t pid;
    uint64_t born, since; /* its fork or exec, and its last record */
    struct python *python;
    struct hotspot *jvm;
    bool is_mapped[LANGUAGES]; /* in the capture */
};

struct runtimes {
    const struct capture_info *info;
    struct haste haste;
    atomic_bool has_guests;
    pthread_mutex_t lock; /* for the rest */
    TABLE(struct guest) guests;
    struct catalog catalog;
    uint32_t listed[LANGUAGES];
    python_reading taken, kept;
    uint64_t kept_for; /* the time of its sample */
    int32_t kept_tid;
    frame_list frames;
    uint64_t python_samples, misfits;
    VECTOR(int32_t) closed_jvms; /* that may not be read */
    struct notes notes;
};

struct runtimes *runtimes_create(const struct capture_info *info, struct haste haste) {
    struct runtimes *runtimes = allocate(1, sizeof *runtimes);
    *runtimes = (struct runtimes){info, haste};
    mutex_init_inheriting(&runtimes->lock);
    return runtimes;
}

static void evict(struct guest *guest) {
    if (guest->python)
        python_deinit(guest->python);
    if (guest->jvm)
        hotspot_deinit(guest->jvm);
    free(guest->python);
    free(guest->jvm);
    *guest = (struct guest){guest->pid, guest->born, guest->since};
}

void runtimes_destroy(struct runtimes *runtimes, struct notes *notes) {
    if (!runtimes)
        return;
    notes_append(notes, &runtimes->notes);
    if (percent_of(runtimes->misfits, runtimes->python_samples) >= 1)
        note(notes,
             "%.1f%% of the samples in Python could not be read in time, and show [not read]",
             percent_of(runtimes->misfits, runtimes->python_samples));
    vector_each (guest, &runtimes->guests) {
        if (guest->jvm && guest->jvm->is_unknown && guest->jvm->heaps.count)
            note(notes, "this JVM is of an unknown kind, so its names must come from a perf map");
        evict(guest);
    }
    table_deinit(&runtimes->guests);
    for (enum language language = 0; language < LANGUAGES; language++)
        interner_deinit(&runtimes->catalog.texts[language]);
    vector_deinit(&runtimes->closed_jvms);
    vector_deinit(&runtimes->taken);
    vector_deinit(&runtimes->kept);
    vector_deinit(&runtimes->frames);
    notes_deinit(&runtimes->notes);
    free(runtimes);
}

static struct guest *guest_of(struct runtimes *runtimes, int32_t pid) {
    uint32_t known = table_find(&runtimes->guests, &pid, sizeof pid);
    return known == NOT_FOUND ? NULL : &runtimes->guests.items[known];
}

static void admit_python(struct runtimes *runtimes, struct guest *guest,
                         struct python_layout layout) {
    guest->python = allocate(1, sizeof *guest->python);
    guest->python->codes = (struct python_codes){guest->pid, layout, &runtimes->catalog};
    if (runtimes->haste.begin)
        runtimes->haste.begin(runtimes->haste.context);
    runtimes->haste.begin = NULL;
}

static bool may_be_a_runtime(const struct map_record *map) {
    const char *name = base_name(map->path);
    return map->protection & PROT_EXEC &&
           (!strcmp(name, JVM_LIBRARY) || (strstr(name, "python") && !strstr(name, "cpython-")));
}

/* NULL if it cannot be had. The recorder's own look at the file comes too late. */
static struct binary *open_binary(const struct record *record) {
    static const struct search nowhere = {.options.symfs = "/dev/null"};
    struct elf_file file;
    char *path = format_text("/proc/%d/root%s", record->pid, record->map.path);
    bool is_open = elf_file_open(&file, path) &&
                   keep_if(&file, !record->map.build_id.size ||
                                      same_build_id(file.build_id, record->map.build_id));
    free(path);
    return is_open ? binary_adopt(file, record->map.path, &nowhere) : NULL;
}

/* Returns whether it keeps the binary. */
static bool follow_mapping(struct runtimes *runtimes, struct guest *guest,
                           const struct map_record *map, struct binary *binary) {
    const char *name = base_name(map->path);
    bool is_jvm = !strcmp(name, JVM_LIBRARY);
    struct python_layout layout;
    uint64_t bias = binary_load_bias(binary, map);
    enum python_search search = is_jvm ? NOT_PYTHON : find_python_layout(&layout, binary, bias);
    if (search == PYTHON_UNKNOWN)
        note(&runtimes->notes,
             "%s is not a release of CPython 3.11 to 3.15, so it has only native "
             "stacks",
             name);
    if (search != PYTHON_KNOWN && !is_jvm)
        return false;
    if (read_remote(guest->pid, map->start, &(char){0}, 1) < 0 && is_denial(errno)) {
        note(&runtimes->notes,
             "this user may not read the process, so %s; have profconv start it, "
             "or give CAP_SYS_PTRACE",
             is_jvm ? "the JVM is asked for a perf map" : "Python has only native stacks");
        if (is_jvm)
            vector_push(&runtimes->closed_jvms, guest->pid);
        return false;
    }
    evict(guest);
    layout.text = (struct function_bounds){map->start, map->start + map->size};
    if (is_jvm)
        *(guest->jvm = allocate(1, sizeof *guest->jvm)) =
            (struct hotspot){guest->pid, binary, bias, &runtimes->catalog};
    else
        admit_python(runtimes, guest, layout);
    runtimes->has_guests = true;
    return is_jvm;
}

void runtimes_follow(struct runtimes *runtimes, const struct record *record) {
    struct binary *binary = record->type == PERF_RECORD_MMAP2 && may_be_a_runtime(&record->map)
                                ? open_binary(record)
                                : NULL;
    bool is_kept = false,
         is_fork = record->type == PERF_RECORD_FORK && record->pid != record->task.parent_pid,
         is_exec = record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (!is_fork && !is_exec && !binary)
        return;
    pthread_mutex_lock(&runtimes->lock);
    struct guest *guest =
        table_get(&runtimes->guests, &(struct guest){record->pid}, sizeof record->pid);
    if (binary && record->time >= guest->born) {
        is_kept = follow_mapping(runtimes, guest, &record->map, binary);
    } else if (!binary && record->time >= guest->since) {
        const struct guest *parent = is_fork ? guest_of(runtimes, record->task.parent_pid) : NULL;
        evict(guest);
        if (parent && parent->python)
            admit_python(runtimes, guest, parent->python->codes.layout);
    }
    guest->born = !binary && record->time > guest->born ? record->time : guest->born;
    guest->since = record->time > guest->since ? record->time : guest->since;
    pthread_mutex_unlock(&runtimes->lock);
    binary_close(is_kept ? NULL : binary);
}

static void put_reading(struct runtimes *runtimes, const struct record *sample,
                        byte_list *records) {
    size_t start = begin_record(records, RECORD_TYPE_READING, 0);
    put_u64(records, runtimes->taken.count);
    put_bytes(records, runtimes->taken.items, runtimes->taken.count * sizeof(uint64_t));
    end_with_trailer(records, start, &runtimes->info->events.items[0].attr,
                     (struct stamp){0, sample->time - 1, {sample->pid, sample->tid}});
}

/* The JVM may be gone by the time that the sample is written. */
static void read_ahead(struct hotspot *jvm, struct cursor chain, uint64_t time) {
    while (chain.left && jvm->has_fields)
        hotspot_blob(jvm, cursor_u64(&chain), time);
}

void runtimes_look(struct runtimes *runtimes, byte_list *records, size_t start) {
    if (!runtimes || !runtimes->has_guests)
        return;
    uint64_t now = time_on(runtimes->info->events.items[0].attr.clockid);
    pthread_mutex_lock(&runtimes->lock);
    for (size_t end = records->count; start < end;) {
        struct record record;
        struct cursor rest =
            cursor_over((struct bytes){records->items + start, end - start}, false);
        struct bytes raw = take_record(&rest, &record.type);
        start += raw.size;
        struct guest *guest = record.type == PERF_RECORD_SAMPLE &&
                                      decode_record(runtimes->info, raw, &record) &&
                                      record.sample.stack.size
                                  ? guest_of(runtimes, record.pid)
                                  : NULL;
        if (guest && guest->jvm)
            read_ahead(guest->jvm, record.sample.chain, record.time);
        if (guest && guest->python &&
            read_python_stack(guest->python, record.tid, now, &runtimes->taken) &&
            (record.time + PROMPT > now ||
             ran_same_code(guest->python, &runtimes->taken, record.sample.registers,
                           record.sample.stack)))
            put_reading(runtimes, &record, records);
    }
    pthread_mutex_unlock(&runtimes->lock);
}

void runtimes_ask_jvms(const struct runtimes *runtimes) {
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    vector_each (pid, &runtimes->closed_jvms) {
        char *number = format_text("%d", *pid),
             *words[] = {"jcmd", number, "Compiler.perfmap", NULL};
        pid_t child;
        if (!kill(*pid, 0) && !posix_spawnp(&child, *words, &quiet, NULL, words, environ))
            waitpid(child, NULL, 0);
        free(number);
    }
    posix_spawn_file_actions_destroy(&quiet);
}

static void take_exit(struct runtimes *runtimes, const struct record *record) {
    pthread_mutex_lock(&runtimes->lock);
    struct guest *guest = guest_of(runtimes, record->pid);
    if (guest && guest->born < record->time && (guest->python || guest->jvm) &&
        kill(record->pid, 0) != 0)
        evict(guest);
    pthread_mutex_unlock(&runtimes->lock);
}

void runtimes_take(struct runtimes *runtimes, const struct record *record) {
    if (record->type == PERF_RECORD_EXIT && record->pid == record->tid)
        take_exit(runtimes, record);
    if (record->type != RECORD_TYPE_READING)
        return;
    struct cursor body = cursor_over(record->raw, false);
    cursor_skip(&body, sizeof(struct perf_event_header));
    uint64_t count = cursor_u64(&body);
    runtimes->kept.count = 0;
    vector_append(&runtimes->kept, body.next, count);
    runtimes->kept_for = record->time + 1;
    runtimes->kept_tid = record->tid;
}

static bool is_generated(const struct address_space *space, uint64_t address) {
    const struct mapping *mapping = address_space_find(space, address);
    return mapping && mapping->mapped->kind == OBJECT_JIT;
}

/* A JVM that does not keep frame pointers leaves an older frame's in the register. */
static bool skips_a_caller(const struct code_blob *blob, uint32_t step) {
    return blob->frame_size && step > blob->frame_size;
}

/* An interpreted frame that has called another is complete, and so has its method. */
static void name_java_frames(struct hotspot *jvm, struct resolved_record *sample,
                             frame_list *frames) {
    const struct record *record = sample->record;
    struct stack_copy copy = {0, record->sample.stack, sizeof(uint64_t)};
    frames->count = 0;
    bool has_true_sp = true; /* the interpreter moves that of a compiled caller */
    for (uint32_t i = sample->first_unwound; i < sample->depth; i++) {
        struct frame_address frame = sample->addresses[i];
        const struct code_blob *blob =
            is_generated(sample->space, frame.address)
                ? hotspot_blob(jvm, frame.address - frame.is_return, record->time)
                : NULL;
        uint64_t function = blob ? blob->function : 0, method;
        if (blob && blob->is_interpreter && i + 1 < sample->depth &&
            stack_read(&copy, (uint64_t)sample->addresses[i + 1].height - METHOD_BELOW_FRAME,
                       &method) &&
            (method = hotspot_method(jvm, method, record->time))) {
            if (!frames->count)
                vector_push(frames, (struct frame_address){address_of_line(function, 0)});
            function = method;
            frame.is_return = true;
        }
        frame.address = function ? address_of_line(function, 0) : frame.address;
        vector_push(frames, frame);
        if (blob && has_true_sp && i + 1 < sample->depth &&
            skips_a_caller(blob, sample->addresses[i + 1].height - frame.height)) {
            sample->cut = CUT_NO_RULE;
            return;
        }
        has_true_sp = !blob || blob->frame_size;
    }
}

/* The trampolines of Python's own support for perf would name each function twice. */
static void drop_trampolines(const struct python_layout *layout, const struct address_space *space,
                             frame_list *frames) {
    size_t kept = 0;
    uint64_t callee = 0;
    vector_each (frame, frames) {
        bool is_trampoline = callee - layout->loop.start < layout->loop.end - layout->loop.start &&
                             is_generated(space, frame->address);
        callee = frame->address;
        if (!is_trampoline)
            frames->items[kept++] = *frame;
    }
    frames->count = kept;
}

static void join_python_frames(struct runtimes *runtimes, struct python *python,
                               struct resolved_record *sample) {
    const struct record *record = sample->record;
    bool is_read = runtimes->kept_for == record->time && runtimes->kept_tid == record->tid;
    enum splice_result result = splice_python(
        python, is_read ? &runtimes->kept : NULL,
        (struct native_stack){sample->addresses + sample->first_unwound,
                              sample->depth - sample->first_unwound, sample->sp, sample->cut},
        &runtimes->frames);
    runtimes->python_samples += result != SPLICED_NOTHING;
    runtimes->misfits += result == SPLICE_MISFIT;
    sample->cut = result == SPLICED_PART ? CUT_DEPTH_LIMIT : sample->cut;
    if (result != SPLICE_MISFIT)
        drop_trampolines(&python->codes.layout, sample->space, &runtimes->frames);
}

static void list_new_functions(struct runtimes *runtimes, struct guest *guest,
                               enum language language, uint64_t time, byte_list *records) {
    const struct perf_event_attr *attr = &runtimes->info->events.items[0].attr;
    const struct interner *texts = &runtimes->catalog.texts[language];
    struct map_record map = {listed_address(language, 0), 1ULL << LANGUAGE_SHIFT,
                             .path = object_of_language(language), .protection = PROT_EXEC};
    if (!guest->is_mapped[language])
        put_map(records, attr, guest->pid, time, &map);
    guest->is_mapped[language] = true;
    while (runtimes->listed[language] < texts->strings.count) {
        uint32_t number = ++runtimes->listed[language];
        char *path = format_text("%s %s", object_of_language(language), text_of(texts, number));
        put_map(records, attr, 0, time,
                &(struct map_record){listed_address(language, number), 1 << FUNCTION_SHIFT,
                                     .path = path});
        free(path);
    }
}

void runtimes_rewrite(void *context, struct resolved_record *sample, byte_list *records) {
    struct runtimes *runtimes = context;
    if (!runtimes->has_guests || sample->first_unwound >= sample->depth)
        return;
    pthread_mutex_lock(&runtimes->lock);
    struct guest *guest = guest_of(runtimes, sample->record->pid);
    if (guest && (guest->python || guest->jvm) && sample->record->time >= guest->born) {
        if (guest->python)
            join_python_frames(runtimes, guest->python, sample);
        else
            name_java_frames(guest->jvm, sample, &runtimes->frames);
        list_new_functions(runtimes, guest, guest->python ? LANGUAGE_PYTHON : LANGUAGE_JAVA,
                           sample->record->time, records);
        sample->addresses = runtimes->frames.items;
        sample->depth = (uint32_t)runtimes->frames.count;
        sample->first_unwound = 0;
    }
    pthread_mutex_unlock(&runtimes->lock);
}
