/* The JVM's frames are found by their frame pointers, and named from its memory. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "runtimes/hotspot.h"
#include "runtimes/runtime.h"

/* From an interpreted frame's end to its method: the return address, and four words more. */
enum { METHOD_BELOW_FRAME = 5 * 8 };

static bool is_jvm_library(const char *name) {
    return !strcmp(name, "libjvm.so");
}

static void *recognise_jvm(struct runtime_file *file, struct notes *notes) {
    (void)notes;
    struct hotspot *jvm = allocate(1, sizeof *jvm);
    *jvm = (struct hotspot){file->pid, file->binary, file->bias, file->catalog};
    file->binary = NULL;
    return jvm;
}

static void release_jvm(void *state, struct notes *notes) {
    struct hotspot *jvm = state;
    if (jvm->is_unknown && jvm->heaps.count)
        note(notes, "this JVM is of an unknown kind, so its names must come from a perf map");
    hotspot_deinit(jvm);
    free(jvm);
}

/* It only fills the cache of names: the JVM may be gone by the time that the sample is written. */
static enum read_result read_jvm(void *state, const struct record *sample, struct read_time time,
                                 runtime_reading *reading) {
    (void)time, (void)reading;
    struct hotspot *jvm = state;
    for (struct cursor chain = sample->sample.chain; chain.left && jvm->has_fields;)
        hotspot_blob(jvm, cursor_u64(&chain), sample->time);
    return READ_NEEDLESS;
}

/* A JVM that does not keep frame pointers leaves an older frame's in the register. */
static bool skips_a_caller(const struct code_blob *blob, uint32_t step) {
    return blob->frame_size && step > blob->frame_size;
}

/* An interpreted frame that has called another is complete, and so has its method. */
static enum join_result join_jvm(void *jvm, const struct stack_join *join) {
    struct resolved_record *sample = join->sample;
    frame_list *frames = join->joined;
    const struct record *record = sample->record;
    struct stack_copy copy = {0, record->sample.stack, sizeof(uint64_t)};
    bool has_true_sp = true; /* the interpreter moves that of a compiled caller */
    for (uint32_t i = 0; i < join->depth; i++) {
        struct frame_address frame = join->native[i];
        const struct code_blob *blob =
            is_generated_code(sample->space, frame.address)
                ? hotspot_blob(jvm, frame.address - frame.is_return, record->time)
                : NULL;
        uint64_t function = blob ? blob->function : 0, method;
        if (blob && blob->is_interpreter && i + 1 < join->depth &&
            stack_read(&copy, (uint64_t)join->native[i + 1].height - METHOD_BELOW_FRAME, &method) &&
            (method = hotspot_method(jvm, method, record->time))) {
            if (!frames->count)
                vector_push(frames, (struct frame_address){address_of_line(function, 0)});
            function = method;
            frame.is_return = true;
        }
        frame.address = function ? address_of_line(function, 0) : frame.address;
        vector_push(frames, frame);
        if (blob && has_true_sp && i + 1 < join->depth &&
            skips_a_caller(blob, join->native[i + 1].height - frame.height)) {
            sample->cut = CUT_NO_RULE;
            break;
        }
        has_true_sp = !blob || blob->has_frame;
    }
    return JOIN_DONE;
}

static void ask_for_perf_map(int32_t pid) {
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    char *number = format_text("%d", pid), *words[] = {"jcmd", number, "Compiler.perfmap", NULL};
    pid_t child;
    if (!kill(pid, 0) && !posix_spawnp(&child, *words, &quiet, NULL, words, environ))
        waitpid(child, NULL, 0);
    free(number);
    posix_spawn_file_actions_destroy(&quiet);
}

static bool see_jvm(const struct record *mapping, bool is_set, leftover_list *leftovers) {
    (void)is_set, (void)leftovers;
    return is_jvm_library(base_name(mapping->map.path));
}

const struct runtime jvm_runtime = {
    "the JVM",
    {LANGUAGE_JAVA, .reads_when_joining = true, .may_be_in = is_jvm_library,
     .recognise = recognise_jvm, .read = read_jvm, .join = join_jvm, .release = release_jvm,
     .fall_back = ask_for_perf_map, .fallback = "the JVM is asked for a perf map"},
    {RUNTIME_VARIABLE("JAVA_TOOL_OPTIONS", "-XX:+PreserveFramePointer"), .see = see_jvm}};
