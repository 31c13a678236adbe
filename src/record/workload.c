#include "record/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/run_clock.h"

static _Noreturn void run_child(int channel, struct workload_options options) {
    char go;
    if (options.spares_stdout)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (options.prepare)
        options.prepare(options.context);
    if (read(channel, &go, 1) == 1)
        execvp(options.words[0], options.words);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(cause == ENOENT ? NOT_FOUND_STATUS : CANNOT_RUN);
}

/* For this process, whose children inherit it all. Huge pages come only when memory allows. */
static bool remove_randomness(struct error *error) {
    static const char *const seeds[] = {"PYTHONHASHSEED", "PERL_HASH_SEED"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        setenv(seeds[i], "0", false);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    return personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE) >= 0 ||
           fail(error, "--stable cannot turn address randomisation off (%m); in a container, "
                       "allow the personality system call");
}

bool workload_fork(struct workload *workload, struct workload_options options,
                   struct error *error) {
    int ends[2];
    if (options.is_repeatable && !remove_randomness(error))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail(error, "cannot start the command: %m");
    signal(SIGCHLD, SIG_DFL); /* where it is ignored, the kernel discards the status */
    pid_t pid = fork();
    int cause = errno;
    close(ends[pid != 0]);
    if (!pid)
        run_child(ends[1], options);
    if (pid < 0) {
        close(ends[0]);
        return fail(error, "cannot start the command: %s", strerror(cause));
    }
    *workload = (struct workload){pid, ends[0], 0};
    return true;
}

int workload_release(struct workload *workload) {
    int cause = 0;
    if (!workload->pid)
        return 0;
    if (send(workload->channel, "", 1, MSG_NOSIGNAL) != 1 ||
        recv(workload->channel, &cause, sizeof cause, MSG_WAITALL) < 0)
        cause = errno;
    return cause;
}

static uint64_t nanoseconds_in(struct timeval time) {
    return ((uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec) * 1000;
}

void reap_into(pid_t pid, struct run_usage *usage) {
    struct rusage used = {0};
    wait4(pid, NULL, 0, &used);
    usage->user += nanoseconds_in(used.ru_utime);
    usage->system += nanoseconds_in(used.ru_stime);
    if (usage->peak_memory < (uint64_t)used.ru_maxrss * 1024)
        usage->peak_memory = (uint64_t)used.ru_maxrss * 1024;
}

bool workload_reap(struct workload *workload, bool wait) {
    siginfo_t ended = {0};
    if (!workload->pid)
        return true;
    shutdown(workload->channel, SHUT_RDWR);
    if (waitid(P_PID, (id_t)workload->pid, &ended, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) ||
        !ended.si_pid)
        return false;
    close(workload->channel);
    *workload = (struct workload){
        .status = ended.si_status + (ended.si_code == CLD_EXITED ? 0 : KILLED_BASE),
        .cpu_wait = read_cpu_wait(workload->pid, workload->pid)}; /* gone once it is reaped */
    reap_into(ended.si_pid, &workload->usage);
    return true;
}
