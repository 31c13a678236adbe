#include "runner/keeper_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "record/drainer.h"
#include "record/processes.h"
#include "runner/pipelines.h"
#include "runtimes/environment.h"

/* Milliseconds. */
enum {
    GRACE = 2000,    /* to remove its sockets and locks; less than a CI service gives its job */
    RUNNING_TURN = 5 /* far shorter than a benchmark's time, and long enough to warm the caches */
};
enum { MILLISECOND = 1000 * 1000 };

struct keeping {
    int channel, signals;
    struct command_input input;
    struct environment environment;
    sigset_t first_mask;
    bool is_dismissed;

    /* The command at hand. */
    bool is_busy;
    struct launch launch;
    struct workload shell;
    pid_t group;
    int hidden_status; /* of a pipeline's command that could not run or crashed, or 0 */
    struct run_usage orphans;
    process_list paused; /* its processes when it was last paused */
    bool is_paused;
    uint64_t turn_began, turn_ends; /* the second is 0 if it takes no turns */
};

bool send_whole(int channel, const void *bytes, size_t size) {
    return send(channel, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool receive_whole(int channel, void *bytes, size_t size) {
    return recv(channel, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static void prepare_shell(void *context) {
    const struct keeping *keeping = context;
    const char *path = keeping->input.path ? keeping->input.path : "/dev/null";
    int input = open(path, O_RDONLY | O_NONBLOCK);
    if (input < 0) {
        dprintf(STDERR_FILENO, "cannot read %s: %m\n", path);
        _exit(CANNOT_RUN);
    }
    fcntl(input, F_SETFL, 0);
    lseek(input, keeping->input.offset, SEEK_SET);
    dup2(input, STDIN_FILENO);
    if (input != STDIN_FILENO)
        close(input);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &keeping->first_mask, NULL);
    if (keeping->launch.is_for_recorder)
        environment_switch_on(&keeping->environment);
}

static void start_shell(struct keeping *keeping, const struct order *order) {
    char *command = allocate(order->command_size, 1);
    struct workload_options options = {(char *[]){SHELL_PATH, "-c", command, NULL},
                                       .prepare = prepare_shell, .context = keeping};
    keeping->launch = order->launch;
    keeping->hidden_status = 0;
    keeping->orphans = (struct run_usage){0};
    keeping->is_busy = receive_whole(keeping->channel, command, order->command_size) &&
                       workload_fork(&keeping->shell, options, &(struct error){""});
    keeping->group = keeping->is_busy ? keeping->shell.pid : -errno;
    if (keeping->is_busy && order->launch.is_pinned) {
        cpu_set_t one = {0};
        CPU_SET(order->launch.core, &one);
        sched_setaffinity(keeping->shell.pid, sizeof one, &one);
    }
    send_whole(keeping->channel, &keeping->group, sizeof keeping->group);
    free(command);
}

/* Returns whether any child is left. */
static bool reap_children(struct keeping *keeping) {
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT))
            return false;
        if (!ended.si_pid)
            return true;
        if (ended.si_pid == keeping->shell.pid)
            workload_reap(&keeping->shell, true);
        else
            reap_into(ended.si_pid, &keeping->orphans);
    }
}

static void take_signals(struct keeping *keeping) {
    for (struct signalfd_siginfo signal; read(keeping->signals, &signal, sizeof signal) > 0;) {
        int status = status_of_pipeline_signal((int)signal.ssi_signo);
        keeping->hidden_status = status ? status : keeping->hidden_status;
        keeping->is_dismissed |= !status && signal.ssi_signo != SIGCHLD;
    }
}

static void await_signal(struct keeping *keeping, int milliseconds) {
    poll(&(struct pollfd){keeping->signals, POLLIN, 0}, 1, milliseconds);
    take_signals(keeping);
}

/* False if no living one may be signalled, as one of another user. */
static bool signal_descendants(int signal) {
    process_list descendants = descendants_of(getpid());
    bool has_reached_one = false;
    vector_each (process, &descendants)
        has_reached_one |=
            !kill(process->id, signal) && (process->state != 'Z' || process->parent == getpid());
    vector_deinit(&descendants);
    return has_reached_one;
}

/* Those that are forked meanwhile are met in a later round. */
static void kill_all(struct keeping *keeping) {
    enum { ROUND = 20 };
    while (reap_children(keeping) && signal_descendants(SIGKILL))
        await_signal(keeping, ROUND);
}

static void end_all(struct keeping *keeping) {
    if (!reap_children(keeping))
        return;
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    uint64_t deadline = time_on(CLOCK_MONOTONIC) / MILLISECOND + GRACE;
    for (uint64_t now;
         reap_children(keeping) && (now = time_on(CLOCK_MONOTONIC) / MILLISECOND) < deadline;)
        await_signal(keeping, (int)(deadline - now));
    kill_all(keeping);
}

static void signal_paused(const struct keeping *keeping, int signal) {
    kill(-keeping->group, signal);
    vector_each (process, &keeping->paused)
        if (process->group != keeping->group)
            kill(process->id, signal);
}

/* The search for processes is slow, so it is made while they are paused. */
static void take_turn(struct keeping *keeping) {
    keeping->is_paused = !keeping->is_paused;
    signal_paused(keeping, keeping->is_paused ? SIGSTOP : SIGCONT);
    uint64_t now = time_on(CLOCK_MONOTONIC);
    keeping->turn_ends =
        now + (keeping->is_paused
                   ? (uint64_t)(PAUSED_PER_RUNNING * (1 + keeping->launch.longer_pauses) *
                                (double)(now - keeping->turn_began))
                   : (uint64_t)RUNNING_TURN * MILLISECOND);
    keeping->turn_began = now;
    if (keeping->is_paused) {
        vector_deinit(&keeping->paused);
        keeping->paused = descendants_of(getpid());
        signal_paused(keeping, SIGSTOP);
    }
}

static void release_shell(struct keeping *keeping) {
    workload_release(&keeping->shell);
    if (!keeping->launch.is_paused)
        return;
    raise_priority();
    keeping->turn_began = time_on(CLOCK_MONOTONIC);
    keeping->turn_ends = keeping->turn_began + (uint64_t)RUNNING_TURN * MILLISECOND;
}

static void report_end(struct keeping *keeping) {
    if (keeping->launch.leftovers != LEFTOVERS_SPARED)
        kill_all(keeping);
    take_signals(keeping);
    struct workload ended = {.status = keeping->shell.status ? keeping->shell.status
                                                             : keeping->hidden_status,
                             .usage = keeping->shell.usage,
                             .cpu_wait = keeping->shell.cpu_wait};
    ended.usage.user += keeping->orphans.user;
    ended.usage.system += keeping->orphans.system;
    if (ended.usage.peak_memory < keeping->orphans.peak_memory)
        ended.usage.peak_memory = keeping->orphans.peak_memory;
    if (keeping->turn_ends)
        restore_priority();
    vector_deinit(&keeping->paused);
    keeping->is_busy = keeping->is_paused = false;
    keeping->turn_ends = 0;
    send_whole(keeping->channel, &ended, sizeof ended);
}

/* An order for a command that has ended meanwhile is dropped. */
static void take_order(struct keeping *keeping) {
    struct order order;
    if (!receive_whole(keeping->channel, &order, sizeof order)) {
        keeping->is_dismissed = true;
    } else if (order.kind == ORDER_START) {
        start_shell(keeping, &order);
    } else if (keeping->is_busy && order.kind == ORDER_RELEASE) {
        release_shell(keeping);
    } else if (keeping->is_busy && keeping->launch.leftovers == LEFTOVERS_SPARED) {
        kill(-keeping->group, SIGKILL); /* earlier commands' daemons are still needed */
        report_end(keeping);
    } else if (keeping->is_busy) {
        end_all(keeping);
        report_end(keeping);
    }
}

static void serve(struct keeping *keeping) {
    struct pollfd files[] = {{keeping->channel, POLLIN, 0}, {keeping->signals, POLLIN, 0}};
    uint64_t now = time_on(CLOCK_MONOTONIC),
             left = keeping->turn_ends > now ? keeping->turn_ends - now : 0;
    if (!poll(files, COUNT_OF(files), keeping->turn_ends ? (int)(left / MILLISECOND) : -1))
        take_turn(keeping);
    take_signals(keeping);
    bool has_children = reap_children(keeping),
         awaits_them = keeping->launch.leftovers == LEFTOVERS_AWAITED && !keeping->shell.status;
    if (keeping->is_busy && !keeping->shell.pid && !(has_children && awaits_them))
        report_end(keeping);
    if (files->revents)
        take_order(keeping);
}

/* With a group and a name of its own, it outlives a signal to all of its owner's. */
_Noreturn void be_keeper(pid_t owner, int channel, int messages, struct command_input input) {
    struct keeping keeping = {channel, .input = input};
    setpgid(0, 0);
    prctl(PR_SET_NAME, "keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t handled;
    sigemptyset(&handled);
    for (int signal = 1; signal < NSIG; signal++)
        if (signal == SIGCHLD || signal == SIGTERM || signal == SIGINT ||
            status_of_pipeline_signal(signal))
            sigaddset(&handled, signal);
    sigprocmask(SIG_BLOCK, &handled, &keeping.first_mask);
    keeping.signals = signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    keeping.is_dismissed = getppid() != owner || keeping.signals < 0;
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    environment_choose(&keeping.environment, true);
    while (!keeping.is_dismissed)
        serve(&keeping);
    end_all(&keeping);
    _exit(0);
}
