#include "runner/side_recorder.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "record/recorder.h"
#include "runner/keeper.h"

struct side_recorder {
    struct record_options options;
    char *command_line[5];
    int capture;
    char *capture_path;
    struct recorder_memory memory;
    struct ring_stock *stock;

    struct recording_host host;
    struct recorder recorder;
    struct task task;
    bool has_succeeded;
};

struct side_recorder *side_recorder_create(const struct record_options *options,
                                           struct ring_stock *stock, const char *command,
                                           struct error *error) {
    struct side_recorder *side = allocate(1, sizeof *side);
    *side = (struct side_recorder){*options,
                                   {"--", SHELL_PATH, "-c", (char *)command},
                                   .stock = stock,
                                   .capture = open_scratch_file(error),
                                   .host = {.ready = eventfd(0, EFD_CLOEXEC),
                                            .stop = eventfd(0, EFD_CLOEXEC),
                                            .memory = &side->memory}};
    side->capture_path = format_text("/proc/self/fd/%d", side->capture);
    side->options.command_line = side->command_line;
    side->options.workload = side->command_line + 1;
    side->options.level = 1; /* the capture is read at once and dropped */
    if (side->capture >= 0 && ((side->host.ready >= 0 && side->host.stop >= 0) ||
                               fail(error, "cannot start a recorder: %m")))
        return side;
    side_recorder_destroy(side);
    return NULL;
}

void side_recorder_destroy(struct side_recorder *side) {
    if (!side)
        return;
    close(side->capture);
    close(side->host.ready);
    close(side->host.stop);
    shelf_deinit(&side->memory.shelf);
    vector_deinit(&side->memory.kernel_maps);
    vector_deinit(&side->options.pids);
    free(side->capture_path);
    free(side);
}

const char *side_recorder_capture(const struct side_recorder *side) {
    return side->capture_path;
}

static void record(void *context) {
    struct side_recorder *side = context;
    side->has_succeeded = recorder_run(&side->recorder);
    eventfd_write(side->host.ready, 1); /* it may have failed before it was ready */
}

static void release_recorder(struct recorder *recorder, struct error *error) {
    if (*recorder->error.message)
        *error = recorder->error;
    recorder_close(recorder);
    plan_deinit(&recorder->plan);
    notes_deinit(&recorder->notes);
}

static bool start(struct side_recorder *side, struct error *error) {
    struct recorder *recorder = &side->recorder;
    *recorder = (struct recorder){&side->options, &side->host, .counters.stock = side->stock,
                                  .file.descriptor = fcntl(side->capture, F_DUPFD_CLOEXEC, 0)};
    if (!side->options.no_runtimes)
        environment_choose(&recorder->environment, true);
    bool is_open =
        ((!ftruncate(side->capture, 0) && !lseek(recorder->file.descriptor, 0, SEEK_SET)) ||
         fail(error, "cannot write the capture: %m")) &&
        plan_init(&recorder->plan, &side->options, &recorder->notes, error) &&
        recorder_open(recorder);
    if (is_open)
        task_start(&side->task, true, record, side);
    if (is_open && side->task.has_thread)
        return !eventfd_read(side->host.ready, &(eventfd_t){0});
    if (is_open)
        error_set(error, "cannot start a thread");
    release_recorder(recorder, error);
    return false;
}

bool side_recorder_follow(struct side_recorder *side, pid_t shell, struct error *error) {
    side->host.pid = shell;
    return start(side, error);
}

/* A process may end between the list and the opening of its events. */
bool side_recorder_attach(struct side_recorder *side, pid_t ancestor, struct error *error) {
    enum { MOST_TRIES = 5 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        process_list processes = descendants_of(ancestor);
        side->options.pids.count = 0;
        vector_each (process, &processes)
            vector_push(&side->options.pids,
                        (struct number_range){(uint64_t)process->id, (uint64_t)process->id});
        vector_deinit(&processes);
        if (!side->options.pids.count)
            return fail(error, "it has ended");
        if (start(side, error))
            return true;
    }
    return false;
}

bool side_recorder_finish(struct side_recorder *side, struct workload *ended,
                          struct run_shape *shape, struct error *error) {
    side->host.ended = *ended;
    eventfd_write(side->host.stop, 1);
    task_wait(&side->task);
    eventfd_read(side->host.ready, &(eventfd_t){0});
    ended->usage = side->recorder.usage;
    *shape = side->recorder.shape;
    if (side->has_succeeded && !side->recorder.losses.samples && !side->recorder.losses.tracking)
        counters_hand_on(&side->recorder.counters);
    release_recorder(&side->recorder, error);
    return side->has_succeeded;
}
