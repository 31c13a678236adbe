#include "record/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND_STATUS = 127, KILLED_BASE = 128 };

static _Noreturn void run_child(int channel, char **words, bool spares_stdout) {
    char go;
    if (spares_stdout)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (read(channel, &go, 1) == 1)
        execvp(words[0], words);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(cause == ENOENT ? NOT_FOUND_STATUS : CANNOT_RUN);
}

bool workload_fork(struct workload *workload, char **words, bool spares_stdout,
                   struct error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail(error, "cannot start the command: %m");
    signal(SIGCHLD, SIG_DFL); /* where it is ignored, the kernel discards the status */
    pid_t pid = fork();
    int cause = errno;
    close(ends[pid != 0]);
    if (!pid)
        run_child(ends[1], words, spares_stdout);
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

bool workload_reap(struct workload *workload, bool wait) {
    int status;
    if (!workload->pid)
        return true;
    shutdown(workload->channel, SHUT_RDWR);
    if (waitpid(workload->pid, &status, wait ? 0 : WNOHANG) <= 0)
        return false;
    close(workload->channel);
    *workload = (struct workload){.status = WIFSIGNALED(status) ? KILLED_BASE + WTERMSIG(status)
                                                                : WEXITSTATUS(status)};
    return true;
}
