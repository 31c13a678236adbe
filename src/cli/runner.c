#include "cli/runner.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/diagnostics.h"
#include "record/workload.h"

enum { SECONDS_TO_END = 2, BYTES_SHOWN = 2048, LINES_SHOWN = 10 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)nanoseconds_of(now) / 1e9;
}

bool runner_open(struct runner *runner, struct error *error) {
    static const int enders[] = {SIGINT, SIGTERM, SIGHUP};
    runner->folder = format_text("%s/profconv-XXXXXX", scratch_folder());
    sigemptyset(&runner->awaited);
    sigaddset(&runner->awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* where it is ignored, the kernel discards the status */
    for (size_t i = 0; i < COUNT_OF(enders); i++)
        if (!is_ignored(enders[i]))
            sigaddset(&runner->awaited, enders[i]);
    pthread_sigmask(SIG_BLOCK, &runner->awaited, &runner->before);
    if (!mkdtemp(runner->folder))
        return fail(error, "cannot make a folder in %s (TMPDIR): %m", scratch_folder());
    runner->messages = format_text("%s/messages", runner->folder);
    return true;
}

void runner_close(struct runner *runner) {
    if (runner->messages) {
        unlink(runner->messages);
        rmdir(runner->folder);
    }
    free(runner->messages);
    free(runner->folder);
    while (sigtimedwait(&runner->awaited, NULL, &(struct timespec){0}) > 0)
        ; /* one that came after the last run has nothing left to stop */
    pthread_sigmask(SIG_SETMASK, &runner->before, NULL);
}

/* Returns 0 or an errno. */
static int spawn_recorder(const struct runner *runner, char *const *words, pid_t *pid) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, runner->messages,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t process;
    posix_spawnattr_init(&process);
    posix_spawnattr_setflags(&process, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                           POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&process, &runner->before);
    posix_spawnattr_setsigdefault(&process, &ignored_here);
    struct rlimit raised;
    getrlimit(RLIMIT_NOFILE, &raised);
    setrlimit(RLIMIT_NOFILE, &runner->open_files);
    int failure = posix_spawn(pid, "/proc/self/exe", &files, &process, words, environ);
    setrlimit(RLIMIT_NOFILE, &raised);
    posix_spawnattr_destroy(&process);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* The child is left to be reaped, so that its group's number stays its own. */
static enum run_ending await_end(const struct runner *runner, pid_t pid, double seconds) {
    for (double deadline = seconds_now() + seconds, left; (left = deadline - seconds_now()) > 0;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid)
            return ended.si_code == CLD_EXITED && !ended.si_status ? ENDING_SUCCEEDED
                                                                   : ENDING_FAILED;
        struct timespec wait = {(time_t)left, (long)(fmod(left, 1) * 1e9)};
        int signal = sigtimedwait(&runner->awaited, NULL, &wait);
        if (signal > 0 && signal != SIGCHLD)
            return ENDING_INTERRUPTED;
    }
    return ENDING_TIMED_OUT;
}

enum run_ending runner_record(struct runner *runner, const char *command, const char *capture,
                              double most_seconds) {
    const char *start[] = {"profconv", "record", "--quiet", "--output", capture},
               *end[] = {"--", "/bin/sh", "-c", command, NULL};
    text_list words = {0};
    vector_append(&words, start, COUNT_OF(start));
    vector_append(&words, runner->options.items, runner->options.count);
    vector_append(&words, end, COUNT_OF(end));
    unlink(capture);
    pid_t pid;
    int failure = spawn_recorder(runner, (char *const *)words.items, &pid);
    vector_deinit(&words);
    if (failure) {
        complain("cannot start the recorder: %s", strerror(failure));
        return ENDING_NOT_RECORDED;
    }
    enum run_ending ending = await_end(runner, pid, most_seconds);
    if (ending > ENDING_FAILED) {
        kill(-pid, SIGTERM);
        await_end(runner, pid, SECONDS_TO_END);
    }
    kill(-pid, SIGKILL); /* what it left behind would slow the next run */
    waitpid(pid, NULL, 0);
    return ending <= ENDING_FAILED && access(capture, F_OK) ? ENDING_NOT_RECORDED : ending;
}

void runner_show_messages(const struct runner *runner) {
    struct stat status;
    char text[BYTES_SHOWN + 1];
    int descriptor = open_regular_file(runner->messages, &status);
    if (descriptor < 0)
        return;
    ssize_t size = pread(descriptor, text, BYTES_SHOWN,
                         status.st_size > BYTES_SHOWN ? status.st_size - BYTES_SHOWN : 0);
    close(descriptor);
    text[size > 0 ? size : 0] = 0;
    text_list lines = {0};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            vector_push(&lines,
                        line + (starts_with(line, "profconv: ") ? strlen("profconv: ") : 0));
    for (size_t i = lines.count > LINES_SHOWN ? lines.count - LINES_SHOWN : 0; i < lines.count; i++)
        complain("  %s", lines.items[i]);
    vector_deinit(&lines);
}
