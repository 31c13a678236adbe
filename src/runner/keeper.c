#include "runner/keeper.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "runner/keeper_process.h"

bool keeper_open(struct keeper *keeper, struct command_input input, struct error *error) {
    int ends[2], messages = open_scratch_file(error);
    *keeper = (struct keeper){0};
    if (messages < 0)
        return false;
    fcntl(messages, F_SETFL, O_APPEND);
    bool has_channel = !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    pid_t owner = getpid(), pid = has_channel ? fork() : -1;
    if (!pid) {
        close(ends[0]);
        be_keeper(owner, ends[1], messages, input);
    }
    if (pid > 0) {
        *keeper = (struct keeper){pid, ends[0], messages};
        close(ends[1]);
        return true;
    }
    error_set(error, "cannot start a process: %m");
    for (int i = 0; i < 2 && has_channel; i++)
        close(ends[i]);
    close(messages);
    return false;
}

void keeper_close(struct keeper *keeper) {
    if (!keeper->pid)
        return;
    shutdown(keeper->channel, SHUT_RDWR); /* later keepers have inherited this end */
    waitpid(keeper->pid, NULL, 0);
    close(keeper->channel);
    close(keeper->messages);
    *keeper = (struct keeper){0};
}

bool keeper_start(const struct keeper *keeper, const char *command, struct launch launch,
                  pid_t *shell, struct error *error) {
    struct order order = {ORDER_START, launch, strlen(command) + 1};
    if (ftruncate(keeper->messages, 0) || !send_whole(keeper->channel, &order, sizeof order) ||
        !send_whole(keeper->channel, command, order.command_size) ||
        !receive_whole(keeper->channel, shell, sizeof *shell))
        return fail(error, "the process that runs the commands has been ended");
    return *shell > 0 || fail(error, "cannot start a command: %s", strerror(-*shell));
}

void keeper_release(const struct keeper *keeper) {
    send_whole(keeper->channel, &(struct order){ORDER_RELEASE}, sizeof(struct order));
}

void keeper_end(const struct keeper *keeper) {
    send_whole(keeper->channel, &(struct order){ORDER_END}, sizeof(struct order));
}

bool keeper_collect(const struct keeper *keeper, struct workload *ended) {
    *ended = (struct workload){0};
    return receive_whole(keeper->channel, ended, sizeof *ended);
}

void keeper_last_words(const struct keeper *keeper, text_list *lines) {
    enum { MOST_BYTES = 2048, MOST_LINES = 10 };
    char text[MOST_BYTES + 1];
    off_t end = lseek(keeper->messages, 0, SEEK_END);
    ssize_t size =
        pread(keeper->messages, text, MOST_BYTES, end > MOST_BYTES ? end - MOST_BYTES : 0);
    text[size > 0 ? size : 0] = 0;
    text_list all = {0};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            vector_push(&all, line);
    for (size_t i = all.count > MOST_LINES ? all.count - MOST_LINES : 0; i < all.count; i++)
        vector_push(lines, copy_text(all.items[i]));
    vector_deinit(&all);
}
